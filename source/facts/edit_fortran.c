// The edits' facts where Fortran differs. A node's span is that of its statement, so a mention or a term is
// given as that, and the patch takes the statement apart.
#include "source/facts/edit.h"

static bool hides_an_intrinsic(const struct node *node, const void *unused)
{
	(void)unused;
	return node->kind == NODE_VARIABLE && is_listed(node->variable->name, " kind min ");
}

static void describe_control(const struct study *study, struct edit_facts *facts)
{
	struct node *loop = study->loop;
	const struct header *header = &study->header;
	struct bounds first = bounds_of(header->start), last = bounds_of(header->bound),
		      step = bounds_of(header->step.amount);
	__int128 distance =
		ph_max(last.high - first.low, first.high - last.low) + ph_max(step.high, -step.low);
	// The language counts a DO loop before it starts, as OpenMP does, but not in the counter's own type.
	bool is_natural = !header->counts_down && node_is_integer(header->step.amount, 1) && first.low > 0;
	bool is_shown = header->counter->type.size < sizeof(int) ||
	                (first.low == first.high && last.low == last.high);
	if (is_shown && !is_natural && distance > bounds_of_type(&header->counter->type).high)
		edit_obstruct(facts,
		              "OpenMP would count it in the type of its counter, which may be too narrow");
	facts->hazards |= hazard_if(!header_surely_enters(loop), HAZARD_NO_ITERATION);
	facts->texts[TEXT_COUNTER] = kid(kid(loop, LOOP_INIT), 0)->name ?: header->counter->name;
	facts->downward = !header->counts_down && node_is_integer(header->step.amount, 1) ? "" : NULL;
}

void describe_fortran_loop(const struct study *study, struct edit_facts *facts)
{
	struct node *loop = study->loop;
	if (loop->op != LOOP_WHILE)
		describe_control(study, facts);
	facts->hazards |=
		hazard_if(node_find(loop->function->body, hides_an_intrinsic, NULL), HAZARD_NO_DECLARATION);
	facts->whole = node_range(loop);
	facts->header_end = kid(loop, LOOP_INIT)->span.end;
	facts->body = (struct text_range){ facts->header_end, facts->whole.end };
}

static const char *class_name(const struct type *type)
{
	return type_details(type)->is_complex ? "complex"
	       : type->class == TYPE_FLOATING ? "real"
	       : type->class == TYPE_BOOL     ? "logical"
	                                      : "integer";
}

const char *fortran_type_text(const struct node *object, const char *spelling)
{
	return keep_format("%s(kind(%s))", class_name(&object->type), spelling);
}

const char *fortran_declaration(const struct variable *variable)
{
	const char *shape = "";
	struct type type = variable->type;
	for (; type.class == TYPE_ARRAY; type = type_target(&type))
		shape = keep_format("%s%s:", shape, *shape ? "," : "");
	bool is_character = type.class == TYPE_INTEGER && !type.is_signed;
	if (!type_is_arithmetic(&type) || is_character || type.is_volatile)
		return NULL;
	return *shape ? keep_format("%s, dimension(%s)", class_name(&type), shape) : class_name(&type);
}

// Headers that are not in OpenMP's form, but that a fresh counter can stand for: `for (T i = n; i-- > 0;)`,
// and one that steps other variables along with its counter. They must declare all that they step.
#include "core/text.h"
#include "source/facts/edit.h"
#include "source/facts/folds.h"

struct declared {
	struct variable *variable;
	struct node *start;
	const char *start_text;
	struct stepping step;
};

struct odd_header {
	struct study *study;
	const char *type; // of all its variables
	struct split_header parts;
	VEC(struct declared) all;
};

static void add_parts(struct node *node, node_list *parts)
{
	bool is_list = node->kind == NODE_BLOCK || (node->kind == NODE_BINARY && node->op == OP_COMMA);
	for (size_t at = 0; is_list && at < node->kids.count; at++)
		add_parts(kid(node, at), parts);
	if (!is_list)
		vec_push(parts, node);
}

static struct text text_of(const char *code)
{
	return (struct text){ code, strlen(code) };
}

static bool is_reachable(const struct node *node, const void *study)
{
	return node->kind == NODE_VARIABLE ? variable_is_exposed(study, node->variable)
	                                   : node->kind == NODE_CALL || node_is_object(node);
}

/** Each iteration works it out again. */
static bool is_steady_start(const struct odd_header *header, const struct declared *declared)
{
	struct study *study = header->study;
	enum type_class class = node_without_casts(declared->start)->type.class;
	vec_each(other, &header->all)
		if (text_has_word(text_of(declared->start_text), other->variable->name) ||
		    node_mentions(declared->start, other->variable))
			return false;
	return class >= TYPE_BOOL && class <= TYPE_ENUM && !why_start_varies(study, declared->start) &&
	       !(study->hiding_sites.count && node_find(declared->start, is_reachable, study));
}

/** `part` is "TYPE NAME = START" for the first, and "NAME = START" for the others. */
static bool add_declared(struct odd_header *header, struct node *node, const char *part)
{
	const char *equals = strchr(part, '=');
	if (node->kind != NODE_DECLARE || node->kids.count != 1 || !node->variable || !equals)
		return false;
	struct variable *variable = node->variable;
	size_t length = equals - part - (equals > part && equals[-1] == ' '), name = strlen(variable->name);
	bool is_first = !header->all.count;
	if (length < name || strncmp(part + length - name, variable->name, name) != 0 ||
	    (is_first ? length < name + 2 || part[length - name - 1] != ' ' : length != name))
		return false;
	header->type = is_first ? keep_format("%.*s", (int)(length - name - 1), part) : header->type;
	vec_push(&header->all,
	         (struct declared){ variable, kid(node, 0), .start_text = equals + 1 + (equals[1] == ' ') });
	return variable->type.class == TYPE_INTEGER && variable->type.size >= sizeof(int) &&
	       variable->type.size <= sizeof(long) && !variable->type.is_volatile && !variable->is_static;
}

static bool add_step(struct odd_header *header, struct node *node)
{
	struct stepping step;
	if (!stepping_of(node, &step) || step.amount->kind != NODE_INTEGER || step.amount->is_open ||
	    step.amount->value <= 0 || step.amount->value > INT32_MAX)
		return false;
	vec_each(declared, &header->all)
		if (declared->variable == kid(node, 0)->variable && !declared->step.assignment) {
			declared->step = step;
			return true;
		}
	return false;
}

/** The facts of variables go by name. */
static bool has_namesake(const struct study *study, const struct variable *variable)
{
	vec_each(write, &study->writes) {
		const struct variable *other = path_variable(&(*write)->path);
		if (other && other != variable && strcmp(other->name ?: "", variable->name) == 0)
			return true;
	}
	return false;
}

static bool read_header(struct odd_header *header, struct node *steps)
{
	struct node *loop = header->study->loop;
	node_list inits = { 0 }, steppings = { 0 };
	add_parts(kid(loop, LOOP_INIT), &inits);
	add_parts(steps, &steppings);
	bool fits = inits.count && inits.count == header->parts.inits.count && steppings.count == inits.count;
	for (size_t at = 0; fits && at < inits.count; at++)
		fits = add_declared(header, inits.items[at], header->parts.inits.items[at]);
	vec_each(stepping, &steppings)
		fits = fits && add_step(header, *stepping);
	vec_each(declared, &header->all)
		fits = fits && is_steady_start(header, declared) &&
		       !has_namesake(header->study, declared->variable) &&
		       !header_counter_change(loop,
		                              &(struct header){ declared->variable, .step = declared->step });
	vec_free(&inits);
	vec_free(&steppings);
	return fits && !text_has_word(text_of(header->type), "auto") &&
	       !text_has_word(text_of(header->type), "register");
}

static bool is_used(const struct odd_header *header, const struct variable *variable)
{
	const struct node *body = kid(header->study->loop, LOOP_BODY);
	return node_mentions(body, variable) || text_has_word(span_text(&body->span), variable->name);
}

static bool describe_countdown(struct odd_header *header, struct edit_facts *facts)
{
	struct node *test = kid(header->study->loop, LOOP_TEST);
	bool is_above = test->kind == NODE_BINARY && test->op == OP_GREATER;
	struct node *step = is_above ? kid(test, 0) : node_without_casts(test);
	if (!read_header(header, step))
		return false;
	const struct declared *counter = header->all.items;
	const char *name = counter->variable->name, *spelling = header->parts.packed_test;
	if (strcmp(spelling, keep_format("%s-->0", name)) != 0 &&
	    (strcmp(spelling, keep_format("%s--", name)) != 0 || counter->variable->type.is_signed))
		return false;
	const struct node *start = counter->start;
	bool is_of_its_type = start->kind != NODE_CAST && start->kind != NODE_INTEGER &&
	                      start->type.size == counter->variable->type.size &&
	                      start->type.is_signed == counter->variable->type.is_signed;
	const char *count = keep_format("%s%s", is_of_its_type ? "" : keep_format("(%s)", header->type),
	                                as_operand(counter->start_text));
	bool is_needed = is_used(header, counter->variable);
	facts->hazards |= HAZARD_NO_ITERATION;
	facts->texts[TEXT_ENTRY_TEST] = keep_format("%s > 0", count);
	facts->texts[TEXT_TRIPS] = keep_format("(long)%s", count);
	facts->texts[TEXT_SETTER] =
		is_needed ? keep_format("%s %s = (%s)(%s - 1 - ", header->type, name, header->type, count)
			  : "";
	facts->texts[TEXT_SETTER_END] = is_needed ? ");" : "";
	return true;
}

/** The amount as the text has it, since a macro may give it. NULL if that cannot be repeated. */
static const char *scale_of(const struct declared *declared)
{
	const struct stepping *step = &declared->step;
	const char *spelling = node_spelling(step->assignment);
	if (strstr(spelling, "++") || strstr(spelling, "--"))
		return step->amount->value == 1 ? "" : NULL;
	return is_spelled_out(step->amount) ? keep_format(" * %s", as_operand(node_spelling(step->amount)))
	                                    : NULL;
}

static bool describe_followers(struct odd_header *header, struct edit_facts *facts)
{
	struct study *study = header->study;
	struct header own = study->header;
	if (!read_header(header, kid(study->loop, LOOP_STEP)) || header->all.count < 2 ||
	    own.comparison == OP_UNEQUAL || own.step.subtracts != own.counts_down ||
	    own.bound->type.class != TYPE_INTEGER)
		return false;
	const struct declared *counter = NULL;
	vec_each(declared, &header->all)
		counter = declared->variable == own.counter ? declared : counter;
	if (!counter || strcmp(scale_of(counter) ?: "?", "") != 0)
		return false;
	const char *name = own.counter->name, *setters = "";
	const char *trip = strcmp(counter->start_text, "0") == 0
	                           ? keep_format("(long)%s", name)
	                           : keep_format("((long)%s - (long)(%s)%s)", name, header->type,
	                                         as_operand(counter->start_text));
	vec_each(declared, &header->all) {
		if (declared == counter || !is_used(header, declared->variable))
			continue;
		if (!scale_of(declared))
			return false;
		setters = keep_format(
			"%s %s %s = (%s)(%s %c %s%s);", setters, header->type, declared->variable->name,
			header->type, as_operand(declared->start_text),
			declared->step.subtracts != own.counts_down ? '-' : '+', trip, scale_of(declared));
	}
	struct header_text text = { .declaration = keep_format("%s %s", header->type, name),
		                    .start = counter->start_text };
	split_test(header->parts.test, name, kid(kid(study->loop, LOOP_TEST), 1) == own.bound, &text);
	own.flaw = NULL;
	describe_counting_of(study, &own, &text, *setters, facts);
	if (facts->texts[TEXT_SETTER_END])
		facts->texts[TEXT_SETTER_END] = keep_format("%s%s", facts->texts[TEXT_SETTER_END], setters);
	facts->downward = NULL;
	return true;
}

void describe_odd_header(struct study *study, struct loop_source *source, struct edit_facts *facts)
{
	struct node *loop = study->loop;
	if (loop->op != LOOP_FOR || is_in_fortran(loop) || is_in_template(loop->function) || loop->flaw ||
	    source->leaving_line || obstacle_to_threads(study))
		return;
	struct odd_header header = { study, .parts = header_split(loop) };
	bool fits = node_is_empty(kid(loop, LOOP_STEP))
	                    ? describe_countdown(&header, facts)
	                    : source->is_counted && describe_followers(&header, facts);
	facts->hazards |= hazard_if(fits, HAZARD_MISCOUNT);
	source->obstacle = fits ? NULL : source->obstacle;
	vec_each(object, &facts->objects)
		vec_each(declared, &header.all)
			if (fits && strcmp(object->name, declared->variable->name) == 0)
				object->hazards |= OBJECT_OF_HEADER;
	vec_free(&header.all);
}

// Gathers the edits' facts, and finds those of the loop's place in the text.
#include "source/facts/edit.h"

#include "source/facts/order.h"

static const char plain_words[] =
	" int long short unsigned signed char float double bool const static register"
	" std size_t ssize_t ptrdiff_t int32_t int64_t uint32_t uint64_t ";

bool is_in_template(const struct function *function)
{
	vec_each(template, &function->unit->templates)
		if (span_holds(template, &function->span))
			return true;
	vec_each(parameter, &function->parameters)
		if (function->is_lambda && (*parameter)->type_spelling &&
		    strstr((*parameter)->type_spelling, "auto"))
			return true;
	return false;
}

// Whether the words before its name are all those of built-in types, whatever a template's arguments are.
static bool has_plain_type(const struct variable *variable)
{
	struct text text = file_text(variable->span.file);
	size_t begin = ph_min(variable->span.begin, text.size);
	while (begin && !strchr(variable->declaration ? "(;{}" : "(;{},", text.bytes[begin - 1]))
		begin--;
	char *words = keep(ph_format("%.*s", (int)(variable->span.begin - begin), text.bytes + begin));
	*strchrnul(words, ',') = *strchrnul(words, '=') = 0;
	const char *first = strtok(words, " \t\r\n:&*");
	const char *second = first ? strtok(NULL, " \t\r\n:&*") : NULL;
	bool is_qualifier = first && is_listed(first, " const static register std ");
	return first && is_listed(first, plain_words) &&
	       (!is_qualifier || (second && is_listed(second, plain_words)));
}

const char *type_text(const struct node *object, const char *spelling)
{
	const struct variable *variable = object->variable;
	if (is_in_fortran(object))
		return fortran_type_text(object, spelling);
	if (variable && variable->type_spelling && !variable->is_member && has_plain_type(variable))
		return variable->type_spelling;
	return keep_format("__typeof__(%s)", spelling);
}

static bool depends_on_arguments(const struct node *node, const void *loop)
{
	return node->kind == NODE_VARIABLE && node->variable != node->function->self &&
	       node_use(node) != USE_PART && node->type.class != TYPE_POINTER &&
	       !node_is_within(node->variable->declaration, loop) && !has_plain_type(node->variable);
}

// Another unit may have instances of a header's template that this one does not show.
static void describe_other_instances(const struct study *study, struct edit_facts *facts)
{
	const struct node *loop = study->loop;
	if (!is_in_template(loop->function) || !loop->function->is_in_header)
		return;
	if (loop->op == LOOP_RANGE || !study->header.counter ||
	    study->header.counter->type.class != TYPE_INTEGER || !has_plain_type(study->header.counter) ||
	    node_find(kid(loop, LOOP_TEST), depends_on_arguments, loop))
		facts->hazards |= HAZARD_OTHER_INSTANCES;
	vec_each(write, &study->writes) {
		struct edit_object *object =
			(struct edit_object *)edit_object_named(facts, touch_name(*write));
		const struct variable *variable = path_variable(&(*write)->path);
		if (object &&
		    (!variable || (*write)->path.count || !has_plain_type(variable) || object->terms.count))
			object->hazards |= OBJECT_OTHER_INSTANCES;
	}
}

static bool declares_its_counter(const struct node *loop)
{
	struct node *init = kid(loop, LOOP_INIT);
	return init->kind == NODE_DECLARE || (init->kind == NODE_BLOCK && init->kids.count);
}

bool shows_new_c(const struct node *loop)
{
	vec_each(function, &loop->function->unit->functions)
		vec_each(other, &(*function)->loops)
			if ((*other)->span.file == loop->span.file && declares_its_counter(*other))
				return true;
	return false;
}

static bool is_declaration(const struct node *node, const void *unused)
{
	(void)unused;
	return node->kind == NODE_DECLARE;
}

static void describe_place(const struct study *study, struct edit_facts *facts)
{
	struct node *loop = study->loop, *parent = loop->parent;
	struct text around = span_text(&parent->span);
	struct header_text header = header_text_of(loop, &study->header);
	bool is_in_block =
		parent->kind == NODE_BLOCK && parent->type.class == TYPE_OTHER && text_take(&around, "{");
	bool is_old = !shows_new_c(loop);
	// No jump may pass a declaration.
	bool may_be_passed =
		loop->function->labels.count || (parent->parent && parent->parent->kind == NODE_SWITCH);
	facts->hazards |=
		hazard_if(!is_in_block, HAZARD_LONE_STATEMENT) |
		hazard_if(!is_in_block || is_old || may_be_passed, HAZARD_NO_DECLARATION) |
		hazard_if(is_old, HAZARD_OLD_C) |
		hazard_if(node_find(kid(loop, LOOP_BODY), is_declaration, NULL), HAZARD_BODY_DECLARES);
	struct text_range whole = statement_range(loop);
	if (header.body_begin && header.body_begin < whole.end) {
		facts->whole = whole;
		facts->body = (struct text_range){ header.body_begin, whole.end };
		facts->header_end = header.end;
	}
}

// Frees the facts.
static struct packed_facts pack(struct edit_facts *facts)
{
	byte_buffer bytes = { 0 };
	edit_facts_encode(&bytes, facts);
	edit_facts_free(facts);
	return (struct packed_facts){ keep(bytes.items), bytes.count };
}

void describe_edit(struct study *study, struct loop_source *source)
{
	struct edit_facts facts = { 0 };
	bool is_counted = !study->header.flaw && study->header.start;
	if (study->loop->is_from_macro || study->loop->op == LOOP_DO ||
	    (!is_counted && is_in_fortran(study->loop) && study->loop->op != LOOP_WHILE))
		return;
	if (is_in_fortran(study->loop)) {
		describe_fortran_loop(study, &facts);
	} else {
		describe_place(study, &facts);
		if (is_counted)
			describe_counting(study, &facts);
	}
	facts.inner_loop = is_counted ? collapsible_loop(study) : 0;
	facts.order = describe_order(study, source);
	describe_context(study, &facts);
	find_folding(study, source, &facts);
	describe_objects(study, &facts);
	describe_bests(study, &facts);
	describe_scatters(study, source, &facts);
	describe_copies(study, source, &facts);
	describe_other_instances(study, &facts);
	if (!is_counted)
		describe_odd_header(study, source, &facts);
	source->edit = pack(&facts);
}

void merge_edit(struct loop_source *into, const struct loop_source *other)
{
	struct edit_facts facts, more;
	bool are_known = edit_facts_decode(into->edit, &facts);
	are_known &= edit_facts_decode(other->edit, &more);
	edit_facts_merge(&facts, &more);
	edit_facts_free(&more);
	into->edit = pack(&facts);
	into->edit.size *= are_known;
}

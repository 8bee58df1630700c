// Folds into elements that the text cannot tell apart, such as a histogram's or those of a mesh's nodes.
#include "source/facts/edit.h"
#include "source/facts/folds.h"

static bool is_statement(const struct node *node)
{
	const struct node *parent = node->parent;
	if (parent->kind == NODE_LOOP)
		return kid(parent, LOOP_BODY) == node;
	struct text text = span_text(&parent->span);
	bool is_branch = parent->kind == NODE_IF && kid(parent, 0) != node && text_take(&text, "if") &&
	                 !strchr("_abcdefghijklmnopqrstuvwxyz", *text.bytes);
	return is_branch || (parent->kind == NODE_BLOCK && parent->type.class == TYPE_OTHER) ||
	       parent->kind == NODE_CASE;
}

// Otherwise it is an argument of a macro, or has a directive or an attribute already.
static bool is_after_statement(const struct node *node)
{
	const char *text = file_text(node->span.file).bytes;
	size_t at = node->span.begin;
	while (at && strchr(" \t", text[at - 1]))
		at--;
	if (!at || text[at - 1] != '\n')
		return at && strchr(";{}):e", text[at - 1]);
	size_t line = at - 1;
	while (line && text[line - 1] != '\n')
		line--;
	return !memchr(text + line, '#', at - line) && !memchr(text + line, '\\', at - line);
}

// `x op= value`, `x++` or `x = x op value`, as a statement that no macro made.
static bool suits_atomic(const struct node *loop, const struct touch *write)
{
	struct node *target = write->at.node, *assignment = target->parent, *value = kid(assignment, 1);
	bool is_plain = assignment->op != OP_ASSIGN ||
	                (value->kind == NODE_BINARY && nodes_are_equal(kid(value, 0), target) &&
	                 !value->in_parentheses);
	struct text text = span_text(&assignment->span);
	bool is_written_out =
		text.size &&
		(target->span.begin > assignment->span.begin || target->span.end < assignment->span.end) &&
		statement_range(assignment).end && is_after_statement(assignment);
	return write->fold &&
	       (write->fold < REDUCTION_MIN ||
	        (write->fold > REDUCTION_MAX && write->fold < REDUCTION_ALL)) &&
	       is_plain && is_written_out && is_statement(assignment) && !target->is_bit_field &&
	       !has_effects(target) && !has_effects(value) &&
	       (target->type.class == TYPE_INTEGER || target->type.class == TYPE_FLOATING) &&
	       target->type.size <= sizeof(long) && target->span.file == loop->span.file &&
	       !is_in_template(target->function) &&
	       !text_has_word(span_text(&target->function->span), "constexpr");
}

static void find_atomics(const struct study *study, const touch_list *writes, struct edit_object *object)
{
	vec_each(write, writes) {
		if ((*write)->is_by_argument || !(*write)->fold || !suits_atomic(study->loop, *write)) {
			vec_free(&object->atomics);
			return;
		}
		uint64_t begin = (*write)->at.node->parent->span.begin;
		bool is_known = false;
		vec_each(known, &object->atomics)
			is_known |= *known == begin;
		if (!is_known)
			vec_push(&object->atomics, begin);
	}
}

static bool is_unfit(const struct node *node, const void *context)
{
	const struct study *study = context;
	const struct variable *variable = node->variable;
	return node->kind == NODE_CALL || node->kind == NODE_ASSIGN || node->kind == NODE_ELEMENT ||
	       (node->kind == NODE_POINTEE &&
	        !(kid(node, 0)->variable && (kid(node, 0)->variable->is_reference ||
	                                     kid(node, 0)->variable == node->function->self))) ||
	       (variable && (variable->is_synthetic || variable->is_binding ||
	                     node_is_within(variable->declaration, study->loop)));
}

// A vector that only the loop's own text folds into, always by the same name, can have a local one stand in.
static void find_vector(const struct study *study, const touch_list *writes, struct edit_object *object)
{
	const struct touch *first = writes->items[0];
	struct node *vector = first->at.node->kind == NODE_ELEMENT ? kid(first->at.node, 0) : NULL;
	bool suits = vector && strcmp(type_library_name(&vector->type), "vector") == 0 &&
	             !node_find(vector, is_unfit, study) && !has_conditional_text(study->loop) &&
	             first->type.class != TYPE_BOOL && !is_in_template(study->loop->function);
	vec_each(each, &study->touches) {
		const struct touch *touch = *each;
		if (!suits || !paths_may_meet(&touch->path, &first->path) ||
		    touch->path.count < first->path.count)
			continue;
		struct node *node = touch->at.node;
		suits = touch->fold == first->fold && !touch->at.frame->caller &&
		        node->kind == NODE_ELEMENT && nodes_are_equal(kid(node, 0), vector) &&
		        is_spelled_out(kid(node, 0));
		bool is_known = false;
		vec_each(mention, &object->mentions)
			is_known |= suits && mention->begin == kid(node, 0)->span.begin;
		if (suits && !is_known)
			vec_push(&object->mentions, node_range(kid(node, 0)));
	}
	object->mentions.count *= suits;
	object->vector = suits ? node_spelling(vector) : NULL;
}

void describe_scatters(const struct study *study, struct loop_source *source, struct edit_facts *facts)
{
	for (uint32_t row = 1; !is_in_fortran(study->loop) && row <= source->written.count; row++) {
		struct written *written = &source->written.items[row - 1];
		struct edit_object *object = (struct edit_object *)edit_object_named(facts, written->name);
		if (written->role != ROLE_REDUCTION || written->is_flag || written->is_fixed || !object)
			continue;
		touch_list writes = { 0 };
		vec_each(write, &study->writes)
			if (strcmp(touch_name(*write), written->name) == 0)
				vec_push(&writes, *write);
		if (writes.count && writes.items[0]->row == row && vec_last(&writes)->row == row) {
			find_atomics(study, &writes, object);
			written->takes_atomics = object->atomics.count;
			if (written->is_bypassed)
				object->hazards |= OBJECT_UNNAMEABLE;
			if (!object->mentions.count)
				find_vector(study, &writes, object);
		}
		vec_free(&writes);
	}
}

// Folds into elements that the text cannot tell apart, such as a histogram's or those of a mesh's nodes.
#include <ctype.h>
#include <inttypes.h>

#include "source/facts/edit.h"
#include "source/facts/folds.h"

enum { MOST_SCATTERED = 1024 }; // folds of an iteration that are kept for later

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

// One that a macro makes begins with the macro's name, or within its arguments.
bool is_bare_assignment(const struct node *assignment)
{
	const struct span *whole = &assignment->span, *target = &kid(assignment, 0)->span;
	struct text text = span_text(whole);
	size_t before = target->begin - whole->begin;
	return text.size && span_holds(whole, target) && !span_holds(target, whole) &&
	       strspn(text.bytes, "+-( \t") >= before && statement_range(assignment).end &&
	       is_after_statement(assignment);
}

/** In Fortran: an assignment to one element, in the loop's own text. */
static bool is_own_element(const struct touch *write)
{
	const struct node *block = write->at.node->parent->parent;
	return !write->at.frame->caller && block->kind == NODE_BLOCK && write->at.node->kind != NODE_MEMBER &&
	       !(block->parent->kind == NODE_LOOP && block->parent->op != LOOP_FOR) &&
	       is_spelled_out(write->at.node) && !type_details(&write->type)->is_complex;
}

/** So a directive can stand before it. One in a logical IF shares the place of that. */
static bool has_line_to_itself(const struct node *statement)
{
	const char *text = file_text(statement->span.file).bytes;
	size_t at = statement->span.begin;
	while (at && strchr(" \t", text[at - 1]))
		at--;
	return (!at || text[at - 1] == '\n') && isalpha((unsigned char)text[statement->span.begin]) &&
	       statement->parent->parent->span.begin != statement->span.begin;
}

static bool is_packed(const struct node *node, const void *unused)
{
	(void)unused;
	return node->is_packed;
}

// `x op= value`, `x++` or `x = x op value`, as a statement that no macro made.
static bool is_plain_fold(const struct node *loop, const struct touch *write)
{
	struct node *target = write->at.node, *assignment = target->parent, *value = kid(assignment, 1);
	bool is_plain = assignment->op != OP_ASSIGN ||
	                (value->kind == NODE_BINARY && nodes_are_equal(kid(value, 0), target) &&
	                 !value->in_parentheses);
	bool is_written_out = is_in_fortran(target) ? is_own_element(write) : is_bare_assignment(assignment);
	return write->fold &&
	       (write->fold < REDUCTION_MIN ||
	        (write->fold > REDUCTION_MAX && write->fold < REDUCTION_ALL)) &&
	       is_plain && is_written_out && is_statement(assignment) && !target->is_bit_field &&
	       !node_find(target, is_packed, NULL) && !has_effects(target) &&
	       (target->type.class == TYPE_INTEGER || target->type.class == TYPE_FLOATING) &&
	       !type_details(&target->type)->is_complex && target->type.size <= sizeof(long) &&
	       target->span.file == loop->span.file && !is_in_template(target->function) &&
	       !text_has_word(span_text(&target->function->span), "constexpr");
}

static bool are_plain_folds(const struct study *study, const touch_list *writes)
{
	vec_each(write, writes)
		if ((*write)->is_by_argument || !(*write)->fold || !is_plain_fold(study->loop, *write))
			return false;
	return true;
}

static void find_atomics(const struct study *study, const touch_list *writes, struct edit_object *object)
{
	vec_each(write, writes) {
		struct node *assignment = (*write)->at.node->parent;
		if (has_effects(kid(assignment, 1)) ||
		    (is_in_fortran(study->loop) &&
		     (!has_line_to_itself(assignment) || (*write)->fold > REDUCTION_PRODUCT))) {
			vec_free(&object->atomics);
			return;
		}
		uint64_t begin = assignment->span.begin;
		bool is_known = false;
		vec_each(known, &object->atomics)
			is_known |= *known == begin;
		if (!is_known)
			vec_push(&object->atomics, begin);
	}
}

/** How often a statement may run in an iteration. */
struct count {
	uint64_t number; // 0 if the text does not fix it
	const char *text;
};

// A macro keeps its name, since another build may give it another value.
static struct count trips_of(const struct node *inner, const struct node *loop)
{
	struct header header = inner->op == LOOP_FOR ? header_of(inner) : (struct header){ .flaw = "" };
	if (header.flaw || !header.start || header_counter_change(inner, &header) || header.counts_down ||
	    !node_is_integer(header.step.amount, 1) || bounds_of(header.start).low < is_in_fortran(inner))
		return (struct count){ 0 };
	struct node *bound = node_without_casts(header.bound);
	struct bounds values = bounds_of(bound);
	bool is_constant = bound->kind == NODE_INTEGER ||
	                   (bound->kind == NODE_VARIABLE &&
	                    !node_is_within(bound->variable->declaration, loop) && !loop_counting(bound));
	if (is_in_fortran(inner) && (bound->kind != NODE_INTEGER || !bound->spelling.bytes))
		return (struct count){ 0 };
	if (!is_constant || values.low != values.high || values.low < 1 || values.low > MOST_SCATTERED ||
	    !is_spelled_out(bound) || header.comparison != (is_in_fortran(inner) ? OP_AT_MOST : OP_LESS) ||
	    text_has_word(span_text(&loop->span), "enum"))
		return (struct count){ 0 };
	return (struct count){ (uint64_t)values.low, as_operand(node_spelling(bound)) };
}

static struct count count_of(const struct node *statement, const struct node *loop)
{
	struct count count = { 1, NULL };
	for (const struct node *node = statement->parent; node != loop; node = node->parent) {
		if (node->kind != NODE_LOOP)
			continue;
		struct count trips = trips_of(node, loop);
		if (!trips.number || count.number * trips.number > MOST_SCATTERED)
			return (struct count){ 0 };
		count = (struct count){ count.number * trips.number,
			                count.text ? keep_format("%s * %s", trips.text, count.text)
			                           : trips.text };
	}
	return count;
}

static const char *float_type(const struct type *type)
{
	return type->class != TYPE_FLOATING || type_details(type)->is_complex || type->is_volatile ? NULL
	       : type->size == sizeof(float)                                                       ? "float"
	       : type->size == sizeof(double)                                                      ? "double"
	                                                                                           : NULL;
}

/** Where the value begins, with any parentheses; 0 unless just the operator follows `at`. */
static uint64_t after_operator(const struct node *assignment, uint64_t at, const char *sign)
{
	struct span rest = assignment->span;
	rest.begin = at;
	struct text text = span_text(&rest);
	text_take(&text, "");
	return text_take(&text, sign) ? rest.end - text.size : 0;
}

// The patch takes the statement apart.
static bool add_fortran_fold(const struct touch *write, struct edit_object *object)
{
	struct scatter_facts *scatter = &object->scatter;
	struct node *target = write->at.node, *assignment = target->parent, *sum = kid(assignment, 1);
	if (has_effects(sum) || (sum->op != OP_ADD && sum->op != OP_SUBTRACT) || !float_type(&target->type) ||
	    !float_type(&kid(sum, 1)->type) || type_details(&kid(sum, 1)->type)->is_size_guessed ||
	    type_details(&target->type)->is_size_guessed)
		return false;
	const char *type =
		ph_max(target->type.size, kid(sum, 1)->type.size) == sizeof(float) ? "real(4)" : "real(8)";
	if (scatter->folds.count &&
	    (scatter->type != type || vec_last(&scatter->folds).value.end > assignment->span.begin))
		return false;
	scatter->type = scatter->term_type = type;
	object->hazards |= hazard_if(may_be_product(kid(sum, 1)), OBJECT_HAS_PRODUCT);
	vec_push(&scatter->folds, (struct scattered_fold){ node_range(assignment),
	                                                   { assignment->span.end, assignment->span.end },
	                                                   .subtracts = sum->op == OP_SUBTRACT });
	return true;
}

static const char *number_type(const struct type *type)
{
	const char *spelling = type_details(type)->spelling;
	return type->class == TYPE_INTEGER && !type->is_volatile && spelling && !strchr(spelling, '_')
	               ? spelling
	               : float_type(type);
}

/** Its `value` ends at 0 if the text is of no known form. */
static struct scattered_fold fold_in(struct node *assignment)
{
	struct node *target = kid(assignment, 0), *value = kid(assignment, 1);
	bool is_compound = assignment->op != OP_ASSIGN;
	int op = is_compound ? assignment->op : value->op;
	uint64_t begin =
		after_operator(assignment, (is_compound ? target : kid(value, 0))->span.end,
	                       keep_format("%c%s", op == OP_ADD ? '+' : '-', is_compound ? "=" : ""));
	struct scattered_fold fold = { node_range(target), .subtracts = op == OP_SUBTRACT };
	const char *step = op == OP_ADD ? "++" : "--";
	if (begin && target->span.begin == assignment->span.begin)
		fold.value = (struct text_range){ begin, assignment->span.end };
	else if (target->type.class == TYPE_INTEGER &&
	         (after_operator(assignment, target->span.end, step) ||
	          after_operator(assignment, assignment->span.begin, step)))
		fold.value = (struct text_range){ target->span.end, target->span.end };
	return fold;
}

static bool add_scattered_fold(const struct touch *write, struct edit_object *object)
{
	struct scatter_facts *scatter = &object->scatter;
	struct node *target = write->at.node, *assignment = target->parent, *value = kid(assignment, 1);
	struct scattered_fold fold = fold_in(assignment);
	value = assignment->op != OP_ASSIGN ? value : kid(value, 1);
	const char *type = number_type(&target->type),
		   *term_type = float_type(&target->type) && value->type.size > target->type.size &&
	                                        value->type.class == TYPE_FLOATING
	                                ? float_type(&value->type)
	                                : type;
	if (write->fold != REDUCTION_SUM || write->path.root != ROOT_OUTER || !fold.value.end || !type ||
	    !term_type || !number_type(&value->type) ||
	    (float_type(&target->type) && fold.subtracts && !float_type(&value->type)) ||
	    !is_spelled_out(target) ||
	    (scatter->folds.count &&
	     (vec_last(&scatter->folds).value.end > target->span.begin || scatter->type != type)))
		return false;
	bool is_mixed = scatter->folds.count && scatter->term_type != term_type;
	scatter->type = type;
	scatter->term_type = term_type;
	object->hazards |= hazard_if(may_be_product(value), OBJECT_HAS_PRODUCT) |
	                   hazard_if(is_mixed, OBJECT_MIXED_TERMS);
	vec_push(&scatter->folds, fold);
	return true;
}

// As in `force[j] -= pull`, with an operator of the program's own.
static bool add_passed_fold(struct study *study, const struct touch *write, struct edit_object *object)
{
	struct scatter_facts *scatter = &object->scatter;
	struct node *call, *target = object_passed_for(study, write, &call);
	struct node *statement = call->parent->kind == NODE_POINTEE ? call->parent : call;
	const char *type = number_type(&write->type);
	if (!target || !type || !is_statement(statement) || !is_spelled_out(target) || has_effects(target) ||
	    target->span.file != study->loop->span.file || is_in_template(target->function) ||
	    !target->type.size || target->type.class == TYPE_CLASS ||
	    type_details(&target->type)->alignment != (int64_t)write->type.size ||
	    node_find(target, is_packed, NULL) || (scatter->folds.count && scatter->type != type))
		return false;
	const struct scattered_fold *last = scatter->folds.count ? &vec_last(&scatter->folds) : NULL;
	if (last && last->target.begin == target->span.begin)
		return true;
	if (last && last->value.end > statement->span.begin)
		return false;
	scatter->type = scatter->term_type = type;
	object->hazards |= OBJECT_PASSED;
	vec_push(&scatter->folds, (struct scattered_fold){ node_range(target),
	                                                   { target->span.end, target->span.end },
	                                                   .is_passed = true });
	return true;
}

static bool add_fold(struct study *study, const struct touch *write, struct edit_object *object)
{
	if (write->at.frame->caller)
		return !is_in_fortran(study->loop) && add_passed_fold(study, write, object);
	return !write->is_by_argument && is_plain_fold(study->loop, write) &&
	       (is_in_fortran(study->loop) ? add_fortran_fold : add_scattered_fold)(write, object);
}

static void count_folds(const struct study *study, const touch_list *writes, struct scatter_facts *scatter)
{
	uint64_t plain = 0, most = 0;
	const char *text = NULL;
	vec_each(write, writes) {
		struct count count = count_of((*write)->at.node, study->loop);
		if (!count.number || (most += count.number) > MOST_SCATTERED)
			return;
		plain += !count.text;
		if (count.text)
			text = text ? keep_format("%s + %s", text, count.text) : count.text;
	}
	scatter->most = most;
	scatter->most_text = plain ? keep_format("%s%s%" PRIu64, text ?: "", text ? " + " : "", plain) : text;
}

static void find_scatter(struct study *study, const touch_list *writes, struct edit_object *object)
{
	struct scatter_facts *scatter = &object->scatter;
	bool suits = !has_conditional_text(study->loop);
	vec_each(write, writes)
		suits = suits && add_fold(study, *write, object);
	scatter->most_text = "0";
	if (!suits)
		vec_free(&scatter->folds);
	else if (!study->own.has_labels && !(object->hazards & OBJECT_PASSED) &&
	         writes->items[0]->type.class == TYPE_FLOATING)
		count_folds(study, writes, scatter);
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

static void describe_elements(struct study *study, const touch_list *writes, struct written *written,
                              struct edit_object *object)
{
	if (are_plain_folds(study, writes))
		find_atomics(study, writes, object);
	find_scatter(study, writes, object);
	written->takes_atomics = object->atomics.count;
	if (written->is_bypassed)
		object->hazards |= OBJECT_UNNAMEABLE;
	if (!object->mentions.count)
		find_vector(study, writes, object);
}

// One sum, to which inner loops or callees add.
static void describe_sum(struct study *study, const touch_list *writes, struct written *written,
                         struct edit_object *object)
{
	if (!object->terms.count && !is_in_fortran(study->loop) &&
	    !text_has_word(span_text(&study->loop->function->span), "register") &&
	    (written->is_floating || writes->items[0]->at.frame->caller))
		find_scatter(study, writes, object);
}

void describe_scatters(struct study *study, struct loop_source *source, struct edit_facts *facts)
{
	for (uint32_t row = 1; row <= source->written.count; row++) {
		struct written *written = &source->written.items[row - 1];
		struct edit_object *object = (struct edit_object *)edit_object_named(facts, written->name);
		if (written->role != ROLE_REDUCTION || written->is_flag || !object)
			continue;
		touch_list writes = { 0 };
		vec_each(write, &study->writes)
			if (strcmp(touch_name(*write), written->name) == 0)
				vec_push(&writes, *write);
		if (writes.count && writes.items[0]->row == row && vec_last(&writes)->row == row)
			(written->is_fixed ? describe_sum : describe_elements)(study, &writes, written,
			                                                       object);
		vec_free(&writes);
	}
}

// Lists what the statements of a loop or procedure read and write.
#include "source/fortran/study.h"

enum { MOST_TOUCHES = 20000, COMPARISONS = 200000 };

struct touch *touch_copy(struct study *study, const struct touch *touch)
{
	if (study->touches.count > MOST_TOUCHES)
		study->unread = study->unread ?: study->site;
	return *vec_push(&study->touches, arena_copy(&study->arena, touch, sizeof(*touch)));
}

struct touch *touch_variable(struct study *study, struct entity *variable)
{
	return touch_copy(
		study, &(struct touch){ .variable = variable,
	                                .site = study->site,
	                                .is_indirect = variable->traits & (TRAIT_POINTER | TRAIT_UNSEEN) });
}

static bool is_substring(const struct expression *apply)
{
	return items_count(apply->items) == 1 && apply->items->kind == EXPRESSION_RANGE;
}

/** The variable or component that a designator ends in; NULL if that is not known. */
static struct entity *last_entity(struct scope *scope, const struct expression *designator)
{
	if (designator->kind == EXPRESSION_NAME)
		return scope_find(scope, designator->name);
	struct entity *outer = last_entity(scope, designator->left);
	return outer && designator->kind == EXPRESSION_COMPONENT ? entity_component(outer, designator->name)
	                                                         : outer;
}

bool is_function_call(struct scope *scope, const struct expression *expression)
{
	if (expression->kind != EXPRESSION_APPLY || expression->left->kind == EXPRESSION_APPLY)
		return false;
	each_item(item, expression->items)
		if (item->kind == EXPRESSION_RANGE)
			return false;
	const struct entity *entity = last_entity(scope, expression->left);
	return !entity || !(entity->rank || entity->traits & TRAIT_ASSOCIATE);
}

bool is_single_value(struct scope *scope, const struct expression *expression)
{
	expression = expression_without_brackets(expression);
	if (!expression || expression->kind == EXPRESSION_INTEGER)
		return true;
	if (expression->kind == EXPRESSION_OPERATOR)
		return is_single_value(scope, expression->left) && is_single_value(scope, expression->right);
	if (expression->kind != EXPRESSION_APPLY) {
		const struct entity *entity =
			expression_root(expression) ? last_entity(scope, expression) : NULL;
		return entity && !entity->rank && !(entity->traits & (TRAIT_ASSOCIATE | TRAIT_UNSEEN)) &&
		       is_single_value(scope, expression->left);
	}
	if (is_intrinsic_call(scope, expression) && strcmp(expression->left->name, "size") == 0)
		return true;
	each_item(item, expression->items)
		if (!is_single_value(scope, item))
			return false;
	return expression->left->kind == EXPRESSION_NAME || is_single_value(scope, expression->left->left);
}

enum value_class class_of_value(struct scope *scope, const struct expression *expression)
{
	expression = expression_without_brackets(expression);
	if (expression->kind == EXPRESSION_INTEGER)
		return CLASS_INTEGER;
	if (expression->kind == EXPRESSION_OPERATOR) {
		enum value_class right = class_of_value(scope, expression->right),
				 left = expression->left ? class_of_value(scope, expression->left) : right;
		if (!is_among(expression->name, " + - * / ** "))
			return is_among(expression->name, " // defined ") ? CLASS_UNKNOWN : CLASS_LOGICAL;
		return left && right ? ph_max(left, right) : CLASS_UNKNOWN;
	}
	if (!expression_root(expression))
		return expression->kind == EXPRESSION_LITERAL &&
		                       strchr("0123456789", expression->text[*expression->text == '.'])
		               ? CLASS_REAL
		               : CLASS_UNKNOWN;
	if (is_intrinsic_call(scope, expression)) {
		const char *name = expression->left->name;
		if (is_among(name,
		             " abs mod modulo min max sum product merge sign maxval minval dot_product ") &&
		    expression->items)
			return class_of_value(scope, expression->items);
		return is_among(name,
		                " int nint idint idnint ifix floor ceiling size count len len_trim iabs iand "
		                "ior ieor not ishft shiftl shiftr ibits popcnt ichar iachar max0 min0 index ")
		               ? CLASS_INTEGER
		               : CLASS_UNKNOWN;
	}
	const struct entity *entity = last_entity(scope, expression);
	if (entity && entity->body && entity->body->result)
		entity = entity->body->result;
	else if (entity && entity->traits & TRAIT_PROCEDURE && !entity->type.class)
		return CLASS_UNKNOWN;
	return entity ? entity_type(entity).class : CLASS_UNKNOWN;
}

static void add_part(struct touch *touch, struct part part)
{
	touch->is_blurred |= touch->count == MOST_PARTS;
	if (!touch->is_blurred)
		touch->parts[touch->count++] = part;
}

/** Returns the entity that the designator ends in. With `is_bare`, an array is taken whole. */
static const struct entity *follow(struct study *study, const struct expression *designator, bool is_bare,
                                   struct touch *touch)
{
	const struct entity *entity = touch->variable;
	if (designator->kind == EXPRESSION_APPLY) {
		entity = follow(study, designator->left, false, touch);
		bool is_element = designator->left->kind != EXPRESSION_APPLY && entity &&
		                  (entity->rank == items_count(designator->items) || touch->is_indirect);
		touch->is_blurred |= !entity || (!is_element && !is_substring(designator));
		int dimension = is_element ? 0 : MOST_PARTS;
		each_item(item, designator->items) {
			add_part(touch, (struct part){ entity, item, dimension++ });
			touch_values(study, item);
		}
		return entity;
	}
	if (designator->kind == EXPRESSION_COMPONENT) {
		entity = follow(study, designator->left, true, touch);
		entity = entity ? entity_component(entity, designator->name) : NULL;
		// Pointers in different elements may have one target.
		touch->is_blurred |= !entity || entity->traits & TRAIT_POINTER;
		touch->is_indirect |= !entity || entity->traits & TRAIT_POINTER;
		add_part(touch, (struct part){ entity, NULL, -1 });
	}
	for (unsigned dimension = 0; entity && is_bare && dimension < entity->rank; dimension++)
		add_part(touch, (struct part){ entity, NULL, (int)dimension });
	return entity;
}

struct touch *touch_designator(struct study *study, const struct expression *designator)
{
	const struct expression *root = expression_root(designator);
	struct entity *variable = root ? scope_find(study->site->scope, root->name) : NULL;
	if (!variable)
		return NULL;
	struct touch *touch = touch_variable(study, variable);
	touch->designator = designator;
	follow(study, designator, true, touch);
	touch->is_blurred |= study->is_in_implied_do;
	return touch;
}

static bool is_variable(struct scope *scope, const struct expression *expression)
{
	const struct expression *root = expression_root(expression);
	return root && !is_function_call(scope, expression) &&
	       !(scope_find(scope, root->name)->traits & (TRAIT_CONSTANT | TRAIT_PROCEDURE));
}

static void touch_items(struct study *study, const struct expression *list, bool may_write)
{
	bool was_in_implied_do = study->is_in_implied_do;
	each_item(item, list->items) {
		study->is_in_implied_do |= item->keyword != NULL;
		if (item->keyword && *list->name == ')' && study->site->kind == STATEMENT_CHANGE)
			touch_variable(study, scope_find(study->site->scope, item->keyword))->is_write = true;
	}
	each_item(item, list->items)
		if (may_write)
			touch_loosely(study, item, false);
		else
			touch_values(study, item);
	study->is_in_implied_do = was_in_implied_do;
}

void touch_loosely(struct study *study, const struct expression *argument, bool may_reach_beyond)
{
	struct scope *scope = study->site->scope;
	if (argument->kind == EXPRESSION_LIST && items_count(argument->items) > 1 && !may_reach_beyond)
		return touch_items(study, argument, true);
	const struct expression *root = expression_root(argument);
	if (!is_variable(scope, argument) && !(root && scope_find(scope, root->name)->traits & TRAIT_UNSEEN &&
	                                       !is_intrinsic_call(scope, argument)))
		return touch_values(study, argument);
	struct touch *read = touch_designator(study, argument);
	read->is_by_argument = read->is_guessed = true;
	if (may_reach_beyond && argument->kind == EXPRESSION_APPLY) {
		bool is_section = false;
		each_item(item, argument->items)
			is_section |= item->kind == EXPRESSION_RANGE;
		read->is_blurred |= !is_section;
	}
	touch_copy(study, read)->is_write = true;
}

static void call_unseen(struct study *study)
{
	study->hides_writes = study->calls_unseen = true;
}

static bool may_be_overloaded(struct scope *scope, const struct expression *operand)
{
	operand = expression_without_brackets(operand);
	if (!operand || !expression_root(operand) || is_intrinsic_call(scope, operand))
		return false;
	enum value_class class = class_of_value(scope, operand);
	return class == CLASS_DERIVED ||
	       (!class && !(scope_find(scope, expression_root(operand)->name)->traits & TRAIT_CONSTANT));
}

void touch_values(struct study *study, const struct expression *expression)
{
	struct scope *scope = study->site->scope;
	if (!expression)
		return;
	if (is_function_call(scope, expression)) {
		touch_call(study, expression, false);
	} else if (expression_root(expression)) {
		// A procedure that is passed on may be called.
		if (touch_designator(study, expression)->variable->traits & TRAIT_PROCEDURE)
			call_unseen(study);
	} else if (expression->kind == EXPRESSION_LIST) {
		touch_items(study, expression, false);
	} else {
		if (expression->kind == EXPRESSION_OPERATOR &&
		    (strcmp(expression->name, "defined") == 0 || may_be_overloaded(scope, expression->left) ||
		     may_be_overloaded(scope, expression->right)))
			call_unseen(study);
		touch_values(study, expression->left);
		touch_values(study, expression->right);
		touch_values(study, expression->stride);
	}
}

static void mark_fold(struct study *study, struct touch *write)
{
	const struct expression *operand = NULL;
	write->fold = study->loop ? fold_of(study->site, &operand) : REDUCTION_NONE;
	for (size_t at = study->touches.count;
	     write->fold && at-- > 0 && study->touches.items[at]->site->index + 1 >= study->site->index;)
		if (study->touches.items[at]->designator == operand)
			study->touches.items[at]->fold = write->fold;
}

static void touch_assignment(struct study *study, const struct statement *statement)
{
	struct touch *write = touch_designator(study, statement->targets);
	write->is_write = true;
	write->is_sure = !statement->is_masked && !write->is_blurred;
	if (statement->kind == STATEMENT_DO)
		return;
	mark_fold(study, write);
	if (statement->scope->file->library->defines_assignment &&
	    may_be_overloaded(statement->scope, statement->targets)) {
		touch_loosely(study, statement->targets, false);
		call_unseen(study);
	}
}

static void touch_statement(struct study *study, const struct statement *statement)
{
	study->site = statement;
	if (statement->kind == STATEMENT_UNKNOWN ||
	    (statement->kind == STATEMENT_DIRECTIVE && !after_word(statement->source->text, "$omp"))) {
		study->unread = study->unread ?: statement;
		return;
	}
	if (statement->kind == STATEMENT_CALL)
		return touch_call(study, statement->values, true);
	each_item(value, statement->values)
		touch_values(study, value);
	study->hides_writes |= statement->kind == STATEMENT_CHANGE || statement->kind == STATEMENT_STOP;
	if (statement->kind == STATEMENT_CHANGE) {
		each_item(target, statement->targets)
			touch_loosely(study, target, false);
	} else if (statement->targets) {
		touch_assignment(study, statement);
	}
}

/** Of a name whose declaration was not to be had, an assignment to an element shows that it is an array. */
static void learn_rank(const struct statement *statement)
{
	const struct expression *target = statement->kind == STATEMENT_ASSIGN ? statement->targets : NULL;
	if (!target || target->kind != EXPRESSION_APPLY || target->left->kind != EXPRESSION_NAME ||
	    is_substring(target))
		return;
	struct entity *entity = scope_find(statement->scope, target->left->name);
	if (entity->traits & TRAIT_UNSEEN && !entity->rank)
		entity->rank = items_count(target->items);
}

void study_collect(struct study *study)
{
	struct statement *const *statements = study->procedure->statements.items;
	size_t first = study->loop ? study->loop->index + 1 : 0,
	       end = study->loop ? study->loop->end->index : study->procedure->statements.count;
	study->budget = COMPARISONS;
	for (size_t at = first; at < end; at++)
		learn_rank(statements[at]);
	for (size_t at = first; at < end && !study->unread; at++)
		touch_statement(study, statements[at]);
}

void study_free(struct study *study)
{
	arena_free(&study->arena);
	vec_free(&study->touches);
	vec_free(&study->unknowns);
}

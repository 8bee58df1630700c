// Statements that set one object, as the two branches of `if (c) a[j] = x; else a[j] = y;` do. A compiler
// makes one store of them, under the line of any or of none.
#include "source/facts/folds.h"
#include "source/facts/study.h"

enum { MOST_LINES = 32 };

/** What a statement does to the object. Of two in a row, the greater counts. */
enum setting { SETS_NEVER, SETS_MAYBE, SETS_SURELY, SPOILS /* it may jump, or make that another object */ };

static bool is_about(const struct node *node, const void *target)
{
	return node->variable && node_mentions(target, node->variable);
}

/** For what is written or handed out. */
static bool may_change_meaning(struct node *object, const struct node *target)
{
	if (object->kind == NODE_MEMBER && target->kind == NODE_MEMBER && object->value && target->value &&
	    object->value != target->value && nodes_are_equal(kid(object, 0), kid(target, 0)))
		return false;
	while (object->kind != NODE_VARIABLE && object->kids.count)
		object = kid(object, 0);
	return is_about(object, target);
}

// With a target such as t[k++], each statement sets another element.
static enum setting in_a_row(enum setting first, enum setting second, struct node *target)
{
	return first && second && has_effects(target) ? SPOILS : ph_max(first, second);
}

static enum setting setting_by(struct node *node, struct node *target)
{
	if (node->kind == NODE_ASSIGN && nodes_are_equal(kid(node, 0), target))
		return in_a_row(SETS_SURELY, setting_by(kid(node, 1), target), target);
	bool changes = node->kind == NODE_ASSIGN || (node->kind == NODE_ADDRESS && !node->is_readonly &&
	                                             kid(node, 0)->kind == NODE_VARIABLE);
	if ((node->kind >= NODE_CASE && node->kind <= NODE_THROW) ||
	    (node->kind == NODE_DECLARE && is_about(node, target)) ||
	    (changes && may_change_meaning(kid(node, 0), target)))
		return SPOILS;
	if (node->kind == NODE_IF) {
		enum setting one = setting_by(kid(node, 1), target), other = setting_by(kid(node, 2), target);
		return in_a_row(setting_by(kid(node, 0), target),
		                one == other || ph_max(one, other) == SPOILS ? ph_max(one, other)
		                                                             : SETS_MAYBE,
		                target);
	}
	enum setting all = SETS_NEVER;
	for (size_t at = 0; all != SPOILS && at < node->kids.count; at++)
		all = in_a_row(all, setting_by(kid(node, at), target), target);
	if (node->kind == NODE_LOOP)
		all = in_a_row(all, all, target);
	return all == SETS_SURELY && node->kind != NODE_BLOCK ? SETS_MAYBE : all;
}

struct kin {
	struct node *target;
	struct line_range lines;
	enum setting setting;
};

static bool is_near(const struct node *node, const struct node *target)
{
	return node->span.file == target->span.file && node->span.line + MOST_LINES > target->span.line &&
	       node_last_line(node) < target->span.line + MOST_LINES;
}

/** False if nothing beyond it can join. */
static bool take_in(struct kin *kin, struct node *statement)
{
	enum setting own = is_near(statement, kin->target) ? setting_by(statement, kin->target) : SPOILS;
	if (in_a_row(kin->setting, own, kin->target) == SPOILS)
		return false;
	if (own)
		kin->lines = (struct line_range){ ph_min(kin->lines.first, statement->span.line),
			                          ph_max(kin->lines.last, node_last_line(statement)) };
	kin->setting = ph_max(kin->setting, own);
	return true;
}

static void take_neighbours(struct kin *kin, const struct node *statement)
{
	const node_list *all = &statement->parent->kids;
	size_t at = 0;
	while (all->items[at] != statement)
		at++;
	for (size_t before = at; before-- && take_in(kin, all->items[before]);)
		continue;
	while (++at < all->count && take_in(kin, all->items[at]))
		continue;
}

struct line_range lines_of_kin(struct node *target, const struct node *limit)
{
	struct line_range own = { target->parent->span.line, node_last_line(target->parent) }, found = own;
	if (target->parent->kind != NODE_ASSIGN || target->kind == NODE_VARIABLE)
		return (struct line_range){ 0 };
	for (struct node *at = target->parent; at->parent && at != limit; at = at->parent) {
		struct kin kin = { target, own, SETS_NEVER };
		if (at->kind == NODE_BLOCK) // its statements have had their turn
			continue;
		if (!take_in(&kin, at))
			break;
		if (at->parent->kind == NODE_BLOCK)
			take_neighbours(&kin, at);
		found = kin.setting == SETS_SURELY ? kin.lines : found;
	}
	return found.first < own.first || found.last > own.last ? found : (struct line_range){ 0 };
}

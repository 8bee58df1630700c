// Statements that set one object, as the two branches of `if (c) a[j] = x; else a[j] = y;` do. A compiler
// makes one store of them, under the line of any or of none. It may also join that with a store to the next
// field or element, or leave it under the line that made its value.
#include "source/facts/folds.h"
#include "source/facts/study.h"

enum { MOST_LINES = 32, MOST_NEIGHBOURS = 4 /* statements, each way */ };

/** What a statement does to the object. Of two in a row, the greater counts. */
enum setting { SETS_NEVER, SETS_MAYBE, SETS_SURELY, SPOILS /* it may jump, or make that another object */ };

static bool is_about(const struct node *node, const void *target)
{
	return node->variable && node_mentions(target, node->variable);
}

/** NULL for a number. */
static const struct node *without_offset(struct node *subscript)
{
	subscript = node_without_casts(subscript);
	if (subscript->kind == NODE_BINARY && (subscript->op == OP_ADD || subscript->op == OP_SUBTRACT) &&
	    node_without_casts(kid(subscript, 1))->kind == NODE_INTEGER)
		return without_offset(kid(subscript, 0));
	return subscript->kind == NODE_INTEGER ? NULL : subscript;
}

static bool are_neighbours(const struct node *a, const struct node *b)
{
	if (a->kind != b->kind || a->kind == NODE_VARIABLE || !node_is_object(a) ||
	    !nodes_are_equal(kid(a, 0), kid(b, 0)))
		return false;
	if (a->kind == NODE_MEMBER)
		return a->value && b->value;
	const struct node *one = without_offset(kid(a, 1)), *other = without_offset(kid(b, 1));
	return one && other ? nodes_are_equal(one, other) : one == other;
}

static bool may_lend_its_line(const struct node *node, struct node *target)
{
	const struct variable *value = node_without_casts(kid(target->parent, 1))->variable;
	if (node->kind == NODE_ASSIGN && are_neighbours(kid(node, 0), target))
		return true;
	return value && !node_mentions(target, value) &&
	       value == (node->kind == NODE_ASSIGN    ? kid(node, 0)->variable
	                 : node->kind == NODE_DECLARE ? node->variable
	                                              : NULL);
}

static bool is_same_field(const struct node *node, const void *member)
{
	return node->kind == NODE_MEMBER && node->value == ((const struct node *)member)->value;
}

/** For what is written or handed out. */
static bool may_change_meaning(struct node *object, struct node *target)
{
	while (object->kind != NODE_VARIABLE && !(object->kind == NODE_MEMBER && object->value) &&
	       object->kids.count)
		object = kid(object, 0);
	return object->kind == NODE_MEMBER ? node_find(target, is_same_field, object) != NULL
	                                   : is_about(object, target);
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
	if (may_lend_its_line(node, target))
		return ph_max(has_effects(target) ? SETS_NEVER : SETS_MAYBE,
		              node->kids.count ? setting_by(vec_last(&node->kids), target) : SETS_NEVER);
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
	enum { LONG_LINE = 100 };
	return node->span.file == target->span.file && node->span.line + MOST_LINES > target->span.line &&
	       node->span.end - node->span.begin < MOST_LINES * LONG_LINE &&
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
	for (size_t gap = 1; gap <= ph_min(at, MOST_NEIGHBOURS) && take_in(kin, all->items[at - gap]);)
		gap++;
	for (size_t gap = 1;
	     gap <= ph_min(all->count - at - 1, MOST_NEIGHBOURS) && take_in(kin, all->items[at + gap]);)
		gap++;
}

static struct line_range find_kin(struct node *target, const struct node *limit)
{
	struct line_range own = { target->parent->span.line, node_last_line(target->parent) }, found = own;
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

// Each loop around a statement asks, and so does each call of its function. Mostly the limit is far off.
struct line_range lines_of_kin(struct node *target, const struct node *limit)
{
	static struct u64_map known; // by target, with no limit
	if (target->parent->kind != NODE_ASSIGN || target->kind == NODE_VARIABLE)
		return (struct line_range){ 0 };
	if (limit && limit->function == target->function && is_near(limit, target))
		return find_kin(target, limit);
	struct line_range *lines = u64_map_get(&known, (uintptr_t)target);
	if (!lines) {
		u64_map_put(&known, (uintptr_t)target, lines = keep_new(struct line_range));
		*lines = find_kin(target, NULL);
	}
	return *lines;
}

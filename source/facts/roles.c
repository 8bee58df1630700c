// What a piece of storage is to the loop that writes it.
#include <ctype.h>
#include <inttypes.h>

#include "core/text.h"
#include "source/facts/storage.h"

enum { SMALL_ARRAY_BYTES = 4096, MANY_PAIRS = 2000 };

static void note_shift(struct written *written, const struct touch *write, const struct touch *other,
                       int64_t shift)
{
	enum dependence_kind kind = other->is_write ? DEPENDENCE_OUTPUT
	                            : shift > 0     ? DEPENDENCE_FLOW
	                                            : DEPENDENCE_ANTI;
	uint64_t distance = llabs(shift);
	if (written->distance &&
	    (kind != written->kind ? kind > written->kind : distance >= written->distance))
		return;
	written->kind = kind;
	written->distance = distance;
	written->write_line = touch_line(write);
	if (!other->is_write)
		written->read_line = touch_line(other);
}

// Otherwise it may be scratch that an inner loop of unknown length fills.
static bool moves_with_loop(const struct study *study, const struct touch *touch)
{
	for (unsigned at = 0; at < touch->path.count; at++)
		if (symbol_kinds(study, touch->subscripts[at]) & SYMBOL_DRIVER)
			return true;
	return false;
}

// The usual case, and one that needs no pairs: all have one subscript in common, which tells the iteration.
static bool share_a_telling_subscript(const struct study *study, const struct group *group)
{
	const struct touch *first = group->writes.items[0];
	for (unsigned at = 0; path_depth(&first->path) <= 1 && at < first->path.count; at++) {
		bool is_shared = subscript_tells_iteration(study, first->subscripts[at]);
		vec_each(other, &group->related)
			is_shared = is_shared && comparable_steps(&first->path, &(*other)->path) > at &&
			            polynomials_are_equal(&first->subscripts[at], &(*other)->subscripts[at]);
		if (is_shared)
			return true;
	}
	return false;
}

static void note_alias(struct written *written, bool may_alias)
{
	written->alias = written->alias ?: may_alias ? written->name : NULL;
	written->alias_lines |= may_alias ? UINT64_MAX : 0;
}

static bool shows_motion(const struct study *study, const struct touch *touch)
{
	for (unsigned at = 0; at < touch->path.count; at++)
		if (!touch->subscripts[at].is_unknown &&
		    symbol_kinds(study, touch->subscripts[at]) & SYMBOL_DRIVER)
			return true;
	return false;
}

/** Only pairs that move can show a shift, so once the proof has failed the others are not solved. False if no
 * later write matters. */
static bool compare_write(struct study *study, struct written *written, const struct touch *write,
                          const touch_list *others, bool *is_proven)
{
	bool write_moves = moves_with_loop(study, write), write_repeats = touch_repeats(study, write);
	vec_each(other, others) {
		if (!paths_may_meet(&write->path, &(*other)->path))
			continue;
		bool may_shift = touches_may_shift(study, write, *other) &&
		                 (write_moves || moves_with_loop(study, *other));
		struct overlap overlap =
			(*is_proven || may_shift ? overlap_of : overlap_at_a_glance)(study, write, *other);
		*is_proven &= overlap.kind == OVERLAP_NONE;
		note_alias(written, overlap.may_alias);
		if (overlap.kind == OVERLAP_SHIFTED && may_shift)
			note_shift(written, write, *other, overlap.distance);
		bool is_worst = written->distance == 1 && written->kind == DEPENDENCE_FLOW;
		if (is_worst || (!*is_proven && write_repeats && touch_repeats(study, *other)))
			return false;
	}
	return true;
}

// Also notes the shift to blame, if there is one.
static bool is_disjoint(struct study *study, struct group *group)
{
	bool is_proven = !group->meets_unknown, goes_on = true;
	bool is_large = group->writes.count * group->related.count > MANY_PAIRS;
	touch_list movers = { 0 };
	if (share_a_telling_subscript(study, group))
		return is_proven;
	vec_each(other, &group->related)
		if (is_large && shows_motion(study, *other))
			vec_push(&movers, *other);
	vec_each(write, &group->writes) {
		bool needs_all = is_proven || !is_large || shows_motion(study, *write);
		note_alias(&group->written, !needs_all && path_depth(&(*write)->path) > 1);
		goes_on = goes_on && compare_write(study, &group->written, *write,
		                                   needs_all ? &group->related : &movers, &is_proven);
	}
	vec_free(&movers);
	return is_proven && goes_on;
}

static bool is_apart_from_writes(struct study *study, const struct group *group, const struct touch *read)
{
	vec_each(write, &group->writes)
		if (!touches_never_meet(study, *write, read))
			return false;
	return true;
}

static enum reduction common_fold(struct study *study, struct group *group)
{
	enum reduction fold = group->meets_unknown ? REDUCTION_NONE : group->writes.items[0]->fold;
	vec_each(write, &group->writes)
		if ((*write)->fold != fold)
			return REDUCTION_NONE;
	for (size_t at = 0; fold && at < group->related.count; at++) {
		struct touch *touch = group->related.items[at];
		if (touch->fold == fold && !touch->path.is_blurred)
			vec_push(&group->folded, touch);
		else if (touch->is_write || !is_apart_from_writes(study, group, touch))
			return REDUCTION_NONE;
	}
	return fold;
}

static bool is_declared_inside(const struct node *node, const void *loop)
{
	return node->kind == NODE_CALL ||
	       (node->variable &&
	        (node_is_within(node->variable->declaration, loop) || node->variable->is_synthetic));
}

static bool is_changed_inside(const struct node *node, const void *loop)
{
	for (size_t at = 0; node->variable && at < node->variable->uses.count; at++) {
		struct node *use = node->variable->uses.items[at];
		if (node_use(use) != USE_PART && node_is_within(use, loop) && use_may_change(use))
			return true;
	}
	return is_declared_inside(node, loop);
}

static const char *element_of(const struct study *study, const struct group *group)
{
	const struct touch *first = group->writes.items[0];
	vec_each(touch, &group->folded)
		if ((*touch)->at.frame->caller || !touch_is_fixed(study, *touch) ||
		    !touch_covers(first, *touch))
			return NULL;
	if (!first->path.count || path_count_steps(&first->path, STEP_FIELD) ||
	    path_count_steps(&first->path, STEP_OWNED) || path_depth(&first->path) > 1 ||
	    node_find(first->at.node, is_changed_inside, study->loop))
		return NULL;
	const char *spelling = node_spelling(first->at.node), *name = group->written.name;
	if (study->loop->function->unit->is_fortran) // a clause there takes only a whole array
		return group->variable->type.size && group->variable->type.size <= SMALL_ARRAY_BYTES
		               ? NULL
		               : spelling;
	if (strcmp(spelling, name) == 0)
		return name; // a reference
	if (strcmp(spelling, keep_format("*%s", name)) == 0)
		return keep_format("%s[0]", name);
	bool is_plain = starts_with(spelling, keep_format("%s[", name));
	struct type target = type_target(&group->variable->type);
	return is_plain && !*type_library_name(&target) && group->variable->type.class != TYPE_PLAIN
	               ? spelling
	               : NULL;
}

static bool is_zero_or(struct node *value, int64_t other)
{
	return node_is_integer(node_without_casts(value), 0) ||
	       node_is_integer(node_without_casts(value), other);
}

static bool holds_only_zero_or(const struct variable *flag, int64_t value)
{
	const struct node *declaration = flag->declaration;
	if (flag->is_external || !declaration ||
	    (declaration->kids.count && !is_zero_or(kid(declaration, 0), value)))
		return false;
	vec_each(use, &flag->uses)
		if (use_may_change(*use) &&
		    (node_use(*use) != USE_SET || !is_zero_or(kid((*use)->parent, 1), value)))
			return false;
	return true;
}

static enum written_role reduction_role(const struct study *study, struct group *group)
{
	struct written *written = &group->written;
	const struct touch *first = group->writes.items[0];
	written->element = element_of(study, group);
	if (written->reduction >= REDUCTION_ALL && first->type.class != TYPE_BOOL)
		written->may_hold_other_bits = first->path.count || !holds_only_zero_or(group->variable, 1);
	// A clause takes only numbers and plain arrays of them, and would hide the elements that are only
	// read.
	if (group->variable->type.class >= TYPE_PLAIN ||
	    path_count_steps(&group->writes.items[0]->path, STEP_FIELD) ||
	    (group->folded.count < group->related.count && !written->element))
		written->form = WRITTEN_INDIRECT;
	return ROLE_REDUCTION;
}

static bool is_constant_store(const struct touch *touch, int64_t *ret)
{
	if (!touch->is_write || touch->is_by_argument || node_use(touch->at.node) != USE_SET ||
	    node_value_is_used(touch->at.node->parent))
		return false;
	const struct node *value = node_without_casts(kid(touch->at.node->parent, 1));
	*ret = value->value;
	return value->kind == NODE_INTEGER;
}

/** `if (c) changed = 1` folds with |, and `if (c) sorted = 0` with &. */
static enum reduction flag_fold(const struct study *study, struct group *group)
{
	const struct touch *first = group->writes.items[0];
	int64_t value, other;
	if (group->meets_unknown || !is_constant_store(first, &value) || !touch_is_fixed(study, first) ||
	    (first->type.class != TYPE_BOOL && first->type.class != TYPE_INTEGER) ||
	    !may_stay_unwritten(study, group))
		return REDUCTION_NONE;
	vec_each(touch, &group->related)
		if (!is_constant_store(*touch, &other) || other != value || !touch_covers(first, *touch))
			return REDUCTION_NONE;
	group->folded.count = 0;
	vec_each(touch, &group->related)
		vec_push(&group->folded, *touch);
	group->written.is_flag = true;
	if (first->type.class == TYPE_BOOL)
		return value ? REDUCTION_ANY : REDUCTION_ALL;
	group->written.may_hold_other_bits =
		value && (first->path.count || !holds_only_zero_or(group->variable, value));
	return value ? REDUCTION_OR : REDUCTION_AND;
}

// Its name stays right in a build with other macros.
static bool is_named_constant(const struct stepping *stepping, const struct node *loop)
{
	const char *spelling = node_spelling(stepping->amount);
	struct text text = span_text(&loop->span);
	return stepping->amount->kind == NODE_INTEGER &&
	       stepping->amount->span.begin > stepping->assignment->span.begin &&
	       isupper((unsigned char)*spelling) &&
	       !spelling[strspn(spelling, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")] &&
	       !text_has_word(text, "const") && !text_has_word(text, "constexpr") &&
	       !text_has_word(text, "enum") && !text_has_word(text, "define");
}

static const char *linear_step(struct study *study, const struct group *group)
{
	bool is_plain =
		group->written.form == WRITTEN_SCALAR && !type_details(&group->variable->type)->is_iterator;
	const struct linear *linear = is_plain ? linear_of(study, group->variable) : NULL;
	int64_t amount;
	const struct stepping *stepping =
		linear && linear->steppings.count == 1 ? linear->steppings.items : NULL;
	if (linear && polynomial_is_number(linear->step, &amount) &&
	    !(stepping && is_named_constant(stepping, study->loop)))
		return keep_format("%" PRId64, amount);
	if (!stepping || node_find(stepping->amount, is_changed_inside, study->loop))
		return NULL;
	const char *spelling = node_spelling(stepping->amount);
	if (stepping->amount->span.begin <= stepping->assignment->span.begin ||
	    !*spelling) // a macro made both
		return NULL;
	return stepping->subtracts ? keep_format("-(long)(%s)", spelling) : spelling;
}

static enum written_role role_of(struct study *study, struct group *group)
{
	struct written *written = &group->written;
	vec_each(write, &group->writes)
		if (!group->variable || (*write)->type.is_volatile)
			return ROLE_OBSCURE;
	if (group->variable == study->header.counter && !group->pointers)
		return ROLE_COUNTER;
	if (written->form != WRITTEN_SCALAR && is_disjoint(study, group))
		return ROLE_DISJOINT;
	if ((written->reduction = common_fold(study, group) ?: flag_fold(study, group)))
		return reduction_role(study, group);
	if ((written->step = linear_step(study, group)))
		return ROLE_LINEAR;
	enum written_role role = scratch_role(study, group);
	const struct touch *read =
		role >= ROLE_REUSED ? read_of_state(study, &group->writes, &group->related) : NULL;
	written->read_line = read ? touch_line(read) : written->read_line;
	return read ? ROLE_CARRIED : role == ROLE_OBSCURE && written->distance ? ROLE_SHIFTED : role;
}

/** How far apart a write and another touch are, if they differ by a constant and move with the loop. */
static uint64_t gap_between(const struct study *study, const struct touch *write, const struct touch *other)
{
	uint64_t widest = 0;
	for (unsigned at = 0; at < comparable_steps(&write->path, &other->path); at++) {
		int64_t gap;
		if (!polynomial_is_number(polynomial_subtract(write->subscripts[at], other->subscripts[at]),
		                          &gap) ||
		    (gap && !(symbol_kinds(study, write->subscripts[at]) & SYMBOL_DRIVER)))
			return 0;
		widest = ph_max(widest, (uint64_t)llabs(gap));
	}
	return widest;
}

// With `i += step`, a[i] and a[i + 40] meet for some steps. Only a run that is long enough shows that they do
// not.
static uint64_t distance_at_unit_step(struct study *study, const struct group *group)
{
	uint64_t widest = 0;
	int64_t step;
	if (!study->header.counter ||
	    polynomial_is_number(value_of_step(study, &study->header.step, &study->own), &step))
		return 0;
	vec_each(write, &group->writes)
		vec_each(other, &group->related)
			if (paths_may_meet(&(*write)->path, &(*other)->path))
				widest = ph_max(widest, gap_between(study, *write, *other));
	return widest;
}

void find_role(struct study *study, struct group *group)
{
	struct written *written = &group->written;
	written->role = role_of(study, group);
	if (written->role == ROLE_DISJOINT || written->role == ROLE_OBSCURE)
		written->read_line = written->read_line ?: group->aliased_line;
	if ((written->role == ROLE_SHIFTED || written->role == ROLE_OBSCURE) && group->variable &&
	    !group->meets_unknown)
		written->apart_if = condition_to_stay_apart(study, group);
	if (written->role != ROLE_SHIFTED)
		written->kind = written->distance = 0;
	if (written->role == ROLE_OBSCURE)
		written->distance = distance_at_unit_step(study, group);
}

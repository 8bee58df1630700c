// The runs of two statements that touch one place, and so must keep their order.
#include "source/nests/nest.h"

enum { MOST_CONFLICTS = 3000 };

static struct polynomial lead_of(struct loop_nest *nest, symbol_id symbol)
{
	struct polynomial number = polynomial_symbol(symbol);
	return polynomial_subtract(primed(&nest->study, number), number);
}

static isl_set *in_one_iteration(struct loop_nest *nest, isl_set *set, const struct part *loop)
{
	for (; loop; loop = loop->loop)
		set = isl_set_intersect(set,
		                        set_zero(&nest->study, lead_of(nest, loop->counted->counter->symbol),
		                                 PRECISION_COVER));
	return isl_set_intersect(set,
	                         set_zero(&nest->study, lead_of(nest, nest->study.driver), PRECISION_COVER));
}

static isl_set *both_run(struct loop_nest *nest, struct conflict_end first, struct conflict_end second)
{
	return isl_set_intersect(context_set(&nest->study, first.context, false),
	                         context_set(&nest->study, second.context, true));
}

static const struct part *loop_in_common(const struct part *a, const struct part *b)
{
	const struct part *loop = a->loop;
	while (!part_is_within(b, loop))
		loop = loop->loop;
	return loop;
}

// A set that isl gave up on holds everything.
static void add_unless_empty(struct loop_nest *nest, struct conflict conflict)
{
	if (set_is_empty(conflict.pairs))
		isl_set_free(conflict.pairs);
	else
		vec_push(&nest->conflicts, keep(ph_memdup(&conflict, sizeof(conflict))));
}

void add_meetings(struct loop_nest *nest, struct conflict like, struct conflict_end first,
                  struct conflict_end second, isl_set *meetings, const struct part *home)
{
	const struct part *common = loop_in_common(first.statement, second.statement);
	like.first = first.statement;
	like.second = second.statement;
	like.kind = !first.is_write ? DEPENDENCE_ANTI : second.is_write ? DEPENDENCE_OUTPUT : DEPENDENCE_FLOW;
	meetings = isl_set_intersect(meetings, both_run(nest, first, second));
	if (like.first->number < like.second->number) {
		like.pairs = in_one_iteration(nest, isl_set_copy(meetings), common);
		add_unless_empty(nest, like);
	}
	for (like.carrier = common; like.carrier != home; like.carrier = like.carrier->loop) {
		struct polynomial lead = lead_of(nest, like.carrier->counted->counter->symbol);
		nest_ask(nest);
		like.pairs =
			isl_set_intersect(in_one_iteration(nest, isl_set_copy(meetings), like.carrier->loop),
		                          set_at_least_zero(&nest->study, plus(lead, -1)));
		add_unless_empty(nest, like);
	}
	isl_set_free(meetings);
}

/** Where the subscripts of two paths that may meet are equal. */
struct meeting {
	isl_set *set;
	bool is_flattened; // so other rows may meet too
	bool is_unknown;
};

static struct meeting meeting_of(struct study *study, const struct touch *first, const struct touch *second,
                                 enum precision precision)
{
	struct meeting meeting = { .set = set_everything() };
	for (unsigned at = 0, count = comparable_steps(&first->path, &second->path); at < count; at++) {
		struct polynomial gap =
			polynomial_subtract(first->subscripts[at], primed(study, second->subscripts[at]));
		isl_set *all = set_zero(study, gap, PRECISION_COVER);
		bool is_hard = !is_affine(study, gap),
		     is_unknown = is_hard && isl_set_plain_is_universe(all) != isl_bool_false;
		meeting.is_unknown |= is_unknown;
		meeting.is_flattened |= is_hard && !is_unknown;
		if (is_hard && !is_unknown && precision != PRECISION_COVER) {
			isl_set_free(all);
			all = set_zero(study, gap, precision);
		}
		meeting.set = isl_set_intersect(meeting.set, all);
	}
	return meeting;
}

bool meet_in_iteration(struct loop_nest *nest, struct conflict_end a, struct conflict_end b,
                       const struct part *home)
{
	if (!paths_may_meet(&a.touch->path, &b.touch->path))
		return false;
	nest_ask(nest);
	isl_set *set = meeting_of(&nest->study, a.touch, b.touch, PRECISION_COVER).set;
	set = in_one_iteration(nest, isl_set_intersect(set, both_run(nest, a, b)), home);
	bool do_meet = !set_is_empty(set);
	isl_set_free(set);
	return do_meet;
}

/** True the first time. Unrolled code and stencils ask one question many times. */
static bool is_new(struct loop_nest *nest, const struct conflict *like, struct conflict_end first,
                   struct conflict_end second, uint64_t key)
{
	const uint64_t parts[] = { (uintptr_t)first.statement,
		                   (uintptr_t)second.statement,
		                   (uintptr_t)like->web,
		                   (uintptr_t)first.context,
		                   (uintptr_t)second.context,
		                   like->is_fold + 2 * like->is_float_fold,
		                   first.is_write,
		                   second.is_write };
	for (size_t at = 0; at < ARRAY_LENGTH(parts); at++)
		key = u64_mix(key + parts[at]);
	bool was_asked = u64_map_get(&nest->questions, key);
	u64_map_put(&nest->questions, key, nest);
	return !was_asked && nest->conflicts.count <= MOST_CONFLICTS;
}

static void add_doubt(struct loop_nest *nest, struct conflict like, struct conflict_end first,
                      struct conflict_end second, enum nest_doubt_kind doubt, const char *assumption)
{
	like.doubt = doubt;
	like.assumption = assumption;
	if (is_new(nest, &like, first, second, loop_source_digest(assumption, strlen(assumption))))
		add_meetings(nest, like, first, second, set_everything(), NULL);
}

static bool has_row_pointers(const struct touch *touch)
{
	for (unsigned at = 0; at + 1 < path_depth(&touch->path); at++)
		if (!polynomial_is_zero(touch->subscripts[at]))
			return true;
	return false;
}

static bool name_one_row(const struct study *study, const struct touch *a, const struct touch *b)
{
	unsigned depth = path_depth(&a->path);
	bool do_name = depth == path_depth(&b->path) && comparable_steps(&a->path, &b->path) + 1 >= depth;
	for (unsigned at = 0; do_name && at + 1 < depth; at++)
		do_name = is_affine(study, a->subscripts[at]) &&
		          polynomials_are_equal(&a->subscripts[at], &b->subscripts[at]);
	return do_name;
}

// Within the row that one pointer leads to, the subscripts decide.
static void add_doubt_of_rows(struct loop_nest *nest, struct conflict like, struct conflict_end first,
                              struct conflict_end second, const char *rows)
{
	struct study *study = &nest->study;
	like.is_of_rows = true;
	if (first.statement == second.statement || !name_one_row(study, first.touch, second.touch))
		return add_doubt(nest, like, first, second, NEST_DOUBT_OVERLAP, rows);
	if (!is_new(nest, &like, first, second, ~question_key(study, first.touch, second.touch)))
		return;
	isl_set *apart = set_nothing();
	for (unsigned at = 0; at + 1 < path_depth(&first.touch->path); at++) {
		struct polynomial row = first.touch->subscripts[at],
				  gap = polynomial_subtract(primed(study, row), row);
		for (int sign = -1; sign <= 1; sign += 2)
			apart = isl_set_union(apart, set_at_least_zero(study, plus(scaled(gap, sign), -1)));
	}
	like.doubt = NEST_DOUBT_OVERLAP;
	like.assumption = rows;
	add_meetings(nest, like, first, second, apart, NULL);
}

static void add_by_subscripts(struct loop_nest *nest, struct conflict like, struct conflict_end first,
                              struct conflict_end second)
{
	struct study *study = &nest->study;
	const char *rows = keep_format("the rows of %s do not overlap", like.name);
	if (has_row_pointers(first.touch) || has_row_pointers(second.touch))
		add_doubt_of_rows(nest, like, first, second, rows);
	if (!is_new(nest, &like, first, second, question_key(study, first.touch, second.touch)))
		return;
	struct meeting meeting = meeting_of(study, first.touch, second.touch, PRECISION_ROWS);
	if (meeting.is_unknown)
		isl_set_free(meeting.set);
	else
		add_meetings(nest, like, first, second, meeting.set, NULL);
	if (!meeting.is_unknown && !meeting.is_flattened)
		return;
	like.doubt = meeting.is_unknown ? NEST_DOUBT_DATA : NEST_DOUBT_OVERLAP;
	like.assumption = meeting.is_unknown
	                          ? keep_format("the iterations use different elements of %s", like.name)
	                          : rows;
	add_meetings(nest, like, first, second,
	             meeting_of(study, first.touch, second.touch, PRECISION_COVER).set, NULL);
}

static bool fold_alike(const struct touch *a, const struct touch *b)
{
	return a->fold && a->fold == b->fold && a->fold < REDUCTION_ALL && a->type.class == b->type.class &&
	       a->type.size == b->type.size &&
	       (a->type.class == TYPE_INTEGER || a->type.class == TYPE_FLOATING);
}

static void add_one_way(struct loop_nest *nest, struct conflict like, struct conflict_end first,
                        struct conflict_end second)
{
	const struct touch *write = first.is_write ? first.touch : second.touch;
	like.name = touch_name(write);
	nest_ask(nest);
	if (paths_may_meet(&first.touch->path, &second.touch->path)) {
		bool is_fold = !like.web && fold_alike(first.touch, second.touch);
		like.is_float_fold = is_fold && write->type.class == TYPE_FLOATING;
		like.is_fold = is_fold && (!like.is_float_fold || nest->reassociates);
		add_by_subscripts(nest, like, first, second);
	} else if (!touches_may_alias(&nest->study, first.touch, second.touch)) {
		return;
	} else if (first.touch->path.root == ROOT_UNKNOWN || second.touch->path.root == ROOT_UNKNOWN) {
		add_doubt(nest, like, first, second, NEST_DOUBT_DATA,
		          keep_format("the iterations use different elements of %s", like.name));
	} else {
		add_doubt(nest, like, first, second, NEST_DOUBT_OVERLAP,
		          keep_format("%s overlaps nothing else that the nest uses", like.name));
	}
}

void add_memory_conflicts(struct loop_nest *nest, struct conflict like, struct conflict_end a,
                          struct conflict_end b)
{
	if ((!a.is_write && !b.is_write) || sets_are_spent())
		return;
	add_one_way(nest, like, a, b);
	add_one_way(nest, like, b, a);
}

bool touch_is_of_memory(const struct loop_nest *nest, const struct touch *touch)
{
	const struct variable *variable = path_depth(&touch->path) ? NULL : path_variable(&touch->path);
	vec_each(loop, &nest->loops)
		if ((*loop)->counted->header.counter == variable)
			return false;
	vec_each(web, &nest->webs)
		if (variable && (*web)->variable == variable && !(*web)->is_opaque)
			return false;
	return true;
}

typedef VEC(struct conflict_end) end_list;

// What a header reads counts as read by each statement in its loop.
static void add_ends(const struct loop_nest *nest, const struct part *statement, const struct part *part,
                     end_list *ends)
{
	vec_each(touch, &part->touches)
		if (touch_is_of_memory(nest, *touch))
			vec_push(ends, (struct conflict_end){ statement, *touch,
			                                      part->counted ? statement->context
			                                                    : (*touch)->context,
			                                      (*touch)->is_write });
	if (part->loop)
		add_ends(nest, statement, part->loop, ends);
}

static void add_unknown_effects(struct loop_nest *nest, const struct part *caller)
{
	struct conflict like = { .name = keep_format("what line %u calls", part_line(caller)) };
	const char *assumption = keep_format("%s keeps nothing from one iteration to the next", like.name);
	struct conflict_end call = { caller, NULL, caller->context, true };
	vec_each(statement, &nest->statements) {
		struct conflict_end other = { *statement, NULL, (*statement)->context, true };
		bool uses_memory = (*statement)->has_unknown_effects;
		vec_each(touch, &(*statement)->touches)
			uses_memory |= touch_is_of_memory(nest, *touch);
		if (uses_memory) {
			add_doubt(nest, like, call, other, NEST_DOUBT_DATA, assumption);
			add_doubt(nest, like, other, call, NEST_DOUBT_DATA, assumption);
		}
	}
}

const char *find_conflicts(struct loop_nest *nest)
{
	nest->has_conflicts = true;
	end_list ends = { 0 };
	vec_each(statement, &nest->statements)
		add_ends(nest, *statement, *statement, &ends);
	vec_each(a, &ends)
		for (const struct conflict_end *b = ends.items; b <= a; b++)
			add_memory_conflicts(nest, (struct conflict){ 0 }, *a, *b);
	vec_free(&ends);
	vec_each(statement, &nest->statements)
		if ((*statement)->has_unknown_effects)
			add_unknown_effects(nest, *statement);
	weigh_webs(nest);
	return nest->conflicts.count > MOST_CONFLICTS ? "it has too many dependences" : NULL;
}

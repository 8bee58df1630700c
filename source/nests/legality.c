// Whether a schedule keeps each conflict in its order.
#include "source/nests/schedule.h"

bool web_is_promoted(const struct schedule *schedule, const struct web *web)
{
	vec_each(promoted, &schedule->promotions)
		if (*promoted == web)
			return true;
	return false;
}

static const struct spot *spot_of(const spot_list *spots, const struct part *statement)
{
	vec_each(spot, spots)
		if (spot->item->part == statement)
			return spot;
	return NULL;
}

static unsigned shared_depth(const struct route *a, const struct route *b)
{
	unsigned depth = 0;
	while (depth < a->count && depth < b->count && a->loops[depth] == b->loops[depth])
		depth++;
	return depth;
}

static uint32_t home_axes(const struct web *web)
{
	uint32_t axes = 0;
	for (const struct part *loop = web->home; loop; loop = loop->loop)
		axes |= UINT32_C(1) << loop->counted->axis;
	return axes;
}

/** The loops that tell the iterations of the web's home apart must be those around all its users. */
static bool stays_together(const spot_list *spots, const struct web *web)
{
	const struct spot *first = spot_of(spots, web->users.items[0]);
	uint32_t axes = home_axes(web);
	unsigned depth = 0;
	while (depth < first->route.count && first->route.loops[depth]->level.axes & axes)
		depth++;
	vec_each(user, &web->users) {
		const struct spot *spot = spot_of(spots, *user);
		if (shared_depth(&first->route, &spot->route) < depth)
			return false;
		for (unsigned at = depth; at < spot->route.count; at++)
			if (spot->route.loops[at]->level.axes & axes)
				return false;
	}
	return true;
}

/** Whether two webs of one variable that share a loop take turns in each of its iterations. */
static bool take_turns(const spot_list *spots, const struct web *earlier, const struct web *later)
{
	const struct spot *end = spot_of(spots, vec_last(&earlier->users)),
			  *begin = spot_of(spots, later->users.items[0]);
	unsigned depth = shared_depth(&end->route, &begin->route);
	uint32_t axes = depth ? end->route.loops[depth - 1]->level.axes : 0;
	return end < begin && (!depth || (axes & home_axes(earlier) && axes & home_axes(later)));
}

static const char *settle_webs(struct schedule *schedule, const spot_list *spots,
                               struct nest_variant *variant)
{
	vec_each(each, &schedule->nest->webs) {
		const struct web *web = *each;
		if (web->is_definition)
			continue;
		bool is_whole = stays_together(spots, web);
		for (struct web *const *other = schedule->nest->webs.items; other < each; other++)
			if (web->variable && (*other)->variable == web->variable &&
			    !web_is_promoted(schedule, *other))
				is_whole &= take_turns(spots, *other, web);
		if (!is_whole && !web->destination)
			return keep_format("%s would have to become an array, with an element for each "
			                   "iteration of the loop on line %u",
			                   web->variable ? web->variable->name : "a declaration",
			                   part_line(web->home ?: web->users.items[0]));
		if (!is_whole) {
			vec_push(&schedule->promotions, web);
			vec_each(doubt, &web->doubts)
				variant_add_doubt(variant, *doubt);
		}
	}
	return NULL;
}

static isl_set *zero(const struct study *study, struct polynomial value, bool is_primed)
{
	return set_zero(study, is_primed ? primed(study, value) : value, PRECISION_COVER);
}

static symbol_id tile_number(struct loop_nest *nest, unsigned depth)
{
	symbol_id *symbol = &nest->tile_numbers[depth];
	return *symbol = *symbol ?: symbol_add(&nest->study, (struct symbol){ .kind = SYMBOL_INNER });
}

/** Ties the variables of a statement's loops to the numbers of its iterations in the text. */
static isl_set *ties_of(struct loop_nest *nest, const struct spot *spot, bool is_primed)
{
	const struct study *study = &nest->study;
	isl_set *set = set_everything();
	bool is_tiled = false;
	for (const struct part *loop = spot->item->part->loop; loop; loop = loop->loop)
		set = isl_set_intersect(set,
		                        zero(study,
		                             polynomial_subtract(loop->counted->counter->value,
		                                                 spot->item->values[loop->counted->depth]),
		                             is_primed));
	for (unsigned at = 0; at < spot->route.count; at++) {
		const struct level *level = &spot->route.loops[at]->level;
		struct polynomial lead = polynomial_subtract(polynomial_symbol(level->symbol), level->origin);
		if (level->strips)
			set = isl_set_intersect(
				set, zero(study,
			                  polynomial_subtract(lead,
			                                      scaled(polynomial_symbol(tile_number(nest, at)),
			                                             level->stride)),
			                  is_primed));
		is_tiled |= level->strips;
	}
	polynomial_list sides = route_sides(&spot->route, is_tiled ? spot->route.count : 0);
	vec_each(side, &sides)
		set = isl_set_intersect(set,
		                        set_at_least_zero(study, is_primed ? primed(study, *side) : *side));
	return set;
}

/** Positive where the second run comes in a later iteration. */
static struct polynomial lead_in(const struct study *study, const struct level *level)
{
	struct polynomial value = polynomial_symbol(level->symbol);
	return scaled(polynomial_subtract(primed(study, value), value), level->is_down ? -1 : 1);
}

static bool has_point(const struct study *study, isl_set *set, struct polynomial positive)
{
	set = isl_set_intersect(isl_set_copy(set), set_at_least_zero(study, plus(positive, -1)));
	bool has = !set_is_empty(set);
	isl_set_free(set);
	return has;
}

static isl_set *pairs_in(struct loop_nest *nest, const struct conflict *conflict, const struct spot *first,
                         const struct spot *second)
{
	nest_ask(nest);
	return isl_set_intersect(
		isl_set_intersect(isl_set_copy(conflict->pairs), ties_of(nest, first, false)),
		ties_of(nest, second, true));
}

/** The ways in which the loop's counter may differ in the second run. */
static unsigned directions_in(struct loop_nest *nest, struct conflict *conflict, const struct part *loop)
{
	const struct counted *counted = loop->counted;
	uint8_t *known = &conflict->directions[counted->depth];
	if (loop == conflict->carrier)
		return counted->header.counts_down ? MAY_FALL : MAY_RISE;
	if (!conflict->carrier || counted->depth < conflict->carrier->counted->depth)
		return MAY_STAY;
	if (!*known) {
		struct polynomial lead = polynomial_subtract(primed(&nest->study, counted->counter->value),
		                                             counted->counter->value);
		*known = MAY_STAY | has_point(&nest->study, conflict->pairs, lead) * MAY_RISE |
		         has_point(&nest->study, conflict->pairs, polynomial_negate(lead)) * MAY_FALL;
	}
	return *known;
}

/** The same for the variable of a level, as far as that tells. */
static unsigned directions_at(struct loop_nest *nest, struct conflict *conflict, const struct level *level)
{
	if (level->is_fused || level->is_skewed || (level->strips && level->loop->counted->stride > 1) ||
	    !part_is_within(conflict->first, level->loop) || !part_is_within(conflict->second, level->loop))
		return MAY_FALL | MAY_STAY | MAY_RISE;
	return directions_in(nest, conflict, level->loop) | (level->strips ? MAY_STAY : 0);
}

/** The test of direction vectors, which spares most questions to isl. False is no answer. */
static bool clearly_keeps_order(struct loop_nest *nest, struct conflict *conflict, const struct spot *first,
                                const struct spot *second)
{
	for (unsigned at = 0; at < shared_depth(&first->route, &second->route); at++) {
		const struct level *level = &first->route.loops[at]->level;
		unsigned directions = directions_at(nest, conflict, level);
		if (directions & (level->is_down ? MAY_RISE : MAY_FALL))
			return false;
		if (!(directions & MAY_STAY))
			return true;
	}
	return first <= second;
}

static bool turns_round(struct loop_nest *nest, struct conflict *conflict, const struct spot *first,
                        const struct spot *second)
{
	unsigned shared = shared_depth(&first->route, &second->route);
	if (clearly_keeps_order(nest, conflict, first, second))
		return false;
	isl_set *set = pairs_in(nest, conflict, first, second);
	bool does = false;
	for (unsigned at = 0; !does && at < shared && !set_is_empty(set); at++) {
		struct polynomial lead = lead_in(&nest->study, &first->route.loops[at]->level);
		nest_ask(nest);
		does = has_point(&nest->study, set, polynomial_negate(lead));
		set = isl_set_intersect(set, zero(&nest->study, lead, false));
	}
	does = does || (first > second && !set_is_empty(set));
	isl_set_free(set);
	return does;
}

static bool applies(const struct schedule *schedule, const struct conflict *conflict)
{
	return !conflict->web || web_is_promoted(schedule, conflict->web) == conflict->is_of_destination;
}

static const struct part *moved_end(const struct schedule *schedule, const struct conflict *conflict)
{
	vec_each(part, &schedule->moved)
		if (*part == conflict->first || *part == conflict->second)
			return *part;
	return NULL;
}

static struct nest_doubt doubt_of(const struct conflict *conflict)
{
	return (struct nest_doubt){ conflict->doubt, conflict->carrier ? part_line(conflict->carrier) : 0,
		                    .assumption = conflict->assumption };
}

/** A read that the program makes once may be made again if its object is not written, or its row is not. */
static struct nest_doubt doubt_of_rereading(const struct conflict *conflict)
{
	if (conflict->is_of_rows && conflict->carrier)
		return (struct nest_doubt){ NEST_DOUBT_SHARED, part_line(conflict->carrier),
			                    .assumption = conflict->assumption };
	bool is_first_write = conflict->kind != DEPENDENCE_ANTI;
	return (struct nest_doubt){ NEST_DOUBT_APART,
		                    part_only_line(is_first_write ? conflict->first : conflict->second),
		                    part_only_line(is_first_write ? conflict->second : conflict->first),
		                    conflict->assumption };
}

static bool run_speaks_against(const struct nest_question *question, const struct conflict *conflict)
{
	bool does = !conflict->carrier;
	vec_each(loop, &question->loops)
		does |= conflict->carrier && loop->line == part_line(conflict->carrier) && loop->is_dependent;
	return does && conflict->doubt == NEST_DOUBT_DATA;
}

static const char *weigh(const struct schedule *schedule, const spot_list *spots, struct conflict *conflict,
                         const struct nest_question *question, struct nest_variant *variant)
{
	if (conflict->is_fold || !applies(schedule, conflict))
		return NULL;
	if (moved_end(schedule, conflict)) {
		variant_add_doubt(variant, doubt_of_rereading(conflict));
		return NULL;
	}
	const struct spot *first = spot_of(spots, conflict->first),
			  *second = spot_of(spots, conflict->second);
	if (conflict->doubt == NEST_DOUBT_OVERLAP && variant_has_doubt(variant, doubt_of(conflict)))
		return NULL;
	if (!first || !second || !turns_round(schedule->nest, conflict, first, second))
		return NULL;
	if (run_speaks_against(question, conflict))
		return keep_format("nothing shows that %s", conflict->assumption);
	if (conflict->doubt) {
		variant_add_doubt(variant, doubt_of(conflict));
		return NULL;
	}
	if (conflict->is_float_fold)
		return keep_format("%s would be folded in another order, and might round differently; "
		                   "-reassociate allows that",
		                   conflict->name);
	variant->is_illegal = true;
	return keep_format("the %s dependence on %s, from line %u to line %u, would turn round",
	                   dependence_kind_name(conflict->kind), conflict->name, part_line(conflict->first),
	                   part_line(conflict->second));
}

void schedule_promote(struct schedule *schedule, struct nest_variant *variant)
{
	spot_list spots = schedule_spots(schedule);
	variant->refusal = schedule->nest->has_conflicts ? settle_webs(schedule, &spots, variant) : NULL;
	vec_free(&spots);
}

// A user is told of a dependence that the text shows, if there is one. For a plan any reason will do.
void schedule_judge(const struct schedule *schedule, const struct nest_question *question,
                    struct nest_variant *variant)
{
	spot_list spots = schedule_spots(schedule);
	const char *why = NULL;
	vec_each(conflict, &schedule->nest->conflicts) {
		if (variant->is_illegal || (question->is_for_plan && (why || variant->refusal)))
			break;
		if (!why || !(*conflict)->doubt)
			why = weigh(schedule, &spots, *conflict, question, variant) ?: why;
	}
	variant->refusal = why ?: variant->refusal;
	variant->is_proved = !variant->refusal;
	vec_free(&spots);
}

static bool may_carry(struct loop_nest *nest, struct conflict *conflict, const struct spot *first,
                      const struct spot *second, unsigned depth)
{
	for (unsigned at = 0; at <= depth; at++) {
		unsigned directions = directions_at(nest, conflict, &first->route.loops[at]->level);
		if (at < depth ? !(directions & MAY_STAY) : directions == MAY_STAY)
			return false;
	}
	isl_set *set = pairs_in(nest, conflict, first, second);
	for (unsigned at = 0; at < depth; at++)
		set = isl_set_intersect(
			set,
			zero(&nest->study, lead_in(&nest->study, &first->route.loops[at]->level), false));
	struct polynomial lead = lead_in(&nest->study, &first->route.loops[depth]->level);
	bool may =
		has_point(&nest->study, set, lead) || has_point(&nest->study, set, polynomial_negate(lead));
	isl_set_free(set);
	return may;
}

static bool runs_in(const struct spot *spot, const struct item *loop, unsigned depth)
{
	return spot && spot->route.count > depth && spot->route.loops[depth] == loop;
}

bool loop_carries_nothing(const struct schedule *schedule, const struct item *loop,
                          struct nest_variant *variant)
{
	spot_list spots = schedule_spots(schedule);
	unsigned depth = route_to(schedule, loop).count - 1;
	size_t doubts = variant->doubts.count;
	bool is_free = true;
	vec_each(each, &schedule->nest->conflicts) {
		struct conflict *conflict = *each;
		const struct spot *first = spot_of(&spots, conflict->first),
				  *second = spot_of(&spots, conflict->second);
		if (!is_free || !runs_in(first, loop, depth) || !runs_in(second, loop, depth) ||
		    !applies(schedule, conflict) || moved_end(schedule, conflict) ||
		    (conflict->doubt == NEST_DOUBT_OVERLAP && conflict->carrier &&
		     variant_has_doubt(variant, doubt_of(conflict))) ||
		    !may_carry(schedule->nest, conflict, first, second, depth))
			continue;
		is_free = conflict->doubt == NEST_DOUBT_OVERLAP && conflict->carrier;
		if (is_free)
			variant_add_doubt(variant, doubt_of(conflict));
	}
	variant->doubts.count = is_free ? variant->doubts.count : doubts;
	vec_free(&spots);
	return is_free;
}

// Finds the loops that a step names. The defaults are those of analysis/whatif/apply.c.
#include "source/nests/schedule.h"

static bool has_name(const struct item *item, const void *name)
{
	const struct node *node = part_node(item->part);
	return item->kind == ITEM_LOOP &&
	       (is_in_fortran(node) ? strcasecmp : strcmp)(item->level.name, name) == 0;
}

static bool is_on_line(const struct item *item, const void *name)
{
	char *end;
	return item->kind == ITEM_LOOP && !item->level.strips &&
	       strtoul(name, &end, 10) == part_line(item->level.loop) && !*end;
}

static double work_in(const struct loop_nest *nest, const struct item *item)
{
	double work = item->kind == ITEM_STATEMENT
	                      ? runs_of(nest, item->part->loop) * (double)(item->part->touches.count + 1)
	                      : 0;
	vec_each(inner, &item->body)
		work += work_in(nest, *inner);
	return work;
}

/** The loop among them with the most accesses, or NULL. */
static struct item *main_loop(const struct loop_nest *nest, const item_list *items)
{
	struct item *best = NULL;
	vec_each(item, items)
		if ((*item)->kind == ITEM_LOOP && (!best || work_in(nest, *item) > work_in(nest, best)))
			best = *item;
	return best;
}

const char *schedule_find_loop(const struct schedule *schedule, const char *name, struct route *ret)
{
	const char *wanted = name ?: schedule->focus;
	const struct item *loop = item_find(&schedule->items, has_name, wanted)
	                                  ?: item_find(&schedule->items, is_on_line, wanted);
	*ret = route_to(schedule, loop ?: name ? NULL : main_loop(schedule->nest, &schedule->items));
	ret->count = name ? ret->count : ph_min(ret->count, 1);
	if (ret->count)
		return NULL;
	vec_each(statement, &schedule->nest->statements)
		if ((*statement)->why_whole)
			return keep_format("the loop on line %u cannot move: %s", part_line(*statement),
			                   (*statement)->why_whole);
	return keep_format("the text of the nest has no loop \"%s\"", wanted);
}

static struct item *end_of(const struct route *route)
{
	return route->loops[route->count - 1];
}

/** Goes on through the main inner loops, by at most `most`. Returns by how many. */
static unsigned descend(const struct schedule *schedule, struct route *route, unsigned most)
{
	unsigned count = 0;
	for (struct item *inner; count < most && (inner = main_loop(schedule->nest, &end_of(route)->body));
	     count++)
		route->loops[route->count++] = inner;
	return count;
}

const char *explain_shallow_nest(const struct item *loop)
{
	vec_each(inner, &loop->body)
		if ((*inner)->part->why_whole)
			return keep_format("the loop on line %u cannot move: %s", part_line((*inner)->part),
			                   (*inner)->part->why_whole);
	return keep_format("loop %s has no loop inside it that can move", loop->level.name);
}

static const char *const NOT_NESTED = "only different loops that lie inside each other can change places";

/** The named loops take each other's places, in the order given. */
static const char *put_in_order(struct schedule *schedule, const struct route *routes, unsigned count)
{
	struct route route = routes[0], wanted;
	unsigned top = route.count - 1;
	uint32_t places = 0;
	for (unsigned at = 1; at < count; at++) {
		route = routes[at].count > route.count ? routes[at] : route;
		top = ph_min(top, routes[at].count - 1);
	}
	for (unsigned at = 0; at < count; at++) {
		unsigned place = routes[at].count - 1;
		if (place >= MOST_LEVELS || route.loops[place] != end_of(&routes[at]) || places >> place & 1)
			return NOT_NESTED;
		places |= 1U << place;
	}
	wanted = route;
	for (unsigned place = top, next = 0; place < route.count; place++)
		if (places >> place & 1)
			wanted.loops[place] = end_of(&routes[next++]);
	return schedule_permute(schedule, route, wanted.loops + top, route.count - top);
}

static const char *take_pair(struct schedule *schedule, struct nest_step *step, struct route *routes)
{
	if (step->loop_count == 1) {
		routes[step->loop_count++] = routes[0];
		if (!descend(schedule, &routes[1], 1))
			return explain_shallow_nest(end_of(&routes[0]));
		step->loops[1] = end_of(&routes[1])->level.name;
	}
	bool is_outer_first = routes[0].count < routes[1].count;
	const struct route *outer = &routes[!is_outer_first], *inner = &routes[is_outer_first];
	if (step->verb == VERB_INTERCHANGE)
		return put_in_order(schedule, (struct route[]){ *inner, *outer }, 2);
	return outer->count < inner->count && inner->loops[outer->count - 1] == end_of(outer)
	               ? schedule_skew(schedule, end_of(outer), end_of(inner), step->numbers[0])
	               : "only a loop that lies inside another can be skewed by it";
}

static const char *tile(struct schedule *schedule, struct nest_step *step, struct route route)
{
	unsigned count =
		1 + descend(schedule, &route,
	                    (step->number_count > 1 ? step->number_count : STEP_MAX_OPERANDS / 2) - 1);
	if (count < step->number_count)
		return explain_shallow_nest(end_of(&route));
	while (step->number_count < count)
		step->numbers[step->number_count++] = step->numbers[0];
	return schedule_tile(schedule, route, step->numbers, count);
}

static const char *fuse(struct schedule *schedule, struct nest_step *step, const struct route *routes)
{
	const item_list *siblings = body_at(schedule, &routes[0], routes[0].count - 1);
	size_t at = item_index(siblings, end_of(&routes[0])) + 1;
	while (at < siblings->count && siblings->items[at]->kind != ITEM_LOOP &&
	       !siblings->items[at]->part->why_whole)
		at++;
	schedule->lacks_follower = at == siblings->count && routes[0].count == 1;
	if (at == siblings->count || (step->loop_count == 2 && siblings->items[at] != end_of(&routes[1])))
		return keep_format("no such loop follows loop %s in the text",
		                   end_of(&routes[0])->level.name);
	if (siblings->items[at]->kind != ITEM_LOOP)
		return explain_shallow_nest(&(struct item){ .body = { siblings->items + at, 1, 1 } });
	step->loop_count = 2;
	step->loops[1] = siblings->items[at]->level.name;
	return schedule_fuse(schedule, routes[0], siblings->items[at]);
}

static const char *transform(struct schedule *schedule, struct nest_step *step, struct route *routes)
{
	struct level *level = &end_of(&routes[0])->level;
	switch (step->verb) {
	case VERB_INTERCHANGE:
	case VERB_SKEW:
		return take_pair(schedule, step, routes);
	case VERB_ORDER:
		return put_in_order(schedule, routes, step->loop_count);
	case VERB_REVERSE:
		level->is_down = !level->is_down;
		return level->copies > 1 ? "an unrolled loop is not reversed; make unroll the last step"
		                         : NULL;
	case VERB_TILE:
		return tile(schedule, step, routes[0]);
	case VERB_UNROLL:
		return schedule_unroll(schedule, end_of(&routes[0]), step->numbers[0]);
	case VERB_FUSE:
		return fuse(schedule, step, routes);
	case VERB_DISTRIBUTE:
		return schedule_distribute(schedule, routes[0], step->numbers, step->number_count);
	default:
		return "a rerolled body has to be written by hand";
	}
}

const char *schedule_apply(struct schedule *schedule, struct nest_step step)
{
	struct route routes[STEP_MAX_OPERANDS];
	step.loop_count = step.loop_count ?: 1;
	for (unsigned at = 0; at < step.loop_count; at++) {
		const char *why = schedule_find_loop(schedule, step.loops[at], &routes[at]);
		schedule->lacks_follower = why && step.verb == VERB_FUSE && at;
		if (why)
			return why;
		step.loops[at] = end_of(&routes[at])->level.name;
	}
	schedule->is_changed |= step.verb != VERB_ORDER;
	const char *why = transform(schedule, &step, routes);
	schedule->steps = keep_format("%s%s%s", schedule->steps, *schedule->steps ? ", " : "",
	                              (char *)keep(step_text(&step)));
	return why;
}

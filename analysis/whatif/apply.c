// Finds the loops that a step names.
#include "analysis/whatif/attempt.h"

const struct loop_finding *vanished_inside(const struct attempt *attempt, uint32_t loop)
{
	vec_each(inner, &attempt->recording->findings->loops)
		if (inner->about.parent == attempt_loop(attempt, loop)->finding->about.id &&
		    inner->about.doubts & DOUBT_NO_MACHINE_LOOP &&
		    !recording_facts(attempt->recording, inner))
			return inner;
	return NULL;
}

struct ph_error *explain_shallow_nest(const struct attempt *attempt, uint32_t loop)
{
	const struct loop_finding *vanished = vanished_inside(attempt, loop);
	struct ph_error *err =
		ph_error_new("loop %s has no recorded loop inside it", attempt_loop(attempt, loop)->name);
	if (vanished)
		return ph_error_hint(err,
		                     "the compiler unrolled the one on line %u whole, or made a library call "
		                     "of it; build with -O1",
		                     vanished->about.place.line);
	return ph_error_hint(err, "give -loop the outermost loop of a nest");
}

static struct ph_error *list_loops(const struct attempt *attempt, struct ph_error *err)
{
	char *names = ph_strdup("");
	vec_each(loop, &attempt->order.loops) {
		if (!loop->rows)
			continue;
		char *longer = ph_format("%s%s%s (line %u)", names, *names ? ", " : "", loop->name,
		                         loop->finding->about.place.line);
		free(names);
		names = longer;
	}
	ph_error_hint(err, "the recorded loops are: %s", names);
	free(names);
	return err;
}

static uint32_t loop_named(const struct attempt *attempt, const char *name)
{
	char *end;
	unsigned long line = strtoul(name, &end, 10);
	vec_each(loop, &attempt->order.loops)
		if (loop->rows && strcmp(loop->name, name) == 0)
			return loop - attempt->order.loops.items;
	vec_each(loop, &attempt->order.loops)
		if (loop->rows && !*end && loop->finding->about.place.line == line)
			return loop - attempt->order.loops.items;
	return NO_LOOP;
}

struct ph_error *attempt_find_loop(const struct attempt *attempt, const char *name, uint32_t *ret)
{
	*ret = name ? loop_named(attempt, name) : attempt->order.focus;
	if (!name && !attempt_loop(attempt, *ret)->rows)
		*ret = order_main_inner(&attempt->order, NO_LOOP);
	if (*ret == NO_LOOP)
		return list_loops(attempt, ph_error_new("the nest has no loop \"%s\"", name ?: ""));
	while (!name && attempt_loop(attempt, *ret)->parent != NO_LOOP)
		*ret = attempt_loop(attempt, *ret)->parent;
	return NULL;
}

struct band attempt_main_band(const struct attempt *attempt, uint32_t loop, unsigned most)
{
	const struct source_place *place = &attempt_loop(attempt, loop)->finding->about.place;
	struct band band = { .count = 0 };
	for (; loop != NO_LOOP && band.count < most &&
	       is_same_function(place, &attempt_loop(attempt, loop)->finding->about.place);
	     loop = order_main_inner(&attempt->order, loop))
		band.loops[band.count++] = loop;
	return band;
}

/** From the outermost of the loops to the innermost. */
static struct ph_error *band_through(const struct attempt *attempt, const uint32_t *loops, unsigned count,
                                     struct band *ret)
{
	uint32_t outer = loops[0], inner = loops[0];
	for (unsigned at = 1; at < count; at++) {
		outer = attempt_loop(attempt, loops[at])->depth < attempt_loop(attempt, outer)->depth
		                ? loops[at]
		                : outer;
		inner = attempt_loop(attempt, loops[at])->depth > attempt_loop(attempt, inner)->depth
		                ? loops[at]
		                : inner;
	}
	unsigned top = attempt_loop(attempt, outer)->depth;
	uint64_t taken = 0;
	ret->count = attempt_loop(attempt, inner)->depth - top + 1;
	for (unsigned at = ret->count; at--; inner = attempt_loop(attempt, inner)->parent)
		ret->loops[at] = inner;
	for (unsigned at = 0; at < count; at++) {
		unsigned place = attempt_loop(attempt, loops[at])->depth - top;
		if (place >= ret->count || ret->loops[place] != loops[at] || taken >> place & 1)
			return list_loops(
				attempt,
				ph_error_new("the step needs different loops that lie inside each other"));
		taken |= UINT64_C(1) << place;
	}
	return NULL;
}

/** The named loops take each other's places, in the order given. */
static struct ph_error *put_in_order(struct attempt *attempt, const uint32_t *loops, unsigned count)
{
	struct band band = { .count = 0 };
	struct ph_error *err = band_through(attempt, loops, count, &band);
	if (err)
		return err;
	struct band wanted = band;
	for (unsigned place = 0, next = 0; place < band.count; place++)
		for (unsigned at = 0; at < count; at++)
			if (band.loops[place] == loops[at])
				wanted.loops[place] = loops[next++];
	return permute_band(attempt, &band, &wanted);
}

static struct ph_error *take_pair(struct attempt *attempt, struct nest_step *step, uint32_t *loops)
{
	if (step->loop_count == 1 && (loops[1] = order_main_inner(&attempt->order, loops[0])) == NO_LOOP)
		return explain_shallow_nest(attempt, loops[0]);
	step->loop_count = 2;
	bool is_outer_first = attempt_loop(attempt, loops[0])->depth < attempt_loop(attempt, loops[1])->depth;
	uint32_t outer = loops[!is_outer_first], inner = loops[is_outer_first];
	struct band band;
	if (step->verb == VERB_SKEW)
		return band_through(attempt, loops, 2, &band)
		               ?: skew_loop(attempt, outer, inner, step->numbers[0]);
	return put_in_order(attempt, (uint32_t[]){ inner, outer }, 2);
}

static struct ph_error *tile(struct attempt *attempt, struct nest_step *step, uint32_t loop)
{
	struct band band = attempt_main_band(
		attempt, loop, step->number_count > 1 ? step->number_count : STEP_MAX_OPERANDS / 2);
	if (band.count < ph_max(step->number_count, 2) &&
	    vanished_inside(attempt, band.loops[band.count - 1]))
		return explain_shallow_nest(attempt, band.loops[band.count - 1]);
	if (band.count < step->number_count)
		return list_loops(attempt, ph_error_new("tile has %u sizes, but the nest is only %u deep",
		                                        step->number_count, band.count));
	while (step->number_count < band.count)
		step->numbers[step->number_count++] = step->numbers[0];
	return tile_band(attempt, &band, step->numbers);
}

static struct ph_error *fuse(struct attempt *attempt, struct nest_step *step, uint32_t *loops)
{
	uint32_t next = loop_following(attempt, loops[0]);
	attempt->lacks_follower = next == NO_LOOP && !attempt_loop(attempt, loops[0])->depth;
	if (next == NO_LOOP || (step->loop_count == 2 && next != loops[1]))
		return ph_error_hint(ph_error_new("%s does not run right after loop %s",
		                                  step->loop_count == 2 ? "the second loop" : "another loop",
		                                  attempt_loop(attempt, loops[0])->name),
		                     "name the first of two loops that run in a row; if the compiler made a "
		                     "library call of the second, build with -O1");
	step->loop_count = 2;
	fuse_loops(attempt, loops[0], loops[1] = next);
	return NULL;
}

static struct ph_error *distribute(struct attempt *attempt, const struct nest_step *step, uint32_t loop)
{
	line_list cuts = step->number_count ? (line_list){ 0 } : statement_cuts(attempt, loop);
	struct ph_error *err = NULL;
	for (unsigned at = 0; at < step->number_count; at++) {
		if (!err && at && step->numbers[at] <= step->numbers[at - 1])
			err = ph_error_new("the lines of distribute must rise");
		vec_push(&cuts, step->numbers[at]);
	}
	err = err ?: distribute_loop(attempt, loop, &cuts);
	vec_free(&cuts);
	return err;
}

static struct ph_error *transform(struct attempt *attempt, struct nest_step *step, uint32_t *loops)
{
	switch (step->verb) {
	case VERB_INTERCHANGE:
	case VERB_SKEW:
		return take_pair(attempt, step, loops);
	case VERB_REVERSE:
		reverse_loop(attempt, loops[0]);
		return NULL;
	case VERB_TILE:
		return tile(attempt, step, loops[0]);
	case VERB_UNROLL:
		unroll_loop(attempt, loops[0], step->numbers[0]);
		return NULL;
	case VERB_REROLL:
		return reroll_loop(attempt, loops[0], step->numbers[0]);
	case VERB_FUSE:
		return fuse(attempt, step, loops);
	case VERB_DISTRIBUTE:
		return distribute(attempt, step, loops[0]);
	default:
		return put_in_order(attempt, loops, step->loop_count);
	}
}

struct ph_error *attempt_apply(struct attempt *attempt, struct nest_step *step)
{
	uint32_t loops[STEP_MAX_OPERANDS] = { 0 };
	struct ph_error *err = NULL;
	step->loop_count = step->loop_count ?: 1;
	for (unsigned at = 0; !err && at < step->loop_count; at++) {
		err = attempt_find_loop(attempt, step->loops[at], &loops[at]);
		attempt->lacks_follower = err && step->verb == VERB_FUSE && at;
	}
	if (err || (err = transform(attempt, step, loops)))
		return err;
	for (unsigned at = 0; at < step->loop_count; at++)
		step->loops[at] = attempt_loop(attempt, loops[at])->name;
	attempt->steps++;
	return NULL;
}

// -loops counts instructions. This adds to each loop what the cache model says that its accesses wait.
#include <math.h>

#include "analysis/profile/parts.h"
#include "analysis/verdicts/findings.h"

static const double LEAST_SHARE = 1e-4; // of all waits; less is not followed to its callers

struct charger {
	struct loop_findings *loops;
	const struct profile *profile;
	double least;
};

static bool holds(const struct loop_record *about, const struct source_place *place)
{
	return about->place.file == place->file && about->place.line <= place->line &&
	       place->line <= ph_max(about->place.line, about->last_line);
}

/** Of the loops that have the place, an inner one begins later, or else shares its parent's line. */
static uint64_t innerness(const struct loop_findings *loops, const struct loop_finding *loop,
                          const struct source_place *place)
{
	if (!loop->about.place.line || !holds(&loop->about, place))
		return 0;
	uint64_t levels = 0;
	for (const struct loop_finding *above = loop; (above = loop_parent(loops, above));)
		levels += above->about.place.line == loop->about.place.line && holds(&above->about, place);
	return (uint64_t)loop->about.place.line << 32 | levels;
}

/** The copies of the innermost loop whose text has that line share it by their work. False if none has. */
static bool charge_loops(struct loop_findings *loops, const struct source_place *place, double cycles)
{
	uint64_t most = 0;
	double work = 0;
	vec_each(loop, &loops->loops) {
		uint64_t own = innerness(loops, loop, place);
		work = own > most ? 0 : work;
		most = ph_max(most, own);
		work += own == most ? (double)loop->about.cost : 0;
	}
	vec_each(loop, &loops->loops)
		if (most && innerness(loops, loop, place) == most)
			loop->wait_cycles += (uint64_t)(cycles * (double)loop->about.cost / fmax(work, 1));
	return most;
}

/** A line outside the loops waits in those of its callers. */
static void charge(const struct charger *charger, const struct source_place *place, double cycles,
                   unsigned depth)
{
	enum { MOST_CALLS = 8 };
	if (cycles < charger->least || charge_loops(charger->loops, place, cycles) || depth == MOST_CALLS)
		return;
	vec_each(function, &charger->profile->functions) {
		if (function->place.function != place->function)
			continue;
		double known = 0;
		vec_each(caller, &function->callers)
			known += caller->cycles;
		vec_each(caller, &function->callers)
			charge(charger, &caller->place,
			       cycles * (known ? caller->cycles / known
			                       : 1.0 / (double)function->callers.count),
			       depth + 1);
		return;
	}
}

static void set_share(struct loop_finding *loop, double waits)
{
	loop->run_cycles = loop->about.run_cost + (uint64_t)waits;
	loop->time_share =
		loop->about.run_cost ? fmin(1, (double)loop_cycles(loop) / (double)loop->run_cycles) : 0;
}

void charge_waits(struct findings *findings)
{
	struct loop_findings *loops = findings->loops;
	double waits = findings->profile.wait_cycles;
	if (!loops)
		return;
	struct charger charger = { loops, &findings->profile, fmax(1, waits * LEAST_SHARE) };
	vec_each(object, &findings->objects)
		vec_each(cost, &object->costs)
			charge(&charger, &cost->place, cost->wait_cycles, 0);
	// Parents come first. One that is not a loop's only caller has no more of its waits than of its work.
	for (size_t at = loops->loops.count; at--;) {
		struct loop_finding *loop = &loops->loops.items[at];
		set_share(loop, waits);
		if (loop->about.parent == NO_LOOP)
			continue;
		struct loop_finding *parent = &loops->loops.items[loop->about.parent];
		parent->wait_cycles +=
			(uint64_t)((double)loop->wait_cycles *
		                   fmin(1, (double)parent->about.cost / fmax(1, (double)loop->about.cost)));
	}
}

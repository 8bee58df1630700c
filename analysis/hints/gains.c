#include "analysis/hints/gains.h"

#include "analysis/profile/costs.h"
#include "events/cache.h"

enum { ASSUMED_CORES = 2, STATEMENT_LINES = 4 };

static const double RUNTIME_CYCLES = 4e6; // to load a library of threads, and to wake the other cores

struct run_time run_time_of(const struct findings *findings, unsigned cores)
{
	struct run_time time = { findings, .cores = findings->loops ? findings->loops->plan.cores : cores };
	time.cores = time.cores ?: ASSUMED_CORES;
	vec_each(object, &findings->objects)
		vec_each(cost, &object->costs) {
			struct line_cost *sum = u64_map_get(&time.lines, place_key(&cost->place));
			if (!sum)
				u64_map_put(&time.lines, place_key(&cost->place),
				            sum = ph_new(struct line_cost));
			line_cost_add(sum, cost);
		}
	return time;
}

void run_time_deinit(struct run_time *time)
{
	u64_map_free(&time->lines, free);
}

struct line_cost cost_of_line(const struct run_time *time, const struct source_place *place)
{
	const struct line_cost *cost = place->line ? u64_map_get(&time->lines, place_key(place)) : NULL;
	return cost ? *cost : (struct line_cost){ 0 };
}

uint64_t accesses_at(const struct object_finding *object, const struct source_place *place)
{
	uint64_t accesses = 0;
	vec_each(cost, &object->costs)
		accesses += place_key(&cost->place) == place_key(place) ? cost->accesses : 0;
	return accesses;
}

enum site_use use_at(const struct object_finding *object, const struct source_place *place)
{
	enum site_use use = USE_UNKNOWN;
	vec_each(line, &object->lines)
		if (place_key(&line->place) == place_key(place))
			use = ph_max(use, line->use);
	return use;
}

struct line_cost cost_of_statement(const struct run_time *time, const struct object_finding *object,
                                   const struct source_place *place)
{
	enum { MOST_OPERANDS = 8 };
	struct line_cost all = cost_of_line(time, place);
	double own = (double)accesses_at(object, place);
	double share = ph_min(1, MOST_OPERANDS * own / (double)ph_max(all.accesses, 1));
	return (struct line_cost){ .cycles = all.cycles * share, .memory_cycles = all.memory_cycles * share };
}

struct source_place costliest_line(const struct object_finding *object)
{
	const struct line_cost *most = NULL;
	vec_each(cost, &object->costs)
		most = !most || cost->cycles > most->cycles ? cost : most;
	return most ? most->place : object->about.place;
}

double cycles_of_operation(const struct object_finding *object, enum operation operation)
{
	double cycles = 0;
	vec_each(cost, &object->costs)
		cycles += cost->operation == operation ? cost->cycles : 0;
	return cycles;
}

double front_shift_cycles(const struct object_finding *object)
{
	double cycles = 0;
	vec_each(line, &object->lines)
		vec_each(cost, &object->costs)
			if (line->work.front_edits.elements &&
			    place_key(&cost->place) == place_key(&line->place))
				cycles += cost->cycles;
	double bytes = (double)object->work.front_edits.elements * (double)object->about.element_size;
	// A shift by hand may lie on another line than the edit.
	return ph_max(cycles, copy_cycles(2 * bytes, (double)object->footprint));
}

const struct loop_finding *loop_around(const struct run_time *time, const struct source_place *place)
{
	const struct loop_finding *found = NULL;
	if (!time->findings->loops || !place->line)
		return NULL;
	// Parents come first.
	vec_each(loop, &time->findings->loops->loops) {
		const struct loop_record *about = &loop->about;
		if (about->place.file == place->file && about->place.line <= place->line &&
		    place->line <= ph_max(about->place.line, about->last_line) &&
		    (!found || about->place.line >= found->about.place.line))
			found = loop;
	}
	return found;
}

double saved_by_threads(const struct run_time *time, struct line_cost cost, uint64_t passes)
{
	return (cost.cycles - cost.memory_cycles) * (1 - 1.0 / time->cores) -
	       (double)passes * typical_cycles(MACHINE_FORK) -
	       (time->cores - 1) * typical_cycles(MACHINE_THREAD_START) - RUNTIME_CYCLES;
}

bool is_same_statement(const struct source_place *a, const struct source_place *b)
{
	return a->file == b->file && a->line - b->line + STATEMENT_LINES <= 2 * STATEMENT_LINES;
}

double lost_to_sharing(const struct run_time *time, const struct source_place *place, uint64_t passes)
{
	double bytes = 0;
	vec_each(object, &time->findings->objects) {
		uint64_t here = 0, elsewhere = 0;
		vec_each(phase, &object->phases)
			*(is_same_statement(&phase->place, place) ? &here : &elsewhere) +=
				phase->all.accesses;
		uint64_t moved =
			ph_min(ph_min(here, elsewhere), ph_min(object->writes, passes * object->length));
		bytes += (double)moved * (double)object->about.element_size *
		         (1 - cache_missed_share(CACHE_LAST, (double)object->footprint));
	}
	return 2 * bytes * (1 - 1.0 / time->cores) / CACHE_LINE_BYTES * cache_level(CACHE_LAST).stream_cycles;
}

double saved_by_step(const struct run_time *time, const struct loop_finding *loop)
{
	const struct plan *plan = &time->findings->loops->plan;
	return time->findings->profile.run_cycles * (1 - 1 / program_speedup(plan, &loop, 1, plan->cores));
}

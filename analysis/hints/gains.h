// analysis/hints/gains.h: what the rules need to know of the run's time. All figures are in cycles.
#pragma once

#include "analysis/findings.h"
#include "analysis/verdicts/findings.h"
#include "core/u64_map.h"

struct run_time {
	const struct findings *findings;
	unsigned cores;       // that parallel advice is priced for
	struct u64_map lines; // by file and line: struct line_cost, of all objects
};

static inline uint64_t place_key(const struct source_place *place)
{
	return u64_mix((uintptr_t)place->file) + place->line;
}

/** `cores` may be 0. */
struct run_time run_time_of(const struct findings *findings, unsigned cores);
void run_time_deinit(struct run_time *time);

/** Of all objects' accesses on that line. */
struct line_cost cost_of_line(const struct run_time *time, const struct source_place *place);
/** The object's own, as instructions make them. */
uint64_t accesses_at(const struct object_finding *object, const struct source_place *place);
enum site_use use_at(const struct object_finding *object, const struct source_place *place);
/** The part of that which goes with the object: a line of a small function may serve many in turn. */
struct line_cost cost_of_statement(const struct run_time *time, const struct object_finding *object,
                                   const struct source_place *place);
struct source_place costliest_line(const struct object_finding *object);
double cycles_of_operation(const struct object_finding *object, enum operation operation);
/** What its inserts and deletes at the front spend on shifting the other elements. */
double front_shift_cycles(const struct object_finding *object);
/** The innermost loop whose text has that line, or NULL. */
const struct loop_finding *loop_around(const struct run_time *time, const struct source_place *place);
/** What threads would save of work that comes in so many separate passes. Perhaps less than nothing. */
double saved_by_threads(const struct run_time *time, struct line_cost cost, uint64_t passes);
/** As far as lines can tell. */
bool is_same_statement(const struct source_place *a, const struct source_place *b);
/** What the statement and the sequential rest both use, and one rewrites, goes to the other cores and back.
 */
double lost_to_sharing(const struct run_time *time, const struct source_place *place, uint64_t passes);
/** The same for a loop of the plan, as the plan has it. */
double saved_by_step(const struct run_time *time, const struct loop_finding *loop);

// analysis/analysis.h: turns the event stream into findings.
// It trusts the promises of events/event.h. Memory grows with the sites, objects and live instances, never
// with the accesses. One thread at a time.
#pragma once

#include "analysis/findings.h"
#include "analysis/thresholds.h"
#include "events/order.h"

struct analysis;

struct analysis *analysis_create(void);
/** Replaces the defaults. Call it before the first event. */
void analysis_set_thresholds(struct analysis *analysis, const struct thresholds *thresholds);
/** What to plan for; 0 leaves either open. */
void analysis_set_machine(struct analysis *analysis, unsigned cores, unsigned devices);
/** Whether edits may change the order of floating-point sums and products. */
void analysis_allow_reassociation(struct analysis *analysis, bool is_allowed);
/** The sink never returns an error. */
struct event_sink *analysis_sink(struct analysis *analysis);
/**
 * Ends the stream; later events are ignored. Without an EVENT_END the findings are incomplete.
 * They live as long as the analysis.
 */
const struct findings *analysis_finish(struct analysis *analysis);
/**
 * A copy to finish and destroy, as if the run had ended now, but without loops and launches. It borrows this
 * one's strings, which another thread may do. O(live instances + objects + sites).
 */
struct analysis *analysis_snapshot(const struct analysis *analysis);
/** Elements read and written so far. O(1). */
uint64_t analysis_access_count(const struct analysis *analysis);
/** As of the events so far. O(1). */
enum apartness analysis_apartness(const struct analysis *analysis, uint32_t id);
void analysis_destroy(struct analysis *analysis);

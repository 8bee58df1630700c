#include "tracer/loops/settling.h"

// A fold in a form that only the text shows, such as an extreme with its index, has a few flows, and so has a
// wavefront. A serial head or tail can hold more, but those pay only in long iterations.
enum { FLOWS_IN_SHORT_ITERATIONS = 8, FLOWS_IN_LONG_ITERATIONS = 64, VARIABLES_IN_LONG_ITERATIONS = 8 };
// The list of a loop that has had less time than this is cheap to keep whole.
enum { LEAST_COST = 5000000 * COST_UNITS_IN_CYCLE };

static bool is_hard_flow(const struct survey *survey, const struct edge *edge)
{
	const struct loop_site *source = &survey->sites.items[edge->source],
			       *sink = &survey->sites.items[edge->sink];
	return edge->kind == DEPENDENCE_FLOW && !edge->flags && edge->holder.medium < MEDIUM_LIBRARY &&
	       !((survey->traits[edge->source] | survey->traits[edge->sink]) & ~SITE_HAS_COPY) &&
	       !source->counts && (source->place.line != sink->place.line || source->map != sink->map);
}

void settling_note_edge(struct survey *survey, const struct edge *edge)
{
	if (!is_hard_flow(survey, edge))
		return;
	edge->loop->hard_flows++;
	edge->loop->hard_variables |= loop_line_bit(edge->holder.is.declared.line);
}

static bool is_ready(const struct tracker *tracker, const struct level *level)
{
	const struct source_loop *loop = level->source;
	uint64_t cost = loop->record.cost + tracker->cost - level->cost_at_entry,
		 iterations = loop->record.iterations + level->ticks * level->copies;
	if (loop->hard_flows < FLOWS_IN_SHORT_ITERATIONS || cost < LEAST_COST)
		return false;
	return cost / COST_UNITS_IN_CYCLE / LEAST_HANDED_CYCLES < iterations ||
	       (loop->hard_flows >= FLOWS_IN_LONG_ITERATIONS &&
	        __builtin_popcountll(loop->hard_variables) >= VARIABLES_IN_LONG_ITERATIONS);
}

void settling_consider(struct tracker *tracker)
{
	struct level *level = tracker_top(tracker);
	struct loop_record *record = &level->source->record;
	if (level->is_settled || tracker->is_sampled ||
	    !(record->doubts & DOUBT_SETTLED || is_ready(tracker, level)) ||
	    !thread_takes_shortcut(tracker->thread, SHORTCUT_SETTLING))
		return;
	record->doubts |= DOUBT_SETTLED;
	level->is_settled = true;
	level->is_watched = level->index && level[-1].is_watched;
	level->fresh_bytes = ph_max(level->fresh_bytes, level[-1].fresh_bytes);
	level_set_key(level);
	tracker_note_change(tracker);
}

// Phases and loops in the Trace Event Format that Perfetto opens. A trace has no clock, so one microsecond
// stands for one access. A loop is running while its own lines access the traced objects.
#include "analysis/verdicts/findings.h"
#include "core/utf8.h"
#include "events/figures.h"
#include "report/balance.h"
#include "report/exports.h"
#include "report/json/value.h"

enum {
	LOOPS_PID = 1,
	PHASES_PID,
	BALANCE_PID,
	COLUMNS = 4096,
	MOST_OBJECTS = 256,
	MOST_TRACKS = 512,
	MOST_PHASES = 16
};

struct chart {
	const struct exhibit *exhibit;
	json_t *events;
	uint64_t length;
	unsigned columns, phase_tracks;
	uint16_t **activity; // by loop: NULL, or whether it is busy in each column
	unsigned loop_tracks;
	bool is_cut;
};

/** Frees `text`. */
static json_t *printable_json(char *text)
{
	char *printable = utf8_printable(text, true);
	json_t *json = json_text_or_null(printable);
	free(printable);
	free(text);
	return json;
}

static void name_track(struct chart *chart, unsigned pid, unsigned tid, char *name)
{
	json_append(chart->events,
	            json_pack("{ss ss si si s{so}}", "ph", "M", "name", tid ? "thread_name" : "process_name",
	                      "pid", pid, "tid", tid, "args", "name", printable_json(name)));
	if (tid)
		json_append(chart->events,
		            json_pack("{ss ss si si s{si}}", "ph", "M", "name", "thread_sort_index", "pid",
		                      pid, "tid", tid, "args", "sort_index", tid));
}

/** Takes over `arguments`. */
static void add_slice(struct chart *chart, unsigned pid, unsigned tid, const char *name,
                      struct time_span span, json_t *arguments)
{
	json_append(chart->events, json_pack("{ss ss ss si si sI sI so}", "ph", "X", "cat",
	                                     pid == LOOPS_PID ? "loop" : "phase", "name", name, "pid", pid,
	                                     "tid", tid, "ts", (json_int_t)span.begin, "dur",
	                                     (json_int_t)(span.end - span.begin), "args", arguments));
}

static void add_phase(struct chart *chart, const struct object_finding *object,
                      const struct phase_finding *phase, const phase_spans *spans)
{
	unsigned tid = 0;
	char *place = figure_place(&phase->place);
	vec_each(span, spans) {
		if (span->phase != phase)
			continue;
		if (!tid)
			name_track(chart, PHASES_PID, tid = ++chart->phase_tracks,
			           ph_format("%s at %s", object->about.name ?: "?", place ?: "?"));
		add_slice(chart, PHASES_PID, tid, phase_kind_name(phase->kind),
		          (struct time_span){ span->begin, span->end },
		          json_pack("{sI}", "passes", (json_int_t)span->passes));
	}
	free(place);
}

static bool has_line(const struct loop_record *loop, const struct source_place *place)
{
	return place->line >= loop->place.line && place->line <= loop->last_line && place->file &&
	       loop->place.file && !strcmp(place->file, loop->place.file);
}

static void note_activity(struct chart *chart, const struct excerpt *excerpt, struct excerpt_trail *trail)
{
	struct excerpt one = { excerpt->element_size, .trails = { trail, 1, 1 } };
	uint16_t cells[COLUMNS] = { 0 };
	excerpt_draw(&one, &(struct plot){ { 0, chart->length, 0, UINT64_MAX / 2 / excerpt->element_size },
	                                   chart->columns,
	                                   1,
	                                   cells });
	vec_each(loop, &chart->exhibit->findings->loops->loops) {
		uint16_t **busy = &chart->activity[loop->about.id];
		if (!has_line(&loop->about, &trail->kind.place))
			continue;
		*busy = *busy ?: ph_calloc(COLUMNS, sizeof(**busy));
		for (unsigned column = 0; column < chart->columns; column++)
			(*busy)[column] |= cells[column];
	}
}

static void add_object(struct chart *chart, const struct object_finding *object)
{
	struct excerpt excerpt = timeline_excerpt(chart->exhibit->timeline, &object->about, 0, chart->length);
	phase_spans spans = excerpt_phases(&excerpt, object, chart->length / COLUMNS);
	for (size_t at = 0; at < object->phases.count; at++)
		if (at < MOST_PHASES && chart->phase_tracks < MOST_TRACKS)
			add_phase(chart, object, &object->phases.items[at], &spans);
		else
			chart->is_cut = true;
	if (chart->activity)
		vec_each(trail, &excerpt.trails)
			note_activity(chart, &excerpt, trail);
	vec_free(&spans);
	excerpt_free(&excerpt);
}

static uint64_t time_at(const struct chart *chart, unsigned column)
{
	return (unsigned __int128)chart->length * column / chart->columns;
}

static void add_loop(struct chart *chart, const struct loop_finding *loop, const uint16_t *busy)
{
	char *place = figure_place(&loop->about.place);
	unsigned tid = ++chart->loop_tracks;
	name_track(chart, LOOPS_PID, tid,
	           ph_format("%s in %s, depth %u", place ?: "?", loop->about.place.function ?: "?",
	                     loop->depth));
	free(place);
	for (unsigned column = 0, first; column < chart->columns; column++) {
		for (first = column; column < chart->columns && busy[column];)
			column++;
		if (column > first)
			add_slice(chart, LOOPS_PID, tid, verdict_name(loop->verdict),
			          (struct time_span){ time_at(chart, first), time_at(chart, column) },
			          json_pack("{si sI sf}", "line", loop->about.place.line, "iterations_in_run",
			                    (json_int_t)loop->about.iterations, "time_share",
			                    loop->time_share));
	}
}

static void add_run(struct chart *chart)
{
	const struct findings *findings = chart->exhibit->findings;
	size_t loop_count = findings->loops ? findings->loops->loops.count : 0;
	chart->activity = loop_count ? ph_calloc(loop_count, sizeof(*chart->activity)) : NULL;
	chart->is_cut = findings->objects.count > MOST_OBJECTS;
	name_track(chart, PHASES_PID, 0, ph_strdup("Phases (1 us = 1 access)"));
	for (size_t at = 0; at < ph_min(findings->objects.count, MOST_OBJECTS); at++)
		add_object(chart, &findings->objects.items[at]);
	if (loop_count)
		name_track(chart, LOOPS_PID, 0, ph_strdup("Loops (1 us = 1 access)"));
	for (size_t at = 0; at < loop_count; at++) {
		if (chart->activity[at])
			add_loop(chart, &findings->loops->loops.items[at], chart->activity[at]);
		free(chart->activity[at]);
	}
	free(chart->activity);
}

struct ph_error *export_chrome(const struct exhibit *exhibit, FILE *out)
{
	struct chart chart = { exhibit, json_array(), .length = timeline_now(exhibit->timeline) };
	chart.columns = ph_min(chart.length, COLUMNS);
	if (chart.length)
		add_run(&chart);
	if (chart.is_cut)
		exhibit->notify("the timeline has only the busiest objects and phases; trace with -var to "
		                "see others");
	if (exhibit->balance)
		balance_append_chrome_events(exhibit->balance, BALANCE_PID, chart.events);
	return json_write(json_pack("{so s{ss}}", "traceEvents", chart.events, "otherData", "axis",
	                            "For loops and phases, 1 us is 1 access. Only the balance's schedules "
	                            "are in real time."),
	                  "Chrome trace", out);
}

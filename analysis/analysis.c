#include "analysis/analysis.h"

#include "analysis/collect.h"
#include "analysis/copies.h"
#include "analysis/hints/hints.h"
#include "analysis/intake.h"
#include "analysis/kernels/launches.h"
#include "analysis/plans/plan.h"
#include "analysis/profile/profile.h"
#include "analysis/relations.h"
#include "analysis/snapshot.h"
#include "analysis/summary.h"
#include "analysis/verdicts/loops.h"

enum { MAX_WARNINGS = 1000 };

struct analysis {
	struct event_sink sink; // first, so that a sink is its analysis
	struct catalog catalog;
	struct profiler profiler;
	struct thresholds thresholds;
	struct intake intake;
	unsigned cores, devices;
	bool reassociates;
	bool accesses_lost, finished, is_snapshot;
	byte_buffer summary; // that stands for the accesses, or empty
	struct findings findings;
};

static void on_edit(struct analysis *analysis, const struct event_edit *edit)
{
	// One statement's edits may show up in different library calls, as when a push reallocates.
	uint32_t line = catalog_bare_line(&analysis->catalog, analysis->catalog.sites.items[edit->site].line);
	operations_add_edit(intake_instance(&analysis->intake, edit->instance), edit, line);
}

static void on_start(struct analysis *analysis, const struct event_start *start)
{
	analysis->findings.start = *start;
	analysis->findings.start.engine = catalog_string(&analysis->catalog, start->engine ?: "");
	analysis->findings.start.command = catalog_string(&analysis->catalog, start->command ?: "");
}

static void on_warning(struct analysis *analysis, const struct event_warning *warning)
{
	// The first reason for a loss is kept whatever the limit.
	bool first_loss = warning->accesses_lost && !analysis->accesses_lost;
	analysis->accesses_lost |= warning->accesses_lost;
	if (analysis->findings.warnings.count >= MAX_WARNINGS && !first_loss)
		return;
	const char *text = catalog_string(&analysis->catalog, warning->text);
	vec_each(known, &analysis->findings.warnings)
		if (*known == text)
			return;
	vec_push(&analysis->findings.warnings, text);
}

static void on_packet(struct analysis *analysis, const struct event_packet *packet)
{
	struct findings *findings = &analysis->findings;
	if (packet->topic == TOPIC_SORTS)
		operations_begin_sort(&analysis->catalog.sites, analysis->intake.thread);
	findings->has_fragments |= packet->topic == TOPIC_FRAGMENTS;
	if (!profiler_add_packet(&analysis->profiler, &analysis->catalog, packet) ||
	    (packet->topic == TOPIC_LAUNCHES && !launches_add(&findings->launches, packet)) ||
	    (packet->topic == TOPIC_LOOPS && !loops_add(&findings->loops, &analysis->catalog, packet)))
		on_warning(analysis, &(struct event_warning){ "a record in the trace is malformed", true });
}

static struct ph_error *accept_event(struct event_sink *sink, const struct event *event)
{
	struct analysis *analysis = (struct analysis *)sink;
	if (analysis->finished || (analysis->summary.count && event_is_summarised(event->kind)))
		return NULL;
	traffic_add(&analysis->profiler.traffic, event);
	switch (event->kind) {
	case EVENT_START:
		on_start(analysis, &event->start);
		break;
	case EVENT_SITE:
		catalog_add_site(&analysis->catalog, &event->site);
		separation_add_site(&analysis->intake.separation, &vec_last(&analysis->catalog.sites));
		break;
	case EVENT_OBJECT:
		catalog_add_object(&analysis->catalog, &event->object, &analysis->thresholds);
		break;
	case EVENT_BIRTH:
		intake_add_birth(&analysis->intake, &event->birth);
		break;
	case EVENT_DEATH:
		intake_add_death(&analysis->intake, event->dead_instance);
		break;
	case EVENT_THREAD:
		analysis->intake.thread = event->thread;
		analysis->findings.last_thread = ph_max(analysis->findings.last_thread, event->thread);
		break;
	case EVENT_ACCESSES:
		analysis->findings.accesses += intake_add_accesses(&analysis->intake, &event->accesses);
		break;
	case EVENT_RANGE:
		analysis->findings.accesses += intake_add_range(&analysis->intake, &event->range);
		break;
	case EVENT_RUN:
		analysis->findings.accesses += intake_add_run(&analysis->intake, &event->run);
		break;
	case EVENT_COUNT:
		analysis->findings.accesses += intake_add_count(&analysis->intake, &event->count);
		break;
	case EVENT_RESIZE:
		instance_resize(intake_instance(&analysis->intake, event->resize.instance), &event->resize);
		break;
	case EVENT_EDIT:
		on_edit(analysis, &event->edit);
		break;
	case EVENT_PACKET:
		on_packet(analysis, &event->packet);
		break;
	case EVENT_WARNING:
		on_warning(analysis, &event->warning);
		break;
	case EVENT_END:
		analysis->findings.ended = true;
		analysis->findings.end = event->end;
		break;
	}
	return NULL;
}

struct analysis *analysis_create(void)
{
	struct analysis *analysis = ph_new(struct analysis);
	analysis->sink.accept = accept_event;
	analysis->intake.catalog = &analysis->catalog;
	analysis->findings.start = (struct event_start){ .engine = "", .command = "" };
	analysis->thresholds = thresholds_default();
	return analysis;
}

void analysis_set_thresholds(struct analysis *analysis, const struct thresholds *thresholds)
{
	analysis->thresholds = *thresholds;
}

void analysis_set_machine(struct analysis *analysis, unsigned cores, unsigned devices)
{
	analysis->cores = cores;
	analysis->devices = devices;
}

void analysis_allow_reassociation(struct analysis *analysis, bool is_allowed)
{
	analysis->reassociates = is_allowed;
}

struct event_sink *analysis_sink(struct analysis *analysis)
{
	return &analysis->sink;
}

static struct byte_reader reader_of(const byte_buffer *bytes)
{
	return (struct byte_reader){ .at = bytes->items, .end = bytes->items + bytes->count };
}

bool analysis_take_summary(struct analysis *analysis, byte_buffer summary)
{
	if (summary.count && summary_suits(reader_of(&summary), &analysis->thresholds))
		analysis->summary = summary;
	else
		vec_free(&summary);
	return analysis->summary.count;
}

byte_buffer analysis_summary(struct analysis *analysis)
{
	byte_buffer summary = { 0 };
	summary_encode(&summary, analysis_finish(analysis), &analysis->profiler.traffic,
	               &analysis->thresholds);
	return summary;
}

static void find_objects(struct analysis *analysis)
{
	intake_finish(&analysis->intake);
	if (!analysis->summary.count)
		collect_objects(&analysis->findings, &analysis->catalog);
	else if (!summary_decode(reader_of(&analysis->summary), &analysis->catalog, &analysis->findings,
	                         &analysis->profiler.traffic))
		on_warning(analysis, &(struct event_warning){ "the trace's summary does not fit it", true });
}

const struct findings *analysis_finish(struct analysis *analysis)
{
	if (analysis->finished)
		return &analysis->findings;
	analysis->finished = true;
	if (!analysis->findings.ended && !analysis->accesses_lost && !analysis->is_snapshot)
		on_warning(analysis,
		           &(struct event_warning){ "the trace stops before the end of the run", true });
	find_objects(analysis);
	analysis->findings.complete = !analysis->accesses_lost;
	relations_find(&analysis->findings);
	loops_finish(analysis->findings.loops, analysis->findings.complete, analysis->reassociates);
	if (analysis->findings.loops)
		analysis->findings.loops->catalog = &analysis->catalog;
	plan_make(analysis->findings.loops, &analysis->findings, analysis->cores);
	profiler_finish(&analysis->profiler, &analysis->catalog, &analysis->findings);
	hints_find(&analysis->findings, &analysis->thresholds, analysis->cores);
	launches_finish(analysis->findings.launches, analysis->devices);
	return &analysis->findings;
}

struct analysis *analysis_snapshot(const struct analysis *analysis)
{
	const struct findings *findings = &analysis->findings;
	struct analysis *copy = analysis_create();
	copy->is_snapshot = true;
	copy->thresholds = analysis->thresholds;
	copy->accesses_lost = analysis->accesses_lost;
	copy->findings = (struct findings){ findings->start, findings->ended, findings->end,
		                            .warnings = findings->warnings, .accesses = findings->accesses };
	vec_unshare(&copy->findings.warnings);
	copy->catalog = catalog_copy(&analysis->catalog);
	copy->profiler = profiler_copy(&analysis->profiler);
	vec_each(slot, &analysis->intake.slots)
		if (slot_instance(*slot))
			instance_snapshot(slot->instance, &copy->catalog);
	separation_tally(&analysis->intake.separation, analysis->catalog.sites.items,
	                 copy->catalog.objects.items);
	return copy;
}

uint64_t analysis_access_count(const struct analysis *analysis)
{
	return analysis->findings.accesses;
}

enum apartness analysis_apartness(const struct analysis *analysis, uint32_t id)
{
	if (id >= analysis->catalog.sites.count)
		return APART_NOT;
	const struct site *site = &analysis->catalog.sites.items[id];
	return site->operation == OPERATION_SORT ? APART_SORTING : site->apart;
}

void analysis_destroy(struct analysis *analysis)
{
	if (!analysis)
		return;
	intake_deinit(&analysis->intake);
	plan_free(analysis->findings.loops);
	loops_destroy(analysis->findings.loops);
	launches_destroy(analysis->findings.launches);
	profile_deinit(&analysis->findings.profile);
	profiler_deinit(&analysis->profiler);
	findings_deinit(&analysis->findings);
	catalog_deinit(&analysis->catalog);
	vec_free(&analysis->summary);
	free(analysis);
}

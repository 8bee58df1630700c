#include "analysis/analysis.h"

#include "analysis/collect.h"
#include "analysis/copies.h"
#include "analysis/hints/hints.h"
#include "analysis/kernels/launches.h"
#include "analysis/phases/nest_parts.h"
#include "analysis/phases/snapshot.h"
#include "analysis/plans/plan.h"
#include "analysis/profile/profile.h"
#include "analysis/relations.h"
#include "analysis/verdicts/loops.h"
#include "events/nest.h"

enum { MAX_WARNINGS = 1000, STREAK = 5 };

struct analysis {
	struct event_sink sink; // first, so that a sink is its analysis
	struct catalog catalog;
	struct profiler profiler;
	struct thresholds thresholds;
	VEC(struct instance) instances; // by id
	uint32_t thread;
	unsigned cores, devices;
	bool reassociates;
	bool accesses_lost, finished, is_snapshot;
	bool is_unrolling; // a nest, whose traffic is counted already
	struct findings findings;
};

static inline struct instance *in_thread(struct instance *instance, uint32_t thread)
{
	if (ph_unlikely(instance->thread != thread))
		instance_switch_thread(instance, thread);
	return instance;
}

/** Guesses whether several accesses of one instance follow, which are quicker to add together. */
static bool begins_streak(const struct access *accesses, size_t count)
{
	return count > STREAK && accesses[1].instance == accesses->instance &&
	       accesses[STREAK].instance == accesses->instance;
}

static void on_accesses(struct analysis *analysis, const struct event_accesses *batch)
{
	struct instance *instances = analysis->instances.items;
	const struct site *sites = analysis->catalog.sites.items;
	uint64_t touched = 0;
	for (size_t at = 0, count = batch->count; at < count;) {
		const struct access *access = &batch->items[at];
		struct instance *instance = in_thread(&instances[access->instance], analysis->thread);
		size_t queued = begins_streak(access, count - at)
		                        ? instance_queue_accesses(instance, sites, access, count - at)
		                        : 0;
		touched += queued ?: instance_add(instance, &sites[access->site], access->offset);
		at += queued ?: 1;
	}
	analysis->findings.accesses += touched;
}

static void on_range(struct analysis *analysis, const struct event_range *range)
{
	struct instance *instance =
		in_thread(&analysis->instances.items[range->access.instance], analysis->thread);
	const struct site *site = &analysis->catalog.sites.items[range->access.site];
	analysis->findings.accesses += instance_add_range(instance, site, range->access.offset, range->size);
}

__attribute__((always_inline)) static inline void add_part(struct analysis *analysis,
                                                           const struct instance_run *part)
{
	struct instance *instance = &analysis->instances.items[part->columns->column->instance];
	analysis->findings.accesses += instance_add_run(in_thread(instance, analysis->thread), part);
}

static struct bound_column bind_column(const struct analysis *analysis, const struct run_column *column)
{
	return (struct bound_column){ column, &analysis->catalog.sites.items[column->site] };
}

static void add_columns_by_instance(struct analysis *analysis, const struct event_run *run)
{
	for (uint64_t waiting = (UINT64_C(1) << run->column_count) - 1; waiting;) {
		const struct run_column *first = &run->columns[__builtin_ctzll(waiting)];
		struct bound_column columns[RUN_MAX_COLUMNS];
		columns[0] = bind_column(analysis, first);
		unsigned count = 1;
		waiting &= waiting - 1;
		for (uint64_t rest = waiting; rest; rest &= rest - 1) {
			const struct run_column *column = &run->columns[__builtin_ctzll(rest)];
			if (column->instance == first->instance) {
				columns[count++] = bind_column(analysis, column);
				waiting ^= rest & -rest;
			}
		}
		add_part(analysis, &(struct instance_run){ run->iterations, count, columns });
	}
}

static bool may_share_an_instance(const struct event_run *run)
{
	uint64_t seen = 0, twice = 0;
	for (uint32_t at = 0; at < run->column_count; at++) {
		uint64_t bit = UINT64_C(1) << run->columns[at].instance % 64;
		twice |= seen & bit;
		seen |= bit;
	}
	return twice;
}

/** Instances do not affect each other's phases, so each takes its columns of the whole run in one go. */
static void on_run(struct analysis *analysis, const struct event_run *run)
{
	if (!run->iterations)
		return;
	if (may_share_an_instance(run)) {
		add_columns_by_instance(analysis, run);
		return;
	}
	for (uint32_t at = 0; at < run->column_count; at++) {
		struct bound_column column = bind_column(analysis, &run->columns[at]);
		add_part(analysis, &(struct instance_run){ run->iterations, 1, &column });
	}
}

static void on_wide_run(struct analysis *analysis, const struct event_run *run)
{
	bool is_done[WIDE_RUN_MAX_COLUMNS] = { false };
	for (uint32_t first = 0; first < run->column_count; first++) {
		struct bound_column columns[RUN_MAX_COLUMNS];
		unsigned count = 0;
		for (uint32_t at = first; !is_done[first] && at < run->column_count; at++)
			if (run->columns[at].instance == run->columns[first].instance) {
				columns[count++] = bind_column(analysis, &run->columns[at]);
				is_done[at] = at != first;
			}
		if (count)
			add_part(analysis, &(struct instance_run){ run->iterations, count, columns });
	}
}

static struct ph_error *on_nest(struct analysis *analysis, const struct event_nest *nest)
{
	struct nest_parts parts;
	struct ph_error *err = NULL;
	for (nest_parts_begin(&parts, nest); !err && nest_parts_next(&parts);) {
		for (const struct instance_rows *rows = parts.even; rows < parts.even + parts.even_count;
		     rows++)
			analysis->findings.accesses += instance_add_rows(
				in_thread(&analysis->instances.items[rows->columns->instance],
			                  analysis->thread),
				analysis->catalog.sites.items, rows);
		on_run(analysis, &parts.straight[0]);
		on_run(analysis, &parts.straight[1]);
		analysis->is_unrolling = true;
		if (parts.rest.inner.column_count)
			err = nest_unroll(&analysis->sink, &parts.rest);
		analysis->is_unrolling = false;
	}
	return err;
}

static void on_birth(struct analysis *analysis, const struct event_birth *birth)
{
	if (birth->instance == analysis->instances.count)
		vec_push(&analysis->instances, (struct instance){ 0 });
	instance_begin(&analysis->instances.items[birth->instance],
	               analysis->catalog.objects.items[birth->object], birth->size, analysis->thread);
}

static void on_edit(struct analysis *analysis, const struct event_edit *edit)
{
	// One statement's edits may show up in different library calls, as when a push reallocates.
	uint32_t line = catalog_bare_line(&analysis->catalog, analysis->catalog.sites.items[edit->site].line);
	operations_add_edit(in_thread(&analysis->instances.items[edit->instance], analysis->thread), edit,
	                    line);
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
	if (!profiler_add_packet(&analysis->profiler, &analysis->catalog, packet) ||
	    (packet->topic == TOPIC_LAUNCHES && !launches_add(&findings->launches, packet)) ||
	    (packet->topic == TOPIC_LOOPS && !loops_add(&findings->loops, &analysis->catalog, packet)))
		on_warning(analysis, &(struct event_warning){ "a record in the trace is malformed", true });
}

static struct ph_error *accept_event(struct event_sink *sink, const struct event *event)
{
	struct analysis *analysis = (struct analysis *)sink;
	if (analysis->finished)
		return NULL;
	if (!analysis->is_unrolling)
		traffic_add(&analysis->profiler.traffic, event);
	switch (event->kind) {
	case EVENT_START:
		on_start(analysis, &event->start);
		break;
	case EVENT_SITE:
		catalog_add_site(&analysis->catalog, &event->site);
		break;
	case EVENT_OBJECT:
		catalog_add_object(&analysis->catalog, &event->object, &analysis->thresholds);
		break;
	case EVENT_BIRTH:
		on_birth(analysis, &event->birth);
		break;
	case EVENT_DEATH:
		instance_end(&analysis->instances.items[event->dead_instance]);
		break;
	case EVENT_THREAD:
		analysis->thread = event->thread;
		analysis->findings.has_threads |= event->thread != 0;
		break;
	case EVENT_ACCESSES:
		on_accesses(analysis, &event->accesses);
		break;
	case EVENT_RANGE:
		on_range(analysis, &event->range);
		break;
	case EVENT_RUN:
		on_run(analysis, &event->run);
		break;
	case EVENT_WIDE_RUN:
		on_wide_run(analysis, &event->run);
		break;
	case EVENT_NEST:
		return on_nest(analysis, &event->nest);
	case EVENT_RESIZE:
		instance_resize(&analysis->instances.items[event->resize.instance], &event->resize);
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

const struct findings *analysis_finish(struct analysis *analysis)
{
	if (analysis->finished)
		return &analysis->findings;
	analysis->finished = true;
	if (!analysis->findings.ended && !analysis->accesses_lost && !analysis->is_snapshot)
		on_warning(analysis,
		           &(struct event_warning){ "the trace stops before the end of the run", true });
	analysis->findings.complete = !analysis->accesses_lost;
	vec_each(instance, &analysis->instances)
		instance_end(instance);
	collect_objects(&analysis->findings, &analysis->catalog);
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
	vec_each(instance, &analysis->instances)
		instance_snapshot(instance, &copy->catalog);
	return copy;
}

uint64_t analysis_access_count(const struct analysis *analysis)
{
	return analysis->findings.accesses;
}

void analysis_destroy(struct analysis *analysis)
{
	if (!analysis)
		return;
	vec_each(instance, &analysis->instances)
		instance_deinit(instance);
	vec_free(&analysis->instances);
	plan_free(analysis->findings.loops);
	loops_destroy(analysis->findings.loops);
	launches_destroy(analysis->findings.launches);
	profile_deinit(&analysis->findings.profile);
	profiler_deinit(&analysis->profiler);
	findings_deinit(&analysis->findings);
	catalog_deinit(&analysis->catalog);
	free(analysis);
}

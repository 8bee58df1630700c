// Fragments out of a saved trace, and the plan that goes back into one.
#include "analysis/balance/readers.h"
#include "events/file/trace_file.h"
#include "events/playback.h"

// What it takes `phtrace play` to get a few bytes from one rank's program to another's on one machine.
#define PLAYER_LATENCY 100e-6
// To start mpirun and the ranks, and to end them.
#define PLAYER_START 0.25
// A rank's stop at a fragment, with its checks. The first rank has one for each call, wherever that runs.
#define PLAYER_DEAL 40e-6

struct gatherer {
	struct event_sink sink; // first, so that a sink is its gatherer
	struct graph *graph;
	struct fragment_log log;
	bool ended, has_playback;
};

static void price_playback(struct graph *graph, const struct event_packet *first)
{
	graph->latency = graph->local_latency = PLAYER_LATENCY;
	if (!playback_begins_playable(first))
		return;
	graph->start_seconds = PLAYER_START;
	graph->deal_seconds = PLAYER_DEAL;
}

static struct ph_error *gather(struct event_sink *sink, const struct event *event)
{
	struct gatherer *gatherer = (struct gatherer *)sink;
	gatherer->ended |= event->kind == EVENT_END;
	if (event->kind == EVENT_WARNING) {
		vec_push(&gatherer->graph->warnings, ph_strdup(event->warning.text));
		gatherer->graph->incomplete |= event->warning.accesses_lost;
	}
	if (event->kind == EVENT_PACKET && fragment_packet_kind(&event->packet) == FRAGMENT_PACKET_PLAYBACK &&
	    !gatherer->has_playback) {
		gatherer->has_playback = true;
		price_playback(gatherer->graph, &event->packet);
	}
	return event->kind == EVENT_PACKET ? fragment_log_add(&gatherer->log, &event->packet) : NULL;
}

static void fill_graph(const struct fragment_log *log, struct graph *graph)
{
	uint32_t cores = log->has_plan ? log->plan.cores : 1;
	for (uint32_t id = 0; id < log->records.count; id++) {
		const struct fragment_record *record = &log->records.items[id];
		uint32_t rank = log->has_plan ? log->plan.slots[id].node : record->node;
		vec_push(&graph->fragments,
		         (struct fragment){ ph_format("%u", id), ph_strdup(record->function), record->seconds,
		                            rank / cores, record->pinned, .given_core = rank % cores + 1 });
		for (size_t at = 0; at < record->need_count; at++)
			vec_push(&graph->needs, (struct edge){ record->needs[at].producer, id,
			                                       (double)record->needs[at].bytes });
	}
	if (log->has_plan) {
		graph->nodes = log->plan.nodes / cores;
		while (graph->core_counts.count < graph->nodes)
			vec_push(&graph->core_counts, cores);
		graph->start_seconds = log->plan.start_seconds;
		graph->deal_seconds = log->plan.deal_seconds;
		graph->latency = log->plan.latency;
		graph->bandwidth = log->plan.bandwidth;
	}
}

static struct ph_error *check_gathered(struct gatherer *gatherer)
{
	if (gatherer->log.records.count)
		return fragment_log_finish(&gatherer->log);
	if (!gatherer->ended)
		return ph_error_new("the trace is cut or damaged before its first fragment");
	return ph_error_hint(ph_error_new("the trace has no fragments"),
	                     "record them with: phtrace -fragments FUNCTION -o FILE -- PROG");
}

struct ph_error *read_trace(const char *path, struct graph *graph)
{
	struct gatherer gatherer = { .sink.accept = gather, .graph = graph };
	graph->format = FORMAT_TRACE;
	graph->listing = LISTING_FIXED;
	struct ph_error *err = trace_read(path, &gatherer.sink) ?: check_gathered(&gatherer);
	if (!err)
		fill_graph(&gatherer.log, graph);
	fragment_log_free(&gatherer.log);
	return err;
}

struct copier {
	struct event_sink sink; // first, so that a sink is its copier
	struct event_sink *plan;
	const struct balance *balance;
	size_t records;
	bool finished;
};

static struct ph_error *emit_plan(const struct balance *balance, struct event_sink *sink)
{
	const struct graph *graph = balance->graph;
	const struct schedule *schedule = &balance->after.schedule;
	double start = schedule->is_played ? graph->start_seconds : 0; // a plan's times begin after it
	struct plan_slot *slots = ph_calloc(graph->fragments.count, sizeof(*slots));
	for (size_t id = 0; id < graph->fragments.count; id++)
		slots[id] = (struct plan_slot){ schedule->core[id], schedule->start[id] - start };
	struct plan_record plan = {
		balance->algorithm,         graph->cores,           graph->latency, graph->bandwidth,
		schedule->makespan - start, graph->fragments.count, slots,          node_core_count(graph, 0),
		graph->start_seconds,       graph->deal_seconds
	};
	struct ph_error *err = plan_emit(sink, &plan);
	free(slots);
	return err;
}

static bool belongs_in_plan(const struct event *event)
{
	if (event->kind != EVENT_PACKET)
		return event->kind == EVENT_START || event->kind == EVENT_WARNING || event->kind == EVENT_END;
	uint64_t kind = fragment_packet_kind(&event->packet);
	return event->packet.topic == TOPIC_FRAGMENTS && kind != FRAGMENT_PACKET_PLAN &&
	       kind != FRAGMENT_PACKET_SLOTS;
}

static struct ph_error *copy(struct event_sink *sink, const struct event *event)
{
	struct copier *copier = (struct copier *)sink;
	struct ph_error *err = NULL;
	if (event->kind == EVENT_PACKET)
		copier->records += fragment_packet_kind(&event->packet) == FRAGMENT_PACKET_RECORD;
	if (event->kind == EVENT_END && copier->records == copier->balance->graph->fragments.count) {
		err = emit_plan(copier->balance, copier->plan);
		copier->finished = true;
	}
	return err || !belongs_in_plan(event) ? err : copier->plan->accept(copier->plan, event);
}

struct ph_error *plan_from_trace(const struct balance *balance, struct event_sink *sink)
{
	const char *path = balance->graph->files.items[0];
	if (balance->graph->incomplete)
		return ph_error_hint(ph_error_new("%s is incomplete, so a plan could miss dependences", path),
		                     "record the run again, or leave out -o to see what there is");
	struct copier copier = { .sink.accept = copy, .plan = sink, .balance = balance };
	struct ph_error *err = trace_read(path, &copier.sink);
	return err || copier.finished ? err : ph_error_new("%s changed while it was being balanced", path);
}

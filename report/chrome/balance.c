// The Trace Event Format that Perfetto and chrome://tracing open.
#include "report/balance.h"
#include "report/json/value.h"

#define MICROSECONDS 1e6

/** Returns its arguments. */
static json_t *append_event(json_t *events, const char *phase, const char *name, unsigned pid, uint32_t tid)
{
	json_t *event = json_object(), *arguments = json_object();
	json_put(event, "ph", json_string(phase));
	json_put(event, "name", json_text_or_null(name));
	json_put_number(event, "pid", pid);
	json_put_number(event, "tid", tid);
	json_put(event, "args", arguments);
	json_append(events, event);
	return arguments;
}

/** Frees `name`. */
static void append_name(json_t *events, const char *kind, unsigned pid, uint32_t tid, char *name)
{
	json_put(append_event(events, "M", kind, pid, tid), "name", json_string(name));
	free(name);
}

static void append_fragment(json_t *events, const struct graph *graph, const struct schedule *schedule,
                            unsigned pid, uint32_t index)
{
	const struct fragment *fragment = &graph->fragments.items[index];
	uint32_t core = schedule->core[index];
	json_t *arguments = append_event(events, "X", fragment->name ?: fragment->id, pid, core);
	json_t *event = json_array_get(events, json_array_size(events) - 1);
	json_put(arguments, "id", json_text_or_null(fragment->id));
	json_put_number(arguments, "original_node", fragment->node);
	json_put(event, "cat",
	         json_string(fragment->pinned                                ? "pinned"
	                     : !cores_are_apart(graph, core, fragment->core) ? "stayed"
	                                                                     : "moved"));
	json_put(event, "ts", json_real(schedule->start[index] * MICROSECONDS));
	json_put(event, "dur", json_real(fragment->seconds * MICROSECONDS));
}

static void append_schedule(json_t *events, const struct graph *graph, const struct schedule *schedule,
                            unsigned pid)
{
	for (uint32_t core = 0; core < graph->cores; core++) {
		append_name(events, "thread_name", pid, core,
		            ph_format(graph->cores > graph->nodes ? "node %u, core %u" : "node %u",
		                      graph->node_of[core], core_in_node(graph, core)));
		json_put_number(append_event(events, "M", "thread_sort_index", pid, core), "sort_index",
		                core);
	}
	for (size_t at = 0; at < graph->fragments.count; at++)
		append_fragment(events, graph, schedule, pid, schedule->order[at]);
}

void balance_append_chrome_events(const struct balance *balance, unsigned first_pid, json_t *events)
{
	append_name(events, "process_name", first_pid, 0, ph_strdup("Before (simulated)"));
	append_schedule(events, balance->graph, &balance->before.schedule, first_pid);
	append_name(events, "process_name", first_pid + 1, 0,
	            ph_format("After (simulated, %s)", balance->algorithm));
	append_schedule(events, balance->graph, &balance->after.schedule, first_pid + 1);
}

struct ph_error *balance_chrome(const struct balance *balance, FILE *out)
{
	json_t *json = json_object(), *events = json_array();
	balance_append_chrome_events(balance, 1, events);
	json_put(json, "traceEvents", events);
	return json_write(json, "Chrome trace", out);
}

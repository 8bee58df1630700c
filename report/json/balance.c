// The JSON report, and the plan of a graph that was read from JSON.
#include "report/balance.h"
#include "analysis/balance/input.h"
#include "report/json/value.h"

enum { REPORT_SCHEMA = 1 };

static void put_real(json_t *object, const char *key, double value)
{
	json_put(object, key, json_real(value));
}

static json_t *id_json(const struct graph *graph, uint32_t fragment)
{
	return json_text_or_null(graph->fragments.items[fragment].id);
}

static json_t *load_json(const struct graph *graph, const struct outcome *outcome, uint32_t node)
{
	struct core_load sum = { 0 };
	double work = 0;
	for (uint32_t core = graph->first_core[node]; core < graph->first_core[node + 1]; core++) {
		const struct core_load *load = &outcome->loads[core];
		sum = (struct core_load){ sum.seconds + load->seconds, sum.sent + load->sent,
			                  sum.received + load->received, sum.fragments + load->fragments };
		work += core_work(graph, load);
	}
	json_t *json = json_object();
	json_put_number(json, "fragments", sum.fragments);
	put_real(json, "seconds", sum.seconds);
	put_real(json, "sent", sum.sent);
	put_real(json, "received", sum.received);
	put_real(json, "work", work);
	return json;
}

static void put_place(json_t *json, const struct graph *graph, uint32_t core)
{
	json_put_number(json, "node", graph->node_of[core]);
	if (graph->cores > graph->nodes)
		json_put_number(json, "core", core_in_node(graph, core));
}

static json_t *outcome_json(const struct graph *graph, const struct outcome *outcome)
{
	json_t *json = json_object(), *nodes = json_array();
	put_real(json, "makespan", outcome->schedule.makespan);
	put_real(json, "imbalance", outcome->imbalance);
	put_real(json, "traffic", outcome->traffic);
	for (uint32_t node = 0; node < graph->nodes; node++)
		json_append(nodes, load_json(graph, outcome, node));
	json_put(json, "loads", nodes);
	return json;
}

static json_t *candidates_json(const struct balance *balance)
{
	json_t *list = json_array();
	vec_each(candidate, &balance->candidates) {
		json_t *json = json_object();
		json_put(json, "algorithm", json_string(algorithm_name(candidate->algorithm)));
		json_put(json, "quantum", candidate->quantum ? json_real(candidate->quantum) : json_null());
		put_real(json, "makespan", candidate->makespan);
		json_put_number(json, "moved", candidate->moved);
		json_append(list, json);
	}
	return list;
}

static json_t *transfers_json(const struct balance *balance)
{
	json_t *list = json_array();
	vec_each(transfer, &balance->transfers) {
		json_t *json = json_object();
		json_put_number(json, "from", transfer->from);
		json_put_number(json, "to", transfer->to);
		json_put_number(json, "fragments", transfer->fragments);
		put_real(json, "seconds", transfer->seconds);
		json_append(list, json);
	}
	return list;
}

static json_t *schedule_json(const struct graph *graph, const struct schedule *schedule)
{
	json_t *list = json_array();
	for (const uint32_t *next = schedule->order; next < schedule->order + graph->fragments.count;
	     next++) {
		const struct fragment *fragment = &graph->fragments.items[*next];
		json_t *json = json_object();
		json_put(json, "id", id_json(graph, *next));
		if (fragment->name)
			json_put(json, "name", json_text_or_null(fragment->name));
		put_place(json, graph, schedule->core[*next]);
		json_put_number(json, "original_node", fragment->node);
		put_real(json, "start", schedule->start[*next]);
		put_real(json, "end", end_of(graph, schedule, *next));
		json_append(list, json);
	}
	return list;
}

static void put_machine(json_t *json, const struct graph *graph)
{
	json_put_number(json, "nodes", graph->nodes);
	if (graph->cores > graph->nodes) {
		json_t *cores = json_array();
		for (uint32_t node = 0; node < graph->nodes; node++)
			json_append(cores, json_integer(node_core_count(graph, node)));
		json_put(json, "cores", cores);
	}
	put_real(json, "latency", graph->latency);
	put_real(json, "bandwidth", graph->bandwidth);
	put_real(json, "comm_cost", graph->comm_cost);
}

static json_t *result_json(const struct balance *balance)
{
	const struct graph *graph = balance->graph;
	json_t *json = json_object(), *path = json_array();
	put_machine(json, graph);
	put_real(json, "start_seconds", graph->start_seconds);
	put_real(json, "deal_seconds", graph->deal_seconds);
	json_put(json, "algorithm", json_string(balance->algorithm));
	put_real(json, "work", balance->work);
	put_real(json, "lower_bound", balance->lower_bound);
	put_real(json, "critical_path", balance->critical_path);
	vec_each(fragment, &balance->critical_fragments)
		json_append(path, id_json(graph, *fragment));
	json_put(json, "critical_fragments", path);
	json_put(json, "before", outcome_json(graph, &balance->before));
	json_put(json, "after", outcome_json(graph, &balance->after));
	json_put(json, "candidates", candidates_json(balance));
	json_put_number(json, "moved", balance->after.schedule.moved);
	json_put(json, "corrections", transfers_json(balance));
	json_put(json, "schedule", schedule_json(graph, &balance->after.schedule));
	return json;
}

struct ph_error *balance_json(const struct balance *balance, FILE *out)
{
	json_t *json = json_object(), *warnings = json_array();
	json_put_number(json, "schema", REPORT_SCHEMA);
	json_put(json, "complete", json_boolean(!balance->graph->incomplete));
	vec_each(warning, &balance->graph->warnings)
		json_append(warnings, json_text_or_null(*warning));
	json_put(json, "warnings", warnings);
	json_put(json, "balance", result_json(balance));
	return json_write(json, "JSON report", out);
}

static json_t *planned_fragment(const struct graph *graph, const struct schedule *schedule, uint32_t index)
{
	const struct fragment *fragment = &graph->fragments.items[index];
	json_t *json = json_object(), *needs = json_array();
	json_put(json, "id", id_json(graph, index));
	if (fragment->name)
		json_put(json, "name", json_text_or_null(fragment->name));
	put_real(json, "seconds", fragment->seconds);
	put_place(json, graph, schedule->core[index]);
	put_real(json, "start", schedule->start[index]);
	json_put(json, "pinned", json_boolean(fragment->pinned));
	vec_each(edge, &graph->inputs[index]) {
		json_t *need = json_object();
		json_put(need, "id", id_json(graph, edge->from));
		put_real(need, "bytes", edge->bytes);
		json_append(needs, need);
	}
	json_put(json, "needs", needs);
	return json;
}

static json_t *messages_json(const struct graph *graph)
{
	json_t *list = json_array();
	vec_each(message, &graph->messages) {
		json_t *json = json_object();
		json_put(json, "from", id_json(graph, message->from));
		json_put(json, "to", id_json(graph, message->to));
		put_real(json, "bytes", message->bytes);
		json_append(list, json);
	}
	return list;
}

struct ph_error *balance_plan_json(const struct balance *balance, FILE *out)
{
	const struct graph *graph = balance->graph;
	const struct schedule *schedule = &balance->after.schedule;
	json_t *json = json_object(), *plan = json_object(), *fragments = json_array();
	json_put_number(json, "schema", GRAPH_SCHEMA);
	json_put_number(plan, "version", PLAN_VERSION);
	json_put(plan, "algorithm", json_string(balance->algorithm));
	put_real(plan, "makespan", schedule->makespan);
	json_put(json, "plan", plan);
	put_machine(json, graph);
	for (size_t at = 0; at < graph->fragments.count; at++)
		json_append(fragments, planned_fragment(graph, schedule, schedule->order[at]));
	json_put(json, "fragments", fragments);
	json_put(json, "messages", messages_json(graph));
	return json_write(json, "plan", out);
}

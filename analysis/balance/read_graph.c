// phtrace's own fragment graph, and a plan that was made from JSON.
#include "analysis/balance/readers.h"

struct reading {
	struct graph *graph;
	json_t *ids, *unknown_keys;
};

static const char *const graph_keys[] = { "schema",    "nodes",     "cores",    "latency", "bandwidth",
	                                  "comm_cost", "fragments", "messages", "plan",    NULL };
static const char *const fragment_keys[] = { "id",     "name",  "seconds", "node", "core",
	                                     "pinned", "needs", "start",   NULL };
static const char *const need_keys[] = { "id", "bytes", NULL };
static const char *const message_keys[] = { "from", "to", "bytes", NULL };

/** A misspelt "needs" would otherwise give a schedule that is too good, in silence. */
static void warn_of_unknown_keys(struct reading *reading, const json_t *object, const char *const *known)
{
	enum { MOST_WARNINGS = 5 };
	for (void *at = json_object_iter((json_t *)object); at;
	     at = json_object_iter_next((json_t *)object, at)) {
		const char *key = json_object_iter_key(at), *const *match = known;
		while (*match && strcmp(*match, key) != 0)
			match++;
		if (*match || json_object_get(reading->unknown_keys, key) ||
		    json_object_size(reading->unknown_keys) == MOST_WARNINGS)
			continue;
		index_put(reading->unknown_keys, key, 0);
		vec_push(&reading->graph->warnings, ph_format("the unknown key \"%s\" is ignored", key));
	}
}

static struct ph_error *check_version(const json_t *object, const char *key, const char *what,
                                      uint32_t latest)
{
	uint32_t version = latest;
	struct ph_error *err = member_node(object, key, NULL, UINT32_MAX, &version);
	if (err || version <= latest)
		return err;
	return ph_error_hint(ph_error_new("the %s is of version %u, and this phtrace reads up to %u", what,
	                                  version, latest),
	                     "open it with a newer phtrace");
}

static struct ph_error *read_machine(const json_t *root, struct graph *graph)
{
	struct ph_error *err = member_node(root, "nodes", NULL, MOST_NODES, &graph->nodes);
	err = err ?: member_real(root, "latency", NULL, MOST_SECONDS, &graph->latency);
	err = err ?: member_real(root, "bandwidth", NULL, MOST_BANDWIDTH, &graph->bandwidth);
	err = err ?: member_real(root, "comm_cost", NULL, MOST_COMM_COST, &graph->comm_cost);
	if (!err && member(root, "nodes") && !graph->nodes)
		return ph_error_new("\"nodes\" must be at least 1");
	if (!err && graph->bandwidth < LEAST_BANDWIDTH)
		return ph_error_new("\"bandwidth\" must be at least %g bytes a second", LEAST_BANDWIDTH);
	return err;
}

/** One number for every node, or a list of each one's. */
static struct ph_error *read_cores(const json_t *cores, struct graph *graph)
{
	size_t count = json_is_array(cores) ? json_array_size(cores) : cores ? graph->nodes : 0;
	if (json_is_array(cores) && count != graph->nodes)
		return ph_error_new("\"cores\" lists %zu nodes, and there are %u", count, graph->nodes);
	for (size_t at = 0; at < count; at++) {
		double number = json_number_value(json_is_array(cores) ? json_array_get(cores, at) : cores);
		if (!(number >= 1 && number <= MOST_NODES) || number != (uint32_t)number)
			return ph_error_new(
				"\"cores\" must be a whole number from 1 to %d, or a list of them",
				MOST_NODES);
		vec_push(&graph->core_counts, (uint32_t)number);
	}
	return NULL;
}

static struct ph_error *read_fragment(struct reading *reading, const json_t *json)
{
	struct graph *graph = reading->graph;
	char *id = id_text(member(json, "id"));
	if (!id)
		return ph_error_new("fragments[%zu] needs an \"id\": a string or a whole number",
		                    graph->fragments.count);
	struct ph_error *err = index_add_fragment(reading->ids, id, graph);
	struct fragment *fragment = &vec_last(&graph->fragments);
	fragment->name = ph_strdup(json_string_value(member(json, "name")));
	warn_of_unknown_keys(reading, json, fragment_keys);
	err = err ?: member_seconds(json, "seconds", fragment);
	err = err ?: member_node(json, "node", id, (graph->nodes ?: MOST_NODES) - 1, &fragment->node);
	err = err ?: member_node(json, "core", id, MOST_NODES - 1, &fragment->given_core);
	fragment->given_core += member(json, "core") != NULL;
	return err ?: member_flag(json, "pinned", id, &fragment->pinned);
}

static struct ph_error *resolve(const struct reading *reading, const json_t *value, const char *role,
                                uint32_t *ret)
{
	char *id = id_text(value);
	struct ph_error *err = NULL;
	if (!index_find(reading->ids, id, ret))
		err = id ? ph_error_new("%s \"%s\", and no fragment has that id", role, id)
		         : ph_error_new("%s something without an id", role);
	free(id);
	return err;
}

static struct ph_error *read_need(struct reading *reading, const json_t *json, uint32_t consumer)
{
	const char *owner = reading->graph->fragments.items[consumer].id;
	struct edge need = { .to = consumer };
	warn_of_unknown_keys(reading, json, need_keys);
	struct ph_error *err =
		resolve(reading, json_is_object(json) ? member(json, "id") : json, "needs", &need.from);
	if (err) {
		struct ph_error *named = ph_error_new("\"%s\" %s", owner, err->message);
		return ph_error_first(named, err);
	}
	err = member_real(json, "bytes", owner, MOST_BYTES, &need.bytes);
	vec_push(&reading->graph->needs, need);
	return err;
}

static struct ph_error *read_needs(struct reading *reading, const json_t *json, uint32_t consumer)
{
	json_t *needs = NULL;
	struct ph_error *err =
		member_list(json, "needs", reading->graph->fragments.items[consumer].id, &needs);
	for (size_t at = 0; !err && at < json_array_size(needs); at++)
		err = read_need(reading, json_array_get(needs, at), consumer);
	return err;
}

static struct ph_error *read_message(struct reading *reading, const json_t *json)
{
	struct edge message = { 0 };
	warn_of_unknown_keys(reading, json, message_keys);
	struct ph_error *err = resolve(reading, member(json, "from"), "a message comes from", &message.from);
	err = err ?: resolve(reading, member(json, "to"), "a message goes to", &message.to);
	err = err
	              ?: member_real(json, "bytes", reading->graph->fragments.items[message.from].id,
	                             MOST_BYTES, &message.bytes);
	vec_push(&reading->graph->messages, message);
	return err;
}

static struct ph_error *read_lists(struct reading *reading, const json_t *root)
{
	json_t *fragments = NULL, *messages = NULL;
	struct ph_error *err = member_list(root, "fragments", NULL, &fragments)
	                               ?: member_list(root, "messages", NULL, &messages);
	for (size_t at = 0; !err && at < json_array_size(fragments); at++)
		err = read_fragment(reading, json_array_get(fragments, at));
	for (size_t at = 0; !err && at < json_array_size(fragments); at++)
		err = read_needs(reading, json_array_get(fragments, at), at);
	for (size_t at = 0; !err && json_array_size(fragments) && at < json_array_size(messages); at++)
		err = read_message(reading, json_array_get(messages, at));
	return err;
}

struct ph_error *read_fragment_graph(const json_t *root, struct graph *graph)
{
	struct reading reading = { graph, json_object(), json_object() };
	graph->format = FORMAT_GRAPH;
	graph->listing = member(root, "plan") ? LISTING_PLANNED : LISTING_FREE;
	warn_of_unknown_keys(&reading, root, graph_keys);
	struct ph_error *err = check_version(root, "schema", "graph", GRAPH_SCHEMA);
	err = err ?: check_version(member(root, "plan"), "version", "plan", PLAN_VERSION);
	err = err ?: read_machine(root, graph) ?: read_lists(&reading, root);
	vec_each(fragment, &graph->fragments)
		graph->nodes = ph_max(graph->nodes, fragment->node + 1);
	err = err ?: read_cores(member(root, "cores"), graph);
	json_decref(reading.ids);
	json_decref(reading.unknown_keys);
	return err;
}

// WfFormat 1.5, of the WfCommons project. A task needs its parents, with the bytes of the files that they
// write and it reads; a machine is a node, with its cores.
#include "analysis/balance/readers.h"
#include "core/u64_map.h"

struct file {
	double bytes;
	uint32_t last_reader; // plus 1
	VEC(uint32_t) writers;
};

struct workflow {
	struct graph *graph;
	json_t *tasks;                     // of the specification, in the fragments' order
	json_t *ids, *machines, *file_ids; // indices
	VEC(struct file) files;
	struct u64_map needs; // by producer and consumer: the need's index plus 1
	size_t unknown_sizes, unplaced_tasks;
};

static struct ph_error *read_task(struct workflow *flow, const json_t *task)
{
	char *id = id_text(member(task, "id"));
	if (!id)
		return ph_error_new("task %zu of the specification has no \"id\"",
		                    flow->graph->fragments.count);
	struct ph_error *err = index_add_fragment(flow->ids, id, flow->graph);
	vec_last(&flow->graph->fragments).seconds = -1; // until its execution is found
	return err;
}

static struct ph_error *find_machine(struct workflow *flow, const char *name, uint32_t *ret)
{
	if (!name || index_find(flow->machines, name, ret))
		return NULL;
	if (flow->graph->nodes == MOST_NODES)
		return ph_error_new("there are more than %d machines", MOST_NODES);
	index_put(flow->machines, name, *ret = flow->graph->nodes++);
	return NULL;
}

static struct ph_error *read_machine(struct workflow *flow, const json_t *machine)
{
	struct graph *graph = flow->graph;
	const char *name = json_string_value(member(machine, "nodeName"));
	uint32_t node, cores = 1;
	struct ph_error *err =
		find_machine(flow, name, &node)
			?: member_node(member(machine, "cpu"), "coreCount", name, MOST_NODES, &cores);
	if (!err && graph->core_counts.count < graph->nodes)
		vec_push(&graph->core_counts, ph_max(cores, 1));
	return err;
}

static struct ph_error *find_task(const struct workflow *flow, const json_t *value, const char *owner,
                                  const char *list, uint32_t *ret)
{
	char *id = id_text(value);
	struct ph_error *err = NULL;
	if (!index_find(flow->ids, id, ret))
		err = ph_error_new("\"%s\" has \"%s\" among its %s, and no task has that id", owner, id ?: "",
		                   list);
	free(id);
	return err;
}

static struct ph_error *read_execution(struct workflow *flow, const json_t *task)
{
	uint32_t index;
	struct ph_error *err = find_task(flow, member(task, "id"), "execution", "tasks", &index);
	if (err)
		return err;
	struct fragment *fragment = &flow->graph->fragments.items[index];
	if (fragment->seconds >= 0)
		return ph_error_new("task \"%s\" is in the execution twice", fragment->id);
	const char *machine = json_string_value(json_array_get(member(task, "machines"), 0));
	flow->unplaced_tasks += !machine;
	fragment->name = ph_strdup(json_string_value(member(member(task, "command"), "program")));
	return member_seconds(task, "runtimeInSeconds", fragment)
	               ?: find_machine(flow, machine, &fragment->node);
}

static struct ph_error *read_file(struct workflow *flow, const json_t *json)
{
	char *id = id_text(member(json, "id"));
	if (!id)
		return ph_error_new("file %zu of the specification has no \"id\"", flow->files.count);
	index_put(flow->file_ids, id, flow->files.count);
	struct file *file = vec_push(&flow->files, (struct file){ 0 });
	struct ph_error *err = member_real(json, "sizeInBytes", id, MOST_BYTES, &file->bytes);
	free(id);
	return err;
}

static struct file *find_file(struct workflow *flow, const json_t *value)
{
	char *id = id_text(value);
	uint32_t index;
	bool found = index_find(flow->file_ids, id, &index);
	free(id);
	flow->unknown_sizes += !found;
	return found ? &flow->files.items[index] : NULL;
}

static uint64_t pair_key(uint32_t from, uint32_t to)
{
	return (uint64_t)from << 32 | to;
}

static struct edge *find_need(const struct workflow *flow, uint32_t from, uint32_t to)
{
	uintptr_t number = (uintptr_t)u64_map_get(&flow->needs, pair_key(from, to));
	return number ? &flow->graph->needs.items[number - 1] : NULL;
}

static void add_need(struct workflow *flow, uint32_t from, uint32_t to)
{
	if (find_need(flow, from, to))
		return;
	vec_push(&flow->graph->needs, (struct edge){ from, to, 0 });
	u64_map_put(&flow->needs, pair_key(from, to), (void *)flow->graph->needs.count);
}

static struct ph_error *read_relatives(struct workflow *flow, uint32_t task, bool parents)
{
	const char *key = parents ? "parents" : "children", *id = flow->graph->fragments.items[task].id;
	json_t *list = NULL;
	struct ph_error *err = member_list(json_array_get(flow->tasks, task), key, id, &list);
	for (size_t at = 0; !err && at < json_array_size(list); at++) {
		uint32_t other;
		if (!(err = find_task(flow, json_array_get(list, at), id, key, &other)))
			add_need(flow, parents ? other : task, parents ? task : other);
	}
	return err;
}

static void add_input(struct workflow *flow, struct file *file, uint32_t task)
{
	if (file->last_reader == task + 1)
		return;
	file->last_reader = task + 1;
	vec_each(writer, &file->writers) {
		struct edge *need = find_need(flow, *writer, task);
		if (need)
			need->bytes += file->bytes;
	}
}

static struct ph_error *read_files_of(struct workflow *flow, uint32_t task, bool inputs)
{
	json_t *list = NULL;
	struct ph_error *err =
		member_list(json_array_get(flow->tasks, task), inputs ? "inputFiles" : "outputFiles",
	                    flow->graph->fragments.items[task].id, &list);
	for (size_t at = 0; at < json_array_size(list); at++) {
		struct file *file = find_file(flow, json_array_get(list, at));
		if (file && inputs)
			add_input(flow, file, task);
		else if (file && (!file->writers.count || vec_last(&file->writers) != task))
			vec_push(&file->writers, task);
	}
	return err;
}

static struct ph_error *read_each(struct workflow *flow, const json_t *parent, const char *key,
                                  struct ph_error *(*read)(struct workflow *, const json_t *))
{
	json_t *list = NULL;
	struct ph_error *err = member_list(parent, key, NULL, &list);
	for (size_t at = 0; !err && at < json_array_size(list); at++)
		err = read(flow, json_array_get(list, at));
	return err;
}

static struct ph_error *connect_tasks(struct workflow *flow)
{
	struct graph *graph = flow->graph;
	struct ph_error *err = NULL;
	vec_each(fragment, &graph->fragments)
		if (fragment->seconds < 0)
			return ph_error_hint(
				ph_error_new("task \"%s\" is not in workflow.execution", fragment->id),
				"balance needs each task's \"runtimeInSeconds\"");
	for (uint32_t task = 0; !err && task < graph->fragments.count; task++)
		err = read_relatives(flow, task, true) ?: read_relatives(flow, task, false) ?: read_files_of(flow, task, false);
	for (uint32_t task = 0; !err && task < graph->fragments.count; task++)
		err = read_files_of(flow, task, true);
	if (flow->unknown_sizes)
		vec_push(&graph->warnings,
		         ph_format("files that \"files\" does not list count as empty (uses: %zu)",
		                   flow->unknown_sizes));
	return err;
}

static struct ph_error *read_executions(struct workflow *flow, const json_t *execution)
{
	struct graph *graph = flow->graph;
	struct ph_error *err = read_each(flow, execution, "machines", read_machine);
	uint32_t listed = graph->nodes;
	err = err ?: read_each(flow, execution, "tasks", read_execution);
	const char *name;
	json_t *node;
	json_object_foreach(flow->machines, name, node)
	{
		if (listed && json_integer_value(node) == listed)
			vec_push(&graph->warnings, ph_format("machines that are not listed, such as \"%s\", "
			                                     "count as further nodes",
			                                     name));
	}
	if (flow->unplaced_tasks && graph->nodes > 1)
		vec_push(&graph->warnings,
		         ph_format("tasks that name no machine count as node 0's (tasks: %zu)",
		                   flow->unplaced_tasks));
	return err;
}

struct ph_error *read_workflow(const json_t *root, struct graph *graph)
{
	json_t *specification = member(member(root, "workflow"), "specification");
	json_t *execution = member(member(root, "workflow"), "execution");
	if (!specification)
		return ph_error_hint(
			ph_error_new("there is no workflow.specification; the schema version is %s",
		                     json_string_value(member(root, "schemaVersion")) ?: "not given"),
			"convert the file to WfFormat 1.5");
	struct workflow flow = { graph, member(specification, "tasks"), .ids = json_object(),
		                 .machines = json_object(), .file_ids = json_object() };
	graph->format = FORMAT_WORKFLOW;
	struct ph_error *err = read_each(&flow, specification, "tasks", read_task);
	err = err ?: read_each(&flow, specification, "files", read_file);
	err = err ?: read_executions(&flow, execution) ?: connect_tasks(&flow);
	vec_each(file, &flow.files)
		vec_free(&file->writers);
	vec_free(&flow.files);
	u64_map_free(&flow.needs, NULL);
	json_decref(flow.ids);
	json_decref(flow.machines);
	json_decref(flow.file_ids);
	return err;
}

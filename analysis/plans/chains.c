// Finds consecutive loops of which each reads what the one before wrote, and which of them could be fused.
// The run's objects show the joints, also across functions. Without them, the source's names do within one.
#include "analysis/plans/planner.h"

static bool is_filter(const struct loop_finding *loop)
{
	return loop->farm.appends && loop->farm.skeleton != SKELETON_MAP;
}

static bool are_in_one_function(const struct loop_finding *a, const struct loop_finding *b)
{
	return a->about.place.function == b->about.place.function &&
	       a->about.place.file == b->about.place.file;
}

static bool reads_elementwise(const struct loop_finding *loop, const struct use *use)
{
	const struct loop_shape *shape = shape_of(loop);
	if (!shape) // copy_if reads what it keeps twice
		return loop->about.via && use->reads <= loop->about.iterations << is_filter(loop);
	bool is_sure = !shape->has_more_arrays, is_read = false;
	for (const struct array_read *read = shape->arrays; read < shape->arrays + shape->array_count;
	     read++) {
		if (use->read_lines && !(read->lines & use->read_lines))
			continue;
		if (is_named(use->object->about.name, read->name))
			return read->is_elementwise;
		is_sure &= read->is_elementwise;
		is_read = true;
	}
	return is_sure && is_read;
}

/** How one loop reads what another writes. */
struct flow {
	struct link link; // the largest; without a name if there is none
	bool is_elementwise;
};

static bool is_changed_between(const struct object_finding *object, const struct loop_finding *first,
                               const struct loop_finding *second)
{
	vec_each(line, &object->lines) {
		const struct amount *actions = line->work.actions;
		bool is_between = are_in_one_function(first, second) &&
		                  is_on_lines(first, &line->place,
		                              ph_max(first->about.last_line, first->about.place.line) + 1,
		                              second->about.place.line - 1);
		if (is_between ? line->in_phases[true] || actions[ACTION_INSERT].times ||
		                         actions[ACTION_DELETE].times || actions[ACTION_SORT].times ||
		                         actions[ACTION_REVERSE].times
		               : !are_in_one_function(first, second) &&
		                         (actions[ACTION_SORT].times || actions[ACTION_REVERSE].times))
			return true;
	}
	return false;
}

static void add_object_flows(const struct planner *planner, const struct loop_finding *writer,
                             const struct loop_finding *reader, struct flow *flow)
{
	vec_each(write, &notes_of(planner, writer)->uses) {
		const struct use *read = use_of(notes_of(planner, reader), write->object);
		if (!write->writes || !read || !read->reads)
			continue;
		double bytes = (double)write->writes * (double)write->object->about.element_size;
		flow->is_elementwise &=
			reads_elementwise(reader, read) && !is_changed_between(write->object, writer, reader);
		if (bytes > flow->link.bytes)
			flow->link = (struct link){ write->object->about.name, bytes };
	}
}

static void add_named_flows(const struct loop_finding *writer, const struct loop_finding *reader,
                            struct flow *flow)
{
	const struct loop_shape *shape = shape_of(reader);
	if (!shape || !shape_of(writer) || !are_in_one_function(writer, reader))
		return;
	vec_each(written, &writer->source->written)
		for (const struct array_read *read = shape->arrays; read < shape->arrays + shape->array_count;
		     read++) {
			if (written->form == WRITTEN_SCALAR || read->name != written->name)
				continue;
			flow->is_elementwise &= read->is_elementwise;
			if (!flow->link.name)
				flow->link = (struct link){ read->name, (double)writer->about.bytes_written };
		}
}

static struct flow flow_between(const struct planner *planner, const struct loop_finding *writer,
                                const struct loop_finding *reader)
{
	struct flow flow = { .is_elementwise = true };
	add_object_flows(planner, writer, reader, &flow);
	add_named_flows(writer, reader, &flow);
	return flow;
}

static bool is_among(const char *name, const char *needs)
{
	bool is_found = false;
	char *copy = ph_strdup(needs), *rest = copy;
	for (const char *need; !is_found && (need = strtok_r(rest, " ", &rest));)
		is_found = is_named(name, need) || is_named(need, name);
	free(copy);
	return is_found;
}

// Names mean the same only within one function. Elsewhere, any scalar that is handed on may be needed.
static bool may_need(const struct loop_finding *reader, const struct loop_finding *writer,
                     const struct written *written)
{
	const struct loop_shape *shape = shape_of(reader);
	if (shape && are_in_one_function(writer, reader))
		return !shape->needs || is_among(written->name, shape->needs);
	return written->form == WRITTEN_SCALAR && written->read_later &&
	       written->name != shape_of(writer)->append.cursor;
}

static bool needs_finished(const struct loop_finding *reader, const struct loop_finding *writer)
{
	if (shape_of(reader) && shape_of(reader)->needs_count && is_filter(writer))
		return true;
	if (!shape_of(writer))
		return false;
	vec_each(written, &writer->source->written)
		if (written->role != ROLE_COUNTER && may_need(reader, writer, written))
			return true;
	return false;
}

static double most_writes(const struct planner *planner, const struct loop_finding *loop)
{
	uint64_t most = 0;
	vec_each(use, &notes_of(planner, loop)->uses)
		most = ph_max(most, use->writes);
	return (double)most;
}

static bool has_reduction(const struct loop_finding *loop)
{
	vec_each(variable, &loop->variables)
		if (variable->sharing == SHARING_REDUCTION)
			return true;
	return false;
}

// Fused, they take turns on each element, so neither may need another element of the other's.
static bool can_fuse(const struct planner *planner, const struct pipeline *pipeline, unsigned early,
                     unsigned late)
{
	const struct loop_finding *first = pipeline->loops[early], *second = pipeline->loops[late];
	struct flow forward = flow_between(planner, first, second),
		    backward = flow_between(planner, second, first);
	bool is_renumbered = false;
	for (unsigned at = early + 1; at < late; at++)
		is_renumbered |= is_filter(pipeline->loops[at]);
	if (has_reduction(first) || (shape_of(first) && shape_of(first)->scatters))
		return false;
	if (backward.link.name && (!backward.is_elementwise || is_renumbered || is_filter(first) ||
	                           second->farm.appends || (shape_of(second) && shape_of(second)->scatters)))
		return false;
	return !forward.link.name || (forward.is_elementwise && !is_renumbered);
}

static bool feeds(const struct planner *planner, const struct loop_finding *first,
                  const struct loop_finding *second)
{
	enum skeleton skeleton = first->farm.skeleton;
	return skeleton != SKELETON_FOLD && skeleton != SKELETON_FOLDMAP &&
	       first->about.entries == second->about.entries &&
	       flow_between(planner, first, second).link.name;
}

static void finish_chain(const struct planner *planner, struct chain *chain)
{
	struct pipeline *pipeline = &chain->pipeline;
	for (unsigned at = 0; pipeline->loop_count > 1 && at < pipeline->loop_count; at++) {
		const struct loop_finding *loop = pipeline->loops[at],
					  *next = at + 1 < pipeline->loop_count ? pipeline->loops[at + 1]
		                                                                : NULL;
		pipeline->seconds += loop->farm.seconds;
		chain->writes[at] = most_writes(planner, loop);
		if (next)
			chain->links[at] = flow_between(planner, loop, next).link;
		for (unsigned early = 0; early < at; early++)
			chain->conflicts[at] |= !can_fuse(planner, pipeline, early, at) << early;
	}
	if (pipeline->loop_count > 1) {
		rewrite_chain(planner->plan, chain);
		vec_push(&planner->plan->pipelines, *pipeline);
	}
	*chain = (struct chain){ 0 };
}

// A later stage can start early only if it takes the elements in the order that they come.
static bool continues(const struct planner *planner, const struct pipeline *pipeline,
                      const struct loop_finding *loop)
{
	const struct loop_finding *last =
		pipeline->loop_count ? pipeline->loops[pipeline->loop_count - 1] : NULL;
	for (unsigned at = 0; at < pipeline->loop_count; at++)
		if (needs_finished(loop, pipeline->loops[at]))
			return false;
	return last && pipeline->loop_count < MOST_STAGES && feeds(planner, last, loop) &&
	       flow_between(planner, last, loop).is_elementwise &&
	       !(shape_of(last) && shape_of(last)->scatters);
}

void find_chains(struct planner *planner)
{
	for (size_t parent = 0; parent <= planner->loops->loops.count; parent++) {
		struct chain chain = { 0 };
		vec_each(each, &planner->notes[parent].children) {
			const struct loop_finding *loop = *each;
			bool is_stage = loop->farm.skeleton && loop->farm.skeleton < SKELETON_PIPELINE &&
			                !loop->farm.is_threaded && loop->about.iterations;
			if (!is_stage || !continues(planner, &chain.pipeline, loop))
				finish_chain(planner, &chain);
			if (is_stage)
				chain.pipeline.loops[chain.pipeline.loop_count++] = loop;
		}
		finish_chain(planner, &chain);
	}
}

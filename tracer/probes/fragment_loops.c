#include "tracer/probes/fragment_loops.h"

static bool holds_work(const struct fragment_loops *loops, struct loop_map *map,
                       const struct machine_loop *loop)
{
	machine_loop_each_step(step, map, loop)
	{
		if (insn_is_call(&loop_step_code(step)->insn) ||
		    u64_map_get(&loops->named, (uintptr_t)step->loop))
			return true;
	}
	return false;
}

static struct loop_marker *marker_at(struct fragment_loops *loops, struct loop_host *host, uint32_t block)
{
	const struct routine *routine = &host->map->routine;
	ph_addr address =
		host->placed.bias + routine->steps.items[routine->blocks.items[block].first].insn.address;
	struct loop_marker *marker = u64_map_get(&loops->markers, address);
	if (!marker) {
		u64_map_put(&loops->markers, address, marker = ph_new(struct loop_marker));
		*marker = (struct loop_marker){ .host = host, .address = address, .block = block };
	}
	return marker;
}

static void add_markers(struct fragment_loops *loops, struct loop_host *host, struct fragment_loop *loop)
{
	const struct routine *routine = &host->map->routine;
	const struct cycle *cycle = &routine->loops.items[loop->machine->index];
	marker_at(loops, host, cycle->header)->header_of = loop;
	vec_each(block, &cycle->blocks)
		vec_each(next, &routine->blocks.items[*block].successors)
			if (!loop_holds(routine, loop->machine->index, *next))
				marker_at(loops, host, *next);
}

const struct loop_host *loop_host_of(struct fragment_loops *loops, const struct probe_context *context)
{
	const struct function *function = context->plan->function;
	struct loop_host *host = u64_map_get(&loops->hosts, (uintptr_t)function);
	if (host)
		return host;
	u64_map_put(&loops->hosts, (uintptr_t)function, host = ph_new(struct loop_host));
	struct loop_map *map = loop_map_of(context->space, &context->code, function);
	for (size_t at = 0; map && at < map->routine.loops.count; at++) {
		const struct machine_loop *machine = &map->machines[at];
		if (machine->source && holds_work(loops, map, machine))
			vec_push(&host->loops,
			         (struct fragment_loop){ host, machine,
			                                 u64_map_get(&loops->named, (uintptr_t)machine),
			                                 NULL });
	}
	if (!map || !host->loops.count)
		return host;
	host->map = map;
	host->placed = context->code.placed;
	vec_each(loop, &host->loops)
		add_markers(loops, host, loop);
	return host;
}

static void host_destroy(void *host)
{
	struct loop_host *self = host;
	vec_each(loop, &self->loops)
		free(loop->progress);
	vec_free(&self->loops);
	free(self);
}

void fragment_loops_free(struct fragment_loops *loops)
{
	u64_map_free(&loops->named, NULL);
	u64_map_free(&loops->hosts, host_destroy);
	u64_map_free(&loops->markers, free);
}

// Accesses that miss the fast path: the first from a site, those that cross objects, and ranges.
#include "tracer/containers/lists.h"
#include "tracer/reader/records.h"

void probe_choose_site(struct traced_thread *thread, struct probe *probe)
{
	struct site_key site = probe_site(thread, probe);
	probe->known = emitter_find_site(&thread->process->trace->emitter, &site);
	probe->site = probe->known->id;
	probe->node_site = 0;
	probe->is_users = site.point->is_users;
	probe->site_context = thread->contexts[probe->is_users];
	probe->watched =
		(action_of(&site) != ACTION_NONE && action_of(&site) != ACTION_CONSTRUCT) * WATCH_EDITS |
		(site.direction == DIRECTION_WRITE && !site.operation) * WATCH_WRITES;
}

static void access_span(struct traced_thread *thread, const struct probe *probe, struct span span)
{
	struct site_key site = probe_site(thread, probe);
	storage_access_range(thread, span, &site);
}

/** A store to adjacent small members may begin outside an array and end in it. */
static void access_outside(struct traced_thread *thread, const struct probe *probe, ph_addr address)
{
	struct traced_process *process = thread->process;
	uint64_t page = address & -(uint64_t)REGION_PAGE_BYTES;
	if (!region_map_slot(&process->regions, address)->free_end &&
	    !address_space_image_at(&process->space, page) &&
	    !address_space_image_at(&process->space, page + REGION_PAGE_BYTES - 1))
		region_map_note_explored(&process->regions, address);
	if (probe->size > 1 && region_map_first_in(&process->regions, address, address + probe->size))
		access_span(thread, probe, (struct span){ address, probe->size });
}

static bool access_located(struct traced_thread *thread, struct probe *probe, struct region *region,
                           ph_addr address)
{
	struct emitter *emitter = &thread->process->trace->emitter;
	struct access access;
	if (!region->adapter->locate || probe->watched & WATCH_EDITS || !(probe->counts || thread->inside) ||
	    !region->adapter->locate(region, (struct span){ address, probe->size }, probe->direction,
	                             &access))
		return false;
	if (region->adapter->counts_by_node && !probe->node_site) {
		struct site_key site = probe_site(thread, probe);
		site.size = 1;
		probe->node_site = emit_site(emitter, &site);
	}
	access.site = region->adapter->counts_by_node ? probe->node_site : probe->site;
	emit_access(emitter, access);
	return true;
}

static void access_by_adapter(struct traced_thread *thread, const struct probe *probe, struct region *region,
                              ph_addr address)
{
	struct list_access access = {
		thread->process, thread, region, { address, probe->size }, probe->known->key
	};
	access.site.counts = probe->counts || thread->inside;
	region->adapter->access(&access);
}

void probe_access_slowly(struct traced_thread *thread, struct probe *probe, ph_addr address)
{
	struct traced_process *process = thread->process;
	if (region_map_knows_vacant(&process->regions, address, probe->size))
		return;
	struct region *region = region_map_find(&process->regions, address) ?: storage_find(process, address);
	if (!region) {
		access_outside(thread, probe, address);
		return;
	}
	if (region_holds(region, address, probe->size))
		probe_access_in(thread, probe, region, address);
	else
		access_span(thread, probe, (struct span){ address, probe->size });
}

void probe_access_in(struct traced_thread *thread, struct probe *probe, struct region *region,
                     ph_addr address)
{
	struct traced_process *process = thread->process;
	probe->region = region;
	if (!region->object)
		return;
	if (!probe_site_is_current(thread, probe))
		probe_choose_site(thread, probe);
	const struct pool_head *pool = region_counting_pool(region, probe->watched);
	probe->has_kept_order |= !pool;
	if (pool) {
		if (probe->counts || thread->inside)
			emit_counted(&process->trace->emitter, pool, probe->site, 1);
	} else if (region->adapter && (probe->watched & region->watched ||
	                               !region_holds_plainly(region, address, probe->size))) {
		if (!access_located(thread, probe, region, address))
			access_by_adapter(thread, probe, region, address);
	} else if (probe->counts || thread->inside) {
		storage_announce(process, region, probe->size);
		emit_access(&process->trace->emitter,
		            (struct access){ region->instance, probe->site, address - region->begin });
	}
}

void probe_access_shaped(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	struct span spans[OPERAND_MAX_SPANS];
	for (size_t at = 0, count = probe_shaped_spans(probe, words, thread->fs_base, spans); at < count;
	     at++)
		if (spans[at].size == probe->size)
			probe_access(thread, &thread->process->trace->emitter, probe, spans[at].address);
		else
			access_span(thread, probe, spans[at]);
}

void probe_access_repeated(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	access_span(thread, probe, probe_repeated_span(probe, words));
}

void thread_access_via(struct traced_thread *thread, const char *via, bool copies, enum direction direction,
                       struct span span)
{
	struct site_key site = thread_site(thread, NULL, via, 0, direction);
	if (copies && !site.call)
		site.operation = OPERATION_COPY;
	storage_access_range(thread, span, &site);
}

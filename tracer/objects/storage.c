// Keeps the region map, and the births and deaths that go with it.
#include "tracer/objects/adapter.h"

static const uint64_t ADDRESS_LIMIT = UINT64_C(1) << 56;

static bool is_plausible(struct span span)
{
	return span.size && span.address < ADDRESS_LIMIT && span.size < ADDRESS_LIMIT >> 8;
}

void storage_remove(struct traced_process *process, struct region *region)
{
	if (!region->is_pooled)
		emitter_release_region(&process->trace->emitter, region);
	if (region->adapter && region->adapter->ending)
		region->adapter->ending(process, region);
	emit_death(&process->trace->emitter, region);
	region_map_remove(&process->regions, region);
}

void storage_clear(struct traced_process *process, struct span span)
{
	uint64_t end = span.address + span.size;
	for (struct region *region; (region = region_map_first_in(&process->regions, span.address, end));) {
		span.address = region->begin + region->size;
		storage_remove(process, region);
	}
}

void storage_give_object(struct traced_process *process, struct region *region, struct traced_object *object)
{
	struct span *reach = &process->reach;
	region->object = object;
	if (!object || reach->size == UINT64_MAX)
		return;
	uint64_t begin = region->begin - ph_min(region->begin, REACH_MARGIN),
		 end = region->begin + region->size;
	if (reach->size) {
		begin = ph_min(begin, reach->address);
		end = ph_max(end, reach->address + reach->size);
	}
	*reach = (struct span){ begin, end - begin };
}

struct region *storage_add(struct traced_process *process, struct span span, enum storage storage,
                           struct traced_object *object, uint64_t owner)
{
	if (!is_plausible(span))
		return NULL;
	storage_clear(process, span);
	struct region region = { .begin = span.address,
		                 .size = span.size,
		                 .instance = object ? INSTANCE_UNBORN : INSTANCE_UNTRACED,
		                 .storage = storage,
		                 .owner = owner };
	storage_give_object(process, &region, object);
	return region_map_add(&process->regions, &region);
}

void storage_add_variable(struct traced_process *process, const struct variable *variable, ph_addr address,
                          uint64_t size, enum storage storage, uint64_t owner)
{
	vec_each(part, selection_parts(&process->trace->program.selection, variable))
		if (part->offset < size) {
			uint64_t room = size - part->offset;
			storage_add(process,
			            (struct span){ address + part->offset,
			                           part->size ? ph_min(part->size, room) : room },
			            storage, part->object, owner);
		}
}

static void fill_gaps(struct traced_process *process, ph_addr begin, ph_addr end)
{
	while (begin < end) {
		const struct region *next = region_map_first_in(&process->regions, begin, end);
		uint64_t gap_end = next ? next->begin : end;
		if (begin < gap_end)
			region_map_add(&process->regions, &(struct region){ .begin = begin,
			                                                    .size = gap_end - begin,
			                                                    .instance = INSTANCE_UNTRACED,
			                                                    .is_gap = true });
		begin = next ? next->begin + next->size : end;
	}
}

static void explore_static(struct traced_process *process, const struct placed_image *placed, ph_addr address)
{
	struct address_range whole = module_info(placed->image->module)->extent, extent = whole;
	const struct variable *variable =
		placed->image->own ? module_static_at(placed->image->module, address - placed->bias, &extent)
				   : NULL;
	if (variable)
		storage_add_variable(process, variable, placed->bias + variable->address,
		                     ph_max(variable->type->size, extent.end - variable->address),
		                     STORAGE_STATIC, 0);
	fill_gaps(process, placed->bias + ph_max(extent.begin, whole.begin),
	          placed->bias + ph_min(extent.end, whole.end));
}

struct region *storage_find(struct traced_process *process, ph_addr address)
{
	struct region *region = region_map_find(&process->regions, address);
	const struct placed_image *placed = region ? NULL : address_space_image_at(&process->space, address);
	if (!placed)
		return region;
	explore_static(process, placed, address);
	return region_map_find(&process->regions, address);
}

void storage_find_selected(struct traced_process *process, const struct placed_image *placed)
{
	struct address_range extent;
	vec_each(each, &process->trace->program.selection.selected) {
		const struct variable *root = (*each)->selector.root;
		if (placed->image->own && storage_of(root) == STORAGE_STATIC &&
		    module_static_at(placed->image->module, root->address, &extent))
			storage_find(process, placed->bias + root->address);
	}
}

bool storage_is_empty(struct traced_process *process, ph_addr begin, ph_addr end)
{
	return !storage_find(process, begin) && !storage_find(process, end - 1) &&
	       !region_map_first_in(&process->regions, begin, end);
}

void storage_announce(struct traced_process *process, struct region *region, uint32_t access_size)
{
	if (region->instance == INSTANCE_UNBORN)
		emit_birth(&process->trace->emitter, region, access_size);
}

void list_emit_access(const struct list_access *access, uint32_t instance, uint64_t offset, uint64_t size,
                      enum operation operation)
{
	struct emitter *emitter = &access->process->trace->emitter;
	const struct site_key *from = &access->site;
	if (!from->counts)
		return;
	struct site_key site = { from->point,     from->caller, from->via, ph_min(from->size, size),
		                 from->direction, from->call,   operation, .counts = true };
	struct access where = { instance, emit_site(emitter, &site), offset };
	struct event event;
	if (size == site.size)
		emit_access(emitter, where);
	else
		emit(emitter, EVENT_OF(event, EVENT_RANGE, range, where, size));
}

void storage_access_range(struct traced_thread *thread, struct span span, const struct site_key *site)
{
	struct traced_process *process = thread->process;
	if (!is_plausible(span) || !process_may_trace(process, span) ||
	    region_map_knows_vacant(&process->regions, span.address, span.size))
		return;
	for (uint64_t at = span.address, end = at + span.size; at < end;) {
		struct region *region = storage_find(process, at);
		if (!region && !(region = region_map_first_in(&process->regions, at, end)))
			return;
		uint64_t begin = ph_max(at, region->begin);
		at = ph_min(end, region->begin + region->size);
		struct list_access access = { thread->process, thread, region, { begin, at - begin }, *site };
		if (region->adapter) {
			region->adapter->access(&access);
		} else if (region->object && site->counts) {
			storage_announce(process, region, site->size);
			list_emit_access(&access, region->instance, begin - region->begin, at - begin,
			                 site->operation);
		}
	}
}

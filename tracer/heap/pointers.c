// -var expressions that go through pointers: what they point to becomes traced when that is seen.
#include "tracer/heap/heap.h"

static bool load(const struct selector *selector, size_t index, const struct value_place *place,
                 uint64_t *ret)
{
	int64_t offset = 0;
	if (!value_place_read(place, 0, ret, sizeof(*ret)) || !*ret ||
	    (selector->subscripts[index].count &&
	     !fortran_element_offset(selector->loaded_array[index], place, &selector->subscripts[index],
	                             &offset)))
		return false;
	*ret += offset;
	return true;
}

/** `place_ret` is that of the last pointer. */
static bool follow(const struct selector *selector, const struct frame_state *frame,
                   struct value_place *place_ret, uint64_t *ret)
{
	*place_ret = (struct value_place){ selector->root, frame, false, selector->load_at[0] };
	ph_addr address;
	if (selector->root->is_fortran && variable_address(selector->root, frame, &address))
		*place_ret =
			(struct value_place){ selector->root, frame, true, address + selector->load_at[0] };
	for (size_t at = 0; load(selector, at, place_ret, ret); at++) {
		if (at + 1 >= selector->load_count)
			return true;
		*place_ret =
			(struct value_place){ selector->root, frame, true, *ret + selector->load_at[at + 1] };
	}
	return false;
}

bool selected_pointer_value(const struct selected *selected, const struct frame_state *frame, uint64_t *ret)
{
	struct value_place place;
	return follow(&selected->selector, frame, &place, ret);
}

/** NULL unless it selects all of a Fortran array. */
static const struct type *whole_array(const struct selector *selector)
{
	return selector->size ? NULL : selector->loaded_array[selector->load_count - 1];
}

/** As selected_pointer_value for a stopped thread, where a Fortran array's bounds can be read too. */
static bool look_at(struct selected *selected, const struct frame_state *frame, uint64_t *ret)
{
	struct value_place place;
	if (!follow(&selected->selector, frame, &place, ret))
		return false;
	if (whole_array(&selected->selector))
		fortran_shape(whole_array(&selected->selector), &place, 0, &selected->shape);
	return true;
}

static void describe_shape(struct traced_process *process, const struct selected *selected, uint64_t bytes)
{
	struct traced_object *object = selected->object;
	if (!object->announced && !object->shaped_type && selected->shape.bytes == bytes)
		traced_object_set_shape(object, whole_array(&selected->selector), &selected->shape);
	else if (traced_object_note_size(object, bytes))
		emit_renamed(&process->trace->emitter, object);
}

/** Cuts `slice` out of an untraced region, and keeps the rest as it was. */
static void carve(struct traced_process *process, struct region *region, struct span slice,
                  struct traced_object *object)
{
	struct region before = *region, after = *region;
	uint64_t end = region->begin + region->size;
	slice.size = ph_min(slice.size, end - slice.address);
	storage_add(process, slice, before.storage, object, before.owner);
	before.size = slice.address - before.begin;
	after.begin = slice.address + slice.size;
	after.size = end - after.begin;
	if (before.size)
		region_map_add(&process->regions, &before);
	if (after.size)
		region_map_add(&process->regions, &after);
}

void selected_pointer_bind(struct traced_process *process, const struct selected *selected, ph_addr pointer)
{
	struct span slice = { pointer + selected->selector.offset, selected->selector.size };
	struct region *region = storage_find(process, slice.address);
	if ((region && region->object) || selector_is_container(&selected->selector))
		return;
	if (region && slice.size) {
		carve(process, region, slice, selected->object);
	} else if (region && !region->is_gap) {
		storage_give_object(process, region, selected->object);
		region->instance = INSTANCE_UNBORN;
		describe_shape(process, selected, region->size);
	} else if (slice.size && storage_is_empty(process, slice.address, slice.address + slice.size)) {
		storage_add(process, slice, STORAGE_HEAP, selected->object, 0);
	}
}

static void visit_static_root(struct traced_thread *thread, struct selected *selected,
                              selected_pointer_visitor *visit, void *context)
{
	struct address_space *space = &thread->process->space;
	uint64_t pointer;
	vec_each(placed, &space->images) {
		struct frame_state frame = { .bias = placed->bias,
			                     .tls_block = tls_block_of(thread, placed->image),
			                     .read_memory = address_space_peek,
			                     .context = space };
		if (placed->image->module == selected->selector.root->module &&
		    look_at(selected, &frame, &pointer))
			visit(context, selected, pointer);
	}
}

void selected_pointers_visit(struct traced_thread *thread, const stack_frames *frames,
                             selected_pointer_visitor *visit, void *context)
{
	uint64_t pointer;
	vec_each(each, &thread->process->trace->program.selection.selected) {
		const struct selector *selector = &(*each)->selector;
		if (!selector->load_count)
			continue;
		if (selector->root->storage != VARIABLE_LOCAL)
			visit_static_root(thread, *each, visit, context);
		vec_each(frame, frames) {
			if (!frame->plan || frame->plan->function != selector->function ||
			    !variable_in_scope(selector->root, frame->state.pc))
				continue;
			struct frame_state state = stack_frame_state_for(frame, selector->root);
			if (look_at(*each, &state, &pointer))
				visit(context, *each, pointer);
		}
	}
}

/** Between an allocation and the stores of its bounds, a descriptor still has those of an earlier array. */
static bool has_stale_bounds(struct traced_process *process, const struct selector *selector,
                             const struct frame_state *frame)
{
	const struct type *array = selector->loaded_array[selector->load_count - 1];
	struct value_place place;
	struct run_shape shape;
	uint64_t pointer;
	if (!array || !array->is_allocatable || !selector->has_subscripts ||
	    !follow(selector, frame, &place, &pointer) ||
	    !value_place_read(&place, 0, &pointer, sizeof(pointer)))
		return false;
	struct heap_block block = heap_block_at(process, pointer);
	return block.context && !fortran_shape(array, &place, block.size, &shape);
}

void selected_pointers_look(struct traced_thread *thread, const variable_probes *probes, uint64_t bias,
                            const struct user_regs_struct *regs)
{
	struct frame_state frame = { .pc = regs->rip - bias,
		                     .bias = bias,
		                     .known_gprs = UINT16_MAX,
		                     .read_memory = address_space_peek,
		                     .context = &thread->process->space };
	regs_to_gprs(regs, frame.gprs);
	uint64_t pointer;
	vec_each(probe, probes)
		if (probe->pointer && variable_probe_needs_stop(probe) &&
		    !has_stale_bounds(thread->process, &probe->pointer->selector, &frame) &&
		    look_at((struct selected *)probe->pointer, &frame, &pointer))
			selected_pointer_bind(thread->process, probe->pointer, pointer);
}

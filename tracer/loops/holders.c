// Says what an address is to the user, and whether its storage outlives an iteration.
#include "tracer/heap/heap.h"
#include "tracer/loops/tracker.h"
#include "tracer/program/sharing.h"

enum { UNNAMED_BYTES = 8, BLOCK_ALIGNMENT = 16, MAX_BLOCK_SEARCH = 64, STACK_ARGUMENT_BYTES = 512 };

/** A mangled one would not help. */
static const char *callee_name(const struct loop_site *site)
{
	return site->callee && *site->callee != '_' ? site->callee : NULL;
}

static void blame_callee(struct holder *holder, const struct loop_site *site)
{
	holder->medium = site->calls_stream ? MEDIUM_IO : MEDIUM_LIBRARY;
	holder->is = (struct storage_name){ .name = callee_name(site) };
	holder->type = NULL;
}

/** Whatever else has its slot is dead in the loop. A scalar or a callee's result may just be another's name.
 */
static bool is_object_of_body(const struct source_loop *loop, const struct variable *variable)
{
	return (variable->type->kind == TYPE_STRUCT || variable->type->kind == TYPE_ARRAY) &&
	       variable->inline_depth == loop->inline_depth &&
	       source_loop_has_in_body(loop, &variable->place);
}

/** `frame` is a level that knows the frame of `level`, or of a caller. Blocks of a function share slots. */
static bool find_in_frame(const struct level *level, const struct level *frame, ph_addr address,
                          struct holder *holder)
{
	bool is_own = level->cfa == frame->cfa;
	enum lifetime best = LIFETIME_APART;
	vec_each(framed, &frame->source->map->variables) {
		const struct variable *variable = framed->variable;
		struct span span = { (framed->at.is_from_sp ? frame->sp : frame->cfa) + framed->at.bytes,
			             framed->size };
		enum lifetime lifetime =
			address - span.address < span.size
				? source_loop_lifetime((is_own ? level : frame)->source, variable)
				: LIFETIME_APART;
		bool owns_slot = is_own && lifetime == LIFETIME_ITERATION &&
		                 is_object_of_body(level->source, variable);
		if (lifetime > best || owns_slot) {
			best = lifetime;
			*holder = holder_of_variable(variable, span, MEDIUM_STACK);
			holder->is_fresh = lifetime == LIFETIME_ITERATION && is_own;
		}
		if (owns_slot)
			break;
	}
	return best;
}

static struct holder holder_of_region(const struct region *region, enum medium medium)
{
	return (struct holder){ { region->begin, region->size },
		                medium,
		                .is = { region->object, .declared = region->object->about.place } };
}

/** An array that is dead throughout the loop keeps its region, though temporaries now have its slot. */
static bool is_of_dead_variable(const struct level *level, const struct region *region)
{
	const struct source_place *declared = &region->object->about.place;
	if (!level || region->begin >= level->cfa)
		return false;
	vec_each(framed, &level->source->map->variables) {
		const struct variable *variable = framed->variable;
		ph_addr begin = (framed->at.is_from_sp ? level->sp : level->cfa) + framed->at.bytes;
		if (variable->place.line == declared->line && region->begin - begin < framed->size)
			return source_loop_lifetime(level->source, variable) == LIFETIME_APART;
	}
	return false;
}

static void find_on_stack(struct tracker *tracker, const struct level *level, const struct region *region,
                          ph_addr address, struct holder *holder)
{
	holder->medium = MEDIUM_STACK;
	for (const struct level *frame = level; frame && frame >= tracker->levels; frame--)
		if (frame->cfa && address < frame->cfa + STACK_ARGUMENT_BYTES &&
		    find_in_frame(level, frame, address, holder))
			break;
	if (region && region->object && !holder->is_fresh && !is_of_dead_variable(level, region)) {
		*holder = holder_of_region(region, MEDIUM_STACK);
		holder->is_fresh = level && source_loop_has_in_body(level->source, &holder->is.declared) &&
		                   address < (level->cfa ?: UINT64_MAX);
	}
	holder->is_temporary = level && !holder_name(holder) && address < level->cfa;
}

static void find_static(const struct placed_image *placed, ph_addr address, const struct loop_site *site,
                        struct holder *holder)
{
	struct address_range extent;
	const struct variable *variable =
		placed->image->own ? module_static_at(placed->image->module, address - placed->bias, &extent)
				   : NULL;
	holder->medium = MEDIUM_STATIC;
	if (variable)
		*holder = holder_of_variable(
			variable, (struct span){ placed->bias + extent.begin, extent.end - extent.begin },
			MEDIUM_STATIC);
	else if (!placed->image->own || site->callee)
		blame_callee(holder, site);
	if (variable && extent.begin != variable->address)
		holder->type = NULL;
}

struct holder holder_at(struct tracker *tracker, const struct level *level, ph_addr address, uint16_t site)
{
	struct traced_process *process = tracker->thread->process;
	const struct loop_site *about = &tracker->survey->sites.items[site];
	struct holder holder = { .span = { address & -(uint64_t)UNNAMED_BYTES, UNNAMED_BYTES },
		                 .medium = MEDIUM_HEAP };
	if (!address)
		return (struct holder){ .span = { 0, 1 },
			                .medium = MEDIUM_IO,
			                .is.name = callee_name(about) };
	const struct region *region = storage_find(process, address);
	bool is_loose = region && region->object && region->object->is_loose;
	const struct placed_image *placed = address_space_image_at(&process->space, address);
	if (region && region->object && !is_loose && region->storage != STORAGE_STACK) {
		holder = holder_of_region(region,
		                          region->storage == STORAGE_HEAP ? MEDIUM_HEAP : MEDIUM_STATIC);
		holder.is.is_thread_local = region->storage == STORAGE_THREAD;
		return holder;
	}
	if (thread_state_holder(tracker->thread, address, about, &holder))
		return holder;
	if (address - tracker->stack.address < tracker->stack.size)
		find_on_stack(tracker, level, region, address, &holder);
	else if (placed)
		find_static(placed, address, about, &holder);
	else if (region && !is_loose)
		holder.span = (struct span){ region->begin, region->size };
	if (!holder.is_fresh && !holder.is.object &&
	    (!holder.is.name || strncmp(about->callee ?: "", "_Z", 2) == 0) && about->calls_stream)
		blame_callee(&holder, about);
	return holder;
}

/** A struct's arrays are regions, so only its other members are stepped through. */
static struct heap_block block_around(struct traced_process *process, ph_addr address)
{
	uint64_t at = address;
	for (int steps = 0; steps < MAX_BLOCK_SEARCH; steps++, at--) {
		const struct region *region = region_map_find(&process->regions, at);
		at = (region ? region->begin : at) & -(uint64_t)BLOCK_ALIGNMENT;
		struct heap_block block = heap_block_at(process, at);
		if (block.address)
			return address - block.address < block.size ? block : (struct heap_block){ 0 };
	}
	return (struct heap_block){ 0 };
}

static void find_origin(struct traced_process *process, ph_addr address, struct holder *holder)
{
	struct heap_block block = block_around(process, address);
	if (!block.context || block.context->is_librarys)
		return;
	const struct heap_context *lender = heap_context_lender(block.context);
	const struct heap_objects *objects =
		block.context->examined ? &block.context->objects : &lender->objects;
	if (lender->point->is_users)
		holder->is.declared = lender->point->place;
	if (holder->is.object || !objects->whole)
		return;
	holder->span = (struct span){ block.address, block.size };
	holder->type = objects->element;
	holder->is.object = objects->whole;
	holder->is.is_pointer = true;
}

/** The nodes of a list share theirs, and finding each one's block would be slow. */
static void recall_origin(struct tracker *tracker, ph_addr address, struct holder *holder)
{
	uintptr_t object = (uintptr_t)holder->is.object;
	const struct source_place *known = u64_map_get(&tracker->survey->origins, object);
	if (known) {
		holder->is.declared = *known;
		return;
	}
	find_origin(tracker->thread->process, address, holder);
	if (object)
		u64_map_put(&tracker->survey->origins, object,
		            ph_memdup(&holder->is.declared, sizeof(*known)));
}

struct holder holder_in_detail(struct tracker *tracker, const struct level *level, struct span bytes,
                               uint16_t site)
{
	struct traced_process *process = tracker->thread->process;
	struct holder holder = holder_at(tracker, level, bytes.address, site);
	if (holder.medium == MEDIUM_HEAP)
		recall_origin(tracker, bytes.address, &holder);
	if (holder.type)
		holder.is.member = member_at(&process->trace->program, holder.type,
		                             bytes.address - holder.span.address, bytes.size);
	if (holder.is.member)
		holder.span = (struct span){ holder.span.address + holder.is.member->offset,
			                     holder.is.member->type->size };
	return holder;
}

/** Unless the standard streams have buffers of their own there, they write through the C library's. */
bool is_cxx_librarys_upkeep(const struct tracker *tracker, ph_addr address, const struct loop_site *writer)
{
	const struct address_space *space = &tracker->thread->process->space;
	const struct placed_image *holder = writer->map ? NULL : address_space_image_at(space, address);
	if (!holder || !holder->image->is_cxx_library) // it may be linked statically
		return holder && writer->keeps_locale;
	vec_each(placed, &space->images)
		if (placed->image->unsyncs_streams)
			return writer->keeps_locale;
	return true;
}

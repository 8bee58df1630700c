#include "dwarf/elf/names.h"
#include "tracer/loops/tracker.h"

// The C library keeps the values of pthread_setspecific in the control block, above the thread pointer.
enum { CONTROL_BLOCK_BYTES = 2304, ROOM_FOR_LATER_LIBRARIES = 4096 };

static void widen(struct span *span, ph_addr address, uint64_t size)
{
	uint64_t begin = span->size ? ph_min(span->address, address) : address;
	*span = (struct span){ begin, ph_max(span->address + span->size, address + size) - begin };
}

static uint64_t block_size(const struct image *image)
{
	return module_info(image->module)->tls_size;
}

void thread_state_refresh(struct tracker *tracker)
{
	const struct traced_thread *thread = tracker->thread;
	const struct address_space *space = &thread->process->space;
	struct thread_state *state = &tracker->thread_state;
	uint64_t version = thread->fs_base + thread->tls_version + space->thread_blocks.count,
		 near = ROOM_FOR_LATER_LIBRARIES;
	if (version == state->version || !thread->fs_base)
		return;
	state->version = version;
	shadow_forget_quick_pages(&tracker->shadow);
	memset(state->known, 0, sizeof(state->known));
	state->spans[0] = (struct span){ thread->fs_base, CONTROL_BLOCK_BYTES };
	state->spans[1] = (struct span){ 0 };
	vec_each(placed, &space->images)
		near += block_size(placed->image) + module_info(placed->image->module)->tls_alignment;
	vec_each(block, &space->thread_blocks)
		widen(&state->spans[0], thread->fs_base + block->offset, block_size(block->image));
	vec_each(block, &thread->tls_blocks)
		widen(&state->spans[thread->fs_base - block->address > near], block->address,
		      block_size(block->image));
}

static bool find_block(const struct traced_thread *thread, ph_addr address, struct tls_block *ret)
{
	vec_each(block, &thread->tls_blocks)
		if (address - block->address < block_size(block->image))
			return *ret = *block, true;
	vec_each(block, &thread->process->space.thread_blocks)
		if (address - thread->fs_base - block->offset < block_size(block->image))
			return *ret = (struct tls_block){ block->image, thread->fs_base + block->offset },
			       true;
	return false;
}

static bool find_variable(const struct tls_block *block, ph_addr address, struct holder *ret)
{
	const struct variable *const *variables;
	size_t count = block->image->own ? module_thread_variables(block->image->module, &variables) : 0;
	for (size_t at = 0; at < count; at++) {
		struct span span = { block->address + variables[at]->address, variables[at]->type->size };
		if (address - span.address < span.size) {
			*ret = holder_of_variable(variables[at], span, MEDIUM_STATIC);
			ret->is_fresh = variables[at]->is_artificial;
			return true;
		}
	}
	return false;
}

/** Of a runtime that is linked in, or a guard of the compiler's. */
static bool is_implementations(const struct image *image, const char *name)
{
	return starts_with(name, "__") || starts_with(name, "std::") || starts_with(name, "guard variable") ||
	       strstr(name, "get_global") || starts_with(name, "gomp_") || image->has_c_library;
}

static bool find_symbol(const struct tls_block *block, ph_addr address, struct holder *ret)
{
	const struct symbol *symbols;
	for (size_t at = 0, count = module_symbols(block->image->module, &symbols); at < count; at++) {
		struct span span = { block->address + symbols[at].address, symbols[at].size };
		if (symbols[at].kind == SYMBOL_THREAD_DATA && address - span.address < span.size) {
			const char *name = module_symbol_display_name(block->image->module, &symbols[at]);
			*ret = (struct holder){ span, MEDIUM_LIBRARY, .is.name = name,
				                .is_fresh = is_implementations(block->image, name) };
			return true;
		}
	}
	return false;
}

bool thread_state_holder(const struct traced_thread *thread, ph_addr address, const struct loop_site *site,
                         struct holder *ret)
{
	struct tls_block block;
	if (!find_block(thread, address, &block))
		return false;
	if (block.image->is_runtime ||
	    !(find_variable(&block, address, ret) || find_symbol(&block, address, ret)))
		*ret = (struct holder){ { block.address, block_size(block.image) },
			                MEDIUM_LIBRARY,
			                .is.name = site->callee,
			                .is_fresh = block.image->is_runtime || block.image->has_c_library };
	ret->is.is_thread_local = !ret->is_fresh;
	return true;
}

static void note_errno_write(struct tracker *tracker, uint16_t site)
{
	struct errno_write *write = &tracker->thread_state.errno_write;
	write->time = tracker->clock;
	write->site = site;
	write->depth = tracker->depth;
	for (unsigned at = 0; at < tracker->depth; at++)
		write->loops[at] = tracker->levels[at].source;
}

void thread_state_read_errno(struct tracker *tracker)
{
	const struct errno_write *write = &tracker->thread_state.errno_write;
	struct hidden_record use = { .kind = HIDDEN_ERRNO,
		                     .name = "errno",
		                     .place = tracker->survey->sites.items[write->site].place,
		                     .directions = DIRECTION_UPDATE };
	for (unsigned at = 0; at < write->depth; at++)
		if (at >= tracker->depth || write->time < tracker->levels[at].iteration_begin)
			survey_note_hidden(tracker->survey, write->loops[at], &use);
}

static bool is_keyed_access(const char *callee)
{
	return callee && (strstr(callee, "etspecific") || strcmp(callee, "tss_get") == 0 ||
	                  strcmp(callee, "tss_set") == 0);
}

static void note_use(struct tracker *tracker, const struct holder *holder, const struct loop_site *site,
                     enum direction direction)
{
	struct hidden_record use = { .kind = HIDDEN_THREAD_LOCAL,
		                     .name = holder->is.name,
		                     .declared = holder->is.declared,
		                     .place = site->place,
		                     .directions = direction };
	for (unsigned at = 0; at < tracker->depth; at++)
		survey_note_hidden(tracker->survey, tracker->levels[at].source, &use);
}

void thread_state_touch(struct tracker *tracker, ph_addr address, uint16_t site, enum direction direction)
{
	const struct traced_thread *thread = tracker->thread;
	const struct loop_site *about = &tracker->survey->sites.items[site];
	if (address - thread->fs_base < CONTROL_BLOCK_BYTES) {
		if (is_keyed_access(about->callee))
			note_use(tracker, &(struct holder){ .is.name = about->callee }, about, direction);
		return;
	}
	if (address == thread->fs_base + thread->process->space.errno_offset) {
		if (direction & DIRECTION_READ && about->may_read_errno)
			thread_state_read_errno(tracker);
		if (direction & DIRECTION_WRITE)
			note_errno_write(tracker, site);
		return;
	}
	uint64_t context = tracker->depth ? tracker_top(tracker)->context : 0;
	struct known_use *known =
		&tracker->thread_state.known[u64_mix(context + address / sizeof(int)) % KNOWN_THREAD_USES];
	bool is_known = known->context == context && address - known->span.address < known->span.size;
	struct holder holder;
	if ((is_known && !(direction & ~known->directions)) ||
	    !thread_state_holder(thread, address, about, &holder))
		return;
	*known = (struct known_use){ context, holder.span, direction | (is_known ? known->directions : 0) };
	if (!holder.is_fresh)
		note_use(tracker, &holder, about, direction);
}

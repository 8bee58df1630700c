#include "tracer/reader/naming.h"

#include <time.h>

#include "core/clock.h"
#include "tracer/heap/name_search.h"

enum {
	STEPS_PER_FRAME = 12, // a pointer has its location within five instructions, and is stored soon after
	LIBRARY_STEPS = 100,  // of inlined library code, which do not count as those
	NODE_STEPS = 40,      // a node is filled in before it is linked
	LOOKS_PER_FRAME = 4,  // after the frame's next calls
	MAX_VISITS = 200,
	MAX_PENDING = 8,
	MAX_FRAMES = 40,
	FREE_NANOSECONDS = 500000000,
	SHARE_OF_RUN = 10,
	STOP_NANOSECONDS = 50000, // what a stop costs outside this process
};

/** Not the time on the clock, or a busy machine would cost names. */
static uint64_t worked_nanoseconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

bool naming_has_time(const struct trace *trace)
{
	return trace->naming_time <
	       FREE_NANOSECONDS + (monotonic_nanoseconds() - trace->began) / SHARE_OF_RUN;
}

static void drop(struct traced_thread *thread, size_t index)
{
	struct pending_name *pending = thread->pending_names.items[index];
	vec_remove(&thread->pending_names, index);
	vec_each(stale, &pending->stale)
		free(stale->expression);
	vec_free(&pending->stale);
	free(pending->last_resort.expression);
	free(pending);
}

static void finish(struct traced_thread *thread, size_t index)
{
	name_search_fall_back(thread, thread->pending_names.items[index]);
	drop(thread, index);
}

void naming_abandon(struct traced_thread *thread)
{
	while (thread->pending_names.count)
		finish(thread, 0);
	thread->held = thread->wants_step = false;
	thread->wanted_returns.count = 0;
}

/** Returns the innermost level whose frame has not returned, or `level_count`. */
static size_t find_live_frames(const struct pending_name *pending, const stack_frames *frames, ph_addr sp,
                               const struct stack_frame **live)
{
	size_t innermost = pending->level_count;
	for (size_t level = pending->level_count; level-- > 0;) {
		const struct name_level *wanted = &pending->levels[level];
		bool out_of_sight = sp < wanted->cfa;
		live[level] = NULL;
		vec_each(frame, frames) {
			out_of_sight &= frame->cfa < wanted->cfa;
			if (frame->cfa == wanted->cfa && frame->plan == wanted->plan &&
			    level >= pending->first_live)
				live[level] = frame;
		}
		if (live[level] || (out_of_sight && level >= pending->first_live))
			innermost = level;
	}
	return innermost;
}

static void watch_level(struct pending_name *pending, size_t level)
{
	pending->level = level;
	pending->steps_left = STEPS_PER_FRAME;
	pending->looks_left = pending->settled_level < 0 ? LOOKS_PER_FRAME : 0;
}

/** False if there is no further level to watch. */
static bool move_out_to(struct traced_thread *thread, struct pending_name *pending, size_t level)
{
	name_search_fall_back(thread, pending);
	if (level < pending->level_count)
		watch_level(pending, level);
	return level < pending->level_count;
}

static bool is_in_library_code(const struct stack_frame *frame)
{
	return code_point_resolve(code_point_at(frame->image, frame->state.pc))->via;
}

/** Uses up one step or look. False once the frame has had all of them. */
static bool spend_visit(struct traced_thread *thread, struct pending_name *pending,
                        const struct stack_frame *frame)
{
	if (pending->awaits_bounds) {
		pending->bounds_steps++;
		pending->visits_left++;
		return thread->wants_step = true;
	}
	if (pending->steps_left) {
		if (pending->library_steps < (pending->is_node ? NODE_STEPS : LIBRARY_STEPS) &&
		    (pending->is_node || is_in_library_code(frame)))
			pending->library_steps++;
		else
			pending->steps_left--;
		thread->wants_step = true;
		return true;
	}
	// The thread also stops for other blocks' sake.
	return pending->looks_left &&
	       (!function_plan_marks(frame->plan, frame->state.pc) || pending->looks_left--);
}

/** The block may have been freed, and its address given to another. Only the records can tell. The context's
 * latest block serves as well. */
static bool is_still_there(struct traced_thread *thread, struct pending_name *pending)
{
	if (thread->held || pending->is_carved)
		return true;
	reader_catch_up(thread->process);
	struct heap_block block = heap_block_at(thread->process, pending->block.address);
	if (block.context != pending->context)
		block = heap_block_at(thread->process, pending->context->latest_block);
	if (block.context != pending->context)
		return false;
	pending->block = (struct span){ block.address, block.size };
	return true;
}

/** False when the search is over. */
static bool advance(struct traced_thread *thread, struct pending_name *pending, const stack_frames *frames,
                    ph_addr sp, bool must_look)
{
	const struct stack_frame *live[CONTEXT_MAX_DEPTH];
	pending->first_live = find_live_frames(pending, frames, sp, live);
	if (!pending->visits_left-- ||
	    (pending->first_live > pending->level && !move_out_to(thread, pending, pending->first_live)))
		return false;
	bool is_current = frames->count && live[pending->level] == frames->items;
	if (!pending->holds && heap_context_name(pending->context) &&
	    !naming_has_time(thread->process->trace))
		return false;
	// Once the frame has called or returned, its descriptor is complete.
	if (pending->awaits_bounds && (!is_current || must_look)) {
		pending->bounds_steps = BOUNDS_STEPS;
		must_look = true;
	}
	if (!is_current && !must_look)
		return true;
	if (!is_still_there(thread, pending))
		return false;
	bool steps_on = is_current && !must_look && pending->steps_left && !pending->awaits_bounds;
	name_search_look(thread, pending, frames, live, steps_on ? LOOK_BRIEFLY : LOOK_FULLY);
	if (pending->settled_level >= (int)pending->level)
		return move_out_to(thread, pending, pending->settled_level + 1);
	return !is_current || spend_visit(thread, pending, frames->items) ||
	       move_out_to(thread, pending, pending->level + 1);
}

static void want_returns_of(struct traced_thread *thread, const struct name_level *level)
{
	vec_each(address, &level->plan->marked_returns)
		vec_push(&thread->wanted_returns, level->bias + *address);
}

static bool needs_holding(const struct traced_thread *thread, const struct pending_name *pending)
{
	if (thread->process->trace->program.selection.restricted)
		return !pending->context->bindings.count;
	const struct heap_name *name = heap_context_name(pending->context);
	return !heap_context_role(pending->context) &&
	       (pending->awaits_bounds || !name || !heap_name_is_typed(name) || name->is_doubtful);
}

static void state_wishes(struct traced_thread *thread)
{
	thread->held = false;
	thread->wanted_returns.count = 0;
	vec_each(each, &thread->pending_names) {
		struct pending_name *pending = *each;
		pending->holds &= needs_holding(thread, pending);
		thread->held |= pending->holds;
		want_returns_of(thread, &pending->levels[pending->level]);
		if (pending->level + 1 < pending->level_count) {
			const struct name_level *outer = &pending->levels[pending->level + 1];
			vec_push(&thread->wanted_returns, outer->bias + outer->context->point->pc + 1);
		}
	}
}

static void visit(struct traced_thread *thread, const struct user_regs_struct *regs, bool must_look)
{
	uint64_t began = worked_nanoseconds();
	stack_frames frames = { 0 };
	stack_walk(&thread->process->space, regs, false, MAX_FRAMES, &frames);
	thread->wants_step = false;
	for (size_t at = thread->pending_names.count; at-- > 0;)
		if (!advance(thread, thread->pending_names.items[at], &frames, regs->rsp, must_look))
			finish(thread, at);
	vec_free(&frames);
	thread->process->trace->naming_time += worked_nanoseconds() - began + STOP_NANOSECONDS;
}

void naming_visit(struct traced_thread *thread, const struct user_regs_struct *regs)
{
	visit(thread, regs, false);
	state_wishes(thread);
}

void naming_stop_holding(struct traced_thread *thread, const struct user_regs_struct *regs)
{
	visit(thread, regs, true);
	vec_each(pending, &thread->pending_names) {
		name_search_fall_back(thread, *pending);
		(*pending)->holds = false;
	}
	state_wishes(thread);
}

static bool is_allocator_wrapper(struct address_space *space, const struct stack_frame *frame)
{
	const struct symbol *symbol =
		frame->image->module ? module_function_symbol_at(frame->image->module, frame->state.pc)
				     : NULL;
	struct placed_image placed = { frame->image, frame->state.bias };
	const struct library_function *function =
		symbol ? library_function_at(space, &placed, placed.bias + symbol->address) : NULL;
	return function && function->effect == EFFECT_WRAPS_ALLOCATOR;
}

/** The same context that the reader will derive from the records. */
static void find_context(struct traced_process *process, const stack_frames *frames,
                         struct pending_name *pending)
{
	size_t at = 0;
	while (at < frames->count && !frames->items[at].plan &&
	       is_allocator_wrapper(&process->space, &frames->items[at]))
		at++;
	if (at == frames->count)
		return;
	const struct stack_frame *site = &frames->items[at];
	if (site->plan)
		pending->context =
			heap_context_of_site(process->trace, code_point_at(site->image, site->state.pc));
	else if (!site->image->has_containers)
		return;
	for (; at < frames->count && !(pending->context && pending->context->ends); at++) {
		const struct stack_frame *frame = &frames->items[at];
		struct code_point *call = stack_frame_marked_call(frame);
		if (!call)
			continue;
		pending->context = heap_context_extend(
			process->trace,
			pending->context ?: heap_context_of_library_call(process->trace, call), call);
		pending->levels[pending->level_count++] =
			(struct name_level){ pending->context, frame->plan, frame->cfa, frame->state.bias };
	}
}

/** The insides of other library classes have no owner that could be found. */
static bool is_library_detail(const struct pending_name *pending)
{
	const struct type *hint = heap_context_type_hint(pending->context);
	enum block_role role = heap_context_role(pending->context);
	struct node_layout node;
	return role == ROLE_DEQUE_TABLE ||
	       (!role && hint && strstr(type_template_name(type_target(hint)), "::_") &&
	        type_is_library_class(type_target(hint)) && !layout_node(type_target(hint), &node));
}

/** From the innermost container function between the allocator and the user's code. */
static enum block_role find_role(const stack_frames *frames)
{
	struct role_search search = { 0 };
	vec_each(frame, frames) {
		struct inline_frame inlined[MAX_INLINE_DEPTH];
		size_t count = frame->plan ? module_inline_frames(frame->image->module, frame->state.pc,
		                                                  inlined, ARRAY_LENGTH(inlined))
		                           : 0;
		for (size_t at = 0; at < count; at++)
			if (!inlined[at].in_system_header ||
			    role_search_add(&search, inlined[at].place.function ?: ""))
				return search.role;
	}
	return ROLE_PLAIN;
}

/** How far into the block its owner may point. A chunk for an arena is not its first piece's. */
static uint64_t most_offset(const struct traced_thread *thread, const struct pending_name *pending)
{
	const struct code_point *site = pending->levels[0].context->point;
	bool is_wrapped = pending->levels[0].context->allocator_depth ||
	                  (site->is_users && place_outside_allocators(site).function != site->place.function);
	if (!is_wrapped || pending->is_carved ||
	    (thread->carving.call && pending->block.size > thread->carving.size + MOST_WRAPPER_BYTES))
		return 0;
	return ph_min(pending->block.size - 1, MOST_WRAPPER_BYTES);
}

static void start(struct traced_thread *thread, const struct pending_name *found, const stack_frames *frames,
                  ph_addr sp)
{
	if (thread->pending_names.count == MAX_PENDING)
		finish(thread, 0);
	reader_catch_up(thread->process);
	struct pending_name *pending = *vec_push(&thread->pending_names, ph_memdup(found, sizeof(*found)));
	pending->most_offset = most_offset(thread, pending);
	watch_level(pending, 0);
	const struct stack_frame *live[CONTEXT_MAX_DEPTH];
	find_live_frames(pending, frames, sp, live);
	name_search_look(thread, pending, frames, live, LOOK_FOR_STALE);
}

static void begin(struct traced_thread *thread, const struct user_regs_struct *regs,
                  struct pending_name found)
{
	uint64_t began = worked_nanoseconds();
	found.visits_left = MAX_VISITS;
	found.holds = true;
	found.settled_level = -1;
	if (!thread->held)
		thread->unread_blocks.count = 0;
	vec_push(&thread->unread_blocks, found.block);
	for (size_t at = thread->pending_names.count; at-- > 0;)
		if (thread->pending_names.items[at]->block.address == found.block.address)
			finish(thread, at);
	stack_frames frames = { 0 };
	stack_walk(&thread->process->space, regs, true, MAX_FRAMES, &frames);
	find_context(thread->process, &frames, &found);
	if (found.context && heap_context_needs_examining(found.context)) {
		heap_context_lender(found.context)->examinations++;
		found.context->examined = true;
		if (found.level_count)
			found.levels[0].context->role = find_role(&frames);
		if (found.level_count && !is_library_detail(&found))
			start(thread, &found, &frames, regs->rsp);
	}
	vec_free(&frames);
	state_wishes(thread);
	thread->process->trace->naming_time += worked_nanoseconds() - began + STOP_NANOSECONDS;
}

void naming_begin(struct traced_thread *thread, const struct user_regs_struct *regs,
                  const struct library_call_record *call)
{
	struct pending_name found = { 0 };
	if (!library_call_block(call, &found.block))
		return;
	found.was_resized = library_function_numbered(call->function)->releases;
	begin(thread, regs, found);
}

void naming_begin_carved(struct traced_thread *thread, const struct user_regs_struct *regs)
{
	vec_each(pending, &thread->pending_names)
		if (!(*pending)->is_carved &&
		    regs->rax - (*pending)->block.address <= (*pending)->most_offset)
			return;
	if (thread->held)
		naming_stop_holding(thread, regs);
	reader_catch_up(thread->process);
	const struct carving *carving = &thread->carving;
	if (carving->call && carving->size && regs->rax &&
	    !arena_call_wraps(thread, (struct span){ carving->allocated.address, carving->allocated.size },
	                      regs->rax))
		begin(thread, regs, (struct pending_name){ { regs->rax, carving->size }, .is_carved = true });
}

void naming_look(struct traced_thread *thread, const variable_probes *probes, uint64_t bias,
                 const struct user_regs_struct *regs)
{
	if (!vec_last(probes).variable)
		naming_begin_carved(thread, regs);
	if (!probes->items[0].pointer && !vec_last(probes).variable)
		return;
	if (thread->wants_step && probes->items[0].variable->is_fortran)
		return; // naming is about to see the whole descriptor
	if (thread->held)
		naming_stop_holding(thread, regs);
	reader_catch_up(thread->process);
	selected_pointers_look(thread, probes, bias, regs);
}

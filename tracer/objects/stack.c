// A thread's recorded calls and its arrays on the stack. Entries are matched by stack pointer rather than
// counted, so a missed return, a longjmp or an exception puts nothing out of step for long.
#include "tracer/objects/stack.h"

enum {
	RED_ZONE = 128,
	MAX_STACK_BYTES = 256 << 20, // further away than this is another stack
	MAX_SEARCH = 64,             // frames of other coroutines to look past
};

static void enter_context(struct traced_thread *thread)
{
	thread_enter_call(thread,
	                  thread->calls.count ? &vec_last(&thread->calls) : &(struct call_entry){ 0 });
}

static void pop_calls(struct traced_thread *thread, ph_addr sp)
{
	size_t count = thread->calls.count;
	while (thread->calls.count && vec_last(&thread->calls).sp <= sp)
		thread->calls.count--;
	if (thread->calls.count != count)
		enter_context(thread);
}

static struct code_point *operation_at(const struct traced_thread *thread, struct code_point *point)
{
	return point->operation && !(thread->enclosing && operation_overrides(thread->enclosing->operation))
	               ? point
	               : thread->enclosing;
}

static void push_call(struct traced_thread *thread, struct code_point *point, ph_addr sp, bool is_tail,
                      bool in_function)
{
	struct call_entry entry = { sp,
		                    point,
		                    operation_at(thread, code_point_resolve(point)),
		                    thread->enclosing,
		                    0,
		                    is_tail,
		                    thread->inside || in_function };
	// The end of a tail call is seen only if the call that it continues was recorded.
	bool will_end = !is_tail || (thread->calls.count && vec_last(&thread->calls).sp == sp);
	if (entry.operation && will_end && operation_includes_callbacks(entry.operation->operation))
		entry.enclosing = entry.operation;
	entry.context = (uint64_t)point->id << CONTEXT_CALLER_SHIFT |
	                (entry.enclosing ? entry.enclosing->id : 0) << 1 | entry.inside;
	if (point->begins_sort && !thread->enclosing)
		emit_sort_begun(&thread->process->trace->emitter);
	vec_push(&thread->calls, entry);
	enter_context(thread);
}

struct site_key thread_site(const struct traced_thread *thread, struct code_point *point, const char *via,
                            uint32_t size, enum direction direction)
{
	struct site_key site = { .point = point, .via = via, .size = size, .direction = direction };
	if (point && code_point_resolve(point)->is_users) {
		site.call = operation_at(thread, point);
	} else if (thread->calls.count) {
		site.caller = thread->caller;
		site.call = vec_last(&thread->calls).operation;
	}
	if (!site.call && point && point->operation)
		site.call = point;
	site.operation = site.call ? site.call->operation->operation : OPERATION_NONE;
	site.counts =
		!thread->process->trace->program.function || thread->inside || (point && point->in_function);
	return site;
}

static void end_object(struct traced_thread *thread, size_t index);

/** A variable-length array whose block has ended lies below the stack pointer, where a callee's frame goes.
 */
static void end_popped_arrays(struct traced_thread *thread, ph_addr sp)
{
	for (size_t at = thread->stack_objects.count; at-- > 0;) {
		const struct stack_object *object = &thread->stack_objects.items[at];
		if (ph_likely(object->begin + object->size > sp || object->cfa <= sp) ||
		    !(object->owner & DYNAMIC_OWNER))
			return;
		end_object(thread, at);
	}
}

void stack_call(struct traced_thread *thread, struct probe *probe, ph_addr sp)
{
	bool is_tail = probe->kind == PROBE_TAIL_CALL, is_inside = probe->counts;
	pop_calls(thread, sp);
	end_popped_arrays(thread, sp);
	// A tail call stands on the call that it continues, and replaces an earlier tail call of that.
	sp += is_tail ? sizeof(uint64_t) : 0;
	if (is_tail && thread->calls.count && vec_last(&thread->calls).is_tail &&
	    vec_last(&thread->calls).sp == sp) {
		is_inside |= thread->inside;
		thread->calls.count--;
		enter_context(thread);
	}
	push_call(thread, probe->point, sp, is_tail, is_inside);
	if (!probe->point->operation)
		probe->call_context = (uint64_t)probe->point->id << CONTEXT_CALLER_SHIFT | probe->counts;
}

static void end_object(struct traced_thread *thread, size_t index)
{
	struct stack_object object = thread->stack_objects.items[index];
	vec_remove(&thread->stack_objects, index);
	uint64_t at = object.begin;
	for (struct region *region;
	     (region = region_map_first_in(&thread->process->regions, at, object.begin + object.size));) {
		at = region->begin + region->size;
		if (region->owner == object.owner)
			storage_remove(thread->process, region);
	}
}

void stack_frame_left(struct traced_thread *thread, ph_addr cfa)
{
	size_t passed = 0;
	bool found = false;
	for (size_t at = thread->stack_objects.count; at-- > 0 && passed < MAX_SEARCH;) {
		if (thread->stack_objects.items[at].cfa == cfa) {
			end_object(thread, at);
			found = true;
		} else {
			passed += found ? MAX_SEARCH : 1;
		}
	}
}

void stack_returned(struct traced_thread *thread, ph_addr sp)
{
	pop_calls(thread, sp);
	if (thread->stack_objects.count && vec_last(&thread->stack_objects).cfa == sp)
		stack_frame_left(thread, sp);
}

void stack_unwound(struct traced_thread *thread, ph_addr sp)
{
	pop_calls(thread, sp);
	while (thread->stack_objects.count && sp - vec_last(&thread->stack_objects).cfa < MAX_STACK_BYTES)
		end_object(thread, thread->stack_objects.count - 1);
}

void stack_clear(struct traced_thread *thread)
{
	while (thread->stack_objects.count)
		end_object(thread, thread->stack_objects.count - 1);
}

static uint64_t owner_tag(const struct variable *variable, ph_addr cfa)
{
	return ((uintptr_t)variable ^ cfa << 16) | (variable_is_dynamic(variable) ? DYNAMIC_OWNER : 0);
}

static void place(struct traced_thread *thread, const struct variable *variable, ph_addr cfa,
                  struct span span)
{
	uint64_t owner = owner_tag(variable, cfa);
	storage_add_variable(thread->process, variable, span.address, span.size, STORAGE_STACK, owner);
	vec_push(&thread->stack_objects, (struct stack_object){ cfa, span.address, span.size, owner });
}

void stack_frame_entered(struct traced_thread *thread, const struct function_plan *plan, ph_addr cfa)
{
	if (thread->stack_objects.count && vec_last(&thread->stack_objects).cfa == cfa)
		stack_frame_left(thread, cfa);
	vec_each(fixed, &plan->fixed)
		if (!fixed->shares_slot)
			place(thread, fixed->variable, cfa,
			      (struct span){ cfa + fixed->cfa_offset, fixed->variable->type->size });
}

/** Ends what the frame has in the way. Returns true if that is this very variable, as it stands. */
static bool make_way(struct traced_thread *thread, ph_addr cfa, uint64_t owner, struct span span)
{
	for (size_t at = thread->stack_objects.count;
	     at-- > 0 && thread->stack_objects.items[at].cfa == cfa;) {
		const struct stack_object *object = &thread->stack_objects.items[at];
		if (object->owner == owner && object->begin == span.address && object->size == span.size)
			return true;
		if (object->owner == owner ||
		    (object->begin < span.address + span.size && span.address < object->begin + object->size))
			end_object(thread, at);
	}
	return false;
}

/** For an array whose bounds are not to be had: the room up to whatever lies above it. */
static uint64_t room_above(const struct traced_thread *thread, const struct function_plan *plan, ph_addr cfa,
                           uint64_t owner, ph_addr address)
{
	uint64_t end = cfa - 2 * sizeof(uint64_t) + plan->static_floor;
	for (size_t at = thread->stack_objects.count;
	     at-- > 0 && thread->stack_objects.items[at].cfa == cfa;) {
		const struct stack_object *object = &thread->stack_objects.items[at];
		if (object->owner == owner && object->begin == address)
			return object->size;
		if (object->owner != owner && object->begin > address)
			end = ph_min(end, object->begin);
	}
	return end > address ? end - address : 0;
}

static void describe_dynamic(struct traced_thread *thread, const variable_parts *parts, uint64_t row_length,
                             bool size_is_known)
{
	vec_each(part, parts) {
		struct event_object *about = part->object && !part->size ? &part->object->about : NULL;
		if (about && !part->object->announced)
			about->row_length = row_length;
		if (about && !size_is_known && !about->length_is_bound) {
			about->length_is_bound = true;
			emit_renamed(&thread->process->trace->emitter, part->object);
		}
	}
}

struct placing stack_locate_variable(const struct traced_thread *thread, const struct function_plan *plan,
                                     const struct variable *variable, const struct frame_state *frame)
{
	struct span span = { 0, variable->type->size };
	uint64_t cfa, row_length = 0;
	if (!variable_address(variable, frame, &span.address) || !frame_cfa(variable->module, frame, &cfa))
		return (struct placing){ 0 };
	bool is_dynamic = variable_is_dynamic(variable),
	     size_is_known = !is_dynamic || array_size_in(variable->type, frame, &span.size, &row_length);
	if (!size_is_known)
		span.size = room_above(thread, plan, cfa, owner_tag(variable, cfa), span.address);
	// Anything else is a stale value, or a result that is being built in the caller's own variable.
	bool in_frame = span.address >= frame->gprs[GPR_RSP] - (is_dynamic ? 0 : RED_ZONE) &&
	                span.address < cfa && span.size <= cfa - span.address;
	bool is_argument = variable->is_parameter && span.address >= cfa && span.address - cfa < UINT16_MAX &&
	                   !variable->type->is_reference;
	return (struct placing){ cfa, in_frame || is_argument ? span : (struct span){ 0 }, row_length,
		                 size_is_known };
}

void stack_place_variable(struct traced_thread *thread, const struct variable *variable,
                          const struct placing *placing)
{
	if (!placing->span.size ||
	    make_way(thread, placing->cfa, owner_tag(variable, placing->cfa), placing->span))
		return;
	const variable_parts *parts = selection_parts(&thread->process->trace->program.selection, variable);
	if (variable_is_dynamic(variable))
		describe_dynamic(thread, parts, placing->row_length, placing->size_is_known);
	if (parts->count)
		place(thread, variable, placing->cfa, placing->span);
}

void thread_choose_recording(struct traced_thread *thread)
{
	const struct program *program = &thread->process->trace->program;
	if (thread->ring.area)
		thread->ring.area->inside_sp =
			!program->function || program->fragments || thread->inside ? ALWAYS_INSIDE : 0;
}

void stack_adopt(struct traced_thread *thread, const stack_frames *frames)
{
	for (size_t at = frames->count; at-- > 0;) {
		const struct stack_frame *frame = &frames->items[at];
		if (!frame->plan || !frame->cfa)
			continue;
		stack_frame_entered(thread, frame->plan, frame->cfa);
		const struct variable *const *locals;
		for (size_t local = 0, count = function_locals(frame->plan->function, &locals); local < count;
		     local++) {
			if (!variable_in_scope(locals[local], frame->state.pc) ||
			    !selection_parts(&thread->process->trace->program.selection, locals[local])
			             ->count)
				continue;
			struct placing placing =
				stack_locate_variable(thread, frame->plan, locals[local], &frame->state);
			stack_place_variable(thread, locals[local], &placing);
		}
		struct code_point *call = stack_frame_marked_call(frame);
		if (call)
			push_call(thread, call, frame->state.gprs[GPR_RSP], false,
			          code_point_resolve(call)->in_function);
	}
	thread_choose_recording(thread);
}

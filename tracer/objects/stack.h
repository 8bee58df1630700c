// tracer/objects/stack.h: the usual call and return, inline. Each is false, changing nothing, where the
// function of stack.c is needed.
#pragma once

#include "tracer/objects/traced.h"

enum { DYNAMIC_OWNER = 1 }; // in the owner tag of a variable-length array

static inline void thread_enter_call(struct traced_thread *thread, const struct call_entry *call)
{
	thread->caller = call->point;
	thread->enclosing = call->enclosing;
	thread->context = call->context;
	thread->inside = call->inside;
}

/** Lets stack_try_calling take the leg from now on, if it can. After stack_call. */
static inline void stack_learn_call(struct leg *leg, const struct probe *probe)
{
	leg->point = probe->point;
	if (!probe->point->operation)
		leg->context = (uint64_t)probe->point->id << CONTEXT_CALLER_SHIFT | probe->counts;
}

static inline bool stack_try_calling(struct traced_thread *thread, const struct leg *leg, ph_addr sp)
{
	size_t count = thread->calls.count;
	struct call_entry *next = thread->calls.items + count;
	if (count == thread->calls.capacity || (count && next[-1].sp <= sp) ||
	    leg->context == LEG_NO_CONTEXT || thread->enclosing ||
	    (thread->stack_objects.count && vec_last(&thread->stack_objects).owner & DYNAMIC_OWNER))
		return false;
	uint64_t context = leg->context | thread->inside;
	struct call_entry call = { sp, leg->point, .context = context, .inside = context & 1 };
	thread_enter_call(thread, &call);
	thread->calls.count = count + 1;
	*next = call;
	return true;
}

static inline bool stack_try_returning(struct traced_thread *thread, ph_addr sp)
{
	size_t count = thread->calls.count;
	const struct call_entry *end = thread->calls.items + count;
	if (!count || end[-1].sp > sp || (count > 1 && end[-2].sp <= sp) ||
	    (thread->stack_objects.count && vec_last(&thread->stack_objects).cfa == sp))
		return false;
	static const struct call_entry none;
	thread->calls.count = count - 1;
	thread_enter_call(thread, count > 1 ? &end[-2] : &none);
	return true;
}

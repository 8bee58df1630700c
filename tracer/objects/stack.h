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

static inline bool stack_try_calling(struct traced_thread *thread, const struct probe *probe, ph_addr sp)
{
	size_t count = thread->calls.count;
	struct call_entry *next = thread->calls.items + count;
	if (count == thread->calls.capacity || (count && next[-1].sp <= sp) || !probe->call_context ||
	    thread->enclosing ||
	    (thread->stack_objects.count && vec_last(&thread->stack_objects).owner & DYNAMIC_OWNER))
		return false;
	uint64_t context = probe->call_context | thread->inside;
	struct call_entry call = { sp, probe->point, .context = context, .inside = context & 1 };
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

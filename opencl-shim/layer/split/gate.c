#include <signal.h>
#include <unistd.h>

#include "opencl-shim/layer/split/parts.h"

enum { MOST_BUSY_QUEUES = 32 };

struct split_environment settings;
driver cl;

// A driver may call the host back within a command, and the host may then enqueue.
static pthread_mutex_t gate = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
		       workers = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static unsigned depth, suspensions;
static VEC(cl_command_queue) busy_queues;
// Under shim_lock, since a driver's thread that releases something must not wait at the gate.
static VEC(cl_mem) dropped_buffers;
static VEC(cl_context) dropped_contexts;
static struct u64_map retained_contexts; // to the references beside the first

__attribute__((constructor)) static void read_settings(void)
{
	struct split_environment given;
	if (sscanf(getenv(SPLIT_VARIABLE) ?: "", "%u %u %107s", &given.devices, &given.flags, given.socket) ==
	            3 &&
	    given.devices <= LAUNCH_MOST_DEVICES)
		settings = given;
}

bool split_is_on(void)
{
	return settings.devices;
}

static bool is_suspended(void)
{
	return __atomic_load_n(&suspensions, __ATOMIC_ACQUIRE);
}

static void forget_queues_of(cl_context context)
{
	for (size_t at = busy_queues.count; at--;) {
		cl_context own = NULL;
		cl->clGetCommandQueueInfo(busy_queues.items[at], CL_QUEUE_CONTEXT, sizeof(cl_context), &own,
		                          NULL);
		if (own == context) {
			cl->clReleaseCommandQueue(busy_queues.items[at]);
			vec_remove(&busy_queues, at);
		}
	}
}

/** A job that is under way keeps the contexts for a later sweep. */
static void sweep(void)
{
	bool has_workers = pthread_mutex_trylock(&workers) == 0;
	for (;;) {
		shim_lock();
		cl_mem root = dropped_buffers.count ? dropped_buffers.items[--dropped_buffers.count] : NULL;
		cl_context context = !root && has_workers && dropped_contexts.count
		                             ? dropped_contexts.items[--dropped_contexts.count]
		                             : NULL;
		shim_unlock();
		if (root) {
			buffer_forget(root);
		} else if (context) {
			forget_queues_of(context);
			workers_drop(context);
		} else {
			break;
		}
	}
	if (has_workers)
		workers_unlock();
}

/** A new buffer may have the handle of one that was dropped, so the sweep comes first too. */
static void lock(driver next)
{
	pthread_mutex_lock(&gate);
	cl = cl ?: next;
	if (!depth++)
		sweep();
}

static void unlock(void)
{
	if (depth == 1)
		sweep();
	depth--;
	pthread_mutex_unlock(&gate);
}

static void sweep_if_free(void)
{
	if (pthread_mutex_trylock(&gate) != 0)
		return;
	depth++;
	unlock();
}

void gate_drop_buffer(cl_mem root)
{
	if (!split_is_on())
		return;
	shim_lock();
	vec_push(&dropped_buffers, root);
	shim_unlock();
	sweep_if_free();
}

void gate_context_retained(cl_context context)
{
	if (!split_is_on())
		return;
	shim_lock();
	size_t *count = u64_map_get(&retained_contexts, (uintptr_t)context);
	if (!count)
		u64_map_put(&retained_contexts, (uintptr_t)context, count = ph_new(size_t));
	++*count;
	shim_unlock();
}

void gate_context_released(cl_context context)
{
	if (!split_is_on())
		return;
	shim_lock();
	size_t *count = u64_map_get(&retained_contexts, (uintptr_t)context);
	if (!count && context)
		vec_push(&dropped_contexts, context);
	else if (count && !--*count)
		free(u64_map_remove(&retained_contexts, (uintptr_t)context));
	shim_unlock();
	sweep_if_free();
}

void gate_suspend(driver next)
{
	if (!split_is_on())
		return;
	lock(next);
	if (!is_suspended())
		buffers_gather_all();
	__atomic_add_fetch(&suspensions, 1, __ATOMIC_ACQ_REL);
	unlock();
}

void gate_resume(void)
{
	if (split_is_on())
		__atomic_sub_fetch(&suspensions, 1, __ATOMIC_ACQ_REL);
}

bool gate_enter(driver next)
{
	if (!split_is_on())
		return false;
	lock(next);
	if (!is_suspended()) {
		if (busy_queues.count > MOST_BUSY_QUEUES)
			gate_finish_queues();
		return true;
	}
	// The command may block until another thread has passed the gate.
	__atomic_add_fetch(&suspensions, 1, __ATOMIC_ACQ_REL);
	unlock();
	return false;
}

void gate_leave(bool is_quiet)
{
	if (is_quiet)
		unlock();
	else
		gate_resume();
}

void gate_note_queue(cl_command_queue queue)
{
	if (!split_is_on())
		return;
	pthread_mutex_lock(&gate);
	bool is_known = false;
	vec_each(known, &busy_queues)
		is_known |= *known == queue;
	if (!is_known && cl->clRetainCommandQueue(queue) == CL_SUCCESS)
		vec_push(&busy_queues, queue);
	pthread_mutex_unlock(&gate);
}

void gate_finish_queues(void)
{
	// One may wait for another, which a driver need not have started.
	vec_each(queue, &busy_queues)
		cl->clFlush(*queue);
	while (busy_queues.count) {
		cl_command_queue queue = busy_queues.items[--busy_queues.count];
		cl->clFinish(queue);
		cl->clReleaseCommandQueue(queue);
	}
}

void workers_lock(void)
{
	pthread_mutex_lock(&workers);
}

void workers_unlock(void)
{
	pthread_mutex_unlock(&workers);
}

bool thread_start(pthread_t *thread, void *(*work)(void *), void *context)
{
	// A device may run its kernel in this thread, and handle the faults there.
	static const int faults[] = { SIGFPE, SIGSEGV, SIGBUS, SIGILL };
	sigset_t blocked, old;
	sigfillset(&blocked);
	for (size_t at = 0; at < ARRAY_LENGTH(faults); at++)
		sigdelset(&blocked, faults[at]);
	pthread_sigmask(SIG_SETMASK, &blocked, &old);
	bool has_started = pthread_create(thread, NULL, work, context) == 0;
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return has_started;
}

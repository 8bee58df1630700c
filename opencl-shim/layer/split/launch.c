// The three ways that a launch can go: to the driver as it is, split at once, or split when its turn comes.
// A split launch leaves two markers in the host's queue, between which it runs.
#include <unistd.h>

#include "core/clock.h"
#include "opencl-shim/layer/split/parts.h"

struct deferred {
	struct job *job;
	cl_event done;  // a user event, which the second marker waits for
	cl_event event; // the host's, held until it has its times; or NULL
};

static pid_t deferring_process;

static bool claim_arguments(struct job *job)
{
	if (!buffers_are_kept())
		return true;
	if ((!job->has_plan && !choice_ask(job, 1)) || job->plan.reaches_further)
		return buffers_gather_all();
	bool are_claimed = true;
	vec_each(argument, &job->call.arguments) {
		const struct plan_access *access =
			plan_access_to(&job->plan.whole, argument->view.memory.allocation);
		if (argument->view.root && access)
			are_claimed &=
				buffer_claim(&argument->view, argument->view.is_buffer ? access : NULL);
	}
	return are_claimed;
}

static cl_int pass_on(struct job *job, const struct enqueue *enqueue, bool is_quiet, bool is_timed)
{
	if (is_quiet && !claim_arguments(job))
		return CL_OUT_OF_RESOURCES;
	if (is_timed)
		gate_finish_queues();
	double start = monotonic_seconds();
	cl_int status = enqueue_as_it_is(cl, enqueue);
	if (status)
		return status;
	gate_note_queue(enqueue->queue);
	if (is_timed) {
		gate_finish_queues();
		trial_charge(job->trial, monotonic_seconds() - start);
	}
	job->run.devices = 1;
	kernel_call_log(&job->call);
	launch_log_run(job->call.id, &job->run);
	return CL_SUCCESS;
}

/** A marker that ends when the launch could start, or NULL if the driver refuses the wait list. */
static cl_event enqueue_start(struct job *job, const struct enqueue *enqueue)
{
	// With no list, a marker in an out-of-order queue would wait for every command.
	cl_event start = NULL, nothing = enqueue->wait_count || enqueue->waits
	                                         ? NULL
	                                         : cl->clCreateUserEvent(job->context, NULL);
	if (nothing)
		cl->clSetUserEventStatus(nothing, CL_COMPLETE);
	cl_int status = cl->clEnqueueMarkerWithWaitList(enqueue->queue, nothing ? 1 : enqueue->wait_count,
	                                                nothing ? &nothing : enqueue->waits, &start);
	job->times.queued = monotonic_nanoseconds();
	if (nothing)
		cl->clReleaseEvent(nothing);
	return status ? NULL : start;
}

/** `waits` begins with the start, which this takes over. */
static cl_int enqueue_end(const struct job *job, const struct enqueue *enqueue, cl_uint wait_count,
                          const cl_event *waits)
{
	cl_int status = cl->clEnqueueMarkerWithWaitList(enqueue->queue, wait_count, waits, enqueue->event);
	if (!status && enqueue->event)
		event_add_launch(*enqueue->event, *waits, job->times);
	else
		cl->clReleaseEvent(*waits);
	return status;
}

static bool await_start(const struct enqueue *enqueue, cl_event start)
{
	for (cl_uint at = 0; at < enqueue->wait_count; at++) {
		cl_command_queue queue = NULL;
		if (!cl->clGetEventInfo(enqueue->waits[at], CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue),
		                        &queue, NULL) &&
		    queue)
			cl->clFlush(queue);
	}
	return cl->clWaitForEvents(1, &start) == CL_SUCCESS;
}

static cl_int run(struct job *job)
{
	if (verify_is_due(job))
		return verify_run(job);
	double start = monotonic_seconds();
	cl_int status = job_run(job);
	trial_charge(job->is_deferred ? NULL : job->trial, monotonic_seconds() - start);
	return status;
}

/** False if nothing has been done, and it is to be passed on. */
static bool split_now(struct job *job, const struct enqueue *enqueue, cl_int *status_ret)
{
	if (!job_prepare(job))
		return false;
	gate_finish_queues();
	cl_event start = enqueue_start(job, enqueue);
	if (!start || !await_start(enqueue, start)) {
		if (start)
			cl->clReleaseEvent(start);
		return job_decline(job, "an event that it waits for has failed");
	}
	job->times.began = monotonic_nanoseconds();
	*status_ret = run(job);
	job->times.ended = monotonic_nanoseconds();
	if (*status_ret) {
		cl->clReleaseEvent(start);
		return true;
	}
	kernel_call_log(&job->call);
	launch_log_run(job->call.id, &job->run);
	if (!(*status_ret = enqueue_end(job, enqueue, 1, &start)) && enqueue->event)
		cl->clWaitForEvents(1, enqueue->event);
	return true;
}

/** The host's next commands may find it quiet again. */
static void end_deferred(struct deferred *deferred, cl_int status)
{
	if (deferred->event) {
		event_set_times(deferred->event, deferred->job->times);
		event_will_be_released(cl, deferred->event);
		cl->clReleaseEvent(deferred->event);
	}
	job_destroy(deferred->job);
	gate_resume();
	cl->clSetUserEventStatus(deferred->done, status);
	cl->clReleaseEvent(deferred->done);
	free(deferred);
}

static void *run_deferred(void *context)
{
	struct deferred *deferred = context;
	struct job *job = deferred->job;
	workers_lock();
	bool is_prepared = job_prepare(job);
	job->times.began = monotonic_nanoseconds();
	cl_int status = is_prepared ? run(job) : job_run_whole(job);
	job->times.ended = monotonic_nanoseconds();
	job->run.devices = job->run.devices ?: 1;
	launch_log_run(job->call.id, &job->run);
	workers_unlock();
	end_deferred(deferred, status);
	return NULL;
}

static void CL_CALLBACK on_start(cl_event start, cl_int status, void *deferred)
{
	pthread_t thread;
	cl->clGetEventInfo(start, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL);
	if (status >= 0 && thread_start(&thread, run_deferred, deferred))
		pthread_detach(thread);
	else
		end_deferred(deferred, status < 0 ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
		                                  : CL_OUT_OF_HOST_MEMORY);
}

/** The driver's libraries must not be taken down under a launch that still runs. */
static void await_deferred(void)
{
	if (getpid() != deferring_process)
		return;
	workers_lock();
	workers_unlock();
}

/** False if nothing has been done. Otherwise it has taken over the job. */
static bool split_later(struct job *job, const struct enqueue *enqueue, cl_int *status_ret)
{
	cl_event done = cl->clCreateUserEvent(job->context, NULL),
		 start = done ? enqueue_start(job, enqueue) : NULL;
	if (!start) {
		if (done)
			cl->clReleaseEvent(done);
		return job_decline(job, "the driver refuses to wait for it");
	}
	if (!__atomic_exchange_n(&deferring_process, getpid(), __ATOMIC_RELAXED))
		atexit(await_deferred);
	job->is_deferred = true;
	struct deferred *deferred = ph_memdup(&(struct deferred){ job, done, NULL }, sizeof(*deferred));
	gate_suspend(cl);
	gate_note_queue(enqueue->queue);
	cl->clRetainEvent(start);
	if (!(*status_ret = enqueue_end(job, enqueue, 2, (cl_event[]){ start, done })))
		kernel_call_log(&job->call);
	if (!*status_ret && enqueue->event) {
		cl->clRetainEvent(deferred->event = *enqueue->event);
		event_retained(deferred->event);
	}
	if (*status_ret || (*status_ret = cl->clSetEventCallback(start, CL_COMPLETE, on_start, deferred)))
		end_deferred(deferred, *status_ret);
	cl->clReleaseEvent(start);
	return true;
}

/** Any doubt about the call is for the driver to settle. */
static bool is_plain_call(struct job *job, const struct enqueue *enqueue)
{
	cl_context context = NULL;
	cl->clGetCommandQueueInfo(enqueue->queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &job->context, NULL);
	cl->clGetKernelInfo(enqueue->kernel, CL_KERNEL_CONTEXT, sizeof(cl_context), &context, NULL);
	if (!context || context != job->context || (enqueue->local && !job->call.shape.local[0]))
		return job_decline(job, "the call is not by the specification");
	return job->team->has_markers || job_decline(job, "the device is older than OpenCL 1.2");
}

cl_int split_enqueue(driver next, struct kernel_call *call, const struct enqueue *enqueue)
{
	bool is_quiet = gate_enter(next), is_timed = false;
	struct job *job = ph_new(struct job);
	job->call = *call;
	kernel_call_find_buffers(&job->call);
	job->team = team_of(call->device);
	unsigned devices = ph_min(settings.devices, job->team->count);
	if (settings.flags & SPLIT_AUTO && devices > 1) {
		job->trial = trial_of(job->team, call);
		devices = is_quiet ? trial_next(job->trial, devices, &is_timed) : trial_best(job->trial);
	}
	cl_int status = CL_SUCCESS;
	bool is_split = is_plain_call(job, enqueue) && choice_make(job, devices);
	if (is_split && is_quiet) {
		workers_lock();
		is_split = split_now(job, enqueue, &status);
		workers_unlock();
	} else if (is_split) {
		is_split = split_later(job, enqueue, &status);
	}
	if (!is_split)
		status = pass_on(job, enqueue, is_quiet, is_timed);
	if (!is_split || is_quiet)
		job_destroy(job);
	gate_leave(is_quiet);
	return status;
}

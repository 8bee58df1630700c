// The events of split launches, and those through which the host stops being quiet.
#include "opencl-shim/layer/split/parts.h"

struct launch_event {
	cl_event start;
	unsigned references;
	struct launch_times times;
};

struct callback {
	event_callback notify;
	void *data;
	bool holds_launch;
};

static struct u64_map launches, user_events;

void event_add_launch(cl_event event, cl_event start, struct launch_times times)
{
	shim_lock();
	u64_map_put(&launches, (uintptr_t)event,
	            ph_memdup(&(struct launch_event){ start, 1, times }, sizeof(struct launch_event)));
	shim_unlock();
}

void event_set_times(cl_event event, struct launch_times times)
{
	shim_lock();
	struct launch_event *launch = u64_map_get(&launches, (uintptr_t)event);
	if (launch)
		launch->times = times;
	shim_unlock();
}

/** All zeros unless it is a split launch's. */
static struct launch_event launch_of(cl_event event)
{
	if (!split_is_on())
		return (struct launch_event){ 0 };
	shim_lock();
	const struct launch_event *launch = u64_map_get(&launches, (uintptr_t)event);
	struct launch_event copy = launch ? *launch : (struct launch_event){ 0 };
	shim_unlock();
	return copy;
}

bool event_is_split_launch(cl_event event)
{
	return launch_of(event).start;
}

void event_retained(cl_event event)
{
	if (!split_is_on())
		return;
	shim_lock();
	struct launch_event *launch = u64_map_get(&launches, (uintptr_t)event);
	if (launch)
		launch->references++;
	shim_unlock();
}

void event_will_be_released(driver next, cl_event event)
{
	if (!split_is_on())
		return;
	shim_lock();
	struct launch_event *launch = u64_map_get(&launches, (uintptr_t)event);
	launch = launch && !--launch->references ? u64_map_remove(&launches, (uintptr_t)event) : NULL;
	shim_unlock();
	if (launch)
		next->clReleaseEvent(launch->start);
	free(launch);
}

cl_int event_profile(driver next, cl_event event, cl_profiling_info question, size_t room, void *answer,
                     size_t *size)
{
	cl_int status = next->clGetEventProfilingInfo(event, question, room, answer, size);
	struct launch_event launch = status || !answer ? (struct launch_event){ 0 } : launch_of(event);
	if (!launch.start)
		return status;
	// A GPU's markers do not time what runs between them, so only the first one's queueing is asked for.
	cl_ulong time;
	status = next->clGetEventProfilingInfo(launch.start, CL_PROFILING_COMMAND_QUEUED, sizeof(time), &time,
	                                       NULL);
	if (status)
		return status;
	if (question == CL_PROFILING_COMMAND_SUBMIT || question == CL_PROFILING_COMMAND_START)
		time += launch.times.began - launch.times.queued;
	else if (question != CL_PROFILING_COMMAND_QUEUED)
		time += launch.times.ended - launch.times.queued;
	memcpy(answer, &time, sizeof(time));
	return CL_SUCCESS;
}

static void finish_callback(cl_event event, struct callback *callback)
{
	if (callback->holds_launch) {
		event_will_be_released(cl, event);
		cl->clReleaseEvent(event);
	}
	free(callback);
	gate_resume();
}

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *context)
{
	struct callback *callback = context;
	callback->notify(event, status, callback->data);
	finish_callback(event, callback);
}

static bool is_complete(cl_event event)
{
	cl_int status = CL_QUEUED;
	cl->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL);
	return status == CL_COMPLETE;
}

cl_int event_set_callback(driver next, cl_event event, cl_int status, event_callback notify, void *data)
{
	if (!split_is_on() || !notify)
		return next->clSetEventCallback(event, status, notify, data);
	bool is_launch = event_is_split_launch(event);
	// A driver may do so too, and the results can then stay where they are.
	if (is_launch && status == CL_COMPLETE && is_complete(event)) {
		notify(event, status, data);
		return CL_SUCCESS;
	}
	gate_suspend(next);
	struct callback *callback =
		ph_memdup(&(struct callback){ notify, data, is_launch }, sizeof(*callback));
	if (is_launch) {
		next->clRetainEvent(event);
		event_retained(event);
	}
	cl_int result = next->clSetEventCallback(event, status, on_event, callback);
	if (result)
		finish_callback(event, callback);
	return result;
}

cl_event event_create_user(driver next, cl_context context, cl_int *status)
{
	cl_event event = next->clCreateUserEvent(context, status);
	if (event && split_is_on()) {
		gate_suspend(next);
		shim_lock();
		u64_map_put(&user_events, (uintptr_t)event, event);
		shim_unlock();
	}
	return event;
}

cl_int event_set_user_status(driver next, cl_event event, cl_int status)
{
	cl_int result = next->clSetUserEventStatus(event, status);
	if (result || !split_is_on())
		return result;
	shim_lock();
	bool was_open = u64_map_remove(&user_events, (uintptr_t)event);
	shim_unlock();
	// After a failure, a driver may leave the commands that waited unfinished for ever.
	if (was_open && status == CL_COMPLETE)
		gate_resume();
	return result;
}

// The events of split launches, and those through which the host stops being quiet.
#include "opencl-shim/layer/split/parts.h"

struct launch_event {
	cl_event start;
	unsigned references;
};

struct callback {
	event_callback notify;
	void *data;
	bool holds_launch;
};

static struct u64_map launches, user_events;

void event_add_launch(cl_event event, cl_event start)
{
	shim_lock();
	u64_map_put(&launches, (uintptr_t)event,
	            ph_memdup(&(struct launch_event){ start, 1 }, sizeof(struct launch_event)));
	shim_unlock();
}

static cl_event start_of(cl_event event)
{
	if (!split_is_on())
		return NULL;
	shim_lock();
	const struct launch_event *launch = u64_map_get(&launches, (uintptr_t)event);
	cl_event start = launch ? launch->start : NULL;
	shim_unlock();
	return start;
}

bool event_is_split_launch(cl_event event)
{
	return start_of(event);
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
	cl_event start = status ? NULL : start_of(event);
	bool is_early = question == CL_PROFILING_COMMAND_QUEUED || question == CL_PROFILING_COMMAND_SUBMIT ||
	                question == CL_PROFILING_COMMAND_START;
	return start && is_early ? next->clGetEventProfilingInfo(start, question, room, answer, size)
	                         : status;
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

// The commands that touch memory. Each says which bytes, so that the report knows what came between two
// launches, and -split can bring those bytes back first.
#include "opencl-shim/layer/hooks.h"
#include "opencl-shim/layer/split/split.h"

enum use_kind { READS, UPDATES, OVERWRITES };

struct use {
	cl_mem memory; // or NULL
	enum use_kind kind;
	size_t offset, size;
};

struct command {
	cl_command_queue queue;
	struct use uses[2];
	struct memory_view views[2];
	bool is_quiet;
};

static struct use all_of(cl_mem memory, enum use_kind kind)
{
	return (struct use){ memory, kind, 0, SIZE_MAX };
}

/** From its first byte to its last. */
static struct use rectangle(cl_mem memory, enum use_kind kind, const size_t *origin, const size_t *region,
                            size_t pitch, size_t slice)
{
	if (!origin || !region)
		return all_of(memory, kind);
	pitch = pitch ?: region[0];
	slice = slice ?: pitch * region[1];
	return (struct use){ memory, kind, origin[2] * slice + origin[1] * pitch + origin[0],
		             (region[2] - 1) * slice + (region[1] - 1) * pitch + region[0] };
}

/** In the root buffer. An image that lies in one stands for all of it. */
static struct byte_range bytes_of(const struct use *use, const struct memory_view *view)
{
	if (!view->is_buffer)
		return (struct byte_range){ .end = view->root_memory.size };
	size_t size = view->memory.size, offset = ph_min(use->offset, size);
	int64_t begin = view->memory.offset - view->root_memory.offset + (int64_t)offset;
	return (struct byte_range){ begin, .end = begin + (int64_t)ph_min(use->size, size - offset) };
}

static cl_int begin(driver next, struct command *command)
{
	bool is_fetched = true;
	command->is_quiet = gate_enter(next);
	for (size_t at = 0; at < ARRAY_LENGTH(command->uses); at++) {
		const struct use *use = &command->uses[at];
		const struct memory_view *view = &command->views[at];
		command->views[at] = memory_view_of(use->memory);
		struct byte_range bytes = bytes_of(use, view);
		if (command->is_quiet && view->root && (use->kind != OVERWRITES || !view->is_buffer))
			is_fetched &= buffer_fetch(view->root, bytes.begin, bytes.end);
	}
	return is_fetched ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
}

static cl_int end(const struct command *command, cl_int status)
{
	for (size_t at = 0; !status && at < ARRAY_LENGTH(command->uses); at++) {
		const struct memory_view *view = &command->views[at];
		struct byte_range bytes = bytes_of(&command->uses[at], view);
		if (command->is_quiet && view->root && command->uses[at].kind != READS)
			buffer_changed(view->root, bytes.begin, bytes.end);
		if (view->root)
			launch_log_transfer(view->memory.allocation);
	}
	if (!status) {
		launch_log_transfer(HOST_ALLOCATION);
		gate_note_queue(command->queue);
	}
	gate_leave(command->is_quiet);
	return status;
}

#define DEFINE_TRANSFER(type, name, parameters, arguments, ...)                                              \
	type hook_##name(driver next, SPREAD parameters)                                                     \
	{                                                                                                    \
		struct command command = { queue, .uses = { __VA_ARGS__ } };                                 \
		cl_int status = begin(next, &command);                                                       \
		return end(&command, status ?: next->name(SPREAD arguments));                                \
	}
TRANSFERS(DEFINE_TRANSFER)

static void *end_map(const struct command *command, void *pointer, cl_int status, cl_int *status_ret)
{
	if (!status)
		memory_mapped(command->uses->memory, 1);
	if (status_ret)
		*status_ret = status;
	end(command, status);
	return pointer;
}

void *hook_clEnqueueMapBuffer(driver next, cl_command_queue queue, cl_mem memory, cl_bool blocks,
                              cl_map_flags flags, size_t offset, size_t size, ORDER_PARAMETERS,
                              cl_int *status_ret)
{
	struct command command = { queue, .uses = { { memory, flags == CL_MAP_READ ? READS : UPDATES, offset,
		                                      size } } };
	cl_int status = begin(next, &command);
	void *pointer = status ? NULL
	                       : next->clEnqueueMapBuffer(queue, memory, blocks, flags, offset, size,
	                                                  ORDER_ARGUMENTS, &status);
	return end_map(&command, pointer, status, status_ret);
}

void *hook_clEnqueueMapImage(driver next, cl_command_queue queue, cl_mem image, cl_bool blocks,
                             cl_map_flags flags, const size_t *origin, const size_t *region, size_t *pitch,
                             size_t *slice, ORDER_PARAMETERS, cl_int *status_ret)
{
	struct command command = { queue, .uses = { all_of(image, flags == CL_MAP_READ ? READS : UPDATES) } };
	cl_int status = begin(next, &command);
	void *pointer = status ? NULL
	                       : next->clEnqueueMapImage(queue, image, blocks, flags, origin, region, pitch,
	                                                 slice, ORDER_ARGUMENTS, &status);
	return end_map(&command, pointer, status, status_ret);
}

cl_int hook_clEnqueueUnmapMemObject(driver next, cl_command_queue queue, cl_mem memory, void *pointer,
                                    ORDER_PARAMETERS)
{
	struct command command = { queue, .uses = { { .memory = memory } } };
	cl_int status = begin(next, &command)
	                        ?: next->clEnqueueUnmapMemObject(queue, memory, pointer, ORDER_ARGUMENTS);
	if (!status)
		memory_mapped(memory, -1);
	return end(&command, status);
}

/** The function is the host's, and may do or wait for anything. */
cl_int hook_clEnqueueNativeKernel(driver next, cl_command_queue queue, native_kernel function, void *data,
                                  size_t size, cl_uint count, const cl_mem *memories, const void **places,
                                  ORDER_PARAMETERS)
{
	expect_unseen_commands(next);
	return next->clEnqueueNativeKernel(queue, function, data, size, count, memories, places,
	                                   ORDER_ARGUMENTS);
}

void expect_unseen_commands(driver next)
{
	if (launch_log_expect_unseen())
		gate_suspend(next);
}

// Once it has waited for a launch, the host may itself touch the memory that it shares.
cl_int hook_clFinish(driver next, cl_command_queue queue)
{
	launch_log_transfer(HOST_ALLOCATION);
	return next->clFinish(queue);
}

cl_int hook_clWaitForEvents(driver next, cl_uint count, const cl_event *events)
{
	launch_log_transfer(HOST_ALLOCATION);
	return next->clWaitForEvents(count, events);
}

cl_int hook_clGetEventInfo(driver next, cl_event event, cl_event_info question, size_t room, void *answer,
                           size_t *size)
{
	cl_int status = next->clGetEventInfo(event, question, room, answer, size);
	if (question == CL_EVENT_COMMAND_EXECUTION_STATUS)
		launch_log_transfer(HOST_ALLOCATION);
	if (!status && answer && question == CL_EVENT_COMMAND_TYPE && event_is_split_launch(event))
		*(cl_command_type *)answer = CL_COMMAND_NDRANGE_KERNEL;
	return status;
}

cl_int hook_clGetEventProfilingInfo(driver next, cl_event event, cl_profiling_info question, size_t room,
                                    void *answer, size_t *size)
{
	return event_profile(next, event, question, room, answer, size);
}

cl_int hook_clRetainEvent(driver next, cl_event event)
{
	event_retained(event);
	return next->clRetainEvent(event);
}

cl_int hook_clReleaseEvent(driver next, cl_event event)
{
	event_will_be_released(next, event);
	return next->clReleaseEvent(event);
}

cl_int hook_clSetEventCallback(driver next, cl_event event, cl_int status, event_callback notify, void *data)
{
	launch_log_transfer(HOST_ALLOCATION);
	return event_set_callback(next, event, status, notify, data);
}

cl_event hook_clCreateUserEvent(driver next, cl_context context, cl_int *status)
{
	return event_create_user(next, context, status);
}

cl_int hook_clSetUserEventStatus(driver next, cl_event event, cl_int status)
{
	return event_set_user_status(next, event, status);
}

// Which device holds the current copy of which bytes.
#include <unistd.h>

#include "core/clock.h"
#include "opencl-shim/layer/split/parts.h"

static struct u64_map kept;

struct buffer *buffer_create(const struct memory_view *view, const struct worker *home)
{
	struct buffer *buffer = ph_new(struct buffer);
	buffer->memory = view->root_memory;
	cl->clRetainCommandQueue(home->queue);
	cl->clRetainMemObject(view->root);
	struct device_copy *own = vec_push(
		&buffer->copies, (struct device_copy){ .at = { home->queue, view->root, view->is_closed } });
	ranges_add(&own->current, 0, buffer->memory.size);
	return buffer;
}

void buffer_destroy(struct buffer *buffer)
{
	cl->clReleaseCommandQueue(buffer->copies.items->at.queue);
	vec_each(copy, &buffer->copies) {
		cl->clReleaseMemObject(copy->at.memory);
		vec_free(&copy->current);
	}
	vec_free(&buffer->copies);
	free(buffer);
}

struct buffer *buffer_kept(const struct memory_view *view, const struct worker *home)
{
	struct buffer *buffer = u64_map_get(&kept, (uintptr_t)view->root);
	if (!buffer)
		u64_map_put(&kept, (uintptr_t)view->root, buffer = buffer_create(view, home));
	return buffer;
}

void buffer_forget(cl_mem root)
{
	struct buffer *buffer = u64_map_remove(&kept, (uintptr_t)root);
	if (buffer)
		buffer_destroy(buffer);
}

bool buffers_are_kept(void)
{
	return kept.count;
}

int buffer_copy(struct buffer *buffer, const struct worker *worker)
{
	vec_each(copy, &buffer->copies)
		if (copy->worker == worker)
			return (int)(copy - buffer->copies.items);
	cl_mem memory =
		cl->clCreateBuffer(worker->context, CL_MEM_READ_WRITE, buffer->memory.size, NULL, NULL);
	if (!memory)
		return -1;
	vec_push(&buffer->copies, (struct device_copy){ worker, .at = { worker->queue, memory, false } });
	return (int)buffer->copies.count - 1;
}

range_list buffer_spans(const struct launch_memory *buffer, const range_list *spans)
{
	range_list own = { 0 };
	vec_each(span, spans)
		ranges_add(&own, ph_max(span->begin - buffer->offset, 0),
		           ph_min(span->end - buffer->offset, buffer->size));
	return own;
}

static range_list combined(const range_list *spans, enum set_operation operation, const range_list *other)
{
	range_list result = { 0 };
	ranges_append(&result, spans, 0);
	spans_combine(&result, operation, other);
	return result;
}

cl_int buffer_supply(struct buffer *buffer, int copy, const range_list *spans, uint64_t *bytes)
{
	struct device_copy *to = &buffer->copies.items[copy];
	range_list lacking = combined(spans, SET_DIFFERENCE, &to->current);
	cl_int status = CL_SUCCESS;
	vec_each(from, &buffer->copies) {
		range_list part = combined(&lacking, SET_INTERSECTION, &from->current);
		// The host may be writing between the spans of an exposed buffer.
		if (to->worker || !buffer->is_exposed)
			spans_widen(&part, &from->current);
		cl_int failure = part.count ? spans_move(&from->at, &to->at, &part) : CL_SUCCESS;
		status = failure ?: status;
		if (!failure) {
			*bytes += ranges_bytes(&part);
			spans_combine(&to->current, SET_UNION, &part);
			spans_combine(&lacking, SET_DIFFERENCE, &part);
		}
		vec_free(&part);
	}
	status = !lacking.count ? CL_SUCCESS : status ?: CL_OUT_OF_RESOURCES;
	vec_free(&lacking);
	return status;
}

void buffer_assign(struct buffer *buffer, int copy, const range_list *spans)
{
	vec_each(each, &buffer->copies)
		spans_combine(&each->current,
		              each == buffer->copies.items + copy ? SET_UNION : SET_DIFFERENCE, spans);
}

void buffer_spoil(struct buffer *buffer, int copy, const range_list *spans)
{
	spans_combine(&buffer->copies.items[copy].current, SET_DIFFERENCE, spans);
}

static struct byte_range all_of(const struct buffer *buffer)
{
	return (struct byte_range){ 0, buffer->memory.size, 0, 1 };
}

cl_int buffer_gather(struct buffer *buffer, uint64_t *bytes)
{
	struct byte_range all = all_of(buffer);
	return buffer_supply(buffer, 0, &(range_list){ &all, 1, 1 }, bytes);
}

void buffer_reset(struct buffer *buffer)
{
	struct byte_range all = all_of(buffer);
	buffer_assign(buffer, 0, &(range_list){ &all, 1, 1 });
}

static bool fetch(struct buffer *buffer, const range_list *spans)
{
	range_list lacking = combined(spans, SET_DIFFERENCE, &buffer->copies.items->current);
	struct launch_run run = { 0 };
	cl_int status = CL_SUCCESS;
	if (lacking.count) {
		gate_finish_queues(); // two queues may not use one buffer at once
		double start = monotonic_seconds();
		status = buffer_supply(buffer, 0, &lacking, &run.bytes_moved);
		trial_charge(buffer->last_trial, monotonic_seconds() - start);
		launch_log_run(buffer->last_writer, &run);
	}
	if (status)
		dprintf(STDERR_FILENO,
		        "phtrace: a device has failed, and part of a buffer is lost: OpenCL error %d\n",
		        status);
	vec_free(&lacking);
	return !status;
}

bool buffer_fetch(cl_mem root, int64_t begin, int64_t end)
{
	struct buffer *buffer = u64_map_get(&kept, (uintptr_t)root);
	return !buffer ||
	       fetch(buffer, &(range_list){ &(struct byte_range){ begin, end, 0, 1 }, begin < end, 1 });
}

void buffer_changed(cl_mem root, int64_t begin, int64_t end)
{
	struct buffer *buffer = u64_map_get(&kept, (uintptr_t)root);
	if (buffer)
		buffer_assign(buffer, 0,
		              &(range_list){ &(struct byte_range){ begin, end, 0, 1 }, begin < end, 1 });
}

bool buffer_claim(const struct memory_view *view, const struct plan_access *access)
{
	struct buffer *buffer = u64_map_get(&kept, (uintptr_t)view->root);
	if (!buffer)
		return true;
	struct byte_range all = { buffer->memory.offset, buffer->memory.offset + buffer->memory.size, 0, 1 };
	range_list everything = { &all, 1, 1 },
		   needed = buffer_spans(&buffer->memory, access ? &access->needed : &everything),
		   written = buffer_spans(&buffer->memory, access ? &access->written : &everything);
	// The driver may yet refuse the launch, so what it would overwrite comes too.
	spans_combine(&needed, SET_UNION, &written);
	bool is_fetched = fetch(buffer, &needed);
	if (is_fetched)
		buffer_assign(buffer, 0, &written);
	vec_free(&needed);
	vec_free(&written);
	return is_fetched;
}

bool buffers_gather_all(void)
{
	struct u64_map buffers = kept;
	bool are_whole = true;
	kept = (struct u64_map){ 0 };
	u64_map_each(slot, &buffers) {
		struct byte_range all = all_of(slot->value);
		are_whole &= fetch(slot->value, &(range_list){ &all, 1, 1 });
		buffer_destroy(slot->value);
	}
	u64_map_free(&buffers, NULL);
	return are_whole;
}

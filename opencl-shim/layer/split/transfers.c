// Bytes go from one context to another through the process's memory. Spans that repeat are one rectangle.
#include "opencl-shim/layer/split/parts.h"

// What a transfer and each of its rows cost beside their bytes, in bytes.
enum { TRANSFER_COST = 32768, ROW_COST = 64 };

static range_list rectangles_of(const range_list *spans)
{
	range_list rectangles = { 0 };
	ranges_append(&rectangles, spans, 0);
	ranges_fold(&rectangles);
	return rectangles;
}

static uint64_t cost_of(const range_list *spans)
{
	range_list rectangles = rectangles_of(spans);
	uint64_t cost = ranges_bytes(spans) + ROW_COST * spans->count + TRANSFER_COST * rectangles.count;
	vec_free(&rectangles);
	return cost;
}

void spans_widen(range_list *spans, const range_list *spare)
{
	range_list wider = { 0 };
	for (int64_t gap = ROW_COST; spans->count > 1 && gap <= TRANSFER_COST; gap *= 8) {
		spans_cover(spans, gap, &wider);
		spans_combine(&wider, SET_INTERSECTION, spare);
		if (cost_of(&wider) < cost_of(spans)) {
			spans->count = 0;
			ranges_append(spans, &wider, 0);
		}
	}
	vec_free(&wider);
}

/** In `bytes`, its rows lie side by side. */
static cl_int enqueue_rectangle(const struct endpoint *end, const struct byte_range *range, bool writes,
                                uint8_t *bytes)
{
	size_t width = range->end - range->begin, origin[] = { range->begin, 0, 0 }, zero[] = { 0, 0, 0 },
	       region[] = { width, range->count, 1 };
	if (range->count == 1)
		return writes ? cl->clEnqueueWriteBuffer(end->queue, end->memory, CL_FALSE, *origin, width,
		                                         bytes, 0, NULL, NULL)
		              : cl->clEnqueueReadBuffer(end->queue, end->memory, CL_FALSE, *origin, width,
		                                        bytes, 0, NULL, NULL);
	return writes ? cl->clEnqueueWriteBufferRect(end->queue, end->memory, CL_FALSE, origin, zero, region,
	                                             range->stride, 0, width, 0, bytes, 0, NULL, NULL)
	              : cl->clEnqueueReadBufferRect(end->queue, end->memory, CL_FALSE, origin, zero, region,
	                                            range->stride, 0, width, 0, bytes, 0, NULL, NULL);
}

/** The host may not read or write this buffer, but it may copy. */
static cl_int enqueue_by_copy(const struct endpoint *end, const struct byte_range *range, bool writes,
                              uint8_t *bytes)
{
	size_t width = range->end - range->begin, origin[] = { range->begin, 0, 0 }, zero[] = { 0, 0, 0 },
	       region[] = { width, range->count, 1 };
	cl_context context = NULL;
	cl_int status =
		cl->clGetMemObjectInfo(end->memory, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL);
	struct byte_range packed = { 0, (int64_t)width * range->count, 0, 1 };
	struct endpoint between = { end->queue, .memory = status ? NULL
		                                                 : cl->clCreateBuffer(context, 0, packed.end,
		                                                                      NULL, &status) };
	if (!between.memory)
		return status;
	if (writes)
		status = enqueue_rectangle(&between, &packed, true, bytes)
		                 ?: cl->clEnqueueCopyBufferRect(end->queue, between.memory, end->memory, zero,
		                                                origin, region, width, 0, range->stride, 0, 0,
		                                                NULL, NULL);
	else
		status = cl->clEnqueueCopyBufferRect(end->queue, end->memory, between.memory, origin, zero,
		                                     region, range->stride, 0, width, 0, 0, NULL, NULL)
		                 ?: enqueue_rectangle(&between, &packed, false, bytes);
	cl->clReleaseMemObject(between.memory);
	return status;
}

static cl_int transfer(const struct endpoint *end, const range_list *spans, bool writes, uint8_t *bytes)
{
	range_list rectangles = rectangles_of(spans);
	cl_int status = CL_SUCCESS;
	vec_each(range, &rectangles) {
		status = status
		                 ?: (end->is_closed ? enqueue_by_copy : enqueue_rectangle)(end, range, writes,
		                                                                           bytes);
		bytes += (range->end - range->begin) * range->count;
	}
	vec_free(&rectangles);
	cl_int finished = cl->clFinish(end->queue);
	return status ?: finished;
}

cl_int spans_read(const struct endpoint *from, const range_list *spans, uint8_t *bytes)
{
	return transfer(from, spans, false, bytes);
}

cl_int spans_write(const struct endpoint *to, const range_list *spans, uint8_t *bytes)
{
	return transfer(to, spans, true, bytes);
}

/** A piece at a time, which bounds the memory and keeps it in the cache. */
cl_int spans_move(const struct endpoint *from, const struct endpoint *to, const range_list *spans)
{
	enum { PIECE_BYTES = 4 << 20 };
	int64_t room = (int64_t)ph_min(ranges_bytes(spans), PIECE_BYTES), used = 0;
	uint8_t *bytes = ph_realloc(NULL, room + 1, 1);
	range_list piece = { 0 };
	cl_int status = CL_SUCCESS;
	vec_each(span, spans)
		for (int64_t at = span->begin; !status && at < span->end;) {
			int64_t size = ph_min(span->end - at, room - used);
			ranges_add(&piece, at, at + size);
			at += size;
			if ((used += size) < room && at < vec_last(spans).end)
				continue;
			status = spans_read(from, &piece, bytes) ?: spans_write(to, &piece, bytes);
			piece.count = used = 0;
		}
	vec_free(&piece);
	free(bytes);
	return status;
}

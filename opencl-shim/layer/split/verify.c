// -verify: the same launch split, and then whole with the host's own program, from the same bytes. All that
// its arguments cover is compared, so a write that the analysis missed shows too.
#include "opencl-shim/layer/split/parts.h"

struct sample {
	struct buffer *buffer;
	range_list spans;
	uint8_t *before, *split, *whole;
};

static struct u64_map verified, failed;

bool verify_is_due(const struct job *job)
{
	if (!(settings.flags & SPLIT_VERIFIES) || u64_map_get(&verified, job->plan.launch))
		return false;
	u64_map_put(&verified, job->plan.launch, &verified);
	return true;
}

bool verify_has_failed(const struct kernel_call *call)
{
	shim_lock();
	bool has_failed = u64_map_get(&failed, call->kernel_id);
	shim_unlock();
	return has_failed;
}

static struct sample sample_of(const struct job *job, struct buffer *buffer)
{
	struct sample sample = { .buffer = buffer };
	vec_each(argument, &job->call.arguments) {
		int64_t begin = argument->view.memory.offset - buffer->memory.offset;
		struct byte_range own = { begin, begin + argument->view.memory.size, 0, 1 };
		if (argument->view.root == buffer->copies.items->at.memory)
			spans_combine(&sample.spans, SET_UNION, &(range_list){ &own, 1, 1 });
	}
	return sample;
}

static cl_int take(struct job *job, const struct sample *sample, uint8_t **bytes_ret)
{
	*bytes_ret = ph_calloc(ranges_bytes(&sample->spans), 1);
	return buffer_supply(sample->buffer, 0, &sample->spans, &job->run.bytes_moved)
	               ?: spans_read(&sample->buffer->copies.items->at, &sample->spans, *bytes_ret);
}

static bool are_equal(const struct sample *sample, const uint8_t *one, const uint8_t *other)
{
	return memcmp(one, other, ranges_bytes(&sample->spans)) == 0;
}

/** What has not changed is left alone, since the host may have it in memory that cannot be written. */
static cl_int restore(const struct sample *sample)
{
	return are_equal(sample, sample->before, sample->split)
	               ? CL_SUCCESS
	               : spans_write(&sample->buffer->copies.items->at, &sample->spans, sample->before);
}

static void conclude(struct job *job, bool is_same)
{
	job->run.verified = is_same ? ANSWER_YES : ANSWER_NO;
	if (is_same)
		return;
	vec_each(buffer, &job->buffers)
		if (!buffer_gather(*buffer, &job->run.bytes_moved))
			buffer_reset(*buffer);
	shim_lock();
	u64_map_put(&failed, job->call.kernel_id, &failed);
	shim_unlock();
}

cl_int verify_run(struct job *job)
{
	VEC(struct sample) samples = { 0 };
	cl_int status = CL_SUCCESS;
	bool is_same = true;
	vec_each(buffer, &job->buffers)
		vec_push(&samples, sample_of(job, *buffer));
	vec_each(sample, &samples)
		status = status ?: take(job, sample, &sample->before);
	status = status ?: job_run(job);
	vec_each(sample, &samples)
		status = status ?: take(job, sample, &sample->split);
	vec_each(sample, &samples)
		status = status ?: restore(sample);
	status = status ?: job_run_whole(job);
	vec_each(sample, &samples) {
		status = status ?: take(job, sample, &sample->whole);
		is_same = is_same && !status && are_equal(sample, sample->split, sample->whole);
		free(sample->before);
		free(sample->split);
		free(sample->whole);
		vec_free(&sample->spans);
	}
	vec_free(&samples);
	if (!status)
		conclude(job, is_same);
	return status;
}

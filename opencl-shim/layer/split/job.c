// Runs the slabs of one launch, each on its device and all at once.
#include <unistd.h>

#include "core/clock.h"
#include "opencl-shim/layer/split/parts.h"

bool job_decline(struct job *job, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(job->reason, sizeof(job->reason), format, arguments);
	va_end(arguments);
	job->run.reason = job->reason;
	return false;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, const struct kernel_argument *argument)
{
	return argument->is_set ? cl->clSetKernelArg(kernel, index, argument->size,
	                                             argument->value.count ? argument->value.items : NULL)
	                        : CL_INVALID_KERNEL_ARGS;
}

bool job_hold(struct job *job)
{
	const struct kernel_call *call = &job->call;
	cl_program program = NULL;
	cl_uint count = 0;
	bool is_valid =
		!cl->clGetKernelInfo(call->handle, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL) &&
		!cl->clGetKernelInfo(call->handle, CL_KERNEL_NUM_ARGS, sizeof(count), &count, NULL) &&
		count == call->arguments.count &&
		(job->whole = cl->clCreateKernel(program, call->name, NULL));
	for (cl_uint at = 0; is_valid && at < count; at++) {
		const struct kernel_argument *argument = &call->arguments.items[at];
		is_valid = !set_argument(job->whole, at, argument);
		if (argument->view.root && !cl->clRetainMemObject(argument->view.handle))
			vec_push(&job->held, argument->view.handle);
	}
	return (is_valid && geometry_fits(&call->shape, job->whole, call->device)) ||
	       job_decline(job, "its work-groups are uneven, or beyond the device's limits");
}

static struct buffer *buffer_behind(const struct job *job, const struct memory_view *view)
{
	vec_each(buffer, &job->buffers)
		if ((*buffer)->copies.items->at.memory == view->root)
			return *buffer;
	return NULL;
}

static void add_buffers(struct job *job, const struct worker *home)
{
	vec_each(argument, &job->call.arguments) {
		const struct memory_view *view = &argument->view;
		if (!view->root || buffer_behind(job, view))
			continue;
		struct buffer *buffer =
			job->is_deferred ? buffer_create(view, home) : buffer_kept(view, home);
		buffer->is_exposed = view->is_exposed || job->is_deferred;
		vec_push(&job->buffers, buffer);
	}
}

/** What stands for an argument on another device, or NULL. */
static cl_mem counterpart(struct job *job, const struct memory_view *view, const struct worker *worker)
{
	struct buffer *buffer = buffer_behind(job, view);
	int copy = buffer_copy(buffer, worker);
	cl_mem root = copy < 0 ? NULL : buffer->copies.items[copy].at.memory;
	if (!root || view->handle == view->root)
		return root;
	cl_buffer_region region = { view->memory.offset - view->root_memory.offset, view->memory.size };
	cl_mem part =
		cl->clCreateSubBuffer(root, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
	return part ? *vec_push(&job->held, part) : NULL;
}

static bool set_arguments(struct job *job, const struct slab_run *slab)
{
	for (cl_uint at = 0; at < job->call.arguments.count; at++) {
		const struct kernel_argument *argument = &job->call.arguments.items[at];
		bool is_replaced = slab->worker && argument->view.root;
		cl_mem memory = is_replaced ? counterpart(job, &argument->view, slab->worker) : NULL;
		if (is_replaced ? !memory || cl->clSetKernelArg(slab->kernel, at, sizeof(cl_mem), &memory)
		                : set_argument(slab->kernel, at, argument))
			return false;
	}
	return true;
}

/** For the team's device of that number. */
static bool prepare_slab(struct job *job, unsigned index, unsigned device)
{
	const struct member *member = &job->team->members[device];
	struct worker *worker = worker_for(member->device, device ? NULL : job->context);
	if (!worker)
		return job_decline(job, "%s cannot be opened", member->name);
	char *prelude;
	struct slab_run *slab = &job->slabs[index];
	*slab = (struct slab_run){ device ? worker : NULL, worker->queue, job->whole,
		                   .range = geometry_of_slab(&job->call.shape, &job->plan,
		                                             &job->plan.slabs.items[index], &prelude) };
	if (!device && !prelude)
		return true;
	struct rebuilt *rebuilt = rebuild(worker, &job->call, prelude);
	free(prelude);
	size_t known = rebuilt->kernels.count;
	if (!(slab->kernel = rebuilt_kernel(rebuilt, job->call.name)))
		return job_decline(job, "on %s, %s", member->name, rebuilt->obstacle);
	slab->is_first = rebuilt->kernels.count > known;
	if (!set_arguments(job, slab))
		return job_decline(job, "%s has no room for its buffers", member->name);
	return geometry_fits(&job->call.shape, slab->kernel, member->device) ||
	       job_decline(job, "its work-groups are too large for %s", member->name);
}

bool job_prepare(struct job *job)
{
	const struct worker *home = worker_for(job->call.device, job->context);
	if (!home)
		return job_decline(job, "the device gives no further queue");
	job->home_queue = home->queue;
	add_buffers(job, home);
	bool is_ready = true;
	for (unsigned at = job->plan.slabs.count; is_ready && at--;)
		is_ready = prepare_slab(job, at, at);
	return is_ready;
}

static cl_int run_kernel(struct slab_run *slab)
{
	const struct nd_range *range = &slab->range;
	cl_event event;
	cl_int status = cl->clEnqueueNDRangeKernel(slab->queue, slab->kernel, range->dimensions,
	                                           range->offset, range->global,
	                                           range->local[0] ? range->local : NULL, 0, NULL, &event);
	if (status)
		return status;
	slab->has_begun = true;
	status = cl->clWaitForEvents(1, &event);
	cl->clReleaseEvent(event);
	return status;
}

static void *run_slab(void *context)
{
	struct slab_run *slab = context;
	double start = monotonic_seconds();
	slab->status = run_kernel(slab);
	slab->seconds = monotonic_seconds() - start;
	return NULL;
}

/** A thread for each, since a driver may run the kernel within the call that enqueues it. */
static void run_slabs(struct job *job)
{
	pthread_t threads[LAUNCH_MOST_DEVICES];
	bool has_thread[LAUNCH_MOST_DEVICES] = { false };
	for (unsigned at = 1; at < job->plan.slabs.count; at++)
		has_thread[at] =
			!job->slabs[at].status && thread_start(&threads[at], run_slab, &job->slabs[at]);
	for (unsigned at = 0; at < job->plan.slabs.count; at++)
		if (has_thread[at])
			pthread_join(threads[at], NULL);
		else if (!job->slabs[at].status)
			run_slab(&job->slabs[at]);
}

enum slab_stage { SLAB_DUE, SLAB_DONE, SLAB_BROKEN_OFF };

/** Before a slab runs, gives its device what it needs. Afterwards, notes what that device's copy is worth. */
static cl_int account(struct job *job, unsigned index, enum slab_stage stage)
{
	const plan_accesses *accesses = &job->plan.slabs.items[index].accesses;
	cl_int status = CL_SUCCESS;
	vec_each(each, &job->buffers) {
		struct buffer *buffer = *each;
		const struct plan_access *access = plan_access_to(accesses, buffer->memory.allocation);
		if (!access)
			continue;
		int copy = buffer_copy(buffer, job->slabs[index].worker);
		range_list spans =
			buffer_spans(&buffer->memory, stage == SLAB_DUE ? &access->needed : &access->written);
		if (stage == SLAB_DUE) {
			status = status ?: buffer_supply(buffer, copy, &spans, &job->run.bytes_moved);
		} else if (stage == SLAB_BROKEN_OFF) {
			buffer_spoil(buffer, copy, &spans);
		} else if (spans.count) {
			buffer_assign(buffer, copy, &spans);
			buffer->last_writer = job->call.id;
			buffer->last_trial = job->trial;
		}
		vec_free(&spans);
	}
	return status;
}

bool job_decline_for_failure(struct job *job, const struct member *member)
{
	return job_decline(job, "%s failed with OpenCL error %d", member->name, member->failure);
}

// The slabs are independent, so the host's device can still run one that another has failed at. But that one
// may have overwritten the only copy of its input, and then the launch fails.
static cl_int take_over(struct job *job, unsigned index)
{
	struct slab_run *slab = &job->slabs[index];
	struct member *member = &job->team->members[index];
	if (slab->has_begun)
		account(job, index, SLAB_BROKEN_OFF);
	member->failure = slab->status;
	cl_int status = prepare_slab(job, index, 0) ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
	slab->status = member->failure;
	job_decline_for_failure(job, member);
	return status ?: account(job, index, SLAB_DUE) ?: run_kernel(slab) ?: account(job, index, SLAB_DONE);
}

static void note_times(struct job *job)
{
	double seconds[LAUNCH_MOST_DEVICES];
	bool are_telling = true;
	for (unsigned at = 0; at < job->plan.slabs.count; at++) {
		const struct slab_run *slab = &job->slabs[at];
		seconds[at] = slab->seconds;
		are_telling &= !slab->is_first && !slab->status;
		if (!slab->status)
			job->run.groups[job->run.devices++] = job->plan.slabs.items[at].group_count;
	}
	if (are_telling)
		tuning_learn(job->team, &job->call, &job->plan, seconds);
}

static cl_int gather_exposed(struct job *job)
{
	cl_int status = CL_SUCCESS;
	vec_each(buffer, &job->buffers)
		if ((*buffer)->is_exposed && !status &&
		    !(status = buffer_gather(*buffer, &job->run.bytes_moved)))
			buffer_reset(*buffer);
	return status;
}

cl_int job_run(struct job *job)
{
	for (unsigned at = 0; at < job->plan.slabs.count; at++)
		job->slabs[at].status = account(job, at, SLAB_DUE);
	if (job->slabs->status)
		return job->slabs->status;
	run_slabs(job);
	cl_int status = job->slabs->status;
	for (unsigned at = 0; at < job->plan.slabs.count; at++) {
		cl_int own = !job->slabs[at].status ? account(job, at, SLAB_DONE)
		             : at                   ? take_over(job, at)
		                                    : status;
		status = status ?: own;
	}
	note_times(job);
	cl_int gathered = gather_exposed(job);
	if (status && !job->slabs->status)
		dprintf(STDERR_FILENO, "phtrace: %s, and its part of %s cannot be run again\n", job->reason,
		        job->call.name);
	return status ?: gathered;
}

cl_int job_run_whole(struct job *job)
{
	struct slab_run whole = { NULL, job->home_queue, job->whole,
		                  .range = geometry_of_whole(&job->call.shape) };
	return job->home_queue ? run_kernel(&whole) : CL_OUT_OF_RESOURCES;
}

void job_destroy(struct job *job)
{
	if (job->whole)
		cl->clReleaseKernel(job->whole);
	vec_each(memory, &job->held)
		cl->clReleaseMemObject(*memory);
	vec_each(buffer, &job->buffers)
		if (job->is_deferred)
			buffer_destroy(*buffer);
	vec_free(&job->held);
	vec_free(&job->buffers);
	plan_free(&job->plan);
	kernel_call_free(&job->call);
	free(job);
}

// Whether a launch is split, and by what plan.
#include "events/launch_socket.h"
#include "opencl-shim/layer/split/parts.h"

enum { MOST_REMEMBERED_BYTES = 32 << 20, ENTRY_BYTES = 128 };

static struct u64_map answers;
static size_t remembered_bytes;

static void answer_destroy(void *value)
{
	vec_free((byte_buffer *)value);
	free(value);
}

/** Takes over `answer`. */
static void remember(uint64_t id, byte_buffer *answer)
{
	if ((remembered_bytes += answer->count + ENTRY_BYTES) > MOST_REMEMBERED_BYTES) {
		u64_map_free(&answers, answer_destroy);
		remembered_bytes = 0;
	}
	answer->items = ph_realloc(answer->items, answer->capacity = answer->count, 1);
	if (u64_map_get(&answers, id))
		vec_free(answer);
	else
		u64_map_put(&answers, id, ph_memdup(answer, sizeof(*answer)));
}

bool choice_ask(struct job *job, unsigned devices)
{
	struct shares shares = tuning_shares(job->team, &job->call, devices);
	byte_buffer question = { 0 }, answer = { 0 };
	shares_encode(&shares, &question);
	append_bytes(&question, job->call.record.items, job->call.record.count);
	uint64_t id = blob_id(question.items, question.count);
	shim_lock();
	if (!u64_map_get(&answers, id)) {
		shim_unlock();
		bool is_answered = question_ask(settings.socket, &question, &answer);
		shim_lock();
		if (is_answered)
			remember(id, &answer);
		else
			vec_free(&answer);
	}
	const byte_buffer *known = u64_map_get(&answers, id);
	plan_free(&job->plan);
	job->has_plan = known && plan_decode((struct blob){ known->items, known->count }, &job->plan);
	shim_unlock();
	vec_free(&question);
	return job->has_plan;
}

static bool overlap(const struct memory_view *one, const struct memory_view *other)
{
	const struct launch_memory *first = &one->root_memory, *second = &other->root_memory;
	return one->root && other->root && one->root != other->root &&
	       first->allocation == second->allocation && first->offset < second->offset + second->size &&
	       second->offset < first->offset + first->size;
}

static bool check_arguments(struct job *job)
{
	vec_each(argument, &job->call.arguments) {
		if (argument->is_memory && argument->memory.allocation && !argument->view.root)
			return job_decline(job, "it takes shared virtual memory");
		vec_each(other, &job->call.arguments)
			if (overlap(&argument->view, &other->view))
				return job_decline(
					job, "two of its buffers lie over the same memory of the host's");
	}
	return true;
}

/** How many of the team give the bits that the host's device would. */
static unsigned count_faithful(const struct job *job, unsigned devices)
{
	unsigned traits = job->plan.traits, count = 1;
	bool may_differ =
		(traits & TRAIT_FLOATS && !(settings.flags & SPLIT_MAY_ROUND)) || traits & TRAIT_SUB_GROUPS;
	while (count < devices && (!may_differ || job->team->members[count].rounds_alike))
		count++;
	return count;
}

bool choice_make(struct job *job, unsigned devices)
{
	if (job->team->count == 1)
		return job_decline(job, "there is no other OpenCL device");
	if (devices == 1)
		return job_decline(job,
		                   job->trial ? "more have not proved faster" : "no more were asked for");
	for (unsigned at = 1; at < devices; at++)
		if (job->team->members[at].failure)
			return at > 1 ? choice_make(job, at)
			              : job_decline_for_failure(job, &job->team->members[at]);
	if (verify_has_failed(&job->call))
		return job_decline(job, "this kernel has failed -verify");
	if (!choice_ask(job, devices))
		return job_decline(job, "the analyser did not answer");
	if (job->plan.obstacle)
		return job_decline(job, "%s", job->plan.obstacle);
	unsigned faithful = count_faithful(job, devices);
	if (faithful == 1)
		return job_decline(job,
		                   job->plan.traits & TRAIT_SUB_GROUPS
		                           ? "%s has other sub-groups"
		                           : "%s may round differently; -reassociate allows that",
		                   job->team->members[1].name);
	return faithful < devices ? choice_make(job, faithful) : check_arguments(job) && job_hold(job);
}

#include "events/launch_plan.h"

void shares_encode(const struct shares *shares, byte_buffer *out)
{
	append_number(out, shares->devices);
	for (unsigned at = 0; at < shares->devices; at++)
		append_number(out, shares->weights[at]);
}

void shares_decode(struct byte_reader *in, struct shares *ret)
{
	ret->devices = get_up_to(in, LAUNCH_MOST_DEVICES) ?: reader_fail(in);
	for (unsigned at = 0; at < ret->devices; at++)
		ret->weights[at] = get_u32(in) ?: reader_fail(in);
}

static void append_spans(byte_buffer *out, const range_list *spans)
{
	int64_t last = 0;
	append_number(out, spans->count);
	vec_each(span, spans) {
		append_signed(out, span->begin - last);
		append_number(out, span->end - span->begin);
		last = span->end;
	}
}

static void get_spans(struct byte_reader *in, range_list *spans)
{
	wide end = 0;
	for (uint64_t left = get_number(in); left && !in->bad; left--) {
		wide begin = end + get_signed(in);
		end = begin + get_number(in);
		if (begin < -2 * LAUNCH_MOST || end > 2 * LAUNCH_MOST)
			reader_fail(in);
		else
			ranges_add(spans, (int64_t)begin, (int64_t)end);
	}
}

static void append_accesses(byte_buffer *out, const plan_accesses *accesses)
{
	append_number(out, accesses->count);
	vec_each(access, accesses) {
		append_number(out, access->allocation);
		append_spans(out, &access->needed);
		append_spans(out, &access->written);
	}
}

static void get_accesses(struct byte_reader *in, plan_accesses *accesses)
{
	for (uint64_t left = get_number(in); left && !in->bad; left--) {
		struct plan_access *access =
			vec_push(accesses, (struct plan_access){ .allocation = get_number(in) });
		get_spans(in, &access->needed);
		get_spans(in, &access->written);
	}
}

void plan_encode(const struct launch_plan *plan, byte_buffer *out)
{
	append_number(out, plan->launch);
	append_string(out, plan->obstacle);
	append_number(out, plan->reaches_further);
	append_number(out, plan->traits);
	append_number(out, plan->dimension);
	append_number(out, plan->uses);
	append_accesses(out, &plan->whole);
	append_number(out, plan->slabs.count);
	vec_each(slab, &plan->slabs) {
		append_number(out, slab->first_group);
		append_number(out, slab->group_count);
		append_accesses(out, &slab->accesses);
	}
}

bool plan_decode(struct blob answer, struct launch_plan *ret)
{
	struct byte_reader in = blob_reader(answer);
	*ret = (struct launch_plan){ .launch = get_number(&in) };
	ret->obstacle = ph_strdup(get_string(&in));
	ret->reaches_further = get_up_to(&in, 1);
	ret->traits = get_u32(&in);
	ret->dimension = get_up_to(&in, DIMENSIONS - 1);
	ret->uses = get_u32(&in);
	get_accesses(&in, &ret->whole);
	for (uint64_t left = get_up_to(&in, LAUNCH_MOST_DEVICES); left && !in.bad; left--) {
		struct plan_slab *slab =
			vec_push(&ret->slabs, (struct plan_slab){ .first_group = get_number(&in) });
		slab->group_count = get_number(&in);
		get_accesses(&in, &slab->accesses);
	}
	return !in.bad;
}

static void accesses_free(plan_accesses *accesses)
{
	vec_each(access, accesses) {
		vec_free(&access->needed);
		vec_free(&access->written);
	}
	vec_free(accesses);
}

void plan_free(struct launch_plan *plan)
{
	vec_each(slab, &plan->slabs)
		accesses_free(&slab->accesses);
	vec_free(&plan->slabs);
	accesses_free(&plan->whole);
	free(plan->obstacle);
	plan->obstacle = NULL;
}

struct plan_access *plan_access_to(const plan_accesses *accesses, uint64_t allocation)
{
	vec_each(access, accesses)
		if (access->allocation == allocation)
			return access;
	return NULL;
}

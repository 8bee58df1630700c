#include "tracer/playback/durations.h"

struct matcher {
	const struct recorder *recorder;
	const struct timings *timings;
	const struct timed_call **matches; // by id
	bool *is_taken;                    // by timed call
};

/** The n-th use of a key gives a key of its own. */
static uint64_t numbered(struct u64_map *uses, uint64_t key)
{
	uintptr_t count = (uintptr_t)u64_map_get(uses, key) + 1;
	u64_map_put(uses, key, (void *)count);
	return u64_mix(key) + count;
}

/** Pairs off, in order, the calls that are still single. */
static void match(struct matcher *matcher, bool by_arguments)
{
	struct u64_map timed = { 0 }, uses = { 0 };
	const struct timed_call *first = matcher->timings->calls.items;
	vec_each(call, &matcher->timings->calls)
		if (!matcher->is_taken[call - first])
			u64_map_put(&timed,
			            numbered(&uses,
			                     u64_mix(call->function + 1) ^ by_arguments * call->argument_key),
			            call);
	u64_map_free(&uses, NULL);
	vec_each(each, &matcher->recorder->closed) {
		const struct recorded_fragment *call = *each;
		const struct timed_call **found = &matcher->matches[call->id];
		if (call->function != BETWEEN_CALLS && !*found &&
		    (*found =
		             u64_map_get(&timed, numbered(&uses, u64_mix(call->function + 1) ^
		                                                         by_arguments * call->argument_key))))
			matcher->is_taken[*found - first] = true;
	}
	u64_map_free(&uses, NULL);
	u64_map_free(&timed, NULL);
}

static double weight(const struct recorded_fragment *fragment)
{
	return (double)fragment->accesses + 1;
}

static size_t time_calls(const struct matcher *matcher, double *seconds)
{
	double timed_seconds = 0, timed_weight = 0;
	size_t estimated = 0;
	vec_each(call, &matcher->recorder->closed)
		if (matcher->matches[(*call)->id]) {
			timed_seconds += seconds[(*call)->id] = matcher->matches[(*call)->id]->seconds;
			timed_weight += weight(*call);
		}
	vec_each(call, &matcher->recorder->closed)
		if ((*call)->function != BETWEEN_CALLS && !matcher->matches[(*call)->id]) {
			seconds[(*call)->id] =
				timed_weight ? weight(*call) * timed_seconds / timed_weight : 0;
			estimated++;
		}
	return estimated;
}

typedef VEC(const struct recorded_fragment *) pieces;

/** Other threads may have cut the code between two calls into several fragments. */
static void share_out(pieces *gap, double total, double *seconds)
{
	double whole = 0;
	vec_each(piece, gap)
		whole += weight(*piece);
	vec_each(piece, gap)
		seconds[(*piece)->id] = total * weight(*piece) / whole;
	gap->count = 0;
}

static void time_gaps(const struct matcher *matcher, double *seconds)
{
	size_t threads = matcher->recorder->strands.count;
	pieces *gaps = ph_calloc(threads + 1, sizeof(*gaps));
	vec_each(each, &matcher->recorder->closed) {
		const struct timed_call *call = matcher->matches[(*each)->id];
		if ((*each)->function == BETWEEN_CALLS)
			vec_push(&gaps[(*each)->thread], *each);
		else
			share_out(&gaps[(*each)->thread], call ? call->seconds_before : 0, seconds);
	}
	for (size_t thread = 0; thread < threads; thread++) {
		share_out(&gaps[thread],
		          thread < matcher->timings->tails.count ? matcher->timings->tails.items[thread] : 0,
		          seconds);
		vec_free(&gaps[thread]);
	}
	free(gaps);
}

double *durations_assign(const struct recorder *recorder, const struct timings *timings,
                         size_t *estimated_ret)
{
	struct matcher matcher = { recorder, timings, ph_calloc(recorder->closed.count + 1, sizeof(void *)),
		                   ph_calloc(timings->calls.count + 1, sizeof(bool)) };
	double *seconds = ph_calloc(recorder->closed.count + 1, sizeof(*seconds));
	if (recorder->is_threaded) // threads may share the work out differently each time
		match(&matcher, true);
	match(&matcher, false);
	*estimated_ret = time_calls(&matcher, seconds);
	time_gaps(&matcher, seconds);
	free(matcher.matches);
	free(matcher.is_taken);
	return seconds;
}

#include "analysis/kernels/batches.h"

#include "core/u64_map.h"

enum { LARGEST_BATCH = 16, MOST_BATCHES = 1000 };

struct search {
	struct launch_findings *findings;
	struct u64_map verdicts; // by pair of launches
	struct launch_batch open;
};

static bool may_disturb(const struct launch_argument *writer, const struct launch_argument *other)
{
	if (!writer->memory.allocation || writer->memory.allocation != other->memory.allocation)
		return false;
	// Images lay their bytes out as the device likes.
	if (writer->kind == ARGUMENT_IMAGE || other->kind == ARGUMENT_IMAGE)
		return writer->whole.written.count && (other->whole.read.count || other->whole.written.count);
	range_list written = { 0 };
	ranges_append(&written, &writer->whole.written, writer->memory.offset - other->memory.offset);
	bool meet = ranges_meet(&written, &other->whole.read, ROUND_OUT) ||
	            ranges_meet(&written, &other->whole.written, ROUND_OUT);
	vec_free(&written);
	return meet;
}

static bool are_disjoint(const struct launch *first, const struct launch *second)
{
	vec_each(one, &first->arguments)
		vec_each(other, &second->arguments)
			if (may_disturb(one, other) || may_disturb(other, one))
				return false;
	return !first->reaches_further && !second->reaches_further;
}

static bool can_join(struct search *search, uint32_t launch)
{
	static bool verdicts[] = { false, true };
	const struct launch_finding *all = search->findings->launches.items;
	vec_each(member, &search->open.launches) {
		uint64_t pair = (uint64_t)*member << 32 | launch;
		bool *verdict = u64_map_get(&search->verdicts, pair);
		if (!verdict) {
			verdict = &verdicts[*member != launch &&
			                    are_disjoint(&all[*member].launch, &all[launch].launch)];
			u64_map_put(&search->verdicts, pair, verdict);
		}
		if (!*verdict)
			return false;
	}
	return search->open.launches.count < LARGEST_BATCH;
}

static void close_batch(struct search *search)
{
	struct launch_batch *open = &search->open;
	size_t count = open->launches.count;
	open->launches.count = 0;
	if (count < 2)
		return;
	vec_each(known, &search->findings->batches)
		if (known->launches.count == count &&
		    memcmp(known->launches.items, open->launches.items, count * sizeof(uint32_t)) == 0) {
			known->times++;
			return;
		}
	if (search->findings->batches.count == MOST_BATCHES)
		return;
	struct launch_batch *batch =
		vec_push(&search->findings->batches, (struct launch_batch){ .times = 1 });
	for (size_t at = 0; at < count; at++)
		vec_push(&batch->launches, open->launches.items[at]);
}

void batches_find(struct launch_findings *findings)
{
	struct search search = { .findings = findings };
	vec_each(streak, &findings->sequence) {
		// Only the first and the last of equal launches have other neighbours.
		for (uint64_t run = 0; run < ph_min(streak->times, 2); run++) {
			if (!can_join(&search, streak->launch))
				close_batch(&search);
			vec_push(&search.open.launches, streak->launch);
		}
		if (streak->precedes_transfer)
			close_batch(&search);
	}
	close_batch(&search);
	vec_free(&search.open.launches);
	u64_map_free(&search.verdicts, NULL);
}

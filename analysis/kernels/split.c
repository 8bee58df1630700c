#include "analysis/kernels/split.h"

#include "core/clock.h"

enum { LISTING_BUDGET = 400000, LEAST_BUDGET = 2000 };

/** What is left when the time is up must fit the launch's limit too. */
#define SPLIT_SECONDS (LAUNCH_SECONDS / 2.0)

/** Bytes of an allocation, counted from its start. */
struct usage {
	range_list send, fetch;
	range_list surely_touched, surely_written;
};

static void usage_free(struct usage *usage)
{
	vec_free(&usage->send);
	vec_free(&usage->fetch);
	vec_free(&usage->surely_touched);
	vec_free(&usage->surely_written);
}

static void add_bytes(int64_t *sum, int64_t bytes)
{
	if (*sum == SIZE_UNKNOWN || bytes == SIZE_UNKNOWN || __builtin_add_overflow(*sum, bytes, sum))
		*sum = SIZE_UNKNOWN;
}

static int64_t bytes_in(range_list *list)
{
	ranges_tidy(list, ROUND_OUT);
	return ranges_limit(list) >= RANGE_OPEN_END ? SIZE_UNKNOWN : (int64_t)ranges_bytes(list);
}

/** With no size, a buffer is taken to end with its last access. */
static void add_whole_buffer(const struct launch_argument *argument, int64_t shift, range_list *out)
{
	int64_t reach = ph_max(ranges_limit(&argument->whole.read), ranges_limit(&argument->whole.written));
	range_list whole = { 0 };
	ranges_add(&whole, -argument->memory.lead,
	           argument->memory.size == SIZE_UNKNOWN ? reach : argument->memory.size);
	ranges_append(out, &whole, shift);
	vec_free(&whole);
}

/** Any group may then touch any byte within the whole launch's bounds. */
static struct footprint bounds_of(const struct footprint *whole)
{
	struct footprint bounds = { 0 };
	if (whole->read.count)
		ranges_add(&bounds.read, whole->read.items->begin, ranges_limit(&whole->read));
	if (whole->written.count)
		ranges_add(&bounds.written, whole->written.items->begin, ranges_limit(&whole->written));
	return bounds;
}

/** A budget of 0 means that the time is up. */
static void add_share(const struct launch *launch, uint32_t index, const struct group_box *box,
                      int64_t budget, struct device_share *device, struct usage *usage)
{
	const struct launch_argument *argument = &launch->arguments.items[index];
	struct footprint part = budget ? footprint_of(launch, &launch->regions, index, box, budget)
	                               : bounds_of(&argument->whole);
	struct argument_share share = { .argument = index };
	range_list buffer = { 0 };
	add_whole_buffer(argument, 0, &buffer);
	ranges_append(&share.fetch, &part.written, 0);
	ranges_append(&share.send, &part.written, 0);
	ranges_combine(&share.send, SET_DIFFERENCE, &part.surely_written, ROUND_OUT);
	ranges_append(&share.send, &part.read, 0);
	ranges_append(&usage->send, &share.send, argument->memory.offset);
	ranges_append(&usage->fetch, &share.fetch, argument->memory.offset);
	ranges_append(&usage->surely_written, &part.surely_written, argument->memory.offset);
	ranges_append(&usage->surely_touched, &part.surely_written, argument->memory.offset);
	ranges_append(&usage->surely_touched, &part.surely_read, argument->memory.offset);
	ranges_combine(&share.send, SET_INTERSECTION, &buffer, ROUND_OUT);
	ranges_combine(&share.fetch, SET_INTERSECTION, &buffer, ROUND_OUT);
	vec_push(&device->arguments, share);
	vec_free(&buffer);
	footprint_free(&part);
}

/** Compares a device's usage with that of the devices before it, and then adds it to theirs. */
static void check_against(struct usage *earlier, const struct usage *own, enum answer *safe)
{
	if (ranges_meet(&own->surely_written, &earlier->surely_touched, ROUND_IN) ||
	    ranges_meet(&own->surely_touched, &earlier->surely_written, ROUND_IN))
		*safe = ANSWER_NO;
	else if (*safe == ANSWER_YES && (ranges_meet(&own->fetch, &earlier->fetch, ROUND_OUT) ||
	                                 ranges_meet(&own->fetch, &earlier->send, ROUND_OUT) ||
	                                 ranges_meet(&own->send, &earlier->fetch, ROUND_OUT)))
		*safe = ANSWER_UNKNOWN;
	ranges_combine(&earlier->send, SET_UNION, &own->send, ROUND_OUT);
	ranges_combine(&earlier->fetch, SET_UNION, &own->fetch, ROUND_OUT);
	ranges_combine(&earlier->surely_touched, SET_UNION, &own->surely_touched, ROUND_IN);
	ranges_combine(&earlier->surely_written, SET_UNION, &own->surely_written, ROUND_IN);
}

static bool is_in(const struct launch_argument *argument, uint64_t allocation)
{
	return argument_is_memory(argument) && argument->memory.allocation == allocation;
}

static void count_copies(const struct launch *launch, uint64_t allocation, struct device_share *device)
{
	range_list sent = { 0 }, fetched = { 0 };
	vec_each(share, &device->arguments) {
		const struct launch_argument *argument = &launch->arguments.items[share->argument];
		if (!is_in(argument, allocation))
			continue;
		ranges_append(&sent, &share->send, argument->memory.offset);
		ranges_append(&fetched, &share->fetch, argument->memory.offset);
	}
	add_bytes(&device->traffic.sent, bytes_in(&sent));
	add_bytes(&device->traffic.fetched, bytes_in(&fetched));
	vec_free(&sent);
	vec_free(&fetched);
}

static void count_naive_copies(const struct launch *launch, uint64_t allocation, struct traffic *naive)
{
	range_list sent = { 0 }, fetched = { 0 };
	vec_each(argument, &launch->arguments) {
		if (is_in(argument, allocation))
			add_whole_buffer(argument, argument->memory.offset, &sent);
		if (is_in(argument, allocation) && argument->whole.written.count)
			add_whole_buffer(argument, argument->memory.offset, &fetched);
	}
	add_bytes(&naive->sent, bytes_in(&sent));
	add_bytes(&naive->fetched, bytes_in(&fetched));
	vec_free(&sent);
	vec_free(&fetched);
}

static void share_allocation(const struct launch *launch, uint64_t allocation, double deadline,
                             struct launch_split *split)
{
	int64_t budget = LEAST_BUDGET + LISTING_BUDGET / (int64_t)ph_max(split->devices.count, 1);
	struct usage earlier = { 0 };
	vec_each(device, &split->devices) {
		struct group_box box = shape_all_groups(&launch->shape);
		box.first[split->dimension] = (int64_t)device->first_group;
		box.last[split->dimension] = (int64_t)(device->first_group + device->group_count) - 1;
		struct usage own = { 0 };
		for (uint32_t at = 0; at < launch->arguments.count; at++) {
			const struct launch_argument *argument = &launch->arguments.items[at];
			if (is_in(argument, allocation) &&
			    (argument->whole.read.count || argument->whole.written.count))
				add_share(launch, at, &box, thread_cpu_seconds() < deadline ? budget : 0,
				          device, &own);
		}
		if (launch->groups_independent != ANSWER_YES && thread_cpu_seconds() < deadline)
			check_against(&earlier, &own, &split->safe);
		else if (launch->groups_independent != ANSWER_YES && split->safe == ANSWER_YES &&
		         split->devices.count > 1)
			split->safe = ANSWER_UNKNOWN;
		usage_free(&own);
		count_copies(launch, allocation, device);
		count_naive_copies(launch, allocation, &split->naive);
	}
	usage_free(&earlier);
}

static bool is_first_of_its_allocation(const struct launch *launch, const struct launch_argument *argument)
{
	for (const struct launch_argument *other = launch->arguments.items; other < argument; other++)
		if (is_in(other, argument->memory.allocation))
			return false;
	return argument_is_memory(argument) && argument->memory.allocation;
}

static struct launch_split split_along(const struct launch *launch, unsigned dimension, unsigned devices,
                                       double deadline)
{
	uint64_t groups = shape_groups(&launch->shape, dimension), parts = ph_min(groups, devices);
	struct launch_split split = { .dimension = dimension,
		                      .uses = parts > 1 ? launch->uses[dimension] : 0 };
	split.safe = parts > 1 && launch->reaches_further && launch->groups_independent != ANSWER_YES
	                     ? ANSWER_UNKNOWN
	                     : ANSWER_YES;
	for (uint64_t part = 0; part < parts; part++) {
		uint64_t first = groups * part / parts;
		vec_push(&split.devices,
		         (struct device_share){ .first_group = first,
		                                .group_count = groups * (part + 1) / parts - first });
	}
	vec_each(argument, &launch->arguments)
		if (is_first_of_its_allocation(launch, argument))
			share_allocation(launch, argument->memory.allocation, deadline, &split);
	vec_each(device, &split.devices) {
		add_bytes(&split.traffic.sent, device->traffic.sent);
		add_bytes(&split.traffic.fetched, device->traffic.fetched);
	}
	return split;
}

static uint64_t bytes_copied(const struct launch_split *split)
{
	int64_t sum = split->traffic.sent;
	add_bytes(&sum, split->traffic.fetched);
	return (uint64_t)sum;
}

static bool is_better(const struct launch_split *one, const struct launch_split *other)
{
	if ((one->devices.count > 1) != (other->devices.count > 1))
		return one->devices.count > 1;
	if ((one->safe == ANSWER_YES) != (other->safe == ANSWER_YES))
		return one->safe == ANSWER_YES;
	if (one->devices.count != other->devices.count)
		return one->devices.count > other->devices.count;
	return bytes_copied(one) < bytes_copied(other);
}

struct launch_split split_launch(const struct launch *launch, unsigned devices)
{
	unsigned dimension = launch->shape.dimensions - 1;
	double deadline = thread_cpu_seconds() + SPLIT_SECONDS;
	struct launch_split best = split_along(launch, dimension, devices, deadline);
	while (dimension--) {
		struct launch_split tried = split_along(launch, dimension, devices, deadline), loser = tried;
		if (is_better(&tried, &best)) {
			loser = best;
			best = tried;
		}
		split_free(&loser);
	}
	return best;
}

void split_free(struct launch_split *split)
{
	vec_each(device, &split->devices) {
		vec_each(share, &device->arguments) {
			vec_free(&share->send);
			vec_free(&share->fetch);
		}
		vec_free(&device->arguments);
	}
	vec_free(&split->devices);
}

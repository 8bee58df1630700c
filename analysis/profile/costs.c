// The cache model. A level holds its share of an object's footprint, and a far step lands anywhere in that.
#include "analysis/profile/costs.h"

#include <math.h>

#include "analysis/profile/parts.h"

static const double LINE_BYTES = 64, PAGE_BYTES = 4096, FIRST_LEVEL_BYTES = 32 << 10,
		    SECOND_LEVEL_BYTES = 1 << 20;
static const double SURE_CACHE_SHARE = 0.5; // of the last level; other data take the rest
// What a miss of each level adds, given that a few misses overlap.
static const double MISS_CYCLES[] = { 2, 8, 50 };
static const double TLB_PAGES[] = { 64, 2048 }, TLB_MISS_CYCLES[] = { 1, 8 };
// With the instructions around it. Code that jumps about also computes its addresses, and mispredicts.
static const double ACCESS_CYCLES = 1, SCATTERED_CYCLES = 2, LINK_CYCLES = 2, COMPARE_CYCLES = 3;
static const double CALL_CYCLES = 15, COPIED_BYTES_IN_CYCLE = 48, CACHED_BYTES_IN_CYCLE = 16;

double typical_cycles(enum machine_figure figure)
{
	struct machine machine = machine_typical();
	return machine.figures[figure] / machine.figures[MACHINE_CYCLE];
}

static double missed_share(double footprint, double capacity)
{
	return footprint > capacity ? 1 - capacity / footprint : 0;
}

static double last_level_bytes(void)
{
	return SURE_CACHE_SHARE * machine_typical().figures[MACHINE_CACHE];
}

static double far_cycles(double footprint, double pages)
{
	const double capacities[] = { FIRST_LEVEL_BYTES, SECOND_LEVEL_BYTES, last_level_bytes() };
	double cycles = 0;
	for (size_t level = 0; level < ARRAY_LENGTH(capacities); level++)
		cycles += missed_share(footprint, capacities[level]) * MISS_CYCLES[level];
	for (size_t level = 0; level < ARRAY_LENGTH(TLB_PAGES); level++)
		cycles += missed_share(pages, TLB_PAGES[level]) * TLB_MISS_CYCLES[level];
	return cycles;
}

/** The next column finds this one's lines again, unless they crowd into the few sets that its stride reaches.
 */
static double strided_cycles(double footprint, uint64_t stride)
{
	double rows = footprint / (double)stride, crowding = fmax(LINE_BYTES, (double)(stride & -stride));
	return far_cycles(rows * crowding, fmin(rows, footprint / PAGE_BYTES));
}

static double memory_cycles(double bytes, double footprint)
{
	struct machine machine = machine_typical();
	return missed_share(footprint, last_level_bytes()) * bytes /
	       (machine.figures[MACHINE_CORE_BANDWIDTH] * machine.figures[MACHINE_CYCLE]);
}

double copy_cycles(double bytes, double footprint)
{
	return bytes / COPIED_BYTES_IN_CYCLE +
	       missed_share(footprint, SECOND_LEVEL_BYTES) * bytes / CACHED_BYTES_IN_CYCLE +
	       memory_cycles(bytes, footprint);
}

static void price(struct priced_flow *priced, const struct source_line *line, double footprint)
{
	const struct flow *flow = priced->flow;
	bool compares = line->operation == OPERATION_SORT || line->operation == OPERATION_BISECT;
	double each = ACCESS_CYCLES + compares * COMPARE_CYCLES +
	              (priced->object->about.kind == OBJECT_LINKED) * LINK_CYCLES;
	// A sort soon works within one cache, and a binary search keeps its first steps there.
	double reach = compares ? fmin(footprint, SECOND_LEVEL_BYTES) : footprint;
	double strided = flow->strided ? (double)flow->strided * strided_cycles(reach, flow->stride) : 0;
	double scattered =
		(double)flow->scattered * (SCATTERED_CYCLES + far_cycles(reach, reach / PAGE_BYTES));
	double ranges =
		(double)flow->ranges * CALL_CYCLES + copy_cycles((double)flow->range_bytes, footprint);
	priced->cost = (struct line_cost){
		.place = line->place,
		.operation = line->operation,
		.accesses = flow->accesses + flow->ranges,
		.cycles = (double)flow->accesses * each + scattered + strided + ranges,
		.memory_cycles = memory_cycles((double)flow->near_bytes, reach),
		.strided_cycles = strided,
	};
}

static int by_object_and_line(const void *left, const void *right)
{
	const struct priced_flow *a = left, *b = right;
	if (a->object != b->object)
		return a->object > b->object ? 1 : -1;
	return a->line != b->line ? (a->line > b->line ? 1 : -1) : (a->flow > b->flow) - (a->flow < b->flow);
}

/** The sites of one line stream the same bytes, so the stream is paid for once. */
static void share_stream(struct priced_flow *first, const struct priced_flow *end)
{
	double longest = 0, sum = 0;
	for (const struct priced_flow *each = first; each < end; each++) {
		longest = fmax(longest, each->cost.memory_cycles);
		sum += each->cost.memory_cycles;
	}
	for (struct priced_flow *each = first; each < end; each++) {
		each->cost.memory_cycles *= sum ? longest / sum : 0;
		// Whole cycles add up the same in any order.
		each->cost.memory_cycles = round(each->cost.memory_cycles);
		each->cost.strided_cycles = round(each->cost.strided_cycles);
		each->cost.cycles = round(each->cost.cycles) + each->cost.memory_cycles;
	}
}

void price_flows(priced_flows *flows, const struct site_traffic *traffic, const struct catalog *catalog)
{
	vec_each(priced, flows)
		price(priced, &catalog->lines.items[priced->line],
		      (double)traffic->footprints.items[priced->flow->object].peak);
	vec_sort(flows, by_object_and_line);
	for (size_t first = 0, end = 0; first < flows->count; first = end) {
		while (end < flows->count && flows->items[end].object == flows->items[first].object &&
		       flows->items[end].line == flows->items[first].line)
			end++;
		share_stream(flows->items + first, flows->items + end);
	}
}

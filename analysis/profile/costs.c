// Prices a run's accesses by the cache model. A far step lands anywhere in its object's footprint.
#include "analysis/profile/costs.h"

#include <math.h>

#include "analysis/profile/parts.h"
#include "events/cache.h"

// With the instructions around it. Code that jumps about also computes its addresses, and mispredicts.
static const double ACCESS_CYCLES = 1, SCATTERED_CYCLES = 2, LINK_CYCLES = 2, COMPARE_CYCLES = 3;
static const double ACCESSES_OF_NODE = 4;      // in one visit
static const double LEAST_LINES_IN_STEP = 0.9; // on average, by a sample
static const uint64_t HEADER_BYTES = 16;
static const double CALL_CYCLES = 15, COPIED_BYTES_IN_CYCLE = 48;

double typical_cycles(enum machine_figure figure)
{
	struct machine machine = machine_typical();
	return machine.figures[figure] / machine.figures[MACHINE_CYCLE];
}

static double far_cycles(double footprint, double pages)
{
	double cycles = 0;
	for (enum cache_name name = 0; name < CACHE_LEVELS; name++)
		cycles += cache_missed_share(name,
		                             name < CACHE_FIRST_TLB ? footprint : pages * CACHE_PAGE_BYTES) *
		          cache_level(name).miss_cycles;
	return cycles;
}

double scattered_cycles(double footprint)
{
	return SCATTERED_CYCLES + far_cycles(footprint, footprint / CACHE_PAGE_BYTES);
}

/** The next columns find the lines that this one fetched, if there is room for them. */
static double strided_cycles(double footprint, uint64_t stride, uint64_t element_size)
{
	double rows = footprint / (double)stride, first = fmin(1, (double)element_size / CACHE_LINE_BYTES);
	return first * far_cycles(footprint, footprint / CACHE_PAGE_BYTES) +
	       (1 - first) * far_cycles(rows * cache_room(CACHE_FIRST, stride),
	                                fmin(rows, footprint / CACHE_PAGE_BYTES));
}

/** Its instances are a matrix's rows, if there are many and each of their elements is used. */
static bool has_rows(const struct priced_flow *priced)
{
	enum { LEAST_ROWS = 64, LEAST_COLUMNS = 8 };
	const struct object_finding *object = priced->object;
	return object->instances >= LEAST_ROWS && object->length >= LEAST_COLUMNS &&
	       priced->flow->crossings > priced->flow->accesses / 2 &&
	       priced->flow->crossings / object->instances >= object->length / 2;
}

static double stream_cycles(enum cache_name name, double bytes, double footprint)
{
	return cache_missed_share(name, footprint) * bytes / CACHE_LINE_BYTES *
	       cache_level(name).stream_cycles;
}

double copy_cycles(double bytes, double footprint)
{
	return bytes / COPIED_BYTES_IN_CYCLE + stream_cycles(CACHE_SECOND, bytes, footprint) +
	       stream_cycles(CACHE_LAST, bytes, footprint);
}

/** Steps of a line or more that the prefetcher still follows, as down a narrow matrix, fetch a line each. */
static double near_stride_cycles(const struct flow *flow, double footprint)
{
	double steps = (double)flow->accesses - (double)(flow->scattered + flow->strided + flow->crossings);
	bool skips_lines =
		steps > 0 && (double)flow->near_bytes >= steps * CACHE_LINE_BYTES * LEAST_LINES_IN_STEP;
	return skips_lines ? stream_cycles(CACHE_SECOND, steps * CACHE_LINE_BYTES, footprint) : 0;
}

static void price(struct priced_flow *priced, const struct source_line *line, double footprint)
{
	const struct flow *flow = priced->flow;
	bool compares = line->operation == OPERATION_SORT || line->operation == OPERATION_BISECT;
	double each = ACCESS_CYCLES + compares * COMPARE_CYCLES +
	              (priced->object->about.kind == OBJECT_LINKED) * LINK_CYCLES;
	// A sort soon works within one cache, and a binary search keeps its first steps there.
	double reach = compares ? fmin(footprint, cache_level(CACHE_SECOND).bytes) : footprint;
	uint64_t size = priced->object->about.element_size,
		 crossings = has_rows(priced) ? flow->crossings : 0;
	// Rows that were allocated in turn lie a header apart.
	uint64_t even_steps = crossings ?: flow->strided,
		 stride = crossings ? priced->object->length * size + HEADER_BYTES : flow->stride;
	double strided = even_steps ? (double)even_steps * strided_cycles(reach, stride, size) : 0;
	// Offsets in a pool say nothing of where its blocks lie.
	enum object_kind kind = priced->object->about.kind;
	double far_steps = kind == OBJECT_NODES || object_kind_is_keyed(kind)
	                           ? (double)flow->accesses / ACCESSES_OF_NODE
	                           : (double)(flow->scattered + flow->crossings - crossings);
	strided += kind == OBJECT_ARRAY || kind == OBJECT_VECTOR ? near_stride_cycles(flow, reach) : 0;
	double scattered = far_steps * scattered_cycles(reach);
	double ranges =
		(double)flow->ranges * CALL_CYCLES + copy_cycles((double)flow->range_bytes, footprint);
	priced->cost = (struct line_cost){
		.place = line->place,
		.operation = line->operation,
		.accesses = flow->accesses + flow->ranges,
		.strided = even_steps,
		.stride = crossings ? 0 : stride,
		.cycles = (double)flow->accesses * each + scattered + strided + ranges,
		.wait_cycles = strided + scattered - far_steps * SCATTERED_CYCLES,
		.memory_cycles = stream_cycles(CACHE_LAST, (double)flow->near_bytes, reach),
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

/** The sites of one line stream the same bytes, so the stream is paid for once. It comes in while they work.
 */
static void share_stream(struct priced_flow *first, const struct priced_flow *end)
{
	double longest = 0, sum = 0, work = 0;
	for (const struct priced_flow *each = first; each < end; each++) {
		longest = fmax(longest, each->cost.memory_cycles);
		sum += each->cost.memory_cycles;
		work += round(each->cost.cycles);
	}
	for (struct priced_flow *each = first; each < end; each++) {
		double share = sum ? each->cost.memory_cycles / sum : 0;
		// Whole cycles add up the same in any order.
		each->cost.memory_cycles = round(share * longest) + each->fault_cycles;
		double waits = round(share * fmax(0, longest - work)) + each->fault_cycles;
		each->cost.strided_cycles = round(each->cost.strided_cycles);
		each->cost.wait_cycles = round(each->cost.wait_cycles) + waits;
		each->cost.cycles = round(each->cost.cycles) + waits;
	}
}

/** Flows come in an order that depends on how the accesses were grouped, but sites in that of their first
 * use. */
static int writers_first(const void *left, const void *right)
{
	const struct priced_flow *a = left, *b = right;
	return a->writes != b->writes ? b->writes - a->writes
	                              : (a->flow->site > b->flow->site) - (a->flow->site < b->flow->site);
}

/** An object's page faults go to its earliest writers, as far as each can reach. */
static void charge_first_touches(priced_flows *flows, const struct site_traffic *traffic)
{
	double *touched = ph_calloc(traffic->footprints.count + 1, sizeof(*touched));
	vec_sort(flows, writers_first);
	vec_each(priced, flows) {
		const struct flow *flow = priced->flow;
		if (priced->object->about.kind == OBJECT_SCALAR)
			continue;
		double reach = (double)(flow->near_bytes + flow->range_bytes) +
		               (double)(flow->scattered + flow->strided + flow->crossings) * CACHE_PAGE_BYTES;
		double bytes = fmin(reach, (double)traffic->footprints.items[flow->object].peak -
		                                   touched[flow->object]);
		touched[flow->object] += bytes;
		priced->fault_cycles = round(bytes * typical_cycles(MACHINE_FIRST_TOUCH));
	}
	free(touched);
}

void price_flows(priced_flows *flows, const struct site_traffic *traffic, const struct catalog *catalog)
{
	vec_each(priced, flows)
		price(priced, &catalog->lines.items[priced->line],
		      (double)traffic->footprints.items[priced->flow->object].peak);
	charge_first_touches(flows, traffic);
	vec_sort(flows, by_object_and_line);
	for (size_t first = 0, end = 0; first < flows->count; first = end) {
		while (end < flows->count && flows->items[end].object == flows->items[first].object &&
		       flows->items[end].line == flows->items[first].line)
			end++;
		share_stream(flows->items + first, flows->items + end);
	}
}

// The five uses of a list that invite parallelism, after Molitorisz, Karcher, Bieleš and Tichy (IPDPS 2014).
#include <math.h>

#include "analysis/hints/rule.h"
#include "analysis/profile/costs.h"

enum { LEAST_READS_OF_EACH = 4, MOST_NEIGHBOURS = 32, LOOK_UP_CYCLES = 30, SMALL_SORT_ACCESSES = 100000 };

/** Whether a call beside the line fills some buffer from a stream, which only one thread can read in order.
 */
static bool takes_input(const struct findings *run, const struct source_place *place)
{
	static const char *const readers[] = { "get", "read", "scan", "recv", "operator>>" };
	vec_each(object, &run->objects)
		vec_each(phase, &object->phases)
			for (size_t at = 0; phase->via && at < ARRAY_LENGTH(readers); at++)
				if (is_same_statement(&phase->place, place) &&
				    strstr(phase->via, readers[at]))
					return true;
	return false;
}

static bool inserts_long(const struct rule_input *input, struct evidence *ret)
{
	const struct object_finding *object = input->object;
	struct amount inserts = object->work.long_inserts;
	uint64_t operations = object_operations(object);
	// A growing buffer of bytes is an output stream, where each piece's place depends on all before it.
	bool is_stream = object->about.kind == OBJECT_GROWABLE && object->about.element_size == 1;
	if (is_stream || !has_share(inserts.elements, operations, input->limit[THRESHOLD_LONG_INSERT_SHARE]))
		return false;
	struct source_place place = busiest_line(object, long_inserts.elements);
	// Sizing it first writes each element once more.
	double sizing = copy_cycles((double)inserts.elements * (double)object->about.element_size,
	                            (double)object->footprint);
	*ret = (struct evidence){
		edit_work(object, ACTION_INSERT, inserts.elements),
		place,
		ph_format("grows by %" PRIu64 " inserts in %" PRIu64 " long phase%s, %u%% of its operations",
		          inserts.elements, inserts.times, inserts.times == 1 ? "" : "s",
		          percent(inserts.elements, operations)),
		.saved = takes_input(input->run, &place)
		                 ? 0
		                 : saved_by_threads(input->time,
		                                    cost_of_statement(input->time, object, &place),
		                                    inserts.times) -
		                           sizing,
	};
	return true;
}

const struct hint_rule rule_long_insert = {
	{ "long-insert", "Long phases of inserts at one end are much of a list's operations." },
	inserts_long,
	.advice.in = {
		[LANGUAGE_OTHER] = "size it first and fill it in parallel",
		[LANGUAGE_C] = "allocate it at its full size and fill it by index under `omp parallel for`",
		[LANGUAGE_CXX] = "resize() it first and fill it by index in a parallel loop",
		[LANGUAGE_FORTRAN] = "allocate an array of the full size and fill it by index under `!$omp parallel "
		                     "do`",
	},
	.advice_for[OBJECT_LINKED].in = {
		[LANGUAGE_OTHER] = "build a part in each thread and link the parts, or fill an array in parallel",
		[LANGUAGE_CXX] = "build a part in each thread and splice them, or fill a std::vector in parallel",
	},
	.threading = THREADS_IN_LOOP,
};

/** With the keys that they compare. -loops also knows what a hand-written one's loop computes. */
static double search_cycles(const struct rule_input *input)
{
	double cycles = 0;
	vec_each(line, &input->object->lines) {
		if (!line->work.linear_searches.times)
			continue;
		const struct loop_finding *loop =
			line->is_search ? loop_around(input->time, &line->place) : NULL;
		// Passes that were too short to count as searches would gain nothing.
		double share = fmin(1, (double)line->work.linear_searches.accesses /
		                               (double)ph_max(accesses_at(input->object, &line->place), 1));
		cycles += fmax(share * cost_of_statement(input->time, input->object, &line->place).cycles,
		               loop && loop->about.entries <= 2 * line->work.linear_searches.times
		                       ? (double)loop->about.cost
		                       : 0);
	}
	return cycles;
}

/** No hash table finds the first element that passes a bound. */
static const char *advice_for_bound(const struct object_finding *object)
{
	return object->about.kind == OBJECT_LINKED ? "keep the nodes in a search tree or a heap"
	                                           : "bisect, if the elements are in order or can be kept so";
}

static bool is_searched_often(const struct rule_input *input, struct evidence *ret)
{
	const struct object_finding *object = input->object;
	struct amount searches = object->work.linear_searches;
	// Bytes are text, or the key that a comparison reads: no table would replace them.
	if (object->about.element_size == 1 ||
	    !at_least(searches.times, input->limit[THRESHOLD_SEARCH_COUNT]) ||
	    !at_least(searches.elements / searches.times, input->limit[THRESHOLD_SEARCH_LENGTH]))
		return false;
	struct source_place place = busiest_line(object, linear_searches.accesses);
	enum site_use use = use_at(object, &place);
	if (use == USE_OPERAND) // as in a find_if for a divisor, which has no key
		return false;
	*ret = (struct evidence){
		searches.accesses,
		place,
		ph_format("is searched linearly %" PRIu64 " times, through %" PRIu64 " elements on average",
		          searches.times, searches.elements / searches.times),
		// The table takes each search, and each element as it comes.
		.saved = search_cycles(input) -
		         LOOK_UP_CYCLES *
		                 (double)(searches.times + ph_max(object->work.actions[ACTION_INSERT].times,
		                                                  object->length * object->instances)),
		.advice = use == USE_ORDERED_KEY ? advice_for_bound(object) : NULL,
	};
	return true;
}

const struct hint_rule rule_frequent_search = {
	{ "frequent-search", "A list or array is searched linearly many times." },
	is_searched_often,
	.advice.in = {
		[LANGUAGE_OTHER] = "look the key up in a hash table, or keep the elements sorted and bisect",
		[LANGUAGE_C] = "look the key up in a hash table, or keep the elements sorted for bsearch()",
		[LANGUAGE_CXX] = "look the key up in a std::unordered_map or _set, or keep the elements sorted for std::lower_bound",
	},
	.advice_for[OBJECT_LINKED].in = {
		[LANGUAGE_OTHER] = "index the nodes by a hash table or a search tree",
		[LANGUAGE_CXX] = "use std::unordered_map or std::map, or keep one as an index of the nodes",
	},
	.advice_for[OBJECT_TREE].in = { [LANGUAGE_OTHER] = "use its own look-up; for anything but its key, keep a second map by that" },
	.advice_for[OBJECT_HASH].in = { [LANGUAGE_OTHER] = "use its own look-up; for anything but its key, keep a second table by that" },
};

/** A statement that reads several elements for each that it writes takes values from other iterations. */
static bool works_in_place(const struct object_finding *object, const struct source_place *place)
{
	uint64_t reads = 0, writes = 0;
	vec_each(phase, &object->phases)
		if (is_same_statement(&phase->place, place))
			*(phase_action(phase->kind) == ACTION_WRITE ? &writes : &reads) +=
				phase->all.accesses;
	return writes > reads / MOST_NEIGHBOURS && reads > writes + writes / 2;
}

static bool is_read_long_and_often(const struct rule_input *input, struct evidence *ret)
{
	const struct object_finding *object = input->object;
	struct amount reads = object->work.shapes.covering;
	// Many instances that are each read in a few steps are not one that is read often.
	if (!at_least(reads.times, input->limit[THRESHOLD_LONG_READ_COUNT]) ||
	    reads.times < LEAST_READS_OF_EACH * object->instances ||
	    !at_least(reads.elements / reads.times, input->limit[THRESHOLD_LONG_READ_LENGTH]) ||
	    !has_share(reads.accesses, object_accesses(object), input->limit[THRESHOLD_LONG_READ_SHARE]))
		return false;
	struct source_place place = busiest_line(object, shapes.covering.accesses);
	uint64_t passes = 0;
	vec_each(line, &object->lines)
		passes += place_key(&line->place) == place_key(&place) ? line->work.shapes.covering.times : 0;
	*ret = (struct evidence){
		reads.accesses,
		place,
		ph_format("is read through %" PRIu64 " times, %" PRIu64
		          " elements on average, in %u%% of its accesses",
		          reads.times, reads.elements / reads.times,
		          percent(reads.accesses, object_accesses(object))),
		.saved = works_in_place(object, &place)
		                 ? 0
		                 : saved_by_threads(input->time,
		                                    cost_of_statement(input->time, object, &place), passes) -
		                           lost_to_sharing(input->time, &place, passes),
	};
	return true;
}

const struct hint_rule rule_frequent_long_read = {
	{ "frequent-long-read", "A list or array is read through many times." },
	is_read_long_and_often,
	.advice.in = {
		[LANGUAGE_OTHER] = "share the scan out among threads",
		[LANGUAGE_C] = "put `omp parallel for` on it",
		[LANGUAGE_CXX] = "put `omp parallel for` on it, or use std::execution::par",
		[LANGUAGE_FORTRAN] = "put `!$omp parallel do` on it",
	},
	.advice_for[OBJECT_LINKED].in = {
		[LANGUAGE_OTHER] = "keep the elements in an array, which threads can share out",
		[LANGUAGE_CXX] = "keep the elements in a std::vector, which threads can share out",
	},
	.threading = THREADS_IN_LOOP,
	.otherwise = "if the scan is a hidden search, keep an index",
};

/** The edits in phases of that kind. Sets `*place_ret` to the line of the largest. */
static uint64_t edits_in(const struct object_finding *object, enum phase_kind kind,
                         struct source_place *place_ret)
{
	uint64_t edits = 0;
	vec_each(phase, &object->phases) {
		if (phase->kind != kind)
			continue;
		if (!edits)
			*place_ret = phase->place;
		edits += phase->all.accesses;
	}
	return edits;
}

/** A ring buffer neither shifts an array nor allocates nodes. What a pipeline would gain is not known. */
static double saved_by_ring(const struct object_finding *object, uint64_t inserts)
{
	if (object->about.kind == OBJECT_LINKED)
		return (double)inserts * ALLOCATION_CYCLES;
	return object->about.kind == OBJECT_DEQUE ? 0 : front_shift_cycles(object);
}

static bool flows_one_way(const struct rule_input *input, bool to_front, struct evidence *ret)
{
	const struct object_finding *object = input->object;
	struct source_place place = { 0 };
	uint64_t inserts = edits_in(object, to_front ? PHASE_INSERT_BACK : PHASE_INSERT_FRONT, &place);
	uint64_t deletes = edits_in(object, to_front ? PHASE_DELETE_FRONT : PHASE_DELETE_BACK, &place);
	uint64_t fewer = ph_min(inserts, deletes), operations = object_operations(object);
	if (!at_least(fewer, input->limit[THRESHOLD_QUEUE_COUNT]) ||
	    !has_share(fewer, operations, input->limit[THRESHOLD_QUEUE_SHARE]))
		return false;
	*ret = (struct evidence){
		edit_work(object, ACTION_INSERT, inserts) + edit_work(object, ACTION_DELETE, deletes),
		place,
		ph_format("is a queue: %" PRIu64 " inserts at the %s and %" PRIu64
		          " deletes at the %s are %u%% of its operations",
		          inserts, to_front ? "back" : "front", deletes, to_front ? "front" : "back",
		          percent(inserts + deletes, operations)),
		.saved = saved_by_ring(object, inserts),
	};
	return true;
}

static bool is_queue(const struct rule_input *input, struct evidence *ret)
{
	return flows_one_way(input, true, ret) || flows_one_way(input, false, ret);
}

const struct hint_rule rule_queue = {
	{ "queue", "Elements enter a list at one end and leave at the other." },
	is_queue,
	.advice.in = {
		[LANGUAGE_OTHER] = "use a ring buffer",
		[LANGUAGE_CXX] = "use std::queue, or a ring buffer",
	},
	.advice_for[OBJECT_DEQUE].in = { [LANGUAGE_OTHER] = "trace with -loops to see whether producer and consumer can run as a pipeline" },
};

/** A hand-written sort's accesses have no operation, but are counted. */
static struct line_cost cost_of_sorts(const struct object_finding *object)
{
	double share = (double)object->work.actions[ACTION_SORT].accesses /
	               (double)ph_max(object_accesses(object), 1);
	return (struct line_cost){ .cycles = cycles_of_operation(object, OPERATION_SORT)
		                                     ?: object->cycles * share };
}

static bool is_sorted_after_insert(const struct rule_input *input, struct evidence *ret)
{
	const struct object_finding *object = input->object;
	struct amount sorted = object->work.sorted_inserts, sorts = object->work.actions[ACTION_SORT];
	if (!sorted.times || !sorts.times)
		return false;
	*ret = (struct evidence){
		edit_work(object, ACTION_INSERT, sorted.elements) +
			sorts.accesses / sorts.times * sorted.times,
		busiest_line(object, sorted_inserts.elements),
		sorted.times == 1
			? ph_format("is sorted after %" PRIu64 " inserts, so their order does not matter",
		                    sorted.elements)
			: ph_format("is sorted %" PRIu64 " times after %" PRIu64
		                    " inserts on average, so their order does not matter",
		                    sorted.times, sorted.elements / sorted.times),
		.saved = saved_by_threads(input->time, cost_of_sorts(object), sorts.times) *
		         (double)ph_min(sorted.times, sorts.times) / (double)sorts.times,
	};
	return true;
}

const struct hint_rule rule_sort_after_insert = {
	{ "sort-after-insert", "A sort follows a long insert, so the order of the inserts does not matter." },
	is_sorted_after_insert,
	.advice.in = {
		[LANGUAGE_OTHER] = "sort a part in each thread, then merge the parts",
		[LANGUAGE_CXX] = "sort it with std::execution::par, or with __gnu_parallel::sort",
	},
	.advice_for[OBJECT_LINKED].in = {
		[LANGUAGE_OTHER] = "sort a part of the list in each thread, then merge the parts",
	},
	.threading = THREADS_IN_LIBRARY,
};

static bool has_many_sorts(const struct rule_input *input, struct evidence *ret)
{
	const struct object_finding *object = input->object;
	struct amount sorts = object->work.actions[ACTION_SORT];
	if (!at_least(sorts.times, input->limit[THRESHOLD_SORT_COUNT]) ||
	    sorts.accesses / sorts.times > SMALL_SORT_ACCESSES)
		return false;
	*ret = (struct evidence){
		sorts.accesses,
		busiest_line(object, actions[ACTION_SORT].accesses),
		ph_format("gets %" PRIu64 " small sorts, of %" PRIu64 " accesses on average", sorts.times,
		          sorts.accesses / sorts.times),
		.saved = saved_by_threads(input->time, cost_of_sorts(object), 1),
	};
	return true;
}

const struct hint_rule rule_many_sorts = {
	{ "many-sorts", "There are many sorts, each too small to share among threads." },
	has_many_sorts,
	.advice.in = { [LANGUAGE_OTHER] = "give each thread whole sorts, with a dynamic schedule" },
	.threading = THREADS_IN_LOOP,
};

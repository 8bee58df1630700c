// Fixes that need no threads.
#include "analysis/hints/source.h"
#include "analysis/profile/costs.h"

enum { LEAST_COLUMNS = 8 };

static bool is_contiguous(enum object_kind kind)
{
	return kind != OBJECT_DEQUE && kind != OBJECT_LINKED && kind != OBJECT_NODES &&
	       !object_kind_is_keyed(kind);
}

/** A vector copies into new pages. realloc moves a large block's pages instead, and often grows one in place.
 */
static double saved_by_reserve(const struct object_finding *object)
{
	enum { MAPPED_BYTES = 128 << 10 };
	struct amount moves = object->reallocations;
	double bytes = (double)moves.elements * (double)object->about.element_size,
	       calls = (double)moves.times * ALLOCATION_CYCLES;
	if (object->about.kind == OBJECT_HASH)
		return (double)moves.elements * scattered_cycles((double)object->footprint) *
		       2; // its node, and its new bucket
	bool is_large = object->length * object->about.element_size > MAPPED_BYTES;
	if (object->about.kind != OBJECT_VECTOR && is_large)
		return calls;
	return calls + copy_cycles(2 * bytes, (double)object->footprint) +
	       is_large * ph_min(bytes, (double)object->footprint) * typical_cycles(MACHINE_FIRST_TOUCH);
}

static bool reallocates_often(const struct rule_input *input, struct evidence *ret)
{
	const struct object_finding *object = input->object;
	struct amount moves = object->reallocations;
	bool is_table = object->about.kind == OBJECT_HASH;
	if (!(is_table || (is_contiguous(object->about.kind) && object->work.actions[ACTION_INSERT].times)) ||
	    !at_least(moves.times, input->limit[THRESHOLD_RESERVE_COUNT]) ||
	    !at_least(moves.elements, input->limit[THRESHOLD_RESERVE_MOVED]))
		return false;
	*ret = (struct evidence){
		2 * moves.elements, // each is read and written
		is_table ? costliest_line(object) : busiest_line(object, actions[ACTION_INSERT].times),
		ph_format("is %s %" PRIu64 " times as it grows to %" PRIu64 " elements, which moves %" PRIu64,
		          is_table ? "rehashed" : "reallocated", moves.times, object->length, moves.elements),
		.saved = saved_by_reserve(object),
	};
	return true;
}

const struct hint_rule rule_reserve = {
	{ "reserve", "A list is moved to larger storage many times as it grows." },
	reallocates_often,
	.advice.in = { [LANGUAGE_OTHER] = "allocate room for the expected count before filling it" },
	.advice_for[OBJECT_VECTOR]
		.in = { [LANGUAGE_OTHER] = "call reserve() with the expected count before filling it" },
	.advice_for[OBJECT_HASH].in = { [LANGUAGE_OTHER] =
	                                        "call reserve() with the expected count before filling it" },
};

static bool shifts_for_front(const struct rule_input *input, struct evidence *ret)
{
	const struct object_finding *object = input->object;
	struct amount edits = object->work.front_edits;
	if (!is_contiguous(object->about.kind) ||
	    !at_least(edits.times, input->limit[THRESHOLD_DEQUE_COUNT]) ||
	    !at_least(edits.elements / edits.times, input->limit[THRESHOLD_DEQUE_LENGTH]))
		return false;
	*ret = (struct evidence){
		2 * edits.elements,
		busiest_line(object, front_edits.elements),
		ph_format("has %" PRIu64 " inserts or deletes at the front, which shift %" PRIu64
		          " elements on average",
		          edits.times, edits.elements / edits.times),
		.saved = front_shift_cycles(object),
	};
	return true;
}

const struct hint_rule rule_use_deque = {
	{ "use-deque", "Inserts or deletes at the front of an array shift all its other elements." },
	shifts_for_front,
	.advice.in = {
		[LANGUAGE_OTHER] = "use a ring buffer, or keep the index of the first element",
		[LANGUAGE_CXX] = "use std::deque, which shifts nothing at either end",
	},
	.advice_for[OBJECT_STRING].in = { [LANGUAGE_OTHER] = "append and reverse once instead of prepending, and keep an offset instead of erasing" },
};

/** The back inserts from the function that has this line. */
static uint64_t appends_beside(const struct object_finding *object, const struct source_place *place)
{
	uint64_t appends = 0;
	vec_each(phase, &object->phases)
		if (phase->kind == PHASE_INSERT_BACK && phase->place.function == place->function)
			appends += phase->all.accesses;
	return appends;
}

/** A walk for each append, which reads only the links. One that also read a key would look for a duplicate.
 */
static bool walks_to_tail(const struct rule_input *input, struct evidence *ret)
{
	const struct object_finding *object = input->object;
	if (object->about.kind != OBJECT_LINKED)
		return false;
	struct source_place place = busiest_line(object, shapes.covering.accesses);
	struct amount walks = { 0 };
	vec_each(line, &object->lines)
		if (place_key(&line->place) == place_key(&place))
			amount_add(&walks, line->work.shapes.covering);
	uint64_t appends = appends_beside(object, &place);
	if (!at_least(walks.times, input->limit[THRESHOLD_LONG_READ_COUNT]) ||
	    !at_least(walks.elements / walks.times, input->limit[THRESHOLD_LONG_READ_LENGTH]) ||
	    walks.times > appends + appends / 4 || walks.accesses > walks.elements + walks.elements / 2)
		return false;
	*ret = (struct evidence){
		walks.accesses,
		place,
		ph_format("is walked to its end for %" PRIu64 " appends, through %" PRIu64
		          " nodes on average",
		          walks.times, walks.elements / walks.times),
		.saved = cost_of_statement(input->time, object, &place).cycles,
	};
	return true;
}

const struct hint_rule rule_keep_tail = {
	{ "keep-tail", "Each append to a linked list walks the whole of it." },
	walks_to_tail,
	.advice.in = { [LANGUAGE_OTHER] = "keep a pointer to the last node, and append there" },
};

/** Whether a read could not have escaped the trace, nor been cut off by a failure. */
static bool saw_everything(const struct findings *run)
{
	return run->complete && !run->start.attached && !run->start.partial && run->ended &&
	       run->end.how == ENDING_EXITED && run->end.code == 0;
}

static struct source_place busiest_writer(const struct object_finding *object)
{
	vec_each(phase, &object->phases)
		if (phase_action(phase->kind) == ACTION_WRITE || phase_action(phase->kind) == ACTION_INSERT)
			return phase->place;
	return object->about.place;
}

static bool is_never_read(const struct rule_input *input, struct evidence *ret)
{
	const struct object_finding *object = input->object;
	if (!saw_everything(input->run) || object->about.kind == OBJECT_NODES ||
	    object->reads > object->work.insert_reads ||
	    !at_least(object->writes, input->limit[THRESHOLD_NEVER_READ_WRITES]) ||
	    !at_least(object->length, input->limit[THRESHOLD_NEVER_READ_LENGTH]))
		return false;
	*ret = (struct evidence){
		object_accesses(object),
		busiest_writer(object),
		ph_format("gets %" PRIu64 " writes, and nothing reads them in this run", object->writes),
		// Elements that are written again and again are running results, which some other run will
		// want.
		.saved = object->cycles * ph_min(1, (double)object->length * (double)object->instances /
		                                            (double)object->writes),
	};
	return true;
}

const struct hint_rule rule_never_read = {
	{ "never-read", "A list or array is written and never read." },
	is_never_read,
	.advice.in = { [LANGUAGE_OTHER] = "drop it, or fill it only in the runs that need it" },
};

static bool walks_columns(const struct rule_input *input, const struct phase_finding *phase)
{
	const struct event_object *about = &input->object->about;
	const struct phase_totals *walks = &phase->long_ones;
	double step_bytes = (double)walks->stride * (double)about->element_size;
	if (walks->stride < 2 || step_bytes < CACHE_LINE_BYTES || walks->repeats < LEAST_COLUMNS ||
	    step_bytes * (double)walks->longest < input->limit[THRESHOLD_COLUMN_BYTES])
		return false;
	// A flat array is taken for a matrix if there are about as many walks as it would have columns.
	return about->row_length ? walks->stride % about->row_length == 0
	                         : walks->repeats >= walks->stride / 2;
}

static double saved_by_interchange(const struct object_finding *object)
{
	double cycles = 0;
	vec_each(cost, &object->costs)
		cycles += cost->strided_cycles;
	return cycles;
}

/** A loop that also goes along the rows of as large an object, at the same pace, would only trade one walk
 * for another. */
static bool also_walks_rows(const struct rule_input *input, const struct phase_finding *walk)
{
	vec_each(other, &input->run->objects) {
		if (object_accesses(other) < walk->long_ones.accesses / 2)
			break;
		vec_each(phase, &other->phases)
			if (place_key(&phase->place) == place_key(&walk->place) &&
			    phase->long_ones.stride == 1 &&
			    phase_action(phase->kind) != phase_action(walk->kind) &&
			    phase->long_ones.accesses >= walk->long_ones.accesses / 2 &&
			    phase->long_ones.repeats * phase->long_ones.longest >=
			            walk->long_ones.repeats * walk->long_ones.longest / 2 &&
			    other->footprint >= input->object->footprint / 2)
				return true;
	}
	return false;
}

/** A line that adds along a row, again and again, would add to one element after a swap. Each floating-point
 * addition then waits for the one before. */
static double lost_to_chain(const struct rule_input *input, const struct source_place *place)
{
	enum { ADDITION_CYCLES = 4, LEAST_TERMS = 8 };
	uint64_t sums = 0;
	vec_each(other, &input->run->objects)
		vec_each(phase, &other->phases) {
			const struct phase_totals *passes = &phase->long_ones;
			bool moves_on =
				passes->stride <= 1 && passes->accesses <= passes->repeats * passes->longest;
			if (place_key(&phase->place) == place_key(place) &&
			    phase_action(phase->kind) == ACTION_WRITE && moves_on &&
			    passes->accesses / LEAST_TERMS >= other->length &&
			    use_at(other, place) == USE_COMPUTED)
				sums += passes->accesses;
		}
	return (double)sums * ADDITION_CYCLES;
}

/** Which index runs along the memory depends on the language, or else on how the program computes its
 * offsets. */
static const char *layout_advice(const struct rule_input *input, const struct source_place *place)
{
	const struct event_object *about = &input->object->about;
	if (!about->row_length)
		return NULL;
	return language_at(place, about) == LANGUAGE_FORTRAN
	               ? "swap the loops, so that the innermost varies the first index; else transpose it, "
	                 "or tile them"
	               : "swap the loops, so that the innermost varies the last index; else transpose it, or "
	                 "tile them";
}

struct column_walks {
	uint64_t accesses, step_bytes;
	struct source_place place;
	bool transposes;
};

static struct column_walks walks_in_phases(const struct rule_input *input)
{
	struct column_walks walks = { 0 };
	vec_each(phase, &input->object->phases) {
		if (!walks_columns(input, phase))
			continue;
		if (!walks.accesses)
			walks = (struct column_walks){ 0,
				                       phase->long_ones.stride *
				                               input->object->about.element_size,
				                       phase->place, also_walks_rows(input, phase) };
		walks.accesses += phase->long_ones.accesses;
	}
	return walks;
}

/** A line that also reads another row or column of the matrix has no even phase, but its instructions do. */
static struct column_walks walks_in_steps(const struct rule_input *input)
{
	const struct object_finding *object = input->object;
	uint64_t size = object->about.element_size, row = object->about.row_length * size ?: size, most = 0;
	struct column_walks walks = { 0 };
	vec_each(cost, &object->costs) {
		// A few columns of a table of records are no reason to turn it round.
		bool is_across =
			!cost->stride || (cost->stride / size >= LEAST_COLUMNS && cost->stride % row == 0);
		if (cost->operation || !is_across || cost->strided < object->length ||
		    (double)object->footprint < input->limit[THRESHOLD_COLUMN_BYTES])
			continue;
		if (cost->strided > most)
			walks = (struct column_walks){ walks.accesses, cost->stride, cost->place, false };
		most = ph_max(most, cost->strided);
		walks.accesses += cost->strided;
	}
	return walks;
}

/** A walk costs more than other accesses, so fewer of them may be much of the object's time. */
static bool weighs_enough(const struct rule_input *input, const struct column_walks *walks)
{
	double share = input->limit[THRESHOLD_COLUMN_SHARE];
	return has_share(walks->accesses, object_accesses(input->object), share) ||
	       (walks->accesses && saved_by_interchange(input->object) >= share * input->object->cycles);
}

static bool is_walked_by_column(const struct rule_input *input, struct evidence *ret)
{
	const struct object_finding *object = input->object;
	struct column_walks walks = walks_in_phases(input), stepped = walks_in_steps(input);
	if (!weighs_enough(input, &walks) || stepped.accesses > 2 * walks.accesses)
		walks = stepped;
	if (!is_contiguous(object->about.kind) || !weighs_enough(input, &walks))
		return false;
	char *step = walks.step_bytes ? ph_format("%" PRIu64 " bytes a step", walks.step_bytes)
	                              : ph_strdup("from row to row");
	*ret = (struct evidence){
		walks.accesses,
		walks.place,
		ph_format("is walked across its layout, %s, in %u%% of its accesses", step,
		          percent(walks.accesses, object_accesses(object))),
		.saved = saved_by_interchange(object) - lost_to_chain(input, &walks.place),
		.advice = walks.transposes ? "the line transposes, so swapping the loops will not do: tile "
		                             "them, in blocks of about 32 by 32"
		                           : layout_advice(input, &walks.place),
	};
	free(step);
	return true;
}

const struct hint_rule rule_column_walk = {
	{ "column-walk", "A matrix is walked across its layout, so that each step lands in another cache line." },
	is_walked_by_column,
	.advice.in = {
		[LANGUAGE_OTHER] = "swap the loops, so that the innermost varies the index that an outer one varies now; else transpose it, or tile them",
		[LANGUAGE_FORTRAN] = "swap the loops, so that the innermost varies the first index; else transpose it, or tile them",
	},
};

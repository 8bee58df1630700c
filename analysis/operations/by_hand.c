#include "analysis/operations/by_hand.h"

#include "analysis/phases/scan.h"

static void cease_to_be(struct object_finding *object, enum action action, uint64_t accesses)
{
	struct amount *amount = &object->work.actions[action];
	accesses = ph_min(accesses, amount->accesses);
	amount->times -= accesses;
	amount->accesses -= accesses;
}

/** A sort's passes are no long reads, nor searches. Its comparisons are known only by their number. */
static void leave_to_sort(struct object_finding *object, const struct line_finding *sort)
{
	// The last passes of a bubble sort write nothing, and so were not counted in it.
	uint64_t reads = sort->work.reordered[0] + sort->work.reordered[0] / 4;
	vec_each(line, &object->lines) {
		struct read_shapes *shapes = &line->work.shapes;
		bool is_beside = line->place.function == sort->place.function;
		if (is_beside && shapes->scans.accesses <= reads)
			*shapes = (struct read_shapes){ .covering = shapes->covering };
		if (shapes->covering.accesses <= reads && (is_beside || reads >= object->reads / 4))
			shapes->covering = (struct amount){ 0 };
	}
}

static bool shares_scans(const struct line_finding *line)
{
	return line->work.shapes.shared_scans > line->work.shapes.scans.times / 2;
}

static bool is_same_loop(const struct line_finding *a, const struct line_finding *b)
{
	uint32_t reach = shares_scans(a) + shares_scans(b);
	return a->place.file == b->place.file && a->place.function == b->place.function &&
	       a->place.line - b->place.line + reach <= 2 * reach;
}

/** Those that do more than shift the elements for an insert or delete. */
static uint64_t fresh_writes(const struct object_finding *object)
{
	uint64_t shifted = 0;
	vec_each(line, &object->lines)
		shifted += line->work.insert_reads + line->work.actions[ACTION_DELETE].accesses / 2;
	return object->writes - ph_min(shifted, object->writes);
}

/** A search may end on its test's line when it finds, and on its loop's when it does not. A scan that tests a
 * product or a remainder of each element, as a sieve does, has no key to look up. */
static bool is_search(const struct object_finding *object, size_t at, uint64_t writes)
{
	const struct line_finding *lines = object->lines.items;
	struct read_shapes shapes = { 0 };
	uint64_t operands = 0;
	for (size_t near = at - ph_min(at, SCAN_LINE_REACH);
	     near <= at + SCAN_LINE_REACH && near < object->lines.count; near++) {
		if (is_same_loop(&lines[at], &lines[near]))
			read_shapes_add(&shapes, &lines[near].work.shapes);
		if (lines[near].use == USE_OPERAND && lines[near].place.function == lines[at].place.function)
			operands += lines[near].in_phases[0];
	}
	return operands <= shapes.scans.elements / 2 &&
	       scans_are_searches(&shapes, object->about.kind, lines[at].use, writes);
}

/** The line's scans become searches, and cease to be the object's reads. */
static void recount_as_searches(struct object_finding *object, struct work *line)
{
	struct amount scans = line->shapes.scans;
	amount_add(&line->actions[ACTION_SEARCH], (struct amount){ scans.times, 0, scans.accesses });
	amount_add(&line->linear_searches, scans);
	line->actions[ACTION_FOR_EACH].times -= ph_min(line->actions[ACTION_FOR_EACH].times, scans.times);
	line->shapes.covering = (struct amount){ 0 };
	cease_to_be(object, ACTION_READ, scans.accesses);
}

void by_hand_recount(struct object_finding *object)
{
	vec_each(line, &object->lines) {
		if (line->work.reordered[0] && line->work.actions[ACTION_SORT].times)
			leave_to_sort(object, line);
		cease_to_be(object, ACTION_READ, line->work.reordered[0]);
		cease_to_be(object, ACTION_WRITE, line->work.reordered[1]);
	}
	uint64_t writes = fresh_writes(object);
	vec_each(line, &object->lines) {
		line->is_search = is_search(object, line - object->lines.items, writes);
		if (line->is_search)
			recount_as_searches(object, &line->work);
	}
}

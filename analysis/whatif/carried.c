// Which loops of an order carry dependences, and so which could run in parallel.
#include "analysis/whatif/attempt.h"

struct search {
	const struct recording *recording;
	const struct order *order;
	carryings found;
};

static struct carrying *carrying_of(carryings *found, uint32_t loop, const char *name)
{
	vec_each(known, found)
		if (known->loop == loop && known->name == name)
			return known;
	return vec_push(found, (struct carrying){ loop, .name = name });
}

static void compare_rows(struct search *search, const struct row *earlier, const struct row *later)
{
	const struct recorded_access *a = &search->recording->accesses.items[earlier->access],
				     *b = &search->recording->accesses.items[later->access];
	const struct recorded_variable *variable = &search->recording->variables.items[a->variable];
	const struct coordinate *path = row_path(search->order, later);
	unsigned depth = rows_shared_depth(search->order, earlier, later);
	for (unsigned outer = 0; outer < depth && a->fold != b->fold; outer++)
		carrying_of(&search->found, path[outer].loop, variable->about->name)->is_mixed = true;
	if (!rows_share_entry(search->order, earlier, later, depth) || (variable->is_private && b->is_write))
		return;
	struct carrying *carrying = carrying_of(&search->found, path[depth].loop, variable->about->name);
	*(a->fold && b->fold ? &carrying->is_folded : &carrying->is_plain) = true;
}

/** Pairs each access with the write before it or, backwards, each read with the write after it. */
static void pair_with_writes(struct search *search, bool is_backwards)
{
	const struct order *order = search->order;
	const struct row **writers = ph_calloc(search->recording->cells.count, sizeof(const struct row *));
	for (size_t at = 0; at < order->rows.count; at++) {
		const struct row *row = &order->rows.items[is_backwards ? order->rows.count - 1 - at : at],
				 *paired = NULL;
		if (row->access == NO_ACCESS)
			continue;
		const struct recorded_access *access = &search->recording->accesses.items[row->access];
		for (const struct row **writer = writers + access->first_cell;
		     writer < writers + access->end_cell; writer++) {
			if (*writer && *writer != paired && !(is_backwards && access->is_write))
				compare_rows(search, is_backwards ? row : *writer,
				             is_backwards ? *writer : row);
			paired = *writer;
			*writer = access->is_write ? row : *writer;
		}
	}
	free(writers);
}

carryings find_carryings(const struct recording *recording, const struct order *order)
{
	struct search search = { recording, .order = order };
	pair_with_writes(&search, false);
	pair_with_writes(&search, true);
	return search.found;
}

static void worsen(struct whatif_loop *judged, enum verdict verdict, const char *object)
{
	static const int badness[] = { [VERDICT_PARALLEL] = 0,
		                       [VERDICT_REDUCTION] = 1,
		                       [VERDICT_UNKNOWN] = 2,
		                       [VERDICT_DEPENDENT] = 3 };
	if (badness[verdict] > badness[judged->after]) {
		judged->after = verdict;
		judged->object = object;
	}
}

static bool keeps_fold(const struct order_loop *loop, const struct loop_finding *finding, const char *name)
{
	if (loop->is_part && finding->source)
		vec_each(written, &finding->source->written)
			if (written->name == name)
				return loop_keeps_line(loop, written->write_line);
	return true;
}

static void add_findings(const struct attempt *attempt, const struct order_loop *loop,
                         const struct loop_finding *finding, struct whatif_loop *judged)
{
	if (finding->verdict == VERDICT_UNKNOWN ||
	    (finding->verdict == VERDICT_DEPENDENT && !finding->dependences.count))
		worsen(judged, finding->verdict, NULL);
	vec_each(carried, &finding->dependences)
		if (loop_keeps(loop, carried) &&
		    (is_off_the_record(carried) || !attempt_has_seen(attempt, finding, carried)))
			worsen(judged,
			       is_off_the_record(carried) || !loop->has_moved ? VERDICT_DEPENDENT
			                                                      : VERDICT_UNKNOWN,
			       carried->object);
	vec_each(variable, &finding->variables)
		if (variable->sharing == SHARING_REDUCTION && keeps_fold(loop, finding, variable->name))
			worsen(judged, VERDICT_REDUCTION, variable->name);
}

/** Whether the whole run shows that no loop that was around it could leave it a dependence. */
static bool inherits_nothing(const struct attempt *attempt, const struct order_loop *loop)
{
	const struct order *original = &attempt->recording->order;
	for (uint32_t at = recording_facts(attempt->recording, loop->finding)->loop; at != NO_LOOP;
	     at = original->loops.items[at].parent) {
		const struct order_loop *around = &original->loops.items[at];
		if (around->finding->verdict != VERDICT_PARALLEL && !around->has_repeated)
			return false;
	}
	return true;
}

struct whatif_loop judge_loop(const struct attempt *attempt, const carryings *carried, uint32_t index)
{
	const struct order_loop *loop = attempt_loop(attempt, index);
	struct whatif_loop judged = { .before = loop->finding->verdict };
	if (!loop->has_moved && !loop->is_part)
		judged.after = loop->finding->verdict;
	vec_each(carrying, carried)
		if (carrying->loop == index && (carrying->is_plain || carrying->is_folded)) {
			enum verdict verdict = carrying->is_plain || carrying->is_mixed ? VERDICT_DEPENDENT
			                                                                : VERDICT_REDUCTION;
			if (loop->has_moved || loop->is_part)
				worsen(&judged, verdict, carrying->name);
			else if (verdict == judged.after)
				judged.object = judged.object ?: carrying->name;
		}
	if (!loop->has_moved && !loop->is_part) {
		judged.object = loop->finding->dependences.count ? loop->finding->dependences.items[0].object
		                                                 : judged.object;
		return judged;
	}
	if (find_blurred(attempt->recording))
		return (struct whatif_loop){ judged.before, VERDICT_UNKNOWN, NULL };
	add_findings(attempt, loop, loop->finding, &judged);
	if (loop->fused)
		add_findings(attempt, loop, loop->fused, &judged);
	if (!attempt->recording->coverage.is_whole &&
	    (!inherits_nothing(attempt, loop) ||
	     (!loop->has_repeated && loop->finding->verdict != VERDICT_PARALLEL)))
		worsen(&judged, VERDICT_UNKNOWN, NULL);
	return judged;
}

// Distribution: the statements of one body, in loops of their own.
#include "analysis/whatif/attempt.h"

enum { MOST_PARTS = 64, BEFORE = 0, CORE, AFTER };

/** The line of the loop's own function that a row in it belongs to, or 0 if it is in a callee. */
static uint32_t line_in(const struct attempt *attempt, const struct order_loop *loop, const struct row *row)
{
	const struct source_place *own = &loop->finding->about.place, *place = NULL;
	if (row->depth > loop->depth + 1)
		place = &attempt_loop(attempt, row_path(&attempt->order, row)[loop->depth + 1].loop)
		                 ->finding->about.place;
	else if (row->access != NO_ACCESS)
		place = access_place(attempt->recording, row->access);
	return place && is_same_function(own, place) ? place->line : 0;
}

static bool does_write(const struct attempt *attempt, const struct row *row)
{
	return row->access != NO_ACCESS && attempt->recording->accesses.items[row->access].is_write;
}

static void add_cut(line_list *cuts, uint32_t line)
{
	size_t at = 0;
	while (at < cuts->count && cuts->items[at] < line)
		at++;
	if ((at == cuts->count || cuts->items[at] != line) && cuts->count < MOST_PARTS - 1)
		vec_insert(cuts, at, line);
}

static void add_line(line_list *lines, const struct order_loop *loop, uint32_t line)
{
	if (line && loop_keeps_line(loop, line))
		add_cut(lines, line);
}

line_list statement_cuts(const struct attempt *attempt, uint32_t index)
{
	const struct order_loop *loop = attempt_loop(attempt, index);
	const struct loop_finding *finding = loop->finding;
	line_list ends = { 0 }, cuts = { 0 };
	vec_each(row, &attempt->order.rows)
		if (row_is_in(&attempt->order, row, index) && row->depth == loop->depth + 1 &&
		    does_write(attempt, row))
			add_line(&ends, loop, line_in(attempt, loop, row));
	vec_each(carried, &finding->dependences)
		if (is_off_the_record(carried) && place_is_in_loop(&carried->source, finding) &&
		    order_main_inner(&attempt->order, index) == NO_LOOP)
			add_line(&ends, loop, carried->source.line);
	vec_each(line, &ends)
		add_cut(&cuts,
		        source_text_statement_end(recording_facts(attempt->recording, finding)->text, *line) +
		                1);
	vec_each(inner, &attempt->order.loops)
		if (inner->rows && inner->parent == index &&
		    is_same_function(&finding->about.place, &inner->finding->about.place))
			add_cut(&cuts, (inner->fused ?: inner->finding)->about.last_line + 1);
	cuts.count -= cuts.count > 0; // nothing but reads comes after the last
	vec_free(&ends);
	return cuts;
}

static unsigned part_of(const line_list *cuts, uint32_t line)
{
	unsigned part = 0;
	while (part < cuts->count && cuts->items[part] <= line)
		part++;
	return part;
}

/** `parts` has a loop for each group. */
static void split(struct attempt *attempt, uint32_t index, const uint32_t *parts)
{
	struct order *order = &attempt->order;
	unsigned depth = attempt_loop(attempt, index)->depth;
	for (struct row_range entry = { 0 }; order_next_entry(order, index, &entry);) {
		for (struct row *row = entry.begin; row < entry.end; row++)
			row_path(order, row)[depth].loop = parts[row->group];
		order_sort(order, entry, 0, 0);
	}
	order_settle(order);
}

static uint32_t add_part(struct attempt *attempt, uint32_t index, const char *suffix, const line_list *cuts,
                         unsigned part)
{
	struct order_loop like = *attempt_loop(attempt, index);
	like.first_line = ph_max(like.first_line, part ? cuts->items[part - 1] : 0);
	like.end_line = ph_min(like.end_line, part < cuts->count ? cuts->items[part] : UINT32_MAX);
	like.is_part = true;
	return order_add_loop(&attempt->order, like,
	                      suffix ? ph_format("%s.%s", like.name, suffix)
	                             : ph_format("%s.%u", like.name, part + 1));
}

/** An iteration that has no accesses in a part would be an empty row, which says nothing. */
static void drop_empty_rows(struct order *order, uint32_t loop)
{
	size_t count = 0;
	vec_each(row, &order->rows)
		if (row->access != NO_ACCESS || row->depth != order->loops.items[loop].depth + 1 ||
		    !row_is_in(order, row, loop))
			order->rows.items[count++] = *row;
	order->rows.count = count;
}

struct ph_error *distribute_loop(struct attempt *attempt, uint32_t index, const line_list *cuts)
{
	const struct order_loop *loop = attempt_loop(attempt, index);
	uint32_t parts[MOST_PARTS], last_line = (loop->fused ?: loop->finding)->about.last_line;
	if (!cuts->count)
		return ph_error_hint(ph_error_new("loop %s has only one statement that writes", loop->name),
		                     "name the lines where new loops begin: distribute at LINE");
	if (cuts->items[0] <= loop->finding->about.place.line || vec_last(cuts) > last_line)
		return ph_error_new("the body of loop %s is lines %u to %u, and can be cut only there",
		                    loop->name, loop->finding->about.place.line + 1, last_line);
	weigh_split(attempt, index, cuts);
	unsigned part = 0;
	vec_each(row, &attempt->order.rows) {
		if (!row_is_in(&attempt->order, row, index))
			continue;
		uint32_t line = line_in(attempt, loop, row);
		bool goes_on = row > attempt->order.rows.items &&
		               rows_shared_depth(&attempt->order, row - 1, row) > loop->depth;
		row->group = part = line ? part_of(cuts, line) : goes_on ? part : 0;
		if (!line && row->access != NO_ACCESS)
			attempt->guesses_lines = true;
	}
	for (part = 0; part <= cuts->count; part++)
		parts[part] = add_part(attempt, index, NULL, cuts, part);
	split(attempt, index, parts);
	return NULL;
}

/** False if the inner loop runs twice. */
static bool group_around(struct attempt *attempt, struct row_range iteration, uint32_t outer, uint32_t inner)
{
	const struct order *order = &attempt->order;
	const struct row *first = iteration.begin;
	while (first < iteration.end && !row_is_in(order, first, inner))
		first++;
	for (struct row *row = iteration.begin; row < iteration.end; row++) {
		if (row_is_in(order, row, inner) &&
		    !rows_share_entry(order, first, row, attempt_loop(attempt, inner)->depth))
			return false;
		bool is_after = first < iteration.end
		                        ? row > first
		                        : line_in(attempt, attempt_loop(attempt, outer), row) >
		                                  attempt_loop(attempt, inner)->finding->about.last_line;
		row->group = row_is_in(order, row, inner) ? CORE : is_after ? AFTER : BEFORE;
	}
	return true;
}

struct ph_error *make_perfect(struct attempt *attempt, uint32_t outer, uint32_t inner)
{
	struct order *order = &attempt->order;
	drop_empty_rows(order, outer);
	order_settle(order);
	if (attempt_loop(attempt, outer)->rows == attempt_loop(attempt, inner)->rows)
		return NULL;
	for (struct row_range entry = { 0 }; order_next_entry(order, outer, &entry);)
		for (struct row_range iteration = { 0 };
		     order_next_iteration(order, entry, attempt_loop(attempt, outer)->depth, &iteration);)
			if (!group_around(attempt, iteration, outer, inner))
				return ph_error_hint(
					ph_error_new("loop %s runs more than once in an iteration of %s",
				                     attempt_loop(attempt, inner)->name,
				                     attempt_loop(attempt, outer)->name),
					"fuse its runs first");
	const struct order_loop *core = attempt_loop(attempt, inner);
	line_list cuts = { (uint32_t[]){ core->finding->about.place.line,
		                         (core->fused ?: core->finding)->about.last_line + 1 },
		           2, 2 };
	attempt_require(attempt, "first give what %s does outside %s a loop of its own",
	                attempt_loop(attempt, outer)->name, core->name);
	weigh_split(attempt, outer, &cuts);
	uint32_t before = add_part(attempt, outer, "before", &cuts, BEFORE),
		 after = add_part(attempt, outer, "after", &cuts, AFTER);
	split(attempt, outer, (uint32_t[]){ before, outer, after });
	attempt_loop(attempt, outer)->is_part = true;
	return NULL;
}

// Compares a new order with the program's own: each read must get the value that it got, and memory must end
// as it did. Folds of one kind into one cell may come in any order.
#include "analysis/whatif/attempt.h"
#include "core/u64_map.h"

struct comparison {
	struct attempt *attempt;
	const struct recording *recording;
	const struct recorded_access *accesses;
	uint32_t *places; // of each access in the new order
};

struct turned {
	enum dependence_kind kind;
	uint32_t source, sink; // accesses; the second is NO_ACCESS if nothing turned
};

static const struct turned NOTHING_TURNED = { .sink = NO_ACCESS };

static const struct recorded_variable *variable_of(const struct comparison *comparison, uint32_t access)
{
	return &comparison->recording->variables.items[comparison->accesses[access].variable];
}

static const char *array_name(const struct comparison *comparison, uint32_t access)
{
	return comparison->recording->arrays.items[variable_of(comparison, access)->array].name;
}

static bool comes_after(const struct comparison *comparison, uint32_t a, uint32_t b)
{
	return a != NO_ACCESS && (b == NO_ACCESS || comparison->places[a] > comparison->places[b]);
}

static struct turned find_turned_flow(const struct comparison *comparison)
{
	// `latest` is the one that now comes last, of the plain write and the folds since.
	struct writers {
		uint32_t plain, latest;
	} *cells = ph_calloc(comparison->recording->cells.count, sizeof(*cells));
	struct turned found = NOTHING_TURNED;
	memset(cells, 0xff, comparison->recording->cells.count * sizeof(*cells));
	for (uint32_t at = 0; at < comparison->recording->accesses.count && found.sink == NO_ACCESS; at++) {
		const struct recorded_access *access = &comparison->accesses[at];
		for (struct writers *cell = cells + access->first_cell; cell < cells + access->end_cell;
		     cell++) {
			uint32_t writer = access->fold ? cell->plain : cell->latest;
			if (!access->is_write && comes_after(comparison, writer, at))
				found = (struct turned){ DEPENDENCE_FLOW, writer, at };
			else if (access->is_write && !access->fold)
				*cell = (struct writers){ at, at };
			else if (access->is_write && comes_after(comparison, at, cell->latest))
				cell->latest = at;
		}
	}
	free(cells);
	return found;
}

/** Plays an order on cells whose values stand for the writes that made them. Returns the cells. */
static uint64_t *play(const struct comparison *comparison, const struct order *order, uint64_t *reads)
{
	uint64_t *cells = ph_calloc(comparison->recording->cells.count, sizeof(*cells));
	vec_each(row, &order->rows) {
		if (row->access == NO_ACCESS)
			continue;
		const struct recorded_access *access = &comparison->accesses[row->access];
		for (uint32_t cell = access->first_cell; cell < access->end_cell; cell++)
			if (access->is_write)
				cells[cell] = (access->fold ? cells[cell] : 0) + u64_mix(row->access + 1);
			else if (!access->fold)
				reads[row->access] += u64_mix(cells[cell] + cell);
	}
	return cells;
}

static bool writes_within(const struct recorded_access *access, uint32_t first_cell, uint32_t end_cell)
{
	return access->is_write && access->first_cell < end_cell && access->end_cell > first_cell;
}

static struct turned blame_writes(const struct comparison *comparison, uint32_t cell, uint32_t end)
{
	uint32_t latest = NO_ACCESS, latest_plain = NO_ACCESS;
	struct turned found = NOTHING_TURNED;
	for (uint32_t at = 0; at < end; at++) {
		if (!writes_within(&comparison->accesses[at], cell, cell + 1))
			continue;
		uint32_t earlier = comparison->accesses[at].fold ? latest_plain : latest;
		if (comes_after(comparison, earlier, at))
			found = (struct turned){ DEPENDENCE_OUTPUT, earlier, at };
		latest = comes_after(comparison, at, latest) ? at : latest;
		latest_plain = !comparison->accesses[at].fold && comes_after(comparison, at, latest_plain)
		                       ? at
		                       : latest_plain;
	}
	return found;
}

static struct turned blame_read(const struct comparison *comparison, uint32_t read)
{
	const struct recorded_access *access = &comparison->accesses[read];
	struct turned found = NOTHING_TURNED;
	for (uint32_t at = read + 1; at < comparison->recording->accesses.count; at++)
		if (writes_within(&comparison->accesses[at], access->first_cell, access->end_cell) &&
		    comes_after(comparison, read, at))
			return (struct turned){ DEPENDENCE_ANTI, read, at };
	for (uint32_t cell = access->first_cell; cell < access->end_cell && found.sink == NO_ACCESS; cell++)
		found = blame_writes(comparison, cell, read);
	return found;
}

static struct turned compare_reads(const struct comparison *comparison, const uint64_t *before,
                                   const uint64_t *after)
{
	const char *noted = NULL;
	for (uint32_t at = 0; at < comparison->recording->accesses.count; at++) {
		if (before[at] == after[at] || array_name(comparison, at) == noted)
			continue;
		if (!variable_of(comparison, at)->is_private)
			return blame_read(comparison, at);
		attempt_require(comparison->attempt, "give each iteration its own %s",
		                noted = array_name(comparison, at));
	}
	return NOTHING_TURNED;
}

static struct turned find_changed_value(const struct comparison *comparison)
{
	const struct recording *recording = comparison->recording;
	size_t count = recording->accesses.count;
	uint64_t *reads = ph_calloc(2 * count + 1, sizeof(*reads));
	uint64_t *before = play(comparison, &recording->order, reads),
		 *after = play(comparison, &comparison->attempt->order, reads + count);
	struct turned found = compare_reads(comparison, reads, reads + count);
	for (uint32_t cell = 0; cell < recording->cells.count && found.sink == NO_ACCESS; cell++)
		if (before[cell] != after[cell] &&
		    !recording->variables.items[recording->cells.items[cell].variable].is_dead_after)
			found = blame_writes(comparison, cell, count);
	free(reads);
	free(before);
	free(after);
	return found;
}

static void note_reordered_folds(const struct comparison *comparison)
{
	uint32_t *latest = ph_calloc(comparison->recording->cells.count, sizeof(*latest));
	const char *noted = NULL;
	for (uint32_t at = 0; at < comparison->recording->accesses.count; at++) {
		const struct recorded_access *access = &comparison->accesses[at];
		if (!access->is_write)
			continue;
		if (access->fold && access->fold <= REDUCTION_PRODUCT &&
		    latest[access->first_cell] > comparison->places[at] &&
		    array_name(comparison, at) != noted)
			attempt_require(comparison->attempt,
			                "%s is folded in another order, so it may round differently",
			                noted = array_name(comparison, at));
		latest[access->first_cell] = comparison->places[at];
	}
	free(latest);
}

static char *iteration_of(const struct recording *recording, uint32_t access)
{
	const struct row *row = recording->order.rows.items;
	while (row->access != access)
		row++;
	return order_iteration_name(&recording->order, row, NULL);
}

static struct ruling word(const struct comparison *comparison, struct turned turned)
{
	const struct recording *recording = comparison->recording;
	const struct nest_array *array =
		&recording->arrays.items[variable_of(comparison, turned.sink)->array];
	uint64_t offset =
		ph_max(comparison->accesses[turned.source].offset, comparison->accesses[turned.sink].offset);
	struct broken_dependence dependence = { turned.kind, array->name,
		                                access_place(recording, turned.source)->line,
		                                access_place(recording, turned.sink)->line };
	char *element = element_name(array, offset / array->element_size);
	char *source = iteration_of(recording, turned.source), *sink = iteration_of(recording, turned.sink);
	char *reason = ph_format("the %s dependence on %s would turn round: line %u (%s) would %s %s before "
	                         "line %u (%s) %s it",
	                         dependence_kind_name(turned.kind), array->name, dependence.sink_line, sink,
	                         turned.kind == DEPENDENCE_FLOW ? "read" : "overwrite", element,
	                         dependence.source_line, source,
	                         turned.kind == DEPENDENCE_ANTI ? "reads" : "writes");
	free(element);
	free(source);
	free(sink);
	return (struct ruling){ LEGALITY_ILLEGAL, reason, true, .dependence = dependence };
}

struct ruling compare_with_original(struct attempt *attempt)
{
	const struct recording *recording = attempt->recording;
	struct comparison comparison = { attempt, recording, recording->accesses.items,
		                         ph_calloc(recording->accesses.count + 1, sizeof(uint32_t)) };
	vec_each(row, &attempt->order.rows)
		if (row->access != NO_ACCESS)
			comparison.places[row->access] = row - attempt->order.rows.items;
	struct turned turned = find_turned_flow(&comparison);
	if (turned.sink == NO_ACCESS)
		turned = find_changed_value(&comparison);
	if (turned.sink == NO_ACCESS)
		note_reordered_folds(&comparison);
	struct ruling ruling = turned.sink == NO_ACCESS ? (struct ruling){ 0 } : word(&comparison, turned);
	free(comparison.places);
	return ruling;
}

// The rows of a summary that are too few, or too scattered, to be a run.
#include "tracer/reader/route.h"

enum { WRITTEN_TOGETHER = 8, LEAST_FOR_COLUMNS = 3 /* rows */ };
static const uint64_t MAX_STRIDE = UINT64_C(1) << 47; // so that no rows wrap round

_Static_assert(ROUTE_MOST_ROWS + WRITTEN_TOGETHER <= (int)SWEEP_SLACK, "rows are written past the cursor");

/** Makes offsets of the column's addresses. Those of a listed one are tested as they are written. */
static inline bool fits_sweep(const struct sweep *sweep, struct summary_cursor *column, uint64_t rows)
{
	column->first -= sweep->begin;
	if (column->listed)
		return sweep->limit;
	return ph_max(column->first, column->first + (rows - 1) * column->stride) < sweep->limit &&
	       column->stride + MAX_STRIDE <= 2 * MAX_STRIDE;
}

/** For a tap that needs no row by itself. */
static inline bool takes_all_rows(const struct tap *tap, struct region_map *regions,
                                  const struct summary_cursor *column, uint64_t rows)
{
	if (column->listed || column->stride + MAX_STRIDE > 2 * MAX_STRIDE)
		return false;
	uint64_t travel = (rows - 1) * column->stride;
	struct span span = (int64_t)travel < 0 ? (struct span){ column->first + travel, tap->reach - travel }
	                                       : (struct span){ column->first, tap->reach + travel };
	return tap->kind == TAP_COUNTED
	               ? span.size < LABEL_REACH &&
	                         region_map_has_label(regions, span.address, span.size, tap_label(tap))
	               : tap->kind == TAP_IGNORED && tap_ignores(tap, regions, span.address, span.size);
}

/** A short loop ends at random, so a few rows are written whether they ran or not. */
static inline void write_strided(uint64_t *into, uint64_t offset, uint64_t stride, uint64_t rows)
{
	typedef uint64_t pair __attribute__((vector_size(2 * sizeof(uint64_t)), aligned(sizeof(uint64_t))));
	pair offsets = { offset, offset + stride };
	const uint64_t *end = into + rows;
	do
#pragma GCC unroll WRITTEN_TOGETHER
		for (int at = 0; at < WRITTEN_TOGETHER; at += 2, into += 2, offsets += 2 * stride)
			*(pair *)into = offsets;
	while (into < end);
}

/** Returns the highest. */
static inline uint64_t write_listed(uint64_t *restrict into, const struct summary_cursor *column,
                                    uint64_t rows)
{
	uint64_t highest = 0;
	for (uint64_t row = 0; row < rows; row++)
		highest = ph_max(highest, into[row] = column->first + column->listed[row * column->stride]);
	return highest;
}

/** Open sweeps need no order between them. False, adding nothing, unless those take all. */
static inline bool add_by_taps(struct traced_thread *thread, const struct block *block, const struct leg *leg,
                               const uint64_t *record, uint64_t rows)
{
	struct emitter *emitter = &thread->process->trace->emitter;
	struct part {
		struct summary_cursor column;
		struct sweep *sweep;
		uint64_t *cursor;
	} parts[BLOCK_MAX_PROBES], *end = parts;
	bool has_counts = false;
	for (const struct tap *tap = leg->taps; tap < leg->taps + leg->tap_count; tap++) {
		struct summary_cursor column = summary_cursor_of(block, leg->first + tap->lowest, record);
		if (tap->kind != TAP_SWEPT ? !takes_all_rows(tap, &thread->process->regions, &column, rows)
		                           : !fits_sweep(tap->sweep, &column, rows))
			return false;
		if (tap->kind == TAP_SWEPT)
			*end++ = (struct part){ column, tap->sweep, tap->sweep->cursor };
		has_counts |= tap->kind == TAP_COUNTED;
	}
	for (struct part *part = parts; part < end; part++) {
		if (ph_unlikely(part->sweep->staged_in >= emitter->batch_number)) {
			emitter_send_batch(emitter);
			for (struct part *each = parts; each < end; each++)
				each->cursor = each->sweep->cursor;
			break;
		}
	}
	for (const struct part *part = parts; part < end; part++)
		if (!part->column.listed)
			write_strided(part->cursor, part->column.first, part->column.stride, rows);
		else if (write_listed(part->cursor, &part->column, rows) >= part->sweep->limit)
			return false;
	for (const struct part *part = parts; part < end; part++)
		if (ph_unlikely((part->sweep->cursor = part->cursor + rows) >= part->sweep->end))
			sweep_send(emitter, part->sweep);
	for (const struct tap *tap = leg->taps; has_counts && tap < leg->taps + leg->tap_count; tap++)
		if (tap->kind == TAP_COUNTED)
			pool_count_add(&emitter->counts, tap->count, rows);
	return true;
}

/** The same for taps that each send one site's accesses singly. A sort's scans are like that. */
static inline bool add_singly(struct traced_thread *thread, const struct block *block, struct leg *leg,
                              const uint64_t *record, uint64_t rows)
{
	enum { TOGETHER = 4 };
	struct emitter *emitter = &thread->process->trace->emitter;
	size_t count = leg->tap_count;
	if ((rows + TOGETHER) * count > EMITTER_SLACK)
		return false;
	struct access *first = emitter->batch_end, *end = first + rows * count;
	for (const struct tap *tap = leg->taps; tap < leg->taps + count; tap++) {
		struct summary_cursor column = summary_cursor_of(block, leg->first + tap->lowest, record);
		const struct region *region = tap->region;
		if (tap->kind != TAP_SINGLE || tap->members & (tap->members - 1) || column.listed ||
		    column.stride + MAX_STRIDE > 2 * MAX_STRIDE ||
		    !region_holds_plainly(region, column.first, tap->reach) ||
		    !region_holds_plainly(region, summary_cursor_at(&column, rows - 1), tap->reach) ||
		    !tap_may_send(tap, region) ||
		    sweeps_are_in_way(&emitter->sweeps, region->instance, tap->site))
			return false;
		struct access access = { region->instance, tap->site, column.first - region->begin },
			      *into = first++;
		do
#pragma GCC unroll TOGETHER
			for (int row = 0; row < TOGETHER;
			     row++, into += count, access.offset += column.stride)
				*into = access;
		while (into < end);
	}
	emitter->batch_end = end;
	if (ph_unlikely(end >= emitter->batch + EMITTER_BATCH))
		leg_send_batch(emitter, leg);
	return true;
}

__attribute__((noinline)) static void add_by_rows(struct traced_thread *thread, const struct block *block,
                                                  struct leg *leg, const uint64_t *record, uint64_t from,
                                                  uint64_t to, unsigned more)
{
	struct summary_cursor columns[BLOCK_MAX_PROBES];
	struct tap *taps = leg->taps;
	uint32_t count = leg->tap_count;
	for (uint32_t at = 0; at < count; at++)
		columns[at] = summary_cursor_of(block, leg->first + taps[at].lowest, record);
	struct staging staging = staging_of(thread);
	for (uint64_t row = from; row < to; row++) {
		for (uint32_t at = 0; at < count; at++)
			tap_add(thread, &staging, leg, &taps[at], summary_cursor_at(&columns[at], row));
		staging_make_room(&staging, leg);
	}
	uint32_t ran = (UINT64_C(1) << (more - ph_min(more, leg->first))) - 1;
	for (uint32_t at = 0; ran && at < count; at++) {
		if (!(taps[at].members & ~ran)) {
			tap_add(thread, &staging, leg, &taps[at], summary_cursor_at(&columns[at], to));
		} else if (taps[at].members & ran) {
			staging_pause(&staging);
			tap_read_members(thread, leg, taps[at].members & ran,
			                 summary_cursor_at(&columns[at], to));
			staging_resume(&staging);
		}
	}
	staging_make_room(&staging, leg);
	staging_pause(&staging);
	for (const struct tap *tap = taps; tap < taps + count; tap++)
		if (tap->kind == TAP_SWEPT)
			tap->sweep->staged_in = ph_max(tap->sweep->staged_in, staging.emitter->batch_number);
}

static void add_by_probes(struct traced_thread *thread, struct block *block, const uint64_t *record,
                          uint64_t row, size_t count)
{
	for (size_t at = 0; at < count; at++) {
		struct probe *probe = &block->probes[at];
		if (probe->kind != PROBE_ACCESS)
			continue;
		struct summary_cursor column = summary_cursor_of(block, at, record);
		probe_access(thread, &thread->process->trace->emitter, probe,
		             summary_cursor_at(&column, row));
	}
}

void route_read_rows(struct traced_thread *thread, struct block *block, const uint64_t *record, uint64_t from,
                     uint64_t to, unsigned more)
{
	struct leg *leg = block_legs(block, &thread->process->blocks);
	if (leg->kind != PROBE_ACCESS)
		return;
	for (; !leg_has_taps(thread, leg); from++) {
		add_by_probes(thread, block, record, from, from < to ? block->probe_count : more);
		if (from >= to)
			return;
	}
	if (!from && to >= LEAST_FOR_COLUMNS && to <= ROUTE_MOST_ROWS &&
	    (leg->taps->kind == TAP_SINGLE ? add_singly(thread, block, leg, record, to)
	                                   : add_by_taps(thread, block, leg, record, to)))
		from = to;
	for (; from + SWEEP_ROWS < to && leg_has_taps(thread, leg); from += SWEEP_ROWS)
		add_by_rows(thread, block, leg, record, from, from + SWEEP_ROWS, 0);
	if (from < to || more)
		add_by_rows(thread, block, leg, record, from, to, more);
}

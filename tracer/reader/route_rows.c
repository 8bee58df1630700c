// The rows of a summary that are too few, or too scattered, to be a run.
#include "tracer/reader/route.h"

enum { WRITTEN_TOGETHER = 8, LEAST_FOR_COLUMNS = 3 /* rows */ };
static const uint64_t MAX_STRIDE = UINT64_C(1) << 47; // so that no rows wrap round

_Static_assert(ROUTE_MOST_ROWS + WRITTEN_TOGETHER <= (int)SWEEP_SLACK, "rows are written past the cursor");

bool tap_fits_rows(struct traced_thread *thread, const struct tap *tap, ph_addr first, uint64_t stride,
                   uint64_t rows)
{
	uint64_t travel = (rows - 1) * stride;
	if (stride + MAX_STRIDE > 2 * MAX_STRIDE)
		return false;
	if (ph_likely(tap->kind == TAP_SWEPT))
		return ph_max(first - tap->sweep->begin, first - tap->sweep->begin + travel) <
		       tap->sweep->limit;
	struct region_map *regions = &thread->process->regions;
	struct span span = (int64_t)travel < 0 ? (struct span){ first + travel, tap->reach - travel }
	                                       : (struct span){ first, tap->reach + travel };
	return tap->kind == TAP_COUNTED
	               ? span.size < LABEL_REACH &&
	                         region_map_label_at(regions, span.address, span.size) == tap_label(tap)
	               : tap->kind == TAP_IGNORED && (!process_may_trace(thread->process, span) ||
	                                              tap_ignores(tap, regions, span.address, span.size));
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

static inline void advance(struct emitter *emitter, struct sweep *sweep, uint64_t rows)
{
	if (ph_unlikely((sweep->cursor += rows) >= sweep->end))
		sweep_send(emitter, sweep);
}

void tap_add_rows(struct traced_thread *thread, const struct tap *tap, ph_addr first, uint64_t stride,
                  uint64_t rows)
{
	struct emitter *emitter = &thread->process->trace->emitter;
	if (ph_likely(tap->kind == TAP_SWEPT)) {
		write_strided(tap->sweep->cursor, first - tap->sweep->begin, stride, rows);
		advance(emitter, tap->sweep, rows);
	} else if (tap->kind == TAP_COUNTED) {
		pool_count_add(&emitter->counts, tap->count, rows);
	}
}

bool tap_fits_list(struct traced_thread *thread, const struct tap *tap, const uint64_t *listed, uint64_t step,
                   uint64_t rows)
{
	bool fits = tap->kind == TAP_IGNORED;
	for (uint64_t row = 0; fits && row < rows; row++)
		fits = !process_may_trace(thread->process,
		                          (struct span){ listed[row * step] + tap->addend, tap->reach });
	if (tap->kind != TAP_SWEPT || !tap->sweep->limit)
		return fits;
	uint64_t *restrict into = tap->sweep->cursor, addend = tap->addend - tap->sweep->begin, highest = 0;
	for (uint64_t row = 0; row < rows; row++)
		highest = ph_max(highest, into[row] = addend + listed[row * step]);
	return highest < tap->sweep->limit;
}

void tap_add_list(struct traced_thread *thread, const struct tap *tap, const uint64_t *listed, uint64_t step,
                  uint64_t rows)
{
	(void)listed, (void)step;
	if (tap->kind == TAP_SWEPT)
		advance(&thread->process->trace->emitter, tap->sweep, rows);
}

/** False, adding nothing, unless each tap can take all its rows at once. */
static inline bool add_by_taps(struct traced_thread *thread, const struct block *block,
                               const struct route *route, const uint64_t *record, uint64_t rows)
{
	struct summary_cursor columns[BLOCK_MAX_PROBES], *column = columns;
	const struct tap *end = route->taps + route->tap_count;
	for (const struct tap *tap = route->taps; tap < end; tap++, column++) {
		*column = summary_cursor_of(block, route->first + tap->lowest, record);
		if (column->listed ? !tap_fits_list(thread, tap, column->listed, column->stride, rows)
		                   : !tap_fits_rows(thread, tap, column->first, column->stride, rows))
			return false;
	}
	column = columns;
	for (const struct tap *tap = route->taps; tap < end; tap++, column++)
		if (column->listed)
			tap_add_list(thread, tap, column->listed, column->stride, rows);
		else
			tap_add_rows(thread, tap, column->first, column->stride, rows);
	return true;
}

/** The same for taps that each send one site's accesses singly. A sort's scans are like that. */
static inline bool add_singly(struct traced_thread *thread, const struct block *block, struct route *route,
                              const uint64_t *record, uint64_t rows)
{
	enum { TOGETHER = 4 };
	struct emitter *emitter = &thread->process->trace->emitter;
	size_t count = route->tap_count;
	if ((rows + TOGETHER) * count > EMITTER_SLACK)
		return false;
	struct access *first = emitter->batch_end, *end = first + rows * count;
	for (const struct tap *tap = route->taps; tap < route->taps + count; tap++) {
		struct summary_cursor column = summary_cursor_of(block, route->first + tap->lowest, record);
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
		route_send_batch(thread->process, route);
	return true;
}

__attribute__((noinline)) static void add_by_rows(struct traced_thread *thread, const struct block *block,
                                                  struct route *route, const uint64_t *record, uint64_t from,
                                                  uint64_t to, unsigned more)
{
	struct summary_cursor columns[BLOCK_MAX_PROBES];
	struct tap *taps = route->taps;
	uint32_t count = route->tap_count;
	for (uint32_t at = 0; at < count; at++)
		columns[at] = summary_cursor_of(block, route->first + taps[at].lowest, record);
	for (uint64_t row = from; row < to; row++)
		for (uint32_t at = 0; at < count; at++)
			tap_readers[taps[at].kind](thread, route, &taps[at],
			                           summary_cursor_at(&columns[at], row));
	uint32_t ran = (UINT64_C(1) << (more - ph_min(more, route->first))) - 1;
	for (uint32_t at = 0; ran && at < count; at++)
		if (!(taps[at].members & ~ran))
			tap_readers[taps[at].kind](thread, route, &taps[at],
			                           summary_cursor_at(&columns[at], to));
		else if (taps[at].members & ran)
			tap_read_members(thread, route, taps[at].members & ran,
			                 summary_cursor_at(&columns[at], to));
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
	struct route *route;
	if (!leg->count)
		return;
	for (; !(route = leg_route(thread, leg, record)); from++) {
		add_by_probes(thread, block, record, from, from < to ? block->probe_count : more);
		if (from >= to)
			return;
	}
	if (!from && to >= LEAST_FOR_COLUMNS && to <= ROUTE_MOST_ROWS &&
	    (route->taps->kind == TAP_SINGLE ? add_singly(thread, block, route, record, to)
	                                     : add_by_taps(thread, block, route, record, to)))
		from = to;
	for (; from + SWEEP_ROWS < to; from += SWEEP_ROWS) {
		add_by_rows(thread, block, route, record, from, from + SWEEP_ROWS, 0);
		route = leg_route(thread, leg, record) ?: route;
	}
	if (from < to || more)
		add_by_rows(thread, block, route, record, from, to, more);
}

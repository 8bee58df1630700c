#include "events/nest.h"

static struct ph_error *send_loop(struct event_sink *sink, const struct event_nest *nest, uint32_t row,
                                  uint64_t first_iteration)
{
	struct run_column columns[RUN_MAX_COLUMNS];
	for (uint32_t at = 0; at < nest->inner.column_count; at++) {
		columns[at] = run_column_from(nest->inner.columns[at], first_iteration);
		columns[at].offset += nest->shifts[at] ? nest->shifts[at][row] : 0;
	}
	return sink->accept(sink, &(struct event){ EVENT_RUN, .run = { nest->lengths[row],
	                                                               nest->inner.column_count, columns } });
}

static struct ph_error *send_singles(struct event_sink *sink, const struct event_run *outer, uint32_t row)
{
	struct access accesses[WIDE_RUN_MAX_COLUMNS];
	for (uint32_t at = 0; at < outer->column_count; at++) {
		const struct run_column *column = &outer->columns[at];
		accesses[at] =
			(struct access){ column->instance, column->site, run_column_offset(column, row) };
	}
	return sink->accept(sink,
	                    &(struct event){ EVENT_ACCESSES, .accesses = { outer->column_count, accesses } });
}

struct ph_error *nest_unroll(struct event_sink *sink, const struct event_nest *nest)
{
	struct ph_error *err = NULL;
	uint64_t done = 0;
	for (uint32_t row = 0; !err && row < nest->outer.iterations; done += nest->lengths[row++]) {
		if (nest->inner.column_count)
			err = send_loop(sink, nest, row, done);
		if (!err && nest->outer.column_count)
			err = send_singles(sink, &nest->outer, row);
	}
	return err;
}

struct ph_error *wide_run_unroll(struct event_sink *sink, const struct event_run *run)
{
	struct ph_error *err = NULL;
	for (uint32_t row = 0; !err && row < run->iterations; row++)
		err = send_singles(sink, run, row);
	return err;
}

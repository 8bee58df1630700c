#include "analysis/phases/tally.h"

struct line_tally *tally_new_line(struct tally *tally, uint32_t line)
{
	struct line_tally *totals = ph_new(struct line_tally);
	u64_map_put(&tally->lines, line, totals);
	return totals;
}

void tally_deinit(struct tally *tally)
{
	u64_map_free(&tally->lines, free);
}

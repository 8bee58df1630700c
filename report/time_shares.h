// report/time_shares.h: the run's time, divided by what can be done about it.
#pragma once

#include "analysis/verdicts/findings.h"

enum time_kind { TIME_PARALLEL, TIME_AFTER_EDIT, TIME_BLOCKED, TIME_OUTSIDE, TIME_KINDS };

/** In cycles. */
struct time_shares {
	uint64_t kinds[TIME_KINDS], whole;
};

struct time_shares time_shares_of(const struct loop_findings *loops);

// report/text/run.h: what was traced, and how that went.
#pragma once

#include "report/text/page.h"

void put_command(struct page *page, const struct event_start *start);
/** The totals, the ending and the warnings. */
void put_outcome(struct page *page, const struct findings *findings);
/** For a run without objects: why that may be, if any were to be expected. */
void put_nothing_found(struct page *page, const struct findings *findings);

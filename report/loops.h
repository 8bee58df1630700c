// report/loops.h: the loops' part of the reports.
#pragma once

#include "analysis/verdicts/findings.h"
#include "report/json/value.h"
#include "report/text/page.h"

void put_loops(struct page *page, const struct loop_findings *loops);
// These are its parts, but for the plan. They need a loop.
void put_time_shares(struct page *page, const struct loop_findings *loops);
void put_verdicts(struct page *page, const struct loop_findings *loops);
void put_loop_verdict(struct page *page, size_t indent, const struct plan *plan,
                      const struct loop_finding *loop);

/** Adds its members to the report's top object. */
void set_loops(json_t *report, const struct loop_findings *loops);

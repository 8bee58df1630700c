// report/loops.h: the loops' part of the reports.
#pragma once

#include "analysis/verdicts/findings.h"
#include "report/json/value.h"
#include "report/text/page.h"

void put_loops(struct page *page, const struct loop_findings *loops);
/** Adds its members to the report's top object. */
void set_loops(json_t *report, const struct loop_findings *loops);

// report/skeletons.h: the skeletons' and the plan's part of the reports.
#pragma once

#include "analysis/verdicts/findings.h"
#include "report/json/value.h"
#include "report/text/page.h"

void put_plan(struct page *page, const struct plan *plan);
/** Adds its members to a loop's object. */
void set_farm(json_t *json, const struct plan *plan, const struct loop_finding *loop);
/** Adds its members to the report's top object. */
void set_plan(json_t *report, const struct plan *plan);
void set_recursions(json_t *report, const struct plan *plan);
/** One `svg` element, for a file of its own or for an HTML page. It draws in the current colour. */
void network_write_svg(const struct pipeline *pipeline, const struct network *network, FILE *out);

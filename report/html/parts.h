// report/html/parts.h: the data that the page's script draws. page/types.js describes it. Private.
// Each part spends from a budget of bytes, so the page has the same bound for any trace.
#pragma once

#include "analysis/whatif/nest.h"
#include "report/exports.h"
#include "report/json/value.h"
#include "report/text/page.h"

/** At least what it takes in the page. */
size_t json_bytes(const json_t *json);
/** Takes over `json`. Returns it if the budget has room, and else NULL. */
json_t *json_if_affordable(json_t *json, size_t *budget);
/** Frees `text`. */
json_t *json_taken_text(char *text);

/** Frees the page. Each line is a list of [ink, text]. */
json_t *passage_of(struct page *page);
/** The same, as far as the budget has room, and then a line that says so. */
json_t *passage_within(struct page *page, size_t *budget);

/** The run, its objects and its loops, in the text report's words. */
json_t *report_part(const struct exhibit *exhibit, size_t *budget);
/** The launches in words; an empty list if there are none. */
json_t *launches_part(const struct findings *findings, size_t *budget);
/** The plan's lines. Their pictures go to `out`, as templates. */
json_t *plan_part(const struct findings *findings, size_t *budget, FILE *out);
json_t *sources_part(const struct findings *findings, size_t *budget);
/** The dependence views, by the loops' indices. */
json_t *nests_part(const struct exhibit *exhibit, size_t *budget);

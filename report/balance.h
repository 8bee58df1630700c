// report/balance.h: a balance as text, JSON, a plan, a picture, a page and Chrome trace events.
// Those that return an error write a whole document, and flush the stream.
#pragma once

#include <jansson.h>

#include "analysis/balance/balance.h"
#include "report/report.h"

struct ph_error *balance_text(const struct balance *balance, const struct text_style *style, FILE *out);
struct ph_error *balance_json(const struct balance *balance, FILE *out);
/** A fragment graph with the new nodes. A trace's plan comes from plan_from_trace instead. */
struct ph_error *balance_plan_json(const struct balance *balance, FILE *out);
struct ph_error *balance_html(const struct balance *balance, FILE *out);
struct ph_error *balance_chrome(const struct balance *balance, FILE *out);

// Parts, for other documents.

/** One <svg> element with load by node over time. It stands alone or inside HTML, and has no script. */
void balance_put_svg(const struct balance *balance, FILE *out);
/** One <section> with the figures, the picture and the corrective distribution. */
void balance_put_section(const struct balance *balance, FILE *out);
/** Appends two processes, `first_pid` for before and the next for after, with a thread for each node. */
void balance_append_chrome_events(const struct balance *balance, unsigned first_pid, json_t *events);

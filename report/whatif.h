// report/whatif.h: a what-if's answer as text and as JSON. Each flushes the stream.
#pragma once

#include "analysis/whatif/whatif.h"
#include "report/report.h"

struct ph_error *whatif_text(const struct whatif *whatif, const struct text_style *style, FILE *out);
/** What goes with its diff: the steps and their predicted gain. */
void whatif_print_edit(const struct whatif *whatif, FILE *notes);
struct ph_error *whatif_json(const struct whatif *whatif, FILE *out);

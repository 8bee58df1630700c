// report/whatif.h: a what-if's answer as text and as JSON. Each flushes the stream.
#pragma once

#include "analysis/whatif/whatif.h"
#include "report/report.h"

struct ph_error *whatif_text(const struct whatif *whatif, const struct text_style *style, FILE *out);
struct ph_error *whatif_json(const struct whatif *whatif, FILE *out);

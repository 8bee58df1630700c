// cli/output.h: where reports go.
#pragma once

#include "analysis/analysis.h"
#include "cli/output_file.h"
#include "report/report.h"

struct analysis *analysis_for(const struct options *options);
struct text_style text_style_for(const struct options *options, FILE *out);
/** The text goes to `out`, unless the JSON is going there. */
struct ph_error *output_findings(const struct findings *findings, const struct options *options,
                                 struct output *json, FILE *out);
/** 0 if `out` is not a terminal that takes escape sequences. */
unsigned terminal_width(FILE *out);

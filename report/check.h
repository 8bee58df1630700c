// report/check.h: the result of `patch -check` as text and as JSON. Each flushes the stream.
#pragma once

#include "analysis/plan_findings.h"
#include "patch/check/check.h"

struct check_report {
	const struct check_result *result;
	const struct plan *plan;
	size_t loops; // that were patched
	unsigned threads;
	double predicted_speedup;
};

struct ph_error *check_text(const struct check_report *report, FILE *out);
struct ph_error *check_json(const struct check_report *report, FILE *out);

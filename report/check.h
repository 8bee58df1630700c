// report/check.h: the result of `patch -check` as text and as JSON. Each flushes the stream.
#pragma once

#include "patch/check/tuning.h"

struct check_report {
	const struct tuning *tuning;
	const struct plan *plan;
	unsigned threads;
};

/** What was dropped and why, and then the result if there is one. */
struct ph_error *check_text(const struct check_report *report, FILE *out);
struct ph_error *check_json(const struct check_report *report, FILE *out);

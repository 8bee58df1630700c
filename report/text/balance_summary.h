// report/text/balance_summary.h: the wording that the text and the page share. The caller frees each string.
#pragma once

#include "analysis/balance/balance.h"
#include "events/figures.h"

/** Three digits, in a unit that suits them. */
struct figure figure_seconds(double seconds);
struct figure figure_bytes(double bytes);

enum { COMPARED_FIGURES = 4 };

struct comparison {
	struct compared {
		const char *label;
		struct figure before, after;
	} rows[COMPARED_FIGURES];
};

struct comparison summary_comparison(const struct balance *balance);
char *summary_input(const struct balance *balance);
char *summary_verdict(const struct balance *balance);
char *summary_bound(const struct balance *balance);
char *summary_critical_path(const struct balance *balance);
char *summary_candidates(const struct balance *balance);

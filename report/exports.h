// report/exports.h: a saved run as a page, a plot, NaraView's log and a timeline. See docs/export.md.
// Each writes a whole document and flushes the stream.
#pragma once

#include "analysis/balance/balance.h"
#include "analysis/history/timeline.h"
#include "analysis/whatif/samples.h"
#include "report/report.h"

struct exhibit {
	const struct findings *findings;
	const struct samples *samples;       // for html and naraview
	const struct timeline *timeline;     // for html, svg and chrome
	const struct balance *balance;       // or NULL
	const struct object_finding *object; // the one that was asked for, or NULL
	uint32_t loop;                       // the same, or NO_LOOP
	void (*notify)(const char *text);    // of what was left out
};

struct ph_error *export_html(const struct exhibit *exhibit, FILE *out);
struct ph_error *export_svg(const struct exhibit *exhibit, FILE *out);
struct ph_error *export_naraview(const struct exhibit *exhibit, FILE *out);
struct ph_error *export_chrome(const struct exhibit *exhibit, FILE *out);

/** One <svg> element with the object's indices against time. It has no script. */
void put_history_svg(const struct timeline *timeline, const struct object_finding *object, FILE *out);

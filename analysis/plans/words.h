// analysis/plans/words.h: the plan and its process networks as lines of text, for the report, the TUI
// and the HTML page. All text is printable. Drawings and tables need a fixed-width font.
#pragma once

#include "analysis/verdicts/findings.h"
#include "events/figures.h"

enum plan_line_kind {
	PLAN_LINE_HEADING,
	PLAN_LINE_TEXT,
	PLAN_LINE_WARNING,
	PLAN_LINE_NOTE,
	PLAN_LINE_TABLE,   // these two must not be wrapped
	PLAN_LINE_DRAWING, // of a network
};

struct plan_line {
	enum plan_line_kind kind;
	unsigned indent;
	char *text;
	const struct loop_finding *loop; // or NULL; the one to jump to
	const struct pipeline *pipeline; // of a drawing that is left to the caller; else NULL
};

typedef VEC(struct plan_line) plan_lines;

struct plan_style {
	unsigned width; // that drawings keep within; 0 is 80
	bool unicode;
	bool all;            // also the pipelines that do not pay
	bool leaves_drawing; // one empty line stands for each network
};

// These add to `lines`.
/** The steps, the pipelines and the notes. */
void plan_add_lines(const struct plan *plan, const struct plan_style *style, plan_lines *lines);
void network_add_lines(const struct pipeline *pipeline, const struct network *network,
                       const struct plan_style *style, plan_lines *lines);
__attribute__((format(printf, 5, 6))) struct plan_line *
plan_lines_add(plan_lines *lines, const struct plan_style *style, enum plan_line_kind kind, unsigned indent,
               const char *format, ...);
void plan_lines_free(plan_lines *lines);

// The caller frees these, which may hold any bytes.
/** A loop's skeleton, chunk, speed-ups and limit; NULL if it has no skeleton. */
char *farm_summary(const struct plan *plan, const struct loop_finding *loop);
/** How to make the change. */
char *farm_action(const struct loop_finding *loop);
/** As in "lines 10, 14". */
char *stage_place(const struct pipeline *pipeline, const struct stage *stage);

const char *stage_name(const struct stage *stage);
/** As in "3 cores". */
struct figure stage_workers(const struct stage *stage);
/** As in "1.93x". */
struct figure figure_speedup(double speedup);
struct figure figure_estimate(double seconds);
extern const char SWAP_WARNING[];

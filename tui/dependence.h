// tui/dependence.h: NaraView's data dependence view, with transformations tried in it.
#pragma once

#include "analysis/whatif/whatif.h"
#include "tui/app.h"
#include "tui/axis.h"

/** An error says why there is nothing to show. */
struct ph_error *dependence_open(struct app *app, const struct loop_finding *loop);

// dependence_plot.c

enum layers { LAYERS_USUAL, LAYERS_POLES, LAYERS_ACCESSES, LAYERS_COUNT };

struct nest_plot {
	const struct nest *nest;
	struct axis planes;    // the cut lies just before its cursor
	struct axis positions; // downward
	enum layers layers;
	VEC(uint64_t) row_starts; // as last drawn, and then the end of the last row
};

void nest_plot_draw(struct nest_plot *plot, struct area area);
/** Moves the cursor by rows as they were last drawn. */
void nest_plot_step_rows(struct nest_plot *plot, int rows);

// dependence_map.c

/** One row: where each array lies, and the part that shows. */
void draw_map(const struct nest_plot *plot, struct area area);
/** Gives each array in sight a row if it can, so that a scalar is not lost beside a matrix. */
void lay_out_rows(struct nest_plot *plot, int height);
size_t row_of_position(const struct nest_plot *plot, uint64_t position);

// whatif_words.c

/** The ruling first, so that a short pane has it. */
void word_whatif(const struct whatif *whatif, struct text *out);

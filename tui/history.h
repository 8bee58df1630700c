// tui/history.h: one object's indices against time, with its phases marked and listed.
#pragma once

#include "tui/axis.h"
#include "tui/reread.h"
#include "tui/scene.h"
#include "tui/view.h"

/** All zeros is ready. */
struct history_pane {
	uint64_t object; // its object_key
	struct axis time, index;
	bool has_moved;         // else the cursor stays at the latest access
	uint64_t chosen_length; // of the time that shows, or 0 to fit it
	bool has_zoomed_index;
	struct excerpt excerpt;
	phase_spans spans;   // valid from history_prepare until the scene changes
	phase_spans current; // those of them at the cursor
	struct reread reread;
};

/** Fits the axes to what has happened to the object. */
void history_follow(struct history_pane *pane, struct scene *scene, const struct object_finding *object);
/** Fetches what the axes show, for a plot of about `columns`. */
void history_prepare(struct history_pane *pane, struct scene *scene, const struct object_finding *object,
                     int columns);
void history_deinit(struct history_pane *pane);
bool history_is_current(const struct history_pane *pane, const struct phase_finding *phase);

// history_plot.c
void history_draw(const struct history_pane *pane, const struct object_finding *object, struct area area);
enum style action_style(enum action action);

// phases.c, which leaves out those that came about by chance
size_t phase_list_length(const struct object_finding *object);
int phase_band_count(const struct object_finding *object);
void draw_phase_bands(const struct history_pane *pane, const struct object_finding *object, struct area area);
void draw_phase_list(const struct history_pane *pane, const struct object_finding *object, struct area area);

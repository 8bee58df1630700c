// tui/table.h: a view whose rows have columns. It can be sorted by any of them, and filtered.
// An *item* is what the view numbers its things by; a *row* is a place in the list as it shows.
#pragma once

#include "tui/view.h"

enum { TABLE_MAX_COLUMNS = 10 };

enum column_kind {
	COLUMN_NAME,   // cut only when nothing else can give way
	COLUMN_DETAIL, // cut first, and at its end
	COLUMN_FIGURE,
	COLUMN_METER, // left out unless all else fits
};

struct column {
	const char *title;
	enum column_kind kind;
	enum style style;
	int least_width; // of the screen, for it to show
};

struct cell {
	char *text;       // or NULL; the table frees it
	double value;     // of a figure, or a meter's share
	enum style style; // unless plain, instead of the column's
};

struct table_ops {
	struct column columns[TABLE_MAX_COLUMNS]; // up to the first without a title
	/** Fills a cell for each column. They are zeros at first. */
	void (*fill)(const struct view *view, size_t item, struct cell *cells);
	/** May be NULL if items keep their numbers. The same for one thing in all of a run's findings. */
	uint64_t (*key)(const struct view *view, size_t item);
	/** May be NULL. One character for the margin. */
	char (*mark)(const struct view *view, size_t item);
};

struct table {
	struct view view; // first
	VEC(size_t) rows; // the items that pass the filter, in order
	size_t sorted_by; // 1 more than the column, or 0 for the view's own order
	bool is_reversed;
	char *filter;    // or NULL
	bool has_choice; // else the selection stays in its row
	uint64_t choice;
};

/** For a view's update. `items` is in its own order; NULL means all up to `count`. */
void table_arrange(struct view *view, const size_t *items, size_t count);
/** Draws the heading and the rows. */
void table_draw(struct view *view, struct area area);
char *table_row_text(const struct view *view, size_t row);
/** From now on, the selection follows its item. */
void table_keep_choice(struct view *view);
void table_deinit(struct view *view);

// For the keys.
bool view_is_table(const struct view *view);
void table_sort_by_next(struct view *view, int unused);
void table_reverse(struct view *view, int unused);
void table_ask_filter(struct view *view, int unused);

static inline size_t table_item(const struct view *view, size_t row)
{
	return ((const struct table *)view)->rows.items[row];
}

static inline bool table_has_rows(const struct view *view)
{
	return view->list.count;
}

static inline bool table_is_rearranged(const struct view *view)
{
	const struct table *table = (const struct table *)view;
	return table->sorted_by || table->is_reversed || table->filter;
}

struct cell text_cell(const char *text);
struct cell figure_cell(double value, const char *text);
struct cell count_cell(uint64_t count);

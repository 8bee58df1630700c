// tui/view.h: one screenful. A view's keys are one table, which also feeds the key bar and the help.
#pragma once

#include "tui/pen.h"
#include "tui/text.h"

enum { KEY_TAB = '\t', KEY_RETURN = '\r', KEY_ESCAPE = 033, KEY_DELETE = 0177 };
#define KEY_CONTROL(letter) ((letter)&037)

/** Rows that scroll. A view sets `count` in its update; drawing sets `page`. */
struct list {
	size_t count, selected, top, page;
	bool has_no_cursor; // keys scroll, and `selected` only marks what was found
};

struct view {
	const struct view_ops *ops;
	struct app *app;
	struct list list;
};

struct binding {
	int keys[4]; // 0 where unused
	void (*act)(struct view *view, int argument);
	int argument;
	const char *name;  // or NULL, if the row before speaks for it too
	const char *brief; // or NULL; for the key bar
	const char *help;
	bool (*applies)(const struct view *view); // NULL for always
};

struct view_ops {
	const char *name;
	size_t size;                    // of the struct that begins with the view; zeros at first
	const struct binding *bindings; // ends with an empty row; they come before the common ones
	const char *legend;             // or NULL; for the help
	const struct table_ops *table;  // or NULL; then the view begins with a struct table
	bool is_at_ease_with_output;    // a program's last lines may take some of its rows

	/** May be NULL. Follows the scene, before any key or drawing. Returns whether it has news of its own.
	 */
	bool (*update)(struct view *view);
	void (*draw)(struct view *view, struct area area);
	/** What a search sees of a row. The caller frees it. */
	char *(*row_text)(const struct view *view, size_t row);
	/** May be NULL. The user has moved to another row. */
	void (*on_select)(struct view *view);
	/** May be NULL. */
	void (*deinit)(struct view *view);
};

struct view *view_create(struct app *app, const struct view_ops *ops);
void view_destroy(struct view *view);

enum motion { MOTION_UP, MOTION_DOWN, MOTION_PAGE_UP, MOTION_PAGE_DOWN, MOTION_FIRST, MOTION_LAST };

void list_move(struct list *list, enum motion motion);
/** Selects a row, and scrolls it into sight. */
void list_show(struct list *list, size_t row);
/** Before drawing in `rows` rows. Returns the row after the last that shows. */
size_t list_fit(struct list *list, int rows);
/** For a row that shows. It is washed if it is selected. */
struct pen list_pen(const struct list *list, struct area area, size_t row);
/** Puts "3/40" at the pen's end, unless all rows show. */
void list_put_position(const struct list *list, struct pen *pen);

/** `shift` columns of code are scrolled off to the left. */
void draw_row(struct pen *pen, const struct text_line *row, int shift);
/** Wraps the text, and tells whether all of it fitted. */
bool draw_text(struct area area, const struct text *text);
/** In the middle of an area that has nothing else. */
void draw_notice(struct area area, const char *text);
/** Takes a titled pane of at most `most_rows` off the area's bottom. `more` says how to see what is cut. */
void draw_detail(struct area *area, int most_rows, const char *title, const struct text *text,
                 const char *more);

extern const struct view_ops objects_view, hints_view, loops_view, functions_view, plan_view, launches_view,
	output_view, run_view;

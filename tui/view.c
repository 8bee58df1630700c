#include "tui/view.h"

#include "core/utf8.h"
#include "events/figures.h"

struct view *view_create(struct app *app, const struct view_ops *ops)
{
	struct view *view = ph_calloc(1, ops->size);
	*view = (struct view){ ops, app, { .page = 1 } };
	return view;
}

void view_destroy(struct view *view)
{
	if (view->ops->deinit)
		view->ops->deinit(view);
	free(view);
}

static size_t last_top(const struct list *list)
{
	return list->count - ph_min(list->count, list->page);
}

static size_t moved(size_t from, enum motion motion, size_t page, size_t last)
{
	size_t step = motion <= MOTION_DOWN ? 1 : motion <= MOTION_PAGE_DOWN ? page : last;
	bool is_up = motion == MOTION_UP || motion == MOTION_PAGE_UP || motion == MOTION_FIRST;
	from = ph_min(from, last);
	return is_up ? from - ph_min(from, step) : ph_min(from + step, last);
}

void list_move(struct list *list, enum motion motion)
{
	if (list->has_no_cursor || motion >= MOTION_PAGE_UP)
		list->top = moved(list->top, motion, list->page, last_top(list));
	if (!list->has_no_cursor)
		list->selected = moved(list->selected, motion, list->page, ph_max(list->count, 1) - 1);
}

void list_show(struct list *list, size_t row)
{
	list->selected = row;
	if (row < list->top || row >= list->top + list->page)
		list->top = row - ph_min(row, list->page / 3);
}

size_t list_fit(struct list *list, int rows)
{
	list->page = ph_max(rows, 1);
	if (!list->has_no_cursor) {
		list->selected = ph_min(list->selected, ph_max(list->count, 1) - 1);
		list->top = ph_min(list->top, list->selected);
		list->top = ph_max(list->top + list->page, list->selected + 1) - list->page;
	}
	list->top = ph_min(list->top, last_top(list));
	return ph_min(list->count, list->top + list->page);
}

struct pen list_pen(const struct list *list, struct area area, size_t row)
{
	return pen_washed(area, (int)(row - list->top), row == list->selected ? STYLE_SELECTED : STYLE_PLAIN);
}

void list_put_position(const struct list *list, struct pen *pen)
{
	if (list->count <= list->page)
		return;
	size_t row = list->has_no_cursor ? list->top + list->page : list->selected + 1;
	char *position = ph_format(" %s/%s ", figure_exact(row).text, figure_exact(list->count).text);
	pen_put_last(pen, STYLE_FAINT, position);
	free(position);
}

void draw_row(struct pen *pen, const struct text_line *row, int shift)
{
	pen_take(pen, (int)row->indent);
	pen_put(pen, row->label_style, "%s", row->label ?: "");
	pen_put(pen, row->style, "%s", row->text + (row->is_code ? utf8_prefix(row->text, shift) : 0));
}

bool draw_text(struct area area, const struct text *text)
{
	struct text rows = text_wrapped(text, area.width, NULL);
	int count = (int)ph_min(rows.lines.count, (size_t)area.height);
	bool has_fitted = rows.lines.count <= (size_t)area.height;
	for (int row = 0; row < count; row++) {
		struct pen pen = pen_at(area, row);
		draw_row(&pen, &rows.lines.items[row], 0);
	}
	text_free(&rows);
	return has_fitted;
}

void draw_notice(struct area area, const char *text)
{
	struct text notice = { 0 };
	text_add(&notice, STYLE_PLAIN, "%s", text);
	int width = ph_min(text_columns(text), ph_min(area.width - 2, 64));
	area_take_top(&area, (area.height - 2) / 2);
	draw_text((struct area){ area.y, area.x + (area.width - width) / 2, area.height, width }, &notice);
	text_free(&notice);
}

void draw_detail(struct area *area, int most_rows, const char *title, const struct text *text,
                 const char *more)
{
	struct area pane = area_take_bottom(area, most_rows);
	struct pen rule = pen_begin_rule(area_take_top(&pane, 1), title);
	pane.x++;
	pane.width--;
	if (!draw_text(pane, text))
		pen_put_last(&rule, STYLE_FAINT, more);
	pen_end_rule(&rule);
}

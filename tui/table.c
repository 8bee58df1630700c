#include "tui/table.h"

#include "core/utf8.h"
#include "events/figures.h"
#include "tui/app.h"

enum { METER_WIDTH = 10, LEAST_NAME_WIDTH = 12, MEASURED_ROWS = 200 };

struct row {
	struct cell cells[TABLE_MAX_COLUMNS];
};

struct cell text_cell(const char *text)
{
	return (struct cell){ .text = ph_strdup(text) };
}

struct cell figure_cell(double value, const char *text)
{
	return (struct cell){ ph_strdup(text), .value = value };
}

struct cell count_cell(uint64_t count)
{
	return figure_cell((double)count, figure_count(count).text);
}

static const struct column *columns_of(const struct view *view)
{
	return view->ops->table->columns;
}

static size_t column_count(const struct view *view)
{
	size_t count = 0;
	while (count < TABLE_MAX_COLUMNS && columns_of(view)[count].title)
		count++;
	return count;
}

static struct row row_of(const struct view *view, size_t item)
{
	struct row row = { 0 };
	view->ops->table->fill(view, item, row.cells);
	return row;
}

static void row_free(struct row *row)
{
	for (size_t at = 0; at < TABLE_MAX_COLUMNS; at++)
		free(row->cells[at].text);
}

/** Its names and details; figures would match by chance. */
static char *words_of(const struct view *view, const struct row *row)
{
	char *words = ph_strdup("");
	for (size_t at = 0; at < column_count(view); at++) {
		if (columns_of(view)[at].kind > COLUMN_DETAIL)
			continue;
		char *longer = ph_format("%s %s", words, row->cells[at].text ?: "");
		free(words);
		words = longer;
	}
	return words;
}

char *table_row_text(const struct view *view, size_t row)
{
	struct row cells = row_of(view, table_item(view, row));
	char *words = words_of(view, &cells);
	row_free(&cells);
	return words;
}

static uint64_t key_of(const struct view *view, size_t item)
{
	return view->ops->table->key ? view->ops->table->key(view, item) : item;
}

void table_keep_choice(struct view *view)
{
	struct table *table = (struct table *)view;
	if (!table_has_rows(view))
		return;
	table->has_choice = true;
	table->choice = key_of(view, table_item(view, view->list.selected));
}

struct ranked {
	size_t item, rank;
	struct cell cell; // without text, if it is a figure
};

/** Words rise, and figures fall. */
static int by_cell(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;
	int order = strverscmp(a->cell.text ?: "", b->cell.text ?: "");
	return order ?: (a->cell.value < b->cell.value) - (a->cell.value > b->cell.value) ?: (a->rank > b->rank) - (a->rank < b->rank);
}

/** False if the filter leaves it out. */
static bool examine(const struct table *table, struct ranked *ranked)
{
	struct row row = row_of(&table->view, ranked->item);
	char *words = words_of(&table->view, &row);
	bool passes = strcasestr(words, table->filter ?: "");
	if (passes && table->sorted_by) {
		struct cell *cell = &row.cells[table->sorted_by - 1];
		bool is_text = columns_of(&table->view)[table->sorted_by - 1].kind <= COLUMN_DETAIL;
		ranked->cell = is_text ? text_cell(cell->text) : figure_cell(cell->value, NULL);
	}
	free(words);
	row_free(&row);
	return passes;
}

void table_arrange(struct view *view, const size_t *items, size_t count)
{
	struct table *table = (struct table *)view;
	VEC(struct ranked) kept = { 0 };
	for (size_t at = 0; at < count; at++) {
		struct ranked ranked = { items ? items[at] : at, .rank = at };
		if (!table_is_rearranged(view) || examine(table, &ranked))
			vec_push(&kept, ranked);
	}
	if (table->sorted_by)
		vec_sort(&kept, by_cell);
	table->rows.count = 0;
	view->list.count = kept.count;
	view->list.selected = ph_min(view->list.selected, ph_max(kept.count, 1) - 1);
	for (size_t row = 0; row < kept.count; row++) {
		struct ranked *ranked = &kept.items[table->is_reversed ? kept.count - 1 - row : row];
		vec_push(&table->rows, ranked->item);
		if (table->has_choice && key_of(view, ranked->item) == table->choice)
			view->list.selected = row;
		free(ranked->cell.text);
	}
	vec_free(&kept);
}

static void measure(const struct view *view, size_t begin, size_t end, int *widths)
{
	for (size_t at = begin; at < ph_min(end, view->list.count); at++) {
		struct row row = row_of(view, table_item(view, at));
		for (size_t column = 0; column < column_count(view); column++)
			widths[column] = ph_max(widths[column], text_columns(row.cells[column].text));
		row_free(&row);
	}
}

static int excess(const struct view *view, const int *widths, int room)
{
	for (size_t at = 0; at < column_count(view); at++)
		room -= widths[at] + (widths[at] > 0);
	return -room;
}

/** Narrows the widest column of that kind, again and again, but none below `least`. */
static void narrow(const struct view *view, enum column_kind kind, int least, int *widths, int room)
{
	for (int over = excess(view, widths, room); over > 0; over--) {
		int *widest = NULL;
		for (size_t at = 0; at < column_count(view); at++)
			if (columns_of(view)[at].kind == kind && widths[at] > (widest ? *widest : least))
				widest = &widths[at];
		if (!widest)
			return;
		--*widest;
	}
}

/** A width of 0 leaves a column out. */
static void lay_out(const struct view *view, int room, int *widths)
{
	measure(view, 0, MEASURED_ROWS, widths);
	measure(view, ph_max(view->list.top, MEASURED_ROWS), view->list.top + view->list.page, widths);
	for (size_t at = 0; at < column_count(view); at++) {
		const struct column *column = &columns_of(view)[at];
		// The title may get an arrow.
		widths[at] = ph_min(room, ph_max(widths[at], (int)strlen(column->title) + 1));
		widths[at] = room < column->least_width     ? 0
		             : column->kind == COLUMN_METER ? METER_WIDTH
		                                            : widths[at];
	}
	if (excess(view, widths, room) > 0)
		narrow(view, COLUMN_METER, 0, widths, 0);
	narrow(view, COLUMN_DETAIL, LEAST_NAME_WIDTH, widths, room);
	narrow(view, COLUMN_NAME, 2 * LEAST_NAME_WIDTH, widths, room);
	narrow(view, COLUMN_DETAIL, LEAST_NAME_WIDTH / 2, widths, room);
	narrow(view, COLUMN_NAME, LEAST_NAME_WIDTH, widths, room);
}

/** Names differ at either end, so their middle goes. */
static void fit(struct cell *cell, int width, bool is_name, const char *suffix)
{
	char *whole = ph_format("%s%s", cell->text ?: "", suffix),
	     *text = utf8_printable(whole, screen_has_unicode());
	int over = text_columns(text) - width;
	free(cell->text);
	if (over > 0 && width > 0) {
		size_t head = (size_t)(width - 1) / (is_name ? 2 : 1);
		cell->text = ph_format("%.*s%s%s", (int)utf8_prefix(text, head), text, glyph("…", "~"),
		                       text + utf8_prefix(text, head + (size_t)over + 1));
	} else {
		cell->text = ph_strdup(width ? text : "");
	}
	free(text);
	free(whole);
}

static struct row fitted_row(const struct view *view, size_t item, const int *widths, bool is_numbered)
{
	struct row row = row_of(view, item);
	char *number = is_numbered ? ph_format(" #%zu", item + 1) : NULL;
	for (size_t at = 0; at < column_count(view); at++) {
		bool is_name = columns_of(view)[at].kind == COLUMN_NAME;
		if (columns_of(view)[at].kind <= COLUMN_DETAIL)
			fit(&row.cells[at], widths[at], is_name, is_name && number ? number : "");
		if (is_name) {
			free(number);
			number = NULL;
		}
	}
	free(number);
	return row;
}

/** Sets a flag for each row in sight that reads like another. */
static bool find_alike(const struct view *view, size_t count, const int *widths, bool *ret)
{
	char **words = ph_calloc(count + 1, sizeof(char *));
	bool has_any = false;
	for (size_t at = 0; at < count; at++) {
		struct row row = fitted_row(view, table_item(view, view->list.top + at), widths, false);
		words[at] = words_of(view, &row);
		row_free(&row);
		for (size_t earlier = 0; earlier < at; earlier++)
			if (strcmp(words[at], words[earlier]) == 0)
				has_any = ret[at] = ret[earlier] = true;
	}
	for (size_t at = 0; at < count; at++)
		free(words[at]);
	free(words);
	return has_any;
}

static void put_cells(const struct view *view, const struct cell *cells, const int *widths, struct pen *pen)
{
	for (size_t at = 0; at < column_count(view); at++) {
		const struct column *column = &columns_of(view)[at];
		enum style style = cells[at].style ?: column->style;
		if (widths[at] && column->kind == COLUMN_METER)
			pen_meter(pen, style, widths[at], cells[at].value);
		else if (widths[at] && column->kind == COLUMN_FIGURE)
			pen_figure(pen, style, widths[at], cells[at].text);
		else if (widths[at])
			pen_cell(pen, style, widths[at], cells[at].text);
	}
}

static void put_heading(const struct table *table, const int *widths, struct pen pen)
{
	const struct view *view = &table->view;
	struct row row = { 0 };
	for (size_t at = 0; at < column_count(view); at++) {
		bool falls = (columns_of(view)[at].kind == COLUMN_FIGURE) != table->is_reversed;
		const char *arrow = falls ? glyph("▾", "v") : glyph("▴", "^");
		row.cells[at].text = ph_format("%s%s", columns_of(view)[at].title,
		                               table->sorted_by == at + 1 ? arrow : "");
	}
	pen_take(&pen, 1);
	put_cells(view, row.cells, widths, &pen);
	row_free(&row);
}

void table_draw(struct view *view, struct area area)
{
	struct area heading = area_take_top(&area, 1);
	size_t count = list_fit(&view->list, area.height) - view->list.top, name = 0;
	int widths[TABLE_MAX_COLUMNS] = { 0 };
	bool *is_alike = ph_calloc(count + 1, sizeof(bool));
	lay_out(view, area.width, widths);
	while (columns_of(view)[name].kind != COLUMN_NAME)
		name++;
	if (find_alike(view, count, widths, is_alike))
		widths[name] += ph_max(0, ph_min((int)strlen(" #1000"), -excess(view, widths, area.width)));
	put_heading((struct table *)view, widths, pen_washed(heading, 0, STYLE_HEADER));
	for (size_t at = 0; at < count; at++) {
		size_t item = table_item(view, view->list.top + at);
		struct row row = fitted_row(view, item, widths, is_alike[at]);
		struct pen pen = list_pen(&view->list, area, view->list.top + at);
		pen_put(&pen, STYLE_WARNING, "%c",
		        view->ops->table->mark ? view->ops->table->mark(view, item) : ' ');
		put_cells(view, row.cells, widths, &pen);
		row_free(&row);
	}
	free(is_alike);
}

void table_deinit(struct view *view)
{
	struct table *table = (struct table *)view;
	vec_free(&table->rows);
	free(table->filter);
}

bool view_is_table(const struct view *view)
{
	return view->ops->table;
}

static void go_to_top(struct table *table)
{
	table->has_choice = false;
	table->view.list.selected = 0;
}

void table_sort_by_next(struct view *view, int unused)
{
	(void)unused;
	struct table *table = (struct table *)view;
	do
		table->sorted_by = (table->sorted_by + 1) % (column_count(view) + 1);
	while (table->sorted_by && columns_of(view)[table->sorted_by - 1].kind == COLUMN_METER);
	table->is_reversed = false;
	go_to_top(table);
}

void table_reverse(struct view *view, int unused)
{
	(void)unused;
	struct table *table = (struct table *)view;
	table->is_reversed = !table->is_reversed;
	go_to_top(table);
}

static void set_filter(struct view *view, const char *answer)
{
	struct table *table = (struct table *)view;
	if (!view_is_table(view))
		return;
	free(table->filter);
	table->filter = *answer ? ph_strdup(answer) : NULL;
}

void table_ask_filter(struct view *view, int unused)
{
	(void)unused;
	app_ask(view->app, "Filter: ", ((struct table *)view)->filter ?: "", set_filter);
}

// With colours and Unicode, a character is two by four braille dots; else it is a letter for the operation.
#include "events/figures.h"
#include "tui/history.h"
#include "tui/words.h"

enum { READ_AND_WRITE = 1 << ACTION_READ | 1 << ACTION_WRITE };

static const struct {
	enum style style;
	const char *letter;
} marks[ACTION_KINDS] = {
	[ACTION_READ] = { STYLE_READ, "r" },     [ACTION_WRITE] = { STYLE_WRITE, "W" },
	[ACTION_INSERT] = { STYLE_INSERT, "+" }, [ACTION_DELETE] = { STYLE_DELETE, "-" },
	[ACTION_SEARCH] = { STYLE_SEARCH, "?" }, [ACTION_CLEAR] = { STYLE_CLEAR, "0" },
	[ACTION_COPY] = { STYLE_COPY, "c" },     [ACTION_REVERSE] = { STYLE_REVERSE, "v" },
	[ACTION_SORT] = { STYLE_SORT, "s" },     [ACTION_FOR_EACH] = { STYLE_READ, "r" },
};

enum style action_style(enum action action)
{
	return marks[action].style;
}

static bool has_dots(void)
{
	return screen_has_colour() && screen_has_unicode();
}

struct canvas {
	struct plot plot;
	unsigned across, down; // dots in a character
	unsigned actions;      // that have been drawn
	bool has_both;
};

static void put_character(struct canvas *canvas, struct pen *pen, unsigned row, unsigned column)
{
	static const uint8_t bits[4][2] = { { 0x01, 0x08 }, { 0x02, 0x10 }, { 0x04, 0x20 }, { 0x40, 0x80 } };
	const struct plot *plot = &canvas->plot;
	unsigned dots = 0, actions = 0;
	for (unsigned y = 0; y < canvas->down; y++)
		for (unsigned x = 0; x < canvas->across; x++) {
			unsigned cell =
				plot->cells[(plot->rows - 1 - row * canvas->down - y) * plot->columns +
			                    column * canvas->across + x];
			dots |= cell ? bits[y][x] : 0;
			actions |= cell;
		}
	bool is_both = actions == READ_AND_WRITE;
	canvas->actions |= actions;
	canvas->has_both |= is_both;
	char braille[] = { (char)0xe2, (char)(0xa0 | dots >> 6), (char)(0x80 | (dots & 0x3f)), 0 };
	enum action action = leading_action(actions);
	if (actions)
		pen_repeat(pen, is_both ? STYLE_BOTH : marks[action].style,
		           has_dots() ? braille
		           : is_both  ? "X"
		                      : marks[action].letter,
		           1);
	else
		pen_take(pen, 1);
}

static void draw_cursor(const struct history_pane *pane, struct area area)
{
	for (int row = 0; pane->has_moved && row < area.height; row++) {
		struct pen pen = pen_at(area, row);
		pen_take(&pen, axis_cell(&pane->time, pane->time.cursor, area.width));
		pen_repeat(&pen, STYLE_FAINT, glyph("│", "|"), 1);
	}
}

static struct canvas draw_accesses(const struct history_pane *pane, struct area area)
{
	struct canvas canvas = { .across = has_dots() ? 2 : 1, .down = has_dots() ? 4 : 1 };
	struct plot *plot = &canvas.plot;
	*plot = (struct plot){ { pane->time.begin, axis_end(&pane->time), pane->index.begin,
		                 axis_end(&pane->index) },
		               area.width * canvas.across,
		               area.height * canvas.down,
		               NULL };
	plot->cells = ph_calloc((size_t)plot->columns * plot->rows, sizeof(*plot->cells));
	excerpt_draw(&pane->excerpt, plot);
	draw_cursor(pane, area);
	for (int row = 0; row < area.height; row++) {
		struct pen pen = pen_at(area, row);
		for (int column = 0; column < area.width; column++)
			put_character(&canvas, &pen, row, column);
	}
	free(plot->cells);
	return canvas;
}

static void draw_index_axis(const struct axis *index, struct area area)
{
	for (int row = 0; row < area.height; row++) {
		struct pen pen = pen_at(area, row);
		uint64_t element = !row ? axis_end(index) - 1
		                   : row == area.height - 1
		                           ? index->begin
		                           : axis_item(index, 2 * (area.height - row) - 1, 2 * area.height);
		bool has_label = !row || row == area.height - 1 ||
		                 (row == area.height / 2 && row > 1 && index->length > (uint64_t)area.height);
		pen_figure(&pen, STYLE_FAINT, area.width - 2, has_label ? figure_exact(element).text : "");
		pen_repeat(&pen, STYLE_FAINT, has_label ? glyph("┤", "+") : glyph("│", "|"), 1);
	}
}

static void draw_time_axis(const struct history_pane *pane, struct area area)
{
	const struct axis *time = &pane->time;
	struct pen pen = pen_at(area, 0);
	char *last = ph_format(" %s", figure_exact(axis_end(time)).text);
	char *middle = ph_format(" time: %s%s%s%s ", figure_counted(time->length, "access", "accesses").text,
	                         pane->has_moved ? ", cursor at " : "",
	                         pane->has_moved ? figure_exact(time->cursor).text : "",
	                         pane->reread.is_running    ? ", reading"
	                         : pane->excerpt.is_sampled ? ", sampled"
	                                                    : "");
	if (text_columns(middle) + 2 * text_columns(last) <= area.width) {
		pen_put(&pen, STYLE_FAINT, "%s ", figure_exact(time->begin).text);
		pen_put_last(&pen, STYLE_FAINT, last);
	}
	pen_take(&pen, (pen_room(&pen) - text_columns(middle)) / 2);
	pen_put(&pen, STYLE_FAINT, "%s", middle);
	free(middle);
	free(last);
}

static void put_legend_entry(struct pen *pen, enum style style, const char *letter, const char *name)
{
	char *entry = ph_format(" %s %s ", has_dots() ? "⣿" : letter, name);
	pen_put_last(pen, style, entry);
	free(entry);
}

static void draw_title(const struct object_finding *object, const struct canvas *canvas, struct area area)
{
	struct pen pen = pen_at(area, 0);
	if (canvas->has_both)
		put_legend_entry(&pen, STYLE_BOTH, "X", "both");
	for (int action = ACTION_KINDS; action--;)
		if (canvas->actions & 1U << action)
			put_legend_entry(&pen, marks[action].style, marks[action].letter,
			                 action_name(action));
	area.width = pen_room(&pen);
	pen = pen_begin_rule(area, object->about.name ?: "?");
	const struct source_place *place = &object->about.place;
	pen_put(&pen, STYLE_FAINT, "%s %s%s%s ", storage_name(object->about.storage),
	        object->about.kind == OBJECT_SCALAR ? "variable" : object_kind_name(object->about.kind),
	        place->file ? ", " : "", place->file ? short_place(place).text : "");
	pen_end_rule(&pen);
}

/** With no index to plot, one row says when the accesses came. */
static void draw_strip(const struct history_pane *pane, const struct object_finding *object, struct area area)
{
	struct area title = area_take_top(&area, 1), strip = area_take_top(&area, 1);
	struct canvas canvas = strip.height ? draw_accesses(pane, strip) : (struct canvas){ 0 };
	draw_title(object, &canvas, title);
	draw_time_axis(pane, area_take_top(&area, 1));
	draw_notice(area, "It has no index, so only the times of its accesses are shown.");
}

void history_draw(const struct history_pane *pane, const struct object_finding *object, struct area area)
{
	if (!object_kind_has_index(object->about.kind)) {
		draw_strip(pane, object, area);
		return;
	}
	struct area title = area_take_top(&area, 1), gutter = area;
	gutter.width = ph_min(text_columns(figure_exact(pane->index.high).text) + 3, area.width / 2);
	area.x += gutter.width;
	area.width -= gutter.width;
	draw_time_axis(pane, area_take_bottom(&area, 1));
	draw_phase_bands(pane, object,
	                 area_take_bottom(&area, ph_min(phase_band_count(object), area.height / 3)));
	gutter.height = area.height;
	draw_index_axis(&pane->index, gutter);
	struct canvas canvas = area.height ? draw_accesses(pane, area) : (struct canvas){ 0 };
	draw_title(object, &canvas, title);
}

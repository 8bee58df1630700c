#include "report/text/picture.h"

#include "events/figures.h"

enum {
	PLOT_LINES = TEXT_PICTURE_LINES - 1, // the last is the time axis
	LINE_ROWS = PICTURE_ROWS / PLOT_LINES,
	MARGIN = 9,
	MOST_PANEL_WIDTH = PICTURE_COLUMNS / 4, // half the columns may be unused, and braille takes two each
};

struct panel {
	const struct picture *picture;
	bool write;
	unsigned width;
};

/** Which of `levels` equal parts of a line of text hold something, the lowest in bit 0. */
static unsigned levels_in(uint64_t rows, unsigned line, unsigned levels)
{
	unsigned found = 0;
	for (unsigned row = 0; row < LINE_ROWS; row++)
		found |= (rows >> (line * LINE_ROWS + row) & 1) << (row * levels / LINE_ROWS);
	return found;
}

static void put_braille_cell(struct page *page, const struct panel *panel, unsigned line, unsigned cell,
                             enum ink ink)
{
	static const uint8_t dot_bits[2][4] = { { 0x40, 0x04, 0x02, 0x01 }, { 0x80, 0x20, 0x10, 0x08 } };
	unsigned dots = 0;
	for (unsigned side = 0; side < 2; side++) {
		uint64_t rows =
			picture_slice(panel->picture, panel->write, 2 * cell + side, 2 * panel->width);
		unsigned levels = levels_in(rows, line, 4);
		for (unsigned level = 0; level < 4; level++)
			dots |= (levels >> level & 1) * dot_bits[side][level];
	}
	if (dots)
		page_put(page, ink, "\xe2%c%c", 0xa0 | dots >> 6, 0x80 | (dots & 0x3f)); // U+2800 + dots
	else
		page_tab(page, page->column + 1);
}

static void put_ascii_cell(struct page *page, const struct panel *panel, unsigned line, unsigned cell,
                           enum ink ink)
{
	unsigned levels = levels_in(picture_slice(panel->picture, panel->write, cell, panel->width), line, 3);
	if (levels)
		page_put(page, ink, "%c", " .-+':*#"[levels]);
	else
		page_tab(page, page->column + 1);
}

static void put_panel_line(struct page *page, const struct panel *panel, unsigned line)
{
	page_put(page, INK_FAINT, "%s", page->style.unicode ? "│" : "|");
	for (unsigned cell = 0; cell < panel->width; cell++)
		(page->style.unicode ? put_braille_cell : put_ascii_cell)(
			page, panel, line, cell, panel->write ? INK_WRITE : INK_READ);
}

static void put_time_axis(struct page *page, const struct panel *panel)
{
	bool unicode = page->style.unicode;
	size_t end = page->column + panel->width;
	page_put(page, INK_FAINT, "%s %s ", unicode ? "└─" : "+-", panel->write ? "writes" : "reads");
	while (page->column + strlen(" time ") < end)
		page_put(page, INK_FAINT, "%s", unicode ? "─" : "-");
	page_put(page, INK_FAINT, " time %s", unicode ? "→" : ">");
}

static void put_index_label(struct page *page, const struct object_finding *object, unsigned line)
{
	// Each instance is drawn to its own length, so with several the top has no one index.
	struct figure top =
		object->instances > 1 ? (struct figure){ "last" } : figure_count(object->length - 1);
	const char *label = line == PLOT_LINES - 1 ? top.text : line ? "index" : "0";
	page_tab(page, MARGIN - 1 - strlen(label));
	page_put(page, INK_FAINT, "%s", label);
}

void put_picture(struct page *page, const struct object_finding *object)
{
	unsigned width = ph_min((page->style.width - MARGIN - 4) / 2, MOST_PANEL_WIDTH);
	for (int line = PLOT_LINES - 1; line >= -1; line--) {
		if (line >= 0)
			put_index_label(page, object, line);
		for (int write = 0; write < 2; write++) {
			struct panel panel = { object->picture, write, width };
			page_tab(page, MARGIN + write * (width + 2));
			if (line >= 0)
				put_panel_line(page, &panel, line);
			else
				put_time_axis(page, &panel);
		}
		page_end_line(page);
	}
}

// A process network as a row of boxes, with a dot for each worker.
#include "analysis/plans/words.h"

#include "core/utf8.h"

enum {
	INDENT = 2,
	DEFAULT_WIDTH = 80,
	BOX_LINES = 3,
	ROWS = BOX_LINES + 2,
	ARROW_ROW = 2,
	MOST_DOTS = 8,
	WIDEST_NAME = 12,
	WIDEST_LINE = 26
};

struct pen {
	const char *corners[2][2], *across, *down, *dot, *tip;
};

static const struct pen pens[] = {
	{ { { "+", "+" }, { "+", "+" } }, "-", "|", "o", ">" },
	{ { { "┌", "┐" }, { "└", "┘" } }, "─", "│", "●", ">" },
};

struct box {
	char *lines[BOX_LINES], *arrow;
	size_t inside;
};

struct drawing {
	const struct plan_style *style;
	const struct pen *pen;
	char *rows[ROWS];
	size_t width;
};

const char *stage_name(const struct stage *stage)
{
	return skeleton_name(stage->skeleton) ?: "serial";
}

struct figure stage_workers(const struct stage *stage)
{
	return stage->workers ? figure_counted(stage->workers, "core", "cores")
	                      : (struct figure){ "shares a core" };
}

static void extend(char **text, const char *more, size_t times)
{
	for (; times; times--) {
		char *longer = ph_format("%s%s", *text ?: "", more);
		free(*text);
		*text = longer;
	}
}

char *stage_place(const struct pipeline *pipeline, const struct stage *stage)
{
	if (pipeline->loop_count == 1 && stage->last_line > stage->first_line)
		return ph_format("lines %u-%u", stage->first_line, stage->last_line);
	char *text = ph_format("line%s %u", stage->count > 1 ? "s" : "", stage->first_line);
	for (unsigned at = 1; at < stage->count; at++) {
		char *more = ph_format(", %u", pipeline->loops[stage->first + at]->about.place.line);
		extend(&text, more, 1);
		free(more);
	}
	return text;
}

static char *arrow_of(const struct drawing *drawing, const char *output)
{
	char *printable = utf8_printable(output ?: "", drawing->style->unicode),
	     *name = utf8_shortened(printable, WIDEST_NAME, true);
	char *arrow =
		ph_format("%s%s%s%s", drawing->pen->across, name, drawing->pen->across, drawing->pen->tip);
	free(printable);
	free(name);
	return arrow;
}

static struct box box_of(const struct drawing *drawing, const struct pipeline *pipeline,
                         const struct stage *stage, bool is_last)
{
	char *place = stage_place(pipeline, stage);
	struct figure share = figure_share(
		(uint64_t)(1e6 * stage->seconds / ph_max(pipeline->seconds, 1e-12) + 1), 1000001);
	struct box box = { { ph_format("%s, %s", stage_name(stage), share.text),
		             utf8_shortened(place, WIDEST_LINE, false) },
		           .arrow = is_last ? ph_strdup("") : arrow_of(drawing, stage->output) };
	free(place);
	extend(&box.lines[2], drawing->pen->dot, ph_min(stage->workers, MOST_DOTS));
	extend(&box.lines[2], stage->workers > MOST_DOTS ? ".. " : " ", stage->workers != 0);
	extend(&box.lines[2], stage_workers(stage).text, 1);
	for (unsigned at = 0; at < BOX_LINES; at++)
		box.inside = ph_max(box.inside, utf8_width(box.lines[at]));
	return box;
}

static void draw_box(struct drawing *drawing, const struct box *box)
{
	const struct pen *pen = drawing->pen;
	for (unsigned at = 0; at < ROWS; at++) {
		char **row = &drawing->rows[at];
		bool is_edge = !at || at == ROWS - 1;
		extend(row, " ", drawing->width - utf8_width(*row ?: ""));
		char *inside = is_edge ? NULL
		                       : ph_format(" %s%*s ", box->lines[at - 1],
		                                   (int)(box->inside - utf8_width(box->lines[at - 1])), "");
		extend(row, is_edge ? pen->corners[at != 0][0] : pen->down, 1);
		extend(row, inside ?: pen->across, is_edge ? box->inside + 2 : 1);
		extend(row, is_edge ? pen->corners[at != 0][1] : pen->down, 1);
		extend(row, box->arrow, at == ARROW_ROW);
		free(inside);
	}
	drawing->width = utf8_width(drawing->rows[ARROW_ROW]);
}

static void end_rows(struct drawing *drawing, plan_lines *lines)
{
	for (unsigned at = 0; drawing->width && at < ROWS; at++) {
		plan_lines_add(lines, drawing->style, PLAN_LINE_DRAWING, INDENT, "%s", drawing->rows[at]);
		free(drawing->rows[at]);
		drawing->rows[at] = NULL;
	}
	drawing->width = 0;
}

void network_add_lines(const struct pipeline *pipeline, const struct network *network,
                       const struct plan_style *style, plan_lines *lines)
{
	struct drawing drawing = { .style = style, .pen = &pens[style->unicode] };
	for (unsigned at = 0; at < network->count; at++) {
		struct box box = box_of(&drawing, pipeline, &network->stages[at], at + 1 == network->count);
		if (INDENT + drawing.width + box.inside + strlen("|  |") + utf8_width(box.arrow) >
		    (style->width ?: DEFAULT_WIDTH))
			end_rows(&drawing, lines);
		draw_box(&drawing, &box);
		for (unsigned line = 0; line < BOX_LINES; line++)
			free(box.lines[line]);
		free(box.arrow);
	}
	end_rows(&drawing, lines);
}

#include "report/skeletons.h"
#include "analysis/plans/words.h"

enum { HANGING_INDENT = 3 };

void put_plan(struct page *page, const struct plan *plan)
{
	static const enum ink inks[PLAN_LINE_DRAWING + 1] = { [PLAN_LINE_HEADING] = INK_STRONG,
		                                              [PLAN_LINE_WARNING] = INK_WARNING,
		                                              [PLAN_LINE_NOTE] = INK_FAINT };
	plan_lines lines = { 0 };
	plan_add_lines(plan,
	               &(struct plan_style){ page->style.width, page->style.unicode, .all = page->style.all },
	               &lines);
	page_end_line(page);
	vec_each(line, &lines) {
		page_tab(page, line->indent);
		if (line->kind >= PLAN_LINE_TABLE)
			page_put(page, inks[line->kind], "%s", line->text);
		else
			page_put_wrapped(page, inks[line->kind], line->text,
			                 ph_max(line->indent, HANGING_INDENT), SIZE_MAX);
		page_end_line(page);
	}
	plan_lines_free(&lines);
}

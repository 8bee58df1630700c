#include "cli/view_launches.h"

#include "report/text/launch_wording.h"

enum { MOST_BATCHES = 1000 };

void view_word_launch(const struct launch_findings *launches, size_t index, struct text *out)
{
	static const enum style styles[] = {
		[INK_PLAIN] = STYLE_PLAIN, [INK_STRONG] = STYLE_STRONG, [INK_FAINT] = STYLE_FAINT,
		[INK_READ] = STYLE_READ,   [INK_WRITE] = STYLE_WRITE,   [INK_WARNING] = STYLE_WARNING
	};
	launch_lines lines = { 0 };
	if (index < launches->launches.count)
		word_launch(launches, index, true, &lines);
	else
		word_batches(launches, MOST_BATCHES, &lines);
	vec_each(line, &lines)
		text_add(out, styles[line->ink], "%s", line->text)->indent = line->indent;
	launch_lines_free(&lines);
}

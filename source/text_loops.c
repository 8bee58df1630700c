#include "source/text_loops.h"

static bool covers(text_position begin, text_position end, uint32_t line, uint32_t column)
{
	return column ? begin <= text_at(line, column) && text_at(line, column) <= end
	              : text_line(begin) <= line && line <= text_line(end);
}

const struct text_loop *text_loop_at(const struct text_loops *loops, uint32_t line, uint32_t column)
{
	size_t low = 0, high = loops->loops.count;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (loops->loops.items[middle].begin <= text_at(line, column ?: UINT32_MAX))
			low = middle + 1;
		else
			high = middle;
	}
	for (int at = (int)low - 1; at >= 0; at = loops->loops.items[at].parent) {
		const struct text_loop *loop = &loops->loops.items[at];
		if (covers(loop->begin, loop->end, line, column) &&
		    !(column && covers(loop->start_begin, loop->start_end, line, column)))
			return loop;
	}
	return NULL;
}

bool text_loop_controls(const struct text_loop *loop, uint32_t line, uint32_t column)
{
	return covers(loop->control_begin, loop->control_end, line, column);
}

bool text_line_is_odd(const struct text_loops *loops, uint32_t line)
{
	vec_each(odd, &loops->odd_lines)
		if (*odd >= line)
			return *odd == line;
	return false;
}

void text_loops_free(struct text_loops *loops)
{
	vec_free(&loops->loops);
	vec_free(&loops->odd_lines);
}

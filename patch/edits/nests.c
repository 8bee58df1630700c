#include "patch/edits/nests.h"

static bool begins_line(const byte_buffer *text, uint64_t offset)
{
	return offset <= text->count && (!offset || offset == text->count || text->items[offset - 1] == '\n');
}

bool nest_fits(const struct nest_edit *edit, const byte_buffer *text)
{
	return edit->start < edit->end && begins_line(text, edit->start) && begins_line(text, edit->end);
}

struct insertion nest_insertion(const struct loop_finding *loop, const struct nest_change *nest,
                                const byte_buffer *text)
{
	const char *lines = nest->edit.lines;
	struct loop_finding assuming = *loop;
	assuming.assumption = (char *)nest->assumptions;
	assuming.edits.facts.hazards |= HAZARD_OLD_C; // a loop with no edit of its own lacks that fact
	char *comment = assumption_comment(&assuming);
	int indent = (int)strspn(lines, " \t");
	bool has_returns = memchr(text->items + nest->edit.start, '\r', nest->edit.end - nest->edit.start);
	char *all = !comment ? ph_strdup(lines)
	                     : ph_format("%.*s%s%s%s", indent, lines, comment, has_returns ? "\r\n" : "\n",
	                                 lines);
	free(comment);
	return (struct insertion){ nest->edit.start, all, .is_verbatim = true, nest->edit.end };
}

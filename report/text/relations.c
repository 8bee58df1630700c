#include "report/text/relations.h"

enum { MOST_RELATIONS = 3 };

static char *describe(const file_findings *files, const struct relation *relation)
{
	static const char *const done[ACTION_KINDS] = {
		[ACTION_READ] = "read",
		[ACTION_WRITE] = "written",
		[ACTION_INSERT] = "grown",
		[ACTION_DELETE] = "drained",
	};
	const struct source_place *from = &relation->from_phase->place, *to = &relation->to_phase->place;
	const char *from_done = done[phase_action(relation->from_phase->kind)];
	const char *to_done = done[phase_action(relation->to_phase->kind)];
	if (relation->kind == RELATION_IN_STEP)
		return ph_format("%s is %s in step as %s is %s, at %s:%u", relation->from->about.name ?: "?",
		                 from_done, relation->to->about.name ?: "?", to_done,
		                 file_short_name(files, to->file), to->line);
	return ph_format("%s is %s at %s:%u, then %s once at %s:%u", relation->from->about.name ?: "?",
	                 from_done, file_short_name(files, from->file), from->line, to_done,
	                 file_short_name(files, to->file), to->line);
}

void put_relations(struct page *page, const struct findings *findings, size_t most_lines)
{
	for (size_t at = 0; at < findings->relations.count; at++) {
		// The first also takes a blank line.
		if (!page->style.all && (at == MOST_RELATIONS || page->lines + !at >= most_lines))
			return;
		if (!at)
			page_end_line(page);
		char *text = describe(page->files, &findings->relations.items[at]);
		page_put(page, INK_FAINT, "flow: ");
		page_put_wrapped(page, INK_PLAIN, text, 2, page->style.all ? SIZE_MAX : 1);
		page_end_line(page);
		free(text);
	}
}

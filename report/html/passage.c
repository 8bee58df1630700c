// The text report's own lines, for the page to show: so both have one wording and one rounding.
#include "report/html/parts.h"

static void add_piece(json_t *pieces, const struct page *page, size_t begin, size_t end, enum ink ink)
{
	static const char *const inks[] = {
		[INK_PLAIN] = "",    [INK_STRONG] = "strong", [INK_FAINT] = "note",
		[INK_READ] = "read", [INK_WRITE] = "write",   [INK_WARNING] = "warning"
	};
	if (begin < end)
		json_append(pieces, json_pack("[so]", inks[ink],
		                              json_taken_text(ph_format("%.*s", (int)(end - begin),
		                                                        page->text.items + begin))));
}

json_t *passage_of(struct page *page)
{
	json_t *lines = json_array();
	size_t next = 0;
	for (size_t at = 0; at < page->text.count; at++) {
		size_t end = at + strcspn(page->text.items + at, "\n");
		json_t *pieces = json_array();
		for (; next < page->inked.count && page->inked.items[next].begin < end; next++) {
			const struct inked *inked = &page->inked.items[next];
			add_piece(pieces, page, at, inked->begin, INK_PLAIN);
			add_piece(pieces, page, inked->begin, inked->end, inked->ink);
			at = inked->end;
		}
		add_piece(pieces, page, at, end, INK_PLAIN);
		json_append(lines, pieces);
		at = end;
	}
	page_free(page);
	return lines;
}

json_t *passage_within(struct page *page, size_t *budget)
{
	json_t *all = passage_of(page), *kept = json_array(), *line;
	size_t count = json_array_size(all), at = 0;
	for (; at < count && (line = json_if_affordable(json_incref(json_array_get(all, at)), budget)); at++)
		json_append(kept, line);
	if (at < count)
		json_append(kept, json_pack("[[so]]", "note",
		                            json_taken_text(ph_format("%zu more lines did not fit in this "
		                                                      "page; phtrace report -all has them.",
		                                                      count - at))));
	json_decref(all);
	return kept;
}

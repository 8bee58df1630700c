// report/text/page.h: builds the text report line by line, within its width.
// All text goes through here and is made printable, so nothing of the target's can steer the terminal.
#pragma once

#include "report/report.h"

enum ink { INK_PLAIN, INK_STRONG, INK_FAINT, INK_READ, INK_WRITE, INK_WARNING };

/** Bytes of the text that are not in plain ink. */
struct inked {
	size_t begin, end;
	enum ink ink;
};

struct page {
	struct text_style style;
	const file_findings *files; // or NULL
	VEC(char) text;
	VEC(struct inked) inked;
	size_t column, lines;
	size_t blanks; // owed before the next text; part of `column`
};

struct page page_begin(const struct text_style *style);
/** For another medium, which breaks the lines itself. */
struct page page_begin_unbroken(const struct findings *findings, bool all);
void page_free(struct page *page);
/** Writes and frees the page. */
struct ph_error *page_finish(struct page *page, FILE *out);
/** Adds to the line, shortened to what is left of it. */
__attribute__((format(printf, 3, 4))) void page_put(struct page *page, enum ink ink, const char *format, ...);
/** Adds to the line even beyond the width, and leaves it to the terminal to wrap it. */
__attribute__((format(printf, 3, 4))) void page_put_whole(struct page *page, enum ink ink, const char *format,
                                                          ...);
/** Adds at most `width` columns, dropping the text's end or else its beginning. */
void page_put_within(struct page *page, enum ink ink, const char *text, size_t width, bool keep_end);
/** Breaks between words onto further lines, indented by `indent`. The last of `most_lines` is shortened. */
void page_put_wrapped(struct page *page, enum ink ink, const char *text, size_t indent, size_t most_lines);
void page_put_paragraph(struct page *page, enum ink ink, const char *text);
/** Moves on to `column`, if that lies ahead. */
void page_tab(struct page *page, size_t column);
void page_end_line(struct page *page);
/** With the style `all`, the file has all its folders. The caller frees the text, which may be NULL. */
char *page_place(const struct page *page, const struct source_place *place);

static inline size_t page_room(const struct page *page)
{
	return page->style.width - ph_min(page->column, page->style.width);
}

#include "report/text/page.h"

#include <errno.h>

#include "core/utf8.h"
#include "report/words.h"

static void append(struct page *page, const char *bytes)
{
	size_t size = strlen(bytes);
	vec_reserve(&page->text, page->text.count + size + 1);
	memcpy(page->text.items + page->text.count, bytes, size + 1);
	page->text.count += size;
}

static void put_printable(struct page *page, enum ink ink, const char *text)
{
	static const char *const escapes[] = {
		[INK_STRONG] = "\033[1m", [INK_FAINT] = "\033[2m",    [INK_READ] = "\033[94m",
		[INK_WRITE] = "\033[31m", [INK_WARNING] = "\033[33m",
	};
	if (!*text)
		return;
	for (; page->blanks; page->blanks--)
		append(page, " ");
	bool inked = page->style.colour && ink != INK_PLAIN;
	append(page, inked ? escapes[ink] : "");
	if (ink != INK_PLAIN)
		vec_push(&page->inked,
		         (struct inked){ page->text.count, page->text.count + strlen(text), ink });
	append(page, text);
	append(page, inked ? "\033[0m" : "");
	page->column += utf8_width(text);
}

void page_put_within(struct page *page, enum ink ink, const char *text, size_t width, bool keep_end)
{
	char *printable = utf8_printable(text, page->style.unicode);
	char *fitting = utf8_shortened(printable, ph_min(width, page_room(page)), keep_end);
	put_printable(page, ink, fitting);
	free(fitting);
	free(printable);
}

void page_put(struct page *page, enum ink ink, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *text = ph_vformat(format, args);
	va_end(args);
	page_put_within(page, ink, text, SIZE_MAX, false);
	free(text);
}

void page_put_whole(struct page *page, enum ink ink, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *text = ph_vformat(format, args), *printable = utf8_printable(text, page->style.unicode);
	va_end(args);
	put_printable(page, ink, printable);
	free(printable);
	free(text);
}

/** The bytes of `text` to put on a line that it overflows. */
static size_t break_before(const char *text, size_t fitting)
{
	const char *space = memrchr(text, ' ', fitting + 1);
	return space ? (size_t)(space - text) : fitting;
}

void page_put_wrapped(struct page *page, enum ink ink, const char *text, size_t indent, size_t most_lines)
{
	char *printable = utf8_printable(text, page->style.unicode);
	const char *rest = printable;
	for (; most_lines > 1; most_lines--) {
		size_t fitting = utf8_prefix(rest, page_room(page));
		if (!rest[fitting])
			break;
		size_t size = break_before(rest, fitting);
		page_put(page, ink, "%.*s", (int)size, rest);
		rest += size + strspn(rest + size, " ");
		page_end_line(page);
		page_tab(page, indent);
	}
	page_put_within(page, ink, rest, SIZE_MAX, false);
	free(printable);
}

void page_tab(struct page *page, size_t column)
{
	if (column <= page->column)
		return;
	page->blanks += column - page->column;
	page->column = column;
}

void page_end_line(struct page *page)
{
	append(page, "\n");
	page->lines += 1 + (ph_max(page->column, 1) - 1) / page->style.width;
	page->column = page->blanks = 0;
}

void page_put_paragraph(struct page *page, enum ink ink, const char *text)
{
	page_put_wrapped(page, ink, text, 0, SIZE_MAX);
	page_end_line(page);
}

struct page page_begin(const struct text_style *style)
{
	enum { DEFAULT_WIDTH = 80, LEAST_WIDTH = 60, MOST_WIDTH = 160 };
	struct page page = { .style = *style };
	page.style.width =
		style->width ? ph_min(ph_max(style->width, LEAST_WIDTH), MOST_WIDTH) : DEFAULT_WIDTH;
	return page;
}

struct page page_begin_unbroken(const struct findings *findings, bool all)
{
	enum { WIDTH = 2000 };
	return (struct page){ .style = { WIDTH, .unicode = true, .all = all },
		              .files = &findings->profile.files };
}

char *page_place(const struct page *page, const struct source_place *place)
{
	return page->style.all ? figure_place(place) : short_place_words(page->files, place);
}

void page_free(struct page *page)
{
	vec_free(&page->text);
	vec_free(&page->inked);
}

struct ph_error *page_finish(struct page *page, FILE *out)
{
	bool failed = fwrite(page->text.items, 1, page->text.count, out) != page->text.count || fflush(out);
	struct ph_error *err = failed ? ph_error_os(errno, "cannot write the report") : NULL;
	page_free(page);
	return err;
}

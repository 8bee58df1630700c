#include "core/utf8.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>

#include "core/memory.h"

enum { INVALID_BYTE = -1 };

struct code_range {
	int32_t first, last;
};

static locale_t unicode_locale;

static void open_locale(void)
{
	unicode_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/** The user's own locale need not be a UTF-8 one. Returns what to give uselocale afterwards. */
static locale_t use_unicode(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, open_locale);
	return uselocale(unicode_locale);
}

/** Reads one character and moves `*text` past it. */
static int32_t next_character(const char **text)
{
	enum { LONGEST = 4, LAST_CODE = 0x10ffff };
	if ((signed char)**text > 0)
		return *(*text)++;
	wchar_t code;
	locale_t before = use_unicode();
	size_t size = mbrtowc(&code, *text, strnlen(*text, LONGEST), &(mbstate_t){ 0 });
	uselocale(before);
	bool is_valid = size <= LONGEST && code <= LAST_CODE;
	*text += is_valid ? size : 1;
	return is_valid ? code : INVALID_BYTE;
}

static bool is_among(int32_t code, const struct code_range *ranges, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (code >= ranges[i].first && code <= ranges[i].last)
			return true;
	return false;
}

static bool is_valid(int32_t code)
{
	return code != INVALID_BYTE;
}

static bool is_printable_ascii(int32_t code)
{
	return code >= ' ' && code <= '~';
}

static bool is_printable(int32_t code)
{
	static const struct code_range unseen[] = {
		{ INVALID_BYTE, 0x1f }, { 0x7f, 0x9f },     { 0x61c, 0x61c },   { 0x200b, 0x200f },
		{ 0x2028, 0x202e },     { 0x2060, 0x206f }, { 0xfeff, 0xfeff }, { 0xe0000, 0xe007f },
	};
	return !is_among(code, unseen, ARRAY_LENGTH(unseen));
}

static size_t width_of(int32_t code)
{
	locale_t before = use_unicode();
	int width = wcwidth(code);
	uselocale(before);
	return width < 0 ? 1 : width;
}

static char *filtered(const char *text, bool (*keeps)(int32_t), const char *replacement)
{
	char *result = ph_calloc(strlen(text) + 1, strlen(replacement)), *end = result;
	while (*text) {
		const char *begin = text;
		if (is_printable_ascii(*text)) {
			*end++ = *text++;
			continue;
		}
		end = keeps(next_character(&text)) ? mempcpy(end, begin, text - begin)
		                                   : stpcpy(end, replacement);
	}
	return result;
}

char *utf8_repaired(const char *text)
{
	return filtered(text, is_valid, "\xef\xbf\xbd");
}

char *utf8_printable(const char *text, bool unicode)
{
	return filtered(text, unicode ? is_printable : is_printable_ascii, "?");
}

size_t utf8_width(const char *text)
{
	size_t width = 0;
	while (*text)
		width += width_of(next_character(&text));
	return width;
}

size_t utf8_prefix(const char *text, size_t width)
{
	const char *end = text;
	for (const char *next = text; *next; end = next) {
		size_t needs = width_of(next_character(&next));
		if (needs > width)
			break;
		width -= needs;
	}
	return end - text;
}

char *utf8_shortened(const char *text, size_t width, bool keep_end)
{
	static const char dots[] = "...";
	size_t has = utf8_width(text);
	if (has <= width)
		return ph_strdup(text);
	if (width < sizeof(dots))
		return ph_format("%.*s", (int)width, dots);
	width -= strlen(dots);
	if (!keep_end)
		return ph_format("%.*s%s", (int)utf8_prefix(text, width), text, dots);
	while (has > width)
		has -= width_of(next_character(&text));
	return ph_format("%s%s", dots, text);
}

size_t utf8_mark_size(const char *text, size_t size)
{
	static const char mark[] = "\xef\xbb\xbf";
	return size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

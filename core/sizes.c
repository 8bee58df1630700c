#include "core/sizes.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "core/memory.h"
#include "core/text.h"

static const char *after_blanks(const char *text)
{
	return text + strspn(text, " \t\r\n");
}

unsigned size_unit_take(const char **text)
{
	static const char units[] = "KMGT";
	const char *at = after_blanks(*text), *unit = *at ? strchr(units, toupper((unsigned char)*at)) : NULL;
	if (!unit)
		return 0;
	at++;
	*text = at + (strncasecmp(at, "iB", 2) == 0 ? 2 : *at == 'B' || *at == 'b');
	return 10 * (unit - units + 1);
}

/** Returns the rest of the text, or NULL. */
static const char *take_size(const char *text, uint64_t most, uint64_t *ret)
{
	// With a leading zero, 1,024 would pass for two sizes.
	if (!isdigit((unsigned char)text[0]) || (text[0] == '0' && isdigit((unsigned char)text[1])))
		return NULL;
	errno = 0;
	uint64_t number = strtoull(text, NULL, 10);
	text += strspn(text, "0123456789");
	unsigned shift = size_unit_take(&text);
	*ret = number << shift;
	return errno || number > most >> shift ? NULL : after_blanks(text);
}

static const char *after_separator(const char *text)
{
	static const char *const separators[] = { ",", "x", "X", "*", "×" };
	for (size_t at = 0; at < ARRAY_LENGTH(separators); at++)
		if (starts_with(text, separators[at]))
			return text + strlen(separators[at]);
	return NULL;
}

size_t sizes_parse(const char *text, uint64_t most, uint64_t *ret, size_t room)
{
	for (size_t count = 0; text && count < room; text = after_separator(text)) {
		if (!(text = take_size(after_blanks(text), most, &ret[count++])))
			break;
		if (!*text)
			return count;
	}
	return 0;
}

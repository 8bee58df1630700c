// Lines and columns of a file's text.
#include <ctype.h>

#include "source/nests/nest.h"

size_t line_begin_at(struct text text, size_t at)
{
	while (at && text.bytes[at - 1] != '\n')
		at--;
	return at;
}

size_t line_stop_at(struct text text, size_t at)
{
	while (at < text.size && text.bytes[at] != '\n')
		at++;
	return at - (at && text.bytes[at - 1] == '\r');
}

int column_at(struct text text, size_t at)
{
	int column = 0;
	for (size_t from = line_begin_at(text, at); from < at; from++)
		column += text.bytes[from] == '\t' ? TAB_COLUMNS - column % TAB_COLUMNS : 1;
	return column;
}

size_t line_code_at(struct text text, size_t at)
{
	for (at = line_begin_at(text, at); at < text.size && isblank((unsigned char)text.bytes[at]);)
		at++;
	return at;
}

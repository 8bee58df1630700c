// The kinds of edit, and what they share.
#include "patch/edits/edits.h"

#include <ctype.h>
#include <strings.h>

#include "core/utf8.h"
#include "patch/edits/order.h"

static bool has_tasks(const struct loop_finding *loop)
{
	return loop->recursion && loop_edit(loop)->is_possible;
}

static bool is_filter(const struct loop_finding *loop)
{
	return loop->farm.packet_pragma && !loop->about.is_fortran;
}

static bool is_ordered(const struct loop_finding *loop)
{
	return loop->farm.is_ordered;
}

static bool is_fortran(const struct loop_finding *loop)
{
	return loop->about.is_fortran && (loop->pragma || loop_edit(loop)->is_possible);
}

static bool is_plain(const struct loop_finding *loop)
{
	return loop->pragma && !loop->farm.goes_down;
}

static bool is_rewritten(const struct loop_finding *loop)
{
	return loop_edit(loop)->is_possible;
}

static const char *edit_plain(const struct edit_site *site, struct insertion *ret)
{
	*ret = (struct insertion){ .offset = site->loop->source->offset,
		                   .comment = assumption_comment(site->loop),
		                   .line = ph_strdup(site->loop->pragma) };
	return NULL;
}

// A filter that was safe for this input may not be for the next, so it comes first.
static const struct edit_maker kinds[] = {
	{ has_tasks, edit_tasks },    { is_filter, edit_filter }, { is_ordered, edit_ordering },
	{ is_fortran, edit_fortran }, { is_plain, edit_plain },   { is_rewritten, edit_rewrite },
};

const struct edit_maker *edit_maker_of(const struct loop_finding *loop)
{
	for (size_t at = 0; at < ARRAY_LENGTH(kinds); at++)
		if (kinds[at].suits(loop))
			return &kinds[at];
	return NULL;
}

// Nothing in it may end the comment, open another, or join the next line to it.
char *comment_for(const struct loop_finding *loop, const char *sentence)
{
	char *text = utf8_printable(sentence, true), *comment;
	for (char *at = text; *at; at++)
		if (iscntrl((unsigned char)*at) || *at == '\\' ||
		    (*at == '/' && (at[1] == '*' || (at > text && strchr("*?", at[-1])))))
			*at = ' ';
	if (loop->about.is_fortran)
		comment = ph_format("! %s", text);
	else
		comment = ph_format(loop->edits.facts.hazards & HAZARD_OLD_C ? "/* %s */" : "// %s", text);
	free(text);
	return comment;
}

char *assumption_comment(const struct loop_finding *loop)
{
	if (!loop->assumption)
		return NULL;
	char *sentence = ph_format("Assumes, as in the traced run, that %s.", loop->assumption),
	     *comment = comment_for(loop, sentence);
	free(sentence);
	return comment;
}

static bool is_in_word(const byte_buffer *text, size_t at)
{
	return at < text->count && (isalnum(text->items[at]) || text->items[at] == '_');
}

bool file_has_word(const byte_buffer *text, const char *word)
{
	size_t length = strlen(word);
	for (size_t at = 0; at + length <= text->count; at++)
		if (tolower(text->items[at]) == tolower((unsigned char)*word) && !is_in_word(text, at - 1) &&
		    strncasecmp((const char *)text->items + at, word, length) == 0 &&
		    !is_in_word(text, at + length))
			return true;
	return false;
}

#include "patch/edits/rewriter.h"

#include <ctype.h>

#include "core/words.h"

enum { MOST_INDENTED_LINES = 30 };

static const char *text_at(const struct rewriter *rewriter, size_t at)
{
	return (const char *)rewriter->site->text->items + at;
}

static bool holds(const struct rewriter *rewriter, size_t begin, size_t end, const char *word)
{
	return memmem(text_at(rewriter, begin), end - begin, word, strlen(word));
}

static size_t skip_blanks(const struct rewriter *rewriter, size_t at)
{
	return skip_all(rewriter->site->text, at, " \t");
}

// Before its line end.
static size_t text_end(const struct rewriter *rewriter, size_t at)
{
	size_t end = line_end(rewriter->site->text, at);
	while (end > at && strchr("\r\n", *text_at(rewriter, end - 1)))
		end--;
	return end;
}

size_t rewriter_after_comment(const struct rewriter *rewriter, size_t at)
{
	size_t next = skip_blanks(rewriter, at), end = text_end(rewriter, at);
	if (next + 2 > end)
		return next >= end ? end : at;
	const char *rest = text_at(rewriter, next), *close = memmem(rest + 2, end - next - 2, "*/", 2);
	bool is_closed = close && skip_blanks(rewriter, close + 2 - text_at(rewriter, 0)) >= end;
	return rest[0] == '/' && (rest[1] == '/' || (rest[1] == '*' && is_closed)) ? end : at;
}

static bool opens_line(const struct rewriter *rewriter, size_t at)
{
	return skip_blanks(rewriter, line_start(rewriter->site->text, at)) == at;
}

const char *rewriter_format(struct rewriter *rewriter, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = ph_vformat(format, arguments);
	va_end(arguments);
	return *vec_push(&rewriter->texts, text);
}

const char *rewriter_text(struct rewriter *rewriter, struct text_range range)
{
	return rewriter_format(rewriter, "%.*s", (int)(range.end - range.begin),
	                       text_at(rewriter, range.begin));
}

// What the first deeper line adds, or else what the loop's own line adds to an earlier one.
static const char *find_unit(struct rewriter *rewriter)
{
	const byte_buffer *text = rewriter->site->text;
	size_t own = strlen(rewriter->indent);
	for (size_t at = rewriter->start; at < rewriter->end; at = line_end(text, at)) {
		size_t code = skip_blanks(rewriter, at);
		if (code > at + own && code < text_end(rewriter, at) &&
		    memcmp(text_at(rewriter, at), rewriter->indent, own) == 0)
			return rewriter_text(rewriter, (struct text_range){ at + own, code });
	}
	for (size_t at = rewriter->start; own && at;) {
		at = line_start(text, at - 1);
		size_t code = skip_blanks(rewriter, at);
		if (code < at + own && code < text_end(rewriter, at) && *text_at(rewriter, code) != '#' &&
		    memcmp(text_at(rewriter, at), rewriter->indent, code - at) == 0)
			return rewriter->indent + (code - at);
	}
	return "    ";
}

static bool is_within(struct text_range inner, struct text_range outer)
{
	return inner.begin >= outer.begin && inner.end <= outer.end;
}

static bool facts_fit(const struct edit_site *site)
{
	const struct edit_facts *facts = &site->loop->edits.facts;
	bool fits = facts->whole.begin == site->loop->source->offset &&
	            facts->whole.end <= site->text->count && facts->header_end > facts->whole.begin &&
	            facts->header_end <= facts->body.begin && facts->body.begin < facts->body.end &&
	            facts->body.end == facts->whole.end &&
	            (!facts->folding.end || is_within(facts->folding, facts->body));
	vec_each(object, &facts->objects) {
		vec_each(mention, &object->mentions)
			fits &= is_within(*mention, facts->whole);
		vec_each(term, &object->terms)
			fits &= is_within(term->statement, facts->body);
		vec_each(fold, &object->scatter.folds)
			fits &= is_within((struct text_range){ fold->target.begin, fold->value.end },
			                  facts->body);
	}
	return fits;
}

void rewriter_open_lines(struct rewriter *rewriter, const struct edit_site *site, size_t start, size_t end)
{
	*rewriter = (struct rewriter){ .site = site,
		                       .facts = &site->loop->edits.facts,
		                       .start = start,
		                       .end = end,
		                       .newline = newline_of(site->text, start) };
	if (!(rewriter->out = open_memstream(&rewriter->lines, &rewriter->size)))
		ph_out_of_memory();
}

const char *rewriter_open(struct rewriter *rewriter, const struct edit_site *site)
{
	const struct edit_facts *facts = &site->loop->edits.facts;
	if (!facts_fit(site))
		return "the trace does not fit its text";
	size_t start = line_start(site->text, facts->whole.begin),
	       end = line_end(site->text, facts->whole.end - 1),
	       from = start - ph_min(start, strlen("\\\r\n"));
	rewriter->site = site;
	if (holds(rewriter, from, end, "R\"") || holds(rewriter, from, end, "\\\n") ||
	    holds(rewriter, from, end, "\\\r") || memchr(text_at(rewriter, from), 0, end - from))
		return "it needs a rewrite, and holds a raw string or a continued line";
	rewriter_open_lines(rewriter, site, start, end);
	size_t code = skip_blanks(rewriter, rewriter->start);
	rewriter->indent = rewriter_text(rewriter, (struct text_range){ rewriter->start, code });
	rewriter->unit = find_unit(rewriter);
	return NULL;
}

const char *rewriter_begin(struct rewriter *rewriter, const struct edit_site *site)
{
	const char *why_not = rewriter_open(rewriter, site);
	if (why_not)
		return why_not;
	const struct edit_facts *facts = rewriter->facts;
	size_t code = skip_blanks(rewriter, rewriter->start), before = facts->whole.begin;
	rewriter->comment_end = rewriter_after_comment(rewriter, facts->whole.end);
	rewriter->has_lone_braces =
		*text_at(rewriter, facts->body.begin) == '{' && opens_line(rewriter, facts->body.begin);
	while (before > code && isblank((unsigned char)*text_at(rewriter, before - 1)))
		before--;
	if (before > code)
		put_line(rewriter, "%s", rewriter_text(rewriter, (struct text_range){ code, before }));
	return NULL;
}

struct insertion rewriter_finish(struct rewriter *rewriter)
{
	size_t end = text_end(rewriter, rewriter->facts->whole.end);
	if (rewriter->comment_end < end)
		put_line(rewriter, "%s",
		         rewriter_text(
				 rewriter,
				 (struct text_range){ skip_blanks(rewriter, rewriter->comment_end), end }));
	fwrite(text_at(rewriter, end), 1, rewriter->end - end, rewriter->out);
	return rewriter_close(rewriter);
}

struct insertion rewriter_close(struct rewriter *rewriter)
{
	if (fclose(rewriter->out) != 0)
		ph_out_of_memory();
	vec_each(text, &rewriter->texts)
		free(*text);
	vec_free(&rewriter->texts);
	vec_free(&rewriter->names);
	vec_free(&rewriter->changes);
	return (struct insertion){
		.offset = rewriter->start, .line = rewriter->lines, .is_verbatim = true, .end = rewriter->end
	};
}

const char *rewriter_name(struct rewriter *rewriter, const char *base, const char *suffix)
{
	char *stem = (char *)rewriter_format(rewriter, "%s_%s", base, suffix), *end = stem;
	for (const char *at = stem; *at; at++)
		if (isalnum((unsigned char)*at))
			*end++ = *at;
		else if (end > stem && end[-1] != '_')
			*end++ = '_';
	*(end - (end > stem && end[-1] == '_')) = 0;
	const char *name = stem;
	for (unsigned number = 2;
	     vec_has_text(&rewriter->names, name) || vec_has_text(rewriter->site->names, name) ||
	     file_has_word(rewriter->site->text, name);
	     number++)
		name = rewriter_format(rewriter, "%s%u", stem, number);
	return *vec_push(&rewriter->names, (char *)name);
}

void rewriter_keep_names(struct rewriter *rewriter)
{
	vec_each(name, &rewriter->names)
		vec_push(rewriter->site->names, ph_strdup(*name));
}

void rewriter_change(struct rewriter *rewriter, struct text_range range, const char *text)
{
	size_t at = 0;
	// What is inserted at a place comes before what replaces the text there.
	while (at < rewriter->changes.count && rewriter->changes.items[at].range.begin <= range.begin &&
	       (rewriter->changes.items[at].range.end <= range.end ||
	        rewriter->changes.items[at].range.begin < range.begin))
		at++;
	vec_insert(&rewriter->changes, at, (struct change){ range, text });
}

static void put_units(const struct rewriter *rewriter, unsigned count)
{
	while (count--)
		fputs(rewriter->unit, rewriter->out);
}

static void put_at_depth(struct rewriter *rewriter, unsigned depth, const char *format, va_list arguments)
{
	char *line = ph_vformat(format, arguments);
	fprintf(rewriter->out, "%s%s", ftell(rewriter->out) ? rewriter->newline : "", rewriter->indent);
	put_units(rewriter, depth);
	fputs(line, rewriter->out);
	free(line);
}

void put_line(struct rewriter *rewriter, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	put_at_depth(rewriter, rewriter->depth, format, arguments);
	va_end(arguments);
}

void put_inner_line(struct rewriter *rewriter, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	put_at_depth(rewriter, rewriter->depth + 1, format, arguments);
	va_end(arguments);
}

void put_comment(struct rewriter *rewriter, const char *sentence)
{
	char *comment = comment_for(rewriter->site->loop, sentence);
	put_line(rewriter, "%s", comment);
	free(comment);
}

void open_block(struct rewriter *rewriter, bool is_bare)
{
	if (is_bare || rewriter->has_lone_braces)
		put_line(rewriter, "{");
	else
		fputs(" {", rewriter->out);
	rewriter->depth++;
}

void open_block_around(struct rewriter *rewriter)
{
	size_t own = strlen(rewriter->indent), unit = strlen(rewriter->unit);
	rewriter->is_outdented = rewriter->facts->hazards & HAZARD_LONE_STATEMENT && own >= unit &&
	                         opens_line(rewriter, rewriter->facts->whole.begin);
	if (rewriter->is_outdented)
		rewriter->indent = rewriter_format(rewriter, "%.*s", (int)(own - unit), rewriter->indent);
	open_block(rewriter, true);
}

bool rewriter_keep_indentation(struct rewriter *rewriter)
{
	const struct loop_record *about = &rewriter->site->loop->about;
	bool keeps = about->last_line > about->place.line + MOST_INDENTED_LINES &&
	             rewriter->depth > rewriter->is_outdented;
	rewriter->depth -= keeps;
	return keeps;
}

void close_block(struct rewriter *rewriter)
{
	rewriter->depth--;
	put_line(rewriter, "}");
}

// Each line that it begins goes deeper by `shift`. A directive at the margin stays there.
static void put_shifted(const struct rewriter *rewriter, const char *at, const char *end, unsigned shift)
{
	for (; at < end; at++) {
		fputc(*at, rewriter->out);
		if (*at == '\n' && !(at + 1 < end && strchr("\r\n#", at[1])))
			put_units(rewriter, shift);
	}
}

static void copy(const struct rewriter *rewriter, size_t at, size_t end, unsigned shift)
{
	vec_each(change, &rewriter->changes) {
		// What is inserted where the body begins goes with the text that follows.
		bool is_of_next = change->range.begin == end && end - rewriter->facts->body.begin <= 1;
		if (change->range.begin < at || change->range.end > end || is_of_next)
			continue;
		put_shifted(rewriter, text_at(rewriter, at), text_at(rewriter, change->range.begin), shift);
		put_shifted(rewriter, change->text, change->text + strlen(change->text), shift);
		at = change->range.end;
	}
	put_shifted(rewriter, text_at(rewriter, at), text_at(rewriter, end), shift);
}

void put_loop(struct rewriter *rewriter)
{
	put_line(rewriter, "%s", "");
	copy(rewriter, rewriter->facts->whole.begin, rewriter->comment_end,
	     rewriter->depth - rewriter->is_outdented);
}

void put_header(struct rewriter *rewriter)
{
	put_line(rewriter, "%s", "");
	copy(rewriter, rewriter->facts->whole.begin, rewriter->facts->header_end,
	     rewriter->depth - rewriter->is_outdented);
}

void put_body(struct rewriter *rewriter, const char *prologue)
{
	const struct edit_facts *facts = rewriter->facts;
	unsigned shift = rewriter->depth - rewriter->is_outdented;
	bool is_block = *text_at(rewriter, facts->body.begin) == '{';
	bool must_open_block = facts->hazards & HAZARD_OLD_C && facts->hazards & HAZARD_BODY_DECLARES;
	bool adds_braces = *prologue && (!is_block || must_open_block);
	size_t at = *prologue && !adds_braces ? facts->body.begin + 1 : facts->header_end,
	       rest = rewriter_after_comment(rewriter, at);
	copy(rewriter, facts->header_end, at, shift);
	fputs(adds_braces ? " {" : "", rewriter->out);
	copy(rewriter, at, rest, shift);
	if (*prologue)
		put_inner_line(rewriter, "%s", prologue);
	if (*prologue && rest < text_end(rewriter, rest)) {
		put_inner_line(rewriter, "%s", "");
		rest = skip_blanks(rewriter, rest);
	}
	copy(rewriter, rest, rewriter->comment_end, shift + (adds_braces && is_block));
	if (adds_braces)
		put_line(rewriter, "}");
}

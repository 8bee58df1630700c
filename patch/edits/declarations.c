#include "patch/edits/declarations.h"

#include <ctype.h>

#include "analysis/verdicts/order.h"
#include "core/text.h"
#include "patch/edits/tallies.h"

typedef VEC(const struct copy_facts *) copy_list;

// What has the variables and the facts of its edit.
static const struct loop_finding *judged(const struct loop_finding *loop)
{
	return loop->farm.is_ordered ? &loop->ordering->rest : loop;
}

static const struct copy_facts *thread_private(const struct handled *handled)
{
	return handled->copy && handled->copy->flags & COPY_IS_THREAD_PRIVATE ? handled->copy : NULL;
}

// A COMMON block is threadprivate as a whole.
static const char *unit_of(const struct copy_facts *copy)
{
	return copy->home && *copy->home == '/' ? copy->home : copy->name;
}

static bool has_own(const struct loop_finding *loop, const char *name)
{
	vec_each(handled, &loop_edit(loop)->variables)
		if (thread_private(handled) && strcmp(unit_of(handled->copy), name) == 0)
			return true;
	return false;
}

const char *thread_private_conflict(const struct loop_finding *loop, const struct loop_finding *other)
{
	loop = judged(loop), other = judged(other);
	const char *statics = other->edits.facts.texts[TEXT_STATICS], *conflict = NULL;
	vec_each(handled, &loop_edit(loop)->variables) {
		if (!thread_private(handled) ||
		    (loop_edit(other)->is_possible && has_own(other, unit_of(handled->copy))))
			continue;
		char *word = ph_format(" %s ", unit_of(handled->copy));
		conflict = !statics || strstr(statics, word) ? handled->copy->name : conflict;
		free(word);
	}
	return conflict;
}

bool declarations_fit(const struct loop_finding *loop, const byte_buffer *text)
{
	loop = judged(loop);
	struct text_range whole = loop->edits.facts.whole;
	vec_each(handled, &loop_edit(loop)->variables) {
		vec_each(begin, &handled->object->atomics)
			if (*begin >= text->count)
				return false;
		uint64_t end = thread_private(handled) ? handled->copy->declaration_end : 0;
		if (thread_private(handled) && !handled->copy->home &&
		    (!end || end >= text->count || text->items[end - 1] != '\n' ||
		     (end > whole.begin && end <= line_end(text, ph_min(whole.end, text->count - 1)))))
			return false;
	}
	return true;
}

static int by_place(const void *left, const void *right)
{
	const struct copy_facts *a = *(const struct copy_facts *const *)left,
				*b = *(const struct copy_facts *const *)right;
	return (a->declaration_end > b->declaration_end) - (a->declaration_end < b->declaration_end)
	               ?: strcmp(a->name, b->name);
}

static char *directive_line(const byte_buffer *text, size_t declaration, const char *names)
{
	size_t start = line_start(text, declaration);
	return ph_format("%.*s#pragma omp threadprivate(%s)%s", (int)(skip_all(text, start, " \t") - start),
	                 text->items + start, names, newline_of(text, declaration));
}

// gcc cannot link a threadprivate variable whose first value is worked out when the program starts.
static struct insertion split_declaration(const byte_buffer *text, const struct copy_facts *copy)
{
	size_t start = line_start(text, copy->initialiser), head = copy->initialiser;
	while (head > start && isblank(text->items[head - 1]))
		head--;
	char *directive = directive_line(text, start, copy->name),
	     *holder = ph_format("%s_block", copy->name);
	for (unsigned number = 2; file_has_word(text, holder); number++) {
		free(holder);
		holder = ph_format("%s_block%u", copy->name, number);
	}
	const char *bytes = (const char *)text->items, *newline = newline_of(text, start);
	char *lines = ph_format("%.*s;%s%s%.*sstatic void *const %s = %s%.*s", (int)(head - start),
	                        bytes + start, newline, directive, (int)strcspn(directive, "#"), directive,
	                        holder, copy->name, (int)(copy->declaration_end - head), bytes + head);
	free(directive);
	free(holder);
	return (struct insertion){
		.offset = start, .line = lines, .is_verbatim = true, .end = copy->declaration_end
	};
}

// Takes over `line`.
static struct insertion line_after(const byte_buffer *text, size_t at, char *line)
{
	size_t start = line_start(text, at), end = line_end(text, at);
	char *lines = ph_format("%.*s%s", (int)(end - start), text->items + start, line);
	free(line);
	return (struct insertion){ .offset = start, .line = lines, .is_verbatim = true, .end = end };
}

static void add_directives(insertion_list *insertions, const byte_buffer *text, copy_list *copies)
{
	char *names = NULL;
	vec_sort(copies, by_place);
	vec_each(each, copies) {
		const struct copy_facts *copy = *each, *next = each == &vec_last(copies) ? NULL : each[1];
		if (next && !by_place(each, each + 1))
			continue;
		char *more = ph_format("%s%s%s", names ?: "", names ? ", " : "", copy->name);
		free(names);
		names = more;
		if (next && next->declaration_end == copy->declaration_end)
			continue;
		vec_push(insertions,
		         copy->initialiser
		                 ? split_declaration(text, copy)
		                 : line_after(text, copy->declaration_end - 1,
		                              directive_line(text, copy->declaration_end - 1, names)));
		free(names);
		names = NULL;
	}
}

// The first #include that no condition holds, since macros before it may select features. 0 if there is none.
static size_t place_for_header(const byte_buffer *text, size_t limit)
{
	int depth = 0;
	for (size_t at = 0; at < limit; at = line_end(text, at)) {
		size_t sign = skip_all(text, at, " \t\xef\xbb\xbf"), word = skip_all(text, sign + 1, " \t");
		if (word + strlen("include") >= text->count || text->items[sign] != '#')
			continue;
		const char *directive = (const char *)text->items + word;
		depth += starts_with(directive, "if") - starts_with(directive, "endif");
		if (!depth && starts_with(directive, "include"))
			return at;
	}
	return 0;
}

static void add_atomics(insertion_list *insertions, const struct loop_finding *loop,
                        const struct handled *handled)
{
	struct text_range body = loop->edits.facts.body;
	vec_each(begin, &handled->object->atomics) {
		bool is_wanted =
			handled->handling == HANDLING_ATOMIC && (*begin < body.begin || *begin >= body.end);
		vec_each(known, insertions)
			is_wanted &= known->offset != *begin;
		if (is_wanted)
			vec_push(insertions, (struct insertion){ .offset = *begin,
			                                         .line = ph_strdup("#pragma omp atomic") });
	}
}

static void add_tallies(insertion_list *insertions, const byte_buffer *text, const tally_list *tallies)
{
	size_t place = place_for_tallies(tallies, text);
	char *functions = tally_functions(tallies, text, place);
	struct insertion *header = insertions->count ? &vec_last(insertions) : NULL;
	if (place && !(header && header->end == place)) {
		vec_push(insertions, line_after(text, place - 1, functions));
		return;
	}
	// They join the header's insertion, or come first of all but a byte-order mark.
	if (!header || header->end != (place ?: line_end(text, 0)))
		header = vec_push(insertions, line_after(text, 0, ph_strdup("")));
	int at = place ? (int)strlen(header->line) : (int)skip_all(text, 0, "\xef\xbb\xbf");
	char *both =
		ph_format("%.*s%s%s%s", at, header->line, functions + (place ? 0 : strspn(functions, "\r\n")),
	                  place ? "" : newline_of(text, 0), header->line + at);
	free(header->line);
	free(functions);
	header->line = both;
}

insertion_list declarations_for(const loop_list *loops, const byte_buffer *text)
{
	static const char header[] = "#include <malloc.h>";
	insertion_list insertions = { 0 };
	copy_list copies = { 0 };
	tally_list tallies = { 0 };
	size_t first_user = SIZE_MAX;
	vec_each(loop, loops)
		vec_each(handled, &loop_edit(judged(*loop))->variables) {
			if (thread_private(handled) && !handled->copy->home)
				vec_push(&copies, handled->copy);
			add_atomics(&insertions, judged(*loop), handled);
			if (handled->handling == HANDLING_WINDOW || handled->handling == HANDLING_LOG)
				vec_push(&tallies, (struct tally){ judged(*loop), handled });
			if (handled->handling == HANDLING_BLOCK && !handled->copy->size)
				first_user = ph_min(first_user, (*loop)->source->offset);
		}
	if (first_user != SIZE_MAX && !memmem(text->items, first_user, header, strlen(header)))
		vec_push(&insertions, line_after(text, place_for_header(text, first_user),
		                                 ph_format("%s%s", header, newline_of(text, 0))));
	if (tallies.count)
		add_tallies(&insertions, text, &tallies);
	add_directives(&insertions, text, &copies);
	vec_free(&tallies);
	vec_free(&copies);
	return insertions;
}

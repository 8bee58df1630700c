// Folds into numbers whose extent, or whose count in an iteration, the text does not give. They go through a
// small function that the patch adds to the file, and its buffer grows as they come.
#include "patch/edits/tallies.h"

#include <ctype.h>

#include "core/text.h"
#include "patch/edits/handlers.h"
#include "source/c_lexer.h"

// In these, @ is the name, $ the type of the numbers, ^ that of the terms, ` the library's prefix and ~
// inline.
static const char WINDOW_CODE[] =
	"struct @ {\n"
	"\tunsigned long first, count;\n"
	"\t$ *sums;\n"
	"};\n"
	"\n"
	"static void @_merge(struct @ own)\n"
	"{\n"
	"\tunsigned long at;\n"
	"\t#pragma omp critical\n"
	"\tfor (at = 0; at < own.count; at++)\n"
	"\t\tif (own.sums[at])\n"
	"\t\t\t(($ *)own.first)[at] += own.sums[at];\n"
	"\t`free(own.sums);\n"
	"}\n"
	"\n"
	"__attribute__((cold)) static struct @ @_widen(struct @ own, unsigned long place)\n"
	"{\n"
	"\tlong at = (long)(place - own.first) / (long)sizeof($), count = own.count;\n"
	"\t@_merge(own);\n"
	"\tif (!count || `labs(at) > 1L << 32)\n"
	"\t\tat = count = 0;\n"
	"\town.first = place - (at < 0 ? count / 2 : at) * sizeof($);\n"
	"\town.count = (at < 0 ? count - at : at + 512) + count / 2;\n"
	"\tif (!(own.sums = ($ *)`calloc(own.count, sizeof($))))\n"
	"\t\t`abort();\n"
	"\treturn own;\n"
	"}\n"
	"\n"
	"static ~ $ *@_at(struct @ *own, $ *place)\n"
	"{\n"
	"\tif (((unsigned long)place - own->first) / sizeof($) >= own->count)\n"
	"\t\t*own = @_widen(*own, (unsigned long)place);\n"
	"\treturn own->sums + ((unsigned long)place - own->first) / sizeof($);\n"
	"}\n";

static const char SPAN_CODE[] = "\n"
				"static ~ void *@_span(struct @ *own, void *start, void *end)\n"
				"{\n"
				"\t@_at(own, ($ *)end - 1);\n"
				"\treturn @_at(own, ($ *)start);\n"
				"}\n"
				"\n"
				"#define @_of(own, ...) (*(__typeof__(__VA_ARGS__) *)@_span(own, "
				"&(__VA_ARGS__), &(__VA_ARGS__) + 1))\n";

static const char LOG_CODE[] =
	"struct @ {\n"
	"\tlong count, room;\n"
	"\tstruct @_item { $ *place; ^ term; } *items;\n"
	"};\n"
	"\n"
	"__attribute__((cold)) static struct @ @_widen(struct @ own)\n"
	"{\n"
	"\town.room = 2 * own.room + 1024;\n"
	"\tif (!(own.items = (__typeof__(own.items))`realloc(own.items, own.room * sizeof *own.items)))\n"
	"\t\t`abort();\n"
	"\treturn own;\n"
	"}\n"
	"\n"
	"static ~ ^ *@_at(struct @ *own, $ *place)\n"
	"{\n"
	"\tif (own->count == own->room)\n"
	"\t\t*own = @_widen(*own);\n"
	"\town->items[own->count].place = place;\n"
	"\treturn &own->items[own->count++].term;\n"
	"}\n";

static bool is_log(const struct handled *handled)
{
	return handled->handling == HANDLING_LOG;
}

static bool share_code(const struct handled *a, const struct handled *b)
{
	const struct scatter_facts *left = &a->object->scatter, *right = &b->object->scatter;
	return a->handling == b->handling && strcmp(left->type, right->type) == 0 &&
	       (!is_log(a) || strcmp(left->term_type, right->term_type) == 0);
}

// A header's functions meet those of the file that includes it, so they take its name too.
static const char *struct_name(struct rewriter *rewriter, const struct handled *handled)
{
	const struct scatter_facts *scatter = &handled->object->scatter;
	const char *file = basename(rewriter->site->loop->about.path), *extension = strrchr(file, '.');
	bool is_unit = extension && is_one_of_words(extension, " .c .cc .cpp .cxx .C "),
	     is_mixed = is_log(handled) && strcmp(scatter->type, scatter->term_type) != 0;
	char *stem = (char *)rewriter_format(rewriter, "%s%s%s_%s", is_unit ? "" : scatter->type,
	                                     is_unit ? scatter->type : rewriter_format(rewriter, "_%s", file),
	                                     is_mixed ? "_wide" : "", is_log(handled) ? "terms" : "sums");
	for (char *at = stem; *at; at++)
		*at = isalnum((unsigned char)*at) ? *at : '_';
	const char *name = stem;
	const byte_buffer *text = rewriter->site->text;
	for (unsigned number = 2; memmem(text->items, text->count, name, strlen(name)); number++)
		name = rewriter_format(rewriter, "%s%u", stem, number);
	return name;
}

// One log for all numbers of a type keeps the order among them too. The fields of a struct share a window.
static struct handler *owner_of(struct handler *handler)
{
	const struct handler *owner = handler->first;
	while (!share_code(owner->handled, handler->handled) ||
	       !(is_log(handler->handled) ||
	         folds_in_common(&owner->handled->object->scatter, &handler->handled->object->scatter)))
		owner++;
	return (struct handler *)owner;
}

static void wrap_passed(struct handler *handler, struct text_range whole)
{
	rewriter_change(handler->rewriter, (struct text_range){ whole.begin, whole.begin },
	                rewriter_format(handler->rewriter, "%s_of(&%s, ", handler->extra, handler->local));
	rewriter_change(handler->rewriter, (struct text_range){ whole.end, whole.end }, ")");
}

void tally_prepare(struct handler *handler)
{
	struct rewriter *rewriter = handler->rewriter;
	struct handler *owner = owner_of(handler);
	bool keeps = is_log(handler->handled);
	handler->extra = struct_name(rewriter, handler->handled);
	handler->local = owner->local
	                         ?: keeps ? rewriter_name(rewriter, "", "kept")
	                                  : handler_name(handler, "sums");
	handler->index = owner == handler && keeps ? rewriter_name(rewriter, "", "term") : NULL;
	vec_each(fold, &handler->handled->object->scatter.folds) {
		if (fold->is_passed) {
			if (owner == handler)
				wrap_passed(handler, fold->target);
			continue;
		}
		bool is_step = fold->value.begin == fold->value.end, negates = keeps && fold->subtracts;
		rewriter_change(rewriter, (struct text_range){ fold->target.begin, fold->target.begin },
		                rewriter_format(rewriter, "%s*%s_at(&%s, &", is_step ? "(" : "",
		                                handler->extra, handler->local));
		rewriter_change(rewriter, (struct text_range){ fold->target.end, fold->value.begin },
		                is_step           ? "))"
		                : negates         ? ") = -("
		                : keeps           ? ") = "
		                : fold->subtracts ? ") -= "
		                                  : ") += ");
		if (negates)
			rewriter_change(rewriter, (struct text_range){ fold->value.end, fold->value.end },
			                ")");
	}
}

void tally_declare(struct handler *handler)
{
	if (owner_of(handler) == handler)
		put_line(handler->rewriter, "struct %s %s = {0, 0, 0};", handler->extra, handler->local);
}

void window_merge(struct handler *handler)
{
	if (owner_of(handler) == handler)
		put_line(handler->rewriter, "%s_merge(%s);", handler->extra, handler->local);
}

void log_declare_index(struct handler *handler)
{
	if (handler->index)
		handler_declare_index(handler);
}

void log_fold(struct handler *handler)
{
	const char *log = handler->local, *index = handler->index;
	if (!index)
		return;
	handler_put_loop(handler, rewriter_format(handler->rewriter, "%s.count", log));
	put_inner_line(handler->rewriter, "*%s.items[%s].place += %s.items[%s].term;", log, index, log,
	               index);
	put_line(handler->rewriter, "%s.count = 0;", log);
}

void log_release(struct handler *handler)
{
	if (handler->index)
		put_line(handler->rewriter, "%sfree(%s.items);", library_prefix(handler, "stdlib.h"),
		         handler->local);
}

static void put_code(struct rewriter *rewriter, const struct handled *handled, size_t place, const char *code)
{
	static const char marks[] = "@$^`~\t\n";
	const struct loop_finding *loop = rewriter->site->loop;
	const char *const words[] = { struct_name(rewriter, handled),
		                      handled->object->scatter.type,
		                      handled->object->scatter.term_type,
		                      header_prefix(rewriter->site->text, place, "stdlib.h"),
		                      loop->edits.facts.hazards & HAZARD_OLD_C ? "__inline__" : "inline",
		                      rewriter->unit,
		                      rewriter->newline };
	for (const char *at = code; *at; at++)
		if (strchr(marks, *at))
			fputs(words[strchr(marks, *at) - marks], rewriter->out);
		else
			fputc(*at, rewriter->out);
}

static void put_functions(struct rewriter *rewriter, const struct handled *handled, size_t place,
                          bool takes_wholes)
{
	char *comment = comment_for(
		rewriter->site->loop,
		is_log(handled) ? "Terms that wait for their turn, each with the number that it is added to."
				: "A thread's own sums for a range of addresses, which grows on demand.");
	fprintf(rewriter->out, "%s%s%s", rewriter->newline, comment, rewriter->newline);
	free(comment);
	put_code(rewriter, handled, place, is_log(handled) ? LOG_CODE : WINDOW_CODE);
	put_code(rewriter, handled, place, takes_wholes ? SPAN_CODE : "");
}

char *tally_functions(const tally_list *tallies, const byte_buffer *text, size_t place)
{
	struct rewriter rewriter;
	struct edit_site site = { .loop = tallies->items->loop, .text = text };
	rewriter_open(&rewriter, &site); // as it did for the loop's own edit
	vec_each(tally, tallies) {
		bool is_first = true, takes_wholes = false;
		vec_each(other, tallies)
			if (share_code(other->handled, tally->handled)) {
				is_first &= other >= tally;
				takes_wholes |= other->handled->object->hazards & OBJECT_PASSED;
			}
		if (is_first)
			put_functions(&rewriter, tally->handled, place, takes_wholes);
	}
	return rewriter_close(&rewriter).line;
}

size_t place_for_tallies(const tally_list *tallies, const byte_buffer *text)
{
	size_t limit = 0, place = 0;
	vec_each(tally, tallies)
		limit = ph_max(limit, tally->loop->source->offset);
	const char *bytes = (const char *)text->items;
	size_t start = skip_all(text, 0, "\xef\xbb\xbf");
	struct c_lexer lexer = c_lexer_open(bytes + start, limit - start);
	VEC(size_t) outer = { 0 }; // the place before each open condition
	bool opens_line = true, is_directive = false, has_code = false;
	for (struct c_token token, before = { 0 }; c_lexer_next(&lexer, &token); before = token) {
		bool is_verb = is_directive && before.kind == '#';
		if (is_verb && strncmp(token.text, "if", strlen("if")) == 0)
			vec_push(&outer, place);
		else if (is_verb && outer.count && c_token_is(&token, "endif"))
			place = outer.items[--outer.count];
		else if (is_verb && outer.count && strncmp(token.text, "el", strlen("el")) == 0)
			place = vec_last(&outer);
		if (token.kind == '\n' && is_directive && !has_code)
			place = (size_t)(token.text + 1 - bytes);
		has_code |= opens_line && token.kind != '#' && token.kind != '\n';
		is_directive = token.kind != '\n' && (is_directive || (opens_line && token.kind == '#'));
		opens_line = token.kind == '\n';
	}
	vec_free(&outer);
	return place;
}

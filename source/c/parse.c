// Parses a unit, again as often as a header that was found or another standard may mend its errors.
#include "core/text.h"
#include "core/words.h"
#include "source/c/cursors.h"
#include "source/config/paths.h"

enum { MOST_PARSES = 32 };

struct parser {
	const struct unit_request *request;
	struct c_unit *unit;
	CXIndex index;
	string_list options;
	bool has_learnt; // something that the next parse will use
};

static const char *path_of(CXFile file)
{
	return path_resolved(keep_string(clang_getFileName(file)));
}

bool is_library_path(const struct c_unit *unit, const char *path)
{
	return unit->has_libraries &&
	       (starts_with(path, "/usr/include/") || starts_with(path, "/usr/local/include/"));
}

static void add_found_flag(struct parser *parser, const char *flag)
{
	if (vec_has_text(&parser->options, flag))
		return;
	vec_push(&parser->options, flag);
	vec_push(&parser->unit->unit.found_flags, flag);
	parser->has_learnt = true;
}

static void mend_missing_header(struct parser *parser, const char *error)
{
	const char *end = strstr(error, "' file not found");
	if (*error != '\'' || !end || end == error)
		return;
	const char *folder =
		find_header_folder(parser->request, keep_format("%.*s", (int)(end - error - 1), error + 1));
	if (folder)
		add_found_flag(parser, keep_format("-I%s", folder));
}

static void mend_array_pointer(struct parser *parser, const char *error, CXSourceLocation location)
{
	CXFile file;
	unsigned offset;
	const char *first = strstr(error, "(*)[");
	clang_getFileLocation(location, &file, NULL, NULL, &offset);
	if (file && strstr(error, "cannot initialize a variable") && first && strstr(first + 1, "(*)["))
		parser->has_learnt |= copies_deduce_type(&parser->unit->copies, path_of(file), offset);
}

/** Counts the errors, and mends those that it can. */
static unsigned review_errors(struct parser *parser, CXTranslationUnit unit)
{
	CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(unit);
	unsigned errors = 0;
	for (unsigned at = 0; at < clang_getNumDiagnosticsInSet(diagnostics); at++) {
		CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, at);
		const char *error = keep_string(clang_getDiagnosticSpelling(diagnostic));
		errors += clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error;
		mend_missing_header(parser, error);
		mend_array_pointer(parser, error, clang_getDiagnosticLocation(diagnostic));
	}
	return errors;
}

static void add_aliases(void *subject, CXFile file)
{
	struct parser *parser = subject;
	if (!is_library_path(parser->unit, path_of(file)))
		parser->has_learnt |= copies_add_aliases(&parser->unit->copies, path_of(file));
}

static CXTranslationUnit parse_once(struct parser *parser, const char *guess)
{
	const struct file_copies *copies = &parser->unit->copies;
	if (guess)
		vec_push(&parser->options, guess);
	CXTranslationUnit unit = clang_parseTranslationUnit(
		parser->index, parser->request->path, parser->options.items, (int)parser->options.count,
		copies->copies.items, copies->copies.count,
		CXTranslationUnit_KeepGoing | CXTranslationUnit_DetailedPreprocessingRecord);
	parser->options.count -= guess != NULL;
	return unit;
}

/** Until there is nothing more to mend. */
static CXTranslationUnit parse_with(struct parser *parser, const char *guess, unsigned *errors_ret)
{
	for (unsigned parses = 1;; parses++) {
		CXTranslationUnit unit = parse_once(parser, guess);
		if (!unit)
			return NULL;
		parser->has_learnt = false;
		each_own_inclusion(unit, add_aliases, parser);
		*errors_ret = review_errors(parser, unit);
		if (!parser->has_learnt || parses == MOST_PARSES)
			return unit;
		clang_disposeTranslationUnit(unit);
	}
}

/** The options to try, the likeliest first. A NULL adds none. */
static string_list guesses_for(const struct parser *parser)
{
	// gcc's default, a newer one, and one from before `register` and throw() went.
	static const char *const standards[] = { "-std=gnu++17", "-std=gnu++20", "-std=gnu++14" };
	const char *likeliest = parser->request->cxx_standard ?: standards[0];
	bool is_cxx = options_say_cxx(&parser->options, parser->request->path),
	     is_open = is_cxx && !last_option(&parser->options, "-std=");
	string_list guesses = { 0 };
	vec_push(&guesses, is_open ? likeliest : NULL);
	for (size_t at = 0; is_open && at < ARRAY_LENGTH(standards); at++)
		if (strcmp(standards[at], likeliest) != 0)
			vec_push(&guesses, standards[at]);
	if (!is_cxx && !parser->request->is_trial)
		vec_push(&guesses, "-D_GNU_SOURCE");
	return guesses;
}

static void try_guesses(struct parser *parser)
{
	struct c_unit *ret = parser->unit;
	string_list guesses = guesses_for(parser);
	const char *best = NULL;
	for (size_t at = 0; at < guesses.count && (!ret->clang || ret->unit.error_count); at++) {
		unsigned errors = 0;
		CXTranslationUnit unit = parse_with(parser, guesses.items[at], &errors);
		bool is_better = unit && (!ret->clang || errors < ret->unit.error_count);
		clang_disposeTranslationUnit(is_better ? ret->clang : unit);
		if (is_better) {
			ret->clang = unit;
			ret->unit.error_count = errors;
			best = guesses.items[at];
		}
	}
	if (best)
		add_found_flag(parser, best);
	vec_free(&guesses);
}

void unit_parse(const struct unit_request *request, struct c_unit *ret)
{
	struct parser parser = { request, ret, clang_createIndex(0, 0), options_for(request), false };
	ret->has_libraries = request->lacks_macros;
	copies_add_aliases(&ret->copies, request->path);
	vec_each(file, &request->build->files)
		if (!is_library_path(ret, file->path))
			copies_add_aliases(&ret->copies, file->path);
	ret->unit.types_may_overlap = last_option(&request->flags, "-fno-strict-aliasing");
	ret->unit.signed_wraps = last_option(&request->flags, "-fwrapv") ||
	                         last_option(&request->flags, "-fno-strict-overflow");
	ret->unit.signed_may_wrap = ret->unit.signed_wraps || !request->has_all_options;
	open_macros_define(request, &ret->copies, &parser.options);
	try_guesses(&parser);
	ret->unit.lists_references =
		!ret->unit.error_count && !options_say_cxx(&parser.options, request->path);
	vec_free(&parser.options);
	if (ret->clang)
		return;
	ret->unit.error_count = UINT32_MAX;
	ret->unit.error = keep_format("clang cannot read %s; check the options given with -cflags",
	                              basename(request->path));
}

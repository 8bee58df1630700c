// What says how a program was built, and Fortran's way through the preprocessor.
#include <assert.h>
#include <fcntl.h>
#include <libgen.h>
#include <unistd.h>

#include "core/words.h"
#include "source/config/compilation.h"
#include "source/fortran/preprocess.h"
#include "tests/fuzz/target.h"

static VEC(void *) kept;

/** In the place of phtrace-source's own, which never frees. */
void *keep(void *block)
{
	vec_push(&kept, block);
	return block;
}

static void free_kept(void)
{
	vec_each(block, &kept)
		free(*block);
	vec_free(&kept);
}

static char *save_piece(const char *name, const char *piece)
{
	return keep(scratch_file(name, (const uint8_t *)piece, strlen(piece)));
}

static string_list words_of(const char *text)
{
	string_list list = { 0 };
	owned_words words = words_split(text, "'\"");
	vec_each(word, &words)
		vec_push(&list, keep(*word));
	vec_free(&words);
	return list;
}

/** compile_commands.json, a response file, the producer, -cflags, the source, and then macro records. */
static bool run_build(const uint8_t *bytes, size_t size)
{
	char *rest = keep(text_of(bytes, size));
	struct unit_build build = { .directory =
		                            dirname(save_piece("compile_commands.json", next_piece(&rest))),
		                    .linked_at = size % 2 };
	save_piece("options", next_piece(&rest));
	build.producer = next_piece(&rest);
	struct unit_request request = { .directory = build.directory,
		                        .flags = words_of(next_piece(&rest)),
		                        .build = &build };
	request.path = build.path = save_piece("unit.c", next_piece(&rest));
	vec_push(&build.files, (struct built_file){ .path = build.path });
	vec_push(&build.files, (struct built_file){ .path = save_piece("unit.h", "") });
	while (rest)
		vec_push(&build.macros, next_piece(&rest));

	int here = open(".", O_PATH | O_CLOEXEC);
	struct compilation compilation = compilation_of(&request, request.flags.count);
	if (here < 0 || fchdir(here) != 0)
		abort();
	close(here);
	assert(compilation.request.flags.count >= request.flags.count);
	vec_free(&compilation.request.flags);
	vec_free(&request.flags);
	unit_build_free(&build);
	free_kept();
	return compilation.knows[MACRO_OF_USER];
}

/** Fortran, in fixed form if it begins with C; its options; and a file that it may include. */
static bool run_cpp(const uint8_t *bytes, size_t size)
{
	char *rest = keep(text_of(bytes, size));
	const char *text = next_piece(&rest), *path = save_piece(*text == 'C' ? "unit.F" : "unit.F90", text);
	string_list options = words_of(next_piece(&rest));
	save_piece("disk.h", next_piece(&rest));
	struct arena arena = { 0 };
	struct preprocessor preprocessor = { 0 };
	for (size_t at = 0; at < options.count; at++)
		preprocessor_add_option(&preprocessor, &arena, options.items[at],
		                        at + 1 < options.count ? options.items[at + 1] : "");
	statement_texts statements = { 0 };
	bool is_accepted =
		preprocessor_applies(&preprocessor, path, text) &&
		!preprocess(&preprocessor, &arena, path, text, source_form_of(path, NULL), &statements);
	vec_each(statement, &statements)
		assert(statement->offset <= strlen(text) && statement->line <= statement->last_line);
	statements_free(&statements);
	preprocessor_free(&preprocessor);
	arena_free(&arena);
	vec_free(&options);
	free_kept();
	return is_accepted;
}

const struct target build_targets[] = {
	{ "build", run_build, false },
	{ "cpp", run_cpp, false },
	{ 0 },
};

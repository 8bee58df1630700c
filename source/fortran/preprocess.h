// source/fortran/preprocess.h: a file's statements after gfortran's own preprocessor, at their places in the
// file itself. What an #include brings in is placed at that line.
#pragma once

#include "core/arena.h"
#include "source/fortran/statements.h"

typedef VEC(const char *) text_list;

/** A file that was read, for whatever reason. */
struct file_read {
	const char *path;      // without links
	bool is_preprocessed;  // then a line that `gave_text` lacks was skipped, or left nothing
	byte_buffer gave_text; // a flag for each line, from 1
};

/** What the preprocessor has done in all its runs. */
struct preprocessor {
	text_list options;
	bool is_asked_for; // by -cpp
	VEC(struct file_read) files;
	text_list outside_macros; // the compiler's and the options'
};

/** Takes one of the build's options, if that means something to it. `value` is the next word, or "". */
void preprocessor_add_option(struct preprocessor *preprocessor, struct arena *arena, const char *option,
                             const char *value);
struct file_read *preprocessor_note_file(struct preprocessor *preprocessor, struct arena *arena,
                                         const char *path);
/** Whether the build ran it on this text, and it may have changed something. */
bool preprocessor_applies(const struct preprocessor *preprocessor, const char *path, const char *text);
/** NULL, or why it failed. */
const char *preprocess(struct preprocessor *preprocessor, struct arena *arena, const char *path,
                       const char *text, struct source_form form, statement_texts *ret);
void preprocessor_free(struct preprocessor *preprocessor);

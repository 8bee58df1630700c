// source/c/unit.h: a C or C++ translation unit, parsed by libclang.
#pragma once

#include <clang-c/Index.h>

#include "source/c/copies.h"
#include "source/ir/unit.h"

struct c_unit {
	struct unit unit; // first
	CXTranslationUnit clang;
	bool has_libraries; // see `is_library` of a file
	bool needs_others;  // it uses a function or variable that it does not define
	struct file_copies copies;
	struct u64_map functions_by_body, variables_by_hash, files_by_handle;
};

struct c_function {
	struct function function; // first
	CXCursor cursor, body;
};

/** Never NULL; a failure is its `error`. A process reads one unit. */
struct unit *c_read_unit(const struct unit_request *request);

static inline CXTranslationUnit clang_unit(const struct unit *unit)
{
	return ((const struct c_unit *)unit)->clang;
}

/** Sets `clang`, or else `error`. */
void unit_parse(const struct unit_request *request, struct c_unit *ret);
/** NULL if the unit has no body for it. Takes a function, a lambda, or a field for its default value. */
struct function *unit_function(struct unit *unit, CXCursor cursor);
struct variable *unit_variable(struct unit *unit, CXCursor declaration);
struct span span_of(CXCursor cursor);
/** A `build` of struct function. */
void build_body(struct function *function);

const struct file *file_of(CXFile handle);

// options.c
string_list options_for(const struct unit_request *request);
/** What follows `prefix` in the last option that begins so; or NULL. */
const char *last_option(const string_list *options, const char *prefix);
bool options_say_cxx(const string_list *options, const char *path);

// preprocessing.c
/** A file is visited each time that it is included. Returns the size of the system's files. */
uint64_t each_own_inclusion(CXTranslationUnit unit, void (*visit)(void *subject, CXFile file), void *subject);
void unit_note_preprocessing(struct unit *unit);

bool is_library_path(const struct c_unit *unit, const char *path);

// open_macros.c
void open_macros_define(const struct unit_request *request, struct file_copies *copies, string_list *options);
/** The macro whose value a constant is, or is made from; or NULL. */
const char *open_macro_of(CXCursor constant);

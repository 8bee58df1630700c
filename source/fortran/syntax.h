// source/fortran/syntax.h: a Fortran file as scopes, their names, and each procedure's statements with the
// ways between them. Everything lives in the library's arena.
#pragma once

#include "source/fortran/expression.h"

enum value_class {
	CLASS_UNKNOWN,
	CLASS_INTEGER,
	CLASS_REAL,
	CLASS_COMPLEX,
	CLASS_LOGICAL,
	CLASS_CHARACTER,
	CLASS_DERIVED
};

struct value_type {
	enum value_class class;
	uint64_t size;    // 8 where the kind is not a plain number; 0 if it is not known
	const char *name; // of a derived type
};

enum trait {
	TRAIT_DUMMY = 1 << 0,
	TRAIT_RESULT = 1 << 1,
	TRAIT_IN = 1 << 2,
	TRAIT_OUT = 1 << 3,
	TRAIT_VALUE = 1 << 4,
	TRAIT_POINTER = 1 << 5, // also an associate name
	TRAIT_TARGET = 1 << 6,
	TRAIT_ALLOCATABLE = 1 << 7,
	TRAIT_SAVED = 1 << 8,
	TRAIT_COMMON = 1 << 9,
	TRAIT_ENTANGLED = 1 << 10, // EQUIVALENCE, NAMELIST or VOLATILE: it may be used without being named
	TRAIT_CONSTANT = 1 << 11,
	TRAIT_PROCEDURE = 1 << 12,
	TRAIT_INTRINSIC = 1 << 13,
	TRAIT_PUBLIC = 1 << 14,
	TRAIT_PRIVATE = 1 << 15,
	TRAIT_UNSEEN = 1 << 16, // it may be declared in text that was not to be had
	TRAIT_TYPE = 1 << 17,
	TRAIT_ASSOCIATE = 1 << 18,
	TRAIT_OPTIONAL = 1 << 19,
	TRAIT_GENERIC = 1 << 20,
	TRAIT_MACRO = 1 << 21, // that is not a plain number
};

struct entity {
	const char *name;
	struct scope *scope;
	unsigned traits;
	struct value_type type;
	unsigned rank;
	const struct expression *bounds;     // an item for each dimension
	const struct expression *value;      // of a constant, or of a statement function
	const struct expression *parameters; // of a statement function
	struct scope *body;                  // of a procedure or derived type, or NULL
	const char *common;                  // the name of its block
	struct entity *next;
};

struct use {
	const char *module;
	bool is_only;
	const struct expression *names; // `keyword` is the local name of one that is renamed
	struct scope *found;
	bool was_sought;
	struct use *next;
};

enum scope_kind { SCOPE_MODULE, SCOPE_PROGRAM, SCOPE_PROCEDURE, SCOPE_BLOCK, SCOPE_TYPE, SCOPE_INTERFACE };

struct scope {
	enum scope_kind kind;
	const char *name;
	struct scope *host;
	struct scope *next; // in its file
	struct fortran_file *file;
	struct entity *entities;
	struct u64_map latest; // of its entities, by the hash of the name
	struct use *uses;
	const char *extends;
	struct value_type implicit['z' - 'a' + 1];
	bool has_unseen_names; // an INCLUDE or declaration could not be read
	bool saves_all, is_private, is_pure, is_elemental;
	bool is_declaration; // in an interface block
	// Of a program or procedure:
	const struct expression *dummies;
	struct entity *result;
	uint32_t first_line;
	VEC(struct statement *) statements; // the last is its end
	const char *flaw;                   // why its statements cannot be trusted, or NULL
	bool has_conditional_text;
	struct summary *summary;
};

enum statement_kind {
	STATEMENT_READ, // only evaluates `values`, if anything, and goes on its ways
	STATEMENT_ASSIGN,
	STATEMENT_CALL,
	STATEMENT_CHANGE, // may write any designator in `targets`: I/O, ALLOCATE, ASSOCIATE, pointer
	                  // assignment
	STATEMENT_DO,     // `targets` is the counter, if it has one
	STATEMENT_STOP,
	STATEMENT_DIRECTIVE,
	STATEMENT_UNKNOWN,
};

struct way {
	struct statement *to;
	struct way *next;
};

struct statement {
	enum statement_kind kind;
	const struct statement_text *source;
	struct scope *scope;
	size_t index;
	const struct expression *targets, *values;
	struct statement *loop; // the innermost DO around it, or NULL
	struct statement *end;  // of a DO: the end of its body. The statement after that follows the loop
	struct way *ways;       // besides the next statement
	bool is_dead_end;       // the next statement does not follow it
	bool is_masked;         // by WHERE
	bool moves_storage;     // it allocates, frees or repoints its targets
	bool is_test;           // of an IF that has no ELSE
	bool is_concurrent, is_included, shares_end;
	unsigned mark; // see flow.c
};

struct fortran_file {
	struct fortran_library *library;
	const char *path;
	const char *failure; // why it could not be read, or NULL
	uint64_t digest;
	struct scope *scopes;
	struct entity *macros;
	bool has_thread_private;
	struct fortran_file *next;
};

struct fortran_library {
	struct arena arena;
	struct fortran_file *files;
	VEC(const char *) folders, listed_folders; // where modules and included files are looked for
	unsigned neighbour_count;
	bool defines_assignment;
	unsigned mark;
};

// library.c
struct fortran_file *library_file(struct fortran_library *library, const char *path);
/** NULL unless just one file of those at hand defines it. */
struct scope *use_module(struct fortran_file *from, struct use *use);
/** NULL if it is not found. */
const statement_texts *library_included(struct fortran_file *from, const char *name);

// units.c
void units_read(struct fortran_file *file, const statement_texts *statements);

// declarations.c
/** What follows a type at the start of `text`, or NULL. */
const char *after_type(struct scope *scope, const char *text, struct value_type *ret);
/** False if it is no specification statement. */
bool declaration_read(struct scope *scope, const char *text);

// actions.c
struct body_reader *body_begin(struct scope *procedure);
void body_add(struct body_reader *reader, const struct statement_text *source, bool is_included);
/** The procedure, or the innermost BLOCK that is open in it. */
struct scope *body_scope(const struct body_reader *reader);
/** Frees the reader. */
void body_end(struct body_reader *reader, const struct statement_text *source);

// scopes.c
static inline struct arena *scope_arena(const struct scope *scope)
{
	return &scope->file->library->arena;
}

struct scope *scope_new(struct fortran_file *file, enum scope_kind kind, struct scope *host);
/** The program or procedure that it is, or is a block of; any other scope itself. */
struct scope *scope_procedure(const struct scope *scope);
struct entity *scope_declare(struct scope *scope, const char *name);
struct entity *scope_own(const struct scope *scope, const char *name);
/** Through hosts and modules. A name that nothing declares is declared by this. */
struct entity *scope_find(struct scope *scope, const char *name);
/** A data component of a derived type; or NULL. */
struct entity *entity_component(const struct entity *entity, const char *name);
struct value_type entity_type(const struct entity *entity);
/** Whether code that does not belong to its procedure could name it. */
bool entity_is_global(const struct entity *entity);
/** 0 if it is not known. */
uint64_t entity_size(const struct entity *entity);
bool constant_value(struct scope *scope, const struct expression *expression, int64_t *ret);

// flow.c
typedef VEC(const struct statement *) statement_list;

bool statement_is_within(const struct statement *statement, const struct statement *loop);
/** Of a DO with a counter: false if its step is not a constant. */
bool loop_step(const struct statement *loop, int64_t *ret);
bool loop_is_never_empty(const struct statement *loop);
/** The first statement that jumps out of it, or NULL. */
const struct statement *loop_leaver(const struct statement *loop);
/**
 * Whether some way from the start of an iteration of `loop`, or of the procedure if that is NULL, gets to
 * `goal` without passing a barrier.
 */
bool flow_reaches(const struct statement *loop, const struct statement *goal, const statement_list *barriers);
bool is_passed_in_each_iteration(const struct statement *statement, const struct statement *loop);
/** By an internal procedure, a statement function, a macro, or the declarations of a block. */
bool is_named_elsewhere(const struct scope *procedure, const struct entity *variable);
/** Whether the value that `loop` leaves may be used. With `is_scratch`, the loop's own uses do not count. */
bool flow_is_read_later(const struct statement *loop, const struct entity *variable, bool is_scratch);

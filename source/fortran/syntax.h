// source/fortran/syntax.h: a Fortran file as scopes, their names, and each procedure's executable statements.
// Everything lives in the library's arena.
#pragma once

#include "source/fortran/expression.h"
#include "source/fortran/preprocess.h"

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
	uint64_t size;    // or 0
	const char *name; // of a derived type
	bool is_guessed;  // its kind is not a plain number, so its size is that of double precision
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
	TRAIT_EQUIVALENT = 1 << 10,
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
	TRAIT_VOLATILE = 1 << 21,
	TRAIT_IN_NAMELIST = 1 << 22,
};

struct entity {
	const char *name;
	struct scope *scope;
	unsigned traits;
	struct value_type type;
	unsigned rank;
	const struct expression *bounds;    // an item for each dimension
	const struct expression *value;     // of a constant
	struct scope *body;                 // of a procedure or derived type, or NULL
	const char *common;                 // the name of its block
	struct expression *specifics;       // of a generic name
	const struct entity *selector;      // or NULL; what an associate name stands for
	const struct statement_text *place; // or NULL; in its own file, of the statement that gave its type
	struct entity *next;
};

struct module_use {
	const char *module;
	bool is_only;
	const struct expression *names; // `keyword` is the local name of one that is renamed
	struct scope *found;
	bool was_sought;
	struct module_use *next;
};

enum scope_kind { SCOPE_MODULE, SCOPE_PROGRAM, SCOPE_PROCEDURE, SCOPE_BLOCK, SCOPE_TYPE, SCOPE_INTERFACE };

struct statement {
	const struct statement_text *source;
	const struct statement_text *place; // the same, or the INCLUDE line that brought it in
	struct scope *scope;
	struct scope *inner; // of the BLOCK, ASSOCIATE or SELECT that it opens
};

struct scope {
	enum scope_kind kind;
	const char *name;
	struct scope *host;
	struct scope *next; // in its file
	struct fortran_file *file;
	struct entity *entities;
	struct u64_map latest; // of its entities, by the hash of the name
	struct module_use *uses;
	const char *extends;
	struct value_type implicit['z' - 'a' + 1];
	bool has_unseen_names; // an INCLUDE or declaration could not be read
	bool saves_all, is_private, is_pure, is_elemental, is_recursive;
	bool is_declaration; // in an interface block
	// Of a program or procedure:
	const struct statement_text *heading; // or NULL
	const struct expression *dummies;
	struct entity *result;
	const struct expression *value;   // of a statement function
	VEC(struct statement) statements; // the last is its end
	VEC(struct entity *) commons;     // in the order of their storage
	VEC(struct scope *) internals;
	const char *flaw; // why its statements cannot be trusted, or NULL
};

struct fortran_file {
	struct fortran_library *library;
	const char *path;
	const char *failure; // why it could not be read, or NULL
	struct source_form form;
	struct scope *scopes;
	struct scope *externals;            // its procedures that have no host
	const struct statement_text *place; // that is being read
	bool has_thread_private;
	struct fortran_file *next;
};

struct module_place {
	const char *name, *path;
};

#define BINDING_OPERATOR "operator("
#define BINDING_ASSIGNMENT "assignment("
#define BINDING_FINAL "final::"

/** Procedures that are called by another name, or by none. */
struct procedure_binding {
	const char *name;    // of a type-bound procedure, or a BINDING_
	struct scope *scope; // the type or interface block
	const struct expression *procedures;
};

struct fortran_library {
	struct arena arena;
	struct fortran_file *files;
	VEC(const char *) folders, listed_folders; // where modules and included files are looked for
	VEC(struct module_place) modules;          // that the files of the listed folders define
	VEC(const char *) unlisted_units;          // the program's others, until they are needed
	VEC(struct module_place) procedures;       // that those may define
	const char *unit_path;                     // or NULL; the file that the options below are for
	struct source_form form;
	struct preprocessor preprocessor;
	unsigned real_size, integer_size; // of the default kinds, where options change them; else 0
	bool keeps_double;                // at 8 bytes all the same
	bool defines_assignment, has_finals;
	VEC(struct procedure_binding) bindings;
};

// library.c
struct fortran_file *library_file(struct fortran_library *library, const char *path);
/** NULL unless just one file of those at hand defines it. */
struct scope *use_module(struct fortran_file *from, struct module_use *use);
/** NULL unless just one other unit of the program defines it. */
struct scope *library_external(struct fortran_library *library, const char *name);
/** NULL if it is not found. */
const statement_texts *library_included(struct fortran_file *from, const char *name);

/** A type without a kind, at the size that the build gave it. */
struct value_type library_default_kind(const struct fortran_library *library, struct value_type type);

// units.c
void units_read(struct fortran_file *file, const statement_texts *statements);

// declarations.c
/** What follows a type at the start of `text`, or NULL. */
const char *after_type(struct scope *scope, const char *text, struct value_type *ret);
/** False if it is no specification statement. */
bool declaration_read(struct scope *scope, const char *text);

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
/** Whether its name may also stand for another entity there, as a generic name can. */
bool scope_has_namesake(struct scope *scope, const char *name, const struct entity *entity);
/** The derived type of that name, which may be NULL; or NULL. */
struct scope *type_definition(struct scope *scope, const char *type_name);
/** A data component of a derived type; or NULL. */
struct entity *entity_component(const struct entity *entity, const char *name);
struct value_type entity_type(const struct entity *entity);
/** Whether code that does not belong to its procedure could name it. */
bool entity_is_global(const struct entity *entity);
/** 0 if it is not known. */
uint64_t entity_size(const struct entity *entity);
bool constant_value(struct scope *scope, const struct expression *expression, int64_t *ret);

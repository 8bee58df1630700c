// source/ir/types.h: what the analysis needs to know of a type.
#pragma once

#include "core/memory.h"

enum type_class {
	TYPE_OTHER,
	TYPE_BOOL,
	TYPE_INTEGER,
	TYPE_ENUM,
	TYPE_FLOATING,
	TYPE_POINTER, // also the iterator of a vector or string
	TYPE_ARRAY,
	TYPE_PLAIN, // a struct or union that is copied byte by byte, and that anyone can make with no
	            // arguments
	TYPE_CLASS,
};

struct type {
	enum type_class class;
	uint64_t size; // or 0
	bool is_signed;
	bool is_volatile;                   // or atomic
	const struct type_details *details; // or NULL; equal types share them
};

struct type_details {
	const char *spelling;
	const char *library_name; // of a class of the C++ library, or NULL
	struct type target;       // what a pointer or iterator points to, or an array's element
	struct type argument;     // the first of a template of the library
	int64_t first_index;      // of an array whose size is known
	int64_t alignment;        // of a C or C++ type; below 1 if it is not known
	bool is_size_guessed;
	bool is_complex, is_function, is_iterator;
	bool is_reversed; // an iterator: its trees have it as a pointer that moves the other way
};

/** All zeros for a type that has none. */
const struct type_details *type_details(const struct type *type);
struct type type_target(const struct type *type);
/** "" unless it is a class of the C++ library. */
const char *type_library_name(const struct type *type);
bool type_is_arithmetic(const struct type *type);
bool type_keeps_values_of(const struct type *to, const struct type *from);
/** By C's rules on effective types. */
bool types_may_alias(const struct type *a, const struct type *b);

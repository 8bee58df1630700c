// source/c/cursors.h: what libclang's cursors and types do not say directly.
#pragma once

#include "source/c/unit.h"

typedef VEC(CXCursor) cursor_list;

/** The caller frees both lists. */
cursor_list cursor_children(CXCursor cursor);
/** The children that are expressions. */
cursor_list cursor_operands(CXCursor cursor);
const char *cursor_name(CXCursor cursor);
bool cursor_is_system(CXCursor cursor);
bool cursor_is_function(CXCursor cursor);
/** The name of a class or function of the C++ library, or "". */
const char *standard_name(CXCursor declaration);
const char *keep_string(CXString string);

enum binary binary_operator(CXCursor cursor);
enum unary unary_operator(CXCursor cursor);

/** A reference gives the type that it refers to. */
struct type type_of(CXType type);
/** Of a canonical type, as it stands. */
const struct type_details *details_of(CXType type);
/** Invalid for a type that the front end made up. */
CXType clang_type(const struct type *type);
bool type_is_reference(CXType type);
/** What a pointer, reference or iterator points to, or an array's element. */
CXType target_of(CXType type);
const char *standard_name_of(CXType type);
/** Goes through the members of a class, its fields, bases and the arguments of the library's templates. */
bool type_find_member(CXType type, bool (*matches)(CXCursor member, void *context), void *context);
/** Whether making, copying, comparing and destroying it runs none of the program's own code. */
bool type_is_inert(CXType type);
/** Whether it may have a member that is a reference. */
bool type_may_bind(CXType type);
/** Whether a destructor of the program's runs when it ends. */
bool type_has_destructor(CXType type);
/** A class of numbers, such as a Vec3, whose making and copying touch nothing else. */
bool type_is_value(CXType type);
bool type_has_allocator(CXType type);
/** Whether the compiler's own copy of it calls a constructor or assignment of the program's. */
bool type_hides_copying(CXType type);
/** Whether what libclang does not show of its construction may reach beyond the object. */
bool type_hides_construction(CXType type);

#include "source/ir/types.h"

const struct type_details *type_details(const struct type *type)
{
	static const struct type_details none = { .spelling = "" };
	return type->details ?: &none;
}

struct type type_target(const struct type *type)
{
	return type_details(type)->target;
}

const char *type_library_name(const struct type *type)
{
	return type_details(type)->library_name ?: "";
}

bool type_is_arithmetic(const struct type *type)
{
	return type->class == TYPE_BOOL || type->class == TYPE_INTEGER || type->class == TYPE_FLOATING;
}

bool type_keeps_values_of(const struct type *to, const struct type *from)
{
	if (to->class == TYPE_INTEGER && from->class == TYPE_BOOL)
		return true;
	if (to->class == TYPE_INTEGER && (from->class == TYPE_INTEGER || from->class == TYPE_ENUM))
		return to->is_signed == from->is_signed ? to->size >= from->size
		                                        : to->is_signed && to->size > from->size;
	if (to->class != from->class)
		return false;
	if (to->class != TYPE_POINTER)
		return to->class != TYPE_FLOATING || to->size >= from->size;
	struct type a = type_target(to), b = type_target(from);
	return a.class == b.class && a.size == b.size;
}

static bool aliases_all(const struct type *type)
{
	return type->class == TYPE_OTHER || type->class >= TYPE_ARRAY ||
	       (type->class == TYPE_INTEGER && type->size == 1);
}

static bool size_says_nothing(const struct type *type)
{
	return type_details(type)->is_complex || type_details(type)->is_size_guessed;
}

bool types_may_alias(const struct type *a, const struct type *b)
{
	return aliases_all(a) || aliases_all(b) ||
	       ((a->class == TYPE_FLOATING) == (b->class == TYPE_FLOATING) &&
	        (a->class == TYPE_POINTER) == (b->class == TYPE_POINTER) &&
	        (a->size == b->size || size_says_nothing(a) || size_says_nothing(b)));
}

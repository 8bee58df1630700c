// analysis/hints/source.h: what names tell of the user's code.
#pragma once

#include "analysis/hints/rule.h"

/** By the extension of the place's file or, if that is a header or unknown, by the object. */
enum language language_at(const struct source_place *place, const struct event_object *object);
/** What qualifies the function's name, or NULL. The caller frees it. */
char *class_of(const char *function);
/** But for the call operator, which may be a lambda's body. Takes NULL. */
bool is_operator(const char *function);

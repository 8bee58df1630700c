// core/words.h: vectors of strings, such as a compiler's options.
#pragma once

#include "core/vec.h"

typedef VEC(char *) owned_words;

/** It expands nothing, and splits at blanks, unless they follow a backslash or stand within one of `quotes`.
 */
owned_words words_split(const char *text, const char *quotes);
void words_free(owned_words *words);

/** `count` if none is equal to `text`. */
size_t index_of_text(const char *const *items, size_t count, const char *text);
/** For a vector of strings, owned or not. */
#define vec_find_text(vec, text) index_of_text((const char *const *)(vec)->items, (vec)->count, text)
#define vec_has_text(vec, text) (vec_find_text(vec, text) < (vec)->count)

// core/words.h: splits a compiler's options into words. It expands nothing.
#pragma once

#include "core/vec.h"

typedef VEC(char *) owned_words;

/** At blanks, unless they follow a backslash or stand within one of `quotes`. */
owned_words words_split(const char *text, const char *quotes);
void words_free(owned_words *words);

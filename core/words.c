#include "core/words.h"

owned_words words_split(const char *text, const char *quotes)
{
	owned_words words = { 0 };
	char *word = ph_calloc(strlen(text) + 1, 1);
	while (*(text += strspn(text, " \t\n"))) {
		char *end = word;
		for (char quote = 0; *text && (quote || !strchr(" \t\n", *text)); text++) {
			if (*text == '\\' && quote != '\'' && text[1])
				*end++ = *++text;
			else if (quote ? *text == quote : strchr(quotes, *text) != NULL)
				quote ^= *text;
			else
				*end++ = *text;
		}
		*end = 0;
		vec_push(&words, ph_strdup(word));
	}
	free(word);
	return words;
}

void words_free(owned_words *words)
{
	vec_each(word, words)
		free(*word);
	vec_free(words);
}

size_t index_of_text(const char *const *items, size_t count, const char *text)
{
	size_t at = 0;
	while (at < count && strcmp(items[at], text) != 0)
		at++;
	return at;
}

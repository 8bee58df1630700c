#include "source/c/copies.h"

#include "source/c_lexer.h"
#include "source/config/macro_names.h"
#include "source/config/paths.h"
#include "source/text_file.h"

enum { CHANGED_LETTER = 2, CASE_BIT = 'a' ^ 'A' };

// With __OPTIMIZE__, the C library makes macros of functions that the analysis knows by name.
static bool has_alias(const char *macro)
{
	return macro_owner(macro) == MACRO_OF_COMPILER ||
	       is_listed(macro, " __GNUC_PREREQ __OPTIMIZE__ __OPTIMIZE_SIZE__ ");
}

const char *alias_of(const char *macro)
{
	if (!has_alias(macro))
		return NULL;
	char *alias = keep(ph_strdup(macro));
	alias[CHANGED_LETTER] ^= CASE_BIT;
	return alias;
}

void aliases_define(string_list *options, bool is_cxx)
{
	const char *major = alias_of("__GNUC__");
	vec_push(options, keep_format("-D%s(a,b)=((%s<<16)+%s>=((a)<<16)+(b))", alias_of("__GNUC_PREREQ"),
	                              major, alias_of("__GNUC_MINOR__")));
	if (is_cxx)
		vec_push(options, keep_format("-D%s=%s", alias_of("__GNUG__"), major));
}

/** Also lists the names of `#include "NAME"`. */
static bool put_aliases(char *text, size_t size, string_list *included)
{
	struct c_lexer lexer = c_lexer_open(text, size);
	bool is_changed = false;
	for (struct c_token token, last = { 0 }; c_lexer_next(&lexer, &token); last = token) {
		if (token.kind == TOKEN_STRING && token.length > 2 && c_token_is(&last, "include"))
			vec_push(included, keep_format("%.*s", (int)token.length - 2, token.text + 1));
		if (token.kind != TOKEN_WORD || strncmp(token.text, "__", 2) != 0 ||
		    !has_alias(keep_format("%.*s", (int)token.length, token.text)))
			continue;
		text[token.text - text + CHANGED_LETTER] ^= CASE_BIT;
		is_changed = true;
	}
	return is_changed;
}

/** NULL if the file cannot be read. */
static struct CXUnsavedFile *copy_of(struct file_copies *files, const char *path)
{
	vec_each(copy, &files->copies)
		if (strcmp(copy->Filename, path) == 0)
			return copy;
	size_t size;
	char *original = text_file_read(path, &size);
	if (!original)
		return NULL;
	vec_push(&files->originals, (struct text){ keep(original), size });
	return vec_push(&files->copies,
	                (struct CXUnsavedFile){ path, keep(ph_memdup(original, size + 1)), size });
}

bool copies_add_aliases(struct file_copies *files, const char *path)
{
	struct CXUnsavedFile *copy = copies_original(files, path) ? NULL : copy_of(files, path);
	string_list included = { 0 };
	bool is_changed = copy && put_aliases((char *)copy->Contents, copy->Length, &included);
	vec_each(name, &included) // a header that only the parse finds costs another parse
		is_changed |= copies_add_aliases(files, path_resolved(path_in(parent_of(path), *name)));
	vec_free(&included);
	return is_changed;
}

bool copies_deduce_type(struct file_copies *files, const char *path, size_t offset)
{
	struct CXUnsavedFile *copy = copy_of(files, path);
	if (!copy || offset >= copy->Length)
		return false;
	char *text = (char *)copy->Contents, *name = text + offset, *first = name, *last = name;
	while (first > text && (c_is_word_part(first[-1]) || strchr(" \t(*", first[-1])))
		first--;
	while (c_is_word_part(*last))
		last++;
	size_t rest = strcspn(last, "=,;\n");
	if ((first > text && !strchr(";{\n", first[-1])) || name - first <= (ptrdiff_t)strlen("auto") ||
	    !memchr(first, '(', name - first) || last[rest] != '=')
		return false;
	memset(first, ' ', name - first);
	memcpy(first, (char[]){ 'a', 'u', 't', 'o' }, strlen("auto"));
	memset(last, ' ', rest);
	return true;
}

const struct text *copies_original(const struct file_copies *files, const char *path)
{
	for (size_t at = 0; at < files->copies.count; at++)
		if (strcmp(files->copies.items[at].Filename, path) == 0)
			return &files->originals.items[at];
	return NULL;
}

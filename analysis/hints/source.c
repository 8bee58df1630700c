#include "analysis/hints/source.h"

#include <strings.h>

static enum language language_of_file(const char *file)
{
	static const struct {
		const char *extension;
		enum language language;
	} known[] = {
		{ ".c", LANGUAGE_C },         { ".cc", LANGUAGE_CXX },      { ".cpp", LANGUAGE_CXX },
		{ ".cxx", LANGUAGE_CXX },     { ".c++", LANGUAGE_CXX },     { ".hh", LANGUAGE_CXX },
		{ ".hpp", LANGUAGE_CXX },     { ".hxx", LANGUAGE_CXX },     { ".ipp", LANGUAGE_CXX },
		{ ".tcc", LANGUAGE_CXX },     { ".f", LANGUAGE_FORTRAN },   { ".for", LANGUAGE_FORTRAN },
		{ ".f77", LANGUAGE_FORTRAN }, { ".f90", LANGUAGE_FORTRAN }, { ".f95", LANGUAGE_FORTRAN },
		{ ".f03", LANGUAGE_FORTRAN }, { ".f08", LANGUAGE_FORTRAN }, { ".ftn", LANGUAGE_FORTRAN },
		{ ".fpp", LANGUAGE_FORTRAN },
	};
	const char *extension = file ? strrchr(file, '.') : NULL;
	if (extension && strcmp(extension, ".C") == 0)
		return LANGUAGE_CXX;
	for (size_t at = 0; extension && at < ARRAY_LENGTH(known); at++)
		if (strcasecmp(extension, known[at].extension) == 0)
			return known[at].language;
	return LANGUAGE_OTHER;
}

enum language language_at(const struct source_place *place, const struct event_object *object)
{
	enum language language = language_of_file(place->file) ?: language_of_file(object->place.file);
	bool is_standard_container = object->kind == OBJECT_VECTOR || object->kind == OBJECT_DEQUE;
	return !language && is_standard_container ? LANGUAGE_CXX : language;
}

static bool begins_operator(const char *name)
{
	size_t length = strlen("operator");
	return strncmp(name, "operator", length) == 0 && name[length] &&
	       strchr(" !%&(*+,-/<=>[^|~\"", name[length]);
}

bool is_operator(const char *function)
{
	for (const char *at = function; at && (at = strstr(at, "operator")); at++)
		if ((at == function || at[-1] == ':') && begins_operator(at) && at[strlen("operator")] != '(')
			return true;
	return false;
}

char *class_of(const char *function)
{
	const char *last = NULL;
	int depth = 0;
	for (const char *at = function; at && *at; at++) {
		// An operator's symbol or type may hold brackets and colons of its own.
		if ((at == function || (last && at == last + 2)) && begins_operator(at))
			break;
		depth += (strchr("<({", *at) != NULL) - (strchr(">)}", *at) != NULL);
		if (!depth && at[0] == ':' && at[1] == ':')
			last = at;
	}
	// A name that ends in a bracket is an anonymous namespace's or a lambda's.
	if (!last || last == function || strchr(")}", last[-1]))
		return NULL;
	return ph_format("%.*s", (int)(last - function), function);
}

#include "dwarf/elf/names.h"

#include <ctype.h>

#include "core/vec.h"
#include "dwarf/debug_info.h"

enum { MAX_NESTING = 48 };

typedef VEC(char) text_buffer;
typedef VEC(char *) argument_list;

// NOLINTNEXTLINE(clang-diagnostic-reserved-identifier): the C++ ABI's name, which has no C header
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

/** Whole words only; the first match wins. */
static const struct respelling {
	const char *from, *to;
} respellings[] = {
	{ "__cxx11::", "" },
	{ "__1::", "" },
	{ "_V2::", "" },
	{ "(anonymous namespace)::", "" },
	{ "{anonymous}::", "" },
	{ "long long unsigned int", "unsigned long long" },
	{ "long long int", "long long" },
	{ "long unsigned int", "unsigned long" },
	{ "long int", "long" },
	{ "short unsigned int", "unsigned short" },
	{ "short int", "short" },
	{ "__int128 unsigned", "unsigned __int128" },
};

static const struct respelling standard_aliases[] = {
	{ "std::basic_string<char>", "std::string" },
	{ "std::basic_string<wchar_t>", "std::wstring" },
	{ "std::basic_string_view<char>", "std::string_view" },
	{ "std::basic_ostream<char>", "std::ostream" },
	{ "std::basic_istream<char>", "std::istream" },
};

static bool is_word_character(char character)
{
	return isalnum((unsigned char)character) || character == '_';
}

static void append(text_buffer *text, const char *from, size_t length)
{
	vec_reserve(text, text->count + length + 1);
	memcpy(text->items + text->count, from, length);
	text->count += length;
	text->items[text->count] = '\0';
}

static void append_string(text_buffer *text, const char *from)
{
	append(text, from, strlen(from));
}

/** The length of the word at `at`. An operator's symbol is part of it, so that its < is no bracket. */
static size_t word_length(const char *at)
{
	size_t length = 0;
	while (is_word_character(at[length]))
		length++;
	if (length != strlen("operator") || !starts_with(at, "operator"))
		return length;
	static const char *const symbols[] = { "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=",
		                               ">=",  "->",  "()",  "<",   ">",  "," };
	for (size_t i = 0; i < ARRAY_LENGTH(symbols); i++)
		if (starts_with(at + length, symbols[i]))
			return length + strlen(symbols[i]);
	return length;
}

/** The first of `stops` that is outside all brackets, or the end. */
static const char *find_unbracketed(const char *at, const char *stops)
{
	for (size_t depth = 0; *at && (depth || !strchr(stops, *at));) {
		if (strchr("<([{", *at))
			depth++;
		else if (depth && strchr(">)]}", *at))
			depth--;
		size_t word = word_length(at);
		at += word ? word : 1;
	}
	return at;
}

static bool is_template_of(const char *argument, const char *template, const char *first)
{
	if (!starts_with(argument, template))
		return false;
	const char *inner = argument + strlen(template);
	return starts_with(inner, first) && strcmp(inner + strlen(first), ">") == 0;
}

static bool is_default_argument(const char *template, const char *argument, const char *first)
{
	static const char *const policies[] = { "std::char_traits<", "std::default_delete<", "std::less<",
		                                "std::hash<", "std::equal_to<" };
	if (!starts_with(template, "std::") || strcmp(template, "std::pair") == 0 ||
	    strcmp(template, "std::tuple") == 0)
		return false;
	for (size_t i = 0; i < ARRAY_LENGTH(policies); i++)
		if (is_template_of(argument, policies[i], first))
			return true;
	if (strcmp(template, "std::stack") == 0 || strcmp(template, "std::queue") == 0)
		return is_template_of(argument, "std::deque<", first);
	if (strcmp(template, "std::priority_queue") == 0)
		return is_template_of(argument, "std::vector<", first);
	return starts_with(argument, "std::allocator<");
}

/** "char const *" becomes "const char *". Frees `argument`. */
static char *with_leading_const(char *argument)
{
	const char *end = find_unbracketed(argument, "*&(");
	while (end > argument && end[-1] == ' ')
		end--;
	ptrdiff_t length = end - argument - (ptrdiff_t)strlen(" const");
	if (length <= 0 || !starts_with(argument + length, " const"))
		return argument;
	char *moved = ph_format("const %.*s%s", (int)length, argument, end);
	free(argument);
	return moved;
}

static char *tidy_span(const char *at, const char *end, int depth);

/** `at` is just after the <. Returns the place after the >. */
static const char *read_arguments(const char *at, const char *end, int depth, argument_list *arguments)
{
	while (at < end) {
		const char *stop = find_unbracketed(at, ",>");
		stop = ph_min(stop, end);
		vec_push(arguments, with_leading_const(tidy_span(at, stop, depth + 1)));
		at = stop < end ? stop + 1 : end;
		if (*stop != ',')
			break;
	}
	return at;
}

static void apply_alias(text_buffer *text, size_t start)
{
	for (size_t i = 0; i < ARRAY_LENGTH(standard_aliases); i++) {
		if (strcmp(text->items + start, standard_aliases[i].from) == 0) {
			text->count = start;
			append_string(text, standard_aliases[i].to);
		}
	}
}

static const char *append_arguments(text_buffer *text, const char *at, const char *end, int depth)
{
	size_t start = text->count;
	while (start && (is_word_character(text->items[start - 1]) || text->items[start - 1] == ':'))
		start--;
	argument_list arguments = { 0 };
	at = read_arguments(at, end, depth, &arguments);
	while (arguments.count > 1 &&
	       is_default_argument(text->items + start, vec_last(&arguments), arguments.items[0]))
		free(arguments.items[--arguments.count]);
	append_string(text, "<");
	for (size_t i = 0; i < arguments.count; i++) {
		append_string(text, i ? ", " : "");
		append_string(text, arguments.items[i]);
		free(arguments.items[i]);
	}
	append_string(text, ">");
	vec_free(&arguments);
	apply_alias(text, start);
	return at;
}

static size_t append_respelling(text_buffer *text, const char *at)
{
	for (size_t i = 0; i < ARRAY_LENGTH(respellings); i++) {
		if (*at != *respellings[i].from || !starts_with(at, respellings[i].from))
			continue;
		size_t length = strlen(respellings[i].from);
		if (at[length - 1] == ':' || !is_word_character(at[length])) {
			append_string(text, respellings[i].to);
			return length;
		}
	}
	return 0;
}

/** Returns how much it consumed. */
static size_t append_token(text_buffer *text, const char *at, int depth)
{
	size_t length = append_respelling(text, at);
	if (length)
		return length;
	if (starts_with(at, "[abi:"))
		return strcspn(at, "]") + (strchr(at, ']') != NULL);
	length = word_length(at);
	size_t digits = strspn(at, "0123456789");
	if (digits && digits + strspn(at + digits, "uUlL") == length) { // clang writes 8UL
		append(text, at, digits);
		return length;
	}
	if (*at == ' ' && at[1] == '[')
		return 1;
	if (depth && (*at == '*' || *at == '&') && text->count &&
	    (is_word_character(vec_last(text)) || vec_last(text) == '>'))
		append_string(text, " ");
	length = length ? length : 1;
	append(text, at, length);
	return length;
}

static char *tidy_span(const char *at, const char *end, int depth)
{
	if (depth > MAX_NESTING)
		return ph_format("...");
	text_buffer text = { 0 };
	append_string(&text, "");
	at += strspn(at, " ");
	while (end > at && end[-1] == ' ')
		end--;
	while (at < end)
		at = *at == '<' ? append_arguments(&text, at + 1, end, depth)
		                : at + append_token(&text, at, depth);
	return text.items;
}

char *name_tidy(const char *name)
{
	return tidy_span(name, name + strlen(name), 0);
}

/** Removes each outermost bracket of one kind, with what it holds. */
static char *without_bracketed(const char *at, const char *opening, const char *closing)
{
	text_buffer text = { 0 };
	append_string(&text, "");
	while (*at) {
		const char *open = find_unbracketed(at, opening);
		append(&text, at, open - at);
		at = *open ? find_unbracketed(open + 1, closing) : open;
		at += *at != '\0';
		if (*opening == '(') // what qualifies a member function goes with its parameters
			at += strcspn(at, ":");
	}
	return text.items;
}

char *name_without_arguments(const char *name)
{
	return without_bracketed(name, "<", ">");
}

/** Only a template function's name has one. Names such as "vtable for T" and "operator new" have spaces too.
 */
static const char *after_return_type(const char *name)
{
	size_t length = strlen(name);
	if (!length || name[length - 1] != '>')
		return name;
	const char *operator_word = strstr(name, "operator");
	const char *space;
	while (*(space = find_unbracketed(name, " ")) && (!operator_word || space < operator_word))
		name = space + 1;
	return name;
}

char *name_demangle(const char *linked)
{
	int status;
	char *full = starts_with(linked, "_Z") ? __cxa_demangle(linked, NULL, NULL, &status) : NULL;
	if (!full)
		return NULL;
	char *tidy = name_tidy(full);
	char *bare = without_bracketed(tidy, "(", ")");
	char *name = ph_strdup(strcmp(bare, tidy) == 0 ? bare : after_return_type(bare));
	free(bare);
	free(tidy);
	free(full);
	return name;
}

/** Compares from the start of a component; any argument list of `qualified` may be missing in `name`. */
static bool matches_from(const char *qualified, const char *name)
{
	while (*qualified) {
		size_t length = ph_max(word_length(qualified), 1);
		if (*qualified == '<' && *name != '<') {
			qualified = find_unbracketed(qualified + 1, ">");
			qualified += *qualified != '\0';
		} else if (strncmp(qualified, name, length) == 0) {
			qualified += length;
			name += length;
		} else {
			return false;
		}
	}
	return *name == '\0';
}

bool source_name_matches(const char *qualified, const char *name)
{
	if (!qualified || !*name)
		return false;
	if (starts_with(name, "::"))
		return matches_from(qualified, name + 2);
	while (!matches_from(qualified, name)) {
		qualified = find_unbracketed(qualified, ":");
		if (!*qualified)
			return false;
		qualified += strspn(qualified, ":");
	}
	return true;
}

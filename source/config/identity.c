#include "source/config/identity.h"

#include <ctype.h>
#include <nettle/md5.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "source/c_lexer.h"
#include "source/config/evidence.h"

static bool has_md5(struct text text, const uint8_t *wanted)
{
	struct md5_ctx state;
	uint8_t md5[MD5_DIGEST_SIZE];
	md5_init(&state);
	md5_update(&state, text.size, (const uint8_t *)text.bytes);
	md5_digest(&state, sizeof(md5), md5);
	return memcmp(md5, wanted, sizeof(md5)) == 0;
}

/** C compilers give the column of a token's first byte, or that of its last, as in `= default`. */
static bool can_have_code(struct text line, uint32_t column, bool is_fortran)
{
	if (!column || is_fortran)
		return true;
	if (column > line.size || isspace((unsigned char)line.bytes[column - 1]))
		return false;
	return column == 1 || column == line.size || !c_is_word_part(line.bytes[column]) ||
	       !c_is_word_part(line.bytes[column - 1]) || !c_is_word_part(line.bytes[column - 2]);
}

static bool is_blank(struct text line)
{
	while (line.size && isspace((unsigned char)line.bytes[line.size - 1]))
		line.size--;
	return !line.size;
}

/** Takes the first line off `*rest`. */
static struct text next_line(struct text *rest)
{
	size_t size = 0;
	while (size < rest->size && rest->bytes[size] != '\n' && rest->bytes[size] != '\r')
		size++;
	struct text line = { rest->bytes, size };
	size += size + 1 < rest->size && memcmp(rest->bytes + size, "\r\n", 2) == 0 ? 2 : size < rest->size;
	*rest = (struct text){ rest->bytes + size, rest->size - size };
	return line;
}

/**
 * A compiler may put a rare row in the wrong file or column, so a few need not fit. More are allowed where
 * the place and date of the file speak for it.
 */
static bool fits_line_table(struct text text, const struct built_file *built, const struct unit_build *build)
{
	size_t rows_for_each_outlier = build->has_moved ? 256 : 16;
	struct text line = { "", 0 };
	size_t outliers = 0;
	uint32_t number = 0;
	vec_each(position, &built->code) {
		for (; number < position->line && (text.size || line.size); number++)
			line = next_line(&text);
		// The first line may begin with a byte-order mark, which compilers count differently.
		outliers += number > 1 &&
		            (is_blank(line) || !can_have_code(line, position->column, build->is_fortran));
	}
	return outliers <= built->code.count / rows_for_each_outlier;
}

static bool is_spelled_in(struct text text, const char *name)
{
	enum { CASE_BIT = 'a' ^ 'A' };
	size_t length = strlen(name);
	for (size_t at = 0; at + length <= text.size; at++)
		if ((!length || (text.bytes[at] | CASE_BIT) == (*name | CASE_BIT)) &&
		    strncasecmp(text.bytes + at, name, length) == 0)
			return true;
	return false;
}

/** The compiler makes up names, as for an operator or a program with none. */
static bool may_be_declared(const struct unit *unit, struct text line, const char *name)
{
	bool is_possible = is_spelled_in(line, name) || *name == '_' || strcasecmp(name, "main") == 0 ||
	                   strstr(name, "__");
	for (const char *at = name; *at; at++)
		is_possible |= !c_is_word_part(*at);
	vec_each(own, &unit->own_files)
		is_possible = is_possible || is_spelled_in(own->file->text, name);
	vec_each(variable, &unit->variables)
		is_possible = is_possible || strcmp((*variable)->name, name) == 0;
	vec_each(function, &unit->functions)
		is_possible = is_possible || strcmp((*function)->name, name) == 0;
	return is_possible;
}

static bool has_names(const struct unit *unit, struct text text, const struct built_file *built)
{
	struct text line = { "", 0 };
	uint32_t number = 0;
	vec_each(own, &unit->own_files)
		if (is_spelled_in(own->file->text, "##")) // it can make any name
			return true;
	vec_each(variable, &built->variables) {
		for (; number < variable->line && text.size; number++)
			line = next_line(&text);
		if (!may_be_declared(unit, line, variable->name))
			return false;
	}
	return true;
}

static bool is_newer(const struct unit_build *build, const struct built_file *built, const char *path)
{
	struct stat status;
	return !(built && built->was_current) && stat(path, &status) == 0 &&
	       unit_build_is_older(build, status.st_mtime);
}

/** A file of the same name that the program was built from, and that was not read. gfortran names an
 * included file without its folder. */
static const char *namesake_of(const struct unit *unit, const struct unit_build *build, const char *path)
{
	vec_each(built, &build->files)
		if (strcmp(basename(built->path), basename(path)) == 0 && !unit_file(unit, built->path) &&
		    (!build->is_fortran || access(built->path, F_OK) == 0))
			return built->path;
	return NULL;
}

static const char *check_file(const struct unit *unit, const struct unit_build *build,
                              const struct own_file *own)
{
	const struct built_file *built = built_file_of(build, own);
	const char *path = own->file->path, *namesake = built ? NULL : namesake_of(unit, build, path);
	if (namesake)
		return keep_format(
			"the program was built from %s, but %s was found; give -cflags or -source-dir",
			namesake, path);
	bool is_proven = built && built->has_md5;
	if (built && !(is_proven ? has_md5(own->file->text, built->md5)
	                         : fits_line_table(own->file->text, built, build) &&
	                                   (unit->error_count || has_names(unit, own->file->text, built))))
		return keep_format("%s is not the file that the program was built from; build it again, or "
		                   "give -source-dir",
		                   path);
	if (!is_proven && !build->has_moved && is_newer(build, built, path))
		return keep_format("%s is newer than the program; build that again", path);
	return NULL;
}

const char *identity_check(const struct unit *unit, const struct unit_build *build)
{
	const char *flaw = NULL;
	vec_each(file, &unit->own_files)
		flaw = flaw ?: check_file(unit, build, file);
	return flaw;
}

bool identity_is_unverified(const struct unit *unit, const struct unit_build *build)
{
	vec_each(own, &unit->own_files) {
		const struct built_file *built = built_file_of(build, own);
		// The file that the compiler's MD5 vouches for was copied with its headers.
		if (built && built->has_md5)
			return false;
		if (is_newer(build, built, own->file->path))
			return true;
	}
	return false;
}

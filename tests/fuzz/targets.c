#include <err.h>
#include <ftw.h>

#include "tests/fuzz/target.h"

static const struct target *const tables[] = { file_targets, text_targets, dwarf_targets, shim_targets,
	                                       build_targets };
static char *scratch;

static void targets_print(void)
{
	for (size_t at = 0; at < ARRAY_LENGTH(tables); at++)
		for (const struct target *target = tables[at]; target->name; target++)
			puts(target->name);
}

const struct target *target_named(const char *name)
{
	for (size_t at = 0; name && at < ARRAY_LENGTH(tables); at++)
		for (const struct target *target = tables[at]; target->name; target++)
			if (strcmp(target->name, name) == 0)
				return target;
	targets_print();
	exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status, (void)kind, (void)walk;
	return remove(path);
}

static void remove_scratch(void)
{
	nftw(scratch, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

char *scratch_file(const char *name, const uint8_t *bytes, size_t size)
{
	if (!scratch) {
		if (!mkdtemp(scratch = ph_format("%s/phtrace-fuzz-XXXXXX", getenv("TMPDIR") ?: "/tmp")))
			err(EXIT_FAILURE, "%s", scratch);
		atexit(remove_scratch);
	}
	char *path = ph_format("%s/%s", scratch, name);
	remove(path); // truncating would wait for the disk
	FILE *file = fopen(path, "we");
	if (!file || (size && fwrite(bytes, size, 1, file) != 1) || fclose(file) != 0)
		err(EXIT_FAILURE, "%s", path);
	return path;
}

bool succeeded(struct ph_error *err)
{
	bool has_none = !err;
	ph_error_free(err);
	return has_none;
}

char *text_of(const uint8_t *bytes, size_t size)
{
	return ph_format("%.*s", (int)size, size ? (const char *)bytes : "");
}

const char *next_piece(char **rest)
{
	return strsep(rest, "\f") ?: "";
}

#include "opencl-shim/analyser/headers.h"

#include <errno.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/subprocess.h"

enum { OPEN_FOLDERS = 16, ASKING_SECONDS = 30 };

static void write_header(const char *folder, const char *name, struct blob text)
{
	if (strstr(name, ".."))
		return; // clang then says that it is missing
	char *path = ph_format("%s/%s", folder, name);
	for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	FILE *file = fopen(path, "wxe");
	if (file) {
		fwrite(text.bytes, 1, text.size, file);
		fclose(file);
	}
	free(path);
}

static void put_quoted(FILE *out, const char *text)
{
	fputc('"', out);
	for (; *text; text++)
		fprintf(out, *text == '"' || *text == '\\' || (unsigned char)*text < ' ' ? "\\x%02x" : "%c",
		        *text);
	fputc('"', out);
}

static void put_root(FILE *out, const char *type, const char *name, const char *contents)
{
	fprintf(out, "{ type: %s, name: ", type);
	put_quoted(out, name);
	fputs(", external-contents: ", out);
	put_quoted(out, contents);
	fputs(" },\n", out);
}

/** Where clang keeps its own headers. Asked once. */
static const char *resource_folder(const char *clang)
{
	static struct subprocess_result result;
	if (!result.output.items) {
		const char *command[] = { clang, "-print-resource-dir", NULL };
		ph_error_free(
			subprocess_run(&(struct subprocess){ command, .seconds = ASKING_SECONDS }, &result));
		result.output.items[strcspn((const char *)result.output.items, "\n")] = '\0';
	}
	return (const char *)result.output.items;
}

/** A virtual file system that has the snapshot's files, and nothing of what is on the disk today. */
static void write_overlay(FILE *out, const struct program_unit *unit, const char *folder, const char *given,
                          const char *clang)
{
	fputs("{ version: 0, use-external-names: false, fallthrough: false, roots: [\n", out);
	put_root(out, "directory-remap", resource_folder(clang), resource_folder(clang));
	put_root(out, "directory-remap", given, given);
	for (size_t at = 0; at < unit->files.count; at++) {
		char *path = ph_format("%s/%zu", folder, at);
		write_header(folder, path + strlen(folder) + 1, unit->files.items[at].text);
		put_root(out, "file", unit->files.items[at].name, path);
		free(path);
	}
	fputs("] }\n", out);
}

static void add_snapshot(const struct program_unit *unit, const char *folder, const char *given,
                         owned_words *clang)
{
	vec_push(clang, ph_strdup("-ivfsoverlay"));
	FILE *overlay = fopen(*vec_push(clang, ph_format("%s/overlay", folder)), "wxe");
	if (!overlay)
		return; // clang then fails
	write_overlay(overlay, unit, folder, given, clang->items[0]);
	fclose(overlay);
}

struct ph_error *headers_lay_out(const struct program_unit *unit, owned_words *clang, char **folder_ret)
{
	*folder_ret = NULL;
	if (!unit->headers.count && !unit->has_snapshot)
		return NULL;
	const char *temporary = getenv("TMPDIR");
	char *folder =
		ph_format("%s/phtrace-headers-XXXXXX", temporary && *temporary == '/' ? temporary : "/tmp");
	if (!mkdtemp(folder)) {
		free(folder);
		return ph_error_os(errno, "cannot make a folder for its headers");
	}
	char *given = ph_format("%s/given", folder);
	mkdir(given, 0700);
	vec_each(header, &unit->headers)
		write_header(given, header->name, header->text);
	vec_push(clang, ph_format("-I%s", given));
	if (unit->has_snapshot)
		add_snapshot(unit, folder, given, clang);
	free(given);
	*folder_ret = folder;
	return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

void headers_remove(char *folder)
{
	if (folder)
		nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
	free(folder);
}

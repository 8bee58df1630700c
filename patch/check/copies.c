// Layers as copies, where namespaces are denied. Each is a mirror, and its commands are confined to the
// scratch folder. All copies lie at one place in turn, the *tree*, so that they give the same paths and
// binaries. Between commands the tree is a link to the root, so a trace that was made in it names the user's
// sources.
#include <ctype.h>
#include <errno.h>
#include <unistd.h>

#include "core/text.h"
#include "core/words.h"
#include "patch/check/layers.h"
#include "patch/check/mirror.h"
#include "patch/check/written.h"

#define TEMPORARY_FOLDER "/.phtrace-tmp"

static bool is_in_name(char letter)
{
	return isalnum((unsigned char)letter) || (unsigned char)letter > 127 ||
	       (letter && strchr("._-+", letter));
}

// Also after an option, as in -I/a.
static bool begins_path(const char *text, const char *at)
{
	if (at - text >= 2 && at[-2] == '-' && isalpha((unsigned char)at[-1]))
		at -= 2;
	return at == text || strchr(" \t\n\"'=:,;<>(&|", at[-1]);
}

static bool names_copied(const struct sandbox *sandbox, const char *at)
{
	vec_each(path, &sandbox->copied)
		if (starts_with(at, *path) && !is_in_name(at[strlen(*path)]))
			return !starts_with(at, sandbox->scratch);
	return false;
}

/** Makes the absolute paths in a command's word lead to the copy. */
static char *led_to_tree(const struct sandbox *sandbox, const char *text)
{
	VEC(char) led = { 0 };
	for (const char *at = text; *at; vec_push(&led, *at), at++)
		if (*at == '/' && begins_path(text, at) && names_copied(sandbox, at))
			for (const char *letter = sandbox->tree; *letter; letter++)
				vec_push(&led, *letter);
	vec_push(&led, 0);
	return led.items;
}

static void note_copied(struct sandbox *sandbox, const char *name)
{
	char *place = name && *name == '/' ? place_of(name) : NULL;
	if (place && place[1] && access(place, W_OK) == 0 && !vec_has_text(&sandbox->copied, name))
		vec_push(&sandbox->copied, ph_strdup(name));
	free(place);
}

static void lead_variables(const struct sandbox *sandbox)
{
	static const char *const names[] = { "PWD", "PATH", "LD_LIBRARY_PATH" };
	for (size_t at = 0; at < ARRAY_LENGTH(names); at++) {
		const char *value = getenv(names[at]);
		char *led = value ? led_to_tree(sandbox, value) : NULL;
		if (led)
			setenv(names[at], led, true);
		free(led);
	}
}

static struct ph_error *start(struct sandbox *sandbox)
{
	struct ph_error *err = confine_prepare(sandbox->scratch, &sandbox->confinement);
	if (err)
		return ph_error_hint(
			err, "it needs user namespaces or Landlock; docs/check.md says how to allow them");
	// The tree's name is put into shell commands.
	for (const char *at = sandbox->scratch; *at; at++)
		if (*at != '/' && !is_in_name(*at))
			return ph_error_hint(ph_error_new("cannot build in a folder with a name like %s",
			                                  sandbox->scratch),
			                     "set TMPDIR to a folder without spaces or signs in its name");
	sandbox->tree = ph_format("%s/tree", sandbox->scratch);
	note_copied(sandbox, sandbox->directory);
	note_copied(sandbox, getenv("PWD"));
	char *temporary = ph_format("%s" TEMPORARY_FOLDER, sandbox->tree);
	setenv("TMPDIR", temporary, true);
	free(temporary);
	setenv("CCACHE_DISABLE", "1", true); // it fails when it cannot write its cache
	return symlink("/", sandbox->tree) ? ph_error_os(errno, "cannot make %s", sandbox->tree) : NULL;
}

static struct ph_error *open_first(struct sandbox *sandbox, const char *project, const char *const *names,
                                   struct layer *layer)
{
	VEC(const char *) wanted = { 0 };
	vec_push(&wanted, sandbox->directory);
	note_copied(sandbox, project);
	for (; *names; names++) {
		vec_push(&wanted, *names);
		note_copied(sandbox, *names);
	}
	vec_push(&wanted, NULL);
	lead_variables(sandbox);
	layer->copy = ph_format("%s.copy", layer->written);
	struct ph_error *err = mirror_make(&(struct mirror_request){
		layer->copy, sandbox->tree, sandbox->scratch, project, wanted.items });
	vec_free(&wanted);
	char *temporary = layer_path(layer, TEMPORARY_FOLDER);
	if (!err && mkdir(temporary, S_IRWXU) != 0)
		err = ph_error_os(errno, "cannot make %s", temporary);
	free(temporary);
	return err;
}

static struct ph_error *open_above(struct sandbox *sandbox, const struct layer *below, struct layer *layer)
{
	layer->copy = ph_format("%s.copy", layer->written);
	layer->below = below->copy;
	const char *command[] = { "cp", "-a", "--reflink=auto", below->copy, layer->copy, NULL };
	struct subprocess_result printed;
	struct ph_error *err = subprocess_run(&(struct subprocess){ .command = command }, &printed);
	if (!err && printed.wait_status)
		err = ph_error_hint(ph_error_os(EIO, "cannot copy the build in %s", sandbox->scratch), "%.*s",
		                    (int)strcspn((char *)printed.errors.items, "\n"), printed.errors.items);
	subprocess_result_free(&printed);
	return err;
}

static struct ph_error *enter(const struct sandbox *sandbox, const struct layer *layer)
{
	return unlink(sandbox->tree) || rename(layer->copy, sandbox->tree)
	               ? ph_error_os(errno, "cannot make %s", sandbox->tree)
	               : NULL;
}

static struct ph_error *leave(const struct sandbox *sandbox, const struct layer *layer)
{
	return rename(sandbox->tree, layer->copy) || symlink("/", sandbox->tree)
	               ? ph_error_os(errno, "cannot put %s away", sandbox->tree)
	               : NULL;
}

static bool is_unchanged(const char *path, const char *earlier)
{
	struct stat now, then;
	return lstat(path, &now) == 0 && lstat(earlier, &then) == 0 && now.st_size == then.st_size &&
	       memcmp(&now.st_mtim, &then.st_mtim, sizeof(now.st_mtim)) == 0;
}

static struct ph_error *note_written(const struct layer *layer, const char *path)
{
	char *copy = layer_path(layer, path), *earlier = ph_format("%s%s", layer->below ?: "", path);
	char *written = ph_format("%s%s", layer->written, path);
	char *folder = ph_format("%.*s", (int)(basename(written) - written), written);
	int cause = is_unchanged(copy, earlier) ? 0 : make_folders(folder) ?: link(copy, written) ? errno : 0;
	free(copy);
	free(earlier);
	free(written);
	free(folder);
	return cause ? ph_error_os(cause, "cannot keep %s", path) : NULL;
}

/** Fills the layer's `written`, as an overlay would have. */
static struct ph_error *gather_written(const struct layer *layer)
{
	remove_tree(layer->written);
	struct written files;
	struct ph_error *err = written_list(layer->copy, &files);
	vec_each(path, &files.paths)
		err = err ?: note_written(layer, *path);
	written_free(&files);
	return err;
}

static struct ph_error *run(const struct sandbox *sandbox, const struct layer *layer,
                            const struct subprocess *subprocess, struct subprocess_result *ret)
{
	struct ph_error *err = enter(sandbox, layer);
	if (err)
		return err;
	path_list words = { 0 };
	for (const char *const *word = subprocess->command; *word; word++)
		vec_push(&words, led_to_tree(sandbox, *word));
	vec_push(&words, NULL);
	char *directory = ph_format("%s%s", sandbox->tree, subprocess->directory ?: sandbox->directory);
	struct subprocess inside = *subprocess;
	inside.command = (const char *const *)words.items;
	inside.directory = directory;
	err = confine_run(&sandbox->confinement, &inside, ret);
	free(directory);
	path_list_free(&words);
	return ph_error_first(err, leave(sandbox, layer)) ?: gather_written(layer);
}

static bool has(const struct sandbox *sandbox, const struct layer *layer, const char *path)
{
	char *inside = ph_format("%s%s/%s", sandbox->tree, *path == '/' ? "" : sandbox->directory, path);
	struct ph_error *err = enter(sandbox, layer);
	bool exists = !err && access(inside, F_OK) == 0;
	ph_error_free(err ?: leave(sandbox, layer));
	free(inside);
	return exists;
}

const struct layer_ops copied_layers = { start, open_first, open_above, run, has };

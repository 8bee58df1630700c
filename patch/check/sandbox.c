#include "patch/check/sandbox.h"

#include <errno.h>
#include <unistd.h>

#include "patch/check/layers.h"

static struct ph_error *make_scratch(struct sandbox *sandbox)
{
	const char *folder = getenv("TMPDIR");
	char *pattern = ph_format("%s/phtrace-check-XXXXXX", folder && *folder ? folder : "/tmp");
	struct ph_error *err = NULL;
	if (!mkdtemp(pattern) || !(sandbox->scratch = realpath(pattern, NULL)))
		err = ph_error_hint(ph_error_os(errno, "cannot make %s", pattern),
		                    "set TMPDIR to a folder that can be written");
	free(pattern);
	return err;
}

struct ph_error *sandbox_open(struct sandbox *ret)
{
	*ret = (struct sandbox){ .directory = realpath(".", NULL) };
	if (!ret->directory)
		return ph_error_os(errno, "cannot find the current folder");
	// An inherited descriptor would be a way out.
	if (close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC))
		return ph_error_hint(ph_error_os(errno, "cannot make the sandbox"),
		                     "it needs Linux 5.12 or later");
	struct ph_error *err = make_scratch(ret);
	if (err)
		return err;
	ret->ops = overlays_work(ret) ? &overlay_layers : &copied_layers;
	return ret->ops->start(ret);
}

struct ph_error *sandbox_explain(const struct sandbox *sandbox, struct ph_error *err)
{
	if (sandbox->ops != &copied_layers)
		return err;
	char *hint = ph_strdup(err->hint);
	ph_error_hint(
		err,
		"%s. Namespaces are denied here, so the commands ran in a copy, and can write nothing else. "
		"An absolute path in a file, as in CMake's folder, leads out of it; see docs/check.md",
		hint);
	free(hint);
	return err;
}

void sandbox_close(struct sandbox *sandbox)
{
	if (sandbox->scratch)
		remove_tree(sandbox->scratch);
	layer_close(&sandbox->outside);
	path_list_free(&sandbox->folders);
	free(sandbox->scratch);
	free(sandbox->tree);
	path_list_free(&sandbox->copied);
	free(sandbox->directory);
}

static void name_layer(struct sandbox *sandbox, struct layer *ret)
{
	*ret = (struct layer){ .written = ph_format("%s/%u", sandbox->scratch, ++sandbox->layer_count) };
}

struct ph_error *layer_open(struct sandbox *sandbox, const char *project, const char *const *names,
                            struct layer *ret)
{
	name_layer(sandbox, ret);
	return sandbox->ops->open_first(sandbox, project, names, ret);
}

struct ph_error *layer_open_above(struct sandbox *sandbox, const struct layer *below, struct layer *ret)
{
	name_layer(sandbox, ret);
	return sandbox->ops->open_above(sandbox, below, ret);
}

struct ph_error *layer_run(const struct sandbox *sandbox, const struct layer *layer,
                           const struct subprocess *subprocess, struct subprocess_result *ret)
{
	*ret = (struct subprocess_result){ 0 };
	return sandbox->ops->run(sandbox, layer, subprocess, ret);
}

char *layer_path(const struct layer *layer, const char *path)
{
	return layer->copy ? ph_format("%s%s", layer->copy, path)
	                   : ph_format("/proc/self/fd/%d%s", layer->root, path);
}

bool layer_has(const struct sandbox *sandbox, const struct layer *layer, const char *path)
{
	return sandbox->ops->has(sandbox, layer, path);
}

void layer_close(struct layer *layer)
{
	const int fds[] = { layer->directory, layer->root, layer->namespace };
	for (size_t at = 0; at < ARRAY_LENGTH(fds); at++)
		if (fds[at] > 0)
			close(fds[at]);
	if (layer->copy)
		remove_tree(layer->copy);
	free(layer->copy);
	free(layer->written);
	*layer = (struct layer){ 0 };
}

void layer_discard(struct layer *layer)
{
	char *written = ph_strdup(layer->written);
	layer_close(layer);
	if (written)
		remove_tree(written);
	free(written);
}

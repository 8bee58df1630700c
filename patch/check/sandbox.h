// patch/check/sandbox.h: runs commands so that they see the user's files and cannot change them.
// A *layer* is one private state of those files. It is made of overlays where the system allows those, and
// else of a copy; see layers.h. It guards against accidents; a program that is out to do harm can still ask
// another process to write.
#pragma once

#include "patch/check/confine.h"
#include "patch/check/folders.h"

struct layer {
	char *written;                  // what was written to /a/b is at WRITTEN/a/b
	int namespace, root, directory; // with overlays
	char *copy;                     // or else: /a/b is at COPY/a/b
	const char *below;              // the copy that it began as, or NULL for the user's files
};

struct sandbox {
	const struct layer_ops *ops;
	char *scratch;   // the same folder in every layer, and removed at the end
	char *directory; // where commands run
	unsigned layer_count;
	// With overlays:
	path_list folders;
	struct layer outside;
	bool knows_one_user; // other owners and groups have no ids in here
	// With copies:
	struct confinement confinement;
	char *tree;       // where a copy lies while its commands run
	path_list copied; // the absolute paths that a command may name, to mean the copy's
};

/**
 * May move the process, which must have one thread, to a mount namespace of its own for good. It sees and
 * writes its files as before. Call sandbox_close even if this fails.
 */
struct ph_error *sandbox_open(struct sandbox *ret);
/** Adds to the hint of a command's failure what commands cannot do in this sandbox. Returns `err`. */
struct ph_error *sandbox_explain(const struct sandbox *sandbox, struct ph_error *err);
void sandbox_close(struct sandbox *sandbox);

/** Starts from the user's files. `project` is a folder that must take writes; `names` are words that may name
 * other files to be written, and end with NULL. Close `ret` either way. */
struct ph_error *layer_open(struct sandbox *sandbox, const char *project, const char *const *names,
                            struct layer *ret);
/** Starts from a layer of layer_open, and leaves that as it is. Close `ret` either way. */
struct ph_error *layer_open_above(struct sandbox *sandbox, const struct layer *below, struct layer *ret);
/** As subprocess_run. */
struct ph_error *layer_run(const struct sandbox *sandbox, const struct layer *layer,
                           const struct subprocess *subprocess, struct subprocess_result *ret);
/** A name by which this process reaches the layer's `path`. The caller frees it. */
char *layer_path(const struct layer *layer, const char *path);
/** `path` may be relative to where commands run. */
bool layer_has(const struct sandbox *sandbox, const struct layer *layer, const char *path);
/** What it wrote stays in the scratch folder. Takes all zeros. */
void layer_close(struct layer *layer);
/** Also removes what it wrote. */
void layer_discard(struct layer *layer);

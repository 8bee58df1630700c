// patch/check/layers.h: the two ways to make a sandbox's layers. The members are as in sandbox.h.
#pragma once

#include "patch/check/sandbox.h"

struct layer_ops {
	struct ph_error *(*start)(struct sandbox *sandbox);
	struct ph_error *(*open_first)(struct sandbox *sandbox, const char *project, const char *const *names,
	                               struct layer *layer);
	struct ph_error *(*open_above)(struct sandbox *sandbox, const struct layer *below,
	                               struct layer *layer);
	struct ph_error *(*run)(const struct sandbox *sandbox, const struct layer *layer,
	                        const struct subprocess *subprocess, struct subprocess_result *ret);
	bool (*has)(const struct sandbox *sandbox, const struct layer *layer, const char *path);
};

extern const struct layer_ops overlay_layers; // any command works in these, but they need namespaces
extern const struct layer_ops copied_layers;  // these need no privilege

bool overlays_work(struct sandbox *sandbox);

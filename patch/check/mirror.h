// patch/check/mirror.h: a folder that looks like the root, with the project's files copied.
// The rest are *stand-ins*: links to the user's own files. So `..` and links lead where they always do.
#pragma once

#include "core/error.h"

struct mirror_request {
	const char *copy;         // the folder to make
	const char *tree;         // where it will lie when it is used; absolute links are led there
	const char *scratch;      // is never copied
	const char *project;      // is copied whole, but for large files
	const char *const *names; // ends with NULL; these, and where links lead, are copied if they are small
};

struct ph_error *mirror_make(const struct mirror_request *request);

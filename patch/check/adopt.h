// patch/check/adopt.h: in a user namespace, an overlay refuses to change what has another owner or group, or
// lies in such a folder. A team's project is like that, so a layer starts with copies that are the user's
// own.
#pragma once

#include "core/error.h"

/**
 * Puts under `written` what others own in `project`, and the way to the other places that commands are likely
 * to write: where its links lead, TMPDIR, HOME, and `names`, which ends with NULL. `scratch` is left out.
 */
struct ph_error *adopt_project(const char *project, const char *const *names, const char *scratch,
                               const char *written);

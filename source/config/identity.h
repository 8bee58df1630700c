// source/config/identity.h: whether the files that were read are those that the program was built from.
#pragma once

#include "source/ir/unit.h"

/** NULL, or why one of them is not. */
const char *identity_check(const struct unit *unit, const struct unit_build *build);
/** Whether one of them is a copy in -source-dir that neither an MD5 nor its date speaks for. */
bool identity_is_unverified(const struct unit *unit, const struct unit_build *build);

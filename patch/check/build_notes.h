// patch/check/build_notes.h: what a program prints of how and when it was compiled.
#pragma once

#include "patch/check/fields.h"

/** Whether the lines differ only in the date of a build, or if `with_options` in options that set no macro.
 */
bool differ_in_build_notes(struct text a, struct text b, bool with_options);

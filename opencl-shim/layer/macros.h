// opencl-shim/layer/macros.h: what a device's compiler predefines. OpenCL has no query for that, so a small
// kernel spells out the macros that a unit tests, in a context of its own.
#pragma once

#include "opencl-shim/layer/shim.h"

/**
 * Directives that give those macros the device's meaning, or an #error if that cannot be found out. NULL if
 * the unit tests none. The caller frees it.
 */
char *macros_of_device(driver next, cl_device_id device, const struct program_unit *unit);

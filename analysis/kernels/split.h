// analysis/kernels/split.h: cuts a launch over several devices, and counts the bytes to copy.
#pragma once

#include "analysis/kernels/findings.h"

/** Tries each dimension, and prefers a safe cut, then more parts, then fewer bytes. When the launch's time is
 * up, the remaining shares are rounded to the bounds of the whole launch. */
struct launch_split split_launch(const struct launch *launch, unsigned devices);
void split_free(struct launch_split *split);

// opencl-shim/analyser/slabs.h: cuts an analysed launch into a slab of work-groups for each device.
#pragma once

#include "events/launch_plan.h"

/** `traits` is of enum kernel_trait. Keeps to the launch's time limit. */
struct launch_plan slabs_plan(const struct launch *launch, unsigned traits, const struct shares *shares);

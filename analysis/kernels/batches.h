// analysis/kernels/batches.h: finds the consecutive launches that could run at once.
#pragma once

#include "analysis/kernels/findings.h"

void batches_find(struct launch_findings *findings);

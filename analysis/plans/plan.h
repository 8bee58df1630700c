// analysis/plans/plan.h: from verdicts to skeletons, farms, pipelines and the plan.
#pragma once

#include "analysis/findings.h"
#include "analysis/verdicts/findings.h"

// Both take NULL for `loops`.
/**
 * Fills `plan` and each loop's `farm`. The objects of `findings` give the loops' footprints and the arrays
 * between them. 0 cores means those of the machine that ran the program.
 */
void plan_make(struct loop_findings *loops, const struct findings *findings, unsigned cores);
void plan_free(struct loop_findings *loops);

/** As program_speedup, on an input for which the serial program takes that long. */
double speedup_at_size(const struct plan *plan, const struct loop_finding *const *loops, size_t count,
                       unsigned cores, double seconds);

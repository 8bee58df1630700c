// analysis/plans/plan.h: from verdicts to skeletons, farms, pipelines and the plan.
#pragma once

#include "analysis/findings.h"
#include "analysis/verdicts/findings.h"

/** All zeros will do. */
struct scene {
	const struct findings *findings; // for its objects
	struct machine machine;
	unsigned cores;
};

/** Fills `plan` and each loop's `farm`. */
void plan_make(struct loop_findings *loops, const struct scene *scene);
void plan_free(struct loop_findings *loops);

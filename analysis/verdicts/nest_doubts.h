// analysis/verdicts/nest_doubts.h: whether the run shows what a rewritten nest's text leaves open.
#pragma once

#include "analysis/findings.h"
#include "analysis/verdicts/findings.h"
#include "source/nest_answer.h"

/** `nest` is its outermost loop. Only NEST_DOUBT_APART needs the objects of `findings`. */
bool run_settles(const struct findings *findings, const struct loop_finding *nest,
                 const struct nest_doubt *doubt);

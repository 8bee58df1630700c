// analysis/hints/hints.h: applies each rule to each object, and ranks the hints that result.
#pragma once

#include "analysis/findings.h"
#include "analysis/thresholds.h"

/** Fills `findings->hints`. The objects, plan and profile must be final. `cores` may be 0. */
void hints_find(struct findings *findings, const struct thresholds *thresholds, unsigned cores);
/** Every kind of hint in turn, then NULL. */
const struct hint_kind *hint_kind_at(size_t index);

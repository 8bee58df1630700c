// source/config/stakes.h: whether it would pay to settle the macros of a place.
#pragma once

#include "source/facts/describe.h"

enum stake {
	STAKE_REPORT, // the facts and the run leave no way to an edit
	STAKE_ORDER,  // only to one that keeps some order
	STAKE_SAFETY, // it may be safe
};

enum stake stake_of(const struct loop_place *place, const struct loop_source *facts);

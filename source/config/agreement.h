// source/config/agreement.h: what is left of a loop's facts when it is not known which reading is the
// build's.
#pragma once

#include "events/loop_source.h"
#include "source/config/evidence.h"

/** Leaves in `into` what holds for both. Where they differ in what decides a verdict, that is nothing. */
void facts_agree(struct loop_source *into, struct loop_source *other, const char *macro);
/** The same for a variable whose type the reading has wrong. */
void allow_for_variable(struct loop_source *facts, struct text loop, const struct wrong_variable *variable);
void give_up(struct loop_source *facts, const char *why);

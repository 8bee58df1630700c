// analysis/verdicts/nest_doubts.h: whether the run shows what a rewritten nest's text leaves open.
#pragma once

#include "analysis/catalog.h"
#include "analysis/findings.h"
#include "analysis/verdicts/findings.h"
#include "source/nest_answer.h"

/** Decodes the answer of a LOOP_PACKET_NEST. NULL if it is malformed. */
struct reordering *reordering_decode(struct byte_reader *in, struct catalog *catalog);
/** Takes NULL. */
void reordering_destroy(struct reordering *reordering);
/** `nest` is its outermost loop. Only NEST_DOUBT_APART needs the objects of `findings`. */
bool run_settles(const struct findings *findings, const struct loop_finding *nest,
                 const struct nest_doubt *doubt);

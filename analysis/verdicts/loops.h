// analysis/verdicts/loops.h: turns the packets of TOPIC_LOOPS, of one run or several, into verdicts.
#pragma once

#include "analysis/catalog.h"
#include "analysis/findings.h"
#include "analysis/verdicts/findings.h"

/** Creates `*loops` on first use, and keeps its strings in `catalog`. False if the packet is malformed. */
bool loops_add(struct loop_findings **loops, struct catalog *catalog, const struct event_packet *packet);
// These two take NULL.
/** Without `is_complete`, a dependence may have gone unseen. */
void loops_finish(struct loop_findings *loops, bool is_complete, bool reassociates);
void loops_destroy(struct loop_findings *loops);

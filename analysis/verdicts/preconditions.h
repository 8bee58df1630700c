// analysis/verdicts/preconditions.h: the second judgement. A safe loop may still be one that no edit suits.
#pragma once

#include "analysis/verdicts/findings.h"

/** Sets a safe loop's `pragma` or `why_no_pragma`. `obstacle` may be NULL. */
void loop_choose_edit(struct loop_finding *loop, const char *obstacle);
void loop_edits_free(struct loop_finding *loop);

// pragma.c
char *pragma_for(const struct loop_finding *loop);

// tests/unit/analysis/summary.h: findings as short text, which makes expectations easy to read.
#pragma once

#include "analysis/analysis.h"
#include "tests/unit/events/stream.h"

/** As in "read-forward strict @6 x1 n10 s1; ...": line, repeats, accesses, stride. The caller frees it. */
char *summarise_phases(const struct object_finding *object);
/** As in "read 10, insert 4". The caller frees it. */
char *summarise_operations(const struct object_finding *object);
/** All but the pictures. The caller frees it. */
char *summarise_findings(const struct findings *findings);

// analysis/summary.h: all that the accesses of a long run gave, so that its trace need not be played again.
#pragma once

#include "analysis/catalog.h"
#include "analysis/findings.h"
#include "analysis/profile/traffic.h"
#include "events/bytes.h"

/** Both must be finished. */
void summary_encode(byte_buffer *out, const struct findings *findings, const struct site_traffic *traffic,
                    const struct thresholds *thresholds);
/** Whether it was made with these thresholds, and by a release that keeps the same sums. */
bool summary_suits(struct byte_reader in, const struct thresholds *thresholds);
/** For a stream whose accesses were left out, in place of collect_objects. False if it is malformed. */
bool summary_decode(struct byte_reader in, struct catalog *catalog, struct findings *findings,
                    struct site_traffic *traffic);

// analysis.c
struct analysis;
/** Finishes the analysis. The caller frees the bytes. */
byte_buffer analysis_summary(struct analysis *analysis);
/** Before the first event. If it returns true, the stream must have no accesses or edits. Takes the bytes. */
bool analysis_take_summary(struct analysis *analysis, byte_buffer summary);

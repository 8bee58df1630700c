// analysis/verdicts/coverage.h: which lines and calls ran, over all the runs. A run that shows no dependence
// vouches only for the writes that it watched.
#pragma once

#include "analysis/catalog.h"
#include "analysis/verdicts/storage.h"
#include "events/loop_run.h"

/** All zeros is empty. */
struct coverage {
	struct u64_map lines;     // by file name and number
	struct u64_map functions; // by name
};

void coverage_add(struct coverage *coverage, struct catalog *catalog, const struct coverage_record *record);
void coverage_add_function(struct coverage *coverage, struct catalog *catalog,
                           const struct function_record *record);
void coverage_free(struct coverage *coverage);
/** RUN_NEVER_RAN, RUN_UNSEEN or RUN_DISJOINT. `is_in_loop` says that its function is known to have run. */
enum run_class coverage_of_site(const struct coverage *coverage, const struct text_site *site,
                                bool is_in_loop);
/** A store to static data, or input or output, that no run reached in a function or its callees; or NULL. */
const struct text_site *coverage_untaken(const struct coverage *coverage, const char *function);
/** Whether a store or call on its lines never ran, whichever else did. */
bool coverage_has_idle_part(const struct coverage *coverage, const struct text_site *site);
/** Of all its lines, as enum line_flag. */
uint32_t coverage_flags(const struct coverage *coverage, const struct text_site *site);
uint32_t coverage_flags_of_kin(const struct coverage *coverage, const struct text_site *site);
/** Whether those lines call a vector version of a mathematical function. */
bool coverage_has_vector_math(const struct coverage *coverage, const struct text_site *lines);

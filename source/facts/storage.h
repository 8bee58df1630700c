// source/facts/storage.h: one thing that a loop writes, with all the touches that may meet it.
#pragma once

#include "source/facts/study.h"

struct group {
	struct written written;
	const struct variable *variable; // or NULL
	struct path start; // what all its paths begin with: the variable, and its leading fields
	unsigned pointers; // on the way to it
	touch_list writes;
	touch_list related;    // all that may meet a write, with the writes
	touch_list folded;     // those of them that a fold must account for
	uint32_t aliased_line; // of a moving read, under no test, that a write may meet by another name; or 0
	bool is_used_by_callee;
	bool needs_old_value; // in a later entry too, so it counts as read later
	bool meets_unknown;   // a pointer that could not be followed may lead to it
};

// roles.c
/** Sets the role in `written`, and what goes with it. */
void find_role(struct study *study, struct group *group);

// sizes.c
/** A condition on the sizes, in the language's words, under which its iterations never meet; or NULL. */
const char *condition_to_stay_apart(struct study *study, const struct group *group);
/** Sets `wraps` and `fits_if`. */
void describe_wrapping(struct study *study, const struct touch *write, struct text_site *site);
/** For a[row[i] * 5 + j]: a condition on the sizes under which different rows do not overlap; or NULL. */
const char *condition_to_keep_rows(struct study *study, const struct touch *write);

// scratch.c
/** Of storage that iterations are not shown to keep apart. ROLE_OBSCURE if it is not of these kinds. */
enum written_role scratch_role(struct study *study, struct group *group);
/** Whether an iteration can end without having written it. */
bool may_stay_unwritten(const struct study *study, const struct group *group);

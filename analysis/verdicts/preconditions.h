// analysis/verdicts/preconditions.h: the second judgement. A safe loop may still be one that no edit suits.
#pragma once

#include "analysis/catalog.h"
#include "analysis/verdicts/findings.h"
#include "events/unit_build.h"

/** Sets a safe loop's `edits`, and its `pragma` or `why_no_pragma`. `obstacle` may be NULL. */
void loop_choose_edit(struct loop_finding *loop, const char *obstacle);
/** For a loop that appends: its pragma as a farm of packets, or NULL if threads would change its result. */
char *loop_packet_pragma(struct loop_finding *loop);
/** What rules out every edit, or NULL. */
const char *why_no_threads(struct loop_finding *loop);
void loop_edits_free(struct loop_finding *loop);

// collapse.c
/** After both have their edits. */
void loop_try_collapse(struct loop_finding *outer, const struct loop_finding *inner);

// edit_setting.c
void edit_setting_add_build(struct edit_setting *setting, struct catalog *catalog,
                            const struct unit_build *build);
/** For any file of the program. */
void edit_setting_add_file(struct edit_setting *setting, struct catalog *catalog, const char *path);

// precondition_copies.c
const char *why_no_own_copy(const struct loop_finding *loop, const struct loop_variable *variable);
/** For a fold into elements, against copies that are merged. */
bool atomics_beat_window(const struct loop_finding *loop, const struct edit_object *object);
/** Or says why it cannot. The caller frees that. */
char *keep_windows_from_atomics(struct edit *edit);
bool atomics_are_cheapest(const struct loop_finding *loop, const struct loop_variable *variable);
bool shares_part_of_block(const struct loop_finding *loop, const struct edit *edit);
struct handled own_copy(const struct loop_finding *loop, const struct loop_variable *variable);
// pragma.c
/** As a reduction clause spells it. */
const char *operator_in(bool is_fortran, enum reduction reduction);
/** For a loop that has a `pragma`, with a task for each iteration. */
char *task_loop_directive(const struct loop_finding *loop);

// precondition_variables.c
struct variable_choice {
	const struct loop_finding *loop;
	bool reassociates;
	bool takes_turns;     // orders its folds by a region in each iteration, and not by blocks
	uint64_t stack_bytes; // of the copies so far
	struct edit *edit;
};

/** Adds it to the edit, or says why nothing suits it. The caller frees that. */
char *choose_handling(struct variable_choice *choice, const struct loop_variable *variable);
/** Whether its result depends on the order of a sum or product. */
bool is_float_fold(const struct loop_variable *variable);
/** What is done with it, for the report; NULL if a clause does it. The caller frees it. */
char *handling_words(const struct handled *handled);

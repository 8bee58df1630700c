// analysis/verdicts/verdict.h: weighs what the run showed against what the source says. Private to this
// folder. The run alone decides that a loop is dependent. The source can only explain a dependence as one
// that a clause removes, or as the compiler's doing; or cast doubt on a run that showed none.
#pragma once

#include "analysis/verdicts/findings.h"

struct trial {
	struct loop_finding *loop;
	const struct loop_source *source; // NULL unless it was read
	char *doubt;                      // the first reason not to call it safe, or NULL
	char *obstacle;                   // the first reason why it can have no pragma, or NULL
	bool has_reduction, folds_in_register;
};

/** Keeps the first of each. */
__attribute__((format(printf, 2, 3))) void trial_doubt(struct trial *trial, const char *format, ...);
__attribute__((format(printf, 2, 3))) void trial_obstruct(struct trial *trial, const char *format, ...);
/** Unless the loop has one of that name. */
void trial_share(struct trial *trial, struct loop_variable variable);

/** On entry the loop's `dependences` are all that was seen. */
void loop_judge(struct loop_finding *loop);

// excuses.c
/** Leaves in `dependences` only those that block the loop. */
void excuse_dependences(struct trial *trial);

// source_review.c
/** What the source calls the dependence's object, or NULL. */
const struct written *written_named(const struct trial *trial, const char *object);
/** True if the text alone shows that iterations share nothing, provided that different names do not overlap.
 */
bool source_proves_independence(const struct trial *trial);
/** Gives it a clause. False if a copy for each thread would change the result. */
bool privatise(struct trial *trial, const struct written *written);
void share_reduction(struct trial *trial, const struct written *written);
void review_source(struct trial *trial);
/** The same for a call of a standard algorithm. */
void review_algorithm(struct trial *trial);

// reasons.c
/** Folds those that differ only in their site, and puts the one to blame first. */
void order_dependences(struct loop_finding *loop);
char *dependence_reason(const struct loop_finding *loop, const struct carried_record *carried);

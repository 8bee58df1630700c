// analysis/verdicts/order.h: an edit for a loop that is not safe as a whole. It keeps the order of what
// blocks the loop. The rest is judged as a loop of its own, so it meets all the preconditions of the other
// edits.
#pragma once

#include "analysis/verdicts/findings.h"
#include "events/loop_order.h"

enum order_kind {
	ORDER_REGION, // the tail is an ordered region
	ORDER_TASKS,  // one thread runs the head, and makes tasks of the middle and the tail
	ORDER_SEARCH,
	ORDER_WAVEFRONT,
	ORDER_BANDS, // a wavefront of passes over the same rows
};

enum task_stage { MIDDLE, TAIL };

/** How the tasks get at a variable. */
struct passing {
	const struct body_variable *variable;
	bool is_copied[2]; // by enum task_stage
	bool is_scratch;   // the middle's copy needs no value
	bool is_handed_on; // from the middle to the tail
};

struct ordering {
	enum order_kind kind;
	struct order_facts facts;
	struct loop_finding rest;   // the loop's `conditions` hold for it too
	statement_set middle, tail; // of a pipeline; the head has all others
	// Or NULL; the expressions that the cuts before and after the middle take out of their statements.
	const struct body_statement *argument, *result;
	VEC(struct passing) passings;
	const struct loop_finding *passes[MOST_PASSES]; // one for each of the bands' facts
};

/** The text from the first of the whole statements to the last; empty if there is none. */
struct text_range statements_range(const struct order_facts *facts, statement_set statements);
/** What the edit does, for the report. */
const char *ordering_words(const struct ordering *ordering);
/** Takes NULL. */
void ordering_destroy(struct ordering *ordering);

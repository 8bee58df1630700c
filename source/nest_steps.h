// source/nest_steps.h: the steps of `phtrace whatif`, parsed. phtrace-whatif(1) defines them.
#pragma once

#include "core/error.h"
#include "core/vec.h"

enum verb {
	VERB_INTERCHANGE,
	VERB_ORDER,
	VERB_REVERSE,
	VERB_TILE,
	VERB_UNROLL,
	VERB_REROLL,
	VERB_FUSE,
	VERB_DISTRIBUTE,
	VERB_SKEW,
	VERB_SEARCH,
	VERB_COUNT,
};

enum { STEP_MAX_OPERANDS = 8 };

struct nest_step {
	enum verb verb;
	const char *loops[STEP_MAX_OPERANDS];
	uint32_t numbers[STEP_MAX_OPERANDS]; // sizes, a factor or lines
	unsigned loop_count, number_count;
};

struct nest_steps {
	char *words;
	VEC(struct nest_step) list;
};

/** Call steps_free even if this fails. */
struct ph_error *steps_parse(const char *text, struct nest_steps *ret);
void steps_free(struct nest_steps *steps);
/** The word that begins each kind of step; NULL past the last. */
const char *step_verb(size_t at);
/** As it would be parsed. The caller frees it. */
char *step_text(const struct nest_step *step);

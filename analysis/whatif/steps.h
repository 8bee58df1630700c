// analysis/whatif/steps.h: the steps of whatif.h, parsed. Private.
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
	VERB_SEARCH,
	VERB_COUNT,
};

enum { STEP_MAX_OPERANDS = 8 };

struct step {
	enum verb verb;
	const char *loops[STEP_MAX_OPERANDS];
	uint32_t numbers[STEP_MAX_OPERANDS]; // sizes, a factor or lines
	unsigned loop_count, number_count;
};

struct steps {
	char *words;
	VEC(struct step) list;
};

/** Call steps_free even if this fails. */
struct ph_error *steps_parse(const char *text, struct steps *ret);
void steps_free(struct steps *steps);
/** As it would be parsed. The caller frees it. */
char *step_text(const struct step *step);

// source/nests/answer.h: answers questions about a unit's nests, under each reading that may be the build's.
#pragma once

#include "source/config/reading.h"
#include "source/nest_answer.h"

struct nest_inquiry {
	front_end *read;
	const struct compilation *compilation;
	const struct nest_question *questions;
	size_t count;
};

/** An errand, whose subject is an inquiry. The first reading answers, and later ones try a plan's steps. */
void nests_answer_early(const struct errand *errand, struct unit *unit, const struct reading *reading,
                        byte_buffer *out);
/** After the readings: an answer for each question. Like all else in phtrace-source, they are kept. */
const struct nest_answer *nests_answer(const struct errand *errand, const struct reading *best);

// The rest is private to source/nests.

/** It changes the function's tree. Takes `followers` more loops after this one. */
struct nest_answer answer_for_loop(struct node *loop, const struct unit_request *request,
                                   const struct nest_question *question, unsigned followers,
                                   bool *lacks_follower_ret);

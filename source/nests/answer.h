// source/nests/answer.h: answers questions about a unit's nests, under each reading that may be the build's.
#pragma once

#include "source/config/reading.h"
#include "source/nest_answer.h"

struct nest_inquiry {
	front_end *read;
	const struct compilation *compilation;
	const struct reading *reading; // the best, whose places the questions mean
};

/** `ret` gets an answer for each question. Like all else in phtrace-source, they are kept. */
void nests_answer(const struct nest_inquiry *inquiry, const struct nest_question *given, size_t count,
                  struct nest_answer *ret);

// The rest is private to source/nests.

/** It changes the function's tree. Takes `followers` more loops after this one. */
struct nest_answer answer_for_loop(struct node *loop, const struct unit_request *request,
                                   const struct nest_question *question, unsigned followers,
                                   bool *lacks_follower_ret);

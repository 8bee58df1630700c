// source/nest_reader.h: asks phtrace-source about the nests of a saved run.
#pragma once

#include "source/run_units.h"

/** All zeros is empty. Of several runs it keeps the last. */
struct nest_reader {
	struct run_units run;
	bool is_grouped;
};

/** Give it each packet of TOPIC_LOOPS. */
void nest_reader_add(struct nest_reader *reader, const struct event_packet *packet);
/**
 * `loop` is an id of the run, and `flags` are those of -cflags or NULL. The answer's strings last as long as
 * the reader. Free its lists with nest_answer_free.
 */
struct nest_answer nest_reader_ask(struct nest_reader *reader, uint32_t loop, const char *flags,
                                   const struct nest_question *question);
void nest_reader_free(struct nest_reader *reader);

// events/launch_socket.h: how the shim asks the analyser about a launch that it may split. A connection
// carries one question and its answer, each ended by the end of the stream. Both sides must belong to one
// user.
#pragma once

#include "events/launch_log.h"

/** A listening socket with a fresh abstract name, which the caller frees; or -1, with errno set. */
int question_listen(char **name_ret);
/** The connection to answer on, or -1. */
int question_accept(int listener, byte_buffer *question_ret);
/** Closes the connection. */
void question_answer(int connection, const byte_buffer *answer);
/** Waits for the answer. False if there is none. */
bool question_ask(const char *name, const byte_buffer *question, byte_buffer *answer_ret);

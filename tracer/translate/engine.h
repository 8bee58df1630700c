// tracer/translate/engine.h: the translate engine in the front: its answers to the guardian.
#pragma once

#include "tracer/reader/reader.h"

struct ph_error *translate_on_control(struct traced_process *process, const struct message *message, int fd,
                                      struct reply *reply);
struct ph_error *translate_on_arena(struct traced_process *process, const struct message *message, int fd);
void translate_on_request(struct traced_thread *thread, const struct message *message, struct reply *reply);
/** These do nothing for a process of another engine. */
void translate_code_changed(struct traced_process *process);
/** Lets allocations stop again, if some have gone unexamined and there is time for them. */
void translate_review_naming(struct traced_process *process);
void translate_end_thread(struct traced_thread *thread);
void translate_end(struct traced_process *process);

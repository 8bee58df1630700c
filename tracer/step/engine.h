// tracer/step/engine.h: the step engine in the front. It is the plain reference for the translate engine:
// the same probes, evaluated from the registers before and after each instruction.
#pragma once

#include "tracer/reader/reader.h"

void step_on_request(struct traced_thread *thread, const struct message *message, struct reply *reply);
void step_forget_code(struct traced_process *process);

// tracer/playback/functions.h: finds the functions that -fragments names, and the registers through which
// each takes and gives values. Their code decides that, since an optimiser may change a signature.
#pragma once

#include "tracer/playback/recorder.h"

/** In the program and the libraries that it starts with. Refuses a name that has no code of its own. */
struct ph_error *functions_find(struct recorder *recorder, struct address_space *space);
/** Takes over `function`, and returns its number. */
uint32_t functions_add(struct recorder *recorder, const struct placed_image *placed,
                       struct play_function function);
/** Tells calls apart by those of the integer `arguments` that the function reads. */
uint64_t function_argument_key(const struct play_function *function, const uint64_t *arguments);

// tracer/playback/reader.h: feeds a thread's records to its strand, in a pass of its own.
#pragma once

#include "tracer/objects/traced.h"

/** Its listener is a struct recorder. */
extern const struct listener_ops fragment_reader;

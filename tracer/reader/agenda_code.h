// tracer/reader/agenda_code.h: the pieces that give a busy block's records to the tracker.
#pragma once

#include "tracer/objects/traced.h"

/** It goes on to the block's first leg. NULL while the block is not busy. */
const struct piece *block_find_agenda_piece(struct traced_thread *thread, struct block *block,
                                            const uint64_t *record);

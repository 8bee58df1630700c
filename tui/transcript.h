// tui/transcript.h: the latest output of a launched program. Any thread may use it.
#pragma once

#include "core/threads.h"
#include "events/bytes.h"
#include "tui/text.h"

enum { TRANSCRIPT_KEPT_BYTES = 16 << 20 };

struct transcript {
	pthread_mutex_t lock;
	byte_buffer bytes;      // at least the last TRANSCRIPT_KEPT_BYTES
	_Atomic uint64_t total; // ever added
};

void transcript_init(struct transcript *transcript);
void transcript_add(struct transcript *transcript, const void *bytes, size_t size);
/** Its last `most` bytes as a terminal would show them, but without effects. */
struct text transcript_tail(struct transcript *transcript, size_t most);
void transcript_deinit(struct transcript *transcript);

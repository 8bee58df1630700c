// events/narrowing.h: the listed offsets of a run in fewer bytes, for the relay. Between two cores that share
// no cache, moving an offset can cost more than analysing it.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { NARROWED_HEAD = 16 }; // bytes

/** Of every `stride`-th word. Returns the bytes written: a multiple of 8, and at most a head and the words.
 */
size_t list_narrow(void *into, const uint64_t *listed, int64_t stride, size_t count);
/** Returns the bytes read. */
size_t list_widen(uint64_t *into, const void *narrowed, size_t count);

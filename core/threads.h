// core/threads.h: threads that leave the signals to the main one.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "core/error.h"

/** The thread takes no signals but its own faults, so that each goes where it would without it. */
struct ph_error *quiet_thread_start(pthread_t *ret, void *(*run)(void *), void *context);

// opencl-shim/layer/split/split.h: what the hooks need to run launches on several devices; see
// docs/internals/opencl.md. Without -split, nothing here does anything.
//
// The host's commands pass a gate, one at a time. While the host is *quiet*, everything that it has enqueued
// ends without its help. A launch can then be split within its own call, and its results can stay on the
// devices. While it has a user event or a callback outstanding, its own buffers are kept whole, and a split
// launch waits for its turn in a thread of its own.
#pragma once

#include "opencl-shim/layer/shim.h"

// gate.c
bool split_is_on(void);
/** Returns whether the host is quiet, for gate_leave. It then stays so until that call. */
bool gate_enter(driver next);
void gate_leave(bool is_quiet);
/** The host is not quiet until the matching gate_resume. */
void gate_suspend(driver next);
void gate_resume(void);
/** A command has gone to this queue. */
void gate_note_queue(cl_command_queue queue);
// What the split holds for an object goes with the host's last reference. These never wait.
void gate_drop_buffer(cl_mem root);
void gate_context_retained(cl_context context);
void gate_context_released(cl_context context);

// buffers.c. These are for a quiet host, inside the gate.
/** Makes bytes of the host's own buffer current. False if a device has failed to give them back. */
bool buffer_fetch(cl_mem root, int64_t begin, int64_t end);
/** They are now current only there. */
void buffer_changed(cl_mem root, int64_t begin, int64_t end);

// launch.c
/** Enqueues the host's launch in one way or the other, and logs it. Takes over `call`. */
cl_int split_enqueue(driver next, struct kernel_call *call, const struct enqueue *enqueue);

// events.c. The event of a split launch is a marker, which answers as the launch would.
void event_retained(cl_event event);
void event_will_be_released(driver next, cl_event event);
bool event_is_split_launch(cl_event event);
cl_int event_profile(driver next, cl_event event, cl_profiling_info question, size_t room, void *answer,
                     size_t *size);

cl_int event_set_callback(driver next, cl_event event, cl_int status, event_callback notify, void *data);
cl_event event_create_user(driver next, cl_context context, cl_int *status);
cl_int event_set_user_status(driver next, cl_event event, cl_int status);

// opencl-shim/layer/shim.h: the library in the host. It passes every call on unchanged, remembers what the
// successful ones made, and appends each launch to a log. All analysis is another process's. One lock guards
// its tables, and is never held while the driver runs.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_layer.h>

#include "core/u64_map.h"
#include "events/launch_log.h"

#define SHIM_EXPORT __attribute__((visibility("default")))

/** The functions behind the shim: the next layer's, or the library's that it was preloaded over. */
typedef const cl_icd_dispatch *driver;

// state.c
/** Keeps errno as it was, until shim_unlock. */
void shim_lock(void);
void shim_unlock(void);
// These need the lock.
/** A number that no other allocation of any process has. */
uint64_t shim_new_allocation(void);
/** The one allocation that stands for this process's own memory. */
uint64_t shim_host_allocation(void);
/** Appends the record to the log, unless it is there. Returns whether it was. */
bool shim_log_once(enum log_record kind, const byte_buffer *body, uint64_t id);
void shim_log(enum log_record kind, const byte_buffer *body);

// by_hand.c
/** A new log, to be reported on when the process ends; or NULL. */
char *by_hand_create_log(void);

// programs.c. A recipe is a program's encoded units. Equal ones are one object, which is never freed.
struct recipe {
	uint64_t id;
	byte_buffer units;
};

void program_created(cl_program handle, cl_uint count, const char **texts, const size_t *lengths);
void program_created_from_binary(cl_program handle, cl_uint count, const size_t *sizes,
                                 const unsigned char **binaries);
void program_forget(cl_program program);
/** Called before the driver builds, since its callback may already make kernels. Returns the old recipe. */
const struct recipe *program_will_build(cl_program handle, const char *options, cl_uint header_count,
                                        const cl_program *headers, const char **header_names);
void program_set_recipe(cl_program handle, const struct recipe *recipe);
const struct recipe *recipe_of_linked(cl_uint count, const cl_program *parts);
/** NULL if the source is not known. Needs the lock. */
const struct recipe *program_recipe(cl_program handle, uint64_t *globals_ret);
void program_gave_binaries(driver next, cl_program handle, unsigned char *const *binaries, size_t count);

// binaries.c: which source a binary was built from, kept on disk for later runs.
void binary_remember(struct blob binary, const byte_buffer *units);
bool binary_recall(struct blob binary, byte_buffer *units_ret);

// memories.c
void memory_created(driver next, cl_mem memory);
void memory_forget(cl_mem memory);
void shared_memory_created(const void *start, size_t size);
void shared_memory_forget(const void *start);
// These need the lock.
bool memory_find(const void *value, size_t size, struct launch_memory *ret);
struct launch_memory shared_memory_find(const void *pointer);

// devices.c
/** The compiler options that make clang predefine what the queue's device does. Lives for ever. */
const char *device_options(driver next, cl_command_queue queue);

// kernels.c
void kernel_created(driver next, cl_kernel handle, cl_program program);
void kernel_cloned(cl_kernel handle, cl_kernel original_handle);
void kernel_forget(cl_kernel kernel);
void kernel_set_argument(cl_kernel handle, cl_uint index, size_t size, const void *value,
                         bool is_shared_pointer);
void kernel_launched(driver next, cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local);

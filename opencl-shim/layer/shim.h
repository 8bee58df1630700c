// opencl-shim/layer/shim.h: the library in the host. It passes calls on, remembers what the successful ones
// made, and appends each launch to a log. Only -split changes a call. All analysis is another process's. One
// lock guards its tables, and is never held while the driver runs.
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

typedef void(CL_CALLBACK *event_callback)(cl_event event, cl_int status, void *data);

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
const struct recipe *recipe_of_linked(cl_uint count, const cl_program *parts, const char *options);
/** NULL if the source is not known. Needs the lock. */
const struct recipe *program_recipe(cl_program handle, uint64_t *globals_ret);
void program_gave_binaries(driver next, cl_program handle, unsigned char *const *binaries, size_t count);

// binaries.c: which source a binary was built from, kept on disk for later runs.
void binary_remember(struct blob binary, const byte_buffer *units);
bool binary_recall(struct blob binary, byte_buffer *units_ret);

// memories.c
/** A memory object, and the one that it lies in, which may be itself. */
struct memory_view {
	cl_mem handle, root; // NULL if the shim does not know it
	struct launch_memory memory, root_memory;
	bool is_buffer;
	bool is_exposed; // the host can reach the root's bytes with no command
	bool is_closed;  // the host may not both read and write the root
};

/** `is_foreign` says that something beside OpenCL may use it. */
void memory_created(driver next, cl_mem memory, bool is_foreign);
void memory_retained(cl_mem memory);
/** Returns the root, if nothing of the host's is then left in it; or else NULL. */
cl_mem memory_released(cl_mem memory);
void memory_mapped(cl_mem memory, int change);
struct memory_view memory_view_of(cl_mem handle);
void shared_memory_created(const void *start, size_t size);
void shared_memory_forget(const void *start);
// These need the lock.
bool memory_find(const void *value, size_t size, struct launch_memory *ret);
struct launch_memory shared_memory_find(const void *pointer);

// devices.c
/** The caller frees it. */
char *device_text(driver next, cl_device_id device, cl_device_info question);
uint64_t device_number(driver next, cl_device_id device, cl_device_info question);
/** As in 120 for OpenCL 1.2. */
unsigned device_version(driver next, cl_device_id device);
cl_context device_new_context(driver next, cl_device_id device);

/** A recipe as one device compiles it. */
struct device_program {
	uint64_t id;        // of the record, or 0 if the source is not known
	uint64_t macros;    // equal for devices that take the same #if branches
	byte_buffer record; // a LOG_PROGRAM
};

/** Takes a NULL recipe. The first call may run a kernel on the device. Lives for ever. */
const struct device_program *program_on_device(driver next, const struct recipe *recipe, cl_device_id device);

// kernels.c
struct kernel_argument {
	bool is_set, is_memory;
	size_t size;
	byte_buffer value; // empty for local memory and shared pointers
	struct launch_memory memory;
	struct memory_view view; // only after kernel_call_find_buffers
};

typedef VEC(struct kernel_argument) kernel_arguments;

/** The arguments of clEnqueueNDRangeKernel. */
struct enqueue {
	cl_command_queue queue;
	cl_kernel kernel;
	cl_uint dimensions;
	const size_t *offset, *global, *local;
	cl_uint wait_count;
	const cl_event *waits;
	cl_event *event;
	bool is_task;
};

/** A launch, with the kernel's arguments as they were at the call. */
struct kernel_call {
	cl_kernel handle;
	cl_device_id device;
	char *name;
	const struct recipe *recipe; // or NULL
	const struct device_program *program;
	uint64_t kernel_id; // of the program and the name
	struct launch_shape shape;
	kernel_arguments arguments;
	byte_buffer record; // a LOG_LAUNCH
	uint64_t id;        // of the record
};

void kernel_created(driver next, cl_kernel handle, cl_program program);
void kernel_cloned(cl_kernel handle, cl_kernel original_handle);
void kernel_forget(cl_kernel kernel);
void kernel_set_argument(cl_kernel handle, cl_uint index, size_t size, const void *value,
                         bool is_shared_pointer);
/** Logs the program. False, with nothing to free, if the call has no device or no work-items. */
bool kernel_call_create(driver next, const struct enqueue *enqueue, struct kernel_call *ret);
void kernel_call_find_buffers(struct kernel_call *call);
void kernel_call_free(struct kernel_call *call);
cl_int enqueue_as_it_is(driver next, const struct enqueue *enqueue);

// launches.c
/** For launch_log_transfer: all memory that the host shares with a device. */
enum { HOST_ALLOCATION = 0 };

void kernel_call_log(const struct kernel_call *call);
/** `launch` is the id of a call that has been logged. */
void launch_log_run(uint64_t launch, const struct launch_run *run);
/** Something other than a launch has read or written the allocation. */
void launch_log_transfer(uint64_t allocation);
/** From now on, that may happen at any time. False if this was known. */
bool launch_log_expect_unseen(void);

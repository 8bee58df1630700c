// opencl-shim/layer/split/parts.h: what the files of the split share.
#pragma once

#include <pthread.h>

#include "events/launch_plan.h"
#include "opencl-shim/layer/split/split.h"

// gate.c
struct split_environment {
	unsigned devices, flags;
	char socket[108];
};

extern struct split_environment settings;
/** Set by the first command that passes the gate. */
extern driver cl;

/** Waits for all that a quiet host has enqueued. */
void gate_finish_queues(void);
/** For the use of workers and their kernels. Taken after the gate's lock. */
void workers_lock(void);
void workers_unlock(void);
/** With every signal blocked, since those are for the host's threads. */
bool thread_start(pthread_t *thread, void *(*work)(void *), void *context);

// workers.c. A worker is a device in a context, with a queue that the host does not see.
struct worker {
	cl_device_id device;
	cl_context context;
	cl_command_queue queue;
	struct u64_map programs; // rebuilt ones, by what they were built from
};

/** The host's device, and then the others, with those that are most like it first. Lives for ever. */
struct team {
	unsigned count;
	bool has_markers; // the host's device takes clEnqueueMarkerWithWaitList
	struct member {
		cl_device_id device;
		char *name;
		bool rounds_alike;      // as the host's device
		bool is_twin;           // the same model
		double power;           // a guess at its speed
		_Atomic cl_int failure; // the error at which it was given up, or 0
	} members[LAUNCH_MOST_DEVICES];
};

struct team *team_of(cl_device_id device);
// These need the workers' lock, and give NULL on failure. Without a context, it is one of the shim's own.
struct worker *worker_for(cl_device_id device, cl_context context);
void workers_drop(cl_context context);

// rebuild.c
struct rebuilt {
	cl_program program;     // NULL if it could not be built
	const char *obstacle;   // then why
	struct u64_map kernels; // by name
};

/** Directives and functions to put before the source, with `@` for a unit's number; NULL for none. */
struct rebuilt *rebuild(struct worker *worker, const struct kernel_call *call, const char *prelude);
/** It belongs to `rebuilt`. */
cl_kernel rebuilt_kernel(struct rebuilt *rebuilt, const char *name);
void rebuilt_destroy(void *value);

// geometry.c
/** What clEnqueueNDRangeKernel takes. */
struct nd_range {
	cl_uint dimensions;
	size_t offset[DIMENSIONS], global[DIMENSIONS], local[DIMENSIONS]; // the last may be zeros
};

struct nd_range geometry_of_whole(const struct launch_shape *shape);
/** The prelude makes its work-items see the whole launch, and is NULL if they do anyway. The caller frees it.
 */
struct nd_range geometry_of_slab(const struct launch_shape *shape, const struct launch_plan *plan,
                                 const struct plan_slab *slab, char **prelude_ret);
/** False if the driver might refuse the launch. */
bool geometry_fits(const struct launch_shape *shape, cl_kernel kernel, cl_device_id device);

// transfers.c
struct endpoint {
	cl_command_queue queue;
	cl_mem memory;
	bool is_closed; // to reads or writes by the host, so a copy must go between
};

/** All wait for the end. `bytes` holds the spans packed, in an order that they decide. */
cl_int spans_read(const struct endpoint *from, const range_list *spans, uint8_t *bytes);
cl_int spans_write(const struct endpoint *to, const range_list *spans, uint8_t *bytes);
cl_int spans_move(const struct endpoint *from, const struct endpoint *to, const range_list *spans);
/** Adds bytes of `spare` between the spans, if fewer transfers then make up for them. */
void spans_widen(range_list *spans, const range_list *spare);

// buffers.c
struct device_copy {
	const struct worker *worker; // NULL for the host's own
	struct endpoint at;
	range_list current; // spans
};

/** A buffer of the host's that is no sub-buffer. Each byte is current in some copy, unless a device has
 * failed. */
struct buffer {
	struct launch_memory memory;
	VEC(struct device_copy) copies; // the first is the host's own
	bool is_exposed;          // the host may touch its bytes unseen, so they are whole between launches
	uint64_t last_writer;     // the launch that is charged for fetching them
	struct trial *last_trial; // or NULL
};

struct buffer *buffer_create(const struct memory_view *view, const struct worker *home);
void buffer_destroy(struct buffer *buffer);
/** The one that lasts from launch to launch while the host is quiet. */
struct buffer *buffer_kept(const struct memory_view *view, const struct worker *home);
/** Its index, or -1 if the device has no room. NULL is the host's own. */
int buffer_copy(struct buffer *buffer, const struct worker *worker);
/** The part of an allocation's spans that lies in the buffer, counted from its start. */
range_list buffer_spans(const struct launch_memory *buffer, const range_list *spans);
/** Moves what the copy lacks of the spans, and adds that to `*bytes`. */
cl_int buffer_supply(struct buffer *buffer, int copy, const range_list *spans, uint64_t *bytes);
/** They are now current only there. */
void buffer_assign(struct buffer *buffer, int copy, const range_list *spans);
/** The copy's bytes there can be trusted no longer. */
void buffer_spoil(struct buffer *buffer, int copy, const range_list *spans);
/** Makes all of it current in the host's own copy. */
cl_int buffer_gather(struct buffer *buffer, uint64_t *bytes);
/** And nowhere else. */
void buffer_reset(struct buffer *buffer);
bool buffers_are_kept(void);
/** For a launch on the host's device. A NULL access is to all of the buffer. */
bool buffer_claim(const struct memory_view *view, const struct plan_access *access);
/** Makes every buffer whole, and frees its other copies. */
bool buffers_gather_all(void);
void buffer_forget(cl_mem root);

// tuning.c. Any thread may call these.
/** How one kernel fares on each number of devices, at one order of size. */
struct trial;

struct shares tuning_shares(const struct team *team, const struct kernel_call *call, unsigned devices);
/** Each device has run its slab of the plan in these seconds. */
void tuning_learn(const struct team *team, const struct kernel_call *call, const struct launch_plan *plan,
                  const double *seconds);
struct trial *trial_of(const struct team *team, const struct kernel_call *call);
/** The number of devices for the next run. `*is_timed_ret` says whether trial_charge wants its time. */
unsigned trial_next(struct trial *trial, unsigned most, bool *is_timed_ret);
unsigned trial_best(const struct trial *trial);
/** Adds to the time of the last run. Takes NULL. */
void trial_charge(struct trial *trial, double seconds);

// job.c
/** One launch, from the host's call until its end. */
/** By the host's clock, in nanoseconds. */
struct launch_times {
	uint64_t queued, began, ended;
};

struct job {
	struct kernel_call call;
	struct team *team;
	bool has_plan;
	struct launch_plan plan;
	struct trial *trial; // or NULL
	bool is_deferred;    // it runs while the host is not quiet
	cl_context context;
	cl_kernel whole; // a kernel of the host's program with the call's arguments, or NULL
	VEC(struct buffer *) buffers;
	VEC(cl_mem) held; // released with the job
	struct slab_run {
		const struct worker *worker; // NULL for the host's device
		cl_command_queue queue;
		cl_kernel kernel;
		struct nd_range range;
		bool is_first; // of that kernel, so the driver may still compile
		cl_int status;
		bool has_begun; // the device has taken the launch, so it may have written
		double seconds;
	} slabs[LAUNCH_MOST_DEVICES];
	cl_command_queue home_queue; // the worker's
	struct launch_times times;
	struct launch_run run;
	char reason[256];
};

/** Notes why it runs on one device, and returns false. */
__attribute__((format(printf, 2, 3))) bool job_decline(struct job *job, const char *format, ...);
bool job_decline_for_failure(struct job *job, const struct member *member);
/** Holds what the host may release after its call. False if the driver might refuse the launch. */
bool job_hold(struct job *job);
// These need the workers' lock.
/** Builds and allocates, and changes no byte of the host's. */
bool job_prepare(struct job *job);
cl_int job_run(struct job *job);
cl_int job_run_whole(struct job *job);
void job_destroy(struct job *job);

// choice.c
/** Gets the analyser's plan for so many of the team. */
bool choice_ask(struct job *job, unsigned devices);
/** True if the job has a plan with slabs, and holds what it needs. */
bool choice_make(struct job *job, unsigned devices);

// verify.c
/** Whether it is the first of its kind under -verify. */
bool verify_is_due(const struct job *job);
/** Runs it split and then whole. The host gets the second result. */
cl_int verify_run(struct job *job);
bool verify_has_failed(const struct kernel_call *call);

// events.c
/** Takes over `start`, a marker that ended when the launch began. */
void event_add_launch(cl_event event, cl_event start, struct launch_times times);
/** For one that had not run when it was added. */
void event_set_times(cl_event event, struct launch_times times);

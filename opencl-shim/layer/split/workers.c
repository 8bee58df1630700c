// The devices that can help, on any platform. Each gets a context of its own, so the host's is left as it is.
#include "opencl-shim/layer/split/parts.h"

enum { MOST_PLATFORMS = 16 };

static struct u64_map teams;
static VEC(struct worker *) own_workers, host_workers;

static bool answers_alike(cl_device_id one, cl_device_id other, cl_device_info question)
{
	return device_number(cl, one, question) == device_number(cl, other, question);
}

static bool says_alike(cl_device_id one, cl_device_id other, cl_device_info question)
{
	char *first = device_text(cl, one, question), *second = device_text(cl, other, question);
	bool is_alike = strcmp(first, second) == 0;
	free(first);
	free(second);
	return is_alike;
}

static struct member member_for(cl_device_id device, cl_device_id home)
{
	bool is_same_driver = answers_alike(device, home, CL_DEVICE_PLATFORM) &&
	                      says_alike(device, home, CL_DRIVER_VERSION),
	     is_twin = is_same_driver && says_alike(device, home, CL_DEVICE_NAME),
	     are_cpus = device_number(cl, device, CL_DEVICE_TYPE) & device_number(cl, home, CL_DEVICE_TYPE) &
	                CL_DEVICE_TYPE_CPU;
	return (struct member){
		device, device_text(cl, device, CL_DEVICE_NAME), is_twin || (is_same_driver && are_cpus),
		is_twin,
		.power = (double)(device_number(cl, device, CL_DEVICE_MAX_COMPUTE_UNITS) ?: 1) *
		         (double)(device_number(cl, device, CL_DEVICE_MAX_CLOCK_FREQUENCY) ?: 1)
	};
}

/** It must lay out data as the host's device does. */
static bool can_help(cl_device_id device, cl_device_id home)
{
	return device != home && (uintptr_t)device != device_number(cl, home, CL_DEVICE_PARENT_DEVICE) &&
	       device_number(cl, device, CL_DEVICE_AVAILABLE) &&
	       device_number(cl, device, CL_DEVICE_COMPILER_AVAILABLE) &&
	       answers_alike(device, home, CL_DEVICE_ADDRESS_BITS) &&
	       answers_alike(device, home, CL_DEVICE_ENDIAN_LITTLE);
}

static void add_member(struct team *team, struct member member)
{
	unsigned at = team->count++;
	for (; at > 1 && team->members[at - 1].rounds_alike + team->members[at - 1].is_twin <
	                         member.rounds_alike + member.is_twin;
	     at--)
		team->members[at] = team->members[at - 1];
	team->members[at] = member;
}

static struct team *gather_team(cl_device_id home)
{
	struct team *team = ph_new(struct team);
	cl_platform_id platforms[MOST_PLATFORMS];
	cl_uint platform_count = 0;
	team->has_markers = device_version(cl, home) >= 120;
	add_member(team, member_for(home, home));
	cl->clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count);
	for (cl_uint platform = 0; platform < ph_min(platform_count, MOST_PLATFORMS); platform++) {
		cl_device_id devices[LAUNCH_MOST_DEVICES];
		cl_uint count = 0;
		cl->clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_ALL, LAUNCH_MOST_DEVICES, devices,
		                   &count);
		for (cl_uint at = 0; at < ph_min(count, LAUNCH_MOST_DEVICES); at++)
			if (team->count < LAUNCH_MOST_DEVICES && can_help(devices[at], home))
				add_member(team, member_for(devices[at], home));
	}
	return team;
}

struct team *team_of(cl_device_id device)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_mutex_lock(&lock);
	struct team *team = u64_map_get(&teams, (uintptr_t)device);
	if (!team)
		u64_map_put(&teams, (uintptr_t)device, team = gather_team(device));
	pthread_mutex_unlock(&lock);
	return team;
}

struct worker *worker_for(cl_device_id device, cl_context context)
{
	typeof(own_workers) *workers = context ? &host_workers : &own_workers;
	vec_each(known, workers)
		if ((*known)->device == device && (!context || (*known)->context == context))
			return *known;
	struct worker worker = { device, .context = context ?: device_new_context(cl, device) };
	if (!worker.context)
		return NULL;
	worker.queue = cl->clCreateCommandQueue(worker.context, device, 0, NULL);
	if (context && worker.queue)
		cl->clRetainContext(context);
	if (!context && !worker.queue)
		cl->clReleaseContext(worker.context);
	return worker.queue ? *vec_push(workers, ph_memdup(&worker, sizeof(worker))) : NULL;
}

void workers_drop(cl_context context)
{
	for (size_t at = host_workers.count; at--;) {
		struct worker *worker = host_workers.items[at];
		if (worker->context != context)
			continue;
		vec_remove(&host_workers, at);
		u64_map_free(&worker->programs, rebuilt_destroy);
		cl->clReleaseCommandQueue(worker->queue);
		cl->clReleaseContext(context);
		free(worker);
	}
}

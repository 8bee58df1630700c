// What the log says of launches: each one, how it ran, and whether a transfer came between two.
#include "opencl-shim/layer/shim.h"

static struct u64_map launched; // the allocations of the launches since the last LOG_TRANSFER
static bool has_unseen_commands;

static void log_transfer(void)
{
	shim_log(LOG_TRANSFER, &(byte_buffer){ 0 });
	u64_map_free(&launched, NULL);
}

void kernel_call_log(const struct kernel_call *call)
{
	shim_lock();
	if (shim_log_once(LOG_LAUNCH, &call->record, call->id)) {
		byte_buffer record = { 0 };
		append_number(&record, call->id);
		shim_log(LOG_REPEAT, &record);
		vec_free(&record);
	}
	vec_each(argument, &call->arguments)
		if (argument->is_memory)
			u64_map_put(&launched, argument->memory.allocation, &launched);
	if (has_unseen_commands)
		log_transfer();
	shim_unlock();
}

void launch_log_run(uint64_t launch, const struct launch_run *run)
{
	byte_buffer record = { 0 };
	append_number(&record, launch);
	run_encode(run, &record);
	shim_lock();
	shim_log(LOG_RUN, &record);
	shim_unlock();
	vec_free(&record);
}

void launch_log_transfer(uint64_t allocation)
{
	shim_lock();
	if (u64_map_get(&launched, allocation == HOST_ALLOCATION ? shim_host_allocation() : allocation))
		log_transfer();
	shim_unlock();
}

bool launch_log_expect_unseen(void)
{
	shim_lock();
	bool is_news = !has_unseen_commands;
	has_unseen_commands = true;
	if (launched.count)
		log_transfer();
	shim_unlock();
	return is_news;
}

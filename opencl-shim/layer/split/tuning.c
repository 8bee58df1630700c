// How many devices a launch gets, and what share each takes. Both follow the measured times, and both change
// ever more rarely, since a change moves data.
#include "opencl-shim/layer/split/parts.h"

enum { WHOLE_WEIGHT = 1024, FIRST_WINDOW = 2, LONGEST_WINDOW = 256 };
// A trial's first runs compile, move data and find the shares. The median of its last ones counts.
enum { RUNS_ALONE = 4, RUNS_SPLIT = 7, RUNS_COUNTED = 3, TRIAL_SPACING = 8 };

#define LEAST_TIMED_SECONDS 2e-4 // shorter times are those of the driver
#define LEAST_SPLIT_SECONDS 1e-3
#define REBUILD_SECONDS 1.0 // about what a first split costs
#define LEAST_GAIN 1.15

struct balance {
	double speeds[LAUNCH_MOST_DEVICES];       // relative to the host's device
	VEC(double) samples[LAUNCH_MOST_DEVICES]; // the same, of each run in the window
	size_t window;
};

struct trial {
	unsigned best, tried; // numbers of devices; the second is 0 between trials
	unsigned runs_tried;
	double seconds[RUNS_COUNTED], best_seconds;
	uint64_t runs, next_start;
};

static struct u64_map balances, trials;

/** Twins share every kernel alike, so that kernels which take turns on a buffer find their parts in place. */
static struct balance *balance_of(const struct team *team, const struct kernel_call *call, unsigned devices)
{
	uint64_t id = (uintptr_t)team + (team->members[devices - 1].is_twin ? 0 : call->kernel_id);
	struct balance *balance = u64_map_get(&balances, id);
	if (balance)
		return balance;
	u64_map_put(&balances, id, balance = ph_new(struct balance));
	balance->window = team->members[devices - 1].is_twin ? 4 * FIRST_WINDOW : FIRST_WINDOW;
	for (unsigned at = 0; at < team->count; at++)
		balance->speeds[at] = team->members[at].power / team->members->power;
	return balance;
}

struct shares tuning_shares(const struct team *team, const struct kernel_call *call, unsigned devices)
{
	struct shares shares = { .devices = devices };
	double total = 0;
	shim_lock();
	const struct balance *balance = balance_of(team, call, devices);
	for (unsigned at = 0; at < devices; at++)
		total += balance->speeds[at];
	for (unsigned at = 0; at < devices; at++)
		shares.weights[at] = (uint32_t)(WHOLE_WEIGHT * balance->speeds[at] / total) ?: 1;
	shim_unlock();
	return shares;
}

static int compare_reals(const void *a, const void *b)
{
	double left = *(const double *)a, right = *(const double *)b;
	return (left > right) - (left < right);
}

/** Takes the medians, if they promise a clearly shorter time. */
static void close_window(struct balance *balance, unsigned devices)
{
	double medians[LAUNCH_MOST_DEVICES], slowest = 0, old_total = 0, new_total = 0;
	for (unsigned at = 0; at < devices; at++) {
		vec_sort(&balance->samples[at], compare_reals);
		medians[at] = balance->samples[at].items[balance->samples[at].count / 2];
		balance->samples[at].count = 0;
		slowest = ph_max(slowest, balance->speeds[at] / medians[at]);
		old_total += balance->speeds[at];
		new_total += medians[at];
	}
	if (slowest / old_total > LEAST_GAIN / new_total)
		memcpy(balance->speeds, medians, devices * sizeof(*medians));
	balance->window = ph_min(2 * balance->window, LONGEST_WINDOW);
}

void tuning_learn(const struct team *team, const struct kernel_call *call, const struct launch_plan *plan,
                  const double *seconds)
{
	unsigned devices = plan->slabs.count;
	double longest = 0, home_speed = (double)plan->slabs.items->group_count / seconds[0];
	for (unsigned at = 0; at < devices; at++)
		longest = ph_max(longest, seconds[at]);
	if (longest < LEAST_TIMED_SECONDS)
		return;
	shim_lock();
	struct balance *balance = balance_of(team, call, devices);
	for (unsigned at = 0; at < devices; at++)
		vec_push(&balance->samples[at],
		         (double)plan->slabs.items[at].group_count / seconds[at] / home_speed);
	if (balance->samples->count >= balance->window)
		close_window(balance, devices);
	shim_unlock();
}

struct trial *trial_of(const struct team *team, const struct kernel_call *call)
{
	const uint64_t *global = call->shape.global;
	uint64_t id = (uintptr_t)team + call->kernel_id +
	              __builtin_clzll(global[0] * global[1] * global[2] | 1) / 2;
	shim_lock();
	struct trial *trial = u64_map_get(&trials, id);
	if (!trial)
		u64_map_put(&trials, id, trial = ph_memdup(&(struct trial){ .best = 1 }, sizeof(*trial)));
	shim_unlock();
	return trial;
}

static unsigned length_of(const struct trial *trial)
{
	return trial->tried == 1 ? RUNS_ALONE : RUNS_SPLIT;
}

static void try(struct trial *trial, unsigned devices)
{
	trial->tried = devices;
	trial->runs_tried = 0;
	memset(trial->seconds, 0, sizeof(trial->seconds));
}

/** One device more is tried while that gains, and only once the kernel has taken as long as trying does. */
static void conclude(struct trial *trial, unsigned most)
{
	qsort(trial->seconds, RUNS_COUNTED, sizeof(*trial->seconds), compare_reals);
	double seconds = trial->seconds[RUNS_COUNTED / 2];
	bool gains = trial->tried == 1 || seconds * LEAST_GAIN < trial->best_seconds,
	     may_pay = seconds >= LEAST_SPLIT_SECONDS;
	if (gains) {
		trial->best = trial->tried;
		trial->best_seconds = seconds;
	}
	bool is_early = trial->tried == 1 && may_pay && seconds * (double)trial->runs < REBUILD_SECONDS;
	trial->next_start = is_early ? (uint64_t)(REBUILD_SECONDS / seconds) : TRIAL_SPACING * trial->runs;
	try(trial, gains && may_pay && !is_early && trial->tried < most ? trial->tried + 1 : 0);
}

unsigned trial_next(struct trial *trial, unsigned most, bool *is_timed_ret)
{
	shim_lock();
	if (trial->tried && trial->runs_tried == length_of(trial))
		conclude(trial, most);
	if (!trial->tried && trial->runs >= trial->next_start)
		try(trial, 1);
	trial->runs++;
	trial->runs_tried++;
	*is_timed_ret = trial->tried;
	unsigned devices = trial->tried ?: trial->best;
	shim_unlock();
	return devices;
}

unsigned trial_best(const struct trial *trial)
{
	shim_lock();
	unsigned best = trial->best;
	shim_unlock();
	return best;
}

void trial_charge(struct trial *trial, double seconds)
{
	shim_lock();
	if (trial && trial->tried && trial->runs_tried + RUNS_COUNTED > length_of(trial))
		trial->seconds[length_of(trial) - trial->runs_tried] += seconds;
	shim_unlock();
}

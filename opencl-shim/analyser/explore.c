// Concrete evaluation is the same executor with some ids constant. Only those ids that stand in the way are
// gone through, so that `local_id ^ 5` costs one group's work-items, whatever the size of the launch.
#include "opencl-shim/analyser/regions.h"

enum { SAMPLE_RUNS = 8 };

struct exploration {
	struct executor executor;
	struct access_summary summary;
	int64_t last_step;
};

/** What one run leaves to do. */
struct rest {
	bool *is_open; // by access
	unsigned ids;
};

static void run_box(struct exploration *exploration, const struct interval ids[ID_COUNT],
                    const bool *is_wanted, bool may_descend, struct rest *rest)
{
	struct executor *executor = &exploration->executor;
	size_t count = executor->model->accesses.count;
	executor->is_wanted = is_wanted;
	executor_run(executor, ids);
	unsigned varying = 0;
	for (unsigned at = 0; may_descend && at < ID_COUNT; at++)
		varying |= (ids[at].low < ids[at].high) << at;
	vec_each(relation, &executor->relations) {
		unsigned to_concretise =
			varying ? ids_to_concretise(&executor->algebra, relation) & varying : 0;
		rest->is_open[relation->access] |= to_concretise != 0;
		rest->ids |= to_concretise;
	}
	bool is_final[count + 1];
	for (size_t at = 0; at < count; at++)
		is_final[at] = !rest->is_open[at];
	summary_add_relations(executor, is_final, &exploration->summary);
}

/** False if it ran out of steps. */
static bool try_box(struct exploration *exploration, const struct interval ids[ID_COUNT],
                    const bool *is_wanted, bool may_descend, struct rest *rest)
{
	if (setjmp(exploration->executor.algebra.out_of_steps))
		return false;
	run_box(exploration, ids, is_wanted, may_descend, rest);
	return true;
}

static bool explore_box(struct exploration *exploration, const struct interval ids[ID_COUNT],
                        const bool *is_wanted);

static bool explore_each(struct exploration *exploration, const struct interval ids[ID_COUNT],
                         const struct rest *rest)
{
	const struct algebra *algebra = &exploration->executor.algebra;
	int64_t first_step = algebra->steps, allowed = exploration->last_step - first_step;
	wide count = 1;
	for (unsigned at = 0; at < ID_COUNT; at++)
		if (rest->ids >> at & 1 && (count *= ids[at].high - ids[at].low + 1) > allowed)
			return false;
	for (int64_t done = 0; done < count; done++) {
		struct interval part[ID_COUNT];
		int64_t digits = done;
		for (unsigned at = ID_COUNT; at--;) {
			part[at] = ids[at];
			if (!(rest->ids >> at & 1))
				continue;
			int64_t values = (int64_t)(ids[at].high - ids[at].low + 1);
			part[at].low = part[at].high = ids[at].low + digits % values;
			digits /= values;
		}
		int64_t spent = algebra->steps - first_step;
		bool is_hopeless = (done >= SAMPLE_RUNS || spent > allowed / SAMPLE_RUNS) &&
		                   spent * count > (wide)allowed * done;
		if (is_hopeless || !explore_box(exploration, part, rest->is_open))
			return false;
	}
	return true;
}

static bool explore_box(struct exploration *exploration, const struct interval ids[ID_COUNT],
                        const bool *is_wanted)
{
	bool is_open[exploration->executor.model->accesses.count + 1];
	struct rest rest = { memset(is_open, 0, sizeof(is_open)), 0 };
	return try_box(exploration, ids, is_wanted, true, &rest) &&
	       (!rest.ids || explore_each(exploration, ids, &rest));
}

static void allow(struct exploration *exploration, int64_t steps)
{
	struct algebra *algebra = &exploration->executor.algebra;
	exploration->last_step = algebra->most_steps = algebra->steps + steps;
}

/** Each way is less exact than the one before it. */
static void explore_model(struct exploration *exploration, const struct interval ids[ID_COUNT], int64_t steps)
{
	const struct binding *binding = exploration->executor.binding;
	struct access_summary *summary = &exploration->summary;
	size_t count = binding->model->accesses.count;
	bool is_wanted[count + 1], is_open[count + 1];
	struct rest rest = { memset(is_open, 0, sizeof(is_open)), 0 };
	memset(is_wanted, true, sizeof(is_wanted));
	allow(exploration, steps / 4);
	bool has_run =
		!binding->model->facts.is_irreducible && try_box(exploration, ids, is_wanted, true, &rest);
	if (has_run && !rest.ids)
		return;
	if (!has_run) {
		summary_truncate(summary, 0, 0);
		memset(is_open, true, sizeof(is_open));
		rest.ids = ALL_IDS;
	}
	size_t regions = summary->regions.count, imprecisions = summary->imprecisions.count;
	allow(exploration, steps);
	if (!binding->model->facts.is_irreducible && explore_each(exploration, ids, &rest))
		return;
	summary_truncate(summary, regions, imprecisions);
	memcpy(is_wanted, is_open, sizeof(is_open));
	memset(is_open, 0, sizeof(is_open));
	allow(exploration, steps / 4);
	if (has_run && try_box(exploration, ids, is_wanted, false, &rest))
		return;
	summary_truncate(summary, regions, imprecisions);
	for (uint32_t at = 0; at < count; at++)
		if (is_wanted[at])
			summary_add_unknown(binding, at, ids,
			                    binding->model->facts.is_irreducible ? DOUBT_CODE : DOUBT_BUDGET,
			                    summary);
}

struct access_summary explore(const struct binding *binding, const struct interval ids[ID_COUNT],
                              int64_t steps)
{
	struct exploration exploration = { 0 };
	executor_init(&exploration.executor, binding);
	explore_model(&exploration, ids, steps);
	executor_free(&exploration.executor);
	regions_coalesce(&exploration.summary.regions);
	return exploration.summary;
}

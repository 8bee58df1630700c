// Shares cores out among a pipeline's farms, and finds the fusions that make it fastest.
// A set of joints has bit n set if loops n and n + 1 are fused.
#include <math.h>

#include "analysis/plans/planner.h"

enum { LEAST_NETWORK_CORES = 8 };

static const double PACKET_SECONDS = 20e-6, LEAST_SWAP_GAIN = 1.1, LEAST_FUSION_GAIN = 1.01;

const char *rule_name(enum rule rule)
{
	static const char *const names[] = { NULL,
		                             "map after map",
		                             "map after filter",
		                             "filter after map",
		                             "fold after map",
		                             "filter after filter",
		                             "swap two filters" };
	return names[rule];
}

// On fewer cores there is little to share out.
unsigned network_cores(const struct plan *plan)
{
	return plan->cores_are_given ? plan->cores : ph_max(plan->cores, LEAST_NETWORK_CORES);
}

static double pace_of(const struct stage *stage)
{
	return stage->seconds / ph_max(stage->workers, 1);
}

double share_out(struct network *network, unsigned cores, double most_workers)
{
	struct stage *end = network->stages + network->count;
	for (struct stage *stage = network->stages; stage < end; stage++)
		stage->workers = cores >= network->count;
	for (unsigned left = cores >= network->count ? cores - network->count : cores; left; left--) {
		struct stage *slowest = NULL;
		for (struct stage *stage = network->stages; stage < end; stage++) {
			bool has_room = !stage->workers || (cores >= network->count && stage->skeleton &&
			                                    stage->workers < most_workers);
			if (has_room && (!slowest || pace_of(stage) > pace_of(slowest)))
				slowest = stage;
		}
		if (!slowest)
			break;
		slowest->workers++;
	}
	double pace = 0;
	for (const struct stage *stage = network->stages; stage < end; stage++)
		pace = fmax(pace, pace_of(stage));
	return pace;
}

static enum skeleton first_part(enum skeleton skeleton)
{
	return skeleton == SKELETON_FILTERMAP || skeleton == SKELETON_FOLDMAP ? SKELETON_MAP
	       : skeleton == SKELETON_MAPFILTER                               ? SKELETON_FILTER
	                                                                      : skeleton;
}

static enum skeleton last_part(enum skeleton skeleton)
{
	return skeleton == SKELETON_FILTERMAP   ? SKELETON_FILTER
	       : skeleton == SKELETON_MAPFILTER ? SKELETON_MAP
	       : skeleton == SKELETON_FOLDMAP   ? SKELETON_FOLD
	                                        : skeleton;
}

/** None if the two together are no skeleton. */
static enum skeleton fused(enum skeleton left, enum skeleton right)
{
	bool is_left_simple = first_part(left) == last_part(left),
	     is_right_simple = first_part(right) == last_part(right);
	if (last_part(left) == first_part(right))
		return is_left_simple ? right : is_right_simple ? left : SKELETON_NONE;
	if (left == SKELETON_MAP && is_right_simple)
		return right == SKELETON_FILTER ? SKELETON_FILTERMAP : SKELETON_FOLDMAP;
	return left == SKELETON_FILTER && right == SKELETON_MAP ? SKELETON_MAPFILTER : SKELETON_NONE;
}

static enum rule rule_at(const struct pipeline *pipeline, unsigned joint)
{
	enum skeleton left = last_part(pipeline->loops[joint]->farm.skeleton),
		      right = first_part(pipeline->loops[joint + 1]->farm.skeleton);
	if (left == SKELETON_FILTER)
		return right == SKELETON_FILTER ? RULE_FILTER_FILTER : RULE_MAP_FILTER;
	return right == SKELETON_MAP      ? RULE_MAP_MAP
	       : right == SKELETON_FILTER ? RULE_FILTER_MAP
	                                  : RULE_FOLD_MAP;
}

static bool build_stages(const struct chain *chain, unsigned joints, struct network *ret)
{
	*ret = (struct network){ 0 };
	for (unsigned at = 0; at < chain->pipeline.loop_count; at++) {
		const struct loop_finding *loop = chain->pipeline.loops[at];
		if (!at || !(joints >> (at - 1) & 1))
			ret->stages[ret->count++] =
				(struct stage){ .first = at, .first_line = loop->about.place.line };
		struct stage *stage = &ret->stages[ret->count - 1];
		stage->skeleton =
			stage->count++ ? fused(stage->skeleton, loop->farm.skeleton) : loop->farm.skeleton;
		stage->last_line = ph_max(loop->about.last_line, loop->about.place.line);
		stage->seconds += loop->farm.seconds;
		stage->output = chain->links[at].name;
		if (!stage->skeleton || chain->conflicts[at] >> stage->first)
			return false;
	}
	return true;
}

// Each stage also deals its packets, and fetches its input from the cores of the stage before.
static void time_network(const struct plan *plan, const struct chain *chain, struct network *network)
{
	const struct pipeline *pipeline = &chain->pipeline;
	const struct machine *machine = &plan->machine;
	double entries = (double)ph_max(pipeline->loops[0]->about.entries, 1),
	       items = iterations_of_entry(pipeline->loops[0]);
	double packets = entries * fmax(1, fmin(items, pipeline->seconds / entries / PACKET_SECONDS)),
	       total = 0, missed = 0;
	struct network loaded = *network;
	for (struct stage *stage = loaded.stages; stage < loaded.stages + loaded.count; stage++) {
		stage->seconds +=
			packets * machine->figures[MACHINE_DEAL] +
			(stage->first ? chain->links[stage->first - 1].bytes / bandwidth_of(machine, 1) : 0);
		total += stage->seconds;
		double most = 0; // what fused loops hand over stays in the cache
		for (unsigned at = stage->first; at < stage->first + stage->count; at++)
			most = fmax(most, pipeline->loops[at]->farm.memory_bytes);
		missed += most;
	}
	double pace = fmax(share_out(&loaded, pipeline->cores, items),
	                   fmax(total / pipeline->cores, missed / bandwidth_of(machine, pipeline->cores)));
	double filling = total / packets * entries, faults = 0;
	for (unsigned at = 0; at < pipeline->loop_count; at++)
		faults += pipeline->loops[at]->farm.updated_bytes * machine->figures[MACHINE_SHARED_UPDATE];
	for (unsigned at = 0; at < network->count; at++)
		network->stages[at].workers = loaded.stages[at].workers;
	network->speedup = pipeline->seconds /
	                   (pace + filling + faults + entries * fork_seconds(machine, pipeline->cores) +
	                    start_seconds(machine, pipeline->cores));
}

/** Its speed-up is 0 if those joints cannot be fused. */
static struct network network_with(const struct plan *plan, const struct chain *chain, unsigned joints)
{
	struct network network;
	if (build_stages(chain, joints, &network))
		time_network(plan, chain, &network);
	return network;
}

static unsigned best_joints(const struct plan *plan, const struct chain *chain)
{
	unsigned best = 0;
	double most = 0;
	for (unsigned joints = 0; joints < (1U << chain->pipeline.loop_count) / 2; joints++) {
		double worth = network_with(plan, chain, joints).speedup /
		               pow(LEAST_FUSION_GAIN, __builtin_popcount(joints));
		if (worth > most) {
			most = worth;
			best = joints;
		}
	}
	return best;
}

// Like with like comes first, so that each step leaves skeletons.
static void add_fusions(const struct plan *plan, struct chain *chain, unsigned joints)
{
	struct pipeline *pipeline = &chain->pipeline;
	unsigned done = 0;
	for (unsigned pass = 0; pass < 2; pass++)
		for (unsigned joint = 0; joints >> joint; joint++) {
			enum rule rule = rule_at(pipeline, joint);
			if (!(joints >> joint & 1) ||
			    pass == (rule == RULE_MAP_MAP || rule == RULE_FILTER_FILTER))
				continue;
			double before = pipeline->rewritten.speedup;
			pipeline->rewritten = network_with(plan, chain, done |= 1U << joint);
			vec_push(&pipeline->rewrites,
			         (struct rewrite){ rule, pipeline->loops[joint], pipeline->loops[joint + 1],
			                           pipeline->rewritten.speedup / before });
		}
}

// If the two tests are independent, each passes the same share of whatever it is given.
static void add_swap(struct chain *chain, unsigned joint)
{
	const struct loop_finding *first = chain->pipeline.loops[joint],
				  *second = chain->pipeline.loops[joint + 1];
	if (first->farm.skeleton != SKELETON_FILTER || second->farm.skeleton != SKELETON_FILTER ||
	    !chain->writes[joint] || !chain->writes[joint + 1] || chain->conflicts[joint + 1] >> joint)
		return;
	double first_passes = fmin(1, (double)second->about.iterations / (double)first->about.iterations);
	double second_passes = fmin(1, chain->writes[joint + 1] / chain->writes[joint]);
	double first_cost = (double)first->about.cost, second_cost = (double)second->about.cost;
	double gain = (first_cost + second_cost) / (second_cost / first_passes + first_cost * second_passes);
	if (gain >= LEAST_SWAP_GAIN)
		vec_push(&chain->pipeline.rewrites, (struct rewrite){ RULE_SWAP, first, second, gain });
}

void rewrite_chain(const struct plan *plan, struct chain *chain)
{
	struct pipeline *pipeline = &chain->pipeline;
	pipeline->cores = network_cores(plan);
	pipeline->rewritten = pipeline->written = network_with(plan, chain, 0);
	add_fusions(plan, chain, best_joints(plan, chain));
	for (unsigned joint = 0; joint + 1 < pipeline->loop_count; joint++)
		add_swap(chain, joint);
}

#include "analysis/kernels/launches.h"

#include "analysis/kernels/batches.h"
#include "analysis/kernels/split.h"

static bool add_launch(struct launch_findings *findings, struct byte_reader *in)
{
	struct launch_finding finding = { 0 };
	if (launch_decode(in, &finding.launch))
		vec_push(&findings->launches, finding);
	else
		launch_free(&finding.launch);
	return !in->bad;
}

static bool add_sequence(struct launch_findings *findings, struct byte_reader *in)
{
	while (in->at < in->end) {
		uint32_t launch = get_u32(in), times = get_u32(in);
		if (in->bad || launch >= findings->launches.count)
			return false;
		if (!times) {
			if (findings->sequence.count)
				vec_last(&findings->sequence).precedes_transfer = true;
			continue;
		}
		findings->launches.items[launch].times += times;
		findings->total += times;
		if (findings->sequence.count && vec_last(&findings->sequence).launch == launch &&
		    !vec_last(&findings->sequence).precedes_transfer)
			vec_last(&findings->sequence).times += times;
		else
			vec_push(&findings->sequence, (struct launch_streak){ launch, times, false });
	}
	return true;
}

static void add_run(struct launch_runs *runs, const struct launch_run *run)
{
	while (runs->by_devices.count < run->devices)
		vec_push(&runs->by_devices, 0);
	if (run->devices)
		runs->by_devices.items[run->devices - 1]++;
	if (run->devices > 1)
		runs->groups.count = 0;
	for (unsigned at = 0; run->devices > 1 && at < run->devices; at++)
		vec_push(&runs->groups, run->groups[at]);
	runs->bytes_moved = ph_min(runs->bytes_moved + run->bytes_moved, LAUNCH_MOST);
	if (run->verified != ANSWER_UNKNOWN && runs->verified != ANSWER_NO)
		runs->verified = run->verified;
	if (run->reason) {
		free(runs->reason);
		runs->reason = ph_strdup(run->reason);
	}
}

static bool add_runs(struct launch_findings *findings, struct byte_reader *in)
{
	while (in->at < in->end) {
		uint32_t launch = get_u32(in);
		struct launch_run run;
		run_decode(in, &run);
		if (in->bad || launch >= findings->launches.count)
			return false;
		add_run(&findings->launches.items[launch].ran, &run);
	}
	return true;
}

unsigned runs_devices(const struct launch_runs *runs)
{
	unsigned usual = 0;
	for (unsigned at = 1; at < runs->by_devices.count; at++)
		if (runs->by_devices.items[at] >= runs->by_devices.items[usual])
			usual = at;
	return usual + 1;
}

uint64_t runs_split(const struct launch_runs *runs)
{
	uint64_t count = 0;
	for (size_t at = 1; at < runs->by_devices.count; at++)
		count += runs->by_devices.items[at];
	return count;
}

bool launches_add(struct launch_findings **launches, const struct event_packet *packet)
{
	if (!*launches)
		*launches = ph_new(struct launch_findings);
	struct byte_reader in = packet_reader(packet);
	switch (get_number(&in)) {
	case LAUNCH_PACKET_LAUNCH:
		return add_launch(*launches, &in);
	case LAUNCH_PACKET_SEQUENCE:
		return add_sequence(*launches, &in);
	case LAUNCH_PACKET_RUNS:
		return add_runs(*launches, &in);
	default:
		return !in.bad;
	}
}

void launches_finish(struct launch_findings *launches, unsigned devices)
{
	if (!launches)
		return;
	launches->devices = devices;
	vec_each(finding, &launches->launches) {
		// A cut trace may hold a launch but not its place in the sequence.
		launches->total += !finding->times;
		finding->times += !finding->times;
		if (devices)
			finding->split = split_launch(&finding->launch, devices);
	}
	batches_find(launches);
}

void launches_destroy(struct launch_findings *launches)
{
	if (!launches)
		return;
	vec_each(finding, &launches->launches) {
		launch_free(&finding->launch);
		split_free(&finding->split);
		vec_free(&finding->ran.by_devices);
		vec_free(&finding->ran.groups);
		free(finding->ran.reason);
	}
	vec_each(batch, &launches->batches)
		vec_free(&batch->launches);
	vec_free(&launches->launches);
	vec_free(&launches->sequence);
	vec_free(&launches->batches);
	free(launches);
}

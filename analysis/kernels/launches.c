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
		if (in->bad || launch >= findings->launches.count || !times)
			return false;
		findings->launches.items[launch].times += times;
		findings->total += times;
		if (findings->sequence.count && vec_last(&findings->sequence).launch == launch)
			vec_last(&findings->sequence).times += times;
		else
			vec_push(&findings->sequence, (struct launch_streak){ launch, times });
	}
	return true;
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
	}
	vec_each(batch, &launches->batches)
		vec_free(&batch->launches);
	vec_free(&launches->launches);
	vec_free(&launches->sequence);
	vec_free(&launches->batches);
	free(launches);
}

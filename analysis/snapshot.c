#include "analysis/snapshot.h"

#include "analysis/copies.h"
#include "analysis/operations/activity.h"
#include "analysis/operations/reorder.h"

struct catalog catalog_copy(const struct catalog *catalog)
{
	struct catalog copy = { catalog->sites, catalog->lines, .objects = catalog->objects };
	vec_unshare(&copy.sites);
	vec_unshare(&copy.lines);
	vec_unshare(&copy.objects);
	vec_each(entry, &copy.objects) {
		struct history *history = *entry = ph_memdup(*entry, sizeof(struct history));
		u64_map_unshare(&history->ledger.lines, sizeof(struct ledger_line));
		for (int write = 0; write < 2; write++)
			u64_map_unshare(&history->tallies[write].lines, sizeof(struct line_tally));
	}
	return copy;
}

static void *copy_of(const void *block, size_t size)
{
	return block ? ph_memdup(block, size) : NULL;
}

static void track_unshare(struct track *track, struct history *history)
{
	for (int write = 0; write < 2; write++) {
		struct lane *lane = &track->lanes[write];
		lane->monotone.tally = &history->tallies[write];
		lane->monotone.scans = copy_of(lane->monotone.scans, sizeof(struct scan_memory));
		lane->backlog = copy_of(lane->backlog, sizeof(struct backlog));
		vec_unshare(&lane->window.pieces);
	}
	track->activity = copy_of(track->activity, sizeof(struct activity));
	track->reorder = reorder_copy(track->reorder);
}

void instance_snapshot(const struct instance *instance, struct catalog *copy)
{
	if (!instance->history)
		return;
	struct instance twin = *instance;
	twin.history = copy->objects.items[instance->history->about.id];
	twin.history->sites = &copy->sites;
	track_unshare(&twin.track, twin.history);
	u64_map_unshare(&twin.parked, sizeof(struct track));
	u64_map_each(slot, &twin.parked)
		track_unshare(slot->value, twin.history);
	instance_end(&twin);
	instance_deinit(&twin);
}

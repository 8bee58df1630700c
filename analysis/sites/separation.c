#include "analysis/sites/separation.h"

#include "analysis/operations/reorder.h"

enum {
	LOOK_ACCESSES = 32,
	FIRST_LOOK = 250,   // for stencils
	SECOND_LOOK = 8000, // and each later one is so many times as far on
	LOOK_GROWTH = 3,
	LATEST_RECALL = 500000, // a shuffle's swap may yet serve a sort; see site_table.h
	MOST_PARKED = 1 << 16,
};

void separation_add_site(struct separation *separation, const struct site *site)
{
	vec_push(&separation->countdowns, site->tagged ? INT64_MAX : FIRST_LOOK);
	vec_push(&separation->sites, (struct site_course){ 0 });
}

/** In an instance whose scans have been seen to stop early. */
static bool began_at_end(const struct monotone_run *run)
{
	enum { LONGEST_STEP = 4 };
	int64_t step = llabs(run->stride), first = run->low - run->stride * (int64_t)(run->elements - 1);
	return run->scans && run->scans->oldest && step <= LONGEST_STEP &&
	       !(run->flags & MONOTONE_RUN_MIXED) &&
	       (first <= step || first + step + 1 >= (int64_t)run->length);
}

static void see_step(struct look *look, const struct instance *instance, const struct site *site,
                     uint64_t offset)
{
	const struct track *track = &instance->track;
	const struct lane *lane = &track->lanes[site->write];
	int64_t step = (int64_t)(offset - look->offset);
	look->turns += look->birth != instance->birth || step * look->heading < 0;
	look->scanning += !site->write && began_at_end(&lane->monotone);
	if (look->birth != instance->birth) {
		look->breaks += instance->length < LONG_PHASE_ELEMENTS ||
		                (lane->monotone.elements < LONG_EVEN_PHASE_ELEMENTS &&
		                 lane->touched > 4 * lane->monotone.accesses);
		return;
	}
	look->moves += step != 0;
	look->unit_steps += (uint64_t)llabs(step) == ph_max(track->element_size.value, site->size);
	look->odd_steps += llabs(step) % track->element_size.value != 0;
	look->breaks += lane->monotone.elements && lane->monotone.accesses <= look->run_accesses;
	look->mixed += track_others(track, site->write) != look->others;
	look->crowded += track->lanes[0].apart + track->lanes[1].apart != look->apart;
	uint64_t gap = lane->touched - look->own;
	look->shared += gap > divide(site->size - 1, &track->element_size) + 1;
	look->ragged += look->gap && gap != look->gap;
	look->gap = gap;
}

/** After the track has had the access. */
static void see(struct look *look, struct instance *instance, const struct site *site, uint64_t offset)
{
	struct track *track = &instance->track;
	const struct lane *lane = &track->lanes[site->write];
	track_catch_up(track);
	if (look->seen)
		see_step(look, instance, site, offset);
	look->is_vetoed |= site->suspect || track->watching || reorder_is_promising(instance);
	if (look->seen++ && offset != look->offset)
		look->heading = offset > look->offset ? 1 : -1;
	look->birth = instance->birth;
	look->offset = offset;
	look->run_accesses = lane->monotone.accesses;
	look->others = track_others(track, site->write);
	look->apart = track->lanes[0].apart + track->lanes[1].apart;
	look->own = lane->touched;
}

static bool should_go_apart(const struct look *look, bool is_first)
{
	enum { FEW = 2, SOME = LOOK_ACCESSES / 4, MOST = 3 * LOOK_ACCESSES / 4 };
	if (look->is_vetoed)
		return false;
	if (look->breaks >= MOST && look->moves >= MOST && look->turns <= FEW)
		return true;
	// A search by hand is known by where its scans stop.
	if (is_first || (look->scanning >= MOST && look->moves >= 2 * SOME && look->breaks < MOST))
		return false;
	if (look->breaks >= FEW)
		return true;
	// Its phases are long. They stay whole only if no other site has a part in them.
	bool is_irregular = look->unit_steps < look->moves;
	bool is_alone =
		(look->unit_steps >= SOME && (look->ragged >= 2 * FEW || (!look->shared && is_irregular))) ||
		(!look->shared && look->mixed >= SOME);
	return (is_alone && !look->odd_steps) || look->crowded >= (look->odd_steps ? MOST : FEW);
}

static void tally_parked(const struct separation *separation, const struct site *sites,
                         struct history *const *objects);

void separation_switch_thread(struct separation *separation, const struct site *site, uint32_t thread)
{
	struct site_course *course = &separation->sites.items[site->id];
	uint64_t key = (uint64_t)site->id << 32;
	struct site_run *parked =
		u64_map_remove(&separation->parked, key | thread) ?: ph_new(struct site_run);
	struct site_run left = course->run;
	course->run = *parked;
	*parked = left;
	if (separation->parked.count == MOST_PARKED) { // mostly of threads that have ended
		tally_parked(separation, site - site->id, NULL);
		u64_map_free(&separation->parked, free);
	}
	u64_map_put(&separation->parked, key | course->thread, parked);
	course->thread = thread;
}

uint64_t separation_look(struct separation *separation, struct instance *instance, struct site *site,
                         uint64_t offset)
{
	struct site_course *course = &separation->sites.items[site->id];
	struct look *look = &course->look;
	uint64_t touched = instance_add(instance, site, offset);
	see(look, instance, site, offset);
	look->is_vetoed |= site->varied_swaps >= LOOK_ACCESSES && course->next_look < LATEST_RECALL;
	if (look->seen < LOOK_ACCESSES)
		return touched;
	if (should_go_apart(look, !course->next_look)) {
		site->apart =
			look->mixed || site->direction == DIRECTION_UPDATE ? APART_MIXED : APART_UNMIXED;
		course->thread = instance->thread;
		instance->apart_sites++;
		site_run_take_over(&course->run, instance, site, offset);
	} else {
		*look = (struct look){ 0 };
		course->next_look = course->next_look * LOOK_GROWTH ?: SECOND_LOOK;
		separation->countdowns.items[site->id] = (int64_t)course->next_look;
	}
	return touched;
}

uint64_t separation_add_run(struct separation *separation, struct instance *instance,
                            const struct instance_run *run)
{
	struct apart_column columns[RUN_MAX_COLUMNS];
	for (unsigned at = 0; at < run->count; at++)
		columns[at] =
			(struct apart_column){ run->columns[at], separation_run_of(separation, instance,
			                                                           run->columns[at].site) };
	uint64_t touched = site_runs_add(columns, run->count, instance, run->iterations);
	instance_draw_iterations(instance, run, touched);
	return touched;
}

static void tally_run(struct site_run run, const struct site *site, struct history *const *objects)
{
	if (objects && run.history)
		run.history = objects[run.history->about.id];
	site_run_close(&run, site);
}

static void tally_parked(const struct separation *separation, const struct site *sites,
                         struct history *const *objects)
{
	u64_map_each(slot, &separation->parked)
		tally_run(*(const struct site_run *)slot->value, &sites[slot->key >> 32], objects);
}

void separation_tally(const struct separation *separation, const struct site *sites,
                      struct history *const *objects)
{
	for (size_t id = 0; id < separation->sites.count; id++)
		if (sites[id].apart)
			tally_run(separation->sites.items[id].run, &sites[id], objects);
	tally_parked(separation, sites, objects);
}

void separation_deinit(struct separation *separation)
{
	vec_free(&separation->countdowns);
	vec_free(&separation->sites);
	u64_map_free(&separation->parked, free);
}

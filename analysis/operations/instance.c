#include "analysis/operations/instance.h"

#include "analysis/operations/growth.h"
#include "analysis/operations/reorder.h"

void instance_begin(struct instance *instance, struct history *history, uint64_t size, uint32_t thread)
{
	instance->history = history;
	instance->size = size;
	instance->thread = thread;
	track_open(&instance->track, history->element_size, size, history->tallies);
	instance->edited = false;
	instance->apart_sites = 0;
	instance->length = divide(size, &instance->track.element_size);
}

static void close_track(struct instance *instance)
{
	struct track *track = &instance->track;
	reorder_interrupt(instance);
	if (track->has_activity)
		operations_close(instance);
	track_close(track);
	instance->history->touched[0] += lane_touched(&track->lanes[0]);
	instance->history->touched[1] += lane_touched(&track->lanes[1]);
}

static void swap_tracks(struct track *a, struct track *b)
{
	struct track other = *a;
	*a = *b;
	*b = other;
}

static void destroy_track(void *track)
{
	track_deinit(track);
	free(track);
}

void instance_end(struct instance *instance)
{
	struct history *history = instance->history;
	if (!history)
		return;
	close_track(instance);
	if (ph_unlikely(instance->parked.count)) {
		u64_map_each(slot, &instance->parked) {
			swap_tracks(&instance->track, slot->value);
			close_track(instance);
		}
		u64_map_free(&instance->parked, destroy_track);
	}
	if (instance->edited)
		growth_close(instance);
	else
		history->longest_storage = ph_max(history->longest_storage, instance->length);
	instance->history = NULL;
}

void instance_resize(struct instance *instance, const struct event_resize *resize)
{
	if (resize->reallocated && instance->length)
		amount_add(&instance->history->reallocations, (struct amount){ 1, instance->length, 0 });
	instance->size = resize->size;
	track_resize(&instance->track, instance->history->element_size, instance->size);
	if (!instance->edited) {
		instance->length = divide(instance->size, &instance->track.element_size);
		track_set_length(&instance->track, instance->length);
	}
}

void instance_set_length(struct instance *instance, uint64_t length)
{
	instance->edited = true;
	instance->length = length;
	instance->history->longest_list = ph_max(instance->history->longest_list, length);
	track_set_length(&instance->track, length);
}

void instance_deinit(struct instance *instance)
{
	track_deinit(&instance->track);
	u64_map_free(&instance->parked, destroy_track);
}

void instance_switch_thread(struct instance *instance, uint32_t thread)
{
	struct track *parked = u64_map_remove(&instance->parked, thread);
	if (!parked) {
		parked = ph_new(struct track);
		track_open(parked, instance->history->element_size, instance->size,
		           instance->history->tallies);
	}
	swap_tracks(&instance->track, parked);
	track_resize(&instance->track, instance->history->element_size, instance->size);
	track_set_length(&instance->track, instance->length);
	u64_map_put(&instance->parked, instance->thread, parked);
	instance->thread = thread;
}

static struct picture_mark mark_in(const struct divisor *element_size, uint64_t instance_size,
                                   const struct site *site, uint64_t offset, uint64_t size)
{
	return (struct picture_mark){ divide(offset, element_size), divide(offset + size - 1, element_size),
		                      divide(instance_size - 1, element_size) + 1,
		                      site->direction == DIRECTION_WRITE };
}

static struct picture_mark mark_of(const struct instance *instance, const struct site *site, uint64_t offset,
                                   uint64_t size)
{
	return mark_in(&instance->track.element_size, instance->size, site, offset, size);
}

/** The `nth` of an access's operations. An update reads and writes each element in turn. */
static void draw_operation(struct picture *picture, struct picture_mark mark, const struct site *site,
                           uint64_t nth)
{
	if (site->direction == DIRECTION_UPDATE) {
		mark.write = nth % 2;
		nth /= 2;
	}
	// A vector's elements have no order among themselves, but a library call's range has.
	if (!site->size)
		mark.last = mark.first += nth;
	picture_sample(picture, mark);
}

static uint64_t operations_in(struct picture_mark mark, const struct site *site)
{
	return (mark.last - mark.first + 1) * (site->direction == DIRECTION_UPDATE ? 2 : 1);
}

static void draw_range(struct picture *picture, struct picture_mark mark, const struct site *site)
{
	uint64_t began = picture->clock - operations_in(mark, site);
	while (picture_wants_sample(picture))
		draw_operation(picture, mark, site, picture->next_sample - began);
}

void instance_draw_range(struct instance *instance, const struct site *site, uint64_t offset, uint64_t size)
{
	draw_range(&instance->history->picture, mark_of(instance, site, offset, size), site);
}

void untracked_draw_range(struct history *history, uint32_t instance_size, const struct site *site,
                          uint64_t offset, uint64_t size)
{
	struct divisor element_size = divisor_up_to(history->element_size, instance_size);
	draw_range(&history->picture, mark_in(&element_size, instance_size, site, offset, size), site);
}

uint64_t instance_add_range(struct instance *instance, const struct site *site, uint64_t offset,
                            uint64_t size)
{
	uint64_t touched = operations_add(instance, site, offset, size);
	instance->history->picture.clock += touched;
	if (picture_wants_sample(&instance->history->picture))
		instance_draw_range(instance, site, offset, size);
	return touched;
}

static void draw_from_iteration(struct instance *instance, const struct instance_run *run, uint64_t iteration,
                                uint64_t nth)
{
	for (unsigned at = 0;; at++) {
		const struct bound_column *bound = &run->columns[at];
		struct picture_mark mark =
			mark_of(instance, bound->site, run_column_offset(bound->column, iteration),
		                bound->site->size);
		uint64_t operations = operations_in(mark, bound->site);
		if (nth < operations || at + 1 == run->count) {
			draw_operation(&instance->history->picture, mark, bound->site, nth);
			return;
		}
		nth -= operations;
	}
}

/** Takes the iterations to be of equal length, which they are unless accesses straddle elements unevenly. */
void instance_draw_run(struct instance *instance, const struct instance_run *run, uint64_t touched)
{
	struct picture *picture = &instance->history->picture;
	while (picture_wants_sample(picture)) {
		unsigned __int128 place =
			(unsigned __int128)(picture->next_sample - (picture->clock - touched)) *
			run->iterations;
		draw_from_iteration(instance, run, place / touched,
		                    (uint64_t)(place % touched) / run->iterations);
	}
}

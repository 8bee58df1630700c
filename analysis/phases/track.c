#include "analysis/phases/track.h"

// Until then a backlog would cost a short-lived or little-used instance more than it saves.
enum { ACCESSES_BEFORE_QUEUEING = 32 };

static void stop_queueing(struct track *track)
{
	track_catch_up(track);
	track->lanes[0].queue_limit = track->lanes[1].queue_limit = 0;
}

void track_resize(struct track *track, struct divisor element_size, uint64_t size)
{
	track->element_size = divisor_up_to(element_size, size);
	track->may_queue =
		track->element_size.reciprocal && divide(size, &track->element_size) <= BACKLOG_MAX_ELEMENT;
	if (!track->may_queue)
		stop_queueing(track);
}

void track_open(struct track *track, struct divisor element_size, uint64_t size, struct tally tallies[2])
{
	track_resize(track, element_size, size);
	track->watching = track->has_activity = false;
	struct monotone_run *reads = &track->lanes[0].monotone;
	reads->length = divide(size, &track->element_size);
	if (reads->scans)
		*reads->scans = (struct scan_memory){ 0 };
	for (int write = 0; write < 2; write++) {
		track->lanes[write].monotone.tally = &tallies[write];
		track->lanes[write].touched = track->lanes[write].apart = track->lanes[write].queue_limit = 0;
	}
}

void track_set_length(struct track *track, uint64_t length)
{
	struct lane *reads = &track->lanes[0];
	if (reads->monotone.length == length)
		return;
	lane_flush(reads, &track->element_size);
	monotone_run_set_length(&reads->monotone, length);
}

void track_interrupt(struct track *track)
{
	lane_interrupt(&track->lanes[0], &track->element_size);
	lane_interrupt(&track->lanes[1], &track->element_size);
}

void track_begin_watching(struct track *track)
{
	stop_queueing(track);
	track->watching = true;
}

void lane_flush(struct lane *lane, const struct divisor *element_size)
{
	if (lane->window.pieces.count)
		window_flush(&lane->window, &lane->monotone, element_size);
	if (lane->queued)
		backlog_drain(lane->backlog, lane->queued, &lane->monotone);
	lane->touched += lane->queued;
	lane->queued = 0;
}

void track_close(struct track *track)
{
	for (struct lane *lane = track->lanes; lane < track->lanes + 2; lane++) {
		lane_flush(lane, &track->element_size);
		monotone_run_close(&lane->monotone);
	}
}

void track_deinit(struct track *track)
{
	for (struct lane *lane = track->lanes; lane < track->lanes + 2; lane++) {
		vec_free(&lane->window.pieces);
		free(lane->backlog);
		free(lane->monotone.scans);
	}
	free(track->activity);
	free(track->reorder);
}

__attribute__((always_inline)) static inline void
add_span(struct track *track, bool write, const struct site *site, uint64_t offset, uint64_t size)
{
	uint64_t first = divide(offset, &track->element_size);
	uint64_t elements = divide(offset + size - 1, &track->element_size) - first + 1;
	if (elements == 1) {
		track_add_element(track, write, (int64_t)first, site->line);
		return;
	}
	struct lane *lane = &track->lanes[write];
	struct window *window = &lane->window;
	if (!window_admits(window, site->id, site->line))
		window_flush(window, &lane->monotone, &track->element_size);
	vec_reserve(&window->pieces, window->pieces.count + 1);
	window->pieces.items[window->pieces.count++] =
		(struct piece){ offset,   offset + size, elements,
		                site->id, site->line,    track_switch_kind(track, write) };
	lane->touched += elements;
}

uint64_t track_add_now(struct track *track, const struct site *site, uint64_t offset, uint64_t size)
{
	uint64_t before = track->lanes[0].touched + track->lanes[1].touched;
	if (site->direction & DIRECTION_READ)
		add_span(track, false, site, offset, size);
	if (site->direction & DIRECTION_WRITE)
		add_span(track, true, site, offset, size);
	return track->lanes[0].touched + track->lanes[1].touched - before;
}

/** Whether the lane's backlog is in use; if so it now has room. */
static bool make_room(struct track *track, struct lane *lane)
{
	if (lane->queued < lane->queue_limit)
		return true;
	if (!track->may_queue || lane->touched + lane->queued < ACCESSES_BEFORE_QUEUEING)
		return false;
	lane_flush(lane, &track->element_size);
	for (struct lane *each = track->lanes; each < track->lanes + 2; each++) {
		each->backlog = each->backlog ?: ph_new(struct backlog);
		each->queue_limit = BACKLOG_CAPACITY;
	}
	return true;
}

static void queue_element(struct track *track, bool write, uint64_t element, const struct site *site)
{
	struct lane *lane = &track->lanes[write];
	if (!make_room(track, lane)) {
		track_add_element(track, write, (int64_t)element, site->line);
		return;
	}
	lane->backlog->lines |= site->line_bits[write];
	backlog_set(lane->backlog, lane->queued++, element, site->line, track_switch_kind(track, write));
}

// Each access is stored in both backlogs and kept in one. That way no store's address waits for a load,
// which halves the time on processors that may not speculate past such stores.
size_t track_queue_accesses(struct track *track, const struct site *sites, const struct access *accesses,
                            size_t count)
{
	struct lane *reads = &track->lanes[0], *writes = &track->lanes[1];
	struct backlog *read_backlog = reads->backlog, *write_backlog = writes->backlog;
	size_t read_count = reads->queued, write_count = writes->queued, limit = reads->queue_limit;
	uint64_t read_lines = 0, write_lines = 0;
	uint32_t instance = accesses->instance;
	bool wrote_last = track->wrote_last;
	const struct access *at = accesses;
	for (; at < accesses + count && at->instance == instance && read_count < limit && write_count < limit;
	     at++) {
		const struct site *site = &sites[at->site];
		uint64_t element = divide_by_reciprocal(at->offset, track->element_size.reciprocal);
		if (ph_unlikely(at->offset + site->reach > (element + 1) * track->element_size.value))
			break;
		uint32_t line = site->line;
		bool write = site->write;
		read_lines |= site->line_bits[0];
		write_lines |= site->line_bits[1];
		backlog_set(read_backlog, read_count, element, line, wrote_last != write);
		backlog_set(write_backlog, write_count, element, line, wrote_last != write);
		read_count += !write;
		write_count += write;
		wrote_last = write;
	}
	if (at == accesses)
		return 0;
	read_backlog->lines |= read_lines;
	write_backlog->lines |= write_lines;
	reads->queued = read_count;
	writes->queued = write_count;
	track->wrote_last = wrote_last;
	return at - accesses;
}

uint64_t track_add_plain(struct track *track, const struct site *site, uint64_t offset)
{
	uint64_t element = divide(offset, &track->element_size);
	if (offset + site->size > (element + 1) * track->element_size.value) {
		track_catch_up(track);
		return track_add_now(track, site, offset, site->size);
	}
	queue_element(track, site->write, element, site);
	if (site->direction != DIRECTION_UPDATE)
		return 1;
	queue_element(track, true, element, site);
	return 2;
}

uint64_t track_add_unqueued(struct track *track, const struct site *site, uint64_t offset)
{
	return site->tagged || site->suspect || track->watching ? 0 : track_add_plain(track, site, offset);
}

#include "analysis/phases/scan.h"

enum {
	END_SLACK = 1,         // a loop may take its first element apart, or leave out the last
	LONGEST_SCAN_STEP = 4, // a table may hold its keys and values in turn
	LEAST_ERRATIC_STOPS = 3,
	LEAST_LEAP = 16,
	LEAST_LOOK_UPS = 8,
	LEAST_READS_PER_WRITE = 4,
};

// Stands for the other end, wherever that is at the time.
static const uint64_t STOP_AT_END = INT64_MAX;

/** How far a scan from one end got, or 0 if the phase is none. */
static uint64_t stop_of(const struct placed_phase *placed)
{
	const struct phase *phase = &placed->phase;
	uint64_t step = phase->stride ?: 2, slack = END_SLACK + step - 1;
	uint64_t stop =
		phase->backward ? placed->length - ph_min(placed->last, placed->length) : placed->last + 1;
	if (step > LONGEST_SCAN_STEP || stop > (phase->elements - 1) * step + 1 + slack)
		return 0;
	// A test that skips its second half makes the steps uneven. So does a gather, which may end anywhere.
	return stop + slack >= placed->length ? STOP_AT_END : phase->stride ? stop : 0;
}

/** A loop of several lines ends on one or another of them, and their ids are mostly neighbours. */
static struct scan_stops *stops_of(struct scan_memory *memory, const struct placed_phase *placed,
                                   bool may_add)
{
	uint32_t line = placed->phase.line;
	for (struct scan_stops *stops = memory->lines; stops < memory->lines + SCAN_LINES; stops++) {
		uint32_t reach = placed->has_several_lines || stops->is_shared ? SCAN_LINE_REACH : 0;
		if (stops->line - line + reach <= 2 * reach && stops->last.place)
			return stops;
	}
	if (!may_add)
		return NULL;
	struct scan_stops *stops = &memory->lines[memory->oldest++ % SCAN_LINES];
	*stops = (struct scan_stops){ .line = line, .is_shared = placed->has_several_lines };
	return stops;
}

/** Random stops turn round two times in three. A triangular loop's do not, and two fixed ones take even
 * turns. */
static bool breaks_trend(const struct scan_stops *stops, uint64_t stop)
{
	uint64_t last = stops->last.place, before = stops->before.place;
	if (!stops->earlier_times)
		return false;
	if (stop == before)
		return stops->last.times != stops->earlier_times;
	return last > before ? stop + 1 < last : stop > last + 1;
}

static void note_stop(struct read_shapes *shapes, struct scan_stops *stops, uint64_t stop, uint64_t times)
{
	if (stop == stops->last.place) {
		stops->last.times += times;
		return;
	}
	shapes->new_stops += times;
	bool is_erratic = breaks_trend(stops, stop);
	shapes->erratic_stops += times * is_erratic;
	shapes->leaps +=
		times * (!is_erratic && stops->last.times == 1 &&
	                 ph_max(stop, stops->last.place) - ph_min(stop, stops->last.place) >= LEAST_LEAP);
	stops->earlier_times = stops->before.times;
	stops->before = stops->last;
	stops->last = (struct scan_stop){ stop, 1 };
}

static bool covers(const struct tally *tally, const struct phase *phase, uint64_t length)
{
	return (double)phase->elements >= tally->covering_share * (double)length;
}

void scan_note_cover(struct read_shapes *shapes, const struct tally *tally, const struct phase *phase,
                     uint64_t length, uint64_t times)
{
	if (covers(tally, phase, length))
		amount_add(&shapes->covering,
		           (struct amount){ times, times * phase->elements, times * phase->accesses });
	if (phase->stride == 1 && phase->elements == length)
		shapes->whole_passes += times;
}

void scan_note(struct tally *tally, struct scan_memory **memory, const struct placed_phase *placed)
{
	const struct phase *phase = &placed->phase;
	uint64_t stop = phase->strict && !placed->ends_wide ? stop_of(placed) : 0;
	if (!stop && !covers(tally, phase, placed->length))
		return;
	struct read_shapes *shapes = &tally_line(tally, phase->line)->shapes;
	uint64_t times = 1 + tally->skipped;
	struct amount amount = { times, times * phase->elements, times * phase->accesses };
	scan_note_cover(shapes, tally, phase, placed->length, times);
	if (!stop)
		return;
	amount_add(&shapes->scans, amount);
	shapes->shared_scans += times * placed->has_several_lines;
	if (stop != STOP_AT_END) {
		shapes->early_stops += times;
		*memory = *memory ?: ph_new(struct scan_memory);
	}
	struct scan_stops *stops = *memory ? stops_of(*memory, placed, stop != STOP_AT_END) : NULL;
	if (stops)
		note_stop(shapes, stops, stop, times);
}

bool scans_are_searches(const struct read_shapes *shapes, enum object_kind kind, enum site_use use,
                        uint64_t writes)
{
	// Keys that come in even steps are found in even leaps, which wrap round now and then.
	bool erratic = shapes->erratic_stops >= LEAST_ERRATIC_STOPS &&
	               (shapes->erratic_stops * 5 >= shapes->new_stops * 2 ||
	                shapes->leaps * 2 >= shapes->new_stops);
	// A linked list has no unused tail, and is walked to a place only to find what is there. Nor is there
	// doubt where a key ends the loop, even if one that should be equal is never found.
	bool seeks_equal = use == USE_EQUAL_KEY && shapes->scans.times >= LEAST_LOOK_UPS;
	bool looks_up = (use >= USE_ORDERED_KEY || kind == OBJECT_LINKED || object_kind_is_keyed(kind)) &&
	                shapes->new_stops >= LEAST_LOOK_UPS && shapes->early_stops >= shapes->scans.times / 2;
	// A buffer that is refilled to varying lengths is also read to varying places, but written as much.
	return (seeks_equal || ((erratic || looks_up) && shapes->early_stops >= shapes->scans.times / 10)) &&
	       shapes->scans.accesses / LEAST_READS_PER_WRITE >= writes;
}

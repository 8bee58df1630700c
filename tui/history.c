#include "tui/history.h"

enum { LEAST_PASSES = 8, MOST_PASSES = 200, ROUNDS_SHOWN = 2, LEAST_LIVE_LENGTH = 256, CURRENT_SLACK = 32 };

/** How often the rarest of its recurring phases has come, or 0. */
static uint64_t rounds_of(const struct object_finding *object)
{
	uint64_t rounds = 0;
	vec_each(phase, &object->phases) {
		uint64_t repeats = phase_telling_totals(object, phase)->repeats;
		if (repeats >= ROUNDS_SHOWN && (!rounds || repeats < rounds))
			rounds = repeats;
	}
	return rounds;
}

/** Long enough to show all that recurs, in a length that changes seldom. */
static uint64_t live_length(const struct axis *time, const struct object_finding *object)
{
	double all = (double)(time->high - time->low), rounds = (double)rounds_of(object);
	double pass = all * (double)object->length / (double)ph_max(object_accesses(object), 1);
	double wanted = rounds ? ph_min(ROUNDS_SHOWN * all / rounds, MOST_PASSES * pass) : 0;
	wanted = ph_max(wanted, LEAST_PASSES * pass);
	if (wanted < 1.5 * (double)time->length && wanted > 0.7 * (double)time->length)
		return time->length;
	return (uint64_t)ph_min(ph_max(wanted, LEAST_LIVE_LENGTH), (double)INT64_MAX);
}

void history_follow(struct history_pane *pane, struct scene *scene, const struct object_finding *object)
{
	if (pane->object != object_key(object)) {
		pane->object = object_key(object);
		pane->has_zoomed_index = false;
		excerpt_free(&pane->excerpt);
	}
	axis_bound(&pane->index, 0, object->length);
	if (!pane->has_zoomed_index) {
		axis_show_all(&pane->index);
		pane->index.cursor = pane->index.length / 2;
	}
	const struct timeline *timeline = scene_borrow_timeline(scene);
	struct time_span span = timeline ? timeline_span(timeline, &object->about) : (struct time_span){ 0 };
	if (timeline)
		scene_return_timeline(scene);
	if (span.end || !pane->time.length)
		axis_bound(&pane->time, span.begin, span.end);
	pane->has_moved &= !scene_is_moving(scene);
	bool is_live = scene->feed->options->subject != TUI_FILE && (!scene->is_final || scene->frozen);
	if (!pane->has_moved)
		axis_set_cursor(&pane->time, UINT64_MAX);
	axis_set_length(&pane->time, pane->chosen_length
	                                     ?: is_live ? live_length(&pane->time, object)
	                                                : UINT64_MAX);
}

static struct window_bounds window_of(const struct history_pane *pane)
{
	return (struct window_bounds){ pane->time.begin, axis_end(&pane->time), pane->index.begin,
		                       axis_end(&pane->index) };
}

static void take_excerpt(struct history_pane *pane, const struct timeline *timeline,
                         const struct object_finding *object)
{
	excerpt_free(&pane->excerpt);
	pane->excerpt = timeline_excerpt(timeline, &object->about, pane->time.begin, axis_end(&pane->time));
}

static void refine_from_file(struct history_pane *pane, const char *path, const struct object_finding *object)
{
	bool is_zoomed = pane->time.length <= (pane->time.high - pane->time.low) / 2 ||
	                 pane->index.length <= pane->index.high / 2;
	if (!pane->excerpt.is_sampled || !is_zoomed)
		return;
	const struct timeline *finer = reread_result(&pane->reread, window_of(pane));
	if (finer)
		take_excerpt(pane, finer, object);
	if (pane->excerpt.is_sampled)
		reread_request(&pane->reread, path, window_of(pane));
}

static void find_current(struct history_pane *pane)
{
	// A loop's other statements come between a phase's accesses, also after its last so far.
	uint64_t now = pane->time.cursor,
		 slack = pane->has_moved ? 0 : ph_min(pane->time.length / 100, CURRENT_SLACK);
	pane->current.count = 0;
	vec_each(span, &pane->spans)
		if (span->begin <= now && now < span->end + slack)
			vec_push(&pane->current, *span);
}

void history_prepare(struct history_pane *pane, struct scene *scene, const struct object_finding *object,
                     int columns)
{
	const struct timeline *timeline = scene_borrow_timeline(scene);
	if (timeline) {
		// A fast program leaves the finest level behind between two looks, so follow it once more.
		if (scene_is_moving(scene)) {
			pane->time.high =
				ph_max(timeline_span(timeline, &object->about).end, pane->time.high);
			axis_set_cursor(&pane->time, UINT64_MAX);
		}
		take_excerpt(pane, timeline, object);
		scene_return_timeline(scene);
	}
	if (scene->is_final && scene->feed->options->path)
		refine_from_file(pane, scene->feed->options->path, object);
	vec_free(&pane->spans);
	pane->spans = excerpt_phases(&pane->excerpt, object, 2 * pane->time.length / ph_max(columns, 1));
	find_current(pane);
}

void history_deinit(struct history_pane *pane)
{
	reread_deinit(&pane->reread);
	excerpt_free(&pane->excerpt);
	vec_free(&pane->spans);
	vec_free(&pane->current);
}

bool history_is_current(const struct history_pane *pane, const struct phase_finding *phase)
{
	vec_each(span, &pane->current)
		if (span->phase->kind == phase->kind && span->phase->place.line == phase->place.line &&
		    span->phase->place.file == phase->place.file)
			return true;
	return false;
}

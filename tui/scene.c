#include "tui/scene.h"

#include "core/clock.h"
#include "tui/words.h"

static const double FRAME_SECONDS = 0.2, RATE_SECONDS = 0.9, REST_PER_WORK = 20;

struct rate {
	uint64_t accesses;
	double since;
	double per_second; // negative at first
};

void scene_init(struct scene *scene, struct feed *feed)
{
	static const struct findings nothing = { .start = { .engine = "", .command = "" }, .complete = true };
	*scene = (struct scene){ .feed = feed, .findings = &nothing };
}

void scene_deinit(struct scene *scene)
{
	places_use_files(NULL);
	analysis_destroy(scene->snapshot);
	timeline_destroy(scene->frozen);
	u64_map_free(&scene->rates, free);
	free(scene->notice);
}

// The analysis keeps one copy of each string.
uint64_t object_key(const struct object_finding *object)
{
	const struct event_object *about = &object->about;
	uint64_t parts[] = {
		(uintptr_t)about->name,           (uintptr_t)about->type, (uintptr_t)about->place.file,
		(uintptr_t)about->place.function, about->place.line,      about->element_size
	};
	uint64_t key = 0;
	for (size_t at = 0; at < ARRAY_LENGTH(parts); at++)
		key = u64_mix(key + parts[at]);
	return key;
}

static void measure_rates(struct scene *scene)
{
	vec_each(object, &scene->findings->objects) {
		struct rate *rate = u64_map_get(&scene->rates, object_key(object));
		struct rate now = { object_accesses(object), scene->seconds, -1 };
		if (!rate) {
			u64_map_put(&scene->rates, object_key(object), ph_memdup(&now, sizeof(now)));
		} else if (now.since > rate->since &&
		           (rate->per_second < 0 || now.since - rate->since >= RATE_SECONDS)) {
			now.per_second = (double)(now.accesses - ph_min(rate->accesses, now.accesses)) /
			                 (now.since - rate->since);
			*rate = now;
		}
	}
}

double scene_rate(const struct scene *scene, const struct object_finding *object)
{
	if (scene->is_final)
		return scene->seconds > 0 ? (double)object_accesses(object) / scene->seconds : -1;
	const struct rate *rate = u64_map_get(&scene->rates, object_key(object));
	return rate && scene->feed->options->subject != TUI_FILE ? rate->per_second : -1;
}

static void show(struct scene *scene, struct analysis *snapshot)
{
	analysis_destroy(scene->snapshot);
	scene->snapshot = snapshot;
	scene->is_final = !snapshot;
	scene->findings = snapshot ? analysis_finish(snapshot) : scene->feed->final;
	places_use_files(&scene->findings->profile.files);
	scene->seconds = snapshot ? monotonic_seconds() - scene->feed->began
	                          : (double)scene->findings->end.nanoseconds / 1e9;
	if (snapshot)
		measure_rates(scene);
}

/** With the lock held. */
static void take_notice(struct scene *scene)
{
	if (scene->notices_seen == scene->feed->notices.count)
		return;
	scene->notices_seen = scene->feed->notices.count;
	free(scene->notice);
	scene->notice = ph_strdup(vec_last(&scene->feed->notices));
}

static bool look(struct scene *scene, bool freezes)
{
	struct feed *feed = scene->feed;
	if (!feed_lock(feed))
		return false;
	double began = monotonic_seconds();
	take_notice(scene);
	struct analysis *snapshot =
		feed->final || scene->frozen ? NULL : analysis_snapshot(feed->options->analysis);
	if (freezes)
		scene->frozen = timeline_copy(feed->timeline);
	feed_unlock(feed);
	if (snapshot || feed->final)
		show(scene, snapshot);
	scene->next_refresh = began + ph_max(FRAME_SECONDS, (monotonic_seconds() - began) * REST_PER_WORK);
	return true;
}

bool scene_refresh(struct scene *scene)
{
	if (scene->is_final || (monotonic_seconds() < scene->next_refresh && !scene->feed->final))
		return false;
	look(scene, false);
	return true;
}

bool scene_pause(struct scene *scene)
{
	return !scene_is_moving(scene) || look(scene, true);
}

void scene_resume(struct scene *scene)
{
	timeline_destroy(scene->frozen);
	scene->frozen = NULL;
	scene->next_refresh = 0;
}

const struct timeline *scene_borrow_timeline(struct scene *scene)
{
	if (scene->frozen)
		return scene->frozen;
	return feed_lock(scene->feed) ? scene->feed->timeline : NULL;
}

void scene_return_timeline(struct scene *scene)
{
	if (!scene->frozen)
		feed_unlock(scene->feed);
}

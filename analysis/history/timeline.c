#include "analysis/history/timeline.h"

#include <assert.h>

#include "analysis/collect.h"
#include "events/file/trace_file.h"

enum { DEFAULT_DETAIL = 8192, LEAST_DETAIL = 16, MOST_STROKES = 1 << 18 };

/** A site has a trail for its accesses, and one for each kind of edit at each end. */
enum { EDIT_VARIANTS = 4, VARIANT_BITS = 8 };

struct known_site {
	struct trail_kind kind; // its size is 0 if it only has ranges
	bool has_counter;
	struct trail *trail; // of the last object that it touched, or NULL
};

/** All that most accesses need of their site, so that thousands of sites fit in a cache. */
struct site_pass {
	uint32_t object; // of the site's `trail`
	uint32_t left;   // accesses that the trail has no use for, and has counted in advance
};

struct known_object {
	struct event_object about;
	struct u64_map trails; // by site and variant
};

struct timeline {
	struct event_sink sink; // first
	uint64_t now;
	struct time_span counted; // that the latest reading of the counters covers
	bool is_saved;
	struct trail_limits limits;
	struct catalog strings;
	VEC(struct known_site) sites;
	VEC(struct site_pass) passes; // by site
	VEC(struct known_object) objects;
	VEC(uint32_t) instances; // their objects
};

static const unsigned READ_PHASES = 1U << PHASE_READ_FORWARD | 1U << PHASE_READ_BACKWARD;
static const unsigned WRITE_PHASES = 1U << PHASE_WRITE_FORWARD | 1U << PHASE_WRITE_BACKWARD;

static struct trail_kind kind_of_site(const struct event_site *site)
{
	static const enum action actions[OPERATION_COUNT] = {
		[OPERATION_INSERT] = ACTION_INSERT,   [OPERATION_DELETE] = ACTION_DELETE,
		[OPERATION_SEARCH] = ACTION_SEARCH,   [OPERATION_BISECT] = ACTION_SEARCH,
		[OPERATION_CLEAR] = ACTION_CLEAR,     [OPERATION_COPY] = ACTION_COPY,
		[OPERATION_REVERSE] = ACTION_REVERSE, [OPERATION_SORT] = ACTION_SORT,
	};
	bool reads = site->direction & DIRECTION_READ, writes = site->direction & DIRECTION_WRITE;
	enum action action = actions[site->operation];
	return (struct trail_kind){
		.actions = action ? 1U << action
		                  : (unsigned)reads << ACTION_READ | (unsigned)writes << ACTION_WRITE,
		.phases = site_of(site, 0).tagged ? 0 : reads * READ_PHASES | writes * WRITE_PHASES,
		.size = site->size,
	};
}

static void on_site(struct timeline *timeline, const struct event_site *site)
{
	struct trail_kind kind = kind_of_site(site);
	kind.place = catalog_place(&timeline->strings, site->place);
	vec_push(&timeline->sites,
	         (struct known_site){ .kind = kind, .has_counter = site->use == USE_COUNTED });
	vec_push(&timeline->passes, (struct site_pass){ 0 });
}

static void on_object(struct timeline *timeline, const struct event_object *object)
{
	if (object->id == timeline->objects.count)
		vec_push(&timeline->objects, (struct known_object){ 0 });
	struct event_object *about = &timeline->objects.items[object->id].about;
	*about = *object;
	about->name = catalog_string(&timeline->strings, object->name);
	about->type = catalog_string(&timeline->strings, object->type);
	about->place = catalog_place(&timeline->strings, object->place);
}

static void on_birth(struct timeline *timeline, const struct event_birth *birth)
{
	if (birth->instance == timeline->instances.count)
		vec_push(&timeline->instances, 0);
	timeline->instances.items[birth->instance] = birth->object;
}

static struct trail *trail_at(struct timeline *timeline, uint32_t object, uint64_t key,
                              const struct trail_kind *kind)
{
	struct known_object *known = &timeline->objects.items[object];
	struct trail *trail = u64_map_get(&known->trails, key);
	if (trail)
		return trail;
	trail = ph_new(struct trail);
	*trail = (struct trail){ .element_size = known->about.element_size,
		                 .limits = &timeline->limits,
		                 .kind = *kind };
	trail->kind.size = kind->size ?: trail->element_size;
	u64_map_put(&known->trails, key, trail);
	return trail;
}

static inline bool passes_over(const struct timeline *timeline, uint32_t instance, uint32_t site,
                               uint64_t count)
{
	struct site_pass *pass = &timeline->passes.items[site];
	if (ph_unlikely(count > pass->left || pass->object != timeline->instances.items[instance]))
		return false;
	pass->left -= count;
	return true;
}

/** Gives the site's trail back what is left of its pass. */
static void end_pass(const struct timeline *timeline, uint32_t site)
{
	struct site_pass *pass = &timeline->passes.items[site];
	struct trail *trail = timeline->sites.items[site].trail;
	if (!pass->left)
		return;
	trail->accesses -= pass->left;
	trail->to_pass += pass->left;
	pass->left = 0;
}

static void end_passes(const struct timeline *timeline)
{
	for (uint32_t site = 0; site < timeline->passes.count; site++)
		end_pass(timeline, site);
}

/** The trail that must get `count` accesses, or NULL if it only counts them. That begins a pass. */
static struct trail *trail_for(struct timeline *timeline, uint32_t instance, uint32_t site, uint64_t count)
{
	struct known_site *known = &timeline->sites.items[site];
	struct site_pass *pass = &timeline->passes.items[site];
	uint32_t object = timeline->instances.items[instance];
	end_pass(timeline, site);
	if (pass->object != object || !known->trail) {
		pass->object = object;
		known->trail = trail_at(timeline, object, (uint64_t)site << VARIANT_BITS, &known->kind);
	}
	struct trail *trail = known->trail;
	if (count > trail->to_pass)
		return trail;
	pass->left = ph_min(trail->to_pass - count, UINT32_MAX);
	trail->to_pass -= count + pass->left;
	trail->accesses += count + pass->left;
	return NULL;
}

/** Moves the clock on, and tells whether any of that time is to be kept. */
static bool advance(struct timeline *timeline, uint64_t ticks)
{
	const struct window_bounds *window = &timeline->limits.window;
	uint64_t before = timeline->now;
	timeline->now += ticks;
	return ticks && (!window->end || (before < window->end && timeline->now > window->begin));
}

static void on_accesses(struct timeline *timeline, const struct event_accesses *batch)
{
	uint64_t time = timeline->now;
	if (!advance(timeline, batch->count))
		return;
	for (const struct access *at = batch->items; at < batch->items + batch->count; at++) {
		struct trail *trail = passes_over(timeline, at->instance, at->site, 1)
		                              ? NULL
		                              : trail_for(timeline, at->instance, at->site, 1);
		if (trail)
			trail_add_access(trail, time + (at - batch->items), at->offset);
	}
}

static uint64_t pass_some(struct trail *trail, uint64_t most)
{
	uint64_t count = ph_min(trail->to_pass, most);
	trail->to_pass -= count;
	trail->accesses += count;
	return count;
}

/** Takes evenly spaced offsets in one go, as a loop without a summary often lists them. */
static void add_listed(struct trail *trail, const struct run_column *column, struct stroke run)
{
	for (uint64_t at = 0; (at += pass_some(trail, run.count - at)) < run.count;) {
		uint64_t offset = run_column_offset(column, at), end = at + 1;
		uint64_t stride = end < run.count ? run_column_offset(column, end) - offset : 0;
		while (end < run.count && run_column_offset(column, end) == offset + (end - at) * stride)
			end++;
		trail_add(trail, &(struct stroke){ run.time + at * run.period, run.period, offset,
		                                   (int64_t)stride, end - at });
		at = end;
	}
}

static void on_run(struct timeline *timeline, const struct event_run *run)
{
	uint64_t time = timeline->now;
	if (!advance(timeline, run->iterations * run->column_count))
		return;
	for (uint32_t at = 0; at < run->column_count; at++) {
		const struct run_column *column = &run->columns[at];
		struct trail *trail =
			passes_over(timeline, column->instance, column->site, run->iterations)
				? NULL
				: trail_for(timeline, column->instance, column->site, run->iterations);
		if (!trail)
			continue;
		// A trail's strokes may not overlap in time, so a site that comes twice takes a second one.
		if (ph_unlikely(trail->open.count && stroke_last_time(&trail->open) >= time))
			trail = trail_at(timeline, timeline->instances.items[column->instance],
			                 (uint64_t)column->site << VARIANT_BITS |
			                         (EDIT_VARIANTS * (EDIT_KINDS + 1) + at),
			                 &trail->kind);
		struct stroke stroke = { time + at, run->column_count, column->offset, column->stride,
			                 run->iterations };
		if (column->listed) {
			add_listed(trail, column, stroke);
		} else {
			trail->to_pass = 0;
			trail_add(trail, &stroke);
		}
	}
}

static void add_elements(struct timeline *timeline, struct trail *trail, uint64_t first, uint64_t count)
{
	uint64_t time = timeline->now, size = trail->element_size;
	if (advance(timeline, count))
		trail_add(trail, &(struct stroke){ time, 1, first * size, (int64_t)size, count });
}

/** For a site's accesses of whole elements. */
static struct trail *element_trail_of(struct timeline *timeline, uint32_t instance, uint32_t site)
{
	struct trail_kind kind = timeline->sites.items[site].kind;
	kind.size = 0;
	return trail_at(timeline, timeline->instances.items[instance], (uint64_t)site << VARIANT_BITS | 1,
	                &kind);
}

/** A counter is read late, and its accesses came among the others. They lie in the time between two readings.
 */
static void add_reading(struct timeline *timeline, struct trail *trail, uint64_t accesses)
{
	struct time_span *span = &timeline->counted;
	if (span->end != timeline->now || !span->end ||
	    (trail->open.count && stroke_last_time(&trail->open) >= span->begin))
		*span = (struct time_span){ span->end, ++timeline->now };
	uint64_t count = ph_min(accesses, span->end - span->begin),
		 period = (span->end - span->begin) / count;
	trail_add(trail, &(struct stroke){ span->end - 1 - (count - 1) * period, period, 0, 0, count });
	trail->accesses += accesses - count;
}

static void on_count(struct timeline *timeline, const struct event_count *count)
{
	struct trail *trail = element_trail_of(timeline, count->instance, count->site);
	uint64_t time = timeline->now;
	if (timeline->sites.items[count->site].has_counter)
		add_reading(timeline, trail, count->accesses);
	else if (advance(timeline, count->accesses))
		trail_add(trail, &(struct stroke){ time, 1, 0, 0, count->accesses });
}

static void on_range(struct timeline *timeline, const struct event_range *range)
{
	struct trail *trail = element_trail_of(timeline, range->access.instance, range->access.site);
	uint64_t first = range->access.offset / trail->element_size;
	add_elements(timeline, trail, first,
	             (range->access.offset + range->size - 1) / trail->element_size - first + 1);
}

static void on_edit(struct timeline *timeline, const struct event_edit *edit)
{
	static const enum action actions[EDIT_KINDS] = { ACTION_INSERT, ACTION_DELETE, ACTION_CLEAR,
		                                         ACTION_REVERSE, ACTION_SORT };
	if (edit->kind == EDIT_LENGTH)
		return;
	struct trail_kind kind = { timeline->sites.items[edit->site].kind.place, 1U << actions[edit->kind], 0,
		                   0 };
	bool has_place = edit->kind == EDIT_INSERT || edit->kind == EDIT_DELETE;
	unsigned ends = has_place ? edit_ends(edit) : 0;
	ends = ends & END_BACK ?: ends; // one that fits both counts for the back, as in the findings
	kind.phases = ends << (edit->kind == EDIT_INSERT ? PHASE_INSERT_FRONT : PHASE_DELETE_FRONT);
	uint64_t key = (uint64_t)edit->site << VARIANT_BITS | ((edit->kind + 1) * EDIT_VARIANTS + ends);
	add_elements(timeline, trail_at(timeline, timeline->instances.items[edit->instance], key, &kind),
	             has_place ? edit->index : 0, edit->count);
}

static void on_saved_trail(struct timeline *timeline, struct byte_reader in)
{
	uint64_t object = get_number(&in), now = get_up_to(&in, TRAIL_LATEST_TIME);
	if (object >= timeline->objects.count)
		return;
	struct known_object *known = &timeline->objects.items[object];
	struct trail *trail = trail_decode(&in, now);
	if (!trail)
		return;
	trail->kind.place = catalog_place(&timeline->strings, trail->kind.place);
	timeline->now = ph_max(timeline->now, now);
	u64_map_put(&known->trails, known->trails.count, trail);
}

struct ph_error *timeline_send(const struct timeline *timeline, struct event_sink *sink)
{
	struct ph_error *err = NULL;
	byte_buffer bytes = { 0 };
	end_passes(timeline);
	vec_each(object, &timeline->objects)
		u64_map_each(slot, &object->trails) {
			bytes.count = 0;
			append_number(&bytes, object - timeline->objects.items);
			append_number(&bytes, timeline->now);
			trail_encode(&bytes, slot->value);
			struct event event = { EVENT_PACKET,
				               .packet = { TOPIC_HISTORY, bytes.count, bytes.items } };
			err = err ?: sink->accept(sink, &event);
		}
	vec_free(&bytes);
	return err;
}

static void halve_detail(struct timeline *timeline)
{
	timeline->limits.detail /= 2;
	vec_each(object, &timeline->objects)
		u64_map_each(slot, &object->trails)
			trail_shrink(slot->value);
}

static struct ph_error *record_event(struct event_sink *sink, const struct event *event)
{
	struct timeline *timeline = (struct timeline *)sink;
	if (timeline->is_saved && event_is_summarised(event->kind))
		return NULL;
	switch (event->kind) {
	case EVENT_PACKET:
		if (timeline->is_saved && event->packet.topic == TOPIC_HISTORY)
			on_saved_trail(timeline, packet_reader(&event->packet));
		break;
	case EVENT_SITE:
		on_site(timeline, &event->site);
		break;
	case EVENT_OBJECT:
		on_object(timeline, &event->object);
		break;
	case EVENT_BIRTH:
		on_birth(timeline, &event->birth);
		break;
	case EVENT_ACCESSES:
		on_accesses(timeline, &event->accesses);
		break;
	case EVENT_RANGE:
		on_range(timeline, &event->range);
		break;
	case EVENT_RUN:
		on_run(timeline, &event->run);
		break;
	case EVENT_COUNT:
		on_count(timeline, &event->count);
		break;
	case EVENT_EDIT:
		on_edit(timeline, &event->edit);
		break;
	default:
		break;
	}
	if (ph_unlikely(timeline->limits.strokes > MOST_STROKES && timeline->limits.detail > LEAST_DETAIL))
		halve_detail(timeline);
	return NULL;
}

struct timeline *timeline_create(const struct timeline_options *options)
{
	assert(!(options->detail & (options->detail - 1)));
	struct timeline *timeline = ph_new(struct timeline);
	timeline->sink.accept = record_event;
	timeline->is_saved = options->is_saved;
	timeline->limits =
		(struct trail_limits){ .detail = ph_max(options->detail ?: DEFAULT_DETAIL, LEAST_DETAIL),
		                       .keeps_recent = options->keeps_recent,
		                       .window = options->window };
	return timeline;
}

struct event_sink *timeline_sink(struct timeline *timeline)
{
	return &timeline->sink;
}

struct reading {
	struct event_sink sink; // first
	struct timeline *timeline;
	const atomic_bool *cancel;
};

// It reads on past the window, since an object may get its final name late.
static struct ph_error *record_unless_cancelled(struct event_sink *sink, const struct event *event)
{
	struct reading *reading = (struct reading *)sink;
	if (reading->cancel && *reading->cancel)
		return ph_error_new("the reading was cancelled");
	return record_event(&reading->timeline->sink, event);
}

struct ph_error *timeline_read(const char *path, const struct timeline_options *options,
                               const atomic_bool *cancel, struct timeline **ret)
{
	struct reading reading = { { record_unless_cancelled }, timeline_create(options), cancel };
	struct ph_error *err = trace_read(path, &reading.sink);
	if (err)
		timeline_destroy(reading.timeline);
	else
		*ret = reading.timeline;
	return err;
}

struct timeline *timeline_copy(const struct timeline *timeline)
{
	struct timeline *copy = ph_new(struct timeline);
	copy->now = timeline->now;
	end_passes(timeline);
	vec_each(object, &timeline->objects) {
		struct known_object *own =
			vec_push(&copy->objects, (struct known_object){ .about = object->about });
		u64_map_each(slot, &object->trails)
			u64_map_put(&own->trails, slot->key, trail_copy(slot->value));
	}
	return copy;
}

void timeline_destroy(struct timeline *timeline)
{
	if (!timeline)
		return;
	vec_each(object, &timeline->objects)
		u64_map_free(&object->trails, trail_destroy);
	vec_free(&timeline->objects);
	vec_free(&timeline->sites);
	vec_free(&timeline->passes);
	vec_free(&timeline->instances);
	catalog_deinit(&timeline->strings);
	free(timeline);
}

uint64_t timeline_now(const struct timeline *timeline)
{
	return timeline->now;
}

struct time_span timeline_span(const struct timeline *timeline, const struct event_object *object)
{
	struct time_span span = { UINT64_MAX, 0 };
	vec_each(known, &timeline->objects) {
		if (compare_identities(&known->about, object))
			continue;
		u64_map_each(slot, &known->trails) {
			const struct trail *trail = slot->value;
			if (!trail->open.count)
				continue;
			const stroke_list *all =
				trail->levels.count ? &vec_last(&trail->levels).strokes : NULL;
			span.begin =
				ph_min(span.begin, all && all->count ? all->items->time : trail->open.time);
			span.end = ph_max(span.end, stroke_last_time(&trail->open) + 1);
		}
	}
	return span.end ? span : (struct time_span){ 0 };
}

void timeline_each_site(const struct timeline *timeline, const struct event_object *object,
                        void (*visit)(void *context, const struct trail_kind *kind, uint64_t accesses),
                        void *context)
{
	end_passes(timeline);
	vec_each(known, &timeline->objects)
		if (!compare_identities(&known->about, object))
			u64_map_each(slot, &known->trails) {
				const struct trail *trail = slot->value;
				visit(context, &trail->kind, trail->accesses + trail->open.count);
			}
}

struct excerpt timeline_excerpt(const struct timeline *timeline, const struct event_object *object,
                                uint64_t begin, uint64_t end)
{
	struct excerpt excerpt = { .element_size = object->element_size };
	vec_each(known, &timeline->objects) {
		if (compare_identities(&known->about, object))
			continue;
		u64_map_each(slot, &known->trails) {
			const struct trail *trail = slot->value;
			struct excerpt_trail part = { .kind = trail->kind };
			part.gap = trail_copy_strokes(trail, begin, end, &part.strokes);
			excerpt.is_sampled |= part.gap != 0;
			if (part.strokes.count)
				vec_push(&excerpt.trails, part);
		}
	}
	return excerpt;
}

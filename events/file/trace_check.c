#include "events/file/trace_check.h"

#include "events/file/trace_format.h"

static const char bad_access[] = "an access lies outside every live object";

static bool is_size(uint64_t size)
{
	return size >= 1 && size <= TRACE_MAX_SIZE;
}

static uint64_t instance_size(const struct stream_check *check, uint32_t instance)
{
	return instance < check->instance_sizes.count ? check->instance_sizes.items[instance] : 0;
}

static uint64_t site_size(const struct stream_check *check, uint32_t site)
{
	return site < check->site_sizes.count ? check->site_sizes.items[site] : 0;
}

static bool fits(uint64_t offset, uint64_t size, uint64_t whole)
{
	return size && size <= whole && offset <= whole - size;
}

static const char *count_bytes(struct stream_check *check, unsigned __int128 bytes)
{
	if (bytes > TRACE_MAX_BYTES_ACCESSED - check->bytes_accessed)
		return "there are more accesses than can be counted";
	check->bytes_accessed += bytes;
	return NULL;
}

static const char *check_start(struct stream_check *check, const struct event_start *start)
{
	if (check->started || !start->engine || !start->command)
		return "the start of the run is invalid";
	check->started = true;
	return NULL;
}

static const char *check_site(struct stream_check *check, const struct event_site *site)
{
	if (site->id != check->site_sizes.count || !site->direction)
		return "a site is invalid";
	if (site->id >= TRACE_MAX_SITES)
		return "there are too many sites";
	vec_push(&check->site_sizes, site->size);
	return NULL;
}

static const char *check_object(struct stream_check *check, const struct event_object *object)
{
	size_t known = check->element_sizes.count;
	if (object->id > known || !object->name || !is_size(object->element_size) ||
	    object->row_length > TRACE_MAX_SIZE)
		return "an object is invalid";
	if (object->id >= TRACE_MAX_OBJECTS)
		return "there are too many objects";
	if (object->id == known)
		vec_push(&check->element_sizes, object->element_size);
	return check->element_sizes.items[object->id] == object->element_size ? NULL
	                                                                      : "an element size changes";
}

static const char *check_birth(struct stream_check *check, const struct event_birth *birth)
{
	if (birth->instance > check->instance_sizes.count || instance_size(check, birth->instance) ||
	    birth->object >= check->element_sizes.count || !is_size(birth->size))
		return "an instance is invalid";
	if (birth->instance >= TRACE_MAX_INSTANCES)
		return "too many instances are alive at once";
	if (birth->instance == check->instance_sizes.count) {
		vec_push(&check->instance_sizes, 0);
		vec_push(&check->instance_objects, 0);
	}
	check->instance_objects.items[birth->instance] = birth->object;
	check->instance_sizes.items[birth->instance] = birth->size;
	return NULL;
}

static const char *check_death(struct stream_check *check, uint32_t instance)
{
	if (!instance_size(check, instance))
		return "an instance ends that is not alive";
	check->instance_sizes.items[instance] = 0;
	return NULL;
}

static const char *check_resize(struct stream_check *check, const struct event_resize *resize)
{
	uint64_t size = instance_size(check, resize->instance);
	if (!size || resize->size < size || !is_size(resize->size))
		return "a change of size is invalid";
	check->instance_sizes.items[resize->instance] = resize->size;
	return NULL;
}

static bool edit_fits_length(const struct event_edit *edit)
{
	if (edit->kind == EDIT_INSERT)
		return edit->index + edit->count <= edit->length;
	return edit->kind != EDIT_DELETE || edit->index <= edit->length;
}

static const char *check_edit(struct stream_check *check, const struct event_edit *edit)
{
	uint64_t size = instance_size(check, edit->instance);
	if (!size || edit->site >= check->site_sizes.count || !edit_fits_length(edit) ||
	    edit->length > size / check->element_sizes.items[check->instance_objects.items[edit->instance]])
		return "an edit lies outside every live list";
	return count_bytes(check, edit->count);
}

static const char *check_accesses(struct stream_check *check, const struct event_accesses *batch)
{
	uint64_t bytes = 0;
	for (uint32_t i = 0; i < batch->count; i++) {
		const struct access *access = &batch->items[i];
		uint64_t size = site_size(check, access->site);
		if (!fits(access->offset, size, instance_size(check, access->instance)))
			return bad_access;
		bytes += size;
	}
	return count_bytes(check, bytes);
}

static const char *check_range(struct stream_check *check, const struct event_range *range)
{
	if (range->access.site >= check->site_sizes.count ||
	    !fits(range->access.offset, range->size, instance_size(check, range->access.instance)))
		return bad_access;
	return count_bytes(check, range->size);
}

static const char *check_count(struct stream_check *check, const struct event_count *count)
{
	if (count->site >= check->site_sizes.count || !instance_size(check, count->instance) ||
	    !count->accesses)
		return bad_access;
	return count_bytes(check, count->accesses);
}

static bool column_fits(const struct run_column *column, uint64_t iterations, uint64_t size, uint64_t whole)
{
	if (column->listed) {
		for (uint64_t iteration = 0; iteration < iterations; iteration++)
			if (!fits(run_column_offset(column, iteration), size, whole))
				return false;
		return true;
	}
	// In 128 bits, or a huge stride could wrap round to a good last offset.
	__int128 last = (__int128)column->stride * (iterations - 1) + column->offset;
	return fits(column->offset, size, whole) && last >= 0 && last <= whole - size;
}

static const char *check_run(struct stream_check *check, const struct event_run *run)
{
	uint64_t bytes = 0;
	for (uint32_t i = 0; i < run->column_count; i++) {
		const struct run_column *column = &run->columns[i];
		uint64_t size = site_size(check, column->site);
		if (!column_fits(column, run->iterations, size, instance_size(check, column->instance)))
			return bad_access;
		bytes += size;
	}
	return count_bytes(check, (unsigned __int128)bytes * run->iterations);
}

const char *stream_check_event(struct stream_check *check, const struct event *event)
{
	if (check->ended)
		return "something follows the end of the run";
	switch (event->kind) {
	case EVENT_START:
		return check_start(check, &event->start);
	case EVENT_SITE:
		return check_site(check, &event->site);
	case EVENT_OBJECT:
		return check_object(check, &event->object);
	case EVENT_BIRTH:
		return check_birth(check, &event->birth);
	case EVENT_DEATH:
		return check_death(check, event->dead_instance);
	case EVENT_THREAD:
	case EVENT_PACKET:
		break;
	case EVENT_ACCESSES:
		return check_accesses(check, &event->accesses);
	case EVENT_RANGE:
		return check_range(check, &event->range);
	case EVENT_RUN:
		return check_run(check, &event->run);
	case EVENT_COUNT:
		return check_count(check, &event->count);
	case EVENT_RESIZE:
		return check_resize(check, &event->resize);
	case EVENT_EDIT:
		return check_edit(check, &event->edit);
	case EVENT_WARNING:
		return event->warning.text ? NULL : "a warning has no text";
	case EVENT_END:
		check->ended = true;
		break;
	}
	return NULL;
}

void stream_check_deinit(struct stream_check *check)
{
	vec_free(&check->site_sizes);
	vec_free(&check->element_sizes);
	vec_free(&check->instance_sizes);
	vec_free(&check->instance_objects);
}

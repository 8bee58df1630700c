#include "tracer/objects/emitter.h"

#include "tracer/program/origin.h"

enum { MAX_WARNINGS = 50 };

void emitter_init(struct emitter *emitter, struct event_sink *sink, apartness_query *ask, void *context)
{
	emitter->sink = sink;
	emitter->batch_end = emitter->batch;
	emitter->sweeps.ask = ask;
	emitter->sweeps.context = context;
}

void emitter_send(struct emitter *emitter, const struct event *event)
{
	if (emitter->error && event->kind != EVENT_END)
		return;
	struct ph_error *err = emitter->sink->accept(emitter->sink, event);
	if (ph_unlikely(err))
		emitter->error = ph_error_first(emitter->error, err);
}

void emitter_send_batch(struct emitter *emitter)
{
	size_t count = emitter->batch_end - emitter->batch;
	if (!count)
		return;
	emitter->batch_end = emitter->batch;
	emitter->singles += count;
	emitter->batch_number++;
	struct event event;
	emitter_send(emitter, EVENT_OF(event, EVENT_ACCESSES, accesses, count, emitter->batch));
}

void emitter_flush(struct emitter *emitter)
{
	sweeps_close_all(emitter);
	emitter_send_batch(emitter);
	pool_counts_send(emitter);
}

void emit(struct emitter *emitter, const struct event *event)
{
	if (emitter->sweeps.open.count)
		sweeps_make_way_for(emitter, event);
	emitter_send_batch(emitter);
	emitter_send(emitter, event);
}

void emit_start(struct emitter *emitter, const struct event_start *start)
{
	emitter->started = true;
	emit(emitter, &(struct event){ EVENT_START, .start = *start });
	vec_each(warning, &emitter->warnings)
		emit(emitter, &(struct event){ EVENT_WARNING, .warning = *warning });
}

void emit_thread(struct emitter *emitter, uint32_t thread)
{
	if (thread == emitter->thread)
		return;
	pool_counts_send(emitter);
	emit(emitter, &(struct event){ EVENT_THREAD, .thread = thread });
	emitter->thread = thread;
}

void emit_sort_begun(struct emitter *emitter)
{
	emitter_flush(emitter);
	emit(emitter, &(struct event){ EVENT_PACKET, .packet = { TOPIC_SORTS, 0, (const uint8_t *)"" } });
}

void emit_warning(struct emitter *emitter, bool accesses_lost, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *text = emitter->warnings.count < MAX_WARNINGS
	                     ? ph_vformat(format, args)
	                     : ph_strdup(accesses_lost ? "there were more warnings of lost accesses"
	                                               : "there were more warnings");
	va_end(args);
	vec_each(known, &emitter->warnings)
		if (strcmp(known->text, text) == 0) {
			free(text);
			return;
		}
	vec_push(&emitter->warnings, (struct event_warning){ text, accesses_lost });
	if (emitter->started)
		emit(emitter, &(struct event){ EVENT_WARNING, .warning = vec_last(&emitter->warnings) });
}

void emit_renamed(struct emitter *emitter, const struct traced_object *object)
{
	if (object->announced)
		emit(emitter, &(struct event){ EVENT_OBJECT, .object = object->about });
}

void emit_birth(struct emitter *emitter, struct region *region, uint32_t access_size)
{
	struct traced_object *object = region->object;
	if (!object->announced) {
		object->announced = true;
		object->about.id = emitter->object_count++;
		object->about.storage = region->storage;
		if (!object->about.element_size)
			object->about.element_size =
				access_size && access_size <= sizeof(uint64_t) ? access_size : 1;
		emit_renamed(emitter, object);
	}
	if (!emitter->free_instances.count) {
		vec_push(&emitter->free_instances, emitter->sweeps.instances.count);
		vec_push(&emitter->sweeps.instances, (struct swept_instance){ 0 });
	}
	region->instance = emitter->free_instances.items[--emitter->free_instances.count];
	struct event event;
	// No batched access can mention this id, so the batch may wait.
	emitter_send(emitter,
	             EVENT_OF(event, EVENT_BIRTH, birth, region->instance, object->about.id, region->size));
}

void emit_death(struct emitter *emitter, const struct region *region)
{
	if (region->instance >= INSTANCE_UNBORN)
		return;
	struct event event;
	emit(emitter, EVENT_OF(event, EVENT_DEATH, dead_instance, region->instance));
	vec_push(&emitter->free_instances, region->instance);
}

static void announce_site(struct emitter *emitter, const struct site_key *key, uint32_t id)
{
	struct event_site site = { .id = id,
		                   .size = key->size,
		                   .direction = key->direction,
		                   .via = key->via,
		                   .operation = key->operation,
		                   .use = key->is_countable ? USE_COUNTED
		                          : key->point      ? key->point->use
		                                            : USE_UNKNOWN };
	if (key->point)
		site.via = code_point_resolve(key->point)->via;
	bool is_operation = key->call && key->operation && key->operation != OPERATION_FOR_EACH;
	struct code_point *own = is_operation                         ? key->call
	                         : key->point && key->point->is_users ? key->point
	                                                              : key->caller;
	if (own)
		site.place = is_operation ? own->operation_place : code_point_resolve(own)->place;
	emitter_send(emitter, &(struct event){ EVENT_SITE, .site = site });
	if (!emitter->error)
		emitter->error = origin_send(own, &site.place, emitter->sink);
}

const struct known_site *emitter_find_site(struct emitter *emitter, const struct site_key *key)
{
	uint64_t hash =
		(((uintptr_t)key->point * 31 + (uintptr_t)key->caller) * 31 + (uintptr_t)key->call) * 31 +
		(uintptr_t)key->via +
		((uint64_t)(key->size << 8 | key->operation << 2 | key->direction) << 40);
	for (const struct known_site *known; (known = u64_map_get(&emitter->sites, hash));
	     hash = u64_next_key(hash))
		if (sites_are_equal(&known->key, key))
			return known;

	struct known_site *added = ph_new(struct known_site);
	*added = (struct known_site){ *key, emitter->site_count++ };
	u64_map_put(&emitter->sites, hash, added);
	sweeps_add_site(&emitter->sweeps, key->direction);
	announce_site(emitter, key, added->id);
	return added;
}

void emitter_free(struct emitter *emitter)
{
	u64_map_free(&emitter->sites, free);
	sweeps_free(&emitter->sweeps);
	pool_counts_free(&emitter->counts);
	vec_each(warning, &emitter->warnings)
		free((char *)warning->text);
	vec_free(&emitter->warnings);
	vec_free(&emitter->free_instances);
}

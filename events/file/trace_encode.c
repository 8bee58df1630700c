// Each put_ function writes at `at` and returns where it stopped.
#include "events/file/trace_encode.h"

#include <assert.h>

static uint8_t *put_long_number(uint8_t *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = value | 0x80;
	*at++ = value;
	return at;
}

/** May write up to 4 bytes whatever the length, since a loop would mispredict on random offsets. */
static inline uint8_t *put_number(uint8_t *at, uint64_t value)
{
	if (ph_unlikely(value >> 28))
		return put_long_number(at, value);
	unsigned more = (value >= 1 << 7) + (value >= 1 << 14) + (value >= 1 << 21);
	uint32_t spread =
		(value & 0x7f) | (value << 1 & 0x7f00) | (value << 2 & 0x7f0000) | (value << 3 & 0x7f000000);
	store_u32(at, spread | 0x808080U >> (24 - 8 * more));
	return at + more + 1;
}

static uint8_t *put_string(uint8_t *at, const char *text)
{
	if (!text)
		return put_number(at, 0);
	size_t length = strnlen(text, TRACE_MAX_STRING_BYTES - 1);
	at = mempcpy(put_number(at, length + 1), text, length);
	*at = 0;
	return at + 1;
}

static uint8_t *put_place(uint8_t *at, const struct source_place *place)
{
	return put_number(put_string(put_string(at, place->function), place->file), place->line);
}

static inline uint8_t *put_access(uint8_t *at, struct predictions *predictions, struct access access)
{
	struct access *last = prediction_for(predictions, access.site);
	bool new_instance = access.instance != last->instance;
	at = put_long_number(at, (uint64_t)access.site << 1 | new_instance);
	if (new_instance)
		at = put_number(at, access.instance);
	at = put_number(at, zigzag(access.offset - last->offset));
	*last = access;
	return at;
}

static uint8_t *put_start(uint8_t *at, const struct event_start *start)
{
	at = put_string(put_string(at, start->engine ?: ""), start->command ?: "");
	at = put_number(put_number(put_number(at, start->pid), start->attached), start->partial);
	return put_number(at, start->name_length);
}

static uint8_t *put_site(uint8_t *at, const struct event_site *site)
{
	at = put_number(put_number(put_number(at, site->id), site->size), site->use << 2 | site->direction);
	return put_number(put_string(put_place(at, &site->place), site->via), site->operation);
}

static uint8_t *put_object(uint8_t *at, const struct event_object *object)
{
	at = put_number(put_number(put_number(at, object->id), object->kind), object->storage);
	at = put_place(put_string(put_string(at, object->name), object->type), &object->place);
	at = put_number(put_number(at, object->element_size), object->row_length);
	return put_number(at, object->length_is_bound);
}

static uint8_t *put_accesses(uint8_t *at, struct predictions *predictions, struct event_accesses batch)
{
	at = put_number(at, batch.count);
	for (uint32_t i = 0; i < batch.count; i++)
		at = put_access(at, predictions, batch.items[i]);
	return at;
}

static uint8_t *put_column(uint8_t *at, struct predictions *predictions, struct run_column column,
                           uint64_t iterations)
{
	uint64_t last = run_column_offset(&column, 0);
	at = put_access(at, predictions, (struct access){ column.instance, column.site, last });
	at = put_long_number(at, column.listed != NULL);
	if (!column.listed)
		return put_long_number(at, zigzag(column.stride));
	for (uint64_t iteration = 1; iteration < iterations; iteration++) {
		uint64_t offset = run_column_offset(&column, iteration);
		at = put_number(at, zigzag(offset - last));
		last = offset;
	}
	return at;
}

static uint8_t *put_run(uint8_t *at, struct predictions *predictions, const struct event_run *run)
{
	at = put_number(put_number(at, run->iterations), run->column_count);
	for (uint32_t i = 0; i < run->column_count; i++)
		at = put_column(at, predictions, run->columns[i], run->iterations);
	return at;
}

static uint8_t *put_resize(uint8_t *at, const struct event_resize *resize)
{
	return put_number(put_number(put_number(at, resize->instance), resize->size), resize->reallocated);
}

static uint8_t *put_edit(uint8_t *at, const struct event_edit *edit)
{
	at = put_number(put_number(put_number(at, edit->instance), edit->site), edit->kind);
	return put_number(put_number(put_number(at, edit->index), edit->count), edit->length);
}

static uint8_t *put_fields(uint8_t *at, struct predictions *predictions, const struct event *event)
{
	switch (event->kind) {
	case EVENT_START:
		return put_start(at, &event->start);
	case EVENT_SITE:
		return put_site(at, &event->site);
	case EVENT_OBJECT:
		return put_object(at, &event->object);
	case EVENT_BIRTH:
		return put_number(put_number(put_number(at, event->birth.instance), event->birth.object),
		                  event->birth.size);
	case EVENT_DEATH:
		return put_number(at, event->dead_instance);
	case EVENT_THREAD:
		return put_number(at, event->thread);
	case EVENT_ACCESSES:
		return put_accesses(at, predictions, event->accesses);
	case EVENT_RANGE:
		return put_number(put_access(at, predictions, event->range.access), event->range.size);
	case EVENT_RUN:
		return put_run(at, predictions, &event->run);
	case EVENT_COUNT:
		return put_number(put_number(put_number(at, event->count.instance), event->count.site),
		                  event->count.accesses);
	case EVENT_WARNING:
		return put_number(put_string(at, event->warning.text), event->warning.accesses_lost);
	case EVENT_END:
		return put_number(put_number(put_number(at, event->end.how), event->end.code),
		                  event->end.nanoseconds);
	case EVENT_RESIZE:
		return put_resize(at, &event->resize);
	case EVENT_EDIT:
		return put_edit(at, &event->edit);
	case EVENT_PACKET:
		at = put_number(put_number(at, event->packet.topic), event->packet.size);
		return mempcpy(at, event->packet.bytes, event->packet.size);
	}
	return at;
}

void chunk_encoder_begin(struct chunk_encoder *encoder, uint64_t number)
{
	memset(&encoder->predictions, 0, sizeof(encoder->predictions));
	encoder->size = put_number(encoder->bytes, number) - encoder->bytes;
}

void chunk_encoder_add(struct chunk_encoder *encoder, const struct event *event)
{
	assert(encoder->size < TRACE_MAX_CHUNK_BYTES / 4);
	static const uint8_t kinds[] = {
		[EVENT_START] = RECORD_START,       [EVENT_SITE] = RECORD_SITE,
		[EVENT_OBJECT] = RECORD_OBJECT,     [EVENT_BIRTH] = RECORD_BIRTH,
		[EVENT_DEATH] = RECORD_DEATH,       [EVENT_THREAD] = RECORD_THREAD,
		[EVENT_ACCESSES] = RECORD_ACCESSES, [EVENT_RANGE] = RECORD_RANGE,
		[EVENT_RUN] = RECORD_RUN,           [EVENT_WARNING] = RECORD_WARNING,
		[EVENT_END] = RECORD_END,           [EVENT_RESIZE] = RECORD_RESIZE,
		[EVENT_EDIT] = RECORD_EDIT,         [EVENT_PACKET] = RECORD_PACKET,
		[EVENT_COUNT] = RECORD_COUNT,
	};
	// The length comes first but is known last. Most take one byte; for the others the fields move.
	uint8_t *record = encoder->bytes + encoder->size, *fields = record + 2;
	size_t length = put_fields(fields, &encoder->predictions, event) - fields;
	uint8_t code[VARINT_MAX_BYTES];
	size_t code_size = put_long_number(code, length) - code;
	if (code_size > 1)
		memmove(record + 1 + code_size, fields, length);
	record[0] = kinds[event->kind];
	put_long_number(record + 1, length);
	encoder->size += 1 + code_size + length;
}

// Fields are read in separate statements, because C does not order the parts of an initialiser.
#include "events/file/trace_decode.h"

static inline struct access get_access(struct byte_reader *in, struct predictions *predictions)
{
	uint64_t code = get_up_to(in, (uint64_t)UINT32_MAX << 1 | 1);
	struct access *last = prediction_for(predictions, code >> 1);
	struct access access = { last->instance, code >> 1, last->offset };
	if (code & 1)
		access.instance = get_up_to(in, UINT32_MAX);
	access.offset += unzigzag(get_number(in));
	return *last = access;
}

static void get_start(struct byte_reader *in, struct event_start *start)
{
	start->engine = get_string(in);
	start->command = get_string(in);
	start->pid = get_u32(in);
	start->attached = get_up_to(in, 1);
	start->partial = get_up_to(in, 1);
	start->name_length = in->at < in->end ? get_u32(in) : 0;
}

static void get_site(struct byte_reader *in, struct event_site *site)
{
	site->id = get_u32(in);
	site->size = get_u32(in);
	unsigned kinds = get_up_to(in, USE_OPERAND << 2 | DIRECTION_UPDATE);
	site->direction = kinds & DIRECTION_UPDATE;
	site->use = kinds >> 2;
	get_place(in, &site->place);
	site->via = get_string(in);
	site->operation = get_up_to(in, OPERATION_COUNT - 1);
}

static void get_object(struct byte_reader *in, struct event_object *object)
{
	object->id = get_u32(in);
	object->kind = get_up_to(in, OBJECT_KINDS - 1);
	object->storage = get_up_to(in, STORAGE_HEAP);
	object->name = get_string(in);
	object->type = get_string(in);
	get_place(in, &object->place);
	object->element_size = get_number(in);
	object->row_length = get_number(in);
	object->length_is_bound = get_up_to(in, 1);
}

static void get_birth(struct byte_reader *in, struct event_birth *birth)
{
	birth->instance = get_u32(in);
	birth->object = get_u32(in);
	birth->size = get_number(in);
}

static void get_accesses(struct byte_reader *in, struct chunk_decoder *decoder, struct event_accesses *batch)
{
	struct byte_reader local = *in; // stays in registers
	uint32_t count = get_up_to(&local, TRACE_MAX_BATCH);
	for (uint32_t i = 0; i < count && !local.bad; i++)
		decoder->accesses[i] = get_access(&local, &decoder->predictions);
	*batch = (struct event_accesses){ count, decoder->accesses };
	*in = local;
}

static void get_listed(struct byte_reader *in, uint64_t *listed, uint64_t iterations)
{
	struct byte_reader local = *in;
	listed[0] = 0;
	for (uint64_t i = 1, offset = 0; i < iterations && !local.bad; i++)
		listed[i] = offset += unzigzag(get_number(&local));
	*in = local;
}

static void get_run(struct byte_reader *in, struct chunk_decoder *decoder, struct event_run *run)
{
	run->iterations = get_up_to(in, TRACE_MAX_RUN_ACCESSES_IN_CHUNK);
	run->column_count = get_up_to(in, RUN_MAX_COLUMNS);
	run->columns = decoder->columns;
	decoder->run_accesses += run->iterations * run->column_count;
	if (!run->iterations || !run->column_count || decoder->run_accesses > TRACE_MAX_RUN_ACCESSES_IN_CHUNK)
		reader_fail(in);
	uint64_t listed = 0;
	for (struct run_column *column = decoder->columns; column < run->columns + run->column_count;
	     column++) {
		struct access first = get_access(in, &decoder->predictions);
		*column = (struct run_column){ first.instance, first.site, first.offset, .stride = 1 };
		if (!get_up_to(in, listed + run->iterations <= TRACE_MAX_BATCH)) {
			column->stride = (int64_t)unzigzag(get_number(in));
			continue;
		}
		column->listed = decoder->listed + listed;
		get_listed(in, decoder->listed + listed, run->iterations);
		listed += run->iterations;
	}
}

static void get_range(struct byte_reader *in, struct chunk_decoder *decoder, struct event_range *range)
{
	range->access = get_access(in, &decoder->predictions);
	range->size = get_number(in);
}

static void get_warning(struct byte_reader *in, struct event_warning *warning)
{
	warning->text = get_string(in);
	warning->accesses_lost = get_up_to(in, 1);
}

static void get_end(struct byte_reader *in, struct event_end *end)
{
	end->how = get_up_to(in, ENDING_SIGNALLED);
	end->code = get_u32(in);
	end->nanoseconds = get_number(in);
}

static void get_resize(struct byte_reader *in, struct event_resize *resize)
{
	resize->instance = get_u32(in);
	resize->size = get_number(in);
	resize->reallocated = get_up_to(in, 1);
}

static void get_edit(struct byte_reader *in, struct event_edit *edit)
{
	edit->instance = get_u32(in);
	edit->site = get_u32(in);
	edit->kind = get_up_to(in, EDIT_KINDS - 1);
	edit->index = get_up_to(in, TRACE_MAX_SIZE);
	edit->count = get_up_to(in, TRACE_MAX_SIZE);
	edit->length = get_up_to(in, TRACE_MAX_SIZE);
}

static void get_packet(struct byte_reader *in, struct event_packet *packet)
{
	packet->topic = get_u32(in);
	packet->size = get_up_to(in, PACKET_MAX_BYTES);
	packet->bytes = in->at;
	if (packet->size > in->end - in->at)
		reader_fail(in);
}

static void get_fields(struct byte_reader *in, struct chunk_decoder *decoder, struct event *event)
{
	switch (event->kind) {
	case EVENT_START:
		get_start(in, &event->start);
		break;
	case EVENT_SITE:
		get_site(in, &event->site);
		break;
	case EVENT_OBJECT:
		get_object(in, &event->object);
		break;
	case EVENT_BIRTH:
		get_birth(in, &event->birth);
		break;
	case EVENT_DEATH:
		event->dead_instance = get_u32(in);
		break;
	case EVENT_THREAD:
		event->thread = get_u32(in);
		break;
	case EVENT_ACCESSES:
		get_accesses(in, decoder, &event->accesses);
		break;
	case EVENT_RANGE:
		get_range(in, decoder, &event->range);
		break;
	case EVENT_RUN:
		get_run(in, decoder, &event->run);
		break;
	case EVENT_COUNT:
		event->count.instance = get_u32(in);
		event->count.site = get_u32(in);
		event->count.accesses = get_number(in);
		break;
	case EVENT_WARNING:
		get_warning(in, &event->warning);
		break;
	case EVENT_END:
		get_end(in, &event->end);
		break;
	case EVENT_RESIZE:
		get_resize(in, &event->resize);
		break;
	case EVENT_EDIT:
		get_edit(in, &event->edit);
		break;
	case EVENT_PACKET:
		get_packet(in, &event->packet);
		break;
	}
}

static bool find_event_kind(uint64_t record_kind, enum event_kind *ret)
{
	static const enum event_kind kinds[] = {
		[RECORD_START] = EVENT_START,       [RECORD_SITE] = EVENT_SITE,
		[RECORD_OBJECT] = EVENT_OBJECT,     [RECORD_BIRTH] = EVENT_BIRTH,
		[RECORD_DEATH] = EVENT_DEATH,       [RECORD_THREAD] = EVENT_THREAD,
		[RECORD_ACCESSES] = EVENT_ACCESSES, [RECORD_RANGE] = EVENT_RANGE,
		[RECORD_RUN] = EVENT_RUN,           [RECORD_WARNING] = EVENT_WARNING,
		[RECORD_END] = EVENT_END,           [RECORD_RESIZE] = EVENT_RESIZE,
		[RECORD_EDIT] = EVENT_EDIT,         [RECORD_PACKET] = EVENT_PACKET,
		[RECORD_COUNT] = EVENT_COUNT,
	};
	if (record_kind < RECORD_START || record_kind >= ARRAY_LENGTH(kinds))
		return false;
	*ret = kinds[record_kind];
	return true;
}

bool chunk_decoder_begin(struct chunk_decoder *decoder, const uint8_t *bytes, size_t size, uint64_t number)
{
	decoder->rest = (struct byte_reader){ .at = bytes, .end = bytes + size };
	decoder->run_accesses = 0;
	memset(&decoder->predictions, 0, sizeof(decoder->predictions));
	return get_number(&decoder->rest) == number && !decoder->rest.bad;
}

enum decoded chunk_decoder_next(struct chunk_decoder *decoder, struct event *ret)
{
	struct byte_reader *rest = &decoder->rest;
	while (rest->at < rest->end) {
		uint64_t kind = get_number(rest);
		uint64_t length = get_number(rest);
		if (rest->bad || !kind || length > (uint64_t)(rest->end - rest->at))
			return DECODED_MALFORMED;
		struct byte_reader fields = { .at = rest->at, .end = rest->at + length };
		rest->at += length;
		if (find_event_kind(kind, &ret->kind) &&
		    !(decoder->skips_accesses && event_is_summarised(ret->kind))) {
			get_fields(&fields, decoder, ret);
			return fields.bad ? DECODED_MALFORMED : DECODED_EVENT;
		}
	}
	return DECODED_ALL;
}

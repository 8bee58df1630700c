#include "events/fragment.h"

#include <inttypes.h>

enum { ITEMS_IN_PACKET = 1 << 16 }; // at most 15 bytes each

static struct ph_error *send_packet(struct event_sink *sink, byte_buffer *bytes)
{
	struct event event = { EVENT_PACKET, .packet = { TOPIC_FRAGMENTS, bytes->count, bytes->items } };
	struct ph_error *err = sink->accept(sink, &event);
	vec_free(bytes);
	return err;
}

static void append_needs(byte_buffer *out, const struct fragment_record *record, size_t first)
{
	size_t end = ph_min(record->need_count, first + ITEMS_IN_PACKET);
	append_number(out, end - first);
	for (size_t at = first; at < end; at++) {
		append_number(out, record->needs[at].producer);
		append_number(out, record->needs[at].bytes);
	}
}

struct ph_error *fragment_emit(struct event_sink *sink, const struct fragment_record *record)
{
	byte_buffer bytes = { 0 };
	append_number(&bytes, FRAGMENT_PACKET_RECORD);
	append_string(&bytes, record->function);
	append_real(&bytes, record->seconds);
	append_number(&bytes, record->node);
	append_number(&bytes, record->pinned);
	append_needs(&bytes, record, 0);
	struct ph_error *err = send_packet(sink, &bytes);
	for (size_t first = ITEMS_IN_PACKET; !err && first < record->need_count; first += ITEMS_IN_PACKET) {
		append_number(&bytes, FRAGMENT_PACKET_MORE_NEEDS);
		append_needs(&bytes, record, first);
		err = send_packet(sink, &bytes);
	}
	return err;
}

static struct ph_error *emit_slots(struct event_sink *sink, const struct plan_slot *slots, size_t count)
{
	byte_buffer bytes = { 0 };
	append_number(&bytes, FRAGMENT_PACKET_SLOTS);
	append_number(&bytes, count);
	for (size_t at = 0; at < count; at++) {
		append_number(&bytes, slots[at].node);
		append_real(&bytes, slots[at].start);
	}
	return send_packet(sink, &bytes);
}

struct ph_error *plan_emit(struct event_sink *sink, const struct plan_record *plan)
{
	byte_buffer bytes = { 0 };
	append_number(&bytes, FRAGMENT_PACKET_PLAN);
	append_number(&bytes, PLAN_VERSION);
	append_string(&bytes, plan->algorithm);
	append_number(&bytes, plan->nodes);
	append_real(&bytes, plan->latency);
	append_real(&bytes, plan->bandwidth);
	append_real(&bytes, plan->makespan);
	append_number(&bytes, plan->cores ?: 1);
	append_real(&bytes, plan->start_seconds);
	append_real(&bytes, plan->deal_seconds);
	struct ph_error *err = send_packet(sink, &bytes);
	for (size_t first = 0; !err && first < plan->slot_count; first += ITEMS_IN_PACKET)
		err = emit_slots(sink, plan->slots + first,
		                 ph_min(plan->slot_count - first, ITEMS_IN_PACKET));
	return err;
}

uint64_t fragment_packet_kind(const struct event_packet *packet)
{
	struct byte_reader in = packet_reader(packet);
	return packet->topic == TOPIC_FRAGMENTS ? get_number(&in) : 0;
}

static struct ph_error *add_needs(struct fragment_log *log, struct byte_reader *in)
{
	if (!log->records.count)
		return ph_error_new("needs come before the first fragment");
	struct fragment_record *record = &vec_last(&log->records);
	size_t id = log->records.count - 1, count = get_up_to(in, (in->end - in->at) / 2);
	if (!count)
		return NULL;
	struct fragment_need *needs =
		ph_realloc((void *)record->needs, record->need_count + count, sizeof(*needs));
	record->needs = needs;
	while (count--) {
		uint32_t producer = get_u32(in);
		if (producer >= id && !in->bad)
			return ph_error_new("fragment %zu needs %u, which is not an earlier one", id,
			                    producer);
		needs[record->need_count++] = (struct fragment_need){ producer, get_number(in) };
	}
	return NULL;
}

static struct ph_error *add_record(struct fragment_log *log, struct byte_reader *in)
{
	if (log->records.count == MOST_FRAGMENTS)
		return ph_error_new("there are more than %d fragments", MOST_FRAGMENTS);
	struct fragment_record record = { .function = ph_strdup(get_string(in)) };
	record.seconds = get_real(in);
	record.node = get_up_to(in, MOST_NODES - 1);
	record.pinned = get_up_to(in, 1);
	vec_push(&log->records, record);
	if (record.seconds < 0 || record.seconds > MOST_SECONDS)
		return ph_error_new("fragment %zu has an impossible time, %g s", log->records.count - 1,
		                    record.seconds);
	return add_needs(log, in);
}

static struct ph_error *add_plan(struct fragment_log *log, struct byte_reader *in)
{
	uint64_t version = get_number(in);
	if (version > PLAN_VERSION)
		return ph_error_hint(ph_error_new("the plan is of version %" PRIu64
		                                  ", and this phtrace reads up to %d",
		                                  version, PLAN_VERSION),
		                     "open it with a newer phtrace");
	if (log->has_plan)
		return ph_error_new("there are two plans");
	struct plan_record *plan = &log->plan;
	log->has_plan = true;
	plan->algorithm = ph_strdup(get_string(in));
	plan->nodes = get_up_to(in, MOST_NODES);
	plan->latency = get_real(in);
	plan->bandwidth = get_real(in);
	plan->makespan = get_real(in);
	bool has_costs = in->at < in->end;
	plan->cores = has_costs ? get_up_to(in, MOST_NODES) : 1;
	plan->start_seconds = has_costs ? get_real(in) : 0;
	plan->deal_seconds = has_costs ? get_real(in) : 0;
	if (ph_min(plan->start_seconds, plan->deal_seconds) < 0 ||
	    ph_max(plan->start_seconds, plan->deal_seconds) > MOST_SECONDS)
		reader_fail(in);
	if (!plan->algorithm || !plan->nodes || !plan->cores || plan->nodes % plan->cores ||
	    plan->latency < 0 || plan->latency > MOST_SECONDS || plan->bandwidth < LEAST_BANDWIDTH ||
	    plan->makespan < 0)
		reader_fail(in);
	return NULL;
}

static struct ph_error *add_slots(struct fragment_log *log, struct byte_reader *in)
{
	if (!log->has_plan)
		return ph_error_new("slots come before their plan");
	for (uint64_t count = get_number(in); count && !in->bad; count--) {
		uint32_t node = get_up_to(in, log->plan.nodes - 1);
		vec_push(&log->slots, (struct plan_slot){ node, get_real(in) });
	}
	return NULL;
}

struct ph_error *fragment_log_add(struct fragment_log *log, const struct event_packet *packet)
{
	static struct ph_error *(*const adders[])(struct fragment_log *, struct byte_reader *) = {
		[FRAGMENT_PACKET_RECORD] = add_record,
		[FRAGMENT_PACKET_MORE_NEEDS] = add_needs,
		[FRAGMENT_PACKET_PLAN] = add_plan,
		[FRAGMENT_PACKET_SLOTS] = add_slots,
	};
	struct byte_reader in = packet_reader(packet);
	uint64_t kind = get_number(&in);
	if (packet->topic != TOPIC_FRAGMENTS || kind >= ARRAY_LENGTH(adders) || !adders[kind])
		return NULL;
	struct ph_error *err = adders[kind](log, &in);
	if (!err && in.bad)
		err = kind >= FRAGMENT_PACKET_PLAN
		              ? ph_error_new("the plan is malformed")
		              : ph_error_new("fragment %zu is malformed", log->records.count - 1);
	return err;
}

struct ph_error *fragment_log_finish(struct fragment_log *log)
{
	if (!log->has_plan)
		return NULL;
	if (log->slots.count != log->records.count)
		return ph_error_new("the plan places %zu fragments, not %zu", log->slots.count,
		                    log->records.count);
	for (size_t id = 0; id < log->slots.count; id++)
		if (log->records.items[id].pinned && log->records.items[id].node != log->slots.items[id].node)
			return ph_error_new("the plan moves fragment %zu, which is pinned", id);
	log->plan.slots = log->slots.items;
	log->plan.slot_count = log->slots.count;
	return NULL;
}

void fragment_log_free(struct fragment_log *log)
{
	vec_each(record, &log->records) {
		free((void *)record->function);
		free((void *)record->needs);
	}
	vec_free(&log->records);
	vec_free(&log->slots);
	free((void *)log->plan.algorithm);
	*log = (struct fragment_log){ 0 };
}

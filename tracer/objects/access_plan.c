#include "tracer/objects/access_plan.h"

#include "tracer/loops/loop_reader.h"
#include "tracer/objects/records.h"
#include "tracer/probes/summary.h"

enum {
	PLANS = 512,
	MOST_SLOTS = 7,
	MOST_ACCESSES = 24, // more are cheaper as a run
	UNROLLED = 4,
	MOST_PATIENCE = 1 << 12
};
_Static_assert(MOST_ACCESSES + UNROLLED * MOST_SLOTS <= EMITTER_SLACK, "a summary is written past its end");

/** Its offset is a word of the record plus the addend. */
struct slot {
	uint64_t addend, limit;
	uint64_t head; // the instance and the site, as they lie in a struct access
	uint32_t word;
	union {
		uint32_t kept_bytes; // 0 if the access is only checked
		int32_t stride;      // in a summary, where all are kept
	};
};

struct access_plan {
	uint64_t header, layout;
	uint32_t cost;
	uint8_t slot_count;
	uint8_t most_iterations; // 0 unless it is a summary
	uint8_t index_word;      // a summary's slots all add this word, times the factor
	uint8_t interest;
	uint64_t index_factor;
	struct slot slots[MOST_SLOTS];
};

static inline struct access_plan *plan_for(struct access_plan *plans, uint64_t header)
{
	return &plans[(header >> BLOCK_INDEX_SHIFT) % PLANS];
}

/** False unless probe_access would do nothing there, or nothing but emit. */
static bool bound_slot(const struct traced_thread *thread, const struct probe *probe, uint64_t address,
                       struct slot *slot)
{
	const struct region *region = probe->region;
	if (!region || !region_holds_plainly(region, address, probe->size)) {
		slot->addend -= address & -(uint64_t)EMPTY_LINE_BYTES;
		slot->limit = EMPTY_LINE_BYTES - probe->size;
		return region_map_knows_empty(&thread->process->regions, address, probe->size);
	}
	slot->addend -= region->begin;
	slot->limit = region->plain_size - probe->size;
	memcpy(&slot->head, &(struct access){ region->instance, probe->site, 0 }, sizeof(slot->head));
	if (region->instance != INSTANCE_UNTRACED && (probe->counts || thread->inside))
		slot->kept_bytes = sizeof(struct access);
	return region->instance == INSTANCE_UNTRACED ||
	       (region->instance != INSTANCE_UNBORN && probe_site_is_current(thread, probe) &&
	        !(probe->watched & region->watched));
}

/** Takes a base, an index that all the columns share, and a constant stride. */
static bool plan_column(const struct traced_thread *thread, const struct probe *probe,
                        const struct summary_column *column, const uint64_t *record, struct access_plan *plan)
{
	const struct word_sum *first = &column->first;
	bool has_index = first->count == 2;
	unsigned base = has_index && first->terms[0].factor != 1,
		 word = has_index ? first->terms[!base].word : 0;
	uint64_t factor = has_index ? first->terms[!base].factor : 0;
	if (!plan->slot_count) {
		plan->index_factor = factor;
		plan->index_word = word;
	}
	struct slot *slot = &plan->slots[plan->slot_count++];
	*slot = (struct slot){ first->constant, .word = first->terms[base].word };
	if (!first->count || first->count > 2 || first->terms[base].factor != 1 ||
	    plan->index_factor != factor || plan->index_word != word || column->stride.count ||
	    !bound_slot(thread, probe, word_sum_value(first, record), slot) || !slot->kept_bytes)
		return false;
	slot->stride = (int32_t)column->stride.constant;
	return slot->stride == (int64_t)column->stride.constant;
}

static bool plan_probe(const struct traced_thread *thread, const struct probe *probe, const uint64_t *record,
                       struct access_plan *plan)
{
	struct slot *slot = &plan->slots[plan->slot_count++];
	*slot = (struct slot){ probe->addend, .word = probe->word };
	return bound_slot(thread, probe, record[probe->word] + probe->addend, slot);
}

static void lose_patience(struct block_history *history)
{
	history->planned_layout = 0;
	history->streak = 0;
	history->patience = ph_min(2 * history->patience, MOST_PATIENCE);
}

void access_plan_make(struct traced_thread *thread, struct block *block, const uint64_t *record)
{
	struct traced_process *process = thread->process;
	if (!thread_takes_shortcut(thread, SHORTCUT_PLANS) || !block->only_accesses ||
	    (block->summary ? block->summary->list_words : block->may_repeat) ||
	    (thread->tracker && block->loop_interest > loops_passed_interest(thread->tracker)))
		return;
	process->plans = process->plans ?: ph_calloc(PLANS, sizeof(*process->plans));
	struct access_plan *plan = plan_for(process->plans, block->id);
	plan->layout = plan->slot_count = 0;
	for (size_t at = 0; at < block->probe_count; at++) {
		const struct probe *probe = &block->probes[at];
		if (probe->kind == PROBE_ACCESS &&
		    (plan->slot_count == MOST_SLOTS ||
		     !(block->summary ? plan_column(thread, probe, &block->summary->columns[at], record, plan)
		                      : plan_probe(thread, probe, record, plan)))) {
			lose_patience(&block->history);
			return;
		}
	}
	plan->header = block->id;
	plan->layout = block->history.planned_layout = process->layout;
	plan->cost = block->cost;
	plan->interest = block->loop_interest;
	plan->most_iterations = !block->summary    ? 0
	                        : plan->slot_count ? MOST_ACCESSES / plan->slot_count
	                                           : UINT8_MAX;
	block->history.patience =
		ph_max(block->history.patience - block->history.patience / 4, LEAST_PATIENCE);
}

static inline void put_access(struct access *into, uint64_t head, uint64_t offset)
{
	memcpy(into, &head, sizeof(head));
	into->offset = offset;
}

// These two return where the accesses end, or NULL if one is out of bounds.
static inline struct access *write_plain(const struct access_plan *plan, const uint64_t *record,
                                         struct access *into)
{
	for (const struct slot *slot = plan->slots, *end = slot + plan->slot_count; slot < end; slot++) {
		uint64_t offset = record[slot->word] + slot->addend;
		if (ph_unlikely(offset > slot->limit))
			return NULL;
		put_access(into, slot->head, offset);
		into = (struct access *)((char *)into + slot->kept_bytes);
	}
	return into;
}

/** A scan in a sort ends at random, so a few iterations are written whether they ran or not. */
static inline struct access *write_summary(const struct access_plan *plan, const uint64_t *record,
                                           struct access *into)
{
	uint64_t count = record[SUMMARY_COUNT_WORD], index = record[plan->index_word] * plan->index_factor;
	size_t slot_count = plan->slot_count;
	struct access *end = into + count * slot_count;
	for (const struct slot *slot = plan->slots; slot < plan->slots + slot_count; slot++) {
		uint64_t offset = record[slot->word] + index + slot->addend, stride = slot->stride,
			 head = slot->head;
		if (ph_unlikely(offset > slot->limit || offset + (count - 1) * stride > slot->limit))
			return NULL;
		for (struct access *at = into++; at < end;) {
#pragma GCC unroll UNROLLED
			for (int round = 0; round < UNROLLED; round++, at += slot_count, offset += stride)
				put_access(at, head, offset);
		}
	}
	return end;
}

const uint64_t *access_plans_follow(struct traced_thread *thread, const uint64_t *record, const uint64_t *end)
{
	struct traced_process *process = thread->process;
	struct emitter *emitter = &process->trace->emitter;
	struct access_plan *plans = process->plans;
	struct access *into = emitter->batch + emitter->batched, *full = emitter->batch + EMITTER_BATCH;
	uint64_t layout = process->layout, cost = 0;
	uint8_t interests = 0;
	while (record < end && into < full) {
		uint64_t header = *record, times = record[SUMMARY_COUNT_WORD];
		struct access_plan *plan = plan_for(plans, header);
		if (plan->header != header || plan->layout != layout)
			break;
		__builtin_prefetch(record + RECORD_PREFETCH_WORDS);
		struct access *next;
		if (!plan->most_iterations) {
			next = write_plain(plan, record, into);
			times = plan->cost;
		} else if (times - 1 < plan->most_iterations) {
			next = write_summary(plan, record, into);
			times *= plan->cost;
		} else {
			break;
		}
		if (ph_unlikely(!next)) {
			plan->layout = 0;
			lose_patience(&block_table_find(&process->blocks, header)->history);
			break;
		}
		into = next;
		cost += times;
		interests |= plan->interest;
		record += header & BLOCK_WORDS_MASK;
	}
	emitter->batched = into - emitter->batch;
	if (into >= full)
		emitter_flush(emitter);
	if (thread->tracker)
		loops_charge(thread->tracker, cost, interests);
	return record;
}

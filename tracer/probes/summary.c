#include "tracer/probes/summary.h"

#include "disasm/dataflow/strides.h"
#include "tracer/program/loop_map.h"

struct planner {
	struct record_plan head;
	struct summary *summary;
	uint8_t words[GPR_COUNT]; // of the head, or 0
};

static bool may_be_summed_up(const struct record_plan *record)
{
	for (const struct probe *probe = record->probes; probe < record->probes + record->probe_count;
	     probe++)
		if (!probe_is_plain_access(probe) && probe->kind != PROBE_EXIT &&
		    (probe->kind != PROBE_BASIC_BLOCK || probe->has_tally) &&
		    !(probe == record->probes &&
		      (probe->kind == PROBE_MARK || probe->kind == PROBE_BASIC_BLOCK)))
			return false;
	return record->probe_count;
}

static unsigned term_count(const struct register_sum *sum)
{
	unsigned count = 0;
	for (int gpr = 0; gpr < GPR_COUNT; gpr++)
		count += sum->factors[gpr] != 0;
	return count;
}

static struct word_sum word_sum_of(struct planner *planner, const struct register_sum *sum)
{
	struct word_sum result = { .constant = sum->constant };
	for (int gpr = 0; gpr < GPR_COUNT; gpr++) {
		if (!sum->factors[gpr])
			continue;
		if (!planner->words[gpr]) {
			planner->words[gpr] = planner->head.words;
			record_plan_capture(&planner->head, gpr);
		}
		result.terms[result.count].word = planner->words[gpr];
		result.terms[result.count++].factor = sum->factors[gpr];
	}
	return result;
}

/** An instruction with two accesses is a string move, whose registers are not followed. */
static void find_addresses(struct decoder *decoder, const struct planned_insn *insns, size_t count,
                           struct register_sum *addresses, struct register_sums *bottom)
{
	register_sums_begin(bottom);
	for (size_t at = 0, probe = 0; at < count; at++) {
		const struct insn *insn = &insns[at].insn;
		struct effect effect;
		for (; probe < insns[at].probes_end; probe++)
			addresses[probe] = insn->operand_count == 1
			                           ? register_sums_address(bottom, &insn->operands[0].address)
			                           : (struct register_sum){ 0 };
		decoder_effect(decoder, insn, &effect);
		register_sums_step(bottom, insn, &effect);
	}
}

/** Returns how many accesses it spares. */
static unsigned plan_columns(struct planner *planner, const struct register_sum *addresses,
                             const struct register_sums *bottom)
{
	unsigned spared = 0;
	for (unsigned at = 0; at < planner->head.probe_count; at++) {
		struct summary_column *column = &planner->summary->columns[at];
		struct register_sum stride = register_sum_stride(bottom, &addresses[at]);
		if (!probe_is_plain_access(&planner->head.probes[at]))
			continue;
		column->is_listed = !stride.is_known || term_count(&addresses[at]) > SUMMARY_MAX_TERMS ||
		                    term_count(&stride) > SUMMARY_MAX_TERMS;
		if (!column->is_listed)
			*column = (struct summary_column){ false, word_sum_of(planner, &addresses[at]),
				                           word_sum_of(planner, &stride) };
		planner->summary->list_words += column->is_listed;
		spared += !column->is_listed;
	}
	return spared;
}

static const struct capture *capture_of(const struct record_plan *record, const struct probe *probe)
{
	const struct capture *capture = record->captures;
	while (capture->word != probe->word)
		capture++;
	return capture;
}

static void plan_list(struct planner *planner, struct planned_insn *insns, size_t count,
                      const struct record_plan *record, struct record_plan *list)
{
	record_plan_reset(list);
	for (size_t at = 0, index = 0; at < count; at++) {
		for (; index < insns[at].probes_end; index++) {
			struct probe *probe = &planner->head.probes[index];
			if (planner->summary->columns[index].is_listed) {
				list->captures[list->capture_count] = *capture_of(record, probe);
				list->captures[list->capture_count].word = list->capture_count;
				probe->word = ++list->capture_count;
			} else if (probe_is_plain_access(probe)) {
				probe->word = SUMMARY_COUNT_WORD;
			}
		}
		insns[at].captures_end = list->capture_count;
	}
}

/** A mark's frame and the tally are the same in each iteration. */
static void plan_head(struct planner *planner, const struct record_plan *record)
{
	struct probe *first = planner->head.probes;
	unsigned frame_words =
		first->kind == PROBE_MARK && !first->step->knows_frame ? 1 + first->has_frame_pointer : 0;
	planner->head.words = SUMMARY_COUNT_WORD + 1;
	if (frame_words || first->has_tally)
		first->word = planner->head.words;
	planner->head.capture_count = 0;
	if (first->has_tally)
		record_plan_capture_tally(&planner->head);
	for (unsigned at = 0; at < frame_words; at++)
		record_plan_capture(&planner->head, record->captures[first->has_tally + at].number);
}

struct summary *summary_plan(struct decoder *decoder, struct planned_insn *insns, size_t count,
                             struct record_plan *record, struct record_plan *list)
{
	struct register_sum addresses[BLOCK_MAX_PROBES] = { 0 };
	struct register_sums bottom;
	if (!may_be_summed_up(record))
		return NULL;
	struct planner planner = { *record,
		                   ph_calloc(1, sizeof(struct summary) +
		                                        record->probe_count * sizeof(struct summary_column)),
		                   { 0 } };
	plan_head(&planner, record);
	find_addresses(decoder, insns, count, addresses, &bottom);
	if (!plan_columns(&planner, addresses, &bottom) && planner.summary->list_words) {
		free(planner.summary);
		return NULL;
	}
	plan_list(&planner, insns, count, record, list);
	*record = planner.head;
	return planner.summary;
}

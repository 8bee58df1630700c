#include "tracer/probes/probe.h"

#include "core/text.h"
#include "disasm/decode/effect.h"
#include "tracer/probes/fragment_probes.h"
#include "tracer/probes/list_stores.h"
#include "tracer/program/loop_map.h"

// Room for the most that one instruction needs: a gather's operand, or two operands, five stack pointers and
// a result.
enum { INSN_MAX_PROBES = 8, SHAPED_MAX_WORDS = 13, INSN_MAX_WORDS = 10, MARK_MAX_WORDS = 3 };

void probe_context_move(struct probe_context *context, ph_addr pc)
{
	if (!context->plan || !function_holds(context->plan->function, pc - context->code.placed.bias))
		context->plan = function_plan_at(context->space, &context->code, pc);
}

void record_plan_reset(struct record_plan *record)
{
	record->words = 1;
	record->probe_count = record->capture_count = 0;
	memset(record->gpr_words, 0, sizeof(record->gpr_words));
}

struct probe *record_plan_probe(struct record_plan *record, enum probe_kind kind)
{
	struct probe *probe = &record->probes[record->probe_count++];
	*probe = (struct probe){ .kind = kind, .word = record->words };
	return probe;
}

static void add_capture(struct record_plan *record, struct capture capture)
{
	capture.word = record->words;
	capture.words = ph_max(capture.words, 1);
	record->words += capture.words;
	record->captures[record->capture_count++] = capture;
}

static void capture_gpr(struct record_plan *record, enum capture_kind kind, int number)
{
	add_capture(record, (struct capture){ .kind = kind, .number = number });
}

void record_plan_capture(struct record_plan *record, int gpr)
{
	capture_gpr(record, CAPTURE_GPR, gpr);
}

void record_plan_capture_tally(struct record_plan *record)
{
	add_capture(record, (struct capture){ .kind = CAPTURE_TALLY });
}

void record_plan_capture_return_address(struct record_plan *record)
{
	add_capture(record, (struct capture){ .kind = CAPTURE_LOAD,
	                                      .form = { .base = GPR_RSP, .index = GPR_NONE, .scale = 1 } });
}

static struct probe *add_stack_probe(struct record_plan *record, enum probe_kind kind)
{
	struct probe *probe = record_plan_probe(record, kind);
	capture_gpr(record, kind == PROBE_STACK_JUMP ? CAPTURE_GPR_AFTER : CAPTURE_GPR, GPR_RSP);
	return probe;
}

static bool reaches_parts(const variable_parts *parts, int64_t offset, uint64_t size)
{
	vec_each(part, parts)
		if (offset < (int64_t)(part->offset + part->size) &&
		    (int64_t)part->offset < offset + (int64_t)size)
			return true;
	return false;
}

static bool reaches_static(struct probe_context *context, ph_addr address, uint64_t size)
{
	const struct placed_image *placed = address_space_image_at(context->space, address);
	if (!placed)
		return context->code.placed.image->own;
	uint64_t begin = address - placed->bias;
	struct address_range extent;
	for (uint64_t at = begin; placed->image->own && at < begin + size; at = ph_max(extent.end, at + 1)) {
		const struct variable *variable = module_static_at(placed->image->module, at, &extent);
		if (variable && reaches_parts(selection_parts(&context->space->program->selection, variable),
		                              (int64_t)(begin - variable->address), size))
			return true;
	}
	return false;
}

/** For an access at a fixed address. One that -var names keeps its place among the others. */
static bool is_countable(struct probe_context *context, const struct probe *probe)
{
	struct selection *selection = &context->space->program->selection;
	const struct placed_image *placed = address_space_image_at(context->space, probe->addend);
	if (selection->restricted || !probe->counts || !placed || !placed->image->own ||
	    !code_point_resolve(probe->point)->is_users)
		return false;
	struct address_range extent;
	const struct variable *variable =
		module_static_at(placed->image->module, probe->addend - placed->bias, &extent);
	uint64_t offset = variable ? probe->addend - placed->bias - variable->address : 0;
	if (variable)
		vec_each(part, selection_parts(selection, variable))
			if (part->offset <= offset && offset + probe->size <= part->offset + part->size)
				return part->object->about.kind == OBJECT_SCALAR;
	return false;
}

/** For an operand based on rsp or rbp. */
static bool reaches_from_frame(const struct probe_context *context, const struct insn *insn,
                               const struct mem_operand *operand)
{
	const struct function_plan *plan = context->plan;
	const struct address_form *form = &operand->address;
	if (!plan)
		return form->base == GPR_RBP;
	int base = GPR_NONE;
	int64_t offset = 0;
	bool may_hold_arrays = plan->fixed.count || plan->has_floating;
	if (form->base == GPR_RSP && !may_hold_arrays)
		return false;
	module_cfa_rule(context->code.placed.image->module, insn->address - context->code.placed.bias, &base,
	                &offset);
	if (form->base != base)
		return true;
	if (form->index != GPR_NONE || operand->shape != SHAPE_PLAIN)
		return may_hold_arrays;
	vec_each(fixed, &plan->fixed)
		if (reaches_parts(fixed->parts, form->displacement - offset - fixed->cfa_offset,
		                  operand->size))
			return true;
	return plan->realigns && plan->has_floating;
}

static bool could_reach_object(struct probe_context *context, const struct insn *insn,
                               const struct mem_operand *operand)
{
	const struct address_form *form = &operand->address;
	const struct image *image = context->code.placed.image;
	bool is_constant = form->base == GPR_NONE && form->index == GPR_NONE && operand->shape == SHAPE_PLAIN;
	if (image->is_loader || form->segment == SEGMENT_GS)
		return false;
	if (form->segment == SEGMENT_FS) // thread-locals lie below the thread pointer
		return image->own && !(is_constant && form->displacement >= 0);
	if (is_constant)
		return image->own && reaches_static(context, form->displacement, operand->size);
	return (form->base != GPR_RSP && form->base != GPR_RBP) || reaches_from_frame(context, insn, operand);
}

static void capture_plain_address(struct record_plan *record, struct probe *probe,
                                  const struct address_form *form)
{
	if (form->index != GPR_NONE || form->is_32_bit) {
		add_capture(record, (struct capture){ .kind = CAPTURE_ADDRESS, .form = *form });
		return;
	}
	probe->addend = form->displacement;
	if (form->base != GPR_NONE && !record->gpr_words[form->base]) {
		record->gpr_words[form->base] = record->words;
		record_plan_capture(record, form->base);
	}
	probe->word = form->base == GPR_NONE ? 0 : record->gpr_words[form->base];
}

static void forget_changed_registers(struct record_plan *record, struct decoder *decoder,
                                     const struct insn *insn)
{
	uint16_t known = 0;
	for (int gpr = 0; gpr < GPR_COUNT; gpr++)
		known |= !!record->gpr_words[gpr] << gpr;
	if (!(known & insn->gprs_used))
		return;
	struct effect effect;
	decoder_effect(decoder, insn, &effect);
	uint64_t changed = effect.computation == COMPUTE_OTHER
	                           ? insn->gprs_used
	                           : effect.targets | effect.moves_stack << GPR_RSP;
	for (int gpr = 0; gpr < GPR_COUNT; gpr++)
		if (changed & PLACE_BIT(gpr))
			record->gpr_words[gpr] = 0;
}

static void capture_shaped(struct record_plan *record, struct probe *probe, const struct mem_operand *operand)
{
	record->operands[probe - record->probes] = *operand;
	add_capture(record, (struct capture){ .kind = CAPTURE_ADDRESS, .form = operand->address });
	if (operand->shape == SHAPE_BIT || operand->shape == SHAPE_XLAT)
		record_plan_capture(record, operand->extra_gpr);
	else if (operand->mask_kind == MASK_VECTOR_SIGNS)
		add_capture(record, (struct capture){ .kind = CAPTURE_VECTOR,
		                                      .number = operand->mask_register,
		                                      .words = mask_words(operand) });
	else if (operand->mask_kind != MASK_NONE)
		add_capture(record,
		            (struct capture){ .kind = operand->mask_kind == MASK_OPMASK ? CAPTURE_OPMASK
		                                                                        : CAPTURE_MMX,
		                              .number = operand->mask_register,
		                              .narrow = operand->mask_bits <= 16 });
	if (operand->shape == SHAPE_GATHER)
		add_capture(record,
		            (struct capture){ .kind = CAPTURE_VECTOR,
		                              .number = operand->index_vector,
		                              .words = ph_max(2, operand->lanes * operand->index_size / 8) });
}

static void capture_repeat(struct record_plan *record, struct probe *probe, const struct mem_operand *operand)
{
	probe->addend = operand->address.base == GPR_RDI;
	if (probe > record->probes && probe[-1].kind == PROBE_REPEAT) {
		probe->word = probe[-1].word;
		return;
	}
	record_plan_capture(record, GPR_RSI);
	record_plan_capture(record, GPR_RDI);
	capture_gpr(record, CAPTURE_GPR_AFTER, GPR_RSI);
	capture_gpr(record, CAPTURE_GPR_AFTER, GPR_RDI);
}

static void set_point(struct probe *probe, const struct probe_context *context, ph_addr pc)
{
	probe->point = code_point_at(context->code.placed.image, pc - context->code.placed.bias);
	probe->counts = !context->space->program->function || code_point_resolve(probe->point)->in_function;
	probe->site_context = probe->point; // no thread has that
}

static struct probe *add_access(struct record_plan *record, struct probe_context *context,
                                const struct insn *insn, const struct mem_operand *operand)
{
	struct probe *probe = record_plan_probe(record, PROBE_SHAPED);
	probe->size = operand->size;
	probe->direction = operand->direction;
	set_point(probe, context, insn->address);
	if (operand->shape == SHAPE_PLAIN) {
		probe->kind = operand->address.segment == SEGMENT_FS ? PROBE_THREAD_ACCESS : PROBE_ACCESS;
		if (!shortcut_is_on(context->space->program->shortcuts, SHORTCUT_OFFSETS))
			memset(record->gpr_words, 0, sizeof(record->gpr_words));
		capture_plain_address(record, probe, &operand->address);
		probe->is_countable =
			probe->kind == PROBE_ACCESS && !probe->word && is_countable(context, probe);
	} else if (operand->shape == SHAPE_REPEATED) {
		probe->kind = PROBE_REPEAT;
		capture_repeat(record, probe, operand);
	} else {
		capture_shaped(record, probe, operand);
	}
	return probe;
}

static void add_accesses(struct record_plan *record, struct probe_context *context, const struct insn *insn,
                         struct loop_step *step)
{
	for (const struct mem_operand *operand = insn->operands;
	     operand < insn->operands + insn->operand_count; operand++) {
		bool is_idle = probe_context_is_idle(context);
		bool is_objects = could_reach_object(context, insn, operand) &&
		                  (!is_idle || access_may_shape_list(context, insn, operand));
		bool is_shadowed = context->space->program->finds_loops && !is_idle &&
		                   operand_is_shadowed(context, insn, operand, step);
		is_shadowed |= context->space->program->fragments && fragments_need_operand(context, operand);
		if (!is_objects && !is_shadowed)
			continue;
		struct probe *probe = add_access(record, context, insn, operand);
		probe->step = step;
		probe->is_shadowed = is_shadowed;
		probe->may_be_errno =
			context->space->program->finds_loops && operand_may_be_errno(context, operand, step);
		if (!is_objects && probe->kind == PROBE_ACCESS)
			probe->kind = PROBE_OTHER_ACCESS;
	}
}

/**
 * A plain mov may hand the memory to another thread, which may unmap it at once; so its value is taken
 * from its source. No other store can, and those are read back.
 */
static void add_store(struct record_plan *record, struct probe_context *context, const struct insn *insn)
{
	struct probe *probe = record_plan_probe(record, PROBE_STORE);
	struct address_form source;
	probe->size = insn->operands[0].size;
	probe->direction = DIRECTION_WRITE;
	set_point(probe, context, insn->address);
	add_capture(record, (struct capture){ .kind = CAPTURE_ADDRESS, .form = insn->operands[0].address });
	if (!store_source(insn, &source))
		add_capture(record, (struct capture){ .kind = CAPTURE_STORED,
		                                      .words = probe->size / sizeof(uint64_t),
		                                      .narrow = probe->size < sizeof(uint64_t) });
	else if (source.base == GPR_NONE)
		add_capture(record, (struct capture){ .kind = CAPTURE_ADDRESS, .form = source });
	else
		record_plan_capture(record, source.base);
}

static void add_carving(struct record_plan *record, struct probe_context *context,
                        const struct carving_call *call, bool has_returned)
{
	if (!call)
		return;
	struct probe *probe = record_plan_probe(record, has_returned ? PROBE_CARVED : PROBE_CARVING);
	probe->point = code_point_at(context->code.placed.image, call->returns_to - 1);
	if (has_returned)
		record_plan_capture(record, GPR_RAX);
	for (;
	     !has_returned && probe->size < MOST_SIZE_PARAMETERS && call->size_gprs[probe->size] != GPR_NONE;
	     probe->size++)
		record_plan_capture(record, call->size_gprs[probe->size]);
}

static void add_departures(struct record_plan *record, struct probe_context *context, const struct insn *insn)
{
	const struct function_plan *plan = context->plan;
	const struct placed_image *placed = &context->code.placed;
	uint64_t next = insn->address + insn->length;
	// `jmp *slot(%rip)` is a tail call with no PLT; other indirect jumps are mostly switches.
	bool is_tail_call = insn->flow == FLOW_JUMP
	                            ? !function_holds(plan->function, insn->target - placed->bias)
	                            : insn->flow == FLOW_INDIRECT_JUMP && insn->operand_count &&
	                                      insn->operands[0].address.rip_relative;
	if ((insn->flow == FLOW_RETURN || is_tail_call) && (plan->fixed.count || plan->has_floating))
		add_stack_probe(record, PROBE_FRAME_EXIT);
	if (is_tail_call &&
	    call_needs_marking(context->space, &context->code, plan->function, insn, placed->bias))
		set_point(add_stack_probe(record, PROBE_TAIL_CALL), context, next - 1);
	add_carving(record, context, function_plan_carving(plan, next - placed->bias), false);
	if ((insn->flow == FLOW_CALL || insn->flow == FLOW_INDIRECT_CALL) &&
	    function_plan_marks(plan, next - placed->bias))
		set_point(add_stack_probe(record, PROBE_CALL), context, next - 1);
}

/** Switching between coroutines ends no frames. */
static bool unwinds_stack(const struct probe_context *context, const struct insn *insn)
{
	struct module *module = context->code.placed.image->module;
	if (insn->stack_change != STACK_LOADED || context->plan || !module ||
	    context->code.placed.image->is_loader)
		return false;
	const struct symbol *symbol =
		module_function_symbol_at(module, insn->address - context->code.placed.bias);
	return !symbol || !strstr(symbol->name, "context");
}

bool record_plan_add(struct record_plan *record, struct probe_context *context, const struct insn *insn)
{
	bool is_shaped = insn->operand_count && insn->operands[0].shape != SHAPE_PLAIN;
	bool finds_loops = context->space->program->finds_loops;
	bool finds_fragments = context->space->program->fragments; // never both
	unsigned more_probes = finds_fragments ? FRAGMENT_MAX_PROBES : finds_loops;
	unsigned more_words = finds_fragments ? FRAGMENT_MAX_WORDS : finds_loops * MARK_MAX_WORDS;
	probe_context_move(context, insn->address);
	struct loop_step *step = finds_loops ? probe_context_step(context, insn) : NULL;
	if (step && step->call_mark)
		more_probes++, more_words += 2;
	if (record->probe_count + INSN_MAX_PROBES + more_probes > BLOCK_MAX_PROBES ||
	    record->words + INSN_MAX_WORDS + more_words + is_shaped * SHAPED_MAX_WORDS > RECORD_MAX_WORDS)
		return false;
	const struct function_plan *plan = context->plan;
	ph_addr pc = insn->address - context->code.placed.bias;
	if (finds_loops)
		record_plan_add_basic_block(record, context, insn, step);
	if (finds_fragments)
		fragments_plan_arrival(record, context, insn);
	if (plan)
		add_carving(record, context, function_plan_carving(plan, pc), true);
	if (plan && function_plan_marks(plan, pc))
		add_stack_probe(record, PROBE_RETURNED);
	if (plan && plan->fixed.count && pc == plan->function->entry)
		add_stack_probe(record, PROBE_FRAME_ENTER)->plan = plan;
	add_accesses(record, context, insn, step);
	if (store_may_shape_list(context, insn))
		add_store(record, context, insn);
	if (finds_loops)
		record_plan_add_departure(record, context, insn, step);
	if (finds_fragments)
		fragments_plan_departure(record, context, insn);
	if (plan)
		add_departures(record, context, insn);
	if (unwinds_stack(context, insn))
		add_stack_probe(record, PROBE_STACK_JUMP);
	forget_changed_registers(record, context->space->program->decoder, insn);
	return true;
}

const variable_probes *probe_context_variables(const struct probe_context *context, ph_addr pc)
{
	return context->plan ? u64_map_get(&context->plan->probes, pc - context->code.placed.bias) : NULL;
}

void record_plan_variable(struct record_plan *record, const struct probe_context *context,
                          const struct variable_probe *variable)
{
	record_plan_reset(record);
	if (variable_probe_needs_stop(variable))
		return;
	struct probe *probe = record_plan_probe(record, PROBE_VARIABLE);
	probe->variable = variable;
	probe->addend = context->code.placed.bias;
	for (int number = 0; number < GPR_COUNT; number++)
		if (variable->gprs >> number & 1)
			record_plan_capture(record, number);
	for (size_t at = 0; at < variable->load_count; at++) {
		struct address_form form = variable->loads[at];
		form.displacement += form.rip_relative ? (int64_t)context->code.placed.bias : 0;
		add_capture(record, (struct capture){ .kind = CAPTURE_LOAD, .form = form });
	}
}

void record_plan_library_entry(struct record_plan *record, const struct library_function *function)
{
	record_plan_reset(record);
	if (function->releases) {
		record_plan_probe(record, PROBE_RELEASE)->addend = function->effect == EFFECT_ALLOCATE;
		record_plan_capture(record, function->effect == EFFECT_FREE_SIZED ? GPR_RSI : GPR_RDI);
	} else if (function->effect == EFFECT_SPLICE) {
		record_plan_probe(record, PROBE_SPLICE);
		record_plan_capture(record, GPR_RDI);
		record_plan_capture(record, GPR_RSI);
		record_plan_capture(record, GPR_RDX);
	} else if (function->effect == EFFECT_WRAPS_ALLOCATOR) {
		record_plan_probe(record, PROBE_WRAPPER)->addend = starts_with(function->name, "_Znw");
		record_plan_capture_return_address(record);
	}
}

size_t probe_shaped_spans(const struct probe *probe, const uint64_t *words, ph_addr fs_base,
                          struct span ret[OPERAND_MAX_SPANS])
{
	const struct mem_operand *operand = probe->operand;
	struct operand_values values = {
		.address = words[0] + (operand->address.segment == SEGMENT_FS ? fs_base : 0),
		.extra = words[1],
		.mask = (const uint8_t *)&words[1],
		.indices = (const uint8_t *)&words[1 + mask_words(operand)],
	};
	return mem_operand_spans(operand, &values, ret);
}

struct span probe_repeated_span(const struct probe *probe, const uint64_t *words)
{
	uint64_t before = words[probe->addend], after = words[2 + probe->addend];
	return after >= before ? (struct span){ before, after - before }
	                       : (struct span){ after + probe->size, before - after };
}

static struct leg *add_leg(block_table *blocks, struct block *block, struct leg leg)
{
	vec_push(blocks, block);
	return vec_push(&blocks->legs, leg);
}

static void add_legs(block_table *blocks, struct block *block)
{
	struct leg *last = NULL;
	for (size_t at = 0; at < block->probe_count; at++) {
		bool is_access = block->probes[at].kind == PROBE_ACCESS;
		if (!probe_concerns_objects(&block->probes[at]))
			continue;
		if (!last || (is_access && last->end > last->first + last->count))
			last = add_leg(blocks, block, (struct leg){ .first = at });
		last->end = at + 1;
		if (is_access)
			last->count = last->end - last->first;
	}
	(last ?: add_leg(blocks, block, (struct leg){ 0 }))->is_last = true;
	block_legs(block, blocks)->header = block->id;
}

void block_table_note_loop(block_table *blocks, const struct block *block)
{
	block_legs(block, blocks)->header = 0;
}

struct block *block_table_add(block_table *blocks, const struct record_plan *record)
{
	if (!record->probe_count)
		return NULL;
	if (!blocks->count)
		add_leg(blocks, NULL, (struct leg){ .header = UINT32_MAX });
	struct block *block = ph_calloc(1, sizeof(*block) + record->probe_count * sizeof(struct probe));
	*block = (struct block){ blocks->count << BLOCK_INDEX_SHIFT | record->words, record->words,
		                 record->probe_count, .only_accesses = true,
		                 .loop_interest = INTEREST_ALWAYS };
	for (size_t at = 0; at < record->probe_count; at++) {
		struct probe *probe = &block->probes[at];
		*probe = record->probes[at];
		if (!probe->word) // a constant address is read as an offset from the header
			probe->addend -= block->id;
		if (probe->kind == PROBE_SHAPED)
			probe->operand = ph_memdup(&record->operands[at], sizeof(*probe->operand));
		if (probe->kind == PROBE_STORE)
			block->value_words |= ((1U << ph_max(probe->size / sizeof(uint64_t), 1)) - 1)
			                      << (probe->word + 1);
		block->has_call_marks |= probe->kind == PROBE_CALL_MARK;
		block->access_count += probe_is_plain_access(probe);
		block->only_accesses &= probe->kind == PROBE_ACCESS || probe->kind >= PROBE_OTHER_ACCESS;
	}
	for (const struct capture *capture = record->captures;
	     capture < record->captures + record->capture_count; capture++)
		block->tally_words |= (uint32_t)(capture->kind == CAPTURE_TALLY) << capture->word;
	add_legs(blocks, block);
	return block;
}

void block_table_free(block_table *blocks)
{
	vec_each(block, blocks) {
		if (!blocks->legs.items[block - blocks->items].is_last)
			continue;
		for (size_t at = 0; at < (*block)->probe_count; at++)
			if ((*block)->probes[at].kind == PROBE_SHAPED)
				free((*block)->probes[at].operand);
		free((*block)->summary);
		free(*block);
	}
	vec_free(blocks);
	vec_free(&blocks->legs);
}

// Translates all of a function that direct branches reach, since each request costs the target a stop.
#include "tracer/translate/translator.h"

#include "tracer/probes/fragment_probes.h"
#include <assert.h>

bool translator_decode(struct translator *translator, ph_addr pc, struct insn *ret)
{
	const struct code_mapping *code = &translator->probes.code;
	if (!address_space_decode(translator->probes.space, code, pc, ret))
		return false;
	bool is_int_80 = ret->length == 2 && ret->bytes[0] == 0xcd && ret->bytes[1] == 0x80;
	return !ret->uses_gs && (ret->flow != FLOW_FOREIGN || is_int_80);
}

static bool is_in_bounds(const struct translator *translator, ph_addr pc)
{
	return pc >= translator->bounds.begin && pc < translator->bounds.end;
}

static void enqueue(struct translator *translator, struct translation *translation)
{
	if (translation->is_queued || translation->mode == MODE_SINGLE ||
	    !is_in_bounds(translator, translation->pc))
		return;
	translation->is_queued = true;
	vec_push(&translator->queue, translation);
}

void translator_jump(struct translator *translator, int condition, ph_addr pc, enum code_mode mode)
{
	struct translation *target = cache_translation(translator->cache, pc, mode);
	if (target->address && mode != MODE_SINGLE &&
	    x86_reaches(&translator->writer->code, target->address)) {
		x86_jump(&translator->writer->code, condition, target->address);
		return;
	}
	if (!target->address)
		enqueue(translator, target);
	if (!target->is_queued)
		x86_align_jump(&translator->writer->code, condition);
	vec_push(
		&translator->deferred,
		(struct deferred){
			DEFERRED_JUMP, x86_jump(&translator->writer->code, condition, 0), 0, target, { 0 } });
}

void translator_expect_return(struct translator *translator, ph_addr pc)
{
	// With no bounds, what follows a call that never returns could be anything.
	if (!translator->bounds_known || translator->mode == MODE_SINGLE)
		return;
	struct translation *translation = cache_translation(translator->cache, pc, translator->mode);
	translation->wants_entry = true;
	if (!translation->entry)
		enqueue(translator, translation);
}

static void start_afresh(struct translator *translator, ph_addr pc, uint16_t spilled)
{
	translator->writer->state =
		(struct cache_state){ .pc = pc, .spilled = spilled, .flags = pc ? 0 : STATE_PC_IN_TARGET };
	writer_mark(translator->writer);
}

/** Its way on, when the target is another, is filled in as it joins its chain. */
static void write_entry(struct translator *translator, struct translation *translation)
{
	struct writer *writer = translator->writer;
	const struct function_plan *plan = translator->probes.plan;
	start_afresh(translator, 0, DISPATCH_REGISTERS);
	translation->entry = x86_here(&writer->code);
	x86_load(&writer->code, GPR_RCX, area_slot(AREA_TARGET));
	x86_constant(&writer->code, GPR_R11, -translation->pc);
	x86_address(&writer->code, GPR_RCX,
	            (struct address_form){ .base = GPR_RCX, .index = GPR_R11, .scale = 1 });
	uint32_t gate = x86_skip_if_rcx_zero(&writer->code);
	x86_jump_far(&writer->code, 0);
	x86_land(&writer->code, gate);
	translation->entry_gate = writer->code.bytes + gate;
	translation->open_gate = *translation->entry_gate;
	if (mode_is_ordinary(translation->mode) && plan &&
	    function_plan_marks(plan, translation->pc - translator->probes.code.placed.bias)) {
		x86_load(&writer->code, GPR_RCX, area_slot(AREA_CALL_PATH));
		x86_address(&writer->code, GPR_RCX, x86_at(GPR_RCX, -call_path_key(translation->pc)));
		x86_store(&writer->code, area_slot(AREA_CALL_PATH), GPR_RCX);
	}
	writer_set_spilled(writer, 0);
}

static void write_quiet_entry(struct translator *translator, const struct library_function *function,
                              ph_addr pc)
{
	static const int8_t arguments[] = { GPR_RDI, GPR_RSI, GPR_RDX, GPR_RCX };
	struct writer *writer = translator->writer;
	for (int at = 0; at < (int)ARRAY_LENGTH(arguments); at++)
		x86_store(&writer->code, area_slot(AREA_QUIET_ARGS + 8 * at), arguments[at]);
	x86_store_small(&writer->code, area_slot(AREA_QUIET_MEASURED), 0);
	x86_store_small(&writer->code, area_slot(AREA_QUIET_MEASURED + 8), 0);
	x86_store_32(&writer->code, area_slot(AREA_QUIET_FUNCTION), library_function_number(function));
	x86_store_32(&writer->code, area_slot(AREA_QUIET_SCANS), function->scans);
	x86_store(&writer->code, area_slot(AREA_QUIET_SP), GPR_RSP);
	translator_jump(translator, CONDITION_ALWAYS, pc, MODE_QUIET);
}

/** Returns false if the code goes on in the quiet mode. */
static bool write_library_entry(struct translator *translator, const struct library_function *function,
                                ph_addr pc)
{
	struct writer *writer = translator->writer;
	fragments_note_library_entry(translator->probes.space, function, pc);
	record_plan_library_entry(&translator->record, function);
	write_lone_record(translator);
	if (library_function_is_quiet(function)) {
		write_quiet_entry(translator, function, pc);
		return false;
	}
	if (function->effect != EFFECT_WRAPS_ALLOCATOR)
		return true;
	writer_set_spilled(writer, 1 << GPR_R11);
	x86_load(&writer->code, GPR_R11, x86_at(GPR_RSP, 0));
	x86_store(&writer->code, area_slot(AREA_WRAPPER_RETURN), GPR_R11);
	writer_set_spilled(writer, 0);
	return true;
}

/** A jump to a stop, which the front later points at the next instruction. */
static void write_look(struct translator *translator, struct translation *translation,
                       const variable_probes *variables)
{
	x86_align_jump(&translator->writer->code, CONDITION_ALWAYS);
	translation->looks = variables;
	translation->look_jump =
		(struct link){ translator->writer, x86_jump(&translator->writer->code, CONDITION_ALWAYS, 0) };
	vec_push(&translator->deferred,
	         (struct deferred){ DEFERRED_JUMP,
	                            translation->look_jump.displacement_at,
	                            0,
	                            cache_translation(translator->cache, translation->pc, MODE_SINGLE),
	                            { 0 } });
}

static bool write_preamble(struct translator *translator, struct translation *translation)
{
	struct probe_context *probes = &translator->probes;
	ph_addr pc = translation->pc;
	const struct library_function *function =
		library_function_at(probes->space, &probes->code.placed, pc);
	if (function && !write_library_entry(translator, function, pc))
		return false;
	const variable_probes *variables = probe_context_variables(probes, pc);
	for (size_t at = 0; variables && at < variables->count; at++)
		if (variable_probe_needs_stop(&variables->items[at]) && !translation->looks)
			write_look(translator, translation, variables);
	for (size_t at = 0; variables && at < variables->count; at++) {
		record_plan_variable(&translator->record, probes, &variables->items[at]);
		write_lone_record(translator);
	}
	return true;
}

/** Returns the address that it falls through to, or 0. */
static uint64_t write_translation(struct translator *translator, struct translation *translation,
                                  const struct insn *first, bool is_fallen_into)
{
	translator->mode = translation->mode;
	translator->probes.is_outside = translation->mode == MODE_OUTSIDE;
	if (translator->mode != MODE_QUIET)
		probe_context_move(&translator->probes, translation->pc);
	vec_push(&translator->written, translation);
	if (translation->wants_entry && !translation->entry && !is_fallen_into)
		write_entry(translator, translation);
	start_afresh(translator, translation->pc, 0);
	if (translation->address) {
		x86_jump_far(&translator->writer->code, translation->address);
		return 0;
	}
	translation->address = x86_here(&translator->writer->code);
	if (translator->mode != MODE_QUIET && !write_preamble(translator, translation))
		return 0;
	write_function_edge(translator, first);
	return write_block(translator, translation->pc, first);
}

static bool has_room(const struct translator *translator, const struct writer *start)
{
	enum { STUB_BYTES = 96, STUB_STATES = 2 };
	size_t stubs = translator->deferred.count;
	return translator->writer->code.at - start->code.at + stubs * STUB_BYTES < REQUEST_CODE_BYTES &&
	       translator->writer->state_count - start->state_count + stubs * STUB_STATES < REQUEST_STATES;
}

/** Writes `translation`, and what it falls into for as long as that is new. */
static void write_chain(struct translator *translator, struct translation *translation,
                        const struct writer *start)
{
	struct insn first;
	if ((translation->address && (translation->entry || !translation->wants_entry)) ||
	    !translator_decode(translator, translation->pc, &first))
		return;
	for (uint64_t next = write_translation(translator, translation, &first, false); next;
	     next = write_translation(translator, translation, &first, true)) {
		translation = cache_translation(translator->cache, next, translator->mode);
		if (translation->address || translator->mode == MODE_SINGLE ||
		    !is_in_bounds(translator, next) || !has_room(translator, start) ||
		    !translator_decode(translator, next, &first)) {
			translator_jump(translator, CONDITION_ALWAYS, next, translator->mode);
			return;
		}
	}
}

static void write_jump_stub(struct translator *translator, const struct deferred *jump)
{
	static const uint8_t *const routines[MODE_COUNT] = { runtime_branch, runtime_quiet_branch,
		                                             runtime_outside_branch, runtime_stop };
	struct writer *writer = translator->writer;
	struct translation *target = jump->target;
	start_afresh(translator, target->pc, 0);
	x86_store_32(&writer->code, area_slot(AREA_TARGET), target->pc);
	x86_store_32(&writer->code, area_slot(AREA_TARGET + 4), target->pc >> 32);
	x86_jump(&writer->code, CONDITION_ALWAYS, arena_routine(&writer->arena, routines[target->mode]));
	if (!target->address && target->mode != MODE_SINGLE)
		vec_push(&target->waiting, (struct link){ writer, jump->displacement_at });
}

static void write_deferred(struct translator *translator, const struct deferred *item)
{
	struct writer *writer = translator->writer;
	if (item->kind == DEFERRED_JUMP && item->target->address && item->target->mode != MODE_SINGLE &&
	    x86_patch(&writer->code, item->displacement_at, item->target->address, false))
		return;
	x86_patch(&writer->code, item->displacement_at, x86_here(&writer->code), false);
	if (item->kind == DEFERRED_JUMP)
		write_jump_stub(translator, item);
	else if (item->kind == DEFERRED_RING_FULL)
		write_ring_full_stub(translator, item);
	else
		x86_bytes(&writer->code, &item->value, sizeof(item->value));
}

/** Lets running threads in, now that the code and its states are whole. */
static void publish(struct translator *translator, struct translation *translation)
{
	vec_each(link, &translation->waiting)
		x86_patch(&link->writer->code, link->displacement_at, translation->address, true);
	vec_free(&translation->waiting);
	if (!translation->entry || translation->is_chained)
		return;
	uint64_t *slot = cache_slot(translator->cache, translation->pc, translation->mode);
	memcpy(translation->entry_gate + 1 + translation->open_gate - sizeof(*slot), slot, sizeof(*slot));
	cache_update_gate(translator->cache, translation);
	__atomic_store_n(slot, translation->entry, __ATOMIC_RELEASE);
	translation->is_chained = true;
}

/** The kernel restarts such a sequence only at its own addresses. */
static bool has_restartable_sequence(const struct translator *translator)
{
	const struct placed_image *placed = &translator->probes.code.placed;
	const struct module_info *info = placed->image->module ? module_info(placed->image->module) : NULL;
	for (size_t at = 0; info && at < info->rseq_count; at++)
		if (is_in_bounds(translator, placed->bias + info->rseq_sections[at].begin))
			return true;
	return false;
}

static void find_bounds(struct translator *translator, ph_addr pc)
{
	const struct code_mapping *code = &translator->probes.code;
	struct address_range bounds;
	translator->bounds_known =
		code->placed.image->module &&
		module_code_bounds(code->placed.image->module, pc - code->placed.bias, &bounds);
	if (translator->bounds_known)
		translator->bounds = (struct address_range){ code->placed.bias + bounds.begin,
			                                     code->placed.bias + bounds.end };
	else
		translator->bounds = (struct address_range){ code->begin, code->end };
}

bool translate(struct code_cache *cache, struct writer *writer, const struct code_mapping *code,
               struct translation *wanted)
{
	struct translator translator = { .cache = cache,
		                         .writer = writer,
		                         .probes = { .space = &cache->process->space, .code = *code } };
	const struct writer start = *writer;
	find_bounds(&translator, wanted->pc);
	if (has_restartable_sequence(&translator))
		return false;
	library_refresh(translator.probes.space, code->placed.image);
	write_chain(&translator, wanted, &start);
	for (size_t at = 0; at < translator.queue.count; at++) {
		struct translation *queued = translator.queue.items[at];
		if (has_room(&translator, &start))
			write_chain(&translator, queued, &start);
		queued->is_queued = false;
	}
	vec_each(item, &translator.deferred)
		write_deferred(&translator, item);
	assert(writer->code.at <= ARENA_CODE_BYTES && writer->state_count <= ARENA_MAX_STATES);
	__atomic_store_n(&writer->arena.file->state_count, writer->state_count, __ATOMIC_RELEASE);
	vec_each(translation, &translator.written)
		publish(&translator, *translation);
	vec_free(&translator.queue);
	vec_free(&translator.written);
	vec_free(&translator.deferred);
	return wanted->address;
}

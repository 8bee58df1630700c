// Writes the piece for a route: its taps, then the probes of other kinds that end its leg.
#include "tracer/reader/piece.h"
#include "tracer/reader/route.h"

enum { GPR_ADDRESS = GPR_RCX, GPR_SWEEP = GPR_RSI };

#define SWEEP_FIELD(name) x86_at(GPR_SWEEP, offsetof(struct sweep, name))

/** The jumps to what a tap does out of the way; or 0. */
struct detours {
	uint32_t if_missed, if_full, back;
};

static void write_tap_call(struct draft *draft, const struct route *route, const struct tap *tap)
{
	x86_move(&draft->code, GPR_RDI, GPR_THREAD);
	draft_load_pointer(draft, GPR_RSI, route);
	draft_load_pointer(draft, GPR_RDX, tap);
	draft_call(draft, tap_readers[tap->kind]);
}

/** As sweep_try_adding. */
static struct detours write_swept(struct draft *draft, const struct tap *tap)
{
	struct x86_code *code = &draft->code;
	struct detours detours;
	draft_load_pointer(draft, GPR_SWEEP, tap->sweep);
	x86_move(code, GPR_RAX, GPR_ADDRESS);
	x86_compute(code, X86_SUBTRACT, GPR_RAX, SWEEP_FIELD(begin));
	x86_compute(code, X86_COMPARE, GPR_RAX, SWEEP_FIELD(limit));
	detours.if_missed = x86_jump(code, CONDITION_NOT_BELOW, 0);
	x86_load(code, GPR_RDX, SWEEP_FIELD(cursor));
	x86_address(code, GPR_RDI, x86_at(GPR_RDX, sizeof(uint64_t)));
	x86_store(code, SWEEP_FIELD(cursor), GPR_RDI);
	x86_compute(code, X86_COMPARE, GPR_RDI, SWEEP_FIELD(end));
	x86_store(code, x86_at(GPR_RDX, 0), GPR_RAX);
	detours.if_full = x86_jump(code, CONDITION_NOT_BELOW, 0);
	detours.back = code->at;
	return detours;
}

/** Under -var, nearly all addresses are out of reach. */
static struct detours write_reach_test(struct draft *draft, const struct traced_process *process)
{
	struct x86_code *code = &draft->code;
	draft_load_pointer(draft, GPR_RSI, &process->reach);
	x86_move(code, GPR_RAX, GPR_ADDRESS);
	x86_compute(code, X86_SUBTRACT, GPR_RAX, x86_at(GPR_RSI, offsetof(struct span, address)));
	x86_compute(code, X86_COMPARE, GPR_RAX, x86_at(GPR_RSI, offsetof(struct span, size)));
	uint32_t if_missed = x86_jump(code, CONDITION_BELOW, 0);
	return (struct detours){ if_missed, 0, code->at };
}

static void write_detours(struct draft *draft, const struct traced_process *process,
                          const struct route *route, const struct tap *tap, struct detours detours)
{
	draft_land(draft, detours.if_missed);
	write_tap_call(draft, route, tap);
	x86_jump(&draft->code, CONDITION_ALWAYS, detours.back);
	if (!detours.if_full)
		return;
	draft_land(draft, detours.if_full);
	draft_load_pointer(draft, GPR_RDI, &process->trace->emitter);
	draft_call(draft, sweep_send);
	x86_jump(&draft->code, CONDITION_ALWAYS, detours.back);
}

/** As leg_context_of. */
static void write_context_check(struct draft *draft, const struct leg *leg, const struct route *route)
{
	uint64_t context = route->context;
	(leg->heeds_caller ? x86_load : x86_load_32)(&draft->code, GPR_RAX, THREAD_FIELD(context));
	if (context > INT32_MAX) {
		x86_constant(&draft->code, GPR_RDX, context);
		x86_compute_with_register(&draft->code, X86_COMPARE, GPR_RAX, GPR_RDX);
	} else {
		x86_compute_with_constant(&draft->code, X86_COMPARE, GPR_RAX, (int32_t)context);
	}
	draft_require(draft, CONDITION_ZERO);
}

static void write_other_probe(struct draft *draft, const struct probe *probe)
{
	x86_move(&draft->code, GPR_RDI, GPR_THREAD);
	draft_load_pointer(draft, GPR_RSI, probe);
	x86_address(&draft->code, GPR_RDX, record_word(probe->word));
	draft_call(draft, probe_readers[probe->kind]);
}

/** Calls the first function for a strided tap, and the second for a listed one. */
static void write_rows_call(struct draft *draft, const struct route *route, const struct tap *tap,
                            uintptr_t if_strided, uintptr_t if_listed)
{
	size_t index = route->first + tap->lowest;
	const struct summary *summary = draft->block->summary;
	const struct summary_column *column = &summary->columns[index];
	if (column->is_listed) {
		x86_address(&draft->code, GPR_RDX, draft_list_of(draft, &draft->block->probes[index]));
		x86_constant(&draft->code, GPR_RCX, summary->list_words);
	} else {
		draft_load_sum(draft, GPR_RDX, &column->first, 0);
		draft_load_sum(draft, GPR_RCX, &column->stride, 0);
	}
	x86_load(&draft->code, GPR_R8, piece_variable(VARIABLE_ROWS));
	x86_move(&draft->code, GPR_RDI, GPR_THREAD);
	draft_load_pointer(draft, GPR_RSI, tap);
	draft_call_address(draft, column->is_listed ? if_listed : if_strided);
}

/** As add_by_taps. */
static void write_summary(struct draft *draft, const struct route *route)
{
	struct x86_code *code = &draft->code;
	for (size_t at = 0; at < route->tap_count; at++) {
		write_rows_call(draft, route, &route->taps[at], (uintptr_t)tap_fits_rows,
		                (uintptr_t)tap_fits_list);
		x86_test(code, GPR_RAX, 1);
		draft_require(draft, CONDITION_NOT_ZERO);
	}
	for (const struct tap *tap = route->taps; tap < route->taps + route->tap_count; tap++)
		if (tap->kind != TAP_IGNORED)
			write_rows_call(draft, route, tap, (uintptr_t)tap_add_rows, (uintptr_t)tap_add_list);
	draft_go_to_next_record(draft);
}

static void write_record(struct draft *draft, const struct traced_process *process, const struct route *route)
{
	const struct leg *leg = &process->blocks.legs.items[route->leg];
	struct detours detours[BLOCK_MAX_PROBES] = { 0 };
	for (size_t at = 0; at < route->tap_count; at++) {
		const struct tap *tap = &route->taps[at];
		draft_load_address(draft, GPR_ADDRESS, tap->word, tap->addend);
		if (tap->kind == TAP_SWEPT)
			detours[at] = write_swept(draft, tap);
		else if (tap->kind == TAP_IGNORED && process->reach.size != UINT64_MAX &&
		         tap->reach <= REACH_MARGIN)
			detours[at] = write_reach_test(draft, process);
		else
			write_tap_call(draft, route, tap);
	}
	for (size_t at = leg->first + leg->count; at < leg->end; at++)
		if (probe_concerns_objects(&draft->block->probes[at]))
			write_other_probe(draft, &draft->block->probes[at]);
	if (leg->is_last)
		draft_go_to_next_record(draft);
	else
		draft_go_to_leg(draft, route->leg + 1);
	for (size_t at = 0; at < route->tap_count; at++)
		if (detours[at].if_missed)
			write_detours(draft, process, route, &route->taps[at], detours[at]);
}

void route_compile(const struct traced_thread *thread, struct route *route, const uint64_t *record)
{
	struct traced_process *process = thread->process;
	const struct block *block = process->blocks.items[route->leg];
	struct draft draft;
	draft_begin(&draft, thread, record, block, route->leg);
	if (block->summary)
		draft_take_rows(&draft, ROUTE_MOST_ROWS);
	if (route->tap_count)
		write_context_check(&draft, &process->blocks.legs.items[route->leg], route);
	if (block->summary)
		write_summary(&draft, route);
	else
		write_record(&draft, process, route);
	route->piece = draft_finish(&draft, process->pieces, route->piece);
}

#include "tracer/reader/piece.h"

#include <assert.h>
#include <sys/mman.h>

#include "tracer/probes/repeats.h"
#include "tracer/reader/records.h"

enum { GPR_STARTS = GPR_R12, GPR_BODIES = GPR_R13, GPR_LEG_COUNT = GPR_R14 };
enum { CHUNK_BYTES = 1 << 18, PIECE_ALIGNMENT = 16 };
// Each piece begins with its two ways out.
enum { STOP_AT_RECORD = 0, STOP_AT_LEG = 3, START = 16 };

struct piece {
	uint32_t room, body_at;
	_Alignas(PIECE_ALIGNMENT) uint8_t code[];
};

typedef VEC(const uint8_t *) code_table; // by leg

struct pieces {
	code_table starts[2]; // for a record not yet checked; without a tracker, and with one
	code_table bodies;
	VEC(uint8_t *) chunks;
	size_t used; // of the last
	bool is_refused;
};

/** In the order of their registers; see enter.S. */
struct pinned {
	struct traced_thread *thread;
	const uint8_t **starts, **bodies;
	size_t leg_count;
	struct tracker *tracker;
};

struct stop piece_enter(const uint64_t *record, const uint8_t *code, const struct pinned *pinned);
extern const uint8_t piece_stop_at_record[], piece_stop_at_leg[];

struct pieces *pieces_create(void)
{
	return ph_new(struct pieces);
}

void pieces_destroy(struct pieces *pieces)
{
	vec_each(chunk, &pieces->chunks)
		munmap(*chunk, CHUNK_BYTES);
	vec_free(&pieces->chunks);
	vec_free(&pieces->starts[false]);
	vec_free(&pieces->starts[true]);
	vec_free(&pieces->bodies);
	free(pieces);
}

bool pieces_are_refused(const struct pieces *pieces)
{
	return pieces->is_refused;
}

void pieces_prepare(struct traced_process *process)
{
	struct pieces *pieces = process->pieces;
	while (pieces->bodies.count < process->blocks.count) {
		vec_push(&pieces->starts[false], piece_stop_at_record);
		vec_push(&pieces->starts[true], piece_stop_at_record);
		vec_push(&pieces->bodies, piece_stop_at_leg);
	}
}

void pieces_set_leg(struct traced_process *process, uint32_t leg, const struct piece *piece)
{
	process->pieces->starts[false].items[leg] = piece ? piece->code + START : piece_stop_at_record;
	process->pieces->bodies.items[leg] = piece ? piece->code + piece->body_at : piece_stop_at_leg;
}

void pieces_set_agenda(struct traced_process *process, const struct block *block, const struct piece *piece)
{
	process->pieces->starts[true].items[block_index(block)] =
		piece ? piece->code + START : piece_stop_at_record;
}

struct stop piece_run(struct traced_thread *thread, const struct piece *piece, const uint64_t *record)
{
	const struct pieces *pieces = thread->process->pieces;
	return piece_enter(record, piece->code + piece->body_at,
	                   &(struct pinned){ thread, pieces->starts[!!thread->tracker].items,
	                                     pieces->bodies.items, pieces->bodies.count, thread->tracker });
}

/** Leaves what may be a loop to records_read_loop. */
static void write_look_for_loop(struct draft *draft)
{
	struct x86_code *code = &draft->code;
	const struct block *block = draft->block;
	uint32_t ways_on[MIN_LOOP_ITERATIONS];
	x86_address(code, GPR_RAX, record_word(MIN_LOOP_ITERATIONS * block->words));
	x86_compute(code, X86_COMPARE, GPR_RAX, THREAD_FIELD(read_end));
	ways_on[0] = x86_jump(code, CONDITION_ABOVE, 0);
	for (unsigned at = 1; at < MIN_LOOP_ITERATIONS; at++) {
		x86_compute_in_memory(code, X86_COMPARE, record_word(at * block->words), (int32_t)block->id);
		ways_on[at] = x86_jump(code, CONDITION_NOT_ZERO, 0);
	}
	x86_jump(code, CONDITION_ALWAYS, STOP_AT_RECORD);
	for (unsigned at = 0; at < MIN_LOOP_ITERATIONS; at++)
		draft_land(draft, ways_on[at]);
}

void draft_begin(struct draft *draft, const struct traced_thread *thread, const uint64_t *record,
                 const struct block *block, uint32_t leg)
{
	struct x86_code *code = &draft->code;
	*code = (struct x86_code){ draft->bytes, 0, 0 };
	draft->block = block;
	const uint64_t *next = record + block->words +
	                       (block->summary ? summary_whole_rows(&thread->ring, block, record) : 0) *
	                               block_list_words(block);
	draft->successor = thread->read_end && next < thread->read_end
	                           ? block_table_find(&thread->process->blocks, *next)
	                           : NULL;
	memset(draft->bytes, 0, START);
	x86_bytes(code, piece_stop_at_record, STOP_AT_LEG);
	x86_constant(code, GPR_RCX, leg);
	x86_return(code);
	code->at = START;
	x86_compute_in_memory(code, X86_COMPARE, record_word(0), (int32_t)block->id);
	x86_jump(code, CONDITION_NOT_ZERO, STOP_AT_RECORD);
	if (block->may_repeat)
		write_look_for_loop(draft);
	draft->body_at = code->at;
}

void draft_take_rows(struct draft *draft, unsigned most)
{
	if (draft->block->summary->list_words) {
		x86_address(&draft->code, GPR_RDI, THREAD_FIELD(ring));
		draft_load_pointer(draft, GPR_RSI, draft->block);
		x86_move(&draft->code, GPR_RDX, GPR_RECORD);
		draft_call(draft, summary_whole_rows);
	} else {
		x86_load(&draft->code, GPR_RAX, record_word(SUMMARY_COUNT_WORD));
	}
	x86_store(&draft->code, piece_variable(VARIABLE_ROWS), GPR_RAX);
	x86_compute_with_constant(&draft->code, X86_SUBTRACT, GPR_RAX, 1);
	x86_compute_with_constant(&draft->code, X86_COMPARE, GPR_RAX, (int32_t)most);
	x86_jump(&draft->code, CONDITION_NOT_BELOW, STOP_AT_RECORD);
}

void draft_require(struct draft *draft, int condition)
{
	x86_jump(&draft->code, condition ^ 1, STOP_AT_LEG);
}

static void add_constant(struct x86_code *code, int gpr, uint64_t value)
{
	if ((int64_t)value != (int32_t)value) {
		x86_constant(code, GPR_RAX, value);
		x86_compute_with_register(code, X86_ADD, gpr, GPR_RAX);
	} else if (value) {
		x86_compute_with_constant(code, X86_ADD, gpr, (int32_t)value);
	}
}

void draft_load_address(struct draft *draft, int into, unsigned word, uint64_t addend)
{
	draft_load_sum(draft, into,
	               &(struct word_sum){ word ? 0 : draft->block->id, !!word, { { 1, word } } }, addend);
}

void draft_load_sum(struct draft *draft, int into, const struct word_sum *sum, uint64_t addend)
{
	struct x86_code *code = &draft->code;
	for (unsigned at = 0; at < sum->count; at++) {
		int term = at ? GPR_RAX : into;
		if (sum->terms[at].factor == 1) {
			x86_load(code, term, record_word(sum->terms[at].word));
		} else {
			x86_constant(code, term, sum->terms[at].factor);
			x86_multiply(code, term, record_word(sum->terms[at].word));
		}
		if (at)
			x86_compute_with_register(code, X86_ADD, into, term);
	}
	if (sum->count)
		add_constant(code, into, sum->constant + addend);
	else
		x86_constant(code, into, sum->constant + addend);
}

struct address_form draft_list_of(const struct draft *draft, const struct probe *probe)
{
	return record_word(draft->block->words + probe->word - 1);
}

void draft_load_pointer(struct draft *draft, int into, const void *pointer)
{
	x86_constant(&draft->code, into, (uintptr_t)pointer);
}

void draft_call_address(struct draft *draft, uintptr_t function)
{
	x86_constant(&draft->code, GPR_RAX, function);
	x86_call_through(&draft->code, GPR_RAX);
}

void draft_land(struct draft *draft, uint32_t displacement_at)
{
	x86_patch(&draft->code, displacement_at, x86_here(&draft->code), false);
}

static struct address_form entry_of(int table, uint32_t leg)
{
	return x86_at(table, leg * (int64_t)sizeof(void *));
}

void draft_go_to_leg(struct draft *draft, uint32_t leg)
{
	x86_constant(&draft->code, GPR_RCX, leg);
	x86_jump_through(&draft->code, entry_of(GPR_BODIES, leg));
}

void draft_go_to_next_record(struct draft *draft)
{
	struct x86_code *code = &draft->code;
	struct address_form next = record_word(draft->block->words);
	if (block_list_words(draft->block)) {
		x86_constant(code, next.index = GPR_RAX, block_list_words(draft->block) * sizeof(uint64_t));
		x86_multiply(code, GPR_RAX, piece_variable(VARIABLE_ROWS));
	}
	x86_address(code, GPR_RECORD, next);
	x86_compute(code, X86_COMPARE, GPR_RECORD, THREAD_FIELD(read_end));
	x86_jump(code, CONDITION_NOT_BELOW, STOP_AT_RECORD);
	x86_load(code, GPR_RCX, record_word(0));
	x86_prefetch(code, record_word(RECORD_PREFETCH_WORDS));
	// A branch is predicted better than a jump with many targets.
	if (draft->successor) {
		x86_compute_with_constant(code, X86_COMPARE, GPR_RCX, (int32_t)draft->successor->id);
		uint32_t if_other = x86_jump(code, CONDITION_NOT_ZERO, 0);
		x86_jump_through(code, entry_of(GPR_STARTS, block_index(draft->successor)));
		draft_land(draft, if_other);
	}
	x86_shift_right(code, GPR_RCX, BLOCK_INDEX_SHIFT);
	x86_compute_with_register(code, X86_COMPARE, GPR_RCX, GPR_LEG_COUNT);
	x86_jump(code, CONDITION_NOT_BELOW, STOP_AT_RECORD);
	x86_jump_through(
		code, (struct address_form){ .base = GPR_STARTS, .index = GPR_RCX, .scale = sizeof(void *) });
}

static struct piece *allocate(struct pieces *pieces, size_t room)
{
	size_t size = sizeof(struct piece) + room;
	if (!pieces->chunks.count || pieces->used + size > CHUNK_BYTES) {
		void *chunk = pieces->is_refused ? MAP_FAILED
		                                 : mmap(NULL, CHUNK_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
		                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if ((pieces->is_refused = chunk == MAP_FAILED))
			return NULL;
		vec_push(&pieces->chunks, chunk);
		pieces->used = 0;
	}
	struct piece *piece = (struct piece *)(vec_last(&pieces->chunks) + pieces->used);
	pieces->used += size;
	piece->room = room;
	return piece;
}

struct piece *draft_finish(const struct draft *draft, struct pieces *pieces, struct piece *old)
{
	size_t size = draft->code.at;
	assert(size <= PIECE_MOST_BYTES);
	struct piece *piece = old && old->room >= size
	                              ? old
	                              : allocate(pieces, (size + PIECE_ALIGNMENT - 1) & -PIECE_ALIGNMENT);
	if (piece) {
		piece->body_at = draft->body_at;
		memcpy(piece->code, draft->bytes, size);
	}
	return piece;
}

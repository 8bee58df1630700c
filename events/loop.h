// events/loop.h: what the tracer saw of the program's loops, as packets of TOPIC_LOOPS. docs/loops.md
// explains the terms. These are observations; analysis/verdicts turns them into verdicts.
// Loop ids count up from 0, and a loop's packet comes before its carried values' and its source's.
#pragma once

#include "events/bytes.h"

/** The first number of each packet. Saved files depend on every enum here: add, but never renumber. */
enum loop_packet {
	LOOP_PACKET_LOOP = 1,
	LOOP_PACKET_CARRIED,
	LOOP_PACKET_SOURCE,
	LOOP_PACKET_SAMPLE,
	LOOP_PACKET_HEADERS, // strings to its end: the folders that the program's own files came from
	// These are in events/loop_run.h.
	LOOP_PACKET_TRAITS = 8,
	LOOP_PACKET_COVERAGE,
	LOOP_PACKET_HIDDEN,
	LOOP_PACKET_FUNCTION,
};

enum dependence_kind { DEPENDENCE_FLOW, DEPENDENCE_ANTI, DEPENDENCE_OUTPUT, DEPENDENCE_KINDS };

enum reduction {
	REDUCTION_NONE,
	REDUCTION_SUM,
	REDUCTION_PRODUCT,
	REDUCTION_MIN,
	REDUCTION_MAX,
	REDUCTION_AND,
	REDUCTION_OR,
	REDUCTION_XOR,
	REDUCTION_ALL,    // &&
	REDUCTION_ANY,    // ||
	REDUCTION_PARITY, // != of truth values
	REDUCTION_KINDS,
};

/** Why the machine code may not tell the whole truth about a source loop. */
enum loop_doubt {
	DOUBT_NO_MACHINE_LOOP = 1, // it was unrolled whole, or became a library call
	DOUBT_REORDERED = 2,       // its machine loops do not nest as the source's do
	DOUBT_MOVED_STORE = 4,     // a store of its body happens outside it
	DOUBT_MERGED_STORES = 8,   // its unrolled copies share a store, or cannot be told apart
	DOUBT_UNWOUND = 16,        // an exception or longjmp passed through it
	DOUBT_UNREAD_CODE = 32,    // its registers could not be followed
	DOUBT_UNTAKEN_EXIT = 64,   // it can stop early, but never did
	DOUBT_LOST_ACCESSES = 128,
	// These are no doubts in themselves.
	DOUBT_STALE_SOURCE = 256, // its file is newer than the program, and was not used
	DOUBT_NO_LOADS = 512,     // its machine loops neither call nor read beyond the frame
	DOUBT_NO_CALLS = 1024,

	DOUBT_SETTLED = 2048, // it showed so many dependences that no more were looked for
	DOUBTS_OF_ACCESSES = DOUBT_LOST_ACCESSES | DOUBT_SETTLED,
};

/** Cycles of an iteration. Below this, handing it to a thread takes about as long. */
enum { LEAST_HANDED_CYCLES = 1000 };

enum { NO_LOOP = UINT32_MAX };

/** One source loop at one place in the machine code. Inlining can give a source loop several ids. */
enum { MOST_OTHER_PARENTS = 12 };

/** A loop that another was also entered from, or NO_LOOP, with the cost of those entries. */
struct other_parent {
	uint32_t id;
	uint64_t cost;
};

struct loop_record {
	uint32_t id;
	uint32_t parent;           // the loop that it was first entered from, in any function; or NO_LOOP
	struct source_place place; // of its keyword
	uint32_t column;           // of its keyword, in bytes from 1; 0 if the source was not to be had
	uint32_t last_line;
	const char *via;  // or NULL; the library algorithm whose loop it is. Then `place` is that of its call
	const char *path; // or NULL; where its file was found, if that is no newer than the program
	const char *directory;                 // or NULL; where the compiler ran
	const char *unit;                      // or NULL; the file that was compiled
	uint64_t entries, iterations, longest; // the last is the most iterations of one entry
	// In estimated cycles of the untraced program, with all that it calls.
	uint64_t cost, run_cost; // the second is the whole run's
	double cost_squares;     // summed over the iterations
	double cost_trend;       // the sum over entries of the later half's cost less the earlier half's
	uint64_t bytes_read, bytes_written; // outside the stack, with all that it calls
	uint32_t doubts;                    // enum loop_doubt

	uint64_t early_exits; // entries that ended on a test of data
	uint32_t exit_line;   // of such a test, or 0
	bool rewritten;       // unrolled or vectorised
	bool is_fortran;
	uint64_t unstored_lines; // a loop_line_bit for each line that neither stores nor calls in a machine
	                         // loop

	// False in a trace that has no LOOP_PACKET_TRAITS.
	bool has_unsure_count; // `iterations` and `longest` are the machine's, and may not be the source's
	double mean_squares;   // as `cost_squares`, if each iteration had cost the mean of its entry; or 0
	bool is_unoptimised;   // its function was compiled without optimisation
	uint32_t other_parent_count;
	struct other_parent other_parents[MOST_OTHER_PARENTS];
};

/** What finds no room counts for the first parent. */
void loop_record_charge(struct loop_record *loop, uint32_t parent, uint64_t cost);

static inline uint64_t loop_line_bit(uint32_t line)
{
	return UINT64_C(1) << line % 64;
}

/** Where a value passed between iterations. */
enum medium {
	MEDIUM_REGISTER, // or a slot of the frame that nothing points to
	MEDIUM_STACK,
	MEDIUM_STATIC,
	MEDIUM_HEAP,
	MEDIUM_LIBRARY, // a library's own state
	MEDIUM_IO,      // a stream, or the order of system calls
	MEDIUM_KINDS,
};

enum carried_flag {
	CARRIED_EXPOSED = 1,        // anti: the value that was read came from before the loop
	CARRIED_ACROSS_PARTS = 2,   // seen only between pieces that the compiler cut the loop into
	CARRIED_STEP = 4,           // its writer adds the same amount once in each iteration
	CARRIED_IN_CALLEE = 8,      // an end lies in a function that the loop calls
	CARRIED_DOUBTFUL = 16,      // the code allows it, but the run does not prove it
	CARRIED_RELOADED = 32,      // a register that just keeps what the iteration before loaded
	CARRIED_STORED = 64,        // a register whose value is also stored, so it may stand for memory
	CARRIED_NEVER_RAN = 128,    // the instruction that makes or uses it did not run
	CARRIED_THREAD_LOCAL = 256, // MEDIUM_STATIC or MEDIUM_LIBRARY, of which each thread has its own
};

/** One kind of dependence that a loop carries on one variable, between two lines. */
struct carried_record {
	uint32_t loop;
	enum dependence_kind kind;
	enum medium medium;
	const char *object; // or NULL
	struct source_place source, sink;
	uint64_t distance;        // the least, in source iterations; 0 if it is not known
	enum reduction reduction; // if both ends only fold into it, and nothing else in the loop uses it
	uint32_t flags;           // enum carried_flag

	// Empty in a trace that has no LOOP_PACKET_TRAITS.
	// A variable's declaration, whose `function` is NULL for a global; or the call that allocated a heap
	// block. `file` is NULL if it is not known.
	struct source_place declared;
	// Or NULL; what follows `object` to name the bytes, as ".cell.count", "->steps" or "%steps". It ends
	// at an array.
	const char *member;
};

/** As OpenMP spells it. */
const char *reduction_operator(enum reduction reduction);
const char *dependence_kind_name(enum dependence_kind kind);

// Each encoder writes a whole packet. Each decoder starts after the packet's first number, returns false if
// the rest is malformed, and points into it.
void loop_record_encode(byte_buffer *out, const struct loop_record *loop);
bool loop_record_decode(struct byte_reader *in, struct loop_record *ret);
void carried_record_encode(byte_buffer *out, const struct carried_record *carried);
bool carried_record_decode(struct byte_reader *in, struct carried_record *ret);

// events/loop_run.h: what a run shows beside dependences: which lines ran, the state that each thread has for
// itself, and what the program as a whole may do. Packets of TOPIC_LOOPS, after the run's loops.
// A run that has a LOOP_PACKET_TRAITS has all of them; one that has none, as older traces, says nothing of
// these.
#pragma once

#include "events/loop_source.h"

/** These come from the imports and code of the program's own modules, so they need not have run. */
enum program_trait {
	TRAIT_FORKS = 1,           // fork or daemon, and the child may go on without an exec
	TRAIT_SETS_FLOAT_MODE = 2, // rounding, traps or flushing to zero, for the calling thread alone
	TRAIT_READS_FLOAT_FLAGS = 4,
	TRAIT_USES_ERRNO = 8, // also through perror and the like
	TRAIT_STARTS_WITH_TRAPS =
		16,        // gfortran's -ffpe-trap. Threads inherit that, since it is set before any loop
	TRAIT_THROWS = 32, // other than for want of memory
	TRAIT_CATCHES = 64,
	// Signs of options that the compiler may not have recorded:
	TRAIT_FUSES = 128,       // a product with a sum
	TRAIT_FAST_MATH = 256,   // it was linked so, or adds a sum's terms side by side
	TRAIT_LARGE_STACK = 512, // it ran with more stack than OpenMP gives a thread
};

enum line_flag {
	LINE_RAN = 1,            // some of its code ran
	LINE_SKIPPED = 2,        // some of its code never ran
	LINE_STORED = 4,         // a store ran, other than to a frame slot that no pointer reaches
	LINE_SKIPPED_STORE = 8,  // such a store never ran
	LINE_INLINES = 16,       // it has the code of an inlined call
	LINE_INLINED_STORE = 32, // a store of that code ran
	LINE_CONVERTS = 64,      // it has code that converts between integers and floating-point numbers
	LINE_STORED_COUNT =
		128, // a store ran in a loop, with a value that follows from the iteration's number
	LINE_STORED_DATA = 256, // or with any other
	LINE_STORED_NEAR = 512, // a store that has no line of its own ran next to its code
};

/** The code of an inlined call counts for LINE_RAN and LINE_SKIPPED of the call's line too. */
struct covered_line {
	uint32_t line;
	uint32_t flags; // enum line_flag, over all the copies of the line
};

/** A call, or a jump to another function, that is one in the machine code. Its copies are one. */
struct covered_call {
	uint32_t line;
	const char
		*callee; // qualified, without parameters; the symbol if it has no debug information; or NULL
	bool has_run;
	bool is_inlined; // it is made by code that was inlined at this line
};

/** The lines of one of the program's files that have code in a function that ran. A long file has several. */
struct coverage_record {
	const char *file;               // as in struct source_place
	const char *path;               // as in struct loop_record, but never NULL
	VEC(struct covered_line) lines; // ascending
	VEC(struct covered_call) calls; // ascending by line
};

enum hidden_kind {
	HIDDEN_THREAD_LOCAL, // of any module, but not the C and C++ runtimes' own
	HIDDEN_ERRNO, // the loop wrote it, and the program read that in a later iteration or afterwards
	HIDDEN_KINDS,
};

/** State of the thread that a loop, or anything that it calls, used. */
struct hidden_record {
	uint32_t loop;
	enum hidden_kind kind;
	const char *name; // or NULL; the variable's, or else that of the library function that used it
	struct source_place declared; // as in struct carried_record
	struct source_place place;    // of one use; for errno, of the write
	uint32_t directions;          // enum direction
};

/** A function that ran. */
struct function_record {
	const char *name;
	// SITE_CALL for each direct call that ran. The others did not run: stores to static data, and calls
	// of input or output.
	VEC(struct text_site) sites;
};

// Encoders and decoders are as in events/loop.h.
void program_traits_encode(byte_buffer *out, uint32_t traits);
bool program_traits_decode(struct byte_reader *in, uint32_t *ret);
void coverage_record_encode(byte_buffer *out, const struct coverage_record *coverage);
/** Call coverage_record_free even if this fails. */
bool coverage_record_decode(struct byte_reader *in, struct coverage_record *ret);
void coverage_record_free(struct coverage_record *coverage);
void hidden_record_encode(byte_buffer *out, const struct hidden_record *hidden);
bool hidden_record_decode(struct byte_reader *in, struct hidden_record *ret);
void function_record_encode(byte_buffer *out, const struct function_record *function);
/** Free `sites` even if this fails. */
bool function_record_decode(struct byte_reader *in, struct function_record *ret);

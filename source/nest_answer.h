// source/nest_answer.h: what phtrace-source is asked about a nest, and what it answers.
// docs/internals/nests.md describes the method. Decoded strings point into the bytes.
#pragma once

#include "events/loop.h"

/** A loop's id, and then an answer with one order: with threads if it can have them, and without. */
enum { LOOP_PACKET_NEST = 40 /* beside those of enum loop_packet */ };

/** For all of a run's plan, and for a user's question. isl does some four million in a second. */
enum { PLAN_OPERATIONS = 1200000, WHATIF_OPERATIONS = 80000000 };

enum size_origin { SIZE_GIVEN, SIZE_FROM_SOURCE, SIZE_FROM_RUN, SIZE_GUESSED };

struct nest_size {
	const char *name;
	double value;
	enum size_origin origin;
};

typedef VEC(struct nest_size) nest_sizes;

#define TOO_MANY_TOUCHES "it has too many accesses, with those of the functions that it calls"

/** What the run showed of a loop in the nest's file. */
struct traced_loop {
	uint32_t line;
	const char *name; // or NULL; as steps name it
	uint64_t longest;
	bool is_dependent;
	uint64_t mean;   // or 0; of its entries' iterations
	uint64_t cycles; // or 0; of an iteration, with all that it calls
};

struct nest_question {
	uint32_t place; // among those of the unit that are read
	const char *steps;
	bool reassociates;
	bool is_for_plan;    // so only a much faster order is wanted, with directives where they pay
	uint64_t operations; // that isl may do for all the unit's questions in one reading
	nest_sizes sizes;
	VEC(struct traced_loop) loops;
	const char
		*threaded; // or NULL; that of a variant to confirm, whatever the times are. It is not encoded
};

/** What the text leaves open, and a run must show. */
enum nest_doubt_kind { // saved files depend on the order
	NEST_DOUBT_NONE,
	NEST_DOUBT_OVERLAP, // that names or rows do not overlap, as far as the loop on `line` goes; 0 for no
	                    // loop
	NEST_DOUBT_DATA,    // that the loop on `line` carries nothing
	NEST_DOUBT_SHARED,  // the same, though no order of the recorded accesses can show it
	NEST_DOUBT_APART,   // that `line` writes no object that `other_line` uses
	NEST_DOUBT_THREADS, // that the loop on `line` could take a directive as it is
};

struct nest_doubt {
	enum nest_doubt_kind kind;
	uint32_t line, other_line;
	const char *assumption; // as "a and b do not overlap"
};

/** The whole lines from offset `start` to `end` give way to `lines`. */
struct nest_edit {
	uint64_t start, end;
	const char *lines; // NULL if there is none
};

struct nest_variant {
	const char *steps;    // with their loops filled in; "" for the nest as it is
	const char *choice;   // or NULL; those among them that a search chose
	const char *threaded; // or NULL; the names of the loops that have directives, between blanks
	const char *refusal;  // or NULL; why there is no edit
	bool is_illegal;      // the text shows a dependence that would turn round
	bool is_proved;       // it shows that none would, but for the doubts
	VEC(struct nest_doubt) doubts;
	double cycles;        // of one entry; 0 if the steps do not apply
	double serial_cycles; // of those, outside the loops that have directives
	struct nest_edit edit;
};

struct nest_answer {
	const char *failure; // or NULL; why there are no variants
	uint64_t digest;     // of the file
	nest_sizes sizes;
	double cycles;                     // of the nest as it is
	VEC(struct nest_variant) variants; // one, or else those of a search with the fastest first
};

/** As in "n = 768, m = 20"; it may be empty. The caller frees it. */
char *nest_sizes_text(const nest_sizes *sizes);
/** What only the run shows, as a clause; NULL if there is nothing. The caller frees it. */
char *nest_assumptions_text(const struct nest_variant *variant);
bool variant_has_doubt(const struct nest_variant *variant, struct nest_doubt doubt);
/** Unless it is there. */
void variant_add_doubt(struct nest_variant *variant, struct nest_doubt doubt);

// Each decoder returns false if the bytes are malformed. Free the result either way.
void nest_question_encode(byte_buffer *out, const struct nest_question *question);
bool nest_question_decode(struct byte_reader *in, struct nest_question *ret);
void nest_question_free(struct nest_question *question);
void nest_answer_encode(byte_buffer *out, const struct nest_answer *answer);
bool nest_answer_decode(struct byte_reader *in, struct nest_answer *ret);
void nest_answer_free(struct nest_answer *answer);

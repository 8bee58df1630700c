// events/loop_edit.h: what a loop's text shows of the edits' preconditions. It follows the shape in a
// LOOP_PACKET_SOURCE. A hazard is set unless the text rules it out. Texts are code in the file's language.
// Saved files depend on the enums: add, but never renumber.
#pragma once

#include "events/loop_copy.h"

enum loop_hazard {
	HAZARD_NO_ITERATION = 1 << 0, // its first test may fail
	HAZARD_FALSE_ENTRY = 1 << 1,  // and OpenMP may then run it all the same, or divide by zero
	HAZARD_FALSE_TRIPS = 1 << 2,  // or TEXT_TRIPS may then be above zero
	HAZARD_MISCOUNT = 1 << 3,     // OpenMP may count it wrongly even if that test holds
	HAZARD_THROWS = 1 << 4,
	HAZARD_UNSEEN_CALLEE = 1 << 5, // it calls C++ code of another unit, which may throw
	HAZARD_CAUGHT = 1 << 6,        // it may run within a try block of its unit
	HAZARD_UNSEEN_CALLER = 1 << 7, // another unit may call its function
	HAZARD_SETS_ERRNO = 1 << 8,    // by an assignment, or a function that reports in no other way
	HAZARD_USES_FLOATS = 1 << 9,
	HAZARD_UNIT_FORKS = 1 << 10,
	HAZARD_UNIT_SETS_FLOAT_MODE = 1 << 11, // or reads the flags
	HAZARD_LONE_STATEMENT = 1 << 12,       // a second statement beside it needs braces
	HAZARD_NO_DECLARATION = 1 << 13,       // so does a declaration
	HAZARD_OLD_C = 1 << 14,                // declarations must open a block
	HAZARD_BODY_DECLARES = 1 << 15,
	HAZARD_MISDEALT = 1 << 16,        // a dynamic schedule counts it wrongly
	HAZARD_OTHER_INSTANCES = 1 << 17, // its header may have other types in another unit's instance
	HAZARD_ONLY_FREES = 1 << 18,      // so threads would queue for the allocator's lock
	HAZARD_UNSIZED_FRAME = 1 << 24,   // a variable-length array or alloca, whose size no test can bound
	HAZARD_FILE_USES_LINES = 1 << 25, // its file's output may have line numbers, as from __LINE__
	HAZARD_USES_LINES = 1 << 26,      // of its own lines
};

enum loop_text {
	TEXT_OBSTACLE,   // not code: why no edit suits it
	TEXT_COUNTER,    // its name, if it is declared outside the loop
	TEXT_FIRST,      // the counter's first value
	TEXT_ENTRY_TEST, // the first test, without the counter
	TEXT_TRIPS,      // the number of iterations, as a sum that a long holds
	// A statement that sets the counter, or a range's variable, with an iteration's number from 0 between
	// these two. They are empty if the body needs none.
	TEXT_SETTER,
	TEXT_SETTER_END,
	TEXT_STATICS, // not code: the static variables that it may use, each between spaces; NULL for any
	LOOP_TEXTS,
};

enum object_hazard {
	OBJECT_UNNAMEABLE = 1 << 0, // by a clause
	OBJECT_UNASSIGNABLE = 1 << 1,
	OBJECT_UNKNOWN_SIZE = 1 << 2,
	OBJECT_WIDE = 1 << 3,       // no clause can combine its copies, or with clang only by libatomic
	OBJECT_MAY_NOT_BE = 1 << 4, // a pointer or subscript that leads to it may be bad if no iteration runs
	OBJECT_SELDOM_USED = 1 << 5,  // or even if some do
	OBJECT_USED_WHOLE = 1 << 6,   // an array that is not only subscripted or passed as a pointer
	OBJECT_BINDING = 1 << 7,      // a structured binding from outside the loop, which may be only read
	OBJECT_COMPOUND = 1 << 8,     // the name is that of an array or struct
	OBJECT_OF_COMPOUNDS = 1 << 9, // an array's elements are
	OBJECT_NOT_ONLY_FOLDED = 1 << 10,
	OBJECT_OUTSIDE_FOLDING = 1 << 11, // it is written there
	OBJECT_OTHER_INSTANCES = 1 << 12, // of its template may give it other types
	OBJECT_HAS_VALUE = 1 << 13,       // when the loop starts
	OBJECT_HAS_PRODUCT =
		1 << 14, // a term of its sum may be one, which the compiler may fuse with the sum
	OBJECT_NOT_NUMBERS = 1 << 17, // nor an array of them
	OBJECT_OF_HEADER = 1 << 18,   // the header declares and steps it, and TEXT_SETTER does so too
	OBJECT_MIXED_TERMS = 1 << 19, // its scatter's terms have two types
	OBJECT_PASSED = 1 << 20,      // or some are in callees
	// Of a floating-point minimum or maximum:
	OBJECT_ODD_START = 1 << 15, // it may start as an infinity or NaN
	OBJECT_ODD_TIES = 1 << 16,  // zeros of both signs may compete
};

/** How a floating-point maximum takes a value. A minimum is its mirror image. */
enum extreme_rule {
	EXTREME_UNKNOWN,
	EXTREME_IF_ABOVE,       // m = x > m ? x : m
	EXTREME_IF_AT_LEAST,    // m = x >= m ? x : m
	EXTREME_UNLESS_BELOW,   // m = m > x ? m : x, which forgets all that came before a NaN
	EXTREME_UNLESS_AT_MOST, // m = m >= x ? m : x
	EXTREME_OF_NUMBERS,     // m = fmax(m, x)
	EXTREME_UNSPECIFIED,    // Fortran's MAX, for which the language leaves NaN and the sign of zero open
	EXTREME_RULES,
};

/**
 * An operand of a statement that folds into a sum or product, and runs at most once in an iteration. For a
 * minimum or maximum, only `statement` holds.
 */
struct fold_term {
	struct text_range statement, range;
	const char *type;
};

/** A statement `target += value` or `target -= value`. For an integer's `++` or `--` the value is empty. */
struct scattered_fold {
	struct text_range target, value;
	bool subtracts;
	bool is_passed; // the target is a struct or array for a callee to fold into, and the value is empty
};

/** All the folds into some numbers. */
struct scatter_facts {
	VEC(struct scattered_fold) folds; // rising; or none
	const char *type, *term_type;
	const char *most_text; // a constant expression for `most`
	uint64_t most;         // in an iteration; 0 unless the text fixes it, and they are floating-point
};

size_t folds_in_common(const struct scatter_facts *a, const struct scatter_facts *b);

/** Something that the loop writes, or a structured binding that it uses. */
struct edit_object {
	const char *name;     // as in `struct written`
	const char *spelling; // or NULL; if it is one fixed object, how code before the loop can name it
	const char
		*type; // or NULL; of that object, or of a declared array's elements; in Fortran with its rank
	uint32_t hazards; // enum object_hazard
	uint64_t size;    // of a variable
	enum extreme_rule rule;
	VEC(struct text_range) mentions; // rising; none unless all are in the loop's own text
	const char *leader;              // or NULL; the extreme that it is set with, which may be itself
	const char *vector;              // or NULL; the one whose elements it is, as `mentions` spell that
	VEC(uint64_t) atomics;           // where its folds begin; none unless `omp atomic` suits all
	VEC(struct fold_term) terms;     // rising; none unless all folds can be taken apart
	struct scatter_facts scatter;
};

/** The facts as they travel, so that a `struct loop_source` need not own them. Empty if there are none. */
struct packed_facts {
	const uint8_t *bytes;
	size_t size;
};

struct edit_facts {
	uint32_t hazards;              // enum loop_hazard
	const char *texts[LOOP_TEXTS]; // each may be NULL
	struct text_range whole, body; // with their final semicolons; empty if they are not known
	uint64_t header_end;
	uint64_t inner_loop; // or 0; the offset of a loop that is all of its body, and has fixed bounds
	// Or empty; cheap statements of the body's own that hold all its floating-point folds.
	struct text_range folding;
	VEC(struct edit_object) objects;
	struct packed_facts order; // see loop_order.h
	VEC(struct copy_facts) copies;
	// Or NULL; for a loop that goes up by 1, a header that goes down through the same values. In Fortran
	// it is empty, since the patch takes the statement apart.
	const char *downward;
};

void edit_facts_encode(byte_buffer *out, const struct edit_facts *facts);
/** False if they are absent or malformed. It points into `packed`. Free `ret` either way. */
bool edit_facts_decode(struct packed_facts packed, struct edit_facts *ret);
/** Leaves in `into` what also holds for another instance of its template, or under other macros. */
void edit_facts_merge(struct edit_facts *into, const struct edit_facts *other);
/** Or NULL. */
const struct edit_object *edit_object_named(const struct edit_facts *facts, const char *name);
void edit_facts_free(struct edit_facts *facts);

/** A string that becomes a part of one line of a patch. */
const char *get_line(struct byte_reader *in);
void text_range_encode(byte_buffer *out, struct text_range range);
struct text_range text_range_decode(struct byte_reader *in);
void packed_facts_encode(byte_buffer *out, struct packed_facts packed);
struct packed_facts packed_facts_decode(struct byte_reader *in);

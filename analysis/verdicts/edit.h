// analysis/verdicts/edit.h: how a safe loop is to be changed, as plain data for the plan and the patch.
#pragma once

#include "events/loop_edit.h"

enum sharing {
	SHARING_PRIVATE,
	SHARING_FIRST_PRIVATE,
	SHARING_LAST_PRIVATE,
	SHARING_FIRST_AND_LAST,
	SHARING_LINEAR,
	SHARING_REDUCTION,
};

/** A file of the program that has code. */
struct fortran_source {
	const char *path;
	const char *producer, *directory; // the compiler's, or NULL
};

/** What holds for all the loops of a program. */
struct edit_setting {
	bool reassociates; // the user lets floating-point sums and products change their order
	unsigned runs_with_traits;
	bool has_traits;              // in every run
	uint32_t traits;              // enum program_trait
	bool has_fast_math, may_fuse; // by the compiler's options, in some unit
	bool may_hide_fast_math,
		may_hide_fusing;  // some unit's options are not on record, so the traits count
	bool has_locals_on_stack; // Fortran's, whatever their size, as under -fopenmp
	VEC(struct fortran_source) fortran_sources;
};

/** Of that Fortran file, or else of another; or NULL. Takes NULL. */
const char *edit_setting_producer(const struct edit_setting *setting, const char *path);

/** What is done so that threads do not share a variable. */
enum handling {
	HANDLING_CLAUSE,
	HANDLING_ACCUMULATOR, // a local variable stands in for it, and a clause names that
	HANDLING_HEAP,        // each thread allocates its copy
	HANDLING_PARTS,       // each block of iterations has its own result, and those are folded in order
	HANDLING_TERMS,       // each block keeps its terms, and those are folded in order
	HANDLING_IN_TURN,     // the statements that fold into it are an ordered region
	HANDLING_COUNTER,     // the loop's own, whose last value is used
	HANDLING_ALIAS,       // a reference stands in for a structured binding
	HANDLING_BLOCK,       // each thread points it to a block of its own
	HANDLING_STATIC,      // it becomes threadprivate
	HANDLING_ATOMIC,      // the statements that fold into its elements become atomic
	HANDLING_VECTOR,      // each thread folds into a vector of its own, and those are merged
	HANDLING_BEST,        // as parts, for an extreme and what is set with it
	HANDLING_SCATTER,     // as terms, each with the element that it is for
	HANDLING_ALLOCATABLE, // in Fortran, one of the same name stands in, and a clause names that
	HANDLING_WINDOW,      // each thread has sums for the range of addresses that it meets, and those are
	                      // merged
	HANDLING_LOG,         // as a scatter, in a buffer that grows
	HANDLINGS,
};

struct handled {
	enum handling handling;
	enum sharing sharing;
	const struct loop_variable *variable; // NULL for an alias
	const struct edit_object *object;
	const struct copy_facts *copy; // or NULL
};

struct edit {
	bool is_possible;
	char *why_not;          // or NULL
	bool has_guard;         // the loop runs only if its first test holds
	bool has_fresh_counter; // a long counts the iterations, and the body works out its own counter
	uint32_t handlings;     // a bit for each that is used
	VEC(struct handled) variables;
};

/** All zeros for a loop that is not safe. */
struct loop_edits {
	const struct edit_setting *setting; // NULL is as all zeros
	bool has_facts;
	struct edit_facts facts;
	bool has_float_fold;  // a sum or product; only then do the two edits differ
	struct edit edits[2]; // without and with leave to reassociate
};

static inline bool edit_handles(const struct edit *edit, enum handling handling)
{
	return edit->handlings >> handling & 1;
}

/** Whether a pragma is all of it. */
static inline bool edit_is_plain(const struct edit *edit)
{
	return !edit->has_guard && !edit->has_fresh_counter &&
	       !(edit->handlings & ~(1U << HANDLING_CLAUSE | 1U << HANDLING_COUNTER));
}

/** Whether an outer loop over blocks of iterations takes the pragma. */
static inline bool edit_has_blocks(const struct edit *edit)
{
	return edit_handles(edit, HANDLING_PARTS) || edit_handles(edit, HANDLING_BEST) ||
	       edit_handles(edit, HANDLING_TERMS) || edit_handles(edit, HANDLING_SCATTER) ||
	       edit_handles(edit, HANDLING_LOG);
}

// precondition_copies.c
/** Whether threads have work before or after the loop, in a parallel region around it. */
bool edit_needs_region(const struct edit *edit);
/** What each thread has a copy of with no clause, as "a, b and c"; or NULL. The caller frees it. */
char *own_copy_names(const struct edit *edit);
/** What the parallel directive needs for those, each after a space. The caller frees it. */
char *own_copy_clauses(const struct edit *edit);

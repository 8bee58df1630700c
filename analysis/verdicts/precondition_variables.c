// What each variable needs, and the handlings that meet that need, each with its precondition.
#include "analysis/verdicts/preconditions.h"
#include "events/loop_run.h"

enum { LARGEST_COPIES = 1 << 20 /* a thread's stack must hold them */ };

enum need {
	NEED_LAST_COUNT,
	NEED_COPY,
	NEED_FOLD,           // in any order
	NEED_BEST,           // an extreme with what is set with it
	NEED_SERIAL_SUM,     // or product
	NEED_SERIAL_EXTREME, // a clause would treat NaN, infinity or a zero's sign differently
};

struct subject {
	const struct variable_choice *choice;
	const struct edit_facts *facts;
	const struct loop_variable *variable;
	const struct edit_object *object;
	enum sharing sharing;
};

static bool has(const struct subject *subject, uint32_t hazards)
{
	return subject->object->hazards & hazards;
}

static bool is_fortran(const struct subject *subject)
{
	return subject->choice->loop->about.is_fortran;
}

static bool is_fold(const struct subject *subject)
{
	return subject->sharing == SHARING_REDUCTION;
}

static bool is_extreme(const struct loop_variable *variable)
{
	return variable->reduction == REDUCTION_MIN || variable->reduction == REDUCTION_MAX;
}

bool is_float_fold(const struct loop_variable *variable)
{
	return variable->sharing == SHARING_REDUCTION && variable->is_floating &&
	       (variable->reduction == REDUCTION_SUM || variable->reduction == REDUCTION_PRODUCT);
}

static const char *always(const struct subject *subject)
{
	(void)subject;
	return NULL;
}

static const char *why_no_copy(const struct subject *subject)
{
	if (has(subject, OBJECT_UNNAMEABLE))
		return !is_fold(subject) || subject->object->spelling
		               ? "no clause can name it"
		               : "no clause can name the elements that it folds into";
	if (is_fold(subject) && has(subject, OBJECT_COMPOUND) &&
	    (has(subject, OBJECT_NOT_ONLY_FOLDED | OBJECT_NOT_NUMBERS) || subject->object->spelling))
		return "the loop folds into only a part of it";
	if (is_fold(subject) && has(subject, OBJECT_OTHER_INSTANCES))
		return "another unit may use its template with a type that no clause can fold";
	return NULL;
}

static const char *why_no_clause(const struct subject *subject)
{
	if (why_no_copy(subject))
		return why_no_copy(subject);
	if (has(subject, OBJECT_UNKNOWN_SIZE) ||
	    subject->object->size > LARGEST_COPIES - subject->choice->stack_bytes)
		return "a copy for each thread may not fit on its stack";
	if (has(subject, OBJECT_UNASSIGNABLE) && subject->sharing != SHARING_FIRST_PRIVATE)
		return "it has a const member, so the last iteration's copy cannot be assigned to it";
	return is_fold(subject) && has(subject, OBJECT_WIDE)
	               ? "no clause can combine copies of its type with both compilers"
	               : NULL;
}

static const char *why_no_stand_in(const struct subject *subject)
{
	if (!subject->object->spelling || !subject->object->type)
		return "it is not one fixed object that the loop's own text names";
	if (has(subject, OBJECT_OTHER_INSTANCES))
		return "another unit may use its template with other types";
	return subject->object->mentions.count ? NULL
	                                       : "a macro or conditional compilation may hide a use of it";
}

// If the object may not be there, the local variable must start out neutral.
static const char *why_no_local(const struct subject *subject)
{
	bool has_no_neutral = is_extreme(subject->variable) || has(subject, OBJECT_NOT_ONLY_FOLDED) ||
	                      (is_fortran(subject) && subject->variable->reduction != REDUCTION_SUM);
	return why_no_stand_in(subject)
	               ?: has(subject, OBJECT_SELDOM_USED) && has_no_neutral
	                  ? "it is not sure to exist if no iteration uses it"
	                  : NULL;
}

static const char *why_no_accumulator(const struct subject *subject)
{
	return why_no_local(subject) ?: has(subject, OBJECT_WIDE) ? "it is too wide for a clause" : NULL;
}

static const char *why_no_heap(const struct subject *subject)
{
	enum reduction fold = subject->variable->reduction;
	bool starts_at_zero = fold == REDUCTION_SUM || fold == REDUCTION_OR || fold == REDUCTION_XOR;
	bool suits = is_fold(subject) ? starts_at_zero && !has(subject, OBJECT_OF_COMPOUNDS)
	                              : subject->sharing == SHARING_PRIVATE ||
	                                        subject->sharing == SHARING_FIRST_PRIVATE;
	bool is_array =
		!subject->object->spelling && subject->object->type && subject->object->mentions.count;
	return why_no_copy(subject)
	               ?: suits && is_array && !has(subject, OBJECT_USED_WHOLE | OBJECT_UNASSIGNABLE) &&
	                          !is_fortran(subject)
	                  ? NULL
	                  : "it is not an array that a pointer can stand for";
}

static const char *why_no_allocatable(const struct subject *subject)
{
	return why_no_copy(subject)
	               ?: is_fortran(subject) && !subject->object->spelling && subject->object->type &&
	                          !has(subject, OBJECT_NOT_NUMBERS)
	                  ? NULL
	                  : "it is not an array that an allocatable one can stand for";
}

// An ordered region would fold into that copy.
static const char *why_not_shared(const struct subject *subject)
{
	const char *name = subject->variable->name;
	vec_each(other, &subject->choice->loop->variables) {
		size_t length = strlen(other->name ?: "");
		if (length && strncmp(name, other->name, length) == 0 && name[length] &&
		    strchr(".%", name[length]))
			return "it is a part of a variable that each thread copies";
	}
	return NULL;
}

static const char *why_no_blocks(const struct subject *subject)
{
	if (subject->choice->takes_turns || !(subject->facts->texts[TEXT_TRIPS] || is_fortran(subject)))
		return "its loop cannot be cut into blocks";
	vec_each(variable, &subject->choice->loop->variables)
		if (variable->sharing == SHARING_LINEAR)
			return "its loop has a second counter";
	return why_not_shared(subject);
}

static const char *why_no_parts(const struct subject *subject)
{
	if (is_extreme(subject->variable) ? !subject->object->rule : has(subject, OBJECT_NOT_ONLY_FOLDED))
		return "its folds are not all of one known form";
	// Fortran has no infinity to start a block with, so it starts with the loop's first value.
	if (is_fortran(subject) &&
	    (subject->object->rule != EXTREME_IF_ABOVE || has(subject, OBJECT_MAY_NOT_BE)))
		return "it does not fold into a variable by a strict comparison";
	return why_no_local(subject) ?: why_no_blocks(subject);
}

static const char *why_no_order(const struct subject *subject)
{
	const struct edit_setting *setting = subject->choice->loop->edits.setting;
	if (has(subject, OBJECT_PASSED))
		return "a callee adds its terms";
	if (has(subject, OBJECT_MIXED_TERMS))
		return "its terms have different types";
	if (!setting || !is_float_fold(subject->variable))
		return NULL;
	bool may_fuse = setting->may_fuse || (setting->may_hide_fusing && setting->traits & TRAIT_FUSES);
	bool keeps_terms = subject->object->terms.count || subject->object->scatter.folds.count;
	return may_fuse && (has(subject, OBJECT_HAS_PRODUCT) || !keeps_terms)
	               ? "the compiler may fuse a product with the sum, unless the build has "
	                 "-ffp-contract=off"
	               : NULL;
}

static const char *why_no_terms(const struct subject *subject)
{
	if (!why_no_stand_in(subject) && !subject->object->terms.count)
		return "its terms cannot be kept, as those of a macro cannot";
	return why_no_stand_in(subject) ?: why_no_order(subject) ?: why_no_blocks(subject);
}

static const char *why_no_scatter(const struct subject *subject)
{
	if (!subject->object->scatter.folds.count || !subject->object->scatter.most)
		return "its text does not fix how many folds an iteration makes";
	return (subject->choice->reassociates ? NULL : why_no_order(subject)) ?: why_no_blocks(subject);
}

static const char *why_no_tally(const struct subject *subject)
{
	return subject->object->scatter.folds.count && subject->variable->written && !is_fortran(subject)
	               ? why_not_shared(subject)
	               : "its folds are not all plain sums in its own text";
}

// The fields of a struct that is passed on have one window between them.
static const char *why_no_window(const struct subject *subject)
{
	const struct scatter_facts *own = &subject->object->scatter;
	vec_each(other, &subject->facts->objects) {
		size_t common = folds_in_common(own, &other->scatter);
		if (common && (common != own->folds.count || common != other->scatter.folds.count))
			return "its calls fold into different parts of one struct";
	}
	return atomics_beat_window(subject->choice->loop, subject->object) ? "atomics are cheaper"
	                                                                   : why_no_tally(subject);
}

static const char *why_no_log(const struct subject *subject)
{
	return why_no_tally(subject) ?: why_no_order(subject) ?: why_no_blocks(subject);
}

static const char *why_no_turns(const struct subject *subject)
{
	return subject->choice->takes_turns && subject->facts->folding.end &&
	                       !has(subject, OBJECT_OUTSIDE_FOLDING)
	               ? why_no_order(subject) ?: why_not_shared(subject)
	               : "its folds are not a small part of an iteration";
}

static const char *why_no_best(const struct subject *subject)
{
	return why_no_stand_in(subject) ?: why_no_blocks(subject);
}

static const char *why_no_atomics(const struct subject *subject)
{
	return subject->object->atomics.count ? why_not_shared(subject)
	                                      : "its folds are not statements that can be atomic";
}

// They are the smallest edit, so they come first where they cost next to nothing.
static const char *why_no_cheap_atomics(const struct subject *subject)
{
	return atomics_are_cheapest(subject->choice->loop, subject->variable) ? why_no_atomics(subject)
	                                                                      : "copies are cheaper";
}

static const char *why_no_vector(const struct subject *subject)
{
	enum reduction fold = subject->variable->reduction;
	return subject->object->vector &&
	                       (fold == REDUCTION_SUM || fold == REDUCTION_OR || fold == REDUCTION_XOR)
	               ? why_not_shared(subject)
	               : "it is not a vector whose copies can start as zeros";
}

/** The first row of its need whose precondition holds is taken. If none does, the first says why. */
static const struct row {
	enum need need;
	enum handling handling;
	const char *(*why_not)(const struct subject *subject);
} rows[] = {
	{ NEED_LAST_COUNT, HANDLING_COUNTER, always },
	{ NEED_COPY, HANDLING_CLAUSE, why_no_clause },
	{ NEED_COPY, HANDLING_HEAP, why_no_heap },
	{ NEED_COPY, HANDLING_ALLOCATABLE, why_no_allocatable },
	{ NEED_FOLD, HANDLING_CLAUSE, why_no_clause },
	{ NEED_FOLD, HANDLING_ACCUMULATOR, why_no_accumulator },
	{ NEED_FOLD, HANDLING_ATOMIC, why_no_cheap_atomics },
	{ NEED_FOLD, HANDLING_HEAP, why_no_heap },
	{ NEED_FOLD, HANDLING_ALLOCATABLE, why_no_allocatable },
	{ NEED_FOLD, HANDLING_VECTOR, why_no_vector },
	{ NEED_FOLD, HANDLING_PARTS, why_no_parts },
	{ NEED_FOLD, HANDLING_WINDOW, why_no_window },
	{ NEED_FOLD, HANDLING_SCATTER, why_no_scatter },
	{ NEED_FOLD, HANDLING_ATOMIC, why_no_atomics },
	{ NEED_BEST, HANDLING_BEST, why_no_best },
	{ NEED_SERIAL_SUM, HANDLING_TERMS, why_no_terms },
	{ NEED_SERIAL_SUM, HANDLING_SCATTER, why_no_scatter },
	{ NEED_SERIAL_SUM, HANDLING_LOG, why_no_log },
	{ NEED_SERIAL_SUM, HANDLING_IN_TURN, why_no_turns },
	{ NEED_SERIAL_EXTREME, HANDLING_PARTS, why_no_parts },
	{ NEED_SERIAL_EXTREME, HANDLING_IN_TURN, why_no_turns },
};

static enum need need_of(const struct subject *subject)
{
	const struct loop_variable *variable = subject->variable;
	enum extreme_rule rule = subject->object->rule;
	if (strcmp(variable->name, subject->facts->texts[TEXT_COUNTER] ?: "") == 0)
		return NEED_LAST_COUNT;
	if (!is_fold(subject))
		return NEED_COPY;
	if (subject->object->leader)
		return NEED_BEST;
	if (is_float_fold(variable) && !subject->choice->reassociates)
		return NEED_SERIAL_SUM;
	bool skips_nan = rule && rule != EXTREME_UNLESS_BELOW && rule != EXTREME_UNLESS_AT_MOST;
	return variable->is_floating && is_extreme(variable) &&
	                       (!skips_nan || has(subject, OBJECT_ODD_START | OBJECT_ODD_TIES))
	               ? NEED_SERIAL_EXTREME
	               : NEED_FOLD;
}

// A copy that is handed back keeps what no iteration sets, unless there is nothing to keep.
static enum sharing sharing_of(const struct loop_variable *variable, const struct edit_object *object)
{
	bool has_value = object->hazards & OBJECT_HAS_VALUE,
	     is_constant = object->hazards & OBJECT_UNASSIGNABLE;
	switch (variable->sharing) {
	case SHARING_PRIVATE:
		return is_constant ? SHARING_FIRST_PRIVATE : SHARING_PRIVATE;
	case SHARING_FIRST_PRIVATE:
		return has_value || is_constant ? SHARING_FIRST_PRIVATE : SHARING_PRIVATE;
	case SHARING_LAST_PRIVATE:
	case SHARING_FIRST_AND_LAST:
		return has_value ? SHARING_FIRST_AND_LAST : SHARING_LAST_PRIVATE;
	default:
		return variable->sharing;
	}
}

static char *refusal(const struct subject *subject, enum need need, const char *why)
{
	const char *name = subject->object->spelling ?: subject->variable->name;
	if (need == NEED_SERIAL_SUM)
		return ph_format("a reduction clause would round %s differently, and %s", name, why);
	if (need == NEED_SERIAL_EXTREME)
		return ph_format(
			"a reduction clause may give another %s where NaN, infinity or -0 occurs, and %s",
			name, why);
	return ph_format("each thread needs its own %s, but %s", name, why);
}

static char *choose_own_copy(struct variable_choice *choice, const struct loop_variable *variable)
{
	const char *why_not = why_no_own_copy(choice->loop, variable);
	if (why_not)
		return ph_format("each thread needs its own %s, but %s", variable->name, why_not);
	choice->edit->handlings |=
		1U << vec_push(&choice->edit->variables, own_copy(choice->loop, variable))->handling;
	return NULL;
}

static bool wants_own_copy(const struct variable_choice *choice, const struct loop_variable *variable)
{
	const struct written *written = variable->written;
	return written && written->has_copy &&
	       (variable->sharing != SHARING_REDUCTION ||
	        (!written->is_fixed && !why_no_own_copy(choice->loop, variable) &&
	         !atomics_are_cheapest(choice->loop, variable) &&
	         (choice->reassociates || !is_float_fold(variable))));
}

char *choose_handling(struct variable_choice *choice, const struct loop_variable *variable)
{
	if (wants_own_copy(choice, variable))
		return choose_own_copy(choice, variable);
	const struct edit_facts *facts = &choice->loop->edits.facts;
	const struct edit_object *object = edit_object_named(facts, variable->name);
	if (!object)
		return ph_format("its text does not show how it uses %s",
		                 variable->name ?: "a value that it carries");
	if (object->hazards & OBJECT_OF_HEADER)
		return NULL;
	if (variable->written && variable->written->may_hold_other_bits)
		return ph_format("%s may hold other values than its fold gives; fold into a local one that "
		                 "starts at 0 or 1",
		                 variable->name);
	struct subject subject = { choice, facts, variable, object, sharing_of(variable, object) };
	enum need need = need_of(&subject);
	const char *first = NULL;
	for (const struct row *row = rows; row < rows + ARRAY_LENGTH(rows); row++) {
		const char *why_not = row->need == need ? row->why_not(&subject) : NULL;
		first = first ?: why_not;
		if (row->need != need || why_not)
			continue;
		choice->stack_bytes += row->handling == HANDLING_CLAUSE ? object->size : 0;
		choice->edit->handlings |= 1U << row->handling;
		vec_push(&choice->edit->variables,
		         (struct handled){ row->handling,
		                           need == NEED_LAST_COUNT ? variable->sharing : subject.sharing,
		                           variable, object, NULL });
		return NULL;
	}
	return refusal(&subject, need, first);
}

char *handling_words(const struct handled *handled)
{
	static const char *const words[HANDLINGS] = {
		[HANDLING_ACCUMULATOR] = "a local accumulator for",
		[HANDLING_HEAP] = "copies on the heap of",
		[HANDLING_ALLOCATABLE] = "copies on the heap of",
		[HANDLING_PARTS] = "blocks that are folded in order into",
		[HANDLING_TERMS] = "terms that are folded in order into",
		[HANDLING_SCATTER] = "terms that are folded in order into",
		[HANDLING_LOG] = "terms that are folded in order into",
		[HANDLING_WINDOW] = "merged sums for",
		[HANDLING_IN_TURN] = "an ordered region for",
		[HANDLING_ATOMIC] = "atomic folds into",
		[HANDLING_VECTOR] = "merged copies of",
		[HANDLING_BEST] = "a best in each block for",
		[HANDLING_ALIAS] = "a reference to",
	};
	const struct edit_object *object = handled->object;
	return words[handled->handling]
	               ? ph_format("%s %s", words[handled->handling], object->spelling ?: object->name)
	               : NULL;
}

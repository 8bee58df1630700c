// The handlings of storage that no plain clause can copy.
#include <math.h>

#include "analysis/verdicts/preconditions.h"

// An atomic fold whose cache line another core had last, and a byte that is cleared and merged.
static const double ATOMIC_CYCLES = 60, MERGED_BYTE_CYCLES = 0.5, SLIGHT_SHARE = 0.05;
static const double LEAST_WINDOW_CYCLES = 5000; // to set one up and merge it

static const struct copy_facts *copy_of(const struct loop_finding *loop, const struct loop_variable *variable)
{
	const struct copy_facts *found = NULL;
	vec_each(copy, &loop->edits.facts.copies)
		if (strcmp(copy->name, variable->written->variable) == 0) {
			if (found) // a callee's static has the same name
				return NULL;
			found = copy;
		}
	return found;
}

// A copy takes all of the variable, or all that it points to.
static bool is_partly_shared(const struct loop_finding *loop, const struct loop_variable *variable)
{
	enum remedy remedy = variable->sharing == SHARING_REDUCTION ? REMEDY_REDUCTION : REMEDY_PRIVATE;
	vec_each(row, &loop->storage)
		if (row->written && row->written->variable == variable->written->variable &&
		    row->resolution.remedy != remedy)
			return true;
	return false;
}

// Behind a pointer, the run's dependences go to rows by their lines, so the scratch may have taken another's.
static bool may_hide_dependence(const struct loop_finding *loop, const struct written *scratch)
{
	vec_each(row, &loop->storage)
		if (!scratch->is_declared && row->written &&
		    row->written->write_lines & scratch->write_lines && !row->written->is_declared &&
		    row->resolution.remedy == REMEDY_SHARED && row->written->role != ROLE_DISJOINT)
			return true;
	return false;
}

static const char *why_no_copy(const struct loop_finding *loop, const struct loop_variable *variable)
{
	const struct copy_facts *copy = copy_of(loop, variable);
	if (!copy || !(copy->flags & COPY_IS_FOLDED) != (variable->sharing != SHARING_REDUCTION))
		return "no clause can name it";
	if (is_partly_shared(loop, variable))
		return "a part of it must be shared";
	return may_hide_dependence(loop, variable->written)
	               ? "one line writes both it and memory that must be shared"
	               : NULL;
}

const char *why_no_own_copy(const struct loop_finding *loop, const struct loop_variable *variable)
{
	return variable->written && variable->written->has_copy ? why_no_copy(loop, variable)
	                                                        : "no clause can name it";
}

struct handled own_copy(const struct loop_finding *loop, const struct loop_variable *variable)
{
	static const enum handling handlings[COPY_FORMS] = { [COPY_BLOCK] = HANDLING_BLOCK,
		                                             [COPY_VARIABLE] = HANDLING_STATIC,
		                                             [COPY_CONTAINER] = HANDLING_CLAUSE };
	static const struct edit_object none = { .name = "" };
	const struct copy_facts *copy = copy_of(loop, variable);
	enum sharing sharing = copy->flags & COPY_IS_FOLDED ? SHARING_REDUCTION
	                       : copy->flags & COPY_IS_KEPT ? SHARING_FIRST_AND_LAST
	                                                    : SHARING_FIRST_PRIVATE;
	return (struct handled){ handlings[copy->form], sharing, variable, &none, copy };
}

static bool has_own_copy_of(const struct edit *edit, const char *name, size_t length)
{
	vec_each(handled, &edit->variables)
		if (handled->copy && strlen(handled->copy->name) == length &&
		    strncmp(handled->copy->name, name, length) == 0)
			return true;
	return false;
}

// In TEXT_STATICS, each member of a block is followed by the block's name.
bool shares_part_of_block(const struct loop_finding *loop, const struct edit *edit)
{
	const char *statics = loop->edits.facts.texts[TEXT_STATICS] ?: "";
	vec_each(handled, &edit->variables) {
		const char *block = handled->copy ? handled->copy->home : NULL;
		for (const char *at = statics; block && *block == '/' && (at = strstr(at, block)); at++) {
			const char *end = at - (at > statics), *name = end;
			while (name > statics && name[-1] != ' ')
				name--;
			if (!has_own_copy_of(edit, name, end - name))
				return true;
		}
	}
	return false;
}

static bool is_own_copy(const struct handled *handled)
{
	return handled->copy && handled->handling != HANDLING_CLAUSE;
}

char *own_copy_names(const struct edit *edit)
{
	size_t left = 0;
	char *names = NULL;
	vec_each(handled, &edit->variables)
		left += is_own_copy(handled);
	vec_each(handled, &edit->variables) {
		if (!is_own_copy(handled))
			continue;
		left--;
		char *more = ph_format("%s%s%s", names ?: "",
		                       !names ? ""
		                       : left ? ", "
		                              : " and ",
		                       handled->copy->name);
		free(names);
		names = more;
	}
	return names;
}

bool edit_needs_region(const struct edit *edit)
{
	vec_each(handled, &edit->variables)
		if (handled->handling == HANDLING_STATIC && handled->copy->flags & COPY_IS_KEPT)
			return true;
	return edit_handles(edit, HANDLING_HEAP) || edit_handles(edit, HANDLING_VECTOR) ||
	       edit_handles(edit, HANDLING_BLOCK) || edit_handles(edit, HANDLING_WINDOW) ||
	       edit_handles(edit, HANDLING_LOG);
}

// Takes over `clauses`.
static char *with_clause(char *clauses, const struct edit *edit, const char *clause, uint32_t sharing)
{
	const char *lead = clause;
	vec_each(handled, &edit->variables) {
		const struct copy_facts *copy = handled->copy;
		if (!is_own_copy(handled) || (copy->flags & COPY_IS_THREAD_PRIVATE) != sharing ||
		    (copy->form == COPY_VARIABLE && !copy_starts_filled(copy)))
			continue;
		char *more = ph_format("%.*s%s%s)", (int)strlen(clauses) - (lead != clause), clauses, lead,
		                       copy->name);
		free(clauses);
		clauses = more;
		lead = ", ";
	}
	return clauses;
}

char *own_copy_clauses(const struct edit *edit)
{
	return with_clause(with_clause(ph_strdup(""), edit, " firstprivate(", 0), edit, " copyin(",
	                   COPY_IS_THREAD_PRIVATE);
}

// The run does not count folds, so all its writes are taken for such.
static double cycles_of_atomics(const struct loop_finding *loop, const struct edit_object *object)
{
	const struct loop_record *about = &loop->about;
	return ATOMIC_CYCLES * fmax((double)about->bytes_written / sizeof(int),
	                            (double)about->iterations * (double)object->atomics.count);
}

bool atomics_are_cheapest(const struct loop_finding *loop, const struct loop_variable *variable)
{
	const struct edit_object *object = edit_object_named(&loop->edits.facts, variable->name);
	if (!object || !object->atomics.count || !variable->written)
		return false;
	const struct copy_facts *copy = copy_of(loop, variable);
	double merging = MERGED_BYTE_CYCLES * (double)loop->about.entries *
	                 (double)(copy ? copy->bytes : variable->written->size);
	return cycles_of_atomics(loop, object) < fmax(merging, SLIGHT_SHARE * (double)loop->about.cost);
}

bool atomics_beat_window(const struct loop_finding *loop, const struct edit_object *object)
{
	return object->atomics.count && !(object->hazards & OBJECT_PASSED) &&
	       cycles_of_atomics(loop, object) < LEAST_WINDOW_CYCLES * (double)loop->about.entries;
}

// A window is merged while the loop runs, so an atomic fold must not reach its numbers by another name.
char *keep_windows_from_atomics(struct edit *edit)
{
	if (!edit_handles(edit, HANDLING_ATOMIC))
		return NULL;
	edit->handlings &= ~(1U << HANDLING_WINDOW);
	vec_each(handled, &edit->variables) {
		if (handled->handling == HANDLING_WINDOW && handled->variable->written->alias) {
			if (!handled->object->atomics.count || handled->object->hazards & OBJECT_PASSED)
				return ph_format("its folds into %s cannot be atomic, as its others must be",
				                 handled->object->name);
			handled->handling = HANDLING_ATOMIC;
		}
		edit->handlings |= 1U << handled->handling;
	}
	return NULL;
}

double atomic_cycles(const struct loop_finding *loop, const struct edit *edit)
{
	double cycles = 0;
	vec_each(handled, &edit->variables)
		if (handled->handling == HANDLING_ATOMIC)
			cycles = fmax(cycles, cycles_of_atomics(loop, handled->object));
	return cycles;
}

double copied_bytes(const struct loop_finding *loop, const struct edit *edit)
{
	// Where the text does not fix a size, what an iteration writes stands for it.
	double bytes = 0,
	       guess = (double)loop->about.bytes_written / (double)ph_max(loop->about.iterations, 1);
	vec_each(handled, &edit->variables)
		if (handled->copy &&
		    (copy_starts_filled(handled->copy) || handled->copy->form == COPY_CONTAINER))
			bytes += handled->copy->bytes ? (double)handled->copy->bytes : guess;
		else if (handled->object->hazards & OBJECT_COMPOUND && handled->sharing != SHARING_PRIVATE &&
		         handled->sharing != SHARING_REDUCTION)
			bytes += handled->object->size ? (double)handled->object->size : guess;
	return bytes;
}

// Which of the dependences that were seen do not block a loop: those of counters, reductions and scratch
// variables, and those that only the machine code has.
#include "analysis/verdicts/verdict.h"

/** What all the dependences on one piece of memory have in common. */
struct evidence {
	const struct carried_record *first;
	const struct written *written; // or NULL
	bool needs_old_values;         // there is a flow, or what was there before the loop is read
	bool is_read;
	bool all_fold, all_step, all_across_parts, all_in_text;
	bool all_by_header; // is written only on the loop's first line
	bool is_in_callee;
};

static bool is_in_text(const struct loop_record *about, const struct source_place *place)
{
	return place->file == about->place.file && place->line >= about->place.line &&
	       place->line <= about->last_line;
}

static const struct source_place *writer_of(const struct carried_record *carried)
{
	return carried->kind == DEPENDENCE_ANTI ? &carried->sink : &carried->source;
}

static bool is_about_same(const struct carried_record *a, const struct carried_record *b)
{
	return a->object == b->object && a->medium == b->medium;
}

/** Memory behind a pointer has its owner's name, so it may be known only by the line that writes it. */
static const struct written *written_on_line(const struct trial *trial, const struct carried_record *carried)
{
	const struct source_place *writer = writer_of(carried);
	const struct written *found = NULL;
	if (!trial->source || !is_in_text(&trial->loop->about, writer))
		return NULL;
	vec_each(written, &trial->source->written) {
		// A loop on one line has its iterator there too.
		bool is_innocent = written->role == ROLE_DISJOINT && !trial->source->may_alias &&
		                   !(carried->flags & CARRIED_ACROSS_PARTS);
		if (written->form != WRITTEN_INDIRECT || written->write_line != writer->line || is_innocent)
			continue;
		if (found)
			return NULL;
		found = written;
	}
	return found;
}

static struct evidence gather(const struct trial *trial, const struct carried_record *first,
                              const struct carried_record *end)
{
	const struct loop_record *about = &trial->loop->about;
	struct evidence evidence = { first,
		                     written_named(trial, first->object) ?: written_on_line(trial, first),
		                     .all_fold = true,
		                     .all_step = true,
		                     .all_across_parts = true,
		                     .all_in_text = true,
		                     .all_by_header = true };
	for (const struct carried_record *carried = first; carried < end; carried++) {

		evidence.needs_old_values |=
			carried->kind == DEPENDENCE_FLOW || carried->flags & CARRIED_EXPOSED;
		evidence.is_read |= carried->kind != DEPENDENCE_OUTPUT;
		evidence.all_fold &= carried->reduction && carried->reduction == first->reduction;
		evidence.all_step &= (carried->flags & CARRIED_STEP) != 0;
		evidence.all_across_parts &= (carried->flags & CARRIED_ACROSS_PARTS) != 0;
		evidence.all_in_text &= (!carried->source.line || is_in_text(about, &carried->source)) &&
		                        is_in_text(about, &carried->sink);
		evidence.all_by_header &= writer_of(carried)->line == about->place.line;
		evidence.is_in_callee |= (carried->flags & CARRIED_IN_CALLEE) != 0;
	}
	return evidence;
}

static bool begins_with(const char *name, const char *prefix)
{
	return name && strncmp(name, prefix, strlen(prefix)) == 0;
}

/** Of a range-for or an algorithm. Only copy_if moves one by a varying amount. */
static bool is_hidden_iterator(const struct loop_record *about, const char *name)
{
	if (about->via)
		return begins_with(name, "__first") ||
		       (begins_with(name, "__result") && strcmp(about->via, "std::copy_if") != 0);
	return begins_with(name, "__for_") || begins_with(name, "__begin");
}

/** A clause gives a copy only to the loop's own text. */
static bool callee_would_miss_copy(const struct evidence *evidence)
{
	return evidence->first->medium == MEDIUM_STATIC && evidence->is_in_callee && !evidence->all_in_text;
}

/** The source does not list an iterator that the loop's header declares. */
static bool is_declared_counter(const struct trial *trial, const struct evidence *evidence)
{
	return trial->source && trial->source->is_counted && evidence->first->medium == MEDIUM_STACK &&
	       evidence->first->object && evidence->all_by_header && !trial->source->hides_writes &&
	       !trial->source->may_alias;
}

static bool excuse_counter(struct trial *trial, const struct evidence *evidence)
{
	const struct written *written = evidence->written;
	if (is_hidden_iterator(&trial->loop->about, evidence->first->object))
		return !trial->source || trial->source->is_counted;
	// What an iterator points to has its name.
	if (written && written->form == WRITTEN_INDIRECT && written->role == ROLE_DISJOINT)
		return is_declared_counter(trial, evidence);
	if (!written)
		return is_declared_counter(trial, evidence) ||
		       (!trial->source && evidence->all_step && evidence->first->medium <= MEDIUM_STATIC &&
		        !evidence->all_fold);
	if ((written->role != ROLE_COUNTER && written->role != ROLE_LINEAR) ||
	    !(evidence->all_step || evidence->all_in_text))
		return false;
	if (callee_would_miss_copy(evidence))
		trial_obstruct(trial, "a function that it calls uses %s, and would not see a thread's copy",
		               written->name);
	return true;
}

static bool excuse_reduction(struct trial *trial, const struct evidence *evidence)
{
	const struct written *written = evidence->written;
	// The text knows forms that the machine code hides, such as a call of std::max.
	bool is_written_so =
		written && written->reduction && evidence->all_in_text && !trial->source->may_alias;
	if ((!evidence->all_fold && !is_written_so) ||
	    (evidence->all_across_parts && !(written && written->reduction)))
		return false;
	if (written && written->reduction && !callee_would_miss_copy(evidence)) {
		share_reduction(trial, written);
		return true;
	}
	trial_share(trial, (struct loop_variable){ evidence->first->object, SHARING_REDUCTION,
	                                           .reduction = evidence->first->reduction });
	trial_obstruct(trial, "no clause can name %s where line %u folds into it; give each thread its own",
	               evidence->first->object ?: "the memory", evidence->first->sink.line);
	return true;
}

static bool excuse_scratch(struct trial *trial, const struct evidence *evidence)
{
	const struct written *written = evidence->written;
	const struct carried_record *first = evidence->first;
	if (evidence->needs_old_values || first->medium > MEDIUM_STATIC)
		return false;
	if (!trial->source) {
		if (evidence->is_read)
			trial_doubt(trial,
			            "each iteration sets %s before it reads it, but only the source can tell "
			            "whether each may have its own",
			            first->object ?: "a variable");
		return evidence->is_read;
	}
	if (!written) // declared in the body, on the line of the loop itself
		return first->medium == MEDIUM_STACK && !trial->source->hides_writes &&
		       !trial->source->may_alias &&
		       (evidence->all_in_text || source_proves_independence(trial));
	return !callee_would_miss_copy(evidence) &&
	       (evidence->is_read || written->read_line || written->form == WRITTEN_SCALAR) &&
	       privatise(trial, written);
}

static bool excuse_parts(struct trial *trial, const struct evidence *evidence)
{
	const struct written *written = evidence->written;
	if (!evidence->all_across_parts)
		return false;
	if (!(written && written->role == ROLE_DISJOINT && !trial->source->may_alias &&
	      evidence->all_in_text))
		trial_doubt(trial,
		            "the compiler split it, and lines %u and %u use the same part of %s; a build "
		            "with -O1 or -O0 gives a sharper answer",
		            evidence->first->source.line, evidence->first->sink.line,
		            evidence->first->object ?: "memory");
	return true;
}

static bool excuse_memory(struct trial *trial, const struct carried_record *first,
                          const struct carried_record *end)
{
	struct evidence evidence = gather(trial, first, end);
	return first->medium < MEDIUM_LIBRARY &&
	       (excuse_counter(trial, &evidence) || excuse_reduction(trial, &evidence) ||
	        excuse_scratch(trial, &evidence) || excuse_parts(trial, &evidence));
}

static const struct written *source_carries(const struct loop_source *source)
{
	vec_each(written, &source->written)
		if (written->role == ROLE_CARRIED || written->role == ROLE_SOMETIMES_SET)
			return written;
	return NULL;
}

static bool may_pass_on(const struct written *written)
{
	return written->role > ROLE_DISJOINT && written->read_line && !written->reduction;
}

/** Something that the loop reads and writes, and that may have stayed in registers throughout. */
static const struct written *source_may_carry(const struct loop_source *source)
{
	const struct written *found = NULL;
	vec_each(written, &source->written)
		if (may_pass_on(written) &&
		    (written->role == ROLE_REUSED || (written->size && written->size <= REGISTER_BYTES)) &&
		    (!found || written->form < found->form))
			found = written;
	return found;
}

/** The compiler may know that two names are one array, and pass an element on in a register. */
static const struct written *aliased_elements(const struct loop_source *source)
{
	vec_each(written, &source->written)
		if (source->may_alias && written->role == ROLE_DISJOINT && written->is_reachable)
			return written;
	return NULL;
}

/** True if no element that the loop writes can be read by a later iteration. */
static bool stores_go_nowhere(const struct loop_source *source)
{
	vec_each(written, &source->written)
		if (may_pass_on(written))
			return false;
	return !source->hides_writes;
}

/** True if the source has nothing that the register could stand for, other than what a clause covers. */
static bool is_compilers_own(const struct trial *trial, const struct carried_record *carried)
{
	const struct written *written = written_named(trial, carried->object);
	const struct loop_source *source = trial->source;
	if (written && (written->role == ROLE_COUNTER || written->role == ROLE_LINEAR ||
	                written->role == ROLE_REDUCTION))
		return true;
	if (written && written->role >= ROLE_REUSED && written->form != WRITTEN_INDIRECT &&
	    !(carried->flags & CARRIED_RELOADED))
		return false; // an inlined callee changes it
	if (carried->flags & CARRIED_STORED && !stores_go_nowhere(source))
		return false;
	if (written && written->role == ROLE_PRIVATE)
		return true;
	return source->is_counted && !source_carries(source) &&
	       (!source->hides_writes || carried->flags & (CARRIED_DOUBTFUL | CARRIED_RELOADED));
}

static bool source_folds(const struct loop_source *source, enum reduction reduction)
{
	vec_each(written, &source->written)
		if (written->reduction == reduction || (written->reduction && reduction >= REDUCTION_AND))
			return true;
	return false;
}

/** The text cannot call `a[i] += a[k]` a fold, but the run can show that the two never meet. */
static const struct written *only_reused(const struct loop_source *source)
{
	const struct written *found = NULL;
	vec_each(written, &source->written) {
		if (written->role == ROLE_REUSED && found)
			return NULL;
		found = written->role == ROLE_REUSED ? written : found;
	}
	return found;
}

static bool excuse_folded_register(struct trial *trial, const struct carried_record *carried)
{
	const struct written *reused = trial->source && !carried->object ? only_reused(trial->source) : NULL;
	const char *name = reused ? reused->name : carried->object;
	trial->folds_in_register = true;
	if (trial->source && (source_folds(trial->source, carried->reduction) ||
	                      (!reused && is_compilers_own(trial, carried))))
		return true; // the review of the source names it
	if (carried->flags & CARRIED_DOUBTFUL)
		trial_doubt(trial, "a library call may use the running value of %s",
		            carried->object ?: "a register");
	trial_share(trial,
	            (struct loop_variable){ name, SHARING_REDUCTION, .reduction = carried->reduction });
	trial_obstruct(trial, "line %u folds into %s in a form that no clause matches", carried->source.line,
	               name ?: "a value");
	return true;
}

static bool excuse_register(struct trial *trial, struct carried_record *carried)
{
	if (carried->reduction)
		return excuse_folded_register(trial, carried);
	const struct written *named = trial->source ? source_carries(trial->source) : NULL;
	bool is_weak =
		carried->flags & CARRIED_DOUBTFUL || (carried->flags & CARRIED_RELOADED && !carried->object);
	if (trial->source && is_compilers_own(trial, carried)) {
		const struct written *suspect = source_may_carry(trial->source);
		suspect = suspect ?: carried->flags & CARRIED_STORED ? aliased_elements(trial->source) : NULL;
		if (!suspect || written_named(trial, carried->object) ||
		    carried->flags & (CARRIED_DOUBTFUL | CARRIED_RELOADED))
			return true;
		carried->object = suspect->name;
		is_weak = suspect->form != WRITTEN_SCALAR;
	}
	if (named && !carried->object)
		carried->object = named->name;
	if (!(carried->flags & CARRIED_NEVER_RAN) && (!is_weak || named))
		return false;
	trial_doubt(trial,
	            "%s may pass from one iteration to the next (line %u), though the run does not show it",
	            carried->object ?: "a value in a register", carried->sink.line);
	return true;
}

static int by_holder(const void *left, const void *right)
{
	const struct carried_record *a = left, *b = right;
	if (a->medium != b->medium)
		return (int)a->medium - (int)b->medium;
	return strcmp(a->object ?: "", b->object ?: "") ?: (int)a->kind - (int)b->kind ?: (a->sink.line > b->sink.line) - (a->sink.line < b->sink.line);
}

void excuse_dependences(struct trial *trial)
{
	struct loop_finding *loop = trial->loop;
	struct carried_record *all = loop->dependences.items;
	size_t kept = 0;
	vec_sort(&loop->dependences, by_holder);
	for (size_t first = 0, end; first < loop->dependences.count; first = end) {
		bool is_register = all[first].medium == MEDIUM_REGISTER;
		for (end = first + 1;
		     !is_register && end < loop->dependences.count && is_about_same(&all[first], &all[end]);)
			end++;
		if (is_register ? excuse_register(trial, &all[first])
		                : excuse_memory(trial, &all[first], &all[end]))
			continue;
		memmove(&all[kept], &all[first], (end - first) * sizeof(*all));
		kept += end - first;
	}
	loop->dependences.count = kept;
}

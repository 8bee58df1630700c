// Goes through what the loop's text writes. Each such thing needs a clause, or a reason why it needs none:
// the optimiser may have left no trace of it in the run.
#include "analysis/verdicts/verdict.h"

enum { SMALL_COPY = 4096 };

const struct written *written_named(const struct trial *trial, const char *object)
{
	const char *colons = object ? strrchr(object, ':') : NULL;
	if (!object || !trial->source)
		return NULL;
	vec_each(written, &trial->source->written) {
		size_t length = strlen(written->name);
		for (const char *name = object; name; name = colons && name == object ? colons + 1 : NULL)
			if (strncmp(name, written->name, length) == 0 &&
			    (!name[length] || name[length] == '.'))
				return written;
	}
	return NULL;
}

static bool is_harmless(const struct written *written)
{
	return written->role == ROLE_DISJOINT || written->role == ROLE_REDUCTION ||
	       (written->role <= ROLE_PRIVATE && written->form != WRITTEN_INDIRECT);
}

bool source_proves_independence(const struct trial *trial)
{
	if (!trial->source || trial->source->hides_writes)
		return false;
	vec_each(written, &trial->source->written)
		if (!is_harmless(written))
			return false;
	return true;
}

static void share(struct trial *trial, const struct written *written, enum sharing sharing)
{
	const char *name = sharing == SHARING_REDUCTION ? written->name : written->variable ?: written->name;
	trial_share(trial, (struct loop_variable){ name, sharing, written->reduction, written->step,
	                                           written->is_floating, written });
	if (written->is_bypassed || written->may_hold_other_bits || name != written->name)
		trial_obstruct(trial, "a callee or a pointer may use %s, and would miss a thread's copy",
		               written->name);
}

bool privatise(struct trial *trial, const struct written *written)
{
	bool is_set_first = written->role == ROLE_PRIVATE;
	// The last iteration's copy must hold all that the loop would have left.
	bool ends_whole = is_set_first || (written->role == ROLE_REUSED && !written->is_conditional);
	if (written->form == WRITTEN_INDIRECT || (written->is_bypassed && !written->read_line) ||
	    (written->read_later && !ends_whole))
		return false;
	if (written->read_later) // it keeps its value if there is no iteration
		share(trial, written, SHARING_FIRST_AND_LAST);
	else
		share(trial, written,
		      is_set_first && written->form == WRITTEN_SCALAR ? SHARING_PRIVATE
		                                                      : SHARING_FIRST_PRIVATE);
	return true;
}

void share_reduction(struct trial *trial, const struct written *written)
{
	share(trial, written, SHARING_REDUCTION);
}

static void review_unseen(struct trial *trial, const struct written *written)
{
	const struct loop_record *about = &trial->loop->about;
	if (written->role != ROLE_SHIFTED)
		trial_doubt(trial,
		            "iterations share %s (line %u), though the compiler left no trace of that; a "
		            "build with -O0 gives a sharper answer",
		            written->name, written->write_line);
	else if (about->longest > written->distance || about->doubts & DOUBT_NO_MACHINE_LOOP)
		trial_doubt(trial,
		            "the subscripts of %s (line %u) show a dependence that the compiler removed; a "
		            "build with -O0 gives a sharper answer",
		            written->name, written->write_line);
}

static bool was_moved(const struct trial *trial, const struct written *written)
{
	const struct loop_record *about = &trial->loop->about;
	return about->doubts & DOUBT_MOVED_STORE || about->unstored_lines & written->write_lines;
}

static bool may_go_unseen(const struct trial *trial, const struct written *written)
{
	return was_moved(trial, written) ||
	       trial->loop->about.doubts & (DOUBT_NO_MACHINE_LOOP | DOUBT_REORDERED | DOUBT_MERGED_STORES |
	                                    DOUBT_UNREAD_CODE | DOUBT_LOST_ACCESSES);
}

/** The compiler may know that two accesses meet, as after inlining `copy(a + 1, a)`, and drop one. */
static void review_overlap(struct trial *trial, const struct written *written)
{
	const struct loop_record *about = &trial->loop->about;
	if ((written->read_line && about->doubts & DOUBT_NO_LOADS) || about->doubts & DOUBT_MOVED_STORE)
		trial_doubt(trial,
		            "%s (line %u) may overlap what else it uses, and the compiler removed some "
		            "accesses; a build with -O0 gives a sharper answer",
		            written->name, written->write_line);
}

/** An inlined callee may use it as scratch, in registers. With no flow, a copy does no harm. */
static void review_obscure(struct trial *trial, const struct written *written)
{
	// With no call left, what was done with its address is not to be seen.
	if (written->form == WRITTEN_SCALAR && written->read_line && trial->source->hides_writes &&
	    trial->loop->about.doubts & DOUBT_NO_CALLS)
		review_unseen(trial, written);
	else if (written->form != WRITTEN_INDIRECT && !written->read_later && !written->is_reachable &&
	         written->size && written->size <= SMALL_COPY)
		privatise(trial, written);
	else if (written->form == WRITTEN_SCALAR)
		trial_obstruct(trial, "a call on line %u may change %s, so no clause is sure to be right",
		               written->write_line, written->name);
	else if (was_moved(trial, written))
		trial_doubt(
			trial,
			"the compiler moved a store to %s out of it; a build with -O0 gives a sharper answer",
			written->name);
	else
		review_overlap(trial, written);
}

static void review(struct trial *trial, const struct written *written)
{
	switch (written->role) {
	case ROLE_COUNTER:
		if (written->read_later)
			share(trial, written, SHARING_LAST_PRIVATE);
		break;
	case ROLE_LINEAR:
		share(trial, written, SHARING_LINEAR);
		break;
	case ROLE_REDUCTION:
		// The compiler may know that another name reads it, and make a counter of it.
		if ((written->form == WRITTEN_SCALAR || written->element) && written->is_reachable &&
		    trial->source->may_alias && !trial->folds_in_register)
			review_unseen(trial, written);
		// Elements need no clause if the run shows that no two iterations meet in one.
		if (written->form == WRITTEN_SCALAR || written->element || may_go_unseen(trial, written))
			share_reduction(trial, written);
		break;
	case ROLE_PRIVATE:
	case ROLE_REUSED:
		if (written->reduction)
			share_reduction(trial, written);
		else if ((written->form != WRITTEN_SCALAR && !written->read_line) ||
		         !privatise(trial, written))
			review_unseen(trial, written);
		break;
	case ROLE_DISJOINT:
		if (written->is_reachable && trial->source->may_alias)
			review_overlap(trial, written);
		break;
	case ROLE_OBSCURE:
		review_obscure(trial, written);
		break;
	default:
		review_unseen(trial, written);
	}
}

static bool is_shared_out(const struct trial *trial, const struct written *written)
{
	vec_each(variable, &trial->loop->variables)
		if (variable->name == written->name)
			return true;
	return false;
}

void review_source(struct trial *trial)
{
	vec_each(written, &trial->source->written)
		if (written->role == ROLE_CARRIED || !is_shared_out(trial, written))
			review(trial, written);
}

void review_algorithm(struct trial *trial)
{
	const struct loop_finding *loop = trial->loop;
	if (loop->source)
		vec_each(written, &loop->source->written)
			review_unseen(trial, written);
	if (loop->about.doubts & DOUBT_NO_LOADS && strcmp(loop->about.via, "std::transform") == 0)
		trial_doubt(trial, "its input may overlap its output, since the compiler removed the reads; "
		                   "a build with -O0 gives a sharper answer");
}

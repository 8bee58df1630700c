// What each row's resolution means for the loop: a clause, an assumption, a doubt or a dependence to blame.
#include "analysis/verdicts/verdict.h"

enum { MOST_ASSUMPTIONS = 4 };

// The fields of a struct have one clause between them.
static void share(struct trial *trial, const struct storage_row *row, enum sharing sharing)
{
	const struct written *written = row->written;
	struct loop_variable variable = { .name = row->name,
		                          .sharing = sharing,
		                          .reduction = row->reduction };
	if (written && (sharing != SHARING_REDUCTION || written->reduction))
		variable = (struct loop_variable){ sharing == SHARING_REDUCTION ? written->name
			                                                        : written->variable,
			                           sharing,
			                           written->reduction,
			                           written->step,
			                           written->is_floating,
			                           written };
	if (written && written->is_bypassed && !(written->has_copy && sharing <= SHARING_FIRST_AND_LAST) &&
	    !written->takes_atomics)
		trial_obstruct(trial, "a callee or a pointer may use %s, and would miss a thread's copy",
		               written->name);
	vec_each(known, &trial->loop->variables)
		if (known->name == variable.name && known->reduction == variable.reduction) {
			known->sharing = ph_max(known->sharing, sharing);
			return;
		}
	vec_push(&trial->loop->variables, variable);
}

static void privatise(struct trial *trial, const struct storage_row *row)
{
	const struct written *written = row->written;
	bool is_plain = row->text == TEXT_PRIVATE && written->form == WRITTEN_SCALAR;
	// One that is read later keeps its value if there is no iteration.
	share(trial, row,
	      written->read_later ? SHARING_FIRST_AND_LAST
	      : is_plain          ? SHARING_PRIVATE
	                          : SHARING_FIRST_PRIVATE);
	vec_each(other, &trial->loop->storage)
		if (other->written && other->written->is_declared &&
		    other->written->variable == written->variable &&
		    other->resolution.remedy == REMEDY_SHARED)
			trial_obstruct(trial,
			               "each thread needs its own %s, but must share %s; make the first a "
			               "variable of its own",
			               row->name, other->name);
}

static void reduce(struct trial *trial, const struct storage_row *row)
{
	const struct written *written = row->written;
	share(trial, row, SHARING_REDUCTION);
	if (!written || !written->reduction)
		trial_obstruct(
			trial,
			"line %u folds into %s in a form that no clause matches; give each thread its own",
			row->line, row->name ?: "memory");
	vec_each(other, &trial->loop->storage)
		if (other != row && other->written && other->name == row->name)
			trial_obstruct(trial, "it folds through %s, which it also moves", row->name);
}

static void doubt_site(struct trial *trial, const struct storage_row *row, const char *title)
{
	const struct text_site *site = row->untaken ?: row->site;
	bool is_here = strcmp(site->file, basename(trial->loop->about.place.file ?: "")) == 0;
	char *place =
		ph_format("%s%s%u", is_here ? "line " : site->file, is_here ? "" : ":", site->first_line);
	if (row->untaken)
		trial_doubt(trial,
		            "%s can reach %s, which %s %s but did not run with this input; trace one that "
		            "takes it",
		            title, place, site->kind == SITE_STORE ? "writes" : "calls",
		            site->kind == SITE_STORE ? "static data" : site->callee);
	else if (row->run == RUN_NEVER_RAN)
		trial_doubt(trial, "%s %s %s, but did not run with this input; trace one that takes it",
		            place, row->written ? "writes" : "calls", row->name ? title : "a function");
	else if (site->wraps && !site->fits_if)
		trial_doubt(trial,
		            "the subscript of %s on %s is a remainder, so iterations may meet there with "
		            "other input",
		            title, place);
	else if (row->written)
		trial_doubt(trial, "the compiler left no store to %s on %s to watch%s", title, place,
		            trial_advice(trial));
	else
		trial_doubt(trial,
		            "%s on %s may keep state in registers, and its text could not be followed%s",
		            row->name ? title : "a call", place, trial_advice(trial));
	free(place);
}

static void doubt_text(struct trial *trial, const struct storage_row *row)
{
	const struct written *written = row->written;
	if (row->run == RUN_FOLD)
		trial_doubt(trial, "this run only folded into %s, but line %u may use it in another way",
		            row->name, written->read_line ?: row->line);
	else if (written->distance)
		trial_doubt(trial,
		            "the subscripts of %s (line %u) show a dependence at distance %llu, which this "
		            "run did not meet",
		            row->name, row->line, (unsigned long long)written->distance);
	else if (written->is_conditional)
		trial_doubt(trial,
		            "iterations share %s (line %u) if more than one writes it, though this run does "
		            "not show that",
		            row->name, row->line);
	else
		trial_doubt(trial,
		            "iterations share %s (line %u), though the compiler left no trace of that%s",
		            row->name, row->line, trial_advice(trial));
}

static void doubt(struct trial *trial, const struct storage_row *row)
{
	char *title = storage_title(row);
	if (row->run == RUN_SUSPECT && row->shared_line)
		trial_doubt(trial, "iterations meet in something that line %u writes, and that may be %s",
		            row->shared_line, row->name);
	else if (row->run == RUN_SUSPECT)
		trial_doubt(trial,
		            "%s may pass from one iteration to the next (line %u), though the run does not "
		            "show it%s",
		            row->name ?: "something in a register", row->line, trial_advice(trial));
	else if (row->written && row->run != RUN_NEVER_RAN &&
	         (row->text == TEXT_CARRIED || row->text == TEXT_ALIASED_FOLD))
		doubt_text(trial, row);
	else if (row->text == TEXT_APART && row->run != RUN_NEVER_RAN)
		trial_doubt(trial,
		            "%s (line %u) may overlap what else it uses, and the compiler removed some "
		            "accesses%s",
		            title, row->line, trial_advice(trial));
	else if (!trial->coverage)
		trial_doubt(
			trial,
			"only a run can vouch for %s, and this trace is too old to say what ran; trace again",
			title);
	else if (row->site)
		doubt_site(trial, row, title);
	else
		trial_doubt(trial, "the compiler moved accesses to %s out of it%s", title,
		            trial_advice(trial));
	free(title);
}

static void apply(struct trial *trial, const struct storage_row *row)
{
	const struct written *written = row->written;
	switch (row->resolution.remedy) {
	case REMEDY_SHARED:
		if (written && written->form == WRITTEN_SCALAR)
			trial_obstruct(trial,
			               "a call on line %u may change %s, so no clause is sure to be right",
			               row->line, row->name);
		break;
	case REMEDY_INDUCTION:
		if (written->role == ROLE_LINEAR || written->read_later)
			share(trial, row,
			      written->role == ROLE_LINEAR ? SHARING_LINEAR : SHARING_LAST_PRIVATE);
		else if (written->is_bypassed)
			trial_obstruct(trial,
			               "a callee or a pointer may use %s, and would miss a thread's copy",
			               row->name);
		break;
	case REMEDY_PRIVATE:
		privatise(trial, row);
		break;
	case REMEDY_REDUCTION:
		reduce(trial, row);
		break;
	case REMEDY_HAND_OVER:
		trial_obstruct(trial, "it uses %s, of which each thread has its own",
		               row->name ?: "a thread-local variable");
		break;
	case REMEDY_DOUBTED:
		doubt(trial, row);
		break;
	default:
		break;
	}
}

/** A function that is called in several places has one row: that of the worst. */
static void fold_calls(struct loop_finding *loop)
{
	size_t count = 0;
	vec_each(row, &loop->storage) {
		struct storage_row *same = loop->storage.items;
		while (same < loop->storage.items + count &&
		       (row->written || same->written || !row->name || same->name != row->name ||
		        !same->site != !row->site ||
		        (same->run == RUN_PER_THREAD) != (row->run == RUN_PER_THREAD)))
			same++;
		if (same == loop->storage.items + count)
			loop->storage.items[count++] = *row;
		else if (row->resolution.remedy > same->resolution.remedy)
			*same = *row;
	}
	loop->storage.count = count;
}

void apply_remedies(struct trial *trial)
{
	struct loop_finding *loop = trial->loop;
	size_t kept = 0;
	vec_each(row, &loop->storage)
		apply(trial, row);
	for (size_t at = 0; at < trial->owners.count; at++) {
		uint32_t row = trial->owners.items[at];
		if (row != NO_ROW && loop->storage.items[row].resolution.remedy == REMEDY_BLOCKED)
			loop->dependences.items[kept++] = loop->dependences.items[at];
	}
	loop->dependences.count = kept;
	fold_calls(loop);
}

static char *assumption_of_row(const struct loop_record *about, const struct storage_row *row)
{
	const struct written *written = row->written;
	char *title = storage_title(row), *text;
	if (!written)
		text = row->site ? ph_format("%s shares nothing between iterations", title)
		                 : ph_format("%s is only folded into", title);
	else if (written->role == ROLE_SHIFTED && !written->apart_if &&
	         row->resolution.remedy != REMEDY_PRIVATE)
		text = ph_format("no two iterations meet in %s, as they would from %llu iterations on", title,
		                 (unsigned long long)written->distance + 1);
	else if (row->text == TEXT_REUSED || (row->text == TEXT_COPYABLE && row->run == RUN_PRIVATE))
		text = ph_format("no iteration reads what another left in %s", title);
	else if (written->alias && (written->role <= ROLE_DISJOINT || written->apart_if) &&
	         row->text != TEXT_CARRIED && !(row->text == TEXT_SCATTER && row->run == RUN_DISJOINT))
		text = written->alias == written->name ? ph_format("the rows of %s do not overlap", title)
		                                       : ph_format("%s does not overlap %s", title,
		                                                   name_in_words(about, written->alias));
	else
		text = row->resolution.remedy == REMEDY_REDUCTION
		               ? ph_format("%s is only folded into", title)
		               : ph_format("no two iterations meet in %s", title);
	free(title);
	return text;
}

static bool says_already(const char *all, const char *one)
{
	for (const char *at = all; at && (at = strstr(at, one)); at++)
		if ((at == all || (at > all + 1 && at[-2] == ';')) && strchr(";", at[strlen(one)]))
			return true;
	return false;
}

char *assumption_of(const struct loop_finding *loop)
{
	char *all = loop->about.via ? ph_strdup("its function shares nothing between iterations") : NULL;
	size_t count = 0;
	vec_each(row, &loop->storage) {
		if (row->resolution.is_proved || row->run == RUN_PER_THREAD)
			continue;
		char *one = assumption_of_row(&loop->about, row), *longer = NULL;
		if (!says_already(all, one) && ++count <= MOST_ASSUMPTIONS)
			longer = all ? ph_format("%s; %s", all, one) : ph_strdup(one);
		free(one);
		if (longer) {
			free(all);
			all = longer;
		}
	}
	char *whole = count > MOST_ASSUMPTIONS
	                      ? ph_format("%s; and the like for %zu more", all, count - MOST_ASSUMPTIONS)
	                      : ph_strdup(all);
	free(all);
	return whole;
}

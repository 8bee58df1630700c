#include "analysis/verdicts/order_trial.h"
#include "analysis/verdicts/preconditions.h"
#include "core/words.h"

// With these the run may have missed dependences, so the text must prove every row.
static const uint32_t MUDDLING_DOUBTS = DOUBT_NO_MACHINE_LOOP | DOUBT_REORDERED | DOUBT_MERGED_STORES |
                                        DOUBT_UNREAD_CODE | DOUBTS_OF_ACCESSES | DOUBT_MOVED_STORE;

struct text_range statements_range(const struct order_facts *facts, statement_set statements)
{
	struct text_range range = { 0 };
	for (size_t at = 1; at < facts->statements.count; at++) {
		const struct body_statement *statement = &facts->statements.items[at];
		if (statements >> at & 1 && !statement->type)
			range = (struct text_range){ range.begin ?: statement->range.begin,
				                     statement->range.end };
	}
	return range;
}

const char *ordering_words(const struct ordering *ordering)
{
	static const char *const words[] = {
		[ORDER_REGION] = "run its iterations in parallel, and their ends in order",
		[ORDER_TASKS] = "let one thread run its serial part, and make tasks of the rest",
		[ORDER_SEARCH] = "let threads look for the first iteration that leaves it",
		[ORDER_WAVEFRONT] = "let each row follow the one before it, block by block",
		[ORDER_BANDS] = "let each thread keep a band of rows, and follow the thread before it",
	};
	return words[ordering->kind];
}

static void rest_free(struct loop_finding *rest)
{
	loop_edits_free(rest);
	free(rest->assumption);
	vec_free(&rest->storage);
	vec_free(&rest->variables);
	*rest = (struct loop_finding){ 0 };
}

static void add_assumption(struct loop_finding *rest, const char *more)
{
	char *own = assumption_of(rest);
	rest->assumption = own && more ? ph_format("%s; %s", own, more) : ph_strdup(own ?: more);
	free(own);
}

bool judge_rest(const struct trial *trial, struct ordering *ordering, const bool *is_kept,
                const char *assumption)
{
	const struct loop_finding *loop = trial->loop;
	struct loop_finding *rest = &ordering->rest;
	struct trial retrial = { .loop = rest, .source = trial->source, .coverage = trial->coverage };
	bool is_blocked = false;
	rest_free(rest);
	*rest = (struct loop_finding){ .about = loop->about,
		                       .source = loop->source,
		                       .cost_spread = loop->cost_spread,
		                       .edits.setting = loop->edits.setting };
	for (size_t at = 0; at < loop->storage.count; at++)
		if (!is_kept[at])
			is_blocked |= vec_push(&rest->storage, loop->storage.items[at])->resolution.remedy >=
			              REMEDY_DOUBTED;
	if (is_blocked)
		return false;
	apply_remedies(&retrial);
	add_assumption(rest, assumption);
	loop_choose_edit(rest, ordering->facts.obstacle ?: retrial.obstacle ?: trial->row_obstacle);
	bool is_doubted =
		retrial.doubt ||
		(rest->assumption && (loop->about.doubts & MUDDLING_DOUBTS || loop->source->is_unverified));
	loop_assume_setting(rest);
	free(retrial.doubt);
	free(retrial.obstacle);
	return !is_doubted && loop_edit(rest)->is_possible;
}

static bool needs_only_clauses(const struct loop_finding *rest, bool may_fold)
{
	vec_each(handled, &loop_edit(rest)->variables)
		if (handled->handling != HANDLING_CLAUSE ||
		    (handled->sharing > SHARING_FIRST_PRIVATE &&
		     !(may_fold && handled->sharing == SHARING_REDUCTION)))
			return false;
	return true;
}

// The text has shown that it writes only scratch before it leaves. The loop that resumes sets the counter.
static bool try_search(const struct trial *trial, struct ordering *ordering, bool *is_kept)
{
	vec_each(row, &trial->loop->storage)
		is_kept[row - trial->loop->storage.items] =
			!(row->written && row->written->role == ROLE_PRIVATE && !row->written->read_later);
	ordering->kind = ORDER_SEARCH;
	if (!ordering->facts.search.exits.count || !judge_rest(trial, ordering, is_kept, NULL))
		return false;
	const struct edit_facts *facts = &ordering->rest.edits.facts;
	if (trial->loop->about.is_fortran)
		return needs_only_clauses(&ordering->rest, false) && facts->downward;
	return needs_only_clauses(&ordering->rest, false) && !(facts->hazards & HAZARD_FALSE_TRIPS) &&
	       facts->whole.end && facts->texts[TEXT_TRIPS] && facts->texts[TEXT_SETTER] &&
	       *facts->texts[TEXT_SETTER] && facts->texts[TEXT_SETTER_END];
}

static bool is_among(const struct trial *trial, const struct storage_row *row, uint64_t rows)
{
	size_t number = row->written ? (size_t)(row->written - trial->source->written.items) : SIZE_MAX;
	return number < MOST_WAVEFRONT_ROWS && rows >> number & 1;
}

static bool try_wavefront(const struct trial *trial, struct ordering *ordering, bool *is_kept)
{
	const struct written *aliased = NULL;
	bool is_needed = false;
	uint64_t kept_lines = 0, observed_lines = 0; // on one line, the run cannot tell whose a dependence is
	vec_each(row, &trial->loop->storage) {
		bool fits = is_among(trial, row, ordering->facts.wavefront.rows) &&
		            row->resolution.remedy != REMEDY_PRIVATE;
		is_kept[row - trial->loop->storage.items] = fits;
		if (row->written && (fits || (row->resolution.remedy == REMEDY_SHARED &&
		                              row->text != TEXT_APART && !row->resolution.is_proved)))
			*(fits ? &kept_lines : &observed_lines) |= row->written->write_lines;
		is_needed |= fits && row->resolution.remedy == REMEDY_BLOCKED;
		aliased = fits && row->written->alias ? row->written : aliased;
	}
	char *assumption = aliased ? ph_format("%s overlaps nothing else that it uses", aliased->name) : NULL;
	ordering->kind = ORDER_WAVEFRONT;
	bool suits = is_needed && !(kept_lines & observed_lines) &&
	             judge_rest(trial, ordering, is_kept, assumption);
	const struct edit *edit = loop_edit(&ordering->rest);
	free(assumption);
	return suits && needs_only_clauses(&ordering->rest, true) && !edit->has_guard &&
	       !edit->has_fresh_counter && ordering->rest.edits.facts.whole.end;
}

/** NULL unless just one loop has that text, and it ran nowhere else. */
static const struct loop_finding *loop_of_pass(const struct trial *trial, const struct band_pass *pass)
{
	const struct loop_finding *found = NULL;
	vec_each(loop, &trial->all->loops) {
		if (!loop->source || loop->source->unread || loop->source->digest != pass->digest ||
		    loop->source->offset != pass->whole.begin)
			continue;
		if (found || !loop->about.path || loop->about.parent != trial->loop->about.id ||
		    loop->about.other_parent_count)
			return NULL;
		found = loop;
	}
	return found;
}

static bool try_bands(const struct trial *trial, struct ordering *ordering, bool *is_kept)
{
	const struct band_facts *bands = &ordering->facts.bands;
	bool suits = bands->passes.count, is_aliased = false;
	vec_each(pass, &bands->passes)
		suits = suits && (ordering->passes[pass - bands->passes.items] = loop_of_pass(trial, pass));
	vec_each(condition, &bands->switches)
		suits &= vec_has_text(&trial->loop->conditions, *condition);
	vec_each(row, &trial->loop->storage) {
		bool fits = is_among(trial, row, bands->rows);
		is_kept[row - trial->loop->storage.items] = fits;
		is_aliased |= fits && row->written->alias;
	}
	ordering->kind = ORDER_BANDS;
	return suits &&
	       judge_rest(trial, ordering, is_kept, is_aliased ? "its arrays do not overlap" : NULL) &&
	       needs_only_clauses(&ordering->rest, false) && ordering->rest.edits.facts.whole.end;
}

static bool read_facts(const struct loop_source *source, struct order_facts *ret)
{
	struct edit_facts facts;
	bool is_read = edit_facts_decode(source->edit, &facts) && order_facts_decode(facts.order, ret);
	edit_facts_free(&facts);
	return is_read && (!ret->statements.count || ret->rows.count == source->written.count);
}

struct ordering *choose_ordering(const struct trial *trial)
{
	const struct loop_record *about = &trial->loop->about;
	if (!trial->source || trial->source->is_tentative || about->via || about->doubts & DOUBT_UNWOUND)
		return NULL;
	struct ordering *ordering = ph_new(struct ordering);
	bool *is_kept = ph_calloc(trial->loop->storage.count + 1, sizeof(bool));
	// The text proves bands, so the run need not have told their iterations apart.
	bool suits = read_facts(trial->source, &ordering->facts) &&
	             (try_bands(trial, ordering, is_kept) ||
	              (about->longest >= 2 &&
	               (try_search(trial, ordering, is_kept) || try_wavefront(trial, ordering, is_kept) ||
	                try_pipeline(trial, ordering))));
	free(is_kept);
	if (suits)
		return ordering;
	ordering_destroy(ordering);
	return NULL;
}

void ordering_destroy(struct ordering *ordering)
{
	if (!ordering)
		return;
	rest_free(&ordering->rest);
	order_facts_free(&ordering->facts);
	vec_free(&ordering->passings);
	free(ordering);
}

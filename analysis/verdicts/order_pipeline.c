// Cuts a body into a serial head, a parallel middle and a serial tail. Whatever blocks the loop ties some
// statements together, and each tie must lie within the head or within the tail.
#include "analysis/verdicts/order_trial.h"
#include "analysis/verdicts/preconditions.h"

struct tie {
	statement_set all;
	statement_set writes; // the same, unless the other statements can do with a copy
};

struct cutter {
	const struct trial *trial;
	struct ordering *ordering;
	const struct order_facts *facts;
	statement_set everything;
	VEC(struct tie) ties;
	bool *is_kept;    // by row
	bool is_observed; // only the run shows that some tie is whole
};

static statement_set having(const struct cutter *cutter, uint32_t traits)
{
	statement_set set = 0;
	for (size_t at = 0; at < cutter->facts->statements.count; at++)
		set |= (statement_set) !!(cutter->facts->statements.items[at].traits & traits) << at;
	return set;
}

static bool lies_in(statement_set set, statement_set stage)
{
	return !(set & ~stage);
}

static statement_set head_of(const struct cutter *cutter)
{
	return cutter->everything & ~cutter->ordering->middle & ~cutter->ordering->tail;
}

/** Those that may run code at that place. */
static statement_set statements_at(const struct cutter *cutter, const char *file, uint32_t line)
{
	const char *name = basename(file ?: "");
	bool is_here = strcmp(name, basename(cutter->trial->loop->about.place.file ?: "")) == 0;
	statement_set own = 0, callers = 0;
	for (size_t at = 0; is_here && at < cutter->facts->statements.count; at++) {
		const struct body_statement *statement = &cutter->facts->statements.items[at];
		own |= (statement_set)(statement->first_line <= line && line <= statement->last_line) << at;
	}
	vec_each(callee, &cutter->facts->callees)
		if (callee->first <= line && line <= callee->last && strcmp(callee->file, name) == 0)
			callers |= callee->callers;
	if (own || !line)
		return own | callers;
	return (callers | having(cutter, STATEMENT_HIDES)) ?: cutter->everything;
}

static bool is_all_known(const struct cutter *cutter)
{
	return !having(cutter, STATEMENT_HIDES | STATEMENT_FOREIGN);
}

/** Where the run saw the row's dependences. */
static statement_set ends_of(const struct cutter *cutter, size_t row)
{
	const struct trial *trial = cutter->trial;
	statement_set ends = 0;
	for (size_t at = 0; at < trial->owners.count; at++) {
		const struct carried_record *carried = &trial->loop->dependences.items[at];
		// The text has shown all that a register can hold, and each use of a stream.
		if (trial->owners.items[at] != row ||
		    (carried->medium == MEDIUM_REGISTER && !having(cutter, STATEMENT_HIDES)) ||
		    (carried->medium >= MEDIUM_LIBRARY && is_all_known(cutter)))
			continue;
		ends |= statements_at(cutter, carried->source.file, carried->source.line) |
		                        statements_at(cutter, carried->sink.file, carried->sink.line)
		                ?: cutter->everything;
	}
	return ends;
}

static void tie(struct cutter *cutter, statement_set all)
{
	if (all)
		vec_push(&cutter->ties, (struct tie){ all, all });
}

static const struct body_variable *variable_of(const struct cutter *cutter, const struct storage_row *row)
{
	uint32_t number = row->written ? use_of_row(cutter->trial, cutter->facts, row)->variable : 0;
	return number && number <= cutter->facts->variables.count
	               ? &cutter->facts->variables.items[number - 1]
	               : NULL;
}

static bool can_be_copied(const struct body_variable *variable)
{
	return variable && variable->is_copyable && !variable->addressed;
}

// An ordered region or a task cannot hold the other ways to keep a fold's order.
static bool must_keep_order(const struct cutter *cutter, const struct storage_row *row)
{
	const struct edit_setting *setting = cutter->trial->loop->edits.setting;
	const struct row_use *use = use_of_row(cutter->trial, cutter->facts, row);
	bool is_sum = row->reduction == REDUCTION_SUM || row->reduction == REDUCTION_PRODUCT;
	if (row->resolution.remedy == REMEDY_REDUCTION)
		return !row->written || row->written->form != WRITTEN_SCALAR ||
		       (row->written->is_floating && !(is_sum && setting && setting->reassociates));
	return row->resolution.remedy >= REMEDY_DOUBTED ||
	       (use && (use->is_stream || use->is_lent || !use->writes)) ||
	       (row->site && !use && row->site->kind == SITE_LIBRARY_CALL &&
	        (is_all_known(cutter) ||
	         lies_in(statements_at(cutter, row->site->file, row->site->first_line),
	                 having(cutter, STATEMENT_READS | STATEMENT_PRINTS))));
}

// The run knows memory behind a pointer only by its line, so another row may have got their dependences.
static statement_set observed_writers(const struct cutter *cutter)
{
	statement_set writers = 0;
	vec_each(row, &cutter->trial->loop->storage)
		if (row->written && !row->written->is_declared && row->resolution.remedy < REMEDY_DOUBTED &&
		    !row->resolution.is_proved && !must_keep_order(cutter, row))
			writers |= use_of_row(cutter->trial, cutter->facts, row)->writes;
	return writers;
}

// False if it is doubted, and the text does not show who uses it either.
static bool tie_row(struct cutter *cutter, size_t at)
{
	const struct storage_row *row = &cutter->trial->loop->storage.items[at];
	const struct row_use *use = use_of_row(cutter->trial, cutter->facts, row);
	const struct body_variable *variable = variable_of(cutter, row);
	if (!(cutter->is_kept[at] = must_keep_order(cutter, row)))
		return true;
	statement_set blamed =
		use && !row->written->is_declared ? ends_of(cutter, at) & observed_writers(cutter) : 0;
	tie(cutter, blamed ? blamed | use->writes : 0);
	if (use && !use->writes)
		return true;
	if (!use && row->site) {
		if (row->resolution.remedy >= REMEDY_DOUBTED && !is_all_known(cutter))
			tie(cutter, statements_at(cutter, row->site->file, row->site->first_line));
		return row->site->kind == SITE_LIBRARY_CALL;
	}
	if (use && can_be_copied(variable)) {
		vec_push(&cutter->ties, (struct tie){ use->uses, use->writes });
		return true;
	}
	bool is_proved = use && (!row->written->alias || use->is_stream) && !having(cutter, STATEMENT_HIDES);
	statement_set ends = is_proved ? 0 : ends_of(cutter, at);
	tie(cutter, (use ? use->uses : 0) | ends);
	cutter->is_observed |= !is_proved && (use || having(cutter, STATEMENT_HIDES));
	return is_proved || row->resolution.remedy != REMEDY_DOUBTED ||
	       (!use && !having(cutter, STATEMENT_HIDES));
}

static bool find_ties(struct cutter *cutter)
{
	tie(cutter, having(cutter, STATEMENT_READS));
	tie(cutter, having(cutter, STATEMENT_PRINTS));
	for (size_t at = 0; at < cutter->trial->loop->storage.count; at++)
		if (!tie_row(cutter, at))
			return false;
	return true;
}

static statement_set hoisted(const struct cutter *cutter)
{
	statement_set set = 0;
	for (size_t at = 1; at + 1 < cutter->facts->statements.count; at++)
		set |= (statement_set)(cutter->facts->statements.items[at].type != NULL) << at;
	return set;
}

/** The costliest run of statements without any of those. */
static statement_set find_middle(const struct cutter *cutter, statement_set serial)
{
	statement_set best = 0, run = 0;
	uint64_t most = 0, weight = 0;
	// A call that is serial stays in its statement, with its argument.
	statement_set parts = hoisted(cutter), calls = parts & ~(parts >> 1) & serial;
	serial |= calls << 1 | (calls >> 1 & parts);
	for (size_t at = 1; at < cutter->facts->statements.count; at++) {
		run = serial >> at & 1 ? 0 : run | 1U << at;
		weight = run ? weight + cutter->facts->statements.items[at].weight : 0;
		best = weight > most ? run : best;
		most = ph_max(most, weight);
	}
	return best;
}

static statement_set after(const struct cutter *cutter, statement_set statements)
{
	return cutter->everything & ~(statements | (statements - 1));
}

static bool judge(struct cutter *cutter)
{
	return judge_rest(
		cutter->trial, cutter->ordering, cutter->is_kept,
		cutter->is_observed ? "only its serial statements use what passes between iterations" : NULL);
}

// False if a cut lies within a statement, and no declaration can stand before that.
static bool find_hoisted(const struct cutter *cutter)
{
	struct ordering *ordering = cutter->ordering;
	const struct body_statement *statements = cutter->facts->statements.items;
	statement_set parts = hoisted(cutter), middle = ordering->middle, first = middle & -middle,
		      cut = middle & parts & ~(middle >> 1) & ~(parts >> 1);
	ordering->argument = first >> 1 & parts ? &statements[__builtin_ctz(first) - 1] : NULL;
	ordering->result = cut ? &statements[__builtin_ctz(cut)] : NULL;
	statement_set declaring = ordering->kind == ORDER_REGION ? cut : ordering->argument ? first : 0;
	if (declaring && ordering->rest.edits.facts.hazards & HAZARD_OLD_C &&
	    !lies_in((declaring - 1) & ~1U, parts | having(cutter, STATEMENT_DECLARES)))
		return false;
	return lies_in((cut | (ordering->tail & parts)) << 1, ordering->tail);
}

static bool try_region(struct cutter *cutter, statement_set tied)
{
	struct ordering *ordering = cutter->ordering;
	ordering->kind = ORDER_REGION;
	ordering->tail = cutter->everything & ~((tied & -tied) - 1);
	ordering->middle = cutter->everything & ~ordering->tail & ~1U;
	// Another thread may be far ahead when one ends the program.
	if (!cutter->facts->is_canonical || !tied || !ordering->middle ||
	    having(cutter, STATEMENT_BREAKS | STATEMENT_EXITS | STATEMENT_NEEDS_FIRST_THREAD) ||
	    having(cutter, STATEMENT_CONTINUES) & ordering->tail || !find_middle(cutter, tied) ||
	    !lies_in(find_middle(cutter, tied), ordering->middle) || !judge(cutter))
		return false;
	struct loop_edits *edits = &ordering->rest.edits;
	struct edit *edit = (struct edit *)loop_edit(&ordering->rest);
	if (edit_has_blocks(edit) || edit_handles(edit, HANDLING_IN_TURN) || !edits->facts.whole.end ||
	    !find_hoisted(cutter) ||
	    (ordering->result && (edit->has_fresh_counter ||
	                          edit->handlings & ~(1U << HANDLING_CLAUSE | 1U << HANDLING_COUNTER))))
		return false;
	edit->handlings |= 1U << HANDLING_IN_TURN;
	return true;
}

/** What must run on the thread that makes the tasks: the header, its breaks, and all that is tied to those.
 */
static statement_set pull_into_head(const struct cutter *cutter, statement_set head)
{
	for (statement_set before = 0; before != head;) {
		before = head;
		vec_each(tie, &cutter->ties)
			head |= tie->all & head ? tie->writes : 0;
	}
	return head;
}

static bool cut_for_tasks(struct cutter *cutter)
{
	struct ordering *ordering = cutter->ordering;
	statement_set jumps = having(cutter,
	                             STATEMENT_BREAKS | STATEMENT_CONTINUES | STATEMENT_NEEDS_FIRST_THREAD),
		      serial = jumps;
	vec_each(tie, &cutter->ties)
		serial |= tie->writes;
	if (!(ordering->middle = find_middle(cutter, serial)))
		return false;
	statement_set later = after(cutter, ordering->middle),
		      head = pull_into_head(cutter,
	                                    jumps | (cutter->everything & ~ordering->middle & ~later));
	// The head may go on at the end of the body, as `p = p->next` does.
	ordering->tail = later & ((later & head & -(later & head)) - 1);
	head = head_of(cutter);
	vec_each(tie, &cutter->ties)
		if (!lies_in(tie->writes, head) && !lies_in(tie->all, ordering->tail))
			return false;
	for (size_t at = 0; at < cutter->facts->statements.count; at++)
		if ((!at || (head & later) >> at & 1) &&
		    cutter->facts->statements.items[at].conflicts & ~head & cutter->everything)
			return false;
	return !(having(cutter, STATEMENT_FOREIGN) & head) &&
	       lies_in(having(cutter, STATEMENT_NAMES), ordering->tail ? 0 : head) &&
	       lies_in(having(cutter, STATEMENT_EXITS), ordering->tail ? 0 : head) &&
	       !(ordering->tail && having(cutter, STATEMENT_FOREIGN) & ordering->tail &&
	         having(cutter, STATEMENT_READS | STATEMENT_PRINTS) & head);
}

/** The one remedy of all its rows, as far as tasks care. */
static enum remedy remedy_of(const struct cutter *cutter, const struct body_variable *variable)
{
	enum remedy remedy = REMEDIES;
	vec_each(row, &cutter->trial->loop->storage) {
		if (variable_of(cutter, row) != variable ||
		    !use_of_row(cutter->trial, cutter->facts, row)->writes)
			continue;
		enum remedy own = row->resolution.remedy;
		if (cutter->is_kept[row - cutter->trial->loop->storage.items] ||
		    (own == REMEDY_PRIVATE && row->written->read_later))
			own = REMEDY_BLOCKED;
		remedy = remedy == REMEDIES || remedy == own ? own : REMEDY_BLOCKED;
	}
	// What the body declares is new in each iteration, and so is a range's variable.
	return remedy == REMEDIES ? variable->declared ? REMEDY_PRIVATE : REMEDY_SHARED : remedy;
}

static bool pass(struct cutter *cutter, const struct body_variable *variable)
{
	struct ordering *ordering = cutter->ordering;
	statement_set head = head_of(cutter), middle = ordering->middle, tail = ordering->tail,
		      uses = variable->uses | variable->declared,
		      sets = variable->writes | variable->declared;
	statement_set late = head & (after(cutter, middle) | 1); // these run once the tasks are made
	enum remedy remedy = remedy_of(cutter, variable);
	bool is_local = variable->declared, is_scratch = remedy == REMEDY_PRIVATE;
	// A task may be left with a pointer to it.
	if (is_scratch && !variable->is_element && variable->addressed & (head | (tail ? middle : 0)))
		return false;
	if (lies_in(uses, head) || (is_local && (lies_in(uses, middle) || lies_in(uses, tail))))
		return true;
	if (!is_local && lies_in(uses, tail))
		return true;
	if (!is_local && remedy == REMEDY_SHARED)
		return !(variable->writes & late) && !(variable->uses & late && variable->writes & ~head);
	if (!is_local && remedy == REMEDY_REDUCTION)
		return lies_in(uses, middle);
	// What a task sets never gets back to the head.
	if (sets & ~head && (!is_scratch || variable->uses & late))
		return false;
	struct passing passing = { variable, .is_scratch = !(sets & head),
		                   .is_handed_on = sets & middle && uses & tail };
	passing.is_copied[MIDDLE] = uses & middle && !(variable->declared & middle);
	passing.is_copied[TAIL] = uses & tail && !passing.is_handed_on;
	vec_push(&ordering->passings, passing);
	if (variable->is_element)
		return true;
	return can_be_copied(variable) && (!passing.is_handed_on || variable->type);
}

static bool tasks_can_fold(const struct loop_finding *rest)
{
	vec_each(handled, &loop_edit(rest)->variables)
		if (handled->handling != HANDLING_CLAUSE || handled->copy)
			return false;
	return true;
}

// A row that only one serial stage uses needs no remedy, and one that the head steps is copied.
static bool keep_serial_rows(struct cutter *cutter)
{
	statement_set head = head_of(cutter);
	vec_each(row, &cutter->trial->loop->storage) {
		const struct row_use *use = use_of_row(cutter->trial, cutter->facts, row);
		bool *is_kept = &cutter->is_kept[row - cutter->trial->loop->storage.items];
		enum remedy remedy = row->resolution.remedy;
		if (!use || *is_kept || remedy == REMEDY_SHARED || remedy == REMEDY_SWITCH)
			continue;
		if (!variable_of(cutter, row))
			return false;
		*is_kept = !row->written->is_bypassed &&
		           (lies_in(use->writes, head) || lies_in(use->uses, cutter->ordering->tail));
	}
	return true;
}

// The run may not see where a library puts what it reads, and the text does not show that of another unit.
static bool may_read_unseen(const struct cutter *cutter)
{
	statement_set hiders = having(cutter, STATEMENT_HIDES) & head_of(cutter);
	vec_each(carried, &cutter->trial->loop->dependences)
		if (carried->medium >= MEDIUM_LIBRARY &&
		    statements_at(cutter, carried->sink.file, carried->sink.line) & hiders)
			return true;
	return false;
}

static bool try_tasks(struct cutter *cutter)
{
	struct ordering *ordering = cutter->ordering;
	ordering->kind = ORDER_TASKS;
	vec_each(row, &cutter->trial->loop->storage)
		if (row->written && row->resolution.remedy == REMEDY_INDUCTION) {
			const struct row_use *use = use_of_row(cutter->trial, cutter->facts, row);
			vec_push(&cutter->ties, (struct tie){ use->uses | 1, use->writes });
		}
	if (!cut_for_tasks(cutter) || may_read_unseen(cutter))
		return false;
	vec_each(variable, &cutter->facts->variables)
		if (!pass(cutter, variable))
			return false;
	if (!keep_serial_rows(cutter) || !judge(cutter))
		return false;
	return find_hoisted(cutter) && tasks_can_fold(&ordering->rest) &&
	       ordering->rest.edits.facts.whole.end;
}

bool try_pipeline(const struct trial *trial, struct ordering *ordering)
{
	const struct order_facts *facts = &ordering->facts;
	if (facts->statements.count < 2 || facts->jumps_out ||
	    trial->loop->about.cost / LEAST_HANDED_CYCLES < trial->loop->about.iterations)
		return false;
	struct cutter cutter = { trial, ordering, facts, ~0U >> (MOST_STATEMENTS - facts->statements.count),
		                 .is_kept = ph_calloc(trial->loop->storage.count + 1, sizeof(bool)) };
	bool suits = find_ties(&cutter);
	statement_set tied = 0;
	vec_each(tie, &cutter.ties)
		tied |= tie->all;
	suits = suits && (tied || trial->source->obstacle) &&
	        (try_region(&cutter, tied) || try_tasks(&cutter));
	vec_free(&cutter.ties);
	free(cutter.is_kept);
	return suits;
}

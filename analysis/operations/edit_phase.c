#include "analysis/operations/edit_phase.h"

#include "analysis/phases/tally.h"

unsigned edit_ends(const struct event_edit *edit)
{
	uint64_t behind = edit->length - edit->index - (edit->kind == EDIT_INSERT ? edit->count : 0);
	return (edit->index ? 0 : END_FRONT) | (behind ? 0 : END_BACK);
}

// Boyer and Moore's majority vote, so that a stray edit does not lend a loop's phase its line.
void edit_group_add(struct edit_group *group, const struct edit_group *more)
{
	group->ends = group->edits ? group->ends & more->ends : more->ends;
	group->elements += more->elements;
	group->edits += more->edits;
	if (group->line == more->line) {
		group->votes += more->votes;
	} else if (group->votes > more->votes) {
		group->votes -= more->votes;
	} else {
		group->votes = more->votes - group->votes;
		group->line = more->line;
	}
}

/** A group that fits both ends counts for the back, so that it never passes for half of a queue. */
static void finish(struct edit_group *group, struct ledger *ledger, bool deletes, bool strict)
{
	if (group->elements >= PHASE_MIN_ELEMENTS) {
		bool back = group->ends & END_BACK, is_long = group->elements >= LONG_PHASE_ELEMENTS;
		phase_totals_add(&ledger_line(ledger, group->line)->phases[deletes][back][strict][is_long],
		                 &(struct phase_totals){ 1, group->elements, group->elements, 0 });
	}
	*group = (struct edit_group){ 0 };
}

static void finish_apart(struct edit_phase *phase, struct ledger *ledger, bool deletes)
{
	finish(&phase->earlier, ledger, deletes, !phase->earlier_is_relaxed);
	finish(&phase->streak, ledger, deletes, true);
}

void edit_phase_interrupt(struct edit_phase *phase, struct ledger *ledger, bool deletes)
{
	if (!phase->streak.edits)
		return;
	if (phase->streak.elements >= LONG_PHASE_ELEMENTS) {
		finish_apart(phase, ledger, deletes);
		return;
	}
	phase->earlier_is_relaxed = phase->earlier.edits;
	edit_group_add(&phase->earlier, &phase->streak);
	phase->streak = (struct edit_group){ 0 };
}

void edit_phase_close(struct edit_phase *phase, struct ledger *ledger, bool deletes)
{
	edit_phase_interrupt(phase, ledger, deletes);
	finish_apart(phase, ledger, deletes);
}

static unsigned ends_so_far(const struct edit_phase *phase)
{
	unsigned both = END_FRONT | END_BACK;
	return (phase->earlier.edits ? phase->earlier.ends : both) &
	       (phase->streak.edits ? phase->streak.ends : both);
}

static bool is_next_loop(const struct edit_group *streak, uint32_t line)
{
	return streak->line != line && streak->votes == streak->elements &&
	       streak->edits >= LONG_PHASE_ELEMENTS;
}

/** Whether all so far is one streak, and a phase. */
static bool is_one_batch(const struct edit_phase *phase)
{
	if (phase->earlier.edits)
		return !phase->streak.edits && !phase->earlier_is_relaxed &&
		       phase->earlier.elements >= PHASE_MIN_ELEMENTS;
	return phase->streak.elements >= PHASE_MIN_ELEMENTS;
}

void edit_phase_add(struct edit_phase *phase, struct ledger *ledger, const struct event_edit *edit,
                    uint32_t line)
{
	bool deletes = edit->kind == EDIT_DELETE;
	unsigned ends = edit_ends(edit);
	// A list that is filled and drained in turn has a strict phase for each batch, however short.
	bool refills = !deletes && edit->length == edit->count && is_one_batch(phase);
	if (!(ends & ends_so_far(phase)) || refills || is_next_loop(&phase->streak, line))
		edit_phase_close(phase, ledger, deletes);
	if (ends)
		edit_group_add(&phase->streak,
		               &(struct edit_group){ edit->count, 1, ends, line, edit->count });
	if (deletes && !edit->length && is_one_batch(phase))
		edit_phase_close(phase, ledger, deletes);
}

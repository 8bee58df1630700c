#include "analysis/operations/reorder.h"

#include "analysis/operations/activity.h"
#include "analysis/operations/growth.h"
#include "analysis/operations/shapes.h"

enum {
	PROMISING_MOVES = 48,  // an attempt that has lasted so long is worth following
	DOMINANT_MOVES = 1024, // beside one that has lasted so long, no other begins
	LONGEST_EVEN_MOVES = 1 << 14,
};

struct candidate {
	struct attempt attempt; // none while it has no moves
	uint64_t began;         // the track's plain accesses before its first move
	uint64_t first_reads;   // of that move
	uint64_t lines;         // a bit for each that has made a move
	struct vote {
		uint32_t line;
		uint64_t lead;
	} place;
};

/** The leader's attempt, when it was last certain. */
struct claim {
	uint64_t reads, writes, span;
};

struct reorder {
	uint64_t seen[2]; // [write]: the track's plain accesses, up to the last move
	struct move last;
	uint64_t last_offset;
	int64_t before_last, pace; // the move before that, and how far two moves went
	uint64_t even_moves;       // in a row at that pace
	bool may_swap;             // the last move was of one element, after a read
	enum prospect prospect;    // after the last move
	uint32_t last_site;
	uint64_t swap_reads; // since the last swap
	unsigned leader;     // 1 more than the shape that has been certain, which alone goes on; or 0
	struct claim claim;
	struct candidate candidates[SHAPES];
};

/** Those that the watch holds back will mostly turn out to be plain. */
static void count_plain(const struct track *track, uint64_t ret[2])
{
	for (int write = 0; write < 2; write++)
		ret[write] = lane_touched(&track->lanes[write]);
	for (unsigned at = 0; track->has_activity && at < track->activity->watch.held_count; at++)
		ret[track->activity->watch.held[at].write]++;
}

static void end_growth(struct instance *instance, const struct candidate *sort, bool scans_first)
{
	const struct activity *activity = activity_of(instance);
	uint64_t span = instance->track.reorder->claim.span;
	uint64_t since = sort->began - ph_min(activity->plain_at_edit, sort->began) + activity->searched;
	// Finding the first move takes a few reads, or for some sorts two of each element.
	uint64_t own = ph_min(sort->first_reads, scans_first ? 2 * span + PROMISING_MOVES : PROMISING_MOVES);
	if (span >= instance->growth.elements * 3 / 4)
		growth_note_sort(instance, sort->place.line, since - ph_min(own, since));
	growth_close(instance);
}

static void count_claim(struct instance *instance)
{
	struct reorder *reorder = instance->track.reorder;
	const struct shape *shape = &shapes[reorder->leader - 1];
	const struct candidate *leader = &reorder->candidates[reorder->leader - 1];
	const struct claim *claim = &reorder->claim;
	struct work *work = &ledger_line(&instance->history->ledger, leader->place.line)->work;
	amount_add(&work->actions[shape->action], (struct amount){ 1, 0, claim->reads + claim->writes });
	work->reordered[0] += claim->reads;
	work->reordered[1] += claim->writes;
	if (shape->action == ACTION_SORT && instance->edited)
		end_growth(instance, leader, shape->scans_first);
}

static void end_attempts(struct instance *instance)
{
	struct reorder *reorder = instance->track.reorder;
	if (reorder->leader)
		count_claim(instance);
	reorder->leader = 0;
	for (unsigned at = 0; at < SHAPES; at++)
		reorder->candidates[at].attempt.moves = 0;
}

bool reorder_is_promising(const struct instance *instance)
{
	return instance->track.is_reordering && instance->track.reorder->prospect != PROSPECT_NONE;
}

void reorder_close(struct instance *instance)
{
	end_attempts(instance);
	instance->track.is_reordering = false;
}

/** What the shapes are told of a write. */
struct step {
	struct move move;
	struct swap swap;
	bool swaps;
	uint32_t line;
	uint64_t before; // plain accesses
	bool is_too_even;
};

static void begin_attempt(struct candidate *candidate, const struct step *step)
{
	const struct move *move = &step->move;
	// Earlier reads may be another loop's, so only those that a move needs are the attempt's.
	uint64_t reads = ph_min(move->reads, 4 * (uint64_t)(move->high - move->low + 1));
	*candidate = (struct candidate){ { move->low, move->high, .reads = reads },
		                         .began = step->before,
		                         .first_reads = move->reads };
}

// Boyer and Moore's majority vote.
static void vote_for(struct vote *vote, uint32_t line)
{
	vote->line = vote->lead ? vote->line : line;
	vote->lead += vote->line == line ? 1 : -1;
}

/** No sort moves an element past another twice. */
static bool is_hopeless(const struct attempt *attempt, const struct step *step)
{
	uint64_t span = attempt_span(attempt);
	return attempt->writes > (unsigned __int128)span * span + span || step->is_too_even;
}

__attribute__((always_inline)) static inline enum fit
try_shape(const struct shape *shape, struct candidate *candidate, const struct step *step)
{
	struct attempt *attempt = &candidate->attempt;
	const struct move *move = &step->move;
	if (attempt->moves)
		attempt->reads += move->reads;
	else if (move->reads)
		begin_attempt(candidate, step);
	else
		return FIT_BROKEN;
	candidate->lines |= line_bit(step->line);
	attempt->moves++;
	attempt->writes += move->high - move->low + 1;
	attempt->low = ph_min(attempt->low, move->low);
	attempt->high = ph_max(attempt->high, move->high);
	attempt->swaps += step->swaps;
	attempt->widest_swap = ph_max(attempt->widest_swap, (uint64_t)(step->swap.high - step->swap.low));
	attempt->unswapped = step->swaps ? 0 : attempt->unswapped + 1;
	enum fit fit = is_hopeless(attempt, step)
	                       ? FIT_BROKEN
	                       : shape->follow(attempt, move, step->swaps ? &step->swap : NULL);
	attempt->last = *move;
	if (step->swaps)
		attempt->last_swap = step->swap;
	if (fit == FIT_BROKEN)
		attempt->moves = 0;
	else if (move->reads)
		vote_for(&candidate->place, step->line);
	return fit;
}

static void lead(struct reorder *reorder, unsigned shape)
{
	const struct attempt *attempt = &reorder->candidates[shape].attempt;
	reorder->leader = shape + 1;
	reorder->claim = (struct claim){ attempt->reads, attempt->writes, attempt_span(attempt) };
}

static uint64_t longest_attempt(const struct reorder *reorder)
{
	uint64_t moves = 0;
	for (unsigned at = 0; at < SHAPES; at++)
		moves = ph_max(moves, reorder->candidates[at].attempt.moves);
	return moves;
}

/** Whether an attempt may be just a step of a longer one, as a small part's reversal is in a quicksort. */
static bool is_overshadowed(const struct reorder *reorder, unsigned shape)
{
	return longest_attempt(reorder) / 2 > reorder->candidates[shape].attempt.moves;
}

static bool follow_leader(struct instance *instance, const struct step *step)
{
	struct reorder *reorder = instance->track.reorder;
	unsigned at = reorder->leader - 1;
	// After a whole pass of reads, a new line is other code, though its first writes may happen to fit.
	bool is_foreign = !(reorder->candidates[at].lines & line_bit(step->line)) &&
	                  step->move.reads >= ph_max(reorder->claim.span, instance->length * 3 / 4);
	enum fit fit = is_foreign ? FIT_BROKEN : try_shape(&shapes[at], &reorder->candidates[at], step);
	if (fit == FIT_CERTAIN)
		lead(reorder, at);
	if (fit == FIT_BROKEN)
		end_attempts(instance);
	return fit != FIT_BROKEN;
}

static enum prospect try_shapes(struct instance *instance, const struct step *step)
{
	struct reorder *reorder = instance->track.reorder;
	if (reorder->leader && follow_leader(instance, step))
		return PROSPECT_CERTAIN;
	enum prospect prospect = PROSPECT_NONE;
	bool may_begin = longest_attempt(reorder) < DOMINANT_MOVES;
	for (unsigned at = 0; at < SHAPES; at++) {
		struct candidate *candidate = &reorder->candidates[at];
		bool is_new = !candidate->attempt.moves;
		if (is_new && !may_begin)
			continue;
		enum fit fit = try_shape(&shapes[at], candidate, step);
		if (fit == FIT_BROKEN && !is_new && may_begin) // the move may be the first of another
			fit = try_shape(&shapes[at], candidate, step);
		if (fit == FIT_CERTAIN && !is_overshadowed(reorder, at)) {
			lead(reorder, at);
			return PROSPECT_CERTAIN;
		}
		if (candidate->attempt.moves >= PROMISING_MOVES)
			prospect = ph_max(prospect, candidate->attempt.moves >= DOMINANT_MOVES
			                                    ? PROSPECT_LASTING
			                                    : PROSPECT_PROMISING);
	}
	return prospect;
}

/** A compiler may swap two neighbours with one store. */
static void find_swap(struct reorder *reorder, struct step *step)
{
	const struct move *move = &step->move;
	bool is_single = move->low == move->high, is_pair = move->high == move->low + 1 && move->reads;
	reorder->swap_reads += move->reads;
	step->swaps = is_pair || (is_single && !move->reads && reorder->may_swap);
	reorder->may_swap = is_single && move->reads;
	if (!step->swaps)
		return;
	int64_t other = is_pair ? move->high : reorder->last.low;
	step->swap = (struct swap){ ph_min(move->low, other), ph_max(move->low, other), reorder->swap_reads };
	reorder->swap_reads = 0;
}

static uint64_t count_even_moves(struct reorder *reorder, const struct move *move)
{
	int64_t pace = move->low - reorder->before_last;
	reorder->even_moves = pace == reorder->pace ? reorder->even_moves + 1 : 0;
	reorder->pace = pace;
	reorder->before_last = reorder->last.low;
	return reorder->even_moves;
}

/** No sort on real data is as even as a plain loop, but a large one shifts or copies much at a time. */
static uint64_t most_even_moves(const struct reorder *reorder)
{
	return LONGEST_EVEN_MOVES + (reorder->leader ? 2 * reorder->claim.span : 0);
}

static struct reorder *reorder_of(struct track *track)
{
	if (ph_likely(track->is_reordering))
		return track->reorder;
	struct reorder *reorder = track->reorder = track->reorder ?: ph_new(struct reorder);
	track->is_reordering = true;
	reorder->seen[0] = reorder->seen[1] = reorder->swap_reads = reorder->even_moves = 0;
	reorder->may_swap = false;
	reorder->prospect = PROSPECT_NONE;
	reorder->last.low = -1;
	return reorder;
}

void reorder_add(struct instance *instance, const struct site *site, uint64_t offset, uint64_t size)
{
	struct track *track = &instance->track;
	struct reorder *reorder = reorder_of(track);
	uint64_t plain[2];
	count_plain(track, plain);
	struct move move = { (int64_t)divide(offset, &track->element_size),
		             (int64_t)divide(offset + size - 1, &track->element_size),
		             plain[0] - ph_min(reorder->seen[0], plain[0]) };
	bool others_wrote = plain[1] > reorder->seen[1];
	reorder->seen[1] = plain[1] + (move.high - move.low + 1);
	if (others_wrote) {
		end_attempts(instance);
		reorder->may_swap = false;
	} else if (move.high == move.low && move.low == reorder->last.low && offset != reorder->last_offset &&
	           size < track->element_size.value) {
		reorder->seen[0] = plain[0]; // another member of the same element
		site_table_judge(instance->history->sites, site, reorder->prospect);
		return;
	}
	struct step step = { move, .line = site->line, .before = plain[0] + plain[1],
		             .is_too_even = count_even_moves(reorder, &move) > most_even_moves(reorder) };
	find_swap(reorder, &step);
	if (step.swaps && move.low == move.high)
		site_table_note_swap(instance->history->sites, reorder->last_site, site->id,
		                     step.swap.high - step.swap.low);
	reorder->last_site = site->id;
	reorder->prospect = try_shapes(instance, &step);
	reorder->seen[0] = plain[0];
	reorder->last = move;
	reorder->last_offset = offset;
	site_table_judge(instance->history->sites, site, reorder->prospect);
}

bool reorder_skip_descent(struct instance *instance, const struct site *site, uint64_t moves,
                          uint64_t reads_each)
{
	struct reorder *reorder = instance->track.reorder;
	if (!instance->track.is_reordering || !reorder->leader || !shapes[reorder->leader - 1].prolong ||
	    reorder->last_site != site->id || reorder->last.low != reorder->last.high ||
	    reorder->last.reads != reads_each || reorder->pace != -2 ||
	    reorder->before_last != reorder->last.low + 1)
		return false;
	struct candidate *leader = &reorder->candidates[reorder->leader - 1];
	struct attempt *attempt = &leader->attempt;
	uint64_t span = attempt_span(attempt);
	if (reorder->claim.writes != attempt->writes || leader->place.line != site->line ||
	    reorder->last.low - (int64_t)moves < attempt->low ||
	    attempt->writes + moves > (unsigned __int128)span * span ||
	    reorder->even_moves + moves > most_even_moves(reorder) ||
	    !shapes[reorder->leader - 1].prolong(attempt, moves))
		return false;
	reorder->last.high = reorder->last.low -= (int64_t)moves;
	reorder->before_last -= (int64_t)moves;
	reorder->last_offset -= moves * instance->track.element_size.value;
	reorder->even_moves += moves;
	reorder->swap_reads += moves * reads_each;
	reorder->seen[0] += moves * reads_each;
	reorder->seen[1] += moves;
	leader->place.lead += moves;
	attempt->last = reorder->last;
	attempt->moves += moves;
	attempt->writes += moves;
	attempt->unswapped += moves;
	attempt->reads += moves * reads_each;
	lead(reorder, reorder->leader - 1);
	return true;
}

struct reorder *reorder_copy(const struct reorder *reorder)
{
	return reorder ? ph_memdup(reorder, sizeof(*reorder)) : NULL;
}

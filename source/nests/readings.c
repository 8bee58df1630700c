// Asks each reading of the unit that matters. A reading is a process, and so is each attempt on its tree.
#include "source/nests/answer.h"
#include "source/nests/nest.h"

enum { MOST_FOLLOWERS = 8, MOST_RIVALS = 32, LEAST_SIZE = 8 /* a shorter loop may be so by nature */ };

static struct byte_reader in_child(child_work *work, const void *subject)
{
	struct child child = child_start(work, subject);
	return child_finish(&child);
}

static struct nest_answer answer_from(struct byte_reader *in)
{
	struct nest_answer answer;
	return nest_answer_decode(in, &answer)
	               ? answer
	               : (struct nest_answer){ .failure = "phtrace-source failed on it" };
}

struct attempt {
	const struct unit_request *request;
	struct node *loop;
	const struct nest_question *question;
	uint64_t *operations; // that isl has left for the round
	unsigned followers;
};

static void make_attempt(const void *subject, byte_buffer *out)
{
	const struct attempt *attempt = subject;
	bool lacks_follower = false;
	sets_ration(*attempt->operations);
	struct nest_answer answer = answer_for_loop(attempt->loop, attempt->request, attempt->question,
	                                            attempt->followers, &lacks_follower);
	if (sets_are_spent())
		answer = (struct nest_answer){ "its dependences take too long to work out",
			                       .sizes = answer.sizes };
	append_number(out, sets_ration_left());
	append_number(out, lacks_follower);
	nest_answer_encode(out, &answer);
}

static struct nest_answer answer_instance(struct attempt attempt)
{
	for (;; attempt.followers++) {
		struct byte_reader in = in_child(make_attempt, &attempt);
		*attempt.operations = in.at < in.end ? get_number(&in) : *attempt.operations;
		if (!get_number(&in) || attempt.followers == MOST_FOLLOWERS)
			return answer_from(&in);
	}
}

/** For the steps that the answer ended with. */
static struct nest_question settled(struct nest_question question, const struct nest_answer *answer)
{
	question.steps = answer->variants.items[0].steps;
	question.threaded = answer->variants.items[0].threaded ?: "";
	return question;
}

static bool has_edit(const struct nest_answer *answer)
{
	return !answer->failure && answer->variants.items[0].edit.lines;
}

// A run is mostly traced on a small input, which fits any cache. So where the source gives no larger size, a
// user's search that finds nothing tries again with guesses.
static struct nest_answer answer_or_guess(struct attempt attempt)
{
	struct nest_answer answer = answer_instance(attempt);
	struct nest_question question = *attempt.question;
	bool is_as_run = false;
	vec_each(size, &answer.sizes)
		is_as_run |= size->origin == SIZE_FROM_RUN && size->value < GUESSED_SIZE;
	if (!is_as_run || question.is_for_plan || answer.failure || !answer.variants.items[0].choice ||
	    answer.variants.items[0].refusal || has_edit(&answer))
		return answer;
	question.loops.items =
		keep(ph_memdup(question.loops.items, question.loops.count * sizeof(*question.loops.items)));
	vec_each(loop, &question.loops)
		loop->longest =
			loop->longest >= LEAST_SIZE && loop->longest < GUESSED_SIZE ? 0 : loop->longest;
	attempt.question = &question;
	struct nest_answer guessed = answer_instance(attempt);
	return has_edit(&guessed) ? guessed : answer;
}

/** Takes the other's doubts, if it has the same edits. */
static bool confirm(struct nest_answer *answer, const struct nest_answer *other)
{
	for (size_t at = 0; at < answer->variants.count && answer->variants.items[at].edit.lines; at++) {
		struct nest_variant *variant = &answer->variants.items[at];
		const struct nest_variant *twin =
			at < other->variants.count ? &other->variants.items[at] : NULL;
		if (!twin || !twin->edit.lines || twin->edit.start != variant->edit.start ||
		    twin->edit.end != variant->edit.end || strcmp(twin->edit.lines, variant->edit.lines) != 0)
			return false;
		vec_each(doubt, &twin->doubts)
			variant_add_doubt(variant, *doubt);
	}
	return true;
}

static void withdraw(struct nest_answer *answer, const char *why)
{
	answer->variants.items[0].edit.lines = NULL;
	answer->variants.items[0].is_proved = false;
	answer->variants.items[0].refusal = why;
}

static struct nest_answer answer_place(struct unit *unit, const struct unit_request *request,
                                       const struct loop_place *place, const struct nest_question *question,
                                       uint64_t *operations)
{
	node_list loops = loops_at(unit, unit_file(unit, place->path), place);
	if (!loops.count)
		return (struct nest_answer){ .failure = "the source has no loop there" };
	struct nest_answer answer = answer_or_guess(
		(struct attempt){ request, loops.items[0], question, .operations = operations });
	const struct function *function = loops.items[0]->function;
	if (has_edit(&answer) && is_in_template(function) && function->is_in_header &&
	    !unit->is_whole_program)
		withdraw(&answer,
		         "it is in a header's template, of which other files may have other instances");
	for (size_t at = 1; at < loops.count && has_edit(&answer); at++) {
		struct nest_question same = settled(*question, &answer);
		struct nest_answer other = answer_instance(
			(struct attempt){ request, loops.items[at], &same, .operations = operations });
		if (!confirm(&answer, &other))
			withdraw(&answer, "the instances of its template do not all allow the same lines");
	}
	return answer;
}

struct round {
	const struct nest_inquiry *inquiry; // a question with no steps is passed over
	const struct reading *reading;      // whose places the questions mean
	struct unit_request request;
	uint64_t operations;
};

static struct round round_of(const struct nest_inquiry *inquiry, const struct reading *reading)
{
	return (struct round){ inquiry, reading, inquiry->compilation->request,
		               inquiry->count ? inquiry->questions[0].operations : 0 };
}

static bool lies_in(const struct unit *unit, const struct loop_place *place, const struct loop_place *outer)
{
	node_list loops = loops_at(unit, unit_file(unit, outer->path), outer);
	keep(loops.items);
	return strcmp(place->path, outer->path) == 0 && place->line >= outer->line &&
	       place->line <= node_last_line(loops.items[0]);
}

// A plan does without the nests that are unlikely to move.
static const char *why_not_asked(const struct reading *reading, const struct nest_question *question)
{
	const struct loop_source *facts = reading->failure ? NULL : reading->facts.items[question->place];
	if (!facts || facts->unread)
		return facts ? facts->unread : reading->failure ?: "it was not read";
	return question->is_for_plan && (!facts->is_counted || facts->leaving_line || facts->hides_writes)
	               ? "it is no plain nest"
	               : NULL;
}

// The search of a nest has covered the loops in it.
static void answer_round(const struct round *round, struct unit *unit, byte_buffer *out)
{
	const struct loop_place *searched = NULL;
	uint64_t operations = round->operations;
	for (size_t at = 0; at < round->inquiry->count; at++) {
		const struct nest_question *question = &round->inquiry->questions[at];
		const struct loop_place *place = &round->reading->places.items[question->place];
		struct nest_answer answer = { .failure = why_not_asked(round->reading, question) };
		if (answer.failure || !question->steps || (searched && lies_in(unit, place, searched)))
			answer.failure = answer.failure ?: "it was not asked about";
		else if (!(answer = answer_place(unit, &round->request, place, question, &operations))
		                  .failure)
			searched = place;
		nest_answer_encode(out, &answer);
	}
}

static void read_and_answer(const void *subject, byte_buffer *out)
{
	struct round round = *(const struct round *)subject;
	answer_round(&round, round.inquiry->read(&round.request), out);
}

static struct nest_answer *answers_from(struct byte_reader in, size_t count)
{
	struct nest_answer *answers = keep(ph_calloc(count, sizeof(*answers)));
	for (size_t at = 0; at < count; at++)
		answers[at] = answer_from(&in);
	return answers;
}

/** Those that begin with two underscores stand for the compiler's. */
static bool sets_user_macro(const char *flag)
{
	return strncmp(flag, "-D", 2) == 0 && flag[2] && strncmp(flag, "-D__", 4) != 0;
}

/** The questions as they stand by now, and their answers so far. */
struct hearing {
	const struct nest_inquiry *inquiry;
	const struct reading *best;
	struct nest_question *questions;
	struct nest_answer *answers;
};

static struct nest_question *no_questions(const struct hearing *hearing)
{
	return keep(ph_calloc(hearing->inquiry->count, sizeof(struct nest_question)));
}

/** With no settings, the text's own defaults hold in place of all the build's macros. */
static struct nest_answer *ask_reading(const struct hearing *hearing, const setting_list *settings,
                                       const struct nest_question *questions)
{
	struct nest_inquiry inquiry = *hearing->inquiry;
	struct round round = round_of(&inquiry, hearing->best);
	inquiry.questions = questions;
	round.request.flags = (string_list){ 0 };
	vec_each(flag, &inquiry.compilation->request.flags)
		if (settings || !sets_user_macro(*flag))
			vec_push(&round.request.flags, *flag);
	for (size_t at = 0; settings && at < settings->count; at++)
		vec_push(&round.request.flags,
		         keep_format("-D%s=%s", settings->items[at].name, settings->items[at].value));
	bool is_asked = false;
	for (size_t at = 0; at < inquiry.count; at++)
		is_asked |= questions[at].steps != NULL;
	struct byte_reader in = is_asked ? in_child(read_and_answer, &round) : (struct byte_reader){ 0 };
	vec_free(&round.request.flags);
	return answers_from(in, inquiry.count);
}

/** Those of the first reading, unless the build's options gave it macros. */
static const struct nest_answer *answers_by_default(const struct hearing *hearing)
{
	bool has_macros = false;
	vec_each(flag, &hearing->inquiry->compilation->request.flags)
		has_macros |= sets_user_macro(*flag);
	if (!has_macros)
		return hearing->answers;
	struct nest_question *bare = no_questions(hearing);
	for (size_t at = 0; at < hearing->inquiry->count; at++)
		if (!hearing->answers[at].failure || hearing->best->settings.count)
			bare[at] = (struct nest_question){ hearing->questions[at].place, "",
				                           .sizes = hearing->questions[at].sizes };
	return ask_reading(hearing, NULL, bare);
}

/** Adds the sizes that the source gives to the question. True if one is larger than the answer's. */
static bool take_sizes(struct nest_question *question, const struct nest_answer *answer,
                       const nest_sizes *sizes)
{
	bool has_grown = false;
	vec_each(size, sizes) {
		if (size->origin != SIZE_FROM_SOURCE)
			continue;
		bool is_covered = false;
		vec_each(own, &answer->sizes)
			is_covered |= strcmp(own->name, size->name) == 0 && own->value >= size->value;
		has_grown |= !is_covered;
		vec_push(&question->sizes, *size);
	}
	return has_grown;
}

void nests_answer_early(const struct errand *errand, struct unit *unit, const struct reading *reading,
                        byte_buffer *out)
{
	struct nest_inquiry inquiry = *(const struct nest_inquiry *)errand->subject;
	struct round round = round_of(&inquiry, reading);
	const struct nest_answer *firsts = answers_from(errand->first, inquiry.count);
	struct nest_question *asked = keep(ph_calloc(inquiry.count + 1, sizeof(*asked)));
	for (size_t at = 0; errand->is_later && at < inquiry.count; at++)
		if (inquiry.questions[at].is_for_plan && has_edit(&firsts[at])) {
			asked[at] = settled(inquiry.questions[at], &firsts[at]);
			take_sizes(&asked[at], &firsts[at], &firsts[at].sizes);
		}
	inquiry.questions = errand->is_later ? asked : inquiry.questions;
	answer_round(&round, unit, out);
}

// A program is often traced with a macro that makes it small, and then the text's defaults are the real
// sizes. So a plan takes the steps that the first reading chose, if the best one can write them too.
static void ask_best(struct hearing *hearing)
{
	const struct nest_answer *defaults = answers_by_default(hearing);
	struct nest_question *asked = no_questions(hearing);
	const struct nest_answer *tried = answers_from(hearing->best->errand, hearing->inquiry->count);
	bool is_first_best = !hearing->best->settings.count;
	for (size_t at = 0; at < hearing->inquiry->count; at++) {
		struct nest_question *question = &hearing->questions[at];
		const struct nest_answer *first = &hearing->answers[at];
		bool has_grown = take_sizes(question, first, &defaults[at].sizes);
		bool is_carried_over = !first->failure && question->is_for_plan &&
		                       (!has_edit(first) || has_edit(&tried[at]));
		if (has_grown || (!is_first_best && !is_carried_over))
			asked[at] = *question;
		else if (!is_first_best && has_edit(first))
			hearing->answers[at] = tried[at];
	}
	const struct nest_answer *answers = ask_reading(hearing, &hearing->best->settings, asked);
	for (size_t at = 0; at < hearing->inquiry->count; at++) {
		const char *why = why_not_asked(hearing->best, &hearing->questions[at]);
		if (why || asked[at].steps)
			hearing->answers[at] = why ? (struct nest_answer){ .failure = why } : answers[at];
	}
}

static void ask_rival(struct hearing *hearing, const struct rival *rival)
{
	struct nest_question *asked = no_questions(hearing);
	struct nest_answer *answers = hearing->answers;
	const struct nest_answer *tried = answers_from(rival->errand, hearing->inquiry->count);
	bool is_beyond = rival - hearing->best->rivals.items >= MOST_RIVALS;
	for (size_t at = 0; at < hearing->inquiry->count; at++)
		if (has_edit(&answers[at]) && rival->matters->items[hearing->questions[at].place] &&
		    !confirm(&answers[at], &tried[at]))
			asked[at] = settled(hearing->questions[at], &answers[at]);
	const struct nest_answer *others = is_beyond ? NULL : ask_reading(hearing, &rival->settings, asked);
	for (size_t at = 0; at < hearing->inquiry->count; at++)
		if (asked[at].steps && (is_beyond || !confirm(&answers[at], &others[at])))
			withdraw(&answers[at], keep_format("that depends on the macro %s; give the "
			                                   "compiler's options with -cflags",
			                                   vec_last(&rival->settings).name));
}

const struct nest_answer *nests_answer(const struct errand *errand, const struct reading *best)
{
	const struct nest_inquiry *inquiry = errand->subject;
	struct hearing hearing = { inquiry, best,
		                   keep(ph_memdup(inquiry->questions,
		                                  inquiry->count * sizeof(*inquiry->questions))),
		                   answers_from(errand->first, inquiry->count) };
	ask_best(&hearing);
	vec_each(rival, &best->rivals)
		ask_rival(&hearing, rival);
	return hearing.answers;
}

// Asks each reading of the unit that matters. A reading is a process, and so is each attempt on its tree.
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "source/facts/edit.h"
#include "source/nests/answer.h"

enum { MOST_FOLLOWERS = 8, MOST_RIVALS = 32, MOST_CPU_SECONDS = 20, MOST_CPU_SECONDS_UNASKED = 2 };

/** Gives what `work` wrote in a process of its own; nothing if that ended badly. */
static struct byte_reader in_child(void (*work)(const void *subject, byte_buffer *out), const void *subject)
{
	int ends[2];
	if (pipe2(ends, O_CLOEXEC) != 0)
		return (struct byte_reader){ 0 };
	pid_t child = fork();
	if (!child) {
		byte_buffer bytes = { 0 };
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		work(subject, &bytes);
		FILE *out = fdopen(ends[1], "w");
		_exit(!out || fwrite(bytes.items, 1, bytes.count, out) != bytes.count || fflush(out) != 0);
	}
	close(ends[1]);
	struct byte_reader in = read_to_end(ends[0]);
	close(ends[0]);
	if (child > 0)
		waitpid(child, NULL, 0);
	return in;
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
	unsigned followers;
};

static void make_attempt(const void *subject, byte_buffer *out)
{
	const struct attempt *attempt = subject;
	bool lacks_follower = false;
	rlim_t seconds = attempt->question->is_for_plan ? MOST_CPU_SECONDS_UNASKED : MOST_CPU_SECONDS;
	setrlimit(RLIMIT_CPU, &(struct rlimit){ seconds, seconds });
	struct nest_answer answer = answer_for_loop(attempt->loop, attempt->request, attempt->question,
	                                            attempt->followers, &lacks_follower);
	append_number(out, lacks_follower);
	nest_answer_encode(out, &answer);
}

static struct nest_answer answer_instance(struct attempt attempt)
{
	for (;; attempt.followers++) {
		struct byte_reader in = in_child(make_attempt, &attempt);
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
                                       const struct loop_place *place, const struct nest_question *question)
{
	node_list loops = loops_at(unit, unit_file(unit, place->path), place);
	if (!loops.count)
		return (struct nest_answer){ .failure = "the source has no loop there" };
	struct nest_answer answer =
		answer_instance((struct attempt){ request, loops.items[0], .question = question });
	const struct function *function = loops.items[0]->function;
	if (has_edit(&answer) && is_in_template(function) && function->is_in_header &&
	    !unit->is_whole_program)
		withdraw(&answer,
		         "it is in a header's template, of which other files may have other instances");
	for (size_t at = 1; at < loops.count && has_edit(&answer); at++) {
		struct nest_question same = settled(*question, &answer);
		struct nest_answer other =
			answer_instance((struct attempt){ request, loops.items[at], .question = &same });
		if (!confirm(&answer, &other))
			withdraw(&answer, "the instances of its template do not all allow the same lines");
	}
	return answer;
}

struct round {
	const struct nest_inquiry *inquiry;
	struct unit_request request;
	const struct nest_question *questions; // one with no steps is passed over
	size_t count;
};

static bool lies_in(const struct unit *unit, const struct loop_place *place, const struct loop_place *outer)
{
	node_list loops = loops_at(unit, unit_file(unit, outer->path), outer);
	keep(loops.items);
	return strcmp(place->path, outer->path) == 0 && place->line >= outer->line &&
	       place->line <= node_last_line(loops.items[0]);
}

// The search of a nest has covered the loops in it.
static void answer_round(const void *subject, byte_buffer *out)
{
	const struct round *round = subject;
	struct unit_request request = round->request;
	struct unit *unit = round->inquiry->read(&request);
	const struct loop_place *searched = NULL;
	for (const struct nest_question *question = round->questions;
	     question < round->questions + round->count; question++) {
		const struct loop_place *place = &round->inquiry->reading->places.items[question->place];
		struct nest_answer answer = { .failure = "it was not asked about" };
		if (question->steps && !(searched && lies_in(unit, place, searched)))
			answer = answer_place(unit, &request, place, question);
		searched = answer.failure ? searched : place;
		nest_answer_encode(out, &answer);
	}
}

/** With no settings, the text's own defaults hold in place of all the build's macros. */
static struct nest_answer *ask_reading(const struct nest_inquiry *inquiry, const setting_list *settings,
                                       const struct nest_question *questions, size_t count)
{
	struct round round = { inquiry, inquiry->compilation->request, questions, count };
	struct nest_answer *answers = keep(ph_calloc(count, sizeof(*answers)));
	round.request.flags = (string_list){ 0 };
	vec_each(flag, &inquiry->compilation->request.flags)
		if (settings || strncmp(*flag, "-D", 2) != 0 || !(*flag)[2])
			vec_push(&round.request.flags, *flag);
	for (size_t at = 0; settings && at < settings->count; at++)
		vec_push(&round.request.flags,
		         keep_format("-D%s=%s", settings->items[at].name, settings->items[at].value));
	bool is_asked = false;
	for (size_t at = 0; at < count; at++)
		is_asked |= questions[at].steps != NULL;
	struct byte_reader in = is_asked ? in_child(answer_round, &round) : (struct byte_reader){ 0 };
	for (size_t at = 0; at < count; at++)
		answers[at] = answer_from(&in);
	vec_free(&round.request.flags);
	return answers;
}

static bool has_macros(const struct nest_inquiry *inquiry)
{
	bool has = inquiry->reading->settings.count;
	vec_each(flag, &inquiry->compilation->request.flags)
		has |= strncmp(*flag, "-D", 2) == 0;
	return has;
}

// A program is often traced with a macro that makes it small. Then the text's defaults are the real sizes.
static void take_real_sizes(const struct nest_inquiry *inquiry, struct nest_question *questions, size_t count)
{
	struct nest_question *bare = keep(ph_memdup(questions, count * sizeof(*bare)));
	for (size_t at = 0; at < count; at++)
		bare[at] = (struct nest_question){ bare[at].place, bare[at].steps ? "" : NULL,
			                           .sizes = bare[at].sizes };
	const struct nest_answer *answers = ask_reading(inquiry, NULL, bare, count);
	for (size_t at = 0; at < count; at++)
		vec_each(size, &answers[at].sizes)
			if (size->origin == SIZE_FROM_SOURCE)
				vec_push(&questions[at].sizes, *size);
}

static void ask_rival(const struct nest_inquiry *inquiry, const struct rival *rival,
                      struct nest_question *questions, size_t count, struct nest_answer *answers)
{
	struct nest_question *asked = keep(ph_calloc(count, sizeof(*asked)));
	bool is_beyond = rival - inquiry->reading->rivals.items >= MOST_RIVALS;
	for (size_t at = 0; at < count; at++)
		if (has_edit(&answers[at]) && rival->matters->items[questions[at].place])
			asked[at] = settled(questions[at], &answers[at]);
	const struct nest_answer *others =
		is_beyond ? NULL : ask_reading(inquiry, &rival->settings, asked, count);
	for (size_t at = 0; at < count; at++)
		if (asked[at].steps && (is_beyond || !confirm(&answers[at], &others[at])))
			withdraw(&answers[at], keep_format("that depends on the macro %s; give the "
			                                   "compiler's options with -cflags",
			                                   vec_last(&rival->settings).name));
}

// A plan does without the nests that are unlikely to move, and saves reading the unit again.
static const char *why_not_asked(const struct reading *reading, const struct nest_question *question)
{
	const struct loop_source *facts = reading->failure ? NULL : reading->facts.items[question->place];
	if (!facts || facts->unread)
		return facts ? facts->unread : reading->failure;
	return question->is_for_plan && (!facts->is_counted || facts->leaving_line || facts->hides_writes)
	               ? "it is no plain nest"
	               : NULL;
}

void nests_answer(const struct nest_inquiry *inquiry, const struct nest_question *given, size_t count,
                  struct nest_answer *ret)
{
	const struct reading *reading = inquiry->reading;
	struct nest_question *questions = keep(ph_memdup(given, count * sizeof(*given)));
	for (size_t at = 0; at < count; at++)
		if (why_not_asked(reading, &questions[at]))
			questions[at].steps = NULL;
	if (has_macros(inquiry))
		take_real_sizes(inquiry, questions, count);
	const struct nest_answer *answers = ask_reading(inquiry, &reading->settings, questions, count);
	for (size_t at = 0; at < count; at++)
		ret[at] = questions[at].steps
		                  ? answers[at]
		                  : (struct nest_answer){ .failure = why_not_asked(reading, &questions[at]) };
	vec_each(rival, &reading->rivals)
		ask_rival(inquiry, rival, questions, count, ret);
}

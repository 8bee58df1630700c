#include "tracer/playback/record.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "core/program_path.h"
#include "events/figures.h"
#include "tracer/playback/digest.h"
#include "tracer/playback/durations.h"
#include "tracer/program/own_modules.h"

enum { SPARE_SECONDS = 10 };

struct recording {
	struct event_sink sink; // first; it holds the end back
	struct event_sink *next;
	struct event_end end;
	bool has_lost_accesses;
	struct fragment_request request;
	off_t input_offset;
	struct timespec began;
	sigset_t signal_mask;
	struct inspection inspection;
	struct timed_run timed;
	timing_watcher *watcher; // or NULL
	void *context;
};

static struct ph_error *hold_end(struct event_sink *sink, const struct event *event)
{
	struct recording *recording = (struct recording *)sink;
	recording->has_lost_accesses |= event->kind == EVENT_WARNING && event->warning.accesses_lost;
	if (event->kind != EVENT_END)
		return recording->next->accept(recording->next, event);
	recording->end = event->end;
	return NULL;
}

__attribute__((format(printf, 2, 3))) static void warn(struct recording *recording, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *text = ph_vformat(format, args);
	va_end(args);
	// A sink that fails here has dropped the rest, and says so when it is closed.
	ph_error_free(recording->next->accept(recording->next,
	                                      &(struct event){ EVENT_WARNING, .warning = { text, false } }));
	free(text);
}

static struct ph_error *prepare(struct recording *recording, const char *names)
{
	struct rlimit stack = { 0 };
	struct stat input;
	getrlimit(RLIMIT_STACK, &stack);
	recording->request.recorder = recorder_create(names, stack.rlim_cur);
	recording->request.input_is_file = fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode);
	recording->input_offset = recording->request.input_is_file ? lseek(STDIN_FILENO, 0, SEEK_CUR) : 0;
	recording->request.input_copy = recording->request.input_is_file
	                                        ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
	                                        : memfd_create("phtrace-input", MFD_CLOEXEC);
	clock_gettime(CLOCK_REALTIME, &recording->began);
	sigprocmask(SIG_SETMASK, NULL, &recording->signal_mask);
	return recording->request.input_copy < 0 ? ph_error_os(errno, "cannot keep the program's input")
	                                         : NULL;
}

/** With an offset of its own. */
static int reopen_input(const struct recording *recording)
{
	char *path = ph_format("/proc/self/fd/%d", recording->request.input_copy);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	free(path);
	if (fd >= 0)
		lseek(fd, recording->input_offset, SEEK_SET);
	return fd;
}

static struct ph_error *run_again(struct recording *recording, const char *path, char **command)
{
	int input = reopen_input(recording), nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
	struct replica_launch launch = { path,
		                         command,
		                         { input, nowhere, nowhere },
		                         recording->request.input_is_file,
		                         recording->request.recorder->playback.stack_limit,
		                         &recording->signal_mask };
	sigset_t mask = recording->signal_mask, old_mask;
	sigaddset(&mask, SIGCHLD);
	sigaddset(&mask, SIGXFSZ);
	sigprocmask(SIG_SETMASK, &mask,
	            &old_mask); // nothing is left to undo, so a signal may simply end it all
	recording->timed =
		(struct timed_run){ .recorder = recording->request.recorder,
		                    .inspection = &recording->inspection,
		                    .outside = { .is_muted = true, .unchanged_since = recording->began },
		                    .context = recording->context,
		                    .on_progress = recording->watcher,
		                    .timeout = 4 * (double)recording->end.nanoseconds / 1e9 + SPARE_SECONDS };
	struct ph_error *err = input < 0 || nowhere < 0
	                               ? ph_error_os(errno, "cannot open the program's streams")
	                               : timed_run(&recording->timed, &launch);
	sigprocmask(SIG_SETMASK, &old_mask, NULL);
	close(input);
	close(nowhere);
	return err;
}

static struct ph_error *note_surroundings(struct recording *recording, const char *path, char **command)
{
	struct playback *playback = &recording->request.recorder->playback;
	struct outside *outside = &recording->timed.outside;
	struct play_stdin *input = &playback->input;
	if (outside->obstacle)
		playback_obstruct(playback, "%s", outside->obstacle);
	for (char **argument = command; *argument; argument++)
		vec_push(&playback->arguments, ph_strdup(*argument));
	vec_each(file, &outside->files)
		vec_push(&playback->files, *file)->path = ph_strdup(file->path);
	input->is_read = outside->reads_input;
	input->is_file = recording->request.input_is_file;
	input->is_whole = input->is_file || outside->reads_input_to_end;
	struct ph_error *err = digest_of_file(path, &playback->program_digest);
	if (err || !input->is_read)
		return err;
	return digest_of_descriptor(recording->request.input_copy, recording->input_offset, &input->digest,
	                            &input->size);
}

/** What the traced run alone shows. */
static void find_obstacles(struct recording *recording)
{
	struct recorder *recorder = recording->request.recorder;
	if (recorder->is_threaded) { // the root of whatever else was noted
		free(recorder->playback.obstacle);
		recorder->playback.obstacle = ph_strdup("the program has several threads");
	}
	if (recording->has_lost_accesses)
		playback_obstruct(&recorder->playback, "some of its accesses were lost");
	if (recording->end.how == ENDING_SIGNALLED)
		playback_obstruct(&recorder->playback, "the program was killed (%s)",
		                  strsignal((int)recording->end.code));
}

typedef VEC(struct fragment_need) need_list;

static void add_need(need_list *needs, uint32_t producer, uint64_t bytes)
{
	vec_each(need, needs)
		if (need->producer == producer) {
			need->bytes += bytes;
			return;
		}
	vec_push(needs, (struct fragment_need){ producer, bytes });
}

static bool is_given(const struct playback *playback, uint32_t id)
{
	return id < playback->steps.count && playback->steps.items[id].given.count;
}

static struct ph_error *emit_fragments(struct recording *recording, const double *seconds)
{
	const struct recorder *recorder = recording->request.recorder;
	const struct play_function *functions = recorder->playback.functions.items;
	const struct recorded_fragment **latest = ph_calloc(recorder->strands.count + 1, sizeof(void *));
	size_t passed = 0;
	need_list needs = { 0 };
	struct ph_error *err = NULL;
	for (uint32_t id = 0; !err && id < recorder->closed.count; id++) {
		const struct recorded_fragment *fragment = recorder->closed.items[id],
					       *before = latest[fragment->thread];
		bool is_call = fragment->function != BETWEEN_CALLS;
		needs.count = 0;
		vec_each(input, &fragment->inputs)
			if (!is_given(&recorder->playback, input->producer))
				vec_push(&needs, (struct fragment_need){ input->producer,
				                                         extents_size(&input->bytes) });
		if (before && before->function != BETWEEN_CALLS &&
		    functions[before->function].result != RESULT_NONE)
			add_need(&needs, before->id,
			         functions[before->function].result_bytes ?: 2 * sizeof(uint64_t));
		for (; passed < recording->inspection.passed.count &&
		       recording->inspection.passed.items[passed].consumer == id;
		     passed++)
			add_need(&needs, recording->inspection.passed.items[passed].producer, 0);
		latest[fragment->thread] = fragment;
		err = fragment_emit(
			recording->next,
			&(struct fragment_record){ is_call ? functions[fragment->function].name : NULL,
		                                   seconds[id], fragment->thread % MOST_NODES,
		                                   fragment_is_pinned(fragment), needs.count, needs.items });
	}
	vec_free(&needs);
	free(latest);
	return err ?: playback_emit(recording->next, &recorder->playback);
}

static struct fragment_summary summarise(const struct recorder *recorder, const double *seconds)
{
	struct fragment_summary summary = { .threads = recorder->strands.count,
		                            .is_playable = !recorder->playback.obstacle };
	vec_each(fragment, &recorder->closed) {
		bool is_call = (*fragment)->function != BETWEEN_CALLS;
		if (is_call)
			++*(recorder->playback.functions.items[(*fragment)->function].is_loop
			            ? &summary.chunks
			            : &summary.calls);
		*(is_call ? &summary.call_seconds : &summary.other_seconds) += seconds[(*fragment)->id];
	}
	return summary;
}

static void warn_of_loops(struct recording *recording)
{
	const struct recorder *recorder = recording->request.recorder;
	vec_each(loop, &recorder->chunker.cut) {
		const struct loop_progress *progress = (*loop)->progress;
		const char *name = recorder->playback.functions.items[progress->function - 1].name;
		if (progress->carried && progress->chains < LEAST_CHAINS)
			warn(recording,
			     "the loop at %s hands %s from one iteration to the next, so its chunks cannot "
			     "run at once",
			     name, progress->carried);
		if (progress->abandoned && (*loop)->is_named)
			warn(recording,
			     "the loop at %s %s, so %zu of its %zu chunks stay on the first node%s", name,
			     progress->deed, progress->abandoned, progress->chunks,
			     (*loop)->machine->is_innermost ? "" : "; try a loop within it");
	}
	if (recorder->chunker.passing.count)
		warn(recording,
		     "%s calls or chunks stay on the first node: each is shorter than dealing it out, and no "
		     "loop around them can be cut; name one that does no I/O, or a longer function",
		     figure_count(recorder->chunker.passing.count).text);
}

/** `stop` says why the timed run ended early, or is NULL. */
static struct ph_error *conclude(struct recording *recording, const struct ph_error *stop,
                                 struct fragment_summary *summary)
{
	const struct recorder *recorder = recording->request.recorder;
	size_t estimated;
	if (!recording->timed.timings.calls.count)
		return ph_error_hint(
			ph_error_new("the calls cannot be timed: %s",
		                     stop ? stop->message : "a second run made none"),
			"they are timed in a second run, which must have no effects; see phtrace-play(1)");
	double *seconds = durations_assign(recorder, &recording->timed.timings, &estimated);
	*summary = summarise(recorder, seconds);
	if (stop)
		warn(recording, "the timed run was ended early, so later code has no time: %s",
		     stop->message);
	if (estimated)
		warn(recording,
		     "the timed run did not make %zu of the calls; their times are estimated from their "
		     "accesses",
		     estimated);
	if (recorder->has_overlaps)
		warn(recording,
		     "some calls pass data to other threads while they run; those dependences are left out");
	if (recorder->playback.obstacle)
		warn(recording, "this run can be balanced, but not played: %s", recorder->playback.obstacle);
	struct ph_error *err = emit_fragments(recording, seconds);
	free(seconds);
	return err;
}

static struct ph_error *time_and_emit(struct recording *recording, char **command,
                                      struct fragment_summary *summary)
{
	struct recorder *recorder = recording->request.recorder;
	char *path = NULL;
	struct ph_error *err = find_program(command[0], &path);
	if (err)
		return err;
	find_obstacles(recording);
	inspection_begin(&recording->inspection, recorder);
	struct ph_error *stop = run_again(recording, path, command);
	if (stop)
		playback_obstruct(&recorder->playback, "%s", stop->message);
	err = note_surroundings(recording, path, command);
	inspection_finish(&recording->inspection);
	err = err ?: conclude(recording, stop, summary);
	ph_error_free(stop);
	free(path);
	return err;
}

static bool has_calls(const struct recorder *recorder)
{
	vec_each(fragment, &recorder->closed)
		if ((*fragment)->function != BETWEEN_CALLS)
			return true;
	return false;
}

static void warn_of_absence(struct recording *recording, const char *names)
{
	const struct recorder *recorder = recording->request.recorder;
	warn(recording, "there are no fragments: %s %s", names,
	     !recorder->entries.loops.named.count ? "was never called, or only where it is inlined"
	     : recorder->chunker.cut.count        ? "cannot be moved"
	     : recorder->is_threaded              ? "did not run before the program started a thread"
	                                          : "never ran");
}

struct ph_error *fragments_record(const char *names, const struct trace_request *request,
                                  timing_watcher *watcher, struct event_sink *sink,
                                  struct trace_outcome *outcome, struct fragment_summary *summary)
{
	struct recording recording = {
		.sink.accept = hold_end, .next = sink, .watcher = watcher, .context = request->context
	};
	struct trace_request traced = *request;
	traced.fragments = &recording.request;
	*summary = (struct fragment_summary){ 0 };
	struct ph_error *err = prepare(&recording, names) ?: trace_run(&traced, &recording.sink, outcome);
	if (!err && outcome->started)
		warn_of_loops(&recording);
	if (!err && outcome->started && (!outcome->ended || outcome->stop_signal))
		warn(&recording, "there are no fragments, since the run was not traced to its end");
	else if (!err && outcome->started && !has_calls(recording.request.recorder))
		warn_of_absence(&recording, names);
	else if (!err && outcome->started)
		err = time_and_emit(&recording, request->command, summary);
	if (outcome->started)
		err = ph_error_first(err,
		                     sink->accept(sink, &(struct event){ EVENT_END, .end = recording.end }));
	if (recording.request.input_copy >= 0)
		close(recording.request.input_copy);
	outside_free(&recording.timed.outside);
	vec_free(&recording.timed.timings.calls);
	vec_free(&recording.timed.timings.tails);
	inspection_free(&recording.inspection);
	recorder_destroy(recording.request.recorder);
	return err;
}

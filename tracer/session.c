// The front's main loop: it answers the guardian first, and reads the rings in between.
#include "tracer/session.h"

#include <errno.h>
#include <malloc.h>
#include <poll.h>

#include "core/clock.h"
#include "core/program_path.h"
#include "events/relay.h"
#include "source/text_file.h"
#include "tracer/heap/heap.h"
#include "tracer/job_control.h"
#include "tracer/loops/survey.h"
#include "tracer/objects/counters.h"
#include "tracer/playback/functions.h"
#include "tracer/playback/reader.h"
#include "tracer/program/own_modules.h"
#include "tracer/spin_wait.h"
#include "tracer/translate/engine.h"

enum {
	TICK_NANOSECONDS = 100000000,
	// After its last work the front stays awake this long, since waking it would delay a stopped target.
	AWAKE_NANOSECONDS = 3000000,
	REST_NANOSECONDS = 15000, // between looks at an empty ring
	SLEEP_MILLISECONDS = 2,
	LONG_SLEEP_MILLISECONDS = 50,
};

struct loop {
	struct session *session;
	int signals;
	bool stop_sent, guardian_gone, has_read;
	struct spin_wait spin_wait;
	uint64_t last_work, last_tick;
};

const char *engine_name(enum engine engine)
{
	static const char *const names[ENGINE_COUNT] = { "translate", "step", "watch" };
	return names[engine];
}

void session_fail(struct session *session, struct ph_error *err, int status)
{
	if (!err || session->error) {
		ph_error_free(err);
		return;
	}
	session->error = err;
	session->outcome->error_status = status;
}

struct ph_error *session_check_program(struct session *session, struct traced_process *process)
{
	const struct trace_request *request = session->request;
	struct ph_error *err = address_space_require_debug_info(&process->space);
	bool may_come_later = request->pending || (err && request->follow_children);
	if (err && !may_come_later)
		return err;
	ph_error_free(err);
	err = program_resolve_names(&session->trace.program, may_come_later);
	if (err && err->os_error == ENOENT && err->hint) {
		char *advice = ph_strdup(err->hint);
		ph_error_hint(err, "%s; if it comes later, by dlopen or exec, add -pending", advice);
		free(advice);
	}
	if (!err && request->fragments)
		err = functions_find(request->fragments->recorder, &process->space);
	return err;
}

static bool take_news(struct loop *loop, int timeout)
{
	struct pollfd sources[] = { { loop->session->guardian.socket, POLLIN, 0 },
		                    { loop->signals, POLLIN, 0 } };
	if (poll(sources, ARRAY_LENGTH(sources), timeout) <= 0)
		return false;
	if (sources[1].revents)
		job_control_take_signal(loop->session, loop->signals);
	struct message message;
	int fd;
	if (sources[0].revents && !(loop->guardian_gone = !message_receive(sources[0].fd, &message, &fd)))
		session_handle(loop->session, &message, fd);
	return true;
}

static void stop_if_due(struct loop *loop, uint64_t now)
{
	struct session *session = loop->session;
	double limit = session->request->seconds;
	bool is_over =
		limit > 0 && session->outcome->started && (double)(now - session->trace.began) >= limit * 1e9;
	if (!loop->stop_sent && (is_over || session->shortage.limit || session->error ||
	                         session->trace.emitter.error || session->outcome->stop_signal)) {
		reply_send(session->guardian.socket, &(struct reply){ .kind = REPLY_STOP });
		loop->stop_sent = true;
	}
}

static void tick(struct loop *loop, uint64_t now)
{
	struct session *session = loop->session;
	if (now - loop->last_tick < TICK_NANOSECONDS || !session->outcome->started || session->released ||
	    session->shortage.limit)
		return;
	loop->last_tick = now;
	vec_each(process, &session->processes) {
		translate_review_naming(*process);
		counters_read(*process, false);
	}
	session->trace.has_unexamined_context = false;
	emitter_flush(&session->trace.emitter);
	relay_drain(session->relay);
	if (session->request->on_progress)
		session->request->on_progress(session->request->context,
		                              (double)(now - session->trace.began) / 1e9,
		                              session->trace.listened);
}

static void read_each_process(void *context)
{
	struct loop *loop = context;
	vec_each(process, &loop->session->processes)
		loop->has_read |= reader_read_some(*process);
}

static bool read_rings(struct loop *loop)
{
	loop->has_read = false;
	return shortage_attempt(&loop->session->shortage, read_each_process, loop) && loop->has_read;
}

/** The target may run on for long, and have the memory. */
static void end_for_shortage(struct session *session)
{
	if (!session->shortage.limit || session->has_ended_for_shortage)
		return;
	session->has_ended_for_shortage = true;
	vec_each(process, &session->processes)
		vec_each(thread, &(*process)->threads)
			if ((*thread)->ring.area)
				(*thread)->position = (*thread)->known_end = ring_cursor(&(*thread)->ring);
	while (session->processes.count)
		session_end_process(session, vec_last(&session->processes));
	malloc_trim(0);
	const struct trace_request *request = session->request;
	char *text = ph_format("tracing ended early: phtrace came near %s; it needs less with -var, "
	                       "-function or -duration%s",
	                       session->shortage.limit, request->finds_loops ? ", or without -loops" : "");
	if (!session->outcome->started)
		session_fail(session,
		             ph_error_new("there is too little memory to trace: phtrace is near %s",
		                          session->shortage.limit),
		             STATUS_REFUSED);
	else if (request->on_notice)
		request->on_notice(request->context, text);
	emit_warning(&session->trace.emitter, true, "%s", text);
	free(text);
}

static bool is_behind(const struct session *session)
{
	vec_each(process, &session->processes)
		vec_each(thread, &(*process)->threads)
			if ((*thread)->position != (*thread)->known_end && !(*thread)->held)
				return true;
	return false;
}

static int poll_timeout(const struct loop *loop, uint64_t now)
{
	uint64_t idle = now - loop->last_work;
	if (loop->session->released)
		return -1;
	if (idle < AWAKE_NANOSECONDS && spin_wait_goes_on(&loop->spin_wait, now))
		return 0;
	return idle < TICK_NANOSECONDS ? SLEEP_MILLISECONDS : LONG_SLEEP_MILLISECONDS;
}

static bool is_finished(const struct loop *loop)
{
	const struct session *session = loop->session;
	return loop->guardian_gone ||
	       (session->released &&
	        (!session->request->command || session->root_ended || session->outcome->stop_signal));
}

static void run_loop(struct loop *loop)
{
	for (uint64_t now = monotonic_nanoseconds(), next_read = 0; !is_finished(loop);
	     now = monotonic_nanoseconds()) {
		if (loop->session->released)
			end_for_shortage(loop->session);
		else
			shortage_poll(&loop->session->shortage, now);
		// Only this thread's allocations are watched.
		if (!loop->session->shortage.is_roomy ||
		    !shortcut_is_on(loop->session->trace.program.shortcuts, SHORTCUT_RELAY))
			relay_stop(loop->session->relay);
		stop_if_due(loop, now);
		tick(loop, now);
		job_control_allow_stop(loop->session);
		bool has_read = now >= next_read && read_rings(loop);
		if (now >= next_read && !is_behind(loop->session))
			next_read = now + REST_NANOSECONDS;
		int timeout = has_read ? 0 : poll_timeout(loop, now);
		if (take_news(loop, timeout) || has_read)
			loop->last_work = monotonic_nanoseconds();
		else if (!timeout)
			spin_wait_yield(&loop->spin_wait); // the guardian may be waiting for this core
	}
}

static void warn_of_unmet_names(struct session *session)
{
	struct program *program = &session->trace.program;
	struct emitter *emitter = &session->trace.emitter;
	bool has_own_code = false;
	vec_each(image, &program->images)
		has_own_code |= (*image)->own;
	if (!has_own_code)
		emit_warning(emitter, false, "no code with debug information ran; build it with -g");
	struct ph_error *err = has_own_code ? program_resolve_names(program, false) : NULL;
	if (err)
		emit_warning(emitter, false, "%s", err->message);
	ph_error_free(err);
	vec_each(selected, &program->selection.selected)
		if (!selection_has_seen(&program->selection, (*selected)->expression))
			emit_warning(emitter, false,
			             "no access to %s was seen; it may be unused, kept in registers, or "
			             "optimised out",
			             (*selected)->expression);
	vec_each(label, &program->selection.labels)
		if (!selection_has_seen(&program->selection, label->expression))
			emit_warning(emitter, false, "no heap block got the name %s", label->expression);
}

/** Debug information is read as it is wanted, so only now is all known. */
static void warn_of_damage(struct session *session)
{
	vec_each(image, &session->trace.program.images)
		if ((*image)->own && module_is_damaged((*image)->module))
			emit_warning(
				&session->trace.emitter, true,
				"the debug information of %s is damaged, so arrays or lines may be missing; "
				"build it again",
				(*image)->path);
}

/** The kernel and the loader say nothing when they run off the end of a file. */
static struct ph_error *explain_early_death(const struct session *session)
{
	int signal = (int)session->end.code;
	if (!session->request->command || session->end.how != ENDING_SIGNALLED ||
	    (signal != SIGSEGV && signal != SIGBUS))
		return NULL;
	return ph_error_hint(
		ph_error_new("%s was killed while it was being loaded (%s)", session->request->command[0],
	                     strsignal(signal)),
		"it or one of its libraries may be cut short or damaged; build or copy that again");
}

static void finish(struct session *session)
{
	struct emitter *emitter = &session->trace.emitter;
	if (!session->released) {
		session_fail(session,
		             ph_error_hint(ph_error_new("the guardian process was killed"),
		                           "the program goes on untraced"),
		             STATUS_REFUSED);
		emit_warning(emitter, true, "tracing ended early: the guardian process was killed");
		session->end.nanoseconds = monotonic_nanoseconds() - session->trace.began;
	}
	if (!session->outcome->started && session->root_ended && !session->outcome->stop_signal)
		session_fail(session, explain_early_death(session), STATUS_REFUSED);
	end_for_shortage(session);
	while (session->processes.count)
		session_end_process(session, vec_last(&session->processes));
	if (session->outcome->started) {
		warn_of_unmet_names(session);
		warn_of_damage(session);
		if (session->trace.survey)
			survey_emit(session->trace.survey, &session->trace.program);
		emit(emitter, &(struct event){ EVENT_END, .end = session->end });
	}
	session_fail(session, emitter->error, STATUS_REFUSED);
	emitter->error = NULL;
}

static struct ph_error *prepare_attach(struct session *session)
{
	struct ph_error *err = process_create(&session->trace, session->request->pid, &session->prepared);
	vec_push(&session->processes, session->prepared);
	session->prepared->was_running = true;
	if (err && (err->os_error == EACCES || err->os_error == EPERM)) {
		int cause = err->os_error;
		ph_error_free(err);
		return explain_refusal(cause, session->request->pid, session->request->pid, false);
	}
	if (!err && !(err = session_check_program(session, session->prepared)))
		process_rehearse_adoption(session->prepared);
	return err;
}

static struct ph_error *prepare(struct session *session, char **path_ret)
{
	const struct trace_request *request = session->request;
	struct program *program = &session->trace.program;
	program->function = request->function;
	program->finds_loops = request->finds_loops;
	debug_info_read_sources_with(request->finds_loops ? text_file_read_moved : NULL);
	if (request->fragments) {
		program->fragments = &request->fragments->recorder->entries;
		session->trace.listener = request->fragments->recorder;
		session->trace.listener_ops = &fragment_reader;
		session->trace.only_listens = !request->variable_count;
	}
	if (request->finds_loops)
		session->trace.survey = survey_create(&session->trace.emitter, request->sample_limit);
	program->selection.restricted = request->variable_count || request->fragments;
	struct ph_error *err = shortcuts_without(getenv(SHORTCUTS_VARIABLE), &program->shortcuts)
	                               ?: decoder_create(&program->decoder);
	for (size_t at = 0; !err && at < request->variable_count; at++) {
		const char *expression = *vec_push(&program->selection.unresolved, request->variables[at]);
		err = is_label(expression) ? NULL : selector_check_syntax(expression);
	}
	if (err || !request->command)
		return err ? err : attach_precheck(request->pid);
	if ((err = find_program(request->command[0], path_ret)))
		session->outcome->error_status =
			err->os_error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
	return err ?: module_check_loadable(*path_ret);
}

/** The guardian comes first: pages that it shared would have to be copied while the target is paused. */
static struct ph_error *begin_attach(struct session *session)
{
	struct ph_error *err = guardian_start(session->request, NULL, NULL, &session->guardian);
	if (!err && (err = prepare_attach(session)))
		guardian_finish(&session->guardian);
	return err;
}

static struct ph_error *run(struct session *session, const char *path)
{
	struct ph_error *err = path ? NULL : begin_attach(session);
	if (err)
		return err;
	sigset_t old_mask;
	struct loop loop = { .session = session, .signals = job_control_begin(session->request, &old_mask) };
	if (loop.signals < 0) {
		err = ph_error_os(errno, "cannot wait for signals");
		if (!path)
			guardian_finish(&session->guardian);
		return err;
	}
	loop.spin_wait = spin_wait_begin();
	if (path)
		err = guardian_start(session->request, path, &old_mask, &session->guardian);
	else
		guardian_go_ahead(&session->guardian);
	if (!err) {
		shortage_watch(&session->shortage);
		run_loop(&loop);
		shortage_end();
		guardian_finish(&session->guardian);
		finish(session);
	}
	job_control_end(loop.signals, &old_mask);
	return err ? err : session->error;
}

struct ph_error *trace_run(const struct trace_request *request, struct event_sink *sink,
                           struct trace_outcome *outcome)
{
	*outcome = (struct trace_outcome){ .error_status = STATUS_REFUSED };
	struct session *session = ph_new(struct session);
	session->request = request;
	session->outcome = outcome;
	session->relay = relay_create(sink, request->apartness_of, request->analysis);
	emitter_init(&session->trace.emitter, shortage_guard(&session->shortage, relay_sink(session->relay)),
	             request->fragments || !request->apartness_of ? NULL : relay_apartness, session->relay);
	char *path = NULL;
	struct ph_error *err = prepare(session, &path);
	if (!err)
		err = run(session, path);
	while (session->processes.count)
		session_end_process(session, vec_last(&session->processes));
	free(path);
	vec_free(&session->processes);
	survey_destroy(session->trace.survey);
	heap_contexts_free(&session->trace);
	emitter_free(&session->trace.emitter);
	relay_destroy(session->relay);
	program_close(&session->trace.program);
	free(session);
	return err;
}

// What the front does about each message from the guardian.
#include <sys/wait.h>
#include <unistd.h>

#include "core/clock.h"
#include "tracer/heap/heap.h"
#include "tracer/job_control.h"
#include "tracer/loops/tracker.h"
#include "tracer/reader/naming.h"
#include "tracer/session.h"
#include "tracer/step/engine.h"
#include "tracer/translate/engine.h"
#include "tracer/watch/engine.h"

static struct traced_process *find_process(const struct session *session, pid_t pid)
{
	vec_each(process, &session->processes)
		if ((*process)->space.pid == pid)
			return *process;
	return NULL;
}

static void end_thread(struct traced_thread *thread)
{
	naming_abandon(thread);
	translate_end_thread(thread);
	reader_catch_up(thread->process);
	thread_destroy(thread);
}

void session_end_process(struct session *session, struct traced_process *process)
{
	while (process->threads.count)
		end_thread(vec_last(&process->threads));
	for (size_t at = session->processes.count; at-- > 0;)
		if (session->processes.items[at] == process)
			vec_remove(&session->processes, at);
	translate_end(process);
	step_forget_code(process);
	process_destroy(process);
}

static struct ph_error *add_process(struct session *session, pid_t pid, struct traced_process **ret)
{
	struct ph_error *err = process_create(&session->trace, pid, ret);
	vec_push(&session->processes, *ret);
	return err;
}

static struct ph_error *on_process(struct session *session, const struct message *message)
{
	struct traced_process *process = find_process(session, message->pid);
	struct ph_error *err = NULL;
	if (process && process == session->prepared) {
		process->space.live_tid = message->tid;
		err = address_space_refresh(&process->space);
	} else if (!process) {
		err = add_process(session, message->pid, &process);
	}
	if (!err && !session->outcome->started && process != session->prepared)
		err = session_check_program(session, process);
	session->prepared = NULL;
	if (!err)
		process_notice_images(process);
	return err;
}

static struct ph_error *on_forking(struct session *session, struct traced_thread *parent, pid_t pid)
{
	struct traced_process *child;
	naming_abandon(parent);
	translate_end_thread(parent);
	reader_catch_up(parent->process);
	struct ph_error *err = add_process(session, pid, &child);
	if (err)
		session_end_process(session, child);
	else
		process_inherit(child, parent);
	return err;
}

static struct ph_error *on_thread(struct traced_process *process, const struct message *message, int fd)
{
	struct ring ring = { 0 };
	vec_each(spare, &process->rings)
		if (spare->address == message->address)
			ring = *spare;
	if (!ring.area) {
		struct ph_error *err = ring_map(fd, message->address, message->count, &ring);
		if (err)
			return err;
		vec_push(&process->rings, ring);
	}
	reader_catch_up(process); // its creator has set its thread-locals up, which is no use of them
	struct traced_thread *thread = process_thread(process, message->tid);
	if (!thread)
		thread = thread_create(process, message->tid);
	thread->ring = ring;
	thread->position = thread->known_end = ring_cursor(&ring);
	thread->clock = ring_time();
	thread->tally = ring.area->tally;
	thread->first_regs = message->regs;
	thread_choose_recording(thread);
	tls_set_thread_pointer(thread, message->regs.fs_base);
	if (process->trace->survey && !thread->tracker)
		thread->tracker = tracker_create(process->trace->survey, thread);
	return NULL;
}

static struct ph_error *announce_start(struct session *session, const struct message *message)
{
	const struct trace_request *request = session->request;
	struct ph_error *err = request->on_target ? request->on_target(request->context, message->pid) : NULL;
	if (err)
		return err;
	uint32_t name_length;
	char *command = procfs_command_line(message->tid, &name_length);
	emit_start(&session->trace.emitter,
	           &(struct event_start){ .engine = engine_name(message->engine),
	                                  .command = command,
	                                  .name_length = name_length,
	                                  .pid = message->pid,
	                                  .attached = !request->command,
	                                  .partial = request->function || request->seconds > 0 });
	free(command);
	session->outcome->started = true;
	session->trace.began = monotonic_nanoseconds();
	return NULL;
}

static struct ph_error *on_ready(struct session *session, struct traced_process *process,
                                 const struct message *message, struct reply *reply)
{
	if (message->engine != ENGINE_TRANSLATE)
		translate_end(process);
	process_adopt(process);
	struct ph_error *err = message->engine == ENGINE_WATCH ? watch_choose(process, reply) : NULL;
	return err || session->outcome->started ? err : announce_start(session, message);
}

static void on_code_changed(struct traced_process *process)
{
	reader_catch_up(process);
	translate_code_changed(process);
	step_forget_code(process);
	ph_error_free(address_space_refresh(&process->space));
	process_notice_images(process);
}

static struct ph_error *answer_about_thread(struct session *session, struct traced_thread *thread,
                                            const struct message *message, struct reply *reply)
{
	switch (message->kind) {
	case MESSAGE_TRANSLATE:
		translate_on_request(thread, message, reply);
		break;
	case MESSAGE_STEP:
		step_on_request(thread, message, reply);
		break;
	case MESSAGE_WATCH_HIT:
		watch_on_hit(thread, message);
		break;
	case MESSAGE_RING_FULL:
		if (thread->held)
			naming_stop_holding(thread, &message->regs);
		reader_make_room(thread);
		break;
	case MESSAGE_FORKING:
		return on_forking(session, thread, (pid_t)message->count);
	default:
		end_thread(thread);
	}
	return NULL;
}

static struct ph_error *answer_about_process(struct session *session, struct traced_process *process,
                                             const struct message *message, int fd, struct reply *reply)
{
	struct traced_thread *thread = process_thread(process, message->tid);
	switch (message->kind) {
	case MESSAGE_THREAD:
		return on_thread(process, message, fd);
	case MESSAGE_CONTROL:
		return translate_on_control(process, message, fd, reply);
	case MESSAGE_ARENA:
		return translate_on_arena(process, message, fd);
	case MESSAGE_READY:
		return on_ready(session, process, message, reply);
	case MESSAGE_TERMINAL_USE:
		session->request->on_terminal_use(session->request->context);
		return NULL;
	case MESSAGE_CODE_CHANGED:
		on_code_changed(process);
		return NULL;
	default:
		reply->kind = thread ? REPLY_OK : REPLY_REFUSE;
		return thread ? answer_about_thread(session, thread, message, reply) : NULL;
	}
}

static struct ph_error *answer(struct session *session, const struct message *message, int fd,
                               struct reply *reply)
{
	struct traced_process *process = find_process(session, message->pid);
	if (message->kind == MESSAGE_PROCESS)
		return on_process(session, message);
	if (!process) {
		reply->kind = REPLY_REFUSE;
		return NULL;
	}
	if (message->kind == MESSAGE_PROCESS_END || message->kind == MESSAGE_THREAD_END) {
		reader_catch_up(process);
		shortage_commit(&session->shortage); // what is half destroyed cannot be destroyed again
	}
	if (message->kind == MESSAGE_PROCESS_END) {
		session_end_process(session, process);
		return NULL;
	}
	if (message->kind != MESSAGE_THREAD_END)
		process->space.live_tid = message->tid;
	struct ph_error *err = answer_about_process(session, process, message, fd, reply);
	address_space_forget_pages(&process->space);
	return err;
}

static void note_root_end(struct session *session, int wait_status)
{
	session->root_ended = true;
	session->outcome->ended = session->request->command;
	session->outcome->wait_status = wait_status;
	session->end.how = WIFSIGNALED(wait_status) ? ENDING_SIGNALLED : ENDING_EXITED;
	session->end.code = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

static void take_note(struct session *session, const struct message *message)
{
	const struct trace_request *request = session->request;
	switch (message->kind) {
	case MESSAGE_NOTICE:
		if (request->on_notice)
			request->on_notice(request->context, message->text);
		// fall through
	case MESSAGE_LOSS:
		emit_warning(&session->trace.emitter, message->kind == MESSAGE_LOSS, "%s", message->text);
		break;
	case MESSAGE_FAILURE: {
		struct ph_error *err = ph_error_new("%s", message->text);
		session_fail(session, message->hint[0] ? ph_error_hint(err, "%s", message->hint) : err,
		             (int)message->count);
		break;
	}
	case MESSAGE_ROOT_STOP:
		job_control_follow_program(session, (int)message->count);
		break;
	case MESSAGE_ROOT_END:
		note_root_end(session, (int)message->count);
		break;
	default:
		session->released = true;
		session->end.nanoseconds = monotonic_nanoseconds() - session->trace.began;
	}
}

struct question {
	struct session *session;
	const struct message *message;
	int fd;
	struct reply reply;
	struct ph_error *error;
};

static void answer_question(void *context)
{
	struct question *question = context;
	question->error = answer(question->session, question->message, question->fd, &question->reply);
}

void session_handle(struct session *session, const struct message *message, int fd)
{
	if (message->kind >= MESSAGE_NOTICE) {
		take_note(session, message);
		return;
	}
	struct question question = { session, message, fd, { .kind = REPLY_OK }, NULL };
	bool is_answered = shortage_attempt(&session->shortage, answer_question, &question);
	struct ph_error *err = question.error;
	if (fd >= 0)
		close(fd);
	if (err || !is_answered)
		question.reply.kind = REPLY_REFUSE;
	reply_send(session->guardian.socket, &question.reply);
	if (err && session->outcome->started) {
		emit_warning(&session->trace.emitter, true, "process %d is not traced: %s", message->pid,
		             err->message);
		ph_error_free(err);
	} else {
		session_fail(session, err, STATUS_REFUSED);
	}
}

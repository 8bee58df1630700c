// The guardian's end of the socket.
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "core/clock.h"
#include "tracer/process/lifecycle.h"
#include "tracer/process/procfs.h"

static uint64_t signal_bit(int signal)
{
	return UINT64_C(1) << (signal - 1);
}

/** True if the front would ask us to let go, were it not busy. See job_control.h. */
static bool is_stop_due(const struct guardian *guardian)
{
	const struct trace_request *request = guardian->request;
	uint64_t endings = signal_bit(SIGTERM) | signal_bit(SIGHUP) |
	                   (request->command ? 0 : signal_bit(SIGINT) | signal_bit(SIGQUIT));
	return guardian->stopping || procfs_status_number(guardian->front, "ShdPnd", 16) & endings ||
	       (request->seconds > 0 &&
	        (double)(monotonic_nanoseconds() - guardian->began) >= request->seconds * 1e9);
}

/** The socket has a timeout. A front that is far behind, or stopped, must not keep the target past the end.
 */
static bool receive(struct guardian *guardian, struct reply *ret)
{
	for (errno = 0; guardian->front_gone || !reply_receive(guardian->socket, ret); errno = 0) {
		if (errno != EAGAIN) {
			guardian->front_gone = guardian->stopping = true;
			return false;
		}
		if (guardian->running && is_stop_due(guardian)) {
			guardian->front_is_late = guardian->stopping = true;
			return false;
		}
	}
	guardian->stopping |= ret->kind == REPLY_STOP;
	return true;
}

static void await_awake(struct guardian *guardian)
{
	enum { AWAKE_NANOSECONDS = 2000000 };
	struct pollfd answer = { guardian->socket, POLLIN, 0 };
	for (uint64_t now = monotonic_nanoseconds(), end = now + AWAKE_NANOSECONDS;
	     now < end && spin_wait_goes_on(&guardian->spin_wait, now) && !poll(&answer, 1, 0);
	     now = monotonic_nanoseconds())
		spin_wait_yield(&guardian->spin_wait);
}

struct reply front_ask_about(struct tracee_group *group, struct message *message, int fd)
{
	struct guardian *guardian = group->guardian;
	if (guardian->front_is_late)
		return (struct reply){ .kind = REPLY_REFUSE };
	message->pid = group->pid;
	message->engine = guardian->engine;
	if (!message_send(guardian->socket, message, fd))
		guardian->front_gone = true;
	if (message->kind != MESSAGE_RING_FULL && message->reason != REASON_RING_FULL) // that takes long
		await_awake(guardian);
	struct reply reply;
	while (receive(guardian, &reply))
		if (reply.kind != REPLY_STOP)
			return reply;
	return (struct reply){ .kind = REPLY_REFUSE };
}

struct reply front_ask(struct tracee *tracee, struct message *message, int fd)
{
	message->tid = tracee->tid;
	message->regs = *tracee_regs(tracee);
	return front_ask_about(tracee->group, message, fd);
}

void front_tell(struct guardian *guardian, enum message_kind kind, const char *format, ...)
{
	struct message message = { .kind = kind };
	va_list args;
	va_start(args, format);
	vsnprintf(message.text, sizeof(message.text), format, args);
	va_end(args);
	message_send(guardian->socket, &message, -1);
}

void front_tell_number(struct guardian *guardian, enum message_kind kind, int number)
{
	message_send(guardian->socket, &(struct message){ .kind = kind, .count = number }, -1);
}

void front_tell_root_stop(struct guardian *guardian, int signal)
{
	if (!guardian->request->command || guardian->root_stopped == (signal != 0))
		return;
	guardian->root_stopped = signal;
	front_tell_number(guardian, MESSAGE_ROOT_STOP, signal);
	if (!signal && getppid() == guardian->front)
		kill(guardian->front, SIGCONT);
}

void front_tell_failure(struct guardian *guardian, struct ph_error *err, int status)
{
	struct message message = { .kind = MESSAGE_FAILURE, .count = status };
	snprintf(message.text, sizeof(message.text), "%s", err->message);
	snprintf(message.hint, sizeof(message.hint), "%s", err->hint ? err->hint : "");
	message_send(guardian->socket, &message, -1);
	ph_error_free(err);
}

void front_listen(struct guardian *guardian)
{
	struct reply reply;
	receive(guardian, &reply);
}

void front_record(struct tracee *tracee, const void *record, size_t size)
{
	if (!tracee->ring.area || ring_append(&tracee->ring, record, size))
		return;
	if (front_ask(tracee, &(struct message){ .kind = MESSAGE_RING_FULL }, -1).kind == REPLY_OK)
		ring_append(&tracee->ring, record, size);
}

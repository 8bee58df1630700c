#include "tracer/process/guardian.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/clock.h"
#include "tracer/process/lifecycle.h"
#include "tracer/process/procfs.h"

// The kernel reports stopped threads in a fixed order, so busy ones could starve the rest.
enum { STOPS_BETWEEN_SWEEPS = 64, STEPS_BETWEEN_MOVES = 16 };
enum { FRONT_TIMEOUT_MICROSECONDS = 500000 };

/** A new task whose creator was killed before it could report it belongs to no process of ours. */
static void release_orphans(struct guardian *guardian)
{
	for (struct u64_map_slot *slot; (slot = u64_map_next(&guardian->tracees, NULL));) {
		tracee_detach(slot->value);
		tracee_forget(guardian, slot->value);
	}
}

static void advance_groups(struct guardian *guardian)
{
	for (size_t at = guardian->groups.count; at-- > 0;) {
		struct tracee_group *group = guardian->groups.items[at];
		if (guardian->stopping)
			group_release(group, NULL);
		group_advance(group);
	}
	if (!guardian->groups.count)
		release_orphans(guardian);
}

static bool has_work_pending(const struct guardian *guardian)
{
	vec_each(group, &guardian->groups)
		if ((*group)->parked_count == (*group)->thread_count ||
		    (guardian->stopping && (*group)->phase != PHASE_RELEASING))
			return true;
	return false;
}

static void sweep(struct guardian *guardian)
{
	thread_ids tids = { 0 };
	u64_map_each(slot, &guardian->tracees)
		vec_push(&tids, (pid_t)slot->key);
	struct stop stop;
	vec_each(tid, &tids)
		if (stop_poll(*tid, &stop))
			guardian_handle_stop(guardian, &stop);
	vec_free(&tids);
}

static void wait_for_news(struct guardian *guardian, int timeout)
{
	struct pollfd sources[] = { { guardian->child_signals, POLLIN, 0 },
		                    { guardian->front_gone ? -1 : guardian->socket, POLLIN, 0 } };
	struct signalfd_siginfo info;
	poll(sources, ARRAY_LENGTH(sources), timeout);
	if (sources[0].revents)
		(void)!read(guardian->child_signals, &info, sizeof(info));
	if (sources[1].revents)
		front_listen(guardian);
}

/** Returns the milliseconds until more is due, or -1. */
static int do_what_is_due(struct guardian *guardian)
{
	unsigned for_waits = waits_end_overdue(guardian), for_holds = groups_end_long_holds(guardian);
	return (int)ph_min(for_waits, for_holds);
}

/** A step ends at once, and a core that went idle meanwhile could take far longer to wake. */
static bool poll_for_stop(struct guardian *guardian, struct stop *ret)
{
	enum { AWAKE_NANOSECONDS = 1000000 };
	for (uint64_t end = 0; !stop_poll(0, ret); spin_wait_yield(&guardian->spin_wait)) {
		if (guardian->engine != ENGINE_STEP)
			return false;
		uint64_t now = monotonic_nanoseconds();
		end = end ?: now + AWAKE_NANOSECONDS;
		if (now >= end || !spin_wait_goes_on(&guardian->spin_wait, now))
			return false;
	}
	return true;
}

/** On a busy machine, whoever is woken on another core waits out a time slice there: twice for each step. */
static void stay_near(struct guardian *guardian, pid_t tid)
{
	bool is_busy = !spin_wait_goes_on(&guardian->spin_wait, monotonic_nanoseconds());
	spin_wait_confine(&guardian->spin_wait,
	                  is_busy && guardian->tracees.count == 1 ? procfs_processor(tid) : -1);
}

static void serve_one(struct guardian *guardian, unsigned long turn)
{
	struct stop stop;
	if (has_work_pending(guardian)) {
		advance_groups(guardian);
	} else if (turn % STOPS_BETWEEN_SWEEPS == 0) {
		do_what_is_due(guardian);
		wait_for_news(guardian, 0);
		sweep(guardian);
	} else if (poll_for_stop(guardian, &stop)) {
		if (guardian->engine == ENGINE_STEP && guardian->steps++ % STEPS_BETWEEN_MOVES == 0)
			stay_near(guardian, stop.tid);
		guardian_handle_stop(guardian, &stop);
	} else {
		wait_for_news(guardian, do_what_is_due(guardian));
	}
}

static void serve(struct guardian *guardian)
{
	unsigned long turn = 0;
	while (guardian->groups.count)
		serve_one(guardian, ++turn);
	release_orphans(guardian);
	front_tell_number(guardian, MESSAGE_RELEASED, 0);
	while (guardian->request->command && guardian->root && !guardian->root_ended && !guardian->front_gone)
		serve_one(guardian, ++turn);
}

/** Out of reach of the terminal's signals, and holding none of the user's streams open. */
static void withdraw(void)
{
	// As a parent within the session, we would keep the program's process group from counting as
	// orphaned.
	setsid();
	prctl(PR_SET_NAME, "phtrace-guard");
	int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
	for (int fd = STDIN_FILENO; nowhere >= 0 && fd <= STDERR_FILENO; fd++)
		dup2(nowhere, fd);
}

/** False if the front has given up. */
static bool await_go_ahead(int socket)
{
	char byte;
	ssize_t got;
	while ((got = recv(socket, &byte, sizeof(byte), 0)) < 0 && (errno == EAGAIN || errno == EINTR))
		continue;
	return got > 0;
}

static void guardian_main(const struct trace_request *request, const char *path, const sigset_t *program_mask,
                          int socket)
{
	sigset_t signals;
	sigfillset(&signals);
	sigprocmask(SIG_SETMASK, &signals, NULL);
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	static struct guardian guardian;
	guardian = (struct guardian){ .request = request,
		                      .engine = request->engine,
		                      .socket = socket,
		                      .spin_wait = spin_wait_begin(),
		                      .front = getppid(),
		                      .exec_failure = -1 };
	guardian.child_signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	struct ph_error *err =
		guardian.child_signals < 0 ? ph_error_os(errno, "cannot wait for signals") : NULL;
	if (!err && path)
		err = start_launch(&guardian, path, program_mask);
	withdraw();
	if (!path && !await_go_ahead(socket))
		return;
	if (!err && !path)
		err = start_attach(&guardian);
	if (err) {
		front_tell_failure(&guardian, err, STATUS_REFUSED);
		guardian.stopping = true;
	}
	serve(&guardian);
}

struct ph_error *guardian_start(const struct trace_request *request, const char *path,
                                const sigset_t *program_mask, struct guardian_handle *ret)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return ph_error_os(errno, "cannot make a socket");
	struct timeval timeout = { .tv_usec = FRONT_TIMEOUT_MICROSECONDS };
	setsockopt(ends[1], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	pid_t pid = fork();
	if (pid == 0) {
		close(ends[0]);
		guardian_main(request, path, program_mask, ends[1]);
		_exit(0);
	}
	struct ph_error *err = pid < 0 ? ph_error_os(errno, "cannot start the guardian process") : NULL;
	close(ends[1]);
	if (err)
		close(ends[0]);
	*ret = (struct guardian_handle){ pid, ends[0] };
	return err;
}

void guardian_go_ahead(const struct guardian_handle *guardian)
{
	send(guardian->socket, "", 1, MSG_NOSIGNAL); // the front's loop finds out if it is gone
}

void guardian_finish(struct guardian_handle *guardian)
{
	close(guardian->socket);
	TEMP_FAILURE_RETRY(waitpid(guardian->pid, NULL, 0));
}

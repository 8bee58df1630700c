#include "opencl-shim/host/analyser.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/companion.h"

enum {
	LOG_DESCRIPTOR = 3,
	SOCKET_DESCRIPTOR = 4,
	NICENESS = 5,
	NAPS_A_SECOND = 200,
	NOTICE_SECONDS = 3,
	LONGEST_WAIT_SECONDS = 120
};

static _Noreturn void become_analyser(char *const *command, const int descriptors[4], bool is_beside_host)
{
	static const int places[] = { STDIN_FILENO, STDOUT_FILENO, LOG_DESCRIPTOR, SOCKET_DESCRIPTOR };
	int moved[ARRAY_LENGTH(places)];
	sigset_t none;
	sigemptyset(&none);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setpgid(0, 0); // the terminal's signals are for the host
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPROF, SIG_DFL);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (is_beside_host)
		(void)!nice(NICENESS);
	for (size_t at = 0; at < ARRAY_LENGTH(places); at++)
		moved[at] = fcntl(descriptors[at], F_DUPFD_CLOEXEC, SOCKET_DESCRIPTOR + 1);
	for (size_t at = 0; at < ARRAY_LENGTH(places); at++)
		dup2(moved[at], places[at]);
	unsetenv("LD_PRELOAD");
	execv(command[0], command);
	_exit(127);
}

struct ph_error *analyser_start(int log, const struct analyser_settings *settings, struct analyser *ret)
{
	*ret = (struct analyser){ .log = log,
		                  .control = -1,
		                  .answers.fd = memfd_create("phtrace-answers", MFD_CLOEXEC) };
	int control[2];
	if (ret->answers.fd < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, control) != 0)
		return ph_error_os(errno, "cannot start the kernel analyser");
	char *path = NULL, *effort = ph_format("%u", settings->effort ?: 1);
	struct ph_error *err = companion_find("phtrace-analyser", &path);
	const char *command[] = { path,
		                  effort,
		                  settings->is_strict  ? "strict"
		                  : settings->listener ? "split"
		                                       : "lenient",
		                  settings->group ?: "-",
		                  settings->item ?: "-",
		                  NULL };
	pid_t pid = err ? -1 : fork();
	if (pid == 0)
		become_analyser((char *const *)command,
		                (const int[]){ control[1], ret->answers.fd, log, settings->listener ?: -1 },
		                !settings->is_strict && !settings->listener);
	if (!err && pid < 0)
		err = ph_error_os(errno, "cannot start %s", path);
	ret->pid = ph_max(pid, 0);
	ret->control = control[0];
	close(control[1]);
	free(effort);
	free(path);
	return err;
}

static struct ph_error *send_packet(struct event_sink *sink, struct blob bytes)
{
	return sink->accept(
		sink, &(struct event){ EVENT_PACKET, .packet = { TOPIC_LAUNCHES, bytes.size, bytes.bytes } });
}

static struct ph_error *warn(struct event_sink *sink, const char *text, bool launches_lost)
{
	return sink->accept(sink, &(struct event){ EVENT_WARNING, .warning = { text, launches_lost } });
}

static struct ph_error *forward_one(struct event_sink *sink, uint64_t kind, struct blob body)
{
	if (kind == ANSWER_PACKET)
		return body.size <= PACKET_MAX_BYTES ? send_packet(sink, body)
		                                     : ph_error_new("a launch is too large to record");
	struct byte_reader in = blob_reader(body);
	const char *text = get_string(&in) ?: "";
	if (kind == ANSWER_WARNING)
		return warn(sink, text, get_number(&in));
	struct ph_error *err = ph_error_new("%s", text);
	err->hint = ph_strdup(get_string(&in));
	return err;
}

struct ph_error *analyser_forward(struct analyser *analyser, struct event_sink *sink)
{
	struct ph_error *err =
		analyser->has_begun
			? NULL
			: send_packet(sink, (struct blob){ (const uint8_t[]){ LAUNCH_PACKET_BEGIN }, 1 });
	analyser->has_begun = true;
	struct blob body;
	for (uint64_t kind; !err && record_next(&analyser->answers, &kind, &body);)
		err = forward_one(sink, kind, body);
	return err;
}

static bool has_ended(struct analyser *analyser, int options)
{
	pid_t ended = analyser->pid ? waitpid(analyser->pid, &analyser->wait_status, options) : 0;
	if (ended > 0 || (ended < 0 && errno != EINTR))
		analyser->pid = 0;
	return !analyser->pid;
}

/** Returns whether it had to hurry. */
static bool wait_until_interrupted(struct analyser *analyser)
{
	sigset_t stops;
	sigemptyset(&stops);
	sigaddset(&stops, SIGINT);
	sigaddset(&stops, SIGTERM);
	sigaddset(&stops, SIGHUP);
	bool is_hurried = false;
	for (int naps = 0; !has_ended(analyser, WNOHANG); naps++) {
		bool is_told = sigtimedwait(&stops, NULL,
		                            &(struct timespec){ .tv_nsec = 1000000000 / NAPS_A_SECOND }) > 0;
		if (naps == NOTICE_SECONDS * NAPS_A_SECOND && !is_hurried && isatty(STDERR_FILENO))
			fputs("phtrace: analysing the remaining launches; Ctrl-C skips them\n", stderr);
		if (is_told && is_hurried)
			kill(-analyser->pid, SIGKILL);
		else if (is_told || naps == LONGEST_WAIT_SECONDS * NAPS_A_SECOND)
			is_hurried = send(analyser->control, &(char){ CONTROL_HURRY }, 1, MSG_NOSIGNAL) == 1;
	}
	return is_hurried;
}

struct ph_error *analyser_finish(struct analyser *analyser, struct event_sink *sink, bool may_hurry)
{
	send(analyser->control, &(char){ CONTROL_LOG_COMPLETE }, 1, MSG_NOSIGNAL);
	bool is_hurried = may_hurry && wait_until_interrupted(analyser);
	while (!has_ended(analyser, 0))
		continue;
	struct ph_error *err = analyser_forward(analyser, sink);
	struct stat log;
	if (!err && is_hurried)
		err = warn(sink,
		           "the analysis was cut short, so later launches say that any byte may be accessed",
		           false);
	if (!err && analyser->wait_status)
		err = warn(sink, "the kernel analyser ended early, so launches may be missing", true);
	if (!err && fstat(analyser->log, &log) == 0 && (log.st_mode & ALLPERMS) == LAUNCH_LOG_FAILED_MODE)
		err = warn(sink, "the host could not write to the log, so launches are missing", true);
	return err;
}

void analyser_close(struct analyser *analyser)
{
	if (analyser->pid)
		kill(analyser->pid, SIGKILL);
	while (!has_ended(analyser, 0))
		continue;
	if (analyser->control >= 0)
		close(analyser->control);
	if (analyser->answers.fd >= 0)
		close(analyser->answers.fd);
	vec_free(&analyser->answers.buffer);
}

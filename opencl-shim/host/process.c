#include "opencl-shim/host/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/memory.h"
#include "core/program_path.h"

enum { TICK_NANOSECONDS = 100000000 };

struct host {
	const struct host_request *request;
	struct trace_outcome *outcome;
	sigset_t awaited, old_mask;
	sighandler_t old_child_handler;
	pid_t pid;
	uint64_t began;
};

static char *join_words(char *const *words)
{
	char *text = ph_strdup(*words);
	while (*++words) {
		char *longer = ph_format("%s %s", text, *words);
		free(text);
		text = longer;
	}
	return text;
}

static void block_signals(struct host *host)
{
	static const int awaited[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGCHLD };
	struct sigaction hangup;
	sigemptyset(&host->awaited);
	for (size_t at = 0; at < ARRAY_LENGTH(awaited); at++)
		sigaddset(&host->awaited, awaited[at]);
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN) // as under nohup
		sigdelset(&host->awaited, SIGHUP);
	sigset_t blocked = host->awaited;
	sigaddset(&blocked, SIGPIPE);
	sigaddset(&blocked, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &blocked, &host->old_mask);
	host->old_child_handler = signal(SIGCHLD, SIG_DFL);
}

static _Noreturn void become_host(const struct host *host, const char *path, int gate, int failure)
{
	char go;
	if (read(gate, &go, 1) == 1) {
		signal(SIGCHLD, host->old_child_handler);
		sigprocmask(SIG_SETMASK, &host->old_mask, NULL);
		execvp(path, host->request->command);
		int cause = errno;
		(void)!write(failure, &cause, sizeof(cause));
	}
	_exit(STATUS_CANNOT_RUN);
}

static struct ph_error *cannot_run(struct host *host, struct ph_error *err)
{
	host->outcome->error_status = err->os_error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
	return err;
}

/** The child waits at a gate until on_target has agreed. */
static struct ph_error *start(struct host *host, const char *path)
{
	int gate[2], failure[2], cause;
	if (pipe2(gate, O_CLOEXEC) != 0 || pipe2(failure, O_CLOEXEC) != 0 || (host->pid = fork()) < 0)
		return ph_error_os(errno, "cannot start %s", path);
	if (host->pid == 0) {
		close(gate[1]);
		become_host(host, path, gate[0], failure[1]);
	}
	close(gate[0]);
	close(failure[1]);
	struct ph_error *err = host->request->on_target(host->request->context, host->pid);
	host->began = monotonic_nanoseconds();
	if (!err)
		(void)!write(gate[1], "", 1);
	close(gate[1]);
	if (!err && read(failure[0], &cause, sizeof(cause)) == sizeof(cause))
		err = cannot_run(host, ph_error_os(cause, "cannot run %s", host->request->command[0]));
	close(failure[0]);
	if (err)
		waitpid(host->pid, NULL, 0);
	return err;
}

static uint64_t nanoseconds_so_far(const struct host *host)
{
	return monotonic_nanoseconds() - host->began;
}

/** Ends when the host does, or when phtrace is told to stop. The host then goes on. */
static void await_end(struct host *host)
{
	struct trace_outcome *outcome = host->outcome;
	while (!(outcome->ended = waitpid(host->pid, &outcome->wait_status, WNOHANG) == host->pid) &&
	       !outcome->stop_signal) {
		siginfo_t info;
		int number = sigtimedwait(&host->awaited, &info,
		                          &(struct timespec){ .tv_nsec = TICK_NANOSECONDS });
		// The terminal sends these to the host too, and what they do is up to that.
		bool is_for_host = (number == SIGINT || number == SIGQUIT) && info.si_code == SI_KERNEL;
		if (number > 0 && number != SIGCHLD && !is_for_host)
			outcome->stop_signal = number;
		host->request->on_tick(host->request->context);
	}
}

static struct event_end end_of(const struct host *host)
{
	int status = host->outcome->wait_status;
	struct event_end end = { ENDING_DETACHED, .nanoseconds = nanoseconds_so_far(host) };
	if (host->outcome->ended) {
		end.how = WIFSIGNALED(status) ? ENDING_SIGNALLED : ENDING_EXITED;
		end.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
	}
	return end;
}

struct ph_error *host_run(const struct host_request *request, struct event_sink *sink,
                          struct trace_outcome *outcome)
{
	*outcome = (struct trace_outcome){ .error_status = STATUS_REFUSED };
	struct host host = { .request = request, .outcome = outcome };
	char *path = NULL;
	struct ph_error *err = find_program(request->command[0], &path);
	if (err)
		return cannot_run(&host, err);
	block_signals(&host);
	err = start(&host, path);
	free(path);
	if (err)
		return err;
	char *command = join_words(request->command);
	outcome->started = true;
	struct event_start begun = { "", command, .pid = host.pid,
		                     .name_length = strlen(request->command[0]) };
	err = sink->accept(sink, &(struct event){ EVENT_START, .start = begun });
	free(command);
	await_end(&host);
	return ph_error_first(err, sink->accept(sink, &(struct event){ EVENT_END, .end = end_of(&host) }));
}

#include "cli/view_streams.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "events/figures.h"

enum { CHUNK_BYTES = 16384, LAST_CHUNKS = 16 };

static void write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t wrote = write(fd, (const char *)bytes + done, size - done);
		if (wrote < 0 && errno != EAGAIN && errno != EINTR)
			return;
		if (wrote < 0)
			poll(&(struct pollfd){ fd, POLLOUT, 0 }, 1, -1);
		done += ph_max(wrote, 0);
	}
}

/** A stream that the program's output would have gone to. */
static int screen_of(const struct view_streams *streams)
{
	return streams->saved[STDERR_FILENO] >= 0
	               ? streams->saved[STDERR_FILENO]
	               : ph_max(streams->saved[STDOUT_FILENO], streams->saved[STDIN_FILENO]);
}

static _Noreturn void stand_in(int lifeline, int master, int screen)
{
	setsid();
	prctl(PR_SET_NAME, "phtrace-output");
	int kept[] = { lifeline, master, screen };
	for (int fd = 0; fd < STANDARD_STREAMS; fd++)
		dup2(kept[fd], fd);
	close_range(STANDARD_STREAMS, ~0U, 0);
	char bytes[CHUNK_BYTES];
	(void)!read(0, bytes, 1);
	(void)!write(1, &(char){ CEOF }, 1);
	for (ssize_t got = 0; got >= 0 || errno == EAGAIN; got = read(1, bytes, sizeof(bytes))) {
		write_all(2, bytes, ph_max(got, 0));
		poll(&(struct pollfd){ 1, POLLIN, 0 }, 1, -1);
	}
	_exit(0);
}

/** Without it, the program's writes would fail once phtrace was killed. It is no child of ours. */
static struct ph_error *start_stand_in(struct view_streams *streams)
{
	int ends[2];
	if (pipe2(ends, O_CLOEXEC) != 0)
		return ph_error_os(errno, "cannot make a pipe");
	pid_t pid = fork();
	if (pid == 0) {
		if (fork() == 0)
			stand_in(ends[0], streams->master, screen_of(streams));
		_exit(0);
	}
	struct ph_error *err = pid < 0 ? ph_error_os(errno, "cannot start a process") : NULL;
	if (!err)
		waitpid(pid, NULL, 0);
	close(ends[0]);
	streams->lifeline = ends[1];
	return err;
}

static struct ph_error *open_pseudo_terminal(struct view_streams *streams)
{
	struct winsize size = { 0 };
	struct termios modes;
	ioctl(screen_of(streams), TIOCGWINSZ, &size);
	if (openpty(&streams->master, &streams->slave, NULL, NULL, &size) != 0 ||
	    tcgetattr(streams->slave, &modes) != 0)
		return ph_error_hint(ph_error_os(errno, "cannot make a terminal for the program's output"),
		                     "run it without -tui");
	modes.c_oflag &= ~OPOST; // the real one does that
	tcsetattr(streams->slave, TCSANOW, &modes);
	fcntl(streams->master, F_SETFD, FD_CLOEXEC);
	fcntl(streams->slave, F_SETFD, FD_CLOEXEC);
	fcntl(streams->master, F_SETFL, O_NONBLOCK);
	return NULL;
}

struct ph_error *view_streams_open(struct view_streams *ret)
{
	*ret = (struct view_streams){
		.master = -1, .slave = -1, .lifeline = -1, .wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)
	};
	transcript_init(&ret->transcript);
	for (int fd = 0; fd < STANDARD_STREAMS; fd++)
		ret->saved[fd] = isatty(fd) ? fcntl(fd, F_DUPFD_CLOEXEC, STANDARD_STREAMS) : -1;
	ret->has_input = ret->saved[STDIN_FILENO] >= 0;
	struct ph_error *err =
		ret->wake < 0 ? ph_error_os(errno, "cannot make an event") : open_pseudo_terminal(ret);
	if (err || (err = start_stand_in(ret)))
		return err;
	for (int fd = 0; fd < STANDARD_STREAMS; fd++)
		if (ret->saved[fd] >= 0)
			dup2(ret->slave, fd);
	return NULL;
}

static void take_back(struct view_streams *streams)
{
	for (int fd = 0; fd < STANDARD_STREAMS && streams->slave >= 0; fd++)
		if (streams->saved[fd] >= 0)
			dup2(streams->saved[fd], fd);
	if (streams->slave >= 0)
		close(streams->slave);
	streams->slave = -1;
}

static void print_kept(struct view_streams *streams)
{
	const struct transcript *kept = &streams->transcript;
	if (kept->total > kept->bytes.count)
		dprintf(screen_of(streams),
		        "phtrace: the first %s bytes of the program's output were not kept\n",
		        figure_exact(kept->total - kept->bytes.count).text);
	write_all(screen_of(streams), kept->bytes.items, kept->bytes.count);
	struct termios modes;
	if (tcgetattr(streams->master, &modes) == 0) {
		modes.c_lflag &= ~ECHO; // the real terminal does that from now on
		tcsetattr(streams->master, TCSANOW, &modes);
	}
}

/** Returns what read did. */
static ssize_t take_output(struct view_streams *streams, bool passes)
{
	char bytes[CHUNK_BYTES];
	ssize_t got = read(streams->master, bytes, sizeof(bytes));
	if (got > 0 && passes)
		write_all(screen_of(streams), bytes, got);
	else if (got > 0)
		transcript_add(&streams->transcript, bytes, got);
	return got;
}

/** False if the terminal has no more to give. */
static bool pass_input(struct view_streams *streams, short events)
{
	char bytes[CHUNK_BYTES] = { CEOF };
	ssize_t got = read(streams->saved[STDIN_FILENO], bytes, sizeof(bytes));
	if (got >= 0)
		(void)!write(streams->master, bytes, ph_max(got, 1));
	else // the job is in the background
		poll(&(struct pollfd){ streams->wake, POLLIN, 0 }, 1, 100);
	return !(events & POLLHUP);
}

static void *pump(void *context)
{
	struct view_streams *streams = context;
	struct pollfd sources[] = { { streams->wake, POLLIN, 0 },
		                    { streams->master, POLLIN, 0 },
		                    { -1, POLLIN, 0 } };
	bool passes = false;
	while (!(streams->must_end && passes)) {
		poll(sources, ARRAY_LENGTH(sources), -1);
		eventfd_read(streams->wake, &(eventfd_t){ 0 });
		if (sources[1].revents && take_output(streams, passes) < 0 && errno != EAGAIN)
			sources[1].fd = -1;
		if (sources[2].revents && !streams->must_end && !pass_input(streams, sources[2].revents))
			sources[2].fd = -1;
		if (!passes && (passes = streams->is_passing)) {
			print_kept(streams);
			sources[2].fd = streams->saved[STDIN_FILENO];
		}
	}
	for (int left = LAST_CHUNKS; left && take_output(streams, true) > 0; left--)
		continue;
	return NULL;
}

struct ph_error *view_streams_start(struct view_streams *streams)
{
	if (streams->has_thread)
		return NULL;
	take_back(streams);
	struct ph_error *err = quiet_thread_start(&streams->thread, pump, streams);
	streams->has_thread = !err;
	return err;
}

void view_streams_pass_on(struct view_streams *streams)
{
	streams->is_passing = true;
	eventfd_write(streams->wake, 1);
}

void view_streams_close(struct view_streams *streams)
{
	take_back(streams);
	streams->must_end = true;
	view_streams_pass_on(streams);
	if (streams->has_thread)
		pthread_join(streams->thread, NULL);
	else if (streams->master >= 0)
		pump(streams); // the loader may have had something to say
	int fds[] = { streams->master,   streams->lifeline, streams->wake,
		      streams->saved[0], streams->saved[1], streams->saved[2] };
	for (size_t at = 0; at < ARRAY_LENGTH(fds); at++)
		if (fds[at] >= 0)
			close(fds[at]);
	transcript_deinit(&streams->transcript);
}

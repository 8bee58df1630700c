#include "tui/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "core/threads.h"
#include "tui/pen.h"
#include "tui/tui.h"

// It defines macros with ordinary names, so it comes last.
#include <term.h>

enum { ESCAPE_MILLISECONDS = 25 };

static const int stops[] = { SIGTSTP, SIGTTIN, SIGTTOU };

struct terminal {
	FILE *stream;
	SCREEN *screen;
	struct sigaction old_actions[NSIG];
};

/** For the signal handlers, which cannot call ncurses. */
static struct {
	int fd;
	struct termios modes;
	char farewell[256];
	atomic_bool is_taken, is_stopping;
} way_back;

void tui_abandon(void)
{
	if (!atomic_exchange(&way_back.is_taken, false))
		return;
	(void)!write(way_back.fd, way_back.farewell, strlen(way_back.farewell));
	tcsetattr(way_back.fd, TCSANOW, &way_back.modes);
}

static void on_stop(int signal)
{
	int saved_errno = errno;
	struct sigaction ours;
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, signal);
	way_back.is_stopping = true;
	tui_abandon();
	sigaction(signal, &(struct sigaction){ .sa_handler = SIG_DFL }, &ours);
	raise(signal);
	pthread_sigmask(SIG_UNBLOCK, &set, NULL);
	sigaction(signal, &ours, NULL);
	way_back.is_stopping = false;
	errno = saved_errno;
}

static bool is_in_background(int fd)
{
	pid_t group = tcgetpgrp(fd);
	return group > 0 && group != getpgrp();
}

static bool has_sequence(const char *name)
{
	return (intptr_t)tigetstr(name) > 0;
}

static bool can_address_cursor(int fd)
{
	int status;
	if (setupterm(NULL, fd, &status) != OK)
		return false;
	bool can = has_sequence("cup");
	del_curterm(cur_term);
	return can;
}

bool tui_suits_terminal(void)
{
	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && isatty(STDERR_FILENO) &&
	       !is_in_background(STDOUT_FILENO) && can_address_cursor(STDOUT_FILENO);
}

/** The standard streams may be the program's, and redirected. */
static int open_terminal(void)
{
	for (int fd = STDERR_FILENO; fd >= STDIN_FILENO; fd--)
		if (isatty(fd) && (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDWR)
			return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	return isatty(STDOUT_FILENO) || isatty(STDERR_FILENO) ? open("/dev/tty", O_RDWR | O_CLOEXEC) : -1;
}

static struct ph_error *check_terminal(int fd)
{
	if (is_in_background(fd))
		return ph_error_hint(ph_error_new("the view cannot run in the background"),
		                     "start it without &");
	if (!can_address_cursor(fd))
		return ph_error_hint(
			ph_error_new("a terminal of type \"%s\" cannot show the view", getenv("TERM") ?: ""),
			"set TERM to a type that is installed, such as xterm-256color");
	return NULL;
}

struct ph_error *terminal_find(struct terminal **ret)
{
	int fd = open_terminal();
	if (fd < 0)
		return ph_error_hint(ph_error_new("the view needs a terminal"),
		                     "for text, leave out -tui, or use: phtrace report FILE");
	struct ph_error *err = check_terminal(fd);
	if (err) {
		close(fd);
		return err;
	}
	*ret = ph_new(struct terminal);
	if (!((*ret)->stream = fdopen(fd, "r+")))
		ph_out_of_memory();
	return NULL;
}

static void catch_signals(const struct terminal *terminal, const int *signals, size_t count,
                          struct sigaction action)
{
	sigfillset(&action.sa_mask);
	for (size_t at = 0; at < count; at++)
		if (terminal->old_actions[signals[at]].sa_handler == SIG_DFL)
			sigaction(signals[at], &action, NULL);
}

/** Also undoes the handlers that ncurses installs, which would run on the wrong thread. */
static void restore_actions(const struct terminal *terminal)
{
	static const int of_ncurses[] = { SIGINT, SIGTERM, SIGWINCH };
	for (size_t at = 0; at < ARRAY_LENGTH(of_ncurses); at++)
		sigaction(of_ncurses[at], &terminal->old_actions[of_ncurses[at]], NULL);
	for (size_t at = 0; at < ARRAY_LENGTH(stops); at++)
		sigaction(stops[at], &terminal->old_actions[stops[at]], NULL);
}

static void prepare_farewell(void)
{
	static const char *const names[] = { "sgr0", "cnorm", "rmkx", "rmcup" };
	char *end = way_back.farewell;
	for (size_t at = 0; at < ARRAY_LENGTH(names); at++) {
		const char *sequence = has_sequence(names[at]) ? tigetstr(names[at]) : "";
		size_t size = strcspn(sequence, "$"); // a delay follows that
		if (size < sizeof(way_back.farewell) / ARRAY_LENGTH(names))
			end = mempcpy(end, sequence, size);
	}
	*end = 0;
}

void terminal_enter(struct terminal *terminal)
{
	way_back.fd = fileno(terminal->stream);
	tcgetattr(way_back.fd, &way_back.modes);
	for (int signal = 1; signal < NSIG; signal++)
		sigaction(signal, NULL, &terminal->old_actions[signal]);
	use_env(false);
	use_tioctl(true);
	if (!(terminal->screen = newterm(NULL, terminal->stream, terminal->stream)))
		ph_out_of_memory(); // terminal_find has ruled out all else
	prepare_farewell();
	way_back.is_taken = true;
	restore_actions(terminal);
	catch_signals(terminal, stops, ARRAY_LENGTH(stops),
	              (struct sigaction){ .sa_handler = on_stop, .sa_flags = SA_RESTART });
	cbreak();
	noecho();
	nonl();
	keypad(stdscr, true);
	nodelay(stdscr, true);
	typeahead(-1);
	set_escdelay(ESCAPE_MILLISECONDS);
	curs_set(0);
	styles_init();
}

bool terminal_is_ours(void)
{
	return way_back.is_taken;
}

static bool follow_size(void)
{
	struct winsize size;
	if (ioctl(way_back.fd, TIOCGWINSZ, &size) != 0 || !size.ws_row || !size.ws_col ||
	    !is_term_resized(size.ws_row, size.ws_col))
		return false;
	resize_term(size.ws_row, size.ws_col);
	clearok(curscr, true);
	return true;
}

static int await_foreground(int milliseconds)
{
	if (way_back.is_stopping || is_in_background(way_back.fd)) {
		poll(NULL, 0, milliseconds);
		return TERMINAL_NO_KEY;
	}
	endwin(); // so that the next refresh sets everything up again
	way_back.is_taken = true;
	refresh();
	return TERMINAL_REDRAW;
}

int terminal_read_key(int milliseconds)
{
	if (!terminal_is_ours())
		return await_foreground(milliseconds);
	if (follow_size())
		return TERMINAL_REDRAW;
	int key = getch();
	struct pollfd input = { way_back.fd, POLLIN, 0 };
	if (key == ERR && poll(&input, 1, milliseconds) > 0 && terminal_is_ours())
		key = getch();
	if (input.revents & (POLLHUP | POLLERR | POLLNVAL))
		return TERMINAL_GONE;
	return key <= 0 ? TERMINAL_NO_KEY : key;
}

void terminal_leave(struct terminal *terminal)
{
	if (terminal_is_ours())
		endwin();
	way_back.is_taken = false;
	restore_actions(terminal);
	delscreen(terminal->screen);
}

void terminal_destroy(struct terminal *terminal)
{
	fclose(terminal->stream);
	free(terminal);
}

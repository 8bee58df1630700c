// The only place that prints an error and exits.
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/completion/complete.h"
#include "cli/help.h"
#include "dwarf/info/libdwarf_use.h"
#include "tui/tui.h"

#define VERSION "0.1.0"

static void exit_out_of_memory(void)
{
	tui_abandon();
	fputs("phtrace: out of memory\nphtrace: a trace needs less if it is made with -var, -function or "
	      "-duration\n",
	      stderr);
	_exit(STATUS_REFUSED);
}

static void say(const char *text)
{
	(void)!write(STDERR_FILENO, text, strlen(text));
}

/** Either way the guardian sees the front end, and frees the target. */
static void on_fault(int number)
{
	tui_abandon();
	if (libdwarf_file_in_use) {
		say("phtrace: libdwarf crashed on the debug information of ");
		say(libdwarf_file_in_use);
		say("\nphtrace: it is probably damaged; build it again\n");
		_exit(STATUS_REFUSED);
	}
	raise(number);
}

static void catch_faults(void)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT };
	struct sigaction action = { .sa_handler = on_fault, .sa_flags = SA_RESETHAND }, old;
	sigfillset(&action.sa_mask);
	// One that is ignored must stay so, for the program to inherit.
	for (size_t at = 0; at < ARRAY_LENGTH(faults); at++)
		if (sigaction(faults[at], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
			sigaction(faults[at], &action, NULL);
}

/** Else a file of ours would take a closed stream's number. The program still finds it closed. */
static void reserve_standard_streams(void)
{
	int fd;
	do
		fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

static int die_by(int number)
{
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, number);
	prctl(PR_SET_DUMPABLE, 0); // a core of ours would replace the program's
	signal(number, SIG_DFL);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	raise(number);
	return 128 + number;
}

static struct ph_error *run(const struct options *options, struct trace_outcome *outcome)
{
	if (options->help || options->version) {
		if (options->help)
			help_print(options->command, stdout);
		else
			puts("phtrace " VERSION);
		return fflush(stdout) == 0 ? NULL : ph_error_os(errno, "cannot write to standard output");
	}
	return options->command->run(options, outcome);
}

int main(int argc, char **argv)
{
	ph_on_out_of_memory(exit_out_of_memory);
	catch_faults();
	reserve_standard_streams();
	setlocale(LC_CTYPE, "");
	if (argc > 2 && strcmp(argv[1], "-complete") == 0) {
		complete_print(argv + 2, argc - 2, stdout);
		return 0;
	}
	struct options options;
	struct trace_outcome outcome = { .error_status = STATUS_REFUSED };
	struct ph_error *err = options_parse(argc, argv, &options);
	if (!err)
		err = run(&options, &outcome);
	bool attached = options.pid;
	options_free(&options);
	if (err) {
		ph_error_print(err, stderr);
		ph_error_free(err);
		return outcome.error_status;
	}
	if (outcome.ended)
		return WIFSIGNALED(outcome.wait_status) ? die_by(WTERMSIG(outcome.wait_status))
		                                        : WEXITSTATUS(outcome.wait_status);
	return outcome.stop_signal && !attached ? die_by(outcome.stop_signal) : 0;
}

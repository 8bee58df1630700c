// Answers each line of input, as a program on a terminal does. Usage: interactive [polite]
// A polite one tidies up before it lets Ctrl-Z stop it, and survives Ctrl-C. Given "z", any stops itself.
#include "check.h"

static volatile int cells[1000];

static void on_interrupt(int number, siginfo_t *info, void *context)
{
	(void)number, (void)info, (void)context;
	say("interrupted\n");
}

static void on_suspend(int number, siginfo_t *info, void *context)
{
	(void)info, (void)context;
	say("tidied up\n");
	signal(number, SIG_DFL);
	raise(number);
	handle(number, on_suspend, SA_RESTART | SA_NODEFER);
}

int main(int argc, char **argv)
{
	(void)argc;
	if (is(argv[1], "polite")) {
		handle(SIGINT, on_interrupt, SA_RESTART);
		handle(SIGTSTP, on_suspend, SA_RESTART | SA_NODEFER);
	}
	allow_any_tracer();
	exercise(cells, LENGTH(cells), 0);
	say("ready\n");
	for (char line[64]; fgets(line, sizeof(line), stdin);) {
		if (is(line, "z\n"))
			raise(SIGTSTP);
		exercise(cells, LENGTH(cells), line[0]);
		dprintf(STDOUT_FILENO, "got %s", line);
	}
	say("done\n");
	return 0;
}

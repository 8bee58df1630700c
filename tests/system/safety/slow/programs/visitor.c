// Usage: visitor PHTRACE VISITS PROGRAM. Attaches to a program of tracees/repeat.h again and again, ends each
// visit in another way and at a random moment, and asks the program whether it is well. In a shell, the waits
// would cost more than the visits, and miss the short moments.
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// A killed guardian leaves its memory in the program, so each program has only so many visits.
enum { VISITS_EACH = 25, LIMIT_SECONDS = 120, POLL_MICROSECONDS = 200 };

enum ending { DETACH, KILL_FRONT, KILL_GUARDIAN, KILL_DETACHING_GUARDIAN, KILL_BOTH, ENDINGS };

static const char TRACE[] = "visit.pht";

struct target {
	pid_t pid;
	FILE *input, *output;
};

static unsigned seed;
static long visit;

static void require(bool holds, const char *what)
{
	if (!holds)
		errx(EXIT_FAILURE, "visit %ld, ending %ld: not true that %s", visit, visit % ENDINGS, what);
}

static pid_t start(char *const *command, int input, int output)
{
	pid_t pid = fork();
	require(pid >= 0, "it can fork");
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	signal(SIGINT, SIG_DFL);
	dup2(input, STDIN_FILENO);
	dup2(output, STDOUT_FILENO);
	execv(command[0], command);
	err(EXIT_FAILURE, "%s", command[0]);
}

static int reap(pid_t pid)
{
	int status;
	require(waitpid(pid, &status, 0) == pid, "it can wait");
	return status;
}

static void hear(const struct target *target, const char *expected)
{
	char line[64];
	require(fgets(line, sizeof(line), target->output) && !strcmp(line, expected), "the program is well");
}

static struct target start_target(char *program)
{
	int input[2], output[2];
	require(!pipe2(input, O_CLOEXEC) && !pipe2(output, O_CLOEXEC), "there are pipes");
	struct target target = { start((char *[]){ program, "0", NULL }, input[0], output[1]),
		                 fdopen(input[1], "w"), fdopen(output[0], "r") };
	close(input[0]);
	close(output[1]);
	hear(&target, "ready\n");
	return target;
}

static void finish_target(const struct target *target)
{
	fclose(target->input);
	hear(target, "done\n");
	fclose(target->output);
	require(!reap(target->pid), "the program ends well");
}

static pid_t tracer_of(pid_t pid)
{
	static const char field[] = "TracerPid:";
	char text[1024];
	snprintf(text, sizeof(text), "/proc/%d/status", pid);
	int fd = open(text, O_RDONLY);
	ssize_t size = read(fd, text, sizeof(text) - 1);
	close(fd);
	text[size > 0 ? size : 0] = 0;
	const char *found = strstr(text, field);
	require(found, "the program lives");
	return (pid_t)strtol(found + strlen(field), NULL, 10);
}

/** Short pauses are as likely as long ones, up to 2^bits microseconds. */
static void pause_up_to(int bits)
{
	usleep(rand_r(&seed) % (1 << (bits - rand_r(&seed) % 7)));
}

static void await_progress(pid_t front)
{
	require(!waitpid(front, NULL, WNOHANG), "phtrace attaches");
	usleep(POLL_MICROSECONDS);
}

/** Returns a descriptor of the guardian. A third of the visits end while it is still attaching. */
static int await_moment(const struct target *target, pid_t front)
{
	pid_t guardian;
	while (!(guardian = tracer_of(target->pid)))
		await_progress(front);
	int handle = pidfd_open(guardian, 0);
	require(handle >= 0, "the guardian lives");
	// The trace file gets its header when the engine is set up.
	for (struct stat status; visit % 3 && (stat(TRACE, &status) != 0 || !status.st_size);)
		await_progress(front);
	pause_up_to(15);
	return handle;
}

static void pay_visit(char *phtrace, const struct target *target)
{
	enum ending ending = visit % ENDINGS;
	char pid[16];
	snprintf(pid, sizeof(pid), "%d", target->pid);
	unlink(TRACE);
	// After a detach, -loops would go on to read the source.
	char *loops = visit % 2 && ending != DETACH ? "-loops" : NULL;
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	pid_t front =
		start((char *[]){ phtrace, "-f", "-o", (char *)TRACE, "-p", pid, loops, NULL }, null, null);
	close(null);
	int guardian = await_moment(target, front);
	if (ending != KILL_GUARDIAN)
		kill(front, ending == KILL_FRONT || ending == KILL_BOTH ? SIGKILL : SIGINT);
	if (ending > KILL_GUARDIAN)
		pause_up_to(11);
	if (ending >= KILL_GUARDIAN)
		pidfd_send_signal(guardian, SIGKILL, NULL, 0);
	poll(&(struct pollfd){ guardian, POLLIN, 0 }, 1, -1);
	close(guardian);
	if (loops)
		kill(front, SIGKILL);
	int status = reap(front);
	require(ending != DETACH || !status, "phtrace detaches and reports");
	require(!WIFSIGNALED(status) || WTERMSIG(status) == SIGKILL, "phtrace does not crash");
	require(!tracer_of(target->pid), "the program is let go");
	fputs("inspect\n", target->input);
	fflush(target->input);
	hear(target, "clean\n");
}

int main(int argc, char **argv)
{
	require(argc == 4, "it has three arguments");
	for (long visits = strtol(argv[2], NULL, 10); visit < visits;) {
		alarm(LIMIT_SECONDS);
		struct target target = start_target(argv[3]);
		do {
			alarm(LIMIT_SECONDS);
			pay_visit(argv[1], &target);
		} while (++visit < visits && visit % VISITS_EACH);
		finish_target(&target);
	}
	printf("%ld visits\n", visit);
}

// Keeps the guardian injecting: each round starts a child and a thread, loads a library, and checks that
// it has gained no descriptor and lost no signal.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/wait.h>

#include "repeat.h"

enum { CHILD_STATUS = 7 };

static int first_free;

static int lowest_free_descriptor(void)
{
	int fd = dup(STDIN_FILENO);
	close(fd);
	return fd;
}

static void *check_thread(void *unused)
{
	volatile int own[4];
	exercise(own, LENGTH(own), 5);
	CHECK(is_blocked(SIGUSR2) && !is_blocked(SIGUSR1));
	return unused;
}

static void use_library(void)
{
	void *library = dlopen("libm.so.6", RTLD_NOW);
	CHECK(library);
	double (*root)(double) = (double (*)(double))dlsym(library, "cbrt");
	CHECK(root && root(8) == 2);
	CHECK(dlclose(library) == 0);
}

static void round_of_churn(void)
{
	int status;
	pid_t child = fork();
	if (!child) {
		join_thread(start_thread(check_thread, NULL));
		check_thread(NULL);
		_exit(lowest_free_descriptor() == first_free ? CHILD_STATUS : 1);
	}
	CHECK(waitpid(child, &status, 0) == child && status == W_EXITCODE(CHILD_STATUS, 0));
	join_thread(start_thread(check_thread, NULL));
	use_library();
	check_thread(NULL);
	CHECK(lowest_free_descriptor() == first_free);
}

int main(int argc, char **argv)
{
	(void)argc;
	first_free = lowest_free_descriptor();
	mask_signal(SIG_BLOCK, SIGUSR2);
	repeat(argv[1], round_of_churn);
	return 0;
}

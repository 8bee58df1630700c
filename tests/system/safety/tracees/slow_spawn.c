// For each line of input, a thread enters or leaves vfork, where no tracer can stop it. The child waits for
// the main thread, so holding that one until the other stops would be a deadlock.
#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "repeat.h"

static void *spawn(void *unused)
{
	posix_spawn_file_actions_t actions;
	pid_t child;
	int status;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "arrival", O_WRONLY, 0);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "departure", O_WRONLY, 0);
	CHECK(posix_spawnp(&child, "true", &actions, NULL, (char *[]){ "true", NULL }, environ) == 0);
	CHECK(waitpid(child, &status, 0) == child && status == 0);
	posix_spawn_file_actions_destroy(&actions);
	exercise(cells, LENGTH(cells), 0);
	return unused;
}

static void meet_child(const char *pipe)
{
	CHECK(close(open(pipe, O_RDONLY)) == 0);
}

int main(void)
{
	allow_any_tracer();
	mkfifo("arrival", 0600);
	mkfifo("departure", 0600);
	for (say("ready\n"); await_line(); say("outside\n")) {
		pthread_t thread = start_thread(spawn, NULL);
		meet_child("arrival");
		say("inside\n");
		await_line();
		meet_child("departure");
		join_thread(thread);
	}
	say("done\n");
	return 0;
}

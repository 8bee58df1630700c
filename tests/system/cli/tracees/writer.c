// Writes far more than a pipe holds, in one call, to a child that reads and checks it after a line of input.
#include <sys/wait.h>

#include "check.h"

static unsigned char bytes[1 << 20];

static _Noreturn void read_back(int fd)
{
	static unsigned char copy[sizeof(bytes) + 1];
	say("ready\n");
	await_line();
	CHECK(fread(copy, 1, sizeof(copy), fdopen(fd, "r")) == sizeof(bytes));
	CHECK(memcmp(copy, bytes, sizeof(bytes)) == 0);
	_exit(0);
}

int main(void)
{
	int ends[2], status;
	allow_any_tracer();
	for (int at = 0; at < LENGTH(bytes); at++)
		bytes[at] = at % 251;
	CHECK(pipe(ends) == 0);
	if (fork() == 0) {
		close(ends[1]);
		read_back(ends[0]);
	}
	FILE *out = fdopen(ends[1], "w");
	CHECK(fwrite(bytes, 1, sizeof(bytes), out) == sizeof(bytes) && fclose(out) == 0);
	CHECK(wait(&status) > 0 && status == 0);
	say("done\n");
	return 0;
}

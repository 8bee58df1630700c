#include "source/config/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "source/ir/tree.h"

static _Noreturn void serve(child_work *work, const void *subject, int fd)
{
	byte_buffer bytes = { 0 };
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	work(subject, &bytes);
	FILE *out = fdopen(fd, "w");
	_exit(!out || fwrite(bytes.items, 1, bytes.count, out) != bytes.count || fflush(out) != 0);
}

struct child child_start(child_work *work, const void *subject)
{
	int ends[2];
	if (pipe2(ends, O_CLOEXEC) != 0)
		return (struct child){ .pid = -1, .fd = -1, .os_error = errno };
	struct child child = { .pid = fork(), .fd = ends[0] };
	child.os_error = errno;
	if (!child.pid)
		serve(work, subject, ends[1]);
	close(ends[1]);
	return child;
}

struct byte_reader read_to_end(int fd)
{
	enum { READ_BYTES = 65536 };
	byte_buffer bytes = { 0 };
	for (ssize_t got = 1; got > 0; bytes.count += ph_max(got, 0)) {
		vec_reserve(&bytes, bytes.count + READ_BYTES);
		got = TEMP_FAILURE_RETRY(read(fd, bytes.items + bytes.count, READ_BYTES));
	}
	return (struct byte_reader){ .at = keep(bytes.items), .end = bytes.items + bytes.count };
}

static void await(struct child *child)
{
	if (child->fd >= 0)
		close(child->fd);
	if (child->pid > 0)
		waitpid(child->pid, &child->wait_status, 0);
}

struct byte_reader child_finish(struct child *child)
{
	struct byte_reader in = read_to_end(child->fd);
	await(child);
	return in;
}

void child_abandon(struct child *child)
{
	if (child->pid > 0)
		kill(child->pid, SIGKILL);
	if (child->pid)
		await(child);
}

#include "patch/check/metadata.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/text.h"
#include "patch/check/folders.h"

enum { FCHMODAT2 = 452, SETXATTRAT = 463, REMOVEXATTRAT = 466 }; // older headers lack these

// How a call's first arguments name its file.
enum naming { BY_PATH, BY_LINK, BY_DESCRIPTOR, BY_BOTH };

static const struct call {
	int number;
	enum naming naming;
	int flags; // the argument that may hold AT_SYMLINK_NOFOLLOW, or 0
} calls[] = {
	{ SYS_chmod, BY_PATH, 0 },        { SYS_fchmod, BY_DESCRIPTOR, 0 },
	{ SYS_fchmodat, BY_BOTH, 0 },     { FCHMODAT2, BY_BOTH, 3 },
	{ SYS_chown, BY_PATH, 0 },        { SYS_fchown, BY_DESCRIPTOR, 0 },
	{ SYS_lchown, BY_LINK, 0 },       { SYS_fchownat, BY_BOTH, 4 },
	{ SYS_utime, BY_PATH, 0 },        { SYS_utimes, BY_PATH, 0 },
	{ SYS_futimesat, BY_BOTH, 0 },    { SYS_utimensat, BY_BOTH, 3 },
	{ SYS_setxattr, BY_PATH, 0 },     { SYS_fsetxattr, BY_DESCRIPTOR, 0 },
	{ SYS_lsetxattr, BY_LINK, 0 },    { SETXATTRAT, BY_BOTH, 2 },
	{ SYS_removexattr, BY_PATH, 0 },  { SYS_fremovexattr, BY_DESCRIPTOR, 0 },
	{ SYS_lremovexattr, BY_LINK, 0 }, { REMOVEXATTRAT, BY_BOTH, 2 },
	{ SYS_truncate, BY_PATH, 0 }, // Landlock knows it only since Linux 6.2
};

int metadata_intercept(void)
{
	enum { COUNT = ARRAY_LENGTH(calls), FIRST = 3 };
	struct sock_filter code[FIRST + COUNT + 2] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 0, COUNT + 1),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		[FIRST + COUNT] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
	};
	for (int at = 0; at < COUNT; at++)
		code[FIRST + at] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[at].number,
		                                                COUNT - at, 0);
	// Without the second flag, some kernels slow the program down to guard against speculation.
	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
	                    SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW,
	                    &(struct sock_fprog){ ARRAY_LENGTH(code), code });
}

/** The same file's name for this process. */
static char *name_from_outside(pid_t pid, int descriptor, const char *path)
{
	if (starts_with(path, "/proc/self/"))
		return ph_format("/proc/%d/%s", pid, path + strlen("/proc/self/"));
	return *path == '/' ? ph_strdup(path)
	       : descriptor == AT_FDCWD
	               ? ph_format("/proc/%d/cwd/%s", pid, path)
	               : ph_format("/proc/%d/fd/%d%s%s", pid, descriptor, *path ? "/" : "", path);
}

/** Returns the errno value that the call is to fail with, or 0. */
static int judge_file(const char *name, bool follows, const char *folder)
{
	int fd = open(name, O_PATH | O_CLOEXEC | (follows ? 0 : O_NOFOLLOW));
	if (fd < 0)
		return errno;
	char *link = ph_format("/proc/self/fd/%d", fd), place[PATH_MAX] = "";
	bool is_inside = readlink(link, place, sizeof(place) - 1) > 0 && path_is_within(place, folder);
	free(link);
	close(fd);
	return is_inside ? 0 : EACCES;
}

static bool read_path(pid_t pid, uintptr_t address, char path[PATH_MAX])
{
	char *name = ph_format("/proc/%d/mem", pid);
	int fd = open(name, O_RDONLY | O_CLOEXEC);
	bool is_read = fd >= 0 && pread(fd, path, PATH_MAX, (off_t)address) > 0;
	if (fd >= 0)
		close(fd);
	free(name);
	return is_read;
}

static int judge_call(const struct seccomp_notif *notice, const struct call *call, const char *folder)
{
	const __u64 *arguments = notice->data.args;
	bool has_descriptor = call->naming == BY_DESCRIPTOR || call->naming == BY_BOTH;
	uintptr_t address = call->naming == BY_DESCRIPTOR ? 0 : arguments[has_descriptor];
	char path[PATH_MAX + 1] = "";
	if (address && !read_path((pid_t)notice->pid, address, path))
		return EACCES;
	bool is_link =
		call->naming == BY_LINK || (call->flags && arguments[call->flags] & AT_SYMLINK_NOFOLLOW);
	char *name =
		name_from_outside((pid_t)notice->pid, has_descriptor ? (int)arguments[0] : AT_FDCWD, path);
	int cause = judge_file(name, !is_link || !*path, folder);
	free(name);
	return cause;
}

static void answer(int listener, const char *folder)
{
	struct seccomp_notif notice = { 0 };
	if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0)
		return; // the caller has ended
	const struct call *call = calls;
	while (call->number != notice.data.nr)
		call++;
	int cause = judge_call(&notice, call, folder);
	ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND,
	      &(struct seccomp_notif_resp){ notice.id, .error = -cause,
	                                    .flags = cause ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE });
}

void metadata_serve(int listener, int until, const char *folder)
{
	struct pollfd waits[] = { { .fd = listener, .events = POLLIN }, { .fd = until, .events = POLLIN } };
	while (!waits[1].revents)
		if (poll(waits, ARRAY_LENGTH(waits), -1) > 0 && waits[0].revents & POLLIN)
			answer(listener, folder);
	close(listener);
}

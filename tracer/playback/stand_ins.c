#include "tracer/playback/stand_ins.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "tracer/process/procfs.h"

enum { RED_ZONE = 128, MEMORY_DEVICES = 1 /* null, zero, random and the like */ };

char *replica_string(const struct replica *replica, ph_addr address)
{
	char text[PATH_MAX] = "";
	(void)!pread(replica->memory, text, sizeof(text) - 1, (off_t)address);
	return ph_strdup(text);
}

/** The file need not exist, but its folder's name is made canonical if that does. */
static char *path_from_root(const struct replica *replica, int folder, const char *path)
{
	char *whole = *path == '/'         ? ph_strdup(path)
	              : folder == AT_FDCWD ? ph_format("/proc/%d/cwd/%s", replica->pid, path)
	                                   : ph_format("/proc/%d/fd/%d/%s", replica->pid, folder, path);
	char *slash = strrchr(whole, '/');
	*slash = 0;
	char *parent = realpath(whole, NULL), *result = ph_format("%s/%s", parent ?: whole, slash + 1);
	free(parent);
	free(whole);
	return result;
}

static struct ph_error *copy_content(const char *path, int to)
{
	struct stat status;
	ssize_t count = 0;
	int from = open(path, O_RDONLY | O_CLOEXEC);
	if (from < 0)
		return NULL;
	while ((count = sendfile(to, from, NULL, INT_MAX)) > 0)
		continue;
	struct ph_error *err =
		count < 0 ? ph_error_os(errno, "cannot make a temporary copy of %s", path) : NULL;
	if (fstat(from, &status) == 0)
		futimens(to, (struct timespec[]){ status.st_atim, status.st_mtim });
	close(from);
	return err;
}

static struct ph_error *add_stand_in(stand_ins *list, const char *path, int flags, FILE **ret)
{
	if (!(*ret = tmpfile()))
		return ph_error_os(errno, "cannot make a temporary file in place of %s", path);
	vec_push(list, (struct stand_in){ ph_strdup(path), *ret });
	return (flags & O_ACCMODE) == O_RDWR && !(flags & (O_TRUNC | O_EXCL))
	               ? copy_content(path, fileno(*ret))
	               : NULL;
}

static struct ph_error *open_instead(struct replica *replica, const char *path, int flags)
{
	struct user_regs_struct *regs = replica_regs_to_change(replica);
	regs->orig_rax = SYS_open;
	regs->rdi = regs->rsp - RED_ZONE - strlen(path) - 1;
	regs->rsi = flags & ~(O_CREAT | O_EXCL | O_NOFOLLOW | O_TMPFILE | O_DIRECT);
	return memory_write(replica->memory, regs->rdi, path, strlen(path) + 1)
	               ? NULL
	               : ph_error_new("the program opens a file with no stack to spare");
}

static struct ph_error *redirect(stand_ins *list, struct replica *replica, const char *path, int flags)
{
	struct stat status;
	FILE *file = NULL;
	bool exists = stat(path, &status) == 0, writes = flags & (O_ACCMODE | O_CREAT | O_TRUNC);
	bool is_device = exists && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
	if (is_device && S_ISCHR(status.st_mode) && major(status.st_rdev) == MEMORY_DEVICES && !writes)
		return NULL;
	if (is_device)
		return (flags & O_ACCMODE) == O_WRONLY || strcmp(path, "/dev/null") == 0
		               ? open_instead(replica, "/dev/null", flags)
		               : ph_error_new("the program reads %s, which is no regular file", path);
	vec_each(known, list)
		if (strcmp(known->path, path) == 0 && (flags & O_TMPFILE) != O_TMPFILE)
			file = known->file;
	if (!file && (!writes || (!exists && !(flags & O_CREAT)))) // it can do no harm
		return NULL;
	struct ph_error *err = file ? NULL : add_stand_in(list, path, flags, &file);
	char instead[64];
	if (!err)
		snprintf(instead, sizeof(instead), "/proc/%d/fd/%d", getpid(), fileno(file));
	return err ?: open_instead(replica, instead, flags);
}

struct ph_error *stand_ins_redirect(stand_ins *list, struct replica *replica)
{
	const struct tracee *tracee = &replica->stopped->tracee;
	bool has_folder = tracee->call.number == SYS_openat;
	const uint64_t *args = tracee->call.args + has_folder;
	char *name = replica_string(replica, args[0]);
	char *path = path_from_root(replica, has_folder ? (int)tracee->call.args[0] : AT_FDCWD, name);
	struct ph_error *err =
		redirect(list, replica, path,
	                 tracee->call.number == SYS_creat ? O_WRONLY | O_CREAT | O_TRUNC : (int)args[1]);
	free(path);
	free(name);
	return err;
}

void stand_ins_restore(struct replica *replica)
{
	struct user_regs_struct *regs = replica_regs_to_change(replica);
	regs->rdi = replica->stopped->tracee.call.args[0];
	regs->rsi = replica->stopped->tracee.call.args[1];
}

const char *stand_ins_path(const stand_ins *list, const struct stat *status)
{
	struct stat own;
	vec_each(known, list)
		if (fstat(fileno(known->file), &own) == 0 && own.st_dev == status->st_dev &&
		    own.st_ino == status->st_ino)
			return known->path;
	return NULL;
}

void stand_ins_free(stand_ins *list)
{
	vec_each(known, list) {
		free(known->path);
		fclose(known->file);
	}
	vec_free(list);
}

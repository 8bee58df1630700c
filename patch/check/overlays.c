// Layers as mount namespaces in which all is read-only, with overlays on top. Every path means what it always
// does, but what is written goes to the scratch folder. So no link, `..` or absolute path leads out.
#include "patch/check/layers.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "patch/check/adopt.h"

static bool write_setting(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool is_written = fd >= 0 && write(fd, text, strlen(text)) > 0;
	if (fd >= 0)
		close(fd);
	return is_written;
}

// The user keeps their ids, so what they start has no more rights than outside.
static bool enter_user_namespace(void)
{
	char *user = ph_format("%u %u 1", geteuid(), geteuid()),
	     *group = ph_format("%u %u 1", getegid(), getegid());
	bool entered =
		unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && write_setting("/proc/self/setgroups", "deny") &&
		write_setting("/proc/self/uid_map", user) && write_setting("/proc/self/gid_map", group);
	free(user);
	free(group);
	return entered;
}

/** Notes where the process is now. */
static struct ph_error *hold(struct layer *layer)
{
	layer->namespace = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
	layer->root = open("/", O_PATH | O_CLOEXEC);
	layer->directory = open(".", O_PATH | O_CLOEXEC);
	return layer->namespace < 0 || layer->root < 0 || layer->directory < 0
	               ? ph_error_os(errno, "cannot keep the sandbox open")
	               : NULL;
}

// setns goes to the namespace's own root, which is not ours in a chroot.
static struct ph_error *enter(const struct layer *layer)
{
	return setns(layer->namespace, CLONE_NEWNS) || fchdir(layer->root) || chroot(".") ||
	                       fchdir(layer->directory)
	               ? ph_error_os(errno, "cannot move between the sandbox's layers")
	               : NULL;
}

// Compilers need a temporary folder, and a mount below /tmp, as of an AppImage, leaves that read-only.
static struct ph_error *provide_temporary_folder(const struct sandbox *sandbox)
{
	vec_each(folder, &sandbox->folders)
		if (path_is_within(sandbox->scratch, *folder))
			return NULL;
	char *path = ph_format("%s/tmp", sandbox->scratch);
	struct ph_error *err = make_folders(path) || setenv("TMPDIR", path, true)
	                               ? ph_error_os(errno, "cannot make %s", path)
	                               : NULL;
	free(path);
	return err;
}

/** All but the scratch folder, and /proc, through which a tracer writes. */
static struct ph_error *make_read_only(const char *scratch)
{
	struct mount_attr locked = { .attr_set = MOUNT_ATTR_RDONLY },
			  open = { .attr_clr = MOUNT_ATTR_RDONLY };
	if (unshare(CLONE_NEWNS) || mount(scratch, scratch, NULL, MS_BIND, NULL) ||
	    mount_setattr(AT_FDCWD, "/", AT_RECURSIVE, &locked, sizeof(locked)) ||
	    mount_setattr(AT_FDCWD, scratch, 0, &open, sizeof(open)) ||
	    mount_setattr(AT_FDCWD, "/proc", 0, &open, sizeof(open)) || chdir(scratch))
		return ph_error_os(errno, "cannot make the sandbox read-only");
	return NULL;
}

// By descriptors, since a name may hold the commas and colons that part the options.
static int mount_overlay(const char *folder, const char *upper, const char *work)
{
	int fds[] = { open(folder, O_PATH | O_CLOEXEC), open(upper, O_PATH | O_CLOEXEC) };
	char *options =
		ph_format("lowerdir=/proc/self/fd/%d,upperdir=/proc/self/fd/%d,workdir=%s,userxattr,volatile",
	                  fds[0], fds[1], work);
	struct stat status;
	int cause = fstat(fds[0], &status) || chmod(upper, status.st_mode & ALLPERMS) ||
	                            mount("overlay", folder, "overlay", 0, options)
	                    ? errno
	                    : 0;
	for (size_t at = 0; at < ARRAY_LENGTH(fds); at++)
		if (fds[at] >= 0)
			close(fds[at]);
	free(options);
	return cause;
}

/** A folder whose file system takes no overlay stays read-only. */
static struct ph_error *cover(const struct sandbox *sandbox, size_t index, const char *project)
{
	const char *folder = sandbox->folders.items[index];
	char *upper = ph_format("%u%s", sandbox->layer_count, folder),
	     *work = ph_format("work/%u-%zu", sandbox->layer_count, index);
	int cause = make_folders(upper) ?: make_folders(work) ?: mount_overlay(folder, upper, work);
	free(upper);
	free(work);
	return cause && path_is_within(project, folder)
	               ? ph_error_hint(ph_error_os(cause, "cannot put an overlay on %s", folder),
	                               "set TMPDIR to a folder on a local disk, or to /dev/shm")
	               : NULL;
}

static struct ph_error *cover_all(const struct sandbox *sandbox, const char *project)
{
	struct ph_error *err = NULL;
	for (size_t at = 0; !err && at < sandbox->folders.count; at++)
		err = cover(sandbox, at, project);
	// The scratch folder, which is the current one, now lies under an overlay itself.
	if (!err && (mount(".", sandbox->scratch, NULL, MS_BIND, NULL) || chdir(sandbox->directory)))
		return ph_error_os(errno, "cannot enter %s in the sandbox", sandbox->directory);
	return err;
}

static struct ph_error *stack(const struct sandbox *sandbox, const struct layer *below, const char *project,
                              struct layer *layer)
{
	struct ph_error *err =
		enter(below) ?: make_read_only(sandbox->scratch) ?: cover_all(sandbox, project) ?: hold(layer);
	return ph_error_first(err, enter(&sandbox->outside));
}

static struct ph_error *start(struct sandbox *sandbox)
{
	sandbox->knows_one_user = unshare(CLONE_NEWNS) != 0;
	if ((sandbox->knows_one_user && !enter_user_namespace()) ||
	    mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL))
		return ph_error_os(errno, "cannot make a mount namespace");
	return hold(&sandbox->outside) ?: list_plain_folders(sandbox->scratch, &sandbox->folders) ?: provide_temporary_folder(sandbox);
}

// A child tries it, since there is no way back from a user namespace, and Ubuntu gives one that has no
// rights.
bool overlays_work(struct sandbox *sandbox)
{
	sandbox->layer_count++;
	pid_t child = fork();
	if (!child)
		_exit(start(sandbox) ||
		      stack(sandbox, &sandbox->outside, sandbox->directory, &(struct layer){ 0 }));
	int status;
	return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static struct ph_error *open_first(struct sandbox *sandbox, const char *project, const char *const *names,
                                   struct layer *layer)
{
	struct ph_error *err = sandbox->knows_one_user
	                               ? adopt_project(project, names, sandbox->scratch, layer->written)
	                               : NULL;
	return err ?: stack(sandbox, &sandbox->outside, project, layer);
}

static struct ph_error *open_above(struct sandbox *sandbox, const struct layer *below, struct layer *layer)
{
	return stack(sandbox, below, sandbox->directory, layer);
}

static struct ph_error *run(const struct sandbox *sandbox, const struct layer *layer,
                            const struct subprocess *subprocess, struct subprocess_result *ret)
{
	struct ph_error *err = enter(layer) ?: subprocess_run(subprocess, ret);
	return ph_error_first(err, enter(&sandbox->outside));
}

static bool has(const struct sandbox *sandbox, const struct layer *layer, const char *path)
{
	struct ph_error *err = enter(layer);
	bool exists = !err && access(path, F_OK) == 0;
	ph_error_free(ph_error_first(err, enter(&sandbox->outside)));
	return exists;
}

const struct layer_ops overlay_layers = { start, open_first, open_above, run, has };

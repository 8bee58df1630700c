#include "patch/check/confine.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/text.h"
#include "patch/check/metadata.h"

// Some versions of clang's OpenMP abort unless they can make a file with this name there.
#define SHARED_MEMORY "/dev/shm"
#define RUNTIME_FILE "__KMP_REGISTERED_LIB_"

// Of Landlock's second and third version, which older headers lack.
enum { ACCESS_REFER = 1 << 13, ACCESS_TRUNCATE = 1 << 14 };
enum {
	ACCESS_READING =
		LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR
};

/** Landlock and seccomp bind one thread and its children, so a thread of its own starts the command. */
struct confined {
	const struct confinement *confinement;
	const struct subprocess *subprocess;
	struct subprocess_result *result;
	struct ph_error *err;
	int channel; // takes the listener's number, and is closed at the end
};

static long landlock_version(void)
{
	return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

static bool shared_memory_is_unused(const char *own)
{
	DIR *folder = opendir(SHARED_MEMORY);
	bool is_unused = folder;
	for (const struct dirent *entry; is_unused && (entry = readdir(folder));)
		is_unused = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
		            strcmp(entry->d_name, basename(own)) == 0 ||
		            starts_with(entry->d_name, RUNTIME_FILE);
	if (folder)
		closedir(folder);
	return is_unused;
}

struct ph_error *confine_prepare(const char *folder, struct confinement *ret)
{
	*ret = (struct confinement){ folder, shared_memory_is_unused(folder) };
	return landlock_version() > 0 ? NULL
	                              : ph_error_new("cannot make the sandbox that keeps your files safe");
}

static bool allow(int rules, int folder, const char *name, uint64_t rights)
{
	struct landlock_path_beneath_attr rule = { rights, openat(folder, name, O_PATH | O_CLOEXEC) };
	if (rule.parent_fd < 0)
		return false;
	bool is_added = syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
	close(rule.parent_fd);
	return is_added;
}

// Not all of /dev, where /dev/shm holds files.
static void allow_devices(int rules, uint64_t rights)
{
	DIR *folder = opendir("/dev");
	struct stat status;
	for (const struct dirent *entry; folder && (entry = readdir(folder));)
		if (fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
		    S_ISCHR(status.st_mode))
			allow(rules, dirfd(folder), entry->d_name, rights);
	if (folder)
		closedir(folder);
}

static bool deny_writes(const struct confinement *confinement)
{
	long version = landlock_version();
	uint64_t all = ((ACCESS_REFER - 1) & ~ACCESS_READING) | (version >= 2 ? ACCESS_REFER : 0) |
	               (version >= 3 ? ACCESS_TRUNCATE : 0);
	uint64_t of_file = all & (LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE);
	struct landlock_ruleset_attr handled = { .handled_access_fs = all };
	int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0);
	if (rules < 0)
		return false;
	allow_devices(rules, of_file);
	if (confinement->has_shared_memory)
		allow(rules, AT_FDCWD, SHARED_MEMORY, all);
	// A tracer writes through /proc.
	bool is_denied = allow(rules, AT_FDCWD, confinement->folder, all) &&
	                 allow(rules, AT_FDCWD, "/proc", of_file) &&
	                 prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
	                 syscall(SYS_landlock_restrict_self, rules, 0) == 0;
	close(rules);
	return is_denied;
}

static void *run_confined(void *argument)
{
	struct confined *confined = argument;
	int listener = deny_writes(confined->confinement) ? metadata_intercept() : -1;
	if (listener < 0 || write(confined->channel, &listener, sizeof(listener)) < 0)
		confined->err = ph_error_os(errno, "cannot keep the commands from writing your files");
	else
		confined->err = subprocess_run(confined->subprocess, confined->result);
	close(confined->channel);
	return NULL;
}

struct ph_error *confine_run(const struct confinement *confinement, const struct subprocess *subprocess,
                             struct subprocess_result *ret)
{
	int ends[2], listener;
	if (pipe2(ends, O_CLOEXEC) != 0)
		return ph_error_os(errno, "cannot run %s", subprocess->command[0]);
	struct confined confined = { confinement, subprocess, ret, .channel = ends[1] };
	pthread_t thread;
	int cause = pthread_create(&thread, NULL, run_confined, &confined);
	if (cause) {
		close(ends[1]);
	} else {
		if (read(ends[0], &listener, sizeof(listener)) == sizeof(listener))
			metadata_serve(listener, ends[0], confinement->folder);
		pthread_join(thread, NULL);
	}
	close(ends[0]);
	return cause ? ph_error_os(cause, "cannot run %s", subprocess->command[0]) : confined.err;
}

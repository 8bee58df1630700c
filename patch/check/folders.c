#include "patch/check/folders.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <mntent.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "core/words.h"

bool path_is_within(const char *path, const char *folder)
{
	size_t length = folder[1] ? strlen(folder) : 0;
	return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

static bool has_mount_inside(const path_list *mounts, const char *folder)
{
	vec_each(mount, mounts)
		if (strcmp(*mount, folder) != 0 && path_is_within(*mount, folder))
			return true;
	return false;
}

static void add_folder(const path_list *mounts, const char *path, path_list *folders)
{
	struct stat status;
	if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode))
		return;
	if (!has_mount_inside(mounts, path)) {
		vec_push(folders, ph_strdup(path));
		return;
	}
	DIR *folder = opendir(path);
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		char *inner = ph_format("%s/%s", path[1] ? path : "", entry->d_name);
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
		    !vec_has_text(mounts, inner))
			add_folder(mounts, inner, folders);
		free(inner);
	}
	if (folder)
		closedir(folder);
}

// A look into an automounter's folder would mount it, and a desktop has dozens of squashed packages.
static bool holds_user_files(const struct mntent *mount)
{
	const char *path = mount->mnt_dir;
	return strcmp(mount->mnt_type, "autofs") != 0 && strcmp(mount->mnt_type, "squashfs") != 0 &&
	       !path_is_within(path, "/proc") && !path_is_within(path, "/sys") &&
	       (!path_is_within(path, "/dev") || path_is_within(path, "/dev/shm"));
}

struct ph_error *list_plain_folders(const char *left_out, path_list *ret)
{
	FILE *table = setmntent("/proc/self/mounts", "re");
	if (!table)
		return ph_error_os(errno, "cannot read /proc/self/mounts");
	path_list mounts = { 0 }, wanted = { 0 };
	for (const struct mntent *mount; (mount = getmntent(table));) {
		vec_push(&mounts, ph_strdup(mount->mnt_dir));
		if (holds_user_files(mount) && !vec_has_text(&wanted, mount->mnt_dir))
			vec_push(&wanted, ph_strdup(mount->mnt_dir));
	}
	endmntent(table);
	path_list found = { 0 };
	vec_each(mount, &wanted)
		add_folder(&mounts, *mount, &found);
	vec_each(folder, &found)
		if (strcmp(*folder, left_out) != 0)
			vec_push(ret, ph_strdup(*folder));
	path_list_free(&found);
	path_list_free(&mounts);
	path_list_free(&wanted);
	return NULL;
}

void path_list_free(path_list *paths)
{
	vec_each(path, paths)
		free(*path);
	vec_free(paths);
}

int make_folders(const char *path)
{
	char *copy = ph_format("%s/", path);
	int cause = 0;
	for (char *slash = copy; !cause && (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = 0;
		cause = mkdir(copy, 0755) == 0 || errno == EEXIST ? 0 : errno;
	}
	free(copy);
	return cause;
}

char *place_of(const char *name)
{
	char *folder = ph_format("%.*s.", (int)(basename(name) - name), name);
	char *path = realpath(name, NULL) ?: realpath(folder, NULL);
	free(folder);
	return path;
}

int copy_file(const char *from, const char *to, const struct stat *status)
{
	int in = open(from, O_RDONLY | O_CLOEXEC);
	if (in < 0)
		return 0; // nor can the commands read it
	int out =
		open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (status->st_mode & ACCESSPERMS) | S_IWUSR);
	ssize_t sent = out < 0 ? -1 : 1;
	while (sent > 0)
		sent = sendfile(out, in, NULL, INT_MAX);
	int cause = sent < 0 || futimens(out, (struct timespec[]){ status->st_atim, status->st_mtim }) ? errno
	                                                                                               : 0;
	close(in);
	if (out >= 0)
		close(out);
	return cause;
}

// A command may leave folders that are read-only.
void remove_tree(const char *path)
{
	FTS *walk = fts_open((char *[]){ (char *)path, NULL }, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
	for (const FTSENT *entry; walk && (entry = fts_read(walk));)
		if (entry->fts_info == FTS_D)
			chmod(entry->fts_path, S_IRWXU);
		else
			remove(entry->fts_path);
	if (walk)
		fts_close(walk);
}

#include "patch/check/folders.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <mntent.h>
#include <sys/stat.h>

enum { OPEN_FOLDERS = 16 };

bool path_is_within(const char *path, const char *folder)
{
	size_t length = folder[1] ? strlen(folder) : 0;
	return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

static bool is_listed(const path_list *paths, const char *path)
{
	vec_each(other, paths)
		if (strcmp(*other, path) == 0)
			return true;
	return false;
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
		    !is_listed(mounts, inner))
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

struct ph_error *list_plain_folders(path_list *ret)
{
	FILE *table = setmntent("/proc/self/mounts", "re");
	if (!table)
		return ph_error_os(errno, "cannot read /proc/self/mounts");
	path_list mounts = { 0 }, wanted = { 0 };
	for (const struct mntent *mount; (mount = getmntent(table));) {
		vec_push(&mounts, ph_strdup(mount->mnt_dir));
		if (holds_user_files(mount) && !is_listed(&wanted, mount->mnt_dir))
			vec_push(&wanted, ph_strdup(mount->mnt_dir));
	}
	endmntent(table);
	vec_each(mount, &wanted)
		add_folder(&mounts, *mount, ret);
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

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status;
	(void)kind;
	(void)walk;
	remove(path);
	return 0;
}

void remove_tree(const char *path)
{
	nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

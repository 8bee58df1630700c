#include "core/memory_room.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/text.h"

enum { KIB = 1024, TEXT_BYTES = 8192 };

/** Both versions of the kernel's control groups. */
static const struct hierarchy {
	const char *controller; // as /proc/self/cgroup has it
	const char *mount, *limit, *usage, *active_cache, *inactive_cache;
} hierarchies[] = {
	{ "0::", "/sys/fs/cgroup", "/memory.max", "/memory.current", "active_file ", "inactive_file " },
	{ ":memory:", "/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "/memory.usage_in_bytes",
	  "total_active_file ", "total_inactive_file " },
};

/** Empty if it cannot be read. */
static char *read_text(const char *folder, const char *name, char text[TEXT_BYTES])
{
	char path[PATH_MAX];
	bool fits = snprintf(path, sizeof(path), "%s%s", folder, name) < (int)sizeof(path);
	int fd = fits ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	ssize_t size = fd < 0 ? 0 : read(fd, text, TEXT_BYTES - 1);
	text[size > 0 ? size : 0] = '\0';
	if (fd >= 0)
		close(fd);
	return text;
}

/** The number on the line that begins with `key`, or 0. */
static uint64_t number_after(const char *text, const char *key)
{
	for (const char *line = text; line; line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL)
		if (starts_with(line, key))
			return strtoull(line + strlen(key), NULL, 10);
	return 0;
}

static void tighten(struct memory_room *room, uint64_t limit, uint64_t used, const char *name, bool is_rlimit)
{
	uint64_t left = limit > used ? limit - used : 0;
	if (left < room->bytes)
		*room = (struct memory_room){ left, name, is_rlimit, room->resident };
}

static void apply_rlimit(struct memory_room *room, int resource, uint64_t used_kib, const char *name)
{
	struct rlimit limit;
	if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
		tighten(room, limit.rlim_cur, used_kib * KIB, name, true);
}

/** The kernel drops cached files before it kills. */
static void apply_group(struct memory_room *room, const struct hierarchy *hierarchy, const char *folder)
{
	char text[TEXT_BYTES];
	uint64_t limit = number_after(read_text(folder, hierarchy->limit, text), "");
	if (!limit || limit >> 62) // "max", or version 1's way of saying so
		return;
	uint64_t used = number_after(read_text(folder, hierarchy->usage, text), "");
	read_text(folder, "/memory.stat", text);
	uint64_t cache =
		number_after(text, hierarchy->active_cache) + number_after(text, hierarchy->inactive_cache);
	tighten(room, limit + cache, used, "the control group's memory limit", false);
}

/** A container may show only the end of the path, as the top of its mount. */
static void apply_groups(struct memory_room *room, const struct hierarchy *hierarchy, const char *root)
{
	char text[TEXT_BYTES], folder[PATH_MAX];
	const char *line = strstr(read_text(root, "/proc/self/cgroup", text), hierarchy->controller);
	if (!line)
		return;
	const char *path = line + strlen(hierarchy->controller);
	for (int length = (int)strcspn(path, "\n"); length >= 0; length--) {
		bool is_whole = !path[length] || path[length] == '\n' || path[length] == '/';
		if (is_whole && snprintf(folder, sizeof(folder), "%s%s%.*s", root, hierarchy->mount, length,
		                         path) < (int)sizeof(folder))
			apply_group(room, hierarchy, folder);
	}
}

struct memory_room memory_room(const char *root)
{
	char text[TEXT_BYTES];
	read_text(root, "/proc/self/status", text);
	struct memory_room room = { UINT64_MAX, "no limit", false, number_after(text, "RssAnon:") * KIB };
	apply_rlimit(&room, RLIMIT_AS, number_after(text, "VmSize:"),
	             "the limit on address space (ulimit -v)");
	apply_rlimit(&room, RLIMIT_DATA, number_after(text, "VmData:"), "the limit on data (ulimit -d)");
	if (strstr(read_text(root, "/proc/meminfo", text), "MemAvailable:"))
		tighten(&room, number_after(text, "MemAvailable:") * KIB, 0,
		        "the end of the machine's memory", false);
	for (size_t at = 0; at < sizeof(hierarchies) / sizeof(*hierarchies); at++)
		apply_groups(&room, &hierarchies[at], root);
	return room;
}

#include "tracer/process/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "core/text.h"

static FILE *open_entry(pid_t tid, const char *name)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/%s", tid, name);
	return fopen(path, "re");
}

static struct mapping parse_mapping(char *line)
{
	struct mapping mapping = { .begin = strtoull(line, &line, 16) };
	mapping.end = strtoull(line + 1, &line, 16);
	mapping.readable = line[1] == 'r';
	mapping.writable = line[2] == 'w';
	mapping.executable = line[3] == 'x';
	mapping.shared = line[4] == 's';
	mapping.offset = strtoull(line + 5, &line, 16);
	mapping.inode = strtoull(strchrnul(line + 1, ' '), &line, 10);
	line += strspn(line, " ");
	*strchrnul(line, '\n') = '\0';
	mapping.path = ph_strdup(line);
	return mapping;
}

struct ph_error *procfs_mappings(pid_t tid, mappings *ret)
{
	FILE *file = open_entry(tid, "maps");
	if (!file)
		return ph_error_os(errno, "cannot read the mappings of process %d", tid);
	char *line = NULL;
	size_t capacity = 0;
	while (getline(&line, &capacity, file) > 0)
		vec_push(ret, parse_mapping(line));
	free(line);
	fclose(file);
	return NULL;
}

void mappings_free(mappings *list)
{
	vec_each(mapping, list)
		free(mapping->path);
	vec_free(list);
}

const struct mapping *mappings_find(const mappings *list, ph_addr address)
{
	vec_each(mapping, list)
		if (mapping->begin <= address && address < mapping->end)
			return mapping;
	return NULL;
}

/** Each mapping of a device may be other memory, whatever its offset. */
static bool is_of_file(const struct mapping *mapping)
{
	const char *path = mapping->path;
	return path[0] == '/' && (!starts_with(path, "/dev/") || starts_with(path, "/dev/shm/") ||
	                          strcmp(path, "/dev/zero (deleted)") == 0);
}

const struct mapping *mappings_find_alias(const mappings *list, const struct mapping *mapping,
                                          bool must_be_shared)
{
	if (!is_of_file(mapping))
		return NULL;
	vec_each(other, list)
		if (other->inode == mapping->inode && other != mapping &&
		    (other->shared || !must_be_shared) &&
		    other->offset < mapping->offset + (mapping->end - mapping->begin) &&
		    mapping->offset < other->offset + (other->end - other->begin) &&
		    strcmp(other->path, mapping->path) == 0)
			return other;
	return NULL;
}

struct ph_error *procfs_threads(pid_t pid, thread_ids *ret)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	DIR *folder = opendir(path);
	if (!folder && errno == ENOENT)
		return ph_error_hint(ph_error_new("there is no process %d", pid),
		                     "`ps` lists the running ones");
	if (!folder)
		return ph_error_os(errno, "cannot list the threads of process %d", pid);
	for (struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_name[0] != '.')
			vec_push(ret, (pid_t)strtol(entry->d_name, NULL, 10));
	closedir(folder);
	return NULL;
}

char *procfs_status(pid_t tid, const char *field)
{
	FILE *file = open_entry(tid, "status");
	if (!file)
		return NULL;
	char *line = NULL, *value = NULL;
	size_t capacity = 0, length = strlen(field);
	while (!value && getline(&line, &capacity, file) > 0)
		if (strncmp(line, field, length) == 0 && line[length] == ':') {
			*strchrnul(line, '\n') = '\0';
			value = ph_strdup(line + length + 1 + strspn(line + length + 1, " \t"));
		}
	free(line);
	fclose(file);
	return value;
}

uint64_t procfs_status_number(pid_t tid, const char *field, int base)
{
	char *text = procfs_status(tid, field);
	uint64_t number = text ? strtoull(text, NULL, base) : 0;
	free(text);
	return number;
}

char procfs_state(pid_t tid)
{
	char *state = procfs_status(tid, "State");
	char letter = state ? state[0] : 'X';
	free(state);
	return letter;
}

int procfs_processor(pid_t tid)
{
	enum { FIELDS_AFTER_NAME = 37 };
	char text[1024] = "";
	FILE *file = open_entry(tid, "stat");
	if (!file)
		return -1;
	(void)!fread(text, 1, sizeof(text) - 1, file);
	fclose(file);
	const char *field = strrchr(text, ')');
	for (int passed = 0; field && passed < FIELDS_AFTER_NAME; passed++)
		field = strchr(field + 1, ' ');
	return field ? (int)strtol(field, NULL, 10) : -1;
}

bool procfs_is_dead(pid_t tid)
{
	char state = procfs_state(tid);
	return state == 'Z' || state == 'X';
}

uint64_t procfs_auxiliary(pid_t pid, uint64_t key)
{
	FILE *file = open_entry(pid, "auxv");
	if (!file)
		return 0;
	uint64_t pair[2], value = 0;
	while (fread(pair, sizeof(pair), 1, file) == 1)
		if (pair[0] == key)
			value = pair[1];
	fclose(file);
	return value;
}

char *procfs_command_line(pid_t pid, uint32_t *name_length_ret)
{
	char text[4096];
	FILE *file = open_entry(pid, "cmdline");
	size_t size = file ? fread(text, 1, sizeof(text) - 1, file) : 0;
	if (file)
		fclose(file);
	text[size] = '\0';
	*name_length_ret = strlen(text);
	for (size_t at = 0; at + 1 < size; at++)
		if (!text[at])
			text[at] = ' ';
	return ph_strdup(text);
}

int procfs_open_memory(pid_t tid, int flags)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/mem", tid);
	return open(path, flags | O_CLOEXEC);
}

bool memory_read(int memory, ph_addr address, void *into, size_t size)
{
	return pread(memory, into, size, (off_t)address) == (ssize_t)size;
}

bool memory_write(int memory, ph_addr address, const void *from, size_t size)
{
	return pwrite(memory, from, size, (off_t)address) == (ssize_t)size;
}

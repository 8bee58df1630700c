#include "tracer/playback/digest.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include "core/u64_map.h"
#include "tracer/process/procfs.h"

uint64_t digest_of(const void *bytes, size_t size)
{
	return XXH3_64bits(bytes, size);
}

struct ph_error *digest_of_descriptor(int fd, off_t offset, uint64_t *digest_ret, uint64_t *size_ret)
{
	uint8_t block[1 << 16];
	XXH3_state_t *state = XXH3_createState();
	ssize_t count;
	if (!state)
		ph_out_of_memory();
	XXH3_64bits_reset(state);
	for (*size_ret = 0; (count = pread(fd, block, sizeof(block), offset + (off_t)*size_ret)) > 0;
	     *size_ret += count)
		XXH3_64bits_update(state, block, count);
	struct ph_error *err = count < 0 ? ph_error_os(errno, "cannot read the program's input") : NULL;
	*digest_ret = XXH3_64bits_digest(state);
	XXH3_freeState(state);
	return err;
}

struct ph_error *digest_of_file(const char *path, uint64_t *ret)
{
	uint64_t size;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return ph_error_os(errno, "cannot read %s", path);
	struct ph_error *err = digest_of_descriptor(fd, 0, ret, &size);
	close(fd);
	return err;
}

struct ph_error *digest_check_program(const char *path, uint64_t recorded)
{
	uint64_t digest = 0;
	struct ph_error *err = digest_of_file(path, &digest);
	if (err || digest == recorded)
		return err;
	return ph_error_hint(ph_error_new("%s is not the binary that was recorded", path),
	                     "record and balance it again");
}

uint64_t digest_of_variable(const char *name)
{
	const char *value = getenv(name);
	return value ? digest_of(value, strlen(value)) | 1 : 0;
}

uint64_t digest_of_layout(pid_t pid)
{
	mappings list = { 0 };
	uint64_t digest = 0;
	ph_error_free(procfs_mappings(pid, &list));
	vec_each(mapping, &list)
		if (mapping->inode && mapping->executable)
			digest = u64_mix(digest ^ mapping->begin) + mapping->end;
	mappings_free(&list);
	return digest;
}

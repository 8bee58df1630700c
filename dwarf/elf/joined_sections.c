#include "dwarf/elf/joined_sections.h"

#include <sys/mman.h>
#include <unistd.h>

#include "core/memory.h"

static const char *const unit_sections[] = { ".debug_info.dwo", ".debug_types.dwo" };

static bool has_namesakes(const struct elf_file *file, const char *name)
{
	size_t count = 0;
	for (struct elf_section section = { 0 }; elf_next_section(file, &section);)
		count += strcmp(section.name, name) == 0;
	return count > 1;
}

static bool append(int fd, struct bytes bytes)
{
	return write(fd, bytes.data, bytes.size) == (ssize_t)bytes.size;
}

static bool write_header(int fd, const struct elf_file *file, size_t index, const Elf64_Shdr *header)
{
	off_t place = (off_t)(elf64_getehdr(file->elf)->e_shoff + index * sizeof(*header));
	return pwrite(fd, header, sizeof(*header), place) == sizeof(*header);
}

/** The contents go to the end of the copy, under the last header. The other headers are blanked. */
static bool join(int fd, const struct elf_file *file, const char *name)
{
	Elf64_Shdr joined = { .sh_type = SHT_PROGBITS,
		              .sh_offset = lseek(fd, 0, SEEK_CUR),
		              .sh_addralign = 1 };
	size_t index = 0;
	for (struct elf_section section = { 0 }; elf_next_section(file, &section);) {
		if (strcmp(section.name, name) != 0)
			continue;
		struct bytes bytes = elf_section_bytes(&section);
		joined.sh_name = section.header->sh_name;
		joined.sh_size += bytes.size;
		index = elf_ndxscn(section.handle);
		if (!append(fd, bytes) || !write_header(fd, file, index, &(Elf64_Shdr){ 0 }))
			return false;
	}
	return !index || write_header(fd, file, index, &joined);
}

void elf_file_join_units(struct elf_file *file)
{
	bool is_wanted = false;
	for (size_t at = 0; at < ARRAY_LENGTH(unit_sections); at++)
		is_wanted |= has_namesakes(file, unit_sections[at]);
	int fd = is_wanted ? memfd_create("phtrace-dwo", MFD_CLOEXEC) : -1;
	if (fd < 0)
		return;
	bool is_whole = append(fd, elf_file_image(file));
	for (size_t at = 0; is_whole && at < ARRAY_LENGTH(unit_sections); at++)
		is_whole = join(fd, file, unit_sections[at]);
	struct elf_file copy;
	char *path = ph_format("/proc/self/fd/%d", fd);
	if (is_whole && elf_file_open_any(path, &copy)) {
		elf_file_close(file);
		*file = copy;
	}
	free(path);
	close(fd);
}

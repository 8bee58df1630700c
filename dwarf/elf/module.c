#include <fcntl.h>
#include <unistd.h>

#include "dwarf/elf/module_state.h"
#include "dwarf/elf/relocations.h"

static const char *read_interpreter(const struct module *module, const Elf64_Phdr *header)
{
	struct cursor cursor = cursor_at(elf_file_image(&module->file), header->p_offset);
	const char *path = header->p_filesz ? cursor_string(&cursor) : "";
	return *path ? path : NULL;
}

static void add_segment(struct module_info *info, struct module_segment *segments, const Elf64_Phdr *header)
{
	uint64_t end;
	if (__builtin_add_overflow(header->p_vaddr, header->p_memsz, &end))
		return;
	if (!info->segment_count || header->p_vaddr < info->extent.begin)
		info->extent.begin = header->p_vaddr;
	info->extent.end = ph_max(info->extent.end, end);
	segments[info->segment_count++] = (struct module_segment){
		.address = header->p_vaddr,
		.size = header->p_memsz,
		.file_offset = header->p_offset,
		.file_size = header->p_filesz,
		.writable = header->p_flags & PF_W,
		.executable = header->p_flags & PF_X,
	};
}

static void read_program_headers(struct module *module)
{
	struct module_info *info = &module->info;
	const Elf64_Phdr *headers = elf64_getphdr(module->file.elf);
	size_t count;
	if (!headers || elf_getphdrnum(module->file.elf, &count) != 0)
		return;
	struct module_segment *segments = arena_alloc(&module->arena, count * sizeof(*segments));
	info->segments = segments;
	for (const Elf64_Phdr *header = headers; header < headers + count; header++) {
		if (header->p_type == PT_LOAD) {
			add_segment(info, segments, header);
		} else if (header->p_type == PT_INTERP) {
			info->interpreter = read_interpreter(module, header);
		} else if (header->p_type == PT_GNU_RELRO) {
			info->relro =
				(struct address_range){ header->p_vaddr, header->p_vaddr + header->p_memsz };
		} else if (header->p_type == PT_TLS) {
			info->tls_address = header->p_vaddr;
			info->tls_size = header->p_memsz;
			info->tls_alignment = header->p_align;
		}
	}
}

/** The section is an array of the kernel's struct rseq_cs. */
static void read_rseq_sections(struct module *module)
{
	enum { RECORD_SIZE = 32, START_FIELD = 8 };
	struct elf_section section;
	if (!elf_section_by_name(&module->file, "__rseq_cs", &section))
		return;
	struct bytes records = elf_section_bytes(&section);
	size_t count = records.size / RECORD_SIZE;
	struct address_range *ranges = arena_alloc(&module->arena, count * sizeof(*ranges));
	for (size_t i = 0; i < count; i++) {
		struct cursor cursor = cursor_at(records, i * RECORD_SIZE + START_FIELD);
		ph_addr field_address = section.header->sh_addr + cursor.at;
		uint64_t start = cursor_unsigned(&cursor, 8);
		if (!start) // lld leaves the address to the relocation alone
			start = relocation_addend_at(&module->file, field_address);
		ranges[i] = (struct address_range){ start, start + cursor_unsigned(&cursor, 8) };
	}
	module->info.rseq_count = count;
	module->info.rseq_sections = ranges;
}

struct ph_error *module_open(const char *path, struct module **ret)
{
	struct elf_file file;
	struct ph_error *err = elf_file_open(path, &file);
	if (err)
		return err;
	struct module *module = ph_new(struct module);
	const Elf64_Ehdr *header = elf64_getehdr(file.elf);
	module->file = file;
	module->info.path = arena_copy(&module->arena, path, strlen(path) + 1);
	module->info.position_independent = header->e_type == ET_DYN;
	module->info.entry = header->e_entry;
	read_program_headers(module);
	if (!module->info.segment_count) {
		module_close(module);
		return ph_error_hint(ph_error_new("%s is damaged: it has nothing to load", path),
		                     "build it again");
	}
	read_rseq_sections(module);
	*ret = module;
	return NULL;
}

void module_close(struct module *module)
{
	if (!module)
		return;
	vec_free(&module->data_sections);
	arena_free(&module->arena);
	elf_file_close(&module->separate_file);
	elf_file_close(&module->file);
	free(module);
}

const struct module_info *module_info(const struct module *module)
{
	return &module->info;
}

const struct module_segment *module_segment_at(const struct module *module, ph_addr address)
{
	for (size_t i = 0; i < module->info.segment_count; i++)
		if (address - module->info.segments[i].address < module->info.segments[i].size)
			return &module->info.segments[i];
	return NULL;
}

struct bytes module_bytes_from(const struct module *module, ph_addr address)
{
	const struct module_segment *segment = module_segment_at(module, address);
	if (!segment)
		return (struct bytes){ 0 };
	struct cursor image = cursor_at(elf_file_image(&module->file), segment->file_offset);
	struct cursor contents =
		cursor_at(cursor_take(&image, segment->file_size), address - segment->address);
	return cursor_take(&contents, cursor_left(&contents));
}

/** Not through libelf, which takes a file without its whole header for no ELF file. */
struct ph_error *module_check_loadable(const char *path)
{
	Elf64_Ehdr header = { 0 };
	Elf64_Phdr segment;
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return NULL;
	uint64_t size = lseek(fd, 0, SEEK_END);
	bool is_cut = pread(fd, &header, sizeof(header), 0) != sizeof(header);
	bool is_elf = memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] != ELFCLASS32;
	for (size_t at = 0; is_elf && !is_cut && at < header.e_phnum; at++)
		is_cut = pread(fd, &segment, sizeof(segment),
		               (off_t)(header.e_phoff + at * sizeof(segment))) != sizeof(segment) ||
		         (segment.p_type == PT_LOAD && segment.p_filesz &&
		          segment.p_offset + segment.p_filesz > size);
	close(fd);
	return is_elf && is_cut ? elf_cut_error(path) : NULL;
}

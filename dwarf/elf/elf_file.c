#include "dwarf/elf/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/text.h"

static struct ph_error *refuse_other_format(const struct elf_file *file, const char *path)
{
	char magic[2];
	if (pread(file->fd, magic, sizeof(magic), 0) == sizeof(magic) && memcmp(magic, "#!", 2) == 0)
		return ph_error_hint(ph_error_new("%s is a script, not an ELF program", path),
		                     "name the compiled program that it runs");
	return ph_error_hint(ph_error_new("%s is not an ELF program or library, or is damaged", path),
	                     "name a program compiled for x86-64 Linux, with -g");
}

static struct ph_error *check_header(const struct elf_file *file, const char *path)
{
	const char *ident =
		file->elf && elf_kind(file->elf) == ELF_K_ELF ? elf_getident(file->elf, NULL) : NULL;
	if (ident && ident[EI_CLASS] == ELFCLASS32)
		return ph_error_hint(
			ph_error_new("%s is a 32-bit program; only x86-64 programs can be traced", path),
			"build it for 64 bits, without -m32");
	const Elf64_Ehdr *header = ident ? elf64_getehdr(file->elf) : NULL;
	if (!header || header->e_phoff % sizeof(uint64_t))
		return refuse_other_format(file, path);
	if (header->e_machine != EM_X86_64 || ident[EI_DATA] != ELFDATA2LSB)
		return ph_error_hint(
			ph_error_new("%s is for another processor; only x86-64 programs can be traced", path),
			"build it for x86-64");
	if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
		return ph_error_hint(ph_error_new("%s is not a linked program or library", path),
		                     "link it into a program, and name that");
	return NULL;
}

static struct elf_file open_unchecked(const char *path)
{
	// Without O_NONBLOCK, opening a FIFO would wait for ever.
	struct elf_file file = { .fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
	if (file.fd < 0)
		return file;
	struct stat status;
	elf_version(EV_CURRENT);
	if (fstat(file.fd, &status) == 0 && S_ISREG(status.st_mode))
		file.elf = elf_begin(file.fd, ELF_C_READ_MMAP, NULL);
	return file;
}

bool elf_file_open_any(const char *path, struct elf_file *ret)
{
	*ret = open_unchecked(path);
	if (ret->elf && elf_kind(ret->elf) == ELF_K_ELF && elf64_getehdr(ret->elf))
		return true;
	elf_end(ret->elf);
	if (ret->fd >= 0)
		close(ret->fd);
	return false;
}

void elf_file_release_descriptor(struct elf_file *file)
{
	if (elf_cntl(file->elf, ELF_C_FDREAD) != 0)
		return;
	close(file->fd);
	file->fd = -1;
}

struct ph_error *elf_file_open(const char *path, struct elf_file *ret)
{
	struct elf_file file = open_unchecked(path);
	if (file.fd < 0)
		return ph_error_os(errno, "cannot open %s", path);
	struct ph_error *err = check_header(&file, path);
	if (err) {
		elf_end(file.elf);
		close(file.fd);
		return err;
	}
	*ret = file;
	return NULL;
}

void elf_file_close(struct elf_file *file)
{
	if (!file->elf)
		return;
	elf_end(file->elf);
	if (file->fd >= 0)
		close(file->fd);
	file->elf = NULL;
}

struct bytes elf_file_image(const struct elf_file *file)
{
	size_t size = 0;
	const char *image = elf_rawfile(file->elf, &size);
	return (struct bytes){ (const uint8_t *)image, image ? size : 0 };
}

struct ph_error *elf_cut_error(const char *path)
{
	return ph_error_hint(ph_error_new("%s is cut short or damaged", path), "build or copy it again");
}

bool elf_file_is_cut(const struct elf_file *file)
{
	const Elf64_Ehdr *header = elf64_getehdr(file->elf);
	size_t size = elf_file_image(file).size;
	return header->e_shoff > size || (size - header->e_shoff) / sizeof(Elf64_Shdr) < header->e_shnum;
}

static bool describe_section(const struct elf_file *file, Elf_Scn *handle, struct elf_section *ret)
{
	const Elf64_Shdr *header = handle ? elf64_getshdr(handle) : NULL;
	if (!header)
		return false;
	size_t names;
	const char *name = elf_getshdrstrndx(file->elf, &names) == 0
	                           ? elf_strptr(file->elf, names, header->sh_name)
	                           : NULL;
	*ret = (struct elf_section){ handle, header, name ? name : "" };
	return true;
}

bool elf_next_section(const struct elf_file *file, struct elf_section *section)
{
	return describe_section(file, elf_nextscn(file->elf, section->handle), section);
}

bool elf_section_by_index(const struct elf_file *file, size_t index, struct elf_section *ret)
{
	return describe_section(file, elf_getscn(file->elf, index), ret);
}

static bool has_gnu_compressed_name(const struct elf_section *section)
{
	return starts_with(section->name, ".zdebug");
}

bool elf_section_by_name(const struct elf_file *file, const char *name, struct elf_section *ret)
{
	for (*ret = (struct elf_section){ 0 }; elf_next_section(file, ret);) {
		const char *stem = has_gnu_compressed_name(ret) ? ret->name + 1 : ret->name;
		if (ret->header->sh_type != SHT_NOBITS && ret->header->sh_size && *stem &&
		    strcmp(stem + 1, name + 1) == 0)
			return true;
	}
	return false;
}

struct bytes elf_section_bytes(const struct elf_section *section)
{
	if (section->header->sh_flags & SHF_COMPRESSED && elf_compress(section->handle, 0, 0) < 0)
		return (struct bytes){ 0 };
	if (has_gnu_compressed_name(section))
		elf_compress_gnu(section->handle, 0, 0); // fails harmlessly the second time
	const Elf_Data *data = elf_getdata(section->handle, NULL);
	return data && data->d_buf ? (struct bytes){ data->d_buf, data->d_size } : (struct bytes){ 0 };
}

struct bytes elf_named_bytes(const struct elf_file *file, const char *name)
{
	struct elf_section section;
	return elf_section_by_name(file, name, &section) ? elf_section_bytes(&section) : (struct bytes){ 0 };
}

struct elf_symbols elf_symbols_in(const struct elf_file *file, const struct elf_section *section)
{
	struct elf_section strings;
	uint32_t type = section->header->sh_type;
	if ((type != SHT_SYMTAB && type != SHT_DYNSYM) ||
	    !elf_section_by_index(file, section->header->sh_link, &strings))
		return (struct elf_symbols){ 0 };
	struct bytes table = elf_section_bytes(section);
	return (struct elf_symbols){ (const Elf64_Sym *)table.data, table.size / sizeof(Elf64_Sym),
		                     elf_section_bytes(&strings) };
}

struct elf_symbols elf_symbols_of_type(const struct elf_file *file, uint32_t type)
{
	for (struct elf_section section = { 0 }; elf_next_section(file, &section);)
		if (section.header->sh_type == type)
			return elf_symbols_in(file, &section);
	return (struct elf_symbols){ 0 };
}

const char *elf_symbol_name(const struct elf_symbols *symbols, const Elf64_Sym *symbol)
{
	struct cursor cursor = cursor_at(symbols->strings, symbol->st_name);
	return cursor_string(&cursor);
}

struct bytes elf_build_id(const struct elf_file *file)
{
	struct cursor note = cursor_at(elf_named_bytes(file, ".note.gnu.build-id"), 0);
	uint64_t owner_size = cursor_unsigned(&note, 4);
	uint64_t id_size = cursor_unsigned(&note, 4);
	uint64_t type = cursor_unsigned(&note, 4);
	cursor_take(&note, (owner_size + 3) & ~(uint64_t)3);
	return type == NT_GNU_BUILD_ID ? cursor_take(&note, id_size) : (struct bytes){ 0 };
}

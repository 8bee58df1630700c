// dwarf/elf/elf_file.h: an open x86-64 ELF file and its sections. What it hands out lives until it is closed.
#pragma once

#include <libelf.h>

#include "core/error.h"
#include "dwarf/elf/bytes.h"

struct elf_file {
	int fd;   // or -1
	Elf *elf; // NULL if the file is not open
};

struct elf_section {
	Elf_Scn *handle; // NULL before the first
	const Elf64_Shdr *header;
	const char *name;
};

struct ph_error *elf_file_open(const char *path, struct elf_file *ret);
/** Of any type, as files of debug information are. */
bool elf_file_open_any(const char *path, struct elf_file *ret);
/** Its sections stay readable. */
void elf_file_release_descriptor(struct elf_file *file);
void elf_file_close(struct elf_file *file);
struct bytes elf_file_image(const struct elf_file *file);
struct ph_error *elf_cut_error(const char *path);
/** Whether it ends before its table of sections does. */
bool elf_file_is_cut(const struct elf_file *file);

/** Steps to the next section; start from all zeros. */
bool elf_next_section(const struct elf_file *file, struct elf_section *section);
bool elf_section_by_index(const struct elf_file *file, size_t index, struct elf_section *ret);
/** Only a section with contents. A ".debug" name also finds its ".zdebug" form. */
bool elf_section_by_name(const struct elf_file *file, const char *name, struct elf_section *ret);
/** Decompressed if need be; empty if unreadable. */
struct bytes elf_section_bytes(const struct elf_section *section);
struct bytes elf_named_bytes(const struct elf_file *file, const char *name);
/** Empty if it has none. */
struct bytes elf_build_id(const struct elf_file *file);

/** A symbol table with its strings. */
struct elf_symbols {
	const Elf64_Sym *items;
	size_t count;
	struct bytes strings;
};

struct elf_symbols elf_symbols_in(const struct elf_file *file, const struct elf_section *section);
/** The file's SHT_SYMTAB or SHT_DYNSYM; empty if it has none. */
struct elf_symbols elf_symbols_of_type(const struct elf_file *file, uint32_t type);
/** "" if it has none. */
const char *elf_symbol_name(const struct elf_symbols *symbols, const Elf64_Sym *symbol);

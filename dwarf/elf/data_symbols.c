#include "dwarf/elf/data_symbols.h"

#include "dwarf/elf/names.h"
#include "dwarf/elf/range_index.h"
#include "dwarf/elf/relocations.h"

static const char *source_of(const char *file_symbol)
{
	const char *name = basename(file_symbol);
	const char *extension = strrchr(name, '.');
	// Link-time optimisation gives its temporary objects' names, or none.
	return extension && strcmp(extension, ".o") != 0 ? name : NULL;
}

/** Virtual tables, type information, guards and reference temporaries. */
static bool is_compiler_made(const char *name)
{
	return starts_with(name, "_ZT") || starts_with(name, "_ZG") || starts_with(name, "DW.ref.") ||
	       starts_with(name, "GCC_except_table") || strcmp(name, "_IO_stdin_used") == 0;
}

static bool is_variable(struct module *module, const Elf64_Sym *raw, const char *name)
{
	unsigned type = ELF64_ST_TYPE(raw->st_info);
	if ((type != STT_OBJECT && type != STT_TLS) || raw->st_shndx == SHN_UNDEF ||
	    raw->st_shndx == SHN_ABS || !raw->st_size || is_compiler_made(name))
		return false;
	return type == STT_TLS || ELF64_ST_BIND(raw->st_info) == STB_LOCAL ||
	       !relocation_copies_to(module, raw->st_value);
}

static struct data_symbol describe(const Elf64_Sym *raw, const char *name, const char *file)
{
	// A hidden global is made local by the linker, and may then be listed under any file.
	bool is_local = ELF64_ST_BIND(raw->st_info) == STB_LOCAL;
	bool is_hidden = ELF64_ST_VISIBILITY(raw->st_other) != STV_DEFAULT;
	return (struct data_symbol){
		.name = name,
		.address = raw->st_value,
		.size = raw->st_size,
		.file = is_local && !is_hidden ? file : NULL,
		.is_thread_local = ELF64_ST_TYPE(raw->st_info) == STT_TLS,
		.may_be_in_function = starts_with(name, "_ZZ") || strchr(name, '.'),
	};
}

static int compare_addresses(const void *left, const void *right)
{
	const struct data_symbol *a = left;
	const struct data_symbol *b = right;
	return compare_numbers(a->address, b->address);
}

struct data_symbols data_symbols_read(struct module *module)
{
	struct elf_symbols table = elf_symbols_of_type(module_debug_file(module), SHT_SYMTAB);
	if (!table.count)
		table = elf_symbols_of_type(&module->file, SHT_SYMTAB);
	VEC(struct data_symbol) symbols = { 0 };
	const char *file = NULL;
	bool complete = false;
	for (size_t i = 0; i < table.count; i++) {
		const Elf64_Sym *raw = &table.items[i];
		const char *name = elf_symbol_name(&table, raw);
		if (ELF64_ST_TYPE(raw->st_info) == STT_FILE)
			file = source_of(name);
		else if (is_variable(module, raw, name))
			complete |= vec_push(&symbols, describe(raw, name, file))->file != NULL;
	}
	vec_sort(&symbols, compare_addresses);
	return (struct data_symbols){ symbols.count, arena_adopt(&module->arena, symbols.items), complete };
}

static bool section_may_hold_variables(const struct elf_section *section)
{
	static const char *const loader_tables[] = { ".got", ".eh_frame", ".gcc_except_table", ".interp" };
	const Elf64_Shdr *header = section->header;
	if ((header->sh_type != SHT_PROGBITS && header->sh_type != SHT_NOBITS) ||
	    !(header->sh_flags & SHF_ALLOC) || header->sh_flags & (SHF_EXECINSTR | SHF_TLS))
		return false;
	for (size_t i = 0; i < ARRAY_LENGTH(loader_tables); i++)
		if (starts_with(section->name, loader_tables[i]))
			return false;
	return true;
}

static void find_data_sections(struct module *module)
{
	module->data_sections_sought = true;
	for (struct elf_section section = { 0 }; elf_next_section(&module->file, &section);)
		if (section_may_hold_variables(&section))
			vec_push(&module->data_sections,
			         (struct address_range){ section.header->sh_addr,
			                                 section.header->sh_addr + section.header->sh_size });
}

bool address_may_hold_variable(struct module *module, ph_addr address, struct address_range *extent_ret)
{
	struct address_range gap = { 0, UINT64_MAX };
	if (!module->data_sections_sought)
		find_data_sections(module);
	vec_each(section, &module->data_sections) {
		struct address_range range = *section;
		if (range_holds(range, address))
			return true;
		if (range.begin > address)
			gap.end = ph_min(gap.end, range.begin);
		else if (range.end <= address)
			gap.begin = ph_max(gap.begin, range.end);
	}
	*extent_ret = gap;
	return false;
}

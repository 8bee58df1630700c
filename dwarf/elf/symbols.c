// dwarf/elf/symbols.c: the merged symbol tables of the module's own file.
#include "dwarf/elf/cfi_entry.h"
#include "dwarf/elf/module_state.h"
#include "dwarf/elf/names.h"
#include "dwarf/elf/range_index.h"

struct linked_symbol {
	struct symbol symbol;
	uint16_t section;
	uint8_t binding;
};

struct symbol_table {
	VEC(struct linked_symbol) linked;
	struct symbol *symbols; // the same, as callers see them
	bool functions_indexed;
	struct range_index functions; // to a preference in the high half, and a place in `symbols` in the low
	struct u64_map display_names; // by the address of the name
};

static bool kind_of(const Elf64_Sym *symbol, enum symbol_kind *ret)
{
	switch (ELF64_ST_TYPE(symbol->st_info)) {
	case STT_FUNC:
		*ret = SYMBOL_FUNCTION;
		return true;
	case STT_GNU_IFUNC:
		*ret = SYMBOL_INDIRECT_FUNCTION;
		return true;
	case STT_OBJECT:
		*ret = SYMBOL_DATA;
		return true;
	case STT_TLS:
		*ret = SYMBOL_THREAD_DATA;
		return true;
	default:
		return false;
	}
}

static const char *without_version(struct module *module, const char *name)
{
	const char *version = strchr(name, '@');
	return version ? memcpy(arena_alloc(&module->arena, version - name + 1), name, version - name) : name;
}

static void add_symbols(struct module *module, uint32_t section_type)
{
	struct elf_symbols symbols = elf_symbols_of_type(&module->file, section_type);
	for (size_t i = 0; i < symbols.count; i++) {
		const Elf64_Sym *raw = &symbols.items[i];
		struct symbol symbol = { .address = raw->st_value, .size = raw->st_size };
		if (raw->st_shndx == SHN_UNDEF || raw->st_shndx == SHN_ABS || !kind_of(raw, &symbol.kind))
			continue;
		symbol.name = without_version(module, elf_symbol_name(&symbols, raw));
		if (*symbol.name)
			vec_push(
				&module->symbols->linked,
				(struct linked_symbol){ symbol, raw->st_shndx, ELF64_ST_BIND(raw->st_info) });
	}
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left;
	const struct symbol *b = right;
	return a->address != b->address ? compare_numbers(a->address, b->address) : strcmp(a->name, b->name);
}

static void drop_repeats(struct symbol_table *table)
{
	size_t kept = 0;
	vec_each(linked, &table->linked)
		if (!kept || compare_symbols(&table->linked.items[kept - 1], linked) != 0)
			table->linked.items[kept++] = *linked;
	table->linked.count = kept;
}

static struct symbol_table *symbol_table(struct module *module)
{
	if (module->symbols)
		return module->symbols;
	struct symbol_table *table = module->symbols = arena_new(&module->arena, struct symbol_table);
	add_symbols(module, SHT_DYNSYM);
	add_symbols(module, SHT_SYMTAB);
	vec_sort(&table->linked, compare_symbols);
	drop_repeats(table);
	table->symbols = arena_alloc(&module->arena, table->linked.count * sizeof(struct symbol));
	for (size_t i = 0; i < table->linked.count; i++)
		table->symbols[i] = table->linked.items[i].symbol;
	arena_adopt(&module->arena, table->linked.items);
	arena_adopt_map(&module->arena, &table->display_names);
	return table;
}

size_t module_symbols(struct module *module, const struct symbol **ret)
{
	const struct symbol_table *table = symbol_table(module);
	*ret = table->symbols;
	return table->linked.count;
}

/** Start-up code and assembly often give no size. They end at the next symbol, or with their section. */
static uint64_t end_of_unsized(const struct module *module, size_t index)
{
	const struct symbol_table *table = module->symbols;
	struct elf_section section;
	if (!elf_section_by_index(&module->file, table->linked.items[index].section, &section))
		return 0;
	uint64_t section_end = section.header->sh_addr + section.header->sh_size;
	for (size_t next = index + 1; next < table->linked.count; next++)
		if (table->symbols[next].address > table->symbols[index].address &&
		    table->symbols[next].kind != SYMBOL_THREAD_DATA)
			return ph_min(section_end, table->symbols[next].address);
	return section_end;
}

/** Among aliases, the name that programs use: "read" rather than "__read" or "__libc_read". */
static uint64_t preference(const struct linked_symbol *linked)
{
	bool sized = linked->symbol.size != 0;
	bool visible = linked->binding != STB_LOCAL;
	bool plain = linked->symbol.name[0] != '_';
	return sized * 8 + visible * 4 + plain * 2 + (linked->binding == STB_GLOBAL);
}

static void index_functions(struct module *module, struct symbol_table *table)
{
	for (size_t i = 0; i < table->linked.count; i++) {
		const struct symbol *symbol = &table->symbols[i];
		if (symbol->kind != SYMBOL_FUNCTION && symbol->kind != SYMBOL_INDIRECT_FUNCTION)
			continue;
		uint64_t end = symbol->size ? symbol->address + symbol->size : end_of_unsized(module, i);
		range_index_add(&table->functions, (struct address_range){ symbol->address, end },
		                preference(&table->linked.items[i]) << 32 | i);
	}
	range_index_seal(&table->functions, &module->arena);
	table->functions_indexed = true;
}

static const struct indexed_range *function_at(struct module *module, ph_addr address)
{
	struct symbol_table *table = symbol_table(module);
	if (!table->functions_indexed)
		index_functions(module, table);
	return range_index_find(&table->functions, address);
}

const struct symbol *module_function_symbol_at(struct module *module, ph_addr address)
{
	const struct indexed_range *found = function_at(module, address);
	return found ? &module->symbols->symbols[(uint32_t)found->value] : NULL;
}

bool module_code_bounds(struct module *module, ph_addr address, struct address_range *ret)
{
	struct cfi_entry entry;
	if (cfi_find_entry(module, address, &entry)) {
		*ret = entry.code;
		return true;
	}
	const struct indexed_range *found = function_at(module, address);
	if (found)
		*ret = found->range;
	return found != NULL;
}

const char *module_symbol_display_name(struct module *module, const struct symbol *symbol)
{
	struct u64_map *names = &symbol_table(module)->display_names;
	const char *name = u64_map_get(names, (uintptr_t)symbol->name);
	if (name)
		return name;
	name = arena_take_text(&module->arena, name_demangle(symbol->name));
	if (!name)
		return symbol->name;
	u64_map_put(names, (uintptr_t)symbol->name, (void *)name);
	return name;
}

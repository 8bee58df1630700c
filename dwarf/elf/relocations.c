#include "dwarf/elf/relocations.h"

#include "dwarf/elf/range_index.h"

struct slot_table {
	VEC(struct module_slot) slots;
	VEC(uint64_t) copies;
};

static size_t loader_relocations(const struct elf_section *section, const Elf64_Rela **ret)
{
	if (section->header->sh_type != SHT_RELA || !(section->header->sh_flags & SHF_ALLOC))
		return 0;
	struct bytes bytes = elf_section_bytes(section);
	*ret = (const Elf64_Rela *)bytes.data;
	return bytes.size / sizeof(Elf64_Rela);
}

uint64_t relocation_addend_at(const struct elf_file *file, ph_addr address)
{
	for (struct elf_section section = { 0 }; elf_next_section(file, &section);) {
		const Elf64_Rela *items = NULL;
		for (size_t i = loader_relocations(&section, &items); i-- > 0;)
			if (items[i].r_offset == address &&
			    ELF64_R_TYPE(items[i].r_info) == R_X86_64_RELATIVE)
				return items[i].r_addend;
	}
	return 0;
}

static bool may_be_function(const Elf64_Sym *symbol)
{
	unsigned type = ELF64_ST_TYPE(symbol->st_info);
	return type == STT_FUNC || type == STT_GNU_IFUNC ||
	       (type == STT_NOTYPE && symbol->st_shndx == SHN_UNDEF);
}

static void add_relocation(struct slot_table *table, const Elf64_Rela *relocation,
                           const struct elf_symbols *symbols)
{
	uint64_t type = ELF64_R_TYPE(relocation->r_info);
	uint64_t index = ELF64_R_SYM(relocation->r_info);
	struct module_slot slot = { .address = relocation->r_offset };
	if (type == R_X86_64_COPY) {
		vec_push(&table->copies, relocation->r_offset);
	} else if (type == R_X86_64_IRELATIVE) {
		slot.resolver = relocation->r_addend;
		vec_push(&table->slots, slot);
	} else if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) && index < symbols->count &&
	           may_be_function(&symbols->items[index])) {
		slot.name = elf_symbol_name(symbols, &symbols->items[index]);
		vec_push(&table->slots, slot);
	}
}

static int compare_slots(const void *left, const void *right)
{
	const struct module_slot *a = left;
	const struct module_slot *b = right;
	return compare_numbers(a->address, b->address);
}

static const struct slot_table *slot_table(struct module *module)
{
	if (module->slots)
		return module->slots;
	struct slot_table *table = module->slots = arena_new(&module->arena, struct slot_table);
	struct elf_symbols symbols = elf_symbols_of_type(&module->file, SHT_DYNSYM);
	for (struct elf_section section = { 0 }; elf_next_section(&module->file, &section);) {
		const Elf64_Rela *items = NULL;
		size_t count = loader_relocations(&section, &items);
		for (size_t i = 0; i < count; i++)
			add_relocation(table, &items[i], &symbols);
	}
	vec_sort(&table->slots, compare_slots);
	arena_adopt(&module->arena, table->slots.items);
	arena_adopt(&module->arena, table->copies.items);
	return table;
}

size_t module_slots(struct module *module, const struct module_slot **ret)
{
	const struct slot_table *table = slot_table(module);
	*ret = table->slots.items;
	return table->slots.count;
}

bool relocation_copies_to(struct module *module, ph_addr address)
{
	const struct slot_table *table = slot_table(module);
	vec_each(copy, &table->copies)
		if (*copy == address)
			return true;
	return false;
}

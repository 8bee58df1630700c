#include "dwarf/elf/thread_slots.h"

#include "dwarf/elf/module_state.h"

static void add_slot(const Elf64_Rela *relocation, const struct elf_symbols *symbols, thread_slots *ret)
{
	uint64_t type = ELF64_R_TYPE(relocation->r_info), index = ELF64_R_SYM(relocation->r_info);
	if ((type != R_X86_64_TPOFF64 && type != R_X86_64_TLSDESC && type != R_X86_64_DTPMOD64) ||
	    index >= symbols->count)
		return;
	const Elf64_Sym *symbol = &symbols->items[index];
	// A descriptor is a function, and then its argument.
	vec_push(ret,
	         (struct thread_slot){
			 relocation->r_offset + (type == R_X86_64_TLSDESC) * sizeof(uint64_t),
			 index && symbol->st_shndx == SHN_UNDEF ? elf_symbol_name(symbols, symbol) : NULL,
			 symbol->st_value + relocation->r_addend });
}

void module_thread_slots(const struct module *module, thread_slots *ret)
{
	struct elf_symbols symbols = elf_symbols_of_type(&module->file, SHT_DYNSYM);
	for (struct elf_section section = { 0 }; elf_next_section(&module->file, &section);) {
		if (section.header->sh_type != SHT_RELA || !(section.header->sh_flags & SHF_ALLOC))
			continue;
		struct bytes bytes = elf_section_bytes(&section);
		for (size_t at = 0; at < bytes.size / sizeof(Elf64_Rela); at++)
			add_slot((const Elf64_Rela *)bytes.data + at, &symbols, ret);
	}
}

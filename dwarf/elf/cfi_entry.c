#include "dwarf/elf/cfi_entry.h"

#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/elf/range_index.h"

enum { FORMAT_MASK = 0x0f, BASE_MASK = 0x70 };

struct cfi_section {
	struct bytes bytes;
	ph_addr address;
	bool is_debug_frame;
	bool indexed;
	struct range_index index; // to offsets of entries; made only where there is no search table
};

/** A row of .eh_frame_hdr's table. Both are relative to that header. */
struct search_row {
	int32_t code, entry;
};

struct cfi_tables {
	struct cfi_section eh_frame, debug_frame;
	ph_addr header_address;
	struct bytes search_table;
};

/** What a CIE says about how its FDEs are written. */
struct entry_format {
	uint8_t pointer_encoding;
	bool has_augmentation_data;
};

static uint64_t read_encoded_number(struct cursor *cursor, uint8_t encoding)
{
	switch (encoding & FORMAT_MASK) {
	case DW_EH_PE_uleb128:
		return cursor_uleb(cursor);
	case DW_EH_PE_sleb128:
		return cursor_sleb(cursor);
	case DW_EH_PE_udata2:
		return cursor_unsigned(cursor, 2);
	case DW_EH_PE_sdata2:
		return cursor_signed(cursor, 2);
	case DW_EH_PE_udata4:
		return cursor_unsigned(cursor, 4);
	case DW_EH_PE_sdata4:
		return cursor_signed(cursor, 4);
	default:
		return cursor_unsigned(cursor, 8);
	}
}

/** `address` is that of the cursor's first byte. */
static uint64_t read_pointer(struct cursor *cursor, uint8_t encoding, ph_addr address)
{
	uint64_t base = (encoding & BASE_MASK) == DW_EH_PE_pcrel ? address + cursor->at : 0;
	return base + read_encoded_number(cursor, encoding);
}

/** Leaves `*ret` after the record's id, and limited to the record. Sets the CIE's offset for an FDE. */
static bool open_record(const struct cfi_section *section, uint64_t offset, struct cursor *ret,
                        uint64_t *cie_ret)
{
	*ret = cursor_at(section->bytes, offset);
	uint64_t length = cursor_unsigned(ret, 4);
	bool wide = length == UINT32_MAX;
	if (wide)
		length = cursor_unsigned(ret, 8);
	if (!length || length > cursor_left(ret))
		return false;
	ret->bytes.size = ret->at + length;
	uint64_t id_offset = ret->at;
	uint64_t id = cursor_unsigned(ret, wide && section->is_debug_frame ? 8 : 4);
	// In a CIE's own record, either way gives an offset at which no CIE can be read.
	if (section->is_debug_frame)
		*cie_ret = id == UINT32_MAX ? UINT64_MAX : id;
	else
		*cie_ret = id ? id_offset - id : UINT64_MAX;
	return !ret->failed;
}

static void read_augmentation(const char *letters, struct bytes data, struct entry_format *format,
                              struct cfi_entry *entry)
{
	struct cursor cursor = cursor_at(data, 0);
	for (; *letters; letters++) {
		if (*letters == 'R')
			format->pointer_encoding = cursor_unsigned(&cursor, 1);
		else if (*letters == 'P')
			read_encoded_number(&cursor, cursor_unsigned(&cursor, 1));
		else if (*letters == 'L')
			cursor_take(&cursor, 1);
		else if (*letters == 'S')
			entry->is_signal_frame = true;
	}
}

static bool read_cie(const struct cfi_section *section, uint64_t offset, struct entry_format *format,
                     struct cfi_entry *entry)
{
	struct cursor cursor;
	uint64_t parent;
	if (!open_record(section, offset, &cursor, &parent) || parent != UINT64_MAX)
		return false;
	uint64_t version = cursor_unsigned(&cursor, 1);
	const char *augmentation = cursor_string(&cursor);
	if (version >= 4)
		cursor_take(&cursor, 2); // the sizes of an address and a segment
	entry->code_alignment = cursor_uleb(&cursor);
	entry->data_alignment = cursor_sleb(&cursor);
	cursor_uleb(&cursor); // the return address's column, which the ABI fixes
	format->has_augmentation_data = augmentation[0] == 'z';
	if (format->has_augmentation_data)
		read_augmentation(augmentation, cursor_block(&cursor), format, entry);
	else if (augmentation[0])
		return false;
	entry->initial_instructions = cursor_take(&cursor, cursor_left(&cursor));
	return !cursor.failed;
}

static bool read_fde(const struct cfi_section *section, uint64_t offset, struct cfi_entry *ret)
{
	struct cursor cursor;
	uint64_t cie;
	struct entry_format format = { .pointer_encoding = DW_EH_PE_absptr };
	*ret = (struct cfi_entry){ 0 };
	if (!open_record(section, offset, &cursor, &cie) || !read_cie(section, cie, &format, ret))
		return false;
	ret->code.begin = read_pointer(&cursor, format.pointer_encoding, section->address);
	ret->code.end = ret->code.begin + read_encoded_number(&cursor, format.pointer_encoding);
	if (format.has_augmentation_data)
		cursor_block(&cursor);
	ret->instructions = cursor_take(&cursor, cursor_left(&cursor));
	return !cursor.failed;
}

static void index_section(struct module *module, struct cfi_section *section)
{
	struct cursor record;
	uint64_t cie;
	for (uint64_t offset = 0; open_record(section, offset, &record, &cie); offset = record.bytes.size) {
		struct cfi_entry entry;
		if (read_fde(section, offset, &entry) && entry.code.begin) // discarded code is put at 0
			range_index_add(&section->index, entry.code, offset);
	}
	range_index_seal(&section->index, &module->arena);
	section->indexed = true;
}

static bool find_by_index(struct module *module, struct cfi_section *section, ph_addr address,
                          struct cfi_entry *ret)
{
	if (!section->indexed && section->bytes.size)
		index_section(module, section);
	const struct indexed_range *found = range_index_find(&section->index, address);
	return found && read_fde(section, found->value, ret);
}

static struct search_row search_row(const struct cfi_tables *tables, size_t index)
{
	struct search_row row;
	memcpy(&row, tables->search_table.data + index * sizeof(row), sizeof(row));
	return row;
}

static bool find_by_table(const struct cfi_tables *tables, ph_addr address, struct cfi_entry *ret)
{
	size_t low = 0;
	for (size_t high = tables->search_table.size / sizeof(struct search_row); low < high;) {
		size_t middle = low + (high - low) / 2;
		if (tables->header_address + search_row(tables, middle).code <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return false;
	uint64_t offset =
		tables->header_address + search_row(tables, low - 1).entry - tables->eh_frame.address;
	return read_fde(&tables->eh_frame, offset, ret) && range_holds(ret->code, address);
}

static ph_addr search_header_address(const struct module *module)
{
	const Elf64_Phdr *headers = elf64_getphdr(module->file.elf);
	size_t count;
	if (headers && elf_getphdrnum(module->file.elf, &count) == 0)
		for (size_t i = 0; i < count; i++)
			if (headers[i].p_type == PT_GNU_EH_FRAME)
				return headers[i].p_vaddr;
	return 0;
}

static bool read_search_header(const struct module *module, struct cfi_tables *tables)
{
	ph_addr address = tables->header_address = search_header_address(module);
	struct cursor cursor = cursor_at(module_bytes_from(module, address), 0);
	uint8_t version = cursor_unsigned(&cursor, 1);
	uint8_t pointer_encoding = cursor_unsigned(&cursor, 1);
	uint8_t count_encoding = cursor_unsigned(&cursor, 1);
	uint8_t row_encoding = cursor_unsigned(&cursor, 1);
	if (!address || version != 1 || row_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
		return false;
	tables->eh_frame.address = read_pointer(&cursor, pointer_encoding, address);
	tables->eh_frame.bytes = module_bytes_from(module, tables->eh_frame.address);
	uint32_t count = read_encoded_number(&cursor, count_encoding);
	tables->search_table = cursor_take(&cursor, count * sizeof(struct search_row));
	return tables->search_table.size != 0;
}

static struct cfi_tables *cfi_tables(struct module *module)
{
	if (module->cfi)
		return module->cfi;
	struct cfi_tables *tables = module->cfi = arena_new(&module->arena, struct cfi_tables);
	struct elf_section section;
	if (!read_search_header(module, tables) && elf_section_by_name(&module->file, ".eh_frame", &section))
		tables->eh_frame = (struct cfi_section){ .bytes = elf_section_bytes(&section),
			                                 .address = section.header->sh_addr };
	tables->debug_frame.is_debug_frame = true;
	return tables;
}

bool cfi_find_entry(struct module *module, ph_addr address, struct cfi_entry *ret)
{
	struct cfi_tables *tables = cfi_tables(module);
	if (tables->search_table.size ? find_by_table(tables, address, ret)
	                              : find_by_index(module, &tables->eh_frame, address, ret))
		return true;
	if (!tables->debug_frame.indexed)
		tables->debug_frame.bytes = elf_named_bytes(
			module->debug_file ? module->debug_file : &module->file, ".debug_frame");
	return find_by_index(module, &tables->debug_frame, address, ret);
}

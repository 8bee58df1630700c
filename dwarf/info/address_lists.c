#include "dwarf/info/address_lists.h"

#include "dwarf/elf/libdwarf_api.h"

enum list_kind { RANGE_LIST, LOCATION_LIST };
enum entry_kind { ENTRY_END, ENTRY_BASE, ENTRY_RANGE };

struct list_reader {
	const struct unit *unit;
	enum list_kind kind;
	struct cursor cursor;
	uint64_t base;
	bool base_is_discarded;
	struct address_range range;
	struct bytes description;
};

typedef VEC(struct address_range) range_list;

static struct bytes list_section(const struct unit *unit, enum list_kind kind)
{
	if (kind == RANGE_LIST)
		return unit->version >= 5 ? debug_section(unit->source, SECTION_RNGLISTS)
		                          : debug_section(unit->debug->own, SECTION_RANGES);
	return debug_section(unit->source, unit->version >= 5 ? SECTION_LOCLISTS : SECTION_LOC);
}

static struct list_reader open_list(const struct attribute *attribute, enum list_kind kind)
{
	const struct unit *unit = attribute->unit;
	struct list_reader reader = { .unit = unit, .kind = kind, .base = unit->base_address };
	struct bytes section = list_section(unit, kind);
	if (attribute->kind == ATTRIBUTE_LIST_INDEX) {
		uint64_t table = kind == RANGE_LIST ? unit->range_lists_base : unit->location_lists_base;
		struct cursor slot = cursor_at(section, table + attribute->number * unit->offset_size);
		uint64_t offset = cursor_unsigned(&slot, unit->offset_size);
		reader.cursor = cursor_at(section, slot.failed ? UINT64_MAX : table + offset);
	} else if (attribute->kind == ATTRIBUTE_SECTION_OFFSET ||
	           (attribute->kind == ATTRIBUTE_NUMBER && unit->version < 4)) {
		bool is_relative = kind == RANGE_LIST && unit->version < 5 && unit->source->is_split;
		reader.cursor =
			cursor_at(section, attribute->number + (is_relative ? unit->range_lists_base : 0));
	}
	return reader;
}

/** Linkers put discarded code at 0, 1 or -1, where its offsets could otherwise reach real code. */
static bool is_discarded(ph_addr address)
{
	return address <= 1 || address >= UINT64_MAX - 1;
}

static enum entry_kind set_base(struct list_reader *reader, uint64_t base)
{
	reader->base = base;
	// Before DWARF 5, a base of 0 is also how a list goes back to absolute addresses.
	reader->base_is_discarded = is_discarded(base) && (base || reader->unit->version >= 5);
	return ENTRY_BASE;
}

static enum entry_kind set_range(struct list_reader *reader, uint64_t begin, uint64_t end)
{
	reader->range = (struct address_range){ begin, end };
	return ENTRY_RANGE;
}

static enum entry_kind set_offsets(struct list_reader *reader, uint64_t begin, uint64_t end)
{
	return reader->base_is_discarded ? set_range(reader, 0, 0)
	                                 : set_range(reader, reader->base + begin, reader->base + end);
}

static enum entry_kind read_dwarf4_entry(struct list_reader *reader)
{
	uint64_t begin = cursor_unsigned(&reader->cursor, 8);
	uint64_t end = cursor_unsigned(&reader->cursor, 8);
	if (!begin && !end)
		return ENTRY_END;
	return begin == UINT64_MAX ? set_base(reader, end) : set_offsets(reader, begin, end);
}

static ph_addr read_indexed_address(struct list_reader *reader)
{
	ph_addr address = 0;
	address_table_entry(reader->unit->address_table, cursor_uleb(&reader->cursor), &address);
	return address;
}

static enum entry_kind read_dwarf5_entry(struct list_reader *reader)
{
	struct cursor *cursor = &reader->cursor;
	uint64_t code = cursor_unsigned(cursor, 1);
	uint64_t begin;
	// Range lists have the same codes, but for the default location in the middle.
	switch (reader->kind == RANGE_LIST && code >= DW_LLE_default_location ? code + 1 : code) {
	case DW_LLE_base_addressx:
		return set_base(reader, read_indexed_address(reader));
	case DW_LLE_base_address:
		return set_base(reader, cursor_unsigned(cursor, 8));
	case DW_LLE_startx_endx:
		begin = read_indexed_address(reader);
		return set_range(reader, begin, read_indexed_address(reader));
	case DW_LLE_startx_length:
		begin = read_indexed_address(reader);
		return set_range(reader, begin,
		                 begin + (reader->unit->version >= 5 ? cursor_uleb(cursor)
		                                                     : cursor_unsigned(cursor, 4)));
	case DW_LLE_offset_pair:
		begin = cursor_uleb(cursor);
		return set_offsets(reader, begin, cursor_uleb(cursor));
	case DW_LLE_start_end:
		begin = cursor_unsigned(cursor, 8);
		return set_range(reader, begin, cursor_unsigned(cursor, 8));
	case DW_LLE_start_length:
		begin = cursor_unsigned(cursor, 8);
		return set_range(reader, begin, begin + cursor_uleb(cursor));
	case DW_LLE_default_location:
		return set_range(reader, 0, 0);
	default:
		return ENTRY_END;
	}
}

static bool is_live_code(const struct unit *unit, struct address_range range)
{
	if (range.begin >= range.end || is_discarded(range.begin))
		return false;
	const struct module_segment *segment = module_segment_at(unit->debug->module, range.begin);
	return segment && segment->executable && range.end <= unit->debug->module->info.extent.end;
}

static bool next_entry(struct list_reader *reader)
{
	struct cursor *cursor = &reader->cursor;
	bool is_dwarf5 = reader->unit->version >= 5;
	// A split unit of DWARF 4 has an early form of DWARF 5's location lists.
	bool has_codes = is_dwarf5 || (reader->kind == LOCATION_LIST && reader->unit->source->is_split);
	for (;;) {
		enum entry_kind kind = has_codes ? read_dwarf5_entry(reader) : read_dwarf4_entry(reader);
		if (kind == ENTRY_RANGE && reader->kind == LOCATION_LIST)
			reader->description = is_dwarf5 ? cursor_block(cursor)
			                                : cursor_take(cursor, cursor_unsigned(cursor, 2));
		if (kind == ENTRY_END || cursor->failed)
			return false;
		if (kind == ENTRY_RANGE && is_live_code(reader->unit, reader->range))
			return true;
	}
}

static range_list list_code(const struct die *die)
{
	range_list ranges = { 0 };
	if (die->ranges.kind) {
		for (struct list_reader reader = open_list(&die->ranges, RANGE_LIST); next_entry(&reader);)
			vec_push(&ranges, reader.range);
		return ranges;
	}
	uint64_t low = attribute_number(&die->low_pc);
	struct address_range range = { low, attribute_number(&die->high_pc) +
		                                    (die->high_pc.is_address ? 0 : low) };
	if (is_live_code(die->unit, range))
		vec_push(&ranges, range);
	return ranges;
}

struct code_ranges die_code_ranges(const struct die *die)
{
	range_list list = list_code(die);
	struct code_ranges ranges = { list.count, arena_copy(die->unit->debug->arena, list.items,
		                                             list.count * sizeof(*list.items)) };
	vec_free(&list);
	return ranges;
}

void die_index_code(const struct die *die, struct range_index *index, uint64_t value)
{
	range_list list = list_code(die);
	vec_each(range, &list)
		range_index_add(index, *range, value);
	vec_free(&list);
}

bool code_ranges_hold(struct code_ranges ranges, ph_addr pc)
{
	for (size_t i = 0; i < ranges.count; i++)
		if (range_holds(ranges.items[i], pc))
			return true;
	return false;
}

static void read_location_list(const struct attribute *attribute, struct location *location)
{
	range_list ranges = { 0 };
	VEC(struct bytes) descriptions = { 0 };
	for (struct list_reader reader = open_list(attribute, LOCATION_LIST); next_entry(&reader);) {
		if (description_is_usable(reader.description)) {
			vec_push(&ranges, reader.range);
			vec_push(&descriptions, reader.description);
		}
	}
	struct arena *arena = attribute->unit->debug->arena;
	location->count = ranges.count;
	location->ranges = arena_copy(arena, ranges.items, ranges.count * sizeof(*ranges.items));
	location->descriptions =
		arena_copy(arena, descriptions.items, descriptions.count * sizeof(*descriptions.items));
	vec_free(&ranges);
	vec_free(&descriptions);
}

struct location attribute_location(const struct attribute *attribute)
{
	if (!attribute->kind)
		return (struct location){ 0 };
	struct location location = { .address_table = attribute->unit->address_table };
	struct bytes description = attribute_bytes(attribute);
	if (attribute->kind != ATTRIBUTE_BYTES) {
		read_location_list(attribute, &location);
	} else if (description_is_usable(description)) {
		location.count = 1;
		location.descriptions =
			arena_copy(attribute->unit->debug->arena, &description, sizeof(description));
	}
	return location;
}

// dwarf/info/die.h: a debugging information entry as a plain record, read in one pass over its attributes.
#pragma once

#include "dwarf/info/debug.h"

enum attribute_kind {
	ATTRIBUTE_ABSENT,
	ATTRIBUTE_UNREADABLE, // damaged, or kept in a file that is missing
	ATTRIBUTE_NUMBER,     // also a flag or an address
	ATTRIBUTE_TEXT,
	ATTRIBUTE_REFERENCE,
	ATTRIBUTE_BYTES, // an expression or a block
	ATTRIBUTE_SECTION_OFFSET,
	ATTRIBUTE_LIST_INDEX,
};

/** What an attribute's kind does not use is zero. */
struct attribute {
	enum attribute_kind kind;
	bool is_address;
	uint64_t number;   // for ATTRIBUTE_BYTES, how many
	const char *text;  // for ATTRIBUTE_BYTES, where they start
	struct unit *unit; // whose tables it refers to
};

struct die {
	uint64_t offset;
	uint16_t tag;
	struct unit *unit;
	uint64_t declaration; // after die_resolve, the last DIE of its chain of origins; else `offset`
	struct attribute name, type, containing_type, origin, specification, signature;
	struct attribute file, line, call_file, call_line, call_column;
	struct attribute low_pc, high_pc, ranges, frame_base, location, constant;
	struct attribute size, bit_size, member_location, data_location, lower_bound, upper_bound, count;
	struct attribute stride, allocated, import;
	struct attribute is_declaration, is_artificial, is_vector, encoding;
	struct attribute folder, producer, language, line_program, address_base, location_lists_base,
		range_lists_base; // of a unit
	struct attribute split_name, split_id, split_ranges_base, macros, string_offsets_base;
};

struct die_child {
	uint64_t offset;
	uint16_t tag;
	bool has_children;
	bool is_placed; // a function or call with code, or a variable with a location
};

typedef VEC(struct die_child) die_children;

bool die_read(struct debug *debug, uint64_t offset, struct die *ret);
/** Also fills in what the DIE leaves to its abstract origin or specification. */
bool die_resolve(struct debug *debug, uint64_t offset, struct die *ret);
/** The caller frees the vector. */
die_children die_list_children(struct debug *debug, uint64_t offset);

static inline uint64_t attribute_reference(const struct attribute *attribute)
{
	return attribute->kind == ATTRIBUTE_REFERENCE ? attribute->number : 0;
}

static inline uint64_t attribute_number(const struct attribute *attribute)
{
	return attribute->kind == ATTRIBUTE_NUMBER ? attribute->number : 0;
}

static inline struct bytes attribute_bytes(const struct attribute *attribute)
{
	return attribute->kind == ATTRIBUTE_BYTES
	               ? (struct bytes){ (const uint8_t *)attribute->text, attribute->number }
	               : (struct bytes){ 0 };
}

#include "dwarf/info/die.h"

#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/info/libdwarf_use.h"

enum { MAX_ORIGINS = 8 };

/** The place of an attribute in struct die; 0 for one that is not kept. */
#define FIELD(member) offsetof(struct die, member)

static const uint16_t fields[] = {
	[DW_AT_name] = FIELD(name),
	[DW_AT_type] = FIELD(type),
	[DW_AT_decl_file] = FIELD(file),
	[DW_AT_decl_line] = FIELD(line),
	[DW_AT_location] = FIELD(location),
	[DW_AT_const_value] = FIELD(constant),
	[DW_AT_artificial] = FIELD(is_artificial),
	[DW_AT_abstract_origin] = FIELD(origin),
	[DW_AT_specification] = FIELD(specification),
	[DW_AT_signature] = FIELD(signature),
	[DW_AT_containing_type] = FIELD(containing_type),
	[DW_AT_call_file] = FIELD(call_file),
	[DW_AT_call_line] = FIELD(call_line),
	[DW_AT_call_column] = FIELD(call_column),
	[DW_AT_low_pc] = FIELD(low_pc),
	[DW_AT_high_pc] = FIELD(high_pc),
	[DW_AT_ranges] = FIELD(ranges),
	[DW_AT_frame_base] = FIELD(frame_base),
	[DW_AT_byte_size] = FIELD(size),
	[DW_AT_bit_size] = FIELD(bit_size),
	[DW_AT_data_member_location] = FIELD(member_location),
	[DW_AT_data_location] = FIELD(data_location),
	[DW_AT_lower_bound] = FIELD(lower_bound),
	[DW_AT_upper_bound] = FIELD(upper_bound),
	[DW_AT_count] = FIELD(count),
	[DW_AT_byte_stride] = FIELD(stride),
	[DW_AT_allocated] = FIELD(allocated),
	[DW_AT_producer] = FIELD(producer),
	[DW_AT_import] = FIELD(import),
	[DW_AT_dwo_name] = FIELD(split_name),
	[DW_AT_encoding] = FIELD(encoding),
	[DW_AT_declaration] = FIELD(is_declaration),
	[DW_AT_comp_dir] = FIELD(folder),
	[DW_AT_language] = FIELD(language),
	[DW_AT_stmt_list] = FIELD(line_program),
	[DW_AT_macros] = FIELD(macros),
	[DW_AT_str_offsets_base] = FIELD(string_offsets_base),
	[DW_AT_addr_base] = FIELD(address_base),
	[DW_AT_loclists_base] = FIELD(location_lists_base),
	[DW_AT_rnglists_base] = FIELD(range_lists_base),
};

/** What a DIE may leave to its abstract origin or specification. */
static const uint16_t inherited[] = { FIELD(name),     FIELD(type),     FIELD(file),         FIELD(line),
	                              FIELD(location), FIELD(constant), FIELD(is_artificial) };

/** Kept, since every inlined copy of a function refers to the same origins. */
struct origin {
	uint64_t declaration;
	struct attribute attributes[ARRAY_LENGTH(inherited)];
};

static size_t field_for(Dwarf_Half attribute)
{
	switch (attribute) {
	case DW_AT_GNU_vector:
		return FIELD(is_vector);
	case DW_AT_GNU_macros:
		return FIELD(macros);
	case DW_AT_GNU_dwo_name:
		return FIELD(split_name);
	case DW_AT_GNU_dwo_id:
		return FIELD(split_id);
	case DW_AT_GNU_addr_base:
		return FIELD(address_base);
	case DW_AT_GNU_ranges_base:
		return FIELD(split_ranges_base);
	default:
		return attribute < ARRAY_LENGTH(fields) ? fields[attribute] : 0;
	}
}

static struct attribute *attribute_in(struct die *die, size_t field)
{
	return (struct attribute *)((char *)die + field);
}

static int read_block(struct debug *debug, Dwarf_Attribute handle, struct attribute *ret)
{
	Dwarf_Block *block;
	int status = dwarf_formblock(handle, &block, &debug->error);
	if (status == DW_DLV_OK) {
		*ret = (struct attribute){ .kind = ATTRIBUTE_BYTES,
			                   .number = block->bl_len,
			                   .text = block->bl_data };
		dwarf_dealloc(debug->handle, block, DW_DLA_BLOCK);
	}
	return status;
}

static int read_signature(struct debug *debug, Dwarf_Attribute handle, struct attribute *ret)
{
	union {
		Dwarf_Sig8 signature;
		uint64_t key;
	} read = { .key = 0 };
	int status = dwarf_formsig8(handle, &read.signature, &debug->error);
	const uint64_t *type = u64_map_get(&debug->signatures, read.key);
	*ret = (struct attribute){ .kind = ATTRIBUTE_REFERENCE, .number = type ? *type : 0 };
	return status;
}

static int read_number(struct debug *debug, Dwarf_Attribute handle, enum attribute_kind kind,
                       int (*read)(Dwarf_Attribute, Dwarf_Unsigned *, Dwarf_Error *), struct attribute *ret)
{
	Dwarf_Unsigned number = 0;
	int status = read(handle, &number, &debug->error);
	ret->kind = kind;
	ret->number = number;
	return status;
}

static int read_signed(Dwarf_Attribute handle, Dwarf_Unsigned *ret, Dwarf_Error *error)
{
	Dwarf_Signed number = 0;
	int status = dwarf_formsdata(handle, &number, error);
	*ret = number;
	return status;
}

static int read_flag(Dwarf_Attribute handle, Dwarf_Unsigned *ret, Dwarf_Error *error)
{
	Dwarf_Bool flag = false;
	int status = dwarf_formflag(handle, &flag, error);
	*ret = flag;
	return status;
}

static int read_text(struct debug *debug, Dwarf_Attribute handle, struct attribute *ret)
{
	char *text = NULL;
	int status = dwarf_formstring(handle, &text, &debug->error);
	*ret = (struct attribute){ .kind = ATTRIBUTE_TEXT, .text = text };
	return status;
}

static int read_expression(struct debug *debug, Dwarf_Attribute handle, struct attribute *ret)
{
	Dwarf_Unsigned size = 0;
	Dwarf_Ptr data = NULL;
	int status = dwarf_formexprloc(handle, &size, &data, &debug->error);
	*ret = (struct attribute){ .kind = ATTRIBUTE_BYTES, .number = size, .text = data };
	return status;
}

// libdwarf looks only in its own file, so the forms that lead into another are followed here.

static int read_indexed_address(const struct unit *unit, Dwarf_Attribute handle, struct attribute *ret)
{
	int status = read_number(unit->debug, handle, ATTRIBUTE_NUMBER, dwarf_get_debug_addr_index, ret);
	ret->is_address = true;
	return status != DW_DLV_OK || address_table_entry(unit->address_table, ret->number, &ret->number)
	               ? status
	               : DW_DLV_NO_ENTRY;
}

static int read_shared(struct debug *debug, Dwarf_Attribute handle, enum attribute_kind kind,
                       struct attribute *ret)
{
	int status =
		debug->shared ? read_number(debug, handle, kind, dwarf_global_formref, ret) : DW_DLV_NO_ENTRY;
	if (status != DW_DLV_OK)
		return status;
	if (kind == ATTRIBUTE_REFERENCE) {
		ret->number = (ret->number & WITHIN_SECTION) | debug->shared->first_offset;
		return status;
	}
	struct cursor strings = cursor_at(debug_section(debug->shared, SECTION_STR), ret->number);
	*ret = (struct attribute){ .kind = kind, .text = cursor_string(&strings) };
	return strings.failed ? DW_DLV_NO_ENTRY : status;
}

static int read_form(const struct unit *unit, Dwarf_Attribute handle, Dwarf_Half form, struct attribute *ret)
{
	struct debug *debug = unit->debug;
	switch (form) {
	case DW_FORM_data1:
	case DW_FORM_data2:
	case DW_FORM_data4:
	case DW_FORM_data8:
	case DW_FORM_udata:
		return read_number(debug, handle, ATTRIBUTE_NUMBER, dwarf_formudata, ret);
	case DW_FORM_sdata:
	case DW_FORM_implicit_const:
		return read_number(debug, handle, ATTRIBUTE_NUMBER, read_signed, ret);
	case DW_FORM_flag:
	case DW_FORM_flag_present:
		return read_number(debug, handle, ATTRIBUTE_NUMBER, read_flag, ret);
	case DW_FORM_addrx:
	case DW_FORM_addrx1 ... DW_FORM_addrx4:
	case DW_FORM_GNU_addr_index:
		return read_indexed_address(unit, handle, ret);
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
		return read_shared(debug, handle, ATTRIBUTE_REFERENCE, ret);
	case DW_FORM_GNU_strp_alt:
	case DW_FORM_strp_sup:
		return read_shared(debug, handle, ATTRIBUTE_TEXT, ret);
	case DW_FORM_addr:
		ret->is_address = true;
		return read_number(debug, handle, ATTRIBUTE_NUMBER, dwarf_formaddr, ret);
	case DW_FORM_string:
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_GNU_str_index:
	case DW_FORM_strx:
	case DW_FORM_strx1 ... DW_FORM_strx4:
		return read_text(debug, handle, ret);
	case DW_FORM_ref_addr ... DW_FORM_ref_udata:
		return read_number(debug, handle, ATTRIBUTE_REFERENCE, dwarf_global_formref, ret);
	case DW_FORM_sec_offset:
		return read_number(debug, handle, ATTRIBUTE_SECTION_OFFSET, dwarf_global_formref, ret);
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
		return read_number(debug, handle, ATTRIBUTE_LIST_INDEX, dwarf_formudata, ret);
	case DW_FORM_exprloc:
		return read_expression(debug, handle, ret);
	case DW_FORM_block:
	case DW_FORM_block1:
	case DW_FORM_block2:
	case DW_FORM_block4:
		return read_block(debug, handle, ret);
	case DW_FORM_ref_sig8:
		return read_signature(debug, handle, ret);
	default:
		return DW_DLV_NO_ENTRY;
	}
}

static void read_attribute(struct debug *debug, Dwarf_Attribute handle, struct die *die)
{
	Dwarf_Half name = 0;
	Dwarf_Half form = 0;
	debug_succeeded(debug, dwarf_whatattr(handle, &name, &debug->error));
	size_t field = field_for(name);
	if (!field)
		return;
	struct attribute *attribute = attribute_in(die, field);
	bool must_be_text = name == DW_AT_name || name == DW_AT_comp_dir || name == DW_AT_producer ||
	                    field == FIELD(split_name);
	debug_succeeded(debug, dwarf_whatform(handle, &form, &debug->error));
	if (!debug_succeeded(debug, read_form(die->unit, handle, form, attribute)) ||
	    (must_be_text && attribute->kind != ATTRIBUTE_TEXT))
		*attribute = (struct attribute){ .kind = ATTRIBUTE_UNREADABLE };
	if (form >= DW_FORM_ref_addr && form <= DW_FORM_ref_udata && attribute->kind == ATTRIBUTE_REFERENCE)
		attribute->number |= form == DW_FORM_ref_addr ? die->unit->source->first_offset
		                                              : die->offset & ~WITHIN_SECTION;
	attribute->unit = die->unit;
}

static Dwarf_Die open_die(struct debug *debug, uint64_t offset)
{
	const struct unit *unit = unit_of_die(debug, offset);
	if (!unit)
		return NULL;
	debug_favour_unit(debug, unit);
	Dwarf_Die handle;
	int status = dwarf_offdie_b(debug->handle, offset & WITHIN_SECTION, !(offset & IN_TYPES_SECTION),
	                            &handle, &debug->error);
	return debug_succeeded(debug, status) ? handle : NULL;
}

bool die_read(struct debug *debug, uint64_t offset, struct die *ret)
{
	*ret = (struct die){ .offset = offset, .declaration = offset, .unit = unit_of_die(debug, offset) };
	LIBDWARF_IN_USE(debug);
	Dwarf_Die handle = open_die(debug, offset);
	if (!handle)
		return false;
	Dwarf_Attribute *attributes;
	Dwarf_Signed count;
	debug_succeeded(debug, dwarf_tag(handle, &ret->tag, &debug->error));
	if (debug_succeeded(debug, dwarf_attrlist(handle, &attributes, &count, &debug->error))) {
		for (Dwarf_Signed i = 0; i < count; i++) {
			read_attribute(debug, attributes[i], ret);
			dwarf_dealloc_attribute(attributes[i]);
		}
		dwarf_dealloc(debug->handle, attributes, DW_DLA_LIST);
	}
	dwarf_dealloc_die(handle);
	return true;
}

static uint64_t origin_of(const struct die *die)
{
	return attribute_reference(die->origin.kind ? &die->origin : &die->specification);
}

static const struct origin *origin_at(struct debug *debug, uint64_t offset, int hops);

static bool resolve(struct debug *debug, uint64_t offset, int hops, struct die *ret)
{
	if (!die_read(debug, offset, ret))
		return false;
	const struct origin *origin = hops < MAX_ORIGINS ? origin_at(debug, origin_of(ret), hops + 1) : NULL;
	if (!origin)
		return true;
	for (size_t i = 0; i < ARRAY_LENGTH(inherited); i++)
		if (!attribute_in(ret, inherited[i])->kind)
			*attribute_in(ret, inherited[i]) = origin->attributes[i];
	ret->declaration = origin->declaration;
	return true;
}

static const struct origin *origin_at(struct debug *debug, uint64_t offset, int hops)
{
	struct origin *origin = u64_map_get(&debug->origins, offset);
	struct die die;
	if (origin || !offset || !resolve(debug, offset, hops, &die))
		return origin;
	origin = arena_new(debug->arena, struct origin);
	origin->declaration = die.declaration;
	for (size_t i = 0; i < ARRAY_LENGTH(inherited); i++)
		origin->attributes[i] = *attribute_in(&die, inherited[i]);
	u64_map_put(&debug->origins, offset, origin);
	return origin;
}

bool die_resolve(struct debug *debug, uint64_t offset, struct die *ret)
{
	return resolve(debug, offset, 0, ret);
}

static bool has_attribute(struct debug *debug, Dwarf_Die handle, Dwarf_Half attribute)
{
	Dwarf_Bool found = false;
	return debug_succeeded(debug, dwarf_hasattr(handle, attribute, &found, &debug->error)) && found;
}

static bool is_placed(struct debug *debug, Dwarf_Die handle, Dwarf_Half tag)
{
	if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
		return has_attribute(debug, handle, DW_AT_low_pc) ||
		       has_attribute(debug, handle, DW_AT_ranges);
	return tag == DW_TAG_variable && has_attribute(debug, handle, DW_AT_location);
}

static struct die_child describe_child(struct debug *debug, Dwarf_Die handle, uint64_t section)
{
	Dwarf_Off offset = 0;
	Dwarf_Half tag = 0;
	Dwarf_Half has_children = 0;
	debug_succeeded(debug, dwarf_dieoffset(handle, &offset, &debug->error));
	debug_succeeded(debug, dwarf_tag(handle, &tag, &debug->error));
	dwarf_die_abbrev_children_flag(handle, &has_children);
	return (struct die_child){ offset | section, tag, has_children, is_placed(debug, handle, tag) };
}

die_children die_list_children(struct debug *debug, uint64_t offset)
{
	die_children children = { 0 };
	uint64_t section = offset & ~WITHIN_SECTION;
	LIBDWARF_IN_USE(debug);
	Dwarf_Die current = open_die(debug, offset);
	if (!current)
		return children;
	Dwarf_Die next;
	int status = dwarf_child(current, &next, &debug->error);
	while (debug_succeeded(debug, status)) {
		dwarf_dealloc_die(current);
		current = next;
		struct die_child child = describe_child(debug, current, section);
		if (child.offset <= offset) { // a sibling link that leads back
			debug->is_damaged = true;
			break;
		}
		offset = vec_push(&children, child)->offset;
		status = dwarf_siblingof_b(debug->handle, current, !(section & IN_TYPES_SECTION), &next,
		                           &debug->error);
	}
	dwarf_dealloc_die(current);
	return children;
}

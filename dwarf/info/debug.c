#include "dwarf/info/debug.h"

#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/info/address_lists.h"
#include "dwarf/info/libdwarf_use.h"
#include "dwarf/info/source_file.h"

/** Newer than some versions of dwarf.h. */
enum { LANGUAGE_CXX17 = 0x2a, LANGUAGE_CXX20 = 0x2b, LANGUAGE_C17 = 0x2c, LANGUAGE_FORTRAN18 = 0x2d };

__thread const char *volatile libdwarf_file_in_use;

bool debug_succeeded(struct debug *debug, int status)
{
	debug->is_damaged |= status == DW_DLV_ERROR;
	if (status == DW_DLV_ERROR && debug->error)
		dwarf_dealloc(debug->handle, debug->error, DW_DLA_ERROR);
	debug->error = NULL;
	return status == DW_DLV_OK;
}

struct bytes debug_section(struct debug_source *source, enum debug_section section)
{
	static const char *const names[SECTION_COUNT] = {
		[SECTION_ADDR] = ".debug_addr",
		[SECTION_LINE] = ".debug_line",
		[SECTION_LINE_STR] = ".debug_line_str",
		[SECTION_STR] = ".debug_str",
		[SECTION_LOC] = ".debug_loc",
		[SECTION_LOCLISTS] = ".debug_loclists",
		[SECTION_RANGES] = ".debug_ranges",
		[SECTION_RNGLISTS] = ".debug_rnglists",
		[SECTION_STR_OFFSETS] = ".debug_str_offsets",
		[SECTION_MACRO] = ".debug_macro",
	};
	if (!source->sections[section].data) {
		char name[sizeof(".debug_str_offsets.dwo")];
		snprintf(name, sizeof(name), "%s%s", names[section], source->is_split ? ".dwo" : "");
		source->sections[section] = elf_named_bytes(source->file, name);
	}
	return source->sections[section];
}

static uint64_t current_root(struct debug *debug, bool in_info)
{
	Dwarf_Die root;
	Dwarf_Off offset = 0;
	if (!debug_succeeded(debug, dwarf_siblingof_b(debug->handle, NULL, in_info, &root, &debug->error)))
		return 0;
	debug_succeeded(debug, dwarf_dieoffset(root, &offset, &debug->error));
	dwarf_dealloc_die(root);
	return offset;
}

static void add_signature(struct debug *debug, const Dwarf_Sig8 *signature, uint64_t type)
{
	uint64_t key;
	memcpy(&key, signature, sizeof(key));
	u64_map_put(&debug->signatures, key, arena_copy(debug->arena, &type, sizeof(type)));
}

struct unit_header {
	Dwarf_Unsigned end, type_offset;
	Dwarf_Half version, address_size, offset_size;
	Dwarf_Sig8 signature;
};

/** Moves libdwarf's current unit on. After the last one it fails once, then starts again. */
static bool next_unit_header(struct debug *debug, bool in_info, struct unit_header *ret)
{
	Dwarf_Unsigned length;
	Dwarf_Half extension_size, kind;
	Dwarf_Off abbreviations;
	*ret = (struct unit_header){ 0 };
	return debug_succeeded(debug,
	                       dwarf_next_cu_header_d(debug->handle, in_info, &length, &ret->version,
	                                              &abbreviations, &ret->address_size, &ret->offset_size,
	                                              &extension_size, &ret->signature, &ret->type_offset,
	                                              &ret->end, &kind, &debug->error));
}

/**
 * libdwarf finds a DIE's unit by searching a list from its current unit, or else from the start. So when
 * one unit is being read at length, it pays to step the current unit round to it.
 */
void debug_favour_unit(struct debug *debug, const struct unit *unit)
{
	enum { READS_BEFORE_MOVING = 24 };
	debug->handle = unit->source->handle;
	debug->busy_count = unit == debug->busy_unit ? debug->busy_count + 1 : 0;
	debug->busy_unit = unit;
	if (debug->busy_count != READS_BEFORE_MOVING || unit == unit->source->current_unit ||
	    unit->root & IN_TYPES_SECTION)
		return;
	struct unit_header header = { 0 };
	for (size_t steps = 0;
	     steps <= unit->source->unit_count && header.end != (unit->end & WITHIN_SECTION); steps++)
		next_unit_header(debug, true, &header);
	unit->source->current_unit = unit;
}

static void list_units(struct debug *debug, struct debug_source *source, uint64_t section)
{
	struct unit_header header;
	uint64_t base = source->first_offset | section;
	for (uint64_t begin = 0;
	     next_unit_header(debug, !section, &header) && header.end > begin && header.end <= WITHIN_SECTION;
	     begin = header.end) {
		struct unit unit = {
			.begin = begin | base,
			.end = header.end | base,
			.root = current_root(debug, !section) | base,
			.debug = debug,
			.source = source,
			.line_source = source,
			.name = "",
			.folder = "",
			.producer = "",
			.version = header.version,
			.offset_size = header.offset_size == 8 ? 8 : 4,
		};
		memcpy(&unit.split_id, &header.signature, sizeof(unit.split_id));
		source->unit_count++;
		if (unit.root > unit.begin && header.address_size == sizeof(uint64_t))
			vec_push(&debug->units, unit);
		debug->is_damaged |= header.address_size != sizeof(uint64_t);
		if (header.type_offset)
			add_signature(debug, &header.signature, unit.begin + header.type_offset);
	}
}

static void describe_by_root(struct unit *unit, const struct die *root)
{
	unit->name = root->name.text ? root->name.text : "";
	unit->folder = root->folder.text ? root->folder.text : unit->folder;
	unit->producer = root->producer.text ? root->producer.text : "";
	unit->language = root->language.number;
	unit->line_program =
		root->line_program.kind > ATTRIBUTE_UNREADABLE ? root->line_program.number : UINT64_MAX;
	unit->base_address = root->low_pc.number;
	unit->location_lists_base = root->location_lists_base.number;
	unit->range_lists_base = root->range_lists_base.number;
	unit->is_partial = root->tag == DW_TAG_partial_unit;
	unit->split_name = unit->source->is_split ? NULL : root->split_name.text;
	unit->split_id = root->split_id.kind ? root->split_id.number : unit->split_id;
	unit->split_ranges_base = root->split_ranges_base.number;
	if (*unit->name) {
		unit->file = source_file_of_unit(unit);
		unit->name = unit->file->name;
	}
}

/** A root's own addresses may be indices into the table that it names. */
static bool read_root(struct unit *unit, struct die *ret)
{
	if (!die_read(unit->debug, unit->root, ret) || !ret->address_base.kind || unit->address_table.data)
		return ret->tag;
	struct cursor table = cursor_at(debug_section(unit->source, SECTION_ADDR), ret->address_base.number);
	unit->address_table = cursor_take(&table, cursor_left(&table));
	return die_read(unit->debug, unit->root, ret);
}

uint16_t unit_describe(struct unit *unit)
{
	struct die root;
	if (read_root(unit, &root))
		describe_by_root(unit, &root);
	return root.tag;
}

/** Units' own ranges serve for every compiler, where .debug_aranges would not; and cost one DIE each. */
static void index_units(struct debug *debug)
{
	bool has_whole_unit = false;
	for (size_t i = 0, count = debug->units.count; i < count; i++) {
		struct die root;
		if (!read_root(&debug->units.items[i], &root))
			continue;
		describe_by_root(&debug->units.items[i], &root);
		size_t place = i;
		if (root.unit->split_name &&
		    !((place = debug_open_split_unit(debug, i)) && read_root(&debug->units.items[i], &root)))
			continue;
		has_whole_unit = true;
		// Of the units that describe one inline function, the linker kept the code of the first.
		die_index_code(&root, &debug->unit_code, UINT32_MAX - place);
	}
	debug->is_unusable |= !has_whole_unit;
	debug->busy_unit = NULL;
	range_index_seal(&debug->unit_code, debug->arena);
}

/** libdwarf 20210528 reads the range lists' headers with the first unit, and frees memory twice if one is
 * damaged. */
static bool list_headers_are_sound(struct bytes section)
{
	for (struct cursor lists = cursor_at(section, 0); cursor_left(&lists);) {
		uint64_t length = cursor_unsigned(&lists, 4);
		bool wide = length == UINT32_MAX;
		struct cursor header =
			cursor_at(cursor_take(&lists, wide ? cursor_unsigned(&lists, 8) : length), 0);
		uint64_t version = cursor_unsigned(&header, 2);
		uint64_t address_size = cursor_unsigned(&header, 1);
		uint64_t segment_size = cursor_unsigned(&header, 1);
		cursor_take(&header, cursor_unsigned(&header, 4) * (wide ? 8 : 4));
		if (header.failed || version != 5 || address_size != sizeof(uint64_t) || segment_size)
			return false;
	}
	return true;
}

static void close_handle(void *handle)
{
	libdwarf_close(handle);
}

struct debug_source *debug_add_source(struct debug *debug, const struct elf_file *file, bool is_split)
{
	struct debug_source *source = arena_new(debug->arena, struct debug_source);
	*source = (struct debug_source){ .file = file,
		                         .first_offset = debug->source_count++ * 2 * IN_TYPES_SECTION,
		                         .is_split = is_split };
	struct elf_section section;
	if (!elf_section_by_name(file, is_split ? ".debug_info.dwo" : ".debug_info", &section))
		return is_split ? NULL : source; // dwz may have found only strings to share
	LIBDWARF_IN_USE(debug);
	debug->handle = NULL;
	if (!list_headers_are_sound(debug_section(source, SECTION_RNGLISTS)) ||
	    !debug_succeeded(debug, libdwarf_open(file->fd, is_split, &source->handle, &debug->error)))
		return NULL;
	debug->handle = source->handle;
	arena_defer(debug->arena, close_handle, source->handle);
	list_units(debug, source, 0);
	list_units(debug, source, IN_TYPES_SECTION);
	return source;
}

static struct debug *open_debug(struct module *module, const struct elf_file *file)
{
	struct debug *debug = arena_new(&module->arena, struct debug);
	*debug = (struct debug){ .module = module, .arena = &module->arena };
	struct u64_map *maps[] = { &debug->signatures, &debug->files,           &debug->children,
		                   &debug->origins,    &debug->qualified_names, &debug->types,
		                   &debug->functions,  &debug->callees,         &debug->definitions,
		                   &debug->file_names, &debug->file_texts,      &debug->line_ranges };
	for (size_t i = 0; i < ARRAY_LENGTH(maps); i++)
		arena_adopt_map(debug->arena, maps[i]);
	if (!(debug->own = debug_add_source(debug, file, false)))
		return NULL;
	debug_open_shared_file(debug);
	index_units(debug);
	arena_adopt(debug->arena, debug->units.items);
	debug_adopt_partial_units(debug);
	return debug;
}

struct debug *module_debug(struct module *module)
{
	if (!module->debug_opened && module_debug_file(module))
		module->debug = open_debug(module, module->debug_file);
	module->debug_opened = true;
	return module->debug;
}

bool module_has_debug_info(struct module *module)
{
	return module_debug(module) && !module->debug->is_unusable;
}

bool module_is_damaged(const struct module *module)
{
	return module->debug && module->debug->is_damaged;
}

struct unit *unit_of_die(const struct debug *debug, uint64_t offset)
{
	size_t begun = count_up_to(debug->units.items, debug->units.count, sizeof(struct unit), offset);
	struct unit *unit = begun ? &debug->units.items[begun - 1] : NULL;
	return unit && offset >= unit->root && offset < unit->end ? unit : NULL;
}

struct unit *unit_of_code(const struct debug *debug, ph_addr pc)
{
	const struct indexed_range *found = range_index_find(&debug->unit_code, pc);
	return found ? &debug->units.items[UINT32_MAX - found->value] : NULL;
}

bool unit_is_c(const struct unit *unit)
{
	unsigned language = unit->language;
	return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
	       language == DW_LANG_C11 || language == LANGUAGE_C17;
}

bool unit_is_cxx(const struct unit *unit)
{
	unsigned language = unit->language;
	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
	       language == LANGUAGE_CXX17 || language == LANGUAGE_CXX20;
}

bool unit_is_fortran(const struct unit *unit)
{
	unsigned language = unit->language;
	return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
	       language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
	       language == DW_LANG_Fortran08 || language == LANGUAGE_FORTRAN18;
}

// dwarf/info/debug.h: a module's open DWARF, its units, and the caches that the files of dwarf/ keep in them.
// A DIE is known by its offset; 0 is none. No libdwarf object outlives the call that made it.
#pragma once

#include "dwarf/debug_info.h"
#include "dwarf/elf/module_state.h"
#include "dwarf/elf/range_index.h"
#include "dwarf/frames/location.h"

/** Set in the offsets of DWARF 4's .debug_types, to keep them apart from those of .debug_info. */
#define IN_TYPES_SECTION (UINT64_C(1) << 40)
/** The bits above that one number the file. */
#define WITHIN_SECTION (IN_TYPES_SECTION - 1)

/** How much of a unit has been searched for something. Most things are found at the top level. */
enum walk_depth {
	WALK_NONE,
	WALK_TOP_LEVEL, // with namespaces and modules
	WALK_EVERYTHING,
};

/** Those that are read as bytes, and not through libdwarf. */
enum debug_section {
	SECTION_ADDR,
	SECTION_LINE,
	SECTION_LINE_STR,
	SECTION_STR,
	SECTION_STR_OFFSETS,
	SECTION_MACRO,
	SECTION_LOC,
	SECTION_LOCLISTS,
	SECTION_RANGES,
	SECTION_RNGLISTS,
	SECTION_COUNT,
};

/** A file with DWARF in it. */
struct debug_source {
	const struct elf_file *file;
	struct Dwarf_Debug_s *handle;
	uint64_t first_offset;
	bool is_split; // a .dwo
	size_t unit_count;
	const struct unit *current_unit; // see debug_favour_unit
	struct bytes sections[SECTION_COUNT];
};

struct unit {
	uint64_t begin, end; // offsets, with the header
	uint64_t root;
	struct debug *debug;
	struct debug_source *source, *line_source;
	const char *name;               // as the compiler was given it; or ""
	const char *folder;             // where it was compiled; or ""
	const char *producer;           // the compiler and its options; or ""
	const struct source_file *file; // the one that `name` means; or NULL
	uint16_t version, language;
	uint8_t offset_size;
	ph_addr base_address;
	uint64_t location_lists_base, range_lists_base;
	struct bytes address_table;
	uint64_t line_program;  // its offset; UINT64_MAX if there is none
	const char *split_name; // of a skeleton: its .dwo; else NULL
	uint64_t split_id, split_ranges_base;
	bool is_partial;             // dwz has moved here what several units have in common
	const struct unit *importer; // the first of those, or NULL
	struct line_table *lines;
	struct range_index functions; // to DIEs
	enum walk_depth functions_depth, statics_depth, definitions_depth;
};

struct debug {
	struct module *module;
	struct arena *arena;
	struct debug_source *own, *shared; // the second is that of `dwz -m`, or NULL
	size_t source_count;
	const char *missing; // what is wrong with the first file that is not to be had, or NULL
	size_t missing_count;
	bool is_unusable;
	bool is_damaged;              // something that was wanted could not be read
	struct Dwarf_Debug_s *handle; // of the source that is being read
	struct Dwarf_Error_s *error;  // where every libdwarf call leaves one; see debug_succeeded
	VEC(struct unit) units;       // by offset
	struct range_index unit_code;
	const struct unit *busy_unit; // see debug_favour_unit
	uint64_t busy_count;
	struct u64_map signatures;              // of type units, to uint64_t offsets
	struct u64_map files;                   // by the hash of the path
	struct u64_map file_names;              // the same, by the hash of the name
	struct u64_map file_texts, line_ranges; // of text_lines.c
	struct u64_map children, origins, qualified_names, types, functions, callees; // by DIE
	struct u64_map definitions; // of structs, by the hash of the name
	struct statics *statics;
};

/** NULL if the module has no readable DWARF. */
struct debug *module_debug(struct module *module);
/** Takes the status of a libdwarf call that was given `&debug->error`, and frees any error. */
bool debug_succeeded(struct debug *debug, int status);
/** Call before asking libdwarf for a DIE of `unit` by offset. It also selects the handle. */
void debug_favour_unit(struct debug *debug, const struct unit *unit);
struct bytes debug_section(struct debug_source *source, enum debug_section section);
struct unit *unit_of_die(const struct debug *debug, uint64_t offset);
struct unit *unit_of_code(const struct debug *debug, ph_addr pc);

/** Appends its units, so those may move. NULL if it cannot be read. */
struct debug_source *debug_add_source(struct debug *debug, const struct elf_file *file, bool is_split);
/** Reads what its root says of it, and returns the root's tag. */
uint16_t unit_describe(struct unit *unit);

// debug_parts.c
void debug_open_shared_file(struct debug *debug);
/** Returns the place in `units` of the unit that the skeleton at that place stands for, or 0. */
size_t debug_open_split_unit(struct debug *debug, size_t skeleton);
/** Gives each partial unit the language of a unit that imports it. */
void debug_adopt_partial_units(struct debug *debug);

bool unit_is_c(const struct unit *unit);
bool unit_is_cxx(const struct unit *unit);
bool unit_is_fortran(const struct unit *unit);

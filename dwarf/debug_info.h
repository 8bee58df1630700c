// dwarf/debug_info.h: a module's functions, variables and lines. A unit is indexed when one of its
// addresses is first asked for, and a function's variables are read only on request.
#pragma once

#include "dwarf/frames/frame.h"
#include "dwarf/info/type.h"
#include "events/event.h"

enum variable_storage {
	VARIABLE_STATIC, // at `address`: a global, a file's, class's or function's static
	VARIABLE_THREAD, // at `address` bytes into the module's thread-local block
	VARIABLE_LOCAL,  // wherever its location says; it may have none
};

struct variable {
	const char *name; // qualified by namespace and class, never by function
	const struct type *type;
	struct source_place
		place;    // `function` is the one that declares it, even if inlined; NULL for a global
	const char *unit; // the name of the compiled file
	struct module *module;
	enum variable_storage storage;
	ph_addr address;
	bool is_parameter;
	bool is_artificial;
	bool in_system_header;
	bool is_fortran;       // then its name is in lower case, and an argument is a reference
	uint16_t inline_depth; // 0 if it belongs to the out-of-line function itself
	size_t scope_count;    // for a local: the code of its block
	const struct address_range *scope;
	size_t location_count; // for a local with a location list: where it has one. Else 0
	const struct address_range *location_ranges;
};

/** One out-of-line copy of a function, with its cold parts. */
struct function {
	struct source_place place; // its name and declaration
	ph_addr entry;
	size_t range_count;
	const struct address_range *ranges;
	bool in_system_header;
	bool is_assembly;
	/** It returns, or takes as a parameter, a pointer, a reference, a struct or a union. */
	bool passes_pointers;
};

/** Returns a file's text, which the caller frees, or NULL. */
typedef char *source_reader(const char *path, size_t *size_ret);
/** From then on, in all modules, a place is where its text stands, whatever a #line has told the compiler. */
void debug_info_read_sources_with(source_reader *reader);

/** NULL if no debug information covers `pc`. */
const struct function *module_function_at(struct module *module, ph_addr pc);
/** Its parameters and locals, also those of its blocks and of all that is inlined into it. No statics. */
size_t function_locals(const struct function *function, const struct variable *const **ret);
/** The first address that the line table marks as the end of its prologue, or 0. */
ph_addr function_prologue_end(const struct function *function);

struct unit_info {
	const char *name, *folder; // as the compiler was given it, and where that ran; either may be ""
	bool is_fortran;
	const char *producer; // the compiler and its options; or ""
};

struct unit_info function_unit(const struct function *function);
/** Visits the path of each file that the function's unit names, but for the system's. */
void function_each_source(const struct function *function, void (*visit)(void *context, const char *path),
                          void *context);

struct inline_frame {
	struct source_place place;  // the line within this function: the instruction's, or the inlined call's
	uint32_t column;            // or 0
	const char *path;           // or NULL; of `place.file`, absolute where the unit's folder is
	uint32_t call;              // tells the function's inlined calls apart; 0 for the function itself
	bool is_borrowed;           // the line is a neighbour's
	bool in_system_header;      // or it is a member that the compiler wrote
	const struct type *returns; // TYPE_VOID if nothing
};

/**
 * The functions that `pc` is in, innermost first, ending with the out-of-line one. Where there are more
 * than `capacity`, the innermost are left out. A line of 0 is replaced by the nearest before it.
 */
size_t module_inline_frames(struct module *module, ph_addr pc, struct inline_frame *ret, size_t capacity);

/** Visits the statements that begin at the instruction, also those that have no code left. */
void module_each_marker(struct module *module, ph_addr pc,
                        void (*visit)(void *context, const char *path, uint32_t line, uint32_t column),
                        void *context);

/**
 * The static variable that holds `address`, or NULL. `*extent_ret` holds `address`, and is a range over
 * which the answer is the same, as wide as is cheap to know.
 */
const struct variable *module_static_at(struct module *module, ph_addr address,
                                        struct address_range *extent_ret);
/** Every thread-local variable. Costs nothing in a module that has none. */
size_t module_thread_variables(struct module *module, const struct variable *const **ret);

/** These walk every unit. A visitor returns false to stop. */
void module_each_static(struct module *module, bool (*visit)(void *context, const struct variable *variable),
                        void *context); // thread-locals too
void module_each_function(struct module *module,
                          bool (*visit)(void *context, const struct function *function), void *context);
/** True if a function of this name, qualified or not, has code here, inlined or not. */
bool module_has_function(struct module *module, const char *name);
/** True if `qualified` is `name`, or ends in "::" and `name`; template arguments may be left off `name`. */
bool source_name_matches(const char *qualified, const char *name);

bool variable_in_scope(const struct variable *variable, ph_addr pc);
/** True if at `pc` it, or a part, is in that register: 0 to 15 as in frame_state, then xmm0 to xmm31. */
bool variable_in_register(const struct variable *variable, ph_addr pc, int number);
/** Its address in the process, if at `frame->pc` it lies whole in memory. Scope is not checked. */
bool variable_address(const struct variable *variable, const struct frame_state *frame, uint64_t *ret);
/** Part of its value, wherever that is: memory, registers, a computed value, or pieces of those. */
bool variable_read(const struct variable *variable, const struct frame_state *frame, uint64_t offset,
                   void *into, size_t size);

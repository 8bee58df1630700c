// tracer/program/program.h: what is known of the traced code, whichever process runs it.
// Addresses here are the files' own. Everything lives until program_close.
#pragma once

#include "core/u64_map.h"
#include "disasm/decode/insn.h"
#include "dwarf/select/selection.h"
#include "tracer/process/procfs.h"
#include "tracer/program/operations.h"
#include "tracer/program/shortcuts.h"

enum { MAX_INLINE_DEPTH = 64 };

struct library_function;

struct library_slot {
	ph_addr address; // the loader stores the chosen implementation's address here
	const struct library_function *function;
};

/** An executable or library, or all the code that has no file. */
struct image {
	struct program *program;
	struct module *module; // NULL if there is no file
	char *path;
	uint64_t inode;
	bool own, is_loader;
	bool is_runtime;    // of C, C++, Fortran or OpenMP, whose thread-locals are none of the program's
	                    // concern
	bool has_c_library; // it is linked statically
	bool is_cxx_library;
	bool has_containers; // what it allocates holds the program's own data
	bool calls_realloc;
	bool gaps_are_told;
	bool unsyncs_streams;                   // it calls std::ios::sync_with_stdio
	struct u64_map points;                  // by address
	struct u64_map plans;                   // by struct function
	struct u64_map loop_maps, call_effects; // the same
	struct u64_map texts;                   // by the address of the path
	unsigned forks, plain_forks;            // calls of fork; the second those whose child only execs
	bool forks_sought, forks_plainly;
	bool library_indexed;
	struct u64_map library_entries; // by address
	VEC(struct library_slot) library_slots;
	bool has_indirect_functions;
};

/** An instruction that accesses memory, or the last byte of a call. */
struct code_point {
	struct image *image;
	ph_addr pc;
	uint32_t id; // from 1
	bool resolved;
	// Set with its function's plan:
	bool begins_sort; // it is a call that a library's sort makes once, before its work
	enum site_use use;
	// Set by code_point_resolve:
	bool is_users;    // `place` is a line of the user's code; else that comes from the caller
	bool in_function; // in the function that -function names, perhaps inlined
	struct source_place place;
	const char *via; // the library function that it is in, or NULL
	const struct function *function;
	const struct library_operation
		*operation;                  // that a line of the user's calls here, inlined or not; or NULL
	struct source_place operation_place; // that line
	bool splices;                        // it is in the function behind std::list::splice
	bool stores_links;                   // see function_stores_links
	const struct known_site *recent_sites[2]; // the emitter's; the second is an edit's
};

struct program {
	struct decoder *decoder;
	const char *function; // of -function, or NULL
	bool finds_loops;
	struct shortcuts shortcuts;
	struct fragment_entries *fragments; // NULL without -fragments
	struct selection selection;
	VEC(struct image *) images;
	struct image *fileless;
	uint32_t point_count;
	struct u64_map members; // see members.h
	struct u64_map reaches; // see layout_reaches
};

/** The image of an executable mapping. One that cannot be read is an error only if it is the executable. */
struct ph_error *program_image(struct program *program, pid_t tid, const struct mapping *mapping,
                               bool is_executable, struct image **ret);
void program_close(struct program *program);
/** Tries the names that are still unknown on the program's own images. */
struct ph_error *program_resolve_names(struct program *program, bool may_stay_unknown);

struct code_point *code_point_at(struct image *image, ph_addr pc);
/** Returns `point`. */
struct code_point *code_point_look_up(struct code_point *point);

static inline struct code_point *code_point_resolve(struct code_point *point)
{
	return ph_likely(point->resolved) ? point : code_point_look_up(point);
}

/** `point` is a call of a function that is not inlined. */
void code_point_note_callee(struct code_point *point, const struct library_operation *operation);

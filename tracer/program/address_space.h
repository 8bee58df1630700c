// tracer/program/address_space.h: where a process has its code, and its memory, as the front sees them.
#pragma once

#include "tracer/program/program.h"

struct placed_image {
	struct image *image;
	uint64_t bias;
};

struct code_mapping {
	ph_addr begin, end;
	struct placed_image placed;
	bool may_change; // writable or shared, here or at another address, so no copy of it can be trusted
	uint64_t inode;
};

struct thread_block {
	struct image *image;
	int64_t offset; // from the thread pointer
};

struct address_space {
	struct program *program;
	pid_t pid, live_tid;
	int memory;
	ph_addr entry, loader_base;
	struct placed_image executable;
	VEC(struct placed_image) images;
	VEC(struct code_mapping) code;
	struct u64_map resolved_entries; // library functions that the loader chose, by address
	struct u64_map pages;            // see address_space_peek
	unsigned version;                // counts changes to `images`
	struct u64_map thread_images;    // see address_space_thread_image
	// Only for -loops:
	VEC(struct thread_block) thread_blocks;
	struct u64_map thread_slots_read; // by image
	int64_t errno_offset;             // from the thread pointer; 0 until it is known
};

/** Call address_space_close even if this fails. */
struct ph_error *address_space_open(struct program *program, pid_t pid, struct address_space *ret);
void address_space_close(struct address_space *space);
struct ph_error *address_space_refresh(struct address_space *space);
struct ph_error *address_space_require_debug_info(const struct address_space *space);

/** False if `pc` is not executable. With `refresh`, the maps are read again before saying so. */
bool address_space_code_at(struct address_space *space, ph_addr pc, bool refresh, struct code_mapping *ret);
/** The image whose segments span `address`, or NULL. */
const struct placed_image *address_space_image_at(const struct address_space *space, ph_addr address);
bool address_space_decode(struct address_space *space, const struct code_mapping *code, ph_addr pc,
                          struct insn *ret);

/** Reads through a cache of pages, which must be forgotten before the target runs again. */
bool address_space_peek(void *space, ph_addr address, void *into, size_t size);
void address_space_forget_pages(struct address_space *space);

// thread_blocks.c
/** Of an executable's own thread-locals, from the thread pointer. */
int64_t executable_thread_offset(const struct module_info *info);
/** Call while the target stands before code of `placed`. */
void address_space_find_thread_blocks(struct address_space *space, const struct placed_image *placed);
/** The image whose block __tls_get_addr gives for the argument `index`, or NULL. */
struct image *address_space_thread_image(struct address_space *space, uint64_t index);

// tracer/process/procfs.h: what /proc says about a process. Both the guardian and the front read it.
#pragma once

#include <sys/types.h>

#include "core/error.h"
#include "core/vec.h"
#include "events/address.h"

struct mapping {
	ph_addr begin, end;
	uint64_t offset, inode;
	bool readable, writable, executable, shared;
	char *path; // "" if anonymous
};

typedef VEC(struct mapping) mappings;
typedef VEC(pid_t) thread_ids;

/** By address. Any live thread's id serves, also after the first thread has ended. */
struct ph_error *procfs_mappings(pid_t tid, mappings *ret);
void mappings_free(mappings *list);
const struct mapping *mappings_find(const mappings *list, ph_addr address);
/** Another mapping of some of the same bytes of the same file, or NULL. */
const struct mapping *mappings_find_alias(const mappings *list, const struct mapping *mapping,
                                          bool must_be_shared);

struct ph_error *procfs_threads(pid_t pid, thread_ids *ret);
/** The text after "`field`:" in the status file, to be freed; or NULL. */
char *procfs_status(pid_t tid, const char *field);
/** 0 if the field is missing. */
uint64_t procfs_status_number(pid_t tid, const char *field, int base);
/** The letter that ps shows; X if the thread is gone. */
char procfs_state(pid_t tid);
/** The one that it last ran on, or -1. */
int procfs_processor(pid_t tid);
bool procfs_is_dead(pid_t tid);
/** An entry of the auxiliary vector, or 0. */
uint64_t procfs_auxiliary(pid_t pid, uint64_t key);
/** Arguments joined by spaces, to be freed. */
char *procfs_command_line(pid_t pid, uint32_t *name_length_ret);
/** Returns a descriptor, or -1. */
int procfs_open_memory(pid_t tid, int flags);
bool memory_read(int memory, ph_addr address, void *into, size_t size);
bool memory_write(int memory, ph_addr address, const void *from, size_t size);

// source/facts/copies.h: what the files that find the facts of events/loop_copy.h share.
#pragma once

#include "source/facts/edit.h"

// holders.c
/** All calls of it. False if there may be others. The caller frees `ret` either way. */
bool calls_of(const struct function *function, node_list *ret);

/** Whether a recursive function of the unit may be running when it does. */
bool runs_in_recursion(const struct function *function);

/** What becomes of the pointers into some storage. */
enum lending {
	LENDING_NONE,  // they end with the call or the iteration that takes them
	LENDING_ALIAS, // a local variable outside the loop holds one
	LENDING_LOST,  // the loop may reach the storage by one
};

/**
 * Of the array or other variable, or with `is_pointer` of what it points to. `heir` may be NULL; it is the
 * one other variable that may get its address.
 */
enum lending lending_of(const struct study *study, const struct variable *variable, bool is_pointer,
                        const struct variable *heir);
/** Whether code outside `at`, which is a loop or a call, may read what that leaves in the storage. */
bool storage_is_read_after(const struct variable *variable, bool is_pointer, struct node *at);
/** Whether the loop calls code of the program that the study did not follow. */
bool hides_own_code(const struct study *study);

// blocks.c
/** Of a variable that is no parameter; or NULL. */
struct node *variable_first_value(struct unit *unit, struct variable *variable);

struct block {
	const char *size; // in bytes, as code that holds before the loop; NULL if only malloc knows it
	uint64_t bytes;   // or 0
	bool may_be_null, is_read_later;
};

/**
 * False unless the pointer holds the start of a block of known size, and is the loop's only way to it. For a
 * fold the run shows the second.
 */
bool find_block(const struct study *study, struct variable *pointer, bool is_folded, struct block *ret);

// block_sizes.c
/** Of a call of malloc, calloc or new[]. NULL unless the text means the same before the loop. `is_direct`:
 * the result goes straight to a local variable. */
const char *size_of_allocation(const struct node *loop, struct node *call, const struct variable *pointer,
                               bool is_direct);
const char *size_of_array(const struct node *loop, const struct variable *array);
/** 0 unless it is a constant. */
uint64_t bytes_of_allocation(const struct node *call, const struct variable *pointer);
bool is_array_new(const struct node *call);

// thread_private.c
/** Adds what the directive needs to `copy`. False if it would change what other code sees. */
bool make_thread_private(const struct node *loop, struct variable *variable, struct copy_facts *copy);

/** The same for a variable of a module or COMMON block. The loop's last iteration leaves its value. */
bool make_fortran_thread_private(const struct study *study, const struct variable *variable,
                                 struct copy_facts *copy);

// repeats.c
/** Whether every iteration writes the very same elements by these, whatever their subscripts are. */
bool writes_repeat(struct study *study, const touch_list *writes);

// patch/edits/files.h: the source files that a patch changes, and their changes, of which no two overlap.
#pragma once

#include "patch/edits/declarations.h"
#include "patch/edits/edits.h"

struct source_file {
	char *path; // without links, which patch does not follow
	byte_buffer text;
	insertion_list insertions;
	string_list names;  // that its edits declare
	loop_list loops;    // that have edits
	bool keeps_numbers; // of its lines, since they may be in the program's output
};

typedef VEC(struct source_file *) file_list;

struct file_set {
	file_list files;
	char *directory; // or NULL; holds all that is changed, and where its compiler ran. The root is ""
};

/** The changes of one edit, which are made all or not at all. */
typedef VEC(struct change_of_file {
	struct source_file *file;
	struct insertion insertion;
}) change_list;

/** Reads the file, unless the set has it. */
struct ph_error *file_set_open(struct file_set *set, const char *path, struct source_file **ret);
/** Makes the diff apply in a folder that holds this one, which may be NULL. */
void file_set_widen(struct file_set *set, const char *folder);
/** Writes the diff, and returns the folder in which it applies. */
const char *file_set_write(struct file_set *set, FILE *out);
void file_set_free(struct file_set *set);

/** Takes over the insertion. False if the text there is changed already. */
bool source_file_insert(struct source_file *file, struct insertion insertion);

/** Empties `insertions`. */
void changes_add(change_list *changes, struct source_file *file, insertion_list *insertions);
/** With each other, or with earlier ones. */
bool changes_collide(const change_list *changes);
// These two free the list.
/** Leaves out those that collide. */
void changes_make(change_list *changes);
void changes_drop(change_list *changes);

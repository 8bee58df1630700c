// cli/output_file.h: every file that a command writes for the user.
// An output replaces only an empty file or one of its own kind, unless -force is given, and never an input or
// another output. That is checked before the work. The new content goes to a *draft* beside its place, and is
// renamed when it is whole, so a failure such as a full disk leaves the earlier file as it was.
#pragma once

#include "cli/options.h"
#include "report/file_kind.h"

enum { MOST_OUTPUTS = 4 };

struct output {
	const char *option;
	char *path; // NULL if it was not asked for; "-" is standard output
	enum file_kind kind;
	bool is_forced;
	int fd;       // of a regular file, as it was found or created empty; else -1
	char *target; // that file's name without links; NULL for a pipe, a device or a deleted file
	bool created;
	char *draft; // or NULL
};

/** Those of one command. Its operands and its standard input count as inputs. */
struct outputs {
	const struct options *options; // the rest is zeros at first
	VEC(const char *) inputs;      // further ones
	struct output items[MOST_OUTPUTS];
	size_t count;
};

typedef struct ph_error *document_writer(const void *what, FILE *out);

/** Call before outputs_add. The path may be NULL. */
void outputs_add_input(struct outputs *outputs, const char *path);
/** Refuses what may not or cannot be written, and changes no file that exists. `path` may be NULL. */
struct ph_error *outputs_add(struct outputs *outputs, const char *option, const char *path,
                             enum file_kind kind, struct output **ret);
/** The same for -json. */
struct ph_error *outputs_add_json(struct outputs *outputs, struct output **ret);
/** Removes drafts, and the files that were created and never written. */
void outputs_close(struct outputs *outputs);

/** Also under another name, such as /dev/stdout. */
bool output_is_stdout(const struct output *output);
/** output_draft and then output_commit. Like them, it does nothing if the output was not asked for. */
struct ph_error *output_write(struct output *output, document_writer *write, const void *what);
/** What cannot be replaced, such as a pipe, is written at once. */
struct ph_error *output_draft(struct output *output, document_writer *write, const void *what);
/** For a writer that opens the file itself: gives the name of the draft, or else of the output. */
struct ph_error *output_begin(struct output *output, const char **path_ret);
struct ph_error *output_commit(struct output *output);
/** Makes an error of the system name the output, and not its draft. Takes NULL. */
struct ph_error *output_error(const struct output *output, struct ph_error *err);

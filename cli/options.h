// cli/options.h: the command line. A long option takes one dash or two, and is never abbreviated.
#pragma once

#include <sys/types.h>

#include "analysis/thresholds.h"
#include "core/vec.h"
#include "tracer/tracer.h"

struct options {
	const struct command *command;
	void *own; // the command's own options; zeros at first
	pid_t pid; // or 0
	VEC(char *) variables;
	enum engine engine;
	bool engine_given;
	const char *function, *fragments, *compiler_flags;
	double seconds;
	unsigned cores, devices, sample, split; // or 0
	bool split_auto, verify;
	bool follow_children, pending, loops, opencl, tui, batch, all, by_function, reassociate, force, help,
		version;
	const char *trace_path, *json_path;
	struct thresholds thresholds;
	char **operands; // ends with NULL; for a trace, the program and its arguments
	int operand_count;
	int operands_before_dashes;
};

struct option_row {
	const char *name, *value; // no value for a flag
	const char *help;         // NULL hides it
	struct ph_error *(*set)(struct options *options, char *value);
	size_t field;       // without `set`: where a flag's bool or a value's string goes
	bool may_be_joined; // as in -DNAME
	bool may_be_empty;
	bool may_lack_number;             // its value is a number, or NULL if the next word is none
	const char *(*choice)(size_t at); // for completion: each value that it takes, then NULL
};

typedef VEC(struct option_row) option_rows;

struct command {
	const char *name;  // NULL for tracing
	const char *usage; // a line for each form, without "phtrace"; a tab comes before its summary
	const char *example, *manual; // the first without "phtrace"; the second names a page of section 1
	const char *shared; // the names of the options of struct options that it takes, between spaces
	struct {
		const char *option, *help;
	} rewordings[2];               // where a shared option's own help would mislead
	const struct option_row *rows; // its own, with fields in `own`; ends with an empty row, or is NULL
	size_t own_size;
	void (*free_own)(void *own); // or NULL
	/** Fills `outcome`, which says how phtrace should exit, also when it returns an error. */
	struct ph_error *(*run)(const struct options *options, struct trace_outcome *outcome);
};

/** Call options_free even if this fails. */
struct ph_error *options_parse(int argc, char **argv, struct options *ret);
void options_free(struct options *options);
/** The command of that name, or else tracing. Takes NULL. */
const struct command *command_named(const char *word);
/** Adds its options that are not hidden, in the order of its help. */
void command_options(const struct command *command, option_rows *ret);
/** A whole number from 1 to `most`, perhaps as 4K, or an error that names the option. */
struct ph_error *parse_count(const char *option, const char *value, unsigned most, unsigned *ret);

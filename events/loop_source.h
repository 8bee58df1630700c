// events/loop_source.h: what a loop's source text shows, as a LOOP_PACKET_SOURCE.
// The optimiser hides things that a pragma must respect, so these facts come from the text alone.
// Each errs on the side of less parallelism. Saved files depend on the enums: add, but never renumber.
#pragma once

#include "events/loop_edit.h"

/** A variable up to this size may be kept in registers. */
enum { REGISTER_BYTES = 512 };

enum written_form {
	WRITTEN_SCALAR,   // a variable as a whole, which a clause can name
	WRITTEN_ARRAY,    // parts of a declared array or plain struct, which a clause can name
	WRITTEN_INDIRECT, // memory behind a pointer, reference, `this` or container
	WRITTEN_FORMS,
};

enum written_role {
	ROLE_COUNTER,   // the loop's own: only its header steps it
	ROLE_LINEAR,    // an integer or pointer that moves by the invariant `step` once in each iteration
	ROLE_PRIVATE,   // each iteration sets it before any use; if `read_later`, each iteration does set it
	ROLE_REDUCTION, // it, or each element, is only ever folded into with `reduction`
	ROLE_CARRIED,   // it, or one fixed element, may be read before the iteration sets it
	ROLE_SOMETIMES_SET, // as private, but read later and not set in every iteration
	// For elements:
	ROLE_DISJOINT, // the subscripts prove that no iteration touches an element that another writes
	ROLE_SHIFTED,  // they show a dependence of `kind` at `distance`, if the loop runs that long
	ROLE_REUSED,   // every iteration writes the very same elements
	ROLE_OBSCURE,  // they prove nothing; also a variable whose address the body passes on as writable
	ROLE_KINDS,
};

/** Something that is declared outside the loop, and that the loop's own text may write. */
struct written {
	const char *name; // as the source spells it, without subscripts or stars: s, grid, p->items
	enum written_form form;
	enum written_role role;
	enum reduction reduction; // also for shifted, reused and obscure elements that are only folded into
	const char *step;         // or NULL
	enum dependence_kind kind;
	uint64_t distance; // if it is obscure, that which a step of 1 would give; or 0
	uint32_t write_line,
		read_line;    // the second is 0 if the loop never reads it, nor an alias of its elements
	uint64_t write_lines; // a loop_line_bit for each line of the loop that writes it
	bool read_later;      // what the loop leaves in it may be used
	bool is_conditional;  // no write to it is sure to run in each iteration
	bool is_floating;     // so a reduction in another order rounds differently
	bool is_reachable;    // other than by its name here: by a pointer, or from a callee
	const char
		*element; // or NULL; the one fixed element of a reduction, as a clause can name it: c[i][j]
	uint64_t size;    // of a scalar or array in bytes, so of each thread's copy; 0 if it is not known

	// These need `has_sites`.
	const char *variable;   // or NULL; the one that its name begins with
	uint32_t declared_line; // of that, or 0
	const char *alias;      // or NULL; something else in the loop that it may overlap
	uint64_t alias_lines;   // a loop_line_bit for each line that uses such a thing
	const char *apart_if;   // or NULL; a condition under which shifted or obscure elements are disjoint
	bool is_declared;       // it lies within that variable
	bool is_fixed;          // it is one object, the same in each iteration
	bool ends_whole;        // the last iteration writes all of it that any iteration does
	bool is_bypassed;       // a callee or a pointer may use it, and would miss a thread's copy
	bool has_copy;          // an edit can give each thread a copy all the same; see loop_copy.h
	bool takes_atomics;     // a fold that needs no copy, as its statements can be atomic
	bool is_emptied;        // a container that each iteration empties first, so only its room is carried
	bool is_set_first;      // with that: an iteration reads only what it has written
	bool is_flag;           // a reduction whose writes all store one constant
	bool may_hold_other_bits; // than a flag's or a truth value's, which a clause would change
};

enum site_kind { SITE_STORE, SITE_CALL, SITE_LIBRARY_CALL, SITE_KINDS };

struct line_range {
	uint32_t first, last;
};

/** A write, or a call that was not followed, in the loop or a callee. A run can vouch only for one that it
 * saw. */
struct text_site {
	enum site_kind kind;
	uint32_t row;     // in `written`, from 1; 0 if it is not known what it writes
	const char *file; // without folders
	const char
		*callee; // "" if it is computed, NULL if it is implied; for a store with no row, its function
	uint32_t first_line, last_line;
	struct line_range kin; // or zeros; around it, lines that are sure to set its object whenever they run
	uint32_t company;      // or 0; the sites that have the same one run together
	bool is_rewrite;       // it only sets what its iteration has set already
	bool is_guarded;       // a test decides whether it runs
	bool takes_open_macro; // see `open_macro`
	bool takes_element;    // its value is made from one that its iteration reads
	bool wraps;            // its subscript is a remainder, so a longer loop may come round
	const char *fits_if;   // or NULL; sizes for which it does not come round, or leave its row
	const char *prevented_by; // or NULL; a condition under which no iteration gets there, as "!verbose"
	// Or NULL; for one in a callee that has a switch: the loop's own call that leads there, and its line.
	const char *through;
	uint32_t through_line;
};

bool text_sites_are_equal(const struct text_site *a, const struct text_site *b);
void text_site_encode(byte_buffer *out, const struct text_site *site);
struct text_site text_site_decode(struct byte_reader *in, size_t rows);

/** About how many iterations the loop has, or one in it, as an expression that can stand before the loop. */
struct loop_length {
	uint32_t line;
	const char *text;
};

enum { MOST_NEST_TOUCHES = 1000 }; // of a nest that is rewritten, for which each pair is looked at

struct loop_source {
	uint32_t loop;
	// Or NULL; why the text could not be understood. Then nothing below holds, but that `written` may
	// have the state of a standard algorithm's function.
	const char *unread;
	// Only with `unread`: the rest is what the likeliest macros give. It can explain a dependence, but
	// supports no edit.
	bool is_tentative;
	uint64_t digest;       // of the whole file
	uint64_t offset;       // of the loop's keyword in it
	const char *obstacle;  // or NULL; why `omp parallel for` cannot take it, as in "it is a while loop"
	uint32_t leaving_line; // of a break, return, goto or throw that leaves it; or 0
	bool is_counted;       // its header fixes the number of iterations before the first
	bool hides_writes;     // it calls something that may write more than `written` lists
	bool may_alias;        // something in `written` may overlap another thing that the loop uses
	VEC(struct written) written;
	struct loop_shape shape;
	bool has_sites; // false in a trace of version 1
	VEC(struct text_site) sites;
	VEC(struct loop_length) lengths; // only those that name a variable
	struct packed_facts edit;        // only with a known shape
	const char *stack_test; // or NULL; a condition under which its variable-length arrays suit a thread
	bool trusts_library;    // an installed header was read with its default macros
	bool is_huge;           // it has over MOST_NEST_TOUCHES
	bool is_unverified;     // the text is a copy, and may not be what ran
	// Or NULL; a macro of unknown value that its integer folds or steps use, and that may be a fraction.
	const char *open_macro;
};

/** The obstacle of a loop that needs no other pragma. */
#define OBSTACLE_HAS_OPENMP "it has an OpenMP pragma already"
/** That of a loop whose iterations the language leaves in no order. */
#define OBSTACLE_ARRAY_STATEMENT                                                                             \
	"it is an array expression; write it as a DO loop, or put it in a workshare construct"

/** Of a file's bytes: 64-bit FNV-1a. */
uint64_t loop_source_digest(const void *text, size_t size);

void loop_source_encode(byte_buffer *out, const struct loop_source *source);
/** As the decoders of events/loop.h. Free it either way. */
bool loop_source_decode(struct byte_reader *in, struct loop_source *ret);
void loop_source_free(struct loop_source *source);

// patch/check/compare.h: compares one output, such as standard output or a file, between two programs.
// The *reference* is the unpatched rebuild. A field is *unsteady* if the reference's own runs differ in it,
// as in a process id. Only such fields and timings are left out, with notes on the build; the rest of their
// line is compared. The time is linear in the size of all the texts.
#pragma once

#include "core/error.h"
#include "patch/check/fields.h"

enum { MOST_EXAMPLES = 5 };

/** How far numbers with a fraction or an exponent may differ. All zeros is not at all. */
struct tolerance {
	double relative;
	bool last_digit; // also by 1 in the last of four or more printed digits
};

/** What comparisons have found so far. All zeros at first. */
struct tally {
	bool has_numbers, has_words; // among what was the same; a binary file counts as numbers
	bool has_unsteady_fields;    // other than timings
	size_t unsteady_lines, files, unsteady_files;
	VEC(char *) examples; // the first few things that were left out, for a person
	size_t tolerated;     // lines
	double largest_error; // relative, in those
};

struct comparison {
	const char *subject; // as in "the patched program"
	struct tolerance tolerance;
	double longest_seconds;   // no timing can be more
	size_t references, count; // of runs: the reference's come first, and then the subject's
	struct tally *tally;
	bool is_other_build; // the subject may have had other compiler options
	bool has_jumped;     // one more run follows the subject's: the reference's, with clocks that jump
};

/** `texts` has one for each run. A difference is an error. `where` is as " in a.txt", or empty. */
struct ph_error *compare_texts(const struct comparison *comparison, const char *where,
                               const struct text *texts);
/** Takes over `example`. */
void tally_add_example(struct tally *tally, char *example);
/** False if all that was the same could be so whatever the patched loops compute. */
bool tally_shows_results(const struct tally *tally);
void tally_free(struct tally *tally);

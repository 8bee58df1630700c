// analysis/verdicts/verdict.h: what the files that judge one loop share. Private to this folder.
#pragma once

#include "analysis/verdicts/coverage.h"
#include "analysis/verdicts/findings.h"

enum { NO_ROW = UINT32_MAX };

/** A row that a dependence may belong to, though it was given to another. */
struct rival {
	uint32_t row;
	const struct carried_record *carried;
};

struct trial {
	struct loop_finding *loop;
	const struct loop_findings *all;
	const struct loop_source *source; // NULL unless it was read, if only tentatively
	const struct coverage *coverage;  // NULL unless some run has it
	VEC(uint32_t) owners; // the row of each dependence; NO_ROW for what only the machine code has
	VEC(struct rival) rivals;
	struct u64_map own_rows;  // while they are joined: those that only the run knows
	char *doubt;              // the first reason not to call it safe, or NULL
	char *obstacle;           // the first reason why it can have no pragma, or NULL
	const char *row_obstacle; // or NULL; one that classifying a row has shown
};

/** Keeps the first of each. */
__attribute__((format(printf, 2, 3))) void trial_doubt(struct trial *trial, const char *format, ...);
__attribute__((format(printf, 2, 3))) void trial_obstruct(struct trial *trial, const char *format, ...);
/** To end a doubt that the optimiser caused. */
const char *trial_advice(const struct trial *trial);

/** On entry the loop's `dependences` are all that was seen. */
void loop_judge(struct loop_finding *loop, const struct loop_findings *all, const struct coverage *coverage);

/** Whether it is the loop of a standard algorithm, and the text of that call was at hand. */
static inline bool is_read_algorithm(const struct loop_finding *loop)
{
	return loop->about.via && loop->source && loop->source->digest;
}

bool is_in_loop_text(const struct loop_record *about, const struct source_place *place);
/** `name`, unless a sentence would read as if it were a plain word. */
const char *name_in_words(const struct loop_record *about, const char *name);
/** As main.c:12, for a heap block that no variable was seen to hold. */
bool is_place_name(const char *name);
const struct source_place *writer_of(const struct carried_record *carried);

// join.c
bool is_written_at(const struct trial *trial, const struct written *written,
                   const struct source_place *place);
/** Drops the dependences, if they are plainly those of another loop of the nest, or the compiler's own. */
void weigh_binding(struct trial *trial);
/** Makes the rows, and gives each dependence its own. */
void join_storage(struct trial *trial);
/** True if the text alone shows that iterations share nothing, provided that different names do not overlap.
 */
bool text_proves_independence(const struct loop_source *source);

// classify.c
void classify_storage(struct trial *trial);

// remedies.c
/** Turns the resolutions into clauses and doubts, and leaves in `dependences` only those that block the loop.
 */
void apply_remedies(struct trial *trial);
/** NULL if the text proves every row. */
char *assumption_of(const struct loop_finding *loop);

// reasons.c
/** Folds those that differ only in their site, and puts the one to blame first. */
void order_dependences(struct loop_finding *loop, const struct loop_findings *all);
char *dependence_reason(const struct loop_finding *loop, const struct carried_record *carried);

// verdict.c
/** After its edit has been chosen: adds what it needs of the stack and the build to its assumption. */
void loop_assume_setting(struct loop_finding *loop);

#define DOUBT_OF_COPY                                                                                        \
	"only the run shows it to be safe, and its copy in -source-dir is newer than the program; build "    \
	"that again"

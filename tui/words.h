// tui/words.h: findings in words, for the panes that share them.
#pragma once

#include "analysis/findings.h"
#include "analysis/verdicts/findings.h"
#include "tui/text.h"

struct place_words {
	char text[128];
};

/** The files that short_place must tell apart, or NULL. They must last until the next call. */
void places_use_files(const file_findings *files);
/** "file.c:12", without the folders. */
struct place_words short_place(const struct source_place *place);

static inline bool phase_is_telling(const struct object_finding *object, const struct phase_finding *phase)
{
	return phase_telling_totals(object, phase)->repeats;
}

// The caller frees these.
/** "strict, 3 times, 300 accesses, stride 2". */
char *phase_words(const struct phase_finding *phase);
/** "100 reads, 4 inserts"; empty if there is nothing. */
char *work_words(const struct work *work);
/** "flow on a, from line 3 to line 4, distance 1". */
char *dependence_words(const struct carried_record *dependence);

void word_hint(const struct hint *hint, struct text *out);
void word_object(const struct findings *findings, const struct object_finding *object, struct text *out);

// loop_words.c
enum style verdict_style(enum verdict verdict);
/** How many iterations could run at once, on average; 0 if that is not known. */
uint64_t loop_parallelism(const struct loop_finding *loop);
void word_loop(const struct plan *plan, const struct loop_finding *loop, struct text *out);

// analysis/verdicts/order_trial.h: what the files that choose an ordering share. Private to this folder.
#pragma once

#include "analysis/verdicts/order.h"
#include "analysis/verdicts/verdict.h"

// order.c
/** Between classify_storage and apply_remedies. NULL if no such edit suits the loop. */
struct ordering *choose_ordering(const struct trial *trial);
/**
 * Judges the loop without the rows whose order is kept, and leaves that in `rest`. `assumption` may be NULL;
 * it is one about those rows.
 */
bool judge_rest(const struct trial *trial, struct ordering *ordering, const bool *is_kept,
                const char *assumption);

static inline const struct row_use *use_of_row(const struct trial *trial, const struct order_facts *facts,
                                               const struct storage_row *row)
{
	return row->written ? &facts->rows.items[row->written - trial->source->written.items] : NULL;
}

// order_pipeline.c
bool try_pipeline(const struct trial *trial, struct ordering *ordering);

// analysis/phases/site_table.h: the sites by id, and which of them may yet be part of a hand-written sort.
// A plain write begins as a suspect, and takes the slow way past the shapes of operations/reorder.h. It is
// cleared after some writes that lead nowhere, so all others pay a fixed price.
#pragma once

#include "analysis/phases/site.h"
#include "core/vec.h"

enum { RECALLED_SITES = 4 };

/** Whether a write is leading to a sort or a reversal. */
enum prospect { PROSPECT_NONE, PROSPECT_PROMISING, PROSPECT_LASTING, PROSPECT_CERTAIN };

/** All zeros is empty. The first three members are those of a VEC. */
struct site_table {
	struct site *items;
	size_t count, capacity;
	uint32_t recalled[RECALLED_SITES]; // the last halves of swaps that were cleared
	size_t recalled_count;
	struct instance *sorted; // or NULL; the first that the latest library sort has written
};

void site_table_add(struct site_table *table, const struct event_site *site, uint32_t line);
void site_table_note_swap(struct site_table *table, uint32_t first, uint32_t second, uint32_t width);
/** After each write of a suspect. */
void site_table_judge(struct site_table *table, const struct site *site, enum prospect prospect);

#include "analysis/phases/site_table.h"

// A write that promises something is charged too, since a rotation of two rows may do so for ever.
enum { IDLE_CHARGE = 1024, PROMISING_CHARGE = 1, MOST_CHARGED = 200 * IDLE_CHARGE };

static void set_suspect(struct site *site, bool suspect)
{
	site->suspect = suspect;
	site->fruitless = 0;
	site->reach = suspect ? INT64_MAX : site->size;
}

/** A program's one swap function may serve a shuffle first, and then a sort whose comparisons are new. */
static void recall_swaps(struct site_table *table)
{
	for (size_t at = 0; at < ph_min(table->recalled_count, RECALLED_SITES); at++)
		if (!table->items[table->recalled[at]].apart)
			set_suspect(&table->items[table->recalled[at]], true);
	table->recalled_count = 0;
}

void site_table_add(struct site_table *table, const struct event_site *site, uint32_t line)
{
	struct site *added = vec_push(table, site_of(site, line));
	if (added->write && !added->tagged)
		set_suspect(added, site->use != USE_COMPUTED); // a sort only moves its values
	else if (!added->tagged)
		recall_swaps(table);
}

void site_table_note_swap(struct site_table *table, uint32_t first, uint32_t second, uint32_t width)
{
	struct site *halves[] = { &table->items[first], &table->items[second] };
	for (struct site **site = halves; site < halves + ARRAY_LENGTH(halves); site++) {
		(*site)->swaps = true;
		(*site)->varied_swaps += (*site)->swap_width != width && (*site)->varied_swaps < UINT8_MAX;
		(*site)->swap_width = width;
	}
}

void site_table_judge(struct site_table *table, const struct site *site, enum prospect prospect)
{
	struct site *judged = &table->items[site->id];
	if (prospect == PROSPECT_CERTAIN)
		judged->fruitless = 0;
	judged->fruitless += prospect == PROSPECT_NONE        ? IDLE_CHARGE
	                     : prospect == PROSPECT_PROMISING ? PROMISING_CHARGE
	                                                      : 0;
	if (judged->fruitless < MOST_CHARGED)
		return;
	set_suspect(judged, false);
	if (judged->swaps)
		table->recalled[table->recalled_count++ % RECALLED_SITES] = site->id;
}

#include "analysis/catalog.h"

#define uthash_fatal(message) ph_out_of_memory()
#include <uthash.h>

struct catalog_entry {
	UT_hash_handle hh;
	uint32_t line; // in the table of lines: its id plus 1
	char key[];
};

static struct catalog_entry *intern(struct catalog_entry **table, const void *key, size_t size)
{
	struct catalog_entry *entry;
	HASH_FIND(hh, *table, key, size, entry);
	if (entry)
		return entry;
	entry = ph_calloc(1, sizeof(*entry) + size);
	memcpy(entry->key, key, size);
	HASH_ADD_KEYPTR(hh, *table, entry->key, size, entry);
	return entry;
}

static void free_table(struct catalog_entry **table)
{
	struct catalog_entry *entry = *table;
	HASH_CLEAR(hh, *table);
	while (entry) {
		struct catalog_entry *next = entry->hh.next;
		free(entry);
		entry = next;
	}
}

const char *catalog_string(struct catalog *catalog, const char *text)
{
	return text ? intern(&catalog->strings, text, strlen(text) + 1)->key : NULL;
}

struct source_place catalog_place(struct catalog *catalog, struct source_place place)
{
	return (struct source_place){ catalog_string(catalog, place.function),
		                      catalog_string(catalog, place.file), place.line };
}

/**
 * Phases take lines with neighbouring ids for parts of one loop, and hash ids into a word. Counted sites come
 * at any time, so theirs are set aside a word's worth at once.
 */
static uint32_t new_line(struct catalog *catalog, bool is_counted)
{
	enum { SET_ASIDE = 64 };
	if (is_counted && catalog->next_counted_line < catalog->counted_lines_end)
		return catalog->next_counted_line++;
	uint32_t id = catalog->lines.count;
	for (int left = is_counted ? SET_ASIDE : 1; left; left--)
		vec_push(&catalog->lines, (struct source_line){ 0 });
	if (is_counted) {
		catalog->next_counted_line = id + 1;
		catalog->counted_lines_end = id + SET_ASIDE;
	}
	return id;
}

static uint32_t line_id(struct catalog *catalog, const struct event_site *site)
{
	struct source_line line = { catalog_place(catalog, site->place), catalog_string(catalog, site->via),
		                    .operation = site->operation };
	bool is_counted = site->use == USE_COUNTED;
	uintptr_t key[] = { (uintptr_t)line.place.function,
		            (uintptr_t)line.place.file,
		            line.place.line,
		            (uintptr_t)line.via,
		            line.operation,
		            is_counted };
	struct catalog_entry *entry = intern(&catalog->line_ids, key, sizeof(key));
	if (!entry->line) {
		entry->line = new_line(catalog, is_counted) + 1;
		catalog->lines.items[entry->line - 1] = line;
	}
	enum site_use *use = &catalog->lines.items[entry->line - 1].use;
	*use = is_counted ? USE_UNKNOWN : ph_max(*use, site->use);
	return entry->line - 1;
}

uint32_t catalog_bare_line(struct catalog *catalog, uint32_t line)
{
	if (!catalog->lines.items[line].bare) {
		uint32_t bare =
			line_id(catalog, &(struct event_site){ .place = catalog->lines.items[line].place });
		catalog->lines.items[line].bare = bare + 1;
	}
	return catalog->lines.items[line].bare - 1;
}

void catalog_add_site(struct catalog *catalog, const struct event_site *site)
{
	site_table_add(&catalog->sites, site, line_id(catalog, site));
}

static struct history *new_history(const struct thresholds *thresholds)
{
	struct history *history = ph_new(struct history);
	history->long_insert_length = thresholds->of[THRESHOLD_LONG_INSERT_LENGTH];
	history->tallies[0].covering_share = thresholds->of[THRESHOLD_LONG_READ_COVER];
	history->tallies[0].of_reads = true;
	return history;
}

void catalog_add_object(struct catalog *catalog, const struct event_object *object,
                        const struct thresholds *thresholds)
{
	if (object->id == catalog->objects.count)
		vec_push(&catalog->objects, new_history(thresholds));
	struct history *history = catalog->objects.items[object->id];
	history->sites = &catalog->sites;
	history->about = *object;
	history->about.name = catalog_string(catalog, object->name);
	history->about.type = catalog_string(catalog, object->type);
	history->about.place = catalog_place(catalog, object->place);
	history->element_size = divisor_of(object->element_size);
}

void catalog_deinit(struct catalog *catalog)
{
	vec_each(history, &catalog->objects) {
		tally_deinit(&(*history)->tallies[0]);
		tally_deinit(&(*history)->tallies[1]);
		ledger_deinit(&(*history)->ledger);
		free(*history);
	}
	vec_free(&catalog->objects);
	vec_free(&catalog->lines);
	vec_free(&catalog->sites);
	free_table(&catalog->strings);
	free_table(&catalog->line_ids);
}

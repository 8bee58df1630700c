#include "analysis/catalog.h"

#define uthash_fatal(message) ph_out_of_memory()
#include <uthash.h>

struct catalog_entry {
	UT_hash_handle hh;
	uint32_t number; // of entries before it
	char key[];
};

static struct catalog_entry *intern(struct catalog_entry **table, const void *key, size_t size)
{
	struct catalog_entry *entry;
	HASH_FIND(hh, *table, key, size, entry);
	if (entry)
		return entry;
	entry = ph_calloc(1, sizeof(*entry) + size);
	entry->number = HASH_COUNT(*table);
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

static uint32_t line_id(struct catalog *catalog, const struct event_site *site)
{
	struct source_line line = { catalog_place(catalog, site->place), catalog_string(catalog, site->via),
		                    .operation = site->operation };
	uintptr_t key[] = { (uintptr_t)line.place.function, (uintptr_t)line.place.file, line.place.line,
		            (uintptr_t)line.via, line.operation };
	uint32_t id = intern(&catalog->line_ids, key, sizeof(key))->number;
	if (id == catalog->lines.count)
		vec_push(&catalog->lines, line);
	catalog->lines.items[id].use = ph_max(catalog->lines.items[id].use, site->use);
	return id;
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

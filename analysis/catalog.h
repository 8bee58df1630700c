// analysis/catalog.h: the sites, source lines and objects that the stream announced.
// It keeps one copy of each string, so equal strings are equal pointers.
#pragma once

#include "analysis/operations/instance.h"
#include "analysis/thresholds.h"

struct source_line {
	struct source_place place;
	const char *via; // or NULL
	enum operation operation;
	enum site_use use; // the highest of its sites'
	uint32_t bare;     // 1 more than the id of catalog_bare_line, or 0 until that is asked for
};

/** All zeros is empty. */
struct catalog {
	struct site_table sites;
	VEC(struct source_line) lines;
	VEC(struct history *) objects;
	struct catalog_entry *strings, *line_ids;
	uint32_t next_counted_line, counted_lines_end;
};

/** The catalog's copy of `text`. NULL gives NULL. */
const char *catalog_string(struct catalog *catalog, const char *text);
struct source_place catalog_place(struct catalog *catalog, struct source_place place);
void catalog_add_site(struct catalog *catalog, const struct event_site *site);
/** The line with the same place, and no library call or operation. */
uint32_t catalog_bare_line(struct catalog *catalog, uint32_t line);
/** Adds an object, or renames a known one. */
void catalog_add_object(struct catalog *catalog, const struct event_object *object,
                        const struct thresholds *thresholds);
void catalog_deinit(struct catalog *catalog);

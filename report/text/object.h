// report/text/object.h: one object of the text report, in detail or in one line.
#pragma once

#include "report/text/page.h"

/** The column where each part begins. */
struct object_table {
	size_t counts, pattern, place;
};

/** Its identity, counts, operations and phases. */
void put_object_in_words(struct page *page, const struct object_finding *object, uint64_t all_accesses);
/** The same, and its picture. */
void put_object_in_detail(struct page *page, const struct object_finding *object, uint64_t all_accesses);
/** How many lines that takes, unless the style is `all`. */
size_t object_detail_lines(const struct object_finding *object);
/** As in "75% read forward". */
void put_main_kind(struct page *page, const struct object_finding *object);

/** As wide as these rows' names need, while their places keep their room. */
struct object_table object_table_for(const struct page *page, const struct object_finding *objects,
                                     size_t count);
void put_object_table_heading(struct page *page, struct object_table table);
/** A name that is too long for its column has a line to itself. */
size_t object_table_row_lines(struct object_table table, const struct object_finding *object);
void put_object_table_row(struct page *page, struct object_table table, const struct object_finding *object);

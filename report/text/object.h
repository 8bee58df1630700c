// report/text/object.h: one object of the text report, in detail or in one line.
#pragma once

#include "report/text/page.h"

/** The lines that put_object_in_detail will take, unless the style is `all`. */
size_t object_detail_lines(const struct object_finding *object);
void put_object_in_detail(struct page *page, const struct object_finding *object, uint64_t all_accesses);
void put_object_table_heading(struct page *page);
void put_object_table_row(struct page *page, const struct object_finding *object);

// report/text/relations.h: the relations of the text report, a line each.
#pragma once

#include "report/text/page.h"

/** Unless the style is `all`, only the busiest, and only while the page has under `most_lines`. */
void put_relations(struct page *page, const struct findings *findings, size_t most_lines);

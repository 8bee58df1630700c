// report/text/hints.h: the hints of the text report, in the form of a compiler's diagnostics.
#pragma once

#include "report/text/page.h"

void put_hint(struct page *page, const struct hint *hint);
/** Unless the style is `all`, it begins no hint but the first once the page has `most_lines`. */
void put_hints(struct page *page, const struct findings *findings, size_t most_lines);

// report/text/functions.h: where the time goes, by function and caller.
#pragma once

#include "report/text/page.h"

/** A line for each of the few costliest. */
void put_main_functions(struct page *page, const struct findings *findings);
/** All of them, each with its callers. */
void put_functions(struct page *page, const struct findings *findings);

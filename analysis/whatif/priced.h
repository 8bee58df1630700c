// analysis/whatif/priced.h: a what-if that also has the nest's text, and so a predicted time and an edit.
// The record says what the run did, and the text what any run would. An edit needs both to agree.
#pragma once

#include "analysis/findings.h"
#include "analysis/whatif/whatif.h"
#include "source/nest_reader.h"

struct priced_request {
	const struct samples *samples;
	const struct findings *findings;
	struct nest_reader *reader;
	const char *flags; // or NULL
	uint32_t index;    // of the loop
	const char *steps;
	unsigned processors;
	nest_sizes sizes;
	bool wants_edit;
	bool needs_candidates; // all of a search's, and not just the best
};

/** As whatif_try. The answer borrows from the reader too. */
struct ph_error *whatif_priced(const struct priced_request *request, struct whatif **ret);

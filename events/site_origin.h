// events/site_origin.h: where a site's line comes from, as a packet of TOPIC_SITES. It describes the site
// that was announced last. A site without a file has none, nor has any site of an older trace.
#pragma once

#include "events/bytes.h"

enum { ORIGIN_MOST_CALLS = 16 };

struct site_origin {
	const char *path; // or NULL; of the site's file, absolute where the compiler said where it ran
	uint32_t call_count;
	struct source_place calls[ORIGIN_MOST_CALLS]; // that inlined the site's function, innermost first
};

void site_origin_encode(byte_buffer *out, const struct site_origin *origin);
/** False if it is malformed. The result points into the packet. */
bool site_origin_decode(struct byte_reader *in, struct site_origin *ret);

#include "events/site_origin.h"

void site_origin_encode(byte_buffer *out, const struct site_origin *origin)
{
	append_string(out, origin->path);
	append_number(out, origin->call_count);
	for (uint32_t at = 0; at < origin->call_count; at++)
		append_place(out, &origin->calls[at]);
}

bool site_origin_decode(struct byte_reader *in, struct site_origin *ret)
{
	ret->path = get_string(in);
	ret->call_count = get_up_to(in, ORIGIN_MOST_CALLS);
	for (uint32_t at = 0; at < ret->call_count; at++)
		get_place(in, &ret->calls[at]);
	return !in->bad;
}

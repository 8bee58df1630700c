#include "tracer/program/origin.h"

static bool is_at(const struct inline_frame *frame, const struct source_place *place)
{
	return frame->place.file == place->file && frame->place.function == place->function;
}

static bool find_origin(const struct code_point *point, const struct source_place *place,
                        struct site_origin *ret)
{
	struct inline_frame frames[MAX_INLINE_DEPTH];
	size_t count = module_inline_frames(point->image->module, point->pc, frames, ARRAY_LENGTH(frames)),
	       at = 0;
	while (at < count && !is_at(&frames[at], place))
		at++;
	if (at == count)
		return false;
	*ret = (struct site_origin){ .path = frames[at].path };
	while (++at < count && ret->call_count < ORIGIN_MOST_CALLS)
		if (!frames[at].in_system_header)
			ret->calls[ret->call_count++] = frames[at].place;
	return true;
}

struct ph_error *origin_send(struct code_point *point, const struct source_place *place,
                             struct event_sink *sink)
{
	struct site_origin origin;
	if (!point || !place->file || !code_point_resolve(point)->function ||
	    !find_origin(point, place, &origin))
		return NULL;
	byte_buffer bytes = { 0 };
	site_origin_encode(&bytes, &origin);
	struct event event = { EVENT_PACKET, .packet = { TOPIC_SITES, bytes.count, bytes.items } };
	struct ph_error *err = bytes.count <= PACKET_MAX_BYTES ? sink->accept(sink, &event) : NULL;
	vec_free(&bytes);
	return err;
}

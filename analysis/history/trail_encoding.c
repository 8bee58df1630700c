// A trail in a saved trace. A stroke's time and offset are told from the end of the one before.
#include "analysis/history/trail.h"

static const uint64_t OFFSET_LIMIT = UINT64_C(1) << 56;

static void append_stroke(byte_buffer *out, const struct stroke *stroke, struct stroke *before)
{
	append_number(out, stroke->time - before->time);
	append_signed(out, (int64_t)(stroke->offset - before->offset));
	append_number(out, stroke->count);
	if (stroke->count > 1) {
		append_number(out, stroke->period);
		append_signed(out, stroke->stride);
	}
	*before = (struct stroke){ stroke_last_time(stroke),
		                   .offset = stroke_offset(stroke, stroke->count - 1) };
}

void trail_encode(byte_buffer *out, const struct trail *trail)
{
	const struct trail_level *level =
		trail->levels.count ? trail->levels.items : &(struct trail_level){ 0 };
	struct stroke before = { 0 };
	append_place(out, &trail->kind.place);
	append_number(out, trail->kind.actions);
	append_number(out, trail->kind.phases);
	append_number(out, trail->kind.size);
	append_number(out, trail->accesses);
	append_number(out, level->gap);
	vec_each(stroke, &level->strokes)
		append_stroke(out, stroke, &before);
	if (trail->open.count)
		append_stroke(out, &trail->open, &before);
}

static struct stroke get_stroke(struct byte_reader *in, const struct stroke *before, uint64_t now)
{
	struct stroke stroke = { before->count ? stroke_last_time(before) : 0, 1,
		                 before->count ? stroke_offset(before, before->count - 1) : 0, 0, 0 };
	stroke.time += get_up_to(in, now - stroke.time);
	stroke.offset += (uint64_t)get_signed(in);
	stroke.count = get_number(in);
	if (stroke.count > 1) {
		stroke.period = get_number(in);
		stroke.stride = get_signed(in);
	}
	__int128 steps = ph_min(stroke.count - 1, now), last = stroke.offset + steps * stroke.stride;
	if (!stroke.count || !stroke.period || stroke.time + steps * stroke.period >= now ||
	    stroke.offset >= OFFSET_LIMIT || last < 0 || last >= OFFSET_LIMIT)
		reader_fail(in);
	return stroke;
}

struct trail *trail_decode(struct byte_reader *in, uint64_t now)
{
	struct trail *trail = ph_new(struct trail);
	get_place(in, &trail->kind.place);
	trail->kind.actions = get_up_to(in, (1U << ACTION_KINDS) - 1);
	trail->kind.phases = get_up_to(in, (1U << PHASE_KINDS) - 1);
	trail->kind.size = get_up_to(in, OFFSET_LIMIT) ?: 1;
	trail->accesses = get_number(in);
	struct trail_level *level = vec_push(&trail->levels, (struct trail_level){ .gap = get_number(in) });
	while (in->at < in->end) {
		if (trail->open.count)
			vec_push(&level->strokes, trail->open);
		trail->open = get_stroke(in, &trail->open, now);
	}
	if (!in->bad)
		return trail;
	trail_destroy(trail);
	return NULL;
}

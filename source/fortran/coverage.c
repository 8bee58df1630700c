// Whether an iteration sets something before it uses it.
#include "source/fortran/study.h"

// So many elements of a vector, as in d(1), d(2), d(3), are looked at one by one.
enum { MOST_SINGLE_ELEMENTS = 16 };

/** An empty loop must leave an empty extent. One that moves two subscripts, as on a diagonal, fills no box.
 */
static bool fills_extents(struct study *study, const struct touch *write, const struct statement *inner)
{
	unsigned moved = 0;
	for (unsigned part = 0; part < write->count; part++)
		moved += extent_moves_with(study, touch_extent(study, write, part, inner), inner);
	return inner->targets && (moved == 1 || (!moved && loop_is_never_empty(inner)));
}

const struct statement *write_barrier(struct study *study, const struct touch *write,
                                      const struct statement *loop)
{
	const struct statement *barrier = write->site;
	if (!(write->is_sure || write->is_output) || !statement_is_within(barrier, loop))
		return NULL;
	for (; barrier->loop != loop; barrier = barrier->loop)
		if (--study->budget < 0 || loop_leaver(barrier->loop) ||
		    !is_passed_in_each_iteration(barrier, barrier->loop) ||
		    !fills_extents(study, write, barrier->loop))
			return NULL;
	return barrier;
}

/** The extents of a read, within one iteration of `loop`. */
struct box {
	const struct statement *site, *loop;
	unsigned count;
	struct extent extents[MOST_PARTS];
};

static bool write_holds(struct study *study, const struct touch *write, const struct box *box)
{
	if (!statement_is_within(write->site, box->loop))
		return false;
	for (unsigned part = 0; part < write->count; part++) {
		struct extent written = touch_extent(study, write, part, box->loop);
		if (!written.is_all && !(part < box->count && written.is_dense &&
		                         polynomial_is_at_least(box->extents[part].low, written.low) &&
		                         polynomial_is_at_least(written.high, box->extents[part].high)))
			return false;
	}
	return true;
}

static bool box_is_covered(struct study *study, const touch_list *writes, const struct box *box)
{
	statement_list barriers = { 0 };
	vec_each(write, writes) {
		const struct statement *barrier = --study->budget > 0 && write_holds(study, *write, box)
		                                          ? write_barrier(study, *write, box->loop)
		                                          : NULL;
		if (barrier && (barrier == (*write)->site || !statement_is_within(box->site, barrier)))
			vec_push(&barriers, barrier);
	}
	bool is_covered = barriers.count && !flow_reaches(box->loop, box->site, &barriers);
	vec_free(&barriers);
	return is_covered;
}

static bool is_covered_singly(struct study *study, const touch_list *writes, struct box box)
{
	int64_t low, high;
	if (box.count != 1 || !polynomial_is_number(box.extents[0].low, &low) ||
	    !polynomial_is_number(box.extents[0].high, &high) || low >= high ||
	    high - low >= MOST_SINGLE_ELEMENTS)
		return false;
	for (; low <= high; low++) {
		box.extents[0].low = box.extents[0].high = polynomial_number(low);
		if (!box_is_covered(study, writes, &box))
			return false;
	}
	return true;
}

bool read_is_covered(struct study *study, const touch_list *writes, const struct touch *read)
{
	for (const struct statement *loop = read->site->loop; writes->count; loop = loop->loop) {
		struct box box = { .site = read->site,
			           .loop = loop,
			           .count = read->is_blurred ? 0 : read->count };
		for (unsigned part = 0; part < box.count; part++)
			box.extents[part] = touch_extent(study, read, part, loop);
		if (box_is_covered(study, writes, &box) || is_covered_singly(study, writes, box))
			return true;
		if (loop == study->loop)
			break;
	}
	return false;
}

bool is_always_set(struct study *study, const touch_list *writes)
{
	const struct statement *end =
		study->loop ? study->loop->end : vec_last(&study->procedure->statements);
	return box_is_covered(study, writes, &(struct box){ .site = end, .loop = study->loop });
}

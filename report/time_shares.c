#include "report/time_shares.h"

#include "patch/edits/edits.h"

static enum time_kind kind_of(const struct loop_finding *loop)
{
	if (loop->pragma || loop->farm.is_threaded)
		return TIME_PARALLEL;
	return verdict_is_safe(loop->verdict) || edit_maker_of(loop) ? TIME_AFTER_EDIT : TIME_BLOCKED;
}

// A loop takes its time from the blocked loop around it. One that is also entered from elsewhere may cost
// more than that has left, and takes the rest from any other.
struct time_shares time_shares_of(const struct loop_findings *loops)
{
	struct time_shares shares = { 0 };
	bool *is_settled = ph_calloc(loops->loops.count + 1, sizeof(bool));
	vec_each(loop, &loops->loops)
		shares.kinds[TIME_OUTSIDE] = shares.whole = loop->run_cycles;
	vec_each(loop, &loops->loops) {
		uint32_t parent = loop->about.parent;
		bool is_inside = parent != NO_LOOP && is_settled[parent];
		enum time_kind kind = kind_of(loop), from = parent == NO_LOOP ? TIME_OUTSIDE : TIME_BLOCKED;
		uint64_t taken =
			is_inside || loop_is_tiny(loop) ? 0 : ph_min(loop_cycles(loop), shares.kinds[from]);
		shares.kinds[from] -= taken;
		shares.kinds[kind] += taken;
		is_settled[loop->about.id] = is_inside || (kind != TIME_BLOCKED && !loop_is_tiny(loop));
	}
	free(is_settled);
	return shares;
}

// An optimiser passes a value that was just stored on in a register, so the samples lack the read of it.
// The text of the assignment that needs the value shows that read.
#include "analysis/whatif/recording.h"

enum { NEAREST_ROWS = 64 };

static const struct assignment *assignment_at(struct recording *recording, const struct loop_facts *facts,
                                              uint32_t site)
{
	const struct source_place *place = &recording->samples->sites.items[site].place;
	struct assignment *assignment = u64_map_get(&recording->assignments, site);
	if (assignment)
		return assignment;
	u64_map_put(&recording->assignments, site, assignment = ph_new(struct assignment));
	if (place->file && strcmp(place->file, facts->finding->about.place.file ?: "") == 0)
		*assignment = assignment_scan(facts->text, place->line);
	return assignment;
}

static bool are_at_one_place(const struct recorded_access *a, const struct recorded_access *b)
{
	return a->variable == b->variable && a->offset < b->offset + b->size &&
	       b->offset < a->offset + a->size;
}

/** The last access to its place, from the one at `first` on; or NULL. */
static const struct recorded_access *last_at(const struct recording *recording, size_t first,
                                             const struct recorded_access *like)
{
	for (size_t at = recording->accesses.count; at-- > first;)
		if (are_at_one_place(&recording->accesses.items[at], like))
			return &recording->accesses.items[at];
	return NULL;
}

static size_t first_of_iteration(const struct recording *recording, const struct coordinate *path,
                                 unsigned depth)
{
	const struct order *order = &recording->order;
	size_t first = recording->accesses.count;
	for (size_t at = order->rows.count; at-- && order->rows.count - at <= NEAREST_ROWS;) {
		const struct row *row = &order->rows.items[at];
		if (row->depth < depth ||
		    memcmp(&row_path(order, row)[depth - 1], &path[depth - 1], sizeof(*path)) != 0)
			break;
		first = row->access == NO_ACCESS ? first : row->access;
	}
	return first;
}

static void add_read(struct recording *recording, const struct coordinate *path, unsigned depth,
                     struct recorded_access read)
{
	read.is_write = false;
	order_push_row(&recording->order, recording->accesses.count, path, depth);
	vec_push(&recording->accesses, read);
}

void restore_reads(struct recording *recording, const struct loop_facts *facts, const struct coordinate *path,
                   unsigned depth, const struct recorded_access *write)
{
	const struct assignment *own = assignment_at(recording, facts, write->site);
	if (!own->target)
		return;
	size_t first = first_of_iteration(recording, path, depth);
	const struct recorded_access *last = last_at(recording, first, write);
	if (assignment_reads(own, own->target) && (!last || last->is_write))
		add_read(recording, path, depth, *write);
	for (size_t at = first, end = recording->accesses.count; at < end; at++) {
		struct recorded_access earlier = recording->accesses.items[at];
		const char *target =
			earlier.is_write ? assignment_at(recording, facts, earlier.site)->target : NULL;
		if (!target || strcmp(target, own->target) == 0 || !assignment_reads(own, target) ||
		    last_at(recording, at + 1, &earlier))
			continue;
		earlier.site = write->site;
		earlier.fold = REDUCTION_NONE;
		add_read(recording, path, depth, earlier);
	}
}

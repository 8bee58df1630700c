// An optimiser passes a value that was just stored on in a register, so the samples lack the read of it.
// The text of the assignment that needs the value shows that read.
#include "analysis/whatif/recording.h"

enum { NEAREST_ROWS = 64 };

static struct site_text *text_at(struct recording *recording, const struct loop_facts *facts, uint32_t site)
{
	const struct source_place *place = &recording->samples->sites.items[site].place;
	recording->sites =
		recording->sites ?: ph_calloc(recording->samples->sites.count, sizeof(*recording->sites));
	struct site_text *text = &recording->sites[site];
	if (!text->is_scanned && place->file &&
	    strcmp(place->file, facts->finding->about.place.file ?: "") == 0) {
		text->assignment = assignment_scan(facts->text, place->line);
		text->reads_target = text->assignment.target &&
		                     assignment_reads(&text->assignment, text->assignment.target);
	}
	text->is_scanned = true;
	return text;
}

void site_texts_free(struct recording *recording)
{
	for (size_t at = 0; recording->sites && at < recording->samples->sites.count; at++) {
		assignment_free(&recording->sites[at].assignment);
		u64_map_free(&recording->sites[at].reads, free);
	}
	free(recording->sites);
	recording->sites = NULL;
}

static bool reads_other_target(struct recording *recording, const struct loop_facts *facts,
                               struct site_text *own, uint32_t site)
{
	const bool *known = u64_map_get(&own->reads, site);
	if (known)
		return *known;
	const char *target = text_at(recording, facts, site)->assignment.target;
	bool reads = target && strcmp(target, own->assignment.target) != 0 &&
	             assignment_reads(&own->assignment, target);
	u64_map_put(&own->reads, site, ph_memdup(&reads, sizeof(reads)));
	return reads;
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
	struct site_text *own = text_at(recording, facts, write->site);
	if (!own->assignment.target)
		return;
	size_t first = first_of_iteration(recording, path, depth);
	const struct recorded_access *last = last_at(recording, first, write);
	if (own->reads_target && (!last || last->is_write))
		add_read(recording, path, depth, *write);
	for (size_t at = first, end = recording->accesses.count; at < end; at++) {
		struct recorded_access earlier = recording->accesses.items[at];
		if (!earlier.is_write || !reads_other_target(recording, facts, own, earlier.site) ||
		    last_at(recording, at + 1, &earlier))
			continue;
		earlier.site = write->site;
		earlier.fold = REDUCTION_NONE;
		add_read(recording, path, depth, earlier);
	}
}

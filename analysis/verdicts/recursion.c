// Gathers the recursions of all the runs.
#include "analysis/verdicts/recursion.h"

#include "analysis/verdicts/preconditions.h"

void recursions_begin_run(struct loop_findings *findings)
{
	vec_each(recursion, &findings->recursions)
		(*recursion)->latest_id = NO_LOOP;
}

static struct recursion_finding *recursion_with_id(const struct loop_findings *findings, uint32_t id)
{
	vec_each(recursion, &findings->recursions)
		if (id != NO_LOOP && (*recursion)->latest_id == id)
			return *recursion;
	return NULL;
}

struct loop_finding *recursion_loop_with_id(const struct loop_findings *findings, uint32_t id)
{
	struct recursion_finding *recursion = recursion_with_id(findings, id);
	return recursion ? &recursion->loop : NULL;
}

void recursions_add(struct loop_findings *findings, const struct loop_record *record)
{
	vec_each(known, &findings->recursions) {
		struct loop_record *about = &(*known)->loop.about;
		if (about->place.file != record->place.file || about->place.line != record->place.line ||
		    about->directory != record->directory)
			continue;
		about->entries += record->entries;
		about->cost += record->cost;
		(*known)->latest_id = record->id;
		return;
	}
	struct recursion_finding *recursion =
		*vec_push(&findings->recursions, ph_new(struct recursion_finding));
	recursion->loop = (struct loop_finding){ .about = *record, .recursion = recursion };
	recursion->loop.about.id = NO_LOOP;
	if (record->parent != NO_LOOP)
		recursion->loop.about.parent = findings->indices.items[record->parent];
	recursion->latest_id = record->id;
}

/** Each run numbers the sites in its own way. */
static uint64_t renumbered(uint64_t sites, const unsigned *numbers, size_t count)
{
	uint64_t mask = 0;
	for (size_t at = 0; at < count; at++)
		mask |= numbers[at] < MOST_CALL_SITES ? (sites >> at & 1) << numbers[at] : 0;
	return mask;
}

static void add_sites(struct recursion_record *total, const struct recursion_record *part)
{
	unsigned numbers[MOST_CALL_SITES] = { 0 };
	vec_each(site, &part->sites)
		numbers[site - part->sites.items] = recursion_site_at(total, site->line, site->column);
	vec_each(site, &part->sites) {
		if (numbers[site - part->sites.items] == MOST_CALL_SITES) {
			total->doubts |= RECURSION_UNWATCHED;
			continue;
		}
		struct call_site *sum = &total->sites.items[numbers[site - part->sites.items]];
		sum->follows |= renumbered(site->follows, numbers, part->sites.count);
		sum->conflicts |= renumbered(site->conflicts, numbers, part->sites.count);
		for (size_t depth = 0; depth < WATCHED_DEPTHS; depth++) {
			sum->calls[depth] += site->calls[depth];
			sum->costs[depth] += site->costs[depth];
		}
	}
}

bool recursions_add_run(struct loop_findings *findings, struct byte_reader *in)
{
	struct recursion_record part;
	struct recursion_finding *recursion =
		recursion_record_decode(in, &part) ? recursion_with_id(findings, part.loop) : NULL;
	if (recursion) {
		recursion->run.doubts |= part.doubts;
		add_sites(&recursion->run, &part);
		for (size_t depth = 0; depth < WATCHED_DEPTHS; depth++)
			recursion->run.largest[depth] += part.largest[depth];
		vec_each(id, &part.inner_loops)
			if (*id < findings->indices.count)
				vec_push(&recursion->run.inner_loops, findings->indices.items[*id]);
	}
	recursion_record_free(&part);
	return recursion;
}

void recursion_free(struct recursion_finding *recursion)
{
	free(recursion->loop.reason);
	free(recursion->loop.assumption);
	loop_edits_free(&recursion->loop);
	recursion_record_free(&recursion->run);
	recursion_facts_free(&recursion->facts);
	vec_free(&recursion->groups);
	free(recursion);
}

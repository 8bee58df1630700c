#include "analysis/profile/profile.h"

#include <math.h>

#include "analysis/collect.h"
#include "analysis/copies.h"
#include "analysis/profile/costs.h"
#include "analysis/profile/parts.h"
#include "analysis/verdicts/findings.h"
#include "events/site_origin.h"

static const double PROCESS_CYCLES = 3e6; // to start and end one

static bool add_origin(struct profiler *profiler, struct catalog *catalog, struct byte_reader *in)
{
	struct site_origin origin;
	if (!site_origin_decode(in, &origin) || profiler->origins.count >= catalog->sites.count)
		return false;
	while (profiler->origins.count < catalog->sites.count)
		vec_push(&profiler->origins, (struct inlining){ 0 });
	vec_last(&profiler->origins) = (struct inlining){ catalog_string(catalog, origin.path),
		                                          profiler->inlined_calls.count, origin.call_count };
	for (uint32_t at = 0; at < origin.call_count; at++)
		vec_push(&profiler->inlined_calls, catalog_place(catalog, origin.calls[at]));
	return true;
}

static bool add_calls(struct profiler *profiler, struct catalog *catalog, struct byte_reader *in)
{
	struct function_record record;
	bool is_sound = function_record_decode(in, &record);
	for (size_t at = 0; is_sound && at < record.sites.count; at++) {
		const struct text_site *site = &record.sites.items[at];
		struct source_place place = { record.name, site->file, site->first_line };
		if (site->kind == SITE_CALL && site->callee && record.name)
			vec_push(&profiler->calls, (struct call){ catalog_place(catalog, place),
			                                          catalog_string(catalog, site->callee) });
	}
	vec_free(&record.sites);
	return is_sound;
}

bool profiler_add_packet(struct profiler *profiler, struct catalog *catalog,
                         const struct event_packet *packet)
{
	struct byte_reader in = packet_reader(packet);
	if (packet->topic == TOPIC_SITES)
		return add_origin(profiler, catalog, &in);
	return packet->topic != TOPIC_LOOPS || get_number(&in) != LOOP_PACKET_FUNCTION ||
	       add_calls(profiler, catalog, &in);
}

static int by_identity(const void *left, const void *right)
{
	return compare_identities(*(const struct event_object *const *)left,
	                          *(const struct event_object *const *)right);
}

/** By object id; NULL for one that was never accessed. The caller frees the array. */
static struct object_finding **objects_by_id(const struct catalog *catalog, struct findings *findings)
{
	VEC(const struct event_object *) sorted = { 0 };
	vec_each(object, &findings->objects)
		vec_push(&sorted, &object->about);
	vec_sort(&sorted, by_identity);
	struct object_finding **by_id =
		ph_calloc(catalog->objects.count + 1, sizeof(struct object_finding *));
	for (size_t id = 0; sorted.count && id < catalog->objects.count; id++) {
		const struct event_object *about = &catalog->objects.items[id]->about,
					  **found = bsearch(&about, sorted.items, sorted.count,
		                                            vec_item_size(&sorted), by_identity);
		by_id[id] = found ? (struct object_finding *)*found : NULL; // `about` is its first member
	}
	vec_free(&sorted);
	return by_id;
}

static void charge_objects(const priced_flows *flows, struct profile *profile)
{
	vec_each(each, flows) {
		struct object_finding *object = each->object;
		if (!object->costs.count || each[-1].line != each->line)
			vec_push(&object->costs, (struct line_cost){ .place = each->cost.place,
			                                             .operation = each->cost.operation });
		line_cost_add(&vec_last(&object->costs), &each->cost);
		object->cycles += each->cost.cycles;
		profile->cycles += each->cost.cycles;
		profile->wait_cycles += each->cost.wait_cycles;
	}
}

/** -loops counts every instruction, but no miss. Without it only the traced accesses are known. */
static double run_cycles(const struct findings *findings)
{
	double counted = 0, traced = findings->profile.cycles;
	if (findings->loops)
		vec_each(loop, &findings->loops->loops)
			counted = fmax(counted, (double)loop->about.run_cost);
	vec_each(object, &findings->objects)
		traced += object->about.storage == STORAGE_HEAP
		                  ? (double)object->instances * ALLOCATION_CYCLES
		                  : 0;
	return PROCESS_CYCLES + fmax(traced, counted + findings->profile.wait_cycles);
}

void profiler_finish(struct profiler *profiler, const struct catalog *catalog, struct findings *findings)
{
	struct site_traffic *traffic = &profiler->traffic;
	struct object_finding **objects = objects_by_id(catalog, findings);
	priced_flows flows = { 0 };
	traffic_finish(traffic);
	for (size_t id = 0; id < traffic->footprints.count; id++)
		if (objects[id])
			objects[id]->footprint += traffic->footprints.items[id].peak;
	vec_each(flow, &traffic->flows)
		if (objects[flow->object])
			vec_push(&flows,
			         (struct priced_flow){ flow, objects[flow->object],
			                               .line = catalog->sites.items[flow->site].line,
			                               .writes = catalog->sites.items[flow->site].direction &
			                                         DIRECTION_WRITE });
	price_flows(&flows, traffic, catalog);
	charge_objects(&flows, &findings->profile);
	findings->profile.run_cycles = run_cycles(findings);
	find_files(profiler, catalog, findings);
	find_functions(profiler, catalog, &flows, findings);
	charge_waits(findings);
	find_loop_shares(findings);
	vec_free(&flows);
	free(objects);
}

struct profiler profiler_copy(const struct profiler *profiler)
{
	struct profiler copy = { traffic_copy(&profiler->traffic), profiler->origins,
		                 .inlined_calls = profiler->inlined_calls };
	vec_unshare(&copy.origins);
	vec_unshare(&copy.inlined_calls);
	return copy;
}

void profiler_deinit(struct profiler *profiler)
{
	traffic_deinit(&profiler->traffic);
	vec_free(&profiler->origins);
	vec_free(&profiler->inlined_calls);
	vec_free(&profiler->calls);
}

void profile_deinit(struct profile *profile)
{
	vec_each(function, &profile->functions) {
		vec_free(&function->objects);
		vec_free(&function->callers);
	}
	vec_free(&profile->functions);
	vec_free(&profile->files);
}

// Sums the sites' costs by function, and finds each function's callers.
#include <math.h>

#include "analysis/profile/parts.h"
#include "analysis/verdicts/findings.h"
#include "events/site_origin.h"

static const char UNKNOWN_FUNCTION[] = "(unknown)";

/** Static functions of several files may have one name. */
struct entry {
	struct function_finding function;
	struct u64_map line_cycles; // by line
	struct entry *same_name;
};

static struct entry *entry_at(struct u64_map *by_name, const struct source_place *place)
{
	const char *name = place->function ?: UNKNOWN_FUNCTION;
	struct entry *first = u64_map_get(by_name, (uintptr_t)name);
	for (struct entry *entry = first; entry; entry = entry->same_name)
		if (entry->function.place.file == place->file)
			return entry;
	struct entry *entry = ph_new(struct entry);
	*entry = (struct entry){ .function.place = { name, place->file, place->line }, .same_name = first };
	u64_map_put(by_name, (uintptr_t)name, entry);
	return entry;
}

static void add_caller(struct function_finding *callee, struct caller caller)
{
	vec_each(known, &callee->callers)
		if (known->place.function == caller.place.function &&
		    known->place.line == caller.place.line && known->is_inlined == caller.is_inlined) {
			known->cycles += caller.cycles;
			return;
		}
	vec_push(&callee->callers, caller);
}

static void add_own(struct entry *entry, const struct priced_flow *flow, enum direction direction)
{
	struct function_finding *function = &entry->function;
	uint32_t line = flow->cost.place.line;
	function->cycles += flow->cost.cycles;
	function->loads += direction & DIRECTION_READ ? flow->cost.accesses : 0;
	function->stores += direction & DIRECTION_WRITE ? flow->cost.accesses : 0;
	if (!u64_map_get(&entry->line_cycles, line))
		u64_map_put(&entry->line_cycles, line, ph_new(double));
	*(double *)u64_map_get(&entry->line_cycles, line) += flow->cost.cycles;
	// The flows come object by object.
	if (!function->objects.count || vec_last(&function->objects).object != flow->object)
		vec_push(&function->objects, (struct object_share){ flow->object, 0 });
	vec_last(&function->objects).cycles += flow->cost.cycles;
}

static void add_inliners(struct u64_map *by_name, struct entry *own, const struct source_place *calls,
                         uint32_t count, double cycles)
{
	struct entry *chain[1 + ORIGIN_MOST_CALLS] = { own };
	for (uint32_t at = 0; at < count; at++) {
		struct entry *caller = chain[at + 1] = entry_at(by_name, &calls[at]);
		bool is_recursive = false;
		for (uint32_t below = 0; below <= at; below++)
			is_recursive |= chain[below] == caller;
		if (is_recursive)
			continue;
		add_caller(&chain[at]->function, (struct caller){ { caller->function.place.function,
		                                                    calls[at].file, calls[at].line },
		                                                  true,
		                                                  cycles });
		caller->function.inlined_cycles += cycles;
	}
}

static void add_flow(struct u64_map *by_name, const struct profiler *profiler, const struct catalog *catalog,
                     const struct priced_flow *flow)
{
	struct source_place place = flow->cost.place;
	place.function = place.function ?: catalog->lines.items[flow->line].via;
	struct entry *entry = entry_at(by_name, &place);
	uint32_t site = flow->flow->site;
	add_own(entry, flow, catalog->sites.items[site].direction);
	const struct inlining *origin =
		site < profiler->origins.count ? &profiler->origins.items[site] : NULL;
	if (origin && origin->calls)
		add_inliners(by_name, entry, profiler->inlined_calls.items + origin->first_call,
		             origin->calls, flow->cost.cycles);
}

static bool is_outermost_of_function(const struct loop_findings *loops, const struct loop_finding *loop)
{
	for (const struct loop_finding *above = loop; (above = loop_parent(loops, above));)
		if (above->about.place.function == loop->about.place.function)
			return false;
	return true;
}

/** A call names its file without folders. That is one of the run's files, if just one has that name. */
static struct source_place place_of_call(const struct call *call, const file_findings *files)
{
	struct source_place place = call->place;
	vec_each(file, files)
		if (call->place.file && strcmp(file->short_name, call->place.file) == 0)
			place.file = file->name;
	return place;
}

/** Callers get rows too, so that one can go up to main. Returns whether there is a new one. */
static bool add_call(struct u64_map *by_name, const struct call *call, const file_findings *files)
{
	struct entry *callee = u64_map_get(by_name, (uintptr_t)call->callee);
	if (!callee)
		return false;
	struct source_place place = place_of_call(call, files);
	// Of several with that name, one that is static must be in the caller's file.
	for (struct entry *each = callee; each; each = each->same_name)
		if (each->function.place.file == place.file || !callee->same_name)
			add_caller(&each->function, (struct caller){ .place = place });
	return !u64_map_get(by_name, (uintptr_t)place.function) && entry_at(by_name, &place);
}

static int compare_cycles(double a, double b)
{
	return (a < b) - (a > b);
}

static int compare_places(const struct source_place *a, const struct source_place *b)
{
	return strcmp(a->function, b->function) ?: strcmp(a->file ?: "", b->file ?: "") ?: (a->line > b->line) - (a->line < b->line);
}

static int by_object_cost(const void *left, const void *right)
{
	const struct object_share *a = left, *b = right;
	return compare_cycles(a->cycles, b->cycles) ?: (a->object > b->object) - (a->object < b->object);
}

static int by_caller_cost(const void *left, const void *right)
{
	const struct caller *a = left, *b = right;
	return compare_cycles(a->cycles, b->cycles) ?: compare_places(&a->place, &b->place) ?: b->is_inlined - a->is_inlined;
}

static int by_function_cost(const void *left, const void *right)
{
	const struct function_finding *a = left, *b = right;
	return compare_cycles(a->cycles, b->cycles) ?: compare_cycles(a->inlined_cycles, b->inlined_cycles) ?: compare_cycles(a->loop_share, b->loop_share) ?: compare_places(&a->place, &b->place);
}

/** Frees the entry. */
static struct function_finding finished(struct entry *entry)
{
	struct function_finding function = entry->function;
	double most = -1;
	u64_map_each(slot, &entry->line_cycles) {
		double cycles = *(double *)slot->value;
		if (cycles > most || (cycles == most && slot->key < function.place.line)) {
			most = cycles;
			function.place.line = slot->key;
		}
	}
	vec_sort(&function.objects, by_object_cost);
	vec_sort(&function.callers, by_caller_cost);
	u64_map_free(&entry->line_cycles, free);
	free(entry);
	return function;
}

void find_functions(const struct profiler *profiler, const struct catalog *catalog, const priced_flows *flows,
                    struct findings *findings)
{
	enum { MOST_LEVELS = 32 };
	struct profile *profile = &findings->profile;
	struct u64_map by_name = { 0 };
	vec_each(flow, flows)
		add_flow(&by_name, profiler, catalog, flow);
	if (findings->loops)
		vec_each(loop, &findings->loops->loops)
			entry_at(&by_name, &loop->about.place);
	for (int level = 0, has_grown = true; has_grown && level < MOST_LEVELS; level++) {
		has_grown = false;
		vec_each(call, &profiler->calls)
			has_grown |= add_call(&by_name, call, &profile->files);
	}
	u64_map_each(slot, &by_name)
		for (struct entry *entry = slot->value, *next; entry; entry = next) {
			next = entry->same_name;
			vec_push(&profile->functions, finished(entry));
		}
	u64_map_free(&by_name, NULL);
	vec_sort(&profile->functions, by_function_cost);
}

void find_loop_shares(struct findings *findings)
{
	if (!findings->loops)
		return;
	vec_each(loop, &findings->loops->loops) {
		const struct source_place *place = &loop->about.place;
		if (!is_outermost_of_function(findings->loops, loop))
			continue;
		vec_each(function, &findings->profile.functions)
			if (function->place.function == place->function &&
			    function->place.file == place->file)
				function->loop_share = fmin(1, function->loop_share + loop->time_share);
	}
	vec_sort(&findings->profile.functions, by_function_cost);
}

// Gathers the records. The inlined copies of a source loop, and its runs, are one loop to the user.
#include "analysis/verdicts/loops.h"

#include <math.h>

#include "analysis/verdicts/nest_doubts.h"
#include "analysis/verdicts/order.h"
#include "analysis/verdicts/preconditions.h"
#include "analysis/verdicts/recursion.h"
#include "analysis/verdicts/verdict.h"
#include "core/u64_map.h"
#include "events/loop_run.h"
#include "events/unit_build.h"
#include "source/moved_sources.h"

enum { MAX_LOOPS = 1 << 20 };

#define MOST_COUNTED (UINT64_C(1) << 62)

struct charge {
	uint32_t loop;              // an index
	struct other_parent parent; // by the latest run's id
};

struct gatherer {
	struct loop_findings findings; // first

	VEC(struct charge) charges;
	struct u64_map by_place; // to a uint32_t index
	uint64_t run_cost;       // of all the runs
	struct coverage coverage;
};

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = { "parallel", "reduction", "dependent", "unknown" };
	return names[verdict];
}

static void keep_place(struct catalog *catalog, struct source_place *place)
{
	place->function = catalog_string(catalog, place->function);
	place->file = catalog_string(catalog, place->file);
}

static uint64_t sum(uint64_t a, uint64_t b)
{
	return ph_min(a + b, MOST_COUNTED);
}

static void add_counts(struct loop_record *total, const struct loop_record *part)
{
	total->entries = sum(total->entries, part->entries);
	total->iterations = sum(total->iterations, part->iterations);
	total->longest = ph_max(total->longest, part->longest);
	total->cost = sum(total->cost, part->cost);
	total->cost_squares += part->cost_squares;
	total->mean_squares += part->mean_squares;
	total->cost_trend += part->cost_trend;
	total->bytes_read = sum(total->bytes_read, part->bytes_read);
	total->bytes_written = sum(total->bytes_written, part->bytes_written);
	total->doubts |= part->doubts;

	total->exit_line = total->early_exits ? total->exit_line : part->exit_line ?: total->exit_line;
	total->early_exits = sum(total->early_exits, part->early_exits);
	total->has_unsure_count |= part->has_unsure_count;
	total->is_unoptimised |= part->is_unoptimised;
	total->rewritten |= part->rewritten;
	total->unstored_lines |= part->unstored_lines;
}

static uint32_t index_for(struct gatherer *gatherer, const struct loop_record *record)
{
	uint64_t key = u64_mix(u64_mix((uintptr_t)record->place.file) ^ (uintptr_t)record->directory) ^
	               ((uint64_t)record->place.line << 32 | record->column);
	const uint32_t *known = u64_map_get(&gatherer->by_place, key);
	if (known) {
		add_counts(&gatherer->findings.loops.items[*known].about, record);
		return *known;
	}
	uint32_t index = gatherer->findings.loops.count;
	struct loop_record *about =
		&vec_push(&gatherer->findings.loops, (struct loop_finding){ .about = *record })->about;
	about->id = index;
	about->other_parent_count = 0;
	about->parent =
		record->parent == NO_LOOP ? NO_LOOP : gatherer->findings.indices.items[record->parent];
	u64_map_put(&gatherer->by_place, key, ph_memdup(&index, sizeof(index)));
	return index;
}

static void keep_paths(struct catalog *catalog, struct loop_record *record)
{
	char *path = moved_source(record->path);
	char *directory = path ? moved_folder(record->directory, record->path, path) : NULL;
	record->path = catalog_string(catalog, path ?: record->path);
	record->directory = catalog_string(catalog, directory ?: record->directory);
	free(path);
	free(directory);
}

// Once a run's loops are all known, since another parent may come after its child.
static void charge_parents(struct gatherer *gatherer)
{
	const struct loop_findings *findings = &gatherer->findings;
	vec_each(charge, &gatherer->charges)
		if (charge->parent.id == NO_LOOP || charge->parent.id < findings->indices.count)
			loop_record_charge(&findings->loops.items[charge->loop].about,
			                   charge->parent.id == NO_LOOP
			                           ? NO_LOOP
			                           : findings->indices.items[charge->parent.id],
			                   charge->parent.cost);
	gatherer->charges.count = 0;
}

static void add_true_loop(struct gatherer *gatherer, const struct loop_record *record)
{
	uint32_t index = *vec_push(&gatherer->findings.indices, index_for(gatherer, record));
	uint64_t rest = record->cost;
	for (uint32_t at = 0; at < record->other_parent_count; at++) {
		vec_push(&gatherer->charges, (struct charge){ index, record->other_parents[at] });
		rest -= ph_min(rest, record->other_parents[at].cost);
	}
	vec_push(&gatherer->charges, (struct charge){ index, { record->parent, rest } });
}

static bool add_loop(struct gatherer *gatherer, struct catalog *catalog, struct byte_reader *in)
{
	struct loop_record record;
	if (!loop_record_decode(in, &record) ||
	    (record.id && record.id != gatherer->findings.indices.count && record.column != WHOLE_FUNCTION) ||
	    (record.parent != NO_LOOP &&
	     record.parent >= ph_min(record.id, gatherer->findings.indices.count)) ||
	    gatherer->findings.loops.count == MAX_LOOPS)
		return false;
	if (!record.id) {
		charge_parents(gatherer);
		gatherer->findings.indices.count = 0;
		recursions_begin_run(&gatherer->findings);
		gatherer->run_cost = sum(gatherer->run_cost, record.run_cost);
	}
	keep_place(catalog, &record.place);
	record.via = catalog_string(catalog, record.via);
	keep_paths(catalog, &record);
	record.unit = catalog_string(catalog, record.unit);
	if (record.column == WHOLE_FUNCTION)
		recursions_add(&gatherer->findings, &record);
	else
		add_true_loop(gatherer, &record);
	return true;
}

static struct loop_finding *loop_with_id(struct gatherer *gatherer, uint32_t id)
{
	return id < gatherer->findings.indices.count
	               ? &gatherer->findings.loops.items[gatherer->findings.indices.items[id]]
	               : NULL;
}

static bool add_carried(struct gatherer *gatherer, struct catalog *catalog, struct byte_reader *in)
{
	struct carried_record carried;
	struct loop_finding *loop =
		carried_record_decode(in, &carried) ? loop_with_id(gatherer, carried.loop) : NULL;
	if (!loop)
		return false;
	carried.loop = loop->about.id;
	carried.object = catalog_string(catalog, carried.object);
	carried.member = catalog_string(catalog, carried.member);
	keep_place(catalog, &carried.declared);
	keep_place(catalog, &carried.source);
	keep_place(catalog, &carried.sink);
	vec_push(&loop->dependences, carried);
	return true;
}

static bool add_hidden(struct gatherer *gatherer, struct catalog *catalog, struct byte_reader *in)
{
	static const char *const names[HIDDEN_KINDS] = { [HIDDEN_ERRNO] = "errno" };
	struct hidden_record hidden;
	struct loop_finding *loop =
		hidden_record_decode(in, &hidden) ? loop_with_id(gatherer, hidden.loop) : NULL;
	if (!loop)
		return false;
	hidden.name = catalog_string(catalog, names[hidden.kind] ?: hidden.name);
	keep_place(catalog, &hidden.declared);
	keep_place(catalog, &hidden.place);
	vec_push(&loop->hidden, hidden);
	return true;
}

static bool add_function(struct gatherer *gatherer, struct catalog *catalog, struct byte_reader *in)
{
	struct function_record record;
	bool is_valid = function_record_decode(in, &record);
	if (is_valid)
		coverage_add_function(&gatherer->coverage, catalog, &record);
	vec_free(&record.sites);
	return is_valid;
}

static bool add_coverage(struct gatherer *gatherer, struct catalog *catalog, struct byte_reader *in)
{
	struct coverage_record record;
	bool is_valid = coverage_record_decode(in, &record);
	if (is_valid) {
		coverage_add(&gatherer->coverage, catalog, &record);
		edit_setting_add_file(&gatherer->findings.setting, catalog, record.path);
	}
	coverage_record_free(&record);
	return is_valid;
}

/** A trace of version 1 has less to say of each. */
static void complete_written(const struct loop_source *source, struct written *written)
{
	written->variable = written->name;
	written->is_declared = written->form != WRITTEN_INDIRECT;
	written->alias = source->may_alias && written->is_reachable ? "what else it uses" : NULL;
	written->alias_lines = written->alias ? UINT64_MAX : 0;
	written->ends_whole =
		written->role == ROLE_PRIVATE || (written->role == ROLE_REUSED && !written->is_conditional);
}

static void keep_source(struct catalog *catalog, struct loop_source *source)
{
	source->unread = catalog_string(catalog, source->unread);
	source->obstacle = catalog_string(catalog, source->obstacle);
	source->stack_test = catalog_string(catalog, source->stack_test);
	source->open_macro = catalog_string(catalog, source->open_macro);
	const char **strings[SHAPE_STRINGS];
	for (size_t count = loop_shape_strings(&source->shape, strings); count--;)
		*strings[count] = catalog_string(catalog, *strings[count]);
	vec_each(written, &source->written) {
		written->name = catalog_string(catalog, written->name ?: "");
		written->write_lines |= loop_line_bit(written->write_line);
		written->step = catalog_string(catalog, written->step);
		written->element = catalog_string(catalog, written->element);
		if (!source->has_sites)
			complete_written(source, written);
		written->variable = catalog_string(catalog, written->variable ?: written->name);
		written->apart_if = catalog_string(catalog, written->apart_if);
		written->alias = catalog_string(catalog, written->alias);
	}
	vec_each(length, &source->lengths)
		length->text = catalog_string(catalog, length->text);
	vec_each(site, &source->sites) {
		site->file = catalog_string(catalog, site->file);
		site->prevented_by = catalog_string(catalog, site->prevented_by);
		site->fits_if = catalog_string(catalog, site->fits_if);
		site->through = catalog_string(catalog, site->through);
		site->callee = catalog_string(catalog, site->callee);
	}
}

static void free_source(const struct loop_source *source)
{
	if (source) {
		loop_source_free((struct loop_source *)source);
		free((void *)source->edit.bytes);
	}
	free((void *)source);
}

static bool add_source(struct gatherer *gatherer, struct catalog *catalog, struct byte_reader *in)
{
	struct loop_source *source = ph_new(struct loop_source);
	struct loop_finding *loop =
		loop_source_decode(in, source)
			? loop_with_id(gatherer, source->loop)
	                          ?: recursion_loop_with_id(&gatherer->findings, source->loop)
			: NULL;
	source->edit.bytes = source->edit.size ? ph_memdup(source->edit.bytes, source->edit.size) : NULL;
	if (!loop) {
		free_source(source);
		return false;
	}
	keep_source(catalog, source);
	source->loop = loop->about.id;
	if (loop->source && loop->source->digest && source->digest &&
	    loop->source->digest != source->digest) {
		source->unread = "its file changed between the runs";
		source->is_tentative = false;
	} else if (loop->source && (source->unread || loop->source->digest)) {
		free_source(source);
		return true;
	}
	free_source(loop->source);
	loop->source = source;
	return true;
}

// Of several runs, the first counts.
static bool add_machine(struct gatherer *gatherer, struct byte_reader *in)
{
	struct machine machine;
	bool is_valid = machine_decode(in, &machine);
	if (is_valid && !gatherer->findings.plan.measured.cores)
		gatherer->findings.plan.measured = machine;
	return is_valid;
}

static bool add_traits(struct edit_setting *setting, struct byte_reader *in)
{
	uint32_t traits;
	if (!program_traits_decode(in, &traits))
		return false;
	setting->traits |= traits;
	setting->runs_with_traits++;
	return true;
}

static bool add_build(struct edit_setting *setting, struct catalog *catalog, struct byte_reader *in)
{
	struct unit_build build;
	bool is_valid = unit_build_decode(in, &build);
	if (is_valid)
		edit_setting_add_build(setting, catalog, &build);
	unit_build_free(&build);
	return is_valid;
}

static bool add_reordering(struct gatherer *gatherer, struct catalog *catalog, struct byte_reader *in)
{
	struct loop_finding *loop = loop_with_id(gatherer, get_u32(in));
	if (loop && !loop->reordering)
		loop->reordering = reordering_decode(in, catalog);
	return loop && !in->bad;
}

bool loops_add(struct loop_findings **loops, struct catalog *catalog, const struct event_packet *packet)
{
	struct gatherer *gatherer =
		(struct gatherer *)(*loops = *loops ?: &ph_new(struct gatherer)->findings);
	struct byte_reader in = packet_reader(packet);
	switch (get_number(&in)) {
	case LOOP_PACKET_LOOP:
		return add_loop(gatherer, catalog, &in);
	case LOOP_PACKET_CARRIED:
		return add_carried(gatherer, catalog, &in);
	case LOOP_PACKET_SOURCE:
		return add_source(gatherer, catalog, &in);
	case LOOP_PACKET_NEST:
		return add_reordering(gatherer, catalog, &in);
	case LOOP_PACKET_HEADERS:
		gatherer->findings.runs++;
		return true;
	case LOOP_PACKET_RECURSION:
		return recursions_add_run(&gatherer->findings, &in);
	case LOOP_PACKET_HIDDEN:
		return add_hidden(gatherer, catalog, &in);
	case LOOP_PACKET_FUNCTION:
		return add_function(gatherer, catalog, &in);
	case LOOP_PACKET_COVERAGE:
		return add_coverage(gatherer, catalog, &in);
	case LOOP_PACKET_BUILD:
		return add_build(&gatherer->findings.setting, catalog, &in);
	case LOOP_PACKET_TRAITS:
		return add_traits(&gatherer->findings.setting, &in);
	case LOOP_PACKET_MACHINE:
		return add_machine(gatherer, &in);
	default:
		return !in.bad;
	}
}

static void find_shares(struct loop_finding *loop, uint64_t run_cost)
{
	struct loop_record *about = &loop->about;
	double mean = about->iterations ? (double)about->cost / (double)about->iterations : 0;
	loop->run_cycles = about->run_cost = run_cost;
	loop->time_share = loop_instruction_share(loop);
	// Differences between entries are no imbalance.
	double count = (double)about->iterations,
	       even = count ? fmax(about->mean_squares / count, mean * mean) : 0;
	if (mean > 0)
		loop->cost_spread =
			fmin(sqrt(fmax(0, about->cost_squares / count - even)) / sqrt(even), sqrt(count));
}

void loops_finish(struct loop_findings *loops, bool is_complete, bool reassociates)
{
	if (!loops)
		return;
	charge_parents((struct gatherer *)loops);
	loops->setting.reassociates = reassociates;
	loops->setting.has_traits = loops->setting.runs_with_traits >= ph_max(loops->runs, 1);
	vec_each(loop, &loops->loops) {
		const struct loop_finding *parent = loop_parent(loops, loop);
		loop->depth = parent ? parent->depth + 1 : 0;
		loop->about.doubts |= is_complete ? 0 : DOUBT_LOST_ACCESSES;
		find_shares(loop, ((struct gatherer *)loops)->run_cost);
		loop->edits.setting = &loops->setting;
		loop_judge(loop, loops,
		           loops->setting.runs_with_traits ? &((struct gatherer *)loops)->coverage : NULL);
		loop->is_in_parallel_loop =
			parent && (loop_edit(parent)->is_possible || parent->is_in_parallel_loop);
		loop->is_outermost_safe = loop_edit(loop)->is_possible && !loop->is_in_parallel_loop;
		if (parent)
			loop_try_collapse(&loops->loops.items[loop->about.parent], loop);
	}
	vec_each(recursion, &loops->recursions) {
		(*recursion)->loop.about.doubts |= is_complete ? 0 : DOUBT_LOST_ACCESSES;
		find_shares(&(*recursion)->loop, ((struct gatherer *)loops)->run_cost);
		recursion_judge(*recursion, loops, &((struct gatherer *)loops)->coverage);
	}
}

void loops_destroy(struct loop_findings *loops)
{
	struct gatherer *gatherer = (struct gatherer *)loops;
	if (!loops)
		return;
	vec_each(loop, &loops->loops) {
		free_source(loop->source);
		free(loop->reason);
		loop_edits_free(loop);
		ordering_destroy(loop->ordering);
		reordering_destroy(loop->reordering);
		vec_free(&loop->dependences);
		free(loop->assumption);
		vec_free(&loop->conditions);
		vec_free(&loop->hidden);
		vec_free(&loop->storage);
		vec_free(&loop->variables);
	}
	vec_free(&loops->loops);
	vec_each(recursion, &loops->recursions) {
		free_source((*recursion)->loop.source);
		recursion_free(*recursion);
	}
	vec_free(&loops->recursions);
	vec_free(&loops->setting.fortran_sources);
	vec_free(&gatherer->findings.indices);
	vec_free(&gatherer->charges);
	u64_map_free(&gatherer->by_place, free);
	coverage_free(&gatherer->coverage);
	free(gatherer);
}

// Turns what was seen in memory, and what the code shows of the registers, into the packets of events/loop.h.
#include <libgen.h>

#include "source/moved_sources.h"
#include "tracer/loops/build_packets.h"
#include "tracer/loops/sampler.h"
#include "tracer/program/traits.h"

enum { MAX_HEADER_FOLDERS = 256 };

struct sender {
	struct survey *survey;
	VEC(char *) folders;
	bool warned_of_newer_text;
};

static void send_carried(struct survey *survey, struct carried_record carried,
                         const struct storage_name *name)
{
	const char *member = member_text(name->member);
	char *through = member && *member == '.' && name->is_pointer ? ph_format("->%s", member + 1) : NULL;
	carried.object = storage_name_text(name);
	carried.member = through ?: member;
	carried.declared = name->declared;
	carried.flags |= name->is_thread_local ? CARRIED_THREAD_LOCAL : 0;
	carried_record_encode(&survey->packet, &carried);
	survey_send(survey);
	free(through);
}

static struct source_place place_of(const struct loop_step *step)
{
	return code_point_resolve(code_point_at(step->map->image, loop_step_code(step)->insn.address))->place;
}

static void send_register(struct sender *sender, const struct machine_loop *loop,
                          const struct carried_value *value)
{
	const struct loop_map *map = loop->source->map;
	const struct loop_step *source = &map->steps[value->source_step],
			       *sink = &map->steps[value->sink_step];
	struct named_part part = machine_loop_name_value(loop, value);
	const char *name = part.variable ? part.variable->name : NULL;
	if (value->is_guess && !name)
		return; // left over from the iteration before
	bool goes_by_store = !name && !value->is_promoted && value->store_step != NO_INDEX;
	const struct loop_step *maker = goes_by_store ? &map->steps[value->store_step] : source;
	bool has_run = value->reduction || (source->has_run && sink->has_run);
	bool is_unsure = value->place == PLACE_X87 || value->place == PLACE_FLAGS;
	struct carried_record carried = {
		.loop = loop->source->record.id,
		.kind = value->kind,
		.source = place_of(maker),
		.sink = place_of(sink),
		.distance = value->copies,
		.reduction = value->reduction,
		.flags =
			value->flags | (is_unsure ? CARRIED_DOUBTFUL : 0) | (has_run ? 0 : CARRIED_NEVER_RAN),
	};
	// Unrolling can spare the copies that would pass an element on from register to register.
	if (goes_by_store && value->stored_stages)
		carried.distance = ph_max(1, value->copies * loop->copies / value->stored_stages);
	uint32_t store = goes_by_store ? value->store_step : value->sunk_store_step;
	struct storage_name is = name                ? storage_name_of(part)
	                         : store != NO_INDEX ? loop_step_name_store(&map->steps[store])
	                                             : (struct storage_name){ 0 };
	send_carried(sender->survey, carried, &is);
}

static void note_hoisted_load(struct survey *survey, const struct source_loop *loop,
                              const struct loop_step *load)
{
	if (load->touched && load->touched->is_thread_local)
		survey_note_hidden(survey, loop,
		                   &(struct hidden_record){ .kind = HIDDEN_THREAD_LOCAL,
		                                            .name = storage_name_text(load->touched),
		                                            .declared = load->touched->declared,
		                                            .place = place_of(load),
		                                            .directions = DIRECTION_READ });
}

static void settle_machine_loop(struct survey *survey, struct machine_loop *loop)
{
	struct loop_record *record = &loop->source->record;
	struct loop_map *map = loop->source->map;
	record->doubts |= loop->doubts | (machine_loop_hides_copies(map, loop) ? DOUBT_MERGED_STORES : 0);
	record->unstored_lines |= ~machine_loop_stored_lines(map, loop);
	record->rewritten |= loop->copies > 1;
	vec_each(load, &loop->hoisted_loads)
		note_hoisted_load(survey, loop->source, *load);
	if (loop->escapes)
		loop->escapes->record.doubts |= DOUBT_REORDERED;
	if (loop->data_exit && !record->early_exits) {
		record->doubts |= DOUBT_UNTAKEN_EXIT;
		record->exit_line = place_of(loop->data_exit).line;
	}
}

static void add_vanished(struct survey *survey, struct source_loop *loop)
{
	if (!loop)
		return;
	add_vanished(survey, loop->parent);
	if (loop->machine_count || !loop->is_users || !loop->text || loop->text->is_macro ||
	    !loop->record.place.file || (loop->map->image->program->function && !loop->in_function))
		return;
	const struct source_loop *parent = loop->parent;
	while (parent && parent->record.id == NO_LOOP)
		parent = parent->parent;
	loop->record.doubts |= DOUBT_NO_MACHINE_LOOP;
	survey_add_loop(survey, loop, parent);
}

static void settle_map(struct survey *survey, struct loop_map *map)
{
	for (const struct loop_step *step = map->steps; step < map->steps + map->routine.steps.count;
	     step++) {
		if (step->has_run && step->is_moved_store)
			step->peeled_from->record.doubts |= DOUBT_MOVED_STORE;
		// A line that an instruction merely inherits says little, but one that works on memory is its
		// own.
		if (step->has_run && step->position &&
		    (step->is_shadowed || step->callee ||
		     (step->call_mark && step->call_mark->calls_itself)) &&
		    !step->in_control)
			add_vanished(survey, step->source);
	}
	for (struct machine_loop *loop = map->machines; loop < map->machines + map->routine.loops.count;
	     loop++)
		if (loop->has_run)
			settle_machine_loop(survey, loop);
	loop_map_judge_counts(map);
}

static void add_folder(void *context, const char *path)
{
	struct sender *sender = context;
	char *copy = moved_source(path) ?: ph_strdup(path), *folder = ph_strdup(dirname(copy));
	bool is_new = sender->folders.count < MAX_HEADER_FOLDERS;
	vec_each(known, &sender->folders)
		is_new &= strcmp(*known, folder) != 0;
	if (is_new)
		vec_push(&sender->folders, folder);
	else
		free(folder);
	free(copy);
}

static void send_folders(struct sender *sender)
{
	struct u64_map units = { 0 };
	vec_each(loop, &sender->survey->loops) {
		if (!u64_map_get(&units, (uintptr_t)(*loop)->record.unit))
			function_each_source((*loop)->map->function, add_folder, sender);
		u64_map_put(&units, (uintptr_t)(*loop)->record.unit, *loop);
	}
	append_number(&sender->survey->packet, LOOP_PACKET_HEADERS);
	vec_each(folder, &sender->folders) {
		append_string(&sender->survey->packet, *folder);
		free(*folder);
	}
	survey_send(sender->survey);
	u64_map_free(&units, NULL);
	vec_free(&sender->folders);
}

static bool loop_has_run(const struct source_loop *loop)
{
	for (size_t at = 0; at < loop->map->routine.loops.count; at++)
		if (loop->map->machines[at].source == loop && loop->map->machines[at].has_run)
			return true;
	return false;
}

static uint32_t what_is_absent(const struct source_loop *loop)
{
	const struct loop_map *map = loop->map;
	uint32_t absent = DOUBT_NO_LOADS | DOUBT_NO_CALLS;
	for (const struct machine_loop *machine = map->machines;
	     machine < map->machines + map->routine.loops.count; machine++)
		if (machine->source == loop && machine->has_run)
			absent &= machine_loop_absences(map, machine);
	return absent;
}

/** With the paths that hold now, so that a saved trace needs no -source-dir of its own. */
static void send_record(struct sender *sender, struct loop_record record)
{
	char *path = moved_source(record.path);
	char *directory = path ? moved_folder(record.directory, record.path, path) : NULL;
	record.path = path ?: record.path;
	record.directory = directory ?: record.directory;
	loop_record_encode(&sender->survey->packet, &record);
	survey_send(sender->survey);
	free(path);
	free(directory);
}

static void send_loop(struct sender *sender, const struct source_loop *loop)
{
	struct loop_record record = loop->record;
	record.doubts |=
		!(record.doubts & DOUBT_LOST_ACCESSES) && !loop_has_run(loop) ? DOUBT_NO_MACHINE_LOOP : 0;
	record.doubts |= loop_has_run(loop) ? what_is_absent(loop) : 0;
	record.has_unsure_count |=
		!!(record.doubts & (DOUBT_NO_MACHINE_LOOP | DOUBT_REORDERED | DOUBT_LOST_ACCESSES));
	for (const struct source_loop *outer = loop->parent; outer; outer = outer->parent)
		record.has_unsure_count |= outer->record.has_unsure_count;
	record.is_unoptimised = loop->map->is_unoptimised;
	record.cost /= COST_UNITS_IN_CYCLE;
	for (uint32_t at = 0; at < record.other_parent_count; at++)
		record.other_parents[at].cost /= COST_UNITS_IN_CYCLE;
	record.run_cost = sender->survey->cost / COST_UNITS_IN_CYCLE;
	record.cost_squares /= COST_UNITS_IN_CYCLE * COST_UNITS_IN_CYCLE;
	record.mean_squares /= COST_UNITS_IN_CYCLE * COST_UNITS_IN_CYCLE;
	record.cost_trend /= COST_UNITS_IN_CYCLE;
	send_record(sender, record);
	if (loop->has_newer_text && !sender->warned_of_newer_text)
		emit_warning(
			sender->survey->emitter, false,
			"%s in -source-dir is newer than the program, and is taken to be what was compiled",
			record.place.file ?: "a file");
	sender->warned_of_newer_text |= loop->has_newer_text;
	const struct loop_map *map = loop->map;
	for (const struct machine_loop *machine = map->machines;
	     machine < map->machines + map->routine.loops.count; machine++)
		if (machine->source == loop && machine->has_run)
			vec_each(value, &machine->carried)
				send_register(sender, machine, value);
}

static bool is_in_callee(const struct loop_site *site, const struct source_loop *loop)
{
	return site->map != loop->map || site->inline_depth != loop->inline_depth;
}

static bool folds_for(const struct loop_site *site, const struct source_loop *loop)
{
	return !site->folds_in || site->folds_in->source == loop;
}

static void send_edge(struct sender *sender, const struct edge *edge)
{
	const struct survey *survey = sender->survey;
	const struct loop_site *source = &survey->sites.items[edge->source],
			       *sink = &survey->sites.items[edge->sink];
	enum reduction reduction = survey->traits[edge->sink] & ~SITE_HAS_COPY;
	bool is_folded = reduction == (survey->traits[edge->source] & ~SITE_HAS_COPY) &&
	                 folds_for(source, edge->loop) && folds_for(sink, edge->loop) &&
	                 !survey_is_mixed(survey, edge->loop, &edge->holder);
	const struct loop_site *writer = edge->kind == DEPENDENCE_ANTI ? sink : source;
	struct storage_name name = holder_name(&edge->holder) || !writer->store
	                                   ? edge->holder.is
	                                   : loop_step_name_operand(writer->store);
	bool is_inside = is_in_callee(sink, edge->loop) ||
	                 (edge->source != UNKNOWN_SITE && is_in_callee(source, edge->loop));
	send_carried(
		sender->survey,
		(struct carried_record){
			.loop = edge->loop->record.id,
			.kind = edge->kind,
			.medium = edge->holder.medium,
			.source = source->place,
			.sink = sink->place,
			.distance = edge->loop->has_unsure_distances ? 0 : edge->distance,
			.reduction = is_folded ? reduction : REDUCTION_NONE,
			.flags = edge->flags | (is_inside ? CARRIED_IN_CALLEE : 0) |
	                         (writer->counts && writer->counts->source == edge->loop ? CARRIED_STEP : 0),
		},
		&name);
}

static int by_entry(const void *left, const void *right)
{
	uint64_t a = (*(struct loop_map *const *)left)->function->entry,
		 b = (*(struct loop_map *const *)right)->function->entry;
	return (a > b) - (a < b);
}

/** In a fixed order, since loops without code get their numbers by it. */
static void list_maps(const struct image *image, loop_maps *ret)
{
	loop_maps maps = { 0 };
	u64_map_each(slot, &image->loop_maps)
		vec_push(&maps, slot->value);
	vec_sort(&maps, by_entry);
	vec_each(map, &maps)
		vec_push(ret, *map);
	vec_free(&maps);
}

static void send_hidden(struct survey *survey, struct hidden_use use)
{
	use.record.loop = use.loop->record.id;
	if (use.record.loop == NO_LOOP)
		return;
	hidden_record_encode(&survey->packet, &use.record);
	survey_send(survey);
}

void survey_emit(struct survey *survey, struct program *program)
{
	struct sender sender = { .survey = survey };
	loop_maps maps = { 0 };
	if (survey->sampler)
		sampler_flush(survey->sampler);
	vec_each(image, &program->images)
		list_maps(*image, &maps);
	vec_each(map, &maps)
		settle_map(survey, *map);
	survey_number_recursions(survey);
	send_folders(&sender);
	vec_each(loop, &survey->loops)
		send_loop(&sender, *loop);
	survey_send_recursions(survey);
	survey_emit_builds(survey);
	vec_each(edge, &survey->edges)
		send_edge(&sender, *edge);
	vec_each(use, &survey->hidden)
		send_hidden(survey, **use);
	survey_send_coverage(survey, &maps);
	program_traits_encode(&survey->packet, program_traits(program));
	survey_send(survey);
	vec_free(&maps);
}

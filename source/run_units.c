#include "source/run_units.h"

#include <unistd.h>

#include "dwarf/info/source_file.h"
#include "source/moved_sources.h"
#include "source/text_file.h"

static const char *kept(struct run_units *run, const char *text)
{
	return arena_take_text(&run->arena, ph_strdup(text));
}

static const char *where_now(struct run_units *run, const char *path)
{
	return arena_take_text(&run->arena, moved_source(path) ?: ph_strdup(path));
}

static const char *folder_now(struct run_units *run, const char *folder, const char *path, const char *moved)
{
	return path && strcmp(path, moved) != 0
	               ? arena_take_text(&run->arena, moved_folder(folder, path, moved))
	               : kept(run, folder);
}

void run_units_add_loop(struct run_units *run, const struct loop_record *loop)
{
	if (loop->id != run->loops.count)
		return;
	const char *path = where_now(run, loop->path);
	vec_push(&run->loops,
	         (struct run_loop){ .path = path,
	                            .unit = kept(run, loop->unit),
	                            .directory = folder_now(run, loop->directory ?: ".", loop->path, path),
	                            .line = loop->place.line,
	                            .column = loop->column,
	                            .last_line = loop->last_line,
	                            .cost = loop->cost,
	                            .run_cost = loop->run_cost,
	                            .longest = loop->longest,
	                            .is_fortran = loop->is_fortran,
	                            .is_held = loop->early_exits || loop->longest < 2 });
}

void run_units_add_carried(struct run_units *run, struct byte_reader *in)
{
	enum {
		UNSURE = CARRIED_ACROSS_PARTS | CARRIED_STEP | CARRIED_DOUBTFUL | CARRIED_RELOADED |
		         CARRIED_NEVER_RAN
	};
	struct carried_record carried;
	if (carried_record_decode(in, &carried) && carried.loop < run->loops.count)
		run->loops.items[carried.loop].is_held |=
			carried.kind == DEPENDENCE_FLOW && !carried.reduction && !(carried.flags & UNSURE);
}

void run_units_add_headers(struct run_units *run, struct byte_reader *in)
{
	while (in->at < in->end) {
		const char *folder = get_string(in);
		if (folder)
			vec_push(&run->headers, kept(run, folder));
	}
}

static struct event_packet kept_packet(struct run_units *run, const struct event_packet *packet)
{
	return (struct event_packet){ packet->topic, packet->size,
		                      arena_copy(&run->arena, packet->bytes, packet->size) };
}

static void follow_moves(struct run_units *run, struct unit_build *build)
{
	const char *path = where_now(run, build->path);
	build->directory = folder_now(run, build->directory, build->path, path);
	build->path = path;
	vec_each(file, &build->files) {
		path = where_now(run, file->path);
		build->has_moved |= strcmp(path, file->path) != 0;
		file->path = path;
	}
}

void run_units_add_build(struct run_units *run, const struct event_packet *packet)
{
	struct event_packet copy = kept_packet(run, packet);
	struct byte_reader in = packet_reader(&copy);
	struct run_unit unit = { 0 };
	get_number(&in);
	run->has_builds = true;
	if (!unit_build_decode(&in, &unit.build)) {
		unit_build_free(&unit.build);
		return;
	}
	follow_moves(run, &unit.build);
	vec_push(&run->units, unit);
}

void run_units_add_saved(struct run_units *run, const struct event_packet *packet)
{
	struct byte_reader in = packet_reader(packet);
	struct loop_source source;
	get_number(&in);
	if (loop_source_decode(&in, &source) && source.loop < run->loops.count) {
		run->loops.items[source.loop].saved = kept_packet(run, packet);
		run->loops.items[source.loop].digest = source.digest;
	}
	loop_source_free(&source);
}

/** For a trace that says no more of a build than the loop's own record does. */
static struct unit_build *build_of(struct run_units *run, const struct run_loop *loop)
{
	const char *path =
		loop->unit ? where_now(run,
	                               arena_take_text(&run->arena, path_within(loop->directory, loop->unit)))
			   : NULL;
	if (!path || access(path, R_OK) != 0) // it is gone, or link-time optimisation made the unit
		path = loop->path;
	vec_each(unit, &run->units)
		if (strcmp(unit->build.path, path) == 0)
			return &unit->build;
	struct unit_build build = { .path = path,
		                    .directory = loop->directory,
		                    .is_fortran = loop->is_fortran };
	return &vec_push(&run->units, (struct run_unit){ .build = build })->build;
}

static void make_builds(struct run_units *run)
{
	vec_each(loop, &run->loops) {
		if (!loop->path)
			continue;
		struct unit_build *build = build_of(run, loop);
		vec_push(&build->loops, loop - run->loops.items);
		bool is_new = loop->digest;
		vec_each(file, &build->files)
			is_new &= strcmp(file->path, loop->path) != 0;
		if (is_new)
			vec_push(&build->files,
			         (struct built_file){ .path = loop->path, .digest = loop->digest });
	}
}

static struct run_place *place_of(struct run_unit *unit, struct u64_map *indices, const struct run_loop *loop)
{
	uint64_t key = u64_mix(loop_source_digest(loop->path, strlen(loop->path))) ^
	               ((uint64_t)loop->line << 32 | loop->column);
	struct run_place *place = u64_map_get(indices, key);
	if (!place) {
		place = vec_push(
			&unit->places,
			(struct run_place){ .path = loop->path, .line = loop->line, .column = loop->column });
		u64_map_put(indices, key, place);
	}
	return place;
}

static void add_places(const struct run_units *run, struct run_unit *unit)
{
	struct u64_map indices = { 0 };
	vec_reserve(&unit->places, unit->build.loops.count); // so that they do not move
	vec_each(id, &unit->build.loops) {
		const struct run_loop *loop = *id < run->loops.count ? &run->loops.items[*id] : NULL;
		if (!loop || !loop->path)
			continue;
		struct run_place *place = place_of(unit, &indices, loop);
		vec_push(&place->loops, *id);
		place->is_held |= loop->is_held;
		unit->cost = ph_max(unit->cost, loop->cost);
	}
	u64_map_free(&indices, NULL);
}

static int compare_units(const void *left, const void *right)
{
	const struct run_unit *a = left, *b = right;
	return a->cost != b->cost ? (a->cost < b->cost) - (a->cost > b->cost)
	                          : strcmp(a->build.path, b->build.path);
}

void run_units_group(struct run_units *run)
{
	if (!run->has_builds)
		make_builds(run);
	vec_each(unit, &run->units)
		add_places(run, unit);
	vec_sort(&run->units, compare_units);
}

char *unit_build_change(const struct unit_build *build)
{
	vec_each(file, &build->files) {
		uint64_t digest = file->digest ? text_file_digest(file->path) : 0;
		if (file->digest && !digest)
			return ph_format("%s was not found; say where it is with -source-dir", file->path);
		if (file->digest != digest)
			return ph_format("%s has changed since it was traced", file->path);
	}
	return access(build->path, R_OK) == 0
	               ? NULL
	               : ph_format("%s was not found; say where it is with -source-dir", build->path);
}

void run_units_free(struct run_units *run)
{
	vec_each(unit, &run->units) {
		vec_each(place, &unit->places)
			vec_free(&place->loops);
		vec_free(&unit->places);
		unit_build_free(&unit->build);
		arena_free(&unit->arena);
	}
	vec_free(&run->units);
	vec_free(&run->loops);
	vec_free(&run->headers);
	arena_free(&run->arena);
	*run = (struct run_units){ 0 };
}

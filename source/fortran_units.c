#include "source/fortran_units.h"

#include "dwarf/info/source_file.h"
#include "source/fortran/reader.h"
#include "source/words.h"

static void add_folder(struct fortran_library *library, const char *folder, const char *name)
{
	char *path = path_within(folder, name);
	fortran_library_add_folder(library, *path ? path : ".");
	free(path);
}

/** Modules and included files are sought wherever the run's Fortran came from, and in the folders of -I. */
static void add_folders(struct fortran_library *library, const struct unit_build *build)
{
	owned_words words = words_split(build->flags ?: "", "'\"");
	add_folder(library, build->path, "..");
	add_folder(library, build->directory, ".");
	vec_each(word, &words)
		if (strncmp(*word, "-I", 2) == 0)
			add_folder(library, build->directory,
			           (*word)[2] || word == &vec_last(&words) ? *word + 2 : word[1]);
	words_free(&words);
}

static void answer(struct fortran_library *library, struct run_unit *unit, struct run_place *place)
{
	struct loop_source source;
	byte_buffer packet = { 0 };
	fortran_read_loop(library, place->path, place->line, place->column, &source);
	loop_source_encode(&packet, &source);
	place->answer =
		(struct event_packet){ TOPIC_LOOPS, packet.count, arena_adopt(&unit->arena, packet.items) };
	loop_source_free(&source);
}

void fortran_units_read(struct run_units *run)
{
	struct fortran_library *library = fortran_library_create();
	vec_each(unit, &run->units)
		if (unit->build.is_fortran)
			add_folders(library, &unit->build);
	vec_each(unit, &run->units)
		if (unit->build.is_fortran && !unit->why_unread)
			vec_each(place, &unit->places)
				answer(library, unit, place);
	fortran_library_destroy(library);
}

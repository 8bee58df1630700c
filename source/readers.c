#include "source/readers.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/companion.h"
#include "core/cores.h"
#include "core/subprocess.h"
#include "core/words.h"
#include "dwarf/info/source_file.h"
#include "source/fortran/statements.h"

// A reader of C++ may take half a gigabyte, and its places must fit a command line.
enum { MOST_READERS = 8, MOST_PLACES = 4000 };

struct readers {
	struct run_units *run;
	const char *companion;
	owned_words module_folders; // wherever the run's Fortran came from
	struct run_unit *units;
	size_t count;
	_Atomic size_t taken;       // units
	volatile sig_atomic_t stop; // the signal for the readers, once they are to end
};

static void add_option(owned_words *command, const char *name, const char *value)
{
	vec_push(command, ph_strdup(name));
	if (value)
		vec_push(command, ph_strdup(value));
}

static size_t batch_end(const struct run_unit *unit, size_t first)
{
	return ph_min(unit->places.count, first + MOST_PLACES);
}

// gfortran records the form that a file's suffix implies, before all else.
static const char *options_of(const struct unit_build *build)
{
	const char *options = strstr(build->producer, " -") ?: "";
	return after_word(options, " -ffixed-form") ?: options;
}

static bool are_built_alike(const struct unit_build *a, const struct unit_build *b)
{
	return a->is_fortran && b->is_fortran && a->producer && b->producer &&
	       strcmp(options_of(a), options_of(b)) == 0 &&
	       source_form_of(b->path, b->producer).is_fixed == source_form_of(b->path, NULL).is_fixed;
}

static owned_words command_for(const struct readers *readers, const struct run_unit *unit, size_t first)
{
	owned_words command = { 0 };
	add_option(&command, readers->companion, "-packets");
	add_option(&command, "-build", NULL);
	if (unit->build.is_fortran)
		vec_each(folder, &readers->module_folders)
			add_option(&command, "-headers", *folder);
	else
		vec_each(folder, &readers->run->headers)
			add_option(&command, "-headers", *folder);
	vec_each(other, &readers->run->units)
		if (other != unit && are_built_alike(&unit->build, &other->build))
			add_option(&command, "-linked", other->build.path);
	add_option(&command, "--", unit->build.path);
	for (size_t at = first; at < batch_end(unit, first); at++) {
		const struct run_place *place = &unit->places.items[at];
		vec_push(&command, ph_format("%s%s%s:%u:%u", place->heat ?: "", place->is_held ? "held:" : "",
		                             place->path, place->line, place->column));
	}
	vec_push(&command, NULL);
	return command;
}

static bool take_packet(struct run_unit *unit, struct byte_reader *in, struct event_packet *ret)
{
	uint64_t size = get_up_to(in, UINT32_MAX);
	if (in->bad || size > (size_t)(in->end - in->at))
		return false;
	*ret = (struct event_packet){ TOPIC_LOOPS, size, arena_copy(&unit->arena, in->at, size) };
	in->at += size;
	return true;
}

// They come in the order of the places, and then those about nests. Returns the first place that has none.
static size_t take_answers(struct run_unit *unit, size_t first, const byte_buffer *output)
{
	struct byte_reader in = { .at = output->items, .end = output->items + output->count };
	struct run_place *places = unit->places.items;
	size_t end = first;
	while (end < batch_end(unit, first) && take_packet(unit, &in, &places[end].answer))
		end++;
	for (size_t at = first; end == batch_end(unit, first) && at < end; at++)
		if (places[at].question && !take_packet(unit, &in, &places[at].nest_answer))
			break;
	return end;
}

static void questions_encode(byte_buffer *out, const struct run_unit *unit, size_t first)
{
	for (size_t at = first; at < batch_end(unit, first); at++)
		if (unit->places.items[at].question) {
			struct nest_question question = *unit->places.items[at].question;
			question.place = at - first;
			nest_question_encode(out, &question);
		}
}

static char *why_unanswered(const struct subprocess_result *result)
{
	const char *errors = (const char *)result->errors.items;
	if (WIFSIGNALED(result->wait_status))
		return ph_format("phtrace-source ended with signal %d on its file",
		                 WTERMSIG(result->wait_status));
	return ph_format("phtrace-source failed: %.*s", (int)strcspn(errors, "\n"), errors);
}

static size_t read_places(const struct readers *readers, struct run_unit *unit, size_t first)
{
	owned_words command = command_for(readers, unit, first);
	byte_buffer build = { 0 };
	unit_build_encode(&build, &unit->build);
	questions_encode(&build, unit, first);
	struct subprocess_result result;
	struct ph_error *err =
		subprocess_run(&(struct subprocess){ .command = (const char *const *)command.items,
	                                             .input = build.items,
	                                             .input_size = build.count,
	                                             .stop = &readers->stop },
	                       &result);
	size_t end = err ? first : take_answers(unit, first, &result.output);
	if (end < batch_end(unit, first) && !readers->stop)
		unit->why_unread = arena_take_text(&unit->arena,
		                                   err ? ph_strdup(err->message) : why_unanswered(&result));
	ph_error_free(err);
	subprocess_result_free(&result);
	vec_free(&build);
	words_free(&command);
	return end;
}

static void *read_units(void *subject)
{
	struct readers *readers = subject;
	for (size_t at; (at = readers->taken++) < readers->count;) {
		struct run_unit *unit = &readers->units[at];
		for (size_t first = 0; !unit->why_unread && first < unit->places.count;)
			if (readers->stop)
				unit->why_unread = "phtrace was stopped first; have report or patch read it "
						   "with -source-dir .";
			else
				first = read_places(readers, unit, first);
	}
	return NULL;
}

static void await_reader(struct readers *readers, pthread_t reader)
{
	enum { NAP_MICROSECONDS = 1000 };
	const struct run_units *run = readers->run;
	while (pthread_tryjoin_np(reader, NULL) != 0) {
		if (run->must_stop && run->must_stop(run->context))
			readers->stop = SIGKILL;
		usleep(NAP_MICROSECONDS);
	}
}

static void read_side_by_side(struct readers *readers)
{
	size_t wanted = ph_min(ph_min(allowed_cores(), MOST_READERS), readers->count), started = 0;
	pthread_t threads[MOST_READERS];
	while (started < wanted && pthread_create(&threads[started], NULL, read_units, readers) == 0)
		started++;
	if (!started)
		read_units(readers);
	while (started)
		await_reader(readers, threads[--started]);
}

static bool is_c_or_cxx(const char *path)
{
	static const char *const extensions[] = { ".c",  ".h", ".i",   ".cc", ".cpp", ".cxx", ".c++",
		                                  ".cp", ".C", ".CPP", ".ii", ".hh",  ".hpp", ".hxx" };
	const char *extension = strrchr(path, '.');
	for (size_t at = 0; extension && at < ARRAY_LENGTH(extensions); at++)
		if (strcmp(extension, extensions[at]) == 0)
			return true;
	return false;
}

static void add_folder(owned_words *folders, char *folder)
{
	if (vec_has_text(folders, folder))
		return free(folder);
	vec_push(folders, folder);
}

static owned_words module_folders_of(const struct run_units *run)
{
	owned_words folders = { 0 };
	vec_each(unit, &run->units)
		if (unit->build.is_fortran) {
			add_folder(&folders, path_within(unit->build.path, ".."));
			add_folder(&folders, ph_strdup(unit->build.directory));
		}
	return folders;
}

static void read_all(struct run_units *run, struct run_unit *units, size_t count)
{
	char *companion = NULL;
	struct ph_error *absence = companion_find("phtrace-source", &companion);
	for (struct run_unit *unit = units; unit < units + count; unit++) {
		if (!unit->why_unread && !unit->build.is_fortran && !is_c_or_cxx(unit->build.path))
			unit->why_unread = "only C, C++ and Fortran source can be read";
		if (!unit->why_unread && absence)
			unit->why_unread = arena_take_text(
				&unit->arena, ph_format("%s; %s", absence->message, absence->hint ?: ""));
	}
	struct readers readers = { .run = run,
		                   .companion = companion,
		                   .module_folders = module_folders_of(run),
		                   .units = units,
		                   .count = count };
	read_side_by_side(&readers);
	words_free(&readers.module_folders);
	ph_error_free(absence);
	free(companion);
}

void readers_run(struct run_units *run)
{
	read_all(run, run->units.items, run->units.count);
}

void readers_run_unit(struct run_units *run, struct run_unit *unit)
{
	read_all(run, unit, 1);
}

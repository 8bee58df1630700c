#include "source/loop_sources.h"

#include <sys/wait.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/companion.h"
#include "core/subprocess.h"
#include "events/loop_source.h"
#include "source/fortran/reader.h"
#include "source/moved_sources.h"

enum { UNIT_SECONDS = 30, ALL_SECONDS = 60, MOST_PLACES = 4000, MOST_HEADER_FOLDERS = 200 };

static const char OUT_OF_TIME[] = "the time for reading source went to costlier loops";

typedef VEC(char *) string_list;

/** The loops that share a keyword in the source. */
struct place {
	char *name; // as the companion takes it
	char *path;
	uint32_t line, column;
	uint64_t cost;
	VEC(uint32_t) loops;
};

struct unit {
	char *path, *directory;
	uint64_t cost; // of its costliest loop
	bool is_fortran;
	VEC(struct place) places;
};

struct loop_sources {
	struct event_sink sink; // first
	struct event_sink *next;
	char *flags;
	string_list headers;
	VEC(struct unit) units;
};

static void free_strings(string_list *strings)
{
	vec_each(string, strings)
		free(*string);
	vec_free(strings);
}

static struct unit *unit_of(struct loop_sources *sources, const struct loop_record *loop)
{
	const char *directory = loop->directory ? loop->directory : ".";
	char *path = !loop->unit || *loop->unit == '/' ? ph_strdup(loop->unit)
	                                               : ph_format("%s/%s", directory, loop->unit);
	char *moved = moved_source(path);
	if (moved) {
		free(path);
		path = moved;
	}
	if (!path || access(path, R_OK) != 0) { // it is gone, or link-time optimisation made the unit
		free(path);
		path = ph_strdup(loop->path);
	}
	vec_each(unit, &sources->units)
		if (strcmp(unit->path, path) == 0) {
			free(path);
			return unit;
		}
	return vec_push(&sources->units, (struct unit){ .path = path, .directory = ph_strdup(directory) });
}

static void note_loop(struct loop_sources *sources, const struct loop_record *loop)
{
	struct unit *unit = unit_of(sources, loop);
	char *name = ph_format("%s:%u:%u", loop->path, loop->place.line, loop->column);
	struct place *place = NULL;
	vec_each(known, &unit->places)
		if (strcmp(known->name, name) == 0)
			place = known;
	if (place)
		free(name);
	else
		place = vec_push(&unit->places, (struct place){ .name = name,
		                                                .path = ph_strdup(loop->path),
		                                                .line = loop->place.line,
		                                                .column = loop->column });
	vec_push(&place->loops, loop->id);
	place->cost = ph_max(place->cost, loop->cost);
	unit->is_fortran |= loop->is_fortran;
	unit->cost = ph_max(unit->cost, loop->cost);
}

static void note_packet(struct loop_sources *sources, const struct event_packet *packet)
{
	struct byte_reader in = packet_reader(packet);
	uint64_t kind = get_number(&in);
	struct loop_record loop;
	if (kind == LOOP_PACKET_LOOP && loop_record_decode(&in, &loop) && loop.path)
		note_loop(sources, &loop);
	while (kind == LOOP_PACKET_HEADERS && in.at < in.end &&
	       sources->headers.count < MOST_HEADER_FOLDERS) {
		const char *folder = get_string(&in);
		if (folder)
			vec_push(&sources->headers, ph_strdup(folder));
	}
}

static struct ph_error *send(const struct loop_sources *sources, const struct place *place,
                             struct loop_source source)
{
	struct ph_error *err = NULL;
	for (size_t at = 0; !err && at < place->loops.count; at++) {
		byte_buffer bytes = { 0 };
		source.loop = place->loops.items[at];
		loop_source_encode(&bytes, &source);
		if (bytes.count > PACKET_MAX_BYTES) {
			bytes.count = 0;
			loop_source_encode(&bytes, &(struct loop_source){ .loop = source.loop,
			                                                  .unread = "it is too long" });
		}
		struct event event = { .kind = EVENT_PACKET,
			               .packet = { TOPIC_LOOPS, bytes.count, bytes.items } };
		err = sources->next->accept(sources->next, &event);
		vec_free(&bytes);
	}
	return err;
}

static struct ph_error *send_unread(const struct loop_sources *sources, const struct unit *unit, size_t from,
                                    const char *why)
{
	struct ph_error *err = NULL;
	for (size_t at = from; !err && at < unit->places.count; at++)
		err = send(sources, &unit->places.items[at], (struct loop_source){ .unread = why });
	return err;
}

// The companion answers in the order of the places. `*count` is how many it answered.
static struct ph_error *send_answers(const struct loop_sources *sources, const struct unit *unit,
                                     const byte_buffer *output, size_t *count)
{
	struct byte_reader in = { .at = output->items, .end = output->items + output->count };
	struct ph_error *err = NULL;
	for (*count = 0; !err && *count < unit->places.count; ++*count) {
		uint64_t size = get_number(&in);
		if (in.bad || size > (size_t)(in.end - in.at))
			break;
		struct byte_reader packet = { .at = in.at, .end = in.at + size };
		struct loop_source source = { 0 };
		bool is_whole = get_number(&packet) == LOOP_PACKET_SOURCE &&
		                loop_source_decode(&packet, &source) && source.loop == *count;
		err = is_whole ? send(sources, &unit->places.items[*count], source) : NULL;
		vec_free(&source.written);
		if (!is_whole)
			break;
		in.at += size;
	}
	return err;
}

// Splits at blanks outside quotes, and expands nothing.
static void add_flags(string_list *command, const char *flags)
{
	vec_push(command, ph_strdup("-known"));
	while (*(flags += strspn(flags, " \t\n"))) {
		char *word = ph_calloc(strlen(flags) + 1, 1), *end = word;
		for (char quote = 0; *flags && (quote || !strchr(" \t\n", *flags)); flags++) {
			if (*flags == '\\' && quote != '\'' && flags[1])
				*end++ = *++flags;
			else if (quote ? *flags == quote : *flags == '"' || *flags == '\'')
				quote ^= *flags;
			else
				*end++ = *flags;
		}
		vec_push(command, ph_strdup("-flag"));
		vec_push(command, word);
	}
}

static string_list command_for(const struct loop_sources *sources, const struct unit *unit,
                               const char *companion)
{
	string_list command = { 0 };
	vec_push(&command, ph_strdup(companion));
	vec_push(&command, ph_strdup("-packets"));
	vec_push(&command, ph_strdup("-directory"));
	vec_push(&command, ph_strdup(unit->directory));
	vec_each(folder, &sources->headers) {
		vec_push(&command, ph_strdup("-headers"));
		vec_push(&command, ph_strdup(*folder));
	}
	if (sources->flags)
		add_flags(&command, sources->flags);
	vec_push(&command, ph_strdup("--"));
	vec_push(&command, ph_strdup(unit->path));
	for (size_t at = 0; at < unit->places.count && at < MOST_PLACES; at++)
		vec_push(&command, ph_strdup(unit->places.items[at].name));
	vec_push(&command, NULL);
	return command;
}

static char *why_unanswered(const struct subprocess_result *result)
{
	const char *errors = (const char *)result->errors.items;
	if (result->timed_out)
		return ph_strdup("reading its file took too long");
	if (WIFSIGNALED(result->wait_status))
		return ph_format("phtrace-source ended with signal %d on its file",
		                 WTERMSIG(result->wait_status));
	if (WEXITSTATUS(result->wait_status))
		return ph_format("phtrace-source failed: %.*s", (int)strcspn(errors, "\n"), errors);
	return ph_strdup("its file has too many costlier loops");
}

static int compare_places(const void *left, const void *right)
{
	const struct place *a = left, *b = right;
	return a->cost != b->cost ? (a->cost < b->cost) - (a->cost > b->cost) : strcmp(a->name, b->name);
}

static struct ph_error *read_unit(const struct loop_sources *sources, struct unit *unit,
                                  const char *companion, double seconds)
{
	vec_sort(&unit->places, compare_places);
	string_list command = command_for(sources, unit, companion);
	struct subprocess_result result;
	struct ph_error *failure = subprocess_run(
		&(struct subprocess){ .command = (const char *const *)command.items, .seconds = seconds },
		&result);
	size_t answered = 0;
	struct ph_error *err = failure ? NULL : send_answers(sources, unit, &result.output, &answered);
	char *why = failure ? ph_strdup(failure->message) : why_unanswered(&result);
	if (!err)
		err = send_unread(sources, unit, answered, why);
	free(why);
	ph_error_free(failure);
	subprocess_result_free(&result);
	free_strings(&command);
	return err;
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

static int compare_units(const void *left, const void *right)
{
	const struct unit *a = left, *b = right;
	return a->cost != b->cost ? (a->cost < b->cost) - (a->cost > b->cost) : strcmp(a->path, b->path);
}

static void add_folder_of(struct fortran_library *library, const char *path)
{
	const char *slash = strrchr(path, '/');
	char *folder = ph_format("%.*s", slash ? (int)(slash - path + 1) : 0, path);
	fortran_library_add_folder(library, *folder ? folder : ".");
	free(folder);
}

/** It looks for modules and included files wherever the run's Fortran came from, and in those of -I. */
static struct fortran_library *library_for(const struct loop_sources *sources)
{
	struct fortran_library *library = fortran_library_create();
	string_list words = { 0 };
	add_flags(&words, sources->flags ? sources->flags : "");
	vec_each(unit, &sources->units) {
		if (!unit->is_fortran)
			continue;
		add_folder_of(library, unit->path);
		fortran_library_add_folder(library, unit->directory);
		for (size_t at = 2; at < words.count; at += 2) { // each follows "-flag"
			const char *folder = strcmp(words.items[at - 2], "-I") == 0   ? words.items[at]
			                     : strncmp(words.items[at], "-I", 2) == 0 ? words.items[at] + 2
			                                                              : "";
			char *path = *folder == '/' ? ph_strdup(folder)
			                            : ph_format("%s/%s", unit->directory, folder);
			fortran_library_add_folder(library, path);
			free(path);
		}
	}
	free_strings(&words);
	return library;
}

static struct ph_error *read_fortran_unit(const struct loop_sources *sources, struct unit *unit,
                                          struct fortran_library *library, double deadline)
{
	struct ph_error *err = NULL;
	size_t at = 0;
	vec_sort(&unit->places, compare_places);
	for (; !err && at < unit->places.count && monotonic_seconds() < deadline; at++) {
		const struct place *place = &unit->places.items[at];
		struct loop_source source;
		fortran_read_loop(library, place->path, place->line, place->column, &source);
		err = send(sources, place, source);
		vec_free(&source.written);
	}
	return err ? err : send_unread(sources, unit, at, OUT_OF_TIME);
}

static struct ph_error *read_units(struct loop_sources *sources)
{
	char *companion = NULL;
	struct ph_error *absence = companion_find("phtrace-source", &companion);
	char *why_absent = absence ? ph_format("%s; %s", absence->message, absence->hint ?: "") : NULL;
	ph_error_free(absence);
	struct ph_error *err = NULL;
	double deadline = monotonic_seconds() + ALL_SECONDS;
	struct fortran_library *library = library_for(sources);
	vec_sort(&sources->units, compare_units);
	for (size_t at = 0; !err && at < sources->units.count; at++) {
		struct unit *unit = &sources->units.items[at];
		double left = deadline - monotonic_seconds();
		if (unit->is_fortran && !is_c_or_cxx(unit->path))
			err = read_fortran_unit(sources, unit, library, deadline);
		else if (!is_c_or_cxx(unit->path))
			err = send_unread(sources, unit, 0, "only C, C++ and Fortran source can be read");
		else if (!companion)
			err = send_unread(sources, unit, 0, why_absent);
		else if (left <= 0)
			err = send_unread(sources, unit, 0, OUT_OF_TIME);
		else
			err = read_unit(sources, unit, companion, ph_min(left, UNIT_SECONDS));
	}
	fortran_library_destroy(library);
	free(why_absent);
	free(companion);
	return err;
}

static struct ph_error *accept_event(struct event_sink *sink, const struct event *event)
{
	struct loop_sources *sources = (struct loop_sources *)sink;
	if (event->kind == EVENT_PACKET && event->packet.topic == TOPIC_LOOPS)
		note_packet(sources, &event->packet);
	struct ph_error *err = event->kind == EVENT_END ? read_units(sources) : NULL;
	return ph_error_first(err, sources->next->accept(sources->next, event));
}

struct event_sink *loop_sources_create(struct event_sink *next, const char *flags)
{
	struct loop_sources *sources = ph_new(struct loop_sources);
	*sources = (struct loop_sources){ .sink = { accept_event }, .next = next, .flags = ph_strdup(flags) };
	return &sources->sink;
}

void loop_sources_destroy(struct event_sink *sink)
{
	struct loop_sources *sources = (struct loop_sources *)sink;
	if (!sources)
		return;
	vec_each(unit, &sources->units) {
		vec_each(place, &unit->places) {
			free(place->name);
			free(place->path);
			vec_free(&place->loops);
		}
		vec_free(&unit->places);
		free(unit->path);
		free(unit->directory);
	}
	vec_free(&sources->units);
	free_strings(&sources->headers);
	free(sources->flags);
	free(sources);
}

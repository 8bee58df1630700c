#include "source/config/reading.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "source/config/agreement.h"
#include "source/config/identity.h"
#include "source/config/line_uses.h"
#include "source/facts/recursion.h"
#include "source/ir/recovery.h"

struct reader {
	const struct reading_order *order;
	struct unit *unit;
	struct evidence evidence;
	struct free_macros macros;
	struct reading reading;
	size_t place; // the one at hand
	bool is_unverified;
};

static int compare_places(const void *left, const void *right)
{
	const struct loop_place *a = left, *b = right;
	return a->line != b->line ? (a->line > b->line) - (a->line < b->line)
	                          : (a->column > b->column) - (a->column < b->column);
}

static place_list all_loops(const struct unit *unit, const char *path)
{
	place_list all = { 0 }, places = { 0 };
	const struct file *file = unit_file(unit, path);
	vec_each(function, &unit->functions)
		vec_each(loop, &(*function)->loops)
			if (file && (*loop)->span.file == file)
				vec_push(&all, (struct loop_place){ .path = path,
				                                    .line = (*loop)->span.line,
				                                    .column = (*loop)->span.column });
	vec_sort(&all, compare_places);
	vec_each(place, &all)
		if (!places.count || compare_places(place, &vec_last(&places)))
			vec_push(&places, *place);
	vec_free(&all);
	return places;
}

struct extent {
	struct span loop, function;
};

/** Where there is no loop, other macros may bring one, so both are the whole file. */
static struct extent extent_of(const struct unit *unit, const struct loop_place *place)
{
	const struct file *file = unit_file(unit, place->path);
	struct span whole = { .file = file, .end = file_text(file).size };
	struct extent extent = { whole, whole };
	const struct function *named =
		place->column == WHOLE_FUNCTION ? function_at(unit, file, place->line) : NULL;
	if (named)
		return (struct extent){ named->span, named->span };
	vec_each(function, &unit->functions)
		if ((*function)->span.file == file && (*function)->span.line <= place->line)
			vec_each(loop, &(*function)->loops)
				if ((*loop)->span.line == place->line && (*loop)->span.file == file &&
				    !extent.loop.line)
					extent = (struct extent){ (*loop)->span, (*function)->span };
	vec_each(function, &unit->functions) // a lambda's captures are declared around it
		if (span_holds(&(*function)->span, &extent.function))
			extent.function = (*function)->span;
	return extent;
}

static void describe_place(void *subject)
{
	struct reader *reader = subject;
	struct loop_source *facts = reader->reading.facts.items[reader->place];
	*facts = describe_loop(reader->unit, &reader->reading.places.items[reader->place]);
	struct span loop = extent_of(reader->unit, &reader->reading.places.items[reader->place]).loop;
	vec_each(variable, &reader->evidence.wrong_variables)
		allow_for_variable(facts, span_text(&loop), variable);
}

/** False if no choice of macros would give it facts. */
static bool add_facts(struct reader *reader, const struct span *loop)
{
	bool is_found = loop->line; // or else it is the whole file
	struct loop_source *facts = reader->reading.facts.items[reader->place] = keep_new(struct loop_source);
	bool trusts_library = file_is_library(loop->file);
	const char *why = why_undecidable(&reader->macros, loop, &trusts_library);
	if (why && is_found && !reader->unit->error) // its study would be in vain
		*facts = (struct loop_source){ .digest = file_digest(loop->file) };
	else if (!recovery_run(describe_place, reader))
		*facts = (struct loop_source){ .unread = "phtrace-source failed on it" };
	facts->is_unverified = reader->is_unverified;
	facts->trusts_library |= trusts_library;
	if (file_is_library(loop->file))
		facts->obstacle = "it is in an installed header, and the build's macros are not known; give "
				  "them with -cflags";
	if (why && !facts->unread)
		give_up(facts, why);
	return !why || !is_found || reader->evidence.is_contradicted || reader->unit->error_count;
}

/** A copy is sized by its allocation, which a call before the loop may have made. */
static bool looks_beyond_loop(const struct loop_source *facts)
{
	vec_each(written, &facts->written)
		if (written->has_copy || written->takes_atomics)
			return true;
	return false;
}

static void describe_places(struct reader *reader, const byte_buffer *matters)
{
	VEC(struct scope) scopes = { 0 };
	vec_each(place, &reader->reading.places) {
		struct extent extent = extent_of(reader->unit, place);
		reader->place = place - reader->reading.places.items;
		bool has_hope =
			(matters && !matters->items[reader->place]) || add_facts(reader, &extent.loop);
		const struct loop_source *facts = reader->reading.facts.items[reader->place];
		struct span calls = facts && looks_beyond_loop(facts) ? extent.function : extent.loop;
		vec_push(&scopes, has_hope ? (struct scope){ extent.function, calls }
		                           : (struct scope){ .text.line = NO_SPAN });
	}
	reader->reading.alternatives = alternatives_for(&reader->macros, scopes.items, scopes.count);
	vec_free(&scopes);
}

static uint64_t text_size_of(const struct unit *unit)
{
	uint64_t size = unit->system_text_size;
	vec_each(own, &unit->own_files)
		size += own->file->text.size;
	return size;
}

static struct reading read_here(const struct reading_order *order)
{
	struct compilation compilation = *order->compilation;
	vec_each(setting, &order->settings)
		if (setting->is_open)
			vec_push(&compilation.request.open_macros,
			         keep_format("%s %s", setting->name, setting->value));
		else
			vec_push(&compilation.request.flags,
			         keep_format("-D%s=%s", setting->name, setting->value));
	compilation.request.lacks_macros = !compilation.knows[MACRO_OF_USER];
	struct reader reader = { .order = order, .unit = order->read(&compilation.request) };
	struct reading *reading = &reader.reading;
	vec_each(flag, &compilation.request.flags)
		if (strncmp(*flag, "-D", 2) == 0)
			unit_add_outside_macro(reader.unit, macro_name_of(*flag + 2));
	vec_each(macro, &compilation.request.open_macros)
		unit_add_outside_macro(reader.unit, macro_name_of(*macro));
	reader.evidence =
		evidence_weigh(reader.unit, compilation.request.build, compilation.keeps_statements);
	*reading = (struct reading){ .failure = identity_check(reader.unit, compilation.request.build),
		                     .mismatch = reader.evidence.mismatch,
		                     .is_contradicted = reader.evidence.is_contradicted,
		                     .text_size = text_size_of(reader.unit),
		                     .sizes = reader.evidence.sizes,
		                     .found_flags = reader.unit->found_flags };
	int rank = order->to_beat ? mismatches_compare(&reading->mismatch, order->to_beat) : -1;
	if (rank > 0 || reading->failure)
		return *reading;
	reading->places =
		order->places->count ? *order->places : all_loops(reader.unit, compilation.request.path);
	reading->failure = reading->places.count ? NULL : reader.unit->error;
	while (reading->facts.count < reading->places.count)
		vec_push(&reading->facts, NULL);
	compilation.knows[MACRO_OF_USER] &= !reading->is_contradicted; // the options were not all, after all
	reader.macros = free_macros_of(reader.unit, &compilation, &reader.evidence.confirmed_types);
	note_line_uses(reader.unit, &reader.macros.names);
	reader.is_unverified = identity_is_unverified(reader.unit, compilation.request.build);
	describe_places(&reader, rank < 0 ? NULL : order->matters);
	byte_buffer out = { 0 };
	if (order->errand)
		order->errand->run(order->errand, reader.unit, reading, &out);
	reading->errand = (struct byte_reader){ .at = keep(out.items), .end = out.items + out.count };
	return *reading;
}

static _Noreturn void serve(const struct reading_order *order, int fd)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	struct reading reading = read_here(order);
	byte_buffer bytes = { 0 };
	reading_encode(&bytes, &reading);
	FILE *out = fdopen(fd, "w");
	_exit(!out || fwrite(bytes.items, 1, bytes.count, out) != bytes.count || fflush(out) != 0);
}

struct byte_reader read_to_end(int fd)
{
	enum { READ_BYTES = 65536 };
	byte_buffer bytes = { 0 };
	for (ssize_t got = 1; got > 0; bytes.count += ph_max(got, 0)) {
		vec_reserve(&bytes, bytes.count + READ_BYTES);
		got = TEMP_FAILURE_RETRY(read(fd, bytes.items + bytes.count, READ_BYTES));
	}
	return (struct byte_reader){ .at = keep(bytes.items), .end = bytes.items + bytes.count };
}

static struct reading failed_reading(const char *why)
{
	return (struct reading){ .failure = why, .is_lost = true };
}

struct reading_process reading_start(const struct reading_order *order)
{
	int ends[2];
	if (pipe2(ends, O_CLOEXEC) != 0)
		return (struct reading_process){ -1, -1, errno };
	struct reading_process process = { fork(), ends[0], 0 };
	process.os_error = errno;
	if (!process.pid)
		serve(order, ends[1]);
	close(ends[1]);
	return process;
}

static int await(struct reading_process process)
{
	int status = 0;
	if (process.fd >= 0)
		close(process.fd);
	if (process.pid > 0)
		waitpid(process.pid, &status, 0);
	return status;
}

struct reading reading_finish(struct reading_process process)
{
	struct byte_reader in = read_to_end(process.fd);
	int status = await(process);
	struct reading reading;
	if (reading_decode(&in, &reading))
		return reading;
	if (process.pid < 0)
		return failed_reading(
			keep_format("phtrace-source cannot start a process: %s", strerror(process.os_error)));
	return failed_reading(
		WIFSIGNALED(status)
			? keep_format("phtrace-source ended with signal %d on its file", WTERMSIG(status))
			: "phtrace-source failed on its file");
}

void reading_abandon(struct reading_process process)
{
	if (!process.pid) // it was never started
		return;
	if (process.pid > 0)
		kill(process.pid, SIGKILL);
	await(process);
}

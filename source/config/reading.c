#include "source/config/reading.h"

#include <sys/wait.h>

#include "source/config/agreement.h"
#include "source/config/identity.h"
#include "source/config/line_uses.h"
#include "source/config/studies.h"
#include "source/facts/recursion.h"

struct reader {
	const struct reading_order *order;
	struct unit *unit;
	struct evidence evidence;
	struct free_macros macros;
	struct reading reading;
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

/** What is known of a place before its study. */
struct outlook {
	struct extent extent;
	const char *why_undecidable; // or NULL
	bool trusts_library;
};

static struct outlook outlook_of(struct reader *reader, size_t place, bool matters)
{
	struct outlook outlook = { .extent = extent_of(reader->unit, &reader->reading.places.items[place]) };
	outlook.trusts_library = file_is_library(outlook.extent.loop.file);
	if (matters)
		outlook.why_undecidable =
			why_undecidable(&reader->macros, &outlook.extent.loop, &outlook.trusts_library);
	return outlook;
}

/** No choice of macros would give the loop facts, so its study would be in vain. */
static bool is_settled(const struct outlook *outlook)
{
	return outlook->why_undecidable && outlook->extent.loop.line; // or else that is the whole file
}

static void qualify_facts(const struct reader *reader, const struct outlook *outlook,
                          struct loop_source *facts)
{
	const struct span *loop = &outlook->extent.loop;
	vec_each(variable, &reader->evidence.wrong_variables)
		if (!is_settled(outlook))
			allow_for_variable(facts, span_text(loop), variable);
	facts->is_unverified = reader->is_unverified;
	facts->trusts_library |= outlook->trusts_library;
	if (file_is_library(loop->file))
		facts->obstacle = "it is in an installed header, and the build's macros are not known; give "
				  "them with -cflags";
	if (outlook->why_undecidable && !facts->unread)
		give_up(facts, outlook->why_undecidable);
}

/** A copy is sized by its allocation, which a call before the loop may have made. */
static bool looks_beyond_loop(const struct loop_source *facts)
{
	vec_each(written, &facts->written)
		if (written->has_copy || written->takes_atomics)
			return true;
	return false;
}

static struct scope scope_of(const struct reader *reader, const struct outlook *outlook,
                             const struct loop_source *facts)
{
	const struct extent *extent = &outlook->extent;
	if (is_settled(outlook) && !reader->evidence.is_contradicted && !reader->unit->error_count)
		return (struct scope){ .text.line = NO_SPAN };
	return (struct scope){ extent->function,
		               facts && looks_beyond_loop(facts) ? extent->function : extent->loop };
}

static void describe_places(struct reader *reader, const byte_buffer *matters)
{
	struct reading *reading = &reader->reading;
	size_t count = reading->places.count;
	struct outlook *outlooks = keep(ph_calloc(count + 1, sizeof(*outlooks)));
	struct scope *scopes = keep(ph_calloc(count + 1, sizeof(*scopes)));
	bool *is_wanted = keep(ph_calloc(count + 1, sizeof(*is_wanted)));
	for (size_t at = 0; at < count; at++) {
		struct loop_source *facts =
			*vec_push(&reading->facts,
		                  !matters || matters->items[at] ? keep_new(struct loop_source) : NULL);
		outlooks[at] = outlook_of(reader, at, facts);
		is_wanted[at] = facts && (!is_settled(&outlooks[at]) || reader->unit->error);
		if (facts && !is_wanted[at])
			facts->digest = file_digest(outlooks[at].extent.loop.file);
	}
	study_places(reader->unit, reading, is_wanted, !matters);
	for (size_t at = 0; at < count; at++) {
		if (reading->facts.items[at])
			qualify_facts(reader, &outlooks[at], reading->facts.items[at]);
		scopes[at] = scope_of(reader, &outlooks[at], reading->facts.items[at]);
	}
	reading->alternatives = alternatives_for(&reader->macros, scopes, count);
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

static void serve(const void *order, byte_buffer *out)
{
	struct reading reading = read_here(order);
	reading_encode(out, &reading);
}

static struct reading failed_reading(const char *why)
{
	return (struct reading){ .failure = why, .is_lost = true };
}

struct child reading_start(const struct reading_order *order)
{
	return child_start(serve, order);
}

struct reading reading_finish(struct child process)
{
	struct byte_reader in = child_finish(&process);
	struct reading reading;
	if (reading_decode(&in, &reading))
		return reading;
	if (process.pid < 0)
		return failed_reading(
			keep_format("phtrace-source cannot start a process: %s", strerror(process.os_error)));
	return failed_reading(WIFSIGNALED(process.wait_status)
	                              ? keep_format("phtrace-source ended with signal %d on its file",
	                                            WTERMSIG(process.wait_status))
	                              : "phtrace-source failed on its file");
}

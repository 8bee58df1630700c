#include "report/text/launch_wording.h"

#include <inttypes.h>

#include "core/text.h"
#include "events/figures.h"
#include "report/text/launch_phrases.h"

enum { INDENT = 2, FEW_RANGES = 4, MANY_RANGES = 32, FEW_ROWS = 4, FEW_DEVICES = 8 };

struct wording {
	const struct launch *launch;
	bool in_full;
	launch_lines *out;
	VEC(char *) phrases;
};

__attribute__((format(printf, 4, 5))) static void say(launch_lines *out, enum ink ink, unsigned depth,
                                                      const char *format, ...)
{
	va_list args;
	va_start(args, format);
	vec_push(out, (struct launch_line){ ink, depth * INDENT, ph_vformat(format, args) });
	va_end(args);
}

/** Frees the phrase once the launch is worded. */
static const char *keep(struct wording *wording, char *phrase)
{
	return *vec_push(&wording->phrases, phrase);
}

static const char *ids(struct wording *wording, const uint64_t values[DIMENSIONS], const char *separator)
{
	return keep(wording, phrase_ids(values, wording->launch->shape.dimensions, separator));
}

static const char *bytes(struct wording *wording, int64_t count)
{
	return keep(wording, phrase_bytes(count));
}

static const char *ranges(struct wording *wording, const struct launch_argument *argument,
                          const range_list *list)
{
	return keep(wording,
	            phrase_ranges(list, argument->element_size, wording->in_full ? MANY_RANGES : FEW_RANGES));
}

static size_t rows_to_show(const struct wording *wording, size_t count, size_t few)
{
	return wording->in_full ? count : ph_min(count, few);
}

static void say_rest(struct wording *wording, size_t left)
{
	if (left)
		say(wording->out, INK_FAINT, 2, "and %zu more; -all shows them", left);
}

static void say_heading(struct wording *wording, size_t index, uint64_t times)
{
	const struct launch_shape *shape = &wording->launch->shape;
	char *text = ph_format("#%zu %s: global %s, local %s", index + 1, wording->launch->kernel,
	                       ids(wording, shape->global, "x"),
	                       shape->local[0] ? ids(wording, shape->local, "x") : "left to the driver");
	if (shape->offset[0] || shape->offset[1] || shape->offset[2])
		phrase_add(&text, ", ", "offset %s", ids(wording, shape->offset, ","));
	if (times > 1)
		phrase_add(&text, "; ", "%s times", figure_exact(times).text);
	say(wording->out, INK_STRONG, 0, "%s", keep(wording, text));
}

static void say_direction(struct wording *wording, const struct launch_argument *argument, bool writes,
                          const struct footprint *footprint, unsigned depth)
{
	const range_list *all = writes ? &footprint->written : &footprint->read,
			 *sure = writes ? &footprint->surely_written : &footprint->surely_read;
	if (!all->count)
		return;
	enum ink ink = writes ? INK_WRITE : INK_READ;
	char letter = writes ? 'W' : 'R';
	const char *pattern = keep(wording, phrase_pattern(argument, all, sure)),
		   *listed = ranges(wording, argument, all);
	if (argument->kind == ARGUMENT_IMAGE || argument->kind == ARGUMENT_PIPE)
		say(wording->out, ink, depth, "%c: possibly any part", letter);
	else if (pattern && starts_with(listed, "byte"))
		say(wording->out, ink, depth, "%c: %s (within %s)", letter, pattern, listed);
	else if (pattern)
		say(wording->out, ink, depth, "%c: %s", letter, pattern);
	else if (ranges_bytes(all) == ranges_bytes(sure))
		say(wording->out, ink, depth, "%c: %s", letter, listed);
	else if (!sure->count)
		say(wording->out, ink, depth, "%c: possibly %s", letter, listed);
	else
		say(wording->out, ink, depth, "%c: %s; possibly %s", letter, ranges(wording, argument, sure),
		    listed);
}

static void say_footprint(struct wording *wording, const struct launch_argument *argument,
                          const struct footprint *footprint, unsigned depth)
{
	say_direction(wording, argument, false, footprint, depth);
	say_direction(wording, argument, true, footprint, depth);
}

static bool is_touched(const struct footprint *footprint)
{
	return footprint->read.count || footprint->written.count;
}

static const struct launch_argument *earlier_alias(const struct launch *launch,
                                                   const struct launch_argument *argument)
{
	const struct launch_memory *own = &argument->memory;
	for (const struct launch_argument *other = launch->arguments.items; other < argument; other++)
		if (own->allocation && other->memory.allocation == own->allocation &&
		    other->memory.offset < own->offset + own->size &&
		    own->offset < other->memory.offset + other->memory.size)
			return other;
	return NULL;
}

static void say_memory(struct wording *wording, const struct launch_argument *argument)
{
	const struct launch_argument *alias = earlier_alias(wording->launch, argument);
	char *text =
		ph_format("%s: %s", argument->name,
	                  argument->kind == ARGUMENT_BUFFER ? "array" : argument_kind_name(argument->kind));
	if (*argument->type)
		phrase_add(&text, ", ", "%s", argument->type);
	if (!argument->memory.allocation)
		phrase_add(&text, ", ", "null");
	else if (argument->memory.size != SIZE_UNKNOWN)
		phrase_add(&text, ", ", "%s", bytes(wording, argument->memory.size));
	if (alias)
		phrase_add(&text, ", ", "overlaps %s", alias->name);
	if (!is_touched(&argument->whole))
		phrase_add(&text, "; ", "not accessed");
	else if (argument->whole.exact)
		phrase_add(&text, "; ", "exact");
	else
		phrase_add(&text, "; ", "a superset: %s",
		           keep(wording, phrase_flags(doubt_names, argument->doubts, ", "))
		                   ?: "not known why");
	say(wording->out, INK_PLAIN, 1, "%s", keep(wording, text));
	say_footprint(wording, argument, &argument->whole, 2);
}

static void say_arguments(struct wording *wording)
{
	static const char *const headings[] = { "variables", "local arrays", "unused" };
	char *lists[ARRAY_LENGTH(headings)] = { 0 };
	vec_each(argument, &wording->launch->arguments) {
		if (argument->used && argument_is_memory(argument)) {
			say_memory(wording, argument);
			continue;
		}
		char **list = &lists[!argument->used ? 2 : argument->kind == ARGUMENT_LOCAL];
		phrase_add(list, ", ", "%s", argument->name);
		if (argument->value || argument->missing)
			phrase_add(list, " = ", "%s", argument->value ?: "?");
	}
	for (size_t at = 0; at < ARRAY_LENGTH(headings); at++)
		if (keep(wording, lists[at]))
			say(wording->out, INK_PLAIN, 1, "%s: %s", headings[at], lists[at]);
}

static void say_focus(struct wording *wording, bool is_item)
{
	const struct launch *launch = wording->launch;
	size_t before = wording->out->count;
	say(wording->out, INK_STRONG, 1, "Work-%s %s:", is_item ? "item" : "group",
	    ids(wording, is_item ? launch->focus_item : launch->focus_group, ","));
	vec_each(argument, &launch->arguments) {
		const struct footprint *footprint = is_item ? &argument->item : &argument->group;
		if (is_touched(footprint))
			say(wording->out, INK_PLAIN, 2, "%s", argument->name);
		say_footprint(wording, argument, footprint, 3);
	}
	if (wording->out->count == before + 1)
		say(wording->out, INK_PLAIN, 2, "accesses nothing");
}

static void say_overruns(struct wording *wording)
{
	const struct launch *launch = wording->launch;
	size_t shown = rows_to_show(wording, launch->overruns.count, FEW_ROWS);
	for (size_t at = 0; at < shown; at++) {
		const struct launch_overrun *overrun = &launch->overruns.items[at];
		const struct launch_site *site = &launch->sites.items[overrun->site];
		const struct launch_argument *argument = &launch->arguments.items[site->argument];
		say(wording->out, overrun->certain ? INK_WARNING : INK_PLAIN, 1, "%s: %s %s%s%s %s of %s.",
		    overrun->certain ? "Out of bounds" : "Possibly out of bounds",
		    keep(wording, phrase_place(site)), overrun->certain ? "" : "may ",
		    site->writes ? "write" : "read", overrun->certain ? "s" : "",
		    ranges(wording, argument, &overrun->bytes), argument->name);
	}
	say_rest(wording, launch->overruns.count - shown);
}

static void say_conflict(struct wording *wording, const struct launch_conflict *conflict)
{
	const struct launch *launch = wording->launch;
	const struct launch_site *first = &launch->sites.items[conflict->sites[0]],
				 *second = &launch->sites.items[conflict->sites[1]];
	const struct launch_argument *argument = &launch->arguments.items[first->argument];
	const char *who = launch->shape.local[0] ? "group" : "item", *may = conflict->certain ? "" : "may ",
		   *ending = conflict->certain ? "s" : "";
	char *text = ph_format("%s[%" PRId64 "]: %s %s %swrite%s it at %s, %s %s %s%s%s it at %s",
	                       argument->name, (int64_t)floor_divide(conflict->byte, argument->element_size),
	                       who, ids(wording, conflict->groups[0], ","), may, ending,
	                       keep(wording, phrase_place(first)), who,
	                       ids(wording, conflict->groups[1], ","), may, second->writes ? "write" : "read",
	                       ending, keep(wording, phrase_place(second)));
	if (second->argument != first->argument)
		phrase_add(&text, " ", "through %s", launch->arguments.items[second->argument].name);
	if (first->atomic && second->atomic)
		phrase_add(&text, " ", "(both atomic)");
	say(wording->out, INK_PLAIN, 2, "%s", keep(wording, text));
}

static void say_independence(struct wording *wording)
{
	const struct launch *launch = wording->launch;
	bool has_conflict = launch->conflicts.count && launch->conflicts.items->certain;
	if (launch->groups_independent == ANSWER_YES)
		say(wording->out, INK_PLAIN, 1, "The work-groups are independent.");
	else if (launch->groups_independent == ANSWER_NO)
		say(wording->out, INK_WARNING, 1, "The work-groups conflict:");
	else if (has_conflict)
		say(wording->out, INK_WARNING, 1,
		    "Work-items conflict, and so may the driver's work-groups:");
	else
		say(wording->out, INK_PLAIN, 1, "Whether the work-groups are independent is not known%c",
		    launch->conflicts.count ? ':' : '.');
	size_t shown = rows_to_show(wording, launch->conflicts.count, FEW_ROWS);
	for (size_t at = 0; at < shown; at++)
		say_conflict(wording, &launch->conflicts.items[at]);
	say_rest(wording, launch->conflicts.count - shown);
}

static void say_device(struct wording *wording, const struct launch_split *split, size_t index)
{
	const struct device_share *device = &split->devices.items[index];
	say(wording->out, INK_PLAIN, 2, "device %zu: %s %" PRIu64 "-%" PRIu64 ", send %s, fetch %s", index,
	    wording->launch->shape.local[0] ? "groups" : "items", device->first_group,
	    device->first_group + device->group_count - 1, bytes(wording, device->traffic.sent),
	    bytes(wording, device->traffic.fetched));
	vec_each(share, &device->arguments) {
		const struct launch_argument *argument = &wording->launch->arguments.items[share->argument];
		if (wording->in_full && share->send.count)
			say(wording->out, INK_READ, 3, "send %s: %s", argument->name,
			    ranges(wording, argument, &share->send));
		if (wording->in_full && share->fetch.count)
			say(wording->out, INK_WRITE, 3, "fetch %s: %s", argument->name,
			    ranges(wording, argument, &share->fetch));
	}
}

static void say_split(struct wording *wording, const struct launch_split *split)
{
	size_t count = split->devices.count;
	if (count == 1) {
		say(wording->out, INK_PLAIN, 1, "Split: there is only one work-group.");
		return;
	}
	if (split->safe == ANSWER_NO) {
		say(wording->out, INK_WARNING, 1,
		    "No split over %zu devices: one would write what another reads or writes.", count);
		return;
	}
	say(wording->out, INK_STRONG, 1, "Split over %zu devices along dimension %u%s:", count,
	    split->dimension, split->safe == ANSWER_YES ? "" : " (not proven safe)");
	size_t shown = rows_to_show(wording, count, FEW_DEVICES);
	for (size_t at = 0; at < shown; at++)
		say_device(wording, split, at);
	say_rest(wording, count - shown);
	say(wording->out, INK_PLAIN, 2, "In all, send %s and fetch %s; copying everything takes %s and %s.",
	    bytes(wording, split->traffic.sent), bytes(wording, split->traffic.fetched),
	    bytes(wording, split->naive.sent), bytes(wording, split->naive.fetched));
	if (split->uses)
		say(wording->out, INK_WARNING, 2,
		    "A global offset is not enough: the kernel uses %s, which each part would see changed. "
		    "Pass the whole launch's values as arguments.",
		    keep(wording, phrase_flags(geometry_names, split->uses, ", ")));
	else if (!wording->launch->problem)
		say(wording->out, INK_PLAIN, 2, "A global offset for each part is enough.");
}

static void say_runs(struct wording *wording, const struct launch_runs *runs)
{
	char *text = NULL;
	bool varies = runs_split(runs) && runs_split(runs) != vec_last(&runs->by_devices);
	varies |= runs_split(runs) && *runs->by_devices.items;
	for (size_t devices = runs->by_devices.count; devices; devices--) {
		uint64_t times = runs->by_devices.items[devices - 1];
		if (times)
			phrase_add(&text, ", ", "on %s", figure_counted(devices, "device", "devices").text);
		if (times && varies)
			phrase_add(&text, " ", "%s", figure_counted(times, "time", "times").text);
	}
	if (runs->reason)
		phrase_add(&text, ": ", "%s", runs->reason);
	if (runs->bytes_moved)
		phrase_add(&text, "; ", "%s moved", bytes(wording, (int64_t)runs->bytes_moved));
	say(wording->out, INK_STRONG, 1, "Ran %s.", keep(wording, text));
	if (runs->verified == ANSWER_YES)
		say(wording->out, INK_PLAIN, 1, "Verified: run whole, it gives the same bytes.");
	if (runs->verified == ANSWER_NO)
		say(wording->out, INK_WARNING, 1,
		    "Verification failed: run whole, it gives other bytes. The host got those.");
}

void word_launch(const struct launch_findings *findings, size_t index, bool in_full, launch_lines *out)
{
	const struct launch_finding *finding = &findings->launches.items[index];
	const struct launch *launch = &finding->launch;
	struct wording wording = { .launch = launch, .in_full = in_full, .out = out };
	say_heading(&wording, index, finding->times);
	if (launch->problem)
		say(out, INK_WARNING, 1, "Not analysed: %s.", launch->problem);
	say_arguments(&wording);
	if (launch->reaches_further && !launch->problem)
		say(out, INK_WARNING, 1, "It may also access memory that is behind none of its arguments.");
	say_overruns(&wording);
	say_independence(&wording);
	if (in_full && !launch->problem && launch->shape.local[0])
		say_focus(&wording, false);
	if (in_full && !launch->problem)
		say_focus(&wording, true);
	if (findings->devices > 1)
		say_split(&wording, &finding->split);
	if (finding->ran.by_devices.count)
		say_runs(&wording, &finding->ran);
	vec_each(phrase, &wording.phrases)
		free(*phrase);
	vec_free(&wording.phrases);
}

void word_batches(const struct launch_findings *findings, size_t most, launch_lines *out)
{
	size_t count = findings->batches.count;
	if (count)
		say(out, INK_STRONG, 0, "These launches touch disjoint data, and so could run at once:");
	for (size_t at = 0; at < ph_min(count, most); at++) {
		const struct launch_batch *batch = &findings->batches.items[at];
		char *text = NULL;
		vec_each(member, &batch->launches)
			phrase_add(&text, ", ", "#%u %s", *member + 1,
			           findings->launches.items[*member].launch.kernel);
		if (batch->times > 1)
			phrase_add(&text, " ", "(%s times)", figure_exact(batch->times).text);
		vec_push(out, (struct launch_line){ INK_PLAIN, INDENT, text });
	}
	if (count > most)
		say(out, INK_FAINT, 1, "and %zu more; -all shows them", count - most);
}

void launch_lines_free(launch_lines *lines)
{
	vec_each(line, lines)
		free(line->text);
	vec_free(lines);
}

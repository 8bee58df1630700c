#include "report/text/launch_phrases.h"

#include <inttypes.h>

#include "events/figures.h"

enum { LONGEST_PATTERN = 64, PATTERN_GROUP = 8 };

const struct flag_name doubt_names[] = {
	{ DOUBT_DATA, "data", "depends on data in memory" },
	{ DOUBT_ARGUMENT, "argument", "depends on an argument with no value" },
	{ DOUBT_LOCAL_SIZE, "local-size", "depends on the local size" },
	{ DOUBT_DEVICE, "device", "depends on the device" },
	{ DOUBT_BUDGET, "budget", "too much work to evaluate" },
	{ DOUBT_CODE, "code", "the code cannot be followed" },
	{ 0 },
};

const struct flag_name geometry_names[] = {
	{ USES_GROUP_ID, "get_group_id", "get_group_id" },
	{ USES_NUM_GROUPS, "get_num_groups", "get_num_groups" },
	{ USES_GLOBAL_SIZE, "get_global_size", "get_global_size" },
	{ USES_GLOBAL_OFFSET, "get_global_offset", "get_global_offset" },
	{ USES_LINEAR_ID, "get_global_linear_id", "get_global_linear_id" },
	{ USES_LOCAL_SHAPE, "get_local_size", "a local size that the driver chooses" },
	{ 0 },
};

void phrase_add(char **text, const char *separator, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *rest = ph_vformat(format, args), *old = *text;
	va_end(args);
	*text = ph_format("%s%s%s", old ?: "", old ? separator : "", rest);
	free(old);
	free(rest);
}

char *phrase_flags(const struct flag_name *names, unsigned flags, const char *separator)
{
	char *text = NULL;
	for (; names->flag; names++)
		if (flags & names->flag)
			phrase_add(&text, separator, "%s", names->words);
	return text;
}

char *phrase_ids(const uint64_t ids[DIMENSIONS], unsigned dimensions, const char *separator)
{
	char *text = NULL;
	for (unsigned at = 0; at < dimensions; at++)
		phrase_add(&text, separator, "%" PRIu64, ids[at]);
	return text;
}

char *phrase_bytes(int64_t bytes)
{
	static const char *const units[] = { "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	if (bytes == SIZE_UNKNOWN)
		return ph_strdup("an unknown amount");
	if (bytes < 10000)
		return ph_format("%" PRId64 " B", bytes);
	double amount = (double)bytes / 1024;
	size_t unit = 0;
	for (; amount >= 999.5; unit++)
		amount /= 1024;
	return ph_format("%.3g %s", amount, units[unit]);
}

static void add_range(char **text, const struct byte_range *range, int64_t unit)
{
	phrase_add(text, ", ", "%" PRId64, range->begin / unit);
	if (range->end == RANGE_OPEN_END)
		phrase_add(text, "", " to the end");
	else if (range->end - range->begin > unit)
		phrase_add(text, range->begin < 0 ? " to " : "-", "%" PRId64, range->end / unit - 1);
	if (range->count > 1)
		phrase_add(text, "", " (%" PRId64 " times, stride %" PRId64 ")", range->count,
		           range->stride / unit);
}

char *phrase_ranges(const range_list *ranges, int64_t element_size, size_t most)
{
	int64_t unit = element_size;
	vec_each(range, ranges)
		if (range->begin % unit || range->stride % unit ||
		    (range->end != RANGE_OPEN_END && range->end % unit))
			unit = 1;
	char *list = NULL;
	for (size_t at = 0; at < ph_min(ranges->count, most); at++)
		add_range(&list, &ranges->items[at], unit);
	if (ranges->count > most)
		phrase_add(&list, ", ", "and %s up to %" PRId64,
		           figure_counted(ranges->count - most, "more range", "more ranges").text,
		           ranges_limit(ranges) / unit - 1);
	char *text = list ? ph_format("%s%s %s", unit == element_size ? "element" : "byte",
	                              ranges_bytes(ranges) > (uint64_t)unit ? "s" : "", list)
	                  : ph_strdup("nothing");
	free(list);
	return text;
}

char *phrase_pattern(const struct launch_argument *argument, const range_list *all, const range_list *sure)
{
	const struct footprint *whole = &argument->whole;
	int64_t unit = argument->element_size,
		reach = ph_max(ranges_limit(&whole->read), ranges_limit(&whole->written));
	int64_t length = (ph_max(reach, argument->memory.size) + unit - 1) / unit;
	if (length > LONGEST_PATTERN || !all->count || all->items->begin < 0)
		return NULL;
	char text[2 * LONGEST_PATTERN], *next = text;
	for (int64_t at = 0, begin = 0; at < length; at++, begin += unit) {
		if (at && at % PATTERN_GROUP == 0)
			*next++ = '.';
		*next++ = ranges_touch(sure, begin, begin + unit)  ? '1'
		          : ranges_touch(all, begin, begin + unit) ? '?'
		                                                   : '0';
	}
	*next = '\0';
	return ph_strdup(text);
}

char *phrase_place(const struct launch_site *site)
{
	if (!site->line)
		return ph_strdup("an unknown line");
	return site->file ? ph_format("%s:%u", basename(site->file), site->line)
	                  : ph_format("line %u", site->line);
}

const char *argument_kind_name(enum argument_kind kind)
{
	static const char *const names[ARGUMENT_KINDS] = {
		[ARGUMENT_BUFFER] = "buffer", [ARGUMENT_SCALAR] = "scalar", [ARGUMENT_LOCAL] = "local",
		[ARGUMENT_IMAGE] = "image",   [ARGUMENT_PIPE] = "pipe",     [ARGUMENT_GLOBAL] = "global",
	};
	return names[kind];
}

const char *argument_role(const struct launch_argument *argument)
{
	return !argument->used ? "unused" : argument->kind == ARGUMENT_SCALAR ? "variable" : "array";
}

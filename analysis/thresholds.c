#include "analysis/thresholds.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"

static const struct threshold_row {
	const char *name;
	double usual;
	bool is_share;
	const char *meaning;
} rows[THRESHOLD_KINDS] = {
	[THRESHOLD_LONG_INSERT_LENGTH] = { "long-insert-length", 100, false, "inserts in a long insert" },
	[THRESHOLD_LONG_INSERT_SHARE] = { "long-insert-share", 0.3, true, "their share of the operations" },
	[THRESHOLD_SEARCH_COUNT] = { "search-count", 1000, false, "linear searches" },
	[THRESHOLD_SEARCH_LENGTH] = { "search-length", 8, false, "elements in their average" },
	[THRESHOLD_LONG_READ_COUNT] = { "long-read-count", 11, false, "long reads" },
	[THRESHOLD_LONG_READ_COVER] = { "long-read-cover", 0.5, true, "share of the elements in each" },
	[THRESHOLD_LONG_READ_SHARE] = { "long-read-share", 0.3, true, "their share of the accesses" },
	[THRESHOLD_LONG_READ_LENGTH] = { "long-read-length", 32, false, "elements in their average" },
	[THRESHOLD_QUEUE_COUNT] = { "queue-count", 100, false, "edits at each end of a queue" },
	[THRESHOLD_QUEUE_SHARE] = { "queue-share", 0.25, true, "each end's share of the operations" },
	[THRESHOLD_RESERVE_COUNT] = { "reserve-count", 8, false, "reallocations" },
	[THRESHOLD_RESERVE_MOVED] = { "reserve-moved", 1000, false, "elements that they moved" },
	[THRESHOLD_DEQUE_COUNT] = { "deque-count", 100, false, "edits at the front of an array" },
	[THRESHOLD_DEQUE_LENGTH] = { "deque-length", 32, false, "elements that their average shifts" },
	[THRESHOLD_NEVER_READ_WRITES] = { "never-read-writes", 1000, false, "writes to an unread object" },
	[THRESHOLD_NEVER_READ_LENGTH] = { "never-read-length", 64, false, "its elements" },
	[THRESHOLD_COLUMN_SHARE] = { "column-share", 0.3, true, "column walks' share of the accesses" },
	[THRESHOLD_COLUMN_BYTES] = { "column-bytes", 131072, false, "bytes that one of them spans" },
	[THRESHOLD_SORT_COUNT] = { "sort-count", 100, false, "small sorts" },
	[THRESHOLD_GAIN] = { "gain", 0.02, true, "share of the run that a hint must save to be shown" },
};

const char *threshold_name(size_t at)
{
	return at < THRESHOLD_KINDS ? rows[at].name : NULL;
}

struct thresholds thresholds_default(void)
{
	struct thresholds thresholds;
	for (size_t at = 0; at < THRESHOLD_KINDS; at++)
		thresholds.of[at] = rows[at].usual;
	return thresholds;
}

static struct ph_error *with_known_names(struct ph_error *err)
{
	char *list = ph_strdup("the thresholds, with their defaults, are:");
	for (const struct threshold_row *row = rows; row < rows + THRESHOLD_KINDS; row++) {
		char *longer = ph_format("%s\n  %-18s %6g  %s", list, row->name, row->usual, row->meaning);
		free(list);
		list = longer;
	}
	ph_error_hint(err, "%s", list);
	free(list);
	return err;
}

static struct ph_error *parse_value(const struct threshold_row *row, const char *text, double *ret)
{
	char *end;
	double value = strtod(text, &end);
	bool percent = row->is_share && strcmp(end, "%") == 0;
	value /= percent ? 100 : 1;
	if (end == text || (*end && !percent) || !isfinite(value) || value < 0 ||
	    (row->is_share && value > 1))
		return ph_error_new("the threshold %s needs %s, not \"%s\"", row->name,
		                    row->is_share ? "a share such as 0.3 or 30%" : "a number of 0 or more",
		                    text);
	*ret = value;
	return NULL;
}

struct ph_error *thresholds_set(struct thresholds *thresholds, const char *assignment)
{
	size_t length = strcspn(assignment, "=");
	for (size_t at = 0; at < THRESHOLD_KINDS; at++)
		if (strlen(rows[at].name) == length && strncmp(rows[at].name, assignment, length) == 0)
			return parse_value(&rows[at], assignment + length + (assignment[length] == '='),
			                   &thresholds->of[at]);
	return with_known_names(
		ph_error_new("there is no threshold named \"%.*s\"", (int)length, assignment));
}

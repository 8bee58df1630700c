#include "analysis/work.h"

void read_shapes_add(struct read_shapes *sum, const struct read_shapes *more)
{
	amount_add(&sum->covering, more->covering);
	amount_add(&sum->scans, more->scans);
	sum->early_stops += more->early_stops;
	sum->new_stops += more->new_stops;
	sum->leaps += more->leaps;
	sum->whole_passes += more->whole_passes;
	sum->erratic_stops += more->erratic_stops;
	sum->shared_scans += more->shared_scans;
}

void work_add(struct work *sum, const struct work *more)
{
	for (enum action action = 0; action < ACTION_KINDS; action++)
		amount_add(&sum->actions[action], more->actions[action]);
	amount_add(&sum->linear_searches, more->linear_searches);
	amount_add(&sum->long_inserts, more->long_inserts);
	amount_add(&sum->sorted_inserts, more->sorted_inserts);
	amount_add(&sum->front_edits, more->front_edits);
	sum->reordered[0] += more->reordered[0];
	sum->reordered[1] += more->reordered[1];
	read_shapes_add(&sum->shapes, &more->shapes);
	sum->insert_reads += more->insert_reads;
	sum->upkeep += more->upkeep;
}

const char *action_name(enum action action)
{
	static const char *const names[ACTION_KINDS] = {
		[ACTION_READ] = "read",         [ACTION_WRITE] = "write",     [ACTION_INSERT] = "insert",
		[ACTION_DELETE] = "delete",     [ACTION_SEARCH] = "search",   [ACTION_CLEAR] = "clear",
		[ACTION_COPY] = "copy",         [ACTION_REVERSE] = "reverse", [ACTION_SORT] = "sort",
		[ACTION_FOR_EACH] = "for-each",
	};
	return names[action];
}

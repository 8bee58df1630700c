// Storage that each iteration writes again: is it set before it is used, and does the last iteration leave it
// whole?
#include "source/facts/edit.h"
#include "source/facts/storage.h"
#include "source/ir/flow.h"

static bool is_own_write(const struct touch *write)
{
	return !write->at.frame->caller && !write->is_by_argument;
}

static bool has_all_cases(const struct node *choice)
{
	struct bounds values = bounds_of(kid(choice, 0));
	__int128 missing = values.high - values.low + 1;
	vec_each(way, &choice->top->next) {
		long long value = (*way)->name ? strtoll((*way)->name, NULL, 10) : 0;
		missing -= (*way)->kind == NODE_CASE && (*way)->name && values.low <= value &&
		           value <= values.high;
	}
	return !missing;
}

/** Bars the ways past the switches that have a case for each value, or with `all` past every one. */
static void bar_switches(struct node *node, bool all, node_list *barriers)
{
	if (node->kind == NODE_SWITCH && node->bottom && (all || has_all_cases(node)))
		vec_push(barriers, node->bottom);
	for (size_t at = 0; node->kind <= NODE_TRY && at < node->kids.count; at++)
		bar_switches(kid(node, at), all, barriers);
}

// The flow graph also sees through a switch, a goto, or two branches that both write.
static bool is_set_on_ways(const struct study *study, const struct group *group, const struct touch *touch,
                           struct node *goal, bool cases_match)
{
	struct flow_query query = { .after = study->loop->top, .loop = study->loop };
	vec_each(write, &group->writes)
		if (is_own_write(*write) && (!touch || touch_covers(*write, touch)))
			vec_push(&query.barriers, (*write)->site);
	if (!query.barriers.count)
		return false;
	vec_push(&query.goals, goal);
	bar_switches(study->loop, cases_match, &query.barriers);
	return !flow_reaches(&query);
}

static bool is_set_on_every_way(const struct study *study, const struct group *group,
                                const struct touch *touch, struct node *goal)
{
	return is_set_on_ways(study, group, touch, goal, false);
}

bool may_stay_unwritten(const struct study *study, const struct group *group)
{
	return !is_set_on_every_way(study, group, NULL, study->loop->bottom);
}

/** All of the storage. Its subscripts are those of fields, so 0. */
static struct touch whole_of(const struct group *group)
{
	static struct polynomial zeros[MOST_STEPS];
	return (struct touch){ .path = group->start, .subscripts = zeros };
}

// A copy of the whole struct reads, of this storage, just the field that it is.
static bool is_set_before(struct study *study, const struct group *group, const struct touch *read)
{
	struct touch part = *read;
	if (part.path.count < group->start.count) {
		part.path = group->start;
		part.subscripts = whole_of(group).subscripts;
	}
	bool may_be_copied = group->written.form != WRITTEN_INDIRECT || touch_is_fixed(study, &part);
	return may_be_copied &&
	       (read_is_covered(study, &group->writes, &part) ||
	        ((touch_is_fixed(study, &part) || group->writes.items[0]->path.count == group->start.count) &&
	         is_set_on_every_way(study, group, &part, read->site)));
}

static bool meets_a_write(struct study *study, const struct group *group, const struct touch *read)
{
	vec_each(write, &group->writes)
		if (paths_may_meet(&(*write)->path, &read->path) &&
		    overlap_of(study, *write, read).kind != OVERLAP_NONE)
			return true;
	return false;
}

/** A read that may get what another iteration wrote, or NULL. One that may get what was there before counts
 * if `any`. */
static const struct touch *exposed_read(struct study *study, const struct group *group, bool any)
{
	vec_each(read, &group->related)
		if (!(*read)->is_write && !is_set_before(study, group, *read) &&
		    (any || meets_a_write(study, group, *read)))
			return *read;
	return NULL;
}

static bool is_of_one_object(const struct study *study, const struct group *group, const struct touch *read)
{
	// A callee's tests may agree with those around a read in ways that only the run shows.
	bool is_always_read = group->written.form == WRITTEN_SCALAR && !read->at.frame->caller &&
	                      !read->is_by_argument && !read->context->is_guarded;
	vec_each(write, &group->writes)
		if ((is_always_read ? !(*write)->is_by_argument : is_own_write(*write)) &&
		    touch_is_fixed(study, *write) &&
		    (touch_covers(*write, read) ||
		     (touch_is_fixed(study, read) && touch_covers(read, *write))))
			return true;
	return false;
}

static bool is_alike_in_all_iterations(struct study *study, const struct touch *write)
{
	return !write->is_by_argument && touch_repeats(study, write) &&
	       context_repeats(study, write->context);
}

/** Whether the last iteration writes all that any other does. */
static bool ends_whole(struct study *study, const struct group *group)
{
	struct touch whole = whole_of(group);
	touch_list alike = { 0 };
	bool is_whole = true;
	if (is_set_on_every_way(study, group, &whole, study->loop->bottom))
		return true;
	vec_each(write, &group->writes)
		if (is_alike_in_all_iterations(study, *write))
			vec_push(&alike, *write);
	vec_each(write, &group->writes)
		is_whole = is_whole && (is_alike_in_all_iterations(study, *write) ||
		                        read_is_covered(study, &alike, *write) ||
		                        (touch_is_fixed(study, *write) &&
		                         is_set_on_every_way(study, group, *write, study->loop->bottom)));
	vec_free(&alike);
	return is_whole;
}

static bool is_written_again(const struct study *study, const struct group *group, bool *is_sure)
{
	bool is_again = false;
	*is_sure = true;
	vec_each(write, &group->writes) {
		bool repeats = !(*write)->is_by_argument && touch_repeats(study, *write);
		is_again |= repeats;
		*is_sure &= repeats;
	}
	return is_again;
}

static bool says_where_to_write(const struct study *study, const struct touch *read)
{
	vec_each(write, &study->writes)
		if (read->at.node != (*write)->at.node && node_is_within(read->at.node, (*write)->at.node))
			return true;
	return read->type.class == TYPE_POINTER;
}

/** As `for (j = 0; j < m; j++) t = ...; use(t);`, where either each iteration sets it first or none does. */
static bool is_set_in_all_or_none(struct study *study, const struct group *group)
{
	struct touch *write = group->writes.items[0];
	if (group->written.form != WRITTEN_SCALAR || group->writes.count != 1 ||
	    !is_alike_in_all_iterations(study, write) || write->context->has_labels)
		return false;
	// Where none sets it, all would write to the one place that it names.
	vec_each(read, &group->related)
		if (!(*read)->is_write && !is_set_before(study, group, *read) &&
		    ((*read)->time < write->time || says_where_to_write(study, *read) ||
		     context_in_common((*read)->context, write->context) != study->body))
			return false;
	return true;
}

enum written_role scratch_role(struct study *study, struct group *group)
{
	struct written *written = &group->written;
	bool all_repeat, is_single = group->writes.items[0]->path.count == group->start.count;
	if (!is_written_again(study, group, &all_repeat))
		return ROLE_OBSCURE;
	const struct touch *read = exposed_read(study, group, written->form == WRITTEN_SCALAR);
	if (read && is_set_in_all_or_none(study, group)) {
		written->ends_whole = group->needs_old_value = true;
		return ROLE_PRIVATE;
	}
	// Whether a switch with no default always finds its case, only a run can show.
	if (read && is_of_one_object(study, group, read) &&
	    !is_set_on_ways(study, group, read, read->site, true)) {
		written->read_line = touch_line(read);
		return ROLE_CARRIED;
	}
	written->ends_whole = written->form != WRITTEN_INDIRECT && ends_whole(study, group);
	if (read || written->form == WRITTEN_INDIRECT || (!is_single && !written->read_line))
		return all_repeat ? ROLE_REUSED : ROLE_OBSCURE;
	return written->ends_whole || !variable_is_read_later(study, group->variable, true)
	               ? ROLE_PRIVATE
	               : ROLE_SOMETIMES_SET;
}

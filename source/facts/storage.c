// Sorts a loop's writes by the storage that they go to, and makes a row of each.
#include "source/facts/storage.h"

enum { LONGEST_LINE = 200 };

typedef VEC(struct group) group_list;

static enum written_form form_of(const struct study *study, const struct touch *touch)
{
	const struct variable *variable = path_variable(&touch->path);
	if (!path_is_declared(&touch->path) || node_is_in_iteration(variable->declaration, study->loop) ||
	    (variable->is_static && variable->owner && variable->owner != study->loop->function))
		return WRITTEN_INDIRECT;
	struct type element = variable->type;
	while (element.class == TYPE_ARRAY)
		element = type_target(&element);
	if (element.class == TYPE_CLASS && !variable->is_plain_value)
		return WRITTEN_INDIRECT;
	return variable->type.class < TYPE_ARRAY ? WRITTEN_SCALAR : WRITTEN_ARRAY;
}

/** Touches that are alike in all that decides which others they may meet. */
struct likeness {
	touch_list touches;
	uint64_t lines;            // a loop_line_bit for each that a run may name
	uint32_t moving_read_line; // of one under no test, or 0
};

typedef VEC(struct likeness) likeness_list;

uint64_t likeness_key(const struct touch *touch)
{
	const struct path *path = &touch->path;
	uint64_t key = u64_mix(u64_mix((uintptr_t)path_variable(path)) + (uintptr_t)touch->type.details);
	key = u64_mix(key + (touch->type.size << 8 | touch->type.class));
	for (const struct step *step = path->steps; step < path->steps + path->count; step++)
		key = u64_mix(key + 1 + step->kind + (step->member ? (uint64_t)step->member->value << 2 : 0));
	return key;
}

static bool is_on_one_line(const struct touch *touch)
{
	const struct node *statement = touch->at.node;
	while (statement->parent && statement->parent->kind >= NODE_VARIABLE)
		statement = statement->parent;
	return !touch->at.frame->caller && statement->span.end - statement->span.begin < LONGEST_LINE &&
	       statement->span.line == node_last_line(statement);
}

static likeness_list sort_by_likeness(const struct study *study, const touch_list *touches)
{
	likeness_list list = { 0 };
	struct u64_map indices = { 0 };
	vec_each(each, touches) {
		struct touch *touch = *each;
		size_t *index = u64_map_get(&indices, likeness_key(touch));
		if (!index) {
			u64_map_put(&indices, likeness_key(touch),
			            index = ph_memdup(&list.count, sizeof(*index)));
			vec_push(&list, (struct likeness){ 0 });
		}
		struct likeness *likeness = &list.items[*index];
		vec_push(&likeness->touches, touch);
		// In a statement of several lines, or a callee, the line table may give any of them.
		likeness->lines |= is_on_one_line(touch) ? loop_line_bit(touch_line(touch)) : UINT64_MAX;
		if (!touch->is_write && !touch->context->is_guarded &&
		    (touch->path.root == ROOT_UNKNOWN || !touch_repeats(study, touch)))
			likeness->moving_read_line = touch_line(touch);
	}
	u64_map_free(&indices, free);
	return list;
}

static void likenesses_free(likeness_list *list)
{
	vec_each(likeness, list)
		vec_free(&likeness->touches);
	vec_free(list);
}

static void relate(struct study *study, struct group *group, const likeness_list *writes,
                   const struct likeness *others)
{
	const struct touch *other = others->touches.items[0];
	bool meets = false, aliases = false;
	vec_each(write, writes) {
		meets |= paths_may_meet(&write->touches.items[0]->path, &other->path);
		aliases |= touches_may_alias(study, write->touches.items[0], other);
	}
	for (size_t at = 0; meets && at < others->touches.count; at++) {
		struct touch *touch = *vec_push(&group->related, others->touches.items[at]);
		group->is_used_by_callee |= touch->path.mention.frame != &study->own;
	}
	if (meets || !aliases || !group->variable)
		return;
	group->aliased_line = others->moving_read_line ?: group->aliased_line;
	group->written.alias = group->written.alias ?: touch_name(other);
	group->written.alias_lines |= others->lines;
	if (are_overlaid(group->variable, path_variable(&other->path)) && !other->at.frame->caller)
		study->flaw =
			keep_format("%s shares its storage with %s", group->written.name, touch_name(other));
	group->written.is_reachable = true;
	group->meets_unknown |= other->path.root == ROOT_UNKNOWN;
}

static int by_time(const void *left, const void *right)
{
	const struct touch *a = *(struct touch *const *)left, *b = *(struct touch *const *)right;
	return (a->time > b->time) - (a->time < b->time);
}

static void gather_related(struct study *study, struct group *group, const likeness_list *all)
{
	likeness_list writes = sort_by_likeness(study, &group->writes);
	vec_each(others, all)
		relate(study, group, &writes, others);
	likenesses_free(&writes);
	vec_sort(&group->related, by_time);
	vec_each(touch, &group->related)
		if (!(*touch)->is_write && !group->written.read_line)
			group->written.read_line = touch_line(*touch);
}

// Nearly any pointer may lead into a global array, so there it takes a pointer that the unit keeps.
static bool copy_would_be_bypassed(const struct group *group)
{
	const struct written *written = &group->written;
	if (!written->is_reachable)
		return false;
	return group->is_used_by_callee || written->form == WRITTEN_SCALAR || group->variable->overlay ||
	       variable_escapes(group->variable);
}

static void describe_reach(const struct study *study, struct group *group)
{
	struct written *written = &group->written;
	bool is_named = written->form != WRITTEN_INDIRECT;
	bool is_scratch = written->role == ROLE_PRIVATE || written->role == ROLE_SOMETIMES_SET ||
	                  written->role == ROLE_REUSED || written->role == ROLE_COUNTER;
	written->read_later = !is_named || group->needs_old_value ||
	                      variable_is_read_later(study, group->variable, is_scratch);
	group->is_used_by_callee |=
		study->hiding_sites.count && (!is_named || variable_is_exposed(study, group->variable));
	written->is_reachable |= group->is_used_by_callee;
	written->is_bypassed = is_named && copy_would_be_bypassed(group);
	written->size = is_named ? group->variable->type.size : 0;
}

static void describe_group(struct study *study, struct group *group, const likeness_list *all)
{
	struct written *written = &group->written;
	const struct touch *first = group->writes.items[0];
	written->form = form_of(study, first);
	written->write_line = touch_line(first);
	written->is_declared = path_is_declared(&first->path) && !group->variable->is_dummy &&
	                       !group->variable->is_allocated;
	written->variable = group->variable ? name_of_root(&first->path) : NULL;
	written->declared_line = group->variable ? group->variable->span.line : 0;
	gather_related(study, group, all);
	find_role(study, group);
	written->is_fixed = true;
	vec_each(write, &group->writes) {
		written->is_fixed &= touch_is_fixed(study, *write) && touch_covers(first, *write);
		written->is_floating |= (*write)->type.class == TYPE_FLOATING;
		written->write_lines |= loop_line_bit(touch_line(*write));
	}
	written->is_conditional = may_stay_unwritten(study, group);
	describe_reach(study, group);
}

static bool is_counter_of_its_own(const struct study *study, const struct group *group)
{
	return group->variable && !group->pointers &&
	       (group->variable->is_synthetic || (group->variable == study->header.counter &&
	                                          node_is_within(group->variable->declaration, study->loop)));
}

/** A field is no storage of its own if the struct around it is also written whole. */
static struct touch start_of(const struct study *study, const struct touch *write)
{
	struct touch start = *write;
	start.path.count = path_leading_fields(&write->path);
	vec_each(other, &touches_of(study, path_variable(&write->path))->unlike_writes)
		if (start.path.count && paths_may_meet(&(*other)->path, &start.path))
			start.path.count = ph_min(start.path.count, path_leading_fields(&(*other)->path));
	start.path.is_blurred = false;
	return start;
}

/** `total` and `::total` may be one variable. */
static const char *unqualified_name(const struct group *group)
{
	const char *colon = group->variable ? strrchr(group->written.name, ':') : NULL;
	return colon ? colon + 1 : group->written.name;
}

static struct group *group_for(const struct study *study, group_list *groups, const struct touch *write)
{
	struct touch start = start_of(study, write);
	struct group key = { .written.name = touch_name(path_is_declared(&write->path) ? &start : write),
		             .variable = path_variable(&write->path),
		             .start = start.path,
		             .pointers = path_count_steps(&write->path, STEP_POINTER) };
	vec_each(group, groups)
		if (group->variable == key.variable && group->pointers == key.pointers &&
		    strcmp(unqualified_name(group), unqualified_name(&key)) == 0)
			return group;
	return vec_push(groups, key);
}

/** Of those in the loop's file that lead to the frame; else the loop's own call, or NULL. */
static const struct node *first_guarded_call(const struct frame *frame)
{
	const struct frame *own = frame;
	const struct node *found = NULL;
	while (own->caller)
		own = own->caller;
	for (; frame->caller; frame = frame->caller)
		if ((frame->call->span.file == own->function->span.file &&
		     is_guarded((struct expression){ frame->call, frame->caller })) ||
		    (!found && frame->caller == own))
			found = frame->call;
	return found;
}

static void add_site(struct loop_source *source, struct expression at, struct text_site site)
{
	for (; at.frame->caller && at.frame->function->is_system;
	     at = (struct expression){ at.frame->call, at.frame->caller }) {
		site.kind = site.row ? SITE_STORE : SITE_LIBRARY_CALL;
		site.callee = at.frame->call->name;
	}
	struct node *node =
		at.node->kind != NODE_CALL && at.node->parent && at.node->parent->kind >= NODE_ASSIGN
			? at.node->parent
			: at.node;
	if (!node->span.file)
		return;
	const struct node *call = site.prevented_by ? first_guarded_call(at.frame) : NULL;
	if (call && call->span.line == node_last_line(call)) {
		site.through = call->name;
		site.through_line = call->span.line;
	}
	site.file = basename(node->span.file->path);
	site.first_line = node->span.line;
	site.last_line = node_last_line(node);
	if (!source->sites.count || !text_sites_are_equal(&vec_last(&source->sites), &site))
		vec_push(&source->sites, site);
}

/** One whose type would be that of the value, were it a fraction; or NULL. */
static const char *open_macro_in(const struct node *value)
{
	bool passes_type =
		value->kind == NODE_UNARY || value->kind == NODE_CAST || value->kind == NODE_IF ||
		(value->kind == NODE_BINARY && value->op <= OP_SUBTRACT && value->op != OP_REMAINDER);
	const char *found = value->is_open ? value->name : NULL;
	for (size_t at = value->kind == NODE_IF; passes_type && !found && at < value->kids.count; at++)
		found = open_macro_in(kid(value, at));
	return found;
}

// An integer that takes fractions is neither folded into nor stepped.
static const char *open_macro_taken(const struct group *group, const struct touch *write)
{
	const struct node *assignment = write->at.node->parent;
	bool relies_on_type =
		write->type.class == TYPE_INTEGER && (write->fold || group->written.role == ROLE_LINEAR);
	return relies_on_type && assignment->kind == NODE_ASSIGN ? open_macro_in(kid(assignment, 1)) : NULL;
}

/** Whether the value is sure to need an element that moves with the loop, and that no iteration writes by
 * that name. */
static bool takes_element(struct study *study, struct expression value, unsigned depth)
{
	enum { MOST_DEPTH = 6 };
	const struct node *node = value.node;
	bool has_moved;
	if (!node || depth > MOST_DEPTH)
		return false;
	if (node->kind == NODE_VARIABLE)
		return takes_element(study, definition_of(study, value, &has_moved), depth + 1);
	if (node->kind == NODE_CALL)
		return takes_element(study, result_of(value), depth + 1);
	if (node_is_object(node)) {
		struct path path = path_of_object(study, value);
		return path.root == ROOT_OUTER && !path_is_written(study, &path) &&
		       value_of(study, value).is_unknown;
	}
	for (size_t at = 0; node->kind != NODE_IF && node->kind != NODE_ADDRESS && at < node->kids.count;
	     at++)
		if (takes_element(study, kid_of(value, at), depth + 1))
			return true;
	return false;
}

static bool may_pass_element_on(struct study *study, const struct group *group, const struct touch *write)
{
	struct expression assignment = { write->at.node->parent, write->at.frame };
	const struct context *context = write->context;
	while (context != study->body && context && !context->is_loop)
		context = context->outer;
	return group->aliased_line && context == study->body && assignment.node->kind == NODE_ASSIGN &&
	       node_use(write->at.node) == USE_SET && takes_element(study, kid_of(assignment, 1), 0);
}

/**
 * Equal for the writes of one sequence of statements, with the inner loops that are sure to run. It is 0 if a
 * jump may lead between those.
 */
static uint32_t company_of(struct study *study, const struct touch *write)
{
	const struct node *block = write->at.node;
	const struct context *context = write->context;
	while (block->kind > NODE_TRY)
		block = block->parent;
	while (context != study->body && context->is_loop && block->parent &&
	       context->at.node == block->parent && block->parent->parent &&
	       header_surely_enters(block->parent)) {
		block = block->parent->parent;
		context = context->outer;
	}
	if (block->kind != NODE_BLOCK || (block->parent && block->parent->kind == NODE_SWITCH) ||
	    write->context->has_labels || write->is_by_argument || write->at.frame->function->is_system)
		return 0;
	uint64_t key = u64_mix((uintptr_t)block) + (uintptr_t)context;
	const struct touch *first = u64_map_get(&study->companies, key);
	if (!first)
		u64_map_put(&study->companies, key, (void *)(first = write));
	return first->time;
}

static void add_row(struct study *study, struct loop_source *source, const struct group *group)
{
	vec_push(&source->written, group->written);
	source->may_alias |= group->written.alias != NULL;
	vec_each(touch, &group->related)
		(*touch)->row = (*touch)->row ?: source->written.count;
	vec_each(write, &group->writes) {
		const char *macro = open_macro_taken(group, *write);
		source->open_macro = source->open_macro ?: macro;
		(*write)->row = source->written.count;
		struct text_site site = { .kind = SITE_STORE,
			                  .row = source->written.count,
			                  .company = company_of(study, *write),
			                  .is_guarded = (*write)->context->is_guarded,
			                  .takes_open_macro = macro,
			                  .takes_element = may_pass_element_on(study, group, *write),
			                  .prevented_by = switch_of(study, (*write)->context) };
		if (group->written.role != ROLE_DISJOINT && !(*write)->at.frame->function->is_system)
			site.kin = lines_of_kin((*write)->at.node, study->loop);
		if (group->written.role != ROLE_DISJOINT)
			describe_wrapping(study, *write, &site);
		if (group->written.role == ROLE_OBSCURE && !site.wraps)
			site.fits_if = condition_to_keep_rows(study, *write);
		add_site(source, (*write)->at, site);
	}
}

static void add_unfollowed(struct study *study, struct loop_source *source,
                           const struct unfollowed *unfollowed)
{
	struct expression at = unfollowed->at;
	bool is_call = at.node->kind == NODE_CALL;
	add_site(source, at,
	         (struct text_site){ .kind = !is_call                 ? SITE_STORE
	                                     : at.node->calls_library ? SITE_LIBRARY_CALL
	                                                              : SITE_CALL,
	                             .callee = !is_call ? at.frame->function->name : at.node->name ?: at.node->kids.count ? "" : NULL,
	                             .is_guarded = unfollowed->context->is_guarded, .prevented_by = switch_of(study, unfollowed->context) });
}

void describe_writes(struct study *study, struct loop_source *source)
{
	group_list groups = { 0 };
	likeness_list all = sort_by_likeness(study, &study->touches);
	vec_each(write, &study->writes) {
		struct group *group = group_for(study, &groups, *write);
		vec_push(&group->writes, *write);
	}
	vec_each(group, &groups) {
		if (!is_counter_of_its_own(study, group)) {
			describe_group(study, group, &all);
			add_row(study, source, group);
		}
		vec_free(&group->writes);
		vec_free(&group->related);
		vec_free(&group->folded);
	}
	vec_each(at, &study->unfollowed)
		add_unfollowed(study, source, at);
	source->hides_writes = study->unfollowed.count;
	source->has_sites = true;
	likenesses_free(&all);
	vec_free(&groups);
}

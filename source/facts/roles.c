// Sorts a loop's writes by what they write, and says what each such thing is to the loop.
#include <inttypes.h>

#include "source/facts/study.h"
#include "source/ir/flow.h"

struct group {
	struct written written;
	const struct variable *variable; // or NULL
	unsigned pointers;               // on the way to it
	touch_list writes;
	uint32_t aliased_line; // of a moving read, under no test, that a write may meet by another name; or 0
	touch_list related;    // all that may meet a write, with the writes
	bool is_used_by_callee;
	bool meets_unknown; // a pointer that could not be followed may lead to it
};

static unsigned count_steps(const struct path *path, enum step_kind kind)
{
	unsigned count = 0;
	for (unsigned at = 0; at < path->count; at++)
		count += path->steps[at].kind == kind;
	return count;
}

static bool is_declared(const struct path *path)
{
	return path->root == ROOT_OUTER && !path_depth(path) && !count_steps(path, STEP_OWNED);
}

static const char *name_of_root(const struct path *path)
{
	const char *name = path_variable(path)->name, *spelling = node_spelling(path->mention.node);
	return strstr(spelling, keep_format("::%s", name)) && !strchr(spelling, '(') ? spelling : name;
}

const char *touch_name(const struct touch *touch)
{
	const struct path *path = &touch->path;
	if (path->root == ROOT_UNKNOWN) {
		struct node *base = node_without_casts(touch->at.node);
		while (base->kind != NODE_VARIABLE && base->kind != NODE_CALL && base->kids.count)
			base = kid(base, base->kind == NODE_IF);
		return base->variable ? base->variable->name
		       : base->name   ? base->name
		                      : node_spelling(touch->at.node);
	}
	const char *name = name_of_root(path), *joint = ".";
	for (unsigned at = 0; !is_declared(path) && at < path->count; at++) {
		const struct step *step = &path->steps[at];
		if (step->kind == STEP_POINTER && step->addend_count <= !at && !step->is_unknown) {
			joint = !at && path_variable(path)->is_reference ? "." : "->";
		} else if (step->member && step->member->name) {
			name = strcmp(name, "this") == 0
			               ? step->member->name
			               : keep_format("%s%s%s", name, joint, step->member->name);
			joint = ".";
		} else {
			break;
		}
	}
	return name;
}

static enum written_form form_of(const struct study *study, const struct touch *touch)
{
	const struct variable *variable = path_variable(&touch->path);
	if (!is_declared(&touch->path) || node_is_in_iteration(variable->declaration, study->loop) ||
	    (variable->is_static && variable->owner && variable->owner != study->loop->function))
		return WRITTEN_INDIRECT;
	struct type element = variable->type;
	while (element.class == TYPE_ARRAY)
		element = type_target(&element);
	if (element.class == TYPE_CLASS)
		return WRITTEN_INDIRECT;
	return variable->type.class < TYPE_ARRAY ? WRITTEN_SCALAR : WRITTEN_ARRAY;
}

uint32_t touch_line(const struct touch *touch)
{
	return (touch->at.frame->caller ? touch->site : touch->at.node)->span.line;
}

static void gather_related(const struct study *study, struct group *group, struct loop_source *source)
{
	vec_each(each, &study->touches) {
		struct touch *touch = *each;
		bool meets = false, aliases = false;
		vec_each(write, &group->writes)
			meets |= *write == touch || paths_may_meet(&(*write)->path, &touch->path);
		for (size_t at = 0; !meets && !aliases && at < group->writes.count; at++)
			aliases = touches_may_alias(group->writes.items[at], touch);
		if (meets)
			vec_push(&group->related, touch);
		if (meets && !touch->is_write && !group->written.read_line)
			group->written.read_line = touch_line(touch);
		if (aliases && !touch->is_write &&
		    (touch->path.root == ROOT_UNKNOWN || !touch_repeats(study, touch)) &&
		    !is_guarded(study, touch->at))
			group->aliased_line = touch_line(touch);
		group->written.is_reachable |= aliases;
		group->is_used_by_callee |= meets && touch->path.mention.frame != &study->own;
		group->meets_unknown |= aliases && touch->path.root == ROOT_UNKNOWN;
		source->may_alias |= aliases;
	}
}

static bool is_jump(const struct node *node, const void *before)
{
	return node->kind >= NODE_BREAK && node->kind <= NODE_THROW &&
	       node->span.end <= ((const struct node *)before)->span.begin;
}

bool is_guarded(const struct study *study, struct expression at)
{
	for (; at.frame; at = (struct expression){ at.frame->call, at.frame->caller }) {
		struct node *inner = at.node;
		for (; inner->parent && (inner != study->loop || at.frame->caller); inner = inner->parent) {
			const struct node *parent = inner->parent;
			bool chooses = parent->kind == NODE_IF || parent->kind == NODE_SWITCH ||
			               (parent->kind == NODE_BINARY &&
			                (parent->op == OP_ALL || parent->op == OP_ANY));
			if (chooses && kid(parent, 0) != inner)
				return true;
		}
		if (node_find(inner, is_jump, at.node))
			return true;
	}
	return false;
}

static void note_shift(struct written *written, const struct touch *write, const struct touch *other,
                       int64_t shift)
{
	enum dependence_kind kind = other->is_write ? DEPENDENCE_OUTPUT
	                            : shift > 0     ? DEPENDENCE_FLOW
	                                            : DEPENDENCE_ANTI;
	uint64_t distance = llabs(shift);
	if (written->distance &&
	    (kind != written->kind ? kind > written->kind : distance >= written->distance))
		return;
	written->kind = kind;
	written->distance = distance;
	written->write_line = touch_line(write);
	if (!other->is_write)
		written->read_line = touch_line(other);
}

// Also notes the shift to blame, if there is one.
static bool is_disjoint(struct study *study, struct group *group, struct loop_source *source)
{
	if (group->writes.count * group->related.count > MOST_PAIRS)
		return false;
	bool is_proven = !group->meets_unknown;
	vec_each(write, &group->writes)
		vec_each(other, &group->related) {
			if (!paths_may_meet(&(*write)->path, &(*other)->path))
				continue;
			struct overlap overlap = overlap_of(study, *write, *other);
			source->may_alias |= overlap.may_alias;
			is_proven &= overlap.kind == OVERLAP_NONE;
			if (overlap.kind == OVERLAP_SHIFTED && !is_guarded(study, (*write)->at) &&
			    !is_guarded(study, (*other)->at))
				note_shift(&group->written, *write, *other, overlap.distance);
		}
	return is_proven;
}

static enum reduction common_fold(const struct group *group)
{
	enum reduction fold = group->writes.items[0]->fold;
	vec_each(touch, &group->related)
		if ((*touch)->fold != fold || (*touch)->path.is_blurred)
			return REDUCTION_NONE;
	return group->meets_unknown ? REDUCTION_NONE : fold;
}

static bool is_declared_inside(const struct node *node, const void *loop)
{
	return node->kind == NODE_CALL ||
	       (node->variable &&
	        (node_is_within(node->variable->declaration, loop) || node->variable->is_synthetic));
}

static bool is_changed_inside(const struct node *node, const void *loop)
{
	for (size_t at = 0; node->variable && at < node->variable->uses.count; at++) {
		struct node *use = node->variable->uses.items[at];
		if (node_use(use) != USE_PART && node_is_within(use, loop) && use_may_change(use))
			return true;
	}
	return is_declared_inside(node, loop);
}

static const char *element_of(const struct study *study, const struct group *group)
{
	const struct touch *first = group->writes.items[0];
	vec_each(touch, &group->related)
		if ((*touch)->at.frame->caller || !touch_is_fixed(study, *touch) ||
		    !touch_covers(first, *touch))
			return NULL;
	if (!first->path.count || count_steps(&first->path, STEP_FIELD) ||
	    count_steps(&first->path, STEP_OWNED) || path_depth(&first->path) > 1 ||
	    node_find(first->at.node, is_changed_inside, study->loop))
		return NULL;
	const char *spelling = node_spelling(first->at.node), *name = group->written.name;
	if (strcmp(spelling, name) == 0)
		return name; // a reference
	if (strcmp(spelling, keep_format("*%s", name)) == 0)
		return keep_format("%s[0]", name);
	bool is_plain = strncmp(spelling, keep_format("%s[", name), strlen(name) + 1) == 0;
	struct type target = type_target(&group->variable->type);
	return is_plain && !*type_library_name(&target) && group->variable->type.class != TYPE_PLAIN
	               ? spelling
	               : NULL;
}

static enum written_role reduction_role(const struct study *study, struct group *group)
{
	group->written.element = element_of(study, group);
	// A clause takes only numbers and plain arrays of them.
	if (group->variable->type.class == TYPE_PLAIN ||
	    count_steps(&group->writes.items[0]->path, STEP_FIELD))
		group->written.form = WRITTEN_INDIRECT;
	return ROLE_REDUCTION;
}

static const char *linear_step(struct study *study, const struct group *group)
{
	struct stepping stepping;
	int64_t amount;
	if (group->written.form != WRITTEN_SCALAR || type_details(&group->variable->type)->is_iterator ||
	    !is_linear(study, group->variable, &stepping))
		return NULL;
	if (polynomial_is_number(value_of(study, (struct expression){ stepping.amount, &study->own }),
	                         &amount))
		return keep_format("%" PRId64, stepping.subtracts ? -amount : amount);
	if (node_find(stepping.amount, is_changed_inside, study->loop))
		return NULL;
	const char *spelling = node_spelling(stepping.amount);
	if (stepping.amount->span.begin <= stepping.assignment->span.begin || !*spelling) // a macro made both
		return NULL;
	return stepping.subtracts ? keep_format("-(long)(%s)", spelling) : spelling;
}

static bool is_sure_write(const struct touch *write)
{
	return !write->at.frame->caller && !write->is_by_argument;
}

// Whether an iteration can get to `goal` without a write that covers `touch`, or without any if that is NULL.
static bool may_be_unset(const struct study *study, const struct group *group, const struct touch *touch,
                         struct node *goal)
{
	struct flow_query query = { .after = study->loop->top, .loop = study->loop };
	vec_push(&query.goals, goal);
	vec_each(write, &group->writes)
		if (is_sure_write(*write) && (!touch || touch_covers(*write, touch)))
			vec_push(&query.barriers, (*write)->site);
	return flow_reaches(&query);
}

// Whether a copy that starts out empty would do.
static bool uses_only_what_it_sets(const struct study *study, const struct group *group)
{
	vec_each(touch, &study->touches)
		if (!(*touch)->is_write && path_variable(&(*touch)->path) == group->variable &&
		    !path_depth(&(*touch)->path) && may_be_unset(study, group, *touch, (*touch)->site))
			return false;
	return true;
}

static bool is_always_set_whole(const struct study *study, const struct group *group)
{
	const struct touch whole = { .path = { .root = ROOT_OUTER,
		                               .mention = group->writes.items[0]->path.mention } };
	return !may_be_unset(study, group, &whole, study->loop->bottom);
}

static bool meets_a_write(struct study *study, const struct group *group, const struct touch *read)
{
	vec_each(write, &group->writes)
		if (paths_may_meet(&(*write)->path, &read->path) &&
		    overlap_of(study, *write, read).kind != OVERLAP_NONE)
			return true;
	return false;
}

static enum written_role role_of_fixed(struct study *study, struct group *group)
{
	bool is_obscure = false;
	vec_each(each, &group->related) {
		const struct touch *read = *each;
		if (read->is_write || !may_be_unset(study, group, read, read->site) ||
		    !meets_a_write(study, group, read))
			continue;
		vec_each(write, &group->writes)
			if (touch_covers(*write, read) ||
			    (touch_is_fixed(study, read) && touch_covers(read, *write))) {
				group->written.read_line = touch_line(read);
				return ROLE_CARRIED;
			}
		is_obscure = true;
	}
	if (is_obscure)
		return ROLE_OBSCURE;
	if (group->written.form == WRITTEN_INDIRECT || !uses_only_what_it_sets(study, group))
		return ROLE_REUSED;
	if (is_always_set_whole(study, group) || !variable_is_read_later(study, group->variable, true))
		return ROLE_PRIVATE;
	return group->written.form == WRITTEN_SCALAR ? ROLE_SOMETIMES_SET : ROLE_REUSED;
}

static bool has_unguarded_write(const struct study *study, const struct group *group)
{
	vec_each(write, &group->writes)
		if (!is_guarded(study, (*write)->at))
			return true;
	return false;
}

static enum written_role role_of(struct study *study, struct group *group, struct loop_source *source)
{
	struct written *written = &group->written;
	bool is_fixed = true, is_own = true, repeats = true;
	vec_each(write, &group->writes) {
		if (!group->variable || (*write)->type.is_volatile)
			return ROLE_OBSCURE;
		is_fixed &= !(*write)->is_by_argument && touch_is_fixed(study, *write);
		is_own &= is_sure_write(*write);
		repeats &= !(*write)->is_by_argument && (*write)->path.count && touch_repeats(study, *write);
	}
	if (group->variable == study->header.counter && !group->pointers)
		return ROLE_COUNTER;
	if (written->form != WRITTEN_SCALAR && is_disjoint(study, group, source))
		return ROLE_DISJOINT;
	if ((written->reduction = common_fold(group)))
		return reduction_role(study, group);
	if ((written->step = linear_step(study, group)))
		return ROLE_LINEAR;
	if (is_fixed && is_own)
		return role_of_fixed(study, group);
	repeats |= is_fixed && has_unguarded_write(study, group);
	vec_each(write, &group->writes)
		if (!(*write)->fold && touch_meets_neighbour(study, *write) &&
		    !is_guarded(study, (*write)->at))
			note_shift(written, *write, *write, 1);
	return repeats ? ROLE_REUSED : written->distance ? ROLE_SHIFTED : ROLE_OBSCURE;
}

// Nearly any pointer may lead into a global array, so there it takes a pointer that the unit keeps.
static bool copy_would_be_bypassed(const struct group *group)
{
	const struct written *written = &group->written;
	if (!written->is_reachable || (written->role > ROLE_REDUCTION && written->role != ROLE_REUSED))
		return false;
	return group->is_used_by_callee || written->form == WRITTEN_SCALAR ||
	       variable_escapes(group->variable);
}

static void describe_group(struct study *study, struct group *group, struct loop_source *source)
{
	struct written *written = &group->written;
	const struct touch *first = group->writes.items[0];
	written->form = form_of(study, first);
	written->write_line = touch_line(first);
	gather_related(study, group, source);
	written->role = role_of(study, group, source);
	const struct touch *read = written->role >= ROLE_REUSED && !first->type.is_volatile
	                                   ? read_of_state(study, &group->writes, &group->related)
	                                   : NULL;
	if (read) {
		written->role = ROLE_CARRIED;
		written->read_line = touch_line(read);
	}
	if (written->role == ROLE_DISJOINT || written->role == ROLE_OBSCURE)
		written->read_line = written->read_line ?: group->aliased_line;
	if (written->role != ROLE_SHIFTED)
		written->kind = written->distance = 0;
	vec_each(write, &group->writes) {
		written->is_floating |= (*write)->type.class == TYPE_FLOATING;
		written->write_lines |= loop_line_bit(touch_line(*write));
	}
	written->is_conditional = may_be_unset(study, group, NULL, study->loop->bottom);
	bool is_named = written->form != WRITTEN_INDIRECT && group->variable;
	bool is_scratch = written->role == ROLE_PRIVATE || written->role == ROLE_SOMETIMES_SET ||
	                  written->role == ROLE_REUSED || written->role == ROLE_COUNTER;
	written->read_later = !is_named || variable_is_read_later(study, group->variable, is_scratch);
	group->is_used_by_callee |=
		study->hiding_sites.count && (!is_named || variable_is_exposed(study, group->variable));
	written->is_reachable |= group->is_used_by_callee;
	if (is_named && !study->flaw && copy_would_be_bypassed(group))
		study->flaw = keep_format("a callee or a pointer may use %s, and would miss a thread's copy",
		                          written->name);
	written->size = is_named ? group->variable->type.size : 0;
}

static bool is_counter_of_its_own(const struct study *study, const struct group *group)
{
	return group->variable && !group->pointers &&
	       (group->variable->is_synthetic || (group->variable == study->header.counter &&
	                                          node_is_within(group->variable->declaration, study->loop)));
}

void describe_writes(struct study *study, struct loop_source *source)
{
	VEC(struct group) groups = { 0 };
	vec_each(write, &study->writes) {
		struct group key = { .written.name = touch_name(*write),
			             .variable = path_variable(&(*write)->path),
			             .pointers = count_steps(&(*write)->path, STEP_POINTER) };
		struct group *found = NULL;
		vec_each(group, &groups)
			if (group->variable == key.variable && group->pointers == key.pointers &&
			    strcmp(group->written.name, key.written.name) == 0)
				found = group;
		found = found ? found : vec_push(&groups, key);
		vec_push(&found->writes, *write);
	}
	vec_each(group, &groups) {
		if (!is_counter_of_its_own(study, group)) {
			describe_group(study, group, source);
			vec_push(&source->written, group->written);
		}
		vec_free(&group->writes);
		vec_free(&group->related);
	}
	vec_free(&groups);
	source->hides_writes = study->hiding_sites.count;
}

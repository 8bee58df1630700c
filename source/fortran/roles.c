// Says what each variable that a loop may write is to that loop.
#include <inttypes.h>

#include "source/fortran/study.h"

// The optimiser may keep so much of an array in registers, where the run shows nothing of it.
enum { REGISTER_ELEMENTS = 64, SMALL_ARRAY_BYTES = 4096 };

struct group {
	struct study *study;
	const struct entity *variable;
	const touch_list *touches, *writes;
	struct written written;
	const struct touch *alias; // of another variable that may be the same storage; or NULL
};

void study_each_variable(struct study *study,
                         void (*visit)(struct study *study, const touch_list *touches,
                                       const touch_list *writes, void *context),
                         void *context)
{
	struct u64_map seen = { 0 };
	for (size_t first = 0; first < study->touches.count; first++) {
		struct entity *variable = study->touches.items[first]->variable;
		touch_list touches = { 0 }, writes = { 0 };
		if (u64_map_get(&seen, (uintptr_t)variable))
			continue;
		u64_map_put(&seen, (uintptr_t)variable, variable);
		vec_each(touch, &study->touches) {
			if ((*touch)->variable == variable)
				vec_push(&touches, *touch);
			if ((*touch)->variable == variable && (*touch)->is_write)
				vec_push(&writes, *touch);
		}
		visit(study, &touches, &writes, context);
		vec_free(&touches);
		vec_free(&writes);
	}
	u64_map_free(&seen, NULL);
}

bool is_exposed(const struct study *study, const struct entity *variable)
{
	const struct scope *owner = scope_procedure(variable->scope);
	return !(variable->traits & TRAIT_CONSTANT) &&
	       (entity_is_global(variable) || variable->traits & (TRAIT_TARGET | TRAIT_POINTER) ||
	        owner != study->procedure || is_named_elsewhere(owner, variable));
}

bool may_share_storage(const struct touch *a, const struct touch *b)
{
	unsigned traits_a = a->variable->traits, traits_b = b->variable->traits;
	if ((traits_a | traits_b) & TRAIT_CONSTANT || a->variable == b->variable)
		return false;
	enum value_class class_a = entity_type(a->variable).class, class_b = entity_type(b->variable).class;
	bool differ = class_a && class_b && class_a != class_b && class_a != CLASS_DERIVED &&
	              class_b != CLASS_DERIVED;
	return (!differ && ((a->is_indirect && (b->is_indirect || traits_b & TRAIT_TARGET)) ||
	                    (b->is_indirect && traits_a & TRAIT_TARGET))) ||
	       traits_a & traits_b & TRAIT_ENTANGLED ||
	       (traits_a & traits_b & TRAIT_COMMON && a->variable->scope != b->variable->scope &&
	        strcmp(a->variable->common, b->variable->common) == 0);
}

/** Other than by its name in the loop's text, so that a thread's copy would be missed. */
static bool is_reachable(struct group *group)
{
	const struct study *study = group->study;
	bool is_reached = group->variable->traits & (TRAIT_ENTANGLED | TRAIT_UNSEEN) ||
	                  (study->calls_unseen && is_exposed(study, group->variable));
	vec_each(touch, group->touches)
		is_reached |= (*touch)->is_in_callee;
	vec_each(write, group->writes)
		if (write == group->writes->items || (*write)->is_indirect != write[-1]->is_indirect)
			vec_each(other, &study->touches)
				if ((!group->alias || group->alias->is_write) &&
				    may_share_storage(*write, *other))
					group->alias = *other;
	return is_reached || group->alias;
}

static bool is_unconditional(const struct group *group, const struct touch *touch)
{
	for (const struct statement *at = touch->site; at != group->study->loop; at = at->loop)
		if (at->is_masked || !is_passed_in_each_iteration(at, at->loop))
			return false;
	return true;
}

static void note_shift(struct written *written, const struct touch *write, const struct touch *other,
                       int64_t shift)
{
	enum dependence_kind kind = other->is_write ? DEPENDENCE_OUTPUT
	                            : shift > 0     ? DEPENDENCE_FLOW
	                                            : DEPENDENCE_ANTI;
	if (written->distance &&
	    (kind != written->kind ? kind > written->kind : (uint64_t)llabs(shift) >= written->distance))
		return;
	written->kind = kind;
	written->distance = llabs(shift);
	written->write_line = write->site->source->line;
	written->read_line = other->is_write ? written->read_line : other->site->source->line;
}

/** Also notes the shift to blame, if there is one. */
static bool is_disjoint(struct group *group)
{
	bool is_proved = true;
	vec_each(write, group->writes)
		vec_each(other, group->touches) {
			struct overlap overlap = touches_overlap(group->study, *write, *other);
			is_proved &= overlap.kind == OVERLAP_NONE;
			if (overlap.kind == OVERLAP_SHIFTED && overlap.distance &&
			    is_unconditional(group, *write) && is_unconditional(group, *other))
				note_shift(&group->written, *write, *other, overlap.distance);
		}
	return is_proved;
}

static enum reduction common_fold(const struct group *group)
{
	enum reduction fold = group->writes->items[0]->fold;
	vec_each(touch, group->touches)
		if ((*touch)->fold != fold || (*touch)->is_blurred)
			return REDUCTION_NONE;
	return fold;
}

static bool jumps_back(const struct statement *loop)
{
	struct statement *const *statements = scope_procedure(loop->scope)->statements.items;
	for (size_t at = loop->index + 1; at < loop->end->index; at++)
		for (const struct way *way = statements[at]->ways; way; way = way->next)
			if (way->to->index <= at && statements[at] != statements[at]->loop->end)
				return true;
	return false;
}

/** NULL unless `k = k + constant` runs once in each iteration. */
static const char *linear_step(const struct group *group)
{
	const struct touch *write = group->writes->items[0];
	const struct statement *site = write->site, *loop = group->study->loop;
	const struct expression *sum =
		write->fold == REDUCTION_SUM ? expression_without_brackets(site->values) : NULL;
	int64_t step;
	if (!sum || group->writes->count != 1 || entity_type(group->variable).class != CLASS_INTEGER ||
	    site->loop != loop || !is_unconditional(group, write) || jumps_back(loop))
		return NULL;
	bool is_first = expressions_are_equal(sum->left, site->targets);
	if (!(is_first || expressions_are_equal(sum->right, site->targets)) ||
	    !constant_value(site->scope, is_first ? sum->right : sum->left, &step))
		return NULL;
	return arena_take_text(scope_arena(site->scope),
	                       ph_format("%" PRId64, *sum->name == '-' ? -step : step));
}

/** A read that may see what an earlier iteration left; or NULL. */
static const struct touch *first_exposed_read(const struct group *group)
{
	vec_each(touch, group->touches)
		if (!(*touch)->is_write && !read_is_covered(group->study, group->writes, *touch))
			return *touch;
	return NULL;
}

static bool is_read_later(const struct group *group, bool is_scratch)
{
	return group->written.is_reachable ||
	       flow_is_read_later(group->study->loop, group->variable, is_scratch);
}

/** To code that cannot be followed, so it may turn out not to be written at all. */
static bool is_only_passed_on(const struct group *group)
{
	vec_each(write, group->writes)
		if (!(*write)->is_guessed)
			return false;
	return group->study->hides_writes;
}

static enum written_role role_of_scalar(struct group *group)
{
	struct written *written = &group->written;
	if ((written->reduction = common_fold(group)))
		return ROLE_REDUCTION;
	if ((written->step = linear_step(group)))
		return ROLE_LINEAR;
	const struct touch *exposed = first_exposed_read(group);
	if (exposed) {
		written->read_line = exposed->site->source->line;
		return is_only_passed_on(group) ? ROLE_OBSCURE : ROLE_CARRIED;
	}
	return is_always_set(group->study, group->writes) || !is_read_later(group, true) ? ROLE_PRIVATE
	                                                                                 : ROLE_SOMETIMES_SET;
}

static enum written_role role_of_fold(struct group *group, bool repeats, bool is_fixed)
{
	const struct touch *first = group->writes->items[0];
	struct written *written = &group->written;
	if (entity_type(group->variable).class ==
	    CLASS_DERIVED) // a clause takes only numbers and arrays of them
		written->form = WRITTEN_INDIRECT;
	if (is_fixed && !(written->size && written->size <= SMALL_ARRAY_BYTES)) {
		written->element = name_between(scope_arena(first->site->scope), first->designator->text,
		                                first->designator->text + first->designator->length);
		return ROLE_REDUCTION;
	}
	return repeats ? ROLE_REUSED : ROLE_REDUCTION;
}

static enum written_role role_of_elements(struct group *group)
{
	struct study *study = group->study;
	struct written *written = &group->written;
	bool some_repeat = false, all_repeat = true, is_fixed = true, is_loose = false;
	bool may_be_in_registers = written->size && written->size <= REGISTER_BYTES;
	if (is_disjoint(group))
		return group->alias ? ROLE_OBSCURE : ROLE_DISJOINT;
	vec_each(write, group->writes) {
		bool repeats = touch_repeats(study, *write);
		some_repeat |= repeats;
		all_repeat &= repeats;
		is_fixed &= repeats && touch_width(study, *write) == 1;
		is_loose |= (*write)->is_by_argument && !(*write)->is_sure;
		may_be_in_registers |= repeats && touch_width(study, *write) <= REGISTER_ELEMENTS;
	}
	if (!written->is_reachable && (written->reduction = common_fold(group)))
		return role_of_fold(group, some_repeat, is_fixed);
	const struct touch *exposed = first_exposed_read(group);
	if (!exposed && written->read_line && !is_read_later(group, true))
		return is_loose || written->form == WRITTEN_INDIRECT ? ROLE_REUSED : ROLE_PRIVATE;
	study->hides_writes |= is_loose;
	if (some_repeat && may_be_in_registers && (exposed || is_loose))
		return ROLE_CARRIED;
	if (is_loose || written->is_reachable)
		return written->distance ? ROLE_SHIFTED : ROLE_OBSCURE;
	if (all_repeat)
		return ROLE_REUSED;
	return written->distance ? ROLE_SHIFTED : some_repeat ? ROLE_CARRIED : ROLE_OBSCURE;
}

static bool has_assumed_size(const struct entity *variable)
{
	each_item(bound, variable->bounds)
		if (!bound->next && bound->text[bound->length - 1] == '*')
			return true;
	return false;
}

static enum written_form form_of(const struct group *group)
{
	const struct entity *variable = group->variable;
	bool is_nameable = !has_assumed_size(variable) && !(variable->traits & TRAIT_OPTIONAL) &&
	                   scope_find(group->study->loop->scope, variable->name) == variable;
	vec_each(write, group->writes)
		is_nameable &= !(*write)->is_indirect;
	enum value_class class = entity_type(variable).class;
	bool has_parts = variable->rank || class == CLASS_DERIVED || group->writes->items[0]->count;
	return !is_nameable ? WRITTEN_INDIRECT : has_parts ? WRITTEN_ARRAY : WRITTEN_SCALAR;
}

static enum written_role role_of(struct group *group)
{
	const struct touch *first = group->writes->items[0];
	bool is_whole = !group->variable->rank && entity_type(group->variable).class != CLASS_DERIVED &&
	                !first->count;
	if (!is_whole)
		return role_of_elements(group);
	if (group->written.form == WRITTEN_SCALAR && !group->written.is_reachable)
		return role_of_scalar(group);
	// No clause would be right.
	if (is_only_passed_on(group) || (group->written.form == WRITTEN_SCALAR && !first_exposed_read(group)))
		return ROLE_OBSCURE;
	return ROLE_CARRIED;
}

/** Whether some iteration may leave out a write that another makes. */
static bool is_conditional(struct group *group)
{
	const struct statement *loop = group->study->loop;
	bool is_any_sure = false, are_all_sure = true;
	vec_each(write, group->writes) {
		const struct statement *barrier =
			(*write)->is_sure ? write_barrier(group->study, *write, loop) : NULL;
		bool is_sure = barrier && is_passed_in_each_iteration(barrier, loop) &&
		               touch_is_dense(group->study, *write);
		are_all_sure &= is_sure;
		is_any_sure |= is_unconditional(group, *write);
	}
	return group->written.role == ROLE_REUSED ? !are_all_sure : !is_any_sure;
}

bool is_iterations_own(const struct study *study, const struct entity *variable)
{
	for (const struct scope *outer = study->loop->scope; outer; outer = outer->host)
		if (outer == variable->scope)
			return false;
	return variable->scope->kind == SCOPE_BLOCK && !(variable->traits & TRAIT_SAVED) &&
	       !variable->scope->saves_all &&
	       (!(variable->traits & TRAIT_POINTER) || variable->traits & TRAIT_ASSOCIATE);
}

/** A DO variable cannot change while its loop runs, so to pass it on is not to write it. */
static bool is_active_counter(const struct touch *write)
{
	for (const struct statement *loop = write->site->loop; loop; loop = loop->loop)
		if (loop->targets && scope_find(loop->scope, loop->targets->name) == write->variable)
			return write->is_by_argument;
	return false;
}

static void describe_variable(struct study *study, const touch_list *touches, const touch_list *writes,
                              void *context)
{
	struct loop_source *source = context;
	if (!writes->count || is_iterations_own(study, writes->items[0]->variable))
		return;
	struct group group = { study, writes->items[0]->variable, touches, writes, { 0 }, NULL };
	struct written *written = &group.written;
	enum value_class class = entity_type(group.variable).class;
	*written = (struct written){ .name = group.variable->name,
		                     .form = form_of(&group),
		                     .write_line = writes->items[0]->site->source->line,
		                     .is_floating = class == CLASS_REAL || class == CLASS_COMPLEX,
		                     .size = entity_size(group.variable) };
	vec_each(touch, touches)
		if (!(*touch)->is_write && !written->read_line)
			written->read_line = (*touch)->site->source->line;
	vec_each(write, writes)
		written->write_lines |= loop_line_bit((*write)->site->source->line);
	written->is_reachable = is_reachable(&group);
	source->may_alias |= group.alias != NULL;
	if (group.alias && !group.alias->is_write && !written->read_line)
		written->read_line = group.alias->site->source->line;
	written->role = role_of(&group);
	written->is_conditional = is_conditional(&group);
	written->read_later =
		is_read_later(&group, written->role == ROLE_PRIVATE || written->role == ROLE_REUSED);
	if (written->role != ROLE_SHIFTED)
		written->kind = written->distance = 0;
	// The run knows a dummy argument's storage by its owner's name.
	if (written->role >= ROLE_DISJOINT && written->role != ROLE_REUSED &&
	    written->form == WRITTEN_ARRAY &&
	    (group.variable->traits & TRAIT_DUMMY || class == CLASS_DERIVED))
		written->form = WRITTEN_INDIRECT;
	vec_push(&source->written, *written);
}

void study_describe(struct study *study, struct loop_source *source)
{
	size_t kept = 0;
	vec_each(touch, &study->touches)
		if (!(*touch)->is_write ||
		    !(is_active_counter(*touch) ||
		      ((*touch)->variable->traits & TRAIT_IN && !(*touch)->is_indirect)))
			study->touches.items[kept++] = *touch;
	study->touches.count = kept;
	study_each_variable(study, describe_variable, source);
	source->hides_writes = study->hides_writes;
}

// What threads would do differently around the loop: exceptions, errno, forks, the floating-point
// environment and the stack.
#include "source/facts/edit.h"
#include "source/ir/flow.h"

enum { MOST_SYSTEM_DEPTH = 6 };

static const char ERRNO[] = "__errno_location";
static const char errno_readers[] = " perror warn vwarn err verr ";
static const char parsers[] = " strtol strtoll strtoul strtoull strtod strtof strtold strtoimax strtoumax ";
static const char float_environment[] =
	" fesetround fesetenv feupdateenv feholdexcept fesetmode feenableexcept fedisableexcept fetestexcept"
	" fegetexceptflag _mm_setcsr __builtin_ia32_ldmxcsr ieee_set_rounding_mode ieee_set_halting_mode"
	" ieee_set_underflow_mode ieee_set_status ieee_get_flag ";

/** Of the unit's own functions. */
struct survey {
	const struct unit *unit;
	struct u64_map calls_in, calls_of; // a node_list for each function
	struct u64_map errno_answers;      // by node and depth
	bool has_try, reads_errno;
	uint32_t hazards;
};

static bool is_call_of(const struct node *node, const char *names)
{
	return node->kind == NODE_CALL && node->name && is_listed(node->name, names);
}

static bool is_errno(const struct node *node)
{
	return node->kind == NODE_POINTEE && kid(node, 0)->kind == NODE_CALL &&
	       strcmp(kid(node, 0)->name ?: "", ERRNO) == 0;
}

static node_list *calls_for(struct u64_map *lists, const struct function *function)
{
	node_list *calls = u64_map_get(lists, (uintptr_t)function);
	if (!calls)
		u64_map_put(lists, (uintptr_t)function, calls = keep_new(node_list));
	return calls;
}

static void survey_node(struct survey *survey, struct node *node)
{
	vec_each(child, &node->kids)
		survey_node(survey, *child);
	survey->has_try |= node->kind == NODE_TRY;
	survey->reads_errno |= is_errno(node) || is_call_of(node, errno_readers);
	survey->hazards |= hazard_if(is_call_of(node, " fork daemon forkpty "), HAZARD_UNIT_FORKS) |
	                   hazard_if(is_call_of(node, float_environment), HAZARD_UNIT_SETS_FLOAT_MODE);
	if (node->kind == NODE_CALL)
		vec_push(calls_for(&survey->calls_in, node->function), node);
	if (node->kind == NODE_CALL && node->callee)
		vec_push(calls_for(&survey->calls_of, node->callee), node);
}

static struct survey *survey_of(const struct unit *unit)
{
	static struct survey survey;
	if (survey.unit == unit)
		return &survey;
	survey = (struct survey){ .unit = unit };
	for (size_t at = 0; at < unit->functions.count; at++)
		if (!unit->functions.items[at]->is_system)
			survey_node(&survey, function_body(unit->functions.items[at]));
	return &survey;
}

/** Of the loop and all that it calls. */
struct walk {
	const struct function *function; // the loop's
	struct u64_map seen;             // functions and their variables
	uint32_t hazards;
	bool may_set_errno;
	uint64_t frame_bytes;
};

bool element_is_in_range(const struct node *element)
{
	struct node *subscript = element->kind == NODE_ELEMENT ? node_without_casts(kid(element, 1)) : NULL;
	const struct node *loop =
		subscript && subscript->kind == NODE_VARIABLE ? loop_counting(subscript) : NULL;
	if (!loop)
		return false;
	struct header header = header_of(loop);
	const struct node *size = node_without_casts(header.bound);
	return header.comparison == OP_LESS && bounds_of(subscript).low >= 0 && size->kind == NODE_MEMBER &&
	       size->value < 0 && nodes_are_equal(kid(size, 0), kid(element, 0));
}

static bool catches_all(const struct node *try)
{
	struct span handlers = try->span;
	handlers.begin = kid(try, 0)->span.end;
	struct text text = span_text(&handlers);
	return memmem(text.bytes, text.size, "(...)", strlen("(...)"));
}

static void note_node(struct walk *walk, const struct node *node, bool is_tried)
{
	bool sets_errno = is_call_of(node, parsers) || (is_errno(node) && node_use(node) == USE_SET);
	bool is_unseen = node->kind == NODE_CALL && node->op == CALL_UNKNOWN && !node->callee;
	// A bare `throw;` of the library only passes on what was thrown elsewhere.
	bool throws = node->kind == NODE_THROW ? node->kids.count || !node->function->is_system
	                                       : node->throws && !element_is_in_range(node);
	walk->hazards |= hazard_if(throws && !is_tried, HAZARD_THROWS) |
	                 hazard_if(node->may_throw && !is_tried, HAZARD_UNSEEN_CALLEE) |
	                 hazard_if(sets_errno, HAZARD_SETS_ERRNO) |
	                 hazard_if(node->type.class == TYPE_FLOATING || is_unseen, HAZARD_USES_FLOATS);
	walk->may_set_errno |= sets_errno || is_unseen ||
	                       (node->kind == NODE_CALL && !node->callee &&
	                        (node->op == CALL_ALLOCATE || node->type.class == TYPE_FLOATING));
	struct variable *variable = node->variable;
	bool is_new = variable && (node->kind == NODE_DECLARE ||
	                           (variable->owner == node->function && variable->owner != walk->function &&
	                            is_in_fortran(node)));
	if (is_new && !variable->is_static && !u64_map_get(&walk->seen, (uintptr_t)variable)) {
		u64_map_put(&walk->seen, (uintptr_t)variable, variable);
		walk->frame_bytes += variable->type.size;
		walk->hazards |= hazard_if(has_variable_length(node), HAZARD_UNSIZED_FRAME);
	}
	walk->hazards |= hazard_if(is_call_of(node, " alloca __builtin_alloca "), HAZARD_UNSIZED_FRAME);
}

static void walk_node(struct walk *walk, struct node *node, bool is_tried, unsigned system_depth)
{
	note_node(walk, node, is_tried);
	vec_each(child, &node->kids)
		walk_node(walk, *child,
		          is_tried ||
		                  (node->kind == NODE_TRY && child == node->kids.items && catches_all(node)),
		          system_depth);
	struct function *callee = node->kind == NODE_CALL ? node->callee : NULL;
	uint64_t key = (uintptr_t)callee + is_tried;
	if (!callee || u64_map_get(&walk->seen, key) ||
	    (callee->is_system && system_depth == MOST_SYSTEM_DEPTH))
		return;
	u64_map_put(&walk->seen, key, callee);
	walk_node(walk, function_body(callee), is_tried, callee->is_system ? system_depth + 1 : 0);
}

// A call whose result is checked reports through errno itself.
static bool takes_over_errno(struct node *call)
{
	if (call->op != CALL_VISIBLE)
		return call->op != CALL_LIBRARY && node_value_is_used(call);
	while (call->parent->kind == NODE_UNARY || call->parent->kind == NODE_BINARY)
		call = call->parent;
	return call->parent->kind == NODE_IF && kid(call->parent, 0) == call;
}

// In the function of `start`, or in what that calls.
static bool errno_is_read_after(struct survey *survey, struct node *start, unsigned depth)
{
	bool *answer = u64_map_get(&survey->errno_answers, (uintptr_t)start + depth);
	if (answer)
		return *answer;
	struct flow_query query = { .after = start };
	const node_list *calls = calls_for(&survey->calls_in, start->function);
	vec_each(each, calls) {
		struct node *call = *each;
		if (is_errno(call->parent) && node_use(call->parent) == USE_SET)
			vec_push(&query.barriers, call->parent->parent);
		else if (is_errno(call->parent) || is_call_of(call, errno_readers) ||
		         (depth && call->callee && !call->callee->is_system &&
		          errno_is_read_after(survey, call->callee->entry, depth - 1)))
			vec_push(&query.goals, call);
		else if (takes_over_errno(call))
			vec_push(&query.barriers, call);
	}
	u64_map_put(&survey->errno_answers, (uintptr_t)start + depth, answer = keep_new(bool));
	return *answer = flow_reaches(&query);
}

static bool errno_is_read_later(struct survey *survey, struct node *start, struct u64_map *seen)
{
	if (errno_is_read_after(survey, start, 1))
		return true;
	if (u64_map_get(seen, (uintptr_t)start->function))
		return false;
	u64_map_put(seen, (uintptr_t)start->function, start);
	const node_list *calls = calls_for(&survey->calls_of, start->function);
	vec_each(call, calls)
		if (errno_is_read_later(survey, *call, seen))
			return true;
	return false;
}

static bool is_in_try(const struct node *node)
{
	for (; node->parent; node = node->parent)
		if (node->parent->kind == NODE_TRY && kid(node->parent, 0) == node)
			return true;
	return false;
}

static uint32_t hazards_of_line_uses(const struct node *edited)
{
	uint32_t hazards = 0, last = edited->function->unit->line_uses.count ? node_last_line(edited) : 0;
	vec_each(use, &edited->function->unit->line_uses)
		if (use->file == edited->span.file)
			hazards |= HAZARD_FILE_USES_LINES |
			           hazard_if(edited->span.line <= use->line && use->line <= last,
			                     HAZARD_USES_LINES);
	return hazards;
}

/** `loop` is where threads would have ended: a loop, or a function's entry. */
static void describe_surroundings(struct node *loop, struct walk walk, struct edit_facts *facts)
{
	struct survey *survey = survey_of(loop->function->unit);
	struct u64_map callers = { 0 };
	bool is_called = strcmp(loop->function->name ?: "", "main") != 0;
	facts->hazards |=
		walk.hazards | survey->hazards |
		hazard_if(is_called && !loop->function->unit->is_whole_program, HAZARD_UNSEEN_CALLER) |
		hazard_if(is_in_try(loop) || (is_called && survey->has_try), HAZARD_CAUGHT);
	if (walk.may_set_errno && survey->reads_errno && errno_is_read_later(survey, loop, &callers))
		edit_obstruct(facts, "it may set errno, which is read later, and each thread has its own");
	if (walk.frame_bytes > LARGEST_FRAMES)
		edit_obstruct(facts, "the local variables of an iteration may not fit on a thread's stack");
	u64_map_free(&walk.seen, NULL);
	u64_map_free(&callers, NULL);
}

static bool only_frees(const struct study *study)
{
	bool frees = false;
	vec_each(each, &study->writes) {
		const struct node *call = (*each)->at.node->parent;
		bool is_free = call->kind == NODE_CALL && call->op == CALL_ALLOCATE &&
		               (!call->name || strcmp(call->name, "free") == 0);
		if (!is_free && (*each)->path.count)
			return false;
		frees |= is_free && (*each)->path.root == ROOT_OUTER;
	}
	return frees && !study->unfollowed.count;
}

void describe_context(const struct study *study, struct edit_facts *facts)
{
	struct walk walk = { .function = study->loop->function,
		             .hazards = hazards_of_line_uses(study->loop) };
	vec_each(array, &study->sized_arrays) // a test keeps them small
		u64_map_put(&walk.seen, (uintptr_t)array->node->variable, array->node);
	for (unsigned part = LOOP_TEST; part <= LOOP_BODY; part++)
		walk_node(&walk, kid(study->loop, part), false, 0);
	describe_surroundings(study->loop, walk, facts);
	facts->hazards |= hazard_if(only_frees(study), HAZARD_ONLY_FREES);
}

void describe_function_context(struct function *function, struct edit_facts *facts)
{
	struct walk walk = { .function = function, .hazards = hazards_of_line_uses(function_body(function)) };
	walk_node(&walk, function_body(function), false, 0);
	describe_surroundings(function->entry, walk, facts);
}

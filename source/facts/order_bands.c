// A loop whose iterations each run some loops over the same rows, also in callees, is a wavefront if what one
// row needs of another always goes the same way. Each thread can then keep a band of rows throughout.
#include "source/facts/order.h"

enum { MOST_PAIRS = 100000 };

struct pass {
	struct context *context;
	struct polynomial row, low, high;
	bool descends;
};

struct bands {
	struct study *study;
	const struct loop_source *source;
	struct band_facts facts;
	VEC(struct pass) passes; // in the order in which they run
	uint64_t waits[2];       // a bit for each pass that needs lower rows first, and for higher ones
	struct u64_map answers;
};

static struct context *outermost_in_body(const struct study *study, struct context *context)
{
	while (context && context->outer != study->body)
		context = context->outer;
	return context;
}

/** Or NULL. */
static const struct pass *pass_of(const struct bands *bands, const struct touch *touch)
{
	const struct context *context = outermost_in_body(bands->study, touch->context);
	vec_each(pass, &bands->passes)
		if (pass->context == context)
			return pass;
	return NULL;
}

static bool is_switched_off(struct bands *bands, const struct context *context)
{
	const char *condition = switch_of(bands->study, context);
	vec_each(known, &bands->facts.switches)
		if (condition && strcmp(*known, condition) == 0)
			return true;
	if (condition)
		vec_push(&bands->facts.switches, condition);
	return condition;
}

static bool is_scratch(const struct loop_source *source, const struct touch *write)
{
	const struct written *written = write->row ? &source->written.items[write->row - 1] : NULL;
	if (!written) // a counter that the header declares
		return write->path.root == ROOT_OUTER && !write->path.count && !write->at.frame->caller &&
		       node_is_within(path_variable(&write->path)->declaration, write->context->at.node);
	return (written->role == ROLE_PRIVATE || written->role == ROLE_COUNTER) && written->is_declared &&
	       !written->read_later && !path_variable(&write->path)->is_static;
}

static bool add_pass(struct bands *bands, struct context *context)
{
	struct study *study = bands->study;
	if (!context || !context->is_loop || context->has_labels || context->is_left_early ||
	    bands->passes.count == MOST_PASSES)
		return false;
	struct header header = header_of(context->at.node);
	const struct counter *counter = counter_of(study, context->at);
	if (!steps_by_one(&header) || !header.counter->type.is_signed || !header.bound->type.is_signed ||
	    !counter->starts_at_zero || !counts_plainly(&header))
		return false;
	bool is_inclusive = header.comparison == OP_AT_MOST || header.comparison == OP_AT_LEAST;
	struct polynomial first = value_of(study, (struct expression){ header.start, context->at.frame }),
			  last = polynomial_add(
				  value_of(study, (struct expression){ header.bound, context->at.frame }),
				  polynomial_number(is_inclusive         ? 0
	                                            : header.counts_down ? 1
	                                                                 : -1));
	const struct pass *pass = vec_push(
		&bands->passes, (struct pass){ context, counter->value, header.counts_down ? last : first,
	                                       header.counts_down ? first : last, header.counts_down });
	return is_invariant(study, first) && is_invariant(study, last) &&
	       polynomials_are_equal(&pass->low, &bands->passes.items->low) &&
	       polynomials_are_equal(&pass->high, &bands->passes.items->high);
}

// Every thread runs what lies between the passes, so that may write only the thread's own variables.
static bool find_passes(struct bands *bands)
{
	struct study *study = bands->study;
	vec_each(call, &study->unfollowed)
		if (!is_switched_off(bands, call->context))
			return false;
	vec_each(each, &study->writes) {
		const struct touch *write = *each;
		if ((is_scratch(bands->source, write) && !write->at.frame->caller) ||
		    (!pass_of(bands, write) && is_switched_off(bands, write->context)))
			continue;
		if (write->path.root != ROOT_OUTER || !write->row || write->row > MOST_WAVEFRONT_ROWS ||
		    (!pass_of(bands, write) && !add_pass(bands, outermost_in_body(study, write->context))))
			return false;
		bands->facts.rows |= UINT64_C(1) << (write->row - 1);
	}
	return bands->passes.count;
}

static bool is_shared(const struct bands *bands, const struct touch *write)
{
	return write->row && write->row <= MOST_WAVEFRONT_ROWS && bands->facts.rows >> (write->row - 1) & 1;
}

// A cast hides which elements are meant, but not from the callee's own pointer, if that stays the same.
static struct touch as_callee_sees(struct study *study, const struct touch *touch)
{
	struct touch seen = *touch;
	struct frame *frame = touch->at.frame, alone = { .function = frame->function };
	if (!frame->caller || touch->is_by_argument)
		return seen;
	seen.path = path_of_object(study, (struct expression){ touch->at.node, &alone });
	seen.path.mention.frame = frame;
	if (seen.path.root != ROOT_OUTER || path_depth(&seen.path) != 1 ||
	    !is_invariant(study, value_of(study, seen.path.mention)))
		return *touch;
	seen.subscripts = keep(ph_calloc(seen.path.count + 1, sizeof(*seen.subscripts)));
	for (unsigned at = 0; at < seen.path.count; at++) {
		for (unsigned addend = 0; addend < seen.path.steps[at].addend_count; addend++)
			seen.path.steps[at].addends[addend].value.frame = frame;
		seen.subscripts[at] = subscript_of(study, &seen.path, at);
	}
	u64_map_free(&alone.changes, NULL);
	return seen;
}

struct member {
	struct touch touch;
	const struct pass *pass;
};

static bool keep_to_their_row(const struct study *study, const struct member *a, const struct member *b)
{
	for (unsigned at = 0, count = comparable_steps(&a->touch.path, &b->touch.path); at < count; at++) {
		struct polynomial in_a = polynomial_subtract(a->touch.subscripts[at], a->pass->row),
				  in_b = polynomial_subtract(b->touch.subscripts[at], b->pass->row);
		if (is_invariant(study, in_a) && polynomials_are_equal(&in_a, &in_b))
			return true;
	}
	return false;
}

static void note_waits(struct bands *bands, const struct member *first, const struct member *second)
{
	struct study *study = bands->study;
	uint64_t key = question_key(study, &first->touch, &second->touch);
	if (u64_map_get(&bands->answers, key))
		return;
	u64_map_put(&bands->answers, key, bands);
	for (int down = 0; down < 2; down++) {
		bool may_share_iteration = first->pass < second->pass ||
		                           (first->pass == second->pass && first->pass->descends == down);
		struct crossing crossing = { first->pass->row, second->pass->row, down,
			                     !may_share_iteration };
		if (may_cross_rows(study, &first->touch, &second->touch, &crossing))
			bands->waits[down] |= UINT64_C(1) << (second->pass - bands->passes.items);
	}
}

/** With all that it may meet. */
static bool weigh_write(struct bands *bands, const struct touch *write)
{
	struct study *study = bands->study;
	vec_each(each, &touches_of(study, path_variable(&write->path))->all) {
		const struct touch *other = *each;
		struct member a = { *write, pass_of(bands, write) }, b = { *other, pass_of(bands, other) };
		if (!paths_may_meet(&write->path, &other->path) ||
		    (!b.pass && is_switched_off(bands, other->context)))
			continue;
		if (write->path.is_blurred && write->at.frame == other->at.frame)
			a.touch = as_callee_sees(study, write), b.touch = as_callee_sees(study, other);
		if (!a.pass || !b.pass || a.touch.path.is_blurred || b.touch.path.is_blurred ||
		    path_depth(&a.touch.path) > 1 || !paths_may_meet(&a.touch.path, &b.touch.path))
			return false;
		if (keep_to_their_row(study, &a, &b))
			continue;
		note_waits(bands, &a, &b);
		note_waits(bands, &b, &a);
		if (bands->waits[false] && bands->waits[true])
			return false;
	}
	return true;
}

static bool find_waits(struct bands *bands)
{
	size_t pairs = 0;
	vec_each(write, &bands->study->writes)
		if (is_shared(bands, *write) && pass_of(bands, *write) &&
		    ((pairs += touches_of(bands->study, path_variable(&(*write)->path))->all.count) >
		             MOST_PAIRS ||
		     !weigh_write(bands, *write)))
			return false;
	return bands->waits[false] || bands->waits[true];
}

/** `own` is from a study of the pass alone. */
static bool is_known_as_shared(const struct bands *bands, const struct pass *pass, const struct touch *own)
{
	vec_each(write, &bands->study->writes) {
		const struct frame *frame = (*write)->at.frame, *own_frame = own->at.frame;
		if ((*write)->at.node != own->at.node)
			continue;
		while (own_frame->caller && frame->call == own_frame->call)
			frame = frame->caller, own_frame = own_frame->caller;
		if (!own_frame->caller && frame == pass->context->at.frame)
			return is_shared(bands, *write);
	}
	return false;
}

static bool goes_on_early(const struct node *node, const void *loop)
{
	return node->kind == NODE_CONTINUE && jump_owner(node) == loop;
}

// The directives would bind to any other region from which it is called.
static bool is_only_reached_here(const struct frame *frame)
{
	for (; frame->caller; frame = frame->caller)
		if (calls_in_unit(frame->function)->count != 1 || frame->function->is_in_header ||
		    is_in_template(frame->function))
			return false;
	return true;
}

static bool describe_pass(struct bands *bands, const struct pass *pass, bool descends)
{
	struct node *loop = pass->context->at.node, *body = kid(loop, LOOP_BODY);
	struct study *own = keep_new(struct study);
	struct loop_source source = { 0 };
	struct edit_facts edit = { 0 };
	if (loop->is_from_macro || has_conditional_text(loop) ||
	    !is_only_reached_here(pass->context->at.frame))
		return false;
	own->loop = loop;
	study_loop(own);
	describe_writes(own, &source);
	describe_obstacles(own, &source);
	bool suits = !source.obstacle;
	if (suits)
		(is_in_fortran(loop) ? describe_fortran_loop : describe_counting)(own, &edit);
	vec_each(write, &own->writes)
		suits = suits && (is_scratch(&source, *write) || is_known_as_shared(bands, pass, *write));
	loop_source_free(&source);
	struct text text = file_text(loop->span.file);
	struct band_pass facts = {
		.digest = loop_source_digest(text.bytes, text.size),
		.whole = is_in_fortran(loop) ? node_range(loop) : statement_range(loop),
		.header_end = edit.header_end ?: header_text_of(loop, &own->header).end,
		.waits = bands->waits[descends] >> (pass - bands->passes.items) & 1,
		.reversed = pass->descends == descends ? NULL : edit.downward,
	};
	facts.body = is_in_fortran(loop) ? facts.whole.begin : statement_range(only_statement(body)).begin;
	vec_push(&bands->facts.passes, facts);
	return suits && !edit.texts[TEXT_OBSTACLE] &&
	       !(edit.hazards & (HAZARD_FALSE_ENTRY | HAZARD_MISCOUNT)) && facts.whole.end && facts.body &&
	       (pass->descends == descends || (facts.reversed && !facts.waits)) &&
	       !(facts.waits && node_find(body, goes_on_early, loop));
}

void describe_bands(struct study *study, const struct loop_source *source, struct band_facts *ret)
{
	struct bands bands = { .study = study, .source = source };
	bool suits = find_passes(&bands) && find_waits(&bands) &&
	             unaliased_rows(study, source, bands.facts.rows) == bands.facts.rows;
	vec_each(pass, &bands.passes)
		suits = suits && describe_pass(&bands, pass, bands.waits[true]);
	if (suits)
		*ret = bands.facts;
	else
		band_facts_free(&bands.facts);
	vec_free(&bands.passes);
	u64_map_free(&bands.answers, NULL);
}

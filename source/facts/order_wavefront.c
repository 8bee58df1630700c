// A nest is a wavefront if no iteration of the inner loop needs, from an earlier row, one that lies more than
// a little ahead of itself.
#include "source/facts/order.h"

struct node *only_statement(struct node *body)
{
	while (body->kind == NODE_BLOCK && body->kids.count == 1)
		body = kid(body, 0);
	return body;
}

bool steps_by_one(const struct header *header)
{
	return !header->flaw && header->counter->type.class == TYPE_INTEGER &&
	       header->counter->type.size >= sizeof(int) && header->comparison != OP_UNEQUAL &&
	       (node_is_integer(header->step.amount, 1) || node_is_integer(header->step.amount, -1)) &&
	       (header->counter->type.is_signed || !header->counts_down);
}

// gcc waits for ever for the row before an unsigned 0, and before any unsigned int.
static bool can_count_rows(const struct header *header)
{
	const struct type *type = &header->counter->type;
	return steps_by_one(header) &&
	       (type->is_signed || (type->size == sizeof(long) && bounds_of(header->start).low > 0));
}

static bool is_changed(const struct node *node, const void *loop)
{
	for (size_t at = 0; node->variable && at < node->variable->uses.count; at++)
		if (node_is_within(node->variable->uses.items[at], loop) &&
		    use_may_change(node->variable->uses.items[at]))
			return true;
	return node->kind == NODE_CALL || node->kind == NODE_ASSIGN;
}

// OpenMP works out both loops' lengths before the first row.
static bool is_fixed(struct study *study, struct node *end)
{
	return is_invariant(study, value_of(study, (struct expression){ end, &study->own })) &&
	       !node_find(end, is_changed, study->loop);
}

// It may be bad if the outer loop has no iteration.
static bool may_fault(const struct node *node, const void *loop)
{
	if (node->kind == NODE_BINARY && (node->op == OP_DIVIDE || node->op == OP_REMAINDER))
		return kid(node, 1)->kind != NODE_INTEGER;
	if (node->kind != NODE_POINTEE && node->kind != NODE_ELEMENT)
		return false;
	const struct variable *base = kid(node, 0)->variable;
	return kid(node, 1)->kind != NODE_INTEGER ||
	       (node->kind == NODE_POINTEE ? !base || !node_mentions(kid(loop, LOOP_TEST), base)
	                                   : node->is_owned);
}

uint64_t collapsible_loop(struct study *study)
{
	struct node *loop = study->loop, *inner = only_statement(kid(loop, LOOP_BODY));
	if (loop->op != LOOP_FOR || inner->kind != NODE_LOOP || inner->op != LOOP_FOR ||
	    inner->is_from_macro || !span_holds(&loop->span, &inner->span))
		return 0;
	struct header header = header_of(inner);
	if (header.flaw || !header.start || header.counter->type.class != TYPE_INTEGER ||
	    study->header.counter->type.class != TYPE_INTEGER || header.step.amount->kind != NODE_INTEGER ||
	    !strcmp(header.counter->name, study->header.counter->name) ||
	    memchr(span_text(&loop->span).bytes, '#', inner->span.begin - loop->span.begin))
		return 0;
	bool is_safe = header_surely_enters(loop) || (!node_find(header.start, may_fault, loop) &&
	                                              !node_find(header.bound, may_fault, loop));
	return is_safe && is_fixed(study, header.start) && is_fixed(study, header.bound) ? inner->span.begin
	                                                                                 : 0;
}

/** Adds the row to the wavefront if all its dependences fit. */
static void try_row(struct study *study, unsigned row, symbol_id column, struct wavefront_facts *wave)
{
	bool looks_ahead = wave->looks_ahead;
	vec_each(write, &study->writes) {
		if ((*write)->row != row)
			continue;
		if ((*write)->path.root != ROOT_OUTER)
			return;
		vec_each(other, &touches_of(study, path_variable(&(*write)->path))->all) {
			if (!paths_may_meet(&(*write)->path, &(*other)->path))
				continue;
			looks_ahead = looks_ahead || may_meet_ahead(study, *write, *other, column, 0);
			if (looks_ahead && may_meet_ahead(study, *write, *other, column, WAVEFRONT_REACH))
				return;
		}
	}
	wave->looks_ahead = looks_ahead;
	wave->rows |= UINT64_C(1) << (row - 1);
}

/** The pointer that never changes, and from which this one was copied. NULL if there is none. */
static const struct variable *origin_of(const struct variable *pointer)
{
	for (size_t at = 0; pointer && at < pointer->uses.count; at++)
		if (use_may_change(pointer->uses.items[at]))
			return NULL;
	const struct node *declaration = pointer ? pointer->declaration : NULL;
	if (!declaration || !declaration->kids.count)
		return pointer;
	const struct variable *source = node_without_casts(kid(declaration, 0))->variable;
	return source == pointer ? NULL : origin_of(source);
}

/** What the touch is in the caller's terms, if it goes through a parameter. */
static struct touch as_passed(struct study *study, const struct touch *touch, struct node *call)
{
	const struct function *function = study->loop->function;
	const struct variable *root = path_depth(&touch->path) == 1 && touch->path.steps->kind == STEP_POINTER
	                                      ? origin_of(path_variable(&touch->path))
	                                      : NULL;
	struct touch passed = *touch;
	struct frame frame = { .function = call->function };
	for (size_t at = 0; at < function->parameters.count && at + function->has_self < call->kids.count;
	     at++)
		if (function->parameters.items[at] == root) {
			struct expression argument = { kid(call, at + function->has_self),
				                       keep(ph_memdup(&frame, sizeof(frame))) };
			passed.path = path_of_target(study, argument);
			path_blur(&passed.path);
		}
	return passed;
}

// The run cannot vouch for two names, since it shows dependences on the row anyway. The unit's calls can.
static bool may_be_aliased(struct study *study, const struct touch *write, const node_list *calls)
{
	vec_each(other, &study->touches) {
		if (paths_may_meet(&write->path, &(*other)->path) || !touches_may_alias(study, write, *other))
			continue;
		vec_each(call, calls) {
			struct touch a = as_passed(study, write, *call), b = as_passed(study, *other, *call);
			if (paths_may_meet(&a.path, &b.path) || touches_may_alias(study, &a, &b))
				return true;
		}
		if (!calls->count)
			return true;
	}
	return false;
}

uint64_t unaliased_rows(struct study *study, const struct loop_source *source, uint64_t rows)
{
	vec_each(write, &study->writes) {
		unsigned row = (*write)->row - 1;
		if (row < MOST_WAVEFRONT_ROWS && rows >> row & 1 && source->written.items[row].alias &&
		    may_be_aliased(study, *write, calls_in_unit(study->loop->function)))
			rows &= ~(UINT64_C(1) << row);
	}
	return rows;
}

static bool is_wide_unsigned(const struct type *type)
{
	return !type->is_signed && type->size >= sizeof(long);
}

// As a long, the start and the bound must be what they are to the counter.
bool counts_plainly(const struct header *header)
{
	const struct node *test = header->bound->parent;
	struct bounds all = bounds_of_type(&header->counter->type),
		      start = bounds_of(node_without_casts(header->start)),
		      bound = bounds_of(node_without_casts(header->bound));
	return kid(test, 1) == header->bound && start.low >= all.low && start.high <= all.high &&
	       (header->bound->type.is_signed || (bound.low >= 0 && start.low >= 0));
}

static bool describe_header(struct node *inner, const struct header *header, struct wavefront_facts *wave)
{
	struct header_text text = header_text_of(inner, header);
	wave->whole = statement_range(inner);
	wave->header = (struct text_range){ inner->span.begin, text.end };
	wave->inner = header->counter->name;
	wave->declaration = text.declaration;
	wave->start = text.start;
	wave->bound = text.bound ? as_operand(text.bound) : NULL;
	wave->test = text.after_counter;
	wave->step = header->counts_down ? "--" : "++";
	wave->inner_descends = header->counts_down;
	wave->is_inclusive = header->comparison == OP_AT_MOST || header->comparison == OP_AT_LEAST;
	wave->is_wide_unsigned =
		is_wide_unsigned(&header->counter->type) || is_wide_unsigned(&header->bound->type);
	return text.declaration && !strstr(text.declaration, "auto") && text.start && text.bound &&
	       text.is_counter_bare && !*text.before_counter && text.body_begin && wave->whole.end;
}

// The patch takes the DO statements apart itself.
static bool describe_do(const struct study *study, struct node *inner, struct wavefront_facts *wave)
{
	struct header header = header_of(inner);
	wave->whole = node_range(inner);
	wave->header = (struct text_range){ inner->span.begin, kid(inner, LOOP_INIT)->span.end };
	wave->outer = kid(kid(study->loop, LOOP_INIT), 0)->name ?: wave->outer;
	wave->inner = kid(kid(inner, LOOP_INIT), 0)->name ?: header.counter->name;
	wave->inner_descends = header.counts_down;
	return !inner->flaw && !header.counter->is_synthetic && wave->header.end < wave->whole.end &&
	       node_last_line(inner) < node_last_line(study->loop);
}

void describe_wavefront(struct study *study, const struct loop_source *source, struct wavefront_facts *wave)
{
	struct node *inner = only_statement(kid(study->loop, LOOP_BODY));
	if (inner->kind != NODE_LOOP || inner->op != LOOP_FOR || inner->is_from_macro ||
	    source->hides_writes || node_find(inner, leaves_loop, inner))
		return;
	struct header header = header_of(inner);
	const struct counter *column = counter_of(study, (struct expression){ inner, &study->own });
	struct wavefront_facts found = { .outer = study->header.counter->name,
		                         .outer_descends = study->header.counts_down };
	if (!can_count_rows(&study->header) || !steps_by_one(&header) || !column->starts_at_zero ||
	    !is_fixed(study, header.start) || !is_fixed(study, header.bound) || !counts_plainly(&header) ||
	    !strcmp(header.counter->name, found.outer) ||
	    !(is_in_fortran(inner) ? describe_do(study, inner, &found)
	                           : describe_header(inner, &header, &found)))
		return;
	for (unsigned row = 0; row < ph_min(source->written.count, MOST_WAVEFRONT_ROWS); row++)
		if ((source->written.items[row].role > ROLE_REDUCTION &&
		     source->written.items[row].role != ROLE_DISJOINT) ||
		    (source->written.items[row].role == ROLE_REDUCTION &&
		     !source->written.items[row].is_fixed))
			try_row(study, row + 1, column->symbol, &found);
	found.rows = unaliased_rows(study, source, found.rows);
	if (found.rows)
		*wave = found;
}

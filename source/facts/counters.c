// A loop's counter as its start plus its step times the number of the iteration, and the limits on that.
#include "source/facts/folds.h"
#include "source/facts/study.h"
#include "source/ir/flow.h"

static bool is_written_elsewhere(const struct study *study, const struct variable *variable,
                                 const struct frame *frame)
{
	vec_each(write, &touches_of(study, variable)->writes)
		if (!path_depth(&(*write)->path) && (*write)->at.frame != frame)
			return true;
	return false;
}

static bool may_change_in(const struct node *node, const void *loop)
{
	if (node->kind != NODE_VARIABLE)
		return node->kind == NODE_CALL || node->kind == NODE_ASSIGN || node_is_object(node);
	vec_each(use, &node->variable->uses)
		if (node_is_within(*use, loop) && use_may_change(*use))
			return true;
	return false;
}

struct limiter {
	struct study *study;
	struct counter *counter;
	const struct node
		*outside; // or NULL; a loop around the studied one, in which a limit must not change
};

/** Keeps the counter at least `margin` above or below `end`. Of min(a, b) as an upper end, both count. */
static void limit(const struct limiter *limiter, struct expression end, bool is_upper, int64_t margin)
{
	struct counter *counter = limiter->counter;
	bool is_invariant_end =
		end.node && !(limiter->outside && node_find(end.node, may_change_in, limiter->outside));
	struct polynomial value = is_invariant_end ? value_of(limiter->study, end) : POLYNOMIAL_UNKNOWN;
	struct polynomial room = polynomial_subtract(value, counter->value);
	struct node *operands[2];
	bool has_moved;
	if (!room.is_unknown) {
		vec_push(&counter->limits, polynomial_subtract(is_upper ? room : polynomial_negate(room),
		                                               polynomial_number(margin)));
		counter->repeats &= value_repeats(limiter->study, value);
		return;
	}
	if (is_invariant_end && (end.node = node_without_casts(end.node))->kind == NODE_VARIABLE)
		end = definition_of(limiter->study, end, &has_moved);
	if (is_invariant_end && end.node &&
	    extreme_operands(node_without_casts(end.node), operands) ==
	            (is_upper ? REDUCTION_MIN : REDUCTION_MAX)) {
		limit(limiter, (struct expression){ operands[0], end.frame }, is_upper, margin);
		limit(limiter, (struct expression){ operands[1], end.frame }, is_upper, margin);
	} else {
		counter->is_exact = counter->repeats = false;
	}
}

static bool has_integer_ends(const struct header *header, struct polynomial step)
{
	int64_t number;
	return header->counter->type.class == TYPE_INTEGER && header->bound->type.class != TYPE_FLOATING &&
	       !(polynomial_is_number(step, &number) && (number < 0) != header->counts_down);
}

static void limit_by_header(const struct limiter *limiter, const struct header *header, struct frame *frame,
                            struct polynomial step)
{
	struct counter *counter = limiter->counter;
	if (!has_integer_ends(header, step)) {
		counter->is_exact = counter->repeats = false;
		return;
	}
	if (!counter->starts_at_zero)
		limit(limiter, (struct expression){ header->start, frame }, header->counts_down, 0);
	limit(limiter, (struct expression){ header->bound, frame }, !header->counts_down,
	      header->comparison != OP_AT_MOST && header->comparison != OP_AT_LEAST);
	if (!header->flaw && !limiter->outside && is_invariant(limiter->study, step)) // or it would never end
		vec_push(&counter->limits,
		         polynomial_subtract(header->counts_down ? polynomial_negate(step) : step,
		                             polynomial_number(1)));
}

static struct polynomial start_of(struct study *study, const struct header *header, struct frame *frame)
{
	return header->start && header->counter->type.class == TYPE_INTEGER
	               ? value_of(study, (struct expression){ header->start, frame })
	               : POLYNOMIAL_UNKNOWN;
}

static void count_iterations(struct counter *counter, struct polynomial start, struct polynomial step)
{
	struct polynomial number = polynomial_symbol(counter->symbol);
	counter->value = polynomial_add(start, polynomial_multiply(step, number));
	counter->starts_at_zero = true;
	vec_push(&counter->limits, number);
}

static void read_own_counter(struct study *study, struct counter *counter)
{
	const struct header *header = &study->header;
	struct polynomial step =
		header->counter ? value_of_step(study, &header->step, &study->own) : POLYNOMIAL_UNKNOWN;
	counter->symbol = study->driver;
	if (!header->counter || !is_invariant(study, step) || polynomial_is_zero(step)) {
		count_iterations(counter, POLYNOMIAL_UNKNOWN, step);
		return;
	}
	struct polynomial start = start_of(study, header, &study->own);
	counter->variable = header->counter;
	counter->is_exact = true;
	count_iterations(counter, is_invariant(study, start) ? start : value_on_entry(study, header->counter),
	                 step);
	limit_by_header(&(struct limiter){ study, counter, NULL }, header, &study->own, step);
}

static void read_inner_counter(struct study *study, struct expression loop, const struct header *header,
                               struct counter *counter)
{
	struct polynomial start = start_of(study, header, loop.frame),
			  step = value_of_step(study, &header->step, loop.frame);
	int64_t number;
	counter->symbol = symbol_add(study, (struct symbol){ .kind = SYMBOL_INNER, .counter = counter });
	if (!counter->symbol)
		return;
	counter->variable = header->counter;
	counter->value = polynomial_symbol(counter->symbol);
	counter->is_exact = polynomial_is_number(step, &number) && llabs(number) == 1;
	counter->repeats = value_repeats(study, start) && value_repeats(study, step);
	if (!start.is_unknown && is_invariant(study, step)) {
		count_iterations(counter, start, step);
		counter->is_exact = true;
	}
	if (is_invariant(study, step))
		limit_by_header(&(struct limiter){ study, counter, NULL }, header, loop.frame, step);
	else
		counter->repeats = false;
}

// To the studied loop it is an invariant, which lies between two others.
static void read_outer_counter(struct study *study, struct expression loop, const struct header *header,
                               struct counter *counter)
{
	counter->value = value_on_entry(study, header->counter);
	limit_by_header(&(struct limiter){ study, counter, loop.node }, header, loop.frame,
	                value_of_step(study, &header->step, loop.frame));
}

const struct counter *counter_of(struct study *study, struct expression loop)
{
	struct counter *counter = u64_map_get(&loop.frame->counters, (uintptr_t)loop.node);
	if (counter)
		return counter;
	u64_map_put(&loop.frame->counters, (uintptr_t)loop.node, counter = keep_new(struct counter));
	counter->value = POLYNOMIAL_UNKNOWN;
	if (loop.node == study->loop && !loop.frame->caller) {
		read_own_counter(study, counter);
		return counter;
	}
	struct header header = header_of(loop.node);
	if (!header.counter || header_counter_change(loop.node, &header) ||
	    is_written_elsewhere(study, header.counter, loop.frame))
		return counter;
	bool is_inner = loop.frame->caller || node_is_within(loop.node, study->loop);
	(is_inner ? read_inner_counter : read_outer_counter)(study, loop, &header, counter);
	return counter;
}

static bool steps_once(const struct study *study, const struct touch *write, struct stepping *ret)
{
	const struct node *loop = study->loop;
	return !write->at.frame->caller && stepping_of(write->site, ret) &&
	       !flow_leads(loop, loop->top, loop->bottom, write->site) &&
	       !flow_leads(loop, write->site, write->site, NULL);
}

const struct linear *linear_of(struct study *study, const struct variable *variable)
{
	struct linear *linear = u64_map_get(&study->linears, (uintptr_t)variable);
	if (!linear) {
		struct polynomial step = { .is_unknown = variable->type.is_volatile };
		u64_map_put(&study->linears, (uintptr_t)variable, linear = keep_new(struct linear));
		linear->step = POLYNOMIAL_UNKNOWN; // the answer for a step that is made from it
		vec_each(write, &touches_of(study, variable)->writes) {
			struct stepping stepping;
			if (path_depth(&(*write)->path) || step.is_unknown)
				continue;
			struct polynomial amount =
				steps_once(study, *write, &stepping)
					? value_of_step(study, vec_push(&linear->steppings, stepping),
			                                &study->own)
					: POLYNOMIAL_UNKNOWN;
			step = polynomial_add(step,
			                      is_invariant(study, amount) ? amount : POLYNOMIAL_UNKNOWN);
		}
		linear->step = step;
	}
	return linear->step.is_unknown || polynomial_is_zero(linear->step) ? NULL : linear;
}

struct polynomial value_of_linear(struct study *study, const struct variable *variable, struct expression at)
{
	const struct linear *linear = at.frame->caller || !node_is_in_iteration(at.node, study->loop) ||
	                                              variable->type.size < sizeof(int)
	                                      ? NULL
	                                      : linear_of(study, variable);
	if (!linear)
		return POLYNOMIAL_UNKNOWN;
	struct polynomial value =
		polynomial_add(value_on_entry(study, variable),
	                       polynomial_multiply(linear->step, polynomial_symbol(study->driver)));
	vec_each(stepping, &linear->steppings)
		if (at.node == stepping->assignment
		            ? !at.node->is_postfix
		            : flow_leads(study->loop, stepping->assignment, at.node, NULL))
			value = polynomial_add(value, value_of_step(study, stepping, at.frame));
	return value;
}

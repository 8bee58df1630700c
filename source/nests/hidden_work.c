// The work that a statement hides from the nest: loops that cannot move, and calls that cannot be followed.
#include <math.h>

#include "source/nests/nest.h"

const struct fixed_loop *fixed_loop_at(const struct part *statement, const struct context *context)
{
	for (; context; context = context->outer)
		vec_each(loop, &statement->fixed_loops)
			if ((*loop)->context == context)
				return *loop;
	return NULL;
}

static const struct node *site_of(struct expression at)
{
	while (at.frame->caller)
		at = (struct expression){ at.frame->call, at.frame->caller };
	return at.node;
}

void find_fixed_loops(struct loop_nest *nest)
{
	vec_each(context, &nest->study.loops)
		vec_each(statement, &nest->statements) {
			struct expression at = (*context)->at;
			if (!at.node || at.node->kind != NODE_LOOP || !part_holds(*statement, site_of(at)))
				continue;
			struct fixed_loop *loop = keep_new(struct fixed_loop);
			*loop = (struct fixed_loop){ *context, fixed_loop_at(*statement, *context),
				                     counter_of(&nest->study, at), 1 };
			vec_push(&(*statement)->fixed_loops, loop);
		}
}

void fixed_loop_move(const struct fixed_loop *loop, double share, double *point)
{
	for (; loop; loop = loop->outer)
		if (loop->counter->symbol)
			point[loop->counter->symbol] = (loop->trips - 1) * share;
}

static struct traced_loop traced_at(const struct loop_nest *nest, const struct nest_question *question,
                                    const struct node *loop)
{
	vec_each(traced, &question->loops)
		if (traced->line == loop->span.line && loop->span.file == nest->study.loop->span.file)
			return *traced;
	return (struct traced_loop){ 0 };
}

/** Only in the nest's own text is a constant with a name a symbol. */
static double growth_of_bound(const struct node *loop, const nest_sizes *sizes)
{
	struct node *bound = header_of(loop).bound;
	vec_each(size, sizes)
		if (bound && bound->kind == NODE_INTEGER && strcmp(size->name, node_spelling(bound)) == 0)
			return size->value - (double)bound->value;
	return 0;
}

// A size that nothing gives is still 0, so the run decides there, as it does for a bound that is data.
static void count_trips(const struct loop_nest *nest, const struct part *statement, struct fixed_loop *loop,
                        const struct nest_question *question, const nest_sizes *sizes)
{
	const struct node *node = loop->context->at.node;
	struct traced_loop traced = traced_at(nest, question, node);
	double *point = point_at_share(nest, statement->loop, 0.5);
	fixed_loop_move(loop->outer, 0.5, point);
	double written = loop->counter->starts_at_zero ? counter_trips(nest, loop->counter, point) : 0;
	free(point);
	if (written >= LARGEST_SIZE || (loop->context->is_left_early && traced.longest))
		written = 0;
	loop->trips = written > 1 ? written + growth_of_bound(node, sizes)
	                          : (double)(traced.mean ?: traced.longest);
	loop->trips = fmax(loop->trips, 1);
}

static bool hides_its_work(const struct part *part)
{
	return !part->counted && part->has_unknown_effects && !part->fixed_loops.count;
}

static void share_traced_cycles(const struct loop_nest *nest, const struct part *loop,
                                const struct nest_question *question)
{
	double cycles = (double)traced_at(nest, question, part_node(loop)).cycles, count = 0;
	vec_each(part, &loop->counted->body) {
		struct traced_loop inner = part_node(*part)->kind == NODE_LOOP
		                                   ? traced_at(nest, question, part_node(*part))
		                                   : (struct traced_loop){ 0 };
		cycles -= (double)inner.mean * (double)inner.cycles;
		count += hides_its_work(*part);
	}
	vec_each(part, &loop->counted->body)
		if (hides_its_work(*part))
			(*part)->traced_cycles = cycles / count;
}

void measure_hidden_work(struct loop_nest *nest, const struct nest_question *question,
                         const nest_sizes *sizes)
{
	vec_each(statement, &nest->statements)
		vec_each(loop, &(*statement)->fixed_loops)
			count_trips(nest, *statement, *loop, question, sizes);
	vec_each(loop, &nest->loops)
		share_traced_cycles(nest, *loop, question);
}

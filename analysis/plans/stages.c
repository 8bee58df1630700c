// Splits a dependent loop's body into stages. A statement is serial if it lies on a cycle of dependences.
#include <math.h>

#include "analysis/plans/planner.h"
#include "analysis/verdicts/order.h"

static const double LEAST_FARMED_SHARE = 0.3, MOST_CYCLES_IN_WEIGHT = 2;

struct body {
	const struct loop_finding *loop;
	const struct shape_statement *statements;
	unsigned count;
	statement_set successors[SHAPE_STATEMENTS];
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator
#define each_statement(at, body) for (unsigned at = 0; at < (body)->count; at++)

static void add_edges(struct body *body, statement_set from, statement_set to)
{
	each_statement(at, body) body->successors[at] |= from >> at & 1 ? to : 0;
}

static statement_set users_of(const struct body *body, uint64_t things, bool writes)
{
	statement_set set = 0;
	each_statement(at, body) set |=
		!!(things & (writes ? body->statements[at].writes : body->statements[at].reads)) << at;
	return set;
}

static statement_set on_line(const struct body *body, const struct source_place *place)
{
	statement_set set = 0;
	each_statement(at, body) set |= is_on_lines(body->loop, place, body->statements[at].first_line,
	                                            body->statements[at].last_line)
	                                << at;
	return set;
}

/** Those that may run code at this place; 0 if none is known to. */
static statement_set reaching(const struct body *body, const struct source_place *place)
{
	statement_set callers = 0, hiders = 0;
	each_statement(at, body)
	{
		callers |= (place->function && body->statements[at].calls & shape_call_bit(place->function))
		           << at;
		hiders |= body->statements[at].hides << at;
	}
	return on_line(body, place) ?: callers ?: hiders;
}

static uint64_t thing_bit(const struct loop_source *source, const struct written *written)
{
	return UINT64_C(1) << ph_min(written - source->written.items, SHAPE_FIRST_LOCAL - 1);
}

static void add_text_edges(struct body *body)
{
	const struct loop_source *source = body->loop->source;
	statement_set all = (1U << body->count) - 1;
	each_statement(at, body)
	{
		const struct shape_statement *statement = &body->statements[at];
		statement_set later = all & ~((2U << at) - 1);
		statement_set users =
			users_of(body, statement->writes, false) | users_of(body, statement->writes, true);
		each_statement(other, body) users |= (statement->hides && body->statements[other].hides)
		                                     << other;
		body->successors[at] |= at ? users & later : later;
	}
	vec_each(written, &source->written)
		if (written->role == ROLE_CARRIED || written->role == ROLE_SHIFTED ||
		    written->role == ROLE_SOMETIMES_SET) {
			uint64_t thing = thing_bit(source, written);
			statement_set writers = users_of(body, thing, true);
			add_edges(body, writers, writers | users_of(body, thing, false));
		}
	// What decides whether there is another iteration comes before all of that one.
	if (!source->is_counted)
		add_edges(body, 1 | users_of(body, body->statements->reads, true), 1);
	add_edges(body,
	          on_line(body, &(struct source_place){ .file = body->loop->about.place.file,
	                                                .line = source->leaving_line }),
	          1);
}

static statement_set end_of(const struct body *body, const struct carried_record *carried,
                            const struct source_place *place, bool writes)
{
	const struct loop_source *source = body->loop->source;
	uint64_t things = 0;
	vec_each(written, &source->written)
		things |= is_named(carried->object, written->name) ? thing_bit(source, written) : 0;
	statement_set named = users_of(body, things, writes),
		      placed = place->line ? reaching(body, place) : 0;
	return carried->medium == MEDIUM_REGISTER ? named ?: placed : placed ?: named;
}

static bool add_run_edges(struct body *body)
{
	vec_each(carried, &body->loop->dependences) {
		statement_set from =
			end_of(body, carried, &carried->source, carried->kind != DEPENDENCE_ANTI);
		statement_set to = end_of(body, carried, &carried->sink, carried->kind != DEPENDENCE_FLOW);
		if (!from && !to)
			return false;
		// Each item has its own copy of a buffer that one stage fills for the next.
		if (from & to || carried->kind != DEPENDENCE_ANTI || !is_on_scratch(body->loop, carried))
			add_edges(body, from ?: to, to ?: from);
	}
	return true;
}

static statement_set find_serial(struct body *body)
{
	statement_set serial = 0;
	each_statement(through, body) each_statement(at, body) body->successors[at] |=
		body->successors[at] >> through & 1 ? body->successors[through] : 0;
	each_statement(at, body) serial |= body->successors[at] & 1U << at;
	return serial;
}

/** Gives each of the loops inside to its statement, and returns the seconds that are left. */
static double charge_loops(const struct planner *planner, const struct body *body, statement_set serial,
                           double *seconds)
{
	double rest = body->loop->farm.seconds;
	vec_each(child, &notes_of(planner, body->loop)->children) {
		statement_set owners = reaching(body, &(*child)->about.place);
		double own = fmin(rest, (*child)->farm.seconds);
		if (!owners)
			continue;
		seconds[__builtin_ctz(owners & serial ?: owners)] += own;
		rest -= own;
	}
	return rest;
}

// The rest goes by weight. What the weights cannot explain is in loops that were first entered elsewhere.
static void find_seconds(const struct planner *planner, const struct body *body, statement_set serial,
                         double *seconds)
{
	double rest = charge_loops(planner, body, serial, seconds), weights = 0;
	statement_set unmeasured = 0;
	each_statement(at, body)
	{
		weights += body->statements[at].weight;
		unmeasured |= (body->statements[at].has_loop && !seconds[at]) << at;
	}
	double most = MOST_CYCLES_IN_WEIGHT * weights * (double)body->loop->about.iterations *
	              planner->plan->machine.figures[MACHINE_CYCLE];
	double explained = unmeasured ? fmin(rest, most) : rest;
	each_statement(at, body) seconds[at] +=
		explained * body->statements[at].weight / fmax(weights, 1) +
		(unmeasured >> at & 1 ? (rest - explained) / __builtin_popcount(unmeasured) : 0);
}

static void add_to_stages(struct network *network, const struct shape_statement *statement, bool is_serial,
                          double seconds)
{
	enum skeleton skeleton = is_serial ? SKELETON_NONE : SKELETON_MAP;
	if (!network->count ||
	    (network->stages[network->count - 1].skeleton != skeleton && network->count < MOST_STAGES))
		network->stages[network->count++] =
			(struct stage){ skeleton, .count = 1, .first_line = statement->first_line };
	struct stage *stage = &network->stages[network->count - 1];
	stage->skeleton = is_serial ? SKELETON_NONE : stage->skeleton;
	stage->last_line = ph_max(stage->last_line, statement->last_line);
	stage->seconds += seconds;
}

/** Those that the edit leaves out of its parallel middle. */
static statement_set outside_middle(const struct body *body)
{
	const struct ordering *ordering = body->loop->ordering;
	const struct body_statement *statements = ordering->facts.statements.items;
	uint32_t first = statements[__builtin_ctz(ordering->middle)].first_line,
		 last = statements[MOST_STATEMENTS - 1 - __builtin_clz(ordering->middle)].last_line;
	statement_set serial = ordering->kind == ORDER_TASKS;
	each_statement(at, body) serial |=
		(at && (body->statements[at].last_line < first || body->statements[at].first_line > last))
		<< at;
	return serial;
}

bool find_stages(const struct planner *planner, const struct loop_finding *loop, struct network *ret)
{
	const struct loop_shape *shape = shape_of(loop);
	bool is_cut = loop->farm.is_ordered;
	if (!shape || (!is_cut && (loop->verdict != VERDICT_DEPENDENT || loop->about.longest < 2)))
		return false;
	struct body body = { .loop = loop, .statements = shape->statements, .count = shape->statement_count };
	add_text_edges(&body);
	if (!is_cut && !add_run_edges(&body))
		return false;
	statement_set serial = is_cut ? outside_middle(&body) : find_serial(&body);
	double seconds[SHAPE_STATEMENTS] = { 0 }, farmed = 0;
	find_seconds(planner, &body, serial, seconds);
	*ret = (struct network){ 0 };
	each_statement(at, &body) if (serial >> at & 1 || (at && seconds[at] > 0))
		add_to_stages(ret, &body.statements[at], serial >> at & 1, seconds[at]);
	for (unsigned at = 0; at < ret->count; at++)
		farmed += ret->stages[at].skeleton ? ret->stages[at].seconds : 0;
	return is_cut || (ret->count > 1 && farmed >= LEAST_FARMED_SHARE * loop->farm.seconds);
}

// The sizes at which a nest is priced: the user's, else the larger of the source's and the run's.
#include <math.h>

#include "source/nests/nest.h"

enum { MOST_HOPS = 12, PROBED_SIZE = 1 << 22, SAMPLES = 6 };

double value_at(const struct loop_nest *nest, const struct polynomial *value, const double *point)
{
	double sum = 0;
	each_term(term, *value) {
		double product = (double)term->coefficient;
		each_factor(id, term) {
			const struct symbol *symbol = symbol_at(&nest->study, *id);
			product *= symbol->divisor ? value_at(nest, &symbol->dividend, point) /
			                                     (double)symbol->divisor
			                           : point[*id];
		}
		sum += product;
	}
	return sum;
}

double counter_trips(const struct loop_nest *nest, const struct counter *counter, double *point)
{
	double trips = LARGEST_SIZE;
	point[counter->symbol] = 0;
	vec_each(limit, &counter->limits) {
		int64_t step = coefficient_of(limit, counter->symbol);
		if (step < 0)
			trips = fmin(trips, value_at(nest, limit, point) / (double)-step + 1);
	}
	return fmax(trips, 0);
}

static double trips_at(const struct loop_nest *nest, const struct part *loop, double *point)
{
	return counter_trips(nest, loop->counted->counter, point);
}

static void move_to_share(const struct loop_nest *nest, const struct part *loop, double share, double *point)
{
	if (!loop)
		return;
	move_to_share(nest, loop->loop, share, point);
	const struct counted *counted = loop->counted;
	point[counted->counter->symbol] = fmax(trips_at(nest, loop, point) - 1, 0) * share;
	point[counted->symbol] = value_at(nest, &counted->counter->value, point);
}

double *point_at_share(const struct loop_nest *nest, const struct part *loop, double share)
{
	double *point = ph_memdup(nest->values, (nest->study.symbols.count + 1) * sizeof(*point));
	move_to_share(nest, loop, share, point);
	return point;
}

static double count_runs(const struct loop_nest *nest, const struct part *const *path, unsigned count,
                         double *point)
{
	double trips = trips_at(nest, *path, point), sum = 0;
	unsigned samples = count > MOST_NEST_DEPTH / 2 ? 2 : SAMPLES;
	for (unsigned at = 0; count > 1 && at < samples; at++) {
		point[(*path)->counted->counter->symbol] = trips * (at + 0.5) / samples - 0.5;
		sum += count_runs(nest, path + 1, count - 1, point) / samples;
	}
	return count > 1 ? trips * sum : trips;
}

double runs_of(const struct loop_nest *nest, const struct part *loop)
{
	const struct part *path[MOST_NEST_DEPTH];
	unsigned count = part_path(&(struct part){ .loop = (struct part *)loop }, path);
	double *point = point_at_share(nest, NULL, 0),
	       runs = count ? count_runs(nest, path, count, point) : 1;
	free(point);
	return runs;
}

// What the text does not give is NAN, which fmax passes over. Of several values, the largest is the real one.
static double written_value(const struct loop_nest *nest, struct node *node, unsigned hops);

struct argument_search {
	const struct loop_nest *nest;
	const struct function *callee;
	size_t index;
	unsigned hops;
	double *largest;
};

static bool note_argument(const struct node *call, const void *context)
{
	const struct argument_search *search = context;
	if (call->kind == NODE_CALL && call->callee && search->index < call->kids.count &&
	    call->callee->span.file == search->callee->span.file &&
	    call->callee->span.begin == search->callee->span.begin)
		*search->largest = fmax(*search->largest,
		                        written_value(search->nest, kid(call, search->index), search->hops));
	return false;
}

static double argument_value(const struct loop_nest *nest, const struct variable *parameter, unsigned hops)
{
	const struct function *owner = parameter->owner;
	double largest = NAN;
	for (size_t index = 0; owner && index < owner->parameters.count; index++)
		for (size_t at = 0;
		     owner->parameters.items[index] == parameter && at < owner->unit->functions.count; at++) {
			struct function *caller = owner->unit->functions.items[at];
			if (!caller->is_system && caller != owner)
				node_find(function_body(caller), note_argument,
				          &(struct argument_search){ nest, owner, index + owner->has_self,
				                                     hops, &largest });
		}
	return largest;
}

static double variable_value(const struct loop_nest *nest, const struct variable *variable, unsigned hops)
{
	struct unit *unit = nest->study.loop->function->unit;
	const struct node *declaration = variable->declaration;
	struct node *first = declaration && declaration->kids.count ? kid(declaration, 0)
	                     : variable->is_static && unit->build_first_value
	                             ? unit->build_first_value(unit, (struct variable *)variable)
	                             : NULL;
	double value = first ? written_value(nest, first, hops) : argument_value(nest, variable, hops);
	for (size_t at = 0; at < variable->uses.count; at++) {
		const struct node *use = variable->uses.items[at];
		if (node_use(use) == USE_SET && !node_mentions(kid(use->parent, 1), variable))
			value = fmax(value, written_value(nest, kid(use->parent, 1), hops));
	}
	return value;
}

static double combined(enum binary op, double left, double right)
{
	switch (op) {
	case OP_ADD:
		return left + right;
	case OP_SUBTRACT:
		return left - right;
	case OP_MULTIPLY:
		return left * right;
	case OP_DIVIDE:
		return right ? floor(left / right) : NAN;
	case OP_LEFT:
		return left * exp2(right);
	default:
		return NAN;
	}
}

static double written_value(const struct loop_nest *nest, struct node *node, unsigned hops)
{
	vec_each(constant, &nest->constants)
		if (constant->node == node)
			return (double)constant->value;
	if (node->kind == NODE_INTEGER)
		return (double)node->value;
	if (hops++ == MOST_HOPS)
		return NAN;
	if (node->kind == NODE_CAST || node->kind == NODE_ADDRESS ||
	    (node->kind == NODE_POINTEE && kid(node, 0)->variable && node_is_integer(kid(node, 1), 0)))
		return written_value(nest, kid(node, 0), hops);
	if (node->kind == NODE_IF && node->kids.count == 3)
		return fmax(written_value(nest, kid(node, 1), hops), written_value(nest, kid(node, 2), hops));
	if (node->kind == NODE_BINARY)
		return combined(node->op, written_value(nest, kid(node, 0), hops),
		                written_value(nest, kid(node, 1), hops));
	return node->kind == NODE_VARIABLE ? variable_value(nest, node->variable, hops) : NAN;
}

struct sizing {
	struct loop_nest *nest;
	struct nest_size *sizes; // by symbol; with no name if no bound uses it
	bool *is_outer_counter;
	const struct part *
		*namers; // by symbol; for one with no name of its own, the loop whose bound lends it one
};

static struct node *node_of(struct loop_nest *nest, symbol_id id)
{
	struct polynomial symbol = polynomial_symbol(id);
	vec_each(constant, &nest->constants) {
		struct polynomial value =
			value_of(&nest->study, (struct expression){ constant->node, &nest->study.own });
		if (polynomials_are_equal(&value, &symbol))
			return constant->node;
	}
	return symbol_at(&nest->study, id)->use;
}

static bool is_named(const struct loop_nest *nest, const struct nest_size *size, const char *name)
{
	return name && (nest->is_fortran ? strcasecmp : strcmp)(size->name, name) == 0;
}

// The counter of a loop around the nest is half way.
static void read_size(struct sizing *sizing, symbol_id id, const nest_sizes *given)
{
	struct loop_nest *nest = sizing->nest;
	struct node *node = node_of(nest, id);
	const struct node *outer = node && node->variable ? loop_counting(node) : NULL;
	struct nest_size *size = &sizing->sizes[id];
	*size = (struct nest_size){ .value = node ? written_value(nest, node, 0) : NAN, SIZE_FROM_SOURCE };
	size->name = !node                                ? NULL
	             : nest->is_fortran && node->variable ? node->variable->name
	                                                  : node_spelling(node);
	if (node && node->variable && !nest->is_fortran)
		size->name = node->variable->name;
	if ((sizing->is_outer_counter[id] = outer && header_of(outer).start))
		size->value = fmax((written_value(nest, header_of(outer).start, 0) +
		                    written_value(nest, header_of(outer).bound, 0)) /
		                           2,
		                   0);
	vec_each(own, given)
		if (is_named(nest, own, size->name) &&
		    (own->origin == SIZE_GIVEN ||
		     (size->origin != SIZE_GIVEN && !(size->value >= own->value))))
			*size = *own;
	if (isnan(size->value))
		size->origin = SIZE_GUESSED;
	nest->values[id] =
		size->origin == SIZE_GUESSED ? 0 : fmax(fmin(size->value, LARGEST_SIZE), -LARGEST_SIZE);
}

static double most_trips(const struct loop_nest *nest, const struct part *loop)
{
	double most = 0;
	for (int share = 0; share <= 1; share++) {
		double *point = point_at_share(nest, loop->loop, share);
		most = fmax(most, trips_at(nest, loop, point));
		free(point);
	}
	return most;
}

/** How many more iterations the loop has if the symbol is one greater. */
static double slope_of(struct loop_nest *nest, const struct part *loop, symbol_id id)
{
	double own = nest->values[id];
	nest->values[id] = PROBED_SIZE;
	double slope = -most_trips(nest, loop);
	nest->values[id]++;
	slope += most_trips(nest, loop);
	nest->values[id] = own;
	return slope;
}

static double bound_value(struct loop_nest *nest, const struct part *loop)
{
	struct polynomial bound =
		value_of(&nest->study, (struct expression){ loop->counted->header.bound, &nest->study.own });
	double *point = point_at_share(nest, loop->loop, 0), value = value_at(nest, &bound, point);
	free(point);
	return value;
}

static void name_by_bound(struct sizing *sizing, symbol_id id, const struct part *loop)
{
	sizing->sizes[id].name = node_spelling(loop->counted->header.bound);
	sizing->namers[id] = loop;
}

/** For a size that is given by the name of a whole bound, such as a call. */
static void give_bound(struct sizing *sizing, const struct part *loop, const struct nest_size *given)
{
	struct loop_nest *nest = sizing->nest;
	if (given->origin != SIZE_GIVEN || !is_named(nest, given, node_spelling(loop->counted->header.bound)))
		return;
	for (size_t id = 1; id <= nest->study.symbols.count; id++) {
		double own = nest->values[id], before = bound_value(nest, loop);
		if (sizing->sizes[id].name || sizing->sizes[id].origin != SIZE_GUESSED)
			continue;
		nest->values[id]++;
		double slope = bound_value(nest, loop) - before;
		nest->values[id] = own;
		if (slope > 0) {
			nest->values[id] += (fmin(given->value, LARGEST_SIZE) - before) / slope;
			sizing->sizes[id].origin = SIZE_GIVEN;
			return name_by_bound(sizing, id, loop);
		}
	}
}

static void lengthen(struct sizing *sizing, const struct part *loop, double trips, enum size_origin origin)
{
	struct loop_nest *nest = sizing->nest;
	for (symbol_id id = 1; id <= nest->study.symbols.count && most_trips(nest, loop) < trips; id++) {
		struct nest_size *size = &sizing->sizes[id];
		bool is_open =
			origin == SIZE_GUESSED ? size->origin == SIZE_GUESSED : size->origin != SIZE_GIVEN;
		double slope = is_open && !sizing->is_outer_counter[id] ? slope_of(nest, loop, id) : 0;
		if (slope <= 0)
			continue;
		nest->values[id] = PROBED_SIZE;
		nest->values[id] = round(nest->values[id] - (most_trips(nest, loop) - trips) / slope);
		size->origin = origin;
		if (!size->name)
			name_by_bound(sizing, id, loop);
	}
}

// The first atom of a bound takes what the others leave.
static void solve_atoms(struct loop_nest *nest, const struct part *loop, const struct polynomial *end,
                        struct node *node, int64_t margin, bool *is_solved)
{
	struct polynomial wanted = value_of(&nest->study, (struct expression){ node, &nest->study.own });
	each_term(term, *end) {
		symbol_id id = term->factors[0];
		if (!id || !atom_of(nest, id) || is_solved[id])
			continue;
		double *point = point_at_share(nest, loop->loop, 0);
		nest->values[id] =
			(value_at(nest, &wanted, point) + (double)margin - value_at(nest, end, point)) /
			(double)term->coefficient;
		is_solved[id] = true;
		free(point);
	}
}

static void value_atoms(struct loop_nest *nest)
{
	bool *is_solved = ph_calloc(MOST_SYMBOLS + 1, sizeof(*is_solved));
	vec_each(loop, &nest->loops) {
		const struct counted *counted = (*loop)->counted;
		solve_atoms(nest, *loop, &counted->start, counted->header.start, 0, is_solved);
		solve_atoms(nest, *loop, &counted->end, counted->header.bound,
		            header_margin(&counted->header), is_solved);
	}
	free(is_solved);
}

static bool sets_a_length(struct loop_nest *nest, symbol_id id)
{
	vec_each(loop, &nest->loops)
		if (slope_of(nest, *loop, id) > 0)
			return true;
	return false;
}

/** For what no loop's length has settled, such as a row's. A lower bound must not empty its loop. */
static void guess_rest(struct loop_nest *nest, symbol_id id, double value)
{
	vec_each(loop, &nest->loops) {
		double trips = most_trips(nest, *loop);
		nest->values[id] = value;
		bool shortens = most_trips(nest, *loop) < trips;
		nest->values[id] = 0;
		if (shortens)
			return;
	}
	nest->values[id] = value;
}

static nest_sizes finish(struct sizing *sizing, const struct nest_question *question, size_t count)
{
	struct loop_nest *nest = sizing->nest;
	nest_sizes used = { 0 };
	double largest = 1;
	for (size_t id = 1; id <= count; id++)
		if (sizing->sizes[id].name && !sizing->is_outer_counter[id] && sets_a_length(nest, id)) {
			const struct part *namer = sizing->namers[id];
			sizing->sizes[id].value = namer ? bound_value(nest, namer) : nest->values[id];
			largest = fmax(largest, vec_push(&used, sizing->sizes[id])->value);
		}
	measure_hidden_work(nest, question, &used);
	for (size_t id = 1; id <= count; id++)
		if (sizing->sizes[id].origin == SIZE_GUESSED && !nest->values[id])
			guess_rest(nest, id, largest);
	value_atoms(nest);
	return used;
}

nest_sizes sizes_settle(struct loop_nest *nest, const struct nest_question *question)
{
	struct sizing sizing = { nest, keep(ph_calloc(MOST_SYMBOLS + 1, sizeof(*sizing.sizes))),
		                 keep(ph_calloc(MOST_SYMBOLS + 1, sizeof(bool))),
		                 keep(ph_calloc(MOST_SYMBOLS + 1, sizeof(struct part *))) };
	find_fixed_loops(nest);
	size_t count = nest->study.symbols.count;
	for (size_t id = 1; id <= count; id++) {
		const struct symbol *symbol = symbol_at(&nest->study, id);
		if (symbol->kind == SYMBOL_INVARIANT && !symbol->divisor && !atom_of(nest, id))
			read_size(&sizing, id, &question->sizes);
	}
	vec_each(loop, &nest->loops)
		vec_each(given, &question->sizes)
			give_bound(&sizing, *loop, given);
	vec_each(loop, &nest->loops)
		vec_each(traced, &question->loops)
			if (traced->line == part_line(*loop))
				lengthen(&sizing, *loop, (double)traced->longest, SIZE_FROM_RUN);
	vec_each(loop, &nest->loops)
		lengthen(&sizing, *loop, GUESSED_SIZE, SIZE_GUESSED);
	return finish(&sizing, question, count);
}

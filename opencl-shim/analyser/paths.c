#include "opencl-shim/analyser/paths.h"

#include "opencl-shim/analyser/polyhedra.h"

enum { MOST_FORKS = 400, FORK_COST = 8, SOLVING_COST = 200 };

struct walk {
	struct algebra *algebra;
	path_visitor *visit;
	void *context;
	int forks_left;
};

static bool fits(wide value)
{
	return wide_abs(value) <= LAUNCH_MOST;
}

void path_begin(const struct algebra *algebra, struct path *ret)
{
	memset(ret, 0, offsetof(struct path, system.rows));
	ret->system.variables = DIMENSIONS;
	for (unsigned at = 0; at < DIMENSIONS; at++) {
		ret->variables[at] = at;
		ret->system.low[at] = (int64_t)algebra->variables.items[at].bounds.low;
		ret->system.high[at] = (int64_t)algebra->variables.items[at].bounds.high;
	}
}

static void define_quotient(const struct algebra *algebra, struct path *path, unsigned place)
{
	const struct variable *variable = &algebra->variables.items[path->variables[place]];
	struct linear_system *system = &path->system;
	struct linear_row remainder;
	if (!fits(variable->divisor) || !path_row(algebra, path, variable->dividend, &remainder) ||
	    system->row_count + 2 > SYSTEM_ROWS) {
		path->is_superset = true;
		return;
	}
	remainder.factors[place] = -(int64_t)variable->divisor;
	system->rows[system->row_count++] = remainder;
	for (unsigned at = 0; at < system->variables; at++)
		remainder.factors[at] = -remainder.factors[at];
	remainder.constant = (int64_t)variable->divisor - 1 - remainder.constant;
	system->rows[system->row_count++] = remainder;
}

/** SYSTEM_VARIABLES if it has none. */
static unsigned place_of(const struct algebra *algebra, struct path *path, uint32_t index)
{
	struct linear_system *system = &path->system;
	const struct variable *variable = &algebra->variables.items[index];
	unsigned place = 0;
	while (place < system->variables && path->variables[place] != index)
		place++;
	if (place < system->variables || place == SYSTEM_VARIABLES)
		return place;
	if (!fits(variable->bounds.low) || !fits(variable->bounds.high))
		return SYSTEM_VARIABLES;
	path->variables[system->variables++] = index;
	system->low[place] = (int64_t)variable->bounds.low;
	system->high[place] = (int64_t)variable->bounds.high;
	if (variable->divisor)
		define_quotient(algebra, path, place);
	return place;
}

bool path_row(const struct algebra *algebra, struct path *path, struct form form, struct linear_row *ret)
{
	*ret = (struct linear_row){ .constant = (int64_t)form.constant };
	for (unsigned at = 0; form.sum && at < form.sum->count; at++) {
		const struct term *term = &form.sum->terms[at];
		unsigned place =
			fits(term->factor) ? place_of(algebra, path, term->variable) : SYSTEM_VARIABLES;
		if (place == SYSTEM_VARIABLES)
			return false;
		ret->factors[place] = (int64_t)term->factor;
	}
	return fits(wide_abs(form.constant) + 1);
}

/** False if no point is left. */
static bool assume(const struct algebra *algebra, struct path *path, const struct atom *atom, bool holds)
{
	struct linear_system *system = &path->system;
	struct linear_row row;
	if (!path_row(algebra, path, atom->form, &row) || system->row_count == SYSTEM_ROWS) {
		path->is_superset = true;
		return true;
	}
	for (unsigned at = 0; !holds && at < system->variables; at++)
		row.factors[at] = -row.factors[at];
	row.constant = holds ? row.constant : -row.constant - 1;
	system->rows[system->row_count++] = row;
	return system_narrow(system);
}

/** False if no point is left. The solver is asked only where bounds do not settle every row. */
static bool has_points(struct algebra *algebra, const struct linear_system *system)
{
	struct linear_system reduced;
	system_copy(&reduced, system);
	if (system->row_count && !system_reduce(&reduced))
		return false;
	if (!reduced.row_count)
		return true;
	algebra_spend(algebra, SOLVING_COST);
	return !polyhedron_is_empty(&reduced);
}

static bool walk_from(struct walk *walk, struct path *path, const struct condition *node)
{
	while (node->atom) {
		algebra_spend(walk->algebra, FORK_COST);
		if (node->no != never && node->yes != never) {
			if (!has_points(walk->algebra, &path->system))
				return true;
			if (--walk->forks_left < 0) {
				path->is_superset = true;
				break;
			}
			struct path other;
			memcpy(&other, path, offsetof(struct path, system));
			system_copy(&other.system, &path->system);
			if (assume(walk->algebra, &other, node->atom, false) &&
			    !walk_from(walk, &other, node->no))
				return false;
		}
		bool holds = node->yes != never;
		if (!assume(walk->algebra, path, node->atom, holds))
			return true;
		node = holds ? node->yes : node->no;
	}
	return node == never || !has_points(walk->algebra, &path->system) || walk->visit(path, walk->context);
}

bool paths_visit(struct algebra *algebra, struct condition *condition, path_visitor *visit, void *context)
{
	struct path path;
	path_begin(algebra, &path);
	return walk_from(&(struct walk){ algebra, visit, context, MOST_FORKS }, &path, condition);
}

static bool stop(struct path *path, void *context)
{
	(void)path, (void)context;
	return false;
}

bool path_simplify(struct algebra *algebra, struct path *path)
{
	struct linear_system reduced;
	system_copy(&reduced, &path->system);
	if (!system_reduce(&reduced))
		return false;
	if (!reduced.row_count)
		return true;
	algebra_spend(algebra, 4 * SOLVING_COST);
	return polyhedron_simplify(&path->system, DIMENSIONS);
}

bool condition_may_hold(struct algebra *algebra, struct condition *condition)
{
	return condition->atom ? !paths_visit(algebra, condition, stop, NULL) : condition == always;
}

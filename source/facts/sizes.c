// Subscripts such as a[i * stride + j] keep iterations apart for some sizes only. This says for which, so
// that the edit can test it.
#include <isl/ast.h>
#include <isl/ast_build.h>

#include "source/facts/sets.h"
#include "source/facts/storage.h"

enum { MOST_PAIRS = 64, LONGEST_CONDITION = 70 };

static isl_set *all_that_meet(struct study *study, const struct group *group)
{
	isl_set *all = set_nothing();
	vec_each(write, &group->writes)
		vec_each(other, &group->related)
			if (all && paths_may_meet(&(*write)->path, &(*other)->path) &&
			    overlap_of(study, *write, *other).kind != OVERLAP_NONE)
				all = isl_set_coalesce(
					isl_set_union(all, sizes_that_meet(study, *write, *other)));
	return all;
}

static bool is_plain_use(const struct node *node, const void *variable)
{
	return node->kind == NODE_VARIABLE && node->variable == variable &&
	       strcasecmp(node_spelling(node), node->variable->name) == 0;
}

/** How code before the loop names a size, or NULL. */
static const char *spelling_of(const struct study *study, const struct variable *variable)
{
	if (!variable || variable->is_synthetic || touches_of(study, variable)->writes.count ||
	    !node_find(study->loop, is_plain_use, variable))
		return NULL;
	if (variable->type.class != TYPE_INTEGER)
		return NULL;
	return variable->type.is_signed ? variable->name : keep_format("(long)%s", variable->name);
}

static isl_set *with_names(const struct study *study, isl_set *set)
{
	for (int position = isl_set_dim(set, isl_dim_param); set && position-- > 0;) {
		const char *name = spelling_of(study, set_variable(study, set, position));
		if (isl_set_involves_dims(set, isl_dim_param, position, 1) == isl_bool_false)
			set = isl_set_project_out(set, isl_dim_param, position, 1);
		else
			set = name ? isl_set_set_dim_name(set, isl_dim_param, position, name)
			           : isl_set_free(set);
	}
	return set;
}

static const char *in_fortran(const char *text)
{
	const char *sign = strpbrk(text, "&|");
	return sign ? keep_format("%.*s%s%s", (int)(sign - text), text, *sign == '&' ? ".and." : ".or.",
	                          in_fortran(sign + 2))
	            : text;
}

static const char *spelled(isl_set *set)
{
	isl_ast_build *build = isl_ast_build_from_context(isl_set_universe(isl_set_get_space(set)));
	isl_ast_expr *test = isl_ast_build_expr_from_set(build, set);
	char *text = keep(isl_ast_expr_to_C_str(test));
	isl_ast_expr_free(test);
	isl_ast_build_free(build);
	bool is_plain =
		text && strlen(text) <= LONGEST_CONDITION && strpbrk(text, "<>=") && !strpbrk(text, ",%/?");
	return is_plain ? text : NULL;
}

/** Takes both sets. Where the loop does not run, the condition may say anything. */
static const char *condition_against(const struct study *study, isl_set *meeting, isl_set *running)
{
	meeting = isl_set_remove_divs(meeting);
	running = isl_set_union(set_without_moving(study, running, false), isl_set_copy(meeting));
	isl_set *apart = isl_set_gist(isl_set_complement(meeting), isl_set_coalesce(running));
	apart = with_names(study, isl_set_coalesce(apart));
	const char *text = apart ? spelled(isl_set_params(apart)) : NULL;
	return text && study->loop->function->unit->is_fortran ? in_fortran(text) : text;
}

/** The iterations from `first` on that get there. */
static isl_set *iterations_from(struct study *study, struct context *context, struct polynomial first)
{
	return isl_set_intersect(
		context_set(study, context, false),
		set_at_least_zero(study, polynomial_subtract(polynomial_symbol(study->driver), first)));
}

const char *condition_to_stay_apart(struct study *study, const struct group *group)
{
	isl_set *meeting =
		group->writes.count * group->related.count <= MOST_PAIRS ? all_that_meet(study, group) : NULL;
	if (!meeting)
		return NULL;
	isl_set *running = set_nothing();
	vec_each(write, &group->writes)
		running = isl_set_union(running,
		                        iterations_from(study, (*write)->context, polynomial_number(1)));
	return condition_against(study, meeting, running);
}

/** Behind its casts, variables and calls. */
static struct expression origin_of(struct study *study, struct expression value)
{
	enum { MOST_HOPS = 8 };
	for (int hops = 0; hops < MOST_HOPS; hops++) {
		bool has_moved;
		value.node = node_without_casts(value.node);
		struct expression next = value.node->kind == NODE_VARIABLE
		                                 ? definition_of(study, value, &has_moved)
		                         : value.node->kind == NODE_CALL ? result_of(value)
		                                                         : (struct expression){ 0 };
		if (!next.node)
			break;
		value = next;
	}
	return value;
}

/** The one part of its subscripts that differs between iterations. It has no node if there are more. */
static struct expression moving_part(struct study *study, const struct touch *write)
{
	struct expression found = { 0 };
	unsigned count = write->path.is_blurred * 2;
	for (const struct step *step = write->path.steps; step < write->path.steps + write->path.count;
	     step++) {
		count += step->is_unknown * 2;
		for (const struct addend *part = step->addends; part < step->addends + step->addend_count;
		     part++)
			if (!value_repeats(study, value_of(study, part->value)) && !count++)
				found = origin_of(study, part->value);
	}
	return count == 1 ? found : (struct expression){ 0 };
}

static bool is_empty(isl_set *set)
{
	bool is_empty = set_is_empty(set);
	isl_set_free(set);
	return is_empty;
}

void describe_wrapping(struct study *study, const struct touch *write, struct text_site *site)
{
	struct expression part = moving_part(study, write);
	if (!part.node || part.node->kind != NODE_BINARY ||
	    (part.node->op != OP_REMAINDER && part.node->op != OP_AND))
		return;
	struct polynomial values =
		polynomial_add(value_of(study, kid_of(part, 1)), polynomial_number(part.node->op == OP_AND));
	if (!is_invariant(study, values))
		return;
	site->wraps = true;
	if (!sets_afford(study))
		return;
	isl_set *beyond = iterations_from(study, study->body, values);
	bool follows_counter = symbol_kinds(study, value_of(study, kid_of(part, 0))) < SYMBOL_INNER;
	// A loop with as many iterations as there are values is meant to permute them. One with fewer may
	// hash.
	if (is_empty(isl_set_copy(beyond)))
		site->wraps = !follows_counter &&
		              is_empty(iterations_from(study, study->body,
		                                       polynomial_subtract(values, polynomial_number(1))));
	else if (follows_counter)
		site->fits_if =
			condition_against(study, set_without_moving(study, isl_set_copy(beyond), false),
		                          iterations_from(study, study->body, polynomial_number(1)));
	isl_set_free(beyond);
}

/** The value, with the iteration's number for each unknown that an invariant multiplies. `rows` counts those.
 */
static struct polynomial with_rows_in_order(struct study *study, struct expression value, unsigned *rows)
{
	struct polynomial known = value_of(study, value);
	if (!known.is_unknown)
		return symbol_kinds(study, known) & SYMBOL_DRIVER ? POLYNOMIAL_UNKNOWN : known;
	value = origin_of(study, value);
	if (value.node->kind != NODE_BINARY || *rows > 1)
		return POLYNOMIAL_UNKNOWN;
	if (value.node->op == OP_ADD)
		return polynomial_add(with_rows_in_order(study, kid_of(value, 0), rows),
		                      with_rows_in_order(study, kid_of(value, 1), rows));
	for (size_t at = 0; value.node->op == OP_MULTIPLY && at < 2; at++) {
		struct polynomial width = value_of(study, kid_of(value, at));
		if (is_invariant(study, width) && ++*rows)
			return polynomial_multiply(width, polynomial_symbol(study->driver));
	}
	return POLYNOMIAL_UNKNOWN;
}

const char *condition_to_keep_rows(struct study *study, const struct touch *write)
{
	if (!write->path.count || path_depth(&write->path) > 1)
		return NULL;
	const struct step *step = write->path.steps;
	struct polynomial subscript = { .is_unknown = step->is_unknown };
	unsigned rows = 0;
	for (const struct addend *part = step->addends; part < step->addends + step->addend_count; part++)
		if (part->value.node->type.class != TYPE_POINTER)
			subscript = part->is_negated
			                    ? POLYNOMIAL_UNKNOWN
			                    : polynomial_add(subscript,
			                                     with_rows_in_order(study, part->value, &rows));
	if (rows != 1 || subscript.is_unknown)
		return NULL;
	struct touch in_order = *write;
	in_order.subscripts = keep(ph_memdup(write->subscripts, write->path.count * sizeof(subscript)));
	in_order.subscripts[0] = subscript;
	isl_set *meeting = sizes_that_meet(study, &in_order, &in_order);
	return meeting ? condition_against(study, meeting,
	                                   iterations_from(study, write->context, polynomial_number(1)))
	               : NULL;
}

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

const char *condition_to_stay_apart(struct study *study, const struct group *group)
{
	isl_set *meeting =
		group->writes.count * group->related.count <= MOST_PAIRS ? all_that_meet(study, group) : NULL;
	if (!meeting)
		return NULL;
	// Where no later iteration writes and nothing meets, the condition may say anything.
	struct polynomial second =
		polynomial_subtract(polynomial_symbol(study->driver), polynomial_number(1));
	isl_set *running = set_nothing();
	vec_each(write, &group->writes)
		running = isl_set_union(running, context_set(study, (*write)->context, false));
	running = isl_set_intersect(running, set_at_least_zero(study, second));
	meeting = isl_set_remove_divs(meeting);
	running = isl_set_union(set_without_moving(study, running, false), isl_set_copy(meeting));
	isl_set *apart = isl_set_gist(isl_set_complement(meeting), isl_set_coalesce(running));
	apart = with_names(study, isl_set_coalesce(apart));
	const char *text = apart ? spelled(isl_set_params(apart)) : NULL;
	return text && study->loop->function->unit->is_fortran ? in_fortran(text) : text;
}

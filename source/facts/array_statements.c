// Fortran defines an array assignment, and an intrinsic such as SUM, with no order of the elements. So
// whatever passes between the iterations of such a loop is the compiler's own.
#include "source/facts/describe.h"

static const struct {
	const char *names;
	enum reduction reduction;
} folds[] = {
	{ " sum count dot_product norm2 ", REDUCTION_SUM },
	{ " product ", REDUCTION_PRODUCT },
	{ " minval minloc ", REDUCTION_MIN },
	{ " maxval maxloc ", REDUCTION_MAX },
	{ " all ", REDUCTION_ALL },
	{ " any ", REDUCTION_ANY },
};

struct statement {
	uint32_t line;
	bool has_array, has_order;
	struct written fold;
};

static void look_at(const struct node *node, struct statement *statement)
{
	bool is_there = node->span.line <= statement->line && statement->line <= node_last_line(node);
	statement->has_order |= node->kind == NODE_GOTO && node->name && node->function->labels.count;
	statement->has_array |=
		is_there &&
		((node->kind == NODE_LOOP && node->op == LOOP_RANGE) ||
	         (node_is_object(node) && node->type.class == TYPE_ARRAY && node_use(node) == USE_SET));
	if (is_there && node->kind == NODE_CALL) {
		statement->has_order |=
			node->op != CALL_LIBRARY || is_listed(node->name, " pack unpack findloc ");
		for (size_t at = 0; at < ARRAY_LENGTH(folds); at++)
			if (is_listed(node->name, folds[at].names))
				statement->fold = (struct written){
					keep_format("%s()", node->name), .role = ROLE_REDUCTION,
					.reduction = folds[at].reduction, .write_line = statement->line,
					.is_floating = node->type.class == TYPE_FLOATING
				};
	}
	vec_each(child, &node->kids)
		look_at(*child, statement);
}

void describe_array_statement(const struct unit *unit, const struct file *file,
                              const struct loop_place *place, struct loop_source *source)
{
	struct statement statement = { .line = place->line };
	vec_each(each, &unit->functions) {
		const struct function *function = *each;
		if (function->span.file == file && function->body && function->span.line <= place->line &&
		    place->line <= node_last_line(&(struct node){ .span = function->span })) {
			statement.has_order |= function->error != NULL;
			look_at(function->body, &statement);
		}
	}
	if (!statement.has_array || statement.has_order)
		return;
	*source = (struct loop_source){ .obstacle = OBSTACLE_ARRAY_STATEMENT, .is_counted = true };
	if (statement.fold.name)
		vec_push(&source->written, statement.fold);
}

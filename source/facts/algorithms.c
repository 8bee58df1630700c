// A call such as std::transform has its loop in the library. What matters of that loop's text is whether the
// function that it is given keeps state, since the compiler may make a counter of that.
#include "source/facts/describe.h"
#include "source/facts/study.h"

static bool is_algorithm_at(const struct node *node, const void *place)
{
	uint32_t line = ((const struct loop_place *)place)->line;
	return node->kind == NODE_CALL && node->op == CALL_VISIBLE && node->callee->is_system &&
	       is_listed(node->callee->name,
	                 " transform copy_if accumulate for_each inner_product generate ") &&
	       node->span.line <= line && line <= node_last_line(node);
}

/** Its iterators and its sum are the algorithm's own business. */
static const char *name_for_user(const struct function *algorithm, const char *name)
{
	vec_each(parameter, &algorithm->parameters) {
		size_t length = strlen((*parameter)->name);
		if (strncmp(name, (*parameter)->name, length) == 0 &&
		    (!name[length] || strchr(".-", name[length])))
			return is_listed(
				       (*parameter)->name,
				       " __f __gen __pred __unary_op __binary_op __binary_op1 __binary_op2 ")
			               ? "its function object"
			               : NULL;
	}
	return name;
}

static void add_state(struct node *call, struct loop_source *source)
{
	struct function *algorithm = call->callee;
	function_body(algorithm);
	if (algorithm->error || algorithm->is_dependent || algorithm->loops.count != 1)
		return;
	struct loop_source inner = { 0 };
	struct study *study = keep_new(struct study);
	study->loop = algorithm->loops.items[0];
	study_loop(study);
	describe_writes(study, &inner);
	vec_each(written, &inner.written)
		if (written->role == ROLE_CARRIED &&
		    (written->name = name_for_user(algorithm, written->name))) {
			written->write_line = written->read_line = call->span.line;
			vec_push(&source->written, *written);
		}
	loop_source_free(&inner);
}

void describe_algorithm(struct unit *unit, const struct file *file, const struct loop_place *place,
                        struct loop_source *source)
{
	for (size_t at = 0; at < unit->functions.count; at++) { // a study may add some
		struct function *function = unit->functions.items[at];
		bool is_there = !function->is_system && function->body && function->span.file == file;
		struct node *call = is_there ? node_find(function->body, is_algorithm_at, place) : NULL;
		if (call)
			add_state(call, source);
	}
}

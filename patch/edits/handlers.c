#include "patch/edits/handlers.h"

static const struct edit_object *object_of(const struct handler *handler)
{
	return handler->handled->object;
}

static enum reduction reduction_of(const struct handler *handler)
{
	return handler->handled->sharing == SHARING_REDUCTION ? handler->handled->variable->reduction
	                                                      : REDUCTION_NONE;
}

const char *handler_name(const struct handler *handler, const char *suffix)
{
	const char *name = object_of(handler)->name, *last = name + strlen(name);
	while (last > name && !strchr(".>:", last[-1]))
		last--;
	return rewriter_name(handler->rewriter, last, suffix);
}

static void stand_in(struct handler *handler, const char *suffix)
{
	handler->local = handler_name(handler, suffix);
	vec_each(mention, &object_of(handler)->mentions)
		rewriter_change(handler->rewriter, *mention, handler->local);
}

static bool is_old_c(const struct handler *handler)
{
	return handler->rewriter->facts->hazards & HAZARD_OLD_C;
}

void handler_declare_index(struct handler *handler)
{
	if (is_old_c(handler))
		put_line(handler->rewriter, "long %s;", handler->index);
}

void handler_put_loop(struct handler *handler, const char *count)
{
	const char *index = handler->index;
	put_line(handler->rewriter, "for (%s%s = 0; %s < %s; %s++)", is_old_c(handler) ? "" : "long ", index,
	         index, count, index);
}

// A local accumulator.

static const char *neutral_of(enum reduction reduction)
{
	return reduction == REDUCTION_AND                                     ? "-1"
	       : reduction == REDUCTION_PRODUCT || reduction == REDUCTION_ALL ? "1"
	                                                                      : "0";
}

static void declare_neutral(struct handler *handler)
{
	put_line(handler->rewriter, "%s %s = %s;", object_of(handler)->type, handler->local,
	         neutral_of(reduction_of(handler)));
}

static void fold_local(struct handler *handler)
{
	enum reduction reduction = reduction_of(handler);
	const char *target = object_of(handler)->spelling, *sign = reduction_operator(reduction);
	const char *fold = reduction >= REDUCTION_ALL ? rewriter_format(handler->rewriter, "%s = %s %s %s;",
	                                                                target, target, sign, handler->local)
	                                              : rewriter_format(handler->rewriter, "%s %s= %s;",
	                                                                target, sign, handler->local);
	if (!(object_of(handler)->hazards & OBJECT_SELDOM_USED)) {
		put_line(handler->rewriter, "%s", fold);
		return;
	}
	const char *cast = reduction == REDUCTION_AND
	                           ? rewriter_format(handler->rewriter, "(%s)", object_of(handler)->type)
	                           : "";
	put_line(handler->rewriter, "if (%s != %s%s)", handler->local, cast, neutral_of(reduction));
	put_inner_line(handler->rewriter, "%s", fold);
}

static void accumulator_prepare(struct handler *handler)
{
	stand_in(handler, "local");
}

static void accumulator_declare(struct handler *handler)
{
	const struct edit_object *object = object_of(handler);
	if (object->hazards & OBJECT_SELDOM_USED)
		declare_neutral(handler);
	else
		put_line(handler->rewriter, "%s %s = %s;", object->type, handler->local, object->spelling);
}

static void accumulator_store(struct handler *handler)
{
	if (object_of(handler)->hazards & OBJECT_SELDOM_USED)
		fold_local(handler);
	else
		put_line(handler->rewriter, "%s = %s;", object_of(handler)->spelling, handler->local);
}

// A copy on the heap.

const char *header_prefix(const byte_buffer *text, size_t place, const char *header)
{
	char *include = ph_format("\n#include <%s>", header);
	size_t length = strlen(include);
	bool is_included = (place >= length - 1 && memcmp(text->items, include + 1, length - 1) == 0) ||
	                   memmem(text->items, place, include, length);
	free(include);
	return is_included ? "" : "__builtin_";
}

const char *library_prefix(const struct handler *handler, const char *header)
{
	return header_prefix(handler->rewriter->site->text, handler->rewriter->start, header);
}

static void heap_prepare(struct handler *handler)
{
	stand_in(handler, "own");
}

static void heap_declare(struct handler *handler)
{
	const struct edit_object *object = object_of(handler);
	put_comment(handler->rewriter,
	            rewriter_format(handler->rewriter, "A copy of %s may not fit on a thread's stack.",
	                            object->name));
	put_line(handler->rewriter, "%s *%s = (%s *)%s%ssizeof(%s));", object->type, handler->local,
	         object->type, library_prefix(handler, "stdlib.h"),
	         reduction_of(handler) ? "calloc(1, " : "malloc(", object->name);
	if (reduction_of(handler)) {
		handler->index = rewriter_name(handler->rewriter, "", "element");
		handler_declare_index(handler);
	}
}

static void heap_fill(struct handler *handler)
{
	const char *name = object_of(handler)->name;
	put_line(handler->rewriter, "if (!%s)", handler->local);
	put_inner_line(handler->rewriter, "%sabort();", library_prefix(handler, "stdlib.h"));
	if (handler->handled->sharing == SHARING_FIRST_PRIVATE)
		put_line(handler->rewriter, "%smemcpy(%s, %s, sizeof(%s));",
		         library_prefix(handler, "string.h"), handler->local, name, name);
}

static void heap_release(struct handler *handler)
{
	const char *name = object_of(handler)->name, *index = handler->index;
	if (reduction_of(handler)) {
		put_line(handler->rewriter, "#pragma omp critical");
		handler_put_loop(handler, rewriter_format(handler->rewriter,
		                                          "(long)(sizeof(%s) / sizeof(%s[0]))", name, name));
		put_inner_line(handler->rewriter, "%s[%s] %s= %s[%s];", name, index,
		               reduction_operator(reduction_of(handler)), handler->local, index);
	}
	put_line(handler->rewriter, "%sfree(%s);", library_prefix(handler, "stdlib.h"), handler->local);
}

// A result for each block.

static bool is_extreme(const struct handler *handler)
{
	return reduction_of(handler) == REDUCTION_MIN || reduction_of(handler) == REDUCTION_MAX;
}

static bool takes_nan(const struct handler *handler)
{
	return object_of(handler)->rule == EXTREME_UNLESS_BELOW ||
	       object_of(handler)->rule == EXTREME_UNLESS_AT_MOST;
}

static void parts_prepare(struct handler *handler)
{
	struct rewriter *rewriter = handler->rewriter;
	stand_in(handler, "part");
	if (!takes_nan(handler))
		return;
	handler->extra = rewriter_name(rewriter, handler->local, "met_nan");
	const char *check =
		rewriter_format(rewriter, ", %s |= %s != %s", handler->extra, handler->local, handler->local);
	vec_each(term, &object_of(handler)->terms)
		rewriter_change(rewriter,
		                (struct text_range){ term->statement.end - 1, term->statement.end - 1 },
		                check);
}

// It starts as a value that the first one replaces, and that changes nothing if there is none.
static void parts_declare(struct handler *handler)
{
	const struct edit_object *object = object_of(handler);
	if (!is_extreme(handler))
		declare_neutral(handler);
	else if (takes_nan(handler) || object->rule == EXTREME_OF_NUMBERS)
		put_line(handler->rewriter, "%s %s = __builtin_nanf(\"\");", object->type, handler->local);
	else
		put_line(handler->rewriter, "%s %s = %s__builtin_inff();", object->type, handler->local,
		         reduction_of(handler) == REDUCTION_MAX ? "-" : "");
	if (handler->extra)
		put_line(handler->rewriter, "int %s = 0;", handler->extra);
}

static void parts_fold(struct handler *handler)
{
	struct rewriter *rewriter = handler->rewriter;
	enum extreme_rule rule = object_of(handler)->rule;
	const char *whole = object_of(handler)->spelling, *part = handler->local;
	if (!is_extreme(handler)) {
		fold_local(handler);
		return;
	}
	const char *beats =
		rewriter_format(rewriter, "%c%s", reduction_of(handler) == REDUCTION_MAX ? '>' : '<',
	                        rule == EXTREME_IF_AT_LEAST || rule == EXTREME_UNLESS_AT_MOST ? "=" : "");
	if (takes_nan(handler))
		put_line(rewriter, "if (%s || (%s == %s && !(%s %s %s)))", handler->extra, part, part, whole,
		         beats, part);
	else if (rule == EXTREME_OF_NUMBERS)
		put_line(rewriter, "if (%s %s %s || %s != %s)", part, beats, whole, whole, whole);
	else
		put_line(rewriter, "if (%s %s %s)", part, beats, whole);
	put_inner_line(rewriter, "%s = %s;", whole, part);
}

// A reference to a structured binding.

static void alias_prepare(struct handler *handler)
{
	stand_in(handler, "ref");
}

static void alias_declare(struct handler *handler)
{
	put_line(handler->rewriter, "auto &%s = %s; // clang's OpenMP takes no structured binding",
	         handler->local, object_of(handler)->name);
}

static void (*const code[HANDLINGS][LOOP_STAGES])(struct handler *handler) = {
	[HANDLING_ACCUMULATOR] = { [AT_START] = accumulator_prepare,
	                           [AT_DECLARATIONS] = accumulator_declare,
	                           [AT_END] = accumulator_store },
	[HANDLING_HEAP] = { [AT_START] = heap_prepare,
	                    [AT_THREAD_DECLARATIONS] = heap_declare,
	                    [AT_THREAD_START] = heap_fill,
	                    [AT_THREAD_END] = heap_release },
	[HANDLING_PARTS] = { [AT_START] = parts_prepare,
	                     [AT_BLOCK_DECLARATIONS] = parts_declare,
	                     [AT_BLOCK_END] = parts_fold },
	[HANDLING_TERMS] = { [AT_START] = terms_prepare,
	                     [AT_BLOCK_DECLARATIONS] = terms_declare,
	                     [AT_BLOCK_END] = terms_fold },
	[HANDLING_SCATTER] = { [AT_START] = scatter_prepare,
	                       [AT_BLOCK_DECLARATIONS] = scatter_declare,
	                       [AT_BLOCK_END] = scatter_fold },
	[HANDLING_BLOCK] = { [AT_START] = copy_prepare,
	                     [AT_DECLARATIONS] = copy_declare,
	                     [AT_THREAD_DECLARATIONS] = block_declare_index,
	                     [AT_THREAD_START] = block_allocate,
	                     [AT_THREAD_END] = copy_release,
	                     [AT_END] = block_restore },
	[HANDLING_STATIC] = { [AT_START] = copy_prepare,
	                      [AT_DECLARATIONS] = copy_declare,
	                      [AT_THREAD_END] = copy_release },
	[HANDLING_ATOMIC] = { [AT_START] = atomic_prepare },
	[HANDLING_VECTOR] = { [AT_START] = heap_prepare,
	                      [AT_THREAD_DECLARATIONS] = vector_declare,
	                      [AT_THREAD_END] = vector_merge },
	[HANDLING_WINDOW] = { [AT_START] = tally_prepare,
	                      [AT_THREAD_DECLARATIONS] = tally_declare,
	                      [AT_THREAD_END] = window_merge },
	[HANDLING_LOG] = { [AT_START] = tally_prepare,
	                   [AT_THREAD_DECLARATIONS] = tally_declare,
	                   [AT_BLOCK_DECLARATIONS] = log_declare_index,
	                   [AT_BLOCK_END] = log_fold,
	                   [AT_THREAD_END] = log_release },
	[HANDLING_BEST] = { [AT_START] = best_prepare,
	                    [AT_DECLARATIONS] = best_declare_start,
	                    [AT_BLOCK_DECLARATIONS] = best_declare,
	                    [AT_BLOCK_END] = best_fold },
	[HANDLING_ALIAS] = { [AT_START] = alias_prepare, [AT_DECLARATIONS] = alias_declare },
};

void handler_run(struct handler *handler, enum stage_of_loop stage)
{
	if (code[handler->handled->handling][stage])
		code[handler->handled->handling][stage](handler);
}

void handler_free(struct handler *handler)
{
	vec_free(&handler->buffers);
	vec_free(&handler->folds);
}

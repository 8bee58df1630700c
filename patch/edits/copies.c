// Gives each thread a block of its own behind a pointer, or its own instance of a static variable.
#include "patch/edits/handlers.h"

static const struct copy_facts *copy_of(const struct handler *handler)
{
	return handler->handled->copy;
}

static bool is(const struct handler *handler, uint32_t flags)
{
	return copy_of(handler)->flags & flags;
}

static const char *name_for(struct handler *handler, const char *suffix)
{
	return rewriter_name(handler->rewriter, copy_of(handler)->name, suffix);
}

// The pointer to a thread's copy.
static const char *own(struct handler *handler)
{
	return rewriter_format(handler->rewriter, "%s%s", copy_of(handler)->form == COPY_VARIABLE ? "&" : "",
	                       copy_of(handler)->name);
}

static bool is_plain_static(const struct handler *handler)
{
	return copy_of(handler)->form == COPY_VARIABLE && !is(handler, COPY_IS_KEPT);
}

void copy_prepare(struct handler *handler)
{
	if (is_plain_static(handler))
		return;
	handler->local = name_for(handler, "shared");
	handler->size = copy_of(handler)->form == COPY_VARIABLE
	                        ? rewriter_format(handler->rewriter, "sizeof %s", copy_of(handler)->name)
	                        : name_for(handler, "size");
	if (!is(handler, COPY_IS_KEPT))
		return;
	handler->last = name_for(handler, "last");
	handler->prologue = rewriter_format(handler->rewriter, "%s = %s", handler->last, own(handler));
}

void copy_declare(struct handler *handler)
{
	struct rewriter *rewriter = handler->rewriter;
	const struct copy_facts *copy = copy_of(handler);
	if (is_plain_static(handler))
		return;
	put_line(rewriter, "__typeof__(%s) %s = %s%s;", own(handler), handler->local, own(handler),
	         handler->last ? rewriter_format(rewriter, ", %s = 0", handler->last) : "");
	if (copy->form == COPY_BLOCK)
		put_line(rewriter, "%s %s = %s;",
		         *library_prefix(handler, "stdlib.h") ? "__SIZE_TYPE__" : "size_t", handler->size,
		         copy->size ?: rewriter_format(rewriter, "malloc_usable_size(%s)", copy->name));
}

void block_declare_index(struct handler *handler)
{
	handler->index = rewriter_name(handler->rewriter, "", "element");
	if (is(handler, COPY_IS_FOLDED))
		handler_declare_index(handler);
}

static void put_copying(struct handler *handler, const char *condition, const char *to, const char *from)
{
	if (condition)
		put_line(handler->rewriter, "if (%s)", condition);
	(condition ? put_inner_line : put_line)(handler->rewriter, "%smemcpy(%s, %s, %s);",
	                                        library_prefix(handler, "string.h"), to, from, handler->size);
}

// A null pointer stays one.
static const char *and_exists(struct handler *handler, const char *condition)
{
	return is(handler, COPY_MAY_BE_NULL)
	               ? rewriter_format(handler->rewriter, "%s && %s", own(handler), condition)
	               : condition;
}

void block_allocate(struct handler *handler)
{
	struct rewriter *rewriter = handler->rewriter;
	const char *name = own(handler), *prefix = library_prefix(handler, "stdlib.h");
	put_line(rewriter, "if (%s)",
	         and_exists(handler,
	                    rewriter_format(rewriter, "!(%s = (__typeof__(%s))%s%s%s))", name, handler->local,
	                                    prefix, is(handler, COPY_IS_FOLDED) ? "calloc(1, " : "malloc(",
	                                    handler->size)));
	put_inner_line(rewriter, "%sabort();", prefix);
	if (copy_starts_filled(copy_of(handler)) && !is(handler, COPY_IS_FOLDED))
		put_copying(handler, is(handler, COPY_MAY_BE_NULL) ? name : NULL, name, handler->local);
}

static void merge_block(struct handler *handler)
{
	struct rewriter *rewriter = handler->rewriter;
	const char *name = own(handler), *index = handler->index;
	put_line(rewriter, "#pragma omp critical");
	handler_put_loop(handler,
	                 rewriter_format(rewriter,
	                                 is(handler, COPY_MAY_BE_NULL) ? "(long)(%s / sizeof *%s) && %s"
	                                                               : "(long)(%s / sizeof *%s)",
	                                 handler->size, name, name));
	put_inner_line(rewriter, "%s[%s] %s= %s[%s];", handler->local, index,
	               reduction_operator(handler->handled->variable->reduction), name, index);
}

void copy_release(struct handler *handler)
{
	struct rewriter *rewriter = handler->rewriter;
	bool is_block = copy_of(handler)->form == COPY_BLOCK;
	if (is(handler, COPY_IS_FOLDED))
		merge_block(handler);
	if (handler->last) {
		const char *is_last = rewriter_format(rewriter, "%s == %s", own(handler), handler->last);
		put_copying(handler,
		            is_block ? and_exists(handler, is_last)
		                     : rewriter_format(rewriter, "%s && %s != %s", is_last, handler->last,
		                                       handler->local),
		            handler->local, own(handler));
	}
	if (is_block)
		put_line(rewriter, "%sfree(%s);", library_prefix(handler, "stdlib.h"), own(handler));
}

// Without OpenMP the region has changed the pointer itself, and so it has for the first thread's own.
void block_restore(struct handler *handler)
{
	put_line(handler->rewriter, "%s = %s;", own(handler), handler->local);
}

// Folds into elements: atomic ones, those that a block keeps for its turn, and those into a vector of each
// thread's own.
#include <inttypes.h>

#include "patch/edits/handlers.h"

// Those in callees are left to declarations.c.
void atomic_prepare(struct handler *handler)
{
	struct rewriter *rewriter = handler->rewriter;
	const byte_buffer *text = rewriter->site->text;
	vec_each(begin, &handler->handled->object->atomics) {
		if (*begin < rewriter->facts->body.begin || *begin >= rewriter->facts->body.end)
			continue;
		size_t start = line_start(text, *begin), code = skip_all(text, start, " \t"), blanks = *begin;
		while (code < blanks && strchr(" \t", text->items[blanks - 1]))
			blanks--;
		const char *line =
			rewriter_format(rewriter, "%s%s%s", rewriter->newline,
		                        rewriter_text(rewriter, (struct text_range){ start, code }),
		                        code == *begin ? "" : rewriter->unit);
		rewriter_change(rewriter, (struct text_range){ blanks, *begin },
		                rewriter_format(rewriter, "%s#pragma omp atomic%s",
		                                code == *begin ? "" : line, line));
	}
}

// To subtract is to add the negative, to the bit.
void scatter_prepare(struct handler *handler)
{
	struct rewriter *rewriter = handler->rewriter;
	const char *places = handler->extra = handler_name(handler, "places"),
		   *count = handler->local = handler_name(handler, "count");
	const char *terms =
		vec_push(&handler->buffers, (struct term_buffer){ .name = handler_name(handler, "terms") })
			->name;
	handler->index = rewriter_name(rewriter, "", "term");
	vec_each(fold, &handler->handled->object->scatter.folds) {
		rewriter_change(rewriter, (struct text_range){ fold->target.begin, fold->target.begin },
		                rewriter_format(rewriter, "%s[%s] = &", places, count));
		rewriter_change(rewriter, (struct text_range){ fold->target.end, fold->value.begin },
		                rewriter_format(rewriter, ", %s[%s++] = %s", terms, count,
		                                fold->subtracts ? "-(" : ""));
		if (fold->subtracts)
			rewriter_change(rewriter, (struct text_range){ fold->value.end, fold->value.end },
			                ")");
	}
}

void scatter_declare(struct handler *handler)
{
	struct rewriter *rewriter = handler->rewriter;
	const struct scatter_facts *scatter = &handler->handled->object->scatter;
	const char *length = rewriter_format(
		rewriter, strchr(scatter->most_text, '+') ? "%" PRIu64 " * (%s)" : "%" PRIu64 " * %s",
		handler->block, scatter->most_text);
	put_line(rewriter, "%s *%s[%s];", scatter->type, handler->extra, length);
	put_line(rewriter, "%s %s[%s];", scatter->term_type, handler->buffers.items->name, length);
	put_line(rewriter, "long %s = 0;", handler->local);
	handler_declare_index(handler);
}

void scatter_fold(struct handler *handler)
{
	handler_put_loop(handler, handler->local);
	put_inner_line(handler->rewriter, "*%s[%s] += %s[%s];", handler->extra, handler->index,
	               handler->buffers.items->name, handler->index);
}

void vector_declare(struct handler *handler)
{
	const char *vector = handler->handled->object->vector;
	put_line(handler->rewriter, "std::vector<__typeof__(+%s[0])> %s(%s.size());", vector, handler->local,
	         vector);
}

void vector_merge(struct handler *handler)
{
	struct rewriter *rewriter = handler->rewriter;
	const char *index = rewriter_name(rewriter, "", "element");
	put_line(rewriter, "#pragma omp critical");
	put_line(rewriter, "for (std::size_t %s = 0; %s < %s.size(); %s++)", index, index, handler->local,
	         index);
	put_inner_line(rewriter, "%s[%s] %s= %s[%s];", handler->handled->object->vector, index,
	               reduction_operator(handler->handled->variable->reduction), handler->local, index);
}

// Folds into elements: atomic ones, and those into a vector of each thread's own.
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

void vector_declare(struct handler *handler)
{
	const char *vector = handler->handled->object->vector;
	put_line(handler->rewriter, "std::vector<__typeof__(%s[0] + 0)> %s(%s.size());", vector,
	         handler->local, vector);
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

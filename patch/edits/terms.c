// Keeps the order of a floating-point sum or product. Each fold only stores its operands, in their own types,
// and the same statement is later run on those. So it converts, rounds and fuses as it did.
#include <inttypes.h>

#include "core/words.h"
#include "patch/edits/handlers.h"

static const char *buffer_for(struct handler *handler, const struct fold_term *term, size_t position)
{
	vec_each(buffer, &handler->buffers)
		if (buffer->position == position && strcmp(buffer->type, term->type) == 0)
			return buffer->name;
	const char *name = handler_name(handler, "terms");
	return vec_push(&handler->buffers, (struct term_buffer){ name, term->type, position })->name;
}

static const struct fold_term *statement_end(const struct handler *handler, const struct fold_term *first)
{
	const struct edit_object *object = handler->handled->object;
	const struct fold_term *end = first;
	while (end < object->terms.items + object->terms.count &&
	       end->statement.begin == first->statement.begin)
		end++;
	return end;
}

// Gives its number among the different ones.
static size_t add_fold(struct handler *handler, const struct fold_term *first)
{
	struct rewriter *rewriter = handler->rewriter;
	const char *fold = "";
	size_t at = first->statement.begin;
	for (const struct fold_term *term = first; term < statement_end(handler, first);
	     at = term++->range.end)
		fold = rewriter_format(
			rewriter, "%s%s%s[%s]", fold,
			rewriter_text(rewriter, (struct text_range){ ph_min(at, term->range.begin),
		                                                     term->range.begin }),
			buffer_for(handler, term, term - first), handler->index);
	fold = rewriter_format(rewriter, "%s%s", fold,
	                       rewriter_text(rewriter, (struct text_range){ at, first->statement.end }));
	size_t index = vec_find_text(&handler->folds, fold);
	if (index == handler->folds.count)
		vec_push(&handler->folds, fold);
	return index;
}

// The operands stay where they are, so that other changes in them are made too.
static void store_operands(struct handler *handler, const struct fold_term *first)
{
	struct rewriter *rewriter = handler->rewriter;
	const struct fold_term *end = statement_end(handler, first);
	const char *lead = handler->extra ? rewriter_format(rewriter, "%s[%s] = %zu, ", handler->extra,
	                                                    handler->local, add_fold(handler, first))
	                                  : "";
	size_t at = first->statement.begin;
	for (const struct fold_term *term = first; term < end; at = term++->range.end, lead = ", ")
		rewriter_change(rewriter,
		                (struct text_range){ ph_min(at, term->range.begin), term->range.begin },
		                rewriter_format(rewriter, "%s%s[%s%s] = ", lead,
		                                buffer_for(handler, term, term - first), handler->local,
		                                term + 1 == end ? "++" : ""));
	rewriter_change(rewriter, (struct text_range){ at, first->statement.end }, ";");
}

void terms_prepare(struct handler *handler)
{
	const struct fold_term *first = handler->handled->object->terms.items,
			       *end = first + handler->handled->object->terms.count;
	handler->local = handler_name(handler, "count");
	handler->index = rewriter_name(handler->rewriter, "", "term");
	for (const struct fold_term *term = first; term < end;
	     term = statement_end(handler, term), handler->statement_count++)
		add_fold(handler, term);
	if (handler->folds.count > 1)
		handler->extra = handler_name(handler, "ways");
	for (const struct fold_term *term = first; term < end; term = statement_end(handler, term))
		store_operands(handler, term);
}

void terms_declare(struct handler *handler)
{
	uint64_t length = handler->block * handler->statement_count;
	vec_each(buffer, &handler->buffers)
		put_line(handler->rewriter, "%s %s[%" PRIu64 "];", buffer->type, buffer->name, length);
	if (handler->extra)
		put_line(handler->rewriter, "int %s[%" PRIu64 "];", handler->extra, length);
	put_line(handler->rewriter, "long %s = 0;", handler->local);
	handler_declare_index(handler);
}

void terms_fold(struct handler *handler)
{
	struct rewriter *rewriter = handler->rewriter;
	handler_put_loop(handler, handler->local);
	if (!handler->extra) {
		put_inner_line(rewriter, "%s", handler->folds.items[0]);
		return;
	}
	open_block(rewriter, false);
	for (size_t way = 0; way < handler->folds.count; way++) {
		if (way + 1 < handler->folds.count)
			put_line(rewriter, "%sif (%s[%s] == %zu)", way ? "else " : "", handler->extra,
			         handler->index, way);
		else
			put_line(rewriter, "else");
		put_inner_line(rewriter, "%s", handler->folds.items[way]);
	}
	close_block(rewriter);
}

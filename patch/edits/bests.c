// An extreme with what belongs to it. Each block finds its own, and those compete in the order of the blocks,
// so ties go as they did.
#include "patch/edits/handlers.h"

static const struct edit_object *object_of(const struct handler *handler)
{
	return handler->handled->object;
}

static bool leads(const struct handler *handler)
{
	return strcmp(object_of(handler)->leader, object_of(handler)->name) == 0;
}

// Where a tie wins, a block that found nothing must not seem to have one.
void best_prepare(struct handler *handler)
{
	const struct edit_object *object = object_of(handler);
	handler->local = handler_name(handler, "part");
	handler->index = leads(handler) ? handler_name(handler, "start") : NULL;
	handler->extra =
		leads(handler) && object->rule == EXTREME_IF_AT_LEAST ? handler_name(handler, "found") : NULL;
	vec_each(mention, &object->mentions)
		rewriter_change(handler->rewriter, *mention,
		                handler->extra && mention == &vec_last(&object->mentions)
		                        ? rewriter_format(handler->rewriter, "%s = 1, %s", handler->extra,
		                                          handler->local)
		                        : handler->local);
}

void best_declare_start(struct handler *handler)
{
	if (leads(handler))
		put_line(handler->rewriter, "%s %s = %s;", object_of(handler)->type, handler->index,
		         object_of(handler)->spelling);
}

void best_declare(struct handler *handler)
{
	put_line(handler->rewriter, "%s %s = %s;", object_of(handler)->type, handler->local,
	         handler->index ?: "0");
	if (handler->extra)
		put_line(handler->rewriter, "int %s = 0;", handler->extra);
}

void best_fold(struct handler *handler)
{
	struct rewriter *rewriter = handler->rewriter;
	const struct edit_object *object = object_of(handler);
	const char *all = "";
	if (!leads(handler))
		return;
	for (const struct handler *other = handler->first; other < handler->end; other++)
		if (other->handled->handling == HANDLING_BEST &&
		    strcmp(object_of(other)->leader, object->leader) == 0)
			all = rewriter_format(rewriter, "%s%s%s = %s", all, *all ? ", " : "",
			                      object_of(other)->spelling, other->local);
	put_line(rewriter, "if (%s%s%s %c%s %s)", handler->extra ?: "", handler->extra ? " && " : "",
	         handler->local, handler->handled->variable->reduction == REDUCTION_MAX ? '>' : '<',
	         handler->extra ? "=" : "", object->spelling);
	put_inner_line(rewriter, "%s;", all);
}

// Whether a filter is plain enough to be rewritten so that each packet of iterations keeps what it finds,
// and hands that over in order. Only the append is then shared, so all else must be the iteration's own.
#include "core/text.h"
#include "source/facts/shape.h"

enum { LARGEST_ELEMENT = 4096 };

static struct text_range range_of(const struct node *node)
{
	return (struct text_range){ node->span.begin, node->span.end };
}

static const char *without_blanks(const char *text)
{
	char *copy = keep(ph_strdup(text)), *end = copy;
	for (; *text; text++)
		if (*text != ' ')
			*end++ = *text;
	*end = 0;
	return copy;
}

static bool is_statement(const struct node *node)
{
	enum node_kind around = node->parent->kind;
	return !node_value_is_used(node) &&
	       (around == NODE_BLOCK || around == NODE_IF || around == NODE_LOOP) &&
	       node->parent->type.class == TYPE_OTHER;
}

// A macro's text would stand for more than the node.
static bool is_spelled(const struct node *node, const char *text)
{
	return strcmp(without_blanks(node_spelling(node)), text) == 0;
}

static bool is_step_of(const struct node *step, const char *cursor)
{
	return is_spelled(step, keep_format("%s++", cursor)) ||
	       is_spelled(step, keep_format("++%s", cursor)) ||
	       is_spelled(step, keep_format("%s+=1", cursor)) ||
	       is_spelled(step, keep_format("%s=%s+1", cursor, cursor));
}

static bool comes_right_after(const struct node *second, const struct node *first)
{
	const struct node *block = first->parent;
	for (size_t at = 1; block->kind == NODE_BLOCK && at < block->kids.count; at++)
		if (kid(block, at - 1) == first)
			return kid(block, at) == second;
	return false;
}

static bool is_from_loop(const struct node *node, const void *loop)
{
	return node->kind == NODE_CALL ||
	       (node->variable && node_is_within(node->variable->declaration, loop));
}

static bool pack_store(const struct study *study, const struct appender *appender, struct packing *packing)
{
	struct node *target = appender->store->at.node, *store = target->parent,
		    *step = appender->cursor->site;
	const char *cursor = without_blanks(node_spelling(appender->cursor->at.node));
	bool is_apart = !node_is_within(step, target),
	     is_pointer = appender->cursor->type.class == TYPE_POINTER;
	if (appender->store_count > 1 || store->op != OP_ASSIGN || !is_statement(store) ||
	    target->kind == NODE_MEMBER || target->type.class == TYPE_CLASS || target->type.is_volatile ||
	    node_find(target, is_from_loop, study->loop) ||
	    (is_apart && !(comes_right_after(step, store) && is_step_of(step, cursor))))
		return false;
	const char *array = is_pointer ? cursor : without_blanks(node_spelling(kid(target, 0)));
	const char *position = is_apart ? cursor : keep_format("%s++", cursor);
	if (!is_spelled(target,
	                is_pointer ? keep_format("*%s", position) : keep_format("%s[%s]", array, position)) ||
	    (!is_pointer && node_mentions(kid(target, 0), study->header.counter)))
		return false;
	packing->element = keep_format("%s[0]", array);
	packing->element_size = target->type.size;
	packing->target = range_of(target);
	packing->step = is_apart ? range_of(step) : (struct text_range){ 0 };
	return true;
}

// emplace_back gives a reference.
static const struct node *whole_push(const struct node *call)
{
	return call->parent->kind == NODE_POINTEE ? call->parent : call;
}

static bool pack_push(const struct study *study, const struct appender *appender, struct packing *packing)
{
	struct node *call = appender->cursor->site, *address = kid(call, 0);
	if (address->kind != NODE_ADDRESS || call->op != CALL_CONTAINER || !is_statement(whole_push(call)))
		return false;
	struct node *container = kid(address, 0);
	packing->element = without_blanks(node_spelling(container));
	packing->element_size = ph_max(type_details(&container->type)->argument.size, 1);
	packing->target = range_of(container);
	packing->is_container = true;
	const char *start = keep_format("%s.%s(", packing->element, call->name);
	return starts_with(without_blanks(node_spelling(call)), start) &&
	       is_listed(type_library_name(&container->type), " vector deque list ") &&
	       !node_find(container, is_from_loop, study->loop);
}

// The value may not use the position, nor anything the output: they change only when a packet is handed over.
static bool keeps_to_itself(const struct study *study, const struct appender *appender)
{
	const struct touch *output = appender->store ?: appender->cursor;
	const struct node *target = output->at.node;
	vec_each(each, &study->touches) {
		const struct touch *touch = *each;
		bool is_own = !touch->at.frame->caller &&
		              (node_is_within(touch->at.node, target) ||
		               (appender->store && node_is_within(touch->at.node, appender->cursor->site)));
		bool is_shared = paths_may_meet(&touch->path, &appender->cursor->path) ||
		                 paths_may_meet(&touch->path, &output->path);
		if (is_shared && !is_own &&
		    (appender->store || touch->at.node != whole_push(appender->cursor->site)))
			return false;
	}
	return true;
}

static bool needs_only_simple_clauses(const struct loop_source *source)
{
	const struct append *append = &source->shape.append;
	vec_each(written, &source->written) {
		if (written->role == ROLE_DISJOINT || strcmp(written->name, append->cursor) == 0 ||
		    strcmp(written->name, append->output) == 0)
			continue;
		bool is_scratch = (written->role == ROLE_PRIVATE || written->role == ROLE_COUNTER) &&
		                  !written->read_later;
		if (written->form != WRITTEN_SCALAR || written->is_reachable ||
		    !(is_scratch || written->role == ROLE_REDUCTION))
			return false;
	}
	return true;
}

static bool is_name(const char *text)
{
	return *text &&
	       !text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.->")];
}

// From `for (DECLARATION : RANGE)`.
static bool pack_range(const struct node *loop, struct packing *packing)
{
	struct node head = *loop, *element = vec_last(&kid(loop, LOOP_BODY)->kids);
	head.span.end = element->span.begin;
	char *text = keep(ph_strdup(node_spelling(&head)));
	*strchrnul(text, '/') = 0; // a comment
	char *open = strchr(text, '('), *colon = strrchr(text, ':'), *close = strrchr(text, ')');
	if (!open || !colon || !close || colon < open || close < colon || colon[-1] == ':')
		return false;
	*colon = *close = 0;
	const char *range = without_blanks(colon + 1);
	const struct node *address = kid(kid(kid(loop, LOOP_INIT), 0), 0);
	packing->counter = "packet_at";
	packing->counter_type = "long";
	packing->start = "0";
	packing->bound = keep_format("%s.size()", range);
	packing->prologue = keep_format("%.*s = %s[packet_at];", (int)(colon - open - 1 - (colon[-1] == ' ')),
	                                open + 1, range);
	packing->body = range_of(element);
	return is_name(range) && address->kind == NODE_ADDRESS &&
	       is_listed(type_library_name(&kid(address, 0)->type), " vector array deque ");
}

// The text of a node that a macro made may hold more of the header.
static bool is_one_part(const char *text)
{
	return *text && !strchr(text, ';') && !strstr(text, "//");
}

static bool pack_header(const struct study *study, struct packing *packing)
{
	const struct header *header = &study->header;
	const struct node *test = kid(study->loop, LOOP_TEST);
	bool is_converted = kid(test, 0)->kind == NODE_CAST;
	if (header->counter->type.class != TYPE_INTEGER || !node_is_integer(header->step.amount, 1) ||
	    test->op != (int)header->comparison || (test->op != OP_LESS && test->op != OP_AT_MOST) ||
	    header->bound->span.begin <= kid(test, 0)->span.begin ||
	    header->start->span.begin <= kid(study->loop, LOOP_INIT)->span.begin ||
	    (is_converted && (header->start->kind != NODE_INTEGER || header->start->value < 0)))
		return false;
	packing->counter = header->counter->name;
	packing->counter_type = header->counter->type_spelling;
	packing->start = node_spelling(header->start);
	packing->bound = node_spelling(header->bound);
	packing->body = range_of(kid(study->loop, LOOP_BODY));
	if (test->op == OP_AT_MOST)
		packing->bound = keep_format("(%s) + 1L", packing->bound);
	return is_one_part(packing->start) && is_one_part(packing->bound);
}

static bool uses_our_names(const struct node *loop)
{
	static const char *const names[] = { "packet", "packet_end", "packet_at", "packet_kept",
		                             "packet_count" };
	struct text text = span_text(&loop->span);
	for (size_t at = 0; at < ARRAY_LENGTH(names); at++)
		if (text_has_word(text, names[at]))
			return true;
	return false;
}

void describe_packing(struct study *study, struct loop_source *source, const struct appender *appender)
{
	struct packing packing = { 0 };
	if (!study->loop->function->unit->is_fortran && !source->obstacle &&
	    !appender->cursor->at.frame->caller && !uses_our_names(study->loop) &&
	    needs_only_simple_clauses(source) && keeps_to_itself(study, appender) &&
	    (appender->store ? pack_store(study, appender, &packing)
	                     : pack_push(study, appender, &packing)) &&
	    (study->loop->op == LOOP_RANGE ? pack_range(study->loop, &packing)
	                                   : pack_header(study, &packing)) &&
	    packing.element_size && packing.element_size <= LARGEST_ELEMENT)
		source->shape.packing = packing;
}

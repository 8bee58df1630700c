// What a loop needs whole before it can start. If the loop before it writes one of those things, then the two
// are no pipeline, however they pass their elements on.
#include "core/words.h"
#include "source/facts/shape.h"

enum { MOST_NEEDS = 64 };

struct needs {
	VEC(const char *) names;
	bool has_more;
};

static void add_name(struct needs *needs, const char *name)
{
	if (!name || vec_has_text(&needs->names, name))
		return;
	if (needs->names.count < MOST_NEEDS)
		vec_push(&needs->names, name);
	else
		needs->has_more = true;
}

// A value that is only printed can as well be printed later.
static bool is_only_shown(const struct node *node)
{
	const struct node *call = node->parent;
	return (node->type.class == TYPE_INTEGER || node->type.class == TYPE_FLOATING) &&
	       call->kind == NODE_CALL && call->name && strstr(call->name, "printf") &&
	       !node_value_is_used(call);
}

static void add_mentions(struct needs *needs, const struct node *node, unsigned begin, unsigned end)
{
	if (node->span.begin >= begin && node->span.begin < end && node->parent && is_only_shown(node))
		return;
	if (node->span.begin >= begin && node->span.begin < end &&
	    (node->kind == NODE_MEMBER || (node->kind == NODE_VARIABLE && node_use(node) != USE_SET)))
		add_name(needs, node->variable ? node->variable->name : node->name);
	vec_each(child, &node->kids)
		if ((*child)->kind != NODE_LOOP || ((*child)->span.begin < end && (*child)->span.end > begin))
			add_mentions(needs, *child, begin, end);
}

static void add_code_before(struct needs *needs, const struct node *loop)
{
	unsigned begin = 0;
	vec_each(other, &loop->function->loops)
		if ((*other)->span.end <= loop->span.begin)
			begin = ph_max(begin, (*other)->span.end);
	if (begin)
		add_mentions(needs, loop->function->body, begin, loop->span.begin);
}

// A pointer or container that leads to the elements is not their value.
static bool is_whole_value(const struct study *study, const struct touch *touch)
{
	return !touch->is_write && touch->path.root == ROOT_OUTER && touch->type.class != TYPE_POINTER &&
	       !touch->path.is_blurred && touch_is_fixed(study, touch) &&
	       node_is_within(touch->site, kid(study->loop, LOOP_BODY));
}

static void add_body(struct needs *needs, const struct study *study, const struct loop_source *source)
{
	vec_each(touch, &study->touches) {
		const struct written *written =
			is_whole_value(study, *touch) ? written_of(source, *touch) : NULL;
		if (is_whole_value(study, *touch) && (!written || written->form != WRITTEN_SCALAR))
			add_name(needs, touch_name(*touch));
	}
}

static bool is_named_in(const struct node *node, const void *context)
{
	const struct needs *needs = context;
	return (node->kind == NODE_VARIABLE && vec_has_text(&needs->names, node->variable->name)) ||
	       (node->kind == NODE_MEMBER && node->name && vec_has_text(&needs->names, node->name));
}

// A plain bound only says when the elements end.
static bool add_header(struct needs *needs, const struct header *header)
{
	if (!header->counter || !header->bound)
		return false;
	if (header->start && header->counter->type.class == TYPE_INTEGER)
		add_mentions(needs, header->start, 0, UINT32_MAX);
	return (node_without_casts(header->bound)->kind == NODE_BINARY &&
	        header->counter->type.class == TYPE_INTEGER) ||
	       node_find(header->bound, is_named_in, needs);
}

void describe_needs(const struct study *study, struct loop_source *source)
{
	struct needs needs = { 0 };
	const char *text = "";
	add_body(&needs, study, source);
	source->shape.needs_count = add_header(&needs, &study->header);
	add_code_before(&needs, study->loop);
	vec_each(name, &needs.names)
		text = keep_format("%s%s%s", text, *text ? " " : "", *name);
	source->shape.needs = needs.has_more ? NULL : text;
	vec_free(&needs.names);
}

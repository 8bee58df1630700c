#include "dwarf/select/node_layout.h"

#include "dwarf/select/container_types.h"

enum { MAX_NESTING = 6, MAX_STEPS = 2 };
enum { MOST_HOOK_BYTES = 32 }; // a larger member with links is the first node of a list of its own kind

struct link_count {
	unsigned links, forward_links;
	uint64_t link_at, forward_at, words;
	bool leads_elsewhere; // one is named like a tree's
};

static bool is_named_like(const char *name, const char *const *words, size_t count)
{
	for (size_t at = 0; name && at < count; at++)
		if (strcasestr(name, words[at]))
			return true;
	return false;
}

static bool is_same_struct(const struct type *a, const struct type *b)
{
	return a->kind == TYPE_STRUCT && a->size == b->size && *type_template_name(a) &&
	       strcmp(type_template_name(a), type_template_name(b)) == 0 &&
	       (!type_first_argument(a) || !type_first_argument(b) ||
	        strcmp(type_name(type_first_argument(a)), type_name(type_first_argument(b))) == 0);
}

/** A link points to the whole node, or, as in an intrusive list, to the member that holds it. */
static void count_links(const struct type *node, const struct type *holder, uint64_t offset, unsigned nesting,
                        struct link_count *count)
{
	static const char *const forward[] = { "next", "nxt", "succ", "flink", "cdr", "forw", "fwd" };
	static const char *const backward[] = { "prev", "pred", "back" };
	static const char *const elsewhere[] = { "parent", "left", "right", "child", "owner", "root" };
	const struct member *members;
	for (size_t at = 0, total = nesting < MAX_NESTING ? type_members(holder, &members) : 0; at < total;
	     at++) {
		const struct member *member = &members[at];
		if (member->type->kind == TYPE_STRUCT && !type_is_library_class(member->type))
			count_links(node, member->type, offset + member->offset, nesting + 1, count);
		if (member->type->kind != TYPE_POINTER || member->type->is_descriptor)
			continue;
		const struct type *target = type_target(member->type);
		bool is_link = is_same_struct(target, node) ||
		               (is_same_struct(target, holder) && holder->size <= MOST_HOOK_BYTES);
		uint64_t word = (offset + member->offset) / sizeof(uint64_t);
		// The macros of sys/queue.h point back to the link itself.
		bool is_back_link = target->kind == TYPE_POINTER &&
		                    is_same_struct(type_target(target), node) &&
		                    is_named_like(member->name, backward, ARRAY_LENGTH(backward));
		if (word < 64 && (is_link || is_back_link))
			count->words |= UINT64_C(1) << word;
		if (!is_link)
			continue;
		count->links++;
		count->link_at = offset + member->offset;
		count->leads_elsewhere |= is_named_like(member->name, elsewhere, ARRAY_LENGTH(elsewhere));
		if (is_named_like(member->name, forward, ARRAY_LENGTH(forward)) && !count->forward_links++)
			count->forward_at = count->link_at;
	}
}

/** The links are in the first base, which clang may only declare. */
static const struct {
	const char *node, *list, *head; // `head` is a member of the list, with the same links as a node
	uint8_t next_at, link_words;
} library_lists[] = {
	{ "_List_node", "list", "_M_node", 0, 0x3 },
	{ "_Fwd_list_node", "forward_list", "_M_head", 0, 0x1 },
	{ "__list_node", "list", "__end_", 8, 0x3 },
	{ "__forward_list_node", "forward_list", "__before_begin_", 0, 0x1 },
};

static bool find_library_node(const struct type *type, struct node_layout *ret)
{
	for (size_t at = 0; at < ARRAY_LENGTH(library_lists) && type_first_argument(type); at++)
		if (type_is_std_class(type, library_lists[at].node)) {
			*ret = (struct node_layout){ library_lists[at].next_at, library_lists[at].link_words,
				                     .element = type_first_argument(type) };
			return true;
		}
	return false;
}

static bool find_library_list(const struct type *type, struct node_layout *ret, struct member *head_ret)
{
	for (size_t at = 0; at < ARRAY_LENGTH(library_lists); at++)
		if (type_is_std_class(type, library_lists[at].list) &&
		    layout_library_member(type, library_lists[at].head, head_ret)) {
			*ret = (struct node_layout){ library_lists[at].next_at, library_lists[at].link_words,
				                     .element = type_first_argument(type) };
			return true;
		}
	return false;
}

/** uthash keeps its items in a list too, whose links have no type. */
static bool find_hash_handle(const struct type *type, struct node_layout *ret)
{
	const struct member *members;
	for (size_t at = 0, count = type_members(type, &members); at < count; at++) {
		uint64_t previous = members[at].offset / sizeof(uint64_t) + 1;
		if (members[at].type->kind != TYPE_STRUCT ||
		    strcmp(type_template_name(members[at].type), "UT_hash_handle") != 0)
			continue;
		*ret = (struct node_layout){ (previous + 1) * sizeof(uint64_t),
			                     previous < 63 ? UINT64_C(3) << previous : 0, type, true };
		return true;
	}
	return false;
}

bool layout_node(const struct type *type, struct node_layout *ret)
{
	if (type->kind != TYPE_STRUCT)
		return false;
	if (type_is_library_class(type))
		return find_library_node(type, ret);
	if (find_hash_handle(type, ret))
		return true;
	struct link_count count = { 0 };
	count_links(type, type, 0, 0, &count);
	*ret = (struct node_layout){ count.forward_links ? count.forward_at : count.link_at, count.words,
		                     .element = type };
	return count.forward_links == 1 || (count.links == 1 && !count.leads_elsewhere);
}

bool layout_is_holder(const struct type *type)
{
	const struct member *members;
	size_t count = type->kind == TYPE_STRUCT ? type_members(type, &members) : 0, pointers = 0,
	       numbers = 0;
	for (size_t at = 0; at < count; at++) {
		pointers += members[at].type->kind == TYPE_POINTER &&
		            type_target(members[at].type)->kind != TYPE_FUNCTION;
		numbers += members[at].type->kind == TYPE_SCALAR;
	}
	return pointers == 1 && numbers;
}

static unsigned reaches(const struct type *type, unsigned steps, struct u64_map *memo)
{
	static unsigned answers[] = { 0, REACHES_NODES, REACHES_HOLDERS, REACHES_NODES | REACHES_HOLDERS };
	struct node_layout node;
	if (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY)
		return steps ? reaches(type_target(type), steps - 1, memo) : 0;
	if (type->kind != TYPE_STRUCT || type_is_library_class(type))
		return 0;
	uint64_t key = (uintptr_t)type + steps;
	const unsigned *known = u64_map_get(memo, key);
	if (known)
		return *known;
	u64_map_put(memo, key, &answers[0]);
	unsigned found = layout_node(type, &node) ? REACHES_NODES : layout_is_holder(type) * REACHES_HOLDERS;
	const struct member *members;
	for (size_t at = 0, count = type_members(type, &members); at < count; at++)
		found |= reaches(members[at].type, steps, memo);
	u64_map_put(memo, key, &answers[found]);
	return found;
}

unsigned layout_reaches(const struct type *type, struct u64_map *memo)
{
	return reaches(type, MAX_STEPS, memo);
}

struct node_layout layout_node_of_list(const struct type *list)
{
	struct node_layout node = { 0 };
	struct member head;
	find_library_list(list, &node, &head);
	return node;
}

bool layout_adapted_container(const struct type *type, struct member *ret)
{
	bool is_adapter = type_is_std_class(type, "queue") || type_is_std_class(type, "stack") ||
	                  type_is_std_class(type, "priority_queue");
	return is_adapter && layout_library_member(type, "c", ret);
}

static bool find_inner(const struct type *type, const char *outer, const char *inner, uint64_t *ret)
{
	struct member holder, pointer;
	if (!layout_library_member(type, outer, &holder) ||
	    !layout_library_member(holder.type, inner, &pointer))
		return false;
	*ret = holder.offset + pointer.offset;
	return true;
}

bool layout_chunked_owner(const struct type *type, struct chunked_owner *ret)
{
	struct node_layout node;
	struct member head;
	if (!type_is_library_class(type) || !type_first_argument(type))
		return false;
	*ret = (struct chunked_owner){ OBJECT_DEQUE, .element = type_first_argument(type) };
	if (type_is_std_class(type, "deque"))
		return find_inner(type, "_M_start", "_M_first", &ret->first_at) &&
		       find_inner(type, "_M_finish", "_M_first", &ret->last_at);
	if (!find_library_list(type, &node, &head))
		return false;
	ret->kind = OBJECT_LINKED;
	ret->first_at = head.offset + node.next_at;
	ret->last_at = node.link_words > 1 ? head.offset + sizeof(uint64_t) - node.next_at : ret->first_at;
	return true;
}

bool layout_named_container(const struct type *type, enum object_kind *kind_ret)
{
	struct member inner = { .type = type };
	struct chunked_owner chunked = { .kind = OBJECT_VECTOR };
	bool is_adapter = layout_adapted_container(type, &inner),
	     is_chunked = layout_chunked_owner(inner.type, &chunked);
	const struct container_type *row = container_type_of(inner.type);
	if (is_adapter || is_chunked || row)
		*kind_ret = row ? row->kind : chunked.kind;
	return is_adapter || is_chunked || row;
}

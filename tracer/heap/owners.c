#include "tracer/heap/owners.h"

#include "dwarf/select/selector_cursor.h"

enum { MAX_EXPRESSION = 256, MAX_NESTING = 12, WORTH_REMEMBERING = 32 /* values */ };

/** A value: part of the root variable, which may be in registers, or else in memory. */
struct value {
	const struct type *type;
	bool in_memory;
	uint64_t at; // the address, or the offset in the root
	unsigned loads, nesting;
	size_t length; // of its expression
	const char *dot;
	size_t holder_length;
	bool is_in_union, is_doubtful; // as in found_owner
	struct span within;            // the variable or struct in memory that it is a part of
};

struct walk {
	struct owner_search *search;
	const struct variable *root;
	const struct frame_state *frame;
	bool is_this;
	char expression[MAX_EXPRESSION];
};

static void search_value(struct walk *walk, struct value value);

static bool read_word(const struct walk *walk, const struct value *value, uint64_t offset, uint64_t *ret)
{
	if (value->in_memory)
		return address_space_peek(walk->search->space, value->at + offset, ret, sizeof(*ret));
	return variable_read(walk->root, walk->frame, value->at + offset, ret, sizeof(*ret));
}

static void spell(struct walk *walk, struct value *value, const char *separator, const char *name)
{
	for (const char *const *part = (const char *[]){ separator, name, NULL }; *part; part++)
		for (const char *at = *part; *at && value->length < MAX_EXPRESSION - 1; at++)
			walk->expression[value->length++] = *at;
	value->dot = ".";
	value->holder_length = 0;
}

static const struct type_path *path_of(const struct owner_search *search, const struct type *type)
{
	return type_path_of(search->paths, type);
}

/** The first elements, and the last, which is where a growing container has its newest. */
static void search_elements(struct walk *walk, struct value first, uint64_t bytes)
{
	first.type = path_of(walk->search, first.type)->element;
	if (!path_of(walk->search, first.type)->kind || !first.type->size)
		return;
	spell(walk, &first, "", first.type->is_fortran ? "(:)" : "[]");
	uint64_t count = bytes / first.type->size, searched = ph_min(count, walk->search->max_elements);
	for (uint64_t at = 0; at < searched && walk->search->budget > 0; at++) {
		struct value element = first;
		element.at += (at + 1 == searched ? count - 1 : at) * first.type->size;
		search_value(walk, element);
	}
}

static const struct variable *static_at(struct address_space *space, ph_addr address,
                                        struct frame_state *frame)
{
	const struct placed_image *placed = address_space_image_at(space, address);
	struct address_range extent;
	if (!placed || !placed->image->own)
		return NULL;
	frame->bias = placed->bias;
	return module_static_at(placed->image->module, address - placed->bias, &extent);
}

/** A static variable has a better name than any pointer to it. */
static bool search_static_target(struct walk *walk, ph_addr pointer)
{
	struct frame_state frame = *walk->frame;
	const struct variable *variable = static_at(walk->search->space, pointer, &frame);
	if (variable && walk->root->storage == VARIABLE_LOCAL)
		owners_search(walk->search, variable, &frame);
	return variable;
}

/** Many variables of many frames lead to the same large structs. */
static void search_once(struct walk *walk, struct value value)
{
	struct owner_search *search = walk->search;
	uint64_t key = u64_mix(value.at) + (uintptr_t)value.type + UINT64_C(2) * value.loads +
	               (walk->root->storage == VARIABLE_LOCAL),
		 finds = search->finds;
	if (search->barren && u64_map_get(search->barren, key))
		return;
	long budget = search->budget;
	search_value(walk, value);
	if (search->barren && search->finds == finds &&
	    (search->budget > 0 || budget > search->full_budget / 2) &&
	    budget - search->budget >= WORTH_REMEMBERING)
		u64_map_put(search->barren, key, search);
}

static void search_block(struct walk *walk, const struct value *value, const struct found_owner *owner,
                         uint64_t bytes)
{
	const struct type *element = owner->layout.element;
	struct value inside = { element,
		                true,
		                owner->pointer,
		                value->loads + 1,
		                value->nesting + 1,
		                value->length,
		                walk->is_this && !value->loads ? "::"
		                : value->type->is_reference    ? "."
		                                               : "->",
		                .is_in_union = value->is_in_union,
		                .is_doubtful = value->is_doubtful,
		                .within = { owner->pointer, element->size } };
	struct run_shape shape;
	uint64_t to_lead =
		owner->pointer == walk->search->lead_block ? walk->search->lead - owner->pointer : 0;
	if (walk->is_this && !value->loads)
		bytes = 0;
	else if (element->size && to_lead >= element->size && !value->type->is_reference &&
	         !value->type->is_fortran)
		bytes = (to_lead / element->size + 1) * element->size; // the last element is always searched
	if (value->type->is_descriptor && fortran_shape(value->type, &owner->place, 0, &shape))
		bytes = shape.bytes;
	if (value->type->is_descriptor)
		search_elements(walk, inside, bytes ? bytes : element->size);
	else if (value->type->is_reference || value->type->is_fortran ||
	         (!owner->layout.has_ends && element->kind != TYPE_POINTER && bytes < 2 * element->size))
		search_once(walk, inside);
	else
		search_elements(walk, inside, bytes ? bytes : 2 * element->size);
}

/** Every node of a list goes by the name of its head. */
static void search_nodes(struct walk *walk, struct found_owner owner, const struct node_layout *node)
{
	enum { MAX_NODES = 16 };
	for (int count = 1; count < MAX_NODES &&
	                    address_space_peek(walk->search->space, owner.pointer + node->next_at,
	                                       &owner.pointer, sizeof(owner.pointer)) &&
	                    owner.pointer;
	     count++)
		if (walk->search->visit(walk->search, &owner) == OWNER_SKIP)
			return;
}

static struct found_owner owner_at(struct walk *walk, const struct value *value,
                                   const struct block_owner *layout)
{
	walk->expression[value->length] = '\0';
	return (struct found_owner){ .root = walk->root,
		                     .expression = walk->expression,
		                     .type = value->type,
		                     .layout = *layout,
		                     .loads = value->loads,
		                     .holder_length = value->holder_length,
		                     .place = { walk->root, walk->frame, value->in_memory, value->at },
		                     .is_in_union = value->is_in_union,
		                     .is_doubtful = value->is_doubtful,
		                     .is_this = walk->is_this && !value->loads };
}

static void search_owner(struct walk *walk, const struct value *value, const struct block_owner *layout)
{
	struct found_owner owner = owner_at(walk, value, layout);
	uint64_t end, capacity;
	if (!read_word(walk, value, layout->begin_at, &owner.pointer) || !owner.pointer)
		return;
	if (layout->has_ends && read_word(walk, value, layout->capacity_at, &capacity) &&
	    capacity > owner.pointer)
		owner.capacity = capacity - owner.pointer;
	if (layout->has_ends && read_word(walk, value, layout->end_at, &end) && end > owner.pointer)
		owner.used = end - owner.pointer;
	owner.pointer_word = value->in_memory ? value->at + layout->begin_at : 0;
	uint64_t bytes = walk->search->visit(walk->search, &owner);
	struct node_layout node =
		layout->kind == OBJECT_LINKED ? layout_node_of_list(value->type) : (struct node_layout){ 0 };
	if (bytes != OWNER_SKIP && layout->kind == OBJECT_LINKED)
		search_nodes(walk, owner, &node);
	if (bytes == OWNER_SKIP || layout->kind == OBJECT_LINKED || layout->kind == OBJECT_DEQUE)
		return;
	const struct type_path *target = path_of(walk->search, layout->element);
	if (!layout->has_ends && !value->type->is_reference && !value->type->is_descriptor && target->is_node)
		search_nodes(walk, owner, &target->node);
	// What a pointer into its own struct leads to has a shorter name.
	if (value->loads < walk->search->max_loads && target->kind &&
	    owner.pointer - value->within.address >= value->within.size &&
	    !search_static_target(walk, owner.pointer))
		search_block(walk, value, &owner, layout->has_ends ? owner.used : bytes);
}

static void search_chunked(struct walk *walk, const struct value *value, const struct chunked_owner *chunked)
{
	struct block_owner layout = { .kind = chunked->kind,
		                      .element = chunked->element,
		                      .begin_at = chunked->first_at };
	search_owner(walk, value, &layout);
	layout.begin_at = chunked->last_at;
	if (chunked->last_at != chunked->first_at)
		search_owner(walk, value, &layout);
}

/** Where the links from `node` end, or enter `stop`; 0 if that is far. */
static uint64_t follow_links(struct owner_search *search, uint64_t node, uint64_t link_at, struct span stop)
{
	enum { MAX_LINKS = 256 };
	uint64_t next;
	for (int count = 0; count < MAX_LINKS; count++, node = next)
		if (node - stop.address < stop.size ||
		    !address_space_peek(search->space, node + link_at, &next, sizeof(next)) || !next)
			return node;
	return 0;
}

/** Whether the container's word leads to the block that is sought. */
static bool leads_to_sought(struct owner_search *search, const struct container_type *row, struct span own,
                            uint64_t word)
{
	enum { TABLE_WORDS = 4 };
	uint64_t end, table[TABLE_WORDS];
	switch (row->reach) {
	case REACH_UPWARDS:
		return follow_links(search, search->sought, row->link_at, own) - own.address < own.size;
	case REACH_ALONG:
		end = follow_links(search, search->sought, row->link_at, own);
		return end && end == follow_links(search, word, row->link_at, own);
	case REACH_TABLE:
		return address_space_peek(search->space, word - sizeof(word), table, sizeof(table)) &&
		       memmem(table, sizeof(table), &search->sought, sizeof(search->sought));
	default:
		return false;
	}
}

static void search_container(struct walk *walk, const struct value *value, const struct container_type *row)
{
	enum { MAX_WORDS = 16, LEAST_ADDRESS = 1 << 16 };
	static const struct type untyped;
	struct owner_search *search = walk->search;
	const struct type *element = row->kind == OBJECT_DEQUE ? type_first_argument(value->type) : NULL;
	struct found_owner owner =
		owner_at(walk, value, &(struct block_owner){ row->kind, .element = element ?: &untyped });
	struct span own = { value->in_memory ? value->at : 0,
		            ph_min(value->type->size, MAX_WORDS * sizeof(uint64_t)) };
	owner.row = row;
	for (uint64_t at = 0; at < own.size; at += sizeof(uint64_t)) {
		if (!read_word(walk, value, at, &owner.pointer) || owner.pointer < LEAST_ADDRESS ||
		    owner.pointer - own.address < own.size)
			continue;
		if (search->sought && leads_to_sought(search, row, own, owner.pointer))
			owner.pointer = search->sought;
		search->visit(search, &owner);
	}
}

/** The elements go by the pointer's name, and the header by `*name`. */
static void search_handle(struct walk *walk, const struct value *value, const struct handle_type *handle,
                          const struct block_owner *layout)
{
	struct found_owner owner = owner_at(walk, value, layout);
	const struct member *members;
	uint64_t header;
	uint32_t element_size;
	if (!read_word(walk, value, 0, &header) || !header || !type_members(layout->element, &members) ||
	    members->type->kind != TYPE_POINTER)
		return;
	char *starred = ph_format("*%s", walk->expression);
	owner.expression = starred;
	owner.pointer = header;
	walk->search->visit(walk->search, &owner);
	free(starred);
	owner.expression = walk->expression;
	owner.layout.element = type_target(members->type);
	if (handle->element_size_at &&
	    address_space_peek(walk->search->space, header + handle->element_size_at, &element_size,
	                       sizeof(element_size)))
		owner.layout.element_size = element_size;
	if (address_space_peek(walk->search->space, header, &owner.pointer, sizeof(owner.pointer)) &&
	    owner.pointer)
		walk->search->visit(walk->search, &owner);
}

static void search_members(struct walk *walk, const struct value *value, const struct type_path *path)
{
	uint64_t links =
		value->loads && path->is_node ? path->node.link_words : 0; // search_nodes follows those
	vec_each(each, &path->members) {
		uint64_t word = each->offset / sizeof(uint64_t);
		if (word < 64 && links >> word & 1)
			continue;
		struct value member = *value;
		member.type = each->type;
		member.at += each->offset;
		member.nesting++;
		member.is_in_union |= value->type->kind == TYPE_UNION;
		member.is_doubtful |= value->type->kind == TYPE_UNION && path->members.count > 1;
		if (each->name && path->kind != PATH_ADAPTER)
			spell(walk, &member, value->type->is_fortran ? "%" : value->dot, each->name);
		// The name of its class alone would be no variable's.
		if (member.type->kind == TYPE_POINTER && path->is_holder && *value->dot != ':')
			member.holder_length = value->length;
		search_value(walk, member);
	}
}

static void search_value(struct walk *walk, struct value value)
{
	if (walk->search->budget-- <= 0 || value.nesting > MAX_NESTING)
		return;
	const struct type_path *path = path_of(walk->search, value.type);
	switch (path->kind) {
	case PATH_NONE:
		break;
	case PATH_OWNER:
		search_owner(walk, &value, &path->owner);
		break;
	case PATH_HANDLE:
		search_handle(walk, &value, path->handle, &path->owner);
		break;
	case PATH_CONTAINER:
		search_container(walk, &value, path->row);
		break;
	case PATH_CHUNKED:
		search_chunked(walk, &value, &path->chunked);
		break;
	case PATH_ELEMENTS:
		value.nesting++;
		search_elements(walk, value, value.type->size);
		break;
	case PATH_ADAPTER:
	case PATH_MEMBERS:
		search_members(walk, &value, path);
		break;
	}
}

static bool is_searched(const struct owner_search *search, const struct variable *root)
{
	return root->name && !root->in_system_header && strncmp(root->name, "__", 2) != 0 &&
	       (!root->is_artificial || strcmp(root->name, "this") == 0) && path_of(search, root->type)->kind;
}

void owners_search(struct owner_search *search, const struct variable *root, const struct frame_state *frame)
{
	bool is_remembered = search->finished && root->storage == VARIABLE_STATIC;
	if (!is_searched(search, root) || (is_remembered && u64_map_get(search->finished, (uintptr_t)root)))
		return;
	struct walk walk = { .search = search, .root = root, .frame = frame };
	struct value value = { .type = root->type };
	value.in_memory = variable_address(root, frame, &value.at);
	value.at = value.in_memory ? value.at : 0;
	value.within = (struct span){ value.at, value.in_memory ? root->type->size : 0 };
	const char *class = class_of_this(root);
	walk.is_this = class;
	spell(&walk, &value, "", class ?: root->name);
	if (value.in_memory)
		search_once(&walk, value);
	else
		search_value(&walk, value);
	if (is_remembered && search->budget > 0)
		u64_map_put(search->finished, (uintptr_t)root, search);
}

void owners_search_locals(struct owner_search *search, const struct stack_frame *frame)
{
	const struct variable *const *locals;
	for (size_t at = 0, count = function_locals(frame->plan->function, &locals); at < count; at++) {
		if (!variable_in_scope(locals[at], frame->state.pc) || !is_searched(search, locals[at]))
			continue;
		struct frame_state state = stack_frame_state_for(frame, locals[at]);
		owners_search(search, locals[at], &state);
	}
}

void owners_search_statics(struct owner_search *search, const struct traced_thread *thread,
                           const struct stack_frame *frame)
{
	struct frame_state state = frame->state;
	const struct variable *const *thread_variables;
	vec_each(variable, &frame->plan->statics)
		owners_search(search, *variable, &frame->state);
	// A library reaches its globals through the GOT.
	vec_each(word, &frame->plan->loaded_words) {
		ph_addr address;
		const struct variable *variable = address_space_peek(search->space, frame->state.bias + *word,
		                                                     &address, sizeof(address))
		                                          ? static_at(search->space, address, &state)
		                                          : NULL;
		if (variable)
			owners_search(search, variable, &state);
	}
	state.bias = frame->state.bias;
	state.tls_block = tls_block_of(thread, frame->image);
	for (size_t at = 0, count = state.tls_block
	                                    ? module_thread_variables(frame->image->module, &thread_variables)
	                                    : 0;
	     at < count; at++)
		owners_search(search, thread_variables[at], &state);
}

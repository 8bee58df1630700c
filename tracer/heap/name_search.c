#include "tracer/heap/name_search.h"

#include <ctype.h>

enum { MAX_LOADS = 2, MAX_ELEMENTS = 32, VALUES_PER_FRAME = 1500, CURSOR_LETTERS = 2 };

// What makes one name better than another in the same frame, weightiest first.
enum {
	RANK_TYPED = 1 << 15,
	RANK_SURE = 1 << 14,
	RANK_OUTER = 1 << 8, // for each level of inlining that it is outside of
	RANK_KEEPS = 1 << 7, // a node, or what realloc returns, often passes through a temporary
	RANK_DECLARED_HERE = 1 << 6,
	RANK_CONTAINER = 1 << 5,
	RANK_OUTSIDE_UNION = 1 << 4,
	RANK_DIRECT = 1 << 2, // for each pointer fewer
	RANK_NOT_PARAMETER = 1 << 1,
	RANK_AT_START = 1,
};

struct look {
	struct owner_search search; // first
	struct traced_thread *thread;
	struct pending_name *pending;
	size_t level;
	bool only_stale, has_owner, renamed, lacks_bounds;
};

/** True if the variable's declaration is the line of the call, in any function that the call is inlined into.
 */
static bool is_declared_by(const struct variable *variable, const struct code_point *call)
{
	struct inline_frame frames[MAX_INLINE_DEPTH];
	size_t count = module_inline_frames(call->image->module, call->pc, frames, ARRAY_LENGTH(frames));
	if (variable->storage != VARIABLE_LOCAL || variable->is_parameter || variable->inline_depth >= count)
		return false;
	const struct source_place *place = &frames[count - 1 - variable->inline_depth].place;
	return place->line == variable->place.line && variable_in_scope(variable, call->pc);
}

static bool is_node_pointer(const struct look *look, const struct found_owner *owner)
{
	return owner->layout.kind == OBJECT_ARRAY && !fortran_array_of(owner->type) &&
	       type_path_of(look->search.paths, owner->layout.element)->is_node;
}

/** A list goes by its head, not by the pointer that received a node or one that runs along it. */
static bool could_be_head(const struct found_owner *owner, bool declared_here)
{
	static const char *const others[] = { "tail", "last", "prev", "cur", "end", "back", "rear", "next" };
	for (size_t at = 0; at < ARRAY_LENGTH(others); at++) {
		const char *found = strcasestr(owner->expression, others[at]);
		if (found && (found == owner->expression || !isalpha((unsigned char)found[-1])))
			return false;
	}
	return !declared_here;
}

/** Such locals mostly come from a library's macro. */
static bool is_macros(const struct found_owner *owner)
{
	return owner->root->storage == VARIABLE_LOCAL && owner->root->name[0] == '_';
}

static int rank_of(const struct look *look, const struct found_owner *owner, bool declared_here)
{
	const struct variable *root = owner->root;
	bool is_plain_local = root->storage == VARIABLE_LOCAL && strcmp(owner->expression, root->name) == 0 &&
	                      !owner->layout.has_ends;
	bool is_node = is_node_pointer(look, owner);
	bool keeps =
		is_node ? could_be_head(owner, declared_here) : look->pending->was_resized && !is_plain_local;
	declared_here &= !is_node;
	look->pending->is_node |= is_node;
	if (is_macros(owner))
		return (owner->layout.element->kind != TYPE_VOID) * RANK_TYPED;
	return (owner->row || owner->layout.element->kind != TYPE_VOID) * RANK_TYPED +
	       !owner->is_doubtful * RANK_SURE + !owner->is_in_union * RANK_OUTSIDE_UNION +
	       (owner->pointer == look->pending->block.address) * RANK_AT_START +
	       (is_node && !is_plain_local) * RANK_DECLARED_HERE +
	       (MAX_INLINE_DEPTH - 1 - ph_min(root->inline_depth, MAX_INLINE_DEPTH - 1)) * RANK_OUTER +
	       (is_node && strlen(root->name) > CURSOR_LETTERS) * RANK_CONTAINER + keeps * RANK_KEEPS +
	       declared_here * RANK_DECLARED_HERE + (owner->layout.kind != OBJECT_ARRAY) * RANK_CONTAINER +
	       (MAX_LOADS - (int)owner->loads) * RANK_DIRECT + !root->is_parameter * RANK_NOT_PARAMETER;
}

static bool is_stale(const struct pending_name *pending, const struct found_owner *owner)
{
	vec_each(stale, &pending->stale)
		if (stale->root == owner->root && strcmp(stale->expression, owner->expression) == 0)
			return true;
	return false;
}

/** Bounds that fit at first sight may be left from an earlier array of that size, so they are awaited too. */
static void offer_shape(struct look *look, const struct found_owner *owner, struct heap_name *name)
{
	struct pending_name *pending = look->pending;
	const struct type *array = fortran_array_of(owner->type);
	if (!array || name->root != owner->root || strcmp(name->expression, owner->expression) != 0)
		return;
	bool is_known = fortran_shape(array, &owner->place, pending->block.size, &name->shape);
	bool may_be_stale =
		is_known && array->is_descriptor && owner->place.in_memory && !pending->saw_no_bounds;
	bool may_come =
		!is_known && (owner->place.in_memory || type_rank(array) == 1) && array->is_descriptor;
	look->lacks_bounds |= !is_known;
	look->renamed = true;
	pending->awaits_bounds |= (may_be_stale || may_come) && pending->bounds_steps < BOUNDS_STEPS;
}

static void offer(struct look *look, const struct found_owner *owner, size_t level, int rank)
{
	struct pending_name *pending = look->pending;
	struct heap_name *name = &pending->levels[level].context->name;
	if (!name->expression || rank > name->rank) {
		heap_name_set(name, owner, rank);
		name->offset = owner->pointer - pending->block.address;
		look->renamed = true;
	}
	offer_shape(look, owner, name);
	bool may_be_bettered = pending->awaits_bounds || owner->root->inline_depth || is_macros(owner) ||
	                       owner->is_doubtful ||
	                       (pending->was_resized && !(rank & RANK_KEEPS) && pending->steps_left) ||
	                       (pending->is_node && (~rank & (RANK_KEEPS | RANK_DECLARED_HERE)));
	if (rank & RANK_TYPED && !may_be_bettered)
		pending->settled_level = ph_max(pending->settled_level, (int)level);
}

/** A variable that is not yet set up may lie where the compiler has parked the pointer. */
static bool is_plausible(const struct pending_name *pending, const struct found_owner *owner)
{
	const struct type *hint = heap_context_type_hint(pending->context);
	enum block_role role = heap_context_role(pending->context);
	struct node_layout node;
	if (owner->row)
		return role ? block_role_kind(role) == owner->row->kind
		            : !hint || pending->context->is_librarys;
	if (role >= ROLE_STRING)
		return false;
	switch (owner->layout.kind) {
	case OBJECT_VECTOR:
		return role != ROLE_DEQUE &&
		       (!owner->capacity || owner->capacity == pending->block.size || !hint) &&
		       (!hint || type_target(hint)->size == owner->layout.element->size);
	case OBJECT_DEQUE:
		return role == ROLE_DEQUE || !hint;
	case OBJECT_LINKED:
		return !role && (!hint || layout_node(type_target(hint), &node));
	default:
		return true;
	}
}

/** The start of the heap block that holds `address`, or 0. */
static ph_addr block_around(struct traced_thread *thread, ph_addr address)
{
	for (size_t at = thread->held ? thread->unread_blocks.count : 0; at-- > 0;) {
		struct span block = thread->unread_blocks.items[at];
		if (address - block.address < block.size)
			return block.address;
	}
	const struct region *region = region_map_find(&thread->process->regions, address);
	return region && region->storage == STORAGE_HEAP ? region->begin : 0;
}

/** A method knows only its own struct. Where that lies tells the outer frames which element of an array it
 * is.
 */
static void note_lead(struct look *look, const struct found_owner *owner)
{
	if (look->pending->lead || !owner->pointer_word)
		return;
	ph_addr block = block_around(look->thread, owner->pointer_word);
	if (!block)
		return;
	look->search.lead = look->pending->lead = owner->pointer_word;
	look->search.lead_block = look->pending->lead_block = block;
}

static bool suits_size(const struct look *look, const struct found_owner *owner, uint64_t room)
{
	uint64_t size = owner->layout.element->size ?: 1;
	return is_node_pointer(look, owner) ? room == size : room % size == 0;
}

static uint64_t consider(struct owner_search *search, const struct found_owner *found)
{
	struct look *look = (struct look *)search;
	struct pending_name *pending = look->pending;
	if (found->pointer - pending->block.address > pending->most_offset)
		return 0;
	struct found_owner weighed = *found, *owner = &weighed;
	uint64_t room = pending->block.address + pending->block.size - owner->pointer;
	owner->is_doubtful |= owner->is_in_union && !suits_size(look, owner, room);
	search->finds++;
	note_lead(look, owner);
	if (owner->is_this || !is_plausible(pending, owner) ||
	    (!owner->loads && is_allocators_local(owner->root, pending->levels[look->level].plan->function,
	                                          owner->place.frame->pc)))
		return 0;
	// A static variable is reached through all the calls, so its name holds only for the whole context.
	size_t level = owner->root->storage == VARIABLE_LOCAL ? look->level : pending->level_count - 1;
	bool declared_here = is_declared_by(owner->root, pending->levels[look->level].context->point);
	int rank = rank_of(look, owner, declared_here);
	if (!look->only_stale && !is_stale(pending, owner)) {
		look->has_owner = true;
		offer(look, owner, level, rank);
	} else if (look->only_stale && !declared_here && !pending->was_resized) {
		vec_push(&pending->stale, (struct stale_owner){ owner->root, ph_strdup(owner->expression) });
		if (!pending->last_resort.expression || rank > pending->last_resort.rank) {
			heap_name_set(&pending->last_resort, owner, rank);
			pending->last_resort.offset = owner->pointer - pending->block.address;
			pending->last_resort_level = level;
			if (owner->type->is_reference && fortran_array_of(owner->type))
				fortran_shape(fortran_array_of(owner->type), &owner->place,
				              pending->block.size, &pending->last_resort.shape);
		}
	}
	return room;
}

static void consider_selected(void *context, const struct selected *selected, ph_addr pointer)
{
	struct look *look = context;
	struct pending_name *pending = look->pending;
	const struct heap_name *name = heap_context_name(pending->context);
	struct heap_binding binding = { selected, pointer - pending->block.address,
		                        selected->selector.has_subscripts ? pending->block.size : 0 };
	if (binding.offset >= pending->block.size)
		return;
	vec_each(stale, &pending->stale)
		if (stale->root == selected->selector.root && (!name || name->root != stale->root))
			return;
	vec_each(known, &pending->context->bindings)
		if (known->selected == selected)
			return;
	vec_push(&pending->context->bindings, binding);
	if (!look->thread->held)
		selected_pointer_bind(look->thread->process, selected, pointer);
}

static void publish(struct traced_thread *thread, struct pending_name *pending)
{
	if (pending->context->objects.whole)
		heap_context_describe(thread->process->trace, pending->context);
	if (thread->process->trace->program.selection.labels.count && !thread->held)
		heap_block_renamed(thread, pending->block.address);
}

void name_search_look(struct traced_thread *thread, struct pending_name *pending, const stack_frames *frames,
                      const struct stack_frame *const *live, enum look_kind kind)
{
	struct u64_map barren = { 0 };
	struct look look = { .search = { .barren = &barren,
		                         .full_budget = VALUES_PER_FRAME,
		                         .space = &thread->process->space,
		                         .paths = &thread->process->trace->type_paths,
		                         .visit = consider,
		                         .sought = pending->block.address,
		                         .lead = pending->lead,
		                         .lead_block = pending->lead_block,
		                         .max_loads = MAX_LOADS,
		                         .max_elements = MAX_ELEMENTS },
		             .thread = thread,
		             .pending = pending,
		             .only_stale = kind == LOOK_FOR_STALE };
	pending->awaits_bounds = false;
	for (; look.level < pending->level_count; look.level++) {
		if (!live[look.level])
			continue;
		look.search.budget = VALUES_PER_FRAME;
		owners_search_locals(&look.search, live[look.level]);
		look.search.budget = VALUES_PER_FRAME;
		if (pending->settled_level < (int)pending->level_count - 1 || pending->was_resized)
			owners_search_statics(&look.search, thread, live[look.level]);
		if (kind == LOOK_BRIEFLY && !look.has_owner)
			break;
	}
	u64_map_free(&barren, NULL);
	pending->saw_no_bounds |= look.lacks_bounds;
	if (look.renamed)
		publish(thread, pending);
	if (!look.only_stale && !pending->awaits_bounds)
		selected_pointers_visit(thread, frames, consider_selected, &look);
}

static bool could_own(const struct variable *local, const struct type *hint)
{
	struct block_owner layout;
	if (!local->name || local->in_system_header || local->is_artificial ||
	    !layout_block_owner(local->type, &layout))
		return false;
	// Where the library says what it allocates, that must agree; where it does not, this is no
	// container's block.
	if (hint)
		return strcmp(type_name(layout.element), type_name(type_target(hint))) == 0;
	return layout.element->kind != TYPE_VOID && !layout.has_ends;
}

/** The innermost typed pointer or container that the call's line declares, if it is the only one there. */
static const struct variable *declared_owner(const struct name_level *level, const struct type *hint)
{
	const struct variable *const *locals, *found = NULL;
	bool is_alone = false;
	for (size_t at = 0, count = function_locals(level->plan->function, &locals); at < count; at++) {
		const struct variable *local = locals[at];
		if ((found && local->inline_depth < found->inline_depth) || !could_own(local, hint) ||
		    !is_declared_by(local, level->context->point) ||
		    is_allocators_local(local, level->plan->function, level->context->point->pc))
			continue;
		is_alone = !found || local->inline_depth > found->inline_depth;
		found = local;
	}
	return is_alone ? found : NULL;
}

/** A -var cannot be followed to such a variable's block, but is known to mean it. */
static void bind_unlocated(struct traced_thread *thread, struct pending_name *pending,
                           const struct found_owner *owner)
{
	struct look look = { .thread = thread, .pending = pending };
	vec_each(selected, &thread->process->trace->program.selection.selected) {
		const struct selector *selector = &(*selected)->selector;
		if (selector->root == owner->root && selector->load_count && !selector->has_subscripts &&
		    strcmp(selector->name, owner->expression) == 0)
			consider_selected(&look, *selected, pending->block.address);
	}
}

/** The owner that the source names at the watched level's call. The caller frees its expression. */
static bool find_in_source(struct traced_thread *thread, const struct pending_name *pending, bool is_named,
                           struct found_owner *ret)
{
	const struct name_level *level = &pending->levels[pending->level];
	const struct type *hint = heap_context_type_hint(pending->context);
	// A statement speaks only of the allocator's result, or of what an untyped wrapper passes on.
	bool is_direct =
		pending->level <= level->context->allocator_depth || (pending->level == 1 && is_named);
	const struct variable *local = is_direct ? declared_owner(level, hint) : NULL;
	if (!local && pending->level == 0)
		local = allocated_by_text(thread->process, level);
	if (!local)
		return is_direct && !hint && !pending->context->is_librarys && assigned_by_text(level, ret);
	*ret = (struct found_owner){ .root = local, .type = local->type };
	return layout_block_owner(local->type, &ret->layout) && (ret->expression = ph_strdup(local->name));
}

void name_search_fall_back(struct traced_thread *thread, struct pending_name *pending)
{
	const struct heap_name *known = heap_context_name(pending->context);
	struct found_owner owner;
	if (known && known->rank & RANK_TYPED && !known->is_doubtful)
		return;
	if (find_in_source(thread, pending, known, &owner)) {
		bind_unlocated(thread, pending, &owner);
		heap_name_set(&pending->levels[pending->level].context->name, &owner, RANK_TYPED | RANK_SURE);
		free((char *)owner.expression);
	} else if (pending->last_resort.expression && !(known && known->rank & RANK_TYPED)) {
		struct heap_name *name = &pending->levels[pending->last_resort_level].context->name;
		free(name->expression);
		*name = pending->last_resort;
		pending->last_resort.expression = NULL;
	} else {
		return;
	}
	publish(thread, pending);
}

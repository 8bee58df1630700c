#include "dwarf/select/selector_cursor.h"
#include "tracer/heap/heap.h"

static struct heap_context *intern(struct trace *trace, struct heap_context *parent, struct code_point *point)
{
	uint64_t key = (uint64_t)(parent ? parent->id : 0) << 32 | point->id;
	struct heap_context *context = u64_map_get(&trace->heap_contexts, key);
	if (context)
		return context;
	context = ph_new(struct heap_context);
	u64_map_put(&trace->heap_contexts, key, context);
	vec_push(&trace->heap_contexts_by_id, context);
	*context = (struct heap_context){ .parent = parent,
		                          .point = code_point_resolve(point),
		                          .id = trace->heap_contexts.count };
	if (!parent)
		return context;
	context->depth = parent->depth + 1;
	context->allocator_depth =
		parent->allocator_depth +
		(point->function && function_is_allocator(point->image->module, point->function));
	context->is_librarys = parent->is_librarys;
	context->ends = context->depth == CONTEXT_MAX_DEPTH ||
	                context->depth - context->allocator_depth == CONTEXT_MAX_CALLS || !point->function ||
	                !point->function->passes_pointers;
	for (const struct heap_context *inner = parent; inner->parent; inner = inner->parent)
		context->ends |= inner->point->function == point->function; // recursion
	return context;
}

struct heap_context *heap_context_of_site(struct trace *trace, struct code_point *site)
{
	return intern(trace, NULL, site);
}

struct heap_context *heap_context_of_library_call(struct trace *trace, struct code_point *call)
{
	struct heap_context *context = intern(trace, NULL, call);
	context->is_librarys = true;
	return context;
}

const struct heap_context *heap_context_known_site(const struct trace *trace, const struct code_point *site)
{
	return u64_map_get(&trace->heap_contexts, site->id);
}

struct heap_context *heap_context_extend(struct trace *trace, struct heap_context *context,
                                         struct code_point *call)
{
	return context->ends ? context : intern(trace, context, call);
}

const struct heap_name *heap_context_name(const struct heap_context *context)
{
	const struct heap_name *doubtful = NULL, *untyped = NULL;
	for (; context; context = context->parent) {
		const struct heap_name *name = &context->name;
		if (!name->expression)
			continue;
		if (!heap_name_is_typed(name))
			untyped = untyped ?: name;
		else if (name->is_doubtful)
			doubtful = doubtful ?: name;
		else
			return name;
	}
	return doubtful ?: untyped;
}

/** Whether a shorter context still has the first call that no allocator makes. */
static bool is_past_site(const struct heap_context *context)
{
	return context->parent && context->parent->depth > context->parent->allocator_depth;
}

struct heap_context *heap_context_lender(struct heap_context *context)
{
	const struct heap_name *name = heap_context_name(context);
	while (name ? &context->name != name : is_past_site(context))
		context = context->parent;
	return context;
}

bool heap_context_needs_examining(struct heap_context *context)
{
	enum {
		MAX_TYPED_EXAMINATIONS = 24,
		MAX_EXAMINATIONS = 1024 /* a wrapper that returns void * serves many */
	};
	const struct heap_name *name = heap_context_name(context);
	bool is_typed = heap_context_role(context) || (name && heap_name_is_typed(name));
	return !context->examined && heap_context_lender(context)->examinations <
	                                     (is_typed ? MAX_TYPED_EXAMINATIONS : MAX_EXAMINATIONS);
}

static const struct heap_context *site_of(const struct heap_context *context)
{
	while (context->parent)
		context = context->parent;
	return context;
}

const struct type *heap_context_type_hint(const struct heap_context *context)
{
	context = site_of(context);
	if (context->is_librarys)
		return NULL;
	struct inline_frame frames[MAX_INLINE_DEPTH];
	size_t count = module_inline_frames(context->point->image->module, context->point->pc, frames,
	                                    ARRAY_LENGTH(frames));
	for (size_t at = 0; at < count && frames[at].in_system_header; at++)
		if (frames[at].returns->kind == TYPE_POINTER &&
		    type_target(frames[at].returns)->kind != TYPE_VOID)
			return frames[at].returns;
	return NULL;
}

enum block_role heap_context_role(const struct heap_context *context)
{
	while (context->depth > 1)
		context = context->parent;
	return context->role;
}

/** A member is one object, whichever method has found it. */
static struct source_place place_of_owner(const struct variable *root)
{
	struct source_place class =
		class_of_this(root) ? type_place(type_target(root->type)) : (struct source_place){ 0 };
	return class.file ? class : root->place;
}

void heap_name_set(struct heap_name *name, const struct found_owner *owner, int rank)
{
	free(name->expression);
	*name = (struct heap_name){ .expression = ph_strdup(owner->expression),
		                    .place = place_of_owner(owner->root),
		                    .type = owner->type,
		                    .layout = owner->layout,
		                    .root = owner->root,
		                    .rank = rank,
		                    .holder_length = owner->holder_length,
		                    .row = owner->row,
		                    .is_doubtful = owner->is_doubtful };
}

/** Renames `object` if its elements stay the same size; else starts a new one for blocks to come. */
static struct traced_object *describe(struct trace *trace, struct traced_object *object,
                                      struct event_object *about)
{
	if (!object ||
	    (object->announced && about->element_size && about->element_size != object->about.element_size))
		return selection_new_object(&trace->program.selection, about);
	if (object->announced)
		about->element_size = object->about.element_size;
	traced_object_describe(object, about);
	emit_renamed(&trace->emitter, object);
	return object;
}

static void describe_parts(struct trace *trace, struct heap_objects *objects, const struct heap_name *name)
{
	array_parts arrays = { 0 };
	layout_array_parts(objects->element, &arrays);
	for (size_t at = 0; at < arrays.count; at++) {
		const struct array_part *array = &arrays.items[at];
		struct array_shape shape = shape_of_array(array->type);
		char *expression = ph_format("%s%s%s", name->expression, objects->count ? "" : "->",
		                             array->path + (array->path[0] == '.'));
		struct event_object about = { .kind = OBJECT_ARRAY,
			                      .storage = STORAGE_HEAP,
			                      .name = expression,
			                      .type = type_name(array->type),
			                      .place = name->place,
			                      .element_size = shape.element_size,
			                      .row_length = shape.row_length };
		if (at == objects->parts.count)
			vec_push(&objects->parts, (struct variable_part){ array->offset, array->size, NULL });
		objects->parts.items[at].object = describe(trace, objects->parts.items[at].object, &about);
		free(expression);
	}
	array_parts_free(&arrays);
}

/** A struct that is mostly arrays is more use as those than as a node. */
static bool is_mostly_arrays(const variable_parts *parts)
{
	enum { MAX_NODE_ARRAY_BYTES = 256 };
	uint64_t bytes = 0;
	vec_each(part, parts)
		bytes += part->size;
	return bytes > MAX_NODE_ARRAY_BYTES;
}

/** Each unit has a type of its own, so they go by name. */
static bool *header_flag_of(struct trace *trace, const struct type *type)
{
	uint64_t key = type->size;
	for (const char *at = type_template_name(type); *at; at++)
		key = u64_mix(key + *at);
	bool *flag = u64_map_get(&trace->headers, key);
	if (!flag)
		u64_map_put(&trace->headers, key, flag = ph_new(bool));
	return flag;
}

static void describe_nodes(struct trace *trace, struct heap_objects *objects, const struct heap_name *name,
                           struct event_object about, const struct type *block_type)
{
	objects->is_node = block_type && !objects->role && objects->count != COUNT_MANY &&
	                   layout_node(block_type, &objects->node) && !is_mostly_arrays(&objects->parts);
	objects->is_library_node =
		name->layout.kind == OBJECT_LINKED || (objects->is_node && type_is_library_class(block_type));
	if (name->layout.kind == OBJECT_LINKED)
		objects->node = layout_node_of_list(name->type);
	if (!(objects->is_node |= objects->is_library_node))
		return;
	objects->is_header = header_flag_of(trace, objects->node.element);
	about.kind = objects->node.is_hashed ? OBJECT_HASH : OBJECT_LINKED;
	about.element_size = ph_max(objects->node.element->size, 1);
	objects->list = describe(trace, objects->list, &about);
}

static void describe_singles(struct trace *trace, struct heap_objects *objects, struct event_object about)
{
	about.kind = OBJECT_NODES;
	about.element_size = ph_max(objects->element->size, 1);
	about.row_length = 0;
	objects->singles = describe(trace, objects->singles, &about);
	objects->singles->is_loose = true;
	objects->is_header = header_flag_of(trace, objects->element);
	char *type = ph_format("what follows a %s", type_name(objects->element));
	objects->payload = describe(
		trace, objects->payload,
		&(struct event_object){
			.storage = STORAGE_HEAP, .name = about.name, .type = type, .place = about.place });
	free(type);
}

/** The owner's type tells more than the code around the allocation, but not which of its blocks this is. */
static enum block_role role_of(const struct heap_name *name, enum block_role role)
{
	static const enum block_role of_kind[OBJECT_KINDS] = { [OBJECT_STRING] = ROLE_STRING,
		                                               [OBJECT_DEQUE] = ROLE_CHUNK,
		                                               [OBJECT_TREE] = ROLE_TREE,
		                                               [OBJECT_HASH] = ROLE_HASH };
	if (name->row)
		return block_role_kind(role) == name->row->kind ? role : of_kind[name->row->kind];
	return name->layout.has_ends ? ROLE_VECTOR : name->layout.kind == OBJECT_DEQUE ? ROLE_DEQUE : role;
}

/** A string, or a container whose blocks are pooled. */
static void describe_container(struct trace *trace, struct heap_objects *objects,
                               const struct heap_name *name, const struct type *element)
{
	const struct type *character =
		name->row && objects->role == ROLE_STRING ? type_first_argument(name->type) : NULL;
	element = character ?: element;
	uint64_t size = element && element->kind != TYPE_VOID ? element->size : 0;
	struct event_object about = { .kind = block_role_kind(objects->role),
		                      .storage = STORAGE_HEAP,
		                      .name = name->expression,
		                      .type = name->type ? type_name(name->type) : NULL,
		                      .place = name->place,
		                      .element_size = size ?: objects->role == ROLE_STRING,
		                      .length_is_bound = objects->role <= ROLE_CHUNK };
	objects->whole = describe(trace, objects->whole, &about);
	objects->whole->is_loose = true;
	objects->element = NULL;
	objects->is_node = objects->is_library_node = false;
}

void heap_objects_note_arena(const struct heap_objects *objects)
{
	for (struct traced_object *const *
	             each = (struct traced_object *[]){ objects->whole, objects->list, objects->singles },
	            *const *end = each + 3;
	     each < end; each++)
		if (*each)
			(*each)->may_be_arena = true;
	vec_each(part, &objects->parts)
		part->object->may_be_arena = true;
}

void heap_objects_describe(struct trace *trace, struct heap_objects *objects, const struct heap_name *name,
                           const struct type *block_type, enum block_role role)
{
	const struct type *element = role && block_type ? block_type : name->layout.element;
	bool is_typed = element && element->kind != TYPE_VOID &&
	                (role ? element : shape_of_block(element).element)->size;
	role = role_of(name, role);
	objects->role = is_typed || role >= ROLE_STRING ? role : ROLE_PLAIN;
	if (role >= ROLE_STRING) {
		describe_container(trace, objects, name, element);
		return;
	}
	struct array_shape shape = is_typed ? shape_of_block(element) : (struct array_shape){ 0 };
	const struct type *array = fortran_array_of(name->type);
	objects->count = array                                  ? COUNT_MANY
	                 : name->type && name->type->is_fortran ? COUNT_ONE
	                                                        : COUNT_BY_SIZE;
	if (array && is_typed)
		shape = shape_of_array(element);
	if (name->shape.bytes)
		shape.element_size = name->shape.bounds.of[0].stride;
	if (name->layout.element_size)
		shape.element_size = name->layout.element_size;
	if (objects->role)
		shape = (struct array_shape){ element, element->size, 0 };
	struct event_object about = { .kind = block_role_kind(objects->role),
		                      .storage = STORAGE_HEAP,
		                      .name = name->expression,
		                      .type = name->type ? type_name(name->type) : NULL,
		                      .place = name->place,
		                      .element_size = shape.element_size,
		                      .row_length = shape.row_length,
		                      .length_is_bound = objects->role == ROLE_VECTOR };
	objects->whole = describe(trace, objects->whole, &about);
	objects->whole->shaped_type = NULL;
	if (name->shape.bytes) {
		traced_object_set_shape(objects->whole, array, &name->shape);
		emit_renamed(&trace->emitter, objects->whole);
	}
	objects->whole->holder_length = name->holder_length;
	if (objects->whole->grows) {
		traced_object_set_grows(objects->whole);
		emit_renamed(&trace->emitter, objects->whole);
	}
	if (!objects->element || !is_typed || strcmp(type_name(element), type_name(objects->element)) != 0)
		objects->parts.count = 0;
	objects->element = is_typed ? element : NULL;
	if (is_typed && !objects->role && !type_is_array(element)) {
		describe_singles(trace, objects, about);
		if (name->layout.kind != OBJECT_LINKED)
			describe_parts(trace, objects, name);
	}
	describe_nodes(trace, objects, name, about, block_type ? block_type : objects->element);
}

/** The innermost that no allocator makes. */
static const struct code_point *allocating_call(const struct heap_context *context)
{
	while (is_past_site(context))
		context = context->parent;
	return context->point;
}

static struct heap_name name_by_site(const struct heap_context *context)
{
	const struct type *hint = heap_context_type_hint(context);
	const struct code_point *point = allocating_call(context);
	struct heap_name name = { .place = point->is_users ? place_outside_allocators(point) : point->place,
		                  .type = hint,
		                  .layout.element = hint ? type_target(hint) : NULL };
	// No variable holds qsort's buffer, so it goes by the array that it serves.
	bool sorts = site_of(context)->is_librarys && point->operation &&
	             point->operation->operation == OPERATION_SORT;
	char *array = sorts ? sorted_by_text(point) : NULL;
	if (array)
		name.expression = ph_format(LABEL_OF_SORT "%s)", array);
	else if (point->is_users)
		name.expression = ph_format("%s:%u", basename(name.place.file), name.place.line);
	else
		name.expression = ph_format("%s+0x%lx", basename(point->image->path), point->pc);
	free(array);
	return name;
}

static struct block_text *block_text_of(struct trace *trace, const struct code_point *call,
                                        const struct type *element)
{
	uint64_t key = u64_mix((uintptr_t)element) + call->id;
	struct block_text *text = u64_map_get(&trace->block_texts, key);
	if (!text)
		u64_map_put(&trace->block_texts, key,
		            text = ph_memdup(&(struct block_text){ .call = call }, sizeof(*text)));
	return text;
}

void heap_context_describe(struct trace *trace, struct heap_context *context)
{
	const struct heap_name *name = heap_context_name(context);
	struct heap_name site = name ? (struct heap_name){ 0 } : name_by_site(context);
	const struct type *hint = heap_context_type_hint(context);
	heap_objects_describe(trace, &context->objects, name ? name : &site, hint ? type_target(hint) : NULL,
	                      heap_context_role(context));
	context->objects.whole->is_loose |= context->is_librarys;
	// With a hint, it is a library's allocator that calls `new`, for any number of elements.
	context->objects.is_derived = site_of(context)->calls_plain_new && !hint &&
	                              context->objects.element && type_has_vtable(context->objects.element);
	context->objects.text =
		context->objects.element && !hint
			? block_text_of(trace, allocating_call(context), context->objects.element)
			: NULL;
	free(site.expression);
}

bool heap_context_is_wanted(struct trace *trace, struct heap_context *context)
{
	struct selection *selection = &trace->program.selection;
	if (!selection->labels.count)
		return false;
	const struct heap_name *name = heap_context_name(context);
	struct heap_name site = name ? (struct heap_name){ 0 } : name_by_site(context);
	bool is_wanted = labels_match(&selection->labels, (name ?: &site)->expression, (name ?: &site)->root);
	free(site.expression);
	return is_wanted;
}

static void destroy_context(void *context)
{
	struct heap_context *self = context;
	free(self->name.expression);
	vec_free(&self->objects.parts);
	vec_free(&self->bindings);
	free(self);
}

void heap_contexts_free(struct trace *trace)
{
	u64_map_free(&trace->heap_contexts, destroy_context);
	vec_free(&trace->heap_contexts_by_id);
	u64_map_free(&trace->headers, free);
	u64_map_free(&trace->block_texts, free);
	type_paths_free(&trace->type_paths);
}

#include "dwarf/select/selection.h"

#include <errno.h>

void traced_object_describe(struct traced_object *object, const struct event_object *about)
{
	struct event_object old = object->about;
	object->about = *about;
	object->about.id = old.id;
	object->about.name = ph_strdup(about->name);
	object->about.type = ph_strdup(about->type);
	free((char *)old.name);
	free((char *)old.type);
}

static void set_type(struct traced_object *object, char *type, uint64_t row_length)
{
	free((char *)object->about.type);
	object->about.type = type;
	object->about.row_length = row_length;
}

void traced_object_set_shape(struct traced_object *object, const struct type *array,
                             const struct run_shape *shape)
{
	if (!shape->bytes || object->size_varies)
		return;
	set_type(object, type_name_with_bounds(array, &shape->bounds), run_shape_row_length(shape));
	if (!object->announced)
		object->about.element_size = shape->bounds.of[0].stride;
	object->shaped_type = array;
	object->shaped_bytes = shape->bytes;
}

bool traced_object_note_size(struct traced_object *object, uint64_t bytes)
{
	if (!object->shaped_type || bytes == object->shaped_bytes)
		return false;
	set_type(object, ph_strdup(type_name(object->shaped_type)), 0);
	object->shaped_type = NULL;
	return object->size_varies = true;
}

void traced_object_set_grows(struct traced_object *object)
{
	object->grows = true;
	object->about.kind = OBJECT_GROWABLE;
	if (object->holder_length && object->holder_length < strlen(object->about.name))
		((char *)object->about.name)[object->holder_length] = '\0';
}

struct traced_object *selection_new_object(struct selection *selection, const struct event_object *about)
{
	struct traced_object *object = *vec_push(&selection->objects, ph_new(struct traced_object));
	traced_object_describe(object, about);
	return object;
}

static bool name_other_elements(const struct selector *a, const struct selector *b)
{
	for (size_t load = 0; load < a->load_count; load++)
		if (a->subscripts[load].count && b->subscripts[load].count &&
		    memcmp(a->subscripts[load].of, b->subscripts[load].of, sizeof(a->subscripts[load].of)) !=
		            0)
			return true;
	return false;
}

static bool selectors_overlap(const struct selector *a, const struct selector *b)
{
	return a->root == b->root && !name_other_elements(a, b) && a->load_count == b->load_count &&
	       memcmp(a->load_at, b->load_at, a->load_count * sizeof(*a->load_at)) == 0 &&
	       (!b->size || a->offset < b->offset + b->size) && (!a->size || b->offset < a->offset + a->size);
}

/** Takes `selector`'s strings, if it is added. */
static struct ph_error *add_selector(struct selection *selection, const char *expression,
                                     struct selector *selector)
{
	vec_each(each, &selection->selected) {
		const struct selector *other = &(*each)->selector;
		if (!selectors_overlap(selector, other))
			continue;
		if (selector->offset == other->offset && selector->size == other->size)
			return NULL;
		return ph_error_hint(
			ph_error_new("-var %s overlaps -var %s", expression, (*each)->expression),
			"an access belongs to one object; name only one of them");
	}
	struct event_object about = {
		.kind = selector->kind,
		.storage = selector->load_count ? STORAGE_HEAP : storage_of(selector->root),
		.name = selector->name,
		.type = selector->type_name,
		.place = selector->root->place,
		.element_size = selector->shape.element_size,
		.row_length = selector->shape.row_length,
		.length_is_bound = selector->kind == OBJECT_VECTOR,
	};
	struct selected *selected = *vec_push(&selection->selected, ph_new(struct selected));
	*selected = (struct selected){ .selector = *selector,
		                       .object = selection_new_object(selection, &about),
		                       .expression = expression };
	selector->name = selector->type_name = NULL;
	return NULL;
}

struct ph_error *selection_resolve(struct selection *selection, struct module *const *modules,
                                   size_t module_count, bool may_stay_unknown)
{
	struct ph_error *err = NULL;
	for (size_t at = 0; !err && at < selection->unresolved.count; at++) {
		const char *expression = selection->unresolved.items[at];
		selectors found = { 0 };
		err = is_label(expression)
		              ? labels_resolve(expression, modules, module_count, &selection->labels)
		              : selector_resolve(expression, modules, module_count, &found);
		if (err &&
		    labels_resolve_loosely(expression, modules, module_count, &selection->labels, &found)) {
			ph_error_free(err);
			err = NULL;
		}
		vec_each(selector, &found)
			if (!err)
				err = add_selector(selection, expression, selector);
		selectors_free(&found);
		if (!err) {
			vec_remove(&selection->unresolved, at--);
		} else if (may_stay_unknown && err->os_error == ENOENT) {
			ph_error_free(err);
			err = NULL;
		}
	}
	selection->follows_pointers = selection->unresolved.count;
	vec_each(selected, &selection->selected)
		selection->follows_pointers |= (*selected)->selector.load_count > 0;
	return err;
}

bool selection_may_want_heap(const struct selection *selection)
{
	bool may_want = !selection->restricted || selection->follows_pointers || selection->labels.count ||
	                !selection->selected.count;
	vec_each(selected, &selection->selected)
		may_want = may_want || selector_is_container(&(*selected)->selector);
	return may_want;
}

bool selection_has_seen(const struct selection *selection, const char *expression)
{
	vec_each(each, &selection->selected)
		if ((*each)->expression == expression && ((*each)->object->announced || (*each)->is_list))
			return true;
	vec_each(label, &selection->labels)
		if (label->expression == expression && label->was_seen)
			return true;
	return false;
}

static void add_parts(struct selection *selection, const struct variable *variable, variable_parts *parts)
{
	array_parts arrays = { 0 };
	bool wants_all = !selection->restricted && storage_of(variable) == STORAGE_STATIC;
	(wants_all ? layout_all_parts : layout_array_parts)(variable->type, &arrays);
	vec_each(array, &arrays) {
		struct array_shape shape = shape_of_array(array->type);
		// va_list and jmp_buf are arrays of one struct only so that they pass by reference.
		bool is_array = type_is_array(array->type);
		bool is_handle = is_array && array->size == shape.element_size &&
		                 strncmp(type_template_name(shape.element), "__", 2) == 0;
		if (is_handle || (!array->size && !variable_is_dynamic(variable)))
			continue;
		char *name =
			ph_format("%s%s%s", !is_array && layout_has_traceable_parts(array->type) ? "&" : "",
		                  variable->name, array->path);
		struct event_object about = { .kind = is_array ? OBJECT_ARRAY : OBJECT_SCALAR,
			                      .storage = storage_of(variable),
			                      .name = name,
			                      .type = type_name(array->type),
			                      .place = variable->place,
			                      .element_size = shape.element_size,
			                      .row_length = shape.row_length };
		struct traced_object *object =
			selection->restricted ? NULL : selection_new_object(selection, &about);
		if (object)
			object->is_loose = !is_array;
		vec_push(parts, (struct variable_part){ array->offset, array->size, object });
		free(name);
	}
	array_parts_free(&arrays);
}

static bool is_the_users(const struct variable *variable)
{
	return variable->name && !variable->is_artificial && !variable->in_system_header &&
	       strncmp(variable->name, "__", 2) != 0;
}

const variable_parts *selection_parts(struct selection *selection, const struct variable *variable)
{
	const variable_parts *known = u64_map_get(&selection->parts, (uintptr_t)variable);
	if (known)
		return known;
	variable_parts parts = { 0 };
	vec_each(each, &selection->selected) {
		const struct selector *selector = &(*each)->selector;
		if (selector->root == variable && !selector->load_count && !selector_is_container(selector))
			vec_push(&parts,
			         (struct variable_part){ selector->offset, selector->size, (*each)->object });
	}
	if (!parts.count && (!selection->restricted || selection->follows_pointers) && is_the_users(variable))
		add_parts(selection, variable, &parts);
	variable_parts *kept = ph_memdup(&parts, sizeof(parts));
	u64_map_put(&selection->parts, (uintptr_t)variable, kept);
	return kept;
}

static void destroy_parts(void *parts)
{
	vec_free((variable_parts *)parts);
	free(parts);
}

void selection_free(struct selection *selection)
{
	vec_each(selected, &selection->selected) {
		free((*selected)->selector.name);
		free((*selected)->selector.type_name);
		free(*selected);
	}
	vec_each(object, &selection->objects) {
		traced_object_describe(*object, &(struct event_object){ 0 });
		free(*object);
	}
	labels_free(&selection->labels);
	vec_free(&selection->selected);
	vec_free(&selection->objects);
	vec_free(&selection->unresolved);
	u64_map_free(&selection->parts, destroy_parts);
}

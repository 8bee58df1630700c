#include "dwarf/select/catalog.h"

#include "dwarf/select/node_layout.h"
#include "dwarf/select/selector_names.h"

static const struct type *without_reference(const struct type *type)
{
	return type->kind == TYPE_POINTER && type->is_reference ? type_target(type) : type;
}

static struct catalog_entry entry_of(const struct variable *variable, const char *spelling,
                                     const struct array_part *part)
{
	struct block_owner owner = { .kind = OBJECT_ARRAY };
	if (!layout_block_owner(without_reference(part->type), &owner))
		layout_named_container(without_reference(part->type), &owner.kind);
	return (struct catalog_entry){
		.expression = ph_format("%s%s", spelling, part->path),
		.type_name = type_name(part->type),
		.place = variable->place,
		.storage = storage_of(variable),
		.kind = owner.kind,
	};
}

/** Of two parts with one path, the later is the derived class's, which hides its base's. */
static void drop_hidden_parts(array_parts *parts)
{
	for (size_t i = parts->count; i-- > 0;)
		for (size_t later = i + 1; later < parts->count; later++)
			if (strcmp(parts->items[i].path, parts->items[later].path) == 0) {
				free(parts->items[i].path);
				vec_remove(parts, i);
				break;
			}
}

/** A template's copies differ in type, so each may have parts that the others lack. */
static void collect_parts(const struct variable_copy *copies, size_t count, array_parts *ret)
{
	for (size_t i = count; i-- > 0;) {
		const struct type *type = copies[i].variable->type;
		if (i && type == copies[i - 1].variable->type)
			continue;
		layout_traceable_parts(without_reference(type), ret);
		drop_hidden_parts(ret);
	}
}

/** A COMMON block's member is listed once for each name that it has, and not for each procedure. */
static bool is_redeclared(const struct variable *variable)
{
	struct address_range extent;
	const struct variable *first =
		variable->is_fortran && variable->storage == VARIABLE_STATIC
			? module_static_at(variable->module, variable->address, &extent)
			: NULL;
	return first && first != variable && first->address == variable->address &&
	       strcmp(first->name, variable->name) == 0;
}

static void add_declaration(const variable_copies *list, size_t first, size_t count, catalog_entries *ret)
{
	array_parts parts = { 0 };
	collect_parts(list->items + first, count, &parts);
	char *spelling = parts.count ? variable_spelling(list, first) : NULL;
	vec_each(part, &parts)
		vec_push(ret, entry_of(list->items[first].variable, spelling, part));
	free(spelling);
	array_parts_free(&parts);
}

static int compare_entries(const void *left, const void *right)
{
	const struct catalog_entry *a = left, *b = right;
	int order = strcmp(a->place.file ? a->place.file : "", b->place.file ? b->place.file : "");
	if (!order && a->place.line != b->place.line)
		order = a->place.line < b->place.line ? -1 : 1;
	return order ? order : strcmp(a->expression, b->expression);
}

void catalog_build(struct module *const *modules, size_t module_count, catalog_entries *ret)
{
	variable_copies list = { 0 };
	variables_list(modules, module_count, &list);
	for (size_t first = 0, next; first < list.count; first = next) {
		next = variables_next_declaration(&list, first);
		if (next - first > 1 || !is_redeclared(list.items[first].variable))
			add_declaration(&list, first, next - first, ret);
	}
	vec_free(&list);
	vec_sort(ret, compare_entries);
}

void catalog_free(catalog_entries *entries)
{
	vec_each(entry, entries)
		free(entry->expression);
	vec_free(entries);
}

// Turns the storage that an expression names into selectors, for each copy of its variable.
#include "dwarf/select/selector.h"

#include <inttypes.h>

#include "dwarf/select/node_layout.h"
#include "dwarf/select/selector_advice.h"
#include "dwarf/select/selector_cursor.h"

/** Adds a selector at the cursor, with the size, name and type name of the cursor's value. */
static struct selector *add_selector(const struct cursor *cursor, enum object_kind kind, selectors *ret)
{
	struct selector *selector = vec_push(ret, cursor->selector);
	selector->name = ph_strdup(cursor->selector.name);
	selector->type_name = ph_strdup(type_name(cursor->type));
	selector->size = cursor->type->size;
	selector->kind = kind;
	selector->shape = shape_of_array(cursor->type);
	return selector;
}

static struct ph_error *select_block(const struct cursor *holder, const struct block_owner *owner,
                                     selectors *ret)
{
	struct cursor block = *holder;
	struct ph_error *err = cursor_load(&block, owner);
	if (err)
		return err;
	block.type = holder->type;
	struct selector *selector = add_selector(&block, owner->kind, ret);
	selector->size = 0;
	selector->shape = shape_of_block(owner->element);
	selector->owner = *owner;
	return NULL;
}

static struct ph_error *select_value(const struct cursor *cursor, selectors *ret)
{
	struct block_owner owner;
	if (layout_block_owner(cursor->type, &owner))
		return select_block(cursor, &owner, ret);
	bool is_array = type_is_array(cursor->type);
	enum object_kind kind = is_array ? OBJECT_ARRAY : OBJECT_SCALAR;
	layout_named_container(cursor->type, &kind);
	if (!is_array && !cursor->type->size)
		return ph_error_hint(ph_error_new("%s (%s) has no known size", cursor->selector.name,
		                                  type_name(cursor->type)),
		                     "give its length in bytes: -var '%s@64'", cursor->selector.name);
	add_selector(cursor, kind, ret);
	return NULL;
}

static struct ph_error *select_own_bytes(const struct cursor *cursor, selectors *ret)
{
	if (type_is_array(cursor->type) || !layout_has_traceable_parts(cursor->type))
		return select_value(cursor, ret);
	struct selector *selector = add_selector(cursor, OBJECT_SCALAR, ret);
	free(selector->name);
	selector->name = ph_format("&%s", cursor->selector.name);
	return NULL;
}

static struct ph_error *select_part(const struct cursor *whole, const struct array_part *part, selectors *ret)
{
	struct cursor cursor = *whole;
	cursor.selector.name = ph_strdup(whole->selector.name);
	struct ph_error *err = cursor_enter(&cursor, part->path, part->offset, part->type);
	if (!err)
		err = select_value(&cursor, ret);
	free(cursor.selector.name);
	return err;
}

static struct ph_error *select_parts(const struct cursor *cursor, selectors *ret)
{
	array_parts parts = { 0 };
	layout_traceable_parts(cursor->type, &parts);
	struct ph_error *err = parts.count ? NULL : select_value(cursor, ret);
	for (size_t i = 0; i < parts.count && !err; i++)
		err = select_part(cursor, &parts.items[i], ret);
	array_parts_free(&parts);
	return err;
}

/** The new dimension goes where a declarator's name would: "int[5][4]", "void (*[5])(int)". */
static char *array_type_name(const char *element, uint64_t length)
{
	const char *at = element;
	for (int depth = 0; *at; at++) {
		depth += (*at == '<') - (*at == '>');
		if (!depth && (*at == '[' || (*at == ')' && at > element && at[-1] == '*')))
			break;
	}
	return ph_format("%.*s[%" PRIu64 "]%s", (int)(at - element), element, length, at);
}

static struct ph_error *range_too_long(const struct cursor *cursor, uint64_t count, uint64_t element_size)
{
	const char *name = cursor->selector.name;
	if (cursor->room == UINT64_MAX)
		return ph_error_hint(ph_error_new("%s@%" PRIu64 " reaches beyond any address", name, count),
		                     "use a smaller count");
	struct ph_error *err = ph_error_new("%s@%" PRIu64 " runs past the end: there is room for %" PRIu64,
	                                    name, count, cursor->room / element_size);
	struct block_owner owner;
	if (type_is_array(cursor->type) || layout_block_owner(cursor->type, &owner))
		return ph_error_hint(
			err, "@ repeats what is on its left; for elements, try: -var '*%s@%" PRIu64 "'", name,
			count);
	return ph_error_hint(err, "use a smaller count");
}

static struct ph_error *select_range(const struct cursor *cursor, uint64_t count, selectors *ret)
{
	const char *name = cursor->selector.name;
	bool is_bytes = cursor->type->kind == TYPE_VOID;
	uint64_t element_size = is_bytes ? 1 : cursor->type->size, size;
	if (!element_size)
		return ph_error_hint(ph_error_new("%s has no fixed size to repeat", name),
		                     "start the range at an element, as in arr[0]@%" PRIu64, count);
	if (__builtin_mul_overflow(count, element_size, &size) || size > cursor->room ||
	    size > INT64_MAX - cursor->selector.offset)
		return range_too_long(cursor, count, element_size);
	struct selector *selector = vec_push(ret, cursor->selector);
	selector->name = ph_format("%s@%" PRIu64, name, count);
	selector->type_name = cursor->type->is_fortran && !is_bytes
	                              ? ph_format("%s(%" PRIu64 ")", type_name(cursor->type), count)
	                              : array_type_name(is_bytes ? "char" : type_name(cursor->type), count);
	selector->size = size;
	selector->kind = OBJECT_ARRAY;
	selector->shape = shape_of_block(cursor->type);
	return NULL;
}

static void truncate_selectors(selectors *list, size_t count)
{
	for (; list->count > count; list->count--) {
		free(vec_last(list).name);
		free(vec_last(list).type_name);
	}
}

static struct ph_error *resolve_copy(const struct selector_syntax *syntax, const struct variable_copy *copy,
                                     selectors *ret)
{
	size_t count_before = ret->count;
	struct cursor cursor;
	struct ph_error *err = cursor_start(copy->variable, copy->function, &cursor);
	for (size_t i = 0; i < syntax->steps.count && !err; i++)
		err = cursor_step(&cursor, &syntax->steps.items[i]);
	if (!err)
		err = syntax->repeat       ? select_range(&cursor, syntax->repeat, ret)
		      : syntax->is_address ? select_own_bytes(&cursor, ret)
		                           : select_parts(&cursor, ret);
	if (err)
		truncate_selectors(ret, count_before);
	free(cursor.selector.name);
	return err;
}

/** Each unit that uses an inline variable describes the same storage again. */
static bool repeats_earlier_static(const variable_copies *copies, size_t index)
{
	const struct variable *variable = copies->items[index].variable;
	for (size_t i = 0; i < index && variable->storage != VARIABLE_LOCAL; i++) {
		const struct variable *earlier = copies->items[i].variable;
		if (earlier->module == variable->module && earlier->storage == variable->storage &&
		    earlier->address == variable->address)
			return true;
	}
	return false;
}

/** A template's copies differ in type, so it is enough that the steps suit one. */
static struct ph_error *resolve_copies(const struct selector_syntax *syntax, const variable_copies *copies,
                                       selectors *ret)
{
	size_t count_before = ret->count;
	struct ph_error *first_error = NULL;
	for (size_t i = 0; i < copies->count; i++) {
		struct ph_error *err = repeats_earlier_static(copies, i)
		                               ? NULL
		                               : resolve_copy(syntax, &copies->items[i], ret);
		if (first_error)
			ph_error_free(err);
		else
			first_error = err;
	}
	if (ret->count == count_before)
		return first_error;
	ph_error_free(first_error);
	return NULL;
}

static bool is_one_declaration(const variable_copies *copies)
{
	for (size_t i = 1; i < copies->count; i++)
		if (!variables_same_declaration(&copies->items[i], copies->items) &&
		    !(copies->items[i].variable->is_fortran && repeats_earlier_static(copies, i)))
			return false;
	return true;
}

struct ph_error *selector_resolve(const char *expression, struct module *const *modules, size_t module_count,
                                  selectors *ret)
{
	struct selector_syntax syntax;
	struct ph_error *err = selector_parse(expression, &syntax);
	if (err)
		return err;
	variable_copies copies = { 0 };
	variables_find(&syntax.root, modules, module_count, &copies);
	if (!copies.count)
		err = advise_unknown_variable(&syntax.root, modules, module_count);
	else if (!is_one_declaration(&copies))
		err = advise_ambiguous_variable(&syntax.root, modules, module_count);
	else
		err = resolve_copies(&syntax, &copies, ret);
	vec_free(&copies);
	selector_syntax_free(&syntax);
	return err;
}

bool selector_resolve_shared(const char *expression, struct module *const *modules, size_t module_count,
                             selectors *ret)
{
	struct selector_syntax syntax;
	struct ph_error *err = selector_parse(expression, &syntax);
	if (err) {
		ph_error_free(err);
		return false;
	}
	variable_copies copies = { 0 };
	selectors found = { 0 };
	bool has_blocks = false;
	if (!syntax.root.scope && !syntax.root.file && !syntax.repeat)
		variables_find(&syntax.root, modules, module_count, &copies);
	ph_error_free(resolve_copies(&syntax, &copies, &found));
	vec_each(selector, &found) {
		if (selector->load_count || selector_is_container(selector)) {
			has_blocks |= !syntax.is_address;
		} else if (ret &&
		           (selector->kind == OBJECT_ARRAY || selector->root->storage != VARIABLE_LOCAL)) {
			vec_push(ret, *selector);
			selector->name = selector->type_name = NULL;
		}
	}
	selectors_free(&found);
	vec_free(&copies);
	selector_syntax_free(&syntax);
	return has_blocks;
}

void selectors_free(selectors *list)
{
	truncate_selectors(list, 0);
	vec_free(list);
}

// An optimised pointer may have no location at all. The statement that allocates then says which variable a
// block is for. The calls that a Fortran ALLOCATE makes run in the order of its objects.
#include <ctype.h>

#include "dwarf/select/labels.h"
#include "dwarf/select/selector_cursor.h"
#include "source/c_assignment.h"
#include "source/fortran/allocations.h"
#include "source/moved_sources.h"
#include "source/text_file.h"
#include "tracer/heap/name_search.h"

static bool innermost_frame(struct module *module, ph_addr pc, struct inline_frame *ret, size_t *depth_ret)
{
	struct inline_frame frames[MAX_INLINE_DEPTH];
	size_t count = module_inline_frames(module, pc, frames, ARRAY_LENGTH(frames));
	if (count)
		*ret = frames[0];
	*depth_ret = count - 1;
	return count;
}

/** How many of the statement's calls ran before this one; SIZE_MAX unless it has one for each object. */
static size_t position_of_call(struct traced_process *process, const struct name_level *level,
                               const struct inline_frame *own, const struct allocation_text *text)
{
	const struct heap_context *site = level->context->parent;
	struct image *image = site->point->image;
	struct code_mapping code;
	insn_list insns = { 0 };
	size_t calls = 0, earlier = 0, depth;
	if (address_space_code_at(&process->space, level->bias + site->point->pc, false, &code))
		decode_function(&process->space, &code, level->plan->function, &insns);
	vec_each(insn, &insns) {
		struct inline_frame frame;
		ph_addr pc = insn->address + insn->length - 1;
		if ((insn->flow != FLOW_CALL && insn->flow != FLOW_INDIRECT_CALL) ||
		    !innermost_frame(image->module, pc, &frame, &depth) || frame.call != own->call ||
		    frame.place.line < text->line || frame.place.line > text->last_line)
			continue;
		const char *callee = library_callee(&process->space, &code, insn);
		if (!callee || (strcmp(callee, "malloc") != 0 && strcmp(callee, "calloc") != 0))
			continue;
		const struct heap_context *other =
			heap_context_known_site(process->trace, code_point_at(image, pc));
		calls++;
		earlier += other && other->id < site->id;
	}
	vec_free(&insns);
	return calls == text->names.count ? earlier : SIZE_MAX;
}

static bool is_array_in_scope(const struct variable *local, ph_addr pc, size_t depth)
{
	return local->is_fortran && local->type->is_descriptor && local->inline_depth == depth &&
	       variable_in_scope(local, pc);
}

const struct variable *allocated_by_text(struct traced_process *process, const struct name_level *level)
{
	const struct code_point *call = level->context->parent->point;
	const struct variable *const *locals, *found = NULL;
	struct inline_frame frame;
	struct allocation_text text;
	size_t depth;
	if (call != level->context->point || !function_unit(level->plan->function).is_fortran ||
	    !innermost_frame(call->image->module, call->pc, &frame, &depth) || !frame.path)
		return NULL;
	char *moved = moved_source(frame.path);
	size_t position = fortran_allocation_at(moved ?: frame.path, frame.place.line, &text)
	                          ? position_of_call(process, level, &frame, &text)
	                          : SIZE_MAX;
	for (size_t at = 0, count = function_locals(level->plan->function, &locals);
	     position < text.names.count && at < count; at++)
		if (is_array_in_scope(locals[at], call->pc, depth) &&
		    strcmp(locals[at]->name, text.names.items[position]) == 0)
			found = locals[at];
	allocation_text_free(&text);
	free(moved);
	return found;
}

/** The innermost local of that name, else a static variable that the function mentions. */
static const struct variable *variable_named(const struct name_level *level, const char *name, size_t depth)
{
	const struct variable *const *locals, *found = NULL;
	for (size_t at = 0, count = function_locals(level->plan->function, &locals); at < count; at++)
		if (locals[at]->inline_depth == depth && strcmp(locals[at]->name ?: "", name) == 0 &&
		    variable_in_scope(locals[at], level->context->point->pc))
			found = locals[at];
	vec_each(variable, &level->plan->statics)
		if (!found && strcmp(qualified_name_last((*variable)->name ?: ""), name) == 0)
			found = *variable;
	return found;
}

static bool follow(const struct name_level *level, const struct selector_syntax *syntax, size_t depth,
                   struct found_owner *ret)
{
	struct cursor cursor;
	const struct variable *root = variable_named(level, syntax->root.name, depth);
	if (!root || root->is_artificial ||
	    is_allocators_local(root, level->plan->function, level->context->point->pc))
		return false;
	struct ph_error *err = cursor_start(root, level->plan->function, &cursor);
	for (size_t at = 0; !err && at < syntax->steps.count; at++)
		err = cursor_step(&cursor, &syntax->steps.items[at]);
	*ret = (struct found_owner){ .root = root, .type = cursor.type };
	bool is_owner = !err && cursor.type->kind == TYPE_POINTER &&
	                layout_block_owner(cursor.type, &ret->layout) &&
	                ret->layout.element->kind != TYPE_VOID;
	if (is_owner)
		ret->expression = label_without_subscripts(cursor.selector.name);
	free(cursor.selector.name);
	ph_error_free(err);
	return is_owner;
}

/** The user's C or C++ source that makes the call, or NULL. The caller frees it. */
static char *text_of_call(const struct code_point *call, struct inline_frame *frame, size_t *depth_ret,
                          size_t *size_ret)
{
	if (!frame_outside_allocators(call, frame, depth_ret) || frame->in_system_header || !frame->path ||
	    function_unit(call->function).is_fortran)
		return NULL;
	return text_file_read_moved(frame->path, size_ret);
}

static const char *last_word(const char *name)
{
	const char *end = name + strlen(name);
	while (end > name && (isalnum((unsigned char)end[-1]) || end[-1] == '_'))
		end--;
	return end;
}

enum c_block_form block_form_by_text(const struct code_point *call, const struct type *element)
{
	struct inline_frame frame;
	size_t depth, size;
	char *text = text_of_call(call, &frame, &depth, &size);
	const char *names[] = { last_word(type_name(element)), last_word(type_template_name(element)) };
	enum c_block_form form = text ? c_block_form(text, size, frame.place.line, names) : C_BLOCK_UNKNOWN;
	free(text);
	return form;
}

char *sorted_by_text(const struct code_point *call)
{
	struct inline_frame frame;
	size_t depth, size;
	char *text = text_of_call(call, &frame, &depth, &size);
	char *array = text ? c_sorted_array(text, size, frame.place.line) : NULL,
	     *name = array ? label_without_subscripts(array) : NULL;
	free(array);
	free(text);
	return name;
}

bool assigned_by_text(const struct name_level *level, struct found_owner *ret)
{
	struct inline_frame frame;
	struct selector_syntax syntax;
	size_t depth, size;
	char *text = text_of_call(level->context->point, &frame, &depth, &size);
	char *target = text ? c_allocation_target(text, size, frame.place.line) : NULL;
	struct ph_error *err = target ? selector_parse(target, &syntax) : NULL;
	bool is_found = target && !err && follow(level, &syntax, depth, ret);
	if (target && !err)
		selector_syntax_free(&syntax);
	ph_error_free(err);
	free(target);
	free(text);
	return is_found;
}

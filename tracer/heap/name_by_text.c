// gfortran may give an optimised allocatable no location at all. Its ALLOCATE statement then says which
// variable a block is for: the statement's calls of the allocator run in the order of its objects.
#include "source/fortran/allocations.h"
#include "source/moved_sources.h"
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

// dwarf/info/inline_frames.c: which inlined calls an instruction lies in, and at which line of each.
#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/info/function.h"
#include "dwarf/info/lines.h"
#include "dwarf/info/scope.h"
#include "dwarf/info/type_record.h"

/** How far back a row with no line looks for one. */
enum { MAX_ROWS_BACK = 256 };

struct inline_call {
	const struct callee *callee;
	struct file_line site; // in the caller
	size_t caller;
	size_t depth;
};

/** Call 0 is the out-of-line function. A call comes after its caller, so the highest is the innermost. */
struct inline_tree {
	VEC(struct inline_call) calls;
	struct range_index code;
	uint64_t reached;
};

static size_t add_call(struct inline_tree *tree, const struct die *die, size_t caller)
{
	vec_push(&tree->calls, (struct inline_call){ callee_of_call(die), die_called_at(die), caller,
	                                             tree->calls.items[caller].depth + 1 });
	die_index_code(die, &tree->code, tree->calls.count - 1);
	return tree->calls.count - 1;
}

static void add_calls_in(struct inline_tree *tree, struct debug *debug, uint64_t scope, size_t caller,
                         int level)
{
	die_children children = die_list_children(debug, scope);
	vec_each(child, &children) {
		if (child->offset <= tree->reached ||
		    (child->tag != DW_TAG_inlined_subroutine && child->tag != DW_TAG_lexical_block))
			continue;
		tree->reached = child->offset;
		struct die die;
		bool is_call =
			child->tag == DW_TAG_inlined_subroutine && die_read(debug, child->offset, &die);
		size_t owner = is_call ? add_call(tree, &die, caller) : caller;
		if (child->has_children && level < MAX_DIE_DEPTH)
			add_calls_in(tree, debug, child->offset, owner, level + 1);
	}
	vec_free(&children);
}

static const struct inline_tree *inline_tree(struct function_record *function)
{
	if (function->inlines)
		return function->inlines;
	struct debug *debug = function->unit->debug;
	struct inline_tree *tree = function->inlines = arena_new(debug->arena, struct inline_tree);
	vec_push(&tree->calls, (struct inline_call){ .callee = &function->callee });
	add_calls_in(tree, debug, function->die, 0, 0);
	range_index_seal(&tree->code, debug->arena);
	arena_adopt(debug->arena, tree->calls.items);
	return tree;
}

static const struct inline_call *innermost_call(const struct inline_tree *tree, ph_addr pc)
{
	const struct indexed_range *found = range_index_find(&tree->code, pc);
	return &tree->calls.items[found ? found->value : 0];
}

static struct file_line declared_line(const struct inline_call *call)
{
	return (struct file_line){ call->callee->file, call->callee->line, 0 };
}

/** Which line of `call` was running at `row`: none if the row belongs to some other function. */
static struct file_line line_within(const struct function_record *function, const struct inline_call *call,
                                    const struct line_row *row)
{
	struct file_line line = { unit_file(function->unit, row->file), row->line, row->column };
	const struct inline_call *inner = innermost_call(function->inlines, row->address);
	for (; inner->depth > call->depth; inner = &function->inlines->calls.items[inner->caller])
		line = inner->site;
	return inner == call ? line : (struct file_line){ 0 };
}

/** The row just before one with no line is often from another inlined function, and in another file. */
static struct file_line nearest_line(const struct function_record *function, const struct inline_call *call,
                                     struct line_rows rows)
{
	struct code_ranges code = { function->function.range_count, function->function.ranges };
	for (size_t back = 1; back <= rows.count && back <= MAX_ROWS_BACK; back++) {
		const struct line_row *row = &rows.items[rows.count - back];
		if (row->ends_sequence || !code_ranges_hold(code, row->address))
			break;
		struct file_line line = line_within(function, call, row);
		if (line.line && line.file)
			return line;
	}
	return declared_line(call);
}

static struct inline_frame make_frame(struct debug *debug, const struct callee *callee, struct file_line line)
{
	return (struct inline_frame){
		.place = { callee->name, line.file ? line.file->name : NULL, line.line },
		.column = line.column,
		.path = line.file ? line.file->path : NULL,
		.in_system_header = (line.file && line.file->is_system) || callee->is_implicit,
		.returns = type_at(debug, callee->return_type),
	};
}

size_t module_inline_frames(struct module *module, ph_addr pc, struct inline_frame *ret, size_t capacity)
{
	struct function_record *function = function_record_of(module_function_at(module, pc));
	if (!function)
		return 0;
	const struct inline_tree *tree = inline_tree(function);
	struct line_rows rows = unit_rows_through(function->unit, pc);
	struct file_line line = { 0 };
	if (rows.count)
		line = (struct file_line){ unit_file(function->unit, rows.items[rows.count - 1].file),
			                   rows.items[rows.count - 1].line,
			                   rows.items[rows.count - 1].column };
	size_t count = 0;
	for (const struct inline_call *call = innermost_call(tree, pc);;
	     call = &tree->calls.items[call->caller]) {
		bool is_borrowed = !line.line || !line.file;
		if (call->depth < capacity) {
			ret[count] = make_frame(module->debug, call->callee,
			                        is_borrowed ? nearest_line(function, call, rows) : line);
			ret[count].is_borrowed = is_borrowed;
			ret[count++].call = call - tree->calls.items;
		}
		if (!call->depth)
			return count;
		line = call->site;
	}
}

void module_each_marker(struct module *module, ph_addr pc,
                        void (*visit)(void *context, const char *path, uint32_t line, uint32_t column),
                        void *context)
{
	struct function_record *function = function_record_of(module_function_at(module, pc));
	struct line_rows rows = function ? unit_rows_in(function->unit, (struct address_range){ pc, pc + 1 })
	                                 : (struct line_rows){ 0 };
	for (size_t at = 0; at < rows.count; at++) {
		const struct source_file *file = unit_file(function->unit, rows.items[at].file);
		if (file && !rows.items[at].is_no_statement)
			visit(context, file->path, rows.items[at].line, rows.items[at].column);
	}
}

#include "source/config/evidence.h"

#include "events/loop_source.h"

struct scales {
	const struct unit *unit;
	const struct unit_build *build;
	bool keeps_statements;
	struct u64_map variables; // by place and name, to a variable_list
	struct evidence evidence;
};

typedef VEC(const struct variable *) variable_list;

int mismatches_compare(const struct mismatch *a, const struct mismatch *b)
{
	if (a->unexplained != b->unexplained)
		return a->unexplained < b->unexplained ? -1 : 1;
	if (a->errors != b->errors)
		return a->errors < b->errors ? -1 : 1;
	return (a->uncompiled > b->uncompiled) - (a->uncompiled < b->uncompiled);
}

const struct built_file *built_file_of(const struct unit_build *build, const struct own_file *file)
{
	vec_each(built, &build->files)
		if (strcmp(built->path, file->file->path) == 0)
			return file->is_renumbered ? NULL : built;
	return NULL;
}

static uint32_t code_line_within(const struct built_file *file, uint32_t first, uint32_t last,
                                 bool needs_instructions)
{
	size_t low = 0, high = file->code.count;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (file->code.items[middle].line < first)
			low = middle + 1;
		else
			high = middle;
	}
	while (needs_instructions && low < file->code.count && file->code.items[low].is_empty &&
	       file->code.items[low].line <= last)
		low++;
	return low < file->code.count && file->code.items[low].line <= last ? file->code.items[low].line : 0;
}

uint32_t built_line_within(const struct built_file *file, uint32_t first, uint32_t last)
{
	vec_each(variable, &file->variables)
		if (first <= variable->line && variable->line <= last)
			return variable->line;
	return code_line_within(file, first, last, false);
}

static uint64_t key_of(const struct file *file, uint32_t line, const char *name)
{
	return u64_mix(u64_mix((uintptr_t)file) ^ line) ^ loop_source_digest(name, strlen(name));
}

static void index_variables(struct scales *scales)
{
	vec_each(variable, &scales->unit->variables) {
		uint64_t key = key_of((*variable)->span.file, (*variable)->span.line, (*variable)->name);
		variable_list *list = u64_map_get(&scales->variables, key);
		if (!list)
			u64_map_put(&scales->variables, key, list = keep_new(variable_list));
		vec_push(list, *variable);
	}
}

struct comparison {
	uint64_t sizes[TYPE_LEVELS];
	unsigned differences;
	bool differs_in_kind;
};

static struct comparison compare_types(struct type type, const struct type_outline *built)
{
	struct comparison result = { 0 };
	for (uint32_t level = 0; level < built->levels; level++, type = type_target(&type)) {
		result.sizes[level] = type.size;
		result.differences += type.size && built->sizes[level] && type.size != built->sizes[level];
		bool is_number = type.class == TYPE_INTEGER ||
		                 (type.class == TYPE_FLOATING && !type_details(&type)->is_complex);
		if (is_number)
			result.differs_in_kind = level + 1 < built->levels ||
			                         built->is_floating != (type.class == TYPE_FLOATING);
		result.differences += built->levels == 1 && built->is_unsigned &&
		                      type.class == TYPE_INTEGER && type.is_signed;
		if (type.class != TYPE_POINTER && type.class != TYPE_ARRAY)
			break;
	}
	result.differences += result.differs_in_kind;
	return result;
}

static bool is_same_number(const struct type *type, const struct type_outline *built)
{
	return built->levels == 1 && type->size && type->size == built->sizes[0] &&
	       (type->class == TYPE_INTEGER ? type->is_signed != built->is_unsigned
	                                    : type->class == TYPE_FLOATING);
}

/** Of a template's instances, one must fit. */
static void weigh_variable(struct scales *scales, const struct own_file *file,
                           const struct built_variable *built)
{
	struct evidence *evidence = &scales->evidence;
	const variable_list *list =
		file ? u64_map_get(&scales->variables, key_of(file->file, built->line, built->name)) : NULL;
	bool is_skipped = file && own_file_skips(file, built->line);
	struct comparison best = { .differences = built->type.levels || is_skipped ? TYPE_LEVELS + 2 : 0 };
	for (size_t at = 0; list && at < list->count; at++) {
		struct comparison other = compare_types(list->items[at]->type, &built->type);
		best = other.differences < best.differences ? other : best;
	}
	if (list && list->count == 1 && !best.differences &&
	    is_same_number(&list->items[0]->type, &built->type))
		vec_push(&evidence->confirmed_types, list->items[0]->type_spelling ?: "");
	evidence->mismatch.unexplained += best.differences;
	evidence->is_contradicted |= list ? best.differences : is_skipped;
	if (list && best.differences)
		vec_push(&evidence->wrong_variables,
		         (struct wrong_variable){ built->name, built->type.sizes[0], best.differs_in_kind,
		                                  built->type.levels == 1 });
	for (size_t level = 0; level < TYPE_LEVELS; level++)
		vec_push(&evidence->sizes, best.sizes[level]);
}

static void weigh_file(struct scales *scales, const struct built_file *built)
{
	const struct own_file *file = NULL;
	vec_each(own, &scales->unit->own_files)
		file = strcmp(own->file->path, built->path) == 0 && !own->is_renumbered ? own : file;
	vec_each(position, &built->code) {
		bool is_skipped = file && own_file_skips(file, position->line);
		scales->evidence.mismatch.unexplained += is_skipped || !file;
		scales->evidence.is_contradicted |= is_skipped;
	}
	vec_each(variable, &built->variables)
		weigh_variable(scales, file, variable);
}

static bool has_code(const struct built_file *file, const struct node *node, bool needs_instructions)
{
	return code_line_within(file, node->span.line, node_last_line(node), needs_instructions);
}

static bool has_constant_test(const struct node *node)
{
	const struct node *test = node->kind == NODE_IF ? node_without_casts(kid(node, 0)) : NULL;
	return test && (test->kind == NODE_INTEGER || test->is_open);
}

/** `always_runs` says that it is a statement of a loop that has code, under no condition. */
static uint64_t count_uncompiled(const struct scales *scales, const struct built_file *file,
                                 const struct node *node, bool always_runs)
{
	if (node->span.file != node->function->span.file || has_constant_test(node))
		return 0;
	bool is_opaque_call = node->kind == NODE_CALL && node->op == CALL_UNKNOWN && node->name;
	bool is_statement = node->kind == NODE_ASSIGN || node->kind == NODE_CALL || node->kind == NODE_IF;
	if ((is_opaque_call || (is_statement && always_runs && scales->keeps_statements)) &&
	    !has_code(file, node, is_opaque_call))
		return 1;
	bool is_compiled_loop =
		node->kind == NODE_LOOP && code_line_within(file, node->span.line, node->span.line, false);
	uint64_t count = 0;
	for (size_t at = 0; at < node->kids.count; at++)
		count += count_uncompiled(scales, file, kid(node, at),
		                          node->kind == NODE_BLOCK ? always_runs
		                                                   : is_compiled_loop && at == LOOP_BODY);
	return count;
}

static void weigh_functions(struct scales *scales, const struct own_file *own)
{
	const struct built_file *file = built_file_of(scales->build, own);
	vec_each(function, &scales->unit->functions)
		if (file && (*function)->span.file == own->file && (*function)->body && !(*function)->error &&
		    has_code(file, &(struct node){ .span = (*function)->span }, true))
			scales->evidence.mismatch.uncompiled +=
				count_uncompiled(scales, file, (*function)->body, false);
}

struct evidence evidence_weigh(const struct unit *unit, const struct unit_build *build, bool keeps_statements)
{
	struct scales scales = { unit, build, keeps_statements,
		                 .evidence.mismatch.errors = unit->error_count };
	index_variables(&scales);
	vec_each(file, &build->files)
		weigh_file(&scales, file);
	vec_each(file, &unit->own_files)
		weigh_functions(&scales, file);
	u64_map_free(&scales.variables, NULL);
	return scales.evidence;
}

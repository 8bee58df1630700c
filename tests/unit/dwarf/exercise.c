#include "tests/unit/dwarf/exercise.h"

#include <assert.h>

#include "dwarf/info/builds.h"

enum { TYPE_DEPTH = 3 };

struct module_use {
	struct module *module;
	struct build_list builds;
};

static bool read_zeros(void *context, uint64_t address, void *into, size_t size)
{
	(void)context, (void)address;
	memset(into, 0, size);
	return true;
}

static void use_type(const struct type *type, const struct frame_state *frame, int depth)
{
	const struct member *members;
	uint64_t length;
	assert(type_name(type));
	assert(type_template_name(type));
	type_first_argument(type);
	type_length_in(type, frame, &length);
	for (size_t i = type_members(type, &members); depth && i-- > 0;)
		use_type(members[i].type, frame, depth - 1);
	if (depth && (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY))
		use_type(type_target(type), frame, depth - 1);
}

static bool use_variable(void *frame, const struct variable *variable)
{
	struct address_range extent;
	uint64_t value;
	assert(variable->name);
	use_type(variable->type, frame, TYPE_DEPTH);
	variable_address(variable, frame, &value);
	variable_read(variable, frame, 0, &value, sizeof(value));
	module_static_at(variable->module, variable->address, &extent);
	assert(extent.begin <= variable->address && variable->address < extent.end);
	return true;
}

static bool use_function(void *context, const struct function *function)
{
	struct module_use *use = context;
	struct frame_state frame = { .pc = (function->entry + function->ranges[0].end) / 2,
		                     .known_gprs = UINT16_MAX,
		                     .read_memory = read_zeros };
	const struct variable *const *locals;
	for (size_t i = function_locals(function, &locals); i-- > 0;)
		use_variable(&frame, locals[i]);
	struct inline_frame frames[4];
	uint64_t return_address;
	bool interrupted;
	function_prologue_end(function);
	module_inline_frames(use->module, frame.pc, frames, ARRAY_LENGTH(frames));
	frame_unwind(use->module, &frame, &return_address, &interrupted);
	build_list_find(&use->builds, function, NULL);
	return true;
}

void exercise_module(struct module *module)
{
	const struct symbol *symbols;
	const struct module_slot *slots;
	const struct variable *const *variables;
	struct address_range bounds;
	for (size_t i = module_symbols(module, &symbols); i-- > 0;) {
		assert(module_symbol_display_name(module, &symbols[i]));
		module_code_bounds(module, symbols[i].address, &bounds);
	}
	module_slots(module, &slots);
	module_thread_variables(module, &variables);
	module_each_static(module, use_variable, &(struct frame_state){ 0 });
	struct module_use use = { .module = module };
	module_each_function(module, use_function, &use);
	build_list_finish(&use.builds);
	build_list_free(&use.builds);
}

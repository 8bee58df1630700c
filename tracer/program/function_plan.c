#include "tracer/program/function_plan.h"

#include "dwarf/select/node_layout.h"
#include "tracer/program/site_uses.h"

bool function_holds(const struct function *function, ph_addr pc)
{
	for (size_t at = 0; at < function->range_count; at++)
		if (function->ranges[at].begin <= pc && pc < function->ranges[at].end)
			return true;
	return false;
}

static int by_value(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
	return (left > right) - (left < right);
}

bool function_plan_marks(const struct function_plan *plan, ph_addr return_address)
{
	return plan->marked_returns.count && bsearch(&return_address, plan->marked_returns.items,
	                                             plan->marked_returns.count, sizeof(uint64_t), by_value);
}

const struct carving_call *function_plan_carving(const struct function_plan *plan, ph_addr return_address)
{
	return plan->carvings.count ? bsearch(&return_address, plan->carvings.items, plan->carvings.count,
	                                      vec_item_size(&plan->carvings), by_value)
	                            : NULL;
}

/** If the function of -function makes one, only its caller's record shows where that ends. */
static bool may_make_tail_call(struct address_space *space, const struct code_mapping *code,
                               const struct function *function)
{
	insn_list insns = { 0 };
	bool found = false;
	decode_function(space, code, function, &insns);
	vec_each(insn, &insns)
		found |= insn->flow == FLOW_INDIRECT_JUMP ||
		         (insn->flow == FLOW_JUMP && !function_holds(function, insn->target));
	vec_free(&insns);
	return found;
}

/** A callee of the user's that passes no pointers has its own lines, and cannot hand a block to its caller.
 */
bool call_needs_marking(struct address_space *space, const struct code_mapping *code,
                        const struct function *function, const struct insn *insn, uint64_t bias)
{
	struct image *image = code->placed.image;
	struct code_point *point = NULL;
	if (function->in_system_header || image->program->function)
		point = code_point_resolve(code_point_at(image, insn->address - bias + insn->length - 1));
	if (function->in_system_header && !point->is_users && !point->in_function && !point->operation)
		return false;
	if ((point && point->in_function) || (insn->flow != FLOW_CALL && insn->flow != FLOW_JUMP))
		return true;
	const struct function *callee = module_function_at(image->module, insn->target - bias);
	return !callee || callee->in_system_header || callee->passes_pointers ||
	       (image->program->function && may_make_tail_call(space, code, callee));
}

static const char *slot_name(struct module *module, ph_addr address)
{
	const struct module_slot *slots;
	for (size_t at = 0, count = module_slots(module, &slots); at < count; at++)
		if (slots[at].address == address)
			return slots[at].name;
	return NULL;
}

const char *library_callee(struct address_space *space, const struct code_mapping *code,
                           const struct insn *insn)
{
	struct module *module = code->placed.image->module;
	if (insn->operand_count)
		return insn->operands[0].address.rip_relative
		               ? slot_name(module, insn->operands[0].address.displacement)
		               : NULL;
	if (insn->flow != FLOW_CALL && insn->flow != FLOW_JUMP)
		return NULL;
	const struct function *callee = module_function_at(module, insn->target);
	if (callee)
		return callee->in_system_header ? callee->place.function : NULL;
	const struct symbol *symbol = module_function_symbol_at(module, insn->target);
	if (symbol && symbol->address == insn->target)
		return symbol->name;
	// A PLT entry, perhaps after an endbr64.
	struct insn stub;
	ph_addr pc = code->placed.bias + insn->target;
	for (int tries = 0; tries < 2 && address_space_decode(space, code, pc, &stub);
	     tries++, pc += stub.length)
		if (stub.flow == FLOW_INDIRECT_JUMP && stub.operand_count)
			return slot_name(module, stub.operands[0].address.displacement - code->placed.bias);
	return NULL;
}

/** Of the calls that an inlined std::sort makes, only that of its recursive part is made just once. */
static bool begins_sort(struct code_point *call, const char *callee)
{
	struct inline_frame frames[MAX_INLINE_DEPTH];
	return (strstr(callee, "::__introsort") || strstr(callee, "::__sort<") ||
	        strstr(callee, "6__sortI")) &&
	       module_inline_frames(call->image->module, call->pc, frames, ARRAY_LENGTH(frames)) &&
	       !strstr(frames[0].place.function ?: "", "::__introsort");
}

static void note_operation(struct address_space *space, const struct code_mapping *code,
                           const struct function *function, const struct insn *insn)
{
	bool is_call = insn->flow == FLOW_CALL || insn->flow == FLOW_INDIRECT_CALL ||
	               insn->flow == FLOW_INDIRECT_JUMP ||
	               (insn->flow == FLOW_JUMP && !function_holds(function, insn->target));
	const char *name = is_call ? library_callee(space, code, insn) : NULL;
	if (!name)
		return;
	const struct library_operation *operation = library_operation_named(name);
	struct code_point *call = code_point_at(code->placed.image, insn->address + insn->length - 1);
	if (operation)
		code_point_note_callee(call, operation);
	call->begins_sort = operation ? operation->operation == OPERATION_SORT : begins_sort(call, name);
}

static bool inlines(const struct function *function, bool (*is_wanted)(const char *name))
{
	const struct variable *const *locals;
	for (size_t at = 0, count = function->in_system_header ? 0 : function_locals(function, &locals);
	     at < count; at++)
		if (locals[at]->in_system_header && is_wanted(locals[at]->place.function))
			return true;
	return false;
}

static void note_handled(struct function_plan *plan, struct image *image, const struct variable *variable)
{
	unsigned reached =
		variable->in_system_header ? 0 : layout_reaches(variable->type, &image->program->reaches);
	plan->handles_nodes |= reached & REACHES_NODES;
	plan->handles_holders |= reached & REACHES_HOLDERS && image->calls_realloc;
}

static void find_handled(struct function_plan *plan, struct image *image)
{
	const struct variable *const *locals;
	plan->handles_nodes = inlines(plan->function, function_is_list);
	for (size_t at = 0, count = function_locals(plan->function, &locals); at < count; at++)
		note_handled(plan, image, locals[at]);
	vec_each(variable, &plan->statics)
		note_handled(plan, image, *variable);
}

static int by_address(const void *a, const void *b)
{
	return by_value(&((const struct address_range *)a)->begin, &((const struct address_range *)b)->begin);
}

void decode_function(struct address_space *space, const struct code_mapping *code,
                     const struct function *function, insn_list *ret)
{
	struct address_range *ranges = ph_memdup(function->ranges, function->range_count * sizeof(*ranges));
	qsort(ranges, function->range_count, sizeof(*ranges), by_address);
	for (size_t at = 0; at < function->range_count; at++) {
		struct insn insn;
		uint8_t bytes[INSN_MAX_LENGTH];
		for (ph_addr pc = ranges[at].begin; pc < ranges[at].end; pc += insn.length) {
			size_t size = ph_min(sizeof(bytes), ranges[at].end - pc);
			if (!address_space_peek(space, code->placed.bias + pc, bytes, size) ||
			    !decoder_decode(space->program->decoder, bytes, size, pc, &insn))
				break;
			vec_push(ret, insn);
		}
	}
	free(ranges);
}

static void note_static(struct function_plan *plan, const struct image *image, ph_addr address,
                        bool is_loaded)
{
	struct address_range extent = module_info(image->module)->extent,
			     relro = module_info(image->module)->relro;
	if (!address || address < extent.begin || address >= extent.end)
		return;
	const struct variable *variable = module_static_at(image->module, address, &extent);
	vec_each(known, &plan->statics)
		if (*known == variable)
			return;
	if (variable)
		vec_push(&plan->statics, variable);
	else if (is_loaded && (!relro.end || (address >= relro.begin && address < relro.end)))
		vec_push(&plan->loaded_words, address);
}

static void note_statics(struct function_plan *plan, const struct image *image, const struct insn *insn)
{
	bool absolute = !module_info(image->module)->position_independent;
	for (const struct mem_operand *operand = insn->operands;
	     operand < insn->operands + insn->operand_count; operand++)
		if (absolute || operand->address.rip_relative)
			note_static(plan, image, operand->address.displacement,
			            insn->flow == FLOW_NEXT && operand->size == sizeof(uint64_t));
	if (insn->takes_address && (absolute || insn->address_taken.rip_relative))
		note_static(plan, image, insn->address_taken.displacement, false);
	if (absolute)
		note_static(plan, image, insn->immediate, false);
}

/** One that only computes an address is an accessor, even if it calls something to check the index. */
static bool changes_memory(struct address_space *space, const struct code_mapping *code,
                           const struct function *function)
{
	insn_list insns = { 0 };
	bool found = strcasestr(function->place.function ?: "", "alloc");
	if (!found)
		decode_function(space, code, function, &insns);
	vec_each(insn, &insns) {
		const struct mem_operand *operand = insn->operands;
		found |= insn->operand_count && operand->direction & DIRECTION_WRITE &&
		         operand->address.base != GPR_RSP &&
		         (operand->address.base != GPR_RBP || operand->address.displacement >= 0);
	}
	vec_free(&insns);
	return found;
}

/** Only the outermost allocator's call counts. The thread stops after the first few, for their names. */
static void note_carvings(struct function_plan *plan, struct address_space *space,
                          const struct code_mapping *code, const insn_list *insns)
{
	struct module *module = code->placed.image->module;
	if (plan->function->in_system_header || function_is_allocator(module, plan->function))
		return;
	vec_each(insn, insns) {
		const struct function *callee =
			insn->flow == FLOW_CALL ? module_function_at(module, insn->target) : NULL;
		struct carving_call call = { .returns_to = insn->address + insn->length };
		if (!callee || !allocator_size_registers(module, callee, call.size_gprs) ||
		    !changes_memory(space, code, callee))
			continue;
		vec_push(&plan->carvings, call);
		function_plan_add_probe(plan, call.returns_to,
		                        (struct variable_probe){ .pc = call.returns_to });
	}
}

static struct function_plan *build(struct address_space *space, const struct code_mapping *code,
                                   const struct function *function)
{
	struct image *image = code->placed.image;
	struct function_plan *plan = ph_new(struct function_plan);
	plan->function = function;
	insn_list insns = { 0 };
	decode_function(space, code, function, &insns);
	vec_each(insn, &insns) {
		if ((insn->flow == FLOW_CALL || insn->flow == FLOW_INDIRECT_CALL) &&
		    call_needs_marking(space, code, function, insn, 0))
			vec_push(&plan->marked_returns, insn->address + insn->length);
		plan->holds_function = plan->holds_function ||
		                       (image->program->function &&
		                        code_point_resolve(code_point_at(image, insn->address))->in_function);
		plan->realigns |= insn->stack_change == STACK_ALIGNED;
		note_statics(plan, image, insn);
		note_operation(space, code, function, insn);
	}

	plan->inlines_sequences =
		inlines(function, function_is_vector) || inlines(function, function_is_deque);
	find_handled(plan, image);
	frame_plan_build(plan, image, &insns);
	note_carvings(plan, space, code, &insns);
	site_uses_mark(space, image, function, &insns);
	vec_free(&insns);
	return plan;
}

const struct function_plan *function_plan_at(struct address_space *space, const struct code_mapping *code,
                                             ph_addr pc)
{
	struct image *image = code->placed.image;
	const struct function *function =
		image->own ? module_function_at(image->module, pc - code->placed.bias) : NULL;
	if (!function)
		return NULL;
	struct function_plan *plan = u64_map_get(&image->plans, (uintptr_t)function);
	if (!plan)
		u64_map_put(&image->plans, (uintptr_t)function, plan = build(space, code, function));
	return plan;
}

static void destroy_probes(void *probes)
{
	vec_free((variable_probes *)probes);
	free(probes);
}

void function_plan_destroy(void *plan)
{
	struct function_plan *self = plan;
	u64_map_free(&self->probes, destroy_probes);
	vec_free(&self->fixed);
	vec_free(&self->marked_returns);
	vec_free(&self->carvings);
	vec_free(&self->statics);
	vec_free(&self->loaded_words);
	free(self);
}

// Decides where a function's stack arrays and selected pointers are probed.
// Most arrays lie at a fixed distance from the frame's address, and are all placed on entry. The rest
// need their locations evaluated at a point where these hold, which debug information does not mark.
#include "tracer/program/function_plan.h"

// How far past a dynamic allocation its variable's address and bounds may be stored.
enum { SETTLING_INSNS = 48 };

struct builder {
	struct function_plan *plan;
	struct image *image;
	const insn_list *insns;
	uint64_t frame_ready; // an instruction at which the prologue is over
};

static void add_probe(struct builder *builder, const struct variable *variable,
                      const struct selected *pointer, ph_addr pc)
{
	struct variable_probe probe;
	if (!variable_probe_plan(variable, pointer, pc, &probe))
		return;
	function_plan_add_probe(builder->plan, pc, probe);
}

void function_plan_add_probe(struct function_plan *plan, ph_addr pc, struct variable_probe probe)
{
	probe.plan = plan;
	variable_probes *list = u64_map_get(&plan->probes, pc);
	if (!list)
		u64_map_put(&plan->probes, pc, list = ph_new(variable_probes));
	vec_each(other, list)
		if (other->variable == probe.variable && other->pointer == probe.pointer)
			return;
	vec_push(list, probe);
}

static bool is_in_frame(const struct builder *builder, const struct address_form *form, ph_addr pc)
{
	int base;
	int64_t offset;
	if (form->base != GPR_RBP)
		return form->base == GPR_RSP;
	return builder->plan->realigns ||
	       (module_cfa_rule(builder->image->module, pc, &base, &offset) && base == GPR_RBP);
}

static bool mentions_frame(const struct builder *builder, const struct insn *insn)
{
	for (size_t at = 0; at < insn->operand_count; at++)
		if (is_in_frame(builder, &insn->operands[at].address, insn->address))
			return true;
	return insn->takes_address && !insn->stack_change &&
	       is_in_frame(builder, &insn->address_taken, insn->address);
}

/** The first mention of the frame after it has been aligned and made room for. */
static uint64_t find_frame_ready(const struct builder *builder)
{
	const struct function *function = builder->plan->function;
	uint64_t after = ph_max(function->entry, function_prologue_end(function)), found = 0;
	bool aligned = !builder->plan->realigns;
	vec_each(insn, builder->insns) {
		if (insn->address < function->entry)
			continue;
		if (found && insn->flow != FLOW_NEXT)
			break;
		aligned |= insn->stack_change == STACK_ALIGNED;
		if (insn->stack_change == STACK_BY_CONSTANT && builder->plan->realigns)
			found = 0;
		else if (!found && aligned && insn->address >= after && mentions_frame(builder, insn))
			found = insn->address;
	}
	return found ? found : after;
}

static bool offset_from_cfa_at(const struct variable *variable, ph_addr pc, int64_t *ret)
{
	struct address_form slot;
	int base;
	int64_t offset;
	if (!variable_slot(variable, pc, &slot) || !module_cfa_rule(variable->module, pc, &base, &offset) ||
	    slot.base != base)
		return false;
	*ret = slot.displacement - offset;
	return true;
}

static bool offset_from_cfa(const struct builder *builder, const struct variable *variable, int64_t *ret)
{
	if (variable_is_dynamic(variable))
		return false;
	for (size_t at = 0; at < variable->location_count; at++)
		if (offset_from_cfa_at(variable, variable->location_ranges[at].begin, ret))
			return true;
	return !variable->location_count && offset_from_cfa_at(variable, builder->frame_ready, ret);
}

static void probe_scope_entries(struct builder *builder, const struct variable *variable,
                                const struct selected *pointer)
{
	for (size_t at = 0; at < variable->scope_count; at++)
		add_probe(builder, variable, pointer, variable->scope[at].begin);
	vec_each(insn, builder->insns)
		if ((insn->flow == FLOW_JUMP || insn->flow == FLOW_BRANCH) &&
		    !variable_in_scope(variable, insn->address) && variable_in_scope(variable, insn->target))
			add_probe(builder, variable, pointer, insn->target);
}

static void probe_location_starts(struct builder *builder, const struct variable *variable,
                                  const struct selected *pointer)
{
	for (size_t at = 0; at < variable->location_count; at++)
		add_probe(builder, variable, pointer, variable->location_ranges[at].begin);
}

static bool may_use_array(const struct insn *insn)
{
	for (size_t at = 0; at < insn->operand_count; at++)
		if (insn->operands[at].address.base != GPR_RBP ||
		    insn->operands[at].address.index != GPR_NONE)
			return true;
	return insn->flow != FLOW_NEXT;
}

/** Before each possible use in the straight code after an allocation. Stale values are rejected when read. */
static void probe_after_allocations(struct builder *builder, const struct variable *variable)
{
	unsigned left = 0;
	vec_each(insn, builder->insns) {
		if (left && may_use_array(insn))
			add_probe(builder, variable, NULL, insn->address);
		bool ends = insn->flow != FLOW_NEXT && insn->flow != FLOW_BRANCH;
		left = ends || !left ? 0 : left - 1;
		if (insn->stack_change == STACK_BY_REGISTER || insn->stack_change == STACK_LOADED)
			left = SETTLING_INSNS;
	}
}

static int64_t find_static_floor(const struct builder *builder)
{
	int64_t floor = 0;
	vec_each(insn, builder->insns) {
		const struct address_form *form =
			insn->takes_address ? &insn->address_taken : &insn->operands[0].address;
		if ((insn->takes_address || insn->operand_count) && form->base == GPR_RBP)
			floor = ph_min(floor, form->displacement);
	}
	return floor;
}

static void plan_floating(struct builder *builder, const struct variable *variable)
{
	probe_location_starts(builder, variable, NULL);
	if (variable_is_dynamic(variable)) {
		builder->plan->static_floor = find_static_floor(builder);
		probe_after_allocations(builder, variable);
	} else if (!variable->location_count) {
		if (variable_in_scope(variable, builder->frame_ready) || !variable->scope_count)
			add_probe(builder, variable, NULL, builder->frame_ready);
		if (!variable_in_scope(variable, builder->plan->function->entry))
			probe_scope_entries(builder, variable, NULL);
	}
	builder->plan->has_floating = builder->plan->probes.count;
}

static bool slots_overlap(const struct frame_variable *a, const struct frame_variable *b)
{
	return a->cfa_offset < b->cfa_offset + (int64_t)b->variable->type->size &&
	       b->cfa_offset < a->cfa_offset + (int64_t)a->variable->type->size;
}

/** Debug information may also place a scalar inside an array, as the value that it was copied from. */
static bool takes_turns(const struct variable *array, const struct variable *other)
{
	bool is_copy =
		other->location_count && other->type->kind != TYPE_ARRAY && other->type->kind != TYPE_STRUCT;
	bool nested = array->scope_count && other->scope_count &&
	              (variable_in_scope(array, other->scope[0].begin) ||
	               variable_in_scope(other, array->scope[0].begin));
	return !is_copy && (!nested || other->type->kind == TYPE_ARRAY);
}

/** A variable that is not traced still matters if it takes over the slot of one that is. */
static void plan_shared_slots(struct builder *builder, const struct variable *const *locals, size_t count)
{
	for (size_t at = 0; at < count; at++) {
		struct frame_variable other = { .variable = locals[at] };
		bool shares = false;
		if (!offset_from_cfa(builder, other.variable, &other.cfa_offset))
			continue;
		vec_each(fixed, &builder->plan->fixed)
			if (fixed->variable != other.variable && slots_overlap(fixed, &other) &&
			    takes_turns(fixed->variable, other.variable))
				shares = fixed->shares_slot = true;
		if (shares && !selection_parts(&builder->image->program->selection, other.variable)->count)
			probe_scope_entries(builder, other.variable, NULL);
	}
	vec_each(fixed, &builder->plan->fixed)
		if (fixed->shares_slot)
			probe_scope_entries(builder, fixed->variable, NULL);
}

/** 0 if the instruction does not touch that word. */
static enum direction access_to(const struct insn *insn, const struct address_form *word)
{
	for (size_t at = 0; at < insn->operand_count; at++) {
		const struct mem_operand *operand = &insn->operands[at];
		if (operand->address.base == word->base && operand->address.index == GPR_NONE &&
		    operand->address.segment == SEGMENT_NONE &&
		    (uint64_t)(word->displacement - operand->address.displacement) < operand->size)
			return operand->direction;
	}
	return 0;
}

/** A pointer in memory may hold rubbish, except when the program itself has stored it or is about to load it.
 */
static void plan_pointer(struct builder *builder, const struct selected *pointer)
{
	const struct variable *root = pointer->selector.root;
	bool is_static = root->storage == VARIABLE_STATIC;
	if (!pointer->selector.load_count ||
	    (is_static ? root->module != builder->image->module
	               : pointer->selector.function != builder->plan->function))
		return;
	struct address_form slot = { .base = GPR_NONE, .displacement = (int64_t)root->address };
	probe_location_starts(builder, root, pointer);
	if (!is_static && !root->location_count && !variable_slot(root, builder->frame_ready, &slot))
		probe_scope_entries(builder, root, pointer);
	vec_each(insn, builder->insns) {
		if (!is_static && (!insn->operand_count || !variable_slot(root, insn->address, &slot)))
			continue;
		struct address_form word = slot;
		word.displacement += (int64_t)pointer->selector.load_at[0];
		enum direction direction =
			is_static || root->is_parameter || variable_in_scope(root, insn->address)
				? access_to(insn, &word)
				: 0;
		if (direction == DIRECTION_READ)
			add_probe(builder, root, pointer, insn->address);
		else if (direction && insn->flow == FLOW_NEXT)
			add_probe(builder, root, pointer, insn->address + insn->length);
	}
}

void frame_plan_build(struct function_plan *plan, struct image *image, const insn_list *insns)
{
	struct selection *selection = &image->program->selection;
	struct builder builder = { plan, image, insns, 0 };
	builder.frame_ready = find_frame_ready(&builder);
	const struct variable *const *locals;
	size_t count = function_locals(plan->function, &locals);
	for (size_t at = 0; at < count; at++) {
		struct frame_variable local = { locals[at], selection_parts(selection, locals[at]), 0,
			                        false };
		if (local.parts->count && offset_from_cfa(&builder, local.variable, &local.cfa_offset))
			vec_push(&plan->fixed, local);
		else if (local.parts->count)
			plan_floating(&builder, local.variable);
	}
	if (plan->fixed.count)
		plan_shared_slots(&builder, locals, count);
	vec_each(selected, &selection->selected)
		plan_pointer(&builder, *selected);
}

// Tells the slots of a frame that are as good as registers from those that a pointer may reach. The first are
// followed in the code, and the second watched as the program runs.
#include "tracer/program/loop_map.h"

struct slot_use {
	struct frame_offset at;
	uint64_t size;
	uint32_t step;
	enum direction direction;
};

struct frame_uses {
	struct loop_map *map;
	VEC(struct slot_use) direct;
	VEC(struct frame_offset) taken; // addresses that are put in a register, or indexed
};

bool loop_map_frame_offset(const struct loop_map *map, const struct address_form *form, ph_addr pc,
                           struct frame_offset *ret)
{
	int base = GPR_NONE;
	int64_t offset = 0;
	if ((form->base != GPR_RSP && form->base != GPR_RBP) || form->segment)
		return false;
	// Where the frame's address is an expression, gcc has realigned the stack and keeps rbp for the
	// frame.
	if (!module_cfa_rule(map->image->module, pc, &base, &offset))
		base = GPR_RBP, offset = 0;
	*ret = (struct frame_offset){ form->base != base,
		                      form->displacement - (form->base == base ? offset : 0) };
	return form->base == base || form->base == GPR_RSP;
}

bool loop_map_variable_offset(const struct loop_map *map, const struct variable *variable, ph_addr pc,
                              struct frame_offset *ret)
{
	struct address_form slot;
	return variable_slot(variable, pc, &slot) && loop_map_frame_offset(map, &slot, pc, ret);
}

/** g++ only declares the library's streams, so their size is not on record. This is that of the smallest. */
static uint64_t size_in_frame(const struct variable *variable)
{
	enum { STRING_STREAM_BYTES = 376 };
	return variable->type->size
	               ?: strstr(type_name(variable->type), "stringstream") ? STRING_STREAM_BYTES
	                                                                    : 0;
}

static void add_variable(struct loop_map *map, const struct variable *variable, ph_addr pc)
{
	struct frame_offset at;
	if (!size_in_frame(variable) || !loop_map_variable_offset(map, variable, pc, &at))
		return;
	for (size_t known = map->variables.count;
	     known-- > 0 && map->variables.items[known].variable == variable;)
		if (map->variables.items[known].at.bytes == at.bytes)
			return;
	vec_push(&map->variables, (struct framed_variable){ variable, at, size_in_frame(variable) });
}

/** A variable with one location is looked for at `settled`, when the prologue is over. */
static void find_variables(struct loop_map *map, uint64_t settled)
{
	const struct variable *const *locals;
	for (size_t at = 0, count = function_locals(map->function, &locals); at < count; at++) {
		if (!locals[at]->location_count)
			add_variable(map, locals[at], settled);
		for (size_t range = 0; range < locals[at]->location_count; range++)
			add_variable(map, locals[at], locals[at]->location_ranges[range].begin);
	}
}

static void note_uses(struct frame_uses *uses, uint32_t index)
{
	const struct insn *insn = &uses->map->routine.steps.items[index].insn;
	struct frame_offset at;
	if (insn->takes_address && !insn->stack_change &&
	    loop_map_frame_offset(uses->map, &insn->address_taken, insn->address, &at))
		vec_push(&uses->taken, at);
	for (const struct mem_operand *operand = insn->operands;
	     operand < insn->operands + insn->operand_count; operand++) {
		if (!loop_map_frame_offset(uses->map, &operand->address, insn->address, &at))
			continue;
		if (operand->address.index != GPR_NONE || operand->shape != SHAPE_PLAIN ||
		    insn->operand_count > 1)
			vec_push(&uses->taken, at);
		else
			vec_push(&uses->direct,
			         (struct slot_use){ at, operand->size, index, operand->direction });
	}
}

bool frame_parts_overlap(struct frame_offset a, uint64_t a_size, struct frame_offset b, uint64_t b_size)
{
	return a.is_from_sp == b.is_from_sp && a.bytes < b.bytes + (int64_t)b_size &&
	       b.bytes < a.bytes + (int64_t)a_size;
}

const struct framed_variable *loop_map_variable_at(const struct loop_map *map, struct frame_offset at)
{
	vec_each(framed, &map->variables)
		if (frame_parts_overlap(framed->at, framed->variable->type->size, at, 1))
			return framed;
	return NULL;
}

static bool is_taken(const struct frame_uses *uses, struct frame_offset at, uint64_t size)
{
	vec_each(taken, &uses->taken)
		if (frame_parts_overlap(*taken, 1, at, size))
			return true;
	return false;
}

/** Outside any variable, what is only stored or only loaded may be part of a temporary that a callee sees. */
static bool is_private(const struct frame_uses *uses, struct frame_offset at, uint64_t size,
                       enum direction directions)
{
	bool is_named = false;
	vec_each(framed, &uses->map->variables) {
		const struct type *type = framed->variable->type;
		if (!frame_parts_overlap(framed->at, type->size, at, size))
			continue;
		// An array's address may be taken from just outside it, as by a loop that counts from its
		// end.
		bool is_scalar = type->kind == TYPE_SCALAR || type->kind == TYPE_POINTER;
		if (is_scalar ? is_taken(uses, framed->at, type->size) : uses->taken.count)
			return false;
		is_named = true;
	}
	return !is_taken(uses, at, size) &&
	       (is_named || directions == DIRECTION_UPDATE || !uses->taken.count);
}

static int by_offset(const void *left, const void *right)
{
	const struct frame_offset *a = &((const struct slot_use *)left)->at,
				  *b = &((const struct slot_use *)right)->at;
	return a->is_from_sp != b->is_from_sp ? a->is_from_sp - b->is_from_sp
	                                      : (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

/** Takes the uses that overlap the first, and returns the next. Only uses of one offset can be a slot. */
static const struct slot_use *assign_slot(struct frame_uses *uses, const struct slot_use *first)
{
	struct loop_map *map = uses->map;
	const struct slot_use *end = first, *limit = uses->direct.items + uses->direct.count;
	uint64_t size = first->size;
	enum direction directions = 0;
	for (; end < limit && frame_parts_overlap(first->at, size, end->at, end->size); end++) {
		size = ph_max(size, end->at.bytes + end->size - first->at.bytes);
		directions |= end->direction;
	}
	if (end[-1].at.bytes != first->at.bytes || !is_private(uses, first->at, size, directions))
		return end;
	for (const struct slot_use *use = first; use < end; use++)
		map->routine.steps.items[use->step].slot = PLACE_FIRST_SLOT + map->slots.count;
	vec_push(&map->slots, first->at);
	return end;
}

/** An optimiser gives up the frame pointer, or at least moves some variable about. */
static bool is_unoptimised(const struct loop_map *map, ph_addr pc)
{
	const struct variable *const *locals;
	int base = GPR_RBP;
	int64_t offset;
	module_cfa_rule(map->image->module, pc, &base, &offset);
	for (size_t at = 0, count = function_locals(map->function, &locals); at < count; at++)
		if (locals[at]->location_count)
			return false;
	return base == GPR_RBP;
}

/** An address after the prologue, if the function's variables are of any interest; else 0. */
static ph_addr settled_address(const struct loop_map *map)
{
	if (map->routine.loops.count)
		return machine_loop_address(map, map->machines);
	for (uint32_t at = 0; at < map->routine.steps.count; at++)
		if (loop_step_releases_guard(&map->steps[at]))
			return map->routine.steps.items[at].insn.address;
	return 0;
}

void loop_map_find_slots(struct loop_map *map)
{
	struct frame_uses uses = { .map = map };
	for (uint32_t at = 0; at < map->routine.steps.count; at++)
		note_uses(&uses, at);
	uint64_t settled = settled_address(map);
	if (settled)
		find_variables(map, settled);
	map->is_unoptimised = settled && is_unoptimised(map, settled);
	vec_sort(&uses.direct, by_offset);
	for (const struct slot_use *use = uses.direct.items;
	     use && use < uses.direct.items + uses.direct.count;)
		use = assign_slot(&uses, use);
	vec_free(&uses.direct);
	vec_free(&uses.taken);
}

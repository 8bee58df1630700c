// How a function's variables stand to its loops, and which of them a value is while it goes round in a
// register.
#include "tracer/program/loop_map.h"

static bool is_within(const struct loop_step *step, const struct source_loop *loop)
{
	return source_loop_encloses(loop, step->source) ||
	       (!step->position && step->loop && step->loop->source == loop);
}

bool source_loop_has_in_body(const struct source_loop *loop, const struct source_place *place)
{
	const struct loop_record *record = &loop->record;
	return place->file == record->place.file && place->line > record->place.line &&
	       place->line <= record->last_line;
}

static enum lifetime find_lifetime(const struct source_loop *loop, const struct variable *variable)
{
	const struct loop_map *map = loop->map;
	bool meets_loop = false, meets_control = false, has_control = false;
	for (const struct loop_step *step = map->steps + loop->first_step; step < map->steps + loop->end_step;
	     step++) {
		if (!is_within(step, loop))
			continue;
		bool is_in_scope = variable_in_scope(variable, loop_step_code(step)->insn.address),
		     is_control = step->position && step->source == loop && step->in_control;
		meets_loop |= is_in_scope;
		meets_control |= is_in_scope && is_control;
		has_control |= is_control;
	}
	bool is_same_call = variable->inline_depth == loop->inline_depth && !loop->record.via;
	if (is_same_call && source_loop_has_in_body(loop, &variable->place))
		return meets_control && loop->text &&
		                       variable->place.line <= text_line(loop->text->control_end)
		               ? LIFETIME_LOOP
		               : LIFETIME_ITERATION;
	if (!meets_loop || (is_same_call && variable->place.file == loop->record.place.file &&
	                    variable->place.line > loop->record.last_line))
		return LIFETIME_APART;
	bool is_on_first_line = is_same_call && variable->place.line == loop->record.place.line;
	return variable->inline_depth > loop->inline_depth ||
	                       (is_on_first_line && loop->text && has_control && !meets_control)
	               ? LIFETIME_ITERATION
	               : LIFETIME_LOOP;
}

enum lifetime source_loop_lifetime(const struct source_loop *loop, const struct variable *variable)
{
	static const enum lifetime lifetimes[] = { LIFETIME_APART, LIFETIME_ITERATION, LIFETIME_LOOP };
	uint64_t key = u64_mix((uintptr_t)loop) ^ (uintptr_t)variable;
	const enum lifetime *known = u64_map_get(&loop->map->lifetimes, key);
	if (!known)
		u64_map_put(&loop->map->lifetimes, key,
		            (void *)(known = &lifetimes[find_lifetime(loop, variable)]));
	return *known;
}

static bool holds_place(const struct loop_map *map, const struct variable *variable, ph_addr pc,
                        uint32_t place)
{
	struct frame_offset at;
	if (place < PLACE_FIRST_SLOT)
		return variable_in_register(variable, pc, (int)place);
	return loop_map_variable_offset(map, variable, pc, &at) &&
	       frame_parts_overlap(at, variable->type->size, map->slots.items[place - PLACE_FIRST_SLOT], 1);
}

static const struct member_path *member_in_place(const struct loop_map *map, const struct variable *variable,
                                                 ph_addr pc, uint32_t place)
{
	struct frame_offset at;
	if (place < PLACE_FIRST_SLOT)
		return member_in_register(map->image->program, variable, pc, (int)place);
	loop_map_variable_offset(map, variable, pc, &at);
	return member_at(map->image->program, variable->type,
	                 map->slots.items[place - PLACE_FIRST_SLOT].bytes - at.bytes, 1);
}

/** One of the body or of an inlined callee may share the place, but cannot be what goes round. */
static struct named_part name_in_place(const struct source_loop *source, ph_addr pc, uint32_t place)
{
	const struct loop_map *map = source->map;
	const struct variable *const *locals, *best = NULL;
	int best_rank = -1;
	for (size_t at = 0, count = function_locals(map->function, &locals); at < count; at++) {
		const struct variable *variable = locals[at];
		int rank = 2 * (variable->inline_depth == source->inline_depth) +
		           variable_in_scope(variable, pc);
		if (rank >= best_rank && !variable->in_system_header &&
		    holds_place(map, variable, pc, place) &&
		    source_loop_lifetime(source, variable) == LIFETIME_LOOP) {
			best = variable;
			best_rank = rank;
		}
	}
	return (struct named_part){ best, best ? member_in_place(map, best, pc, place) : NULL };
}

/** The debug information may leave the top of the loop out, and have the place where the value is made. */
static struct named_part name_where_made(const struct source_loop *source, const struct carried_value *value)
{
	const struct step *maker = &source->map->routine.steps.items[value->source_step];
	uint64_t registers = maker->effect.targets & (PLACE_BIT(PLACE_MASK) - 1);
	return registers && value->is_recurrence
	               ? name_in_place(source, maker->insn.address + maker->insn.length,
	                               __builtin_ctzll(registers))
	               : (struct named_part){ 0 };
}

struct named_part machine_loop_name_value(const struct machine_loop *loop, const struct carried_value *value)
{
	struct named_part part =
		name_in_place(loop->source, machine_loop_address(loop->source->map, loop), value->place);
	return part.variable ? part : name_where_made(loop->source, value);
}

/** Unoptimised code loads a pointer from its slot just before it uses it. */
static uint32_t place_of_base(const struct loop_step *step)
{
	const struct routine *routine = &step->map->routine;
	const struct step *code = loop_step_code(step),
			  *first = &routine->steps.items[routine->blocks.items[code->block].first];
	uint32_t base = (uint8_t)code->insn.operands[0].address.base;
	while (code-- > first)
		if (code->effect.targets & PLACE_BIT(base))
			return code->effect.computation == COMPUTE_COPY && code->slot ? code->slot : base;
	return base;
}

static struct storage_name name_by_pointer(const struct loop_step *step)
{
	const struct mem_operand *operand = loop_step_operand(step);
	const struct variable *const *locals;
	ph_addr pc = loop_step_code(step)->insn.address;
	for (size_t at = 0, count = function_locals(step->map->function, &locals); at < count; at++) {
		const struct variable *pointer = locals[at];
		if (pointer->type->kind != TYPE_POINTER || pointer->in_system_header ||
		    !variable_in_scope(pointer, pc) ||
		    !holds_place(step->map, pointer, pc, place_of_base(step)))
			continue;
		struct storage_name name = storage_name_of((struct named_part){ pointer, NULL });
		if (operand->address.index == GPR_NONE)
			name.member = member_at(step->map->image->program, type_target(pointer->type),
			                        operand->address.displacement, operand->size);
		name.is_pointer = !pointer->type->is_reference;
		return name;
	}
	return (struct storage_name){ 0 };
}

struct storage_name loop_step_name_operand(const struct loop_step *step)
{
	const struct mem_operand *operand = loop_step_operand(step);
	struct frame_offset at;
	if (!loop_map_frame_offset(step->map, &operand->address, loop_step_code(step)->insn.address, &at))
		return operand->address.base == GPR_NONE ? (struct storage_name){ 0 } : name_by_pointer(step);
	vec_each(framed, &step->map->variables) {
		const struct variable *variable = framed->variable;
		if (frame_parts_overlap(framed->at, variable->type->size, at, 1) &&
		    variable_in_scope(variable, loop_step_code(step)->insn.address))
			return storage_name_of((struct named_part){
				variable, member_at(step->map->image->program, variable->type,
			                            at.bytes - framed->at.bytes, operand->size) });
	}
	return (struct storage_name){ 0 };
}

struct storage_name loop_step_name_store(const struct loop_step *store)
{
	return store->touched && (store->touched->object || store->touched->name)
	               ? *store->touched
	               : loop_step_name_operand(store);
}

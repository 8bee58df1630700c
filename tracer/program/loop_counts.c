// Judges whether what was counted in the machine code is the source's iterations. That takes evidence, since
// an optimiser has many ways to put several iterations in one pass, or some outside the loop.
#include "core/text.h"
#include "tracer/program/loop_map.h"

static bool is_arithmetic(const struct effect *effect)
{
	return effect->computation >= COMPUTE_ADD && effect->computation <= COMPUTE_MAX;
}

static bool has_vectors(struct loop_map *map, const struct machine_loop *loop)
{
	machine_loop_each_step(step, map,
	                       loop) if (step->loop == loop &&
	                                 ((loop_step_code(step)->effect.is_packed &&
	                                   is_arithmetic(&loop_step_code(step)->effect)) ||
	                                  (step->stride &&
	                                   loop_step_operand(step)->size >= LEAST_VECTOR_BYTES))) return true;
	return false;
}

static unsigned count_twins(const struct loop_step *like, bool by_address)
{
	unsigned count = 0;
	machine_loop_each_step(step, like->map, like->loop) count +=
		step->position == like->position &&
		(by_address ? loop_steps_are_twins(step, like) && step->base == like->base
	                    : loop_step_code(step)->effect.mnemonic == loop_step_code(like)->effect.mnemonic);
	return count;
}

/** An access that moves on by one element for each copy, so that a pass cannot stand for more; or NULL. */
static const struct loop_step *unit_access(struct loop_map *map, const struct machine_loop *loop)
{
	const struct loop_step *found = NULL;
	machine_loop_each_step(step, map, loop)
	{
		uint64_t stride = llabs(step->stride);
		if (step->is_copied && stride && stride < loop_step_operand(step)->size && !step->is_widened)
			return NULL; // its lanes are another loop's
		if (step->is_copied && stride &&
		    stride == (uint64_t)loop->copies * ph_max(step->element_bytes, step->lane_bytes))
			found = step;
	}
	return found;
}

static bool has_lone_access(struct loop_map *map, const struct machine_loop *loop)
{
	machine_loop_each_step(step, map, loop) if (step->is_copied &&
	                                            step->lane_bytes < loop_step_operand(step)->size &&
	                                            !step->is_widened) return false;
	machine_loop_each_step(step, map, loop) if (step->is_copied && step->stride &&
	                                            count_twins(step, true) == 1 &&
	                                            loop_step_runs_in_each_pass(step)) return true;
	return false;
}

static bool is_one_iteration(struct loop_map *map, const struct machine_loop *loop)
{
	return unit_access(map, loop) ||
	       (!has_vectors(map, loop) &&
	        (loop->has_unit_step || !loop->is_counted || has_lone_access(map, loop)));
}

/** How often the rarest floating-point or vector operation of the body occurs; 0 if it has none. */
static unsigned least_repeats(struct loop_map *map, const struct machine_loop *loop)
{
	unsigned least = 0;
	machine_loop_each_step(step, map, loop)
	{
		const struct effect *effect = &loop_step_code(step)->effect;
		if (step->position && !step->in_control && step->source == loop->source && least != 1 &&
		    (effect->is_floating || effect->is_packed) && is_arithmetic(effect)) {
			unsigned count = count_twins(step, false);
			least = least ? ph_min(least, count) : count;
		}
	}
	return least;
}

/** Whether some block outside the loop does the work of just one iteration. */
static bool has_peeled_iteration(const struct source_loop *source)
{
	const struct loop_map *map = source->map;
	vec_each(block, &map->routine.blocks) {
		uint32_t bytes = 0;
		for (const struct loop_step *step = map->steps + block->first; step < map->steps + block->end;
		     step++)
			bytes += step->peeled_from == source ? step->peeled_bytes : 0;
		if (bytes && bytes == source->iteration_bytes)
			return true;
	}
	return false;
}

/** The neighbouring accesses of one iteration look like copies too. But copies leave a remainder to be done.
 */
static bool are_true_copies(struct loop_map *map, const struct machine_loop *loop)
{
	const struct source_loop *source = loop->source;
	enum direction direction =
		machine_loop_iteration_bytes(map, loop, DIRECTION_WRITE) ? DIRECTION_WRITE : DIRECTION_READ;
	uint32_t bytes = machine_loop_iteration_bytes(map, loop, direction);
	if (!has_vectors(map, loop) && least_repeats(map, loop) == loop->copies)
		return true;
	for (const struct machine_loop *other = map->machines;
	     other < map->machines + map->routine.loops.count; other++)
		if (other->source == source && other->copies == 1 && other->is_innermost &&
		    is_one_iteration(map, other))
			return bytes && bytes == machine_loop_iteration_bytes(map, other, direction);
	return (bytes == source->iteration_bytes && has_peeled_iteration(source)) ||
	       (loop->has_fixed_trips && unit_access(map, loop) &&
	        (direction == DIRECTION_WRITE || has_vectors(map, loop)));
}

/** As when the iterations of the loop around it have been unrolled and jammed. */
static bool repeats_arithmetic(struct loop_map *map, const struct machine_loop *loop)
{
	unsigned most = 1;
	machine_loop_each_step(step, map, loop) if (step->is_copied && step->copy != UNKNOWN_COPY) most =
		ph_max(most, count_twins(step, true));
	return least_repeats(map, loop) > most;
}

/** As when its lanes are neighbouring iterations of the loop around it. */
static bool has_vector_down_a_column(struct loop_map *map, const struct machine_loop *loop)
{
	machine_loop_each_step(step, map, loop) if (step->is_copied &&
	                                            loop_step_operand(step)->size >= LEAST_VECTOR_BYTES &&
	                                            (uint64_t)llabs(step->stride) >
	                                                    loop_step_operand(step)->size) return true;
	return false;
}

static bool spreads_over_inner_loop(struct loop_map *map, const struct machine_loop *loop)
{
	for (const struct machine_loop *inner = map->machines;
	     inner < map->machines + map->routine.loops.count; inner++)
		if (inner->parent == loop && inner->source && inner->is_innermost &&
		    !machine_loop_copies_by_calls(map, inner) &&
		    ((inner->copies == 1 && has_vectors(map, inner) && !is_one_iteration(map, inner)) ||
		     (inner->copies == 1 && !loop->has_unit_step && has_vector_down_a_column(map, inner)) ||
		     ((!loop->has_unit_step || inner->copies > 1) && repeats_arithmetic(map, inner))))
			return true;
	return false;
}

/** A loop may have been taken for the one around it, or for one inside it that has no code of its own. */
static bool has_other_loops_work(struct loop_map *map, const struct machine_loop *loop)
{
	machine_loop_each_step(step, map, loop)
	{
		if (step->loop != loop || !step->position || step->source == loop->source ||
		    !step->is_shadowed || step->is_in_frame)
			continue;
		if (source_loop_encloses(loop->source, step->source)
		            ? loop->copies > 1
		            : loop_step_operand(step)->direction & DIRECTION_WRITE && loop->source->text)
			return true;
	}
	return false;
}

/** So that its last pass may be a part of one. */
static bool has_exit_among_copies(struct loop_map *map, const struct machine_loop *loop)
{
	machine_loop_each_step(step, map,
	                       loop) if (loop->copies > 1 && step->may_exit && step->leads_on) return true;
	return false;
}

static bool has_sure_copies(struct loop_map *map, const struct machine_loop *loop)
{
	if (map->is_unoptimised || machine_loop_copies_by_calls(map, loop) == loop->copies)
		return true;
	if (!loop->is_innermost)
		return !spreads_over_inner_loop(map, loop);
	return loop->copies == 1 ? is_one_iteration(map, loop) : are_true_copies(map, loop);
}

static uint64_t work_key(const struct loop_step *step)
{
	const struct step *code = loop_step_code(step);
	if (step->is_shadowed && loop_step_operand(step)->direction & DIRECTION_WRITE)
		return step->lines;
	if (step->is_shadowed && loop_step_operand(step)->address.rip_relative)
		return 0; // mostly a constant
	bool is_work = step->is_shadowed || insn_is_call(&code->insn) ||
	               (code->effect.is_floating && code->effect.computation >= COMPUTE_ADD);
	return is_work && !step->in_control
	               ? step->position + 2 * (step->is_shadowed ? 0 : code->effect.mnemonic)
	               : 0;
}

static bool is_in_counted_block(const struct loop_step *peeled_from)
{
	const struct basic_block *block =
		&peeled_from->map->routine.blocks.items[loop_step_code(peeled_from)->block];
	for (const struct loop_step *step = peeled_from->map->steps + block->first;
	     step < peeled_from->map->steps + block->end; step++)
		if (step->peeled_from == peeled_from->source && step->peeled_bytes)
			return true;
	return false;
}

/** `work` has the keys of what the loops do within themselves. */
static bool is_uncounted_iteration(const struct loop_step *peeled_from, const struct u64_map *work)
{
	const struct source_loop *source = peeled_from->peeled_from;
	if (peeled_from->callee && starts_with(peeled_from->callee, "mem"))
		return true;
	if (source == peeled_from->source && source->iteration_bytes &&
	    source->counted_direction == DIRECTION_WRITE)
		return false;
	return work_key(peeled_from) && u64_map_get(work, work_key(peeled_from)) &&
	       !is_in_counted_block(peeled_from);
}

static void doubt_peeled_loops(struct loop_map *map)
{
	struct u64_map work = { 0 };
	struct loop_step *end = map->steps + map->routine.steps.count;
	for (struct loop_step *step = map->steps; step < end; step++)
		if (step->loop && !step->peeled_from && !step->head_of && step->position)
			u64_map_put(&work, work_key(step), step);
	for (const struct loop_step *step = map->steps; step < end; step++)
		if (step->has_run && step->peeled_from && !step->head_of &&
		    is_uncounted_iteration(step, &work))
			for (struct source_loop *source = step->source; source != step->peeled_from->parent;
			     source = source->parent)
				source->record.has_unsure_count = true;
	u64_map_free(&work, NULL);
}

void loop_map_judge_counts(struct loop_map *map)
{
	for (struct machine_loop *loop = map->machines; loop < map->machines + map->routine.loops.count;
	     loop++) {
		struct source_loop *source = loop->source;
		if (!loop->has_run)
			continue;
		loop->has_unsure_copies =
			(loop->parent && loop->parent->has_unsure_copies) || !has_sure_copies(map, loop);
		source->has_unsure_distances |= loop->has_unsure_copies;
		source->record.has_unsure_count |= loop->has_unsure_copies || source->peeled_bytes ||
		                                   loop->escapes || has_exit_among_copies(map, loop) ||
		                                   (!map->is_unoptimised && has_other_loops_work(map, loop));
		// Its entries run into each other where the loop around it is not followed.
		source->record.has_unsure_count |=
			source->parent && source->parent->record.doubts & DOUBT_REORDERED;
		if (loop->escapes)
			loop->escapes->record.has_unsure_count = true;
	}
	if (!map->routine.loops.count || map->is_unoptimised)
		return;
	doubt_peeled_loops(map);
	loop_map_doubt_empty_iterations(map);
}

#include "tracer/playback/inspection.h"

#include "tracer/playback/chunk_state.h"
#include "tracer/playback/digest.h"
#include "tracer/playback/functions.h"

/** Code between calls that hands on no more than this is taken to pass arguments, not data. */
enum { MOST_GIVEN_BYTES = 512 };

struct consumer {
	uint32_t step, input;
};

struct inspected_step {
	VEC(struct consumer) consumers;
	uint64_t *input_digests; // as their producers left them
};

static void add_step(struct inspection *inspection, struct recorded_fragment *fragment)
{
	struct play_step step = { .stop = fragment->stop,
		                  .function = fragment->function,
		                  .stack = fragment->stack,
		                  .return_address = fragment->return_address };
	extents_add_all(&step.writes, &fragment->writes);
	extents_add_all(&step.slots_read.where, &fragment->slots_read);
	extents_add_all(&step.slots_written.where, &fragment->slots_written);
	step.allocations = fragment->allocations;
	fragment->allocations = (byte_buffer){ 0 };
	vec_each(input, &fragment->inputs) {
		vec_push(&inspection->steps.items[input->producer].consumers,
		         (struct consumer){ fragment->id, step.inputs.count });
		extents_add_all(
			&vec_push(&step.inputs, (struct play_input){ .producer = input->producer })->bytes,
			&input->bytes);
	}
	vec_push(&inspection->playback->steps, step);
	vec_push(&inspection->steps,
	         (struct inspected_step){ .input_digests =
	                                          ph_calloc(step.inputs.count + 1, sizeof(uint64_t)) });
}

void inspection_begin(struct inspection *inspection, struct recorder *recorder)
{
	*inspection = (struct inspection){ .playback = &recorder->playback, .recorder = recorder };
	if (recorder->playback.obstacle)
		return;
	vec_each(fragment, &recorder->closed)
		add_step(inspection, *fragment);
	playback_find_outputs(inspection->playback);
}

void inspection_free(struct inspection *inspection)
{
	vec_each(step, &inspection->steps) {
		vec_free(&step->consumers);
		free(step->input_digests);
	}
	vec_free(&inspection->steps);
	vec_free(&inspection->passed);
	vec_free(&inspection->bytes);
	vec_free(&inspection->part);
	u64_map_free(&inspection->origins, NULL);
}

/** Small and round numbers turn up by chance. */
static bool is_notable(uint64_t value)
{
	return value + UINT16_MAX > 2 * (uint64_t)UINT16_MAX && (uint32_t)value &&
	       (value >> 32 || (uint16_t)value);
}

static void note_origin(struct inspection *inspection, uint64_t value, uint32_t call)
{
	if (is_notable(value) && !u64_map_get(&inspection->origins, value))
		u64_map_put(&inspection->origins, value, (void *)((uintptr_t)call + 1));
}

static void trace_argument(struct inspection *inspection, uint64_t value)
{
	uintptr_t origin = (uintptr_t)u64_map_get(&inspection->origins, value);
	if (origin > 1)
		vec_push(&inspection->passed, (struct passed_value){ origin - 1, inspection->step });
	note_origin(inspection, value, 0);
}

/** They come from call `producer`; or, if that is 0, they are the running call's arguments. */
static void follow_values(struct inspection *inspection, const byte_buffer *bytes, uint32_t producer)
{
	for (size_t at = 0; bytes->count <= MOST_GIVEN_BYTES && at < bytes->count; at += sizeof(uint64_t)) {
		uint64_t value = 0;
		memcpy(&value, bytes->items + at, ph_min(sizeof(value), bytes->count - at));
		if (producer)
			note_origin(inspection, value, producer);
		else
			trace_argument(inspection, value);
	}
}

static void report_unseen_write(struct inspection *inspection)
{
	playback_obstruct(inspection->playback,
	                  "something that the recording cannot see changes what fragment %u reads",
	                  inspection->step);
}

static void report_other_calls(struct inspection *inspection)
{
	playback_obstruct(
		inspection->playback,
		"two runs did not make the same calls, from call %u on; they may depend on the time or on "
		"random numbers",
		inspection->step / 2 + 1);
}

static void end_step(struct inspection *inspection, struct replica *replica)
{
	struct play_step *steps = inspection->playback->steps.items, *step = &steps[inspection->step];
	byte_buffer *bytes = &inspection->bytes;
	if (!replica_read(replica, &step->outputs, bytes))
		report_other_calls(inspection);
	step->digest = digest_of(bytes->items, bytes->count);
	if (!step_is_call(inspection->step) && bytes->count <= MOST_GIVEN_BYTES &&
	    !inspection->recorder->closed.items[inspection->step]->is_awaited)
		vec_each(byte, bytes)
			vec_push(&step->given, *byte);
	vec_each(consumer, &inspection->steps.items[inspection->step].consumers) {
		const extents *part = &steps[consumer->step].inputs.items[consumer->input].bytes;
		size_t size = extents_size(part);
		extents_pick(&step->outputs, bytes->items, part, vec_reserve(&inspection->part, size));
		inspection->steps.items[consumer->step].input_digests[consumer->input] =
			digest_of(inspection->part.items, size);
	}
}

static void begin_step(struct inspection *inspection, struct replica *replica)
{
	const struct play_step *steps = inspection->playback->steps.items;
	const uint64_t *digest = inspection->steps.items[++inspection->step].input_digests;
	byte_buffer *bytes = &inspection->bytes;
	vec_each(input, &steps[inspection->step].inputs) {
		if (!replica_read(replica, &input->bytes, bytes) ||
		    digest_of(bytes->items, bytes->count) != *digest++)
			report_unseen_write(inspection);
		else if (!step_is_call(inspection->step))
			follow_values(inspection, bytes, input->producer);
		else if (steps[input->producer].given.count)
			follow_values(inspection, bytes, 0);
	}
}

static bool is_recorded_call(const struct inspection *inspection, struct call_state *state, uint32_t function,
                             ph_addr return_address)
{
	uint64_t arguments[INTEGER_ARGUMENTS];
	for (size_t at = 0; at < INTEGER_ARGUMENTS; at++)
		arguments[at] = *regs_gpr(&state->general, argument_gprs[at]);
	if (inspection->step + 2 >= inspection->recorder->closed.count)
		return false;
	const struct recorded_fragment *call = inspection->recorder->closed.items[inspection->step + 1];
	const struct play_function *about = &inspection->playback->functions.items[function];
	return call->function == function && about->entry == state->general.rip &&
	       call->stack == state->general.rsp && call->return_address == return_address &&
	       call->argument_key == function_argument_key(about, arguments);
}

void inspect_entry(struct inspection *inspection, struct replica *replica, uint32_t function,
                   ph_addr return_address)
{
	struct playback *playback = inspection->playback;
	if (playback->obstacle)
		return;
	struct call_state state = call_state_get(replica);
	if (!is_recorded_call(inspection, &state, function, return_address)) {
		report_other_calls(inspection);
		return;
	}
	end_step(inspection, replica);
	begin_step(inspection, replica);
	struct play_step *step = &playback->steps.items[inspection->step];
	if (!playback->functions.items[function].is_loop) {
		call_pack_arguments(&state, &playback->functions.items[function], &step->arguments);
		follow_values(inspection, &step->arguments, 0);
	} else if (!chunk_note_entry(step, replica, &state)) {
		report_other_calls(inspection);
	}
	if (inspection->step > inspection->recorder->first_wary)
		step->input_digest = call_input_digest(replica, step, &inspection->bytes);
	step->modes = call_modes(&state);
	inspection->entry = state;
	playback->thread_pointer = state.general.fs_base;
}

void inspect_return(struct inspection *inspection, struct replica *replica)
{
	struct playback *playback = inspection->playback;
	if (playback->obstacle)
		return;
	struct call_state state = call_state_get(replica);
	struct play_step *step = &playback->steps.items[inspection->step];
	const struct play_function *function = &playback->functions.items[step->function];
	if (!function->is_loop)
		call_note_return(step, function, &inspection->entry, &state);
	else if (!chunk_note_exit(step, replica, &state))
		report_other_calls(inspection);
	note_origin(inspection, step->result, inspection->step);
	if (call_modes(&state) != step->modes)
		playback_obstruct(playback, "a call of %s changes the floating-point modes", function->name);
	end_step(inspection, replica);
	begin_step(inspection, replica);
}

void inspection_finish(struct inspection *inspection)
{
	if (inspection->step + 1 != inspection->playback->steps.count)
		report_other_calls(inspection);
}

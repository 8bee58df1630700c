#include <inttypes.h>

#include "events/playback.h"

#define ADDRESS_LIMIT (UINT64_C(1) << 47)

static void append_extents(byte_buffer *out, const extents *set)
{
	uint64_t last_end = 0;
	append_number(out, set->count);
	vec_each(range, set) {
		append_number(out, range->begin - last_end);
		append_number(out, range->end - range->begin);
		last_end = range->end;
	}
}

static void append_bytes(byte_buffer *out, const byte_buffer *bytes)
{
	append_number(out, bytes->count);
	vec_each(byte, bytes)
		vec_push(out, *byte);
}

static void append_numbers(byte_buffer *out, const uint64_t *numbers, size_t count)
{
	for (size_t at = 0; at < count; at++)
		append_number(out, numbers[at]);
}

#define APPEND_ALL(out, ...)                                                                                 \
	append_numbers(out, (uint64_t[]){ __VA_ARGS__ }, ARRAY_LENGTH(((uint64_t[]){ __VA_ARGS__ })))

void allocation_append(byte_buffer *out, const struct allocation *allocation)
{
	APPEND_ALL(out, allocation->allocator, allocation->args[0], allocation->args[1], allocation->args[2],
	           allocation->block, allocation->copied);
}

static void append_slots(byte_buffer *out, const struct play_slots *slots)
{
	append_extents(out, &slots->where);
	append_bytes(out, &slots->bytes);
}

static void append_function(byte_buffer *out, const struct play_function *function)
{
	const struct play_loop *loop = &function->loop;
	append_string(out, function->name);
	APPEND_ALL(out, function->entry, function->gprs, function->vectors, function->vector_bytes,
	           function->result, function->result_bytes, function->is_loop);
	if (!function->is_loop)
		return;
	APPEND_ALL(out, loop->reads, loop->writes, loop->reductions, loop->counter.address,
	           loop->counter.trap);
	append_bytes(out, &loop->counter.code);
}

static void append_step(byte_buffer *out, const struct play_step *step, bool is_call)
{
	append_number(out, step->inputs.count);
	vec_each(input, &step->inputs) {
		append_number(out, input->producer);
		append_extents(out, &input->bytes);
	}
	append_number(out, step->digest);
	append_bytes(out, is_call ? &step->arguments : &step->given);
	APPEND_ALL(out, step->stop.address, step->stop.arrivals);
	if (!is_call)
		return;
	APPEND_ALL(out, step->function, step->stack, step->return_address, step->result, step->modes,
	           step->flags_set, step->input_digest, step->changed_words);
	append_bytes(out, &step->leftovers);
	append_extents(out, &step->writes);
	append_bytes(out, &step->allocations);
	append_slots(out, &step->slots_read);
	append_slots(out, &step->slots_written);
}

static void append_surroundings(byte_buffer *out, const struct playback *playback)
{
	const struct play_stdin *input = &playback->input;
	APPEND_ALL(out, playback->program_digest, playback->layout_digest, playback->stack_limit,
	           playback->lowest_frame, playback->thread_pointer, input->is_read, input->is_file,
	           input->is_whole, input->size, input->digest, playback->arguments.count);
	vec_each(argument, &playback->arguments)
		append_string(out, *argument);
	append_number(out, playback->variables.count);
	vec_each(variable, &playback->variables) {
		append_string(out, variable->name);
		append_number(out, variable->digest);
	}
	append_number(out, playback->files.count);
	vec_each(file, &playback->files) {
		append_string(out, file->path);
		APPEND_ALL(out, file->digest, file->step);
	}
}

void playback_encode(const struct playback *playback, byte_buffer *out)
{
	append_number(out, PLAYBACK_VERSION);
	append_string(out, playback->obstacle);
	if (playback->obstacle)
		return;
	append_surroundings(out, playback);
	append_number(out, playback->functions.count);
	vec_each(function, &playback->functions)
		append_function(out, function);
	append_number(out, playback->allocators.count);
	vec_each(allocator, &playback->allocators)
		APPEND_ALL(out, allocator->entry, allocator->kind);
	append_number(out, playback->steps.count);
	for (size_t id = 0; id < playback->steps.count; id++)
		append_step(out, &playback->steps.items[id], step_is_call(id));
}

/** Each item takes a byte at least. */
static size_t get_count(struct byte_reader *in)
{
	uint64_t count = get_number(in);
	return count <= (uint64_t)(in->end - in->at) ? count : reader_fail(in);
}

static uint64_t get_below(struct byte_reader *in, uint64_t limit)
{
	return limit ? get_up_to(in, limit - 1) : reader_fail(in);
}

static char *get_text(struct byte_reader *in)
{
	const char *text = get_string(in);
	if (!text)
		reader_fail(in);
	return ph_strdup(text ?: "");
}

static void get_extents(struct byte_reader *in, extents *set)
{
	uint64_t end = 0;
	for (size_t count = get_count(in); count && !in->bad; count--) {
		uint64_t begin = end + get_up_to(in, ADDRESS_LIMIT - end);
		end = begin + get_up_to(in, ADDRESS_LIMIT - begin);
		extents_add(set, begin, end);
	}
}

static void get_bytes(struct byte_reader *in, byte_buffer *bytes)
{
	for (size_t count = get_count(in); count; count--)
		vec_push(bytes, *in->at++);
}

struct allocation allocation_get(struct byte_reader *in)
{
	struct allocation allocation = { .allocator = get_number(in) };
	for (size_t at = 0; at < ARRAY_LENGTH(allocation.args); at++)
		allocation.args[at] = get_number(in);
	allocation.block = get_below(in, ADDRESS_LIMIT);
	allocation.copied = get_below(in, ADDRESS_LIMIT);
	return allocation;
}

static void get_allocations(struct byte_reader *in, const struct playback *playback, byte_buffer *bytes)
{
	get_bytes(in, bytes);
	if (!bytes->count)
		return;
	struct byte_reader list = { .at = bytes->items, .end = bytes->items + bytes->count };
	while (list.at < list.end)
		if (allocation_get(&list).allocator >= playback->allocators.count || list.bad)
			reader_fail(in);
}

static void get_slots(struct byte_reader *in, struct play_slots *slots)
{
	get_extents(in, &slots->where);
	get_bytes(in, &slots->bytes);
	if (slots->bytes.count != extents_size(&slots->where))
		reader_fail(in);
}

static bool fits_function(const struct play_step *step, const struct play_function *function)
{
	size_t leftovers = function->is_loop ? CHUNK_REGISTER_BYTES
	                                     : __builtin_popcount(step->changed_words) * sizeof(uint64_t);
	return step->arguments.count == function_argument_bytes(function) &&
	       step->leftovers.count == leftovers && function->is_loop == (step->stop.arrivals != 0);
}

static void get_call(struct byte_reader *in, uint64_t version, const struct playback *playback,
                     struct play_step *step)
{
	step->function = get_below(in, playback->functions.count);
	step->stack = get_below(in, ADDRESS_LIMIT);
	step->return_address = get_below(in, ADDRESS_LIMIT);
	step->result = get_number(in);
	step->modes = get_number(in);
	step->flags_set = get_number(in);
	step->input_digest = get_number(in);
	step->changed_words = get_below(in, 1 << SCRATCH_WORDS);
	get_bytes(in, &step->leftovers);
	get_extents(in, &step->writes);
	if (version > 1) {
		get_allocations(in, playback, &step->allocations);
		get_slots(in, &step->slots_read);
		get_slots(in, &step->slots_written);
	}
	if (!in->bad && !fits_function(step, &playback->functions.items[step->function]))
		reader_fail(in);
}

static void get_step(struct byte_reader *in, uint64_t version, struct playback *playback)
{
	size_t id = playback->steps.count;
	struct play_step *step = vec_push(&playback->steps, (struct play_step){ 0 });
	for (size_t count = get_count(in); count && !in->bad; count--) {
		struct play_input input = { .producer = get_below(in, id) };
		get_extents(in, &vec_push(&step->inputs, input)->bytes);
	}
	step->digest = get_number(in);
	get_bytes(in, step_is_call(id) ? &step->arguments : &step->given);
	if (version > 1) {
		step->stop.address = get_below(in, ADDRESS_LIMIT);
		step->stop.arrivals = get_number(in);
	}
	if (step_is_call(id))
		get_call(in, version, playback, step);
}

static void get_loop(struct byte_reader *in, struct play_loop *loop)
{
	loop->reads = get_number(in);
	loop->writes = get_number(in);
	loop->reductions = get_number(in);
	loop->counter.address = get_below(in, ADDRESS_LIMIT);
	loop->counter.trap = get_below(in, ADDRESS_LIMIT);
	get_bytes(in, &loop->counter.code);
	if (loop->counter.code.count > COUNTER_PAGE_BYTES)
		reader_fail(in);
}

static void get_allocators(struct byte_reader *in, struct playback *playback)
{
	for (size_t count = get_count(in); count && !in->bad; count--) {
		uint64_t entry = get_below(in, ADDRESS_LIMIT);
		vec_push(&playback->allocators,
		         (struct play_allocator){ entry, get_up_to(in, ALLOCATOR_RELEASES) });
	}
}

static void get_function(struct byte_reader *in, uint64_t version, struct play_function *function)
{
	function->name = get_text(in);
	function->entry = get_below(in, ADDRESS_LIMIT);
	function->gprs = get_up_to(in, UINT16_MAX);
	function->vectors = get_up_to(in, UINT8_MAX);
	function->vector_bytes = get_up_to(in, VECTOR_BYTES);
	function->result = get_up_to(in, RESULT_OTHER);
	function->result_bytes = get_up_to(in, sizeof(uint64_t));
	if ((function->is_loop = version > 1 && get_up_to(in, 1)))
		get_loop(in, &function->loop);
}

static void get_surroundings(struct byte_reader *in, struct playback *playback)
{
	playback->program_digest = get_number(in);
	playback->layout_digest = get_number(in);
	playback->stack_limit = get_number(in);
	playback->lowest_frame = get_below(in, ADDRESS_LIMIT);
	playback->thread_pointer = get_below(in, ADDRESS_LIMIT);
	playback->input.is_read = get_up_to(in, 1);
	playback->input.is_file = get_up_to(in, 1);
	playback->input.is_whole = get_up_to(in, 1);
	playback->input.size = get_up_to(in, INT64_MAX);
	playback->input.digest = get_number(in);
	for (size_t count = get_count(in); count && !in->bad; count--)
		vec_push(&playback->arguments, get_text(in));
	for (size_t count = get_count(in); count && !in->bad; count--) {
		char *name = get_text(in);
		vec_push(&playback->variables, (struct play_variable){ name, get_number(in) });
	}
	for (size_t count = get_count(in); count && !in->bad; count--) {
		struct play_file *file =
			vec_push(&playback->files, (struct play_file){ .path = get_text(in) });
		file->digest = get_number(in);
		file->step = get_u32(in);
	}
}

static bool is_consistent(struct playback *playback)
{
	if (!playback->arguments.count || !step_is_call(playback->steps.count))
		return false;
	playback_find_outputs(playback);
	vec_each(step, &playback->steps)
		if (step->given.count && step->given.count != extents_size(&step->outputs))
			return false;
	return true;
}

struct ph_error *playback_decode(const uint8_t *bytes, size_t size, struct playback *ret)
{
	struct byte_reader in = { .at = bytes, .end = bytes + size };
	*ret = (struct playback){ 0 };
	uint64_t version = get_number(&in);
	if (version > PLAYBACK_VERSION)
		return ph_error_hint(ph_error_new("the recording is of version %" PRIu64
		                                  ", and this phtrace plays up to %d",
		                                  version, PLAYBACK_VERSION),
		                     "play it with a newer phtrace");
	if ((ret->obstacle = ph_strdup(get_string(&in))))
		return NULL;
	get_surroundings(&in, ret);
	for (size_t count = get_count(&in); count && !in.bad; count--)
		get_function(&in, version, vec_push(&ret->functions, (struct play_function){ 0 }));
	if (version > 1)
		get_allocators(&in, ret);
	for (size_t count = get_count(&in); count && !in.bad; count--)
		get_step(&in, version, ret);
	return in.bad || !is_consistent(ret) ? ph_error_new("the recording is malformed") : NULL;
}

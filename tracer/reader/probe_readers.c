// What each kind of probe means for the objects.
#include "tracer/containers/lists.h"
#include "tracer/heap/heap.h"
#include "tracer/objects/stack.h"
#include "tracer/reader/records.h"

static void read_access(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	probe_access(thread, &thread->process->trace->emitter, probe, *words + probe->addend);
}

static void read_thread_access(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	probe_access(thread, &thread->process->trace->emitter, probe,
	             *words + probe->addend + thread->fs_base);
}

static void read_call(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	if (!stack_try_calling(thread, probe, *words))
		stack_call(thread, probe, *words);
}

static void read_tail_call(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	stack_call(thread, probe, *words);
}

static void read_return(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	(void)probe;
	if (!stack_try_returning(thread, *words))
		stack_returned(thread, *words);
}

static void read_frame_entry(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	stack_frame_entered(thread, probe->plan, *words + sizeof(uint64_t));
}

static void read_frame_exit(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	(void)probe;
	stack_frame_left(thread, *words + sizeof(uint64_t));
}

static void read_stack_jump(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	(void)probe;
	stack_unwound(thread, *words);
}

static void place_variable(struct traced_thread *thread, const struct probe *probe, const uint64_t *words)
{
	const struct variable_probe *variable = probe->variable;
	struct recent_placing *recent = &thread->recent_placings[u64_mix((uintptr_t)probe) % RECENT_PLACINGS];
	size_t count = __builtin_popcount(variable->gprs) + variable->load_count;
	bool is_same = recent->probe == probe && count <= PLACING_WORDS && recent->placing.size_is_known;
	for (size_t at = 0; is_same && at < count; at++)
		is_same = recent->words[at] == words[at];
	if (!is_same) {
		struct probe_values values;
		variable_probe_values(variable, probe->addend, words, &values);
		recent->probe = probe;
		recent->placing =
			stack_locate_variable(thread, variable->plan, variable->variable, &values.frame);
		memcpy(recent->words, words, ph_min(count, PLACING_WORDS) * sizeof(*words));
	}
	stack_place_variable(thread, variable->variable, &recent->placing);
}

static void read_variable(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	if (!probe->variable->pointer) {
		place_variable(thread, probe, words);
		return;
	}
	struct probe_values values;
	uint64_t pointer;
	variable_probe_values(probe->variable, probe->addend, words, &values);
	if (selected_pointer_value(probe->variable->pointer, &values.frame, &pointer))
		selected_pointer_bind(thread->process, probe->variable->pointer, pointer);
}

static void read_wrapper(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	heap_wrapper_entered(thread, *words, probe->addend);
}

static void read_release(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	heap_release(thread, *words, probe->addend);
}

static void read_carving(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	// An int leaves the rest of its register undefined.
	arena_call_begun(thread, probe->point,
	                 (uint64_t)(uint32_t)words[0] * (probe->size > 1 ? (uint32_t)words[1] : 1));
}

static void read_carved(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	arena_call_returned(thread, probe->point, *words);
}

static void read_splice(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	(void)probe;
	thread->splice = (struct splice){ words[0], words[1], words[2] };
}

static void read_store(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	for (size_t at = 0; at * sizeof(*words) < probe->size; at++)
		lists_value_stored(thread, probe, words[0] + at * sizeof(*words), words[1 + at]);
}

probe_reader *const probe_readers[PROBE_OTHER_ACCESS] = {
	[PROBE_ACCESS] = read_access,
	[PROBE_THREAD_ACCESS] = read_thread_access,
	[PROBE_CALL] = read_call,
	[PROBE_TAIL_CALL] = read_tail_call,
	[PROBE_RETURNED] = read_return,
	[PROBE_FRAME_ENTER] = read_frame_entry,
	[PROBE_FRAME_EXIT] = read_frame_exit,
	[PROBE_STACK_JUMP] = read_stack_jump,
	[PROBE_VARIABLE] = read_variable,
	[PROBE_WRAPPER] = read_wrapper,
	[PROBE_RELEASE] = read_release,
	[PROBE_CARVING] = read_carving,
	[PROBE_CARVED] = read_carved,
	[PROBE_SPLICE] = read_splice,
	[PROBE_STORE] = read_store,
	[PROBE_SHAPED] = probe_access_shaped,
	[PROBE_REPEAT] = probe_access_repeated,
};

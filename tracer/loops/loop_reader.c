#include "tracer/loops/loop_reader.h"

#include <sys/syscall.h>

#include "dwarf/elf/names.h"
#include "tracer/loops/handlers.h"
#include "tracer/loops/sampler.h"

enum { LIBRARY_CALL_COST = 60, ALLOCATOR_COST = 160, BYTES_FOR_COST_UNIT = 4, SYSTEM_CALL_COST = 4000 };

#define LARGEST_RANGE (UINT64_C(1) << 40)

/** The user's call that the thread is in, or NULL. */
static struct loop_step *calling_step(const struct traced_thread *thread)
{
	const struct code_point *caller = thread->caller;
	struct recent_call *recent = &thread->tracker->recent_calls[caller ? caller->id % RECENT_CALLS : 0];
	if (caller == recent->caller)
		return recent->step;
	struct loop_map *map =
		caller ? u64_map_get(&caller->image->loop_maps, (uintptr_t)caller->function) : NULL;
	*recent = (struct recent_call){ caller, NULL };
	for (uint64_t back = 0; map && !recent->step && back < INSN_MAX_LENGTH; back++)
		recent->step = loop_map_step_at(map, caller->pc - back);
	return recent->step;
}

static const struct machine_loop *early_in(const struct loop_step *step)
{
	const struct machine_loop *loop = step ? step->head_of : NULL;
	if (loop && loop->ticks_at_head)
		return step->peeled_from ? loop : NULL;
	return loop && (step->is_early || loop->is_rotated) ? loop : NULL;
}

static struct loop_site site_of_call(const struct traced_thread *thread, const char *via)
{
	const struct loop_step *call = calling_step(thread);
	return (struct loop_site){ .place = thread->caller ? thread->caller->place
		                                           : (struct source_place){ 0 },
		                   .callee = call && call->callee ? call->callee : via,
		                   .early_in = early_in(call) };
}

/** The first one sets the locales up. */
static bool makes_stream(const char *symbol)
{
	return symbol && (starts_with(symbol, "_ZNSt8ios_baseC") ||
	                  (strstr(symbol, "stringstream") && strstr(symbol, "EEC1E")));
}

static struct recent_site *recent_site(const struct traced_thread *thread, const void *maker)
{
	return &thread->tracker
	                ->recent_sites[u64_mix((uintptr_t)maker * 31 + (uintptr_t)thread->caller) >> 32 &
	                               (RECENT_SITES - 1)];
}

static void choose_site(struct traced_thread *thread, struct probe *probe)
{
	struct survey *survey = thread->tracker->survey;
	const struct code_point *point = code_point_resolve(probe->point);
	const struct loop_step *step = probe->step;
	struct loop_site site = point->is_users ? (struct loop_site){ .place = point->place }
	                                        : site_of_call(thread, point->via);
	uint8_t traits = 0;
	site.keeps_locale =
		point->via && (starts_with(point->via, "std::locale::") ||
	                       starts_with(point->via, "std::ctype<") || makes_stream(site.callee));
	site.keeps_string = point->via &&
	                    (strstr(point->via, "basic_string<") || starts_with(point->via, "std::string::"));
	if (step) {
		site.store = probe->direction & DIRECTION_WRITE ? step : NULL;
		site.callee = NULL;
		site.map = step->map;
		site.may_read_errno = probe->may_be_errno && point->is_users && !point->via;
		site.early_in = early_in(step);
		site.inline_depth = step->inline_depth;
		site.folds_in = step->map->roles.are_local[loop_step_index(step)] ? step->loop : NULL;
		site.counts = step->map->roles.counts[loop_step_index(step)] ? step->loop : NULL;
		traits = step->map->roles.reductions[loop_step_index(step)] |
		         (step->copy == UNKNOWN_COPY ? 0 : SITE_HAS_COPY);
	}
	thread_state_refresh(thread->tracker);
	probe->loop_site = survey_site(survey, &site, traits);
	probe->loop_context = point->is_users ? NULL : thread->caller;
	if (!point->is_users)
		*recent_site(thread, probe) = (struct recent_site){ probe, thread->caller, probe->loop_site };
	probe->is_users = point->is_users;
	probe->has_loop_site = true;
	probe->is_simple = (step ? !step->peeled_from && !step->is_widened && step->copy == UNKNOWN_COPY
	                         : !point->is_users) &&
	                   probe->kind != PROBE_REPEAT;
}

static void learn_from_first_access(struct tracker *tracker, struct loop_step *step, ph_addr address,
                                    uint32_t size)
{
	struct holder holder =
		holder_in_detail(tracker, tracker_top(tracker), (struct span){ address, size }, UNKNOWN_SITE);
	const struct event_object *array =
		holder.is.object && !holder.is.is_pointer ? &holder.is.object->about : NULL;
	// The elements of a block with no type are only a guess, from its first access.
	uint64_t element = array && (!step->lane_bytes || (array->type && !strstr(array->type, "void")))
	                           ? array->element_size
	                           : 0;
	step->touched = ph_memdup(&holder.is, sizeof(holder.is));
	if (tracker_top(tracker)->ticks)
		return;
	loop_step_learn_element(step, element);
	for (struct level *level = tracker->levels; level <= tracker->top; level++)
		level->copies = level->machine ? level->machine->copies : 1;
}

static inline bool has_current_site(const struct traced_thread *thread, const struct probe *probe)
{
	return probe->is_users || probe->loop_context == thread->caller;
}

uint16_t loops_site_of(struct traced_thread *thread, struct probe *probe)
{
	if (probe->has_loop_site && has_current_site(thread, probe))
		return probe->loop_site;
	const struct recent_site *recent = recent_site(thread, probe);
	if (recent->maker == probe && recent->caller == thread->caller) {
		probe->loop_site = recent->site;
		probe->loop_context = thread->caller;
	} else {
		choose_site(thread, probe);
	}
	return probe->loop_site;
}

static inline void prepare(struct traced_thread *thread, struct probe *probe, ph_addr address)
{
	if (ph_unlikely(probe->step && !probe->step->touched))
		learn_from_first_access(thread->tracker, probe->step, address, probe->size);
	if (ph_unlikely(!probe->has_loop_site || !has_current_site(thread, probe)))
		loops_site_of(thread, probe);
}

void loops_prepare_probe(struct traced_thread *thread, struct probe *probe, ph_addr address)
{
	prepare(thread, probe, address);
}

static void touch_lanes(struct tracker *tracker, const struct probe *probe, struct span span,
                        uint64_t first_lane)
{
	const struct loop_step *step = probe->step;
	const struct level *top = tracker_top(tracker);
	if (step && step->is_widened)
		span.size = step->lane_bytes;
	if (!step || step->copy == UNKNOWN_COPY || top->machine != step->loop) {
		tracker_touch(tracker,
		              &(struct timed_access){ span.address, span.size,
		                                      .word = touch_at(tracker->clock, probe->loop_site) },
		              probe->direction);
		return;
	}
	uint64_t time = top->iteration_begin + step->copy + first_lane * step->lane_step;
	uint64_t width = probe->kind == PROBE_SHAPED ? probe->size : step->lane_bytes;
	for (uint64_t at = 0; at < span.size; at += width, time += step->lane_step)
		tracker_touch(tracker,
		              &(struct timed_access){ span.address + at, width,
		                                      .word = touch_at(time, probe->loop_site) },
		              probe->direction);
}

static bool is_paused(const struct tracker *tracker, const struct source_loop *source)
{
	return tracker->has_paused_level && tracker->levels[tracker->depth].source == source;
}

static void touch_outside_loops(struct traced_thread *thread, struct probe *probe, struct span span)
{
	struct tracker *tracker = thread->tracker;
	struct loop_step *step = probe->step;
	thread_state_refresh(tracker);
	if (step && step->needs_name && !step->touched) {
		struct holder holder = holder_in_detail(tracker, NULL, span, UNKNOWN_SITE);
		step->touched = ph_memdup(&holder.is, sizeof(holder.is));
	}
	if (!probe->may_be_errno || !thread_state_holds(&tracker->thread_state, span.address))
		return;
	if (!probe->has_loop_site || !probe->is_users)
		choose_site(thread, probe);
	thread_state_touch(tracker, span.address, probe->loop_site, probe->direction);
}

__attribute__((noinline)) static void access_slowly(struct traced_thread *thread, struct probe *probe,
                                                    struct span span, uint64_t first_lane)
{
	struct tracker *tracker = thread->tracker;
	struct loop_step *step = probe->step;
	bool writes = probe->direction & DIRECTION_WRITE;
	// A read ahead of its loop is one that was hoisted, because the loop does not change what it reads.
	bool is_peeled = step && step->peeled_from &&
	                 (writes || step->peeled_bytes || probe->kind == PROBE_REPEAT ||
	                  is_paused(tracker, step->peeled_from)) &&
	                 tracker_enter_peeled(tracker, step->peeled_from);
	tracker->has_paused_level &= probe_keeps_pause(probe);
	if (tracker->depth && span.size < LARGEST_RANGE) {
		prepare(thread, probe, span.address);
		touch_lanes(tracker, probe, span, first_lane);
	} else if (!tracker->depth && (probe->may_be_errno || (step && step->needs_name))) {
		touch_outside_loops(thread, probe, span);
	}
	if (is_peeled)
		tracker_leave_peeled(tracker, step->peeled_bytes);
}

void loops_compare_calls(struct tracker *tracker, const struct probe *probe, struct span span)
{
	if (probe->step && probe->step->is_widened)
		span.size = probe->step->lane_bytes;
	if (probe->may_be_errno && (!probe->step || thread_state_holds(&tracker->thread_state, span.address)))
		return; // the text says whether that is read
	if (probe->kind == PROBE_THREAD_ACCESS || thread_state_holds(&tracker->thread_state, span.address))
		tracker->calls.recursion->record.doubts |= RECURSION_THREAD_LOCAL;
	else if (span.size < LARGEST_RANGE && !(probe->step && probe->step->is_in_frame))
		calls_touch(tracker, span, probe->direction);
}

void loops_touch_span(struct traced_thread *thread, struct probe *probe, struct span span,
                      uint64_t first_lane)
{
	struct tracker *tracker = thread->tracker;
	if (probe->is_simple && !tracker->has_paused_level && tracker->depth && span.size < LARGEST_RANGE &&
	    has_current_site(thread, probe))
		tracker_touch(tracker,
		              &(struct timed_access){ span.address, span.size,
		                                      .word = touch_at(tracker->clock, probe->loop_site) },
		              probe->direction);
	else
		access_slowly(thread, probe, span, first_lane);
}

void loops_read_span(struct traced_thread *thread, struct probe *probe, struct span span, uint64_t first_lane)
{
	if (ph_unlikely(thread->tracker->compares_calls))
		loops_compare_calls(thread->tracker, probe, span);
	loops_touch_span(thread, probe, span, first_lane);
}

static void access_shaped(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	struct span spans[OPERAND_MAX_SPANS];
	uint64_t lowest = words[0] + (probe->operand->address.segment == SEGMENT_FS ? thread->fs_base : 0);
	for (size_t at = 0, count = probe_shaped_spans(probe, words, thread->fs_base, spans); at < count;
	     at++)
		loops_read_span(thread, probe, spans[at],
		                probe->operand->shape == SHAPE_MASKED
		                        ? (spans[at].address - lowest) / probe->size
		                        : at);
}

static bool touches_outside(uint64_t number)
{
	static const uint16_t harmless[] = {
		SYS_brk,       SYS_mmap,         SYS_munmap,         SYS_mprotect,
		SYS_madvise,   SYS_mremap,       SYS_clock_gettime,  SYS_gettimeofday,
		SYS_getrusage, SYS_getpid,       SYS_gettid,         SYS_sched_yield,
		SYS_nanosleep, SYS_rt_sigreturn, SYS_rt_sigprocmask, SYS_clock_nanosleep
	};
	for (size_t at = 0; at < ARRAY_LENGTH(harmless); at++)
		if (harmless[at] == number)
			return false;
	return true;
}

static void read_system_call(struct traced_thread *thread, uint64_t number)
{
	struct tracker *tracker = thread->tracker;
	tracker->cost += SYSTEM_CALL_COST;
	if (number == SYS_rt_sigreturn)
		handler_return(thread);
	if (tracker->compares_calls && touches_outside(number))
		calls_touch(tracker, (struct span){ 0, 1 }, DIRECTION_UPDATE);
	if (!tracker->depth || !touches_outside(number))
		return;
	struct loop_site site = site_of_call(thread, NULL);
	struct timed_access touch = { .word = touch_at(tracker->clock,
		                                       survey_site(tracker->survey, &site, 0)) };
	cell_touch(tracker, &tracker->outside, &touch, DIRECTION_UPDATE);
}

__attribute__((always_inline)) static inline void read_basic_block(struct tracker *tracker,
                                                                   struct probe *probe, const uint64_t *words)
{
	struct loop_step *step = probe->step;
	if (probe->has_tally)
		tracker_take_tally(tracker, *words++);
	if (probe->kind == PROBE_MARK)
		loops_arrive(tracker, probe, words);
	tracker->cost += probe->size;
	if (ph_unlikely(probe->step_count)) {
		for (size_t at = 0; at < probe->step_count; at++)
			step[at].has_run = true;
		probe->step_count = 0;
	}
}

static void forget(struct traced_thread *thread, struct span span)
{
	vec_each(each, &thread->process->threads)
		for (struct tracker *tracker = first_tracker(*each); tracker; tracker = tracker->handler)
			shadow_clear(&tracker->shadow, span.address, span.size);
	if (thread->tracker->compares_calls)
		calls_forget(&thread->tracker->calls, span);
	if (thread->tracker->survey->sampler)
		sampler_forget_storage(thread->tracker->survey->sampler, span.address);
}

static inline void read_access(struct traced_thread *thread, struct probe *probe, ph_addr address)
{
	if (probe->is_shadowed)
		loops_read_span(thread, probe, (struct span){ address, probe->size }, 0);
}

void loops_read_probe(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	struct tracker *tracker = thread->tracker;
	switch ((enum probe_kind)probe->kind) {
	case PROBE_BASIC_BLOCK:
	case PROBE_MARK:
		read_basic_block(tracker, probe, words);
		break;
	case PROBE_EXIT:
		tracker->exit = probe->step;
		break;
	case PROBE_CALL_MARK:
		if (!calls_are_followed(&tracker->calls, probe->step->map, words[1]))
			break;
		tracker_take_tally(tracker, words[0]);
		calls_arrive(tracker, probe->step, words[1]);
		break;
	case PROBE_NOTICE:
		if (probe->step->notice == NOTICE_READS_ERRNO)
			thread_state_read_errno(tracker);
		else
			tracker_note_once(tracker, probe->step->notice == NOTICE_ONCE_BEGINS);
		break;
	case PROBE_ACCESS:
	case PROBE_OTHER_ACCESS:
	case PROBE_THREAD_ACCESS:
		if (probe->is_shadowed)
			loops_read_span(
				thread, probe,
				(struct span){
					*words + probe->addend +
						(probe->kind == PROBE_THREAD_ACCESS ? thread->fs_base : 0),
					probe->size },
				0);
		break;
	case PROBE_SHAPED:
		access_shaped(thread, probe, words);
		break;
	case PROBE_REPEAT:
		tracker->cost += probe_repeated_span(probe, words).size / BYTES_FOR_COST_UNIT % LARGEST_RANGE;
		loops_read_span(thread, probe, probe_repeated_span(probe, words), 0);
		break;
	case PROBE_SYSTEM_CALL:
		read_system_call(thread, (uint32_t)*words);
		break;
	case PROBE_STACK_JUMP:
		handlers_unwind(thread, *words);
		tracker_unwind(thread->tracker, *words);
		break;
	case PROBE_RELEASE: {
		const struct heap_block *block = u64_map_get(&thread->process->heap_blocks, *words);
		if (block && block->size >= 2 * SHADOW_PAGE_BYTES && !probe->addend && !tracker->is_replaying)
			forget(thread, (struct span){ block->address, block->size });
		break;
	}
	default:
		break;
	}
}

static enum loop_interest interest_of(const struct probe *probe)
{
	if (probe->kind == PROBE_MARK || probe->kind == PROBE_EXIT || probe->kind == PROBE_STACK_JUMP ||
	    probe->kind == PROBE_RELEASE || probe->kind == PROBE_SYSTEM_CALL || probe->kind == PROBE_REPEAT ||
	    probe->kind == PROBE_NOTICE || probe->kind == PROBE_CALL_MARK || probe->step_count ||
	    probe->has_tally || probe_matters_outside_loops(probe))
		return INTEREST_ALWAYS;
	return probe->is_shadowed || probe->kind == PROBE_SHAPED ? INTEREST_WITHIN_LOOPS : INTEREST_ONLY_COST;
}

void loops_judge_block(struct block *block)
{
	block->loop_interest = INTEREST_ONLY_COST;
	block->is_judged = true;
	for (const struct probe *probe = block->probes; probe < block->probes + block->probe_count; probe++) {
		block->loop_interest = ph_max(block->loop_interest, interest_of(probe));
		block->cost += probe->kind == PROBE_BASIC_BLOCK ? probe->size : 0;
		block->ends_pause |= probe->is_shadowed && !probe_keeps_pause(probe);
	}
}

void loops_read_probes(struct traced_thread *thread, struct block *block, size_t count,
                       const uint64_t *record)
{
	for (struct probe *probe = block->probes; probe < block->probes + count; probe++) {
		const uint64_t *words = record + probe->word;
		if (probe_is_plain_access(probe))
			read_access(thread, probe, *words + probe->addend);
		else if (probe->kind == PROBE_BASIC_BLOCK || probe->kind == PROBE_MARK)
			read_basic_block(thread->tracker, probe, words);
		else if (probe->kind == PROBE_EXIT)
			thread->tracker->exit = probe->step;
		else if (probe->kind != PROBE_CALL && probe->kind != PROBE_RETURNED &&
		         probe->kind != PROBE_STORE)
			loops_read_probe(thread, probe, words);
	}
	if (ph_unlikely(!block->is_judged) && count == block->probe_count)
		loops_judge_block(block);
}

void loops_read_some(struct traced_thread *thread, const struct repeats *repeats, uint64_t iteration,
                     uint32_t chosen)
{
	for (; chosen; chosen &= chosen - 1) {
		unsigned at = __builtin_ctz(chosen);
		struct probe *probe = &repeats->block->probes[at];
		const uint64_t *words = repeats->record + iteration * repeats->record_step + probe->word;
		if (probe->kind == PROBE_BASIC_BLOCK || probe->kind == PROBE_MARK)
			read_basic_block(thread->tracker, probe, words);
		else if (!probe_is_plain_access(probe))
			loops_read_probe(thread, probe, words);
		else if (probe->is_shadowed)
			read_access(thread, probe, column_address(repeats, &repeats->columns[at], iteration));
	}
}

static uint16_t site_of_transfer(struct traced_thread *thread, const char *via)
{
	struct recent_site *recent = recent_site(thread, via);
	if (recent->maker == via && recent->caller == thread->caller)
		return recent->site;
	const struct loop_step *call = calling_step(thread);
	struct loop_site site = site_of_call(thread, via);
	if (call && call->callee && starts_with(call->callee, "mem")) // often the compiler's own
		site.map = call->map, site.inline_depth = call->inline_depth;
	*recent = (struct recent_site){ via, thread->caller, survey_site(thread->tracker->survey, &site, 0) };
	return recent->site;
}

void loops_read_transfer(struct traced_thread *thread, const char *via, enum direction direction,
                         struct span span)
{
	struct tracker *tracker = thread->tracker;
	const struct loop_step *call = calling_step(thread);
	if (span.size >= LARGEST_RANGE)
		return;
	bool is_peeled = call && call->peeled_from && tracker_enter_peeled(tracker, call->peeled_from);
	tracker->cost += span.size / BYTES_FOR_COST_UNIT;
	if (tracker->compares_calls)
		calls_touch(tracker, span, direction);
	if (tracker->depth) {
		uint64_t word = touch_at(tracker->clock, site_of_transfer(thread, via));
		tracker_touch(tracker, &(struct timed_access){ span.address, span.size, .word = word },
		              direction);
	}
	if (is_peeled)
		tracker_leave_peeled(tracker, 0);
}

void loops_read_library_call(struct traced_thread *thread, const struct library_call_record *call)
{
	const struct library_function *function = library_function_numbered(call->function);
	struct library_access accesses[LIBRARY_MAX_ACCESSES];
	struct span block;
	thread->tracker->cost +=
		function->scans & SCANS_ALLOCATES || function->releases ? ALLOCATOR_COST : LIBRARY_CALL_COST;
	if (library_call_block(call, &block) && !(function->releases && block.address == call->args[0])) {
		forget(thread, block);
		thread->tracker->blocks += u64_mix(block.address + (uintptr_t)thread->caller);
	}
	for (size_t at = 0, count = library_call_accesses(call, accesses); at < count; at++)
		loops_read_transfer(thread, function->name, accesses[at].direction,
		                    (struct span){ accesses[at].address, accesses[at].size });
}

#include "tracer/translate/engine.h"

#include "tracer/reader/naming.h"
#include "tracer/translate/cache.h"

static uint32_t *path_mask(const struct code_cache *cache)
{
	return (uint32_t *)(cache->control + CONTROL_PATH_MASK);
}

struct ph_error *translate_on_control(struct traced_process *process, const struct message *message, int fd,
                                      struct reply *reply)
{
	struct ph_error *err = cache_create(process, fd, message->address, &process->cache);
	if (!err) {
		cache_writer_for(process->cache, message->regs.rip, &reply->address);
		reply->kind = REPLY_NEED_ARENA;
		*path_mask(process->cache) = UINT32_MAX;
	}
	return err;
}

struct ph_error *translate_on_arena(struct traced_process *process, const struct message *message, int fd)
{
	return cache_add_arena(process->cache, fd, message->address);
}

void translate_code_changed(struct traced_process *process)
{
	if (process->cache)
		cache_flush(process->cache);
}

void translate_end(struct traced_process *process)
{
	if (process->cache)
		cache_destroy(process->cache);
	process->cache = NULL;
}

/** What has been seen under one mask says nothing under the other. */
static void start_seeing_paths(struct code_cache *cache, uint32_t mask)
{
	*path_mask(cache) = mask;
	memset(cache->control + CONTROL_SEEN_PATHS, 0, CONTROL_PATH_MASK - CONTROL_SEEN_PATHS);
}

void translate_review_naming(struct traced_process *process)
{
	if (process->cache && process->trace->has_unexamined_context && naming_has_time(process->trace))
		start_seeing_paths(process->cache, UINT32_MAX);
}

static void arm_wanted_traps(struct traced_thread *thread)
{
	struct code_cache *cache = thread->process->cache;
	size_t count = thread->wanted_returns.count;
	if (count == thread->armed_returns.count &&
	    (!count || memcmp(thread->wanted_returns.items, thread->armed_returns.items,
	                      count * sizeof(uint64_t)) == 0))
		return;
	vec_each(pc, &thread->armed_returns)
		cache_disarm_trap(cache, *pc);
	thread->armed_returns.count = 0;
	vec_each(pc, &thread->wanted_returns)
		cache_arm_trap(cache, *vec_push(&thread->armed_returns, *pc));
}

void translate_end_thread(struct traced_thread *thread)
{
	thread->wanted_returns.count = 0;
	if (thread->process->cache)
		arm_wanted_traps(thread);
}

static void note_path_seen(struct code_cache *cache, uint32_t path)
{
	uint32_t *slot = (uint32_t *)(cache->control + CONTROL_SEEN_PATHS) + (uint16_t)path;
	*slot = *slot && *slot != path ? SEVERAL_PATHS : path;
}

static void examine_allocation(struct traced_thread *thread, const struct user_regs_struct *regs)
{
	enum { MOST_EMPTY_BLOCKS = 1024 };
	struct code_cache *cache = thread->process->cache;
	struct thread_area *area = thread->ring.area;
	struct library_call_record call = library_call_of(&area->quiet, regs->rax, regs->rip);
	area->quiet.measured[0] = true;
	// An empty block has no owner to find, so its path gets another chance.
	struct span block;
	bool is_empty = library_function_numbered(call.function) && !library_call_block(&call, &block);
	if (!is_empty || cache->empty_blocks++ >= MOST_EMPTY_BLOCKS)
		note_path_seen(cache, (uint32_t)((area->call_path & *path_mask(cache)) + regs->rip +
		                                 area->wrapper_return));
	if (library_function_numbered(call.function))
		naming_begin(thread, regs, &call);
	if (*path_mask(cache) && !naming_has_time(thread->process->trace))
		start_seeing_paths(cache, 0);
}

/** Does what the look-up entry would have done. */
static void undo_call_path(struct traced_thread *thread, const struct code_mapping *code, ph_addr pc)
{
	const struct function_plan *plan = function_plan_at(&thread->process->space, code, pc);
	if (plan && function_plan_marks(plan, pc - code->placed.bias))
		thread->ring.area->call_path -= call_path_key(pc);
}

static void run_natively(struct traced_thread *thread, const struct code_mapping *code, ph_addr pc,
                         struct reply *reply)
{
	struct emitter *emitter = &thread->process->trace->emitter;
	struct insn insn;
	bool decodes = address_space_decode(&thread->process->space, code, pc, &insn);
	reply->kind = REPLY_NATIVE;
	if (decodes && insn.uses_gs && !code->may_change) {
		emit_warning(
			emitter, true,
			"process %d is no longer traced: it uses the GS register, which the engine needs",
			thread->process->space.pid);
		reply->kind = REPLY_REFUSE;
		return;
	}
	const char *what = code->may_change                        ? "writable code"
	                   : !decodes || insn.flow == FLOW_FOREIGN ? "an instruction that cannot be moved"
	                                                           : "a function with a restartable sequence";
	emit_warning(emitter, true,
	             "%s ran untraced, and so did all after it up to the thread's next system call", what);
}

/** Returns where the thread goes on: past the stop. */
static uint64_t look_at_pointers(struct traced_thread *thread, const struct message *message,
                                 struct translation *translation, uint64_t bias)
{
	const struct link *jump = &translation->look_jump;
	uint64_t after = jump->writer->arena.address + jump->displacement_at + sizeof(uint32_t);
	naming_look(thread, translation->looks, bias, &message->regs);
	arm_wanted_traps(thread);
	if (++translation->look_count == variable_probe_looks(translation->looks->items))
		x86_patch(&jump->writer->code, jump->displacement_at, after, true);
	return after;
}

static void find_translation(struct traced_thread *thread, const struct message *message, struct reply *reply)
{
	struct traced_process *process = thread->process;
	ph_addr pc = message->regs.rip;
	struct code_mapping code;
	if (!address_space_code_at(&process->space, pc, true, &code)) {
		reply->kind = REPLY_NATIVE; // to fault there, as it would anyway
		return;
	}
	process_notice_images(process);
	reply->code_begin = code.begin;
	reply->code_end = code.end;
	reply->code_inode = code.inode;
	enum code_mode mode = mode_of(thread->ring.area);
	mode = thread->wants_step && mode != MODE_QUIET ? MODE_SINGLE : mode;
	struct translation *translation = cache_translation(process->cache, pc, mode);
	if (message->reason == REASON_LOOKUP && mode != MODE_QUIET)
		undo_call_path(thread, &code, pc);
	translation->wants_entry |= message->reason == REASON_LOOKUP && mode != MODE_SINGLE;
	if (!code.may_change &&
	    (!translation->address || (translation->wants_entry && !translation->entry))) {
		struct writer *writer = cache_writer_for(process->cache, pc, &reply->address);
		if (!writer) {
			reply->kind = REPLY_NEED_ARENA;
			return;
		}
		translate(process->cache, writer, &code, translation);
	}
	if (!translation->address)
		run_natively(thread, &code, pc, reply);
	reply->address = translation->address;
	reply->reusable = translation->address && mode != MODE_SINGLE;
	if (translation->looks && message->reason == REASON_STEPPED)
		reply->address = look_at_pointers(thread, message, translation, code.placed.bias);
}

static void follow_names(struct traced_thread *thread, const struct message *message)
{
	const struct user_regs_struct *regs = &message->regs;
	if (message->reason == REASON_RING_FULL && thread->held)
		naming_stop_holding(thread, regs);
	else if (thread->pending_names.count && !thread->ring.area->quiet.sp)
		naming_visit(thread, regs);
	else if (message->reason == REASON_LOOKUP)
		cache_note_idle_trap(thread->process->cache, regs->rip);
}

void translate_on_request(struct traced_thread *thread, const struct message *message, struct reply *reply)
{
	struct thread_area *area = thread->ring.area;
	const struct user_regs_struct *regs = &message->regs;
	bool has_returned = area->quiet.sp && regs->rsp == area->quiet.sp + sizeof(uint64_t);
	if (area->quiet.sp && regs->rsp > area->quiet.sp && !has_returned) {
		area->quiet.sp = 0;
		emit_warning(&thread->process->trace->emitter, true,
		             "an allocator or string function was left by a jump or an exception; accesses "
		             "just after that were missed");
	}
	if (has_returned && message->reason == REASON_ALLOCATION)
		examine_allocation(thread, regs);
	else
		follow_names(thread, message);
	if (message->reason == REASON_RING_FULL)
		reader_make_room(thread);
	arm_wanted_traps(thread);
	reply->following = thread->wants_step;
	if (has_returned) {
		area->target = regs->rip;
		reply->address =
			arena_routine(&thread->process->cache->writers.items[0]->arena, runtime_quiet_resume);
	} else {
		find_translation(thread, message, reply);
	}
}

#include "tracer/program/stack_walk.h"

static const uint16_t CALLEE_SAVED = 1 << GPR_RBX | 1 << GPR_RSP | 1 << GPR_RBP | 1 << GPR_R12 |
                                     1 << GPR_R13 | 1 << GPR_R14 | 1 << GPR_R15;

/** For the vdso and generated code, which have no file to give unwind tables. */
static bool unwind_by_frame_pointer(struct frame_state *state, ph_addr *pc_ret, bool *interrupted_ret)
{
	uint64_t link[2], at = state->gprs[GPR_RBP];
	if (at < state->gprs[GPR_RSP] || !state->read_memory(state->context, at, link, sizeof(link)))
		return false;
	state->gprs[GPR_RBP] = link[0];
	state->gprs[GPR_RSP] = at + sizeof(link);
	state->known_gprs = 1 << GPR_RBP | 1 << GPR_RSP;
	*pc_ret = link[1];
	*interrupted_ret = false;
	return true;
}

void stack_walk(struct address_space *space, const struct user_regs_struct *regs, bool just_returned,
                size_t limit, stack_frames *ret)
{
	struct frame_state state = { .known_gprs = just_returned ? CALLEE_SAVED : UINT16_MAX,
		                     .read_memory = address_space_peek,
		                     .context = space };
	regs_to_gprs(regs, state.gprs);
	ph_addr pc = regs->rip;
	bool interrupted = !just_returned;
	struct code_mapping code;
	for (ret->count = 0;
	     ret->count < limit && address_space_code_at(space, pc -= !interrupted, false, &code);) {
		struct module *module = code.placed.image->module;
		state.bias = code.placed.bias;
		state.pc = pc - state.bias;
		struct stack_frame *frame = vec_push(
			ret, (struct stack_frame){ state, code.placed.image,
		                                   function_plan_at(space, &code, pc), 0, !interrupted });
		if (module) {
			if (!frame_cfa(module, &state, &frame->cfa) ||
			    !frame_unwind(module, &state, &pc, &interrupted))
				break;
		} else if (!unwind_by_frame_pointer(&state, &pc, &interrupted)) {
			break;
		}
	}
}

/** During a call clang may place a variable in an argument register, and only after it in the one that keeps
 * it. */
struct frame_state stack_frame_state_for(const struct stack_frame *frame, const struct variable *variable)
{
	struct frame_state state = frame->state;
	char byte;
	if (frame->in_call && variable->location_count &&
	    !variable_read(variable, &state, 0, &byte, sizeof(byte)))
		state.pc++;
	return state;
}

struct code_point *stack_frame_marked_call(const struct stack_frame *frame)
{
	if (!frame->in_call || !frame->plan || !function_plan_marks(frame->plan, frame->state.pc + 1))
		return NULL;
	return code_point_at(frame->image, frame->state.pc);
}

void stack_walk_prepare(struct address_space *space, const mappings *list)
{
	enum { MOST_BYTES = 64 << 10 };
	vec_each(mapping, list) {
		if (strcmp(mapping->path, "[stack]") != 0)
			continue;
		for (uint64_t at = ph_max(mapping->begin, mapping->end - MOST_BYTES), word; at < mapping->end;
		     at += sizeof(word)) {
			struct code_mapping code;
			if (address_space_peek(space, at, &word, sizeof(word)) &&
			    address_space_code_at(space, word, false, &code))
				function_plan_at(space, &code, word);
		}
	}
}

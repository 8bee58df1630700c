// Builds a function's routine, for which it must know what each callee does to the registers.
#include "tracer/program/loop_map.h"
#include "tracer/program/sharing.h"

enum { MAX_CALL_DEPTH = 6, MAX_CALLEE_BYTES = 1 << 14 };

struct caller {
	struct address_space *space;
	const struct code_mapping *code;
	int depth;
	const struct function *function;      // or NULL; whose effects are being found
	const struct call_effects *of_itself; // what a call of `function` is taken to do
	bool calls_itself;
};

static void build(struct caller *caller, const insn_list *insns, const struct function *function,
                  struct routine *ret);

static bool read_code(void *context, ph_addr address, void *into, size_t size)
{
	const struct caller *caller = context;
	return address_space_peek(caller->space, caller->code->placed.bias + address, into, size);
}

static struct call_effects effects_of_code(struct caller *self, const insn_list *insns)
{
	struct routine routine;
	build(self, insns, self->function, &routine);
	struct call_effects effects = routine_call_effects(&routine);
	effects.shares = routine_shares(&routine);
	routine_free(&routine);
	return effects;
}

/** gcc keeps values across a call in any register that the callee leaves alone, and a call of itself adds
 * none. */
static struct call_effects effects_of_callee(const struct caller *caller, const struct function *function,
                                             const insn_list *insns)
{
	struct call_effects of_itself = call_effects_unknown();
	struct caller self = { caller->space, caller->code, caller->depth + 1, function, &of_itself, false };
	of_itself.writes = 0;
	struct call_effects effects = effects_of_code(&self, insns);
	of_itself.writes = effects.writes;
	return self.calls_itself ? effects_of_code(&self, insns) : effects;
}

static struct call_effects effects_of_function(const struct caller *caller, const struct function *function)
{
	struct u64_map *known = &caller->code->placed.image->call_effects;
	struct call_effects *effects = u64_map_get(known, (uintptr_t)function);
	if (effects || caller->depth == MAX_CALL_DEPTH ||
	    function->ranges[0].end - function->entry > MAX_CALLEE_BYTES)
		return effects ? *effects : call_effects_unknown();
	// A call that comes back to it through another function finds this.
	u64_map_put(known, (uintptr_t)function, effects = ph_new(struct call_effects));
	*effects = call_effects_unknown();
	insn_list insns = { 0 };
	decode_function(caller->space, caller->code, function, &insns);
	if (insns.count)
		*effects = effects_of_callee(caller, function, &insns);
	vec_free(&insns);
	return *effects;
}

static struct call_effects effects_of_call(void *context, const struct insn *insn)
{
	struct caller *caller = context;
	bool is_direct = insn->flow != FLOW_INDIRECT_CALL && insn->flow != FLOW_INDIRECT_JUMP;
	const struct function *callee =
		is_direct ? module_function_at(caller->code->placed.image->module, insn->target) : NULL;
	if (callee && callee == caller->function && callee->entry == insn->target) {
		caller->calls_itself = true;
		return *caller->of_itself;
	}
	if (callee && callee->entry == insn->target)
		return effects_of_function(caller, callee);
	const char *name = library_callee(caller->space, caller->code, insn);
	struct call_effects effects = call_effects_named(name);
	effects.shares = names_sharing_function(name);
	return effects;
}

static void build(struct caller *caller, const insn_list *insns, const struct function *function,
                  struct routine *ret)
{
	struct routine_context context = { caller->space->program->decoder, caller, read_code,
		                           effects_of_call };
	routine_build(ret, &context, insns, function->entry);
}

void loop_map_build_routine(struct address_space *space, const struct code_mapping *code,
                            const insn_list *insns, const struct function *function, struct routine *ret)
{
	build(&(struct caller){ .space = space, .code = code }, insns, function, ret);
}

// Which registers a call reads and overwrites. Assuming the calling convention alone would be wrong both
// ways: stale registers would look like arguments, and gcc keeps values across calls that spare them.
#include "disasm/flow/routine.h"

#define VECTORS(count) ((PLACE_BIT(count) - 1) << PLACE_VECTOR)

static const uint64_t CALLEE_SAVED = 1 << GPR_RBX | 1 << GPR_RSP | 1 << GPR_RBP | 0xf << GPR_R12;
static const uint64_t REGISTERS = PLACE_BIT(PLACE_X87 + 1) - 1;

static uint64_t integer_arguments(unsigned count)
{
	static const int8_t order[] = { GPR_RDI, GPR_RSI, GPR_RDX, GPR_RCX, GPR_R8, GPR_R9 };
	uint64_t places = 0;
	for (unsigned at = 0; at < count; at++)
		places |= PLACE_BIT(order[at]);
	return places;
}

struct call_effects call_effects_unknown(void)
{
	return (struct call_effects){ .may_read = integer_arguments(6) | VECTORS(8),
		                      .writes = REGISTERS & ~CALLEE_SAVED };
}

/** Each has a space on both sides. Those with floating arguments also come with an f at the end. */
static const struct signature {
	const char *names;
	uint8_t integers, floats;
} signatures[] = {
	{ " sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1 log log2 log10 "
	  "log1p "
	  "sqrt cbrt erf erfc tgamma lgamma floor ceil round trunc rint nearbyint lround lrint llround fabs ",
	  0, 1 },
	{ " pow atan2 hypot fmod fmin fmax fdim remainder copysign ", 0, 2 },
	{ " fma ", 0, 3 },
	{ " __muldc3 __mulsc3 __divdc3 __divsc3 ", 0, 4 },
	{ " ldexp frexp modf scalbn __powidf2 __powisf2 ", 1, 1 },
	{ " sincos ", 2, 1 },
	{ " rand random drand48 lrand48 clock getchar __errno_location __ctype_b_loc __ctype_toupper_loc "
	  "__ctype_tolower_loc ",
	  0, 0 },
	{ " malloc free strlen strdup abs labs atoi atol atof toupper tolower puts putchar rand_r _Znwm "
	  "_Znam _ZdlPv "
	  "_ZdaPv __popcountdi2 __tls_get_addr ",
	  1, 0 },
	{ " calloc realloc strcmp strcpy strcat strchr strrchr strstr fputs fputc putc _ZdlPvm _ZdaPvm ", 2,
	  0 },
	{ " memcpy memmove memset memcmp bcmp memchr strncmp strncpy strtol ", 3, 0 },
	{ " qsort fwrite fread ", 4, 0 },
};

static const char NEVER_RETURN[] =
	" abort exit _exit _Exit quick_exit __assert_fail __assert_perror_fail __stack_chk_fail __chk_fail "
	"err errx "
	"verr verrx longjmp _longjmp siglongjmp __longjmp_chk pthread_exit __cxa_throw __cxa_rethrow "
	"__cxa_bad_cast "
	"__cxa_bad_typeid __cxa_throw_bad_array_new_length __cxa_call_unexpected _Unwind_Resume "
	"_ZSt9terminatev "
	"__clang_call_terminate _gfortran_runtime_error _gfortran_runtime_error_at _gfortran_os_error_at "
	"_gfortran_stop_string _gfortran_stop_numeric _gfortran_error_stop_string "
	"_gfortran_error_stop_numeric ";

static bool is_listed(const char *list, const char *name, size_t length)
{
	for (const char *at = list; length && (at = memmem(at, strlen(at), name, length)); at++)
		if (at > list && at[-1] == ' ' && at[length] == ' ')
			return true;
	return false;
}

struct call_effects call_effects_named(const char *name)
{
	struct call_effects effects = call_effects_unknown();
	size_t length = name ? strlen(name) : 0;
	if (!length)
		return effects;
	effects.never_returns = is_listed(NEVER_RETURN, name, length) ||
	                        (strncmp(name, "_ZSt", 4) == 0 && strstr(name, "__throw_"));
	for (const struct signature *row = signatures; row < signatures + ARRAY_LENGTH(signatures); row++)
		if (is_listed(row->names, name, length) ||
		    (row->floats && name[length - 1] == 'f' && is_listed(row->names, name, length - 1))) {
			effects.reads = integer_arguments(row->integers) | VECTORS(row->floats);
			effects.may_read = 0;
		}
	return effects;
}

static uint64_t address_registers(const struct address_form *form)
{
	return (form->base == GPR_NONE ? 0 : PLACE_BIT(form->base)) |
	       (form->index == GPR_NONE ? 0 : PLACE_BIT(form->index));
}

static struct call_effects step_effects(const struct step *step)
{
	struct call_effects effects = step->call;
	effects.writes |= step->effect.targets;
	for (size_t at = 0; at < step->effect.source_count; at++)
		effects.reads |= PLACE_BIT(step->effect.sources[at]);
	for (size_t at = 0; at < step->insn.operand_count; at++)
		effects.reads |= address_registers(&step->insn.operands[at].address);
	if (step->insn.takes_address)
		effects.reads |= address_registers(&step->insn.address_taken);
	return effects;
}

/** Returns true if what is live at the block's start has grown. */
static bool flow_back(const struct routine *routine, uint32_t index, struct call_effects *live)
{
	const struct basic_block *block = &routine->blocks.items[index];
	struct call_effects now = { 0 };
	vec_each(next, &block->successors) {
		now.reads |= live[*next].reads;
		now.may_read |= live[*next].may_read;
	}
	for (uint32_t at = block->end; at-- > block->first;) {
		const struct step *step = &routine->steps.items[at];
		struct call_effects effects = step_effects(step);
		uint64_t kept = step->is_tail_call ? UINT64_MAX : ~effects.writes; // it may be conditional
		now.reads = (now.reads & kept) | effects.reads;
		now.may_read = (now.may_read & kept) | effects.may_read;
	}
	bool has_grown = now.reads != live[index].reads || now.may_read != live[index].may_read;
	live[index] = now;
	return has_grown;
}

struct call_effects routine_call_effects(const struct routine *routine)
{
	struct call_effects *live = ph_calloc(routine->blocks.count, sizeof(*live)),
			    most = call_effects_unknown();
	for (bool has_grown = true; has_grown;) {
		has_grown = false;
		for (uint32_t at = routine->blocks.count; at-- > 0;)
			has_grown |= flow_back(routine, at, live);
	}
	struct call_effects effects = { .reads = live[routine->entry].reads & most.may_read,
		                        .may_read = live[routine->entry].may_read,
		                        .never_returns = true };
	free(live);
	vec_each(step, &routine->steps) {
		effects.writes |= step_effects(step).writes & most.writes;
		if (step->insn.flow == FLOW_RETURN || (step->is_tail_call && !step->call.never_returns))
			effects.never_returns = false;
	}
	return effects;
}

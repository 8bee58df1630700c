#include "tracer/program/traits.h"

#include <sys/resource.h>

#include "core/text.h"
#include "dwarf/elf/names.h"
#include "tracer/program/loop_map.h"
#include "tracer/program/own_modules.h"

static const struct {
	const char *names; // each between spaces
	enum program_trait trait;
} imports[] = {
	{ " fork _Fork daemon forkpty ", TRAIT_FORKS },
	{ " fesetround fesetenv fesetmode feupdateenv feholdexcept feenableexcept fedisableexcept "
	  "__ieee_arithmetic_MOD_ieee_set_rounding_mode __ieee_arithmetic_MOD_ieee_set_underflow_mode "
	  "__ieee_exceptions_MOD_ieee_set_halting_mode __ieee_exceptions_MOD_ieee_set_status "
	  "__ieee_exceptions_MOD_ieee_set_modes ",
	  TRAIT_SETS_FLOAT_MODE },
	{ " fetestexcept fegetexceptflag fegetenv feupdateenv __ieee_exceptions_MOD_ieee_get_flag "
	  "__ieee_exceptions_MOD_ieee_get_status ",
	  TRAIT_READS_FLOAT_FLAGS },
	{ " __errno_location perror err warn verr vwarn _gfortran_ierrno_i4 _gfortran_ierrno_i8 "
	  "_gfortran_perror_sub "
	  "_gfortran_gerror ",
	  TRAIT_USES_ERRNO },
	{ " __cxa_throw _ZSt20__throw_out_of_rangePKc _ZSt24__throw_out_of_range_fmtPKcz "
	  "_ZSt24__throw_invalid_argumentPKc "
	  "_ZSt25__throw_bad_function_callv _ZSt21__throw_runtime_errorPKc _ZSt22__throw_overflow_errorPKc "
	  "_ZSt20__throw_system_errori __cxa_bad_cast ",
	  TRAIT_THROWS },
	{ " __cxa_begin_catch ", TRAIT_CATCHES },
	{ " _gfortran_set_fpe ", TRAIT_STARTS_WITH_TRAPS },
	{ " setrlimit setrlimit64 pthread_attr_setstacksize ", TRAIT_LARGE_STACK },
};

static uint32_t traits_of_name(const char *name)
{
	uint32_t traits = 0;
	for (size_t at = 0; name && at < ARRAY_LENGTH(imports); at++)
		traits |= is_one_of_words(name, imports[at].names) ? imports[at].trait : 0;
	return traits;
}

bool function_reports_errno(const char *name)
{
	return traits_of_name(name) & TRAIT_USES_ERRNO && strcmp(name, "__errno_location") != 0;
}

/** A program that is linked statically has the functions that it would import. */
static uint32_t traits_of_imports(const struct image *image)
{
	const struct module_slot *slots;
	const struct symbol *symbols;
	uint32_t traits = 0;
	for (size_t at = 0, count = module_slots(image->module, &slots); at < count; at++)
		traits |= image->forks_plainly && strcmp(slots[at].name ?: "", "fork") == 0
		                  ? 0
		                  : traits_of_name(slots[at].name);
	for (size_t at = 0, count = image->has_c_library ? module_symbols(image->module, &symbols) : 0;
	     at < count; at++)
		traits |= traits_of_name(symbols[at].name);
	return traits;
}

// Compilers link it in for -ffast-math. It is a constructor, so threads inherit the mode that it sets.
static const char FAST_MATH[] = "set_fast_math";

static uint32_t traits_of_linking(const struct image *image)
{
	const struct symbol *symbols;
	for (size_t at = 0, count = module_symbols(image->module, &symbols); at < count; at++)
		if (strcmp(symbols[at].name, FAST_MATH) == 0)
			return TRAIT_FAST_MATH;
	return 0;
}

/** In the source's order, each iteration has its own addition. */
static bool adds_side_by_side(const struct loop_map *map, const struct machine_loop *loop,
                              const struct carried_value *sum)
{
	const struct loop_step *adder = &map->steps[sum->source_step];
	const struct effect *effect = &loop_step_code(adder)->effect;
	unsigned additions = 0;
	// Two sums in one vector may look like that, but then the count is in doubt.
	if (!effect->is_floating || !effect->is_packed || !loop->has_run || loop->has_unsure_copies)
		return false;
	machine_loop_each_step(step, map, loop) additions +=
		step->position == adder->position &&
		loop_step_code(step)->effect.mnemonic == effect->mnemonic;
	return additions < loop->copies;
}

static uint32_t traits_of_sums(const struct loop_map *map)
{
	for (const struct machine_loop *loop = map->machines; loop < map->machines + map->routine.loops.count;
	     loop++)
		vec_each(value, &loop->carried)
			if ((value->reduction == REDUCTION_SUM || value->reduction == REDUCTION_PRODUCT) &&
			    value->source_step != NO_INDEX && adds_side_by_side(map, loop, value))
				return TRAIT_FAST_MATH;
	return 0;
}

/** A conversion of a long double sets the x87's rounding for one instruction, and then sets it back. */
static uint32_t traits_of_code(const struct loop_map *map)
{
	if (strcmp(map->function->place.function ?: "", FAST_MATH) == 0)
		return 0;
	uint32_t controls = 0, traits = traits_of_sums(map);
	vec_each(step, &map->routine.steps) {
		controls |= 1U << step->effect.control;
		traits |= step->effect.computation == COMPUTE_MULTIPLY_ADD ? TRAIT_FUSES : 0;
	}
	bool sets_x87 = controls >> CONTROL_SETS_X87 & 1 && !(controls >> CONTROL_ROUNDS_X87 & 1);
	return traits | (controls >> CONTROL_SETS_SSE & 1 || sets_x87 ? TRAIT_SETS_FLOAT_MODE : 0) |
	       (controls >> CONTROL_READS_SSE & 1 ? TRAIT_READS_FLOAT_FLAGS : 0);
}

/** Such as the shell that starts the program. */
static bool is_systems(const struct image *image)
{
	return image->is_runtime || path_is_system_library(image->path) ||
	       starts_with(image->path, "/usr/bin/") || starts_with(image->path, "/bin/");
}

/** OpenMP's threads get as much stack as the limit that the program inherits, unless that is huge. */
static uint32_t traits_of_limits(void)
{
	enum { MOST_THREAD_STACK = 64 << 20 };
	struct rlimit limit;
	return getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur > MOST_THREAD_STACK ? TRAIT_LARGE_STACK
	                                                                                  : 0;
}

uint32_t program_traits(const struct program *program)
{
	uint32_t traits = traits_of_limits();
	vec_each(each, &program->images) {
		struct image *image = *each;
		if (image->module && (image->own || !is_systems(image)))
			traits |= traits_of_imports(image) | traits_of_linking(image);
		u64_map_each(slot, &image->loop_maps)
			traits |= traits_of_code(slot->value);
	}
	return traits;
}

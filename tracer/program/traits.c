#include "tracer/program/traits.h"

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
};

static uint32_t traits_of_name(const char *name)
{
	uint32_t traits = 0;
	size_t length = strlen(name ?: "");
	for (size_t at = 0; length && at < ARRAY_LENGTH(imports); at++)
		for (const char *found = imports[at].names; (found = strstr(found + 1, name));)
			traits |= found[-1] == ' ' && found[length] == ' ' ? imports[at].trait : 0;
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

/** A conversion of a long double sets the x87's rounding for one instruction, and then sets it back. */
static uint32_t traits_of_code(const struct loop_map *map)
{
	uint32_t controls = 0;
	vec_each(step, &map->routine.steps)
		controls |= 1U << step->effect.control;
	bool sets_x87 = controls >> CONTROL_SETS_X87 & 1 && !(controls >> CONTROL_ROUNDS_X87 & 1);
	return (controls >> CONTROL_SETS_SSE & 1 || sets_x87 ? TRAIT_SETS_FLOAT_MODE : 0) |
	       (controls >> CONTROL_READS_SSE & 1 ? TRAIT_READS_FLOAT_FLAGS : 0);
}

/** Such as the shell that starts the program. */
static bool is_systems(const struct image *image)
{
	return image->is_runtime || path_is_system_library(image->path) ||
	       starts_with(image->path, "/usr/bin/") || starts_with(image->path, "/bin/");
}

uint32_t program_traits(const struct program *program)
{
	uint32_t traits = 0;
	vec_each(each, &program->images) {
		struct image *image = *each;
		if (image->module && (image->own || !is_systems(image)))
			traits |= traits_of_imports(image);
		u64_map_each(slot, &image->loop_maps)
			traits |= traits_of_code(slot->value);
	}
	return traits;
}

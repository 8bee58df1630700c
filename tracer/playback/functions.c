#include "tracer/playback/functions.h"

#include "tracer/playback/named_loops.h"

enum { PAGE_BYTES = 4096, WORD = sizeof(uint64_t) };

/** Whatever is printed to or read from a FILE passes one of these. */
static const char *const stream_functions[] = {
	"_IO_file_xsputn",
	"_IO_file_overflow",
	"_IO_file_underflow",
	"_IO_wfile_xsputn",
	"__overflow",
	"__uflow",
	"putc",
	"fputc",
	"putchar",
	"getc",
	"fgetc",
	"getchar",
	"fgets",
	"fread",
	"getdelim",
	"__isoc99_scanf",
	"__isoc99_fscanf",
	"__isoc23_scanf",
	"__isoc23_fscanf",
	"_gfortran_st_read",
	"_gfortran_st_write",
	"_ZNSo6sentryC1ERSo",
	"_ZNSi6sentryC1ERSib",
};

uint64_t function_argument_key(const struct play_function *function, const uint64_t *arguments)
{
	uint64_t key = 0;
	for (size_t at = 0; at < INTEGER_ARGUMENTS; at++)
		if (function->gprs >> argument_gprs[at] & 1)
			key = u64_mix(key + 1) ^ arguments[at];
	return key;
}

static bool is_aggregate(const struct type *type)
{
	return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION || type->kind == TYPE_ARRAY;
}

/** What a type is made of. The masks have a bit for each of its first two words. */
struct makeup {
	unsigned integer_words, floating_words;
	uint64_t widest_vector;
};

static unsigned words_at(uint64_t offset, uint64_t size)
{
	return (offset < WORD) | (offset < 2 * (uint64_t)WORD && offset + size > WORD) << 1;
}

/** `words` are those that it lies in. */
static void add_makeup(struct makeup *makeup, const struct type *type, uint64_t offset, unsigned words)
{
	const struct member *members;
	size_t count =
		type->kind == TYPE_STRUCT || type->kind == TYPE_UNION ? type_members(type, &members) : 0;
	// The debug information makes a vector a scalar that is not floating.
	bool may_be_vector = type->kind == TYPE_SCALAR && !type->is_floating && type->size > WORD;
	for (size_t at = 0; at < count; at++) {
		uint64_t place = offset + members[at].offset;
		add_makeup(makeup, members[at].type, place, words_at(place, members[at].type->size));
	}
	if (type->kind == TYPE_ARRAY)
		add_makeup(makeup, type_target(type), offset, words);
	else if (may_be_vector && !strstr(type_name(type), "int128"))
		makeup->widest_vector = ph_max(makeup->widest_vector, type->size);
	else if (!count)
		*(type->is_floating ? &makeup->floating_words : &makeup->integer_words) |= words;
}

/** The most registers that the declaration can fill. They matter only if the code hands them on unseen. */
struct signature {
	size_t integers, vectors;
	uint64_t vector_bytes;
};

/** C++ passes some classes by their addresses, and Fortran nearly everything. */
static bool may_go_by_address(const struct function *function, const struct type *type)
{
	struct unit_info unit = function_unit(function);
	const char *extension = strrchr(unit.name, '.');
	return unit.is_fortran || (is_aggregate(type) && !(extension && strcmp(extension, ".c") == 0));
}

static void add_parameter(struct signature *signature, const struct function *function,
                          const struct type *type)
{
	struct makeup makeup = { 0 };
	add_makeup(&makeup, type, 0, words_at(0, type->size));
	if (type->size > 2 * (uint64_t)WORD) // in memory, unless it is one vector
		makeup.integer_words = makeup.floating_words = 0;
	signature->integers += __builtin_popcount(makeup.integer_words) ?: may_go_by_address(function, type);
	signature->vectors +=
		makeup.widest_vector ? 1 : __builtin_popcount(makeup.floating_words & ~makeup.integer_words);
	signature->vector_bytes = ph_max(signature->vector_bytes, ph_min(makeup.widest_vector, VECTOR_BYTES));
}

static struct signature signature_of(const struct function *function, const struct type *result)
{
	bool has_result_address = is_aggregate(result) &&
	                          (result->size > 2 * (uint64_t)WORD || may_go_by_address(function, result));
	struct signature signature = { .integers = has_result_address, .vector_bytes = WORD };
	const struct variable *const *locals;
	for (size_t at = 0, count = function_locals(function, &locals); at < count; at++)
		if (locals[at]->is_parameter && !locals[at]->inline_depth)
			add_parameter(&signature, function, locals[at]->type);
	return signature;
}

static uint64_t declared_places(struct signature signature)
{
	uint64_t places = (PLACE_BIT(ph_min(signature.vectors, ARGUMENT_VECTORS)) - 1) << PLACE_VECTOR;
	for (size_t at = 0; at < ph_min(signature.integers, INTEGER_ARGUMENTS); at++)
		places |= PLACE_BIT(argument_gprs[at]);
	return places;
}

/** For a nested function's static chain and a variadic one's count, which a prologue takes at once. */
static bool begins_by_reading(const struct routine *routine, int gpr)
{
	for (const struct step *step = &routine->steps.items[routine->blocks.items[routine->entry].first];
	     step < routine->steps.items + routine->steps.count && !insn_is_call(&step->insn); step++) {
		const struct insn *insn = &step->insn;
		if (!(insn->gprs_used >> gpr & 1) || insn_is_push(insn))
			continue;
		return memchr(step->effect.sources, gpr, step->effect.source_count) ||
		       (insn->operand_count && insn->operands[0].address.base == gpr);
	}
	return false;
}

static uint64_t places_read(struct address_space *space, const struct code_mapping *code,
                            const struct function *function, struct signature signature)
{
	insn_list insns = { 0 };
	uint64_t places = declared_places(signature);
	decode_function(space, code, function, &insns);
	if (insns.count) {
		struct routine routine;
		loop_map_build_routine(space, code, &insns, function, &routine);
		vec_each(step, &routine.steps)
			if (step->call.never_returns) // so no recorded call came this way
				step->call.reads = step->call.may_read = 0;
		struct call_effects effects = routine_call_effects(&routine);
		places = effects.reads | (effects.may_read & places) |
		         begins_by_reading(&routine, GPR_R10) * PLACE_BIT(GPR_R10) |
		         begins_by_reading(&routine, GPR_RAX) * PLACE_BIT(GPR_RAX);
		routine_free(&routine);
	}
	vec_free(&insns);
	return places;
}

static void classify_result(const struct type *type, struct play_function *ret)
{
	bool is_word = (type->kind == TYPE_SCALAR || type->kind == TYPE_POINTER) && type->size <= WORD;
	ret->result = type->kind == TYPE_VOID ? RESULT_NONE
	              : !is_word              ? RESULT_OTHER
	              : type->is_floating     ? RESULT_FLOATING
	                                      : RESULT_INTEGER;
	ret->result_bytes = is_word ? type->size : 0;
}

static struct code_place place_of(const struct image *image, ph_addr address)
{
	return (struct code_place){ image->inode, address - (module_info(image->module)->extent.begin &
		                                             -(uint64_t)PAGE_BYTES) };
}

uint32_t functions_add(struct recorder *recorder, const struct placed_image *placed,
                       struct play_function function)
{
	vec_push(&recorder->playback.functions, function);
	vec_push(&recorder->places, place_of(placed->image, function.entry - placed->bias));
	return recorder->places.count - 1;
}

static void add_function(struct recorder *recorder, struct address_space *space,
                         const struct placed_image *placed, const struct function *function)
{
	static const struct type unknown = { .kind = TYPE_STRUCT };
	struct play_function added = { .entry = placed->bias + function->entry };
	struct code_mapping code;
	struct inline_frame frame;
	if (u64_map_get(&recorder->entries.functions, added.entry) ||
	    !address_space_code_at(space, added.entry, false, &code))
		return;
	bool is_described = module_inline_frames(placed->image->module, function->entry, &frame, 1);
	const struct type *result =
		is_described && frame.returns && !function->is_assembly ? frame.returns : &unknown;
	struct signature signature = signature_of(function, result);
	uint64_t places = places_read(space, &code, function, signature);
	added.name = ph_strdup(function->place.function);
	added.gprs = places;
	added.vectors = places >> PLACE_VECTOR;
	added.vector_bytes = signature.vector_bytes;
	classify_result(result, &added);
	functions_add(recorder, placed, added);
	u64_map_put(&recorder->entries.functions, added.entry, (void *)recorder->playback.functions.count);
}

struct search {
	struct recorder *recorder;
	struct address_space *space;
	const struct placed_image *placed;
	const char *name;
	bool is_found;
};

static bool visit_function(void *context, const struct function *function)
{
	struct search *search = context;
	if (source_name_matches(function->place.function, search->name)) {
		add_function(search->recorder, search->space, search->placed, function);
		search->is_found = true;
	}
	return true;
}

static struct ph_error *find_named(struct recorder *recorder, struct address_space *space, const char *name)
{
	struct search search = { .recorder = recorder, .space = space, .name = name };
	bool is_inlined = false;
	if (!*name)
		return ph_error_hint(ph_error_new("-fragments has an empty name"),
		                     "give names as in: -fragments f,g");
	if (names_loop(name))
		return named_loop_find(space, name, &recorder->entries.loops);
	vec_each(placed, &space->images) {
		if (!placed->image->own)
			continue;
		search.placed = placed;
		module_each_function(placed->image->module, visit_function, &search);
		is_inlined |= !search.is_found && module_has_function(placed->image->module, name);
	}
	if (search.is_found)
		return NULL;
	if (is_inlined)
		return ph_error_hint(
			ph_error_new("%s is inlined everywhere, so it has no calls to record", name),
			"name the loop that calls it, as SRC:LINE; or mark it __attribute__((noinline))");
	return ph_error_hint(ph_error_new("there is no function named %s", name),
	                     "it must be built with -g, in the program or a library that it starts with");
}

static void find_library_entries(struct recorder *recorder, const struct placed_image *placed)
{
	const struct symbol *symbols;
	for (size_t at = 0, count = module_symbols(placed->image->module, &symbols); at < count; at++) {
		const struct symbol *symbol = &symbols[at];
		if (symbol->kind != SYMBOL_FUNCTION)
			continue;
		if (strcmp(symbol->name, "getenv") == 0 && !placed->image->is_loader)
			recorder->getenv_place = place_of(placed->image, symbol->address);
		for (size_t known = 0; known < ARRAY_LENGTH(stream_functions); known++)
			if (strcmp(symbol->name, stream_functions[known]) == 0)
				u64_map_put(&recorder->entries.streams, placed->bias + symbol->address,
				            recorder);
	}
}

struct ph_error *functions_find(struct recorder *recorder, struct address_space *space)
{
	recorder->space = space;
	vec_each(placed, &space->images)
		find_library_entries(recorder, placed);
	struct ph_error *err = NULL;
	vec_each(name, &recorder->names)
		err = err ?: find_named(recorder, space, *name);
	return err;
}

// dwarf/info/statics.c: variables with fixed addresses. The symbol table says whether an address can be a
// variable's, and in which unit to look; a unit is then scanned for addresses only, and a variable is
// built when it is asked for.
#include "dwarf/elf/data_symbols.h"
#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/elf/names.h"
#include "dwarf/info/scope.h"
#include "dwarf/info/variable.h"

/** Keeps thread-local offsets apart from addresses. */
#define THREAD_KEY (UINT64_C(1) << 63)

struct static_entry {
	uint64_t key;
	uint64_t die;
	uint32_t line;
	const struct variable *variable;
};

struct statics {
	struct debug *debug;
	struct data_symbols symbols;
	struct range_index spans; // to places in `symbols`; or to keys, if that is not complete
	bool spans_made;
	struct u64_map by_key;
	VEC(struct static_entry *) entries; // as found
	VEC(const struct variable *) thread_variables;
	bool thread_variables_found;
};

static void free_statics(void *subject)
{
	struct statics *statics = subject;
	u64_map_free(&statics->by_key, NULL);
	vec_free(&statics->entries);
	vec_free(&statics->thread_variables);
}

static struct statics *statics_of(struct module *module)
{
	struct debug *debug = module_debug(module);
	if (debug && !debug->statics) {
		debug->statics = arena_new(debug->arena, struct statics);
		debug->statics->debug = debug;
		debug->statics->symbols = data_symbols_read(module);
		arena_defer(debug->arena, free_statics, debug->statics);
	}
	return debug ? debug->statics : NULL;
}

static bool key_of_die(const struct die *die, uint64_t *ret)
{
	const struct module *module = die->unit->debug->module;
	enum fixed_kind kind = die_fixed_address(die, ret);
	if (kind != FIXED_THREAD) // what the linker discarded is at 0
		return kind == FIXED_STATIC && *ret && module_segment_at(module, *ret);
	// In a split unit gcc gives the address in the template, and not the offset.
	if (die->unit->source->is_split && *ret >= module->info.tls_size)
		*ret -= module->info.tls_address;
	bool exists = *ret < module->info.tls_size;
	*ret |= THREAD_KEY;
	return exists;
}

static void note_variable(struct unit *unit, const struct die_child *child, void *context)
{
	struct statics *statics = context;
	struct die die;
	uint64_t key;
	if (child->tag != DW_TAG_variable || !child->is_placed ||
	    !die_read(unit->debug, child->offset, &die) || !key_of_die(&die, &key))
		return;
	const struct static_entry *known = u64_map_get(&statics->by_key, key);
	if (known && !unit_is_fortran(unit)) // where each procedure declares a COMMON block anew
		return;
	if (!die.name.text &&
	    !(die_resolve(unit->debug, child->offset, &die) && die.name.text)) // clang lists string literals
		return;
	struct static_entry *entry = arena_new(unit->debug->arena, struct static_entry);
	*entry = (struct static_entry){ .key = key,
		                        .die = child->offset,
		                        .line = attribute_number(&die.line) };
	// gfortran lists procedures last to first, and the first declaration gives the name.
	if (!known || (known->die > unit->root && known->die < unit->end && entry->line < known->line))
		u64_map_put(&statics->by_key, key, entry);
	vec_push(&statics->entries, entry);
}

static void scan_unit(struct statics *statics, struct unit *unit, enum walk_depth depth)
{
	// Only in C and C++ does a symbol's name show whether it belongs to a function.
	if (!unit_is_c(unit) && !unit_is_cxx(unit))
		depth = WALK_EVERYTHING;
	if (unit->statics_depth >= depth)
		return;
	unit->statics_depth = depth;
	unit_walk(unit, depth, note_variable, statics);
}

static void scan_everything(struct statics *statics)
{
	vec_each(unit, &statics->debug->units)
		scan_unit(statics, unit, WALK_EVERYTHING);
}

static uint64_t key_of_symbol(const struct data_symbol *symbol)
{
	return symbol->address | (symbol->is_thread_local ? THREAD_KEY : 0);
}

/** Malloc'd. clang's symbols are "function.variable" in C; C++'s demangle to "function::variable". */
static char *function_in_symbol(const char *symbol, const char *variable)
{
	char *name = name_demangle(symbol);
	char *separator = ph_format("%s%s", name ? "::" : ".", variable);
	if (!name)
		name = ph_strdup(symbol);
	char *end = strstr(name, separator);
	free(separator);
	if (end) {
		*end = '\0';
		return name;
	}
	free(name);
	return NULL;
}

static const char *declaring_function(const struct statics *statics, const struct die *die, uint64_t key)
{
	uint64_t function = die_enclosing_function(statics->debug, die->declaration);
	const char *name = function ? callee_at(statics->debug, function)->name : NULL;
	if (name || !function)
		return name;
	// clang puts the statics of a function that is inlined everywhere under a DIE with no name.
	for (size_t i = 0; i < statics->symbols.count; i++)
		if (key_of_symbol(&statics->symbols.items[i]) == key)
			return arena_take_text(
				statics->debug->arena,
				function_in_symbol(statics->symbols.items[i].name, die->name.text));
	return NULL;
}

static const struct variable *variable_of(const struct statics *statics, struct static_entry *entry)
{
	struct die die;
	if (entry->variable || !die_resolve(statics->debug, entry->die, &die) || !die.name.text)
		return entry->variable;
	const char *name = die_qualified_name(&die);
	struct variable *variable = &variable_record_new(&die, name ? name : die.name.text,
	                                                 declaring_function(statics, &die, entry->key))
	                                     ->variable;
	variable->storage = entry->key & THREAD_KEY ? VARIABLE_THREAD : VARIABLE_STATIC;
	variable->address = entry->key & ~THREAD_KEY;
	return entry->variable = variable;
}

static bool unit_is_of_file(const struct unit *unit, const char *file)
{
	return strcmp(basename((unit->importer ?: unit)->name), file) == 0;
}

/** The linker lays data out in the order of the units, so a global lies soon after its neighbours. */
static size_t likeliest_unit(const struct statics *statics, const struct data_symbol *symbol)
{
	enum { MAX_NEIGHBOURS = 64 };
	const struct debug *debug = statics->debug;
	for (int looked = 0; symbol > statics->symbols.items && looked < MAX_NEIGHBOURS; looked++) {
		symbol--;
		const struct static_entry *entry = u64_map_get(&statics->by_key, key_of_symbol(symbol));
		if (entry)
			return unit_of_die(debug, entry->die) - debug->units.items;
		for (size_t i = 0; symbol->file && i < debug->units.count; i++)
			if (unit_is_of_file(&debug->units.items[i], symbol->file))
				return i;
	}
	return 0;
}

static struct static_entry *search_units(struct statics *statics, const struct data_symbol *symbol,
                                         const char *file)
{
	struct debug *debug = statics->debug;
	size_t first = file ? 0 : likeliest_unit(statics, symbol);
	struct static_entry *entry = NULL;
	for (size_t i = 0; i < debug->units.count && !entry; i++) {
		struct unit *unit = &debug->units.items[(first + i) % debug->units.count];
		if (file && !unit_is_of_file(unit, file))
			continue;
		scan_unit(statics, unit,
		          symbol->may_be_in_function || file ? WALK_EVERYTHING : WALK_TOP_LEVEL);
		entry = u64_map_get(&statics->by_key, key_of_symbol(symbol));
	}
	return entry;
}

static const struct variable *variable_of_symbol(struct statics *statics, const struct data_symbol *symbol)
{
	struct static_entry *entry = u64_map_get(&statics->by_key, key_of_symbol(symbol));
	if (!entry)
		entry = search_units(statics, symbol, symbol->file);
	return entry ? variable_of(statics, entry) : NULL;
}

static void add_symbol_spans(struct statics *statics)
{
	for (size_t i = 0; i < statics->symbols.count; i++) {
		const struct data_symbol *symbol = &statics->symbols.items[i];
		if (!symbol->is_thread_local)
			range_index_add(
				&statics->spans,
				(struct address_range){ symbol->address, symbol->address + symbol->size }, i);
	}
}

static void add_variable_spans(struct statics *statics)
{
	scan_everything(statics);
	vec_each(entry, &statics->entries) {
		const struct variable *variable = variable_of(statics, *entry);
		if (variable && variable->storage == VARIABLE_STATIC)
			range_index_add(&statics->spans,
			                (struct address_range){ variable->address,
			                                        variable->address + variable->type->size },
			                variable->address);
	}
}

static const struct range_index *spans_of(struct statics *statics)
{
	if (statics->spans_made)
		return &statics->spans;
	if (statics->symbols.complete)
		add_symbol_spans(statics);
	else
		add_variable_spans(statics);
	range_index_seal(&statics->spans, statics->debug->arena);
	statics->spans_made = true;
	return &statics->spans;
}

/** The variable at `end`, or in a COMMON block the one after the padding there. */
static struct static_entry *entry_following(const struct statics *statics, const struct variable *variable,
                                            uint64_t end, uint64_t limit)
{
	enum { MAX_ALIGNMENT = 16 };
	struct static_entry *next = u64_map_get(&statics->by_key, end);
	while (!next && variable->is_fortran && end % MAX_ALIGNMENT && ++end < limit)
		next = u64_map_get(&statics->by_key, end);
	return next;
}

/** One symbol may cover several variables, as a Fortran common block's does, or padding after one. */
static const struct variable *narrow_to_variable(struct statics *statics, const struct variable *variable,
                                                 ph_addr address, struct address_range *extent)
{
	while (variable && variable->type->size && variable->type->size <= extent->end - variable->address) {
		uint64_t end = variable->address + variable->type->size;
		struct static_entry *next = entry_following(statics, variable, end, extent->end);
		if (!next && !variable->is_fortran &&
		    variable->type->kind == TYPE_STRUCT) // it may end in an initialised flexible array
			break;
		if (address < end) {
			extent->end = end;
			break;
		}
		extent->begin = ph_max(extent->begin, end);
		if (next && address < next->key) {
			extent->end = next->key;
			return NULL;
		}
		if (next)
			extent->begin = ph_max(extent->begin, next->key);
		variable = next ? variable_of(statics, next) : NULL;
	}
	return variable;
}

const struct variable *module_static_at(struct module *module, ph_addr address,
                                        struct address_range *extent_ret)
{
	*extent_ret = (struct address_range){ 0, UINT64_MAX };
	if (!module_debug_file(module) || !address_may_hold_variable(module, address, extent_ret))
		return NULL;
	struct statics *statics = statics_of(module);
	if (!statics)
		return NULL;
	const struct indexed_range *span = range_index_find(spans_of(statics), address);
	*extent_ret = range_index_extent(&statics->spans, address);
	if (!span)
		return NULL;
	if (!statics->symbols.complete)
		return variable_of(statics, u64_map_get(&statics->by_key, span->value));
	return narrow_to_variable(statics, variable_of_symbol(statics, &statics->symbols.items[span->value]),
	                          address, extent_ret);
}

static void find_thread_variables(struct statics *statics)
{
	if (!statics->symbols.complete)
		scan_everything(statics);
	for (size_t i = 0; i < statics->symbols.count; i++)
		if (statics->symbols.items[i].is_thread_local)
			variable_of_symbol(statics, &statics->symbols.items[i]);
	vec_each(entry, &statics->entries)
		if ((*entry)->key & THREAD_KEY && u64_map_get(&statics->by_key, (*entry)->key) == *entry &&
		    variable_of(statics, *entry))
			vec_push(&statics->thread_variables, (*entry)->variable);
	statics->thread_variables_found = true;
}

size_t module_thread_variables(struct module *module, const struct variable *const **ret)
{
	struct statics *statics = module->info.tls_size ? statics_of(module) : NULL;
	if (statics && !statics->thread_variables_found)
		find_thread_variables(statics);
	*ret = statics ? statics->thread_variables.items : NULL;
	return statics ? statics->thread_variables.count : 0;
}

void module_each_static(struct module *module, bool (*visit)(void *context, const struct variable *variable),
                        void *context)
{
	struct statics *statics = statics_of(module);
	if (!statics)
		return;
	scan_everything(statics);
	vec_each(entry, &statics->entries) {
		const struct variable *variable = variable_of(statics, *entry);
		if (variable && !visit(context, variable))
			return;
	}
}

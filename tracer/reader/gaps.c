// Warns of the objects that a module's way of being built hides.
#include "tracer/program/own_modules.h"
#include "tracer/reader/reader.h"

static const struct sanitizer {
	const char *symbol, *name, *option, *hides;
} sanitizers[] = {
	{ "__asan_init", "AddressSanitizer", "address", "frames and blocks" },
	{ "__safestack_init", "SafeStack", "safe-stack", "a stack" },
};

static bool has_symbol(struct module *module, const char *name)
{
	const struct module_slot *slots;
	const struct symbol *symbols;
	bool has = false;
	for (size_t at = 0, count = module_slots(module, &slots); !has && at < count; at++)
		has = strcmp(slots[at].name ?: "", name) == 0;
	for (size_t at = 0, count = module_symbols(module, &symbols); !has && at < count; at++)
		has = strcmp(symbols[at].name, name) == 0;
	return has;
}

void warn_of_gaps(struct traced_process *process, struct image *image)
{
	if (image->gaps_are_told || !image->module || (!image->own && path_is_system_library(image->path)))
		return;
	image->gaps_are_told = true;
	struct emitter *emitter = &process->trace->emitter;
	struct ph_error *missing = module_missing_debug_info(image->module);
	if (missing)
		emit_warning(emitter, image->own, "%s; the arrays that it describes are not traced",
		             missing->message);
	else if (image->own && module_has_only_lines(image->module)) // others' libraries often come so
		emit_warning(emitter, image == process->space.executable.image,
		             "%s has line tables but no variables, as after -g1 or -gline-tables-only, so "
		             "its static and local arrays are not traced; build it with -g",
		             image->path);
	ph_error_free(missing);
	for (size_t at = 0; image->own && at < ARRAY_LENGTH(sanitizers); at++)
		if (has_symbol(image->module, sanitizers[at].symbol))
			emit_warning(emitter, true,
			             "%s is built with %s, which hides arrays in %s of its own; build it "
			             "without -fsanitize=%s",
			             image->path, sanitizers[at].name, sanitizers[at].hides,
			             sanitizers[at].option);
}

// `phtrace vars`: lists what can be traced in a program or a running process.
#include <unistd.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "core/program_path.h"
#include "dwarf/select/catalog.h"
#include "report/variables.h"
#include "tracer/program/own_modules.h"

static struct ph_error *open_modules(const struct options *options, own_modules *ret)
{
	if (options->operand_count != (options->pid ? 0 : 1))
		return ph_error_hint(ph_error_new("vars takes one program or one process"),
		                     "try: phtrace vars PROG, or: phtrace vars -p PID");
	if (options->pid)
		return own_modules_of_process(options->pid, ret);
	// Nothing is run, so a library serves too, and a file here comes before one in PATH.
	char *path = access(options->operands[0], F_OK) == 0 ? ph_strdup(options->operands[0]) : NULL;
	struct ph_error *err = path ? NULL : find_program(options->operands[0], &path);
	err = err ?: own_modules_of_file(path, ret);
	free(path);
	return err;
}

typedef VEC(struct variable_row) variable_rows;

static struct ph_error *write_rows(const void *rows, FILE *out)
{
	const variable_rows *list = rows;
	return report_variables_json(list->items, list->count, out);
}

static struct ph_error *print_rows(const variable_rows *rows, struct output *json)
{
	struct ph_error *err = output_write(json, write_rows, rows);
	return err || output_is_stdout(json) ? err : report_variables_text(rows->items, rows->count, stdout);
}

static struct ph_error *list_variables(const own_modules *modules, struct output *json)
{
	catalog_entries entries = { 0 };
	variable_rows rows = { 0 };
	catalog_build(modules->items, modules->count, &entries);
	vec_each(entry, &entries)
		vec_push(&rows, (struct variable_row){ entry->expression, entry->type_name, entry->place,
		                                       entry->storage, entry->kind });
	struct ph_error *err = print_rows(&rows, json);
	vec_free(&rows);
	catalog_free(&entries);
	return err;
}

static struct ph_error *run_vars(const struct options *options, struct trace_outcome *outcome)
{
	(void)outcome;
	own_modules modules = { 0 };
	struct ph_error *err = open_modules(options, &modules);
	if (err)
		return err;
	struct outputs outputs = { .options = options };
	struct output *json;
	vec_each(module, &modules)
		outputs_add_input(&outputs, module_info(*module)->path);
	err = outputs_add_json(&outputs, &json) ?: list_variables(&modules, json);
	outputs_close(&outputs);
	vec_each(module, &modules)
		if (!err && module_is_damaged(*module))
			err = ph_error_hint(
				ph_error_new(
					"the debug information of %s is damaged, so variables may be missing",
					module_info(*module)->path),
				"build it again");
	own_modules_close(&modules);
	return err;
}

const struct command command_vars = {
	.name = "vars",
	.usage = "vars PROG | -p PID\tlist what can be traced",
	.example = "vars ./prog",
	.manual = "phtrace",
	.rewordings = { { "p", "list those of this running process" },
	                { "json", "also write the list as JSON; - is standard output" } },
	.shared = "p json force",
	.run = run_vars,
};

#include "cli/balance_files.h"

#include <sys/stat.h>
#include <unistd.h>

#include "analysis/balance/input.h"
#include "cli/output.h"
#include "events/file/trace_file.h"

static bool is_stdout(const struct balance_file *file)
{
	struct stat named, standard;
	if (!file->path || strcmp(file->path, "-") == 0)
		return file->path != NULL;
	return stat(file->path, &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
	       !S_ISCHR(named.st_mode) && named.st_dev == standard.st_dev && named.st_ino == standard.st_ino;
}

bool balance_files_use_stdout(const struct balance_file *files, size_t count)
{
	for (size_t at = 0; at < count; at++)
		if (is_stdout(&files[at]))
			return true;
	return false;
}

static bool is_special(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

static struct ph_error *check_file(const struct balance_file *files, size_t index, const struct graph *graph,
                                   struct json_output *probe)
{
	const struct balance_file *file = &files[index];
	if (is_stdout(file) && balance_files_use_stdout(files, index))
		return ph_error_new("%s cannot share standard output with another option", file->option);
	if (is_stdout(file) && !file->write)
		return ph_error_new("the plan of a trace is binary; give %s a file", file->option);
	// Opening and closing a pipe would end its reader's input.
	struct ph_error *err =
		json_output_open(file->path && is_special(file->path) ? NULL : file->path, probe);
	if (err)
		return ph_error_hint(err, "give %s a file that can be written", file->option);
	for (size_t at = 0; !err && at < graph->files.count; at++)
		err = check_distinct(file->option, file->path, graph->files.items[at]);
	for (size_t at = 0; !err && at < index; at++)
		err = check_distinct(file->option, file->path, files[at].path);
	return err;
}

struct ph_error *balance_files_check(const struct balance_file *files, size_t count,
                                     const struct graph *graph)
{
	struct json_output *probes = ph_calloc(count, sizeof(*probes));
	struct ph_error *err = NULL;
	size_t tried = 0;
	for (; !err && tried < count; tried++) {
		probes[tried].fd = -1;
		err = check_file(files, tried, graph, &probes[tried]);
	}
	while (tried--)
		json_output_close(&probes[tried]);
	free(probes);
	return err;
}

static struct ph_error *write_trace_plan(const char *path, const struct balance *balance)
{
	struct trace_writer *writer = NULL;
	struct ph_error *err =
		trace_writer_open(path, &writer) ?: plan_from_trace(balance, trace_writer_sink(writer));
	return ph_error_first(err, trace_writer_close(writer));
}

struct balance_document {
	const struct balance_file *file;
	const struct balance *balance;
};

static struct ph_error *write_document(const void *what, FILE *out)
{
	const struct balance_document *document = what;
	return document->file->write(document->balance, out);
}

static struct ph_error *write_file(struct balance_file *file, const struct balance *balance)
{
	if (is_stdout(file))
		return file->write(balance, stdout);
	struct ph_error *err = is_special(file->path) ? NULL : draft_begin(file->path, &file->draft);
	if (err)
		return err;
	const char *path = file->draft.path ?: file->path;
	if (file->write)
		return write_and_close(fopen(path, "we"), file->path, write_document,
		                       &(struct balance_document){ file, balance });
	return error_of_writing(file->path, write_trace_plan(path, balance));
}

struct ph_error *balance_files_write(struct balance_file *files, size_t count, const struct balance *balance)
{
	struct ph_error *err = NULL;
	struct write_signals signals = write_signals_ignore();
	for (struct balance_file *file = files; !err && file < files + count; file++)
		err = file->path ? write_file(file, balance) : NULL;
	for (struct balance_file *file = files; file < files + count; file++)
		err = draft_finish(&file->draft, err);
	write_signals_restore(signals);
	return err;
}

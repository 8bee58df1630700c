#include <errno.h>
#include <sys/stat.h>

#include "analysis/balance/readers.h"
#include "events/file/trace_format.h"

struct ph_error *error_in(const char *place, struct ph_error *err)
{
	if (err && !err->os_error) {
		char *message = ph_format("%s: %s", place, err->message);
		free(err->message);
		err->message = message;
	}
	return err;
}

static bool is_trace(const char *path)
{
	char magic[TRACE_MAGIC_BYTES];
	FILE *file = fopen(path, "rbe");
	if (!file)
		return false;
	bool matches =
		fread(magic, sizeof(magic), 1, file) == 1 && !memcmp(magic, TRACE_MAGIC, sizeof(magic));
	fclose(file);
	return matches;
}

static struct ph_error *read_document(const json_t *root, struct graph *graph)
{
	if (member(root, "fragments"))
		return read_fragment_graph(root, graph);
	if (member(root, "workflow"))
		return read_workflow(root, graph);
	if (member(root, "phases"))
		return ph_error_hint(ph_error_new("this is the vt data of one rank"),
		                     "give the folder that holds every rank's file, and -phase N");
	return ph_error_hint(ph_error_new("this JSON has neither \"fragments\" nor \"workflow\""),
	                     "balance reads saved traces, fragment graphs, WfFormat and folders of vt data; "
	                     "see phtrace-balance(1)");
}

static struct ph_error *read_any(const char *path, int64_t phase, struct graph *graph)
{
	struct stat status = { 0 };
	if (strcmp(path, "-") != 0 && stat(path, &status) != 0)
		return ph_error_os(errno, "cannot read %s", path);
	if (S_ISDIR(status.st_mode))
		return read_vt_folder(path, phase, graph);
	vec_push(&graph->files, ph_strdup(strcmp(path, "-") == 0 ? "/dev/stdin" : path));
	json_t *root = NULL;
	struct ph_error *err = S_ISREG(status.st_mode) && is_trace(path)
	                               ? read_trace(path, graph)
	                               : document_load(path, &root) ?: read_document(root, graph);
	json_decref(root);
	if (!err && phase != NO_PHASE)
		return ph_error_new("-phase applies only to a folder of vt data");
	return err;
}

struct ph_error *graph_read(const char *path, int64_t phase, struct graph *ret)
{
	*ret = graph_empty();
	return error_in(strcmp(path, "-") == 0 ? "standard input" : path,
	                read_any(path, phase, ret) ?: graph_finish(ret));
}

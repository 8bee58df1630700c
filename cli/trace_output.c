#include "cli/trace_output.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/** NULL unless mpirun or the like started this. */
static const char *mpi_rank(void)
{
	static const char *const names[] = { "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
		                             "SLURM_PROCID" };
	for (size_t at = 0; at < ARRAY_LENGTH(names); at++) {
		const char *rank = getenv(names[at]);
		if (rank && *rank && !rank[strspn(rank, "0123456789")])
			return rank;
	}
	return NULL;
}

static char *expand_path(const char *pattern, pid_t pid)
{
	char *path = NULL;
	size_t size;
	FILE *out = open_memstream(&path, &size);
	if (!out)
		ph_out_of_memory();
	for (const char *at = pattern; *at; at++) {
		int code = *at == '%' && at[1] && strchr("pr%", at[1]) ? *++at : 0;
		if (code == 'p')
			fprintf(out, "%d", pid);
		else if (code == 'r')
			fputs(mpi_rank() ?: "0", out);
		else
			fputc(*at, out);
	}
	if (fclose(out) != 0)
		ph_out_of_memory();
	return path;
}

// This kind of lock is not inherited by the guardian, which may outlive us. Some file systems have none.
static bool is_locked_by_another(int fd)
{
	return fcntl(fd, F_SETLK, &(struct flock){ .l_type = F_WRLCK }) != 0 &&
	       (errno == EAGAIN || errno == EACCES);
}

static struct ph_error *open_writer(struct trace_output *trace)
{
	const char *path;
	struct ph_error *err = output_begin(trace->output, &path) ?: trace_writer_open(path, &trace->writer);
	// Reading the old file's kind has ended our lock on it, as closing any descriptor does.
	if (!err && trace->output->target && (trace->lock = open(path, O_WRONLY | O_CLOEXEC)) > 0) {
		is_locked_by_another(trace->output->fd);
		is_locked_by_another(trace->lock);
	}
	return err;
}

static struct ph_error *pass_on(struct trace_output *trace, const struct event *event)
{
	struct event_sink *file = trace->writer ? trace_writer_sink(trace->writer) : NULL;
	return file ? output_error(trace->output, file->accept(file, event)) : NULL;
}

static struct ph_error *save(struct event_sink *sink, const struct event *event)
{
	struct trace_output *trace = (struct trace_output *)sink;
	if (!trace->output)
		return NULL;
	struct ph_error *err = trace->has_begun || trace->writer ? NULL : open_writer(trace);
	trace->has_begun = true;
	return err ?: pass_on(trace, event) ?: event->kind == EVENT_START ? output_commit(trace->output) : NULL;
}

struct trace_output trace_output_none(void)
{
	return (struct trace_output){ .sink.accept = save };
}

/** `*is_busy_ret` says that another phtrace is saving its trace there. */
static struct ph_error *claim(struct trace_output *trace, struct outputs *outputs, const char *path,
                              bool *is_busy_ret)
{
	struct ph_error *err = outputs_add(outputs, "-o", path, FILE_TRACE, &trace->output);
	*is_busy_ret = !err && trace->output->target && is_locked_by_another(trace->output->fd);
	trace->output->created &= !*is_busy_ret;
	// Opening a pipe waits for its reader, which is best done before the program starts.
	return err ?: trace->output->target ? NULL : open_writer(trace);
}

struct ph_error *trace_output_open(struct trace_output *trace, struct outputs *outputs, const char *pattern,
                                   pid_t pid)
{
	char *path = expand_path(pattern, pid);
	bool is_busy;
	struct ph_error *err = claim(trace, outputs, path, &is_busy);
	// If one rank were refused, mpirun would kill the others, and cut their trace short.
	if (is_busy && mpi_rank()) {
		char *own = ph_format("%s.%s", path, mpi_rank());
		fprintf(stderr,
		        "phtrace: %s is in use, so rank %s saves to %s; %%r in the name gives each its own\n",
		        path, mpi_rank(), own);
		err = claim(trace, outputs, own, &is_busy);
		free(own);
	}
	free(path);
	if (is_busy)
		return ph_error_hint(
			ph_error_new("another phtrace is saving its trace to %s", trace->output->path),
			"choose another name, or put %%p in it for the process id");
	return err;
}

struct ph_error *trace_output_close(struct trace_output *trace)
{
	struct ph_error *err = output_error(trace->output, trace_writer_close(trace->writer));
	if (trace->lock > 0)
		close(trace->lock);
	*trace = trace_output_none();
	return err;
}

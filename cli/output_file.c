#include "cli/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/text.h"

static bool are_one_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_file_at(const struct stat *file, const char *path)
{
	struct stat other;
	return path && stat(path, &other) == 0 && are_one_file(file, &other);
}

static bool is_file_of(const struct stat *file, int fd)
{
	struct stat other;
	return fstat(fd, &other) == 0 && are_one_file(file, &other);
}

// A trace is binary and goes on for the whole run, so it never shares a stream.
static int standard_stream(const struct output *output)
{
	struct stat status;
	if (!output->path || output->kind == FILE_TRACE)
		return -1;
	if (strcmp(output->path, "-") == 0)
		return STDOUT_FILENO;
	if (stat(output->path, &status) != 0 || S_ISCHR(status.st_mode))
		return -1;
	return is_file_of(&status, STDOUT_FILENO)   ? STDOUT_FILENO
	       : is_file_of(&status, STDERR_FILENO) ? STDERR_FILENO
	                                            : -1;
}

bool output_is_stdout(const struct output *output)
{
	return standard_stream(output) == STDOUT_FILENO;
}

static struct ph_error *cannot_write(const struct output *output, int cause)
{
	return ph_error_os(cause, "cannot write %s", output->path);
}

struct ph_error *output_error(const struct output *output, struct ph_error *err)
{
	return err && err->os_error ? ph_error_first(cannot_write(output, err->os_error), err) : err;
}

/** The name by which the command reads or writes this file otherwise, or NULL. */
static const char *other_use(const struct outputs *outputs, const struct stat *file)
{
	vec_each(input, &outputs->inputs)
		if (is_file_at(file, *input))
			return *input;
	for (char **word = outputs->options->operands; *word; word++) {
		const char *value = strchr(*word, '='); // as in --input=FILE
		if (is_file_at(file, *word) || (value && is_file_at(file, value + 1)))
			return *word;
	}
	for (size_t at = 0; at + 1 < outputs->count; at++)
		if (is_file_of(file, outputs->items[at].fd))
			return outputs->items[at].path;
	return is_file_of(file, STDIN_FILENO) ? "standard input" : NULL;
}

static struct ph_error *check_kind(const struct output *output)
{
	struct stat status;
	if (output->is_forced || stat(output->path, &status) != 0 ||
	    !(S_ISBLK(status.st_mode) || (S_ISREG(status.st_mode) && status.st_size)))
		return NULL;
	enum file_kind found = S_ISREG(status.st_mode) ? file_kind_of(output->path) : FILE_OTHER;
	if (found == output->kind)
		return NULL;
	return ph_error_hint(ph_error_new("%s %s would overwrite %s with %s", output->option, output->path,
	                                  file_kind_name(found), file_kind_name(output->kind)),
	                     "choose another name, or give -force to replace it");
}

static struct ph_error *unwritable(const struct output *output, int cause)
{
	return ph_error_hint(cannot_write(output, cause), "give %s a file that can be written",
	                     output->option);
}

static struct ph_error *open_file(struct output *output, int flags)
{
	if ((output->fd = open(output->path, O_WRONLY | O_CLOEXEC | flags, 0666)) < 0)
		return unwritable(output, errno);
	output->target = realpath(output->path, NULL);
	return NULL;
}

// A new file is created now, which shows that it can be, and lets it be told from the others by its inode.
static struct ph_error *claim(const struct outputs *outputs, struct output *output)
{
	struct stat status;
	if (stat(output->path, &status) != 0) {
		struct ph_error *err = open_file(output, O_CREAT);
		if (err || fstat(output->fd, &status) != 0)
			return err ?: cannot_write(output, errno);
		output->created = true;
	}
	if (S_ISDIR(status.st_mode))
		return unwritable(output, EISDIR);
	// Opening and closing a pipe would end its reader's input.
	if (!S_ISREG(status.st_mode))
		return access(output->path, W_OK) ? unwritable(output, errno) : check_kind(output);
	const char *use = other_use(outputs, &status);
	if (use)
		return ph_error_hint(
			ph_error_new("%s %s would overwrite %s", output->option, output->path, use),
			"choose another name");
	return check_kind(output) ?: output->created ? NULL : open_file(output, 0);
}

void outputs_add_input(struct outputs *outputs, const char *path)
{
	vec_push(&outputs->inputs, path);
}

struct ph_error *outputs_add(struct outputs *outputs, const char *option, const char *path,
                             enum file_kind kind, struct output **ret)
{
	struct output *output = *ret = &outputs->items[outputs->count++];
	*output = (struct output){ option, ph_strdup(path), kind, outputs->options->force, .fd = -1 };
	for (const struct output *other = outputs->items; other < output; other++)
		if (output_is_stdout(other) && output_is_stdout(output))
			return ph_error_new("%s cannot share standard output with another option", option);
	return path && standard_stream(output) < 0 ? claim(outputs, output) : NULL;
}

struct ph_error *outputs_add_json(struct outputs *outputs, struct output **ret)
{
	return outputs_add(outputs, "-json", outputs->options->json_path, FILE_REPORT, ret);
}

static void output_close(struct output *output)
{
	struct stat status;
	// Another phtrace may have put its own file there since.
	if (output->created && fstat(output->fd, &status) == 0 && !status.st_size &&
	    is_file_at(&status, output->target))
		unlink(output->target);
	if (output->draft)
		unlink(output->draft);
	if (output->fd >= 0)
		close(output->fd);
	free(output->path);
	free(output->target);
	free(output->draft);
}

void outputs_close(struct outputs *outputs)
{
	while (outputs->count)
		output_close(&outputs->items[--outputs->count]);
	vec_free(&outputs->inputs);
}

/** Returns an errno value, or 0. */
static int create_draft(struct output *output)
{
	char *draft = ph_format("%.*s.phtrace-XXXXXX", (int)(basename(output->target) - output->target),
	                        output->target);
	int fd = mkostemp(draft, O_CLOEXEC), cause = errno;
	if (fd < 0) {
		free(draft);
		return cause;
	}
	struct stat status;
	if (output->kind != FILE_TRACE && fstat(output->fd, &status) == 0)
		(void)fchmod(fd, status.st_mode & ACCESSPERMS); // some file systems have no modes
	close(fd);
	output->draft = draft;
	return 0;
}

// Whoever holds a descriptor would go on seeing the old file, which may not even have a name.
static bool can_be_renamed(const struct output *output)
{
	static const char *const descriptors[] = { "/dev/fd/", "/dev/std", "/proc/" };
	for (size_t at = 0; at < ARRAY_LENGTH(descriptors); at++)
		if (starts_with(output->path, descriptors[at]))
			return false;
	return output->target;
}

struct ph_error *output_begin(struct output *output, const char **path_ret)
{
	// The traced program may have written there since the first check.
	struct ph_error *err = check_kind(output);
	int cause = err || !can_be_renamed(output) ? 0 : create_draft(output);
	*path_ret = output->draft ?: output->path;
	// For any other cause the file is written in place, since it may be though its folder may not.
	return cause == ENOSPC || cause == EDQUOT ? cannot_write(output, cause) : err;
}

static struct ph_error *write_and_close(const struct output *output, FILE *out, document_writer *write,
                                        const void *what)
{
	if (!out)
		return cannot_write(output, errno);
	// These would end phtrace with its drafts still there.
	sighandler_t on_size = signal(SIGXFSZ, SIG_IGN), on_pipe = signal(SIGPIPE, SIG_IGN);
	struct ph_error *err = output_error(output, write(what, out));
	if (fclose(out) != 0 && !err)
		err = cannot_write(output, errno);
	signal(SIGXFSZ, on_size);
	signal(SIGPIPE, on_pipe);
	return err;
}

struct ph_error *output_draft(struct output *output, document_writer *write, const void *what)
{
	if (!output->path)
		return NULL;
	int stream = standard_stream(output);
	if (stream >= 0)
		return stream == STDOUT_FILENO ? write(what, stdout) : write(what, stderr);
	const char *path;
	return output_begin(output, &path) ?: write_and_close(output, fopen(path, "we"), write, what);
}

struct ph_error *output_commit(struct output *output)
{
	if (output->draft && rename(output->draft, output->target) != 0)
		return cannot_write(output, errno);
	free(output->draft);
	output->draft = NULL;
	return NULL;
}

struct ph_error *output_write(struct output *output, document_writer *write, const void *what)
{
	return output_draft(output, write, what) ?: output_commit(output);
}

#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

bool json_output_is_stdout(const struct json_output *output)
{
	return output->path && strcmp(output->path, "-") == 0;
}

struct ph_error *json_output_open(const char *path, struct json_output *ret)
{
	*ret = (struct json_output){ .path = path, .fd = -1 };
	if (!path || json_output_is_stdout(ret))
		return NULL;
	ret->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	ret->created = ret->fd >= 0;
	if (!ret->created && errno == EEXIST)
		ret->fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
	if (ret->fd >= 0)
		return NULL;
	return ph_error_hint(ph_error_os(errno, "cannot write %s", path),
	                     "give -json a file that can be written, or - for standard output");
}

/** Standard output or error, if the file is one of them by another name, such as /dev/stdout; else -1. */
static int standard_twin(const struct stat *status)
{
	struct stat standard;
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (fstat(fd, &standard) == 0 && standard.st_dev == status->st_dev &&
		    standard.st_ino == status->st_ino)
			return fd;
	return -1;
}

static struct ph_error *write_to(int fd, const char *path, document_writer *write, const void *what)
{
	return write_and_close(fdopen(dup(fd), "w"), path, write, what);
}

static struct ph_error *replace_file(const struct json_output *output, document_writer *write,
                                     const void *what)
{
	struct draft draft = { 0 };
	bool has_own_name = strncmp(output->path, "/dev/fd/", strlen("/dev/fd/")) != 0;
	struct ph_error *err = has_own_name ? draft_begin(output->path, &draft) : NULL;
	if (draft.path) {
		err = write_and_close(fopen(draft.path, "we"), output->path, write, what);
	} else if (!err || (err->os_error != ENOSPC && err->os_error != EDQUOT)) {
		// The file may be written, though its folder may not.
		ph_error_free(err);
		err = ftruncate(output->fd, 0) ? ph_error_os(errno, "cannot write %s", output->path)
		                               : write_to(output->fd, output->path, write, what);
	}
	return draft_finish(&draft, err);
}

struct ph_error *json_output_write(struct json_output *output, document_writer *write, const void *what)
{
	if (output->fd < 0)
		return output->path ? write(what, stdout) : NULL;
	struct stat status;
	bool is_file = fstat(output->fd, &status) == 0 && S_ISREG(status.st_mode);
	int fd = is_file ? standard_twin(&status) : output->fd;
	struct write_signals signals = write_signals_ignore();
	struct ph_error *err =
		fd < 0 ? replace_file(output, write, what) : write_to(fd, output->path, write, what);
	write_signals_restore(signals);
	output->created &= err != NULL;
	return err;
}

void json_output_close(struct json_output *output)
{
	if (output->fd >= 0)
		close(output->fd);
	if (output->created)
		unlink(output->path);
}

struct ph_error *check_distinct(const char *option, const char *output, const char *input)
{
	struct stat a, b;
	if (output && input && stat(output, &a) == 0 && stat(input, &b) == 0 && S_ISREG(a.st_mode) &&
	    a.st_dev == b.st_dev && a.st_ino == b.st_ino)
		return ph_error_hint(ph_error_new("%s %s would overwrite %s", option, output, input),
		                     "choose another name");
	return NULL;
}

unsigned terminal_width(FILE *out)
{
	const char *kind = getenv("TERM");
	struct winsize size;
	if (!kind || strcmp(kind, "dumb") == 0 || ioctl(fileno(out), TIOCGWINSZ, &size) != 0)
		return 0;
	return size.ws_col ? size.ws_col : 80;
}

static struct ph_error *write_findings(const void *findings, FILE *out)
{
	return report_json(findings, out);
}

struct analysis *analysis_for(const struct options *options)
{
	struct analysis *analysis = analysis_create();
	analysis_set_thresholds(analysis, &options->thresholds);
	analysis_set_machine(analysis, options->cores, options->devices);
	analysis_allow_reassociation(analysis, options->reassociate);
	return analysis;
}

struct text_style text_style_for(const struct options *options, FILE *out)
{
	const char *no_colour = getenv("NO_COLOR");
	struct text_style style = { .width = terminal_width(out),
		                    .unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0,
		                    .all = options->all };
	style.colour = style.width && !(no_colour && *no_colour);
	return style;
}

struct ph_error *output_findings(const struct findings *findings, const struct options *options,
                                 struct json_output *json, FILE *out)
{
	struct text_style style = text_style_for(options, out);
	struct ph_error *err = json_output_write(json, write_findings, findings);
	struct ph_error *text_err =
		out == stdout && json_output_is_stdout(json) ? NULL : report_text(findings, &style, out);
	return ph_error_first(err, text_err);
}

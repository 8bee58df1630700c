#include "patch/check/steps.h"

enum { MOST_SHOWN_BYTES = 4000 };

static void keep_end(const byte_buffer *printed, byte_buffer *kept)
{
	for (size_t at = printed->count - ph_min(printed->count, MOST_SHOWN_BYTES); at < printed->count; at++)
		vec_push(kept, printed->items[at]);
}

struct ph_error *step_failed(const struct check *check, const struct subprocess_result *printed,
                             struct ph_error *err)
{
	keep_end(&printed->output, &check->result->failed_output);
	keep_end(&printed->errors, &check->result->failed_output);
	return err;
}

struct ph_error *step_blame_patch(const struct check *check, struct ph_error *err)
{
	check->result->is_patch_to_blame = err && !err->os_error && !*check->request->stop;
	return err;
}

void step_show(const struct check *check, const char *step)
{
	check->request->show_step(check->diff ? check->diff->name : "no trace yet", step);
}

static struct ph_error *run(const struct check *check, const struct layer *layer,
                            struct subprocess subprocess, struct subprocess_result *ret)
{
	*ret = (struct subprocess_result){ 0 };
	subprocess.stop = check->request->stop;
	struct ph_error *err =
		*check->request->stop ? NULL : layer_run(check->sandbox, layer, &subprocess, ret);
	return *check->request->stop ? ph_error_first(ph_error_new("the check was interrupted"), err) : err;
}

struct ph_error *step_open(const struct check *check, struct layer *ret)
{
	const struct check_request *request = check->request;
	return layer_open(check->sandbox, request->project ?: check->sandbox->directory, request->program,
	                  ret);
}

static struct ph_error *build_error(const char *side, const struct subprocess_result *printed)
{
	const char *errors = (const char *)printed->errors.items, *line = strcasestr(errors, "error:");
	while (line && line > errors && line[-1] != '\n')
		line--;
	return ph_error_new("building the %s copy failed%s%.*s", side, line ? ": " : "",
	                    line ? (int)strcspn(line, "\r\n") : 0, line ?: "");
}

struct ph_error *step_build(const struct check *check, const struct layer *layer, const char *side)
{
	const char *command[] = { "sh", "-c", check->request->build, NULL };
	struct subprocess_result printed;
	char *step = ph_format("building the %s copy", side);
	step_show(check, step);
	free(step);
	struct ph_error *err = run(check, layer, (struct subprocess){ .command = command }, &printed);
	if (!err && printed.wait_status)
		err = step_failed(check, &printed,
		                  sandbox_explain(check->sandbox, ph_error_hint(build_error(side, &printed),
		                                                                "BUILD runs in %s",
		                                                                check->sandbox->directory)));
	subprocess_result_free(&printed);
	return err;
}

static struct ph_error *apply(const struct check *check, const struct layer *layer, const char *diff,
                              const char *directory, const char *direction)
{
	const char *command[] = { "patch", "-p1", "--batch", "--binary", direction, NULL };
	struct subprocess_result printed;
	struct ph_error *err =
		run(check, layer, (struct subprocess){ command, directory, diff, .input_size = strlen(diff) },
	            &printed);
	if (!err && printed.wait_status)
		err = step_failed(check, &printed, ph_error_new("patching the copy failed"));
	subprocess_result_free(&printed);
	return err;
}

struct ph_error *step_touch(const struct check *check, const struct layer *layer)
{
	const struct check_request *request = check->request;
	return apply(check, layer, request->diff, request->project, "--forward")
	               ?: apply(check, layer, request->diff, request->project, "--reverse");
}

struct ph_error *step_apply(const struct check *check, const struct layer *layer)
{
	return apply(check, layer, check->diff->text, check->diff->directory, "--forward");
}

struct ph_error *step_command(const struct check *check, const struct layer *layer,
                              const char *const *command, double seconds, struct subprocess_result *ret)
{
	const byte_buffer *input = &check->request->input;
	return run(check, layer,
	           (struct subprocess){ command, .input = input->items, .input_size = input->count,
	                                .seconds = seconds },
	           ret);
}

struct ph_error *step_run(const struct check *check, const struct layer *built, double seconds,
                          struct run_record *ret)
{
	*ret = (struct run_record){ 0 };
	struct layer layer;
	struct ph_error *err = layer_open_above(check->sandbox, built, &layer);
	err = err ?: step_command(check, &layer, check->request->program, seconds, &ret->printed);
	err = err ?: written_list(layer.written, &ret->written);
	layer_close(&layer);
	return err;
}

void run_record_free(struct run_record *record)
{
	subprocess_result_free(&record->printed);
	if (record->written.folder)
		remove_tree(record->written.folder);
	written_free(&record->written);
}

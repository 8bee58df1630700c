#include "patch/check/steps.h"

#include "core/clock.h"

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

static struct ph_error *run(const struct check *check, const struct layer *layer,
                            struct subprocess subprocess, struct subprocess_result *ret)
{
	*ret = (struct subprocess_result){ 0 };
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

struct ph_error *step_build(const struct check *check, const struct layer *layer, const char *side)
{
	const char *command[] = { "sh", "-c", check->request->build, NULL };
	struct subprocess_result printed;
	struct ph_error *err = run(check, layer, (struct subprocess){ .command = command }, &printed);
	if (!err && printed.wait_status)
		err = step_failed(check, &printed,
		                  ph_error_hint(ph_error_new("building the %s copy failed", side),
		                                "BUILD runs in %s", check->sandbox->directory));
	subprocess_result_free(&printed);
	return err;
}

struct ph_error *step_apply(const struct check *check, const struct layer *layer, bool reversed)
{
	const struct check_request *request = check->request;
	const char *command[] = { "patch", "-p1", "--batch", "--binary", reversed ? "--reverse" : "--forward",
		                  NULL };
	struct subprocess_result printed;
	struct ph_error *err = run(check, layer,
	                           (struct subprocess){ command, request->project, request->diff,
	                                                .input_size = strlen(request->diff) },
	                           &printed);
	if (!err && printed.wait_status)
		err = step_failed(check, &printed, ph_error_new("patching the copy failed"));
	subprocess_result_free(&printed);
	return err;
}

struct ph_error *step_command(const struct check *check, const struct layer *layer,
                              const char *const *command, struct subprocess_result *ret)
{
	const byte_buffer *input = &check->request->input;
	return run(check, layer,
	           (struct subprocess){ command, .input = input->items, .input_size = input->count }, ret);
}

struct ph_error *step_run(const struct check *check, const struct layer *built, struct run_record *ret)
{
	*ret = (struct run_record){ 0 };
	struct layer layer;
	struct ph_error *err = layer_open_above(check->sandbox, built, &layer);
	double began = monotonic_seconds();
	err = err ?: step_command(check, &layer, check->request->program, &ret->printed);
	ret->seconds = monotonic_seconds() - began;
	err = err ?: written_list(layer.written, &ret->written);
	layer_close(&layer);
	return err;
}

void run_record_free(struct run_record *record)
{
	subprocess_result_free(&record->printed);
	written_free(&record->written);
}

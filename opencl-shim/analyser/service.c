#include "opencl-shim/analyser/service.h"

#include "opencl-shim/analyser/bind.h"
#include "opencl-shim/analyser/compile.h"
#include "opencl-shim/analyser/isolate.h"
#include "opencl-shim/analyser/lower.h"
#include "opencl-shim/analyser/slabs.h"

enum { MODEL_SECONDS = 30, SEQUENCE_BYTES = 65536 };

struct program {
	byte_buffer record, bitcode;
	struct ph_error *error;
};

struct kernel {
	const struct program *program;
	const char *name;
	struct model model;
	const struct ph_error *error;
};

struct job {
	const struct binding *binding;
	const struct focus *focus;
};

static void send(struct service *service, enum answer_record kind, byte_buffer *body)
{
	service->has_failed |= record_write(service->out, kind, body) != 0;
	vec_free(body);
}

void service_warn(struct service *service, const char *text, bool launches_lost)
{
	byte_buffer body = { 0 };
	append_string(&body, text);
	append_number(&body, launches_lost);
	send(service, ANSWER_WARNING, &body);
}

static void add_to_sequence(struct service *service, uint32_t times)
{
	if (!service->sequence.count)
		append_number(&service->sequence, LAUNCH_PACKET_SEQUENCE);
	append_number(&service->sequence, service->streak_launch);
	append_number(&service->sequence, times);
}

static void end_streak(struct service *service)
{
	if (service->streak_length)
		add_to_sequence(service, service->streak_length);
	service->streak_length = 0;
}

void service_flush(struct service *service)
{
	end_streak(service);
	if (service->sequence.count)
		send(service, ANSWER_PACKET, &service->sequence);
	if (service->runs.count)
		send(service, ANSWER_PACKET, &service->runs);
}

static void count_run(struct service *service, uint32_t launch)
{
	if (launch != service->streak_launch || service->streak_length == UINT32_MAX)
		end_streak(service);
	if (service->sequence.count + service->runs.count > SEQUENCE_BYTES)
		service_flush(service);
	service->streak_launch = launch;
	service->streak_length++;
}

static struct ph_error *build_model(struct isolation *isolation, const void *context)
{
	const struct kernel *kernel = context;
	const byte_buffer *bitcode = &kernel->program->bitcode;
	struct model model;
	byte_buffer bytes = { 0 };
	struct ph_error *err =
		lower_kernel((struct blob){ bitcode->items, bitcode->count }, kernel->name, &model);
	if (!err) {
		model_encode(&model, &bytes);
		isolation_deliver(isolation, &bytes);
	}
	vec_free(&bytes);
	model_free(&model);
	return err;
}

static const struct ph_error *load_kernel(struct program *program, struct kernel *kernel)
{
	if (!program)
		return ph_error_new(
			"its source is not known: it came from IL, or from a binary that was not made "
			"under phtrace; if the host caches binaries, clear that cache and run it again");
	if (!program->error && !program->bitcode.count)
		program->error = compile_program(
			(struct blob){ program->record.items, program->record.count }, &program->bitcode);
	if (program->error)
		return program->error;
	byte_buffer bytes = { 0 };
	struct ph_error *err = isolate("reading the kernel", MODEL_SECONDS, build_model, kernel, &bytes);
	if (!err)
		model_decode((struct blob){ bytes.items, bytes.count }, &kernel->model);
	vec_free(&bytes);
	return err;
}

/** NULL if it is new, and there is no time for it. */
static const struct kernel *find_kernel(struct service *service, const struct launch_request *request)
{
	uint64_t id = request->program * 31 + blob_id(request->kernel, strlen(request->kernel));
	struct kernel *kernel = u64_map_get(&service->kernels, id);
	if (kernel || service->is_hurried)
		return kernel;
	struct program *program = u64_map_get(&service->programs, request->program);
	kernel = ph_new(struct kernel);
	*kernel = (struct kernel){ .program = program, .name = ph_strdup(request->kernel) };
	kernel->error = load_kernel(program, kernel);
	u64_map_put(&service->kernels, id, kernel);
	return kernel;
}

static struct ph_error *run_job(struct isolation *isolation, const void *context)
{
	const struct job *job = context;
	byte_buffer packet = { 0 };
	bool writes_further = analyse_footprints(job->binding, job->focus);
	launch_encode(job->binding->launch, &packet);
	if (packet.count < PACKET_MAX_BYTES / 2) // isl may never return
		isolation_deliver(isolation, &packet);
	analyse_independence(job->binding, writes_further);
	analyse_shorten(job->binding->launch);
	packet.count = 0;
	launch_encode(job->binding->launch, &packet);
	isolation_deliver(isolation, &packet);
	vec_free(&packet);
	return NULL;
}

/** Hashes what the result depends on. Without `as_is`, allocations count only by which of them are one. */
static uint64_t binding_id(const struct binding *binding, uint64_t program, bool as_is)
{
	const struct launch *launch = binding->launch;
	byte_buffer key = { 0 };
	append_number(&key, program);
	append_string(&key, launch->kernel);
	shape_encode(&launch->shape, &key);
	for (size_t at = 0; at < launch->arguments.count; at++) {
		struct launch_memory memory = launch->arguments.items[at].memory;
		size_t first = 0;
		while (launch->arguments.items[first].memory.allocation != memory.allocation)
			first++;
		if (!as_is && memory.allocation) {
			memory.allocation = first + 1;
			memory.offset -= launch->arguments.items[first].memory.offset;
		}
		memory_encode(&memory, &key);
		if (binding->model && binding->model->parameters.items[at].matters)
			append_blob(&key, binding->values[at].items, binding->values[at].count);
	}
	uint64_t id = blob_id(key.items, key.count);
	vec_free(&key);
	return id;
}

static struct ph_error *complete(struct service *service, const struct binding *binding, uint64_t program)
{
	uint64_t id = binding_id(binding, program, false);
	byte_buffer *result = u64_map_get(&service->results, id);
	if (!result && service->is_hurried)
		return ph_error_new("the analysis was cut short");
	if (!result) {
		byte_buffer packet = { 0 };
		struct ph_error *err = isolate("the analysis", LAUNCH_SECONDS * service->effort, run_job,
		                               &(struct job){ binding, &service->focus }, &packet);
		if (err)
			return err;
		u64_map_put(&service->results, id, result = ph_memdup(&packet, sizeof(packet)));
	}
	struct launch found, *launch = binding->launch;
	bool is_sound = launch_decode(
		&(struct byte_reader){ result->items, result->items + result->count, false }, &found);
	for (size_t at = 0; is_sound && at < found.arguments.count; at++)
		found.arguments.items[at].memory = launch->arguments.items[at].memory;
	launch_free(is_sound ? launch : &found);
	if (is_sound)
		*launch = found;
	return is_sound ? NULL : ph_error_new("its addresses are too large");
}

static void refuse(struct service *service, const struct ph_error *err)
{
	byte_buffer body = { 0 };
	error_encode(err, &body);
	send(service, ANSWER_REFUSAL, &body);
	service->has_failed = true;
}

static void give_up(struct launch *launch, const struct ph_error *err)
{
	// The first of clang's errors is its line that says so.
	const char *detail = err->hint ? strstr(err->hint, "error: ") : NULL;
	while (detail && detail > err->hint && detail[-1] != '\n')
		detail--;
	detail = detail ?: err->hint;
	char *problem = ph_format("%s%s%.*s", err->message, detail ? ": " : "",
	                          (int)strcspn(detail ?: "", "\n"), detail ?: "");
	analyse_nothing(launch, problem);
	free(problem);
}

static void warn_of_missing(struct service *service, const struct launch *launch)
{
	vec_each(argument, &launch->arguments) {
		if (!argument->missing)
			continue;
		char *text = ph_format(
			"the accesses of %s depend on %s, which has no value; give it with -arg %s=VALUE",
			launch->kernel, argument->name, argument->name);
		service_warn(service, text, false);
		free(text);
	}
}

static void warn_of_macros(struct service *service, uint64_t id)
{
	const struct program *program = u64_map_get(&service->programs, id);
	char *names = compile_device_macros((struct blob){ program->record.items, program->record.count });
	char *text =
		names ? ph_format("the source tests %s, which a device may define otherwise, and the "
	                          "result may not hold there; give -D or -U, or run the host with -opencl",
	                          names)
		      : NULL;
	if (text)
		service_warn(service, text, false);
	free(text);
	free(names);
}

static void analyse_or_give_up(struct service *service, const struct binding *binding, uint64_t program,
                               const struct ph_error *obstacle)
{
	struct ph_error *err = obstacle ? NULL : complete(service, binding, program);
	if (obstacle || err)
		give_up(binding->launch, obstacle ?: err);
	ph_error_free(err);
}

static uint32_t *send_launch(struct service *service, const struct binding *binding, uint64_t program,
                             const struct ph_error *obstacle)
{
	uint64_t id = binding_id(binding, program, true);
	uint32_t *number = u64_map_get(&service->numbers, id);
	if (number)
		return number;
	analyse_or_give_up(service, binding, program, obstacle);
	byte_buffer packet = { 0 };
	append_number(&packet, LAUNCH_PACKET_LAUNCH);
	launch_encode(binding->launch, &packet);
	send(service, ANSWER_PACKET, &packet);
	if (service->is_strict) {
		warn_of_missing(service, binding->launch);
		warn_of_macros(service, program);
	}
	u64_map_put(&service->numbers, id, number = ph_memdup(&service->launch_count, sizeof(*number)));
	service->launch_count++;
	return number;
}

/** Returns why the binding has no model, or NULL. The caller frees `*err_ret`, which may be that. */
static const struct ph_error *bind(struct service *service, const struct launch_request *request,
                                   struct binding *ret, struct ph_error **err_ret)
{
	static const struct ph_error too_late = { .message = "the analysis was cut short" };
	const struct kernel *kernel = find_kernel(service, request);
	const struct ph_error *obstacle = kernel ? kernel->error : &too_late;
	*err_ret = obstacle ? NULL : binding_create(&kernel->model, request, service->effort, ret);
	if (*err_ret)
		binding_free(ret);
	if ((obstacle = obstacle ?: *err_ret))
		binding_create_without_model(request, ret);
	return obstacle;
}

static const byte_buffer *plan_for(struct service *service, const struct launch_request *request,
                                   const struct shares *shares)
{
	struct binding binding;
	struct ph_error *err;
	const struct ph_error *obstacle = bind(service, request, &binding, &err);
	uint64_t launch = binding_id(&binding, request->program, true),
		 id = launch * 31 + blob_id(shares->weights, shares->devices * sizeof(*shares->weights));
	byte_buffer *bytes = u64_map_get(&service->plans, id);
	if (!bytes) {
		ph_error_free(analyse_set_focus(binding.launch, &service->focus));
		analyse_or_give_up(service, &binding, request->program, obstacle);
		struct launch_plan plan =
			slabs_plan(binding.launch, binding.model ? binding.model->facts.traits : 0, shares);
		plan.launch = launch;
		u64_map_put(&service->plans, id, bytes = ph_new(byte_buffer));
		plan_encode(&plan, bytes);
		plan_free(&plan);
	}
	binding_free(&binding);
	ph_error_free(err);
	return bytes;
}

const byte_buffer *service_plan(struct service *service, struct blob question)
{
	static const byte_buffer none;
	struct byte_reader in = blob_reader(question);
	struct shares shares;
	struct launch_request request;
	shares_decode(&in, &shares);
	request_decode(&in, &request);
	const byte_buffer *plan = in.bad ? &none : plan_for(service, &request, &shares);
	vec_free(&request.arguments);
	return plan;
}

/** NULL after a refusal. */
static uint32_t *answer(struct service *service, const struct launch_request *request)
{
	struct binding binding;
	struct ph_error *err;
	const struct ph_error *obstacle = bind(service, request, &binding, &err);
	struct ph_error *bad_focus = analyse_set_focus(binding.launch, &service->focus);
	uint32_t *number = NULL;
	if (bad_focus || (obstacle && service->is_strict))
		refuse(service, obstacle ?: bad_focus);
	else
		number = send_launch(service, &binding, request->program, obstacle);
	binding_free(&binding);
	ph_error_free(bad_focus);
	ph_error_free(err);
	return number;
}

static uint32_t *take_launch(struct service *service, struct blob body)
{
	uint64_t id = blob_id(body.bytes, body.size);
	uint32_t *number = u64_map_get(&service->numbers, id);
	struct byte_reader in = blob_reader(body);
	struct launch_request request;
	request_decode(&in, &request);
	if (!number && !in.bad && (number = answer(service, &request)))
		u64_map_put(&service->numbers, id, number);
	vec_free(&request.arguments);
	return number;
}

static void take_program(struct service *service, struct blob body)
{
	uint64_t id = blob_id(body.bytes, body.size);
	if (u64_map_get(&service->programs, id))
		return;
	struct program *program = ph_new(struct program);
	append_bytes(&program->record, body.bytes, body.size);
	u64_map_put(&service->programs, id, program);
}

static void take_run(struct service *service, struct byte_reader in)
{
	const uint32_t *number = u64_map_get(&service->numbers, get_number(&in));
	struct launch_run run;
	run_decode(&in, &run);
	if (!number || in.bad)
		return;
	if (!service->runs.count)
		append_number(&service->runs, LAUNCH_PACKET_RUNS);
	append_number(&service->runs, *number);
	run_encode(&run, &service->runs);
}

void service_take(struct service *service, uint64_t kind, struct blob body)
{
	if (kind == LOG_TRANSFER && service->launch_count) {
		end_streak(service);
		add_to_sequence(service, 0);
	}
	if (kind == LOG_RUN)
		take_run(service, blob_reader(body));
	if (kind == LOG_PROGRAM)
		take_program(service, body);
	if (kind != LOG_LAUNCH && kind != LOG_REPEAT)
		return;
	struct byte_reader in = blob_reader(body);
	const uint32_t *number = kind == LOG_LAUNCH ? take_launch(service, body)
	                                            : u64_map_get(&service->numbers, get_number(&in));
	if (number)
		count_run(service, *number);
	else if (!service->has_failed)
		service_warn(service, "a launch in the log is damaged, or too large", true);
}

#include "opencl-shim/analyser/bind.h"

#include <errno.h>
#include <inttypes.h>

#include "core/sizes.h"
#include "core/text.h"

enum { FIELDS_SHOWN = 8 };

static bool is_unsigned(const char *type)
{
	return *type == 'u';
}

static void show_field(FILE *out, const struct field *field, const uint8_t *bytes, bool as_unsigned)
{
	union {
		uint64_t bits;
		float single;
		double real;
	} pun = { 0 };
	size_t size = ph_min(field->size, sizeof(pun));
	memcpy(&pun, bytes + field->offset, size);
	if (field->is_float)
		fprintf(out, "%.9g", size == sizeof(float) ? pun.single : pun.real);
	else if (as_unsigned)
		fprintf(out, "%" PRIu64, pun.bits);
	else
		fprintf(out, "%" PRId64, (int64_t)wrap(pun.bits, 8 * size, true));
}

static char *show_value(const struct model *model, const struct parameter *parameter, const uint8_t *bytes)
{
	char *text = NULL;
	size_t size, count = parameter->fields.end - parameter->fields.first;
	FILE *out = open_memstream(&text, &size);
	if (!out)
		ph_out_of_memory();
	for (size_t at = 0; at < ph_min(count, FIELDS_SHOWN); at++) {
		fputs(at ? "," : count > 1 ? "(" : "", out);
		show_field(out, &model->fields.items[parameter->fields.first + at], bytes,
		           is_unsigned(model_text(model, parameter->type)));
	}
	fputs(count > FIELDS_SHOWN ? ",...)" : count > 1 ? ")" : "", out);
	if (fclose(out) != 0)
		ph_out_of_memory();
	return text;
}

/** Returns the rest of the text, or NULL if it does not begin with a number that fits. */
static const char *parse_field(const char *text, const struct field *field, uint8_t *bytes)
{
	char *end;
	errno = 0;
	if (field->is_float) {
		double real = strtod(text, &end);
		float single = (float)real;
		memcpy(bytes + field->offset, field->size == sizeof(single) ? (void *)&single : &real,
		       field->size);
		return end == text ? NULL : end + (*end == 'f');
	}
	int base = starts_with(text + (*text == '-'), "0x") ? 16 : 10;
	wide number = *text == '-' ? (wide)strtoll(text, &end, base) : (wide)strtoull(text, &end, base);
	const char *rest = end;
	number *= 1L << size_unit_take(&rest);
	memcpy(bytes + field->offset, &number, ph_min(field->size, sizeof(number)));
	unsigned width = 8 * ph_min(field->size, sizeof(uint64_t));
	return end == text || errno || wrap(number, width, number < 0) != number ? NULL : rest;
}

static struct ph_error *parse_value(const struct model *model, const struct parameter *parameter,
                                    const char *text, byte_buffer *out)
{
	vec_reserve(out, parameter->size);
	memset(out->items, 0, out->count = parameter->size);
	const char *rest = text;
	slice_each(field, &model->fields, parameter->fields)
		if (rest && (rest == text || *rest++ == ','))
			rest = parse_field(rest, field, out->items);
		else
			rest = NULL;
	if (rest && !*rest)
		return NULL;
	unsigned count = parameter->fields.end - parameter->fields.first;
	struct ph_error *err =
		ph_error_new("\"%s\" is not a value for %s, whose type is %s", text,
	                     model_text(model, parameter->name), model_text(model, parameter->type));
	return count > 1 ? ph_error_hint(err, "give its %u numbers in their order, with commas between them",
	                                 count)
	                 : err;
}

static struct ph_error *unknown_name(const struct model *model, const char *name)
{
	byte_buffer names = { 0 };
	vec_each(parameter, &model->parameters) {
		const char *own = model_text(model, parameter->name);
		append_bytes(&names, ", ", names.count ? 2 : 0);
		append_bytes(&names, own, strlen(own));
	}
	struct ph_error *err = ph_error_new("%s has no parameter named \"%s\"", model_text(model, 0), name);
	if (names.count)
		ph_error_hint(err, "its parameters are: %.*s", (int)names.count, (const char *)names.items);
	vec_free(&names);
	return err;
}

static struct ph_error *bind_named(struct binding *binding, const struct request_argument *given)
{
	const struct model *model = binding->model;
	size_t index = 0;
	while (index < model->parameters.count &&
	       strcmp(model_text(model, model->parameters.items[index].name), given->name) != 0)
		index++;
	if (index == model->parameters.count)
		return unknown_name(model, given->name);
	const struct parameter *parameter = &model->parameters.items[index];
	if (given->is_memory == (parameter->kind == ARGUMENT_SCALAR))
		return ph_error_hint(
			ph_error_new("%s is %s buffer", given->name, given->is_memory ? "not a" : "a"),
			given->is_memory ? "give its value with -arg %s=VALUE"
					 : "give its size with -size %s=BYTES",
			given->name);
	if (!given->is_memory)
		return parse_value(model, parameter, given->text ?: "", &binding->values[index]);
	binding->launch->arguments.items[index].memory.size = given->memory.size;
	return NULL;
}

static void bind_positional(struct binding *binding, size_t index, const struct request_argument *given)
{
	struct launch_argument *argument = &binding->launch->arguments.items[index];
	uint64_t handle = 0;
	if (argument->kind == ARGUMENT_SCALAR &&
	    given->value.size == binding->model->parameters.items[index].size)
		append_bytes(&binding->values[index], given->value.bytes, given->value.size);
	if (!argument_is_memory(argument))
		return;
	if (given->value.size)
		memcpy(&handle, given->value.bytes, ph_min(given->value.size, sizeof(handle)));
	// An object from an extension that the shim does not follow is known by its handle alone.
	argument->memory = given->is_memory
	                           ? given->memory
	                           : (struct launch_memory){ handle, .size = handle ? SIZE_UNKNOWN : 0 };
}

static struct launch *launch_for(const char *kernel, const struct launch_request *request)
{
	struct launch *launch = ph_new(struct launch);
	launch->kernel = ph_strdup(kernel);
	launch->shape = request->shape;
	return launch;
}

static void add_arguments(const struct model *model, const struct launch_request *request,
                          struct launch *launch)
{
	vec_each(parameter, &model->parameters) {
		const char *name = model_text(model, parameter->name);
		bool is_global = parameter->kind == ARGUMENT_GLOBAL;
		struct launch_memory memory = { blob_id(name, strlen(name)) + request->globals,
			                        .size = is_global ? (int64_t)parameter->size : SIZE_UNKNOWN };
		struct launch_argument *argument = vec_push(
			&launch->arguments,
			(struct launch_argument){ .name = ph_strdup(name),
		                                  .type = ph_strdup(model_text(model, parameter->type)),
		                                  .kind = parameter->kind,
		                                  .used = parameter->used,
		                                  .element_size = is_global ? 1 : parameter->size });
		if (argument->kind != ARGUMENT_SCALAR)
			argument->memory = memory;
	}
}

struct ph_error *binding_create(const struct model *model, const struct launch_request *request,
                                unsigned effort, struct binding *ret)
{
	size_t count = model->parameters.count;
	*ret = (struct binding){ model, launch_for(model_text(model, 0), request),
		                 ph_calloc(count, sizeof(byte_buffer)), effort };
	struct launch *launch = ret->launch;
	if (!launch->shape.local[0])
		memcpy(launch->shape.local, model->facts.required_local, sizeof(launch->shape.local));
	for (unsigned at = 0; at < DIMENSIONS; at++)
		launch->uses[at] = model->facts.uses[at] & ~(launch->shape.local[0] ? USES_LOCAL_SHAPE : 0);
	add_arguments(model, request, launch);
	struct ph_error *err = NULL;
	for (size_t at = 0; !err && at < request->arguments.count; at++)
		if (request->arguments.items[at].name)
			err = bind_named(ret, &request->arguments.items[at]);
		else if (at < count && model->parameters.items[at].kind != ARGUMENT_GLOBAL)
			bind_positional(ret, at, &request->arguments.items[at]);
		else
			err = ph_error_new("the kernel takes fewer arguments here than on the device");
	for (size_t at = 0; !err && at < count; at++)
		if (model->parameters.items[at].matters && ret->values[at].count)
			launch->arguments.items[at].value =
				show_value(model, &model->parameters.items[at], ret->values[at].items);
	return err;
}

void binding_create_without_model(const struct launch_request *request, struct binding *ret)
{
	*ret = (struct binding){ .launch = launch_for(request->kernel, request), .effort = 1 };
	vec_each(given, &request->arguments)
		vec_push(&ret->launch->arguments,
		         (struct launch_argument){
				 .name = ph_format("argument %zu", ret->launch->arguments.count),
				 .type = ph_strdup(""),
				 .kind = given->is_memory ? ARGUMENT_BUFFER : ARGUMENT_SCALAR,
				 .used = true,
				 .element_size = 1,
				 .memory = given->memory });
}

void binding_free(struct binding *binding)
{
	for (size_t at = 0; binding->values && at < binding->launch->arguments.count; at++)
		vec_free(&binding->values[at]);
	free(binding->values);
	launch_free(binding->launch);
	free(binding->launch);
}

// opencl-shim/analyser/bind.h: gives a model's parameters the values of a request.
#pragma once

#include "opencl-shim/analyser/executor.h"

/** Makes a launch with its shape and arguments. Call binding_free even if this fails. */
struct ph_error *binding_create(const struct model *model, const struct launch_request *request,
                                unsigned effort, struct binding *ret);
/** The same with no model: each memory object of the request is an argument. */
void binding_create_without_model(const struct launch_request *request, struct binding *ret);
void binding_free(struct binding *binding);

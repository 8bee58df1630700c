// The way in through LD_PRELOAD, for hosts whose OpenCL library knows no layers.
#include <dlfcn.h>
#include <pthread.h>

#include "opencl-shim/layer/hooks.h"

static cl_icd_dispatch library;

/** RTLD_NEXT does not reach a library that came in with a plug-in, as with Python. */
static void *find_function(const char *name)
{
	void *function = dlsym(RTLD_NEXT, name),
	     *handle = function ? NULL : dlopen("libOpenCL.so.1", RTLD_LAZY);
	return handle ? dlsym(handle, name) : function;
}

static void find_library(void)
{
#define FIND_QUERY(name) library.name = (typeof(library.name))find_function(#name);
#define FIND_HOOKED(type, name, parameters, arguments, ...) FIND_QUERY(name)
	QUERIES(FIND_QUERY)
	HOOKS(FIND_HOOKED)
	dlerror();
}

/** The dynamic linker would have ended the host in the same way. */
static void require(const void *function, const char *name)
{
	if (function)
		return;
	fprintf(stderr, "phtrace: the OpenCL library has no %s\n", name);
	_Exit(127);
}

static pthread_once_t once = PTHREAD_ONCE_INIT;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define DEFINE_EXPORT(type, name, parameters, arguments, ...)                                                \
	SHIM_EXPORT type CL_API_CALL name(SPREAD parameters)                                                 \
	{                                                                                                    \
		pthread_once(&once, find_library);                                                           \
		require(library.name, #name);                                                                \
		return layer_is_active() ? library.name(SPREAD arguments)                                    \
		                         : hook_##name(&library, SPREAD arguments);                          \
	}
HOOKS(DEFINE_EXPORT)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

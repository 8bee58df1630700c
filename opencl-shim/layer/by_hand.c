// Loaded by hand with no log named, the shim has phtrace report on standard error when the host exits.
#include <dlfcn.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <unistd.h>

#include "core/subprocess.h"
#include "opencl-shim/layer/shim.h"

static char *own_log, *own_folder;
static pid_t owner;

__attribute__((constructor)) static void find_own_folder(void)
{
	Dl_info self;
	char *path = dladdr(&own_folder, &self) ? realpath(self.dli_fname, NULL) : NULL;
	own_folder = ph_strdup(path ? dirname(path) : "");
	free(path);
}

char *by_hand_create_log(void)
{
	const char *folder = getenv("TMPDIR");
	char *path = ph_format("%s/phtrace-launches-XXXXXX", folder && *folder == '/' ? folder : "/tmp");
	int fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0) {
		free(path);
		return NULL;
	}
	close(fd);
	owner = getpid();
	return own_log = path;
}

static char *find_phtrace(void)
{
	static const char *const places[] = { "phtrace", "../../bin/phtrace" };
	for (size_t at = 0; at < ARRAY_LENGTH(places); at++) {
		char *path = ph_format("%s/%s", own_folder, places[at]);
		if (access(path, X_OK) == 0)
			return path;
		free(path);
	}
	return ph_strdup("phtrace");
}

__attribute__((destructor)) static void report(void)
{
	if (!own_log || owner != getpid())
		return;
	// The host's handler must not hear of our child.
	signal(SIGCHLD, SIG_DFL);
	char *phtrace = find_phtrace();
	struct subprocess_result result;
	struct ph_error *err =
		subprocess_run(&(struct subprocess){ .command = (const char *[]){ phtrace, "kernel", "-log",
	                                                                          own_log, NULL } },
	                       &result);
	dprintf(STDERR_FILENO, "%s%s", (const char *)result.output.items, (const char *)result.errors.items);
	if (err || result.wait_status)
		dprintf(STDERR_FILENO, "phtrace: for a report, run: phtrace kernel -log %s\n", own_log);
	else
		unlink(own_log);
	ph_error_free(err);
	subprocess_result_free(&result);
	free(phtrace);
}

#include "opencl-shim/host/session.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include "core/companion.h"
#include "events/launch_socket.h"

static struct ph_error *add_launches(struct event_sink *sink, const struct event *event)
{
	struct shim_session *session = (struct shim_session *)sink;
	if (event->kind != EVENT_END)
		return session->next->accept(session->next, event);
	struct ph_error *err = session->error ?: analyser_finish(&session->analyser, session->next, true);
	return ph_error_first(err, session->next->accept(session->next, event));
}

/** Without the loader, say, nothing could use the shim in either way. */
static bool loader_has_layers(void)
{
	static const char variable[] = "OPENCL_LAYERS";
	void *loader = dlopen("libOpenCL.so.1", RTLD_LAZY);
	struct link_map *map = NULL;
	byte_buffer file = { 0 };
	bool lacks_them = loader && dlinfo(loader, RTLD_DI_LINKMAP, &map) == 0 &&
	                  read_whole_file(map->l_name, &file) == 0 &&
	                  !memmem(file.items, file.count, variable, strlen(variable));
	vec_free(&file);
	if (loader)
		dlclose(loader);
	return !lacks_them;
}

static void add_to_list(const char *variable, const char *path)
{
	const char *old = getenv(variable) ?: "";
	char *list = ph_format("%s%s%s", old, *old ? ":" : "", path);
	if (!strstr(old, SHIM_LIBRARY))
		setenv(variable, list, true);
	free(list);
}

static struct ph_error *set_environment(const char *log_path)
{
	char *shim;
	struct ph_error *err = companion_find(SHIM_LIBRARY, &shim);
	if (err)
		return err;
	bool has_layers = loader_has_layers();
	if (strpbrk(shim, has_layers ? ":" : ": "))
		err = ph_error_hint(ph_error_new("%s cannot be put in a list of libraries", shim),
		                    "install phtrace under a path with no colon or space");
	// A layer also sees hosts that use dlopen, and is loaded into no process that does not use OpenCL.
	add_to_list("OPENCL_LAYERS", shim);
	if (!has_layers)
		add_to_list("LD_PRELOAD", shim);
	setenv(LAUNCH_LOG_VARIABLE, log_path, true);
	free(shim);
	return err;
}

/** Only the analyser keeps the socket, so that no host waits for one that has ended. */
static struct ph_error *start_for_split(const struct split_settings *split, struct shim_session *session)
{
	char *name;
	int listener = question_listen(&name);
	struct ph_error *err =
		listener < 0
			? ph_error_os(errno, "cannot open a socket for -split")
			: analyser_start(session->log, &(struct analyser_settings){ .listener = listener },
	                                 &session->analyser);
	char *value = ph_format("%u %u %s", split->devices, split->flags, name);
	setenv(SPLIT_VARIABLE, value, true);
	if (listener >= 0)
		close(listener);
	free(value);
	free(name);
	return err;
}

struct ph_error *shim_session_open(const struct split_settings *split, struct event_sink *next,
                                   struct shim_session *ret)
{
	const char *folder = getenv("TMPDIR");
	char *path = ph_format("%s/phtrace-launches-XXXXXX", folder && *folder == '/' ? folder : "/tmp");
	*ret = (struct shim_session){ { add_launches }, next, path, .log = mkostemp(path, O_CLOEXEC) };
	if (ret->log < 0)
		return ph_error_hint(ph_error_os(errno, "cannot create %s", path),
		                     "set TMPDIR to a folder that can be written");
	ret->analyser = (struct analyser){ .control = -1, .answers.fd = -1 };
	unsetenv(SPLIT_VARIABLE);
	struct ph_error *err =
		split->devices ? start_for_split(split, ret)
			       : analyser_start(ret->log, &(struct analyser_settings){ 0 }, &ret->analyser);
	return err ?: set_environment(path);
}

void shim_session_poll(struct shim_session *session)
{
	session->error = session->error ?: analyser_forward(&session->analyser, session->next);
}

void shim_session_close(struct shim_session *session)
{
	if (session->log >= 0) {
		analyser_close(&session->analyser);
		unlink(session->log_path);
		close(session->log);
	}
	free(session->log_path);
}

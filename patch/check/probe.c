#include "patch/check/probe.h"

#include <errno.h>
#include <sys/inotify.h>
#include <unistd.h>

// An OpenMP runtime prints this for each thread of a parallel region: libgomp as an error, libomp as output.
#define MARK "phtrace-check-thread"

/** `watches` gets a number for each binary. Each reports the first time that its file is opened. */
static struct ph_error *watch(int notifier, const struct layer *layer, const path_list *binaries,
                              int *watches)
{
	for (size_t at = 0; at < binaries->count; at++) {
		char *path = layer_path(layer, binaries->items[at]);
		watches[at] = inotify_add_watch(notifier, path, IN_OPEN | IN_ONESHOT);
		int cause = errno;
		free(path);
		if (watches[at] < 0)
			return ph_error_os(cause, "cannot watch %s", binaries->items[at]);
	}
	return NULL;
}

static void list_opened(int notifier, const path_list *binaries, const int *watches, path_list *ret)
{
	struct inotify_event event;
	while (read(notifier, &event, sizeof(event)) == sizeof(event))
		for (size_t at = 0; at < binaries->count; at++)
			if (event.mask & IN_OPEN && event.wd == watches[at])
				vec_push(ret, ph_strdup(binaries->items[at]));
}

static struct ph_error *run_marked(const struct check *check, const struct layer *layer,
                                   struct subprocess_result *ret)
{
	setenv("OMP_DISPLAY_AFFINITY", "true", true);
	setenv("OMP_AFFINITY_FORMAT", MARK " %n", true);
	struct ph_error *err =
		step_command(check, layer, check->request->program, check->most_patched_seconds, ret);
	unsetenv("OMP_DISPLAY_AFFINITY");
	unsetenv("OMP_AFFINITY_FORMAT");
	return err;
}

static struct ph_error *run_watched(const struct check *check, const struct layer *layer,
                                    const path_list *binaries, struct probe *probe)
{
	int notifier = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
	if (notifier < 0)
		return ph_error_os(errno, "cannot watch the patched program");
	int *watches = ph_calloc(binaries->count + 1, sizeof(*watches));
	struct ph_error *err =
		watch(notifier, layer, binaries, watches) ?: run_marked(check, layer, &probe->printed);
	list_opened(notifier, binaries, watches, &probe->binaries);
	free(watches);
	close(notifier);
	return err;
}

static bool has_second_thread(struct text text)
{
	return text.size && memmem(text.bytes, text.size, MARK " 1", strlen(MARK " 1"));
}

// The entry points of gcc's runtime, and of clang's.
static bool calls_openmp(struct text binary)
{
	return memmem(binary.bytes, binary.size, "GOMP_", strlen("GOMP_")) ||
	       memmem(binary.bytes, binary.size, "__kmpc_", strlen("__kmpc_"));
}

struct ph_error *probe_run(const struct check *check, const struct layer *patched,
                           const struct layer *original, struct probe *ret)
{
	*ret = (struct probe){ 0 };
	path_list binaries = { 0 };
	struct layer layer = { 0 };
	struct ph_error *err = list_patched_binaries(patched->written, original->written, &binaries)
	                               ?: layer_open_above(check->sandbox, patched, &layer)
	                                          ?: run_watched(check, &layer, &binaries, ret);
	ret->ran_in_parallel = !err && (has_second_thread(text_of(&ret->printed.output)) ||
	                                has_second_thread(text_of(&ret->printed.errors)) ||
	                                written_has(layer.written, has_second_thread));
	ret->has_openmp = written_any(&(struct written){ patched->written, ret->binaries }, calls_openmp);
	layer_close(&layer);
	path_list_free(&binaries);
	return err;
}

struct ph_error *probe_judge(const struct check *check, const struct probe *probe)
{
	const char *program = check->request->program[0];
	if (!probe->binaries.count)
		return sandbox_explain(
			check->sandbox,
			ph_error_hint(ph_error_new("%s runs nothing that BUILD made from the patched source",
		                                   program),
		                      "BUILD must compile that source into the program%s",
		                      check->request->threads > 1 ? ", with -fopenmp" : ""));
	if (probe->ran_in_parallel ||
	    (check->diff->has_nest && (probe->has_openmp || check->request->threads == 1)))
		return NULL;
	if (probe->has_openmp && check->request->size_test)
		return ph_error_hint(ph_error_new("the input is too small to start a thread: each patched "
		                                  "loop tests its size, as %s does",
		                                  check->request->size_test),
		                     "keep the trace, and give a larger input after --; or give -all, which "
		                     "patches without such tests");
	return ph_error_hint(
		ph_error_new("no loop of the patched %s ran on several threads", program), "%s",
		probe->has_openmp
			? "the input must give those loops work, and a script must pass standard error on"
			: "BUILD needs -fopenmp");
}

void probe_free(struct probe *probe)
{
	subprocess_result_free(&probe->printed);
	path_list_free(&probe->binaries);
}

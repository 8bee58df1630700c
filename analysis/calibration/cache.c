// The cache has a file for each kind of processor and number of cores, as several machines may share a home.
#include <cpuid.h>
#include <inttypes.h>
#include <sched.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "analysis/calibration/calibration.h"
#include "events/loop_source.h"

enum {
	BRAND_LEAF = 0x80000002,
	BRAND_LEAVES = 3,
	BUSY_KEEP_SECONDS = 600,
	QUIET_KEEP_SECONDS = 90 * 24 * 3600
};

struct machine_sink {
	struct event_sink sink; // first
	struct event_sink *next;
};

static uint32_t processor_digest(void)
{
	unsigned words[BRAND_LEAVES + 1][4] = { 0 }, unused;
	for (unsigned at = 0; at < BRAND_LEAVES; at++)
		__get_cpuid(BRAND_LEAF + at, &words[at][0], &words[at][1], &words[at][2], &words[at][3]);
	__get_cpuid(1, &words[BRAND_LEAVES][0], &unused, &unused, &unused); // family and model
	return loop_source_digest(words, sizeof(words));
}

static char *cache_path(void)
{
	const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
	bool has_cache = cache && *cache == '/';
	cpu_set_t allowed;
	if ((!has_cache && (!home || *home != '/')) || sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
		return NULL;
	return ph_format("%s%s/phtrace/machine-%08" PRIx32 "-%d", has_cache ? cache : home,
	                 has_cache ? "" : "/.cache", processor_digest(), CPU_COUNT(&allowed));
}

static void read_line(char *line, struct machine *machine)
{
	char *value = strchr(line, ' ');
	if (!value)
		return;
	*value++ = 0;
	if (strcmp(line, "cores") == 0)
		machine->cores = strtoul(value, NULL, 10);
	if (strcmp(line, "busy") == 0)
		machine->calibration = *value == '0' ? CALIBRATION_QUIET : CALIBRATION_BUSY;
	for (unsigned at = 0; at < MACHINE_FIGURES; at++)
		if (strcmp(line, machine_figure_name(at)) == 0)
			machine->figures[at] = strtod(value, NULL);
}

static bool load(const char *path, struct machine *ret)
{
	struct stat status;
	FILE *in = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
	if (!in)
		return false;
	*ret = (struct machine){ 0 };
	for (char line[BUFSIZ]; fgets(line, sizeof(line), in);)
		read_line(line, ret);
	fclose(in);
	return ret->calibration && machine_is_plausible(ret) &&
	       time(NULL) - status.st_mtime <
	               (ret->calibration == CALIBRATION_BUSY ? BUSY_KEEP_SECONDS : QUIET_KEEP_SECONDS);
}

static void make_folders(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = 0;
		mkdir(path, 0700);
	}
}

// By renaming, as the ranks of a job may all do this at once.
static void save(const char *path, const struct machine *machine)
{
	char *temporary = ph_format("%s.XXXXXX", path);
	make_folders(temporary);
	int fd = mkstemp(temporary);
	if (fd >= 0) {
		bool failed = dprintf(fd, "cores %u\nbusy %d\n", machine->cores,
		                      machine->calibration == CALIBRATION_BUSY) < 0;
		for (unsigned at = 0; at < MACHINE_FIGURES; at++)
			failed |=
				dprintf(fd, "%s %.17g\n", machine_figure_name(at), machine->figures[at]) < 0;
		if (close(fd) != 0 || failed || rename(temporary, path) != 0)
			unlink(temporary);
	}
	free(temporary);
}

struct machine machine_of_this_host(void)
{
	struct machine machine;
	char *path = cache_path();
	if (!path || !load(path, &machine)) {
		machine = machine_measure();
		if (path && machine.calibration)
			save(path, &machine);
	}
	free(path);
	return machine;
}

static struct ph_error *send_machine(struct event_sink *next)
{
	struct machine machine = machine_of_this_host();
	byte_buffer bytes = { 0 };
	machine_encode(&bytes, &machine);
	struct ph_error *err = next->accept(
		next, &(struct event){ EVENT_PACKET, .packet = { TOPIC_LOOPS, bytes.count, bytes.items } });
	vec_free(&bytes);
	return err;
}

// At the end, so that measuring neither disturbs the program nor is disturbed by it.
static struct ph_error *accept_event(struct event_sink *sink, const struct event *event)
{
	struct event_sink *next = ((struct machine_sink *)sink)->next;
	struct ph_error *err = event->kind == EVENT_END ? send_machine(next) : NULL;
	return ph_error_first(err, next->accept(next, event));
}

struct event_sink *machine_sink_create(struct event_sink *next)
{
	struct machine_sink *sink = ph_new(struct machine_sink);
	*sink = (struct machine_sink){ { accept_event }, next };
	return &sink->sink;
}

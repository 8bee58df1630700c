// Prints every access and edit of a saved trace on a line of its own, however the engine grouped them.
#include <inttypes.h>

#include "core/vec.h"
#include "events/file/trace_file.h"

static VEC(struct event_site) sites;
static VEC(char *) names;
static VEC(uint32_t) instances;
static uint32_t thread;

static void print_access(struct access access, uint64_t size)
{
	const struct event_site *site = &sites.items[access.site];
	bool is_counted = site->use == USE_COUNTED; // then it is of no one thread, and has no offset
	if (is_counted)
		printf("counted ");
	printf("%" PRIu32 " %s %c %" PRIu64 " %" PRIu64 " line %" PRIu32 "\n", is_counted ? 0 : thread,
	       names.items[instances.items[access.instance]], "-rwu"[site->direction],
	       is_counted ? 0 : access.offset, size ? size : site->size, site->place.line);
}

static void print_edit(const struct event_edit *edit)
{
	static const char *const kinds[EDIT_KINDS] = { "insert",  "delete", "clear",
		                                       "reverse", "sort",   "length" };
	printf("%" PRIu32 " %s %s %" PRIu64 " %" PRIu64 " length %" PRIu64 "\n", thread,
	       names.items[instances.items[edit->instance]], kinds[edit->kind], edit->index, edit->count,
	       edit->length);
}

static void print_run(const struct event_run *run)
{
	for (uint64_t iteration = 0; iteration < run->iterations; iteration++)
		for (const struct run_column *column = run->columns;
		     column < run->columns + run->column_count; column++)
			print_access((struct access){ column->instance, column->site,
			                              run_column_offset(column, iteration) },
			             0);
}

static struct ph_error *accept_event(struct event_sink *sink, const struct event *event)
{
	(void)sink;
	if (event->kind == EVENT_SITE)
		vec_push(&sites, event->site);
	if (event->kind == EVENT_OBJECT && event->object.id == names.count)
		vec_push(&names, ph_strdup(event->object.name));
	if (event->kind == EVENT_BIRTH && event->birth.instance == instances.count)
		vec_push(&instances, 0);
	if (event->kind == EVENT_BIRTH)
		instances.items[event->birth.instance] = event->birth.object;
	if (event->kind == EVENT_THREAD)
		thread = event->thread;
	for (uint32_t at = 0; event->kind == EVENT_ACCESSES && at < event->accesses.count; at++)
		print_access(event->accesses.items[at], 0);
	if (event->kind == EVENT_RANGE)
		print_access(event->range.access, event->range.size);
	for (uint64_t at = 0; event->kind == EVENT_COUNT && at < event->count.accesses; at++) {
		if (sites.items[event->count.site].use != USE_COUNTED)
			printf("counted ");
		print_access((struct access){ event->count.instance, event->count.site, 0 }, 0);
	}
	if (event->kind == EVENT_EDIT)
		print_edit(&event->edit);
	if (event->kind == EVENT_RUN)
		print_run(&event->run);
	return NULL;
}

int main(int argc, char **argv)
{
	struct ph_error *err = argc == 2 ? trace_read(argv[1], &(struct event_sink){ accept_event })
	                                 : ph_error_new("give one trace");
	if (err)
		ph_error_print(err, stderr);
	return err != NULL;
}

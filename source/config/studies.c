#include "source/config/studies.h"

#include <sys/mman.h>
#include <time.h>

#include "core/cores.h"
#include "source/ir/recovery.h"

enum { MOST_HELPERS = 3, TICKS_ALONE = CLOCKS_PER_SEC / 25 };

struct studies {
	struct unit *unit;
	const struct reading *reading;
	const bool *is_wanted;
	_Atomic size_t *next; // place to look at for a hot one; the helpers share it
	clock_t start;
	size_t helper_count, helpers_allowed;
	struct child helpers[MOST_HELPERS];
};

struct task {
	const struct studies *studies;
	size_t place;
};

static void describe_place(void *subject)
{
	const struct task *task = subject;
	const struct reading *reading = task->studies->reading;
	*reading->facts.items[task->place] =
		describe_loop(task->studies->unit, &reading->places.items[task->place]);
}

static void study_place(const struct studies *studies, size_t place)
{
	recovery_run(describe_place, &(struct task){ studies, place });
}

static bool take_hot_place(const struct studies *studies, size_t *ret)
{
	const place_list *places = &studies->reading->places;
	while ((*ret = (*studies->next)++) < places->count)
		if (studies->is_wanted[*ret] && !places->items[*ret].is_cold)
			return true;
	return false;
}

static void help(const void *subject, byte_buffer *out)
{
	const struct studies *studies = subject;
	for (size_t place; take_hot_place(studies, &place);) {
		study_place(studies, place);
		append_number(out, place);
		facts_encode(out, studies->reading->facts.items[place]);
	}
}

static void call_for_help(struct studies *studies)
{
	while (studies->helper_count < studies->helpers_allowed && clock() - studies->start > TICKS_ALONE &&
	       *studies->next < studies->reading->places.count)
		studies->helpers[studies->helper_count++] = child_start(help, studies);
}

static void take_results(const struct reading *reading, struct byte_reader in)
{
	while (in.at < in.end) {
		size_t place = get_up_to(&in, reading->facts.count - 1);
		const struct loop_source *facts = facts_decode(&in);
		if (facts)
			*reading->facts.items[place] = *facts;
	}
}

// The cold places share a ration of visits, so one process takes them all, in order.
void study_places(struct unit *unit, const struct reading *reading, const bool *is_wanted, bool may_share)
{
	_Atomic size_t *next =
		mmap(NULL, sizeof(*next), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (next == MAP_FAILED)
		ph_out_of_memory();
	struct studies studies = {
		unit, reading, is_wanted,
		next, clock(), .helpers_allowed = may_share ? ph_min(allowed_cores() - 1, MOST_HELPERS) : 0
	};
	for (size_t place = 0; place < reading->places.count; place++)
		if (is_wanted[place])
			*reading->facts.items[place] =
				(struct loop_source){ .unread = "phtrace-source failed on it" };
	for (size_t place = 0; place < reading->places.count; place++)
		if (is_wanted[place] && reading->places.items[place].is_cold) {
			call_for_help(&studies);
			study_place(&studies, place);
		}
	for (size_t place; take_hot_place(&studies, &place); study_place(&studies, place))
		call_for_help(&studies);
	while (studies.helper_count)
		take_results(reading, child_finish(&studies.helpers[--studies.helper_count]));
	munmap((void *)next, sizeof(*next));
}

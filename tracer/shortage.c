#include "tracer/shortage.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/memory.h"
#include "core/memory_room.h"

enum { MIB = 1 << 20, LEAST_MARGIN = 24 * MIB, LEAST_ROOMY = 1024 * MIB };
// Programs touch new memory at a few bytes a nanosecond.
enum { BYTES_A_NANOSECOND = 8, LEAST_PAUSE = 2000000, LONGEST_PAUSE = 1000000000 };

/** What ending the trace and reporting may take, before the memory is freed. */
static uint64_t margin_of(const struct memory_room *room)
{
	return LEAST_MARGIN + room->resident / 16;
}

/** The analysis cannot be abandoned, so there must be room for its arrays to double. */
static void judge(struct shortage *shortage, const struct memory_room *room, size_t wanted)
{
	uint64_t growth = room->makes_malloc_fail ? shortage->largest_growth : 0;
	if (!shortage->limit && room->bytes < margin_of(room) + ph_max(wanted, growth))
		shortage->limit = room->limit;
}

static size_t on_allocation(void *context, size_t size, bool has_failed)
{
	struct shortage *shortage = context;
	struct memory_room room = memory_room("");
	judge(shortage, &room, size);
	if (has_failed && !shortage->limit)
		shortage->limit = "the point where allocations fail";
	if (shortage->may_abandon && (has_failed || room.bytes < margin_of(&room) / 2 + size))
		longjmp(shortage->abandon, 1);
	if (!shortage->may_abandon)
		shortage->largest_growth = ph_max(shortage->largest_growth, size);
	return ph_max((room.bytes - ph_min(size, room.bytes)) / 16, (size_t)MIB / 4);
}

static struct ph_error *pass_on(struct event_sink *sink, const struct event *event)
{
	struct shortage *shortage = (struct shortage *)sink;
	bool may_abandon = shortage->may_abandon;
	shortage->may_abandon = false;
	struct ph_error *err = shortage->next->accept(shortage->next, event);
	shortage->may_abandon = may_abandon;
	return err;
}

struct event_sink *shortage_guard(struct shortage *shortage, struct event_sink *next)
{
	shortage->sink.accept = pass_on;
	shortage->next = next;
	return &shortage->sink;
}

void shortage_watch(struct shortage *shortage)
{
	static const char first_to_go[] = "1000";
	int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
	if (fd >= 0) {
		(void)!write(fd, first_to_go, strlen(first_to_go));
		close(fd);
	}
	ph_watch_allocations(on_allocation, shortage);
}

void shortage_end(void)
{
	ph_watch_allocations(NULL, NULL);
}

void shortage_poll(struct shortage *shortage, uint64_t now)
{
	if (now < shortage->next_look || shortage->limit)
		return;
	struct memory_room room = memory_room("");
	judge(shortage, &room, 0);
	shortage->is_roomy = room.bytes > LEAST_ROOMY + room.resident;
	shortage->next_look =
		now + ph_min(ph_max(room.bytes / BYTES_A_NANOSECOND, LEAST_PAUSE), LONGEST_PAUSE);
}

void shortage_commit(struct shortage *shortage)
{
	shortage->may_abandon = false;
}

bool shortage_attempt(struct shortage *shortage, void (*work)(void *), void *argument)
{
	if (shortage->limit)
		return false;
	if (setjmp(shortage->abandon)) {
		shortage->may_abandon = false;
		return false;
	}
	shortage->may_abandon = true;
	work(argument);
	shortage->may_abandon = false;
	return true;
}

// `trace_tool write FILE COUNT` saves a run of COUNT independent calls between two pinned fragments.
// `trace_tool list FILE` prints a trace's start, packets and end.
#include "events/file/trace_file.h"
#include "events/fragment.h"

static struct ph_error *emit_calls(struct event_sink *sink, uint32_t count)
{
	struct fragment_need *needs = ph_calloc(count, sizeof(*needs)), input = { 0, 1000 };
	struct ph_error *err = fragment_emit(sink, &(struct fragment_record){ .seconds = 1, .pinned = true });
	for (uint32_t call = 0; !err && call < count; call++) {
		needs[call] = (struct fragment_need){ call + 1, 1000 };
		err = fragment_emit(sink, &(struct fragment_record){ "tile<int>", 2, 0, false, 1, &input });
	}
	err = err ?: fragment_emit(sink, &(struct fragment_record){ NULL, 1, 0, true, count, needs });
	free(needs);
	return err;
}

static struct ph_error *write_trace(const char *path, uint32_t count)
{
	static const uint8_t bytes[] = { FRAGMENT_PACKET_FIRST_FREE + 100, 0xff, 7 };
	const struct event opening[] = {
		{ EVENT_START, .start = { "translate", "./tiles 4", .pid = 42 } },
		{ EVENT_PACKET, .packet = { TOPIC_FRAGMENTS, sizeof(bytes), bytes } },
		{ EVENT_PACKET, .packet = { 99, sizeof(bytes), bytes } },
	};
	struct trace_writer *writer;
	struct ph_error *err = trace_writer_open(path, &writer);
	if (err)
		return err;
	struct event_sink *sink = trace_writer_sink(writer);
	for (size_t at = 0; !err && at < ARRAY_LENGTH(opening); at++)
		err = sink->accept(sink, &opening[at]);
	if (!err && count)
		err = emit_calls(sink, count);
	err = err ?: sink->accept(sink, &(struct event){ EVENT_END, .end = { ENDING_EXITED, 3, 1000 } });
	return ph_error_first(err, trace_writer_close(writer));
}

static struct ph_error *print_event(struct event_sink *sink, const struct event *event)
{
	(void)sink;
	if (event->kind == EVENT_START)
		printf("start %s %u\n", event->start.command, event->start.pid);
	if (event->kind == EVENT_END)
		printf("end %u\n", event->end.code);
	if (event->kind != EVENT_PACKET)
		return NULL;
	printf("topic %u:", event->packet.topic);
	for (uint32_t at = 0; at < event->packet.size; at++)
		printf(" %u", event->packet.bytes[at]);
	puts("");
	return NULL;
}

int main(int argc, char **argv)
{
	struct ph_error *err = argc == 4 ? write_trace(argv[2], strtoul(argv[3], NULL, 10))
	                                 : trace_read(argv[argc - 1], &(struct event_sink){ print_event });
	if (err)
		ph_error_print(err, stderr);
	return err != NULL;
}

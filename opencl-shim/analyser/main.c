// phtrace-analyser EFFORT MODE GROUP ITEM: reads a launch log on descriptor 3, and answers on standard
// output. It follows the log until its standard input says that it is complete; see enum analyser_control.
// MODE is "strict", "lenient", or "split", in which it also answers the shim's questions on descriptor 4.
// GROUP and ITEM are "X,Y,Z" or "-".
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "events/launch_socket.h"
#include "opencl-shim/analyser/service.h"

enum { LOG_DESCRIPTOR = 3, SOCKET_DESCRIPTOR = 4, NAP_MILLISECONDS = 20, STACK_BYTES = 120 << 20 };

static bool parse_ids(const char *text, uint64_t ids[DIMENSIONS])
{
	for (unsigned at = 0; at < DIMENSIONS && *text != '-'; at++) {
		char *end;
		ids[at] = strtoull(text, &end, 10);
		text = end + (*end == ',');
	}
	return *text != '-';
}

/** Expressions are walked by recursion, and generated kernels have long ones. */
static void set_limits(void)
{
	struct rlimit stack;
	if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur < STACK_BYTES) {
		stack.rlim_cur = ph_min(stack.rlim_max, STACK_BYTES);
		setrlimit(RLIMIT_STACK, &stack);
	}
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
}

/** The host waits for this, so it goes before the launches that are still unread in the log. */
static void answer_question(struct service *service)
{
	static struct record_stream programs = { .fd = LOG_DESCRIPTOR };
	byte_buffer question = { 0 };
	int host = question_accept(SOCKET_DESCRIPTOR, &question);
	struct blob body;
	for (uint64_t kind; host >= 0 && record_next(&programs, &kind, &body);)
		if (kind == LOG_PROGRAM)
			service_take(service, kind, body);
	if (host >= 0)
		question_answer(host, service_plan(service, (struct blob){ question.items, question.count }));
	vec_free(&question);
}

static void listen_to_input(struct service *service, int milliseconds, bool *is_complete)
{
	char byte;
	struct pollfd inputs[] = { { STDIN_FILENO, POLLIN, 0 }, { SOCKET_DESCRIPTOR, POLLIN, 0 } };
	if (poll(inputs, 1 + service->has_socket, milliseconds) <= 0)
		return;
	if (inputs[1].revents)
		answer_question(service);
	if (!inputs[0].revents)
		return;
	if (read(STDIN_FILENO, &byte, 1) == 1 && byte == CONTROL_HURRY)
		service->is_hurried = true;
	else
		*is_complete = true;
}

static void follow_log(struct service *service)
{
	struct record_stream log = { .fd = LOG_DESCRIPTOR };
	for (bool is_last = false, is_complete = false; !is_last && !service->has_failed;) {
		listen_to_input(service, is_complete ? 0 : NAP_MILLISECONDS, &is_complete);
		is_last = is_complete;
		// A child of the host's may go on appending for ever.
		off_t end = lseek(LOG_DESCRIPTOR, 0, SEEK_END);
		struct blob body;
		for (uint64_t kind; !service->has_failed &&
		                    log.offset - (off_t)(log.buffer.count - log.used) < end &&
		                    record_next(&log, &kind, &body);) {
			if (kind == LOG_LAUNCH)
				listen_to_input(service, 0, &is_complete);
			service_take(service, kind, body);
		}
		service_flush(service);
	}
	if (log.used < log.buffer.count && !service->has_failed)
		service_warn(service, "the log of launches is cut off, as by a full disk", true);
	vec_free(&log.buffer);
}

int main(int argc, char **argv)
{
	static struct service service = { .out = STDOUT_FILENO };
	if (argc != 5 || !(service.effort = strtoul(argv[1], NULL, 10))) {
		fputs("phtrace-analyser is run by phtrace; see phtrace-opencl(1)\n", stderr);
		return 2;
	}
	service.is_strict = strcmp(argv[2], "strict") == 0;
	service.focus.has_group = parse_ids(argv[3], service.focus.group);
	service.focus.has_item = parse_ids(argv[4], service.focus.item);
	service.has_socket = strcmp(argv[2], "split") == 0;
	set_limits();
	follow_log(&service);
	return service.has_failed;
}

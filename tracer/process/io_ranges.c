#include "tracer/process/io_ranges.h"

#include <limits.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tracer/process/lifecycle.h"
#include "tracer/process/procfs.h"

enum extent {
	EXTENT_RESULT,  // the result counts units, and the next argument bounds it
	EXTENT_COUNT,   // the next argument counts units
	EXTENT_UNIT,    // one unit
	EXTENT_VECTOR,  // the result counts bytes of an iovec array
	EXTENT_MESSAGE, // the same, through a msghdr
};

#define CALL(name, buffer, direction, extent, unit)                                                          \
	{                                                                                                    \
#name, SYS_##name, buffer, DIRECTION_##direction, EXTENT_##extent, unit                      \
	}

static const struct io_call {
	const char *name;
	long number;
	int buffer; // which argument
	enum direction direction;
	enum extent extent;
	unsigned unit;
} calls[] = {
	CALL(read, 1, WRITE, RESULT, 1),
	CALL(write, 1, READ, RESULT, 1),
	CALL(pread64, 1, WRITE, RESULT, 1),
	CALL(pwrite64, 1, READ, RESULT, 1),
	CALL(recvfrom, 1, WRITE, RESULT, 1),
	CALL(sendto, 1, READ, RESULT, 1),
	CALL(readv, 1, WRITE, VECTOR, 1),
	CALL(writev, 1, READ, VECTOR, 1),
	CALL(preadv, 1, WRITE, VECTOR, 1),
	CALL(pwritev, 1, READ, VECTOR, 1),
	CALL(preadv2, 1, WRITE, VECTOR, 1),
	CALL(pwritev2, 1, READ, VECTOR, 1),
	CALL(recvmsg, 1, WRITE, MESSAGE, 1),
	CALL(sendmsg, 1, READ, MESSAGE, 1),
	CALL(getrandom, 0, WRITE, RESULT, 1),
	CALL(getcwd, 0, WRITE, RESULT, 1),
	CALL(getdents64, 1, WRITE, RESULT, 1),
	CALL(readlink, 1, WRITE, RESULT, 1),
	CALL(readlinkat, 2, WRITE, RESULT, 1),
	CALL(epoll_wait, 1, WRITE, RESULT, sizeof(struct epoll_event)),
	CALL(epoll_pwait, 1, WRITE, RESULT, sizeof(struct epoll_event)),
	CALL(poll, 0, UPDATE, COUNT, sizeof(struct pollfd)),
	CALL(ppoll, 0, UPDATE, COUNT, sizeof(struct pollfd)),
	CALL(pipe, 0, WRITE, UNIT, 2 * sizeof(int)),
	CALL(pipe2, 0, WRITE, UNIT, 2 * sizeof(int)),
	CALL(socketpair, 3, WRITE, UNIT, 2 * sizeof(int)),
};

const char *system_call_name(uint64_t call)
{
	return call < ARRAY_LENGTH(calls) ? calls[call].name : NULL;
}

/** For the second run that -fragments makes. That run notices a copy that is short. */
static void copy_input(struct tracee *tracee, ph_addr address, uint64_t size)
{
	const struct fragment_request *fragments = tracee->group->guardian->request->fragments;
	if (!fragments || fragments->input_is_file || (int)tracee->call.args[0] != STDIN_FILENO)
		return;
	void *bytes = ph_calloc(size, 1);
	if (memory_read(tracee->group->memory, address, bytes, size))
		(void)!write(fragments->input_copy, bytes, size);
	free(bytes);
}

static void record(struct tracee *tracee, const struct io_call *call, ph_addr address, uint64_t size)
{
	struct system_call_record range = { RECORD_SYSTEM_CALL, call - calls, call->direction, address,
		                            size };
	if (size)
		front_record(tracee, &range, sizeof(range));
	if (size && (call->number == SYS_read || call->number == SYS_readv))
		copy_input(tracee, address, size);
}

static void record_vector(struct tracee *tracee, const struct io_call *call, uint64_t vector, uint64_t count,
                          uint64_t bytes)
{
	struct iovec part;
	for (uint64_t at = 0; bytes && at < ph_min(count, IOV_MAX); at++) {
		if (!memory_read(tracee->group->memory, vector + at * sizeof(part), &part, sizeof(part)))
			return;
		uint64_t size = ph_min(bytes, part.iov_len);
		record(tracee, call, (uint64_t)part.iov_base, size);
		bytes -= size;
	}
}

static void record_call(struct tracee *tracee, const struct io_call *call, uint64_t result)
{
	uint64_t buffer = tracee->call.args[call->buffer], count = tracee->call.args[call->buffer + 1];
	struct msghdr message;
	switch (call->extent) {
	case EXTENT_RESULT:
		record(tracee, call, buffer, ph_min(result, count) * call->unit);
		break;
	case EXTENT_COUNT:
		record(tracee, call, buffer, (uint64_t)(uint32_t)count * call->unit);
		break;
	case EXTENT_UNIT:
		record(tracee, call, buffer, call->unit);
		break;
	case EXTENT_VECTOR:
		record_vector(tracee, call, buffer, count, result);
		break;
	case EXTENT_MESSAGE:
		if (memory_read(tracee->group->memory, buffer, &message, sizeof(message)))
			record_vector(tracee, call, (uint64_t)message.msg_iov, message.msg_iovlen, result);
	}
}

void io_record_ranges(struct tracee *tracee, uint64_t result)
{
	for (size_t at = 0; at < ARRAY_LENGTH(calls); at++)
		if (calls[at].number == tracee->call.number)
			record_call(tracee, &calls[at], result);
}

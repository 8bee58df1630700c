#include "tracer/process/protocol.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union descriptor_space {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

static size_t message_size(const struct message *message)
{
	bool has_tail = message->has_vectors || message->kind >= MESSAGE_NOTICE;
	return has_tail ? sizeof(*message) : offsetof(struct message, text);
}

bool message_send(int socket, const struct message *message, int fd)
{
	union descriptor_space space = { .bytes = { 0 } };
	struct iovec part = { (void *)message, message_size(message) };
	struct msghdr packet = { .msg_iov = &part, .msg_iovlen = 1 };
	if (fd >= 0) {
		packet.msg_control = &space;
		packet.msg_controllen = sizeof(space);
		space.header.cmsg_len = CMSG_LEN(sizeof(fd));
		space.header.cmsg_level = SOL_SOCKET;
		space.header.cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(&space.header), &fd, sizeof(fd));
	}
	return TEMP_FAILURE_RETRY(sendmsg(socket, &packet, MSG_NOSIGNAL)) > 0;
}

bool message_receive(int socket, struct message *ret, int *fd_ret)
{
	union descriptor_space space;
	struct iovec part = { ret, sizeof(*ret) };
	struct msghdr packet = {
		.msg_iov = &part, .msg_iovlen = 1, .msg_control = &space, .msg_controllen = sizeof(space)
	};
	*fd_ret = -1;
	ssize_t size;
	// A reset only says that the guardian left with a request to stop unread; its last words follow.
	do
		size = recvmsg(socket, &packet, MSG_CMSG_CLOEXEC);
	while (size < 0 && (errno == EINTR || errno == ECONNRESET));
	if (size > 0 && CMSG_FIRSTHDR(&packet))
		memcpy(fd_ret, CMSG_DATA(&space.header), sizeof(*fd_ret));
	return size > 0;
}

bool reply_send(int socket, const struct reply *reply)
{
	size_t size = reply->ahead->address ? sizeof(*reply) : offsetof(struct reply, ahead);
	return TEMP_FAILURE_RETRY(send(socket, reply, size, MSG_NOSIGNAL)) > 0;
}

bool reply_receive(int socket, struct reply *ret)
{
	ret->ahead->address = 0;
	return TEMP_FAILURE_RETRY(recv(socket, ret, sizeof(*ret), 0)) >=
	       (ssize_t)offsetof(struct reply, ahead);
}

#define AT(name) offsetof(struct user_regs_struct, name)
static const size_t gpr_offsets[16] = { AT(rax), AT(rcx), AT(rdx), AT(rbx), AT(rsp), AT(rbp),
	                                AT(rsi), AT(rdi), AT(r8),  AT(r9),  AT(r10), AT(r11),
	                                AT(r12), AT(r13), AT(r14), AT(r15) };

unsigned long long *regs_gpr(struct user_regs_struct *regs, int number)
{
	return (unsigned long long *)((char *)regs + gpr_offsets[number]);
}

void regs_to_gprs(const struct user_regs_struct *regs, uint64_t gprs[16])
{
	for (int number = 0; number < 16; number++)
		memcpy(&gprs[number], (const char *)regs + gpr_offsets[number], sizeof(gprs[number]));
}

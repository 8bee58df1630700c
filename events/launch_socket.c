#include "events/launch_socket.h"

#include <errno.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { READ_BYTES = 65536, HOST_SECONDS = 10 };

static socklen_t address_of(const char *name, struct sockaddr_un *ret)
{
	*ret = (struct sockaddr_un){ .sun_family = AF_UNIX };
	size_t length = strnlen(name, sizeof(ret->sun_path) - 1);
	memcpy(ret->sun_path + 1, name, length);
	return offsetof(struct sockaddr_un, sun_path) + 1 + length;
}

static bool is_own_user(int connection)
{
	struct ucred peer;
	return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }) == 0 &&
	       peer.uid == geteuid();
}

static bool send_all(int connection, const byte_buffer *bytes)
{
	for (size_t done = 0; done < bytes->count;) {
		ssize_t sent = send(connection, bytes->items + done, bytes->count - done, MSG_NOSIGNAL);
		if (sent < 0 && errno != EINTR)
			return false;
		done += ph_max(sent, 0);
	}
	return shutdown(connection, SHUT_WR) == 0;
}

static bool receive_all(int connection, byte_buffer *out)
{
	for (;;) {
		vec_reserve(out, out->count + READ_BYTES);
		ssize_t got = recv(connection, out->items + out->count, READ_BYTES, 0);
		if (!got || (got < 0 && errno != EINTR))
			return !got && out->count;
		out->count += ph_max(got, 0);
	}
}

int question_listen(char **name_ret)
{
	uint64_t random = 0;
	(void)!getrandom(&random, sizeof(random), 0);
	*name_ret = ph_format("phtrace-%d-%016lx", getpid(), random);
	struct sockaddr_un address;
	socklen_t size = address_of(*name_ret, &address);
	int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (listener < 0 ||
	    (bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, SOMAXCONN) == 0))
		return listener;
	close(listener);
	return -1;
}

int question_accept(int listener, byte_buffer *question_ret)
{
	// A host that is stopped half-way must not hold up the others.
	struct timeval timeout = { .tv_sec = HOST_SECONDS };
	int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	if (connection < 0)
		return -1;
	setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
	if (is_own_user(connection) && receive_all(connection, question_ret))
		return connection;
	close(connection);
	return -1;
}

void question_answer(int connection, const byte_buffer *answer)
{
	send_all(connection, answer);
	close(connection);
}

bool question_ask(const char *name, const byte_buffer *question, byte_buffer *answer_ret)
{
	struct sockaddr_un address;
	socklen_t size = address_of(name, &address);
	int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (connection < 0)
		return false;
	bool is_answered = connect(connection, (struct sockaddr *)&address, size) == 0 &&
	                   is_own_user(connection) && send_all(connection, question) &&
	                   receive_all(connection, answer_ret);
	close(connection);
	return is_answered;
}

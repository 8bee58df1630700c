// The lock and the log. The log is opened for each record, so the host never sees a descriptor of ours.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "opencl-shim/layer/shim.h"

enum { MOST_REMEMBERED = 1 << 20 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int errno_outside, cancel_state_outside;
static char *log_path;
static bool has_begun, has_failed;
static struct u64_map logged;
static uint64_t host_allocation, last_allocation;

void shim_lock(void)
{
	int cause = errno;
	pthread_mutex_lock(&lock);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_outside);
	errno_outside = cause;
}

void shim_unlock(void)
{
	int cause = errno_outside;
	pthread_setcancelstate(cancel_state_outside, NULL);
	pthread_mutex_unlock(&lock);
	errno = cause;
}

static void unlock_in_child(void)
{
	host_allocation = 0;
	shim_unlock();
}

/** The host may later change its environment or its directory. */
__attribute__((constructor)) static void begin(void)
{
	const char *path = getenv(LAUNCH_LOG_VARIABLE);
	char *directory = path && *path && *path != '/' ? getcwd(NULL, 0) : NULL;
	if (path && *path)
		log_path = ph_format("%s%s%s", directory ?: "", directory ? "/" : "", path);
	free(directory);
	pthread_atfork(shim_lock, shim_unlock, unlock_in_child);
}

uint64_t shim_host_allocation(void)
{
	if (host_allocation)
		return host_allocation;
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	uint64_t seed[] = { getpid(), now.tv_sec, now.tv_nsec };
	return host_allocation = last_allocation = blob_id(seed, sizeof(seed)) >> 1 | 1;
}

uint64_t shim_new_allocation(void)
{
	shim_host_allocation();
	return ++last_allocation;
}

/** Writing beyond the limit would send the host SIGXFSZ. */
static bool is_at_size_limit(int fd)
{
	struct rlimit limit;
	return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
	       (rlim_t)lseek(fd, 0, SEEK_END) >= limit.rlim_cur;
}

static int append_to_log(enum log_record kind, const byte_buffer *body)
{
	int fd = open(log_path, O_WRONLY | O_APPEND | O_CLOEXEC | (kind == LOG_HELLO ? O_CREAT : 0), 0600);
	int cause = fd < 0 ? errno : is_at_size_limit(fd) ? EFBIG : record_write(fd, kind, body);
	if (fd >= 0)
		close(fd);
	return cause;
}

static int greet(void)
{
	has_begun = true;
	if (!log_path && !(log_path = by_hand_create_log()))
		return errno;
	byte_buffer hello = { 0 };
	append_string(&hello, LAUNCH_LOG_MAGIC);
	int cause = append_to_log(LOG_HELLO, &hello);
	vec_free(&hello);
	return cause;
}

void shim_log(enum log_record kind, const byte_buffer *body)
{
	if (has_failed)
		return;
	int cause = (has_begun ? 0 : greet()) ?: append_to_log(kind, body);
	if (!(has_failed = cause))
		return;
	dprintf(STDERR_FILENO, "phtrace: cannot write %s: %s; further launches are not recorded\n",
	        log_path ?: "a log of launches", strerror(cause));
	if (log_path) // this needs neither a descriptor nor space, and tells the reader of the loss
		chmod(log_path, LAUNCH_LOG_FAILED_MODE);
}

bool shim_log_once(enum log_record kind, const byte_buffer *body, uint64_t id)
{
	if (u64_map_get(&logged, id))
		return true;
	shim_log(kind, body);
	if (logged.count < MOST_REMEMBERED)
		u64_map_put(&logged, id, &logged);
	return false;
}

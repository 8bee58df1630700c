#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "core/memory.h"
#include "core/memory_room.h"

#include <cmocka.h>

enum { MIB = 1 << 20 };

static int make_root(void **state)
{
	*state = mkdtemp(ph_format("%s/phtrace-test-XXXXXX", getenv("TMPDIR") ?: "/tmp"));
	return *state ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status, (void)kind, (void)walk;
	return remove(path);
}

static int remove_root(void **state)
{
	int result = nftw(*state, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
	free(*state);
	return result;
}

static void put(const char *root, const char *name, const char *text)
{
	char *path = ph_format("%s%s", root, name);
	for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	FILE *file = fopen(path, "we");
	assert_non_null(file);
	fputs(text, file);
	fclose(file);
	free(path);
}

static void takes_the_machines_available_memory(void **state)
{
	put(*state, "/proc/meminfo", "MemTotal:  900000 kB\nMemFree: 10 kB\nMemAvailable:    51200 kB\n");
	struct memory_room room = memory_room(*state);
	assert_int_equal(room.bytes, 50 * MIB);
	assert_false(room.makes_malloc_fail);
}

static void takes_the_tightest_group_and_counts_its_cache_as_free(void **state)
{
	put(*state, "/proc/meminfo", "MemAvailable: 9000000 kB\n");
	put(*state, "/proc/self/cgroup", "0::/jobs/mine\n");
	put(*state, "/sys/fs/cgroup/jobs/mine/memory.max", "max\n");
	put(*state, "/sys/fs/cgroup/jobs/memory.max", "104857600\n");
	put(*state, "/sys/fs/cgroup/jobs/memory.current", "94371840\n");
	put(*state, "/sys/fs/cgroup/jobs/memory.stat",
	    "anon 5\ninactive_file 1048576\nactive_file 2097152\n");
	assert_int_equal(memory_room(*state).bytes, 13 * MIB);
}

static void finds_a_containers_group_of_version_1(void **state)
{
	put(*state, "/proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/abc\n");
	put(*state, "/sys/fs/cgroup/memory/memory.limit_in_bytes", "20971520\n");
	put(*state, "/sys/fs/cgroup/memory/memory.usage_in_bytes", "5242880\n");
	assert_int_equal(memory_room(*state).bytes, 15 * MIB);
}

#define ROOT_TEST(name) cmocka_unit_test_setup_teardown(name, make_root, remove_root)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ROOT_TEST(takes_the_machines_available_memory),
		ROOT_TEST(takes_the_tightest_group_and_counts_its_cache_as_free),
		ROOT_TEST(finds_a_containers_group_of_version_1),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}

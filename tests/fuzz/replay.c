// Usage: replay TARGET FILE...   Says on standard error which files were accepted. Alone, it lists the
// targets.
#include <err.h>

#include "events/launch_log.h"
#include "tests/fuzz/target.h"

int main(int argc, char **argv)
{
	const struct target *target = target_named(argv[1]);
	for (int at = 2; at < argc; at++) {
		byte_buffer bytes = { 0 };
		if (read_whole_file(argv[at], &bytes))
			err(EXIT_FAILURE, "%s", argv[at]);
		fprintf(stderr, "trying %s\n", argv[at]);
		fprintf(stderr, "%s %s\n", target->run(bytes.items, bytes.count) ? "accepted" : "refused",
		        argv[at]);
		vec_free(&bytes);
	}
	return 0;
}

// Loads, runs and unloads each plugin in turn, and prints their answers.
#include <dlfcn.h>

#include "check.h"

int main(int argc, char **argv)
{
	for (int at = 1; at < argc; at++) {
		void *plugin = dlopen(argv[at], RTLD_LAZY);
		CHECK(plugin);
		int (*run)(void) = (int (*)(void))dlsym(plugin, "plugin_run");
		CHECK(run);
		printf("%d", run());
		CHECK(dlclose(plugin) == 0);
	}
	return 0;
}

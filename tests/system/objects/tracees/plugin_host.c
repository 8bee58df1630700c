// Runs plugin.c, linked to it or, with OPEN_IT, by dlopen.
#include <dlfcn.h>

void plugin_run(void);

int main(void)
{
#ifdef OPEN_IT
	void *plugin = dlopen("./libplugin.so", RTLD_NOW);
	if (!plugin)
		return 1;
	((void (*)(void))dlsym(plugin, "plugin_run"))();
	return dlclose(plugin);
#else
	plugin_run();
	return 0;
#endif
}

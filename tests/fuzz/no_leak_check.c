// For phtrace-play. Open MPI's plug-ins leak, and are unloaded before a suppression could name them.
int __lsan_is_turned_off(void) // NOLINT(clang-diagnostic-reserved-identifier): LeakSanitizer's name
{
	return 1;
}

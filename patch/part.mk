# -check applies the diff with patch, and its tests build with CMake too.
PACKAGES += patch
PACKAGES_test += cmake
LIBS_patch = -pthread

COMPANION_SOURCES += patch/clock/jumps.c
$(call companion,libphtrace-clock.so,yes,)
$(BUILD)/libphtrace-clock.so: $(BUILD)/pic/patch/clock/jumps.o
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $^ -ldl

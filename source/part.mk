# phtrace-source reads loops' source text.
PACKAGES += libclang-$(LLVM_VERSION)-dev libisl-dev patch
PACKAGES_test += libomp-dev git
LIBCLANG ?= $(LLVM_PREFIX)
SOURCE_READER = source/main.c $(wildcard source/c/*.c source/fortran/lower_*.c source/ir/*.c source/facts/*.c)
COMPANION_SOURCES += $(SOURCE_READER)
INCLUDES += -idirafter $(LIBCLANG)/include
$(call companion,phtrace-source,$(wildcard $(LIBCLANG)/include/clang-c/Index.h),the headers of libclang in $(LIBCLANG))

$(BUILD)/phtrace-source: $(call objects,$(SOURCE_READER)) $(call archives,source $(USES_events))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -L$(LIBCLANG)/lib $(LIBRARY_FOLDERS) -lisl -lclang

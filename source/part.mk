# phtrace-source reads loops' source text.
LIBCLANG_VERSION ?= 19
PACKAGES += libclang-$(LIBCLANG_VERSION)-dev libisl-dev nettle-dev patch
PACKAGES_test += libomp-dev git
LIBCLANG ?= /usr/lib/llvm-$(LIBCLANG_VERSION)
SOURCE_READER = source/main.c $(wildcard source/c/*.c source/fortran/lower_*.c source/ir/*.c source/facts/*.c source/config/*.c \
	source/nests/*.c)
MODULES += nettle
COMPANION_SOURCES += $(SOURCE_READER)
INCLUDES += -idirafter $(LIBCLANG)/include
$(call companion,phtrace-source,$(and $(wildcard $(LIBCLANG)/include/clang-c/Index.h), \
	$(call has_header,nettle/md5.h,nettle)),the headers of Nettle and of libclang in $(LIBCLANG))

$(BUILD)/phtrace-source: $(call objects,$(SOURCE_READER)) $(call archives,source $(USES_events))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_FOLDERS) -L$(LIBCLANG)/lib -lclang -lisl -ljansson -lnettle -lm

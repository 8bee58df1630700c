# One build with ASan and UBSan serves the fuzzers and `make test-sanitized`. Both are too slow for CI, which
# replays the fuzzers' corpus in the ordinary build.
SANITIZED = $(BUILD)/sanitized
SANITIZED_CC ?= clang
SANITIZED_MAKE = $(MAKE) BUILD=$(SANITIZED) CC='$(SANITIZED_CC)' \
	CFLAGS='-O1 -g -fsanitize=address,undefined,fuzzer-no-link'
PACKAGES_fuzz = gfortran clang libclang-rt-dev llvm
PACKAGES_test-sanitized = $(PACKAGES_test) $(PACKAGES_fuzz)

# The shim is loaded into programs that have no sanitizer's runtime.
$(BUILD)/pic/%.o $(BUILD)/libphtrace-%.so: override CFLAGS += -fno-sanitize=all
ifneq ($(findstring -fsanitize=address,$(CFLAGS)),)
$(BUILD)/phtrace-play: $(BUILD)/tests/fuzz/no_leak_check.o
endif

FUZZ_TARGETS = $(call objects,$(wildcard tests/fuzz/*targets.c) tests/unit/dwarf/exercise.c \
	$(addprefix source/config/,compilation.c database.c macro_names.c paths.c))
$(BUILD)/tests/fuzz/replay: $(BUILD)/tests/fuzz/replay.o $(FUZZ_TARGETS) $$(call archives,$$(FOLDERS))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(call libraries,$(FOLDERS))

$(BUILD)/tests/fuzz/fuzzer: $(call objects,tests/fuzz/fuzzer.c tests/fuzz/mutate_trace.c) $(FUZZ_TARGETS) \
		$$(call archives,$$(FOLDERS))
	$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(call libraries,$(FOLDERS))

.PHONY: fuzz test-sanitized
test: $(BUILD)/tests/fuzz/replay

fuzz: all
	+@$(SANITIZED_MAKE) $(SANITIZED)/tests/fuzz/fuzzer
	PHTRACE=$(abspath $(BUILD)/phtrace) tests/fuzz/run $(SANITIZED)/tests/fuzz/fuzzer $(BUILD)/fuzz $(FUZZ)

test-sanitized: | $(AFTER_DEPS)
	+@tests/fuzz/sanitized $(BUILD)/sanitizer-reports $(SANITIZED_MAKE) test

-include $(patsubst %.o,%.d,$(call objects,$(wildcard tests/fuzz/*.c)))

# `make` builds build/phtrace. The other goals and the variables are in docs/install.md.
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra $(WERROR)
PROJECT_CPPFLAGS = -std=gnu11 -D_GNU_SOURCE -I. $(INCLUDES) $(CPPFLAGS) $(HEADER_FOLDERS)

# Each folder is an archive, linked with the folders that it may use and nothing else.
FOLDERS = cli report patch opencl-shim analysis tracer source dwarf disasm events core
USES_core = core
USES_events = events core
USES_disasm = disasm $(USES_events)
USES_dwarf = dwarf $(USES_events)
USES_source = source dwarf $(USES_events)
USES_tracer = tracer disasm $(USES_source)
USES_analysis = analysis $(USES_source)
USES_patch = patch $(USES_analysis)
USES_report = report $(USES_patch)
LIBS_events = -lzstd
LIBS_disasm = -lcapstone -lZydis
LIBS_dwarf = -ldwarf -lelf -lstdc++
LIBS_source = -pthread
LIBS_analysis = -lm
LIBS_report = -ljansson -lm

# Libraries are looked for in the folders of CPPFLAGS and LDFLAGS, then where pkg-config has these modules, then in
# the compiler's own. pkg-config is asked once, and only after `deps`.
PKG_CONFIG ?= pkg-config
MODULES = libdwarf libelf capstone zydis jansson libzstd cmocka
module_folders = $(patsubst $(1)%,%,$(shell for module in $(MODULES); do $(PKG_CONFIG) $(2) $$module; done 2>/dev/null))
once = $(eval $(1) := $(2))$($(1))
# Capstone's module names the folder inside the one that <capstone/capstone.h> needs.
HEADER_FOLDERS = $(call once,HEADER_FOLDERS,$(addprefix -isystem,$(filter-out /usr/include, \
	$(patsubst %/capstone,%,$(call module_folders,-I,--cflags-only-I)))))
LIBRARY_FOLDERS = $(call once,LIBRARY_FOLDERS,$(addprefix -L,$(call module_folders,-L,--libs-only-L)))

# `deps` installs what the other goals on the command line, or in GOALS, need; and they wait for it.
PACKAGES = gcc g++ libc6-dev libdwarf-dev libelf-dev libcapstone-dev libzydis-dev libjansson-dev \
	libzstd-dev uthash-dev
PACKAGES_format = clang-format
PACKAGES_lint = clang clang-format clang-tidy shellcheck mandoc libcmocka-dev zlib1g-dev libstb-dev
PACKAGES_bench = jq libstb-dev time valgrind
PACKAGES_test = $(PACKAGES_lint) bats jq tmux gfortran procps time util-linux
AFTER_DEPS = $(filter deps,$(MAKECMDGOALS))

sources = $(sort $(filter-out $(COMPANION_SOURCES),$(wildcard $(1)/*.c $(1)/*/*.[cS])))
objects = $(patsubst %,$(BUILD)/%.o,$(basename $(1)))
archives = $(foreach folder,$(1),$(BUILD)/lib$(folder).a)
libraries = $(LIBRARY_FOLDERS) $(foreach folder,$(1),$(LIBS_$(folder)))
SOURCES = $(foreach folder,$(FOLDERS),$(call sources,$(folder))) $(COMPANION_SOURCES)

.PHONY: all deps demo test bench lint format clean
.SECONDARY:
.SECONDEXPANSION:
all: $(BUILD)/phtrace

# A part with libraries of its own adds to the lists above in its part.mk. COMPANIONS are the programs and
# libraries that phtrace runs or loads; COMPANION_SOURCES stay out of the archives.
# $(call companion,NAME,FOUND,NEEDS) adds one, unless FOUND is empty and no `deps` will bring what it needs.
companion = $(eval $(if $(2)$(AFTER_DEPS),COMPANIONS += $(BUILD)/$(1),LEFT_OUT += $(1)))$(eval NEEDS_$(1) = $(3))
has_header = $(shell $(CC) $(CPPFLAGS) $$($(PKG_CONFIG) --cflags-only-I $(2) 2>/dev/null) -M -include $(1) \
	-xc /dev/null >/dev/null 2>&1 && echo yes)
include $(wildcard */part.mk */*/part.mk */*/*/part.mk)
all: $(COMPANIONS)
	@$(foreach name,$(LEFT_OUT),echo "$(name) is left out, for want of $(NEEDS_$(name))";)

$(BUILD)/phtrace: $(call archives,$(FOLDERS))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(call libraries,$(FOLDERS))

$(BUILD)/lib%.a: $$(call objects,$$(call sources,$$*))
	@rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/%.o: %.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CPPFLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.o: %.S | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CC) -I. -MMD -MP -c -o $@ $<

# tests/unit/FOLDER/NAME_test.c is a cmocka program; the other .c files beside it are its helpers.
UNIT_TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*/*_test.c))
unit_helpers = $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_test.c,$(wildcard tests/unit/$(1)/*.c)))
$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $$(call unit_helpers,$$(*D)) \
		$$(call archives,$$(USES_$$(*D)))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(call libraries,$(USES_$(*D))) -lcmocka

deps:
	@scripts/install-packages $(sort $(PACKAGES) $(foreach goal,$(MAKECMDGOALS) $(GOALS),$(PACKAGES_$(goal))))

$(BUILD)/examples/%: examples/%.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CC) -O2 -g -o $@ $<

# It builds on all cores, since it is the first command that anyone types.
demo: | $(AFTER_DEPS)
	@$(MAKE) --no-print-directory --silent $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) all $(BUILD)/examples/charges
	$(BUILD)/phtrace -loops -o $(BUILD)/examples/charges.pht -- $(BUILD)/examples/charges
	$(BUILD)/phtrace patch $(BUILD)/examples/charges.pht
	$(BUILD)/phtrace patch $(BUILD)/examples/charges.pht \
		-check '$(CC) -O2 -g -fopenmp examples/charges.c -o $(BUILD)/examples/charges' -- $(BUILD)/examples/charges

test: $(BUILD)/phtrace $(COMPANIONS) $(UNIT_TESTS)
	@PHTRACE="$(abspath $<)" scripts/run-tests $(UNIT_TESTS) $(wildcard tests/*/*.bats tests/system/*/*.bats)

bench: $(BUILD)/phtrace $(COMPANIONS)
	PHTRACE="$(abspath $<)" tests/bench/run

# Each check of each file is a goal of its own, so that they can run side by side.
LINT_JOBS ?= 2
CODE = $(sort $(shell find $(FOLDERS) $(dir $(COMPANION_SOURCES)) examples tests -name '*.[ch]' -o -name '*.cpp'))
SCRIPTS = .ci/run $(wildcard scripts/*) $(shell find tests -name run -o -name '*.bash' -o -name '*.bats')
LINT_WARNINGS = $(addprefix lint-warnings/,$(filter %.c,$(SOURCES)))
LINT_GOALS = lint-format lint-includes lint-scripts lint-manual $(LINT_WARNINGS) \
	$(addprefix lint-tidy/,$(filter %.c,$(CODE)))
.PHONY: lint-format lint-includes lint-scripts lint-manual

lint: | $(AFTER_DEPS)
	@$(MAKE) --no-print-directory --output-sync --keep-going -j$(LINT_JOBS) $(LINT_GOALS)

lint-format:
	@clang-format --dry-run --Werror $(CODE)

lint-includes:
	@scripts/check-includes

lint-scripts:
	@shellcheck --external-sources --source-path=SCRIPTDIR $(SCRIPTS)

# Which other pages are installed says nothing about this one.
lint-manual:
	@! mandoc -Tlint man/*.1 2>&1 | grep -vE 'referenced manual not found|mandoc\.db'

# gcc finds some faults only while it optimises.
lint-warnings/%: %
	@gcc $(PROJECT_CPPFLAGS) $(WARNINGS) -Werror -O2 -S -o /dev/null $<

# The analyser follows a function for this many steps. Its own 225000 take five times as long.
TIDY_STEPS ?= 25000
lint-tidy/tests/system/input/%: PROJECT_CPPFLAGS += -Itests/system/input/tracees/include
$(addprefix lint-tidy/,$(SOURCES)): TIDY_WARNINGS = --checks='clang-diagnostic-*' $(addprefix --extra-arg-before=,$(WARNINGS))
lint-tidy/%: %
	@findings=$$(clang-tidy --quiet $(TIDY_WARNINGS) $< -- $(PROJECT_CPPFLAGS) \
		-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_STEPS) 2>&1) || { echo "$$findings"; exit 1; }

format: | $(AFTER_DEPS)
	@clang-format -i $(CODE)

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(call objects,$(SOURCES) $(wildcard tests/unit/*/*.c)))

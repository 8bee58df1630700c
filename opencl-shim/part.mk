# The shim is loaded into the host and links only libc. Only the analyser links LLVM and isl.
LLVM_VERSION ?= 14
LLVM_PREFIX ?= /usr/lib/llvm-$(LLVM_VERSION)
PACKAGES += clang-$(LLVM_VERSION) llvm-$(LLVM_VERSION)-dev libisl-dev opencl-c-headers
PACKAGES_test += ocl-icd-opencl-dev pocl-opencl-icd oclgrind liboclgrind-dev python3 python3-pyopencl

SHIM_SOURCES = $(wildcard opencl-shim/layer/*.c opencl-shim/layer/split/*.c)
SHIM_CORE = $(addprefix core/,memory.c u64_map.c error.c subprocess.c words.c path.c) events/bytes.c \
	$(wildcard events/launch*.c opencl-shim/preprocess/*.c)
ANALYSER_SOURCES = $(wildcard opencl-shim/analyser/*.c)
COMPANION_SOURCES += $(SHIM_SOURCES) $(ANALYSER_SOURCES)
MODULES += isl OpenCL-Headers
$(call companion,libphtrace-opencl.so,$(call has_header,CL/cl_layer.h,OpenCL-Headers),the OpenCL headers)
$(call companion,phtrace-analyser,$(and $(wildcard $(LLVM_PREFIX)/include/llvm-c/Core.h), \
	$(call has_header,isl/ctx.h,isl)),the headers of isl and of LLVM in $(LLVM_PREFIX))

$(BUILD)/opencl-shim/analyser/%.o lint-tidy/opencl-shim/% lint-warnings/opencl-shim/%: \
	INCLUDES += -isystem $(LLVM_PREFIX)/include

$(BUILD)/phtrace-analyser: $(call objects,$(ANALYSER_SOURCES)) $(call archives,opencl-shim $(USES_events))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_FOLDERS) -lisl -L$(LLVM_PREFIX)/lib -lLLVM-$(LLVM_VERSION) -lm

$(BUILD)/pic/%.o: %.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CPPFLAGS) $(WARNINGS) $(CFLAGS) -fPIC -fvisibility=hidden -ffunction-sections -MMD -MP -c -o $@ $<

SHIM_OBJECTS = $(patsubst %.c,$(BUILD)/pic/%.o,$(SHIM_SOURCES) $(SHIM_CORE))
$(BUILD)/libphtrace-opencl.so: $(SHIM_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,--gc-sections,-z,defs,-z,nodelete -pthread -o $@ $^

-include $(SHIM_OBJECTS:.o=.d)

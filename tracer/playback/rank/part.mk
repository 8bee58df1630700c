# phtrace-play is one rank of `phtrace play`.
PACKAGES += libopenmpi-dev openmpi-bin
ifndef OPENMPI
OPENMPI := $(or $(patsubst %/include,%,$(shell $(PKG_CONFIG) --variable=includedir ompi-c 2>/dev/null)), \
	/usr/lib/x86_64-linux-gnu/openmpi)
endif
PLAYER = $(wildcard tracer/playback/rank/*.[cS])
COMPANION_SOURCES += $(PLAYER)
INCLUDES += -idirafter $(OPENMPI)/include
$(call companion,phtrace-play,$(wildcard $(OPENMPI)/include/mpi.h),the headers of Open MPI in $(OPENMPI))

$(BUILD)/phtrace-play: $(call objects,$(PLAYER)) $(call archives,$(USES_tracer))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -Wl,--as-needed $(call libraries,$(USES_tracer)) \
		-L$(OPENMPI)/lib -Wl,-rpath,$(OPENMPI)/lib -lmpi

.PHONY: bench-play
bench: bench-play
bench-play: $(BUILD)/phtrace $(COMPANIONS)
	PHTRACE="$(abspath $<)" tests/system/play/run
PACKAGES_bench-play = jq

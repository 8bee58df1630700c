# Recording and playback compare data by their XXH3 hashes.
LIBS_tracer += -lxxhash
MODULES += libxxhash
PACKAGES += libxxhash-dev

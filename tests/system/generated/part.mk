.PHONY: generated
SEEDS ?= 1 2000
generated: all
	PHTRACE="$(abspath $(BUILD)/phtrace)" tests/system/generated/main.py $(SEEDS)
PACKAGES_generated = clang libomp-dev gfortran python3 patch
PACKAGES_test += $(PACKAGES_generated)

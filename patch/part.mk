# -check applies the diff with patch, and its tests build with CMake too.
PACKAGES += patch
PACKAGES_test += cmake
LIBS_patch = -pthread

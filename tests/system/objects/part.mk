# The containers of both C++ libraries are tested.
PACKAGES_test += libc++-dev libc++abi-dev

// events/address.h: the type of an address in the target.
#pragma once

#include <stdint.h>

/**
 * An address in the target, or in one of its files before the load bias is added. It is an integer so that
 * phtrace cannot dereference it by mistake. Sizes, offsets and times are plain uint64_t.
 */
typedef uint64_t ph_addr;

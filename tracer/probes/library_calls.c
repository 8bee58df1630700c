#include "tracer/probes/library_calls.h"

#define SCAN(first, second) (SCAN_ENABLED | (first) | (second) << SCAN_SECOND_SHIFT)
#define STRING(argument) (SCAN(argument, argument) | SCAN_TO_NUL)
#define STRINGS (SCAN(0, 1) | SCAN_TO_NUL)
#define UP_TO(argument) (SCAN_LIMITED | (argument) << SCAN_LIMIT_SHIFT)
#define THEN(scan) ((scan) << SCAN_BITS)
#define WRAPPER(name)                                                                                        \
	{                                                                                                    \
		name, EFFECT_WRAPS_ALLOCATOR, NO_ARGUMENT, 1, false, 0                                       \
	}

// Where two names share an implementation, the earlier one is reported.
static const struct library_function functions[] = {
	{ "malloc", EFFECT_ALLOCATE, 0, 1, false, SCANS_ALLOCATES },
	{ "calloc", EFFECT_ALLOCATE_ARRAY, 1, 1, false, SCANS_ALLOCATES },
	{ "realloc", EFFECT_ALLOCATE, 1, 1, true, SCANS_ALLOCATES },
	{ "aligned_alloc", EFFECT_ALLOCATE, 1, 1, false, SCANS_ALLOCATES },
	{ "memalign", EFFECT_ALLOCATE, 1, 1, false, SCANS_ALLOCATES },
	{ "posix_memalign", EFFECT_ALLOCATE_THROUGH, 2, 1, false, SCANS_ALLOCATES | SCANS_RESULT_THROUGH },
	{ "valloc", EFFECT_ALLOCATE, 0, 1, false, SCANS_ALLOCATES },
	{ "pvalloc", EFFECT_ALLOCATE, 0, 1, false, SCANS_ALLOCATES },
	{ "mmap", EFFECT_ALLOCATE, 1, 1, false, SCANS_ALLOCATES },
	{ "mremap", EFFECT_ALLOCATE, 2, 1, true, SCANS_ALLOCATES },
	{ "free", EFFECT_NONE, NO_ARGUMENT, 1, true, 0 },
	{ "munmap", EFFECT_NONE, NO_ARGUMENT, 1, true, 0 },
	{ "g_slice_alloc", EFFECT_ALLOCATE, 0, 1, false, SCANS_ALLOCATES },
	{ "g_slice_alloc0", EFFECT_ALLOCATE, 0, 1, false, SCANS_ALLOCATES },
	{ "g_slice_free1", EFFECT_FREE_SIZED, NO_ARGUMENT, 1, true, 0 },
	WRAPPER("reallocarray"),
	WRAPPER("strdup"),
	WRAPPER("strndup"),
	WRAPPER("_Znwm"), // operator new and new[]: plain, nothrow and aligned
	WRAPPER("_Znam"),
	WRAPPER("_ZnwmRKSt9nothrow_t"),
	WRAPPER("_ZnamRKSt9nothrow_t"),
	WRAPPER("_ZnwmSt11align_val_t"),
	WRAPPER("_ZnamSt11align_val_t"),
	WRAPPER("_ZnwmSt11align_val_tRKSt9nothrow_t"),
	WRAPPER("_ZnamSt11align_val_tRKSt9nothrow_t"),
	{ "_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_", EFFECT_SPLICE, NO_ARGUMENT, 1, false, 0 },
	{ "__tls_get_addr", EFFECT_THREAD_LOCAL, NO_ARGUMENT, 1, false, SCANS_TLS_INDEX },
	{ "memcpy", EFFECT_COPY, 2, 1, false, 0 },
	{ "memmove", EFFECT_COPY, 2, 1, false, 0 },
	{ "mempcpy", EFFECT_COPY, 2, 1, false, 0 },
	{ "memset", EFFECT_FILL, 2, 1, false, 0 },
	{ "wmemset", EFFECT_FILL, 2, 4, false, 0 },
	{ "memchr", EFFECT_READ_TO_RESULT, 2, 1, false, 0 },
	{ "wmemchr", EFFECT_READ_TO_RESULT, 2, 4, false, 0 },
	{ "rawmemchr", EFFECT_READ_TO_RESULT, NO_ARGUMENT, 1, false, 0 },
	{ "strchrnul", EFFECT_READ_TO_RESULT, NO_ARGUMENT, 1, false, 0 },
	{ "strchr", EFFECT_READ_TO_RESULT, NO_ARGUMENT, 1, false, STRING(0) | SCAN_IF_NULL_RESULT },
	{ "strpbrk", EFFECT_READ_TO_RESULT, NO_ARGUMENT, 1, false, STRING(0) | SCAN_IF_NULL_RESULT },
	{ "memrchr", EFFECT_READ_FROM_RESULT, 2, 1, false, 0 },
	{ "strlen", EFFECT_READ_COUNTED, NO_ARGUMENT, 1, false, 0 },
	{ "strnlen", EFFECT_READ_COUNTED, 1, 1, false, 0 },
	{ "wcslen", EFFECT_READ_COUNTED, NO_ARGUMENT, 4, false, 0 },
	{ "wcsnlen", EFFECT_READ_COUNTED, 1, 4, false, 0 },
	{ "strspn", EFFECT_READ_COUNTED, NO_ARGUMENT, 1, false, 0 },
	{ "strcspn", EFFECT_READ_COUNTED, NO_ARGUMENT, 1, false, 0 },
	{ "strrchr", EFFECT_READ_STRING, NO_ARGUMENT, 1, false, STRING(0) },
	{ "memcmp", EFFECT_COMPARE, 2, 1, false, SCAN(0, 1) | UP_TO(2) },
	{ "bcmp", EFFECT_COMPARE, 2, 1, false, SCAN(0, 1) | UP_TO(2) },
	{ "__memcmpeq", EFFECT_COMPARE, 2, 1, false, SCAN(0, 1) | UP_TO(2) },
	{ "strcmp", EFFECT_COMPARE, NO_ARGUMENT, 1, false, STRINGS },
	{ "strncmp", EFFECT_COMPARE, 2, 1, false, STRINGS | UP_TO(2) },
	{ "strcasecmp", EFFECT_COMPARE, NO_ARGUMENT, 1, false, STRINGS | SCAN_FOLDS_CASE },
	{ "strncasecmp", EFFECT_COMPARE, 2, 1, false, STRINGS | SCAN_FOLDS_CASE | UP_TO(2) },
	{ "strcpy", EFFECT_COPY_STRING, NO_ARGUMENT, 1, false, STRING(0) },
	{ "stpcpy", EFFECT_COPY_STRING, NO_ARGUMENT, 1, false, STRING(0) },
	{ "strncpy", EFFECT_COPY_PADDED, 2, 1, false, STRING(0) | UP_TO(2) },
	{ "stpncpy", EFFECT_COPY_PADDED, 2, 1, false, STRING(0) | UP_TO(2) },
	{ "strcat", EFFECT_APPEND, NO_ARGUMENT, 1, false, STRING(0) | THEN(STRING(1)) },
	{ "strncat", EFFECT_APPEND, 2, 1, false, STRING(0) | THEN(STRING(1) | UP_TO(2)) },
	{ "strstr", EFFECT_FIND_STRING, NO_ARGUMENT, 1, false,
	  STRING(0) | SCAN_IF_NULL_RESULT | THEN(STRING(1)) },
};

uint32_t library_function_number(const struct library_function *function)
{
	return function - functions;
}

const struct library_function *library_function_numbered(uint64_t number)
{
	return number < ARRAY_LENGTH(functions) ? &functions[number] : NULL;
}

struct library_call_record library_call_of(const struct quiet_call *call, uint64_t result,
                                           ph_addr return_address)
{
	struct library_call_record record = { .header = RECORD_LIBRARY_CALL,
		                              .function = call->function,
		                              .result = result,
		                              .return_address = return_address };
	memcpy(record.args, call->args, sizeof(record.args));
	memcpy(record.measured, call->measured, sizeof(record.measured));
	return record;
}

static uint64_t limit_in_bytes(const struct library_function *function,
                               const struct library_call_record *call)
{
	return function->size == NO_ARGUMENT ? UINT64_MAX : call->args[function->size] * function->unit;
}

/** A scan's count stops at the NUL or the difference, which was read too; or at the limit, which was not. */
static uint64_t scanned(uint64_t count, uint64_t limit)
{
	return ph_min(count + 1, limit);
}

#define READ(address, size) ((struct library_access){ DIRECTION_READ, address, size })
#define WRITE(address, size) ((struct library_access){ DIRECTION_WRITE, address, size })

static size_t search_accesses(const struct library_function *function, const struct library_call_record *call,
                              struct library_access *ret)
{
	uint64_t start = call->args[0], limit = limit_in_bytes(function, call), found = call->result;
	uint64_t whole = function->scans ? call->measured[0] + 1 : limit;
	switch (function->effect) {
	case EFFECT_READ_TO_RESULT:
		ret[0] = READ(start, found ? found - start + function->unit : whole);
		return 1;
	case EFFECT_READ_FROM_RESULT:
		ret[0] = found ? READ(found, start + limit - found) : READ(start, limit);
		return 1;
	case EFFECT_READ_COUNTED:
		ret[0] = READ(start, ph_min((found + 1) * function->unit, limit));
		return 1;
	case EFFECT_READ_STRING:
		ret[0] = READ(start, whole);
		return 1;
	case EFFECT_FIND_STRING:
		ret[0] = READ(start, found ? found - start + call->measured[1] : whole);
		ret[1] = READ(call->args[1], call->measured[1] + 1);
		return 2;
	default:
		return 0;
	}
}

size_t library_call_accesses(const struct library_call_record *call,
                             struct library_access ret[LIBRARY_MAX_ACCESSES])
{
	const struct library_function *function = &functions[call->function];
	uint64_t first = call->args[0], second = call->args[1], limit = limit_in_bytes(function, call);
	uint64_t length = scanned(call->measured[0], limit),
		 old_length = call->measured[0] - call->measured[1];
	switch (function->effect) {
	case EFFECT_COPY:
		ret[0] = READ(second, limit);
		ret[1] = WRITE(first, limit);
		return 2;
	case EFFECT_FILL:
		ret[0] = WRITE(first, limit);
		return 1;
	case EFFECT_COMPARE:
		ret[0] = READ(first, length);
		ret[1] = READ(second, length);
		return 2;
	case EFFECT_COPY_STRING:
	case EFFECT_COPY_PADDED:
		ret[0] = READ(second, length);
		ret[1] = WRITE(first, function->effect == EFFECT_COPY_PADDED ? limit : length);
		return 2;
	case EFFECT_APPEND:
		ret[0] = READ(first, old_length + 1);
		ret[1] = READ(second, scanned(call->measured[1], limit));
		ret[2] = WRITE(first + old_length, call->measured[1] + 1);
		return 3;
	default:
		return search_accesses(function, call, ret);
	}
}

bool library_call_block(const struct library_call_record *call, struct span *ret)
{
	const struct library_function *function = &functions[call->function];
	if (!(function->scans & SCANS_ALLOCATES))
		return false;
	*ret = (struct span){ call->result, call->args[function->size] };
	if (function->effect == EFFECT_ALLOCATE_ARRAY)
		ret->size *= call->args[0];
	if (function->effect == EFFECT_ALLOCATE_THROUGH)
		ret->address = call->measured[1];
	return ret->address && ret->size && ret->address + ret->size > ret->address; // MAP_FAILED wraps
}

#include "source/config/macro_names.h"

#include "source/ir/tree.h"

static bool has_prefix_of(const char *name, const char *prefixes)
{
	for (size_t length; (length = strcspn(prefixes, " ")); prefixes += length + 1)
		if (strncmp(name, prefixes, length) == 0)
			return true;
	return false;
}

enum macro_owner macro_owner(const char *name)
{
	static const char platforms[] =
		"_WIN WIN32 WIN64 _MSC_ _M_ _AIX _CRAY _ARCH_ _LP64 _STDC_ __ARM __ATOMIC_ __CLANG_ __CUDA "
		"__FLT "
		"__FPCLASS __GCC_ __GLIBC __GNUC_ __GXX_ __HIP __HP_ __ICC __ICL __INT __MEMORY_ "
		"__NVCOMPILER "
		"__OBJC __OPENCL_ __PGI __PRAGMA_ __SEG_ __STDC __SUNPRO __UINT _LIBCPP_ _OPENACC "
		"_MSVC_ _HAS_CXX _CPPUNWIND _Check_return_ _Ret_ __C99_ __CC_ARM __IPHONE_ __MAC_OS_ ";
	if (is_listed(name, " __GNUC__ __GNUC_MINOR__ __GNUC_PATCHLEVEL__ __GNUG__ __llvm__ __clang__ "
	                    "__clang_major__ __clang_minor__ __clang_patchlevel__ "))
		return MACRO_OF_COMPILER;
	if (has_prefix_of(name, "__AVX __SSE3 __SSSE3 __SSE4 __FMA __BMI __POPCNT __F16C __OPTIMIZE "
	                        "__FAST_MATH__ _OPENMP "))
		return MACRO_OF_TARGET;
	size_t length = strlen(name);
	bool is_reserved = length > 2 && strncmp(name, "__", 2) == 0 &&
	                   ((name[2] >= 'a' && name[2] <= 'z') || strcmp(name + length - 2, "__") == 0);
	return (is_reserved && !strcasestr(name, "debug")) || has_prefix_of(name, platforms) ||
	                       is_listed(name, " linux unix defined true false and or not ")
	               ? MACRO_OF_PLATFORM
	               : MACRO_OF_USER;
}

const char *macro_name_of(const char *definition)
{
	return keep_format("%.*s", (int)strcspn(definition, "= ("), definition);
}

#include "dwarf/info/source_file.h"

#include "dwarf/elf/names.h"

/** Each has a space on both sides. */
static const char SYSTEM_INCLUDE_FOLDERS[] =
	" arpa asm asm-generic bits c++ finclude gnu linux net netinet netpacket nfs protocols rpc scsi sys ";
static const char C_LIBRARY_HEADERS[] =
	" aio.h aliases.h alloca.h ar.h argp.h argz.h assert.h byteswap.h complex.h ctype.h dirent.h dlfcn.h"
	" elf.h endian.h envz.h err.h errno.h error.h execinfo.h fcntl.h features.h fenv.h fmtmsg.h fnmatch.h"
	" fpu_control.h fstab.h fts.h ftw.h gconv.h getopt.h glob.h grp.h gshadow.h iconv.h ieee754.h"
	" ifaddrs.h inttypes.h langinfo.h libgen.h libintl.h libio.h limits.h link.h locale.h malloc.h math.h"
	" mcheck.h memory.h mntent.h monetary.h mqueue.h netdb.h nl_types.h nss.h obstack.h poll.h printf.h"
	" pthread.h pty.h pwd.h regex.h resolv.h sched.h search.h semaphore.h setjmp.h shadow.h signal.h"
	" spawn.h stdbit.h stdc-predef.h stdint.h stdio.h stdio_ext.h stdlib.h string.h strings.h syslog.h"
	" termios.h tgmath.h threads.h time.h ttyent.h uchar.h ucontext.h unistd.h utime.h utmp.h utmpx.h"
	" wchar.h wctype.h wordexp.h ";

static bool list_has(const char *list, const char *word, size_t length)
{
	for (const char *at = list; length && (at = strchr(at, ' ')); at++)
		if (strncmp(at + 1, word, length) == 0 && at[length + 1] == ' ')
			return true;
	return false;
}

static bool is_system_include(const char *path)
{
	const char *inside = strstr(path, "/usr/include/");
	if (!inside)
		return false;
	inside += strlen("/usr/include/");
	if (starts_with(inside, "x86_64-linux-") && strchr(inside, '/'))
		inside = strchr(inside, '/') + 1;
	size_t length = strcspn(inside, "/");
	return list_has(inside[length] ? SYSTEM_INCLUDE_FOLDERS : C_LIBRARY_HEADERS, inside, length);
}

bool path_is_system(const char *normalised)
{
	static const char *const folders[] = {
		"/include/c++/",       "/usr/lib/gcc/",  "/usr/lib/llvm",
		"/usr/include/clang/", "/libstdc++-v3/", "/rustlib/src/rust/"
	};
	static const char *const compiler_folders[] = { "/lib/gcc/", "/lib64/gcc/", "/lib/clang/",
		                                        "/lib64/clang/" };
	if (starts_with(normalised, "/rustc/") || starts_with(normalised, "/rust/deps/") ||
	    strstr(normalised, "<built-in>"))
		return true;
	for (size_t i = 0; i < ARRAY_LENGTH(folders); i++)
		if (strstr(normalised, folders[i]))
			return true;
	for (size_t i = 0; i < ARRAY_LENGTH(compiler_folders); i++) {
		const char *compiler = strstr(normalised, compiler_folders[i]);
		if (compiler && strstr(compiler, "/include"))
			return true;
	}
	return is_system_include(normalised);
}

/** Compilers split a path at the working folder in different ways, so the unit's name sets the style. */
static const char *spelling(const struct unit *unit, const struct source_file *file, const char *given)
{
	if (file->is_system || ((unit->importer ?: unit)->name[0] == '/' && file->path[0] == '/'))
		return file->path;
	size_t length = strlen(unit->folder);
	if (length > 1 && starts_with(file->path, unit->folder) && file->path[length] == '/')
		return file->path + length + 1;
	return arena_copy(unit->debug->arena, given, strlen(given) + 1);
}

/** Units that were compiled in different folders may each have a util.c. All but the first go by their paths.
 */
static const char *distinct_name(struct debug *debug, struct source_file *file, const char *name)
{
	if (u64_map_get(&debug->file_names, name_hash(name)))
		return file->path;
	u64_map_put(&debug->file_names, name_hash(name), file);
	return name;
}

static const struct source_file *intern(const struct unit *unit, const char *given, const char *path)
{
	struct debug *debug = unit->debug;
	uint64_t hash = name_hash(path);
	struct source_file *first = u64_map_get(&debug->files, hash);
	for (const struct source_file *known = first; known; known = known->same_hash)
		if (strcmp(known->path, path) == 0)
			return known;
	struct source_file *file = arena_new(debug->arena, struct source_file);
	file->path = arena_copy(debug->arena, path, strlen(path) + 1);
	file->is_system = path_is_system(path);
	file->name = distinct_name(debug, file, spelling(unit, file, given));
	file->same_hash = first;
	u64_map_put(&debug->files, hash, file);
	return file;
}

const struct source_file *source_file_named(const struct unit *unit, const char *folder, const char *name)
{
	char *given = path_within(folder, name);
	char *path = path_within(*given == '<' ? "" : unit->folder, given);
	const struct source_file *file = intern(unit, given, path);
	free(path);
	free(given);
	return file;
}

const struct source_file *source_file_of_unit(const struct unit *unit)
{
	return source_file_named(unit, "", unit->name);
}

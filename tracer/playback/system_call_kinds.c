#include "tracer/playback/system_call_kinds.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>

// clang-format off
static const uint16_t contained_calls[] = {
	SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_write, SYS_writev, SYS_pwrite64, SYS_pwritev,
	SYS_lseek, SYS_close, SYS_dup, SYS_dup2, SYS_dup3, SYS_pipe, SYS_pipe2, SYS_memfd_create, SYS_poll,
	SYS_ppoll, SYS_select, SYS_pselect6, SYS_fcntl, SYS_flock, SYS_ftruncate, SYS_fallocate, SYS_fsync,
	SYS_fdatasync, SYS_fadvise64, SYS_stat, SYS_fstat, SYS_lstat, SYS_newfstatat, SYS_statx, SYS_statfs,
	SYS_fstatfs, SYS_access, SYS_faccessat, SYS_faccessat2, SYS_readlink, SYS_readlinkat,
	SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_umask, SYS_brk, SYS_mmap, SYS_munmap,
	SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore, SYS_mlock, SYS_munlock, SYS_mbind,
	SYS_get_mempolicy, SYS_set_mempolicy, SYS_membarrier, SYS_rt_sigaction, SYS_rt_sigprocmask,
	SYS_rt_sigreturn, SYS_sigaltstack, SYS_alarm, SYS_setitimer, SYS_getitimer, SYS_futex,
	SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_arch_prctl, SYS_prctl, SYS_restart_syscall,
	SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_time, SYS_times, SYS_nanosleep,
	SYS_clock_nanosleep, SYS_getrusage, SYS_getrlimit, SYS_setrlimit, SYS_prlimit64, SYS_getrandom,
	SYS_getcpu, SYS_sched_yield, SYS_sched_getaffinity, SYS_sched_setaffinity, SYS_sched_getparam,
	SYS_sched_getscheduler, SYS_sched_get_priority_max, SYS_sched_get_priority_min, SYS_getpriority,
	SYS_getpid, SYS_gettid, SYS_getppid, SYS_getpgrp, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
	SYS_uname, SYS_sysinfo, SYS_exit, SYS_exit_group,
};

static const uint16_t changing_calls[] = {
	SYS_unlink, SYS_unlinkat, SYS_rename, SYS_renameat, SYS_renameat2, SYS_mkdir, SYS_mkdirat,
	SYS_rmdir, SYS_link, SYS_linkat, SYS_symlink, SYS_symlinkat, SYS_chmod, SYS_fchmod, SYS_fchmodat,
	SYS_chown, SYS_fchown, SYS_fchownat, SYS_truncate, SYS_utimensat,
};
// clang-format on

static bool is_among(long number, const uint16_t *list, size_t count)
{
	while (count && list[count - 1] != number)
		count--;
	return count;
}

bool system_call_is_contained(pid_t pid, long number, const uint64_t *args)
{
	if (number == SYS_ioctl)
		return (uint32_t)args[1] == TCGETS || (uint32_t)args[1] == TIOCGWINSZ ||
		       (uint32_t)args[1] == FIONREAD;
	if (number == SYS_kill || number == SYS_tgkill)
		return (pid_t)args[0] == pid;
	return is_among(number, contained_calls, ARRAY_LENGTH(contained_calls));
}

bool system_call_changes_files(long number)
{
	return is_among(number, changing_calls, ARRAY_LENGTH(changing_calls));
}

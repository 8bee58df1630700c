// Launches a program under ptrace, or attaches to a running one, and explains a refusal.
#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tracer/process/fixed_layout.h"
#include "tracer/process/guardian.h"
#include "tracer/process/lifecycle.h"
#include "tracer/process/procfs.h"

static int yama_scope(void)
{
	FILE *file = fopen("/proc/sys/kernel/yama/ptrace_scope", "re");
	if (!file)
		return 0;
	int digit = fgetc(file);
	fclose(file);
	return digit >= '0' && digit <= '9' ? digit - '0' : 0;
}

struct ph_error *explain_refusal(int cause, pid_t pid, pid_t tid, bool launched)
{
	struct ph_error *err = ph_error_os(cause, "cannot trace process %d", pid);
	pid_t tracer = (pid_t)procfs_status_number(tid, "TracerPid", 10);
	int scope = yama_scope();
	if (tracer)
		return ph_error_hint(
			err, "it is already traced by process %d; detach that debugger or tracer first",
			tracer);
	if (scope == 3)
		return ph_error_hint(
			err, "Yama forbids ptrace until the next boot (kernel.yama.ptrace_scope is 3)");
	if (!launched && geteuid() && procfs_status_number(tid, "Uid", 10) != geteuid())
		return ph_error_hint(err,
		                     "it belongs to another user; run phtrace as that user, or with sudo");
	if (geteuid() && (scope == 2 || (scope == 1 && !launched)))
		return ph_error_hint(err,
		                     "Yama restricts ptrace (kernel.yama.ptrace_scope is %d); use sudo%s",
		                     scope, scope == 1 ? ", or start the program with: phtrace -- PROG" : "");
	return ph_error_hint(err, "in a container, allow ptrace (docker run --cap-add=SYS_PTRACE); a process "
	                          "that is set-user-ID or not dumpable needs sudo");
}

struct ph_error *attach_precheck(pid_t pid)
{
	pid_t process = (pid_t)procfs_status_number(pid, "Tgid", 10);
	if (pid == getpid())
		return ph_error_new("process %d is phtrace itself", pid);
	if (process && process != pid)
		return ph_error_hint(ph_error_new("%d is a thread of process %d", pid, process),
		                     "all threads are traced together; use -p %d", process);
	return procfs_status_number(pid, "TracerPid", 10) ? explain_refusal(EPERM, pid, pid, false) : NULL;
}

static _Noreturn void become_program(char **command, const char *path, const sigset_t *mask, int gate,
                                     int failure)
{
	char go;
	if (read(gate, &go, 1) == 1) {
		sigprocmask(SIG_SETMASK, mask, NULL);
		execvp(path, command);
		int cause = errno;
		(void)!write(failure, &cause, sizeof(cause));
	}
	_exit(STATUS_CANNOT_RUN);
}

struct ph_error *start_launch(struct guardian *guardian, const char *path, const sigset_t *program_mask)
{
	int gate[2], failure[2];
	if (pipe2(gate, O_CLOEXEC) != 0 || pipe2(failure, O_CLOEXEC | O_NONBLOCK) != 0)
		return ph_error_os(errno, "cannot make a pipe");
	// The program inherits an ignored SIGCHLD, which the guardian cannot work with.
	sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
	pid_t pid = fork();
	if (pid < 0)
		return ph_error_os(errno, "cannot start %s", path);
	if (pid == 0) {
		signal(SIGCHLD, inherited);
		close(gate[1]);
		if (guardian->request->fragments)
			fixed_layout_prepare();
		become_program(guardian->request->command, path, program_mask, gate[0], failure[1]);
	}
	close(gate[0]);
	close(failure[1]);
	int cause = tracee_seize(pid);
	struct ph_error *err = cause ? explain_refusal(cause, pid, pid, true) : NULL;
	if (!err) {
		guardian->root = pid;
		guardian->exec_failure = failure[0];
		tracee_join(tracee_find_or_add(guardian, pid),
		            group_create(guardian, pid, PHASE_BEFORE_EXEC));
		(void)!write(gate[1], "", 1);
	}
	close(gate[1]);
	if (err)
		waitpid(pid, NULL, 0);
	return err;
}

void start_check_exec(struct guardian *guardian)
{
	int cause;
	if (guardian->exec_failure >= 0 &&
	    read(guardian->exec_failure, &cause, sizeof(cause)) == sizeof(cause))
		front_tell_failure(guardian,
		                   ph_error_os(cause, "cannot run %s", guardian->request->command[0]),
		                   cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

/** Sets `*added` if there was a thread to seize. One that a seized thread makes is ours already. */
static struct ph_error *seize_new_threads(struct tracee_group *group, bool *added)
{
	thread_ids tids = { 0 };
	struct ph_error *err = procfs_threads(group->pid, &tids);
	vec_each(tid, &tids) {
		if (err || u64_map_get(&group->guardian->tracees, *tid))
			continue;
		int cause = tracee_seize(*tid);
		if (!cause) {
			struct tracee *tracee = tracee_find_or_add(group->guardian, *tid);
			tracee_join(tracee, group);
			tracee_interrupt(tracee);
			*added = true;
		} else if ((pid_t)procfs_status_number(*tid, "TracerPid", 10) != getpid() &&
		           !procfs_is_dead(*tid)) {
			err = explain_refusal(cause, group->pid, *tid, false);
		}
		if (group->memory < 0 && !cause)
			group->memory = procfs_open_memory(*tid, O_RDWR);
	}
	vec_free(&tids);
	return err;
}

struct ph_error *start_attach(struct guardian *guardian)
{
	signal(SIGCHLD, SIG_DFL);
	guardian->root = guardian->request->pid;
	struct tracee_group *group = group_create(guardian, guardian->root, PHASE_GATHERING);
	struct ph_error *err = NULL;
	for (bool added = true; added && !err;) {
		added = false;
		err = seize_new_threads(group, &added);
	}
	if (group->thread_count)
		return err;
	guardian->groups.count--;
	free(group);
	return err ? err : ph_error_new("process %d has ended", guardian->root);
}

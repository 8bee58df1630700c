// -verify.
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "core/clock.h"
#include "tracer/playback/rank/player.h"

enum { PATIENCE_MICROSECONDS = 1000000 };

static struct ph_error *run_sequentially(const struct puppet_launch *launch, struct outside *outside,
                                         int *wait_status_ret)
{
	struct puppet puppet;
	struct ph_error *err = puppet_launch(launch, &puppet);
	while (!err && puppet.pid) {
		enum puppet_event event = puppet_next(&puppet, PATIENCE_MICROSECONDS);
		if (event == PUPPET_BREAKPOINT)
			puppet_lift(&puppet, puppet.entry);
		else if (event == PUPPET_SYSTEM_CALL)
			err = outside_enter(outside, &puppet);
		else if (event == PUPPET_SYSTEM_RETURN)
			outside_leave(outside, &puppet);
	}
	*wait_status_ret = puppet.wait_status;
	puppet_end(&puppet);
	return err;
}

static const char *find_difference(struct player *player, struct outside *sequential, int wait_status)
{
	if (outside_output_digest(&player->outside, OUTPUT_STANDARD) !=
	    outside_output_digest(sequential, OUTPUT_STANDARD))
		return "standard output";
	if (outside_output_digest(&player->outside, OUTPUT_FILES) !=
	    outside_output_digest(sequential, OUTPUT_FILES))
		return "output to files";
	return player->puppet.wait_status != wait_status ? "exit status" : NULL;
}

struct ph_error *player_verify(struct player *player, double *seconds_ret)
{
	struct puppet_launch launch = player->launch;
	struct outside sequential = { .is_muted = true, .digests_output = true };
	int wait_status, nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
	if (nowhere < 0)
		return ph_error_os(errno, "cannot open /dev/null");
	launch.streams[STDOUT_FILENO] = launch.streams[STDERR_FILENO] = nowhere;
	lseek(launch.streams[STDIN_FILENO], 0, SEEK_SET);
	double began = monotonic_seconds();
	struct ph_error *err = run_sequentially(&launch, &sequential, &wait_status);
	*seconds_ret = monotonic_seconds() - began;
	const char *difference = err ? NULL : find_difference(player, &sequential, wait_status);
	if (difference)
		err = ph_error_hint(
			ph_error_new("the %s differs from that of a sequential run", difference),
			"do not trust it, unless it differs from run to run anyway, as a printed time does");
	outside_free(&sequential);
	close(nowhere);
	return err;
}

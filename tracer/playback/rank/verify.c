// -verify.
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "core/clock.h"
#include "tracer/playback/rank/player.h"

enum { TIMEOUT_MICROSECONDS = 1000000 };

static struct ph_error *run_sequentially(const struct replica_launch *launch, struct outside *outside,
                                         int *wait_status_ret)
{
	struct replica replica;
	struct ph_error *err = replica_launch(launch, &replica);
	while (!err && replica.pid) {
		enum replica_event event = replica_next(&replica, TIMEOUT_MICROSECONDS);
		if (event == REPLICA_BREAKPOINT)
			replica_lift(&replica, replica.entry);
		else if (event == REPLICA_SYSTEM_CALL)
			err = outside_enter(outside, &replica);
		else if (event == REPLICA_SYSTEM_RETURN)
			outside_leave(outside, &replica);
	}
	*wait_status_ret = replica.wait_status;
	replica_end(&replica);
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
	return player->replica.wait_status != wait_status ? "exit status" : NULL;
}

struct ph_error *player_verify(struct player *player, double *seconds_ret)
{
	struct replica_launch launch = player->launch;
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

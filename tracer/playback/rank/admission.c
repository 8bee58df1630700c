// The checks that come before anything runs, and the standard streams of a rank's copy.
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tracer/playback/digest.h"
#include "tracer/playback/rank/player.h"

static struct ph_error *check_variables(const struct playback *playback)
{
	vec_each(variable, &playback->variables)
		if (digest_of_variable(variable->name) != variable->digest)
			return ph_error_hint(ph_error_new("the program reads the environment variable %s, "
			                                  "which has changed since "
			                                  "the recording",
			                                  variable->name),
			                     "%s, or record the run again",
			                     variable->digest ? "set it as it was" : "unset it");
	return NULL;
}

/** Copies one byte more than was recorded, if nothing may follow. */
static struct ph_error *copy_input(const struct play_stdin *input, int copy)
{
	uint8_t block[1 << 16];
	ssize_t count = 0;
	for (uint64_t left = input->size + input->is_whole;
	     left && (count = TEMP_FAILURE_RETRY(read(STDIN_FILENO, block, ph_min(left, sizeof(block))))) > 0;
	     left -= count)
		if (write(copy, block, count) != count)
			return ph_error_os(errno, "cannot keep the standard input");
	return count < 0 ? ph_error_os(errno, "cannot read the standard input") : NULL;
}

static struct ph_error *take_input(const struct play_stdin *input, int *fd_ret)
{
	uint64_t digest, size;
	if ((*fd_ret = memfd_create("phtrace-input", MFD_CLOEXEC)) < 0)
		return ph_error_os(errno, "cannot keep the standard input");
	struct ph_error *err = copy_input(input, *fd_ret) ?: digest_of_descriptor(*fd_ret, 0, &digest, &size);
	lseek(*fd_ret, 0, SEEK_SET);
	if (!err && (size != input->size || digest != input->digest))
		return ph_error_hint(ph_error_new("the standard input is not the recorded one"),
		                     "give the same input, or record the run again");
	return err;
}

struct ph_error *player_admit(struct player *player)
{
	const struct playback *playback = player->playback;
	struct replica_launch *launch = &player->launch;
	uint32_t nodes = player->plan.log.plan.nodes;
	bool leads = player->exchange.rank == LEADER;
	if (nodes != (uint32_t)player->exchange.ranks)
		return ph_error_hint(
			ph_error_new("the plan is for %u ranks, not %d", nodes, player->exchange.ranks),
			"run `mpirun -n %u`, or balance again with -nodes %d", nodes, player->exchange.ranks);
	int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
	if (nowhere < 0)
		return ph_error_os(errno, "cannot open /dev/null");
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		launch->streams[fd] = leads && fd != STDIN_FILENO ? fd : nowhere;
	launch->input_is_file = playback->input.is_file;
	launch->stack_limit = playback->stack_limit;
	player->outside.is_muted = !leads;
	struct ph_error *err = digest_check_program(launch->path, playback->program_digest);
	if (err || !leads || (err = check_variables(playback)))
		return err;
	return playback->input.is_read ? take_input(&playback->input, &launch->streams[STDIN_FILENO]) : NULL;
}

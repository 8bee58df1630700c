// phtrace-play: one rank of `phtrace play`, which has checked the command line and runs this in its place.
#include <errno.h>
#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/clock.h"
#include "tracer/playback/digest.h"
#include "tracer/playback/rank/player.h"

/** In this order, each after an equals sign, so that mpirun takes none for its own. The last two may be
 * empty. */
enum { WORD_PLAN = 1, WORD_PROGRAM, WORD_NAME, WORD_VERIFY, WORD_JSON, WORD_COUNT };

struct outcome {
	double seconds, verified_seconds; // the second is 0 without -verify
	uint64_t moved_bytes;
};

static void exit_out_of_memory(void)
{
	fputs("phtrace: out of memory\n", stderr);
	_exit(STATUS_REFUSED);
}

static int refuse(struct ph_error *err)
{
	ph_error_print(err, stderr);
	ph_error_free(err);
	return STATUS_REFUSED;
}

static struct ph_error *prepare(struct player *player, char **words, uint64_t *plan_digest_ret)
{
	struct playback *playback = &player->plan.playback;
	struct ph_error *err = play_plan_read(words[WORD_PLAN], &player->plan);
	if (err || (err = digest_of_file(words[WORD_PLAN], plan_digest_ret)))
		return err;
	free(playback->arguments.items[0]);
	playback->arguments.items[0] = ph_strdup(words[WORD_NAME]);
	vec_push(&playback->arguments, NULL);
	player->playback = playback;
	vec_each(slot, &player->plan.log.slots)
		player->moved_calls += slot->node != LEADER;
	player->launch.path = words[WORD_PROGRAM];
	player->launch.command = playback->arguments.items;
	player->outside.digests_output = *words[WORD_VERIFY];
	if (!(err = player_admit(player)))
		transfers_plan(player);
	return err ?: player_load(player);
}

/** Of the ranks that cannot start, only the first says why. */
static bool all_are_ready(struct player *player, char **words)
{
	struct exchange *exchange = &player->exchange;
	uint64_t digest = 0;
	struct ph_error *err = prepare(player, words, &digest);
	uint32_t check = digest;
	if (exchange_sum(exchange, err != NULL) == 0 && exchange_least(exchange, check) != check)
		err = ph_error_new("%s is not the same on every rank", words[WORD_PLAN]);
	uint64_t first = exchange_least(exchange, err ? exchange->rank : exchange->ranks);
	if (first == (uint64_t)exchange->rank && first != LEADER)
		fprintf(stderr, "phtrace: rank %d cannot start:\n", exchange->rank);
	if (err && first == (uint64_t)exchange->rank)
		ph_error_print(err, stderr);
	ph_error_free(err);
	return first == (uint64_t)exchange->ranks;
}

static double recorded_seconds(const struct player *player)
{
	double seconds = 0;
	vec_each(record, &player->plan.log.records)
		seconds += record->seconds;
	return seconds;
}

static void print_text(const struct player *player, const struct outcome *outcome)
{
	int ranks = player->exchange.ranks;
	fprintf(stderr,
	        "phtrace: played on %d rank%s: measured %.3f s, predicted %.3f s, sequential %.3f s when "
	        "recorded\n",
	        ranks, ranks == 1 ? "" : "s", outcome->seconds, player->plan.log.plan.makespan,
	        recorded_seconds(player));
	fprintf(stderr, "phtrace: %zu of %zu fragments ran on other ranks, and %" PRIu64 " bytes travelled\n",
	        player->moved_calls, player->playback->steps.count / 2, outcome->moved_bytes);
	if (outcome->verified_seconds)
		fprintf(stderr,
		        "phtrace: verified: the output is that of a sequential run, which took %.3f s\n",
		        outcome->verified_seconds);
}

static struct ph_error *write_json(const char *path, const struct player *player,
                                   const struct outcome *outcome)
{
	FILE *out = strcmp(path, "-") == 0 ? stdout : fopen(path, "we");
	if (!out)
		return ph_error_os(errno, "cannot write %s", path);
	fprintf(out,
	        "{\"schema\": 1, \"complete\": true, \"warnings\": [], \"play\": {\"ranks\": %d, \"calls\": "
	        "%zu, "
	        "\"moved_calls\": %zu, \"moved_bytes\": %" PRIu64
	        ", \"measured\": %.17g, \"predicted\": %.17g, "
	        "\"sequential\": %.17g, \"verified\": %s}}\n",
	        player->exchange.ranks, player->playback->steps.count / 2, player->moved_calls,
	        outcome->moved_bytes, outcome->seconds, player->plan.log.plan.makespan,
	        recorded_seconds(player), outcome->verified_seconds ? "true" : "false");
	return (out == stdout ? fflush(out) : fclose(out)) == 0 ? NULL
	                                                        : ph_error_os(errno, "cannot write %s", path);
}

static int conclude(struct player *player, char **words, struct outcome *outcome)
{
	int status = player->replica.wait_status;
	struct ph_error *err = *words[WORD_VERIFY] ? player_verify(player, &outcome->verified_seconds) : NULL;
	if (err)
		return refuse(err);
	print_text(player, outcome);
	if (*words[WORD_JSON] && (err = write_json(words[WORD_JSON], player, outcome)))
		return refuse(err);
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static int play(struct player *player, char **words)
{
	struct exchange *exchange = &player->exchange;
	if (!all_are_ready(player, words)) {
		replica_end(&player->replica);
		exchange_close(exchange);
		return STATUS_REFUSED;
	}
	double began = monotonic_seconds();
	struct ph_error *err = exchange->rank == LEADER ? player_lead(player) : player_follow(player);
	replica_end(&player->replica);
	if (err) {
		exchange_abort(refuse(err));
		return STATUS_REFUSED;
	}
	struct outcome outcome = { .moved_bytes = exchange_sum(exchange, player->moved_bytes) };
	outcome.seconds = monotonic_seconds() - began; // until every rank is done
	exchange_close(exchange);
	return exchange->rank == LEADER ? conclude(player, words, &outcome) : 0;
}

int main(int argc, char **argv)
{
	ph_on_out_of_memory(exit_out_of_memory);
	for (int at = 1; at < WORD_COUNT; at++)
		if (argc != WORD_COUNT || *argv[at]++ != '=')
			return refuse(ph_error_hint(ph_error_new("phtrace-play is part of phtrace"),
			                            "run: phtrace play PLAN -- PROG"));
	sigset_t child, program_mask;
	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child, &program_mask); // before MPI starts its threads
	struct player player = { .launch.signal_mask = &program_mask, .replica.memory = -1 };
	exchange_open(&player.exchange);
	int status = play(&player, argv);
	transfers_free(&player);
	outside_free(&player.outside);
	waypoint_free(&player.waypoint);
	vec_free(&player.scratch);
	vec_free(&player.table);
	play_plan_free(&player.plan);
	return status;
}

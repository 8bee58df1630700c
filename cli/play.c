// `phtrace play`: checks the plan against the command line, and hands over to the player, by way of mpirun
// unless that is what started it.
#include <errno.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "core/companion.h"
#include "core/program_path.h"
#include "events/playback.h"
#include "tracer/playback/digest.h"
#include "tracer/program/own_modules.h"

#define INSTALL_ADVICE "install Open MPI (Debian: libopenmpi-dev and openmpi-bin)"

struct play_options {
	bool verifies;
	const char *hostfile;
};

typedef VEC(char *) word_list;

static bool is_mpi_rank(void)
{
	return getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMIX_RANK") || getenv("PMI_RANK");
}

static struct ph_error *check_arguments(const struct playback *playback, char **command)
{
	size_t at = 1, count = playback->arguments.count;
	while (at < count && command[at] && strcmp(command[at], playback->arguments.items[at]) == 0)
		at++;
	if (at == count && !command[at])
		return NULL;
	const char *advice =
		"a plan repeats one run exactly; give the recorded arguments, or record this run";
	if (at == count)
		return ph_error_hint(
			ph_error_new("the arguments are not the recorded ones: there was no \"%s\"",
		                     command[at]),
			"%s", advice);
	return ph_error_hint(ph_error_new("the arguments are not the recorded ones: number %zu was \"%s\"",
	                                  at, playback->arguments.items[at]),
	                     "%s", advice);
}

// The player writes the file.
static struct ph_error *check_json_path(const struct options *options, const char *program)
{
	const struct play_options *own = options->own;
	struct outputs outputs = { .options = options };
	struct output *json;
	outputs_add_input(&outputs, program);
	outputs_add_input(&outputs, own->hostfile);
	struct ph_error *err = outputs_add_json(&outputs, &json);
	outputs_close(&outputs);
	return err;
}

static void add_words(word_list *words, const char *const *more)
{
	while (*more)
		vec_push(words, ph_strdup(*more++));
}

#define ADD_WORDS(words, ...) add_words(words, (const char *[]){ __VA_ARGS__, NULL })

static struct ph_error *add_mpirun(word_list *words, const struct play_options *own,
                                   const struct play_plan *plan)
{
	if (!geteuid() && !(getenv("OMPI_ALLOW_RUN_AS_ROOT") && getenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM")))
		return ph_error_hint(ph_error_new("Open MPI does not run as root unless it is told to"),
		                     "be another user, or set OMPI_ALLOW_RUN_AS_ROOT=1 and "
		                     "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1");
	if (own->hostfile && access(own->hostfile, R_OK) != 0)
		return ph_error_os(errno, "cannot read %s", own->hostfile);
	ADD_WORDS(words, "mpirun", "--quiet", "--oversubscribe", "--bind-to", "none", "--stdin",
	          plan->playback.input.is_read ? "0" : "none", "-n");
	vec_push(words, ph_format("%u", plan->log.plan.nodes));
	ADD_WORDS(words, "--mca", "odls_base_sigkill_timeout", "0"); // else any status but 0 takes seconds
	if (own->hostfile) {
		ADD_WORDS(words, "--hostfile", own->hostfile);
	} else if (!getenv("OMPI_MCA_pml") && !getenv("SLURM_JOB_ID") && !getenv("PBS_JOBID")) {
		// One machine needs no search for networks or devices.
		ADD_WORDS(words, "--mca", "pml", "ob1");
		setenv("HWLOC_COMPONENTS", "-linuxio,-pci,-gl,-opencl", false);
	}
	return NULL;
}

/** The player takes the program's arguments from the plan. */
static struct ph_error *add_player(word_list *words, const struct options *options, const char *program)
{
	const struct play_options *own = options->own;
	const char *values[] = { options->operands[0], program, options->operands[1],
		                 own->verifies ? "verify" : "", options->json_path ?: "" };
	char *player;
	struct ph_error *err = companion_find("phtrace-play", &player);
	if (err)
		return ph_error_hint(err, INSTALL_ADVICE ", and build phtrace again if it was built without");
	vec_push(words, player);
	for (size_t at = 0; at < ARRAY_LENGTH(values); at++)
		vec_push(words, ph_format("=%s", values[at]));
	return NULL;
}

/** Returns only on failure. */
static struct ph_error *hand_over(const struct options *options, const struct play_plan *plan,
                                  const char *program)
{
	const struct play_options *own = options->own;
	word_list words = { 0 }, player = { 0 };
	struct ph_error *err = add_player(&player, options, program);
	if (!err && !is_mpi_rank())
		err = add_mpirun(&words, own, plan);
	else if (!err && own->hostfile)
		err = ph_error_new("under mpirun, give the hostfile to mpirun");
	vec_each(word, &player)
		vec_push(&words, *word);
	vec_push(&words, NULL);
	if (!err && words.items[0]) {
		execvp(words.items[0], words.items);
		err = ph_error_hint(ph_error_os(errno, "cannot run %s", words.items[0]), INSTALL_ADVICE);
	}
	vec_each(word, &words)
		free(*word);
	vec_free(&words);
	vec_free(&player);
	return err;
}

static struct ph_error *run_play(const struct options *options, struct trace_outcome *outcome)
{
	if (options->operand_count < 2 || options->operands_before_dashes > 1)
		return ph_error_hint(ph_error_new("play takes a plan and a program"),
		                     "try: phtrace play PLAN -- PROG [ARG...]");
	struct play_plan plan;
	char *program = NULL;
	struct ph_error *err = play_plan_read(options->operands[0], &plan);
	if (!err && (err = find_program(options->operands[1], &program)))
		outcome->error_status = err->os_error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
	err = err ?: digest_check_program(program, plan.playback.program_digest);
	err = err ?: check_arguments(&plan.playback, options->operands + 1) ?: check_json_path(options, program);
	err = err ?: hand_over(options, &plan, program);
	play_plan_free(&plan);
	free(program);
	return err;
}

#define FIELD(name) .field = offsetof(struct play_options, name)

static const struct option_row rows[] = {
	{ "verify", NULL, "then run the program sequentially, and compare the output", FIELD(verifies) },
	{ "hostfile", "FILE", "the machines to run on, for mpirun", FIELD(hostfile) },
	{ 0 },
};

const struct command command_play = {
	.name = "play",
	.usage = "play PLAN -- PROG [ARG...]\trun under a plan, on MPI",
	.example = "play plan -verify -- ./prog input.txt",
	.manual = "phtrace-play",
	.rewordings = { { "json", "also write the times as JSON; - is standard output" } },
	.shared = "json force",
	.rows = rows,
	.own_size = sizeof(struct play_options),
	.run = run_play,
};

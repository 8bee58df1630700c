#include "events/playback.h"

void playback_obstruct(struct playback *playback, const char *format, ...)
{
	if (playback->obstacle)
		return;
	va_list args;
	va_start(args, format);
	playback->obstacle = ph_vformat(format, args);
	va_end(args);
}

void playback_find_outputs(struct playback *playback)
{
	vec_each(step, &playback->steps)
		vec_each(input, &step->inputs)
			extents_add_all(&playback->steps.items[input->producer].outputs, &input->bytes);
	vec_each(step, &playback->steps)
		extents_normalise(&step->outputs);
}

void play_inputs_free(play_inputs *inputs)
{
	vec_each(input, inputs)
		vec_free(&input->bytes);
	vec_free(inputs);
}

void play_files_free(play_files *files)
{
	vec_each(file, files)
		free(file->path);
	vec_free(files);
}

static void slots_free(struct play_slots *slots)
{
	vec_free(&slots->where);
	vec_free(&slots->bytes);
}

static void step_free(struct play_step *step)
{
	play_inputs_free(&step->inputs);
	vec_free(&step->outputs);
	vec_free(&step->given);
	vec_free(&step->writes);
	vec_free(&step->arguments);
	vec_free(&step->leftovers);
	vec_free(&step->allocations);
	slots_free(&step->slots_read);
	slots_free(&step->slots_written);
}

void playback_free(struct playback *playback)
{
	vec_each(argument, &playback->arguments)
		free(*argument);
	vec_each(variable, &playback->variables)
		free(variable->name);
	vec_each(function, &playback->functions) {
		free(function->name);
		vec_free(&function->loop.counter.code);
	}
	vec_each(step, &playback->steps)
		step_free(step);
	vec_free(&playback->arguments);
	vec_free(&playback->variables);
	vec_free(&playback->functions);
	vec_free(&playback->allocators);
	vec_free(&playback->steps);
	play_files_free(&playback->files);
	free(playback->obstacle);
	*playback = (struct playback){ 0 };
}

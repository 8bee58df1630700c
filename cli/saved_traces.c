#include "cli/saved_traces.h"

#include "analysis/summary.h"
#include "events/file/trace_summary.h"
#include "source/loop_sources.h"
#include "source/moved_sources.h"

static struct ph_error *play(char *const *paths, size_t count, unsigned use, struct event_sink *sink)
{
	return use & TRACES_IN_OUTLINE && count == 1 ? trace_read_outline(*paths, sink)
	                                             : trace_read_all(paths, count, sink);
}

struct ph_error *saved_traces_read(const struct options *options, char *const *paths, size_t count,
                                   unsigned use, struct event_sink *sink)
{
	bool is_asked = options->compiler_flags || moved_sources_are_given();
	if (!is_asked && !(use & TRACES_TO_EDIT))
		return play(paths, count, use, sink);
	struct event_sink *sources = loop_sources_create(sink, is_asked ? READ_ALL_TRACES : READ_OLD_TRACES,
	                                                 options->compiler_flags);
	struct ph_error *err = play(paths, count, use, sources);
	loop_sources_destroy(sources);
	return err;
}

unsigned saved_traces_summarise(char *const *paths, size_t count, struct analysis *analysis)
{
	return count == 1 && analysis_take_summary(analysis, trace_summary_read(*paths)) ? TRACES_IN_OUTLINE
	                                                                                 : 0;
}

#include "cli/saved_traces.h"

#include "events/file/trace_file.h"
#include "source/loop_sources.h"
#include "source/moved_sources.h"

struct ph_error *saved_traces_read(const struct options *options, char *const *paths, size_t count,
                                   bool will_edit, struct event_sink *sink)
{
	bool is_asked = options->compiler_flags || moved_sources_are_given();
	if (!is_asked && !will_edit)
		return trace_read_all(paths, count, sink);
	struct event_sink *sources = loop_sources_create(sink, is_asked ? READ_ALL_TRACES : READ_OLD_TRACES,
	                                                 options->compiler_flags);
	struct ph_error *err = trace_read_all(paths, count, sources);
	loop_sources_destroy(sources);
	return err;
}

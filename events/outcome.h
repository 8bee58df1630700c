// events/outcome.h: how a run of a program ended, and so how phtrace should exit.
#pragma once

#include <stdbool.h>

enum { STATUS_REFUSED = 125, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

struct trace_outcome {
	bool started; // EVENT_START was sent, and so was EVENT_END
	bool ended;   // a launched program has ended with `wait_status`
	int wait_status;
	int stop_signal;  // a signal that told phtrace to stop, or 0
	int error_status; // the exit status that fits the returned error
};

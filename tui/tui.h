// tui/tui.h: the terminal view of a run, live or saved. docs/tui.md describes it.
// The caller's thread feeds it events, and a thread of its own draws. That one never holds a lock while it
// uses the terminal, so a slow or stopped terminal cannot hold the events up.
#pragma once

#include "analysis/analysis.h"
#include "tui/text.h"
#include "tui/transcript.h"

enum tui_subject { TUI_ATTACHED, TUI_LAUNCHED, TUI_FILE };

struct tui_options {
	enum tui_subject subject;
	struct analysis *analysis;
	struct event_sink *next;   // gets every event, and passes it on to the analysis
	const char *path;          // or NULL; a trace that can be read again for more detail
	bool is_outline;           // of a trace that has its summary and its history
	bool finds_loops;          // a live run will end with loops
	unsigned processors;       // for what-ifs, or 0
	struct transcript *output; // these two are for tui_set_program
	int program_input;

	/** Words a launch; with an index beyond the last, those that could run at once. */
	void (*word_launch)(const struct launch_findings *launches, size_t index, struct text *out);
	/** May be NULL. Called on the view's thread, once the terminal is as it was. */
	void (*on_closed)(void *context);
	void *context;
};

struct tui;

/** Whether all standard streams are a terminal that could show the view now. */
bool tui_suits_terminal(void);
/** Finds the terminal, but leaves it alone and starts no thread. */
struct ph_error *tui_create(const struct tui_options *options, struct tui **ret);
/** Before the start: a launched program's output, and where lines typed for it go, or -1. */
void tui_set_program(struct tui *tui, struct transcript *output, int input);
struct event_sink *tui_sink(struct tui *tui);
/** Takes the terminal over. Does nothing the second time. */
struct ph_error *tui_start(struct tui *tui);

// These three never wait for the view.
/** Whether the user has asked for the events to end, or has left. */
bool tui_wants_stop(const struct tui *tui);
bool tui_is_closed(const struct tui *tui);
void tui_notify(struct tui *tui, const char *text);

/**
 * The events have ended. If `stays`, this finishes the analysis and waits until the user leaves; else the
 * view closes at once. Returns the signal that closed it, or 0.
 */
int tui_finish(struct tui *tui, bool stays);
/** Takes NULL. */
void tui_destroy(struct tui *tui);
/** Gives the terminal back, if a view has it, for a process that is about to die. Safe in a signal handler.
 */
void tui_abandon(void);

// analysis/verdicts/storage.h: a loop has a row for each storage that it may write. The source text and the
// run each classify it, and one table turns the two into a remedy. A loop is safe only if every row has one.
#pragma once

#include "events/loop_source.h"

enum text_class {
	TEXT_UNREAD,       // there is no source to ask
	TEXT_ABSENT,       // the text shows no write to it
	TEXT_DISJOINT,     // no iteration touches what another writes
	TEXT_APART,        // the same, unless two names overlap
	TEXT_INDUCTION,    // it moves by the same amount in each iteration
	TEXT_PRIVATE,      // each iteration sets it before any use, and a thread can have a copy
	TEXT_FOLD,         // it is only folded into
	TEXT_ALIASED_FOLD, // the same, unless another name reads it
	TEXT_SCATTER,      // elements are only folded into, and too many for a copy that is not needed
	TEXT_REUSED,       // a thread can have a copy, but the text does not show that it is set first
	TEXT_CARRIED,      // iterations share it, and no copy would do
	TEXT_COPYABLE,     // the subscripts show nothing, but a thread can have a copy
	TEXT_UNKNOWN,      // they show nothing, or a callee does the writing
	TEXT_CLASSES,
};

enum run_class {
	RUN_NEVER_RAN,    // some code that may write it did not run
	RUN_UNSEEN,       // it ran, but the compiler left no access to watch
	RUN_DISJOINT,     // it was watched, and no iterations met
	RUN_INDUCTION,    // a constant was added once in each iteration
	RUN_FOLD,         // it was only folded into
	RUN_PRIVATE,      // each iteration read only what it had written
	RUN_OVERWRITTEN,  // iterations wrote the same bytes, and read none
	RUN_SUSPECT,      // the machine code allows a dependence that may be the compiler's own
	RUN_REGISTER,     // a register keeps it from one iteration to the next
	RUN_OWN_FLOW,     // it passed between iterations, by the very lines that the text knows
	RUN_CARRIED,      // it passed between them by some other way
	RUN_SWITCHED_OFF, // none of its writes ran, and a condition that the edit can test keeps it so
	RUN_PER_THREAD,   // each thread has its own already
	RUN_CLASSES,
};

enum remedy {
	REMEDY_SHARED, // none is needed
	REMEDY_INDUCTION,
	REMEDY_PRIVATE,
	REMEDY_REDUCTION,
	REMEDY_SWITCH,    // threads are used only while it is not written
	REMEDY_HAND_OVER, // each thread needs the first thread's value
	// These two are the lack of one.
	REMEDY_DOUBTED,
	REMEDY_BLOCKED,
	REMEDIES,
};

struct resolution {
	enum remedy remedy;
	bool is_proved; // for any input; otherwise only this run shows it
};

struct resolution remedy_for(enum text_class text, enum run_class run);

struct storage_row {
	const char *name;              // or NULL
	const struct written *written; // or NULL
	const struct text_site
		*site; // or NULL; the one that the run could not vouch for, or the call that it is
	const struct text_site *untaken; // or NULL; in the function that it calls
	enum text_class text;
	enum run_class run;
	struct resolution resolution;
	enum reduction reduction;
	uint32_t line;        // of a write, or 0
	uint32_t shared_line; // or 0; where a dependence may be its own or another row's
};

/** "disjoint", "induction", "private", "fold", "carried", "switched-off", "per-thread" or "unknown". */
const char *storage_role_name(const struct storage_row *row);
/** NULL if it has none. */
const char *remedy_name(enum remedy remedy);
/** Its name for a person. The caller frees it. */
char *storage_title(const struct storage_row *row);
/** As "carried: a, b; private: t", the blockers first. NULL if there is none. The caller frees it. */
char *storage_summary(const struct storage_row *rows, size_t count);

static inline const char *evidence_name(bool is_proved)
{
	return is_proved ? "proved" : "observed";
}

// source/facts/recursion.h: finds the facts of events/recursion.h.
#pragma once

#include "events/recursion.h"
#include "source/facts/describe.h"
#include "source/facts/edit.h"

/** The function that is declared on that line, or NULL. */
struct function *function_at(const struct unit *unit, const struct file *file, unsigned line);
struct loop_source describe_recursion(struct unit *unit, const struct file *file, unsigned line);

// The rest is private to recursion*.c.

/** What some memory is reached from: a bit for each argument of the function, or this. 0 is its own. */
#define REACH_ELSEWHERE (UINT64_C(1) << 63)

struct recursion_study {
	struct function *function;
	struct loop_source *source;
	struct recursion_facts facts;
	node_list calls;        // of itself; one for each of the facts'
	struct u64_map effects; // by function: the reach of its writes
	node_list writes; // beyond their functions' own storage: objects, or calls that are not followed
};

static inline void recursion_obstruct(struct recursion_study *study, const char *why)
{
	study->facts.obstacle = study->facts.obstacle ?: why;
}

// recursion_effects.c
/** Sets `is_proved`, and the sites. */
void describe_effects(struct recursion_study *study);
/** The reach of what the call may write, as its caller sees that. */
uint64_t effects_of_call(struct recursion_study *study, struct node *call);
/** Whether a call of the function may change what this read gets, other than through its own arguments. */
bool recursion_may_change(const struct recursion_study *study, struct node *object);
/** The variable that a call of the function may write whole through this argument, or NULL. */
struct variable *variable_set_through(const struct recursion_study *study, const struct node *call,
                                      size_t at);

// recursion_groups.c
/** Gives each call its form and group. */
void describe_groups(struct recursion_study *study);

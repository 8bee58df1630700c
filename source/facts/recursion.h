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
/** Whether its calls of itself write only their caller's variables, and through that argument. */
bool writes_only_locals_and(struct recursion_study *study, size_t argument);
/** The reach of what the call may write, as its caller sees that. */
uint64_t effects_of_call(struct recursion_study *study, struct node *call);
/** Whether a call of the function may change what this read gets, other than through its own arguments. */
bool recursion_may_change(const struct recursion_study *study, struct node *object);
/** The variable that a call of the function may write whole through this argument, or NULL. */
struct variable *variable_set_through(const struct recursion_study *study, const struct node *call,
                                      size_t at);

// recursion_fortran.c
/** The instance that its calls lead to, if it has any. */
struct function *fortran_recursion_at(const struct unit *unit, const struct file *file, unsigned line);
/** Its head and its calls. */
void describe_fortran_recursion(struct recursion_study *study);
/** Whether the callee works on its arguments where they lie. */
bool fortran_call_is_plain(struct node *call);

// recursion_groups.c
/** Gives each call its form and group. */
void describe_groups(struct recursion_study *study);
bool is_braced(const struct node *node);
bool is_plain_local(const struct node *node);
/** Whether working it out changes nothing, and gives the same before, during and after the calls. */
bool is_pure(struct recursion_study *study, struct node *node, bool allows_calls);

// recursion_loop.c
struct task_study {
	struct recursion_study *study;
	struct task_loop_facts *facts;
	struct node *loop;
	node_list statements; // of its body, that make a task
	bool ends_body, is_proved;
	struct u64_map variables;            // that have been dealt with
	const struct variable *result;       // or NULL; a parameter that the tasks fold through
	const struct variable *path, *depth; // or NULL; two more
	const struct node *ending;           // the if that bounds the depth
};

/** Fills the facts' `loop`. */
void describe_task_loop(struct recursion_study *study);
/** Takes NULL. */
bool is_in_task(const struct task_study *task, const struct node *node);
/** Keeps them rising. */
void add_offset(offset_list *offsets, const struct node *node);
bool is_never_changed(const struct variable *variable);

// recursion_path.c
/** Sets `path` and `depth`, if the calls write nothing else but their callers' variables. */
bool find_path(struct task_study *task);
/** False unless a copy of the path serves a task as well. */
bool describe_path(struct task_study *task);
/** False unless all calls in the unit give it a path and a result that are its alone. */
bool describe_callers(struct task_study *task);

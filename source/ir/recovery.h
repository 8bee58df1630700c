// source/ir/recovery.h: outlives a crash, so that one function or loop does not cost a unit its others.
// That is sound only because the reader frees nothing and writes no file.
#pragma once

#include <stdbool.h>

/** False if `work` crashed or ran out of stack. Whatever it was changing is then half done. Calls may nest.
 */
bool recovery_run(void (*work)(void *subject), void *subject);
/** For a recursion: ends the work at once if it has used half of the stack. */
void recovery_check_stack(void);

// patch/check/metadata.h: lets commands change the mode, owner, times and attributes of files in one folder
// only. A linker must set a mode, so these calls cannot just be denied.
#pragma once

/** From now on those calls of this thread and its children wait for an answer. Returns the listener, or -1.
 */
int metadata_intercept(void);
/** Answers until the pipe `until` is closed, and then closes the listener. Call it in another thread. */
void metadata_serve(int listener, int until, const char *folder);

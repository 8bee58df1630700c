// core/huge_pages.h: for a command that fills large blocks at once, and would spend its time on page faults.
#pragma once

/** From now on, core/memory.h asks for huge pages for each large block. */
void ph_prefer_huge_pages(void);

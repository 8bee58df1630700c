// core/utf8.h: makes the target's strings, which may hold any bytes, fit for JSON and for a terminal.
// Each function returns a string that the caller frees.
#pragma once

#include <stdbool.h>
#include <stddef.h>

/** Valid UTF-8: each invalid byte becomes U+FFFD. */
char *utf8_repaired(const char *text);
/**
 * Printable characters only: controls, invisible and reordering marks and invalid bytes become '?', as does
 * all beyond ASCII unless `unicode`.
 */
char *utf8_printable(const char *text, bool unicode);
/** The size of the byte-order mark that `text` begins with, or 0. */
size_t utf8_mark_size(const char *text, size_t size);

// The rest take printable text.

/** Terminal columns. */
size_t utf8_width(const char *text);
/** The bytes of the longest beginning that fits in `width` columns. */
size_t utf8_prefix(const char *text, size_t width);
/** Cut to `width` columns, with dots where its end, or else its beginning, was. */
char *utf8_shortened(const char *text, size_t width, bool keep_end);

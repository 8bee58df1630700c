// report/text/picture.h: draws index against time in braille or ASCII, reads and writes side by side.
#pragma once

#include "report/text/page.h"

enum { TEXT_PICTURE_LINES = 4 };

void put_picture(struct page *page, const struct object_finding *object);

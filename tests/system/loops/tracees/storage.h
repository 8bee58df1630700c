#pragma once

struct cursor {
	int at;
};

extern int latest;

int take(struct cursor *cursor);
void set_factor(int value);
int scaled(int value);
int latest_seen(void);
int halved(int value);
int clamped(int value);
int tallied(int value);
int noted(int value);
int redrawn(int value);

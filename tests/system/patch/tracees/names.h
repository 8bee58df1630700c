// Another unit could use these with a list.
#pragma once

template <class Container> __attribute__((noinline)) void raise_each(Container &values)
{
	for (auto &value : values) //= another unit
		value += value / 3;
}

template <class Container> __attribute__((noinline)) void raise_some(Container &values, int count)
{
	for (int i = 0; i < count; i++) //= plain
		values[i] += values[i] / 5;
}

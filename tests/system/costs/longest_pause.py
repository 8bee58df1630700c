"""Says that it runs, spins for three seconds, and prints its longest pause in milliseconds."""

import time

print("running", flush=True)
last: float = time.monotonic()
end: float = last + 3
longest: float = 0
while last < end:
    now: float = time.monotonic()
    longest = max(longest, now - last)
    last = now
print(round(longest * 1000))

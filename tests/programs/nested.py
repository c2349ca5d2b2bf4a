"""Computes under 20 different functions for about a second, and prints how long that took."""
import time


def compute():
    total = 0
    for i in range(400):
        total += sum(sorted(j * j % 97 for j in range(i)))
    return total


inner = "compute"
for depth in range(19):
    exec(compile(f"def level{depth}(): return {inner}()", __file__, "exec"))
    inner = f"level{depth}"

start = time.monotonic()
for _ in range(180):
    globals()[inner]()
print(time.monotonic() - start)

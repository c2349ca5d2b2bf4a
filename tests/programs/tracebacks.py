"""Calls stay() in many ways. Each call adds its own traceback to the file "tracebacks"."""
import asyncio
import contextlib
import functools
import multiprocessing
import os
import subprocess
import sys
import threading
import time


def write_traceback(frame):
    frames = []
    while frame:
        code = frame.f_code
        name = getattr(code, "co_qualname", code.co_name)
        if not code.co_filename.startswith("<frozen importlib"):
            frames.append(f"{name} {os.path.basename(code.co_filename)}:{frame.f_lineno}")
        frame = frame.f_back
    with open("tracebacks", "a", encoding="utf-8") as file:
        file.write(";".join(frames) + "\n")


def stay(*unused):
    """Both runs and waits, until the sampler must have seen it."""
    write_traceback(sys._getframe(1))
    end = time.thread_time() + 0.03
    while time.thread_time() < end:
        sum(range(3000))
    time.sleep(0.01)
    return 0


def inner_generator():
    yield 1
    yield stay()


def outer_generator():
    yield from inner_generator()


async def inner_coroutine():
    await asyncio.sleep(0)
    stay()


async def stream():
    yield await inner_coroutine()


async def outer_coroutine():
    async for _ in stream():
        await asyncio.gather(inner_coroutine())


def recurse(depth):
    if depth == 0:
        return stay()
    if depth % 50 == 0:
        return max(map(recurse, [depth - 1]))
    return recurse(depth - 1)


class Thing:
    def __init__(self, stays):
        if stays:
            stay()

    @property
    def value(self):
        return stay()

    def __getitem__(self, key):
        return stay()

    @functools.lru_cache(maxsize=None)
    def cached(self):
        return stay()


@contextlib.contextmanager
def guarded():
    try:
        yield
    except KeyError:
        stay()
    finally:
        stay()


def größe():
    return 大小()


def 大小():
    return 𠀀()


def 𠀀():
    return stay()


def use_objects():
    # The interpreter specialises the call once it has been made often.
    for i in range(3000):
        thing = Thing(i == 2999)
    thing.value
    thing[0]
    thing.cached()

    class Local:
        stay()


def use_expressions():
    [stay() for _ in range(1)]
    sorted([1], key=lambda _: stay())
    max(1,
        stay(),
        2)
    with guarded():
        raise KeyError


def use_generated_code():
    # Lines far apart take longer entries in the table of lines.
    exec(compile("x = 1\n" * 300 + "\n" * 70000 + "stay()", "distant.py", "exec"))
    exec(compile("max(\n" + "\n" * 400 + "stay(), 1, key=stay)", "über.py", "exec"))
    # Each of these is freed, and the next one takes its addresses.
    for i in range(3):
        exec(compile("stay()", f"alike{i}.py", "exec"))


def use_threads():
    threads = [threading.Thread(target=target) for target in (größe, use_objects, fork)]
    for thread in threads[:2]:
        thread.start()
    for thread in threads[:2]:
        thread.join()
    threads[2].start()
    threads[2].join()


def fork():
    if os.fork() == 0:
        stay()
        os._exit(0)
    os.wait()


def use_processes():
    for method in ("fork", "spawn", "forkserver"):
        process = multiprocessing.get_context(method).Process(target=größe)
        process.start()
        process.join()
    subprocess.run(["sh", "-c", '"$0" "$1" child', sys.executable, __file__], check=True)


def use_import():
    with open("imported.py", "w") as file:
        file.write("import __main__\n\n__main__.stay()\n")
    sys.path.insert(0, "")
    import imported  # noqa: F401


if sys.argv[1:] == ["child"]:
    stay()
elif __name__ == "__main__":
    list(outer_generator())
    asyncio.run(outer_coroutine())
    recurse(200)
    use_expressions()
    use_generated_code()
    use_import()
    use_processes()
    use_threads()

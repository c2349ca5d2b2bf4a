"""Slow Python, and innocent code that looks like it. The argument names the function to run."""

import collections
import copy
import gc
import importlib
import json
import multiprocessing
import os
import sys
import threading
import time


def passes(seconds=0.4):
    """Counts until the thread has worked for so long, however fast or busy the machine is."""
    end = time.thread_time() + seconds
    i = 0
    while time.thread_time() < end:
        yield i
        i += 1


def load(name):
    """Imports a package that only some of the functions need."""
    return importlib.import_module(name)


def grind(n):
    total = 0
    for i in range(n):
        total += i * i % 7 + (i ^ 5) % 11 + i // 3  # in grind
    return total


def in_list():
    known = list(range(20000))
    return sum(-i in known for i in passes())  # in in_list


def in_list_of_objects():
    class Point:
        def __eq__(self, other):
            return self is other

    known = [Point() for _ in range(2000)]
    for _ in passes():
        assert Point() not in known  # in in_list_of_objects


def in_set():
    known = set(range(20000))
    for _ in passes():
        for i in range(20000):
            assert i in known


def in_literal():
    for _ in passes():
        for i in range(1000, 20000):
            assert i not in [1, 2, 3, 4, 5, 6]


def list_index():
    items = list(range(20000))
    for _ in passes():
        items.index(19999)  # in list_index


def text_index():
    text = "a" * 1000000 + "b"
    for _ in passes():
        text.index("ab")


def pop_front():
    queue = list(range(300000))
    for i in passes():
        queue.pop(0)  # in pop_front
        queue.append(i)


def insert_front():
    queue = list(range(300000))
    for i in passes():
        queue.insert(0, i)  # in insert_front


def pop_back():
    for _ in passes():
        stack = list(range(10000))
        while stack:
            stack.pop()


def pop_deque():
    queue = collections.deque(range(300000))
    for _ in passes():
        for _ in range(10000):
            queue.append(queue.popleft())


def convert_each_time():
    np = load("numpy")
    weights, values = [0.5] * 20000, np.ones(20000)
    for _ in passes():
        np.dot(weights, values)  # in convert_each_time


def convert_once():
    np = load("numpy")
    for _ in range(1):
        np.array([[0.5] * 1000] * 10000)  # in convert_once


def convert_numbers():
    np = load("numpy")
    for _ in passes():
        for x in range(1000):
            np.asarray(0.5 * x)


def call_with_numbers():
    np = load("numpy")
    for _ in passes():
        for x in range(1000):
            np.hypot(0.5, x)


def copy_arrays():
    np = load("numpy")
    values = np.ones(200000)
    for _ in passes():
        np.array(values, dtype=np.float32)


def index_elements():
    np = load("numpy")
    a, b = np.ones(5000), np.ones(5000)
    for _ in passes():
        for i in range(1, len(a)):
            b[i] = a[i] - a[i - 1] * 0.5  # in index_elements


def iterate_elements():
    np = load("numpy")
    a, total = np.ones(5000), 0
    # Taking the elements is a thirtieth of the time, and must be seen.
    for _ in passes(2):
        for x in a:
            total += x * x * x - x / 3 + x  # in iterate_elements


def index_rows():
    np = load("numpy")
    a = np.ones((50, 20000))
    for _ in passes():
        for i in range(1, len(a)):
            a[i] = a[i] * 0.5 + a[i - 1] * 0.5


def small_arrays():
    np = load("numpy")
    a = np.ones((500, 3))
    for _ in passes():
        for i in range(1, len(a)):
            a[i] = a[i] * 0.5 + a[i - 1] * 0.5


def grow_array():
    np = load("numpy")
    a = np.ones(100000)
    for i in passes():
        a = np.append(a, i)  # in grow_array


def join_arrays():
    np = load("numpy")
    a = np.ones(100000)
    for i in passes():
        b = np.append(a, i)
    return b


def solve():
    np = load("numpy")
    matrix = np.eye(300) + 1
    for _ in passes():
        np.linalg.solve(matrix, matrix)  # in solve


def select():
    np = load("numpy")
    a = np.ones(100000)
    masks = [a > 0, a < 0]
    for _ in passes():
        np.select(masks, [a, a])  # in select


def make_frame(n_rows):
    np, pd = load("numpy"), load("pandas")
    return pd.DataFrame({"a": np.arange(n_rows), "b": np.ones(n_rows), "c": np.arange(n_rows) % 5})


def iterrows():
    frame = make_frame(500)
    for _ in passes():
        for _, row in frame.iterrows():  # in iterrows
            row["a"]


def apply_to_rows():
    frame = make_frame(2000)
    for _ in passes():
        frame.apply(lambda row: row["a"] * row["b"], axis=1)  # in apply_to_rows


def apply_heavy_function():
    frame = make_frame(50)
    for _ in passes():
        frame.apply(lambda row: grind(20000), axis=1)


def apply_to_columns():
    frame = make_frame(2000)
    for _ in passes():
        frame.apply(lambda column: column.sum(axis=0))


def itertuples():
    frame = make_frame(2000)
    for _ in passes():
        for row in frame.itertuples():
            row.a


def read_cells():
    frame = make_frame(500)
    for _ in passes():
        for i in range(len(frame)):
            frame.loc[i, "a"] + frame["b"].iloc[i] + frame.at[i, "c"]  # in read_cells


def write_cells():
    frame = make_frame(100)
    for _ in passes():
        for i in range(len(frame)):
            frame.loc[i, "b"] = 2.0  # in write_cells


def select_groups():
    frame = make_frame(2000)
    masks = [frame["c"] == group for group in range(5)]
    for _ in passes():
        for mask in masks:
            frame.loc[mask, "b"] = frame.loc[mask, "b"]


def select_columns():
    frame = make_frame(2000)
    for _ in passes():
        for j in range(3):
            frame.iloc[:, j]


def concat_in_loop():
    pd, frame, row = load("pandas"), make_frame(1), make_frame(1)
    for _ in passes():
        frame = pd.concat([frame, row],  # in concat_in_loop
                          ignore_index=True)


def add_rows():
    frame = make_frame(1)
    for i in passes():
        frame.loc[len(frame)] = [i, 1.0, 0]  # in add_rows


def concat_once():
    pd, frame = load("pandas"), make_frame(2)
    frame = pd.concat([frame, *[frame] * 20000])


def concat_anew():
    pd, head, tail = load("pandas"), make_frame(100), make_frame(1)
    for _ in passes():
        frame = head
        frame = pd.concat([frame, tail])


def merge():
    frame = make_frame(50000)
    for _ in passes():
        frame.merge(frame, on="a")  # in merge


def only_imports():
    import pandas  # in only_imports
    return pandas


def collect_garbage():
    kept = [[i] for i in range(200000)]
    for _ in passes():
        gc.collect()  # in collect_garbage
    return kept


def pile_up_objects():
    gc.set_threshold(100, 1, 1)
    for _ in passes():
        kept = [[[]] for _ in range(50000)]  # in pile_up_objects
    return kept


def parse():
    text = json.dumps([0.123456789] * 10000)
    for _ in passes():
        json.loads(text)  # in parse


def deep_copy():
    tree = [[i] for i in range(1000)]
    for _ in passes():
        copy.deepcopy(tree)  # in deep_copy


def join_bytes():
    piece = bytes(4000000)
    for _ in passes():
        piece + piece  # in join_bytes


def compare_dataclasses():
    point = load("dataclasses").make_dataclass("Point", list("abcdefgh"), order=True)
    points = [point(*range(8))] * 10000
    for _ in passes():
        max(points)  # in compare_dataclasses


def await_in_turn():
    asyncio = load("asyncio")

    async def main():
        for _ in range(10):
            await asyncio.sleep(0.1)

    asyncio.run(main())  # in await_in_turn


def run_program():
    load("subprocess").run(["true"])
    load("subprocess").run(["sleep", "1"])  # in run_program


def run_stripped_program():
    # The limit is on processor time, so a busy machine does not shorten the work.
    os.system("ulimit -t 1; exec sha256sum /dev/zero")  # in run_stripped_program


def run_program_briefly():
    load("subprocess").run(["true"])
    compute()


def run_threads(*targets):
    threads = [threading.Thread(target=target) for target in targets]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def compute():
    for _ in passes():
        grind(100000)


def computing_threads():
    run_threads(compute, compute, compute)


def heartbeat():
    def beat():
        while True:
            time.sleep(0.001)

    threading.Thread(target=beat, daemon=True).start()
    compute()


def hashing_threads():
    def digest():
        data = bytes(20000000)
        for _ in passes():
            load("hashlib").sha256(data)

    run_threads(digest, digest)


def send_much():
    data = [[str(i) for i in range(50000)]] * 8
    with multiprocessing.get_context("fork").Pool(2) as pool:
        for _ in range(10):
            pool.map(len, data, chunksize=1)  # in send_much


def send_little():
    with multiprocessing.get_context("fork").Pool(2) as pool:
        pool.map(grind, [1000000] * 6)


if __name__ == "__main__":
    globals()[sys.argv[1]]()

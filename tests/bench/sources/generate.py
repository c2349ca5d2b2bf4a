"""Prints a program with many functions. Arguments: c|py, the number of functions."""
import random
import sys

CALLS_PER_FUNCTION = 4
N_MODULES = 97


def name(function: int) -> str:
    return f"module{function % N_MODULES}_step{function}"


def pick_callees(function: int, count: int) -> list[int]:
    """Calls go forward only, so that the graph has no cycles."""
    if function == count - 1:
        return []
    return [random.randrange(function + 1, min(count, function + count // 10))
            for _ in range(CALLS_PER_FUNCTION)]


def print_c(callees: list[list[int]]) -> None:
    """The program's arguments are the depth of its calls and the length of its loops."""
    count = len(callees)
    print("#include <stdlib.h>\nstatic volatile unsigned sink;\nstatic int spin;")
    for i in reversed(range(count)):
        calls = " ".join(f"{name(j)}(depth - 1);" for j in callees[i])
        print(f"void {name(i)}(int depth) {{"
              f" for (int k = 0; k < spin * {1 + i % 7}; k++) sink += k;"
              f" if (depth) {{ {calls} }} }}")
    print("static void (*const all[])(int) = {", ",\n".join(map(name, range(count))), "};")
    print("int main(int argc, char **argv) { spin = atoi(argv[2]);"
          f" for (int i = 0; i < {count}; i++) all[i](atoi(argv[1])); return 0; }}")


def print_python(callees: list[list[int]]) -> None:
    for i, called in enumerate(callees):
        print(f"def {name(i)}(depth):\n    if depth:",
              "; ".join(f"{name(j)}(depth - 1)" for j in called) or "pass")
    print(f"for i in range({len(callees)}): globals()[f'module{{i % {N_MODULES}}}_step{{i}}'](2)")


def main() -> None:
    print_program = {"c": print_c, "py": print_python}[sys.argv[1]]
    count = int(sys.argv[2])
    random.seed(1)
    print_program([pick_callees(function, count) for function in range(count)])


if __name__ == "__main__":
    main()

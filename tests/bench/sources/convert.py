"""Turns `perf script` text on standard input into another format. Argument: folded|pprof.

Hotline's own exports are not used, so that the benchmarks' inputs do not change along with it.
"""
import collections
import gzip
import sys
from typing import NamedTuple

# The numbers of the fields in pprof's profile.proto.
SAMPLE_TYPE, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING_TABLE = range(1, 7)
ID = 1
TYPE_NAME, TYPE_UNIT = 1, 2
SAMPLE_LOCATIONS, SAMPLE_VALUES = 1, 2
MAPPING_FILE, MAPPING_HAS_FUNCTIONS = 5, 7
LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE = 2, 3, 4
LINE_FUNCTION = 1
FUNCTION_NAME = 2


class Frame(NamedTuple):
    address: int
    symbol: bytes
    module: bytes


def count_stacks() -> collections.Counter[tuple[bytes, bytes]]:
    """Counts each distinct pair of a command and its frames' lines, from leaf to root."""
    counts: collections.Counter[tuple[bytes, bytes]] = collections.Counter()
    command = b""
    frames = []
    for line in sys.stdin.buffer:
        if line.startswith(b"\t"):
            frames.append(line)
        elif line.strip():
            command = line.split()[0]
        elif frames:
            counts[command, b"".join(frames)] += 1
            frames = []
    return counts


def parse_frame(line: bytes) -> Frame:
    address, rest = line.strip().split(b" ", 1)
    symbol, module = rest.rsplit(b" (", 1)
    return Frame(address=int(address, 16), symbol=symbol.rsplit(b"+0x", 1)[0], module=module[:-1])


def make_folded() -> bytes:
    counts: collections.Counter[bytes] = collections.Counter()
    names: dict[bytes, bytes] = {}
    for (command, text), count in count_stacks().items():
        path = [command]
        for line in reversed(text.splitlines()):
            if line not in names:
                names[line] = parse_frame(line).symbol.replace(b";", b":")
            path.append(names[line])
        counts[b";".join(path)] += count
    return b"".join(b"%s %d\n" % item for item in sorted(counts.items()))


def varint(value: int) -> bytes:
    out = bytearray()
    while value > 127:
        out.append(value & 127 | 128)
        value >>= 7
    out.append(value)
    return bytes(out)


def number(field: int, value: int) -> bytes:
    return varint(field << 3) + varint(value)


def blob(field: int, data: bytes) -> bytes:
    return varint(field << 3 | 2) + varint(len(data)) + data


def make_pprof() -> bytes:
    strings = {b"": 0}
    functions: dict[bytes, int] = {}
    mappings: dict[bytes, int] = {}
    locations: dict[bytes, bytes] = {}

    def string(field: int, text: bytes) -> bytes:
        return number(field, strings.setdefault(text, len(strings)))

    out = [blob(SAMPLE_TYPE, string(TYPE_NAME, b"samples") + string(TYPE_UNIT, b"count"))]

    def intern_location(line: bytes) -> bytes:
        if line in locations:
            return locations[line]
        address, symbol, module = parse_frame(line)
        if module not in mappings:
            mappings[module] = len(mappings) + 1
            out.append(blob(MAPPING, number(ID, mappings[module]) + string(MAPPING_FILE, module)
                            + number(MAPPING_HAS_FUNCTIONS, 1)))
        if symbol not in functions:
            functions[symbol] = len(functions) + 1
            out.append(blob(FUNCTION,
                            number(ID, functions[symbol]) + string(FUNCTION_NAME, symbol)))
        locations[line] = varint(len(locations) + 1)
        out.append(blob(LOCATION, number(ID, len(locations))
                        + number(LOCATION_MAPPING, mappings[module])
                        + number(LOCATION_ADDRESS, address)
                        + blob(LOCATION_LINE, number(LINE_FUNCTION, functions[symbol]))))
        return locations[line]

    for (_, text), count in count_stacks().items():
        ids = b"".join(map(intern_location, text.splitlines()))
        out.append(blob(SAMPLE, blob(SAMPLE_LOCATIONS, ids) + blob(SAMPLE_VALUES, varint(count))))
    out += [blob(STRING_TABLE, text) for text in strings]
    return gzip.compress(b"".join(out), 6, mtime=0)


if __name__ == "__main__":
    sys.stdout.buffer.write({"folded": make_folded, "pprof": make_pprof}[sys.argv[1]]())

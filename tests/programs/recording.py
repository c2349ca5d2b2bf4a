"""Writes a small Flight Recorder file to standard output, for tests and as a seed for fuzzing.

Usage: recording.py [plain] [unfinished] [cpu] [async] [crowded] [untimed] [kotlin]

Its first record is the metadata and its last the constants. The clock ticks once a microsecond.
"""
import struct
import sys
from typing import Any

OPTIONS = sys.argv[1:]
SIZES = {"boolean": 1, "char": 2, "int": 4, "long": 8}
# A field is NAME:TYPE. "*" marks the key of a constant, and "[" an array.
EVENT = "startTime:long eventThread:*java.lang.Thread stackTrace:*jdk.types.StackTrace"
SAMPLE = EVENT.replace("eventThread", "sampledThread")
TYPES = {
    **dict.fromkeys([*SIZES, "java.lang.String"], ""),
    "jdk.types.Symbol": "string:java.lang.String",
    "jdk.types.FrameType": "description:java.lang.String",
    "java.lang.Thread": "osThreadId:long javaName:java.lang.String",
    "java.lang.Class": "name:*jdk.types.Symbol modifiers:int",
    "jdk.types.Method": "type:*java.lang.Class name:*jdk.types.Symbol "
                        "descriptor:*jdk.types.Symbol hidden:boolean",
    "jdk.types.StackFrame": "method:*jdk.types.Method lineNumber:int type:*jdk.types.FrameType",
    "jdk.types.StackTrace": "truncated:boolean frames:[jdk.types.StackFrame",
    "jdk.ActiveRecording": "startTime:long",
    "jdk.ActiveSetting": "startTime:long id:long name:java.lang.String value:java.lang.String",
    "jdk.ExecutionSample": SAMPLE,
    "jdk.NativeMethodSample": SAMPLE,
    "jdk.CPUTimeSample": EVENT + " samplingPeriod:long",
    "jdk.CPUTimeSamplesLost": "startTime:long lostSamples:int",
    "jdk.GCPhasePause": "startTime:long duration:long",
    "jdk.ThreadPark": EVENT + " duration:long",
    "jdk.ObjectAllocationSample": EVENT + " weight:long",
    "jdk.ObjectAllocationInNewTLAB": EVENT + " tlabSize:long",
}
IDS = {name: number for number, name in enumerate(TYPES, 200)}
Element = tuple[str, dict[str, Any], list[Any]]
pools: dict[str, list[bytes]] = {}


def integer(value: int, size: int) -> bytes:
    value %= 1 << 8 * size
    if "plain" in OPTIONS or size == 1:
        return value.to_bytes(size, "big")
    data = b""
    while value >= 0x80 and len(data) < 8:
        data += bytes([value & 0x7f | 0x80])
        value >>= 7
    return data + bytes([value])


def counted(items: list[bytes]) -> bytes:
    return integer(len(items), 4) + b"".join(items)


def string(text: str, encoding: str = "utf-8") -> bytes:
    if encoding == "constant":
        return b"\2" + constant("java.lang.String", text)
    if encoding == "utf-16":
        units = struct.iter_unpack(">H", text.encode("utf-16-be"))
        return b"\4" + counted([integer(unit, 2) for unit, in units])
    data = text.encode(encoding, "surrogatepass")
    return (b"\3" if encoding == "utf-8" else b"\5") + integer(len(data), 4) + data


def key(index: int) -> bytes:
    """Large, so that it takes all nine bytes."""
    return integer(-1 - index, 8)


def constant(kind: str, value: Any) -> bytes:
    data = encode(kind, value)
    pool = pools.setdefault(kind, [])
    if data not in pool:
        pool.append(data)
    return key(pool.index(data))


def encode(kind: str, value: Any) -> bytes:
    if kind[0] == "*":
        return constant(kind[1:], value)
    if kind[0] == "[":
        return counted([encode(kind[1:], item) for item in value])
    if kind in SIZES:
        return integer(value, SIZES[kind])
    values = value if isinstance(value, tuple) else (value,)
    if kind == "java.lang.String":
        return string(*values)
    return b"".join(encode(field.split(":")[1], item)
                    for field, item in zip(TYPES[kind].split(), values))


def record(number: int, body: bytes) -> bytes:
    """As in the JDK's own files, the size takes four bytes, whatever it is."""
    body = integer(number, 8) + body
    size = len(body) + 4
    if "plain" in OPTIONS:
        return integer(size, 4) + body
    return bytes([size & 0x7f | 0x80, size >> 7 & 0x7f | 0x80, size >> 14 | 0x80, 0]) + body


def event(kind: str, *values: Any) -> bytes:
    return record(IDS[kind], encode(kind, values))


def describe_field(field: str) -> Element:
    name, kind = field.split(":")
    marks: dict[str, Any] = {"*": {"constantPool": "true"}, "[": {"dimension": 1}}
    return "field", {"name": name, "class": IDS[kind.lstrip("*[")], **marks.get(kind[0], {})}, []


def metadata() -> bytes:
    strings: dict[str, int] = {}

    def index(text: Any) -> bytes:
        return integer(strings.setdefault(str(text), len(strings)), 4)

    def element(tag: str, attributes: dict[str, Any], children: list[Element]) -> bytes:
        return (index(tag) + counted([index(k) + index(v) for k, v in attributes.items()])
                + counted([element(*child) for child in children]))

    classes = [("class", {"name": name, "id": IDS[name]}, [*map(describe_field, fields.split())])
               for name, fields in TYPES.items()]
    tree = element("root", {}, [("metadata", {}, classes)])
    return record(0, integer(0, 8) * 3 + counted([string(text) for text in strings]) + tree)


def checkpoint() -> bytes:
    return record(1, integer(0, 8) * 3 + b"\1" + counted(
        [integer(IDS[kind], 8) + counted([key(i) + data for i, data in enumerate(pool)])
         for kind, pool in pools.items()]))


def frame(owner: str, name: str, line: int = -1, descriptor: str = "()V",
          kind: str = "Interpreted", is_public: bool = True, is_hidden: bool = False) -> Any:
    return ((owner, is_public), name, descriptor, is_hidden), line, kind


def setting(kind: str, name: str, value: str) -> bytes:
    return event("jdk.ActiveSetting", 0, IDS[kind], name, value)


def settings() -> list[bytes]:
    if "untimed" in OPTIONS:
        return []
    if "async" in OPTIONS:
        return [setting("jdk.ActiveRecording", "event", "cpu"),
                setting("jdk.ExecutionSample", "interval", "2000000")]
    return [setting(kind, name, value)
            for kind, period in [("jdk.ExecutionSample", 10), ("jdk.NativeMethodSample", 20)]
            for name, value in [("enabled", "true"), ("period", f"{period} ms")]]


def events() -> list[bytes]:
    main = frame("demo/ShopKt" if "kotlin" in OPTIONS else "demo/Shop", "main", 3,
                 "([Ljava/lang/String;)V")
    sell = frame("demo/Shop$Till", "sell", 5, "(I[[JLjava/util/Map$Entry;)Z", "Inlined")
    hidden = frame("demo/Shop$$Lambda$1+0x01.23", "run", kind="JIT compiled", is_hidden=True)
    search = frame("java/util/ArrayList", "contains", 275, "(Ljava/lang/Object;)Z", "Inlined")
    helper = frame("demo/Helper", "<init>", 9, is_public=False)
    threads = [(1, ("größe", "latin-1")), (2, ("\U0001f525 16", "utf-16")),
               (3, ("pooled", "constant")), (4, "\ud83d\udd25 8")]
    stacks = [(False, [search, sell, hidden, main])] * 3 + [
        (False, [helper, main]), (True, [frame("org/other/Parser", "parse", 70)])]
    if "async" in OPTIONS:
        stacks = [(False, [frame("libjvm.so", "_ZN4Heap5sweepEv", 0, "()L;"), main])]
    whole = (False, [main])
    step = 1 if "crowded" in OPTIONS else 10000
    found = [
        event("jdk.GCPhasePause", 10, 999),
        event("jdk.ExecutionSample", 2000, threads[0],
              (False, [frame("jdk/jfr/internal/dcmd/DCmdStart", "execute")])),
        *(event("jdk.ExecutionSample", 20000 + step * i, threads[i % 4], stack)
          for i, stack in enumerate(stacks)),
        *(event("jdk.NativeMethodSample", 70000, threads[0],
                (False, [frame("java/util/Native", name), main]))
          for name in ["deflate", "epollWait"]),
        event("jdk.GCPhasePause", 80000, 7000),
        event("jdk.ThreadPark", 90000, threads[0], whole, 4000),
        event("jdk.ObjectAllocationSample", 90000, threads[0], whole, 4096),
        event("jdk.ObjectAllocationInNewTLAB", 90000, threads[0], whole, 8192),
    ]
    if "cpu" in OPTIONS:
        found += [event("jdk.CPUTimeSample", 90000, threads[0], whole, 3000),
                  event("jdk.CPUTimeSamplesLost", 90000, 2)]
    return found


def chunk() -> bytes:
    header_size = 68
    body = metadata() + b"".join(settings() + events())
    constants = checkpoint()
    return struct.pack(">4sHH7QBxxB", b"FLR", 2, 1, header_size + len(body) + len(constants),
                       header_size + len(body), header_size, 10**18, 10**8, 0, 10**6,
                       "unfinished" in OPTIONS, "plain" not in OPTIONS) + body + constants


sys.stdout.buffer.write(chunk())

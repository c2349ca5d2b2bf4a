"""Keeps Python busy by compiling and analysing its standard library. Argument: seconds."""
import ast
import collections
import difflib
import glob
import io
import json
import marshal
import os
import pickle
import re
import sys
import time
import tokenize
import zlib

end = time.time() + float(sys.argv[1])
while time.time() < end:
    for path in sorted(glob.glob(os.path.dirname(os.__file__) + "/*.py")):
        with open(path, encoding="utf-8") as file:
            text = file.read()
        tree = ast.parse(text)
        marshal.loads(marshal.dumps(compile(tree, path, "exec")))
        pickle.loads(pickle.dumps(tree))
        json.loads(json.dumps(collections.Counter(re.findall(r"\w+", text)), sort_keys=True))
        list(tokenize.generate_tokens(io.StringIO(text).readline))
        list(difflib.unified_diff(text.splitlines(), ast.unparse(tree).splitlines()))
        zlib.compress(text.encode(), 1)
        if time.time() > end:
            break

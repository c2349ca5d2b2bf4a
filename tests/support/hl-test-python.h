/* The memory of a made-up CPython, for the tests and the fuzzer of the sampler's reader. */

#pragma once

#include "sampler/python/hl-python-frames.h"

G_BEGIN_DECLS

/* Each object has a slot of its own, and the first slot's address is HL_TEST_PYTHON_BASE. */
#define HL_TEST_PYTHON_BASE 0x10000
#define HL_TEST_PYTHON_SLOT_BYTES 1024
#define HL_TEST_PYTHON_BYTES (24 * HL_TEST_PYTHON_SLOT_BYTES)

typedef struct
{
  HlPythonLayout layout;
  guint8 bytes[HL_TEST_PYTHON_BYTES];
} HlTestPython;

/* Makes version 3.`minor`. Of its two threads, the second is in inner() of a.py at line 12, which
 * the top level has called at line 3. */
void hl_test_python_init (HlTestPython *self, guint minor);
/* Reads the second thread twice, as the second time goes through the caches, and joins its frames
 * with some native ones. Returns the stack, as in "inner a.py:12;native;<module a> a.py:3". */
char *hl_test_python_read (const HlTestPython *self);

G_END_DECLS

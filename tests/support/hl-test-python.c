/* Lays the objects out by a version's real offsets or, where the runtime has a table of them, by
 * made-up ones. */

#include "support/hl-test-python.h"

#include <string.h>

#include "sampler/python/hl-python-weave.h"

#define PTHREAD 0x7000000
#define FIRST_LINE 10
/* Where a cframe lies in its slot. */
#define CFRAME 400

typedef enum
{
  RUNTIME,
  INTERPRETER,
  INTERPRETER_TAIL, /* the collector's state lies this far in */
  OTHER_THREAD,
  THREAD,
  CODE_TYPE,
  CODE_TYPE_NAME,
  FILE_NAME,
  COPIES,
  /* On the C stack, where the outer one has the higher address. */
  INNER_RECORD,
  OUTER_RECORD,
  /* Each is a frame, and then its code, name and table of lines. */
  INNER,
  OUTER = INNER + 4,
} Slot;

static guint64
locate (Slot slot)
{
  return HL_TEST_PYTHON_BASE + (guint64) slot * HL_TEST_PYTHON_SLOT_BYTES;
}

static guint8 *
find_field (HlTestPython *self, Slot slot, HlPythonField field)
{
  return self->bytes + (gsize) slot * HL_TEST_PYTHON_SLOT_BYTES + self->layout.at[field];
}

static void
put_sized (HlTestPython *self, Slot slot, HlPythonField field, guint64 value, gsize size)
{
  memcpy (find_field (self, slot, field), &value, size);
}

static void
put (HlTestPython *self, Slot slot, HlPythonField field, guint64 value)
{
  put_sized (self, slot, field, value, sizeof value);
}

static void
put_at (HlTestPython *self, guint64 address, guint64 value)
{
  memcpy (self->bytes + (address - HL_TEST_PYTHON_BASE), &value, sizeof value);
}

static void
put_string (HlTestPython *self, Slot slot, const char *text)
{
  const guint compact_ascii = 0x64;

  put_sized (self, slot, HL_PY_STRING_STATE, compact_ascii, 4);
  put (self, slot, HL_PY_STRING_LENGTH, strlen (text));
  memcpy (find_field (self, slot, HL_PY_STRING_HEADER), text, strlen (text) + 1);
}

/* The frame is at its second instruction, which lies two lines after the first. */
static void
put_frame (HlTestPython *self, Slot frame, const char *name, guint first_line)
{
  static const guint8 tables[][6] = { { 2, 2 }, { 2, 0, 2, 2 }, { 0xd0, 0, 0, 0xe0, 0, 0 } };
  guint minor = self->layout.minor;
  Slot code = frame + 1, string = frame + 2, lines = frame + 3;
  guint64 bytecode = locate (code) + self->layout.at[HL_PY_CODE_BYTECODE];

  put (self, frame, HL_PY_FRAME_CODE, locate (code));
  if (minor >= 11)
    put (self, frame, HL_PY_FRAME_INSTRUCTION, bytecode + 2);
  else
    put_sized (self, frame, HL_PY_FRAME_INSTRUCTION, minor == 9 ? 2 : 1, 4);
  if (minor >= 14)
    {
      guint copy = frame == INNER;

      put_sized (self, frame, HL_PY_FRAME_COPY, copy, 4);
      put (self, code, HL_PY_CODE_COPIES, locate (COPIES));
      put_at (self, locate (COPIES) + (1 + copy) * sizeof bytecode, bytecode);
    }

  put (self, code, HL_PY_OBJECT_TYPE, locate (CODE_TYPE));
  put (self, code, HL_PY_CODE_FILE, locate (FILE_NAME));
  put (self, code, HL_PY_CODE_NAME, locate (string));
  put (self, code, HL_PY_CODE_LINES, locate (lines));
  put_sized (self, code, HL_PY_CODE_FIRST_LINE, first_line, 4);
  put_string (self, string, name);
  put (self, lines, HL_PY_BYTES_SIZE, sizeof tables[0]);
  memcpy (find_field (self, lines, HL_PY_BYTES_DATA), tables[MIN (minor, 11) - 9],
          sizeof tables[0]);
}

static void
link_frames (HlTestPython *self)
{
  const guint32 *at = self->layout.at;
  guint minor = self->layout.minor;

  if (at[HL_PY_THREAD_FRAME])
    put (self, THREAD, HL_PY_THREAD_FRAME, locate (INNER));
  if (at[HL_PY_THREAD_CFRAME])
    {
      put (self, THREAD, HL_PY_THREAD_CFRAME, locate (INNER_RECORD) + CFRAME);
      put_at (self, locate (INNER_RECORD) + CFRAME + at[HL_PY_CFRAME_PREVIOUS],
              locate (OUTER_RECORD) + CFRAME);
      put_at (self, locate (OUTER_RECORD) + CFRAME + at[HL_PY_CFRAME_PREVIOUS],
              locate (THREAD) + CFRAME);
    }
  if (minor == 11 || minor == 12)
    {
      put_at (self, locate (INNER_RECORD) + CFRAME + at[HL_PY_CFRAME_FRAME], locate (INNER));
      put_at (self, locate (OUTER_RECORD) + CFRAME + at[HL_PY_CFRAME_FRAME], locate (OUTER));
    }
  put (self, INNER, HL_PY_FRAME_PREVIOUS, locate (minor >= 12 ? INNER_RECORD : OUTER));
  if (minor < 12)
    return;
  put_sized (self, INNER_RECORD, HL_PY_FRAME_ENTRY_MARK, 3, 1);
  put (self, INNER_RECORD, HL_PY_FRAME_PREVIOUS, locate (OUTER));
  put (self, OUTER, HL_PY_FRAME_PREVIOUS, locate (OUTER_RECORD));
  put_sized (self, OUTER_RECORD, HL_PY_FRAME_ENTRY_MARK, 3, 1);
}

void
hl_test_python_init (HlTestPython *self, guint minor)
{
  guint64 table[HL_PYTHON_TABLE_BYTES / sizeof (guint64)] = { 0, 0x030000f0 | minor << 16 };

  memset (self, 0, sizeof *self);
  memcpy (table, "xdebugpy", sizeof table[0]);
  for (guint i = 3; i < G_N_ELEMENTS (table); i++)
    table[i] = i * sizeof table[0];
  g_assert_true (hl_python_layout_init (&self->layout, table[1], (const guint8 *) table));

  put (self, RUNTIME, HL_PY_RUNTIME_INTERPRETERS, locate (INTERPRETER));
  put (self, INTERPRETER, HL_PY_INTERPRETER_THREADS, locate (OTHER_THREAD));
  put (self, OTHER_THREAD, HL_PY_THREAD_INTERPRETER, locate (INTERPRETER));
  put (self, OTHER_THREAD, HL_PY_THREAD_NEXT, locate (THREAD));
  put (self, THREAD, HL_PY_THREAD_INTERPRETER, locate (INTERPRETER));
  put (self, THREAD, HL_PY_THREAD_ID, PTHREAD);
  put (self, CODE_TYPE, HL_PY_TYPE_NAME, locate (CODE_TYPE_NAME));
  memcpy (self->bytes + (gsize) CODE_TYPE_NAME * HL_TEST_PYTHON_SLOT_BYTES, "code", sizeof "code");
  put_string (self, FILE_NAME, "a.py");
  put_frame (self, INNER, "inner", FIRST_LINE);
  put_frame (self, OUTER, "<module>", 1);
  link_frames (self);
}

static guint
fetch_blocks (gpointer data, const guint64 *addresses, guint n_addresses, guint8 *buffer)
{
  const HlTestPython *self = data;
  guint n = 0;

  for (; n < n_addresses && addresses[n] - HL_TEST_PYTHON_BASE < sizeof self->bytes; n++)
    memcpy (buffer + (gsize) n * HL_REMOTE_BLOCK_BYTES,
            self->bytes + (addresses[n] - HL_TEST_PYTHON_BASE), HL_REMOTE_BLOCK_BYTES);
  return n;
}

static char *
describe (HlNamedFrames *frames, const HlRawStack *stack)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < stack->depth; i++)
    {
      guint64 address = stack->addresses[i];
      HlNamedFunction function = { .name = "native" };

      if (hl_is_named_frame (address))
        function = hl_named_frames_get (frames, address);
      g_string_append_printf (text, "%s%s", i > 0 ? ";" : "", function.name);
      if (function.file)
        g_string_append_printf (text, " %s:%u", function.file, (guint32) address);
    }
  return g_string_free (text, FALSE);
}

/* The top level has called a foreign function, and that has called back. */
static void
join (const HlTestPython *self, HlNamedFrames *frames, HlPythonStack *python, HlRawStack *stack)
{
  const HlNativeFrame native[] = {
    { .stack_pointer = locate (INNER_RECORD) - 8,
      .part = HL_PYTHON_PART_CORE,
      .is_evaluating = TRUE },
    { .stack_pointer = locate (INNER_RECORD) + 2 * CFRAME, .address = 1 },
    { .stack_pointer = locate (OUTER_RECORD) - 8,
      .part = HL_PYTHON_PART_CORE,
      .is_evaluating = TRUE },
    { .stack_pointer = locate (OUTER_RECORD) + 2 * CFRAME, .part = HL_PYTHON_PART_C_LIBRARY },
  };
  guint64 chore = hl_named_frames_intern (frames, &(HlNamedFunction){ .name = "chore" });
  HlWeave weave = { .native = native,
                    .n_native = G_N_ELEMENTS (native),
                    .is_native_whole = TRUE,
                    .python = python,
                    .chores = &(HlPythonChores){ chore, chore, chore, chore } };

  if (self->layout.minor == 9)
    hl_python_match_evaluators (&weave);
  hl_python_weave (&weave, stack);
}

char *
hl_test_python_read (const HlTestPython *self)
{
  g_autoptr (HlNamedFrames) frames = hl_named_frames_new ();
  g_autoptr (HlPythonCodes) codes = hl_python_codes_new (&self->layout, frames, 0);
  g_autoptr (GArray) blocks = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (HlPythonFrame));
  /* These two are large, and allocating them would be most of a fuzzer's time. */
  static HlRemoteMemory *memory;
  static HlRawStack stack;
  HlPythonSource source = { .layout = &self->layout,
                            .runtime = locate (RUNTIME),
                            .codes = codes,
                            .memory = memory ?: (memory = hl_remote_memory_new ()) };
  HlPythonIdentity thread = { .inside_pthread = PTHREAD + 0x2e0 };
  HlPythonStack python = { .frames = found };

  for (guint i = 0; i < 2; i++)
    {
      hl_remote_memory_begin (memory, fetch_blocks, (gpointer) self, blocks);
      hl_python_read_stack (&source, &thread, &python);
    }
  join (self, frames, &python, &stack);
  return describe (frames, &stack);
}

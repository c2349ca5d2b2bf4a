/* Each call of the evaluator keeps a record on the C stack, so its Python frames go inside the
 * native frame that holds the record's address. That needs no names of functions.
 *
 * The stack is made from the outermost frame inwards, since what is folded depends on the caller.
 */

#include "sampler/python/hl-python-weave.h"

#include <string.h>

typedef struct
{
  const HlWeave *weave;
  HlRawStack *stack; /* outermost first, until the end */
  gboolean has_overflowed;
  guint n_python_left;
  gboolean is_in_interpreter; /* no foreign code has been called since the last Python frame */
} Loom;

static const HlPythonFrame *
get_python_frame (const HlWeave *weave, guint index)
{
  return &g_array_index (weave->python->frames, HlPythonFrame, index);
}

/* 3.9 */

static guint64
get_frame_size (const HlWeave *weave, guint index)
{
  return index + 1 < weave->n_native
             ? weave->native[index + 1].stack_pointer - weave->native[index].stack_pointer
             : 0;
}

/* Returns the stack pointers of the frames in the evaluator, and of the core's that have `size`. */
static GArray *
list_evaluators (const HlWeave *weave, guint64 size)
{
  GArray *found = g_array_new (FALSE, FALSE, sizeof (guint64));

  for (guint i = 0; i < weave->n_native; i++)
    if (weave->native[i].is_evaluating
        || (size != 0 && weave->native[i].part == HL_PYTHON_PART_CORE
            && get_frame_size (weave, i) == size))
      g_array_append_val (found, weave->native[i].stack_pointer);
  return found;
}

void
hl_python_match_evaluators (const HlWeave *weave)
{
  GArray *frames = weave->python->frames;
  g_autoptr (GArray) evaluators = list_evaluators (weave, 0);
  guint64 size = 0;
  guint n_early = 0;

  /* The compiler moves the evaluator's rare paths out of its symbol, but they keep its frame. */
  if (weave->is_native_whole && evaluators->len < frames->len)
    {
      for (guint i = 0; i < weave->n_native; i++)
        if (weave->native[i].is_evaluating)
          size = get_frame_size (weave, i);
      g_array_unref (evaluators);
      evaluators = list_evaluators (weave, size);
    }
  /* The innermost may not have made its Python frame the current one yet. */
  if (weave->is_native_whole && evaluators->len == frames->len + 1
      && weave->native[0].is_evaluating)
    n_early = 1;
  for (guint i = 0; i < frames->len && n_early + i < evaluators->len; i++)
    g_array_index (frames, HlPythonFrame, i).record =
        g_array_index (evaluators, guint64, n_early + i);
}

/* Weaving */

static guint64
get_last (const Loom *loom)
{
  return loom->stack->depth > 0 ? loom->stack->addresses[loom->stack->depth - 1] : 0;
}

/* The inner frames matter most, so a full stack loses its outer half. */
static void
push (Loom *loom, guint64 address)
{
  HlRawStack *stack = loom->stack;

  if (stack->depth == HL_MAX_STACK_DEPTH)
    {
      stack->depth /= 2;
      memcpy (stack->addresses, stack->addresses + stack->depth, stack->depth * sizeof address);
      loom->has_overflowed = TRUE;
    }
  hl_raw_stack_push (stack, address);
}

static void
push_once (Loom *loom, guint64 address)
{
  if (get_last (loom) != address)
    push (loom, address);
}

static void
add_python_frame (Loom *loom)
{
  const HlPythonFrame *frame = get_python_frame (loom->weave, --loom->n_python_left);

  if (frame->is_importing && !loom->weave->keeps_interpreter)
    push_once (loom, loom->weave->chores->importing);
  else
    push (loom, frame->address);
  loom->is_in_interpreter = TRUE;
}

/* Adds the Python frames whose records lie at an address or further out, or nowhere. */
static void
add_python_frames (Loom *loom, guint64 address)
{
  while (loom->n_python_left > 0)
    {
      guint64 record = get_python_frame (loom->weave, loom->n_python_left - 1)->record;

      if (record != 0 && record < address)
        return;
      add_python_frame (loom);
    }
}

/* The C library is part of the interpreter's work, but it names what a thread waits for. */
static gboolean
is_folded (const Loom *loom, const HlNativeFrame *frame)
{
  const HlWeave *weave = loom->weave;

  if (weave->keeps_interpreter)
    return FALSE;
  return frame->part == HL_PYTHON_PART_CORE
         || (frame->part == HL_PYTHON_PART_C_LIBRARY && loom->is_in_interpreter
             && (!weave->is_blocked || weave->waits_for_gil));
}

static void
add_native_frame (Loom *loom, const HlNativeFrame *frame)
{
  const HlPythonChores *chores = loom->weave->chores;
  gboolean has_python = loom->weave->python->frames->len > 0;

  if (!is_folded (loom, frame))
    {
      push (loom, frame->method ? frame->method : frame->address);
      loom->is_in_interpreter = frame->part == HL_PYTHON_PART_CORE;
      return;
    }
  if (!has_python && !loom->is_in_interpreter)
    push_once (loom, chores->interpreter);
  if (frame->method && get_last (loom) != chores->importing)
    push_once (loom, frame->method);
  /* Foreign code that calls the interpreter is charged for all that this does. */
  loom->is_in_interpreter = TRUE;
}

/* Returns how many frames are left without those of the C library that only lead to Python. */
static guint
count_without_start (const HlWeave *weave)
{
  guint n = weave->n_native;

  while (n > 0 && weave->native[n - 1].part != HL_PYTHON_PART_NONE
         && weave->native[n - 1].part != HL_PYTHON_PART_EXTENSION)
    n--;
  /* From there, go back out to the outermost frame that the C library has called. */
  for (guint i = weave->n_native; i > n + 1 && !weave->keeps_interpreter; i--)
    if (weave->native[i - 1].part == HL_PYTHON_PART_C_LIBRARY
        && weave->native[i - 2].part == HL_PYTHON_PART_CORE)
      return i - 1;
  return weave->n_native;
}

static void
reverse (HlRawStack *stack)
{
  for (guint i = 0; i < stack->depth / 2; i++)
    {
      guint64 outer = stack->addresses[i];

      stack->addresses[i] = stack->addresses[stack->depth - 1 - i];
      stack->addresses[stack->depth - 1 - i] = outer;
    }
}

gboolean
hl_python_weave (const HlWeave *weave, HlRawStack *stack)
{
  Loom loom = { .weave = weave, .stack = stack, .n_python_left = weave->python->frames->len };
  guint n_native = count_without_start (weave);

  stack->depth = 0;
  for (guint i = n_native; i > 0; i--)
    {
      const HlNativeFrame *frame = &weave->native[i - 1];

      /* Where unwinding has ended early, Python's frames go on beyond it. */
      if (i == n_native && !weave->is_native_whole)
        add_python_frames (&loom, frame->stack_pointer);
      add_native_frame (&loom, frame);
      if (frame->part == HL_PYTHON_PART_CORE)
        add_python_frames (&loom, frame->stack_pointer);
    }
  add_python_frames (&loom, 0);

  if (weave->waits_for_gil)
    push (&loom, weave->chores->waiting_for_gil);
  else if (weave->python->is_collecting && loom.is_in_interpreter && !weave->is_blocked)
    push (&loom, weave->chores->collecting);
  reverse (stack);
  return !loom.has_overflowed;
}

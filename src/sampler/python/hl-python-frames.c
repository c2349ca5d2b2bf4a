/* Goes from the runtime through its interpreters and their thread states to the chain of frames.
 * Other threads run on meanwhile, so each list may end anywhere, or never. And the thread itself
 * may stand in the few instructions in which the evaluator links a new call into the chain. */

#include "sampler/python/hl-python-frames.h"

#include "sampler/python/hl-python-lines.h"
#include "symbols/unwind/hl-raw-stack.h"

#define MAX_INTERPRETERS 256
#define MAX_THREAD_STATES 16384 /* of all interpreters */
/* The C library's record of a thread is smaller than this. */
#define PTHREAD_BYTES 2048
/* So is a thread state of 3.10, which holds the last of its cframes. */
#define STATE_BYTES 512
/* A frame with this owner, or a higher one, marks a call of the evaluator, and has no code. */
#define FIRST_ENTRY_OWNER 3
/* From 3.14, the low bits of a frame's pointer to its code say how it is counted. */
#define TAG_BITS G_GUINT64_CONSTANT (3)
#define UNIT_BYTES 2

typedef struct
{
  const HlPythonSource *source;
  HlPythonIdentity *thread;
  HlPythonStack *stack;
  guint n_states, n_steps; /* that have been passed */
  guint64 milestone;       /* a frame that has been passed, to which a loop would lead back */
} Walk;

static guint64
get_sized (const Walk *walk, guint64 address, HlPythonField field, gsize size)
{
  return hl_remote_memory_get (walk->source->memory, address + walk->source->layout->at[field],
                               size);
}

static guint64
get (const Walk *walk, guint64 address, HlPythonField field)
{
  return get_sized (walk, address, field, sizeof (guint64));
}

/* Frames */

static guint64
find_bytecode (const Walk *walk, guint64 frame, guint64 code)
{
  const HlPythonLayout *layout = walk->source->layout;
  guint64 copy;

  if (layout->at[HL_PY_CODE_COPIES] == 0)
    return code + layout->at[HL_PY_CODE_BYTECODE];
  /* The pointers to the copies follow their count. */
  copy = get_sized (walk, frame, HL_PY_FRAME_COPY, 4);
  return hl_remote_memory_get_word (walk->source->memory, get (walk, code, HL_PY_CODE_COPIES)
                                                              + (1 + copy) * sizeof (guint64));
}

/* Returns how many bytes into its bytecode a frame is; below 0 if it has not started. */
static gint64
find_offset (const Walk *walk, guint64 frame, guint64 code)
{
  guint minor = walk->source->layout->minor;
  gint64 index;

  if (minor >= 11)
    return (gint64) (get (walk, frame, HL_PY_FRAME_INSTRUCTION)
                     - find_bytecode (walk, frame, code));
  index = (gint32) get_sized (walk, frame, HL_PY_FRAME_INSTRUCTION, 4);
  return minor == 10 ? index * UNIT_BYTES : index;
}

/* A frame that is being cleared has no code, and so is left out. */
static void
add_frame (Walk *walk, guint64 frame, guint64 record)
{
  guint64 address = get (walk, frame, HL_PY_FRAME_CODE) & ~TAG_BITS;
  const HlPythonCode *code =
      hl_python_codes_find (walk->source->codes, walk->source->memory, address);
  HlPythonFrame found;
  gint64 offset;

  if (!code)
    return;
  offset = find_offset (walk, frame, address);
  found = (HlPythonFrame){
    .address =
        code->frame + (offset < 0 ? code->first_line : hl_python_lines_find (code->lines, offset)),
    .record = record,
    .is_importing = code->is_importing,
  };
  g_array_append_val (walk->stack->frames, found);
}

static guint64
find_innermost_frame (const Walk *walk, guint64 state)
{
  if (walk->source->layout->at[HL_PY_THREAD_FRAME] != 0)
    return get (walk, state, HL_PY_THREAD_FRAME);
  return get (walk, get (walk, state, HL_PY_THREAD_CFRAME), HL_PY_CFRAME_FRAME);
}

static gboolean
is_entry_frame (const Walk *walk, guint64 frame)
{
  return walk->source->layout->minor >= 12
         && get_sized (walk, frame, HL_PY_FRAME_ENTRY_MARK, 1) >= FIRST_ENTRY_OWNER;
}

/* Counts a step to a frame or a cframe. Returns FALSE if the walk must end there. */
static gboolean
step_to (Walk *walk, guint64 address)
{
  if (address == 0 || address == walk->milestone)
    return FALSE;
  walk->n_steps++;
  if ((walk->n_steps & (walk->n_steps - 1)) == 0)
    walk->milestone = address;
  walk->stack->is_cut = walk->n_steps > HL_MAX_STACK_DEPTH;
  return !walk->stack->is_cut;
}

/* Each of the next three returns whether the chain has ended as it should. */

/* Up to 3.10, a call of the evaluator runs one frame. In 3.10 it also has a cframe. */
static gboolean
read_single_frames (Walk *walk, guint64 state)
{
  gboolean has_cframes = walk->source->layout->at[HL_PY_THREAD_CFRAME] != 0;
  guint64 cframe = has_cframes ? get (walk, state, HL_PY_THREAD_CFRAME) : 0;
  guint64 frame = get (walk, state, HL_PY_THREAD_FRAME);

  for (; step_to (walk, frame); frame = get (walk, frame, HL_PY_FRAME_PREVIOUS))
    {
      add_frame (walk, frame, cframe);
      if (has_cframes)
        cframe = get (walk, cframe, HL_PY_CFRAME_PREVIOUS);
    }
  /* A greenlet starts with a cframe that has no frame. */
  return frame == 0
         && (!has_cframes || cframe - state < STATE_BYTES
             || get (walk, cframe, HL_PY_CFRAME_PREVIOUS) - state < STATE_BYTES);
}

/* In 3.11 and 3.12, a call has a cframe, and runs the frames up to that of the cframe before. */
static gboolean
read_cframes (Walk *walk, guint64 cframe)
{
  while (step_to (walk, cframe))
    {
      guint64 previous = get (walk, cframe, HL_PY_CFRAME_PREVIOUS);
      guint64 end = previous != 0 ? get (walk, previous, HL_PY_CFRAME_FRAME) : 0;
      guint64 frame = get (walk, cframe, HL_PY_CFRAME_FRAME);

      for (; frame != end; frame = get (walk, frame, HL_PY_FRAME_PREVIOUS))
        {
          if (!step_to (walk, frame))
            return FALSE;
          if (!is_entry_frame (walk, frame))
            add_frame (walk, frame, cframe);
        }
      cframe = previous;
    }
  return cframe == 0;
}

/* From 3.13, a call runs the frames up to an entry frame, which is its record. */
static gboolean
read_marked_frames (Walk *walk, guint64 frame)
{
  GArray *frames = walk->stack->frames;
  guint first = frames->len;

  for (; step_to (walk, frame); frame = get (walk, frame, HL_PY_FRAME_PREVIOUS))
    if (is_entry_frame (walk, frame))
      while (first < frames->len)
        g_array_index (frames, HlPythonFrame, first++).record = frame;
    else
      add_frame (walk, frame, 0);
  return frame == 0 && first == frames->len;
}

/* Adds nothing unless the chain is sound. `skips_call` leaves out the innermost cframe. */
static gboolean
try_chain (Walk *walk, guint64 state, gboolean skips_call)
{
  const HlPythonLayout *layout = walk->source->layout;
  guint n_failures = hl_remote_memory_count_failures (walk->source->memory);
  guint n_frames = walk->stack->frames->len;
  gboolean has_ended;

  walk->milestone = 0;
  if (layout->minor <= 10)
    has_ended = read_single_frames (walk, state);
  else if (layout->minor <= 12)
    {
      guint64 cframe = get (walk, state, HL_PY_THREAD_CFRAME);

      has_ended =
          read_cframes (walk, skips_call ? get (walk, cframe, HL_PY_CFRAME_PREVIOUS) : cframe);
    }
  else
    has_ended = read_marked_frames (walk, get (walk, state, HL_PY_THREAD_FRAME));

  if ((has_ended || walk->stack->is_cut)
      && hl_remote_memory_count_failures (walk->source->memory) == n_failures)
    return TRUE;
  g_array_set_size (walk->stack->frames, n_frames);
  return FALSE;
}

/* A call that is only half linked in is still the work of its caller. */
static void
read_frames (Walk *walk, guint64 state)
{
  guint minor = walk->source->layout->minor;
  guint n_frames = walk->stack->frames->len;

  if (!try_chain (walk, state, FALSE)
      && !((minor == 11 || minor == 12) && try_chain (walk, state, TRUE)
           && walk->stack->frames->len > n_frames))
    walk->stack->is_torn = TRUE;
}

/* Thread states */

gboolean
hl_python_identity_suffices (const HlPythonIdentity *self, const HlPythonLayout *layout)
{
  return self->inside_pthread != 0 || layout->at[HL_PY_THREAD_NATIVE_ID] != 0;
}

/* The native id is missing before 3.11, and early releases of that keep the parent's after fork().
 */
static gboolean
is_own_state (const Walk *walk, guint64 interpreter, guint64 state)
{
  const HlPythonIdentity *thread = walk->thread;

  if (get (walk, state, HL_PY_THREAD_INTERPRETER) != interpreter)
    return FALSE;
  if (thread->inside_pthread != 0)
    return thread->inside_pthread - get (walk, state, HL_PY_THREAD_ID) < PTHREAD_BYTES;
  return get (walk, state, HL_PY_THREAD_NATIVE_ID) == thread->native_id;
}

/* Returns 0 if the thread has none in this interpreter. One that has been freed, or that a thread
 * has made for another, seems its own too, but has no frames. */
static guint64
find_state (Walk *walk, guint64 interpreter)
{
  guint64 state = walk->thread->last_state, idle = 0;

  if (state != 0 && is_own_state (walk, interpreter, state)
      && find_innermost_frame (walk, state) != 0)
    return state;
  for (state = get (walk, interpreter, HL_PY_INTERPRETER_THREADS);
       state != 0 && walk->n_states++ < MAX_THREAD_STATES;
       state = get (walk, state, HL_PY_THREAD_NEXT))
    if (is_own_state (walk, interpreter, state))
      {
        if (find_innermost_frame (walk, state) != 0)
          return state;
        idle = state;
      }
  return idle;
}

static void
read_gil_and_collector (Walk *walk, guint64 interpreter, guint64 state)
{
  const HlPythonLayout *layout = walk->source->layout;
  HlPythonStack *stack = walk->stack;
  guint64 base;

  stack->gil = layout->at[HL_PY_RUNTIME_GIL] != 0
                   ? walk->source->runtime + layout->at[HL_PY_RUNTIME_GIL]
                   : get (walk, interpreter, HL_PY_INTERPRETER_GIL);
  base = stack->gil - layout->at[HL_PY_GIL_START];
  /* The holder stays on record after it has let go. */
  stack->holds_gil = (gint32) get_sized (walk, base, HL_PY_GIL_LOCKED, 4) > 0
                     && get (walk, base, HL_PY_GIL_HOLDER) == state;
  stack->is_collecting =
      (stack->holds_gil || layout->is_free_threaded)
      && get_sized (walk, interpreter + layout->at[HL_PY_INTERPRETER_GC], HL_PY_GC_COLLECTING, 4)
             != 0;
}

void
hl_python_read_stack (const HlPythonSource *source, HlPythonIdentity *thread, HlPythonStack *stack)
{
  Walk walk = { .source = source, .thread = thread, .stack = stack };
  guint64 interpreter = get (&walk, source->runtime, HL_PY_RUNTIME_INTERPRETERS);

  *stack = (HlPythonStack){ .frames = g_array_set_size (stack->frames, 0) };
  /* The newest interpreter comes first, and is the one that older ones have called into. */
  for (guint i = 0; interpreter != 0 && i < MAX_INTERPRETERS; i++)
    {
      guint64 state = find_state (&walk, interpreter);

      if (state != 0 && stack->frames->len == 0)
        {
          thread->last_state = state;
          read_gil_and_collector (&walk, interpreter, state);
        }
      if (state != 0)
        read_frames (&walk, state);
      interpreter = get (&walk, interpreter, HL_PY_INTERPRETER_NEXT);
    }
}

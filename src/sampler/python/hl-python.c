/* An interpreter is discovered when its binary first shows in a native stack, so other programs
 * have no file opened for it. From then on it is sought in the mappings of every process. */

#include "sampler/python/hl-python.h"

#include <pthread.h>
#include <sys/uio.h>
#include <unistd.h>

#include "sampler/python/hl-python-methods.h"
#include "sampler/python/hl-python-weave.h"

/* Four words, and then two conditions with their mutexes. A free-threaded build has one more word.
 */
#define GIL_BYTES (4 * sizeof (guint64) + 2 * (sizeof (pthread_cond_t) + sizeof (pthread_mutex_t)))
#define BLOCKS_PER_CALL 1024

struct _HlPython
{
  HlJournal *journal;
  HlNamedFrames *frames;
  gboolean keeps_interpreter;
  HlPythonChores chores;
  GPtrArray *binaries;     /* HlPythonBinary or NULL, by the index of the image */
  GPtrArray *interpreters; /* those of them whose frames can be read */
  HlRemoteMemory *memory;

  /* Of the last thread. */
  gboolean has_copy;
  HlPythonStack stack;
  const HlBlockage *wait;
  GArray *native; /* of HlNativeFrame */
};

struct _HlPythonProcess
{
  HlMappings *mappings; /* in which it was last sought, among this many interpreters */
  guint n_interpreters;

  const HlPythonBinary *interpreter; /* nullable */
  guint64 bias;
  HlPythonCodes *codes;
  gboolean is_embedded;
};

struct _HlPythonThread
{
  HlPythonIdentity identity;
  GArray *blocks; /* that its last stack was read from */
};

static guint64
name_chore (HlPython *self, const char *name)
{
  return hl_named_frames_intern (self->frames, &(HlNamedFunction){ .name = name });
}

static void
free_binary (gpointer binary)
{
  if (binary)
    hl_python_binary_free (binary);
}

HlPython *
hl_python_new (HlJournal *journal, gboolean keeps_interpreter)
{
  HlPython *self = g_new0 (HlPython, 1);

  self->journal = journal;
  self->frames = hl_journal_get_named_frames (journal);
  self->keeps_interpreter = keeps_interpreter;
  self->chores = (HlPythonChores){
    .interpreter = name_chore (self, HL_PYTHON_INTERPRETER),
    .importing = name_chore (self, HL_IMPORT),
    .collecting = name_chore (self, HL_GARBAGE_COLLECTOR),
    .waiting_for_gil = name_chore (self, HL_GIL_WAIT),
  };
  self->binaries = g_ptr_array_new_with_free_func (free_binary);
  self->interpreters = g_ptr_array_new ();
  self->memory = hl_remote_memory_new ();
  self->stack.frames = g_array_new (FALSE, FALSE, sizeof (HlPythonFrame));
  self->native = g_array_new (FALSE, FALSE, sizeof (HlNativeFrame));
  return self;
}

void
hl_python_free (HlPython *self)
{
  g_ptr_array_unref (self->binaries);
  g_ptr_array_unref (self->interpreters);
  hl_remote_memory_free (self->memory);
  g_array_unref (self->stack.frames);
  g_array_unref (self->native);
  g_free (self);
}

void
hl_python_process_free (HlPythonProcess *self)
{
  g_clear_pointer (&self->mappings, hl_mappings_unref);
  g_clear_pointer (&self->codes, hl_python_codes_free);
  g_free (self);
}

void
hl_python_thread_free (HlPythonThread *self)
{
  g_array_unref (self->blocks);
  g_free (self);
}

/* Copying */

/* Returns NULL if the process has no interpreter that is known. */
static HlPythonProcess *
find_interpreter (HlPython *self, HlProcess *owner, HlMappings *mappings)
{
  HlPythonProcess *process = owner->python ?: (owner->python = g_new0 (HlPythonProcess, 1));
  const HlPythonBinary *found = NULL;
  guint64 bias = 0;

  if (process->mappings == mappings && process->n_interpreters == self->interpreters->len)
    return process->interpreter ? process : NULL;
  g_clear_pointer (&process->mappings, hl_mappings_unref);
  process->mappings = hl_mappings_ref (mappings);
  process->n_interpreters = self->interpreters->len;

  for (guint i = 0; i < self->interpreters->len && !found; i++)
    {
      const HlPythonBinary *binary = self->interpreters->pdata[i];

      if (hl_mappings_find_bias (mappings, binary->file, &bias))
        found = binary;
    }
  if (found && (found != process->interpreter || bias != process->bias))
    {
      g_clear_pointer (&process->codes, hl_python_codes_free);
      process->codes = hl_python_codes_new (&found->layout, self->frames, owner->pid);
      process->bias = bias;
      process->is_embedded = !owner->program || !hl_python_is_own_file (owner->program);
    }
  process->interpreter = found;
  return found ? process : NULL;
}

/* glibc has the kernel watch a list in its record of each thread. That tells the thread's
 * pthread_t without a stop, on any processor. */
static HlPythonThread *
identify (HlTracee *thread)
{
  HlPythonThread *self = thread->python;
  gsize size;

  if (!self)
    {
      self = thread->python = g_new0 (HlPythonThread, 1);
      self->blocks = g_array_new (FALSE, FALSE, sizeof (guint64));
      self->identity.native_id = thread->first_status.inner_tid;
    }
  if (self->identity.inside_pthread == 0)
    syscall (SYS_get_robust_list, thread->tid, &self->identity.inside_pthread, &size);
  return self;
}

static guint
fetch_blocks (gpointer tid, const guint64 *addresses, guint n_addresses, guint8 *buffer)
{
  guint n_fetched = 0;

  while (n_fetched < n_addresses)
    {
      guint n = MIN (n_addresses - n_fetched, BLOCKS_PER_CALL);
      struct iovec local = { .iov_base = buffer + (gsize) n_fetched * HL_REMOTE_BLOCK_BYTES,
                             .iov_len = (gsize) n * HL_REMOTE_BLOCK_BYTES };
      struct iovec remote[BLOCKS_PER_CALL];
      gssize n_bytes;

      for (guint i = 0; i < n; i++)
        remote[i] = (struct iovec){ .iov_base = GSIZE_TO_POINTER (addresses[n_fetched + i]),
                                    .iov_len = HL_REMOTE_BLOCK_BYTES };
      n_bytes = process_vm_readv (GPOINTER_TO_INT (tid), &local, 1, remote, n, 0);
      n_fetched += MAX (n_bytes, 0) / HL_REMOTE_BLOCK_BYTES;
      if (n_bytes != (gssize) local.iov_len)
        break;
    }
  return n_fetched;
}

void
hl_python_copy (HlPython *self, HlTracee *thread, HlMappings *mappings, const HlBlockage *wait)
{
  HlPythonProcess *process = mappings && self->interpreters->len > 0
                                 ? find_interpreter (self, thread->process, mappings)
                                 : NULL;
  HlPythonThread *known;

  self->wait = wait;
  known = process ? identify (thread) : NULL;
  self->has_copy =
      known && hl_python_identity_suffices (&known->identity, &process->interpreter->layout);
  if (!self->has_copy)
    return;
  hl_remote_memory_begin (self->memory, fetch_blocks, GINT_TO_POINTER (thread->tid), known->blocks);
  hl_python_read_stack (&(HlPythonSource){ .layout = &process->interpreter->layout,
                                           .runtime = process->interpreter->runtime + process->bias,
                                           .codes = process->codes,
                                           .memory = self->memory },
                        &known->identity, &self->stack);
}

HlGilState
hl_python_get_gil_state (const HlPython *self)
{
  if (!self->has_copy || self->stack.gil == 0)
    return HL_GIL_UNINVOLVED;
  if (self->wait && self->wait->number == SYS_futex
      && self->wait->arguments[0] - self->stack.gil < GIL_BYTES)
    return HL_GIL_AWAITED;
  return self->stack.holds_gil ? HL_GIL_HELD : HL_GIL_UNINVOLVED;
}

/* Joining */

static HlPythonBinary *
get_binary (HlPython *self, HlImage *image)
{
  HlPythonBinary *binary;

  if (image->index >= self->binaries->len)
    g_ptr_array_set_size (self->binaries, (int) image->index + 1);
  if (self->binaries->pdata[image->index])
    return self->binaries->pdata[image->index];

  binary = self->binaries->pdata[image->index] = hl_python_binary_new (image);
  if (binary->runtime != 0)
    g_ptr_array_add (self->interpreters, binary);
  else if (binary->version != 0)
    {
      g_autofree char *note = hl_python_binary_explain (binary);

      hl_journal_add_note (self->journal, HL_NOTE_INFO, "%s", note);
    }
  return binary;
}

static gsize
copy_memory (gpointer tid, guint64 address, gpointer buffer, gsize size)
{
  return hl_read_memory (GPOINTER_TO_INT (tid), address, buffer, size);
}

/* `address` is the binary's own. Returns 0 if it is in no method. */
static guint64
find_method (HlPython *self, HlPythonBinary *binary, int tid, guint64 bias, guint64 address)
{
  HlPythonMethod *method;

  if (!binary->methods)
    binary->methods =
        hl_python_methods_find (binary->file->code, bias, copy_memory, GINT_TO_POINTER (tid));
  method = binary->methods ? hl_python_methods_look_up (binary->methods, address) : NULL;
  if (method && method->frame == 0)
    method->frame = hl_named_frames_intern (
        self->frames, &(HlNamedFunction){ .name = method->name, .module = binary->file });
  return method ? method->frame : 0;
}

static gboolean
has_python_name (HlBinary *binary, guint64 address)
{
  const HlSymbol *symbol = hl_binary_find_symbol (binary, address);

  return symbol && g_str_has_prefix (symbol->name + (symbol->name[0] == '_'), "Py");
}

static void
describe_frame (HlPython *self, int tid, HlImage *image, guint64 place, HlNativeFrame *frame)
{
  HlPythonBinary *binary = get_binary (self, image);
  guint64 address;
  gboolean wants_method;

  frame->part = binary->part == HL_PYTHON_PART_HOST ? HL_PYTHON_PART_NONE : binary->part;
  if (!binary->file || !hl_image_find_address (image, place, &address))
    return;
  if (binary->part == HL_PYTHON_PART_HOST && has_python_name (image->code, address))
    frame->part = HL_PYTHON_PART_CORE;
  frame->is_evaluating = address - binary->evaluator_start < binary->evaluator_size;

  wants_method = binary->part == HL_PYTHON_PART_EXTENSION
                     ? !hl_binary_get_facts (image->code)->has_symbols
                     : binary->part == HL_PYTHON_PART_CORE && !self->keeps_interpreter;
  if (wants_method)
    frame->method = find_method (self, binary, tid, frame->address - address, address);
}

static void
describe_frames (HlPython *self,
                 int tid,
                 HlAddressSpace *space,
                 const guint64 *stack_pointers,
                 const HlRawStack *stack)
{
  g_array_set_size (self->native, stack->depth);
  for (guint i = 0; i < stack->depth; i++)
    {
      HlNativeFrame *frame = &g_array_index (self->native, HlNativeFrame, i);
      guint64 place;
      HlImage *image = hl_address_space_find (space, stack->addresses[i], &place);

      *frame =
          (HlNativeFrame){ .address = stack->addresses[i], .stack_pointer = stack_pointers[i] };
      if (image)
        describe_frame (self, tid, image, place, frame);
    }
}

/* Returns whether the stack shows an interpreter that was not known. */
static gboolean
discover (HlPython *self, HlAddressSpace *space, const HlRawStack *stack)
{
  guint n_known = self->interpreters->len;

  for (guint i = 0; i < stack->depth; i++)
    {
      guint64 place;
      HlImage *image = hl_address_space_find (space, stack->addresses[i], &place);

      if (image && image->kind == HL_IMAGE_FILE)
        get_binary (self, image);
    }
  return self->interpreters->len > n_known;
}

gboolean
hl_python_join (HlPython *self,
                HlTracee *thread,
                HlMappings *mappings,
                HlImageSet *images,
                const guint64 *stack_pointers,
                HlRawStack *stack)
{
  HlAddressSpace *space = hl_mappings_get_space (mappings, images);
  const HlPythonProcess *process;
  HlWeave weave;

  if (!self->has_copy && discover (self, space, stack))
    {
      /* The frames of a thread that runs again are gone, and the sample is better left unplaced. */
      if (self->wait)
        hl_python_copy (self, thread, mappings, self->wait);
      else
        stack->depth = 0;
    }
  if (self->has_copy && self->stack.is_torn)
    stack->depth = 0;
  if (!self->has_copy || self->stack.is_torn)
    return self->has_copy;

  process = thread->process->python;
  describe_frames (self, thread->tid, space, stack_pointers, stack);
  weave = (HlWeave){
    .native = (const HlNativeFrame *) self->native->data,
    .n_native = self->native->len,
    .is_native_whole = stack->end == HL_STACK_COMPLETE,
    .python = &self->stack,
    .chores = &self->chores,
    .is_blocked = self->wait != NULL,
    .waits_for_gil = hl_python_get_gil_state (self) == HL_GIL_AWAITED,
    .keeps_interpreter = self->keeps_interpreter,
  };
  if (process->interpreter->layout.minor == 9)
    hl_python_match_evaluators (&weave);

  if (!hl_python_weave (&weave, stack) || self->stack.is_cut)
    stack->end = HL_STACK_BROKEN;
  /* Outside the outermost Python frame there is nothing to show, unless a host has called it. */
  else if (self->stack.frames->len > 0 && !process->is_embedded && !self->keeps_interpreter)
    stack->end = HL_STACK_COMPLETE;
  return self->stack.frames->len > 0;
}

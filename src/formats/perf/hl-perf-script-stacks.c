/* The same lines recur in sample after sample, so each distinct one is parsed once, and remembers
 * its location, its caller and its stack from the last time. */

#include "formats/perf/hl-perf-script-stacks.h"

#include <string.h>

#include "base/hl-id-table.h"
#include "formats/hl-format.h"
#include "formats/hl-names.h"

#define KERNEL_START G_GUINT64_CONSTANT (0xffff000000000000)

/* What one distinct line of text says. Loading is bound by cache misses, so the text and the last
 * results of look-ups lie beside it. */
typedef struct _Frame Frame;
struct _Frame
{
  const char *symbol;
  guint64 address;
  HlId module;
  gboolean is_inlined;

  Frame *caller; /* the frame that last came after it; nullable */
  HlId function; /* as it was last used; or HL_NONE */
  HlId location; /* where it is not inlined and has no line; or HL_NONE */
  HlId parent;   /* the stack from which that location was last called */
  HlId stack;    /* and the stack that this made; or HL_NONE */

  gsize length;
  char text[];
};

/* A frame of the current sample, with what the line under it added. */
typedef struct
{
  Frame *frame;
  HlId file;
  guint32 line;
  gboolean is_inlined;
} Use;

typedef struct
{
  HlId location;
  HlId stack;
} Step;

struct _HlPerfScriptStacks
{
  HlBuilder *builder;
  GPtrArray *frames;
  HlIdTable frame_index;

  /* Plain arrays, as a call into GArray for each line would be a large part of the time. */
  Use *uses;
  guint n_uses;
  Step *path; /* the stack before, root first; most of the next is the same */
  guint path_length;
  guint capacity; /* of both */
};

HlPerfScriptStacks *
hl_perf_script_stacks_new (HlBuilder *builder)
{
  HlPerfScriptStacks *self;

  g_return_val_if_fail (builder != NULL, NULL);

  self = g_new0 (HlPerfScriptStacks, 1);

  self->builder = builder;
  self->frames = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
hl_perf_script_stacks_free (HlPerfScriptStacks *self)
{
  g_ptr_array_unref (self->frames);
  hl_id_table_clear (&self->frame_index);
  g_free (self->uses);
  g_free (self->path);
  g_free (self);
}

static inline gboolean
starts_with (HlPerfSpan text, const Frame *frame)
{
  return frame->length <= hl_perf_span_get_length (text)
         && memcmp (frame->text, text.start, frame->length) == 0;
}

static gboolean
frame_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  const Frame *frame = ((Frame *const *) rows)[id];
  HlPerfSpan text = *(const HlPerfSpan *) key;

  return frame->length == hl_perf_span_get_length (text) && starts_with (text, frame);
}

static inline HlId
intern_text (HlPerfScriptStacks *self, HlPerfSpan text, HlId new_id)
{
  return hl_id_table_intern (&self->frame_index,
                             hl_hash_bytes (text.start, hl_perf_span_get_length (text)),
                             frame_equal, self->frames->pdata, &text, new_id);
}

static inline void
use_frame (HlPerfScriptStacks *self, Frame *frame)
{
  if (G_UNLIKELY (self->n_uses == self->capacity))
    {
      self->capacity = 2 * self->capacity + 64;
      self->uses = g_renew (Use, self->uses, self->capacity);
      self->path = g_renew (Step, self->path, self->capacity);
    }
  self->uses[self->n_uses++] = (Use){ .frame = frame, .file = HL_NONE };
}

/* A loaded module of the kernel may be just "[ext4]", which only its address tells from "[vdso]".
 */
static gboolean
is_kernel (const char *path, guint64 address)
{
  const char *slash = strrchr (path, '/');
  const char *name = slash ? slash + 1 : path;

  return address >= KERNEL_START || g_str_has_prefix (name, "[kernel")
         || g_str_has_prefix (name, "[guest.kernel") || g_str_has_prefix (name, "vmlinux")
         || g_str_has_suffix (name, ".ko") || strstr (name, ".ko.");
}

static HlId
intern_module (HlBuilder *builder, const HlPerfScriptFrame *frame)
{
  g_autofree char *path = hl_perf_span_dup (frame->module);

  if (!path || g_str_equal (path, "[unknown]"))
    return HL_NONE;
  return hl_builder_intern_module (
      builder, &(HlModule){ .path = path, .is_kernel = is_kernel (path, frame->address) });
}

static Frame *
new_frame (HlBuilder *builder, HlPerfSpan text, const HlPerfScriptFrame *parsed)
{
  gssize symbol_length = (gssize) hl_perf_span_get_length (parsed->symbol);
  Frame *frame = g_malloc (sizeof (Frame) + hl_perf_span_get_length (text));

  *frame = (Frame){
    .symbol = symbol_length
                  ? hl_builder_intern_string (builder, parsed->symbol.start, symbol_length)
                  : HL_UNKNOWN_FUNCTION,
    .address = parsed->address,
    .module = intern_module (builder, parsed),
    .is_inlined = parsed->is_inlined,
    .function = HL_NONE,
    .location = HL_NONE,
    .stack = HL_NONE,
    .length = hl_perf_span_get_length (text),
  };
  memcpy (frame->text, text.start, frame->length);
  return frame;
}

void
hl_perf_script_stacks_push (HlPerfScriptStacks *self,
                            HlPerfSpan text,
                            const HlPerfScriptFrame *frame)
{
  HlId id = intern_text (self, text, self->frames->len);

  if (id == self->frames->len)
    g_ptr_array_add (self->frames, new_frame (self->builder, text, frame));
  use_frame (self, self->frames->pdata[id]);
}

/* Returns the frame of the first of the lines, or NULL. */
static Frame *
find_frame (HlPerfScriptStacks *self, HlPerfSpan lines)
{
  const char *stop = memchr (lines.start, '\n', hl_perf_span_get_length (lines));
  HlId id = stop
                ? intern_text (self, (HlPerfSpan){ .start = lines.start, .end = stop + 1 }, HL_NONE)
                : HL_NONE;

  return id == HL_NONE ? NULL : self->frames->pdata[id];
}

guint
hl_perf_script_stacks_push_known (HlPerfScriptStacks *self, HlPerfSpan *lines)
{
  guint n_before = self->n_uses;
  Frame *no_caller = NULL;
  Frame **caller = n_before > 0 ? &self->uses[n_before - 1].frame->caller : &no_caller;
  HlPerfSpan rest = *lines;

  for (;;)
    {
      Frame *frame = *caller;

      /* The caller is mostly the same as last time, which saves finding and hashing the line. */
      if (!frame || !starts_with (rest, frame))
        frame = find_frame (self, rest);
      if (!frame)
        break;
      use_frame (self, frame);
      rest.start += frame->length;
      *caller = frame;
      caller = &frame->caller;
    }
  *lines = rest;
  return self->n_uses - n_before;
}

void
hl_perf_script_stacks_set_source (HlPerfScriptStacks *self, const HlPerfScriptSource *source)
{
  Use *use;

  if (self->n_uses == 0)
    return;
  use = &self->uses[self->n_uses - 1];
  use->is_inlined = source->is_inlined;
  use->line = source->line;
  if (!hl_perf_span_is_empty (source->file))
    use->file = hl_builder_intern_file (self->builder, source->file.start,
                                        (gssize) hl_perf_span_get_length (source->file));
}

gboolean
hl_perf_script_stacks_has_frames (const HlPerfScriptStacks *self)
{
  return self->n_uses > 0;
}

void
hl_perf_script_stacks_drop_frames (HlPerfScriptStacks *self)
{
  self->n_uses = 0;
}

/* The location has no address: perf's are absolute or offsets in a file, depending on its version
 * and options, and never those of the ELF address space. */
static HlId
intern_location (HlBuilder *builder, Frame *frame, const Use *use, HlId module, gboolean is_inlined)
{
  if (frame->function == HL_NONE
      || hl_builder_peek (builder)->functions[frame->function].module != module)
    frame->function = hl_names_intern_symbol (
        builder, (HlFunction){ .name = frame->symbol, .module = module, .file = HL_NONE }, 0);
  return hl_builder_intern_location (builder, &(HlLocation){ .function = frame->function,
                                                             .file = use->file,
                                                             .line = use->line,
                                                             .is_inlined = is_inlined });
}

static HlId
intern_stack (HlBuilder *builder, Frame *frame, HlId parent, HlId location)
{
  if (location != frame->location)
    return hl_builder_intern_stack (builder, parent, location);
  if (frame->stack == HL_NONE || frame->parent != parent)
    frame->stack = hl_builder_intern_stack (builder, parent, location);
  frame->parent = parent;
  return frame->stack;
}

HlId
hl_perf_script_stacks_finish (HlPerfScriptStacks *self)
{
  const Frame *host = NULL;
  HlId stack = HL_NONE;

  if (self->n_uses == 0)
    return hl_format_intern_no_stack (self->builder);

  for (guint depth = 0; self->n_uses > 0; depth++)
    {
      const Use *use = &self->uses[--self->n_uses];
      Frame *frame = use->frame;
      /* perf also calls a function inlined if its symbol and its debug information differ in name.
       * One that truly is has the address of its host, and so its module. */
      gboolean is_inlined =
          (frame->is_inlined || use->is_inlined) && host && host->address == frame->address;
      gboolean is_plain = !is_inlined && use->file == HL_NONE;
      HlId location = is_plain ? frame->location : HL_NONE;

      if (!is_inlined)
        host = frame;
      if (location == HL_NONE)
        location = intern_location (self->builder, frame, use, host->module, is_inlined);
      if (is_plain)
        frame->location = location;

      if (depth >= self->path_length || self->path[depth].location != location)
        {
          self->path[depth] =
              (Step){ .location = location,
                      .stack = intern_stack (self->builder, frame, stack, location) };
          self->path_length = depth + 1;
        }
      stack = self->path[depth].stack;
    }
  return stack;
}

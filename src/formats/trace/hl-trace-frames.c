/* Keeps each frame with its parent, and interns their stacks once the whole tree is known. */

#include "formats/trace/hl-trace-frames.h"

#include <glib/gi18n.h>

#include "formats/hl-id-map.h"

/* Hermes names a frame as in "render(https://example.org/app.js:12:3)". */
#define SCRIPT_PATTERN "^([^(]*)\\((.+):(\\d{1,9}):\\d+\\)$"

typedef struct
{
  const char *name;    /* nullable */
  HlId parent;         /* or HL_NONE */
  guint32 start_line;  /* of its function; 0 if unknown */
  gboolean is_defined; /* rather than only referred to */
  gboolean is_visited;
} Frame;

struct _HlTraceFrames
{
  HlBuilder *builder;
  HlNames *names;
  GArray *frames;
  GHashTable *ids; /* an id map from the file's ids, as text, to frames */
  GRegex *script;
  HlId current;
  gboolean is_list; /* "stackFrames" is an array, whose indices are the ids */
};

HlTraceFrames *
hl_trace_frames_new (HlBuilder *builder, HlNames *names)
{
  HlTraceFrames *self;

  g_return_val_if_fail (builder != NULL, NULL);
  g_return_val_if_fail (names != NULL, NULL);

  self = g_new0 (HlTraceFrames, 1);

  self->builder = builder;
  self->names = names;
  self->frames = g_array_new (FALSE, FALSE, sizeof (Frame));
  self->ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->script = g_regex_new (SCRIPT_PATTERN, 0, 0, NULL);
  return self;
}

void
hl_trace_frames_free (HlTraceFrames *self)
{
  g_regex_unref (self->script);
  g_hash_table_unref (self->ids);
  g_array_unref (self->frames);
  g_free (self);
}

static Frame *
get_frame (HlTraceFrames *self, HlId frame)
{
  return &g_array_index (self->frames, Frame, frame);
}

static HlId
add_frame (HlTraceFrames *self, Frame frame)
{
  g_array_append_val (self->frames, frame);
  return self->frames->len - 1;
}

/* Takes ownership of `id`. */
static HlId
intern_id (HlTraceFrames *self, char *id)
{
  HlId frame = hl_id_map_lookup (self->ids, id);

  if (frame == HL_NONE)
    frame = add_frame (self, (Frame){ .parent = HL_NONE });
  hl_id_map_insert (self->ids, id, frame);
  return frame;
}

HlId
hl_trace_frames_find (HlTraceFrames *self, const HlJsonValue *id)
{
  gint64 number;

  /* A key is text, which "3.0" would not match. */
  if (id->kind == HL_JSON_NUMBER && hl_json_get_fixed (id, 0, &number))
    return intern_id (self, g_strdup_printf ("%" G_GINT64_FORMAT, number));
  return id->length > 0 ? intern_id (self, g_strndup (id->text, id->length)) : HL_NONE;
}

HlId
hl_trace_frames_push (HlTraceFrames *self, HlId parent, const HlJsonValue *name)
{
  if (name->length == 0)
    return parent;
  return add_frame (
      self, (Frame){
                .name = hl_builder_intern_string (self->builder, name->text, (gssize) name->length),
                .parent = parent,
                .is_defined = TRUE,
            });
}

void
hl_trace_frames_visit (HlTraceFrames *self, const HlJsonValue *value)
{
  HlId parent;

  switch (value->place)
    {
    case HL_TRACE_FRAMES:
      self->is_list = value->kind == HL_JSON_ARRAY;
      break;
    case HL_TRACE_FRAME:
      if (value->kind == HL_JSON_KEY)
        self->current = intern_id (self, g_strndup (value->text, value->length));
      else if (value->kind == HL_JSON_OBJECT && self->is_list)
        self->current = intern_id (self, g_strdup_printf ("%u", value->index));
      if (value->kind == HL_JSON_OBJECT)
        get_frame (self, self->current)->is_defined = TRUE;
      break;
    case HL_TRACE_FRAME_NAME:
      get_frame (self, self->current)->name = hl_json_intern_string (value, self->builder);
      break;
    case HL_TRACE_FRAME_PARENT:
      parent = hl_trace_frames_find (self, value);
      get_frame (self, self->current)->parent = parent;
      break;
    case HL_TRACE_FRAME_START:
      get_frame (self, self->current)->start_line = hl_json_get_natural (value, 0);
      break;
    default:
      break;
    }
}

static HlId
locate_in_script (HlTraceFrames *self, const Frame *frame, const GMatchInfo *match)
{
  g_auto (GStrv) parts = g_match_info_fetch_all (match);
  HlFunction function = {
    .name = *parts[1] ? parts[1] : "(anonymous)",
    .module = HL_NONE,
    .file = hl_json_intern_url (self->builder, parts[2]),
    .line = frame->start_line,
  };
  HlLocation location = {
    .function = hl_builder_intern_function (self->builder, &function, function.line),
    .file = function.file,
    .line = g_ascii_strtoull (parts[3], NULL, 10),
  };

  return hl_builder_intern_location (self->builder, &location);
}

static HlId
locate (HlTraceFrames *self, const Frame *frame)
{
  g_autoptr (GMatchInfo) match = NULL;

  if (!frame->is_defined)
    hl_builder_add_note (self->builder, HL_NOTE_PARTIAL,
                         _ ("Some stacks name a frame that the file lacks."));
  if (!frame->name)
    return hl_builder_intern_placeholder (self->builder, HL_UNKNOWN_FUNCTION);
  if (g_str_has_suffix (frame->name, ")") && g_regex_match (self->script, frame->name, 0, &match))
    return locate_in_script (self, frame, match);
  return hl_names_locate (self->names, frame->name, strlen (frame->name));
}

/* Frames come in any order. A cycle is cut where it meets itself. */
GArray *
hl_trace_frames_intern_stacks (HlTraceFrames *self)
{
  GArray *stacks = g_array_sized_new (FALSE, FALSE, sizeof (HlId), self->frames->len);
  HlId *stack_of = (HlId *) g_array_set_size (stacks, self->frames->len)->data;
  g_autofree HlId *path = g_new (HlId, self->frames->len);

  for (HlId i = 0; i < self->frames->len; i++)
    {
      HlId id = i, stack;
      guint depth = 0;

      for (; id != HL_NONE && !get_frame (self, id)->is_visited; id = get_frame (self, id)->parent)
        {
          get_frame (self, id)->is_visited = TRUE;
          stack_of[id] = HL_NONE;
          path[depth++] = id;
        }
      stack = id == HL_NONE ? HL_NONE : stack_of[id];
      while (depth > 0)
        {
          id = path[--depth];
          stack =
              hl_builder_intern_stack (self->builder, stack, locate (self, get_frame (self, id)));
          stack_of[id] = stack;
        }
    }
  return stacks;
}

/* Decodes each location when a sample first needs it: by the lines that it states, or else from its
 * binary. */

#include "formats/pprof/hl-pprof-frames.h"

#include <glib/gi18n.h>

#include "formats/hl-names.h"
#include "formats/pprof/hl-pprof-fields.h"
#include "symbols/elf/hl-image.h"
#include "symbols/elf/hl-symbolizer.h"

typedef struct
{
  guint64 shift; /* from an address to an offset in the file */
  HlId module;
  HlImage *image;           /* NULL if the mapping names no file */
  HlSymbolizer *symbolizer; /* NULL until a location lacks names */
} Mapping;

typedef enum
{
  FILTER_UNDECIDED,
  FILTER_KEPT,
  FILTER_DROPPED,
} FilterResult;

struct _HlPprofFrames
{
  HlPprofTables *tables;
  HlBuilder *builder;
  HlImageSet *images;
  GPtrArray *needed_images;
  GArray *mappings;
  GArray *runs; /* HlId: for each location, its frames, outermost first, and then HL_NONE */
  GRegex *drop; /* nullable */
  GRegex *keep; /* nullable */
  GArray *filter_results; /* FilterResult, for each function */
};

static void
clear_mapping (gpointer data)
{
  g_clear_pointer (&((Mapping *) data)->symbolizer, hl_symbolizer_free);
}

static GRegex *
compile_whole_match (const char *pattern)
{
  g_autofree char *whole = g_strdup_printf ("^(%s)$", pattern);

  return *pattern ? g_regex_new (whole, G_REGEX_RAW, 0, NULL) : NULL;
}

static void
compile_patterns (HlPprofFrames *self)
{
  self->drop = compile_whole_match (self->tables->drop_frames);
  self->keep = compile_whole_match (self->tables->keep_frames);
  if (!*self->tables->drop_frames || (self->drop && (self->keep || !*self->tables->keep_frames)))
    return;
  g_clear_pointer (&self->drop, g_regex_unref);
  hl_builder_add_note (self->builder, HL_NOTE_INFO,
                       _ ("The file’s pattern of frames to drop is not valid, so all are shown."));
}

HlPprofFrames *
hl_pprof_frames_new (HlPprofTables *tables, HlLoadContext *context)
{
  HlPprofFrames *self;

  g_return_val_if_fail (tables != NULL, NULL);
  g_return_val_if_fail (context != NULL, NULL);

  self = g_new0 (HlPprofFrames, 1);

  self->tables = tables;
  self->builder = context->builder;
  self->images = hl_format_new_images (context);
  self->needed_images = g_ptr_array_new ();
  self->mappings = g_array_new (FALSE, FALSE, sizeof (Mapping));
  g_array_set_clear_func (self->mappings, clear_mapping);
  /* The first is for locations without a mapping. */
  g_array_append_vals (self->mappings, &(Mapping){ .module = HL_NONE }, 1);
  self->runs = g_array_new (FALSE, FALSE, sizeof (HlId));
  self->filter_results = g_array_new (FALSE, TRUE, sizeof (FilterResult));
  compile_patterns (self);
  return self;
}

void
hl_pprof_frames_free (HlPprofFrames *self)
{
  g_array_unref (self->mappings);
  g_array_unref (self->runs);
  g_clear_pointer (&self->drop, g_regex_unref);
  g_clear_pointer (&self->keep, g_regex_unref);
  g_array_unref (self->filter_results);
  g_ptr_array_unref (self->needed_images);
  hl_image_set_free (self->images);
  g_free (self);
}

static Mapping
decode_mapping (HlPprofFrames *self, HlCursor message, gboolean needs_names)
{
  HlWireNumbers numbers = hl_wire_read_numbers (message);
  const char *path = hl_pprof_get_string (self->tables, numbers.at[MAPPING_PATH]);
  /* Some producers put ids of their own here, which no ELF file has. */
  g_autofree char *id =
      hl_build_id_parse (hl_pprof_get_string (self->tables, numbers.at[MAPPING_BUILD_ID]));
  HlModule module = {
    .path = path,
    .build_id = id,
    .is_kernel = g_str_has_prefix (path, "[kernel"),
  };
  Mapping mapping = {
    .shift = numbers.at[MAPPING_OFFSET] - numbers.at[MAPPING_START],
    .module = HL_NONE,
  };

  if (!*path)
    return mapping;
  if (*path != '[')
    mapping.image = hl_image_set_intern (self->images, path, module.build_id, 0);
  /* Where the names are stated, a binary that is certain to fit still adds the machine code. */
  if (mapping.image && (needs_names || module.build_id))
    hl_image_open (mapping.image);
  mapping.module = mapping.image && (needs_names || mapping.image->code)
                       ? hl_image_intern_module (mapping.image, self->builder)
                       : hl_builder_intern_module (self->builder, &module);
  return mapping;
}

static Mapping *
find_mapping (HlPprofFrames *self, guint64 id, gboolean needs_names)
{
  HlPprofRow *row = hl_pprof_table_find (&self->tables->mappings, id);

  if (row && row->decoded == HL_NONE)
    {
      Mapping mapping = decode_mapping (self, row->message, needs_names);

      row->decoded = self->mappings->len;
      g_array_append_val (self->mappings, mapping);
    }
  return &g_array_index (self->mappings, Mapping, row ? row->decoded : 0);
}

/* Line numbers are signed, and some producers write -1 for none. */
static guint32
to_line (guint64 number)
{
  return number <= G_MAXINT32 ? number : 0;
}

/* Returns HL_NONE if the function is missing or has no name. */
static HlId
find_function (HlPprofFrames *self, guint64 id, HlId module)
{
  HlPprofRow *row = hl_pprof_table_find (&self->tables->functions, id);
  g_autofree char *demangled = NULL;
  const char *name, *symbol, *file;
  HlWireNumbers numbers;
  HlFunction function;

  if (!row)
    return HL_NONE;
  if (row->decoded != HL_NONE
      && hl_builder_peek (self->builder)->functions[row->decoded].module == module)
    return row->decoded;

  numbers = hl_wire_read_numbers (row->message);
  name = hl_pprof_get_string (self->tables, numbers.at[FUNCTION_NAME]);
  symbol = hl_pprof_get_string (self->tables, numbers.at[FUNCTION_SYMBOL]);
  file = hl_pprof_get_string (self->tables, numbers.at[FUNCTION_FILE]);
  name = *name ? name : symbol;
  if (!*name)
    return HL_NONE;
  demangled = hl_names_decode (name);
  function = (HlFunction){
    .name = demangled ? demangled : name,
    .symbol = *symbol ? symbol : name,
    .module = module,
    .file = *file ? hl_builder_intern_file (self->builder, file, -1) : HL_NONE,
    .line = to_line (numbers.at[FUNCTION_LINE]),
  };
  row->decoded = hl_builder_intern_function (self->builder, &function, 0);
  return row->decoded;
}

static void
add_frame (HlPprofFrames *self, const HlLocation *location)
{
  HlId id = hl_builder_intern_location (self->builder, location);

  g_array_append_val (self->runs, id);
}

/* `lines` holds the messages, innermost first. */
static void
add_stated_frames (HlPprofFrames *self, const Mapping *mapping, guint64 address, GArray *lines)
{
  guint first = self->runs->len;
  guint64 own_address;

  if (!mapping->image || !address
      || !hl_image_find_address (mapping->image, address + mapping->shift, &own_address))
    own_address = 0;
  for (guint i = lines->len; i-- > 0;)
    {
      HlWireNumbers line = hl_wire_read_numbers (g_array_index (lines, HlCursor, i));
      HlId function = find_function (self, line.at[LINE_FUNCTION], mapping->module);

      if (function != HL_NONE)
        add_frame (self, &(HlLocation){
                             .function = function,
                             .file = hl_builder_peek (self->builder)->functions[function].file,
                             .line = to_line (line.at[LINE_NUMBER]),
                             .is_inlined = self->runs->len > first,
                             .address = own_address,
                         });
    }
}

static void
add_found_frames (HlPprofFrames *self, Mapping *mapping, guint64 address)
{
  HlImage *image = mapping->image;
  guint64 own_address;

  if (!mapping->symbolizer)
    {
      hl_image_open (image);
      mapping->symbolizer = hl_symbolizer_new (self->builder, image->names, mapping->module);
      if (!g_ptr_array_find (self->needed_images, image, NULL))
        g_ptr_array_add (self->needed_images, image);
    }
  if (image->names && hl_image_find_address (image, address + mapping->shift, &own_address))
    hl_symbolizer_locate (mapping->symbolizer, own_address, self->runs);
}

static void
add_bare_frame (HlPprofFrames *self, const Mapping *mapping, guint64 address)
{
  g_autofree char *name = g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", address);
  HlFunction function = {
    .name = address ? name : HL_UNKNOWN_FUNCTION,
    .module = mapping->module,
    .file = HL_NONE,
  };

  add_frame (self,
             &(HlLocation){ .function = hl_builder_intern_function (self->builder, &function, 0),
                            .file = HL_NONE });
}

static void
decode_location (HlPprofFrames *self, HlCursor message)
{
  g_autoptr (GArray) lines = g_array_new (FALSE, FALSE, sizeof (HlCursor));
  HlWireNumbers numbers = hl_wire_read_numbers (message);
  guint64 address = numbers.at[LOCATION_ADDRESS];
  guint first = self->runs->len;
  HlWireField field;
  Mapping *mapping;

  while (hl_wire_read_field (&message, &field))
    if (field.number == LOCATION_LINE)
      g_array_append_val (lines, field.bytes);
  mapping = find_mapping (self, numbers.at[LOCATION_MAPPING], lines->len == 0);

  add_stated_frames (self, mapping, address, lines);
  if (self->runs->len == first && mapping->image && address)
    add_found_frames (self, mapping, address);
  if (self->runs->len == first)
    add_bare_frame (self, mapping, address);
  g_array_append_vals (self->runs, &(HlId){ HL_NONE }, 1);
}

/* pprof matches a name without its parameters, and without the dot that PowerPC puts first. One
 * that it demangles has no template arguments either. */
static char *
simplify_name (const HlFunction *function)
{
  static const char call_operator[] = "operator()";
  gboolean is_mangled = g_str_has_prefix (function->symbol, "_Z");
  const char *p = function->name[0] == '.' ? function->name + 1 : function->name;
  GString *name = g_string_new (NULL);
  guint depth = 0;

  while (*p && (*p != '(' || depth > 0 || g_str_has_prefix (p, "(anonymous namespace)")))
    {
      gsize length = g_str_has_prefix (p, call_operator) ? strlen (call_operator) : 1;

      if (is_mangled && *p == '<' && !strstr (name->str, "operator"))
        depth++;
      else if (depth == 0)
        g_string_append_len (name, p, length);
      else if (*p == '>')
        depth--;
      p += length;
    }
  return g_string_free (name, FALSE);
}

static gboolean
is_dropped (HlPprofFrames *self, HlId location)
{
  const HlProfile *profile = hl_builder_peek (self->builder);
  HlId function = profile->locations[location].function;
  FilterResult *result;

  g_array_set_size (self->filter_results, profile->n_functions);
  result = &g_array_index (self->filter_results, FilterResult, function);
  if (*result == FILTER_UNDECIDED)
    {
      g_autofree char *name = simplify_name (&profile->functions[function]);
      gboolean is_excepted = self->keep && g_regex_match (self->keep, name, 0, NULL);

      *result =
          !is_excepted && g_regex_match (self->drop, name, 0, NULL) ? FILTER_DROPPED : FILTER_KEPT;
    }
  return *result == FILTER_DROPPED;
}

static HlId
push_all (HlPprofFrames *self, HlId stack, const HlId *frames)
{
  for (; *frames != HL_NONE; frames++)
    stack = hl_builder_intern_stack (self->builder, stack, *frames);
  return stack;
}

static HlPprofStack
push_kept (HlPprofFrames *self, HlPprofStack stack, const HlId *frames)
{
  const HlId *at = frames;

  for (; *at != HL_NONE && !is_dropped (self, *at); at++)
    stack.id = hl_builder_intern_stack (self->builder, stack.id, *at);
  if (*at == HL_NONE)
    stack.has_kept_location = TRUE;
  else if (stack.has_kept_location)
    stack.is_cut = TRUE;
  /* At the root, pprof keeps the whole of a location that it would otherwise drop whole. */
  else if (at == frames)
    stack.id = push_all (self, stack.id, frames);
  return stack;
}

HlPprofStack
hl_pprof_frames_push (HlPprofFrames *self, HlPprofStack stack, guint64 location_id)
{
  HlPprofRow *row = hl_pprof_table_find (&self->tables->locations, location_id);
  const HlId *frames;

  if (!row)
    return (HlPprofStack){ .id = HL_NONE };
  if (stack.is_cut)
    return stack;
  if (row->decoded == HL_NONE)
    {
      row->decoded = self->runs->len;
      decode_location (self, row->message);
    }
  frames = &g_array_index (self->runs, HlId, row->decoded);
  if (self->drop)
    return push_kept (self, stack, frames);
  return (HlPprofStack){ .id = push_all (self, stack.id, frames) };
}

void
hl_pprof_frames_add_notes (HlPprofFrames *self)
{
  hl_image_set_add_notes (self->images, self->needed_images, self->builder);
}

/* From pprof's locations to frames: by the lines that they state, or else from their binaries. */

#include "formats/hl-names.h"
#include "formats/hl-pprof-fields.h"
#include "formats/hl-pprof-private.h"
#include "symbols/hl-image.h"
#include "symbols/hl-symbolizer.h"

typedef struct
{
  guint64 shift; /* from an address to an offset in the file */
  HlId module;
  HlImage *image;           /* NULL if the mapping names no file */
  HlSymbolizer *symbolizer; /* NULL until a location lacks names */
} Mapping;

struct _HlPprofFrames
{
  HlPprofTables *tables;
  HlBuilder *builder;
  HlImageSet *images;
  GPtrArray *needed_images;
  GArray *mappings;
  GArray *runs; /* HlId: for each location, its frames, outermost first, and then HL_NONE */
};

static void
clear_mapping (gpointer data)
{
  g_clear_pointer (&((Mapping *) data)->symbolizer, hl_symbolizer_free);
}

HlPprofFrames *
hl_pprof_frames_new (HlPprofTables *tables, HlLoadContext *context)
{
  HlPprofFrames *self = g_new0 (HlPprofFrames, 1);

  self->tables = tables;
  self->builder = context->builder;
  self->images = hl_format_new_images (context);
  self->needed_images = g_ptr_array_new ();
  self->mappings = g_array_new (FALSE, FALSE, sizeof (Mapping));
  g_array_set_clear_func (self->mappings, clear_mapping);
  /* The first is for locations without a mapping. */
  g_array_append_vals (self->mappings, &(Mapping){ .module = HL_NONE }, 1);
  self->runs = g_array_new (FALSE, FALSE, sizeof (HlId));
  return self;
}

void
hl_pprof_frames_free (HlPprofFrames *self)
{
  g_array_unref (self->mappings);
  g_array_unref (self->runs);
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
  HlModule module = { path, id, g_str_has_prefix (path, "[kernel") };
  Mapping mapping = { numbers.at[MAPPING_OFFSET] - numbers.at[MAPPING_START], HL_NONE };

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

  if (row && !row->decoded)
    {
      Mapping mapping = decode_mapping (self, row->message, needs_names);

      row->decoded = g_array_append_val (self->mappings, mapping)->len;
    }
  return &g_array_index (self->mappings, Mapping, row ? row->decoded - 1 : 0);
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

  if (!row)
    return HL_NONE;
  if (row->decoded && hl_builder_peek (self->builder)->functions[row->decoded - 1].module == module)
    return row->decoded - 1;

  numbers = hl_wire_read_numbers (row->message);
  name = hl_pprof_get_string (self->tables, numbers.at[FUNCTION_NAME]);
  symbol = hl_pprof_get_string (self->tables, numbers.at[FUNCTION_SYMBOL]);
  file = hl_pprof_get_string (self->tables, numbers.at[FUNCTION_FILE]);
  name = *name ? name : symbol;
  if (!*name)
    return HL_NONE;
  demangled = hl_names_decode (name);
  row->decoded = 1
                 + hl_builder_intern_function (
                     self->builder,
                     &(HlFunction){
                         .name = demangled ? demangled : name,
                         .symbol = *symbol ? symbol : name,
                         .module = module,
                         .file = *file ? hl_builder_intern_file (self->builder, file, -1) : HL_NONE,
                         .line = to_line (numbers.at[FUNCTION_LINE]),
                     },
                     0);
  return row->decoded - 1;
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
        add_frame (self, &(HlLocation){ function,
                                        hl_builder_peek (self->builder)->functions[function].file,
                                        to_line (line.at[LINE_NUMBER]), self->runs->len > first,
                                        own_address });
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
  HlFunction function = { address ? name : HL_UNKNOWN_FUNCTION, NULL, mapping->module, HL_NONE };

  add_frame (self,
             &(HlLocation){ hl_builder_intern_function (self->builder, &function, 0), HL_NONE });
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

HlId
hl_pprof_frames_push (HlPprofFrames *self, HlId stack, guint64 location_id)
{
  HlPprofRow *row = hl_pprof_table_find (&self->tables->locations, location_id);

  if (!row)
    return HL_NONE;
  if (!row->decoded)
    {
      row->decoded = self->runs->len + 1;
      decode_location (self, row->message);
    }
  for (HlId *at = &g_array_index (self->runs, HlId, row->decoded - 1); *at != HL_NONE; at++)
    stack = hl_builder_intern_stack (self->builder, stack, *at);
  return stack;
}

void
hl_pprof_frames_add_notes (HlPprofFrames *self)
{
  hl_image_set_add_notes (self->images, self->needed_images, self->builder);
}

/* Keeps each function once, behind a lock. Lines need no rows, as they are part of the address. */

#include "symbols/unwind/hl-named-frames.h"

#include "base/hl-id-table.h"

#define LINE_BITS 32

struct _HlNamedFrames
{
  GMutex lock;
  GStringChunk *strings;
  GArray *functions; /* of HlNamedFunction; equal strings have equal pointers */
  HlIdTable index;
};

static void
clear_function (gpointer data)
{
  g_clear_pointer (&((HlNamedFunction *) data)->module, hl_image_file_unref);
}

HlNamedFrames *
hl_named_frames_new (void)
{
  HlNamedFrames *self = g_new0 (HlNamedFrames, 1);

  g_mutex_init (&self->lock);
  self->strings = g_string_chunk_new (4096);
  self->functions = g_array_new (FALSE, FALSE, sizeof (HlNamedFunction));
  g_array_set_clear_func (self->functions, clear_function);
  return self;
}

void
hl_named_frames_free (HlNamedFrames *self)
{
  hl_id_table_clear (&self->index);
  g_array_unref (self->functions);
  g_string_chunk_free (self->strings);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static const char *
keep (HlNamedFrames *self, const char *text)
{
  return text ? g_string_chunk_insert_const (self->strings, text) : NULL;
}

static gboolean
function_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  const HlNamedFunction *a = (const HlNamedFunction *) rows + id;
  const HlNamedFunction *b = key;

  return a->name == b->name && a->file == b->file && a->folder == b->folder
         && a->module == b->module && a->line == b->line && a->flags == b->flags;
}

guint64
hl_named_frames_intern (HlNamedFrames *self, const HlNamedFunction *function)
{
  HlNamedFunction kept;
  HlId id;

  g_return_val_if_fail (self != NULL && function != NULL && function->name != NULL, 0);

  g_mutex_lock (&self->lock);
  kept = *function;
  kept.name = keep (self, function->name);
  kept.file = keep (self, function->file);
  kept.folder = keep (self, function->folder);
  id = hl_id_table_intern (
      &self->index,
      hl_hash_pair (GPOINTER_TO_SIZE (kept.name), GPOINTER_TO_SIZE (kept.file) + kept.line),
      function_equal, self->functions->data, &kept, self->functions->len);
  if (id == self->functions->len)
    {
      if (kept.module)
        hl_image_file_ref (kept.module);
      g_array_append_val (self->functions, kept);
    }
  g_mutex_unlock (&self->lock);
  return HL_NAMED_FRAME_MARK + ((guint64) id << LINE_BITS);
}

HlNamedFunction
hl_named_frames_get (HlNamedFrames *self, guint64 address)
{
  HlNamedFunction function;

  g_mutex_lock (&self->lock);
  function = g_array_index (self->functions, HlNamedFunction,
                            (address - HL_NAMED_FRAME_MARK) >> LINE_BITS);
  g_mutex_unlock (&self->lock);
  return function;
}

static HlId
export_file (const HlNamedFunction *function, HlBuilder *builder)
{
  g_autofree char *path = NULL;
  gboolean is_path;

  if (!function->file)
    return HL_NONE;
  path = g_canonicalize_filename (function->file, function->folder ? function->folder : "/");
  /* Any other name may be no file's at all, as "<string>" is not. */
  is_path = g_path_is_absolute (function->file)
            || (function->folder && g_file_test (path, G_FILE_TEST_IS_REGULAR));
  return hl_builder_intern_file (builder, is_path ? path : function->file, -1);
}

static HlId
export_module (const HlNamedFunction *function, HlImageSet *images, HlBuilder *builder)
{
  HlImage *image;

  if (!function->module)
    return HL_NONE;
  image = hl_image_set_intern_file (images, function->module);
  hl_image_open (image);
  return hl_image_intern_module (image, builder);
}

HlId
hl_named_frames_export (HlNamedFrames *self,
                        guint64 address,
                        HlImageSet *images,
                        HlBuilder *builder)
{
  HlNamedFunction named;
  HlFunction function;

  g_return_val_if_fail (self != NULL && images != NULL && builder != NULL, HL_NONE);

  named = hl_named_frames_get (self, address);
  function = (HlFunction){ .name = named.name,
                           .module = export_module (&named, images, builder),
                           .file = export_file (&named, builder),
                           .line = named.line,
                           .flags = named.flags };
  return hl_builder_intern_location (
      builder,
      &(HlLocation){ .function = hl_builder_intern_function (builder, &function, named.line),
                     .file = function.file,
                     .line = (guint32) address });
}

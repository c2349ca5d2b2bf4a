/* Keeps the set of images, and reports them to a profile as modules and notes. hl-image-search.c
 * finds their binaries. */

#include "symbols/elf/hl-image-private.h"

#include <glib/gi18n.h>
#include <string.h>
#include <sys/utsname.h>

#include "symbols/elf/hl-debuginfod.h"

#define MAX_LISTED_NAMES 3

static void
free_image (gpointer data)
{
  HlImage *image = data;

  if (image->file)
    hl_image_file_unref (image->file);
  else
    {
      g_clear_pointer (&image->code, hl_binary_free);
      g_clear_pointer (&image->names, hl_binary_free);
    }
  g_clear_pointer (&image->list, hl_symbol_list_free);
  g_free (image->path);
  g_free (image->build_id);
  g_free (image);
}

static HlImage *
intern_image (HlImageSet *self,
              HlImageKind kind,
              const char *path,
              const char *build_id,
              HlImageFile *file)
{
  g_autofree char *key =
      g_strdup_printf ("%d %p %s %s", kind, (gpointer) file, build_id ? build_id : "", path);
  HlImage *image = g_hash_table_lookup (self->index, key);

  if (!image)
    {
      image = g_new (HlImage, 1);
      *image = (HlImage){
        .set = self,
        .index = self->images->len,
        .kind = kind,
        .path = g_strdup (path),
        .build_id = g_strdup (build_id),
        .file = file ? hl_image_file_ref (file) : NULL,
      };
      g_ptr_array_add (self->images, image);
      g_hash_table_insert (self->index, g_steal_pointer (&key), image);
    }
  return image;
}

HlImageSet *
hl_image_set_new (const HlImageSearch *search)
{
  HlImageSet *self;

  g_return_val_if_fail (search != NULL, NULL);

  self = g_new0 (HlImageSet, 1);
  self->search = *search;
  self->images = g_ptr_array_new_with_free_func (free_image);
  self->index = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->build_ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->kernel = intern_image (self, HL_IMAGE_KERNEL, "[kernel.kallsyms]", NULL, NULL);
  self->unmapped = intern_image (self, HL_IMAGE_UNMAPPED, "", NULL, NULL);
  self->is_local = TRUE;
  return self;
}

void
hl_image_set_free (HlImageSet *self)
{
  g_ptr_array_unref (self->images);
  g_hash_table_unref (self->index);
  g_hash_table_unref (self->build_ids);
  g_free (self->kernel_anchor);
  g_free (self);
}

void
hl_image_set_note_release (HlImageSet *self, const char *release)
{
  struct utsname system;

  g_return_if_fail (self != NULL);

  self->is_local = uname (&system) == 0 && g_strcmp0 (release, system.release) == 0;
}

void
hl_image_set_note_build_id (HlImageSet *self, const char *path, const char *build_id)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (path != NULL);

  g_hash_table_insert (self->build_ids, g_strdup (path), g_strdup (build_id));
}

void
hl_image_set_note_kernel_anchor (HlImageSet *self, const char *symbol, guint64 address)
{
  g_return_if_fail (self != NULL);

  g_free (self->kernel_anchor);
  self->kernel_anchor = g_strdup (symbol);
  self->kernel_anchor_address = address;
}

/* Whether a mapping has no file behind it, so that its code was made at run time. */
static gboolean
is_anonymous (const char *path)
{
  static const char *const prefixes[] = {
    "//anon", "[anon", "[heap]", "[stack", "/anon_hugepage", "/dev/zero", "/memfd:", "/SYSV",
  };

  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (path, prefixes[i]))
      return TRUE;
  return path[0] == '\0';
}

HlImage *
hl_image_set_intern (HlImageSet *self, const char *path, const char *build_id, gint64 pid)
{
  g_autofree char *map = NULL;

  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (path != NULL, NULL);

  if (!is_anonymous (path))
    return intern_image (self, g_str_equal (path, "[vdso]") ? HL_IMAGE_VDSO : HL_IMAGE_FILE, path,
                         build_id, NULL);
  map = g_strdup_printf ("/tmp/perf-%" G_GINT64_FORMAT ".map", pid);
  return intern_image (self, HL_IMAGE_GENERATED, map, NULL, NULL);
}

HlImage *
hl_image_set_intern_file (HlImageSet *self, HlImageFile *file)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (file != NULL, NULL);

  return intern_image (self,
                       file->kind == HL_IMAGE_FILE_JIT_MAP ? HL_IMAGE_GENERATED : HL_IMAGE_FILE,
                       file->path, NULL, file);
}

HlImage *
hl_image_set_get_kernel (HlImageSet *self)
{
  return self->kernel;
}

HlImage *
hl_image_set_get_unmapped (HlImageSet *self)
{
  return self->unmapped;
}

void
hl_image_verify (HlImage *self)
{
  g_return_if_fail (self != NULL);

  if (!self->file || !self->code || hl_image_file_is_intact (self->file))
    return;
  self->is_overwritten = TRUE;
  self->build_id = g_strdup (hl_binary_get_facts (self->code)->build_id);
  self->code = NULL;
  self->names = NULL;
}

gboolean
hl_image_find_address (const HlImage *self, guint64 place, guint64 *address)
{
  if (!self->code)
    return FALSE;
  if (self->kind != HL_IMAGE_KERNEL)
    return hl_binary_offset_to_address (self->code, place, address);
  *address = place + self->kernel_shift;
  return TRUE;
}

static HlModuleState
get_state (const HlImage *self)
{
  if (self->code || (self->list && !hl_symbol_list_is_empty (self->list)))
    return HL_MODULE_FOUND;
  return self->is_mismatched ? HL_MODULE_MISMATCHED : HL_MODULE_MISSING;
}

HlId
hl_image_intern_module (const HlImage *self, HlBuilder *builder)
{
  HlModule module;

  g_return_val_if_fail (self != NULL, HL_NONE);
  g_return_val_if_fail (builder != NULL, HL_NONE);

  if (self->kind == HL_IMAGE_UNMAPPED)
    return HL_NONE;
  module = (HlModule){
    .path = self->path,
    .build_id = self->build_id,
    .is_kernel = self->kind == HL_IMAGE_KERNEL,
    .state = get_state (self),
  };
  if (self->code)
    {
      const HlBinaryFacts *facts = hl_binary_get_facts (self->code);

      module.build_id = facts->build_id;
      if (!self->file && !g_str_equal (facts->path, self->path))
        module.found_path = facts->path;
    }
  if (self->file && self->kind == HL_IMAGE_FILE && !hl_image_file_is_at_path (self->file))
    module.displaced_us = MAX (self->file->built_us, 1);
  return hl_builder_intern_module (builder, &module);
}

static gboolean
is_mismatched (const HlImage *image)
{
  return get_state (image) == HL_MODULE_MISMATCHED;
}

static gboolean
is_missing (const HlImage *image)
{
  return (image->kind == HL_IMAGE_FILE || image->kind == HL_IMAGE_VDSO)
         && get_state (image) == HL_MODULE_MISSING && !image->file;
}

static gboolean
is_lost (const HlImage *image)
{
  return image->kind == HL_IMAGE_FILE && image->file && !image->code;
}

static gboolean
has_only_exports (const HlImage *image)
{
  return image->file && image->file->kind == HL_IMAGE_FILE_REBUILT && image->names
         && !hl_binary_has_debug_info (image->names);
}

static gboolean
is_unverified (const HlImage *image)
{
  return image->is_unverified;
}

/* Lists the paths of the images that pass a test, for a note. Returns NULL if none does. */
static char *
list_names (const GPtrArray *images, gboolean (*test) (const HlImage *image))
{
  g_autoptr (GString) names = g_string_new (NULL);
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  guint n = 0;

  for (guint i = 0; i < images->len; i++)
    {
      const HlImage *image = images->pdata[i];

      if (!test (image) || !g_hash_table_add (seen, image->path))
        continue;
      if (n < MAX_LISTED_NAMES)
        g_string_append_printf (names, "%s%s", n > 0 ? ", " : "", image->path);
      n++;
    }
  if (n > MAX_LISTED_NAMES)
    return g_strdup_printf (ngettext ("%s and %u more", "%s and %u more", n - MAX_LISTED_NAMES),
                            names->str, n - MAX_LISTED_NAMES);
  return n > 0 ? g_strdup (names->str) : NULL;
}

void
hl_image_set_add_notes (HlImageSet *self, const GPtrArray *images, HlBuilder *builder)
{
  g_autofree char *mismatched = NULL;
  g_autofree char *missing = NULL;
  g_autofree char *unverified = NULL;
  g_autofree char *lost = NULL;
  g_autofree char *rebuilt = NULL;

  g_return_if_fail (self != NULL);
  g_return_if_fail (images != NULL);
  g_return_if_fail (builder != NULL);

  mismatched = list_names (images, is_mismatched);
  missing = list_names (images, is_missing);
  unverified = list_names (images, is_unverified);
  lost = list_names (images, is_lost);
  rebuilt = list_names (images, has_only_exports);
  if (lost)
    hl_builder_add_note (builder, HL_NOTE_MISSING,
                         _ ("Without names, as the file that ran could not be read, or was "
                            "overwritten during the recording: %s."),
                         lost);
  if (rebuilt)
    hl_builder_add_note (builder, HL_NOTE_MISSING,
                         _ ("Read from the program’s memory, as the file was deleted or out of "
                            "reach: %s. Only exported functions have names, and none has lines."),
                         rebuilt);
  if (mismatched)
    hl_builder_add_note (builder, HL_NOTE_MISSING,
                         _ ("Not used for names, as another build was recorded: %s. Point to the "
                            "recorded binaries, or to a sysroot."),
                         mismatched);
  if (missing)
    hl_builder_add_note (builder, HL_NOTE_MISSING,
                         _ ("Not found, so without names: %s. Point to the recorded binaries, or "
                            "to a sysroot."),
                         missing);
  if (unverified)
    hl_builder_add_note (builder, HL_NOTE_INFO,
                         _ ("The recording has no build id for %s. The names are those of the "
                            "files on this machine, and are wrong if other builds ran."),
                         unverified);
  if (self->search.uses_debuginfod && !hl_debuginfod_is_available ())
    hl_builder_add_note (builder, HL_NOTE_INFO,
                         _ ("debuginfod was not asked: it needs libdebuginfod, and a server in "
                            "DEBUGINFOD_URLS."));

  for (guint i = 0; i < images->len; i++)
    {
      const HlImage *image = images->pdata[i];

      if (image->kind == HL_IMAGE_KERNEL && get_state (image) != HL_MODULE_FOUND)
        hl_builder_add_note (builder, HL_NOTE_INFO,
                             _ ("The kernel's functions have no names: another kernel runs here, "
                                "or /proc/kallsyms hides its addresses."));
      if (image->kind == HL_IMAGE_GENERATED && get_state (image) != HL_MODULE_FOUND)
        hl_builder_add_note (builder, HL_NOTE_INFO,
                             _ ("Code made at run time has no names. Have the program write a map "
                                "for perf, as “node --perf-basic-prof” does."));
    }
}

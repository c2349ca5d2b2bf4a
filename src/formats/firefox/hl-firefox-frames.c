/* A raw frame is one string: an address, a script's place, or a label. A processed one refers to a
 * row of the table of functions. Either is looked up in its binary if it is only an address. */

#include "formats/firefox/hl-firefox-frames.h"

#include "formats/hl-names.h"
#include "symbols/elf/hl-image.h"
#include "symbols/elf/hl-symbolizer.h"

/* As in "draw (https://example.org/app.js:12:3)[7]". Loaders are listed first, with arrows. */
#define SCRIPT_PATTERN "^(?:(.*) )?\\((?:.* -> )?(.+?):(\\d{1,9})(?::\\d+)?\\)(?:\\[\\d+\\])?$"

struct _HlFirefoxFrames
{
  HlBuilder *builder;
  HlImageSet *images;
  GPtrArray *opened;       /* HlImage */
  GHashTable *symbolizers; /* by image */
  GHashTable *modules;     /* from a function to its HlFirefoxLibrary, or NULL */
  GRegex *script;
};

HlFirefoxFrames *
hl_firefox_frames_new (HlLoadContext *context)
{
  HlFirefoxFrames *self;

  g_return_val_if_fail (context != NULL, NULL);

  self = g_new0 (HlFirefoxFrames, 1);

  self->builder = context->builder;
  self->images = hl_format_new_images (context);
  self->opened = g_ptr_array_new ();
  self->symbolizers = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) hl_symbolizer_free);
  self->modules = g_hash_table_new (NULL, NULL);
  self->script = g_regex_new (SCRIPT_PATTERN, 0, 0, NULL);
  return self;
}

void
hl_firefox_frames_finish (HlFirefoxFrames *self)
{
  hl_image_set_add_notes (self->images, self->opened, self->builder);
  g_regex_unref (self->script);
  g_hash_table_unref (self->modules);
  g_hash_table_unref (self->symbolizers);
  g_ptr_array_unref (self->opened);
  hl_image_set_free (self->images);
  g_free (self);
}

static HlImage *
open_image (HlFirefoxFrames *self, const HlFirefoxLibrary *library)
{
  g_autofree char *build_id = hl_build_id_parse (library->build_id);
  HlImage *image = hl_image_set_intern (self->images, library->path, build_id, 0);

  if (!g_hash_table_contains (self->symbolizers, image))
    {
      hl_image_open (image);
      g_ptr_array_add (self->opened, image);
      g_hash_table_insert (self->symbolizers, image,
                           hl_symbolizer_new (self->builder, image->names,
                                              hl_image_intern_module (image, self->builder)));
    }
  return image;
}

/* `place` is an offset into the file or, if `is_relative`, from the address where that starts. */
static gboolean
symbolize (HlFirefoxFrames *self,
           const HlFirefoxLibrary *library,
           double place,
           gboolean is_relative,
           GArray *locations)
{
  guint64 address;
  HlImage *image;

  if (!library || !library->path || library->path[0] != '/' || !(place >= 0 && place < 0x1p53))
    return FALSE;
  image = open_image (self, library);
  if (!hl_image_find_address (image, is_relative ? 0 : (guint64) place, &address))
    return FALSE;
  if (is_relative)
    address += (guint64) place;
  hl_symbolizer_locate (g_hash_table_lookup (self->symbolizers, image), address, locations);
  return TRUE;
}

/* Returns 0 for a cell that is not there. */
static guint32
get_natural (const HlFirefoxThread *thread, HlFirefoxColumn column, HlId row)
{
  HlId number = hl_firefox_get_index (thread, column, row);

  return number == HL_NONE ? 0 : number;
}

static void
add_named (HlFirefoxFrames *self,
           const HlFirefoxThread *thread,
           HlId frame,
           HlFunction function,
           const HlFirefoxLibrary *library,
           GArray *locations)
{
  g_autofree char *build_id = library ? hl_build_id_parse (library->build_id) : NULL;
  HlLocation at = {
    .file = function.file,
    .line = get_natural (thread, HL_FIREFOX_FRAME_LINE, frame),
    .is_inlined = get_natural (thread, HL_FIREFOX_FRAME_DEPTH, frame) > 0,
  };
  HlId location;

  /* Gecko starts every stack with "(root)", which is no function. */
  if (g_strcmp0 (function.name, "(root)") == 0)
    return;
  if (!function.name)
    function.name = HL_UNKNOWN_FUNCTION;
  function.module = HL_NONE;
  if (library && library->path)
    function.module = hl_builder_intern_module (
        self->builder, &(HlModule){ .path = library->path,
                                    .build_id = build_id,
                                    .is_kernel = g_str_has_prefix (library->path, "[kernel") });
  at.function = hl_names_intern_symbol (self->builder, function, function.line);
  /* A label has the line of C++ that set it, but not its file. */
  if (at.file == HL_NONE)
    at.line = 0;
  location = hl_builder_intern_location (self->builder, &at);
  g_array_append_val (locations, location);
}

static const HlFirefoxLibrary *
find_library (const GArray *libraries, double address)
{
  for (guint i = 0; i < libraries->len; i++)
    {
      const HlFirefoxLibrary *library = &g_array_index (libraries, HlFirefoxLibrary, i);

      if (address >= library->start && address < library->end)
        return library;
    }
  return NULL;
}

static void
locate_raw (HlFirefoxFrames *self,
            const HlFirefoxThread *thread,
            HlId frame,
            gboolean is_caller,
            GArray *locations)
{
  const char *text = hl_firefox_get_string (thread, HL_FIREFOX_FRAME_TEXT, frame);
  HlFunction function = { .name = text, .file = HL_NONE };
  const HlFirefoxLibrary *library = NULL;
  g_autoptr (GMatchInfo) match = NULL;
  g_auto (GStrv) parts = NULL;

  if (text && g_str_has_prefix (text, "0x"))
    {
      /* A caller's address is the one after its call. */
      double address = (double) g_ascii_strtoull (text, NULL, 16) - (is_caller ? 1 : 0);

      library = find_library (thread->process->libraries, address);
      if (library
          && symbolize (self, library, address - library->start + library->offset, FALSE,
                        locations))
        return;
    }
  else if (text && g_regex_match (self->script, text, 0, &match))
    {
      parts = g_match_info_fetch_all (match);
      function.name = *parts[1] ? parts[1] : "(anonymous)";
      function.file = hl_json_intern_url (self->builder, parts[2]);
      function.line = g_ascii_strtoull (parts[3], NULL, 10);
    }
  add_named (self, thread, frame, function, library, locations);
}

static const HlFirefoxLibrary *
get_library (const HlFirefoxThread *thread, HlId frame, HlId function)
{
  const GArray *libraries =
      thread->libraries->len > 0 ? thread->libraries : thread->process->libraries;
  HlId resource = hl_firefox_get_index (thread, HL_FIREFOX_FUNCTION_RESOURCE, function);
  HlId index = hl_firefox_get_column (thread, HL_FIREFOX_FRAME_LIBRARY)
                   ? hl_firefox_get_index (thread, HL_FIREFOX_FRAME_LIBRARY, frame)
                   : hl_firefox_get_index (thread, HL_FIREFOX_RESOURCE_LIBRARY, resource);

  return index < libraries->len ? &g_array_index (libraries, HlFirefoxLibrary, index) : NULL;
}

/* From version 70, the frames of a function may lie in several libraries, or some in none, as when
 * a script is interpreted and then compiled. It stays one function, in the first frame's library.
 */
static const HlFirefoxLibrary *
get_module (HlFirefoxFrames *self,
            const HlFirefoxThread *thread,
            HlId function,
            const HlFirefoxLibrary *library)
{
  const GArray *names = hl_firefox_get_column (thread, HL_FIREFOX_FUNCTION_NAME);
  gpointer first;
  gpointer key;

  if (!names || function >= names->len)
    return library;
  /* Threads may have tables of their own, so the place of its cell stands for the function. */
  key = &g_array_index (names, double, function);
  if (g_hash_table_lookup_extended (self->modules, key, NULL, &first))
    return first;
  g_hash_table_insert (self->modules, key, (gpointer) library);
  return library;
}

void
hl_firefox_frames_locate (HlFirefoxFrames *self,
                          const HlFirefoxThread *thread,
                          HlId frame,
                          gboolean is_caller,
                          GArray *locations)
{
  HlId row = hl_firefox_get_index (thread, HL_FIREFOX_FRAME_FUNCTION, frame);
  HlId source = hl_firefox_get_index (thread, HL_FIREFOX_FUNCTION_SOURCE, row);
  const HlFirefoxLibrary *library = get_library (thread, frame, row);
  const char *url = source == HL_NONE
                        ? hl_firefox_get_string (thread, HL_FIREFOX_FUNCTION_FILE, row)
                        : hl_firefox_get_string (thread, HL_FIREFOX_SOURCE_FILE, source);
  HlFunction function = {
    .name = hl_firefox_get_string (thread, HL_FIREFOX_FUNCTION_NAME, row),
    .file = hl_json_intern_url (self->builder, url),
    .line = get_natural (thread, HL_FIREFOX_FUNCTION_LINE, row),
  };

  if (row == HL_NONE)
    {
      locate_raw (self, thread, frame, is_caller, locations);
      return;
    }
  if (function.name && g_str_has_prefix (function.name, "0x"))
    {
      /* The processed layout has moved each caller's address into its call already. */
      double address = hl_firefox_get_number (thread, HL_FIREFOX_FRAME_ADDRESS, frame);

      if (symbolize (self, library, address, TRUE, locations))
        return;
    }
  add_named (self, thread, frame, function, get_module (self, thread, row, library), locations);
}

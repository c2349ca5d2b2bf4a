/* Knows an interpreter by its symbols, which stripping keeps, and whatever its file is called. */

#include "sampler/python/hl-python-binaries.h"

#include <glib/gi18n.h>
#include <string.h>

#include "analysis/query/hl-origin.h"
#include "symbols/elf/hl-binary-private.h"

#define OLD_VERSION 1
#define FINAL_VERSION(minor) (0x030000f0 | (minor) << 16)

static gboolean
matches_name (const char *pattern, const char *path)
{
  const char *slash = strrchr (path, '/');

  return g_regex_match_simple (pattern, slash ? slash + 1 : path, G_REGEX_RAW | G_REGEX_ANCHORED,
                               0);
}

gboolean
hl_python_is_own_file (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);

  return hl_is_python_interpreter (name);
}

/* The symbol with the version came with 3.11. The two before are known by a function of each. */
static guint32
find_version (HlBinary *binary, gboolean may_be_hidden)
{
  guint64 address = hl_binary_find_definition (binary, "Py_Version", may_be_hidden, NULL);
  const guint8 *bytes = address ? hl_binary_get_bytes (binary, address, sizeof (guint32)) : NULL;
  guint32 version;

  if (bytes)
    {
      memcpy (&version, bytes, sizeof version);
      return MAX (version, OLD_VERSION);
    }
  if (hl_binary_find_definition (binary, "Py_NewRef", may_be_hidden, NULL))
    return FINAL_VERSION (10);
  if (hl_binary_find_definition (binary, "PyFrame_GetBack", may_be_hidden, NULL))
    return FINAL_VERSION (9);
  return OLD_VERSION;
}

static void
find_interpreter (HlPythonBinary *self, HlBinary *binary)
{
  /* A whole table of symbols is long, so it is searched only in a binary that has this section. */
  gboolean may_be_hidden = hl_binary_find_section (binary, ".PyRuntime") != NULL;
  guint64 runtime;

  if (!hl_binary_find_definition (binary, "PyEval_EvalCode", may_be_hidden, NULL))
    return;
  self->version = find_version (binary, may_be_hidden);
  self->evaluator_start = hl_binary_find_definition (binary, "_PyEval_EvalFrameDefault",
                                                     may_be_hidden, &self->evaluator_size);
  runtime = hl_binary_find_definition (binary, "_PyRuntime", may_be_hidden, NULL);
  if (hl_python_layout_init (&self->layout, self->version,
                             hl_binary_get_bytes (binary, runtime, HL_PYTHON_TABLE_BYTES)))
    self->runtime = runtime;
}

static HlPythonPart
find_part (const HlPythonBinary *self, HlImage *image)
{
  if (hl_python_is_own_file (image->path) || strstr (image->path, "/lib-dynload/"))
    return HL_PYTHON_PART_CORE;
  if (self->version != 0)
    return HL_PYTHON_PART_HOST;
  if (image->kind == HL_IMAGE_VDSO
      || matches_name ("lib(c|m|pthread|dl|rt)[.-](so|2\\.)|ld-(linux|musl|2\\.)", image->path))
    return HL_PYTHON_PART_C_LIBRARY;
  if (image->code && matches_name (".*\\.(cpython-.*|abi3t?)\\.so$", image->path))
    return HL_PYTHON_PART_EXTENSION;
  return HL_PYTHON_PART_NONE;
}

HlPythonBinary *
hl_python_binary_new (HlImage *image)
{
  HlPythonBinary *self = g_new0 (HlPythonBinary, 1);

  hl_image_open (image);
  if (image->file && image->code)
    {
      self->file = hl_image_file_ref (image->file);
      find_interpreter (self, image->code);
    }
  self->part = find_part (self, image);
  return self;
}

void
hl_python_binary_free (HlPythonBinary *self)
{
  g_clear_pointer (&self->file, hl_image_file_unref);
  g_clear_pointer (&self->methods, g_array_unref);
  g_free (self);
}

char *
hl_python_binary_explain (const HlPythonBinary *self)
{
  return g_strdup_printf (
      /* Translators: the path of a program, and two parts of version numbers */
      _ ("The Python in %s shows only its native frames. The sampler reads the final releases of "
         "3.%d to 3.%d; for another version, record with cProfile."),
      self->file->path, HL_OLDEST_PYTHON, HL_NEWEST_PYTHON);
}

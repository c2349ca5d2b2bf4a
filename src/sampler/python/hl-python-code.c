/* The address of a code object that has been freed is soon that of another, and often so are those
 * of its parts. So what is remembered holds only while the object has the same parts, and its
 * file the same name.
 *
 * Comparing those for every frame would be most of the time for which the program is stopped. So a
 * function of a real file is trusted for as long as it is in each stack. */

#include "sampler/python/hl-python-code.h"

#include <string.h>

#include "base/hl-id-table.h"
#include "sampler/python/hl-python-lines.h"

#define MAX_STRING_LENGTH 4096
#define MAX_LINE_TABLE_BYTES (8 << 20)
/* All is forgotten once the tables that were read add up to this, with this much for each object.
 */
#define MAX_KEPT_BYTES (64 << 20)
#define ENTRY_BYTES 256

/* A string's state, less the bits that say whether it is interned. */
#define STRING_WIDTH_MASK 7
#define STRING_IS_COMPACT (1 << 3)
#define STRING_IS_ASCII (1 << 4)

/* A string as Python keeps it. */
typedef struct
{
  guint length;
  guint width; /* of a character, in bytes */
  guint8 bytes[MAX_STRING_LENGTH * sizeof (gunichar)];
} String;

typedef struct
{
  guint64 name, lines; /* their addresses */
  guint32 file_hash;
  guint32 first_line;
} Parts;

typedef struct
{
  guint64 address; /* first, as the key */
  Parts parts;
  guint64 moment; /* at which it was last in a stack */
  gboolean
      is_fleeting; /* it is a top level or generated, and so may be freed as soon as it has run */
  HlPythonCode code;
} Entry;

struct _HlPythonCodes
{
  const HlPythonLayout *layout;
  HlNamedFrames *frames;
  int pid;
  guint64 code_type; /* or 0 */
  GHashTable *entries;
  gsize kept_bytes;
  guint64 moment, earlier_moment; /* the last two at which the process was read */
};

static void
free_entry (gpointer data)
{
  g_array_unref (((Entry *) data)->code.lines);
  g_free (data);
}

HlPythonCodes *
hl_python_codes_new (const HlPythonLayout *layout, HlNamedFrames *frames, int pid)
{
  HlPythonCodes *self = g_new (HlPythonCodes, 1);

  *self = (HlPythonCodes){
    .layout = layout,
    .frames = frames,
    .pid = pid,
    .entries = g_hash_table_new_full (hl_hash_int64, g_int64_equal, free_entry, NULL),
  };
  return self;
}

void
hl_python_codes_free (HlPythonCodes *self)
{
  g_hash_table_unref (self->entries);
  g_free (self);
}

/* Strings */

static gboolean
read_string (const HlPythonLayout *layout, HlRemoteMemory *memory, guint64 address, String *string)
{
  guint interned_bits = layout->is_free_threaded && layout->minor >= 14 ? 8 : 2;
  guint state =
      hl_remote_memory_get (memory, address + layout->at[HL_PY_STRING_STATE], 4) >> interned_bits;
  guint64 length = hl_remote_memory_get_word (memory, address + layout->at[HL_PY_STRING_LENGTH]);
  guint64 text = address + layout->at[HL_PY_STRING_HEADER];

  string->width = state & STRING_WIDTH_MASK;
  string->length = MIN (length, MAX_STRING_LENGTH);
  if (string->width != 1 && string->width != 2 && string->width != 4)
    return FALSE;
  /* Any other has the length and address of its UTF-8 here and, up to 3.11, one more length. */
  if (!(state & STRING_IS_COMPACT) || !(state & STRING_IS_ASCII))
    text += (layout->minor <= 11 ? 3 : 2) * sizeof (guint64);
  if (!(state & STRING_IS_COMPACT))
    text = hl_remote_memory_get_word (memory, text);
  return hl_remote_memory_read (memory, text, string->bytes,
                                (gsize) string->length * string->width);
}

static char *
convert_string (const String *string)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < string->length; i++)
    {
      gunichar character = 0;

      memcpy (&character, string->bytes + (gsize) i * string->width, string->width);
      g_string_append_unichar (text, g_unichar_validate (character) ? character : 0xfffd);
    }
  return g_string_free (text, FALSE);
}

/* Names */

/* Returns the part of a path from which a module is imported, or NULL if that is not known. */
static const char *
find_import_path (const char *file)
{
  const char *packages = g_strrstr (file, "-packages/");
  const char *library = g_strrstr (file, "/lib/python3") ?: g_strrstr (file, "/lib64/python3");
  const char *slash = NULL;

  if (packages)
    slash = strchr (packages, '/');
  else if (library)
    slash = strchr (strstr (library, "/python3") + 1, '/');
  return slash ? slash + 1 : NULL;
}

char *
hl_python_name_module (const char *file)
{
  g_autoptr (GString) path = NULL;
  const char *import_path, *name;

  g_return_val_if_fail (file != NULL, NULL);

  if (g_str_has_prefix (file, "<frozen "))
    return g_strconcat ("<module ", file + strlen ("<frozen "), NULL);
  if (file[0] == '<' || file[0] == '\0')
    return g_strdup ("<module>");

  import_path = find_import_path (file);
  path = g_string_new (import_path ? import_path : file);
  if (g_str_has_suffix (path->str, ".py"))
    g_string_truncate (path, path->len - strlen (".py"));
  if (g_str_has_suffix (path->str, "/__init__") || g_str_has_suffix (path->str, "/__main__"))
    g_string_truncate (path, path->len - strlen ("/__init__"));
  name = strrchr (path->str, '/');
  return g_strdup_printf ("<module %s>",
                          name && !import_path ? name + 1 : g_strdelimit (path->str, "/", '.'));
}

static gboolean
is_import_machinery (const char *file)
{
  return g_str_has_prefix (file, "<frozen importlib._bootstrap")
         || g_str_equal (file, "<frozen zipimport>");
}

static guint64
name_frame (HlPythonCodes *self, const char *name, const char *file, guint32 first_line)
{
  g_autofree char *link = g_strdup_printf ("/proc/%d/cwd", self->pid);
  g_autofree char *folder = file[0] == '/' || file[0] == '<' ? NULL : g_file_read_link (link, NULL);
  g_autofree char *module = g_str_equal (name, "<module>") ? hl_python_name_module (file) : NULL;

  return hl_named_frames_intern (
      self->frames, &(HlNamedFunction){ .name = module ? module : name,
                                        .file = file,
                                        .folder = folder,
                                        .line = first_line,
                                        .flags = HL_FUNCTION_INTERPRETED | HL_FUNCTION_PYTHON });
}

/* Code objects */

/* The type is known by its name: a program that uses `PyCode_Type` may have a copy of its own. */
static gboolean
is_code (HlPythonCodes *self, HlRemoteMemory *memory, guint64 address)
{
  const guint32 *at = self->layout->at;
  guint64 type = hl_remote_memory_get_word (memory, address + at[HL_PY_OBJECT_TYPE]);
  char name[sizeof "code"];

  if (self->code_type == 0
      && hl_remote_memory_read (
          memory, hl_remote_memory_get_word (memory, type + at[HL_PY_TYPE_NAME]), name, sizeof name)
      && memcmp (name, "code", sizeof name) == 0)
    self->code_type = type;
  return type != 0 && type == self->code_type;
}

static Entry *
read_entry (HlPythonCodes *self, HlRemoteMemory *memory, const Parts *parts, const String *raw_file)
{
  const guint32 *at = self->layout->at;
  guint64 size = hl_remote_memory_get_word (memory, parts->lines + at[HL_PY_BYTES_SIZE]);
  g_autofree char *file = convert_string (raw_file);
  g_autofree char *name = NULL;
  g_autofree guint8 *table = NULL;
  String raw_name;
  Entry *entry;

  if (size > MAX_LINE_TABLE_BYTES || !read_string (self->layout, memory, parts->name, &raw_name))
    return NULL;
  table = g_malloc (size);
  if (!hl_remote_memory_read (memory, parts->lines + at[HL_PY_BYTES_DATA], table, size))
    return NULL;
  name = convert_string (&raw_name);

  entry = g_new (Entry, 1);
  entry->parts = *parts;
  entry->is_fleeting = file[0] == '<' || g_str_equal (name, "<module>");
  entry->code = (HlPythonCode){
    .frame = name_frame (self, name, file, parts->first_line),
    .first_line = parts->first_line,
    .lines = hl_python_lines_decode (self->layout->minor, table, size, parts->first_line),
    .is_importing = is_import_machinery (file),
  };
  self->kept_bytes += ENTRY_BYTES + size;
  return entry;
}

/* Returns FALSE if it is no code object, or one that tracebacks never show. */
static gboolean
read_parts (HlPythonCodes *self,
            HlRemoteMemory *memory,
            guint64 address,
            Parts *parts,
            String *file)
{
  const guint32 *at = self->layout->at;
  guint64 file_address;

  if (address == 0 || !is_code (self, memory, address))
    return FALSE;
  file_address = hl_remote_memory_get_word (memory, address + at[HL_PY_CODE_FILE]);
  parts->name = hl_remote_memory_get_word (memory, address + at[HL_PY_CODE_NAME]);
  parts->lines = hl_remote_memory_get_word (memory, address + at[HL_PY_CODE_LINES]);
  parts->first_line = hl_remote_memory_get (memory, address + at[HL_PY_CODE_FIRST_LINE], 4);
  /* The code that the interpreter puts around __init__() has its name for a file. */
  if (file_address == parts->name || !read_string (self->layout, memory, file_address, file))
    return FALSE;
  parts->file_hash = hl_hash_bytes (file->bytes, (gsize) file->length * file->width);
  return TRUE;
}

const HlPythonCode *
hl_python_codes_find (HlPythonCodes *self, HlRemoteMemory *memory, guint64 address)
{
  guint64 moment = hl_remote_memory_get_moment (memory);
  Entry *entry = g_hash_table_lookup (self->entries, &address);
  String file;
  Parts parts;

  if (moment != self->moment)
    {
      self->earlier_moment = self->moment;
      self->moment = moment;
    }
  if (entry && entry->moment == self->earlier_moment && !entry->is_fleeting)
    entry->moment = moment;
  if (entry && entry->moment == moment)
    return &entry->code;
  if (!read_parts (self, memory, address, &parts, &file))
    return NULL;
  if (!entry || memcmp (&entry->parts, &parts, sizeof parts) != 0)
    {
      if (self->kept_bytes > MAX_KEPT_BYTES)
        {
          g_hash_table_remove_all (self->entries);
          self->kept_bytes = 0;
        }
      entry = read_entry (self, memory, &parts, &file);
      if (!entry)
        return NULL;
      entry->address = address;
      g_hash_table_add (self->entries, entry);
    }
  entry->moment = moment;
  return &entry->code;
}

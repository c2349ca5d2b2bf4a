/* Searches the data, as an array of words, for what has the shape of a table of PyMethodDef. The
 * word that points to such a table is in a module's definition, a type, or a type's slots, and so
 * leads to the name of its owner. All these structs are the same from 3.9 on. */

#include "sampler/python/hl-python-methods.h"

#include <string.h>

#include "base/hl-id-table.h"
#include "symbols/elf/hl-binary-private.h"
#include "symbols/unwind/hl-function-extent.h"

#define WORD_BYTES sizeof (guint64)
#define MAX_DATA_BYTES (64 << 20)
#define MAX_NAME_LENGTH 96
#define METHOD_WORDS 4
#define MAX_METHOD_FLAGS 0x3ff
#define METHODS_SLOT 64
#define MAX_SLOTS 100

/* How many words after its name a struct has each of these. */
#define MODULE_METHODS 3
#define SPECIFICATION_SLOTS 3
#define TYPE_AS_SEQUENCE 10
#define TYPE_AS_MAPPING 11
#define TYPE_METHODS 26

/* The operators that are worth a frame: they search, or they box an element of an array. */
static const struct
{
  const char *type;
  guint table, index;
  const char *name;
} operators[] = {
  { "list", TYPE_AS_SEQUENCE, 7, "__contains__" },
  { "tuple", TYPE_AS_SEQUENCE, 7, "__contains__" },
  { "numpy.ndarray", TYPE_AS_SEQUENCE, 3, "__getitem__" },
  { "numpy.ndarray", TYPE_AS_SEQUENCE, 7, "__contains__" },
  { "numpy.ndarray", TYPE_AS_MAPPING, 1, "__getitem__" },
  { "numpy.ndarray", TYPE_AS_MAPPING, 2, "__setitem__" },
};

/* NumPy's table of its C interface has the array type third, and these at fixed places. */
#define NUMPY_ARRAY_TYPE 2
static const struct
{
  guint index;
  const char *name;
} numpy_functions[] = {
  { 54, "PyArray_ObjectType" },
  { 60, "PyArray_Scalar" },
  { 69, "PyArray_FromAny" },
  { 109, "PyArray_FromArray" },
};

/* Addresses are those of the process, unless they are said to be the binary's. */
typedef struct
{
  const HlBinary *binary;
  guint64 bias;
  guint64 start; /* of the data */
  gsize n_words;
  guint64 *words;
  GHashTable *referrers; /* from an address in the data to the first word that has it */
  GArray *methods;
} Search;

static guint64
get_word (const Search *search, guint64 address, gint64 index)
{
  guint64 at = (address - search->start) / WORD_BYTES + index;

  return at < search->n_words ? search->words[at] : 0;
}

/* Returns the address of a word that points to `address`, or 0. */
static guint64
find_referrer (const Search *search, guint64 address)
{
  const guint64 *word = g_hash_table_lookup (search->referrers, &address);

  return word ? search->start + (word - search->words) * WORD_BYTES : 0;
}

/* Returns the name at an address, which may have dots; or NULL. */
static const char *
get_name (const Search *search, guint64 address)
{
  for (gsize length = 0; length < MAX_NAME_LENGTH; length++)
    {
      const char *text =
          (const char *) hl_binary_get_bytes (search->binary, address - search->bias, length + 1);

      if (!text || text[length] == '\0')
        return length > 0 ? text : NULL;
      if (!g_ascii_isalnum (text[length]) && text[length] != '_' && text[length] != '.')
        break;
    }
  return NULL;
}

static void
add_method (Search *search, guint64 function, const char *owner, const char *name)
{
  HlPythonMethod method = { .start = function - search->bias };
  const char *dot = owner ? strrchr (owner, '.') : NULL;

  method.end = hl_binary_find_function_end (search->binary, method.start);
  if (method.end == 0)
    return;
  method.name = !owner || g_str_equal (owner, "builtins")
                    ? g_strdup (name)
                    : g_strconcat (dot ? dot + 1 : owner, ".", name, NULL);
  g_array_append_val (search->methods, method);
}

/* Types */

static void
add_numpy_functions (Search *search, guint64 type_name)
{
  /* The header before a type's name is longer in a free-threaded build. */
  for (guint n_header_words = 3; n_header_words <= 5; n_header_words += 2)
    for (gsize i = NUMPY_ARRAY_TYPE; i < search->n_words; i++)
      {
        guint64 table = search->start + (i - NUMPY_ARRAY_TYPE) * WORD_BYTES;

        if (search->words[i] != type_name - n_header_words * WORD_BYTES
            || g_strcmp0 (
                   get_name (search,
                             get_word (search, get_word (search, table, NUMPY_ARRAY_TYPE + 1),
                                       n_header_words)),
                   "numpy.dtype")
                   != 0)
          continue;
        for (guint f = 0; f < G_N_ELEMENTS (numpy_functions); f++)
          add_method (search, get_word (search, table, numpy_functions[f].index), NULL,
                      numpy_functions[f].name);
      }
}

/* `type_name` is the address of the word that points to `name`. */
static void
add_operators (Search *search, guint64 type_name, const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (operators); i++)
    if (g_str_equal (name, operators[i].type))
      add_method (
          search,
          get_word (search, get_word (search, type_name, operators[i].table), operators[i].index),
          name, operators[i].name);
  if (g_str_equal (name, "numpy.ndarray"))
    add_numpy_functions (search, type_name);
}

/* A slot is a number and a pointer. The type's specification points to the first of them. */
static const char *
find_slot_owner (const Search *search, guint64 slot)
{
  for (guint i = 0; i < MAX_SLOTS; i++, slot -= 2 * WORD_BYTES)
    {
      guint64 referrer = find_referrer (search, slot);

      if (referrer != 0)
        return get_name (search, get_word (search, referrer, -SPECIFICATION_SLOTS));
    }
  return NULL;
}

/* Returns the name of what has a table of methods, or NULL. Adds the operators of a type. */
static const char *
visit_owner (Search *search, guint64 table)
{
  guint64 referrer = find_referrer (search, table);
  const char *name;

  if (referrer == 0)
    return NULL;
  if (get_word (search, referrer, -1) == METHODS_SLOT)
    return find_slot_owner (search, referrer - WORD_BYTES);
  name = get_name (search, get_word (search, referrer, -MODULE_METHODS));
  if (name)
    return name;
  name = get_name (search, get_word (search, referrer, -TYPE_METHODS));
  if (name)
    add_operators (search, referrer - TYPE_METHODS * WORD_BYTES, name);
  return name;
}

/* Tables */

/* A row has a name, a function, flags, and a text or NULL. */
static gboolean
is_method (const Search *search, gsize at)
{
  const guint64 *row = search->words + at;

  return at + METHOD_WORDS <= search->n_words && row[2] != 0 && row[2] <= MAX_METHOD_FLAGS
         && row[1] - search->bias < search->binary->facts.text_end && get_name (search, row[0])
         && hl_binary_find_function_end (search->binary, row[1] - search->bias) != 0;
}

static void
add_tables (Search *search)
{
  const char *owner = NULL;

  for (gsize at = 0; at < search->n_words;)
    {
      guint64 address = search->start + at * WORD_BYTES;
      const char *name;

      if (!is_method (search, at))
        {
          /* A row may also lead to a function of another binary, and the table goes on after it. */
          gboolean is_row = owner && get_name (search, search->words[at]);

          at += is_row ? METHOD_WORDS : 1;
          owner = is_row ? owner : NULL;
          continue;
        }
      if (find_referrer (search, address) != 0)
        owner = visit_owner (search, address) ?: owner;
      name = get_name (search, search->words[at]);
      /* The interpreter uses special methods for its own ends, all the time. */
      if (!g_str_has_prefix (name, "__"))
        add_method (search, search->words[at + 1], owner, name);
      at += METHOD_WORDS;
    }
}

static int
compare_methods (gconstpointer left, gconstpointer right)
{
  const HlPythonMethod *a = left, *b = right;

  return (a->start > b->start) - (a->start < b->start);
}

/* A function that serves under several names gets none: any might be the wrong one. */
static GArray *
keep_unambiguous (GArray *found)
{
  GArray *methods = g_array_new (FALSE, FALSE, sizeof (HlPythonMethod));
  HlPythonMethod *rows = (HlPythonMethod *) found->data;

  g_array_sort (found, compare_methods);
  for (guint first = 0, end; first < found->len; first = end)
    {
      gboolean has_one_name = TRUE;

      for (end = first + 1; end < found->len && rows[end].start == rows[first].start; end++)
        has_one_name &= g_str_equal (rows[end].name, rows[first].name);
      if (has_one_name)
        {
          g_array_append_val (methods, rows[first]);
          rows[first].name = NULL;
        }
    }
  return methods;
}

static void
clear_method (gpointer data)
{
  g_free (((HlPythonMethod *) data)->name);
}

/* Reads from the first writable segment to the end of the last. What lies between stays 0. Returns
 * FALSE if the memory is not there. */
static gboolean
read_data (Search *search, HlMemoryCopier copy, gpointer data)
{
  const GArray *segments = search->binary->segments;

  for (guint i = 0; i < segments->len; i++)
    {
      const GElf_Phdr *segment = &g_array_index (segments, GElf_Phdr, i);
      guint64 start = (segment->p_vaddr + search->bias) & ~(WORD_BYTES - 1);
      gsize first, n_words = segment->p_filesz / WORD_BYTES;

      if (!(segment->p_flags & PF_W))
        continue;
      if (search->n_words == 0)
        search->start = start;
      first = (start - search->start) / WORD_BYTES;
      if (first < search->n_words || first + n_words > MAX_DATA_BYTES / WORD_BYTES || n_words == 0)
        continue;
      search->words = g_renew (guint64, search->words, first + n_words);
      memset (search->words + search->n_words, 0, (first + n_words - search->n_words) * WORD_BYTES);
      search->n_words = first + n_words;
      if (copy (data, start, search->words + first, n_words * WORD_BYTES) == 0)
        return FALSE;
    }
  return TRUE;
}

GArray *
hl_python_methods_find (const HlBinary *binary, guint64 bias, HlMemoryCopier copy, gpointer data)
{
  g_autoptr (GHashTable) referrers = g_hash_table_new (hl_hash_int64, g_int64_equal);
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (HlPythonMethod));
  Search search = { .binary = binary, .bias = bias, .referrers = referrers, .methods = found };
  GArray *methods;

  g_return_val_if_fail (binary != NULL && copy != NULL, NULL);

  g_array_set_clear_func (found, clear_method);
  if (!read_data (&search, copy, data))
    {
      g_free (search.words);
      return NULL;
    }
  for (gsize i = 0; i < search.n_words; i++)
    if (search.words[i] - search.start < search.n_words * WORD_BYTES
        && !g_hash_table_contains (referrers, &search.words[i]))
      g_hash_table_add (referrers, &search.words[i]);
  add_tables (&search);
  g_free (search.words);

  methods = keep_unambiguous (found);
  g_array_set_clear_func (methods, clear_method);
  return methods;
}

HlPythonMethod *
hl_python_methods_look_up (GArray *methods, guint64 address)
{
  guint n = hl_count_at_or_below (methods->data, methods->len, sizeof (HlPythonMethod), address);
  HlPythonMethod *method = n > 0 ? &g_array_index (methods, HlPythonMethod, n - 1) : NULL;

  return method && address < method->end ? method : NULL;
}

/* The caller's instruction names what it imports. That is looked up among the exports of all the
 * runtime's libraries, since MPI's jump from one to another. */

#include "symbols/unwind/hl-runtime-entries.h"

#include <string.h>

#include "model/waits/hl-runtimes.h"
#include "symbols/disasm/hl-callees.h"

#define IMPORT_SUFFIX "@plt"

typedef struct
{
  HlBinary *binary; /* NULL if the image has none, or was not added */
  HlSymbolizer *symbolizer;
  HlRuntime runtime;
  /* NULL until a call from it is read. */
  HlCalleeReader *reader;
  GHashTable *calls; /* from a place to an Entry, or to NULL */
} Module;

/* A function that a runtime exports. */
typedef struct
{
  HlId location;
  char *mpi_call; /* nullable */
} Entry;

struct _HlRuntimeEntries
{
  HlBuilder *builder;
  GArray *modules;     /* by the index of the image */
  GHashTable *entries; /* from a name to an Entry, or to NULL */
};

static void
clear_module (gpointer data)
{
  Module *module = data;

  g_clear_pointer (&module->reader, hl_callee_reader_free);
  g_clear_pointer (&module->calls, g_hash_table_unref);
}

static void
free_entry (gpointer data)
{
  Entry *entry = data;

  if (entry)
    g_free (entry->mpi_call);
  g_free (entry);
}

HlRuntimeEntries *
hl_runtime_entries_new (HlBuilder *builder)
{
  HlRuntimeEntries *self = g_new0 (HlRuntimeEntries, 1);

  self->builder = builder;
  self->modules = g_array_new (FALSE, TRUE, sizeof (Module));
  g_array_set_clear_func (self->modules, clear_module);
  self->entries = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_entry);
  return self;
}

void
hl_runtime_entries_free (HlRuntimeEntries *self)
{
  g_array_unref (self->modules);
  g_hash_table_unref (self->entries);
  g_free (self);
}

void
hl_runtime_entries_add_image (HlRuntimeEntries *self, HlImage *image, HlSymbolizer *symbolizer)
{
  if (!image->names)
    return;
  if (image->index >= self->modules->len)
    g_array_set_size (self->modules, image->index + 1);
  g_array_index (self->modules, Module, image->index) = (Module){
    .binary = image->names,
    .symbolizer = symbolizer,
    .runtime = hl_module_get_runtime (image->path),
  };
}

static Module *
get_module (const HlRuntimeEntries *self, const HlImage *image)
{
  Module *module;

  if (!image || image->index >= self->modules->len)
    return NULL;
  module = &g_array_index (self->modules, Module, image->index);
  return module->binary ? module : NULL;
}

/* The entry is located as a sample at its start would be. So it is one function with those samples,
 * even where its library prefers another name, as "PMPI_Wait" to "MPI_Wait". */
static Entry *
new_entry (const HlRuntimeEntries *self, const char *name)
{
  for (guint i = 0; i < self->modules->len; i++)
    {
      const Module *module = &g_array_index (self->modules, Module, i);
      guint64 address = module->runtime != HL_RUNTIME_NONE
                            ? hl_binary_find_definition (module->binary, name, FALSE, NULL)
                            : 0;

      if (address != 0)
        {
          Entry *entry = g_new (Entry, 1);

          entry->location = hl_symbolizer_locate_flat (module->symbolizer, address);
          entry->mpi_call = hl_dup_mpi_call (name);
          return entry;
        }
    }
  return NULL;
}

static Entry *
read_call (HlRuntimeEntries *self, HlCalleeReader *reader, guint64 address)
{
  g_autofree char *name = hl_callee_reader_dup_name (reader, address);
  gpointer entry;

  if (!name || !g_str_has_suffix (name, IMPORT_SUFFIX))
    return NULL;
  name[strlen (name) - strlen (IMPORT_SUFFIX)] = '\0';
  if (!g_hash_table_lookup_extended (self->entries, name, NULL, &entry))
    {
      entry = new_entry (self, name);
      g_hash_table_insert (self->entries, g_steal_pointer (&name), entry);
    }
  return entry;
}

/* Returns the entry that the call at a place leads to, or NULL. */
static const Entry *
find_entry (HlRuntimeEntries *self, const HlImage *image, guint64 place)
{
  Module *module = get_module (self, image);
  gpointer entry = NULL;
  guint64 address;

  if (!module || module->runtime != HL_RUNTIME_NONE)
    return NULL;
  if (!module->reader)
    {
      module->reader = hl_callee_reader_new_for_binary (module->binary);
      module->calls = g_hash_table_new (NULL, NULL);
    }
  if (g_hash_table_lookup_extended (module->calls, GSIZE_TO_POINTER (place), NULL, &entry))
    return entry;
  if (hl_image_find_address (image, place, &address))
    entry = read_call (self, module->reader, address);
  g_hash_table_insert (module->calls, GSIZE_TO_POINTER (place), entry);
  return entry;
}

/* Whether a function is the entry itself, or the same call of MPI in another binding. */
static gboolean
stands_for_entry (const HlProfile *profile, HlId function, const Entry *entry)
{
  const char *name = profile->functions[function].name;
  g_autofree char *mpi_call = NULL;

  /* By name, since a library may have several versions of a function. */
  if (g_str_equal (name, profile->functions[profile->locations[entry->location].function].name))
    return TRUE;
  /* Open MPI's "ompi_mpi_finalize" is named after the call, but is an inner function. */
  if (!entry->mpi_call || g_str_has_prefix (name, "ompi_mpi_"))
    return FALSE;
  mpi_call = hl_dup_mpi_call (name);
  return g_strcmp0 (mpi_call, entry->mpi_call) == 0;
}

HlId
hl_runtime_entries_find (HlRuntimeEntries *self,
                         const HlImage *caller,
                         guint64 place,
                         const HlImage *callee,
                         HlId location)
{
  const Module *module = get_module (self, callee);
  const HlProfile *profile;
  const Entry *entry;

  if (!module || module->runtime == HL_RUNTIME_NONE)
    return HL_NONE;
  entry = find_entry (self, caller, place);
  profile = hl_builder_peek (self->builder);
  if (!entry || stands_for_entry (profile, profile->locations[location].function, entry))
    return HL_NONE;
  return entry->location;
}

/* Finds the calls that cross into a library, and keeps the name and purpose of what each calls. */

#include "analysis/findings/hl-entries.h"

#include "analysis/findings/python/hl-python-calls.h"
#include "analysis/query/hl-name-parts.h"
#include "symbols/disasm/hl-callees.h"

/* These bound the code that is read: a binary is opened only if its calls have this share. */
#define LEAST_MODULE_SHARE 0.01
#define MAX_SITES 4096

struct _HlEntries
{
  HlDetection *detection;
  GPtrArray *names;
  GHashTable *name_ids;
  HlId *function_names; /* for each function, its id among the names plus one; 0 until needed */
  GHashTable *by_site;  /* the HlEntry that each location's instruction calls, where known */
  GHashTable *by_python_call; /* the HlEntry for a site and a callee, once it was needed */
};

/* A call to code that is not the user's. */
typedef struct
{
  HlId site;
  HlId callee;
  gint64 cost;
  gboolean is_inlined;
} Call;

typedef struct
{
  HlId location;
  HlId module;
  guint64 address;
  gint64 cost;
} Site;

/* Sets `call` to the next one with a cost, among stacks or arcs. `index` starts at 0. */
static gboolean
next_call (const HlDetection *detection, HlId *index, Call *call)
{
  const HlCallGraphPrivate *graph = hl_call_graph_get_private (detection->graph);
  const HlProfile *profile = detection->profile;

  while (*index < (graph->arcs ? profile->n_arcs : profile->n_stacks)
         && !hl_is_cancelled_at (detection->cancellable, *index))
    {
      HlId i = (*index)++;

      if (graph->arcs)
        *call = (Call){ .site = profile->arcs[i].site,
                        .callee = profile->arcs[i].callee,
                        .cost = hl_arc_graph_get_arc (graph->arcs, i).cost };
      else if (profile->stack_parent[i] != HL_NONE)
        *call = (Call){ .site = profile->stack_location[profile->stack_parent[i]],
                        .callee = hl_profile_get_stack_function (profile, i),
                        .cost = graph->stack_total[i],
                        .is_inlined = profile->locations[profile->stack_location[i]].is_inlined };
      else
        continue;
      if (call->cost > 0 && !hl_detection_is_users (detection, call->callee))
        return TRUE;
    }
  return FALSE;
}

/* Takes `name`. */
static HlId
intern_name (HlEntries *self, char *name)
{
  gpointer id;

  if (g_hash_table_lookup_extended (self->name_ids, name, NULL, &id))
    {
      g_free (name);
      return GPOINTER_TO_UINT (id);
    }
  g_hash_table_insert (self->name_ids, name, GUINT_TO_POINTER (self->names->len));
  g_ptr_array_add (self->names, name);
  return self->names->len - 1;
}

/* Whether an instruction makes the call, from the user's code or from one module to another. */
static gboolean
is_worth_reading (const HlDetection *detection, const Call *call)
{
  const HlProfile *profile = detection->profile;
  const HlLocation *at = &profile->locations[call->site];
  HlId module = profile->functions[at->function].module;

  if (call->is_inlined || at->address == 0 || module == HL_NONE
      || detection->graph->origins[call->callee] != HL_ORIGIN_LIBRARY)
    return FALSE;
  return module != profile->functions[call->callee].module || at->is_inlined
         || hl_detection_is_users (detection, at->function);
}

static int
compare_costs (gconstpointer left, gconstpointer right)
{
  return hl_compare_descending (((const Site *) left)->cost, ((const Site *) right)->cost);
}

static int
compare_addresses (gconstpointer left, gconstpointer right)
{
  const Site *a = left, *b = right;

  if (a->module != b->module)
    return hl_compare_ascending (a->module, b->module);
  return (a->address > b->address) - (a->address < b->address);
}

/* Returns the costliest sites that are worth reading, by module and address. */
static GArray *
choose_sites (const HlDetection *detection)
{
  const HlProfile *profile = detection->profile;
  g_autofree gint64 *by_location = g_new0 (gint64, profile->n_locations);
  g_autofree double *by_module = g_new0 (double, profile->n_modules);
  GArray *sites = g_array_new (FALSE, FALSE, sizeof (Site));
  Call call;

  for (HlId i = 0; next_call (detection, &i, &call);)
    if (is_worth_reading (detection, &call))
      {
        by_location[call.site] = hl_add_known (by_location[call.site], call.cost);
        by_module[profile->functions[profile->locations[call.site].function].module] += call.cost;
      }
  for (HlId i = 0; i < profile->n_locations; i++)
    {
      Site site = { .location = i,
                    .module = profile->functions[profile->locations[i].function].module,
                    .address = profile->locations[i].address,
                    .cost = by_location[i] };

      if (site.cost > 0 && by_module[site.module] >= LEAST_MODULE_SHARE * detection->graph->total)
        g_array_append_val (sites, site);
    }
  g_array_sort (sites, compare_costs);
  g_array_set_size (sites, MIN (sites->len, MAX_SITES));
  g_array_sort (sites, compare_addresses);
  return sites;
}

static void
read_site (HlEntries *self, HlCalleeReader *reader, const Site *site)
{
  g_autofree char *name = hl_callee_reader_dup_name (reader, site->address);
  gboolean is_import = name && g_str_has_suffix (name, "@plt");
  HlEntry entry = { 0 };

  if (!name || name[0] == '@')
    return;
  if (is_import)
    *strrchr (name, '@') = '\0';
  entry.purpose = hl_find_library_purpose (name);
  /* Within a module, the call may be to a function of the user's that jumps on to a library. */
  if (!is_import && entry.purpose == HL_PURPOSE_NONE)
    return;
  entry.name = intern_name (self, hl_shorten_name (name));
  g_hash_table_insert (self->by_site, GUINT_TO_POINTER (site->location),
                       g_memdup2 (&entry, sizeof entry));
}

static void
read_sites (HlEntries *self)
{
  const HlDetection *detection = self->detection;
  g_autoptr (GArray) sites = choose_sites (detection);
  g_autoptr (HlCalleeReader) reader = NULL;
  HlId module = HL_NONE;

  for (guint i = 0; i < sites->len && !g_cancellable_is_cancelled (detection->cancellable); i++)
    {
      const Site *site = &g_array_index (sites, Site, i);

      if (site->module != module)
        {
          module = site->module;
          g_clear_pointer (&reader, hl_callee_reader_free);
          reader = hl_callee_reader_new (detection->profile, module);
        }
      read_site (self, reader, site);
    }
}

/* Cost flows among arcs by the purposes of functions, and not by those of calls. */
static void
give_purposes_to_addresses (const HlEntries *self)
{
  HlDetection *detection = self->detection;
  const HlProfile *profile = detection->profile;

  for (const HlArc *arc = profile->arcs; arc < profile->arcs + profile->n_arcs; arc++)
    {
      const HlEntry *entry = g_hash_table_lookup (self->by_site, GUINT_TO_POINTER (arc->site));

      if (entry && detection->purposes[arc->callee] == HL_PURPOSE_NONE
          && g_str_has_prefix (profile->functions[arc->callee].name, "0x"))
        detection->purposes[arc->callee] = entry->purpose;
    }
}

HlEntries *
hl_entries_new (HlDetection *detection)
{
  HlEntries *self = g_new (HlEntries, 1);

  *self = (HlEntries){
    .detection = detection,
    .names = g_ptr_array_new_with_free_func (g_free),
    .name_ids = g_hash_table_new (g_str_hash, g_str_equal),
    .function_names = g_new0 (HlId, detection->profile->n_functions),
    .by_site = g_hash_table_new_full (NULL, NULL, NULL, g_free),
    .by_python_call = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, g_free),
  };
  if (detection->is_effort && detection->profile->n_modules > 0)
    read_sites (self);
  if (g_hash_table_size (self->by_site) > 0)
    give_purposes_to_addresses (self);
  return self;
}

void
hl_entries_free (HlEntries *self)
{
  g_hash_table_unref (self->by_python_call);
  g_hash_table_unref (self->by_site);
  g_free (self->function_names);
  g_hash_table_unref (self->name_ids);
  g_ptr_array_unref (self->names);
  g_free (self);
}

HlEntry
hl_entries_find (HlEntries *self, HlId site, HlId callee)
{
  const HlDetection *detection = self->detection;
  HlOrigin origin = detection->graph->origins[callee];
  HlLibraryPurpose purpose = detection->purposes[callee];
  const HlEntry *called = g_hash_table_lookup (self->by_site, GUINT_TO_POINTER (site));

  if (called && origin == HL_ORIGIN_LIBRARY)
    {
      HlEntry entry = *called;

      if (entry.purpose == HL_PURPOSE_NONE)
        entry.purpose = purpose;
      return entry;
    }
  if (origin == HL_ORIGIN_ARTIFICIAL && purpose == HL_PURPOSE_NONE)
    return (HlEntry){ .name = HL_NONE };

  if (self->function_names[callee] == 0)
    self->function_names[callee] =
        intern_name (self, hl_dup_short_name (detection->profile, callee)) + 1;
  return (HlEntry){ .name = self->function_names[callee] - 1,
                    .purpose = purpose,
                    .is_nameless = hl_is_nameless (detection->profile->functions[callee].name) };
}

static HlEntry
make_python_entry (HlEntries *self, const HlPythonCall *call)
{
  const HlDetection *detection = self->detection;
  char *name = hl_python_dup_public_name (detection->profile, call->callee,
                                          hl_detection_find_statement (detection, call->site));
  HlEntry entry = { .name = HL_NONE };

  if (name)
    {
      entry.purpose = hl_find_python_purpose (name);
      entry.name = intern_name (self, name);
    }
  return entry;
}

HlEntry
hl_entries_find_python (HlEntries *self, HlId stack)
{
  const HlPythonCall *call = &self->detection->python->stacks[stack];
  guint64 key = (guint64) call->site << 32 | call->callee;
  HlEntry *entry;

  if (call->callee == HL_NONE)
    return (HlEntry){ .name = HL_NONE };
  entry = g_hash_table_lookup (self->by_python_call, &key);
  if (!entry)
    {
      entry = g_new (HlEntry, 1);
      *entry = make_python_entry (self, call);
      g_hash_table_insert (self->by_python_call, g_memdup2 (&key, sizeof key), entry);
    }
  return *entry;
}

HlId
hl_entries_add_name (HlEntries *self, const char *name)
{
  return intern_name (self, g_strdup (name));
}

const char *
hl_entries_get_name (const HlEntries *self, HlId name)
{
  return self->names->pdata[name];
}

static gboolean
is_at_place (const HlProfile *profile, HlId site, HlFindingPlace place)
{
  const HlLocation *at = &profile->locations[site];

  return at->function == place.function
         && (place.line == 0 || (at->line == place.line && at->file == place.file));
}

static void
sum_native_calls (HlEntries *self, HlFindingPlace place, GHashTable *by_name)
{
  Call call;

  for (HlId i = 0; next_call (self->detection, &i, &call);)
    if (is_at_place (self->detection->profile, call.site, place))
      hl_sums_add (by_name, hl_entries_find (self, call.site, call.callee).name, call.cost);
}

static void
sum_python_calls (HlEntries *self, HlFindingPlace place, GHashTable *by_name)
{
  const HlDetection *detection = self->detection;
  const gint64 *stack_self = hl_call_graph_get_private (detection->graph)->stack_self;

  for (HlId s = 0; s < detection->profile->n_stacks; s++)
    {
      HlId site = detection->python->stacks[s].site;

      if (site != HL_NONE && stack_self[s] > 0 && !detection->is_claimed[s]
          && is_at_place (detection->profile, site, place))
        hl_sums_add (by_name, hl_entries_find_python (self, s).name, stack_self[s]);
    }
}

char *
hl_entries_dup_costliest (HlEntries *self, HlFindingPlace place)
{
  const HlDetection *detection = self->detection;
  g_autoptr (GHashTable) by_name = hl_sums_new ();
  HlId costliest;

  if (detection->python && hl_function_is_python (detection->profile, place.function))
    sum_python_calls (self, place, by_name);
  else
    sum_native_calls (self, place, by_name);
  g_hash_table_remove (by_name, GUINT_TO_POINTER (HL_NONE));
  hl_sums_take_greatest (by_name, &costliest);
  return costliest == HL_NONE ? NULL : g_strdup (hl_entries_get_name (self, costliest));
}

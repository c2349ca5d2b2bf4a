/* Keeps stacks as a tree of rows, each a parent and a site. Adding one is the inner loop of reading
 * a recording, so names are left to the describer's threads, and are joined to the tree only when
 * it is exported. */

#include "symbols/unwind/hl-stack-table.h"

#include <glib/gi18n.h>

#include "base/hl-id-table.h"
#include "symbols/elf/hl-describer.h"
#include "symbols/elf/hl-symbolizer.h"
#include "symbols/hl-outlined.h"
#include "symbols/jit/hl-jit-sites.h"
#include "symbols/jit/hl-v8-names.h"
#include "symbols/unwind/hl-runtime-entries.h"

#define N_LAST_STACKS 64

/* The first rows are no frames, but the roots under which each kind of stack hangs. */
enum
{
  ROOT_COMPLETE,
  ROOT_BROKEN,
  ROOT_UNDECIDED, /* for HL_STACK_CHAIN_ENDED */
  N_ROOTS,
};

/* A distinct place in the code. */
typedef struct
{
  HlImage *image; /* NULL for a named frame, whose address is the place */
  guint64 place;
  guint ticket;  /* the describer's */
  HlId jit_site; /* if a jitdump may know better than the image; else HL_NONE */
} Site;

typedef struct
{
  HlId parent;
  HlId site;
  guint32 n_samples;
} Row;

/* One frame of a LastStack. */
typedef struct
{
  guint64 address;
  HlId site;
  guint32 hash; /* of the sites up to here */
  HlId row;
} Step;

/* A thread's last stack, outermost first. Most of the next one is the same, and needs no look-up.
 */
typedef struct
{
  guint version; /* of the address space */
  HlId root;
  guint depth, capacity;
  Step *steps;
} LastStack;

struct _HlStackTable
{
  HlImageSet *images;
  HlDescriber *describer;
  HlNamedFrames *named_frames; /* nullable */
  GArray *sites;
  HlIdTable site_index;
  HlJitSites *jit_sites;
  GArray *rows;
  HlIdTable row_index;
  LastStack last_stacks[N_LAST_STACKS];
};

HlStackTable *
hl_stack_table_new (HlImageSet *images)
{
  HlStackTable *self;

  g_return_val_if_fail (images != NULL, NULL);

  self = g_new0 (HlStackTable, 1);
  self->images = images;
  self->describer = hl_describer_new ();
  self->sites = g_array_new (FALSE, FALSE, sizeof (Site));
  self->jit_sites = hl_jit_sites_new ();
  self->rows = g_array_new (FALSE, FALSE, sizeof (Row));
  hl_id_table_grow (&self->row_index);
  for (guint i = 0; i < N_ROOTS; i++)
    g_array_append_vals (self->rows, &(Row){ .parent = HL_NONE, .site = HL_NONE }, 1);
  return self;
}

void
hl_stack_table_free (HlStackTable *self)
{
  hl_describer_free (self->describer);
  g_array_unref (self->sites);
  hl_jit_sites_free (self->jit_sites);
  g_array_unref (self->rows);
  hl_id_table_clear (&self->site_index);
  hl_id_table_clear (&self->row_index);
  for (guint i = 0; i < N_LAST_STACKS; i++)
    g_free (self->last_stacks[i].steps);
  g_free (self);
}

void
hl_stack_table_set_named_frames (HlStackTable *self, HlNamedFrames *frames)
{
  g_return_if_fail (self != NULL);

  self->named_frames = frames;
}

/* Adding */

static inline gboolean
site_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  const Site *a = (const Site *) rows + id;
  const Site *b = key;

  return a->image == b->image && a->place == b->place && a->jit_site == b->jit_site;
}

/* V8 lists its builtins where the linker has put them, but may run them in a second mapping. */
static HlId
intern_jit_site (HlStackTable *self, HlAddressSpace *space, const HlImage *image, guint64 address)
{
  HlId id = hl_jit_sites_intern (self->jit_sites, address, image->kind == HL_IMAGE_GENERATED);
  guint64 alias = id == HL_NONE ? hl_address_space_find_alias (space, address) : 0;

  return alias != 0 ? hl_jit_sites_intern (self->jit_sites, alias, FALSE) : id;
}

static inline HlId
intern_site (HlStackTable *self,
             HlAddressSpace *space,
             guint64 address,
             gboolean is_kernel,
             gboolean has_dump)
{
  Site site = { .place = address };
  HlId id;

  site.image = is_kernel ? hl_image_set_get_kernel (self->images)
                         : hl_address_space_find (space, address, &site.place);
  if (G_UNLIKELY (!site.image))
    site = self->named_frames && hl_is_named_frame (address)
               ? (Site){ .place = address }
               : (Site){ .image = hl_image_set_get_unmapped (self->images) };
  site.jit_site = G_UNLIKELY (has_dump) && site.image
                      ? intern_jit_site (self, space, site.image, address)
                      : HL_NONE;

  id = hl_id_table_intern (&self->site_index,
                           hl_hash_pair (site.place + ((guint64) site.jit_site << 32),
                                         site.image ? site.image->index : 0),
                           site_equal, self->sites->data, &site, self->sites->len);
  if (G_UNLIKELY (id == self->sites->len))
    {
      if (site.image)
        site.ticket = hl_describer_add (self->describer, site.image, site.place);
      g_array_append_val (self->sites, site);
    }
  return id;
}

static inline gboolean
row_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  const Row *a = (const Row *) rows + id;
  const Row *b = key;

  return a->parent == b->parent && a->site == b->site;
}

static inline HlId
intern_row (HlStackTable *self, HlId parent, const Step *step)
{
  Row row = { .parent = parent, .site = step->site };
  HlId id = hl_id_table_intern (&self->row_index, step->hash, row_equal, self->rows->data, &row,
                                self->rows->len);

  if (id == self->rows->len)
    g_array_append_val (self->rows, row);
  return id;
}

static inline HlId
choose_root (HlStackEnd end)
{
  if (end == HL_STACK_COMPLETE)
    return ROOT_COMPLETE;
  return end == HL_STACK_CHAIN_ENDED ? ROOT_UNDECIDED : ROOT_BROKEN;
}

HlId
hl_stack_table_add (HlStackTable *self,
                    HlAddressSpace *space,
                    guint thread,
                    const HlRawStack *stack)
{
  LastStack *last = &self->last_stacks[thread % N_LAST_STACKS];
  guint version = hl_address_space_get_version (space);
  guint depth = stack->depth, n_shared = 0;
  HlJitDump *dump = hl_address_space_get_jit_dump (space);
  HlId root = choose_root (stack->end);
  HlId row;

  g_assert (depth > 0);

  /* In a process with a jitdump, an address may stand for other code than last time. */
  if (dump)
    hl_jit_sites_begin_sample (self->jit_sites, dump, stack->time_ns);
  else if (last->version == version && last->root == root)
    while (n_shared < MIN (depth, last->depth)
           && last->steps[n_shared].address == stack->addresses[depth - 1 - n_shared])
      n_shared++;
  if (depth > last->capacity)
    {
      last->capacity = 2 * depth;
      last->steps = g_renew (Step, last->steps, last->capacity);
    }
  last->version = version;
  last->root = root;
  last->depth = depth;

  /* The index is far larger than the processor's cache. A hash of sites, unlike one of the parent's
   * row, is known before the parent is found, so all slots can be fetched at once. */
  for (guint at = n_shared; at < depth; at++)
    {
      guint i = depth - 1 - at;
      HlId site =
          intern_site (self, space, stack->addresses[i], i < stack->kernel_depth, dump != NULL);
      guint32 hash = hl_hash_pair (at > 0 ? last->steps[at - 1].hash : root, site);

      last->steps[at] = (Step){ .address = stack->addresses[i], .site = site, .hash = hash };
      __builtin_prefetch (&self->row_index.slots[hash & self->row_index.mask]);
    }
  row = n_shared > 0 ? last->steps[n_shared - 1].row : root;
  for (guint at = n_shared; at < depth; at++)
    {
      row = intern_row (self, row, &last->steps[at]);
      last->steps[at].row = row;
    }
  g_array_index (self->rows, Row, row).n_samples++;
  return row;
}

void
hl_stack_table_retract (HlStackTable *self, HlId row)
{
  g_array_index (self->rows, Row, row).n_samples--;
}

/* Exporting */

/* Whether a complete chain of frame pointers may end in this function. The C library is often built
 * without them, so the chain may end in its last function before the program's own. */
static gboolean
is_outermost_function (const char *symbol)
{
  static const char *const names[] = {
    "main",
    "_start",
    "start",
    "start_thread",
    "thread_start",
    "clone",
    "clone3",
    "__clone",
    "__clone3",
    "_dl_start",
    "_dl_start_user",
    "__start_context",
    "__startcontext",
    "make_fcontext",
    "gomp_thread_start",
    "execute_native_thread_routine",
    NULL,
  };

  /* A stack is not called broken only because its outermost function has no name. */
  return !symbol || g_strv_contains (names, symbol) || strstr (symbol, "libc_start_")
         || g_str_has_prefix (symbol, "runtime.goexit") || g_str_has_prefix (symbol, "runtime.m");
}

static HlDescription
describe_site (HlStackTable *self, HlId id)
{
  static const HlFrame nameless = { 0 };
  static const HlFrame collector = { .name = HL_GARBAGE_COLLECTOR };
  const Site *site = &g_array_index (self->sites, Site, id);
  HlDescription found;

  if (!site->image || site->image->is_overwritten)
    return (HlDescription){ .frames = &nameless, .n_frames = 1 };
  found = hl_describer_get (self->describer, site->image, site->ticket);
  if (hl_v8_symbol_is_collector (found.frames[0].symbol))
    return (HlDescription){ .frames = &collector, .n_frames = 1 };
  return found;
}

/* Appends the locations of a site that a jitdump describes, or returns FALSE. */
static gboolean
export_jit_site (HlStackTable *self,
                 HlBuilder *builder,
                 HlId id,
                 GArray *locations,
                 guint8 *is_plumbing)
{
  HlId jit_site = g_array_index (self->sites, Site, id).jit_site;
  HlJitFrames frames;

  if (jit_site == HL_NONE)
    return FALSE;
  frames = hl_jit_sites_locate (self->jit_sites, builder, jit_site);
  g_array_append_vals (locations, frames.locations, frames.n_locations);
  is_plumbing[id] = frames.is_plumbing;
  return frames.n_locations > 0;
}

static void
free_symbolizer (gpointer symbolizer)
{
  hl_symbolizer_free (symbolizer);
}

/* Returns the locations of all sites. Those of site s start at firsts[s]. `symbolizers` gets one
 * for each image. */
static GArray *
export_sites (HlStackTable *self,
              HlBuilder *builder,
              GHashTable *symbolizers,
              HlRuntimeEntries *entries,
              guint *firsts,
              guint8 *is_plumbing)
{
  g_autoptr (GPtrArray) images = g_ptr_array_new ();
  GArray *locations = g_array_new (FALSE, FALSE, sizeof (HlId));

  hl_jit_sites_begin_export (self->jit_sites, builder);
  for (HlId id = 0; id < self->sites->len; id++)
    {
      const Site *site = &g_array_index (self->sites, Site, id);
      HlImage *image = site->image;
      HlSymbolizer *symbolizer = g_hash_table_lookup (symbolizers, image);
      HlDescription found;

      firsts[id] = locations->len;
      if (!image)
        {
          HlId location =
              hl_named_frames_export (self->named_frames, site->place, self->images, builder);

          g_array_append_val (locations, location);
          continue;
        }
      if (export_jit_site (self, builder, id, locations, is_plumbing))
        continue;
      if (!symbolizer)
        {
          hl_image_verify (image);
          symbolizer =
              hl_symbolizer_new (builder, image->names, hl_image_intern_module (image, builder));
          g_hash_table_insert (symbolizers, image, symbolizer);
          g_ptr_array_add (images, image);
          hl_runtime_entries_add_image (entries, image, symbolizer);
        }
      found = describe_site (self, id);
      g_array_set_size (locations, locations->len + found.n_frames);
      hl_symbolizer_intern_frames (symbolizer, found.address, found.frames, found.n_frames,
                                   &g_array_index (locations, HlId, firsts[id]));
    }
  firsts[self->sites->len] = locations->len;
  hl_image_set_add_notes (self->images, images, builder);
  return locations;
}

/* Returns the stack on which a row's frames go, given that of its parent, which is no root.
 * `location` is the first of those frames. */
static HlId
mend_call (HlStackTable *self,
           HlBuilder *builder,
           HlRuntimeEntries *entries,
           const Row *row,
           HlId stack,
           HlId location)
{
  const Site *caller =
      &g_array_index (self->sites, Site, g_array_index (self->rows, Row, row->parent).site);
  const Site *callee = &g_array_index (self->sites, Site, row->site);
  HlId entry =
      hl_runtime_entries_find (entries, caller->image, caller->place, callee->image, location);
  const HlProfile *profile = hl_builder_peek (builder);

  if (entry != HL_NONE)
    return hl_builder_intern_stack (builder, stack, entry);
  /* Where Clang has not inlined the body of a region, the region would seem to call itself. */
  if (hl_profile_get_stack_function (profile, stack) == profile->locations[location].function
      && hl_outlined_parse (describe_site (self, row->site).frames[0].symbol).kind
             == HL_OUTLINED_CLANG_BODY)
    return profile->stack_parent[stack];
  return stack;
}

static void
note_broken (HlBuilder *builder, guint64 n_broken, guint64 n_samples, const char *advice)
{
  g_autofree char *text = g_strdup_printf (
      /* Translators: two counts, and a name; the plural follows the second count */
      ngettext ("The stack ends early in %llu of %llu sample. It is put under “%s”, and is missing "
                "from the totals of outer functions.",
                "The stack ends early in %llu of %llu samples. These are gathered under “%s”, and "
                "are missing from the totals of outer functions.",
                n_samples),
      (unsigned long long) n_broken, (unsigned long long) n_samples, HL_BROKEN_STACK);

  hl_builder_add_note (builder, HL_NOTE_MISSING, "%s%s%s", text, advice ? " " : "",
                       advice ? advice : "");
}

HlId *
hl_stack_table_export (HlStackTable *self, HlBuilder *builder, const char *advice)
{
  g_autofree guint *firsts = NULL;
  g_autofree guint8 *is_broken = NULL;
  g_autofree guint8 *is_plumbing = NULL;
  g_autoptr (GArray) locations = NULL;
  g_autoptr (GHashTable) symbolizers = NULL;
  g_autoptr (HlRuntimeEntries) entries = NULL;
  guint64 n_broken = 0, n_samples = 0;
  HlId *stacks;

  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (builder != NULL, NULL);

  firsts = g_new0 (guint, self->sites->len + 1);
  is_broken = g_new0 (guint8, self->rows->len);
  is_plumbing = g_new0 (guint8, self->sites->len + 1);
  stacks = g_new (HlId, self->rows->len);
  hl_describer_wait (self->describer);
  symbolizers = g_hash_table_new_full (NULL, NULL, NULL, free_symbolizer);
  entries = hl_runtime_entries_new (builder);
  locations = export_sites (self, builder, symbolizers, entries, firsts, is_plumbing);
  stacks[ROOT_COMPLETE] = stacks[ROOT_BROKEN] = stacks[ROOT_UNDECIDED] = HL_NONE;
  is_broken[ROOT_BROKEN] = TRUE;

  for (HlId id = N_ROOTS; id < self->rows->len; id++)
    {
      const Row *row = &g_array_index (self->rows, Row, id);
      HlId stack = stacks[row->parent];

      is_broken[id] =
          row->parent == ROOT_UNDECIDED
              ? !is_outermost_function (describe_site (self, row->site).frames[0].symbol)
              : is_broken[row->parent];
      if (stack == HL_NONE && is_broken[id])
        stack = hl_builder_intern_stack (builder, HL_NONE,
                                         hl_builder_intern_placeholder (builder, HL_BROKEN_STACK));
      if (row->parent >= N_ROOTS && !is_plumbing[row->site])
        stack = mend_call (self, builder, entries, row, stack,
                           g_array_index (locations, HlId, firsts[row->site]));
      if (row->parent < N_ROOTS || !is_plumbing[row->site])
        for (guint i = firsts[row->site]; i < firsts[row->site + 1]; i++)
          stack = hl_builder_intern_stack (builder, stack, g_array_index (locations, HlId, i));
      stacks[id] = stack;
      n_samples += row->n_samples;
      if (is_broken[id])
        n_broken += row->n_samples;
    }

  if (n_broken > 0)
    note_broken (builder, n_broken, n_samples, advice);
  return stacks;
}

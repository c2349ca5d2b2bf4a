/* A site is told from others by the code that its dump had there when the sample was added. It is
 * named by what the dump has for that time at the export, when it may know more. */

#include "symbols/jit/hl-jit-sites.h"

#include <glib/gi18n.h>

#include "base/hl-id-table.h"

typedef struct
{
  HlJitDump *dump;
  HlJitSymbolizer *symbolizer;
} Source;

typedef struct
{
  Source *source;
  guint64 address;
  HlId code;
  guint64 time_ns; /* of its first sample */
} Site;

struct _HlJitSites
{
  GHashTable *sources;   /* by their dumps */
  GPtrArray *open_dumps; /* those of them that may still grow */
  GArray *sites;
  HlIdTable index;
  gboolean lacks_times;

  /* Of the present sample. */
  Source *source;
  guint64 time_ns;
};

static void
free_source (gpointer data)
{
  Source *source = data;

  hl_jit_symbolizer_free (source->symbolizer);
  hl_jit_dump_unref (source->dump);
  g_free (source);
}

HlJitSites *
hl_jit_sites_new (void)
{
  HlJitSites *self = g_new0 (HlJitSites, 1);

  self->sources = g_hash_table_new_full (NULL, NULL, NULL, free_source);
  self->open_dumps = g_ptr_array_new ();
  self->sites = g_array_new (FALSE, FALSE, sizeof (Site));
  return self;
}

void
hl_jit_sites_free (HlJitSites *self)
{
  g_hash_table_unref (self->sources);
  g_ptr_array_unref (self->open_dumps);
  g_array_unref (self->sites);
  hl_id_table_clear (&self->index);
  g_free (self);
}

/* A command may start thousands of processes, each with megabytes of dump in memory. One that no
 * address space holds any more is that of a process which has ended. */
static void
close_finished_dumps (HlJitSites *self)
{
  for (guint i = self->open_dumps->len; i > 0; i--)
    if (!hl_jit_dump_is_shared (self->open_dumps->pdata[i - 1]))
      hl_jit_dump_finish (g_ptr_array_remove_index_fast (self->open_dumps, i - 1));
}

void
hl_jit_sites_begin_sample (HlJitSites *self, HlJitDump *dump, guint64 time_ns)
{
  HlJitContents contents = hl_jit_dump_get_contents (dump);

  self->time_ns = time_ns;
  self->lacks_times |= time_ns == HL_JIT_NO_TIME;
  self->source = g_hash_table_lookup (self->sources, dump);
  if (!self->source)
    {
      close_finished_dumps (self);
      self->source = g_new (Source, 1);
      *self->source =
          (Source){ .dump = hl_jit_dump_ref (dump), .symbolizer = hl_jit_symbolizer_new (dump) };
      g_hash_table_insert (self->sources, dump, self->source);
      g_ptr_array_add (self->open_dumps, dump);
    }
  if (contents.n_codes == 0 || contents.codes[contents.n_codes - 1].time_ns < time_ns)
    hl_jit_dump_update (dump);
}

static inline gboolean
site_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  const Site *a = (const Site *) rows + id;
  const Site *b = key;

  return a->source == b->source && a->address == b->address && a->code == b->code;
}

HlId
hl_jit_sites_intern (HlJitSites *self, guint64 address, gboolean is_expected)
{
  Site site = {
    .source = self->source,
    .address = address,
    .code = hl_jit_dump_find (self->source->dump, address, self->time_ns),
    .time_ns = self->time_ns,
  };
  HlId id;

  if (site.code == HL_NONE && !is_expected)
    return HL_NONE;
  id = hl_id_table_intern (&self->index, hl_hash_pair (address, site.code + (guintptr) site.source),
                           site_equal, self->sites->data, &site, self->sites->len);
  if (id == self->sites->len)
    g_array_append_val (self->sites, site);
  return id;
}

void
hl_jit_sites_begin_export (HlJitSites *self, HlBuilder *builder)
{
  gboolean is_damaged = FALSE, has_v8 = FALSE;
  GHashTableIter iter;
  gpointer dump;

  g_hash_table_iter_init (&iter, self->sources);
  while (g_hash_table_iter_next (&iter, &dump, NULL))
    {
      hl_jit_dump_update (dump);
      is_damaged |= hl_jit_dump_get_contents (dump).is_damaged;
      has_v8 |= hl_jit_dump_get_contents (dump).is_from_v8;
    }
  if (is_damaged)
    hl_builder_add_note (builder, HL_NOTE_MISSING,
                         _ ("A jitdump file is damaged. The code that it lists after that point "
                            "has no names, or those of earlier code at the same address."));
  if (self->lacks_times)
    hl_builder_add_note (builder, HL_NOTE_INFO,
                         _ ("The samples are not on the clock of the jitdump file, so code whose "
                            "address was used again has no name. Record with “perf record -k "
                            "mono”."));
  if (has_v8)
    hl_builder_add_note (builder, HL_NOTE_INFO,
                         _ ("JavaScript has lines only where V8 has optimised it. Other time is "
                            "shown in its function, on no line."));
}

HlJitFrames
hl_jit_sites_locate (HlJitSites *self, HlBuilder *builder, HlId id)
{
  const Site *site = &g_array_index (self->sites, Site, id);
  HlId code = hl_jit_dump_find (site->source->dump, site->address, site->time_ns);

  if (code == HL_NONE)
    return (HlJitFrames){ 0 };
  return hl_jit_symbolizer_locate (site->source->symbolizer, builder, code, site->address);
}

/* Writes a profile's tables into a dictionary, one key for each column. */

#include "model/hl-profile-variant.h"

static GVariant *
encode_numbers (const gint64 *column, guint n)
{
  return g_variant_new_fixed_array (G_VARIANT_TYPE_INT64, column, column ? n : 0, sizeof (gint64));
}

static void
add_numbers (GVariantDict *dict, const char *key, const gint64 *column, guint n)
{
  if (column)
    g_variant_dict_insert_value (dict, key, encode_numbers (column, n));
}

static void
add_ids (GVariantDict *dict, const char *key, const HlId *column, guint n)
{
  if (column)
    g_variant_dict_insert_value (
        dict, key, g_variant_new_fixed_array (G_VARIANT_TYPE_UINT32, column, n, sizeof (HlId)));
}

/* One member of each of `n` structures, as a column of its own. */
static void
add_member (GVariantDict *dict,
            const char *key,
            gconstpointer first,
            gsize size,
            gsize stride,
            guint n)
{
  g_autofree char *column = g_malloc_n (n, size);

  for (guint i = 0; i < n; i++)
    memcpy (column + i * size, (const char *) first + i * stride, size);
  if (size == sizeof (HlId))
    add_ids (dict, key, (const HlId *) column, n);
  else
    add_numbers (dict, key, (const gint64 *) column, n);
}

#define ADD_MEMBER(dict, key, rows, member, n)                                                     \
  add_member (dict, key, (n) ? &(rows)->member : NULL, sizeof (rows)->member, sizeof *(rows), n)

/* A list of GVariant strings would take ten times as long to make and to read. */
static void
append_text (GString *texts, const char *text)
{
  g_string_append_len (texts, text, strlen (text) + 1);
}

static void
add_texts (GVariantDict *dict, const char *key, const GString *texts)
{
  g_variant_dict_insert_value (
      dict, key, g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, texts->str, texts->len, 1));
}

static void
add_columns (GVariantDict *dict,
             const char *key,
             const gint64 *const *columns,
             guint n_columns,
             guint n)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("aax"));

  for (guint i = 0; i < n_columns; i++)
    g_variant_builder_add_value (&list, encode_numbers (columns[i], n));
  g_variant_dict_insert (dict, key, "aax", &list);
}

static void
add_code (GVariantDict *dict, const HlProfile *p)
{
  GVariantBuilder modules = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(smsbu)"));
  g_autoptr (GString) files = g_string_new (NULL);
  g_autoptr (GString) names = g_string_new (NULL);
  g_autoptr (GString) symbols = g_string_new (NULL);

  for (const HlModule *m = p->modules; m < p->modules + p->n_modules; m++)
    g_variant_builder_add (&modules, "(smsbu)", m->path, m->build_id, m->is_kernel, m->state);
  for (HlId file = 0; file < p->n_files; file++)
    append_text (files, p->files[file]);
  for (const HlFunction *f = p->functions; f < p->functions + p->n_functions; f++)
    {
      append_text (names, f->name);
      append_text (symbols, f->symbol == f->name ? "" : f->symbol);
    }
  g_variant_dict_insert (dict, "modules", "a(smsbu)", &modules);
  ADD_MEMBER (dict, "module-displaced", p->modules, displaced_us, p->n_modules);
  add_texts (dict, "files", files);
  add_texts (dict, "function-name", names);
  add_texts (dict, "function-symbol", symbols);
  ADD_MEMBER (dict, "function-module", p->functions, module, p->n_functions);
  ADD_MEMBER (dict, "function-file", p->functions, file, p->n_functions);
  ADD_MEMBER (dict, "function-line", p->functions, line, p->n_functions);
  ADD_MEMBER (dict, "function-flags", p->functions, flags, p->n_functions);
  add_numbers (dict, "function-calls", p->function_calls, p->n_functions);
  add_columns (dict, "function-totals", p->function_totals, p->n_metrics, p->n_functions);

  ADD_MEMBER (dict, "location-function", p->locations, function, p->n_locations);
  ADD_MEMBER (dict, "location-file", p->locations, file, p->n_locations);
  ADD_MEMBER (dict, "location-line", p->locations, line, p->n_locations);
  ADD_MEMBER (dict, "location-inlined", p->locations, is_inlined, p->n_locations);
  ADD_MEMBER (dict, "location-address", p->locations, address, p->n_locations);
}

static void
add_ranks (GVariantDict *dict, const HlProfile *p)
{
  g_autofree HlId *ranks = g_new (HlId, p->n_threads);

  for (HlId t = 0; t < p->n_threads; t++)
    ranks[t] = p->threads[t].has_rank ? p->threads[t].rank : HL_NONE;
  add_ids (dict, "thread-rank", ranks, p->n_threads);
}

static void
add_costs (GVariantDict *dict, const HlProfile *p)
{
  GVariantBuilder metrics = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(smsu)"));
  GVariantBuilder threads = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(msxxu)"));

  for (const HlMetric *m = p->metrics; m < p->metrics + p->n_metrics; m++)
    g_variant_builder_add (&metrics, "(smsu)", m->name, m->description, m->unit);
  for (const HlThread *t = p->threads; t < p->threads + p->n_threads; t++)
    g_variant_builder_add (&threads, "(msxxu)", t->name, t->pid, t->tid, t->part);
  g_variant_dict_insert (dict, "metrics", "a(smsu)", &metrics);
  g_variant_dict_insert (dict, "default-metric", "u", p->default_metric);
  g_variant_dict_insert (dict, "threads", "a(msxxu)", &threads);
  add_ranks (dict, p);

  add_ids (dict, "stack-parent", p->stack_parent, p->n_stacks);
  add_ids (dict, "stack-location", p->stack_location, p->n_stacks);
  add_ids (dict, "sample-stack", p->sample_stack, p->n_samples);
  add_ids (dict, "sample-thread", p->sample_thread, p->n_samples);
  add_numbers (dict, "sample-time", p->sample_time_ns, p->n_samples);
  add_numbers (dict, "sample-length", p->sample_length_ns, p->n_samples);
  add_columns (dict, "sample-values", p->sample_values, p->n_metrics, p->n_samples);
  add_ids (dict, "sample-holder", p->sample_holder, p->n_samples);
  if (p->sample_state)
    g_variant_dict_insert_value (
        dict, "sample-state",
        g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, p->sample_state, p->n_samples, 1));

  ADD_MEMBER (dict, "arc-site", p->arcs, site, p->n_arcs);
  ADD_MEMBER (dict, "arc-callee", p->arcs, callee, p->n_arcs);
  ADD_MEMBER (dict, "arc-count", p->arcs, count, p->n_arcs);
  add_columns (dict, "arc-values", p->arc_values, p->n_metrics, p->n_arcs);
  ADD_MEMBER (dict, "wait-thread", p->waits, thread, p->n_waits);
  ADD_MEMBER (dict, "wait-start", p->waits, start_ns, p->n_waits);
  ADD_MEMBER (dict, "wait-end", p->waits, end_ns, p->n_waits);
}

static void
add_tables (GVariantDict *dict, const HlProfile *p)
{
  GVariantBuilder notes = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(us)"));

  g_variant_dict_insert (dict, "format", "s", p->format ? p->format : "");
  if (p->command)
    g_variant_dict_insert (dict, "command", "s", p->command);
  g_variant_dict_insert (dict, "shape", "u", p->shape);
  if (p->is_estimated)
    g_variant_dict_insert (dict, "estimated", "b", TRUE);
  g_variant_dict_insert (dict, "recorded", "x", p->recorded_us);
  g_variant_dict_insert (dict, "span", "(xx)", p->start_ns, p->end_ns);
  for (const HlNote *note = p->notes; note < p->notes + p->n_notes; note++)
    g_variant_builder_add (&notes, "(us)", note->kind, note->text);
  g_variant_dict_insert (dict, "notes", "a(us)", &notes);
  add_code (dict, p);
  add_costs (dict, p);
}

GVariant *
hl_profile_encode (const HlProfile *profile)
{
  g_return_val_if_fail (profile != NULL, NULL);

  GVariantBuilder parts = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(sa{sv})"));
  GVariantDict dict = G_VARIANT_DICT_INIT (NULL);

  for (const HlPart *part = profile->parts; part < profile->parts + profile->n_parts; part++)
    {
      GVariantDict tables = G_VARIANT_DICT_INIT (NULL);

      add_tables (&tables, part->profile);
      g_variant_builder_add (&parts, "(s@a{sv})", part->name, g_variant_dict_end (&tables));
    }
  add_tables (&dict, profile);
  g_variant_dict_insert (&dict, "parts", "a(sa{sv})", &parts);
  return g_variant_dict_end (&dict);
}

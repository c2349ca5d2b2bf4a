/* Writes folded stacks. No syntax for comments is skipped by every tool, so none are written. */

#include "export/hl-export-private.h"

/* Turns "frame 2" into "frame_2", since readers would take a number that ends a name for the first
 * of two weights. Callers are changed too, or one function would get two names. */
static void
join_last_number (GString *out, gsize name_start)
{
  gsize at = out->len;

  while (at > name_start && strchr ("0123456789.,eE+-", out->str[at - 1]))
    at--;
  if (at > name_start && out->str[at - 1] == ' ' && g_ascii_isdigit (out->str[out->len - 1]))
    out->str[at - 1] = '_';
}

static void
append_frame (GString *line, const HlProfile *profile, HlId stack)
{
  g_autofree char *name =
      hl_export_dup_name (profile, hl_profile_get_stack_function (profile, stack));
  gsize start;

  if (line->len > 0)
    g_string_append_c (line, ';');
  start = line->len;
  hl_export_append_plain (line, g_strdelimit (name, ";", ':'));
  join_last_number (line, start);
}

static gboolean
write_folded (GString *out, HlCallGraph *graph, const char *const *comments, GError **error)
{
  g_autoptr (HlProfile) profile = hl_excerpt_new_stacks (graph, HL_EXCERPT_FUNCTIONS, NULL, error);
  g_autoptr (GString) line = g_string_new (NULL);
  g_autofree gint64 *costs = NULL;
  g_autofree gsize *ends = NULL;

  if (!profile)
    return FALSE;
  costs = g_new0 (gint64, profile->n_stacks);
  ends = g_new0 (gsize, profile->n_stacks);
  for (HlId i = 0; i < profile->n_samples; i++)
    costs[profile->sample_stack[i]] += profile->sample_values[profile->default_metric][i];

  /* In depth-first order, the line before starts with the parent's frames. */
  for (HlId s = 0; s < profile->n_stacks; s++)
    {
      g_string_truncate (line,
                         profile->stack_parent[s] == HL_NONE ? 0 : ends[profile->stack_parent[s]]);
      append_frame (line, profile, s);
      ends[s] = line->len;
      if (costs[s] == 0)
        continue;
      g_string_append_len (out, line->str, line->len);
      /* Readers take a line that starts with "#" for a comment, unless it has a semicolon. */
      if (line->str[0] == '#' && profile->stack_parent[s] == HL_NONE)
        g_string_append_c (out, ';');
      g_string_append_printf (out, " %" G_GINT64_FORMAT "\n", costs[s]);
    }
  /* An empty file would be in no format. */
  if (out->len == 0)
    g_string_append (out, "(no stack) 0\n");
  return TRUE;
}

const HlExporter hl_folded_exporter = {
  .name = "folded",
  .title = N_ ("Folded stacks"),
  .extension = ".folded",
  .loss = N_ (
      "Folded stacks keep the names and one metric, but not its unit, nor files, lines, threads, "
      "times or notes."),
  .loss_from_arcs = HL_LOSS_OF_ESTIMATED_STACKS,
  .write = write_folded,
};

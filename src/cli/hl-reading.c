/* The first steps of every command that reads one profile: options, loading, the call graph, and
 * the function that the command is about. */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>

#include "analysis/graph/hl-ranking.h"
#include "analysis/query/hl-formula.h"
#include "analysis/query/hl-transform.h"
#include "run/project/hl-user-settings.h"

static HlExitStatus
complain_of_unknown_function (const char *name)
{
  return hl_cli_complain (HL_EXIT_FAILURE,
                          _ ("The profile has no function “%s”; “report” lists them"), name);
}

static gboolean
has_function (const HlProfile *profile, const char *name)
{
  g_autofree guint8 *is_named = hl_mark_named_functions (profile, name, NULL, NULL);

  return is_named && memchr (is_named, TRUE, profile->n_functions);
}

gboolean
hl_cli_check_transforms (const HlQuery *query, HlProfile *const *profiles, guint n_profiles)
{
  g_return_val_if_fail (query != NULL, FALSE);

  /* After grouping, a name may be that of a group. */
  for (GStrv transform = query->transforms;
       transform && *transform && !g_str_has_prefix (*transform, "group:"); transform++)
    {
      const char *name = hl_transform_get_name (*transform);
      gboolean is_known = !name;

      for (guint i = 0; i < n_profiles && !is_known; i++)
        is_known = has_function (profiles[i], name);
      if (!is_known)
        {
          complain_of_unknown_function (name);
          return FALSE;
        }
    }
  return TRUE;
}

static HlExitStatus
choose_function (HlReading *self, const char *name)
{
  g_autoptr (GArray) found = hl_find_functions (self->graph, name, NULL);

  if (found->len == 0)
    return complain_of_unknown_function (name);
  self->function = g_array_index (found, HlId, 0);
  if (found->len > 1)
    hl_cli_tell (ngettext ("%u function has that name; this is the costliest",
                           "%u functions have that name; this is the costliest", found->len),
                 found->len);
  return HL_EXIT_SUCCESS;
}

static HlExitStatus
analyse (HlReading *self, char **names)
{
  g_autoptr (HlContext) context = hl_user_settings_load_context (NULL, NULL);
  const HlQuery *query = self->options.query;
  g_autoptr (GError) error = NULL;
  g_autoptr (HlProfile) profile = hl_cli_options_load (&self->options, names, &error);

  if (!profile)
    return hl_cli_complain (HL_EXIT_FAILURE, "%s", error->message);
  for (GStrv text = query->counters; text && *text; text++)
    {
      g_autoptr (HlFormula) formula = hl_formula_parse (profile, *text, context, &error);

      if (!formula)
        return hl_cli_complain (HL_EXIT_USAGE, "%s", error->message);
    }
  if (!hl_cli_check_transforms (query, &profile, 1))
    return HL_EXIT_FAILURE;
  self->graph = hl_call_graph_new (profile, query, context, &error);
  if (!self->graph)
    return hl_cli_complain (HL_EXIT_USAGE, "%s", error->message);

  if (self->graph->magnitude == 0 && profile->n_notes == 0)
    hl_cli_tell (_ ("There is no cost to show for “%s”."),
                 profile->metrics[self->graph->metric].name);
  self->folder = g_path_get_dirname (names[0]);
  self->writer =
      hl_table_writer_new (self->options.format, self->graph->unit, self->graph->magnitude);
  return HL_EXIT_SUCCESS;
}

HlExitStatus
hl_reading_start (HlReading *self,
                  char **arguments,
                  const char *summary,
                  gboolean takes_function,
                  const GOptionEntry *entries)
{
  const char *usage = takes_function ? _ ("FUNCTION FILE…") : _ ("FILE…");
  g_autoptr (GError) error = NULL;
  guint first_file = takes_function ? 1 : 0;
  HlExitStatus status;

  g_return_val_if_fail (self != NULL, HL_EXIT_FAILURE);
  g_return_val_if_fail (arguments != NULL, HL_EXIT_FAILURE);

  if (!hl_cli_options_parse (&self->options, arguments, usage, summary, entries, &error))
    return hl_cli_complain (HL_EXIT_USAGE, "%s", error->message);
  if (g_strv_length (self->options.operands) <= first_file)
    return hl_cli_complain (HL_EXIT_USAGE, _ ("Usage: %s [OPTION…] %s"), g_get_prgname (), usage);

  status = analyse (self, self->options.operands + first_file);
  if (status == HL_EXIT_SUCCESS && takes_function)
    status = choose_function (self, self->options.operands[0]);
  return status;
}

void
hl_reading_clear (HlReading *self)
{
  g_clear_pointer (&self->writer, hl_table_writer_free);
  hl_cli_options_clear (&self->options);
  g_clear_pointer (&self->folder, g_free);
  g_clear_pointer (&self->graph, hl_call_graph_unref);
}

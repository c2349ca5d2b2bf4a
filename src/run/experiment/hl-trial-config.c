/* Threads and ranks need no {n}, as there are usual ways to ask for them. Where the user has
 * written one, their own settings stand. */

#include "run/experiment/hl-trial-config.h"

#include "base/hl-words.h"
#include "run/build/hl-build.h"

/* A regular expression for the word that names a program which starts ranks. */
#define LAUNCHER_WORD "(^|[/\\s])(mpirun|mpiexec|srun)(\\.\\w+)?(?=\\s|$)"

static const char *const marked_fields[] = { "arguments", "input", "environment", "launcher" };

static const char *const thread_variables[] = {
  "OMP_NUM_THREADS",   "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS",    "BLIS_NUM_THREADS",
  "NUMBA_NUM_THREADS", "NUMEXPR_NUM_THREADS",  "POLARS_MAX_THREADS", "RAYON_NUM_THREADS",
  "JULIA_NUM_THREADS", "GOMAXPROCS",
};

/* Open MPI starts no more ranks than there are cores without these: the first until version 4. */
static const struct
{
  const char *name;
  const char *value;
} oversubscription[] = {
  { .name = "OMPI_MCA_rmaps_base_oversubscribe", .value = "1" },
  { .name = "PRTE_MCA_rmaps_default_mapping_policy", .value = ":oversubscribe" },
};

/* The command line has no other environment than Hotline's own. Returns the entries of that which
 * hold the mark, but not as a shell's "${n}", which an exported function may have. */
static GStrv
list_inherited_marks (void)
{
  g_auto (GStrv) inherited = g_get_environ ();
  g_autoptr (GStrvBuilder) marked = g_strv_builder_new ();

  for (GStrv entry = inherited; *entry; entry++)
    if (strstr (*entry, HL_SIZE_MARK) && !strstr (*entry, "$" HL_SIZE_MARK)
        && g_regex_match_simple ("^\\w+=", *entry, G_REGEX_RAW, 0))
      g_strv_builder_add (marked, *entry);
  return g_strv_builder_end (marked);
}

gboolean
hl_config_has_size_mark (const HlRunConfig *config)
{
  g_auto (GStrv) inherited = NULL;

  g_return_val_if_fail (config != NULL, FALSE);

  for (guint i = 0; i < G_N_ELEMENTS (marked_fields); i++)
    if (strstr (hl_run_config_get (config, marked_fields[i]), HL_SIZE_MARK))
      return TRUE;
  inherited = list_inherited_marks ();
  return *inherited != NULL;
}

gboolean
hl_config_runs_launcher (const HlRunConfig *config)
{
  g_return_val_if_fail (config != NULL, FALSE);

  return g_regex_match_simple (LAUNCHER_WORD, config->program, G_REGEX_RAW, 0);
}

static gboolean
is_variable_set (const HlRunConfig *config, const char *name)
{
  g_auto (GStrv) entries = hl_words_split (config->environment);

  return g_getenv (name) || (entries && g_environ_getenv (entries, name));
}

/* Of two entries with one name, the later counts. */
static void
set_variable (HlRunConfig *config, const char *name, const char *value)
{
  g_autofree char *text = g_strdup_printf ("%s %s=%s", config->environment, name, value);

  hl_run_config_set (config, "environment", text);
}

static void
inherit_marks (HlRunConfig *config)
{
  g_auto (GStrv) inherited = list_inherited_marks ();
  g_autofree char *words = hl_words_join ((const char *const *) inherited);
  g_autofree char *text = g_strjoin (" ", words, config->environment, NULL);

  hl_run_config_set (config, "environment", text);
}

static void
mark_threads (HlRunConfig *config)
{
  gboolean has_mark = hl_config_has_size_mark (config);

  /* A pool of {n} processes may well be meant to have one thread in each. */
  for (guint i = 0; has_mark && i < G_N_ELEMENTS (thread_variables); i++)
    if (is_variable_set (config, thread_variables[i]))
      return;
  for (guint i = 0; i < G_N_ELEMENTS (thread_variables); i++)
    set_variable (config, thread_variables[i], HL_SIZE_MARK);
}

/* Returns where a launcher's own options start. A wrapper before it, such as nice, has -n too. */
static int
find_launcher_options (const char *launcher)
{
  g_autoptr (GRegex) word = g_regex_new (LAUNCHER_WORD, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  int end = 0;

  if (g_regex_match (word, launcher, 0, &match))
    g_match_info_fetch_pos (match, 0, NULL, &end);
  return end;
}

static char *
mark_launcher (const char *launcher)
{
  g_autoptr (GRegex) count =
      g_regex_new ("\\s(--?np?|--ntasks)(\\s+|=)?(?<count>\\d+)(?=\\s|$)", G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  int start, end;

  if (!g_regex_match_full (count, launcher, -1, find_launcher_options (launcher), 0, &match, NULL))
    return g_strconcat (launcher, " -n " HL_SIZE_MARK, NULL);
  g_match_info_fetch_named_pos (match, "count", &start, &end);
  return g_strdup_printf ("%.*s" HL_SIZE_MARK "%s", start, launcher, launcher + end);
}

static void
mark_ranks (HlRunConfig *config)
{
  g_autofree char *marked = NULL;

  /* With a mark but no launcher, the program is a script that starts its own ranks. */
  if (!*config->launcher && !hl_config_has_size_mark (config))
    marked = g_strdup (HL_DEFAULT_LAUNCHER);
  else if (*config->launcher && !strstr (config->launcher, HL_SIZE_MARK))
    marked = mark_launcher (config->launcher);
  if (marked)
    hl_run_config_set (config, "launcher", marked);
}

static void
allow_oversubscription (HlRunConfig *config)
{
  for (guint i = 0; i < G_N_ELEMENTS (oversubscription); i++)
    if (!is_variable_set (config, oversubscription[i].name))
      set_variable (config, oversubscription[i].name, oversubscription[i].value);
}

static void
fill_in_number (const HlExperiment *self, HlRunConfig *config, const char *number)
{
  inherit_marks (config);
  if (self->kind == HL_EXPERIMENT_THREADS)
    mark_threads (config);
  if (self->kind == HL_EXPERIMENT_RANKS)
    mark_ranks (config);
  if (self->kind == HL_EXPERIMENT_RANKS && g_ascii_strtod (number, NULL) > self->cores.n_whole)
    allow_oversubscription (config);
  for (guint i = 0; i < G_N_ELEMENTS (marked_fields); i++)
    {
      g_autoptr (GString) text = g_string_new (hl_run_config_get (config, marked_fields[i]));

      g_string_replace (text, HL_SIZE_MARK, number, 0);
      hl_run_config_set (config, marked_fields[i], text->str);
    }
}

/* A lone source file is built without inlining unless its flags name a level of optimisation. One
 * is named for every set, so that they do not differ in that. */
static void
add_options (HlRunConfig *config, const char *options)
{
  g_autofree char *flags = g_strjoin (" ", hl_build_find_compiler (config->program) ? "-O2" : "",
                                      config->flags, options, NULL);

  hl_run_config_set (config, "flags", flags);
}

HlRunConfig *
hl_experiment_configure (const HlExperiment *self, const char *label)
{
  HlRunConfig *config;

  g_return_val_if_fail (self != NULL && self->config != NULL && label != NULL, NULL);

  config = hl_run_config_copy (self->config);
  if (self->kind == HL_EXPERIMENT_OPTIONS)
    add_options (config, label);
  else
    fill_in_number (self, config, label);
  if (!*config->input)
    hl_run_config_set (config, "input", "/dev/null");
  hl_run_config_set (config, "repeats", "");
  hl_run_config_set (config, "remarks", "");
  return config;
}

/* Gives each test a home folder of its own, loads profiles from text, and checks what must hold
 * for every profile, whatever its format. */

#include "support/hl-test.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/graph/hl-call-tree.h"
#include "analysis/graph/hl-lines.h"
#include "analysis/graph/hl-ranking.h"
#include "present/hl-present.h"

#define MAX_OPEN_FOLDERS 16
#define DAMAGE_ROUNDS 300
#define MAX_DAMAGED_BYTES 4
#define MAX_CHECKED_NODES 20000
#define MAX_CHECKED_FUNCTIONS 20

static char *home;
static gboolean is_home_in_use;

static int
remove_entry (const char *path, const struct stat *info, int kind, struct FTW *place)
{
  return remove (path);
}

static void
remove_home (void)
{
  nftw (home, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
  is_home_in_use = FALSE;
}

/* Keeps tests away from the user's settings and runs. G_TEST_OPTION_ISOLATE_DIRS would too, but it
 * leaks for each case, which fails LeakSanitizer. */
static void
isolate_home (void)
{
  static const char *const variables[] = { "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME",
                                           "XDG_STATE_HOME", "XDG_RUNTIME_DIR" };

  home = g_dir_make_tmp ("hotline-test-XXXXXX", NULL);
  g_assert_nonnull (home);
  g_setenv ("HOME", home, TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (variables); i++)
    g_unsetenv (variables[i]);
  atexit (remove_home);
}

void
hl_test_init (int *argc, char ***argv)
{
  static char *arguments[64];
  g_autofree char *toolchains =
      g_build_filename (g_getenv ("HOME") ? g_getenv ("HOME") : "/", ".rustup", NULL);
  int n = 0;

  /* The fixed seed goes first, so that one on the command line overrides it. */
  g_assert_cmpint (*argc, <, G_N_ELEMENTS (arguments) - 2);
  arguments[n++] = (*argv)[0];
  arguments[n++] = (char *) "--seed=R02S00000001000000020000000300000004";
  for (int i = 1; i < *argc; i++)
    arguments[n++] = (*argv)[i];
  *argc = n;
  *argv = arguments;
  /* The tests get another home folder, where rustup would find no compiler. */
  g_setenv ("RUSTUP_HOME", toolchains, FALSE);
  isolate_home ();
  g_test_init (argc, argv, NULL);
}

static HlProfile *
load_bytes (const char *data, gsize length, const HlLoadOptions *options, GError **error)
{
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data (data, length, NULL);

  return hl_load_stream (stream, "text", options, NULL, error);
}

HlProfile *
hl_test_try_load (const char *data, gssize length, GError **error)
{
  return load_bytes (data, length < 0 ? strlen (data) : (gsize) length, NULL, error);
}

HlCallGraph *
hl_test_analyse (HlProfile *profile, const char *metric)
{
  g_autoptr (GError) error = NULL;
  HlCallGraph *graph =
      hl_call_graph_new (profile, &(HlQuery){ .metric = (char *) metric }, NULL, &error);

  g_assert_no_error (error);
  hl_test_check_invariants (graph);
  return graph;
}

HlCallGraph *
hl_test_load_text (const char *text, const char *metric)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HlProfile) profile = hl_test_try_load (text, -1, &error);

  g_assert_no_error (error);
  return hl_test_analyse (profile, metric);
}

HlCallGraph *
hl_test_load_file (const char *path, const char *executable, const char *metric)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (HlProfile) profile =
      hl_load_file (file, &(HlLoadOptions){ .executable = executable }, NULL, NULL, &error);

  g_assert_no_error (error);
  return hl_test_analyse (profile, metric);
}

HlId
hl_test_find_function (const HlCallGraph *graph, const char *name)
{
  g_autoptr (GArray) found = hl_find_functions (graph, name, NULL);

  if (found->len != 1)
    g_error ("%u functions are named %s", found->len, name);
  return g_array_index (found, HlId, 0);
}

/* Each node's children lie side by side within it. No cost may exceed `limit`. */
static void
check_tree (HlCallGraph *graph, HlTreeDirection direction, gint64 limit)
{
  g_autoptr (HlCallTree) tree = hl_call_tree_new (graph, direction, NULL);

  g_assert_cmpint (hl_call_tree_get_node (tree, HL_CALL_TREE_ROOT)->total, <=, limit);
  if (limit == graph->total)
    {
      g_assert_cmpint (hl_call_tree_get_node (tree, HL_CALL_TREE_ROOT)->total, ==, graph->total);
      g_assert_cmpint (hl_call_tree_get_self (tree, HL_CALL_TREE_ROOT), ==, 0);
    }

  for (HlId id = 0; id < MIN (hl_call_tree_get_n_nodes (tree), MAX_CHECKED_NODES); id++)
    {
      HlId first;
      guint n = hl_call_tree_get_children (tree, id, &first);
      const HlCallNode *node = hl_call_tree_get_node (tree, id);
      gint64 end = node->start;

      for (HlId child = first; child < first + n; child++)
        {
          g_assert_cmpint (hl_call_tree_get_node (tree, child)->start, ==, end);
          g_assert_cmpint (hl_call_tree_get_node (tree, child)->total, >, 0);
          end += hl_call_tree_get_node (tree, child)->total;
        }
      g_assert_cmpint (end, <=, node->start + node->total);
    }
}

static void
check_function (const HlCallGraph *graph, HlId function, gint64 limit)
{
  g_autoptr (GArray) callers = hl_call_graph_list_callers (graph, function);
  g_autoptr (HlLines) lines = hl_lines_new (graph, function, HL_NONE, NULL);

  for (guint i = 0; i < callers->len; i++)
    g_assert_cmpint (g_array_index (callers, HlCall, i).total, <=, limit);
  for (guint i = 0; i < lines->n_lines; i++)
    g_assert_cmpint (lines->lines[i].total, <=, limit);
}

void
hl_test_check_invariants (HlCallGraph *graph)
{
  const HlProfile *profile = graph->profile;
  gint64 limit = graph->magnitude;
  gint64 sum = 0;

  for (HlId f = 0; f < profile->n_functions; f++)
    {
      sum += graph->costs[f].self;
      g_assert_cmpint (ABS (graph->costs[f].self), <=, limit);
      g_assert_true (graph->costs[f].total == HL_UNKNOWN || ABS (graph->costs[f].total) <= limit);
      g_assert_true (g_utf8_validate (profile->functions[f].name, -1, NULL));
      if (f < MAX_CHECKED_FUNCTIONS)
        check_function (graph, f, limit);
    }
  g_assert_cmpint (sum, ==, graph->total);
  check_tree (graph, HL_TREE_TOP_DOWN, limit);
  check_tree (graph, HL_TREE_INVERTED, limit);
}

typedef enum
{
  DAMAGE_CUT,
  DAMAGE_OWN_BYTES, /* bytes from elsewhere in the file get further into a parser than noise */
  DAMAGE_NOISE,
  N_DAMAGES,
} Damage;

/* Spoils a copy of the data, and returns how much of it is left. */
static gsize
spoil (char *copy, const char *data, gsize size, Damage damage)
{
  if (damage == DAMAGE_CUT)
    return g_test_rand_int_range (0, size);
  for (int n = g_test_rand_int_range (1, MAX_DAMAGED_BYTES + 1); n > 0; n--)
    {
      char byte = damage == DAMAGE_OWN_BYTES ? data[g_test_rand_int_range (0, size)]
                                             : (char) g_test_rand_int ();

      copy[g_test_rand_int_range (0, size)] = byte;
    }
  return size;
}

void
hl_test_damage (const char *data, gssize length, const HlLoadOptions *options)
{
  gsize size = length < 0 ? strlen (data) : (gsize) length;

  for (guint round = 0; round < DAMAGE_ROUNDS; round++)
    {
      g_autofree char *copy = g_memdup2 (data, size);
      gsize kept = spoil (copy, data, size, round % N_DAMAGES);
      g_autoptr (GError) error = NULL;
      g_autoptr (HlProfile) profile = load_bytes (copy, kept, options, &error);

      g_assert_true (profile ? !error : error && error->message[0]);
      for (guint m = 0; profile && m < profile->n_metrics; m++)
        hl_call_graph_unref (hl_test_analyse (profile, profile->metrics[m].name));
    }
}

HlCallGraph *
hl_test_load_json (const char *text, const char *metric)
{
  g_autofree char *json = g_strdelimit (g_strdup (text), "'", '"');

  hl_test_damage (json, -1, NULL);
  return hl_test_load_text (json, metric);
}

char *
hl_test_describe (const HlCallGraph *graph)
{
  g_autoptr (GArray) ranking = hl_rank_functions (graph, HL_RANK_BY_NAME, TRUE, NULL, NULL);
  GString *out = g_string_new (NULL);

  for (guint i = 0; i < ranking->len; i++)
    {
      HlId f = g_array_index (ranking, HlId, i);
      const HlFunctionCost *cost = &graph->costs[f];
      g_autofree char *self = hl_present_cost (cost->self, graph->unit, FALSE);
      g_autofree char *total = hl_present_cost (cost->total, graph->unit, cost->is_estimated);
      g_autofree char *calls = hl_present_cost (cost->calls, HL_UNIT_COUNT, FALSE);

      g_string_append_printf (out, "%s%s=%s/%s/%s", i ? "; " : "",
                              graph->profile->functions[f].name, self, *total ? total : "-",
                              *calls ? calls : "-");
    }
  return g_string_free (out, FALSE);
}

void
hl_test_check_note (const HlProfile *profile, HlNoteKind kind, const char *text)
{
  for (guint i = 0; i < profile->n_notes; i++)
    if (profile->notes[i].kind == kind && strstr (profile->notes[i].text, text))
      return;
  g_error ("No note holds “%s”; the first is “%s”", text,
           profile->n_notes > 0 ? profile->notes[0].text : "");
}

/* Reads the case's text as it is, as Windows saves it, and as it looks when pasted from a mail. */
static void
run_case (gconstpointer data)
{
  static const struct
  {
    const char *before;
    const char *line_end;
  } forms[] = {
    { .before = "", .line_end = "\n" },
    { .before = "\xef\xbb\xbf", .line_end = "\r\n" },
    { .before = "\t  ", .line_end = " \n\t  " },
    { .before = "Profile of my program\n\n", .line_end = "\n\n" },
  };
  const HlTestCase *test = data;
  g_auto (GStrv) path = g_strsplit (g_test_get_path (), "/", -1);

  /* The note about damage names a line, which an untidy form would move. */
  for (guint i = 0; i < (test->damage ? 1 : G_N_ELEMENTS (forms)); i++)
    {
      g_autoptr (GString) text = g_string_new (test->text);
      g_autoptr (HlCallGraph) graph = NULL;
      g_autofree char *functions = NULL;

      g_test_message ("Form %u", i);
      g_string_replace (text, "\n", forms[i].line_end, 0);
      g_string_prepend (text, forms[i].before);
      graph = hl_test_load_text (text->str, test->metric);
      functions = hl_test_describe (graph);
      g_assert_cmpstr (graph->profile->format, ==, path[1]);
      g_assert_cmpstr (functions, ==, test->functions);
      if (test->damage)
        hl_test_check_note (graph->profile, HL_NOTE_PARTIAL, test->damage);
      else
        g_assert_false (hl_profile_is_partial (graph->profile));
    }
  hl_test_damage (test->text, -1, NULL);
}

void
hl_test_add_cases (const char *format, const HlTestCase *cases, guint n_cases)
{
  for (guint i = 0; i < n_cases; i++)
    {
      g_autofree char *path = g_strdup_printf ("/%s/%s", format, cases[i].name);

      g_test_add_data_func (path, &cases[i], run_case);
    }
}

void
hl_test_check_refused (const char *data, gssize length, const char *cause)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HlProfile) profile = hl_test_try_load (data, length, &error);

  g_assert_null (profile);
  if (!g_str_has_prefix (error->message, "text: ") || !strstr (error->message, cause))
    g_error ("“%s” lacks the file’s name or “%s”", error->message, cause);
}

guint32
hl_test_find_line (const char *program, const char *mark)
{
  g_autofree char *found = hl_test_run ("grep -nF '%s' \"$PROGRAMS/%s\"", mark, program);

  return g_ascii_strtoull (found, NULL, 10);
}

static void
empty_home (gpointer unused)
{
  remove_home ();
  g_assert_cmpint (g_mkdir_with_parents (home, 0700), ==, 0);
}

const char *
hl_test_get_folder (void)
{
  if (!is_home_in_use)
    g_test_queue_destroy (empty_home, NULL);
  is_home_in_use = TRUE;
  return home;
}

char *
hl_test_write_file (const char *name, const char *contents)
{
  g_autoptr (GError) error = NULL;
  char *path = g_build_filename (hl_test_get_folder (), name, NULL);

  g_file_set_contents (path, contents, -1, &error);
  g_assert_no_error (error);
  return path;
}

char *
hl_test_run (const char *format, ...)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *command = NULL;
  g_autofree char *complaints = NULL;
  char *output = NULL;
  va_list arguments;
  int status;

  va_start (arguments, format);
  command = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_spawn_sync (hl_test_get_folder (), (char *[]){ "sh", "-c", command, NULL }, NULL,
                G_SPAWN_SEARCH_PATH, NULL, NULL, &output, &complaints, &status, &error);
  g_assert_no_error (error);
  if (!g_spawn_check_wait_status (status, &error))
    g_error ("%s: %s\n%s", command, error->message, complaints);
  return output;
}

void
hl_test_check_output (const char *command, const char *wanted)
{
  g_autofree char *output = hl_test_run ("%s", command);

  if (!strstr (output, wanted))
    g_error ("“%s” is not in: %s", wanted, output);
}

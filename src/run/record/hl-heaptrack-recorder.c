/* The heaptrack command is a script that writes among the program's output and then opens a viewer.
 * So its two parts are used directly: the library that records, and the program that adds names.
 * sampler/hl-preload-heaptrack.c has every program of the command recorded, and lists the files
 * that each leaves.
 */

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <stdlib.h>

#include "base/hl-sandbox.h"
#include "present/hl-present.h"
#include "run/record/hl-recorder-support.h"

/* The system's programs that allocate less than this are taken for a wrapper and its helpers. */
#define LEAST_WORK_BYTES (1 << 20)

/* One program that the command started, by the files that its recording left. */
typedef struct
{
  char *id; /* the end of those files' names */
  char *executable;
  char *raw;               /* the path of its allocations, before names are added */
  guint64 allocated_bytes; /* only for the system's programs, and up to LEAST_WORK_BYTES */
  gboolean is_helper;
  gboolean has_exited;
} Program;

/* Distributions keep the parts in different folders. The script names each, relative to its own, in
 * a line such as LIB_REL_PATH="../lib/heaptrack". */
static char *
find_part (const char *variable, const char *name)
{
  g_autofree char *link = hl_host_find_program ("heaptrack");
  g_autofree char *script = link ? hl_sandbox_resolve (link) : NULL;
  g_autofree char *readable = link ? hl_sandbox_locate (link) : NULL;
  g_autofree char *assignment = g_strconcat ("\n", variable, "=\"", NULL);
  g_autofree char *text = NULL;
  g_autofree char *script_folder = NULL;
  g_autofree char *relative_folder = NULL;
  g_autofree char *path = NULL;
  const char *value;

  if (!script || !g_file_get_contents (readable, &text, NULL, NULL))
    return NULL;
  value = strstr (text, assignment);
  if (!value)
    return NULL;
  value += strlen (assignment);
  relative_folder = g_strndup (value, strcspn (value, "\""));
  script_folder = g_path_get_dirname (script);
  path = g_build_filename (script_folder, relative_folder, name, NULL);
  return hl_sandbox_test_file (path, G_FILE_TEST_EXISTS) ? hl_sandbox_resolve (path) : NULL;
}

static char *
find_library (void)
{
  return find_part ("LIB_REL_PATH", "libheaptrack_preload.so");
}

static char *
find_interpreter (void)
{
  return find_part ("LIBEXEC_REL_PATH", "heaptrack_interpret");
}

static gboolean
probe (const HlRunConfig *config, HlRunResult *result, GCancellable *cancellable)
{
  g_autofree char *library = find_library ();
  g_autofree char *interpreter = find_interpreter ();

  if (!hl_recorder_require ("heaptrack", "heaptrack", result))
    return FALSE;
  if (!library || !interpreter)
    return hl_run_result_fail (result, _ ("Install your distribution’s “heaptrack” package."),
                               _ ("heaptrack’s library cannot be found"));
  return TRUE;
}

static gboolean
make_plan (HlRunPlan *plan, HlRunResult *result)
{
  g_autofree char *library = find_library ();
  g_autofree char *follower = hl_host_find_helper ("libhotline-heaptrack.so");
  /* heaptrack puts the number of the process in place of "$$". */
  g_autofree char *output = g_build_filename (plan->scratch, "raw.$$", NULL);

  if (!library || !follower
      || !hl_recorder_preload (plan, (const char *[]){ follower, library, NULL }))
    return hl_run_result_fail (
        result, _ ("Build it for this machine, linked dynamically and without AddressSanitizer."),
        _ ("The program cannot load heaptrack’s library"));
  hl_run_plan_set_variable (plan, "DUMP_HEAPTRACK_OUTPUT", output);
  g_strv_builder_addv (plan->argv, (const char **) plan->command);
  return TRUE;
}

static void
program_free (gpointer data)
{
  Program *self = data;

  g_free (self->id);
  g_free (self->executable);
  g_free (self->raw);
  g_free (self);
}

static gboolean
is_system_program (const char *path)
{
  static const char *const folders[] = { "/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/lib" };

  for (guint i = 0; i < G_N_ELEMENTS (folders); i++)
    if (g_str_has_prefix (path, folders[i]))
      return TRUE;
  return FALSE;
}

/* An allocation is a line "+ SIZE TRACE ADDRESS", in hexadecimal. */
static guint64
count_allocated_bytes (const char *raw)
{
  g_autoptr (GIOChannel) channel = g_io_channel_new_file (raw, "r", NULL);
  g_autoptr (GString) line = g_string_new (NULL);
  guint64 n_bytes = 0;

  if (!channel)
    return 0;
  g_io_channel_set_encoding (channel, NULL, NULL);
  while (n_bytes < LEAST_WORK_BYTES
         && g_io_channel_read_line_string (channel, line, NULL, NULL) == G_IO_STATUS_NORMAL)
    if (line->str[0] == '+')
      n_bytes += g_ascii_strtoull (line->str + 1, NULL, 16);
  return n_bytes;
}

static GPtrArray *
list_programs (const HlRunPlan *plan)
{
  g_autoptr (GPtrArray) raws = hl_run_plan_list_files (plan, "raw.");
  GPtrArray *programs = g_ptr_array_new_with_free_func (program_free);

  for (guint i = 0; i < raws->len; i++)
    {
      const char *id = strrchr (raws->pdata[i], '/') + strlen ("/raw.");
      g_autofree char *link = g_strconcat (plan->scratch, "/program.", id, NULL);
      g_autofree char *running = g_strconcat (plan->scratch, "/running.", id, NULL);
      char *executable = g_file_read_link (link, NULL);
      Program *program = g_new (Program, 1);

      *program = (Program){ .id = g_strdup (id),
                            .executable = executable ? executable : g_strdup ("?"),
                            .raw = g_strdup (raws->pdata[i]),
                            .has_exited = !g_file_test (running, G_FILE_TEST_IS_SYMLINK) };
      if (is_system_program (program->executable))
        {
          program->allocated_bytes = count_allocated_bytes (program->raw);
          program->is_helper = program->allocated_bytes < LEAST_WORK_BYTES;
        }
      g_ptr_array_add (programs, program);
    }
  return programs;
}

/* Returns each executable's name once. */
static char *
join_names (const GPtrArray *programs)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  for (guint i = 0; i < programs->len; i++)
    {
      g_autofree char *name =
          g_filename_display_basename (((const Program *) programs->pdata[i])->executable);

      if (!g_ptr_array_find_with_equal_func (names, name, g_str_equal, NULL))
        g_ptr_array_add (names, g_steal_pointer (&name));
    }
  return g_strjoinv (", ", (char **) names->pdata);
}

static gboolean
is_no_helper (gconstpointer program, gconstpointer unused)
{
  return !((const Program *) program)->is_helper;
}

static gboolean
has_executable (gconstpointer program, gconstpointer path)
{
  return g_strcmp0 (((const Program *) program)->executable, path) == 0;
}

static gboolean
has_id (gconstpointer program, gconstpointer id)
{
  return g_strcmp0 (((const Program *) program)->id, id) == 0;
}

/* Each heap has a peak of its own, so those of a wrapper's many helpers would add up to one that
 * never was. */
static void
drop_helpers (GPtrArray *programs, HlRunResult *result)
{
  g_autoptr (GPtrArray) helpers = g_ptr_array_new_with_free_func (program_free);
  g_autofree char *names = NULL;
  g_autofree char *size = NULL;
  gint64 n_bytes = 0;

  for (guint i = programs->len; i-- > 0;)
    {
      const Program *program = programs->pdata[i];

      if (!program->is_helper)
        continue;
      n_bytes += (gint64) program->allocated_bytes;
      g_unlink (program->raw);
      g_ptr_array_insert (helpers, 0, g_ptr_array_steal_index (programs, i));
    }
  if (n_bytes == 0)
    return;
  names = join_names (helpers);
  size = hl_present_brief (n_bytes, HL_UNIT_BYTES, FALSE);
  hl_run_result_warn (
      result, NULL,
      /* Translators: names of programs, and a number of bytes */
      _ ("The profile leaves out the system’s helpers (%s), which allocated about %s"), names,
      size);
}

static void
warn_of_only_helpers (const HlRunPlan *plan, GPtrArray *programs, HlRunResult *result)
{
  g_autofree char *started = hl_sandbox_resolve (plan->command[0]);
  g_autofree char *names = join_names (programs);

  if (!g_ptr_array_find_with_equal_func (programs, started, has_executable, NULL))
    hl_run_result_warn (result,
                        _ ("It cannot see a program that is linked statically, or that has a "
                           "malloc() of its own."),
                        _ ("heaptrack saw only the system’s programs: %s"), names);
}

static void
warn_of_forks (const HlRunPlan *plan, GPtrArray *programs, HlRunResult *result)
{
  g_autoptr (GPtrArray) links = hl_run_plan_list_files (plan, "forked.");
  guint n = 0;

  for (guint i = 0; i < links->len; i++)
    {
      g_autofree char *parent = g_file_read_link (links->pdata[i], NULL);

      if (g_ptr_array_find_with_equal_func (programs, parent, has_id, NULL))
        n++;
    }
  if (n > 0)
    hl_run_result_warn (
        result, _ ("heaptrack sees a child only once it starts a dynamically linked program."),
        ngettext ("The profile leaves out %u forked process",
                  "The profile leaves out %u forked processes", n),
        n);
}

static void
warn_of_early_ends (const GPtrArray *programs, HlRunResult *result)
{
  g_autoptr (GPtrArray) unfinished = g_ptr_array_new ();
  g_autofree char *names = NULL;

  for (guint i = 0; i < programs->len; i++)
    if (!((const Program *) programs->pdata[i])->has_exited)
      g_ptr_array_add (unfinished, programs->pdata[i]);
  if (unfinished->len == 0)
    return;
  names = join_names (unfinished);
  hl_run_result_warn (result,
                      _ ("Up to a few hundred of the last allocations are missing, and what was in "
                         "use then counts as leaked."),
                      /* Translators: names of programs */
                      _ ("The recording of %s did not end with exit()"), names);
}

static gboolean
collect (const HlRunPlan *plan, HlRunResult *result, GCancellable *cancellable)
{
  g_autofree char *interpreter = find_interpreter ();
  g_autoptr (GPtrArray) programs = list_programs (plan);

  if (g_ptr_array_find_with_equal_func (programs, NULL, is_no_helper, NULL))
    drop_helpers (programs, result);
  else if (programs->len > 0)
    warn_of_only_helpers (plan, programs, result);
  warn_of_forks (plan, programs, result);
  warn_of_early_ends (programs, result);
  if (programs->len > 1 && !*plan->config->launcher)
    hl_run_result_warn (result, _ ("They need not have been reached at the same time."),
                        /* Translators: a number above 1 */
                        _ ("“peak” adds up the peaks of %u programs"), programs->len);
  return hl_recorder_call_helper (plan, "hotline-heaptrack",
                                  (const char *[]){ interpreter, plan->output, NULL }, result);
}

const HlRecorder hl_heaptrack_recorder = {
  .name = "heaptrack",
  .title = "heaptrack",
  .summary = N_ ("Shows where memory is allocated, and what holds it at the peak"),
  .traits = HL_RECORDER_COUNTS,
  .counted_unit = HL_UNIT_BYTES,
  .probe = probe,
  .plan = make_plan,
  .collect = collect,
};

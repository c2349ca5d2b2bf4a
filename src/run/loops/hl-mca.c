/* Writes a loop as assembly, has llvm-mca simulate it, and reads the figures from its report. */

#include "run/loops/hl-mca.h"

#include <elf.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "run/host/hl-host.h"

#define ITERATIONS 200
#define MAX_LOOPS 6
#define MAX_INSTRUCTIONS 1000
#define NEWEST_VERSION 30
#define OLDEST_VERSION 11
/* From this share of the cycles on, a resource is what limits a loop. */
#define SATURATED 0.85

#if defined(__x86_64__)
#define HOST_MACHINE EM_X86_64
#elif defined(__aarch64__)
#define HOST_MACHINE EM_AARCH64
#else
#define HOST_MACHINE EM_NONE
#endif

static void
free_prediction (gpointer data)
{
  HlPrediction *self = data;

  if (!self)
    return;
  for (guint i = 0; i < self->units->len; i++)
    g_free (g_array_index (self->units, HlExecutionUnit, i).name);
  g_array_unref (self->units);
  g_free (self->processor);
  g_free (self->limit);
  g_free (self);
}

/* Distributions often install it only with its version in its name. */
static char *
find_program (void)
{
  char *program = hl_host_find_program ("llvm-mca");

  for (guint version = NEWEST_VERSION; !program && version >= OLDEST_VERSION; version--)
    {
      g_autofree char *name = g_strdup_printf ("llvm-mca-%u", version);

      program = hl_host_find_program (name);
    }
  return program;
}

/* The processor of this machine, if it can run the code and LLVM knows it; or else a common one. */
static char *
choose_processor (const char *program, guint machine)
{
  gboolean has_succeeded;
  g_autofree char *version =
      machine == HOST_MACHINE
          ? hl_host_ask ("/", (const char *[]){ program, "--version", NULL }, &has_succeeded, NULL)
          : NULL;
  const char *name = version ? strstr (version, "Host CPU: ") : NULL;

  name = name ? name + strlen ("Host CPU: ") : NULL;
  if (name && g_ascii_isalnum (*name) && !g_str_has_prefix (name, "generic")
      && !g_str_has_prefix (name, "x86-64"))
    return g_strndup (name, strcspn (name, " \r\n"));
  return g_strdup (machine == EM_X86_64 ? "skylake-avx512" : "cortex-a72");
}

static char *
write_assembly (const HlLoops *loops, const HlLoop *loop)
{
  GString *text = g_string_new ("top:\n");

  for (HlId row = loop->first_row; row < loop->end_row; row++)
    {
      const HlInstruction *instruction = loops->listing->rows[row].instruction;
      const char *space = strrchr (instruction->operands, ' ');

      if (!hl_loops_has_row (loops, loop, row) || instruction->work == HL_WORK_PADDING)
        continue;
      if (instruction->target == 0)
        g_string_append_printf (text, "%s %s\n", instruction->mnemonic, instruction->operands);
      else
        g_string_append_printf (text, "%s %.*s top\n", instruction->mnemonic,
                                space ? (int) (space - instruction->operands) : 0,
                                instruction->operands);
    }
  return g_string_free (text, FALSE);
}

/* Returns the figure that follows a label in the report, or 0. */
static double
read_figure (const char *report, const char *label)
{
  const char *at = strstr (report, label);

  return at ? g_ascii_strtod (at + strlen (label) + strspn (at + strlen (label), " :["), NULL) : 0;
}

static int
compare_units (gconstpointer left, gconstpointer right)
{
  const HlExecutionUnit *a = left;
  const HlExecutionUnit *b = right;

  return (a->cycles < b->cycles) - (a->cycles > b->cycles);
}

/* Units are listed as in "[0]   - SKLPort0", and later come a heading and a row of their figures.
 */
static void
read_units (const char *report, GArray *units)
{
  const char *names = strstr (report, "\nResources:\n");
  const char *table = strstr (report, "\nResource pressure per iteration:\n");
  g_auto (GStrv) lines = names && table ? g_strsplit (names + 1, "\n", -1) : NULL;
  g_auto (GStrv) rows = lines ? g_strsplit (table + 1, "\n", 4) : NULL;
  const char *figure = rows && g_strv_length (rows) > 2 ? rows[2] : NULL;

  for (guint i = 1; figure && lines[i] && lines[i][0] == '['; i++)
    {
      const char *name = strstr (lines[i], "- ");
      const char *copy = memchr (lines[i], '.', strcspn (lines[i], "]"));
      HlExecutionUnit unit;

      figure += strspn (figure, " ");
      unit.cycles = g_ascii_strtod (figure, NULL);
      figure += strcspn (figure, " ");
      if (!name || unit.cycles <= 0)
        continue;
      unit.name = g_strdup_printf ("%s%.*s", name + 2, copy ? (int) strcspn (copy, "]") : 0,
                                   copy ? copy : "");
      g_array_append_val (units, unit);
    }
  g_array_sort (units, compare_units);
}

static char *
find_limit (const HlPrediction *self, const char *report)
{
  const HlExecutionUnit *busiest =
      self->units->len ? &g_array_index (self->units, HlExecutionUnit, 0) : NULL;
  double registers = read_figure (report, "Register Dependencies");
  double memory = read_figure (report, "Memory Dependencies");
  double resources = read_figure (report, "Resource Pressure");

  if (busiest && busiest->cycles >= SATURATED * self->cycles)
    return g_strdup_printf (_ ("the execution unit %s"), busiest->name);
  if (read_figure (report, "uOps Per Cycle") >= SATURATED * read_figure (report, "Dispatch Width"))
    return g_strdup (_ ("how many instructions can start in a cycle"));
  if (MAX (registers, memory) > resources)
    return g_strdup (registers >= memory ? _ ("a chain of instructions that each wait for the last")
                                         : _ ("a dependence through memory"));
  return g_strdup (resources > 0 ? _ ("several execution units together")
                                 : _ ("no single resource"));
}

static HlPrediction *
predict (const char *program, const char *processor, const HlLoops *loops, const HlLoop *loop)
{
  g_autofree char *assembly = write_assembly (loops, loop);
  g_autofree char *path = NULL;
  g_autofree char *report = NULL;
  int fd = g_file_open_tmp ("hotline-loop-XXXXXX.s", &path, NULL);
  gboolean has_succeeded = FALSE;
  HlPrediction *self;

  if (fd < 0)
    return NULL;
  if (write (fd, assembly, strlen (assembly)) == (gssize) strlen (assembly))
    report = hl_host_ask (
        "/",
        (const char *[]){ program, "-mtriple",
                          loops->listing->rows->piece->machine == EM_X86_64 ? "x86_64-linux-gnu"
                                                                            : "aarch64-linux-gnu",
                          "-mcpu", processor, "-iterations", G_STRINGIFY (ITERATIONS),
                          "-bottleneck-analysis", "-instruction-info=false", path, NULL },
        &has_succeeded, NULL);
  g_close (fd, NULL);
  g_unlink (path);
  /* Some versions leave out an instruction that they cannot read, and go on. */
  if (!has_succeeded || strstr (report, "error:") || read_figure (report, "Total Cycles") <= 0)
    return NULL;
  self = g_new0 (HlPrediction, 1);
  self->processor = g_strdup (processor);
  self->cycles = read_figure (report, "Total Cycles") / ITERATIONS;
  self->units = g_array_new (FALSE, FALSE, sizeof (HlExecutionUnit));
  read_units (report, self->units);
  self->limit = find_limit (self, report);
  return self;
}

static int
compare_loops (gconstpointer left, gconstpointer right)
{
  const HlLoop *a = *(HlLoop *const *) left;
  const HlLoop *b = *(HlLoop *const *) right;

  return (a->self < b->self) - (a->self > b->self);
}

GPtrArray *
hl_predict_loops (const HlLoops *loops, GCancellable *cancellable)
{
  g_return_val_if_fail (loops != NULL, NULL);

  g_autofree char *program = find_program ();
  g_autofree char *processor = NULL;
  g_autoptr (GPtrArray) chosen = g_ptr_array_new ();
  GPtrArray *predictions;

  if (!program)
    return NULL;
  predictions = g_ptr_array_new_with_free_func (free_prediction);
  g_ptr_array_set_size (predictions, loops->n_loops);
  for (HlLoop *loop = loops->loops; loop < loops->loops + loops->n_loops; loop++)
    if (loop->is_innermost && loop->n_instructions <= MAX_INSTRUCTIONS
        && loop->n_by_work[HL_WORK_CALL] + loop->n_by_work[HL_WORK_UNKNOWN] == 0)
      g_ptr_array_add (chosen, loop);
  g_ptr_array_sort (chosen, compare_loops);
  if (chosen->len > 0)
    processor = choose_processor (program, loops->listing->rows->piece->machine);
  for (guint i = 0; i < MIN (chosen->len, MAX_LOOPS) && !g_cancellable_is_cancelled (cancellable);
       i++)
    {
      const HlLoop *loop = chosen->pdata[i];

      predictions->pdata[loop - loops->loops] = predict (program, processor, loops, loop);
    }
  return predictions;
}

char *
hl_prediction_present (const HlPrediction *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  /* Translators: a number, a processor, and a limit such as "the execution unit %s" */
  return g_strdup_printf (_ ("≈%.1f cycles per iteration on %s, limited by %s"), self->cycles,
                          self->processor, self->limit);
}

char *
hl_prediction_present_units (const HlPrediction *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  GString *text = g_string_new (NULL);

  for (guint i = 0; i < self->units->len; i++)
    {
      const HlExecutionUnit *unit = &g_array_index (self->units, HlExecutionUnit, i);

      g_string_append_printf (text, "%s%s %.0f%%", i ? ", " : "", unit->name,
                              100 * unit->cycles / self->cycles);
    }
  return g_string_free (text, FALSE);
}

/* Records R scripts with the R that is first on PATH. */

#include "support/hl-test.h"

#include "analysis/graph/hl-lines.h"
#include "present/findings/hl-finding-words.h"

/* Takes 0.2 s of processor time on its line, which is a whole statement. */
#define SPIN "{ end <- proc.time()[[1]] + 0.2; while (proc.time()[[1]] < end) for (i in 1:1e4) i }"
#define WORK "work <- function(...) {\n" SPIN "\n}\n"
/* Well below what SPIN takes, since R spends some of that on compiling it. */
#define LEAST_SAMPLES 5

#define RECORD "$HOTLINE_CLI record -o run.hotline "

typedef struct
{
  const char *name;
  const char *script;
  const char *command; /* "-- Rscript p.R" if NULL */
  guint32 line;        /* of p.R, where the time goes */
  const char *owner;   /* the function of that line */
  guint n_processes;   /* that have samples, at least */
} Program;

#define WORK_THEN(rest) .script = "#!/usr/bin/env Rscript\n\n" WORK rest, .line = 4, .owner = "work"

static const Program programs[] = {
  { .name = "script", WORK_THEN ("work()\n"), .command = "./p.R" },
  { .name = "vanilla", WORK_THEN ("work()\n"), .command = "-- Rscript --vanilla p.R" },
  { .name = "file-option", WORK_THEN ("work()\n"), .command = "-- R --no-save -f p.R" },
  { .name = "batch", WORK_THEN ("work()\n"), .command = "-- R CMD BATCH --no-save p.R" },
  { .name = "expression", WORK_THEN ("work()\n"), .command = "-- Rscript -e 'source(\"p.R\")'" },
  { .name = "wrapper",
    WORK_THEN ("work()\n"),
    .command = "--with rprof -- sh -c 'R --no-save <p.R'" },
  { .name = "other-folder",
    WORK_THEN ("setwd('/'); work()\n"),
    .command = "-- Rscript -e 'dir.create(\"d\"); setwd(\"d\"); source(\"../p.R\")'" },
  { .name = "data-after-quit", WORK_THEN ("work(); quit()\nno R ) here\n") },
  { .name = "killed", WORK_THEN ("work(); tools::pskill(Sys.getpid(), 9)\n") },
  { .name = "after-own-rprof", WORK_THEN ("Rprof(); Rprof(NULL)\nwork()\n") },
  { .name = "forked",
    WORK_THEN ("x <- parallel::mclapply(1:2, function(i) work(), mc.cores = 2)\n"),
    .n_processes = 2 },
  { .name = "cluster",
    .script = "library(parallel)\ncl <- makeCluster(2)\n"
              "x <- parLapply(cl, 1:2, function(j) {\n" SPIN "\n})\nstopCluster(cl)\n",
    .line = 4,
    .owner = "FUN",
    .n_processes = 2 },
  { .name = "top-level",
    .script = "x <- 1; y <- 2\n# a comment; and more\nif (x) {\n  y\n" SPIN "\n}\n",
    .line = 5,
    .owner = "p.R" },
  { .name = "no-braces",
    .script = "x <- 0\n\nwhile (proc.time()[[1]] < 1) for (i in 1:1e5) x <- x + i\n",
    .line = 3,
    .owner = "p.R" },
  { .name = "block",
    .script = "f <- function() {\n  tryCatch({\n    1\n" SPIN "\n  })\n}\nf()\n",
    .line = 4,
    .owner = "f" },
};

/* What the program itself says goes to "said". It may fail. */
static HlCallGraph *
record (const char *command)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "run.hotline", NULL);

  g_free (hl_test_run ("chmod +x p.R; " RECORD "%s >said 2>&1; test -s run.hotline", command));
  return hl_test_load_file (path, NULL, "samples");
}

static gboolean
prepare (const char *script)
{
  if (!hl_test_needs_recorder ("rprof"))
    return FALSE;
  g_free (hl_test_write_file ("p.R", script));
  return TRUE;
}

static void
test_program (gconstpointer data)
{
  const Program *program = data;
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "p.R", NULL);
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlLines) lines = NULL;
  const HlProfile *profile;
  const HlLine *line;
  HlId owner = HL_NONE;

  if (!prepare (program->script))
    return;
  graph = record (program->command ? program->command : "-- Rscript p.R");
  profile = graph->profile;
  g_assert_false (hl_profile_is_partial (profile));
  g_assert_cmpuint (profile->n_threads, >=, program->n_processes);
  for (HlId f = 0; f < profile->n_functions; f++)
    {
      const char *name = profile->functions[f].name;

      if (!graph->costs[f].is_listed)
        continue;
      g_assert_null (strstr (name, "hotline"));
      if (g_str_equal (name, "doTryCatch") || g_str_equal (name, "proc.time"))
        g_assert_cmpint (graph->origins[f], ==, HL_ORIGIN_LIBRARY);
      if (g_str_equal (name, program->owner) && graph->origins[f] == HL_ORIGIN_USER)
        owner = f;
    }
  g_assert_cmpuint (owner, !=, HL_NONE);
  g_assert_cmpstr (profile->files[profile->functions[owner].file], ==, path);
  lines = hl_lines_new (graph, owner, HL_NONE, NULL);
  line = hl_lines_find (lines, profile->functions[owner].file, program->line);
  g_assert_nonnull (line);
  g_assert_cmpint (line->total, >=, (gint64) LEAST_SAMPLES * MAX (program->n_processes, 1));
}

static const char observant_script[] =
    "commandArgs(); sys.nframe(); ls(all.names = TRUE); search(); sort(loadedNamespaces())\n"
    "sort(names(getLoadedDLLs())); showConnections(); getOption('mine')\n"
    "if (sys.nframe() == 0) scan('stdin', '')\n"
    "f <- function(x)   x+1 # laid out by R\n"
    "f; list(f); print(f); parse(text = 'a+1')\n"
    "invisible(1); .Last.value; withAutoprint({1+1})\n"
    "writeLines(c('g <- function( ) 1 # comment', 'g()'), 'g.R')\n"
    "source('g.R'); g; source('g.R', echo = TRUE); source('g.R', keep.source = TRUE); g\n"
    "writeLines('1 1', 'bad.R'); try(source('bad.R'))\n"
    "scan(n = 2)\n1 2\n"
    "as.integer('a')\n"
    "Rprof('own.out'); Rprof(NULL); readLines('own.out', 1)\n"
    "unlist(parallel::mclapply(1:2, sqrt, mc.cores = 2))\n"
    "options(keep.source = TRUE)\n"
    "h <- function( ) 2 # kept\n"
    "h\n"
    "fail <- function() { warning('first'); stop('second') }\n"
    "if (length(commandArgs(TRUE))) quit(status = 7) else fail()\n";

static void
test_as_alone (gconstpointer command)
{
  g_autofree char *differences = NULL;

  if (!prepare (observant_script))
    return;
  g_free (hl_test_write_file (".Rprofile", "options(mine = 42)\n"));
  differences = hl_test_run (
      "echo typed >input; run () { \"$@\" %s <input 2>err; echo $?; grep -v ^hotline-cli: err; }; "
      "run >alone; run " RECORD "-- >recorded; grep -q typed alone && { diff alone recorded; :; }",
      (const char *) command);
  g_assert_cmpstr (differences, ==, "");
}

static void
test_users_variable (void)
{
  if (!prepare ("x\n"))
    return;
  g_free (hl_test_write_file ("first.R", "x <- 'set before'\n"));
  hl_test_check_output ("R_TESTS=first.R " RECORD "p.R", "set before");
}

/* As conda installs it, Rscript lies outside the system's folders, and has no debug information. */
static void
test_no_advice_on_building (void)
{
  g_autofree char *said = NULL;

  if (!prepare ("1\n"))
    return;
  said =
      hl_test_run ("strip -o Rscript \"$(command -v Rscript)\" && " RECORD "-- ./Rscript p.R 2>&1");
  g_assert_nonnull (strstr (said, "[1] 1"));
  g_assert_null (strstr (said, " -g"));
}

/* A fork must not repeat the samples that its parent has taken by then. */
static void
test_forks_repeat_nothing (void)
{
  g_autoptr (HlCallGraph) graph = NULL;
  g_autofree char *output = NULL;

  if (!prepare (WORK "cat(system.time(work())[c(1, 2)] %*% c(100, 100), file = 'ticks')\n"
                     "x <- parallel::mclapply(1:6, sqrt, mc.cores = 2, mc.preschedule = FALSE)\n"))
    return;
  graph = record ("p.R");
  output = hl_test_run ("cat ticks");
  g_assert_cmpfloat (graph->costs[hl_test_find_function (graph, "work")].total, <,
                     1.9 * g_ascii_strtod (output, NULL));
}

static void
test_unseen_time (void)
{
  if (!prepare ("Sys.sleep(1)\n"))
    return;
  hl_test_check_output (RECORD "p.R 2>&1", "The program waited for");
  g_free (hl_test_write_file ("p.R", "system('ulimit -t 1; while :; do :; done')\n"));
  hl_test_check_output (RECORD "p.R 2>&1", "Rprof did not see");
  hl_test_check_output (RECORD "--with rprof -- true 2>&1; :", "No R process was recorded");
}

/* The finding rests on the source that the run has stored. */
static void
test_growth (void)
{
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (GArray) findings = NULL;
  const HlFinding *first;

  if (!prepare ("x <- runif(1e5)\nwhile (sum(proc.time()[1:2]) < 1.5)\n  x <- c(x, 1)\n"))
    return;
  graph = record ("p.R");
  g_free (hl_test_write_file ("p.R", "\n"));
  findings = hl_detect_findings (graph, NULL);
  first = &g_array_index (findings, HlFinding, 0);
  while (first->is_caveat && first < &g_array_index (findings, HlFinding, findings->len - 1))
    first++;
  g_assert_cmpstr (hl_finding_get_kind (first), ==, "grown-in-loop");
  g_assert_cmpuint (first->place.line, ==, 3);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (programs); i++)
    {
      g_autofree char *path = g_strconcat ("/rprof/lines/", programs[i].name, NULL);

      g_test_add_data_func (path, &programs[i], test_program);
    }
  g_test_add_data_func ("/rprof/as-alone/error", "Rscript p.R", test_as_alone);
  g_test_add_data_func ("/rprof/as-alone/quit", "Rscript --vanilla p.R 'a b' -x", test_as_alone);
  g_test_add_data_func ("/rprof/as-alone/echo", "R -q --no-save -f p.R", test_as_alone);
  g_test_add_func ("/rprof/users-variable", test_users_variable);
  g_test_add_func ("/rprof/no-advice-on-building", test_no_advice_on_building);
  g_test_add_func ("/rprof/forks-repeat-nothing", test_forks_repeat_nothing);
  g_test_add_func ("/rprof/unseen-time", test_unseen_time);
  g_test_add_func ("/rprof/growth", test_growth);
  return g_test_run ();
}

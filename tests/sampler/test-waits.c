/* Records programs that use locks, OpenMP and MPI, and checks their waits and findings through the
 * command line. The work is fixed in processor time or in sleeps, and the programs that give shares
 * measure those themselves, so a busy machine changes no answer. */

#include "sampler/hl-test-sampling.h"

#include "model/record/hl-record.h"

#define RECORD "$HOTLINE_CLI record --output run.hotline "
#define OPEN_MPI "mpirun.openmpi --allow-run-as-root --oversubscribe -n 2"

/* The filter, of jq, must hold for a command's result. */
static void
check (const char *command, const char *filter)
{
  g_autofree char *quoted = g_shell_quote (filter);

  g_free (hl_test_run ("$HOTLINE_CLI %s --format json run.hotline >result.json && "
                       "{ jq -e %s result.json || { cat result.json >&2; false; }; }",
                       command, quoted));
}

static void
check_line (const char *command, const char *selection, const char *program, const char *mark)
{
  g_autofree char *filter =
      g_strdup_printf ("first(%s).line == %u", selection, hl_test_find_line (program, mark));

  check (command, filter);
}

/* Records programs/parallel/teamwork.c, and sets the shares that it gives for itself. */
static HlProfile *
record_teamwork (const char *arguments, double *percents)
{
  g_autofree char *output = NULL;
  g_auto (GStrv) lines = NULL;

  build ("parallel/teamwork.c", "-O2");
  output = hl_test_run (RECORD "-- ./w %s </dev/null", arguments);
  lines = g_strsplit (output, "\n", -1);
  g_assert_cmpuint (g_strv_length (lines), >=, 3);
  for (guint i = 0; i < 3; i++)
    percents[i] = g_ascii_strtod (strchr (lines[i], ' '), NULL);
  return load ("run.hotline");
}

static void
test_path (gconstpointer arguments)
{
  static const char *const names[] = { "first", "second", "third" };
  g_autoptr (HlProfile) profile = NULL;
  double percents[3];

  if (!hl_test_needs_recorder ("sampler"))
    return;
  profile = record_teamwork (arguments, percents);
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    g_assert_cmpfloat_with_epsilon (100 * get_share (profile, "critical", names[i]), percents[i],
                                    15);
  g_assert_cmpfloat_with_epsilon (
      get_total (profile, "critical", NULL),
      hl_run_facts_get_typical (hl_profile_get_run_facts (profile))->wall_ns, 20 * MS);
}

static void
test_holders (gconstpointer arguments)
{
  g_autoptr (HlProfile) profile = NULL;
  g_autofree char *filter = NULL;
  double percents[3];

  if (!hl_test_needs_recorder ("sampler"))
    return;
  profile = record_teamwork (arguments, percents);
  filter = g_strdup_printf (
      "def held(f): [.holders[] | select(.function == f).total] | add // 0;"
      "first(.waits[] | select(.function == \"hold\" and .kind == \"lock\"))"
      "| .holders_are == \"named\" and held(\"third\") < .total / 10"
      "  and (100 * held(\"first\") / (held(\"first\") + held(\"second\")) - %d | fabs) < 20",
      (int) percents[0]);
  check ("waits", filter);
  check ("explain",
         "first(.findings[] | select(.kind == \"lock\")) | .function == \"first\" and .share < 1");
  g_assert_cmpint (get_total (profile, "wall", "hold"), >,
                   get_total (profile, "wall", "first") + get_total (profile, "wall", "second")
                       + 300 * MS);
}

static void
check_bare_lock (const char *holder)
{
  g_autofree char *filter = g_strdup_printf (
      "first(.waits[] | select(.kind == \"lock\")) | .holders_are == \"guessed\" and "
      "(first(.holders[].function | strings) | test(\"%s\"))",
      holder);

  check ("waits", filter);
  check ("explain", "any(.findings[]; .kind == \"lock\")");
}

static void
test_rust (void)
{
  if (!hl_test_needs_recorder ("sampler") || !hl_test_needs_command ("rustc --version"))
    return;
  g_free (hl_test_write_file (
      "p.rs", "use std::{sync::Mutex, thread, time::Duration};\n"
              "#[inline(never)] fn inside() { thread::sleep(Duration::from_millis(20)) }\n"
              "fn main() {\n"
              "  let lock = Mutex::new(0);\n"
              "  thread::scope(|s| for _ in 0..4 { s.spawn(|| for _ in 0..10 {\n"
              "    let mut held = lock.lock().unwrap(); inside(); *held += 1;\n"
              "  }); });\n"
              "}\n"));
  g_free (hl_test_run ("rustc -g p.rs && " RECORD "-- ./p"));
  check_bare_lock ("inside");
}

static void
test_go (void)
{
  if (!hl_test_needs_recorder ("sampler") || !hl_test_needs_command ("go version"))
    return;
  g_free (hl_test_write_file (
      "p.go", "package main\nimport \"sync\"\nvar lock sync.Mutex\nvar sum uint64\n"
              "//go:noinline\n"
              "func inside() { for i := 0; i < 30000000; i++ { sum = sum*31 + 1 } }\n"
              "func main() {\n  var all sync.WaitGroup\n"
              "  for i := 0; i < 4; i++ {\n    all.Add(1)\n"
              "    go func() { for k := 0; k < 6; k++ { lock.Lock(); inside(); lock.Unlock() }; "
              "all.Done() }()\n"
              "  }\n  all.Wait()\n}\n"));
  g_free (hl_test_run ("go build -o p p.go && " RECORD "-- ./p"));
  check_bare_lock ("inside");
  check ("waits", "any(.waits[]; .kind == \"child\" and .function == \"main.main\")");
}

static void
test_kinds (void)
{
  if (!hl_test_needs_recorder ("sampler"))
    return;
  g_free (hl_test_write_file ("p.c",
                              "#include <sys/wait.h>\n#include <unistd.h>\n"
                              "int main (void) {\n"
                              "  int ends[2]; char byte; pipe (ends);\n"
                              "  if (!fork ()) { usleep (200000); write (ends[1], &byte, 1);\n"
                              "                  usleep (300000); return 0; }\n"
                              "  read (ends[0], &byte, 1);\n"
                              "  wait (NULL);\n"
                              "}\n"));
  g_free (hl_test_run ("gcc -g p.c -o p && " RECORD "-- ./p"));
  check ("waits", "[.waits[] | select(.total > 1e8) | [.kind, .line]] | sort == "
                  "[[\"child\", 8], [\"io\", 7], [\"sleep\", 5], [\"sleep\", 6]]");
  check ("report --metric critical",
         "first(.functions[] | select(.name == \"usleep\")).total > 4e8");
}

static void
test_openmp (gconstpointer compiler)
{
  g_autofree char *probe =
      g_strdup_printf ("echo 'int main () { return 0; }' | %s -fopenmp -x c - -o probe && ./probe",
                       (const char *) compiler);

  if (!hl_test_needs_recorder ("sampler") || !hl_test_needs_command (probe))
    return;
  g_free (hl_test_run ("%s -O2 -g -fopenmp $PROGRAMS/parallel/uneven.c -o p && " RECORD
                       "-- ./p loop",
                       (const char *) compiler));
  check ("explain", "all(.findings[]; .kind != \"missing-symbols\")");
  check_line ("explain", ".findings[] | select(.kind == \"imbalance\")", "parallel/uneven.c",
              "the region");
  check_line ("waits", ".waits[] | select(.holders[0].function == \"solve\")", "parallel/uneven.c",
              "the region");

  g_free (hl_test_run (RECORD "-- ./p serial"));
  check ("explain", "any(.findings[]; .kind == \"serial\" and .function == \"prepare\")");

  g_free (hl_test_run (RECORD "-- ./p critical"));
  check ("waits", "any(.waits[]; .kind == \"lock\" and .holders[0].function == \"prepare\")");
}

typedef struct
{
  const char *compiler, *launcher;
  gboolean is_in_command; /* so one sampler records the launcher and all ranks */
} Mpi;

static void
test_mpi (gconstpointer data)
{
  const Mpi *mpi = data;
  g_autofree char *probe = g_strdup_printf ("echo '#include <mpi.h>\nint main () { MPI_Init (0, "
                                            "0); return MPI_Finalize (); }' >probe.c && "
                                            "%s probe.c -o probe && %s ./probe </dev/null",
                                            mpi->compiler, mpi->launcher);
  g_autofree char *start = g_strdup_printf (
      mpi->is_in_command ? RECORD "-- %s ./p" : RECORD "--launcher '%s' -- ./p", mpi->launcher);

  if (!hl_test_needs_recorder ("sampler") || !hl_test_needs_command (probe))
    return;
  g_free (
      hl_test_run ("%s -O2 -g -DWITH_MPI $PROGRAMS/parallel/uneven.c -o p && %s loop </dev/null",
                   mpi->compiler, start));
  check_line ("waits", ".waits[] | select(.call == \"MPI_Allreduce\")", "parallel/uneven.c",
              "the reduction");
  check ("waits",
         "[.split[].rank] == [null, 0, 1] and .split[2].computing > 3 * .split[1].computing");
  check ("threads", "[.threads[:2][].name] == [\"Rank 0\", \"Rank 1\"]");
  check ("explain", "all(.findings[]; .kind != \"missing-symbols\" and (.detail | "
                    "test(\"OpenMP|schedule\") | not))");
  check ("annotate main", "any(.lines[]; .mpi > 1e8)");
  check ("report --metric critical",
         "first(.functions[] | select(.name == \"solve\")).total > 5e8");
}

int
main (int argc, char **argv)
{
  static const Mpi open_mpi = { .compiler = "mpicc.openmpi", .launcher = OPEN_MPI };
  static const Mpi mpich = { .compiler = "mpicc.mpich",
                             .launcher = "mpirun.mpich -n 2",
                             .is_in_command = TRUE };

  hl_test_init (&argc, &argv);
  g_test_add_data_func ("/waits/path/barriers", "barriers 4 10000 sleep", test_path);
  g_test_add_data_func ("/waits/path/pipeline", "pipeline 4 10000 sleep", test_path);
  g_test_add_data_func ("/waits/path/pool", "pool 3 10000", test_path);
  g_test_add_data_func ("/waits/holders/mutex", "mutex 4 10000", test_holders);
  g_test_add_data_func ("/waits/holders/rwlock", "rwlock 4 10000 sleep", test_holders);
  g_test_add_func ("/waits/holders/rust", test_rust);
  g_test_add_func ("/waits/holders/go", test_go);
  g_test_add_func ("/waits/kinds", test_kinds);
  g_test_add_data_func ("/waits/openmp/gcc", "gcc", test_openmp);
  g_test_add_data_func ("/waits/openmp/clang", "clang", test_openmp);
  g_test_add_data_func ("/waits/mpi/open-mpi", &open_mpi, test_mpi);
  g_test_add_data_func ("/waits/mpi/mpich", &mpich, test_mpi);
  return g_test_run ();
}

/* Hostile and changing files. Each command runs under a cap on memory and on processor time. */

#include "support/hl-test.h"

#include <unistd.h>

#include "model/hl-builder-private.h"
#include "symbols/elf/hl-debug-info.h"
#include "symbols/elf/hl-symbol-list.h"

/* ASan reserves terabytes of addresses. */
#ifdef __SANITIZE_ADDRESS__
#define MEMORY_CAP ""
#else
#define MEMORY_CAP "ulimit -v 2000000; "
#endif
/* The small stack shows up any recursion, and `timeout` ends a wait, which uses no processor. */
#define CAPPED_CLI "(" MEMORY_CAP "ulimit -t 20; ulimit -s 512; timeout 100 \"$HOTLINE_CLI\" %s)"

#define N_DEEP_FRAMES 200000

/* Runs hotline-cli, which must exit with `status`, and returns all that it prints. */
static char *
run_capped (const char *arguments, int status)
{
  return hl_test_run (CAPPED_CLI
                      " 2>&1; status=$?; [ $status = %d ] || { echo $status >&2; false; }",
                      arguments, status);
}

static void
check_output (const char *arguments, int status, const char *text)
{
  g_autofree char *output = run_capped (arguments, status);

  if (!strstr (output, text))
    g_error ("%s: “%.500s” lacks “%s”", arguments, output, text);
}

/* What the shell command prints is refused for this cause. */
static void
check_refused (const char *command, const char *cause)
{
  g_test_message ("%s", command);
  g_free (
      hl_test_run ("repeat() { yes \"$2\" | head -n $1 | tr -d '\\n'; }; (%s) >input", command));
  check_output ("report input", 1, cause);
}

static void
test_depth (void)
{
  g_free (hl_test_run ("(yes 'f;' | head -n %d | tr -d '\\n'; echo ' 7') >input", HL_MAX_DEPTH));
  g_free (hl_test_run ("(echo 'f 1'; cat input) >deepest"));
  check_output ("report --format csv deepest", 0, ",8,8,");
  check_refused ("echo 'f 1'; repeat 1000001 'f;'; echo ' 1'", "more than 1000000 frames");
  check_refused ("echo 'f 1'; repeat 30000000 'f;'; echo ' 1'", "more than 1000000 frames");
}

static void
test_nesting (void)
{
  check_refused ("printf '{\"traceEvents\": [{\"ph\": \"X\", \"args\": '; repeat 2000000 '['",
                 "input: ");
}

static void
test_lengths (void)
{
  check_refused ("echo 'a;b 1'; repeat 1048577 x; echo ' 1'", "A name is longer than");
  check_refused ("(echo 'a;b 1'; head -c 300M /dev/zero | tr '\\0' x) | gzip -1",
                 "A line is longer than");
}

static void
test_metrics (void)
{
  check_refused ("echo events: $(seq -f e%g 257); echo fn=f; echo 1 1", "256");
}

/* The count of rows is set by hand, since that many real ones would take gigabytes. */
static void
test_rows (void)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (GError) error = NULL;

  builder->tables.n_samples = HL_MAX_ROWS;
  g_assert_true (hl_builder_check (builder, NULL));
  builder->tables.n_samples++;
  g_assert_false (hl_builder_check (builder, &error));
  g_assert_error (error, HL_ERROR, HL_ERROR_LIMIT);
}

static void
test_unpacking (void)
{
  g_free (hl_test_run ("yes 'main;%0200d;f 1' | head -n 200000 | zstd >frame", 0));
  check_refused ("for i in $(seq 2000); do cat frame; done", "times its size");
  check_output ("report - <input", 1, "times its size");
  hl_test_check_output ("cat input | \"$HOTLINE_CLI\" report /dev/stdin 2>&1; true",
                        "times its size");
  check_refused (
      "printf '\\211Hotline\\1\\0\\0\\0\\0\\0\\0\\0'; for i in $(seq 99); do cat frame; done",
      "times its size");
}

/* The piped layout, with one packed record that holds 200 MB of records of an unknown type. */
static void
test_packed_records (void)
{
  g_free (hl_test_run ("head -c 200M /dev/zero | tr '\\0' '\\177' | zstd >frame"));
  check_refused ("printf 'PERFILE2\\20\\0\\0\\0\\0\\0\\0\\0Q\\0\\0\\0\\0\\0\\10\\100'; "
                 "truncate -s 16384 frame; cat frame",
                 "times its size");
}

static void
test_sizes (void)
{
  static const struct
  {
    const char *start;
    int max_mib;
  } formats[] = {
    { .start = "gmon\\1\\0\\0\\0", .max_mib = 2048 },
    { .start = "\\211Hotline\\1", .max_mib = 2048 },
    { .start = "{)\\3", .max_mib = 2048 },            /* pstats */
    { .start = "2\\0002\\1a2\\1b", .max_mib = 1024 }, /* pprof */
    { .start = "\\200LineStats", .max_mib = 16 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      g_autofree char *cause = g_strdup_printf ("more than %d MiB", formats[i].max_mib);

      g_free (hl_test_run ("printf '%s' >input && truncate -s %dM input", formats[i].start,
                           formats[i].max_mib + 1));
      check_output ("report input", 1, cause);
    }

  /* Only the smallest limit is also reached by reading, which takes that much memory. */
  g_free (hl_test_run ("truncate -s 16M input && gzip <input >fits && echo >>input && gzip input"));
  check_output ("report fits", 1, "The pickle is damaged");
  check_output ("report input.gz", 1, "more than 16 MiB");
}

static void
test_sums (void)
{
  check_refused ("echo 'a;b 9000000000000000000'; echo 'a;c 9000000000000000000'", "64 bits");
  check_refused ("echo 'a;b 9000000000000000000'; echo 'a;b 9000000000000000000'", "64 bits");
  g_free (hl_test_write_file ("half", "a;b 9000000000000000000\n"));
  check_output ("report half half", 1, "64 bits");
}

/* The stack is so deep that any work for each pair of its frames would pass the cap. */
static void
test_deep_stacks (void)
{
  static const char *const commands[] = {
    "report --limit 3",
    "report --limit 3 --fold-recursion",
    "report --limit 3 --my-code --focus f9 --merge f10 --drop f11",
    "report --limit 3 --group-by class",
    "callers f7",
    "explain",
    "diff deep",
    "export --to folded --output out",
    "export --to pprof --output out",
    "export --to callgrind --output out",
    "export --to speedscope --output out",
    "export --to svg --output out",
    "export --to dot --output out",
    "export --to hotline --output out",
  };

  g_free (hl_test_run ("(echo 'f1 1'; seq -s ';' -f f%%g %d | sed 's/.*/&;& 9/') >deep",
                       N_DEEP_FRAMES / 2));
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_autofree char *arguments = g_strconcat (commands[i], " deep", NULL);

      g_test_message ("%s", arguments);
      g_free (run_capped (arguments, 0));
    }
  check_output ("report --format csv --limit 1 out", 0, "f100000");
}

/* Both profiles have a cost at every depth, so their stacks would fill gigabytes if spelt out. */
static void
test_deep_exports (void)
{
  g_free (hl_test_run ("seq 50000 | awk '{ printf \"%%s{\\\"ph\\\": \\\"B\\\", \\\"name\\\": "
                       "\\\"f\\\", \\\"ts\\\": %%d}\", "
                       "NR == 1 ? \"[\" : \",\", NR } END { print \"]\" }' >trace"));
  check_output ("export --to folded --output out trace", 1, "would hold more than");
  g_free (hl_test_run ("seq 50000 | awk 'NR == 1 { print \"events: Ir\" } { print \"fn=f\" NR "
                       "\"\\n1 1\\ncfn=f\" NR + 1 \"\\ncalls=1 1\\n1\", 50000 - NR }' >chain"));
  g_free (run_capped ("export --to folded --output out chain", 0));
  check_output ("report --format csv --limit 1 out", 0, "(smaller calls)");
}

static void
test_odd_paths (void)
{
  static const char *const paths[] = { "/dev/zero", "$PWD/pipe", "$PWD/huge", "$PWD" };

  g_free (hl_test_run ("mkfifo pipe && truncate -s 100G huge && gcc -pg \"$PROGRAMS/calls.c\" "
                       "&& ./a.out"));
  for (guint i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      g_autofree char *with_program = g_strdup_printf ("report --exe %s gmon.out", paths[i]);

      g_test_message ("%s", paths[i]);
      g_free (hl_test_run ("printf 'positions: instr line\\nevents: Ir\\nob=%%s\\nfl=%%s\\n"
                           "fn=f\\n0x1000 1 500\\n' %s %s >input",
                           paths[i], paths[i]));
      check_output ("annotate f input", 0, "is not here");
      g_free (run_capped ("disassemble f input", 1));
      g_free (run_capped ("loops f input", 1));
      g_free (run_capped ("explain input", 0));
      g_free (run_capped ("diff input input", 0));
      g_free (run_capped ("export --to hotline --with-source --output out input", 0));
      check_output (with_program, 1, "is no ELF program");
    }
  /* The search for the program passes the pipe and the huge file. */
  check_output ("report gmon.out", 0, "count_down");
}

static void
test_odd_debug_files (void)
{
  g_free (hl_test_run ("gcc -g -gsplit-dwarf -pg \"$PROGRAMS/calls.c\" -o split && ./split"));
  check_output ("annotate --exe split ping gmon.out", 0, "pong");
  g_free (hl_test_run ("rm split-calls.dwo && mkfifo split-calls.dwo"));
  check_output ("report --exe split gmon.out", 0, "count_down");
}

static void
test_stale_debug_file (void)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "a.out", NULL);
  g_autoptr (HlBinary) fresh = NULL;
  g_autoptr (HlBinary) stale = NULL;

  g_free (hl_test_run ("gcc -g -Wl,--build-id=none \"$PROGRAMS/calls.c\" && cp a.out a.debug "
                       "&& objcopy -g --add-gnu-debuglink=a.debug a.out"));
  fresh = hl_binary_open (path, NULL, NULL);
  g_assert_true (hl_binary_has_debug_info (fresh));
  g_free (hl_test_run ("gcc -g -O2 -Wl,--build-id=none \"$PROGRAMS/calls.c\" -o a.debug"));
  stale = hl_binary_open (path, NULL, NULL);
  g_assert_false (hl_binary_has_debug_info (stale));
}

static void
test_huge_symbol_list (void)
{
  g_autofree char *path = hl_test_write_file ("perf-1.map", "1000 10 compiled\n");
  HlSymbolList *list = hl_symbol_list_new_for_jit (path);

  g_free (hl_test_run ("truncate -s 100G perf-1.map"));
  hl_symbol_list_update (list);
  g_assert_cmpstr (hl_symbol_list_find (list, 0x1008), ==, "compiled");
  hl_symbol_list_free (list);
}

/* Cuts the file in the middle of a line once loading is under way. */
static gpointer
cut_profile (gpointer data)
{
  HlProgress *progress = data;
  g_autofree char *path = g_build_filename (g_getenv ("HOME"), "input", NULL);

  while (g_atomic_int_get (&progress->permille) == 0)
    g_thread_yield ();
  g_assert_cmpint (truncate (path, 1001), ==, 0);
  return NULL;
}

static void
test_shrinking_profile (void)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "input", NULL);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (HlProfile) profile = NULL;
  g_autoptr (HlCallGraph) graph = NULL;
  HlProgress progress = { 0 };
  GThread *cutter;

  g_free (hl_test_run ("seq -f 'main;f%%g 1' 300000 >input"));
  cutter = g_thread_new ("cutter", cut_profile, &progress);
  profile = hl_load_file (file, NULL, &progress, NULL, NULL);
  g_thread_join (cutter);
  graph = hl_test_analyse (profile, NULL);
  g_assert_cmpint (graph->total, >, 0);
  g_assert_cmpint (graph->total, <=, 300000);
}

/* Returns how many addresses have a line. */
static guint
describe_all (HlBinary *binary)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (HlFrame));
  guint n = 0;

  for (guint64 address = 0; address < hl_binary_get_facts (binary)->text_end; address++)
    hl_binary_describe (binary, address, frames);
  for (guint i = 0; i < frames->len; i++)
    {
      const HlFrame *frame = &g_array_index (frames, HlFrame, i);

      if (frame->line > 0 && frame->symbol && frame->symbol[0])
        n++;
    }
  return n;
}

static void
test_changing_binary (void)
{
  static const char *const changes[] = {
    ": >program",
    "truncate -s 5000 program",
    "cat other >program",
    "tr '\\0' '\\377' <original >program",
  };
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "program", NULL);

  g_free (hl_test_run ("gcc -g \"$PROGRAMS/calls.c\" -o original && gcc -O3 -g "
                       "\"$PROGRAMS/loops.c\" -o other"));
  for (guint i = 0; i < G_N_ELEMENTS (changes); i++)
    {
      g_autoptr (HlBinary) read_before = NULL;
      g_autoptr (HlBinary) unread = NULL;
      guint n_lines;

      g_test_message ("%s", changes[i]);
      g_free (hl_test_run ("cp original program"));
      read_before = hl_binary_open (path, NULL, NULL);
      unread = hl_binary_open (path, NULL, NULL);
      n_lines = describe_all (read_before);
      g_assert_cmpuint (n_lines, >, 0);

      g_free (hl_test_run ("%s", changes[i]));
      g_assert_cmpuint (describe_all (read_before), <=, n_lines);
      g_assert_cmpuint (describe_all (unread), <, n_lines);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/limits/depth", test_depth);
  g_test_add_func ("/limits/nesting", test_nesting);
  g_test_add_func ("/limits/lengths", test_lengths);
  g_test_add_func ("/limits/metrics", test_metrics);
  g_test_add_func ("/limits/rows", test_rows);
  g_test_add_func ("/limits/unpacking", test_unpacking);
  g_test_add_func ("/limits/packed-records", test_packed_records);
  g_test_add_func ("/limits/sizes", test_sizes);
  g_test_add_func ("/limits/sums", test_sums);
  g_test_add_func ("/limits/deep-stacks", test_deep_stacks);
  g_test_add_func ("/limits/deep-exports", test_deep_exports);
  g_test_add_func ("/limits/odd-paths", test_odd_paths);
  g_test_add_func ("/limits/odd-debug-files", test_odd_debug_files);
  g_test_add_func ("/limits/stale-debug-file", test_stale_debug_file);
  g_test_add_func ("/limits/huge-symbol-list", test_huge_symbol_list);
  g_test_add_func ("/limits/shrinking-profile", test_shrinking_profile);
  g_test_add_func ("/limits/changing-binary", test_changing_binary);
  return g_test_run ();
}

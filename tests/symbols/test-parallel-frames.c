/* The frames of OpenMP and MPI programs: their regions, and their calls of the runtime. */

#include "analysis/query/hl-name-parts.h"
#include "support/hl-test-runner.h"
#include "symbols/elf/hl-binary-private.h"
#include "symbols/elf/hl-debug-info.h"
#include "symbols/hl-demangle.h"
#include "symbols/hl-outlined.h"

static void
test_symbols (void)
{
  static const char *const cases[][2] = {
    { "solve._omp_fn.0", "solve::{parallel#1}" },
    { "solve._omp_fn.11.cold", "solve::{parallel#12}" },
    { "_ZN2ns1A2goEi._omp_fn.1", "ns::A::go::{parallel#2}" },
    { "ns::A::go(int) const [clone ._omp_fn.1]", "ns::A::go::{parallel#2}" },
    { "A::operator()(void (*)()) [clone ._omp_fn.0]", "A::operator()::{parallel#1}" },
    { "__m_MOD_s._omp_fn.0", "m::s::{parallel#1}" },
    { "solve.omp_outlined", "solve::{parallel#1}" },
    { "_Z5solvei.omp_outlined_debug__", "solve::{parallel#1}" },
    { "solve.omp_outlined_debug__.2.omp_outlined.4", "solve::{parallel#5}" },
    { ".omp_outlined.", "{parallel#1}" },
    { ".omp_outlined._debug__.1", "{parallel#2}" },
    { ".omp_task_entry..3", "{task#4}" },
    { "solve._omp_fnord", NULL },
    { "omp_get_wtime", NULL },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *name = hl_demangle (cases[i][0]);
      g_autofree char *short_name = name ? hl_shorten_name (name) : NULL;

      g_assert_cmpstr (name, ==, cases[i][1]);
      g_assert_cmpstr (short_name, ==, name);
    }
}

/* Regions in binaries */

/* Returns FALSE if the test is skipped. */
static gboolean
build (const char *compiler, const char *source)
{
  g_autofree char *probe = g_strdup_printf (
      "echo 'int main () { return 0; }' | %s -fopenmp -x c - -o probe && ./probe", compiler);

  if (!hl_test_needs_command (probe))
    return FALSE;
  g_free (hl_test_run ("%s -g -fopenmp $PROGRAMS/parallel/%s -o program", compiler, source));
  return TRUE;
}

/* Lists the frames of each address on a line, with the lines where their functions start, as in
 * "main@3;inlined@9;". No frame in a region may be left with the compiler's name. */
static char *
list_frames (const char *source)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "program", NULL);
  g_autoptr (HlBinary) binary = hl_binary_open (path, NULL, NULL);
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (HlFrame));
  GString *list = g_string_new (NULL);
  GElf_Shdr text;

  g_assert_nonnull (gelf_getshdr (hl_binary_find_section (binary, ".text"), &text));
  for (guint64 address = text.sh_addr; address < text.sh_addr + text.sh_size; address++)
    {
      g_array_set_size (frames, 0);
      hl_binary_describe (binary, address, frames);
      g_string_append_c (list, '\n');
      for (guint i = 0; i < frames->len; i++)
        {
          const HlFrame *frame = &g_array_index (frames, HlFrame, i);
          const char *name = frame->name ? frame->name : frame->symbol;

          if (hl_outlined_parse (frame->symbol).kind != HL_OUTLINED_NONE)
            {
              g_assert_cmpuint (i, ==, 0);
              g_assert_nonnull (frame->name);
              g_assert_true (g_str_has_suffix (frame->function_file, source));
            }
          g_string_append_printf (list, "%s@%u;", name ? name : "", frame->function_line);
        }
    }
  return g_string_free (list, FALSE);
}

/* `mark` is in the directive's line. `inlined` starts the name of a function in the region. */
static void
check_region (const char *source, const char *name, const char *mark, const char *inlined)
{
  g_autofree char *list = list_frames (source);
  g_autofree char *path = g_build_filename ("parallel", source, NULL);
  g_autofree char *wanted =
      g_strdup_printf ("\n%s@%u;%s", name, hl_test_find_line (path, mark), inlined);

  if (!strstr (list, wanted))
    g_error ("No “%s” in:%s", wanted + 1, list);
}

static void
test_c (gconstpointer compiler)
{
  /* GCC does not say which are tasks. */
  const char *task = strstr (compiler, "clang") ? "solve::{task#1}" : "solve::{parallel#4}";

  if (!build (compiler, "outlined.c"))
    return;
  check_region ("outlined.c", "prepare::{parallel#1}", "/* in an inlined", "churn@");
  check_region ("outlined.c", "solve::{parallel#1}", "/* first", "churn@");
  check_region ("outlined.c", "solve::{parallel#2}", "/* second", "");
  check_region ("outlined.c", "solve::{parallel#3}", "/* nested", "churn@");
  check_region ("outlined.c", task, "/* deferred", "churn@");
}

static void
test_cxx (gconstpointer compiler)
{
  g_autofree char *list = NULL;

  if (!build (compiler, "outlined.cc"))
    return;
  check_region ("outlined.cc", "ns::Grid::relax::{parallel#1}", "/* first", "");
  check_region ("outlined.cc", "ns::Grid::relax::{parallel#2}", "/* second", "");

  /* Older versions of Clang do not say which instance a region belongs to. */
  list = list_frames ("outlined.cc");
  check_region ("outlined.cc",
                strstr (list, "fill<int>::") ? "ns::fill<long>::{parallel#1}"
                                             : "ns::fill::{parallel#1}",
                "/* in a template", "");
}

static void
test_fortran (gconstpointer compiler)
{
  if (!build (compiler, "outlined.f90"))
    return;
  check_region ("outlined.f90", "solver::relax::{parallel#1}", "! first", "");
  check_region ("outlined.f90", "solver::relax::{parallel#2}", "! second", "");
  check_region ("outlined.f90", "heat::{parallel#1}", "! in the program", "");
}

/* Recordings */

/* Counts the stacks that end in a call from one function to another. */
static guint
count_calls (const HlProfile *profile, const char *caller, const char *callee)
{
  guint count = 0;

  for (HlId stack = 0; stack < profile->n_stacks; stack++)
    {
      HlId parent = profile->stack_parent[stack];

      if (parent != HL_NONE
          && g_str_equal (profile->functions[hl_profile_get_stack_function (profile, parent)].name,
                          caller)
          && g_str_equal (profile->functions[hl_profile_get_stack_function (profile, stack)].name,
                          callee))
        count++;
    }
  return count;
}

static void
test_recorded_region (gconstpointer compiler)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!build (compiler, "outlined.c"))
    return;
  result =
      hl_test_record_or_skip ("sampler", "program", "program", "environment", "OMP_NUM_THREADS=1");
  if (!result)
    return;
  g_assert_cmpuint (count_calls (result->profile, "solve::{parallel#1}", "churn"), >, 0);
  g_assert_cmpuint (count_calls (result->profile, "solve::{parallel#1}", "solve::{parallel#1}"), ==,
                    0);
}

static void
test_entries (gconstpointer compiler)
{
  g_autoptr (HlRunResult) result = NULL;
  g_autoptr (HlCallGraph) graph = NULL;
  const HlProfile *profile;

  if (!hl_test_needs_program ("gcc"))
    return;
  g_free (hl_test_run ("CC=\"%s -O2 $PROGRAMS/parallel/tail-calls.c -L. -Wl,-rpath,$PWD\"; "
                       "$CC -DRUNTIME -shared -fPIC -s -o libmpi.so && "
                       "$CC -DWRAPPER -shared -fPIC -lmpi -o libwrapper.so && "
                       "$CC -g -lwrapper -lmpi -o program",
                       (const char *) compiler));
  result = hl_test_record_or_skip ("sampler", "program", "program");
  if (!result)
    return;
  profile = result->profile;
  g_assert_cmpuint (count_calls (profile, "main", "MPI_Barrier"), >, 0);
  g_assert_cmpuint (count_calls (profile, "MPI_Barrier", HL_UNKNOWN_FUNCTION), >, 0);
  g_assert_cmpuint (count_calls (profile, "MPI_Finalize", "ompi_mpi_finalize"), >, 0);
  g_assert_cmpuint (count_calls (profile, "MPI_Finalize", "MPI_Finalize"), ==, 0);

  /* Neither an alias nor another library's function gets a frame. */
  g_assert_cmpuint (count_calls (profile, "main", "PMPI_Allreduce"), >, 0);
  g_assert_cmpuint (count_calls (profile, "PMPI_Allreduce", "PMPI_Allreduce"), ==, 0);
  g_assert_cmpuint (count_calls (profile, "mpi_allreduce_", "PMPI_Allreduce"), ==, 0);
  g_assert_cmpuint (count_calls (profile, "main", "ompi_mpi_finalize"), >, 0);
  g_assert_cmpuint (count_calls (profile, "wrapper", "ompi_mpi_finalize"), ==, 0);

  /* This fails unless the restored frames and the real ones are one function. */
  graph = hl_test_analyse (result->profile, NULL);
  g_assert_cmpstr (
      hl_profile_get_module_name (profile, hl_test_find_function (graph, "MPI_Finalize")), ==,
      "libmpi.so");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/regions/symbols", test_symbols);
  g_test_add_data_func ("/regions/c/gcc-O0", "gcc -O0", test_c);
  g_test_add_data_func ("/regions/c/gcc-O2", "gcc -O2", test_c);
  g_test_add_data_func ("/regions/c/gcc-lto", "gcc -O2 -flto", test_c);
  g_test_add_data_func ("/regions/c/clang-O0", "clang -O0", test_c);
  g_test_add_data_func ("/regions/c/clang-O2", "clang -O2", test_c);
  g_test_add_data_func ("/regions/c/clang-split", "clang -O2 -gsplit-dwarf", test_c);
  g_test_add_data_func ("/regions/cxx/gcc-O0", "g++ -O0", test_cxx);
  g_test_add_data_func ("/regions/cxx/gcc-O2", "g++ -O2", test_cxx);
  g_test_add_data_func ("/regions/cxx/clang-O0", "clang++ -O0", test_cxx);
  g_test_add_data_func ("/regions/cxx/clang-O2", "clang++ -O2", test_cxx);
  g_test_add_data_func ("/regions/fortran/O0", "gfortran -O0", test_fortran);
  g_test_add_data_func ("/regions/fortran/O2", "gfortran -O2", test_fortran);
  g_test_add_data_func ("/regions/recorded/gcc", "gcc -O2", test_recorded_region);
  g_test_add_data_func ("/regions/recorded/clang-O0", "clang -O0", test_recorded_region);
  g_test_add_data_func ("/entries/plt", "gcc", test_entries);
#ifdef __x86_64__
  g_test_add_data_func ("/entries/no-plt", "gcc -fno-plt", test_entries);
#endif
  return g_test_run ();
}

/* The files and names of libgomp, LLVM's and Intel's OpenMP, Open MPI, and MPICH with its kin. */

#include "model/waits/hl-runtimes.h"

#include <string.h>

#include "base/hl-prefix.h"

/* Python's wheels put a hash after the name, as in "libgomp-a34b3233.so.1". */
static const char *const openmp_modules[] = {
  "libgomp.", "libgomp-", "libomp.", "libomp-", "libiomp5", "libnvomp.",
};

static const char *const mpi_modules[] = {
  "libmpi.", "libmpi_",  "libmpi-",     "libmpich",    "libmpifort", "libmpicxx", "libpmix.",
  "libpmi.", "libpmi2.", "libopen-pal", "libopen-rte", "libmca_",    "mca_",      "libucp.",
  "libuct.", "libuct_",  "libucs.",     "libfabric.",  "libpsm2.",   "libhcoll.", "libucc.",
};

static const char *const openmp_names[] = { "GOMP_", "gomp_", "__kmp_", "__kmpc_" };

/* Not "MPI_", which is also what the stubs of a program's serial build are called. */
static const char *const mpi_names[] = {
  "PMPI_", "MPIR_", "MPIDI_", "MPID_", "ompi_", "opal_", "mca_btl_", "mca_pml_", "mca_coll_",
};

HlRuntime
hl_module_get_runtime (const char *path)
{
  const char *name;

  g_return_val_if_fail (path != NULL, HL_RUNTIME_NONE);

  name = strchr (path, '/') ? strrchr (path, '/') + 1 : path;
  if (!strstr (name, ".so"))
    return HL_RUNTIME_NONE;
  if (hl_has_any_prefix (name, openmp_modules, G_N_ELEMENTS (openmp_modules)))
    return HL_RUNTIME_OPENMP;
  if (hl_has_any_prefix (name, mpi_modules, G_N_ELEMENTS (mpi_modules)))
    return HL_RUNTIME_MPI;
  return HL_RUNTIME_NONE;
}

HlRuntime
hl_function_get_runtime (const HlProfile *profile, HlId function)
{
  const char *name = profile->functions[function].name;
  const char *path = hl_profile_get_module_path (profile, function);

  if (hl_has_any_prefix (name, openmp_names, G_N_ELEMENTS (openmp_names)))
    return HL_RUNTIME_OPENMP;
  if (hl_has_any_prefix (name, mpi_names, G_N_ELEMENTS (mpi_names)))
    return HL_RUNTIME_MPI;
  /* Folded stacks have code without symbols as "[libgomp.so.1]". */
  if (!path && name[0] == '[')
    path = name + 1;
  return path ? hl_module_get_runtime (path) : HL_RUNTIME_NONE;
}

static gpointer
compile_call_pattern (gpointer unused)
{
  /* C's and Fortran's bindings, and the functions to which Open MPI's pass a call on. */
  return g_regex_new ("^(?|(?:p?mpi|ompi_mpi)_([a-z]\\w*?)(?:_f08|_f08ts|_f)?_*|ompi_(\\w+)_f)$",
                      G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
}

char *
hl_dup_mpi_call (const char *name)
{
  static GOnce once = G_ONCE_INIT;
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *call = NULL;
  g_autofree char *rest = NULL;

  g_return_val_if_fail (name != NULL, NULL);

  if (!g_regex_match (g_once (&once, compile_call_pattern, NULL), name, 0, &match))
    return NULL;
  call = g_match_info_fetch (match, 1);
  rest = g_ascii_strdown (call + 1, -1);
  return g_strdup_printf ("MPI_%c%s", g_ascii_toupper (call[0]), rest);
}

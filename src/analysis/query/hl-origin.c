/* Tells the user's code from that of libraries: by the paths of a function's file and module where
 * the profile has them, and otherwise by the names that the runtimes of languages use. */

#include "analysis/query/hl-origin.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/query/hl-name-parts.h"
#include "base/hl-cancel.h"
#include "base/hl-prefix.h"
#include "model/waits/hl-runtimes.h"

/* Where a path lies. */
typedef enum
{
  PLACE_UNKNOWN,
  PLACE_PROJECT,
  PLACE_SYSTEM,
  PLACE_OTHER,
} Place;

typedef struct
{
  Place place;
  gboolean has_source; /* some function of it has a file */
} Module;

static const char *const system_prefixes[] = {
  "/usr/",   "/lib/",       "/lib32/",  "/lib64/", "/bin/", "/sbin/", "/nix/store/", "/snap/",
  "/rustc/", "/rust/deps/", "/System/", "[",       "<",     "php:",   "node:",       "jrt:/",
};

/* Where containers keep a project, and what Python and profvis call code that was typed in. */
static const char *const user_prefixes[] = { "/usr/src/app/", "<stdin>", "<ipython-input-",
                                             "<python-input-", "<expr>" };

static const char *const package_folders[] = {
  "/site-packages/",
  "/dist-packages/",
  "/node_modules/",
  "/.cargo/registry/",
  "/.rustup/",
  "/pkg/mod/",
  "/lib/python2",
  "/lib/python3",
  "/lib64/python3",
  "/include/python3",
  "/__pypackages__/",
  "/include/c++/",
  "/sysdeps/",
  "/libgcc/",
  "/libstdc++-v3/",
  "/libgfortran/",
  "/libc.so",
  "/libstdc++.so",
  "/libm.so",
  "/libc-2.",
  "/libm-2.",
  "/libmvec.so",
  "/libpthread.so",
  "/libgcc_s.so",
  "/libgfortran.so",
  "/ld-linux",
  "/ld-musl-",
  "/libjemalloc.so",
  "/libtcmalloc",
  "/libmimalloc.so",
  "/jemalloc/src/",
  "/jemalloc/include/",
  "/mimalloc/src/",
  "/src/malloc/mallocng/",
  "/libpython2.",
  "/libpython3.",
  "/bin/python3",
  "/libheaptrack_",
  "/R.INSTALL",
  "/R/library/",
  "/R/site-library/",
  "/lib/ruby/",
  "/gems/",
  "/toolbox/matlab/",
  "/MATLAB/R20",
  "/MATLAB_R20",
  "/matlab/R20",
  "\\MATLAB\\R20",
  "/libnode.so",
  "/libuv.so",
  "/libabsl_",
  "/libcrypto.so",
  "/libicu",
  "/libjulia",
  "/lib/julia/",
  "/libLLVM",
  "/libhotline-preload.",
  "/libhotline-heaptrack.",
  "/libhotline-jit.",
};

/* Folders of installed programs, in which users may keep their own sources too. */
static const char *const installed_patterns[] = { "/opt/*", "*conda*/bin/*", "*conda*/lib/*" };

/* The second is in runs that earlier versions stored. */
static const char *const placeholder_names[] = {
  "(unplaced time)",   "(between samples)",     HL_BROKEN_STACK, "(no stack)",   "(not listed)",
  HL_UNSAMPLED_KERNEL, "(too brief to sample)", HL_PROCESS_EXIT, HL_HANDED_OVER, NULL,
};

/* Massif gives a file's name without its folder, and cProfile gives built-in functions "~". */
static const char *const system_names[] = {
  "stl_*.h",
  "*.tcc",
  "new_allocator.h",
  "alloc_traits.h",
  "basic_string.h",
  "hashtable_policy.h",
  "unique_ptr.h",
  "shared_ptr_base.h",
  "std_function.h",
  "eh_alloc.cc",
  "dl-*.c",
  "filedoalloc.c",
  "libc-start.c",
  "libc_start_call_main.h",
  "~",
};

static const char *const runtime_prefixes[] = {
  "_IO_",
  "_dl_",
  "_gfortran_",
  "_Unwind_",
  "std::",
  "operator new",
  "operator delete",
  "pthread_",
  "tcache_",
  "tcmalloc::",
  "je_",
  "_rjem_",
  "_mi_",
  "GOMP_",
  "gomp_",
  "PMPI_",
  "MPIR_",
  "MPIDI_",
  "ompi_",
  "opal_",
  "runtime.",
  "runtime/",
  "java/",
  "java.",
  "javax/",
  "javax.",
  "jdk/",
  "jdk.",
  "sun/",
  "sun.",
  "Ljava/",
  "Ljdk/",
  "Lsun/",
  "scala.",
  "scala/",
  "kotlin.",
  "kotlin/",
  "php::",
  "v8::",
  "0x",
  "<built-in ",
  "<method ",
  "<function ",
  "<numpy.",
  HL_GARBAGE_COLLECTOR,
  HL_PYTHON_INTERPRETER,
  HL_IMPORT,
  HL_GIL_WAIT,
  "(program)",
  "(idle)",
  "Builtins_",
  "[",
  "ostream::",
  "istream::",
  "stdiobuf::",
  "streambuf::",
  "linux:",
  /* Octave's operators. */
  "binary ",
  "prefix ",
  "postfix ",
};

/* Prefixes that programs use as well as runtimes do, so a name must also fit `runtime_pattern`. */
static const char *const shared_prefixes[] = {
  "__", "_int_", "Py", "_Py", "core::", "alloc::", "node::", "<core::", "<alloc::", "<std::",
};

static const char runtime_pattern[] =
    /* C reserves two underscores, but Python has "__init__", and gfortran "__module_MOD_name". */
    "^(__(?!\\w*_MOD_|\\w*__\\b)|__fentry__"
    "|_int_(malloc|free|realloc|memalign|new_arena)"
    "|_?Py([A-Z][A-Za-z0-9]*)?_[A-Za-z]"
    "|<std::"
    "|<?core::(alloc|any|array|ascii|cell|char|clone|cmp|convert|core_arch|f32|f64|ffi|fmt|future"
    "|hash|hint|intrinsics|iter|mem|num|ops|option|panic|panicking|pin|ptr|result|slice|str|sync"
    "|task|time|tuple|unicode)::"
    "|<?alloc::(alloc|borrow|boxed|collections|ffi|fmt|raw_vec|rc|slice|str|string|sync|vec)::"
    "|node::([A-Z(]|\\w+::))";

/* The folders of Go's standard library. */
static const char *const go_folders[] = {
  "archive/",  "bufio/",    "bytes/",   "cmp/",     "compress/", "container/", "context/",
  "crypto/",   "database/", "debug/",   "embed/",   "encoding/", "errors/",    "expvar/",
  "flag/",     "fmt/",      "go/",      "hash/",    "html/",     "image/",     "index/",
  "internal/", "io/",       "iter/",    "log/",     "maps/",     "math/",      "mime/",
  "net/",      "os/",       "path/",    "plugin/",  "reflect/",  "regexp/",    "runtime/",
  "slices/",   "sort/",     "strconv/", "strings/", "sync/",     "syscall/",   "testing/",
  "text/",     "time/",     "unicode/", "unique/",  "vendor/",   "weak/",
};

/* The languages whose runtimes appear in a profile with source files of their own. */
static const char *const native_suffixes[] = { ".c", ".cc", ".cpp", ".h",    ".hpp", ".S",
                                               ".s", ".rs", ".go",  ".java", ".so" };

/* Sorted, for bsearch(). */
static const char *const runtime_names[] = {
  "(below main)",
  "_fini",
  "_init",
  "_itoa_word",
  "_mcount",
  "_moncount",
  "_start",
  "accept4",
  "aligned_alloc",
  "alloc_slot",
  "atof",
  "atoi",
  "bsearch",
  "calloc",
  "cfree",
  "clock_nanosleep",
  "clone",
  "clone3",
  "close",
  "cos",
  "decfloat",
  "epoll_pwait",
  "epoll_wait",
  "exit",
  "exp",
  "fclose",
  "fflush",
  "fgetc",
  "fgets",
  "fmt_fp",
  "fopen",
  "fprintf",
  "fputc",
  "fputs",
  "frame_dummy",
  "fread",
  "free",
  "fscanf",
  "fwrite",
  "getc",
  "getenv",
  "getline",
  "internal_mcount",
  "log",
  "malloc",
  "malloc_consolidate",
  "mcount",
  "memchr",
  "memcmp",
  "memcpy",
  "memmove",
  "memset",
  "mi_free",
  "mi_malloc",
  "mmap",
  "msort_with_tmp",
  "munmap",
  "nanosleep",
  "new_do_write",
  "nontrivial_free",
  "open",
  "poll",
  "posix_memalign",
  "pow",
  "ppoll",
  "printf",
  "printf_core",
  "putc",
  "putchar",
  "puts",
  "qsort",
  "qsort_r",
  "rand",
  "random",
  "read",
  "realloc",
  "round_and_return",
  "scanf",
  "sccp",
  "sin",
  "sleep",
  "snprintf",
  "sprintf",
  "sqrt",
  "sscanf",
  "start_thread",
  "strcat",
  "strchr",
  "strcmp",
  "strcpy",
  "strdup",
  "strlen",
  "strncmp",
  "strncpy",
  "strstr",
  "strtod",
  "strtof",
  "strtok",
  "strtol",
  "sysmalloc",
  "tc_free",
  "tc_malloc",
  "unlink_chunk",
  "usleep",
  "vfprintf",
  "vfscanf",
  "vsnprintf",
  "write",
};

static Place
find_place (const char *path, const char *project_folder)
{
  gsize length = project_folder ? strlen (project_folder) : 0;
  gboolean is_in_project =
      length > 1 && strncmp (path, project_folder, length) == 0 && path[length] == '/';

  /* A project may hold packages, and may itself lie among them. */
  for (guint i = 0; i < G_N_ELEMENTS (package_folders); i++)
    if (strstr (is_in_project ? path + length : path, package_folders[i]))
      return PLACE_SYSTEM;
  for (guint i = 0; !strchr (path, '/') && i < G_N_ELEMENTS (system_names); i++)
    if (g_pattern_match_simple (system_names[i], path))
      return PLACE_SYSTEM;
  /* Node's version managers install it in the user's home. */
  if (g_str_has_suffix (path, "/bin/node"))
    return PLACE_SYSTEM;
  if (is_in_project)
    return PLACE_PROJECT;
  if (hl_has_any_prefix (path, user_prefixes, G_N_ELEMENTS (user_prefixes)))
    return PLACE_OTHER;
  if (hl_has_any_prefix (path, system_prefixes, G_N_ELEMENTS (system_prefixes)))
    return PLACE_SYSTEM;
  return PLACE_OTHER;
}

/* Go may be installed anywhere, but the files in which its threads start show where. Returns the
 * folder of its library, which is "" after -trimpath; or NULL. */
static char *
find_go_root (const HlProfile *profile)
{
  for (HlId i = 0; i < profile->n_files; i++)
    {
      const char *path = profile->files[i];
      const char *rest = g_strrstr (path, "runtime/");

      if (rest && (rest == path || strstr (path, "/src/runtime/"))
          && (g_str_equal (rest, "runtime/proc.go")
              || g_pattern_match_simple ("runtime/asm_*.s", rest)))
        return g_strndup (path, rest - path);
    }
  return NULL;
}

static gboolean
is_in_go_library (const char *path, const char *go_root)
{
  /* After -trimpath, only the version in its path shows that a file is of a dependency. */
  if (go_root[0] == '\0' && strstr (path, "@v"))
    return TRUE;
  return g_str_has_prefix (path, go_root)
         && hl_has_any_prefix (path + strlen (go_root), go_folders, G_N_ELEMENTS (go_folders));
}

gboolean
hl_is_python_interpreter (const char *module_name)
{
  const char *rest;

  g_return_val_if_fail (module_name != NULL, FALSE);

  /* As in "python3.13t", "libpython3.9.so.1.0", and Red Hat's "platform-python3.6m" */
  rest = strstr (module_name, "python");
  if (!rest)
    return FALSE;
  rest += strlen ("python");
  rest += strspn (rest, "0123456789.dmt");
  if (g_str_has_prefix (module_name, "libpython"))
    return rest[-1] == '.' && g_str_has_prefix (rest, "so");
  return *rest == '\0'
         && (g_str_has_prefix (module_name, "python")
             || g_str_has_prefix (module_name, "platform-python"));
}

/* Adds the folder in which Python or an environment is installed, if the path shows one. */
static void
add_python_prefix (GHashTable *prefixes, const char *path)
{
  static const char *const signs[] = { "/lib/python3", "/lib64/python3", "/bin/python3" };

  for (guint i = 0; i < G_N_ELEMENTS (signs); i++)
    if (strstr (path, signs[i]))
      g_hash_table_add (prefixes, g_strndup (path, strstr (path, signs[i]) - path));
}

/* An environment may lie anywhere, within the project too. Besides packages it has their commands,
 * such as bin/pytest, and under conda their libraries, such as lib/libopenblas.so. */
static GHashTable *
find_python_prefixes (const HlProfile *profile, const char *project_folder)
{
  GHashTable *prefixes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (HlId i = 0; i < profile->n_files; i++)
    add_python_prefix (prefixes, profile->files[i]);
  for (HlId m = 0; m < profile->n_modules; m++)
    add_python_prefix (prefixes, profile->modules[m].path);
  /* Where the project is the environment, its bin and lib may hold the user's code. */
  if (project_folder)
    g_hash_table_remove (prefixes, project_folder);
  return prefixes;
}

/* `prefixes` may be NULL. */
static gboolean
is_below (GHashTable *prefixes, const char *path, const char *folder)
{
  const char *end = prefixes && g_hash_table_size (prefixes) > 0 ? g_strrstr (path, folder) : NULL;
  g_autofree char *prefix = end ? g_strndup (path, end - path) : NULL;

  return prefix && g_hash_table_contains (prefixes, prefix);
}

static gboolean
seems_installed (const char *path)
{
  for (guint i = 0; i < G_N_ELEMENTS (installed_patterns); i++)
    if (g_pattern_match_simple (installed_patterns[i], path))
      return TRUE;
  /* A library with a version in its name has been released. */
  return strstr (path, ".so.") != NULL;
}

/* `python_prefixes` may be NULL. */
static Place
find_module_place (const char *path, GHashTable *python_prefixes, const char *project_folder)
{
  const char *name = strrchr (path, '/');
  Place place = find_place (path, project_folder);
  gboolean has_python = python_prefixes && g_hash_table_size (python_prefixes) > 0;

  /* On a cluster, MPI and the compiler's libraries may be anywhere. */
  if (place != PLACE_PROJECT && hl_module_get_runtime (path) != HL_RUNTIME_NONE)
    return PLACE_SYSTEM;
  /* On a cluster, NumPy's BLAS is in a folder of its own. */
  if (has_python && place == PLACE_OTHER && seems_installed (path))
    return PLACE_SYSTEM;
  if ((name && hl_is_python_interpreter (name + 1)) || is_below (python_prefixes, path, "/lib/"))
    return PLACE_SYSTEM;
  return place;
}

static gboolean
is_python_command (const char *path, GHashTable *python_prefixes)
{
  return is_below (python_prefixes, path, "/bin/") && !strchr (strrchr (path, '/'), '.');
}

/* Python calls both the text after -c and generated code, as of a dataclass, "<string>". It is the
 * user's if they have no other. */
static void
adopt_typed_python (const HlProfile *profile, guint8 *origins)
{
  if (!profile->command || !strstr (profile->command, " -c"))
    return;
  for (HlId f = 0; f < profile->n_functions; f++)
    if (origins[f] == HL_ORIGIN_USER && hl_function_is_python (profile, f))
      return;
  for (HlId f = 0; f < profile->n_functions; f++)
    if (hl_function_is_python (profile, f)
        && g_strcmp0 (hl_profile_get_file (profile, profile->functions[f].file), "<string>") == 0)
      origins[f] = HL_ORIGIN_USER;
}

static int
compare_names (const void *name, const void *entry)
{
  return strcmp (name, *(const char *const *) entry);
}

static gpointer
compile_runtime_pattern (gpointer unused)
{
  return g_regex_new (runtime_pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
}

static gboolean
is_runtime_name (const char *name)
{
  static GOnce once = G_ONCE_INIT;

  if (hl_has_any_prefix (name, shared_prefixes, G_N_ELEMENTS (shared_prefixes)))
    return g_regex_match (g_once (&once, compile_runtime_pattern, NULL), name, 0, NULL);
  return hl_has_any_prefix (name, runtime_prefixes, G_N_ELEMENTS (runtime_prefixes))
         || bsearch (name, runtime_names, G_N_ELEMENTS (runtime_names), sizeof (char *),
                     compare_names);
}

static gboolean
is_native_file (const char *path)
{
  for (guint i = 0; i < G_N_ELEMENTS (native_suffixes); i++)
    if (g_str_has_suffix (path, native_suffixes[i]))
      return TRUE;
  return strstr (path, ".so.") != NULL;
}

/* Classifies a function that has no file. A path in its name is often cut short, so only the path
 * of a script outweighs the name of a runtime's function. */
static HlOrigin
classify_name (const char *name, const char *project_folder)
{
  g_autofree char *file = NULL;
  g_autofree char *bare = hl_name_split_file (name, &file);
  Place place = bare ? find_place (file, project_folder) : PLACE_UNKNOWN;

  if (place == PLACE_SYSTEM)
    return HL_ORIGIN_LIBRARY;
  if (place == PLACE_PROJECT || (place == PLACE_OTHER && !is_native_file (file)))
    return HL_ORIGIN_USER;
  return is_runtime_name (bare ? bare : name) ? HL_ORIGIN_LIBRARY : HL_ORIGIN_USER;
}

static HlOrigin
classify (const HlFunction *function,
          const Module *modules,
          const Place *files,
          const char *project_folder)
{
  static const Module no_module = { .place = PLACE_UNKNOWN };
  const Module *module = function->module == HL_NONE ? &no_module : &modules[function->module];
  Place file = function->file == HL_NONE ? PLACE_UNKNOWN : files[function->file];

  if (file == PLACE_PROJECT)
    return HL_ORIGIN_USER;
  if (module->place == PLACE_SYSTEM || file == PLACE_SYSTEM)
    return HL_ORIGIN_LIBRARY;
  if (file == PLACE_OTHER)
    return HL_ORIGIN_USER;
  /* Cython's names for the user's functions look like those that C reserves. */
  if (module->place != PLACE_UNKNOWN && !module->has_source
      && (g_str_has_prefix (function->name, "__pyx_")
          || g_str_has_prefix (function->name, "PyInit_")))
    return HL_ORIGIN_USER;
  /* In a program built with -g, code without source was linked in from a static library. */
  return module->has_source ? HL_ORIGIN_LIBRARY : classify_name (function->name, project_folder);
}

static gboolean
is_kernel_function (const HlProfile *profile, const HlFunction *function)
{
  /* Folded stacks have no modules, and put a suffix on the kernel's functions. */
  if (function->module == HL_NONE)
    return g_str_has_suffix (function->name, "_[k]");
  return profile->modules[function->module].is_kernel;
}

static gboolean
covers (const HlMark *mark, const HlProfile *profile, HlId f)
{
  const HlFunction *function = &profile->functions[f];

  if (mark->scope == HL_MARK_FUNCTION)
    return g_str_equal (function->name, mark->name);
  if (mark->scope == HL_MARK_MODULE)
    return g_strcmp0 (hl_profile_get_module_path (profile, f), mark->name) == 0;
  return function->file != HL_NONE && g_str_has_prefix (profile->files[function->file], mark->name);
}

static void
apply_mark (const HlMark *mark,
            const HlProfile *profile,
            guint8 *origins,
            GCancellable *cancellable)
{
  for (HlId f = 0; f < profile->n_functions && !hl_is_cancelled_at (cancellable, f); f++)
    if (origins[f] != HL_ORIGIN_ARTIFICIAL && covers (mark, profile, f))
      origins[f] = mark->is_own ? HL_ORIGIN_USER : HL_ORIGIN_LIBRARY;
}

guint8 *
hl_origins_new (const HlProfile *profile, const HlContext *context)
{
  const char *project_folder = context ? context->project_folder : NULL;
  GCancellable *cancellable = hl_context_get_cancellable (context);
  g_autofree guint8 *origins = NULL;
  g_autofree Module *modules = NULL;
  g_autofree Place *files = NULL;
  g_autofree char *go_root = NULL;
  g_autoptr (GHashTable) python_prefixes = NULL;

  g_return_val_if_fail (profile != NULL, NULL);

  /* Allocating nothing would give NULL, which stands for being cancelled. */
  origins = g_new0 (guint8, profile->n_functions + 1);
  modules = g_new0 (Module, profile->n_modules);
  files = g_new0 (Place, profile->n_files);
  go_root = find_go_root (profile);
  python_prefixes = find_python_prefixes (profile, project_folder);
  for (HlId m = 0; m < profile->n_modules && !hl_is_cancelled_at (cancellable, m); m++)
    modules[m].place =
        find_module_place (profile->modules[m].path, python_prefixes, project_folder);
  for (HlId i = 0; i < profile->n_files && !hl_is_cancelled_at (cancellable, i); i++)
    files[i] = (go_root && is_in_go_library (profile->files[i], go_root))
                       || is_python_command (profile->files[i], python_prefixes)
                   ? PLACE_SYSTEM
                   : find_place (profile->files[i], project_folder);
  for (HlId f = 0; f < profile->n_functions && !hl_is_cancelled_at (cancellable, f); f++)
    if (profile->functions[f].module != HL_NONE && profile->functions[f].file != HL_NONE)
      modules[profile->functions[f].module].has_source = TRUE;

  for (HlId f = 0; f < profile->n_functions && !hl_is_cancelled_at (cancellable, f); f++)
    {
      const HlFunction *function = &profile->functions[f];

      if ((function->flags & HL_FUNCTION_ARTIFICIAL) || hl_is_placeholder_name (function->name))
        origins[f] = HL_ORIGIN_ARTIFICIAL;
      else if (is_kernel_function (profile, function))
        origins[f] = HL_ORIGIN_KERNEL;
      else
        origins[f] = classify (function, modules, files, project_folder);
    }
  adopt_typed_python (profile, origins);
  for (guint i = 0; context && i < context->marks->len; i++)
    apply_mark (&g_array_index (context->marks, HlMark, i), profile, origins, cancellable);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&origins);
}

gboolean
hl_module_is_users (const HlModule *module, const HlContext *context)
{
  Place place;
  gboolean is_users;

  g_return_val_if_fail (module != NULL, FALSE);

  place = find_module_place (module->path, NULL, context ? context->project_folder : NULL);
  is_users = place == PLACE_PROJECT || (place == PLACE_OTHER && !seems_installed (module->path));
  for (guint i = 0; context && i < context->marks->len; i++)
    {
      const HlMark *mark = &g_array_index (context->marks, HlMark, i);

      if (mark->scope == HL_MARK_MODULE && g_str_equal (mark->name, module->path))
        is_users = mark->is_own;
    }
  return is_users && !module->is_kernel;
}

gboolean
hl_is_placeholder_name (const char *name)
{
  g_return_val_if_fail (name != NULL, FALSE);

  return name[0] == '(' && g_strv_contains (placeholder_names, name);
}

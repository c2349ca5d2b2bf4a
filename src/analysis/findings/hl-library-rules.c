/* The table of library functions, and the lookup of a name in it. */

#include "analysis/findings/hl-library-rules.h"

#include <string.h>

#include "analysis/query/hl-name-parts.h"
#include "base/hl-prefix.h"
#include "model/hl-profile.h"
#include "symbols/hl-demangle.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* clang-format off */
const HlLibraryRule hl_library_rules[] = {
  [HL_PURPOSE_WAITING] = {
    .python_names = NAMES (
      "time.sleep", "lock.acquire", HL_GIL_WAIT),
    .names = NAMES (
      "sleep", "usleep", "nanosleep", "clock_nanosleep", "poll", "ppoll", "select", "pselect",
      "epoll_wait", "epoll_pwait", "pthread_cond_wait", "pthread_cond_timedwait", "pthread_join",
      "epoll_pwait2", "pthread_cond_clockwait", "pthread_timedjoin_np", "pthread_clockjoin_*",
      "sem_wait", "sem_timedwait", "sem_clockwait", "thrd_sleep", "thrd_join", "cnd_wait",
      "cnd_timedwait", "pause", "sigsuspend", "sigwait", "sigwaitinfo", "sigtimedwait", "waitid",
      "waitpid", "wait4", "std::this_thread::sleep_for", "<built-in method time.sleep>",
      "<method 'acquire' of '_thread.*", "<method 'poll' of 'select.*",
      "<built-in method select.select>", "<built-in method posix.waitpid>",
      "<built-in method posix.wait>", "<built-in method posix.system>",
      "<method 'join' of '_thread.*", "<method '__enter__' of '_thread.*",
      "<method '_acquire_restore' of '_thread.*", "<method 'get' of '_queue.*",
      "<method '*' of '_multiprocessing.SemLock*", "<method 'control' of 'select.*",
      "linux:schedule", "(idle)",
      /* Java */
      "java.lang.Thread.sleep*", "java.lang.Object.wait*", "jdk.internal.misc.Unsafe.park",
      "sun.misc.Unsafe.park", "(waiting for a monitor)", "(waiting to be notified)", "(parked)",
      "(sleeping)"),
  },
  [HL_PURPOSE_PROFILER_OVERHEAD] = {
    .names = NAMES (
      "mcount", "mcount_internal", "internal_mcount", "moncount", "mcount_private", "fentry__",
      "cyg_profile_func_*", "profil_counter"),
  },
  [HL_PURPOSE_SYSTEM_CALLS] = {
    .names = NAMES (
      "read", "write", "pread", "pwrite", "readv", "writev", "preadv", "pwritev", "open", "openat",
      "close", "lseek", "fsync", "fdatasync", "stat", "lstat", "fstat", "fstatat", "statx", "xstat",
      "lxstat", "fxstat", "accept", "accept4", "connect", "recv", "recvfrom", "recvmsg", "send",
      "sendto", "sendmsg", "<built-in method posix.stat>",
      "<built-in method posix.lstat>", "<built-in method io.open>", "<built-in method posix.read>",
      "<built-in method posix.write>", "<method 'recv*' of '_socket.*"),
  },
  [HL_PURPOSE_PARSING] = {
    .python_names = NAMES (
      "json.load", "json.loads", "np.loadtxt", "np.genfromtxt", "pd.read_csv", "pd.read_table",
      "pd.read_json", "pd.read_excel", "ast.literal_eval", "yaml.*load*", "*_strptime*"),
    .claims_unknown_entries = TRUE,
    .names = NAMES (
      "scanf", "fscanf", "sscanf", "vscanf", "vfscanf", "vsscanf", "vfscanf_internal", "strtod*",
      "strtof*", "strtol", "strtol_*", "strtold*", "strtoll*", "strtoul*", "atoi", "atof", "atol",
      "atoll", "round_and_return", "str_to_mpn", "mpn_lshift", "mpn_construct_*", "sputbackc",
      "strptime*", "std::istream::operator>>", "std::istream::_M_extract",
      "std::basic_istream::operator>>", "std::basic_istream::_M_extract", "istream::operator>>",
      "std::operator>>", "std::num_get::*", "std::stod", "std::stof", "std::stoi", "std::stol",
      "std::__cxx11::sto*", "gfortran_st_read*", "gfortran_transfer_real",
      "gfortran_transfer_integer", "gfortran_transfer_array", "<built-in method _json.scanstring>",
      "raw_decode", "loadtxt", "genfromtxt", "read_csv", "literal_eval",
      /* Java */
      "java.util.Scanner.next*", "java.util.Scanner.hasNext*", "java.lang.Double.parseDouble",
      "java.lang.Float.parseFloat", "java.lang.Integer.parseInt", "java.lang.Long.parseLong",
      /* musl */
      "floatscan", "decfloat", "intscan", "shgetc"),
    .paths = NAMES ("/vfscanf", "stdlib/strto"),
  },
  [HL_PURPOSE_FORMATTED_OUTPUT] = {
    .python_names = NAMES (
      "print", "Logger.debug", "Logger.info", "Logger.warning", "logging.debug", "logging.info",
      "logging.warning"),
    .claims_unknown_entries = TRUE,
    .names = NAMES (
      "printf*", "fprintf*", "vfprintf*", "vprintf", "sprintf*", "snprintf*", "vsnprintf*",
      "vsprintf*", "dprintf", "puts", "fputs*", "putc", "putchar", "fputc", "vdprintf", "asprintf",
      "vasprintf*", "fflush", "syslog", "do_write", "new_do_write", "overflow", "file_overflow",
      "new_file_overflow", "std::ostream::operator<<", "std::ostream::_M_insert",
      "std::ostream::put", "std::ostream::flush", "std::basic_ostream::operator<<",
      "std::basic_ostream::_M_insert", "std::operator<<", "std::__ostream_insert", "std::endl",
      "std::num_put::*", "ostream::operator<<", "stdiobuf::overflow", "stdiobuf::sys_write",
      "gfortran_st_write*", "gfortran_transfer_*_write", "<built-in method builtins.print>",
      "<method 'flush' of '_io.*", "callHandlers", "makeRecord", "findCaller",
      /* Java */
      "java.io.PrintStream.print*", "java.io.PrintStream.format", "java.io.PrintWriter.print*",
      "java.io.PrintWriter.format", "java.lang.String.format", "java.lang.String.formatted",
      /* musl */
      "fmt_fp"),
    .paths = NAMES ("/vfprintf", "/printf_fp", "printf_buffer"),
  },
  [HL_PURPOSE_STREAMS] = {
    .names = NAMES (
      "fread", "fwrite", "fgets", "fgetc", "getc", "getchar", "ungetc", "getline", "getdelim",
      "uflow", "fopen", "fclose", "fseek", "fseeko", "ftell", "ftello", "rewind"),
  },
  [HL_PURPOSE_COPYING] = {
    .python_names = NAMES (
      "copy.deepcopy", "copy.copy", "list.copy", "dict.copy", "set.copy", "DataFrame/Series.copy"),
    .is_incidental = TRUE,
    .names = NAMES (
      "memcpy*", "memmove*", "mempcpy*", "strcpy*", "strncpy*", "strcat*", "strncat*", "stpcpy*",
      "bcopy", "std::copy", "std::copy_n", "std::uninitialized_copy", "std::__uninitialized_copy_a",
      "std::vector::operator=", "std::__cxx11::basic_string::_M_assign", "deepcopy",
      "<method 'copy' of *"),
  },
  [HL_PURPOSE_ALLOCATION] = {
    .is_incidental = TRUE,
    .names = NAMES (
      "malloc*", "calloc*", "realloc", "reallocarray", "free", "cfree", "free_sized",
      "free_aligned_sized", "aligned_alloc", "posix_memalign", "memalign", "valloc", "operator new",
      "operator new[]", "operator delete", "operator delete[]", "rust_alloc", "rust_alloc_zeroed",
      "rust_dealloc", "rust_realloc", "runtime.mallocgc", "(garbage collector)",
      /* glibc */
      "int_malloc*", "int_free*", "int_realloc*", "int_memalign*", "mid_memalign", "sysmalloc*",
      "systrim", "tcache_*", "unlink_chunk",
      /* musl */
      "default_malloc", "alloc_slot", "nontrivial_free",
      /* jemalloc, tcmalloc and mimalloc, where they are linked in */
      "je_*", "rjem_*", "rallocx", "dallocx", "sdallocx", "tcmalloc::*", "tc_malloc*", "tc_calloc",
      "tc_realloc", "tc_free*", "tc_new*", "tc_delete*", "mi_malloc*", "mi_calloc*", "mi_zalloc*",
      "mi_realloc*", "mi_free*", "mi_new*", "mi_heap_*", "mi_page_*", "mi_segment_*"),
    .paths = NAMES (
      "libjemalloc", "libtcmalloc", "libmimalloc", "libtbbmalloc", "malloc/malloc.c",
      "malloc/arena.c", "/mallocng/", "/jemalloc/src/", "/jemalloc/include/", "/mimalloc/src/"),
  },
  [HL_PURPOSE_SORTING] = {
    .python_names = NAMES (
      "sorted", "list.sort", "np.sort", "np.argsort", "*.sort_values"),
    .includes_callbacks = TRUE,
    .names = NAMES (
      "qsort", "qsort_r", "msort_with_tmp", "quicksort", "std::sort", "std::stable_sort",
      "std::__sort", "std::__introsort_loop", "std::__insertion_sort",
      "std::__final_insertion_sort", "std::__cxx11::list::sort", "<method 'sort' of *",
      "<built-in method builtins.sorted>", "<method 'argsort' of *",
      /* Java */
      "java.util.Arrays.sort", "java.util.Collections.sort", "java.util.ArrayList.sort",
      "java.util.List.sort"),
  },
  [HL_PURPOSE_LINEAR_SEARCH] = {
    .includes_callbacks = TRUE,
    .names = NAMES (
      "lfind", "lsearch", "std::find", "std::find_if", "std::__find_if", "std::count",
      "gfortran_findloc*", "<method 'index' of 'list' objects>",
      "<method 'count' of 'list' objects>", "<method 'remove' of 'list' objects>",
      /* Java */
      "java.util.ArrayList.contains", "java.util.ArrayList.indexOf",
      "java.util.LinkedList.contains", "java.util.LinkedList.indexOf", "java.util.Vector.contains",
      "java.util.Vector.indexOf", "java.util.ArrayDeque.contains",
      "java.util.Arrays$ArrayList.contains", "java.util.Arrays$ArrayList.indexOf",
      "java.util.ImmutableCollections$ListN.indexOf",
      "java.util.ImmutableCollections$AbstractImmutableList.contains",
      "java.util.concurrent.CopyOnWriteArrayList.contains"),
  },
  [HL_PURPOSE_STRING_SEARCH] = {
    .callers = "find|lookup|search|contains|index",
    .names = NAMES (
      "strcmp*", "strncmp*", "strcasecmp*"),
  },
  [HL_PURPOSE_CONVERSION] = {
    .python_names = NAMES (
      "*.tolist", "*.astype"),
    .names = NAMES (
      "<built-in method numpy.array>", "<built-in method numpy.asarray>",
      "<built-in method numpy.asanyarray>", "<built-in method numpy.core.multiarray.array>",
      "<numpy.core.multiarray.array>", "<method 'tolist' of *", "<method 'fromlist' of *",
      "<method 'astype' of *", "gfortran_internal_pack", "gfortran_internal_unpack", "iconv",
      "mbstowcs", "wcstombs"),
  },
};
/* clang-format on */

G_STATIC_ASSERT (G_N_ELEMENTS (hl_library_rules) == HL_N_PURPOSES);
/* A purpose is kept in one byte for each function. */
G_STATIC_ASSERT (HL_N_PURPOSES <= G_MAXUINT8);

/* A name with a star. */
typedef struct
{
  const char *text;
  gsize prefix_length; /* up to the first star */
  HlLibraryPurpose purpose;
} Pattern;

typedef struct
{
  GHashTable *purposes; /* by the names without a star */
  GArray *patterns;
} Index;

static gpointer
make_index (gpointer unused)
{
  static Index index;

  index.purposes = g_hash_table_new (g_str_hash, g_str_equal);
  index.patterns = g_array_new (FALSE, FALSE, sizeof (Pattern));
  for (guint purpose = HL_FIRST_PURPOSE; purpose < HL_N_PURPOSES; purpose++)
    for (const char *const *name = hl_library_rules[purpose].names; *name; name++)
      {
        Pattern pattern = { .text = *name,
                            .prefix_length = strcspn (*name, "*"),
                            .purpose = purpose };

        if (strchr (*name, '*'))
          g_array_append_val (index.patterns, pattern);
        else
          g_hash_table_insert (index.purposes, (gpointer) *name, GUINT_TO_POINTER (purpose));
      }
  return &index;
}

static HlLibraryPurpose
look_up_exact (const Index *index, const char *name)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (index->purposes, name));
}

static HlLibraryPurpose
look_up_pattern (const Index *index, const char *name)
{
  for (guint i = 0; i < index->patterns->len; i++)
    {
      const Pattern *pattern = &g_array_index (index->patterns, Pattern, i);

      /* The first two tests only spare nearly every name the slow third. */
      if (pattern->text[0] == name[0] && strncmp (pattern->text, name, pattern->prefix_length) == 0
          && g_pattern_match_simple (pattern->text, name))
        return pattern->purpose;
    }
  return HL_PURPOSE_NONE;
}

/* Returns a name without its parameters, its version, or the suffix of a compiler's clone. */
static char *
dup_without_suffixes (const char *name)
{
  char *short_name;

  /* Names such as "<built-in method time.sleep>" and "(idle)" are no symbols. */
  if (name[0] == '<' || name[0] == '(')
    return g_strdup (name);
  short_name = hl_shorten_name (name);
  short_name[MIN (hl_measure_base_symbol (short_name), strcspn (short_name, "@"))] = '\0';
  return short_name;
}

/* glibc has many inner names for one function, such as "__GI___libc_malloc". */
static const char *
skip_prefixes (const char *name)
{
  static const char *const prefixes[] = { "_", "GI_", "IO_", "libc_", "isoc99_", "isoc23_" };
  const char *before;

  do
    {
      before = name;
      for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
        if (g_str_has_prefix (name, prefixes[i]))
          name += strlen (prefixes[i]);
    }
  while (name != before);
  return name;
}

/* Cuts off what marks a variant of a function, as in "fread_unlocked" and "open64_nocancel". */
static void
cut_variant_suffixes (char *name)
{
  static const char *const suffixes[] = { "_chk", "_unlocked", "_nocancel", "_time64", "64" };

  for (guint i = 0; i < G_N_ELEMENTS (suffixes); i++)
    if (g_str_has_suffix (name, suffixes[i]))
      name[strlen (name) - strlen (suffixes[i])] = '\0';
}

HlLibraryPurpose
hl_find_library_purpose (const char *name)
{
  static GOnce once = G_ONCE_INIT;
  const Index *index = g_once (&once, make_index, NULL);
  g_autofree char *short_name = NULL;
  const char *bare_name;
  HlLibraryPurpose purpose;

  g_return_val_if_fail (name != NULL, HL_PURPOSE_NONE);

  short_name = dup_without_suffixes (name);
  cut_variant_suffixes (short_name);
  bare_name = skip_prefixes (short_name);
  purpose = look_up_exact (index, bare_name);
  if (purpose == HL_PURPOSE_NONE)
    purpose = look_up_pattern (index, bare_name);
  /* GCC leaves the namespace off a template that it inlines with a lambda. */
  if (purpose == HL_PURPOSE_NONE && name[0] != '<' && strchr (name, '<'))
    {
      g_autofree char *qualified_name = g_strconcat ("std::", short_name, NULL);

      purpose = look_up_exact (index, qualified_name);
    }
  return purpose;
}

HlLibraryPurpose
hl_find_python_purpose (const char *name)
{
  g_return_val_if_fail (name != NULL, HL_PURPOSE_NONE);

  for (guint purpose = HL_FIRST_PURPOSE; purpose < HL_N_PURPOSES; purpose++)
    for (const char *const *known = hl_library_rules[purpose].python_names; known && *known;
         known++)
      if (g_pattern_match_simple (*known, name))
        return purpose;
  return HL_PURPOSE_NONE;
}

HlLibraryPurpose
hl_find_library_purpose_of_path (const char *path)
{
  g_return_val_if_fail (path != NULL, HL_PURPOSE_NONE);

  for (guint purpose = HL_FIRST_PURPOSE; purpose < HL_N_PURPOSES; purpose++)
    for (const char *const *part = hl_library_rules[purpose].paths; part && *part; part++)
      if (strstr (path, *part))
        return purpose;
  return HL_PURPOSE_NONE;
}

gboolean
hl_library_function_stays_inside (const char *name, HlLibraryPurpose purpose)
{
  g_return_val_if_fail (name != NULL, FALSE);

  if (purpose == HL_PURPOSE_NONE || hl_library_rules[purpose].includes_callbacks)
    return FALSE;
  /* Templates call the user's code, and programs have functions of these names too. */
  return !strchr (name, ':')
         && !g_strv_contains (NAMES ("read", "write", "open", "close", "poll"), name);
}

gboolean
hl_is_system_call_stub (const char *name)
{
  g_return_val_if_fail (name != NULL, FALSE);

  return strstr (name, "syscall_cancel") || strstr (name, "syscall_cp")
         || g_str_equal (name, "sccp");
}

gboolean
hl_is_c_library (const char *module_name)
{
  static const char *const prefixes[] = { "libc.",      "libc-2.",  "libm.so", "libm-2.",
                                          "libpthread", "ld-musl-", "[vdso]" };

  return module_name && hl_has_any_prefix (module_name, prefixes, G_N_ELEMENTS (prefixes));
}

gboolean
hl_library_rule_takes_caller (const HlLibraryRule *self, const char *caller)
{
  g_return_val_if_fail (self != NULL, FALSE);

  if (!self->callers)
    return TRUE;
  return caller && g_regex_match_simple (self->callers, caller, G_REGEX_CASELESS, 0);
}

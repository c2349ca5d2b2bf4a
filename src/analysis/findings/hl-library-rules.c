#include "analysis/findings/hl-library-rules.h"

#include <glib/gi18n.h>
#include <string.h>

#include "present/hl-present.h"
#include "symbols/hl-demangle.h"

const HlLibraryRule hl_library_rules[] = {
  { NULL },
  /* Translators: this and the other purposes complete "27% goes to %s." */
  [HL_RULE_BLOCKED] = { "waiting", N_ ("waiting"),
                        N_ ("Faster code will not help here. Wait less often, do other work "
                            "meanwhile, or hold locks for less long."),
                        FALSE,
                        "sleep|usleep|nanosleep|clock_nanosleep|poll|ppoll|select|pselect|epoll_"
                        "wait|epoll_pwait|pthread_cond_wait|"
                        "pthread_cond_timedwait|pthread_join|sem_wait|waitpid|wait4|std::this_"
                        "thread::sleep_for|"
                        "<built-in method time.sleep>|<method 'acquire' of '_thread.*|<method "
                        "'poll' of 'select.*|"
                        "<built-in method select.select>|<built-in method "
                        "posix.waitpid>|<built-in method posix.wait>|<built-in method "
                        "posix.system>|"
                        "<method 'join' of '_thread.*|<method '__enter__' of '_thread.*|"
                        "<method '_acquire_restore' of '_thread.*|"
                        "<method 'get' of '_queue.*|<method '*' of '_multiprocessing.SemLock*|"
                        "<method 'control' of 'select.*|linux:schedule|(idle)" },
  [HL_RULE_OVERHEAD] = { "overhead", N_ ("the profiler’s own counting of calls"),
                         N_ ("The program does not spend this time when it runs alone, and small "
                             "functions look costlier than they are. The sampler has no such "
                             "overhead."),
                         FALSE,
                         "mcount|mcount_internal|internal_mcount|moncount|mcount_private|fentry__|"
                         "cyg_profile_func_*|profil_counter" },
  { "waiting", N_ ("system calls for files and sockets"),
    N_ ("Read and write in larger pieces, and open or look up each file only once."), FALSE,
    "read|write|pread|pwrite|pread64|pwrite64|readv|writev|open|open64|openat|close|fsync|"
    "fdatasync|stat|lstat|fstatat|"
    "fstatat64|stat64|lstat64|recv|recvfrom|send|sendto|<built-in method posix.stat>|<built-in "
    "method posix.lstat>|"
    "<built-in method io.open>|<built-in method posix.read>|<built-in method posix.write>|<method "
    "'recv*' of '_socket.*" },
  { "parsing", N_ ("turning text into values"),
    N_ ("Parse it only once, keep it in binary form, or use a leaner parser, such as strtol in "
        "place of scanf."),
    FALSE,
    "scanf|fscanf|sscanf|vscanf|vfscanf|vsscanf|vfscanf_internal|strtod*|strtof*|strtol|strtol_*|"
    "strtold*|strtoll*|strtoul*|"
    "atoi|atof|atol|atoll|round_and_return|str_to_mpn|mpn_lshift|mpn_construct_*|sputbackc|"
    "strptime*|"
    "std::istream::operator>>|std::istream::_M_extract|std::basic_istream::operator>>|std::basic_"
    "istream::_M_extract|"
    "istream::operator>>|std::operator>>|std::num_get::*|std::stod|std::stof|std::stoi|std::stol|"
    "std::__cxx11::sto*|"
    "gfortran_st_read*|gfortran_transfer_real|gfortran_transfer_integer|gfortran_transfer_array|"
    "<built-in method _json.scanstring>|raw_decode|loadtxt|genfromtxt|read_csv|literal_eval" },
  { "logging", N_ ("formatted output"),
    N_ ("Write less, or in larger pieces: keep output out of inner loops, and do not flush after "
        "each line, as std::endl does."),
    FALSE,
    "printf*|fprintf*|vfprintf*|vprintf|sprintf*|snprintf*|vsnprintf*|vsprintf*|dprintf|puts|fputs*"
    "|putc|putc_unlocked|"
    "putchar|fputc|fflush|syslog|do_write|new_do_write|overflow|file_overflow|new_file_overflow|"
    "std::ostream::operator<<|std::ostream::_M_insert|std::ostream::put|std::ostream::flush|std::"
    "basic_ostream::operator<<|"
    "std::basic_ostream::_M_insert|std::operator<<|std::__ostream_insert|std::endl|std::num_put::*|"
    "ostream::operator<<|"
    "stdiobuf::overflow|stdiobuf::sys_write|gfortran_st_write*|gfortran_transfer_*_write|"
    "<built-in method builtins.print>|<method 'flush' of "
    "'_io.*|callHandlers|makeRecord|findCaller" },
  { "copying", N_ ("copying memory"),
    N_ ("Pass references or pointers in place of copies, reserve room before an array grows, and "
        "do not shift a whole array to insert one item."),
    FALSE,
    "memcpy*|memmove*|mempcpy*|strcpy*|strncpy*|strcat*|strncat*|stpcpy*|bcopy|std::copy|std::copy_"
    "n|std::uninitialized_copy|"
    "std::__uninitialized_copy_a|std::vector::operator=|std::__cxx11::basic_string::_M_assign|"
    "deepcopy|<method 'copy' of *" },
  { "allocation", N_ ("allocating and freeing memory"),
    N_ ("Reuse objects and buffers, reserve their size at the start, or allocate many at once."),
    FALSE,
    "malloc|calloc|realloc|free|cfree|int_malloc|int_free|int_realloc|malloc_consolidate|unlink_"
    "chunk|aligned_alloc|"
    "posix_memalign|operator new|operator new[]|operator delete|operator "
    "delete[]|rust_alloc|rust_dealloc|rust_realloc|"
    "runtime.mallocgc|(garbage collector)" },
  { "sorting", N_ ("sorting"),
    N_ ("Sort once rather than after every change, use a heap or a selection if only the first few "
        "are needed, or make the comparison cheaper."),
    TRUE,
    "qsort|qsort_r|msort_with_tmp|quicksort|std::sort|std::stable_sort|std::__sort|std::__"
    "introsort_loop|"
    "std::__insertion_sort|std::__final_insertion_sort|std::__cxx11::list::sort|"
    "<method 'sort' of *|<built-in method builtins.sorted>|<method 'argsort' of *" },
  { "searching", N_ ("searching through a list from its start"),
    N_ ("If the list is searched again and again, keep its items in a hash table or a set, or sort "
        "it and search by halves."),
    TRUE,
    "lfind|lsearch|std::find|std::find_if|std::__find_if|std::count|gfortran_findloc*|"
    "<method 'index' of 'list' objects>|<method 'count' of 'list' objects>|<method 'remove' of "
    "'list' objects>" },
  { "searching", N_ ("comparing strings in a search"),
    N_ ("If it goes through a list item by item, keep the items in a hash table, or sort them and "
        "search by halves."),
    FALSE, "strcmp*|strncmp*|strcasecmp*", "find|lookup|search|contains|index" },
  { "conversion", N_ ("converting data from one form to another"),
    N_ ("Convert once, outside the loop, or keep the data in the form in which it is used."), FALSE,
    "<built-in method numpy.array>|<built-in method numpy.asarray>|<built-in method "
    "numpy.asanyarray>|"
    "<built-in method numpy.core.multiarray.array>|<numpy.core.multiarray.array>|<method 'tolist' "
    "of *|"
    "<method 'fromlist' of *|<method 'astype' of "
    "*|gfortran_internal_pack|gfortran_internal_unpack|iconv|mbstowcs|wcstombs" },
};

const guint hl_n_library_rules = G_N_ELEMENTS (hl_library_rules);

typedef struct
{
  GHashTable *exact;   /* from a name to its rule */
  GPtrArray *patterns; /* a name with a star, then its rule */
} Index;

static gpointer
make_index (gpointer unused)
{
  static Index index;

  index = (Index){ g_hash_table_new (g_str_hash, g_str_equal), g_ptr_array_new () };
  for (guint rule = 1; rule < hl_n_library_rules; rule++)
    {
      g_autofree char **names = g_strsplit (hl_library_rules[rule].names, "|", -1);

      for (char **name = names; *name; name++)
        if (!strchr (*name, '*'))
          g_hash_table_insert (index.exact, *name, GUINT_TO_POINTER (rule));
        else
          {
            g_ptr_array_add (index.patterns, *name);
            g_ptr_array_add (index.patterns, GUINT_TO_POINTER (rule));
          }
    }
  return &index;
}

static const char *
skip_prefixes (const char *name)
{
  static const char *const prefixes[] = { "_", "GI_", "IO_", "libc_", "isoc99_", "isoc23_" };

  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (name, prefixes[i]))
      name += strlen (prefixes[i]), i = -1;
  return name;
}

guint
hl_find_library_rule (const char *name)
{
  static GOnce once = G_ONCE_INIT;
  const Index *index = g_once (&once, make_index, NULL);
  g_autofree char *brief = strchr ("<(", *name) ? g_strdup (name) : hl_shorten_name (name);
  const char *bare = skip_prefixes (brief);
  guint rule;

  brief[strchr ("<(", *name) ? strlen (brief)
                             : MIN (hl_measure_base_symbol (brief), strcspn (brief, "@"))] = '\0';
  rule = GPOINTER_TO_UINT (g_hash_table_lookup (index->exact, bare));
  for (guint i = 0; rule == 0 && i < index->patterns->len; i += 2)
    {
      const char *pattern = index->patterns->pdata[i];

      if (*pattern == *bare && strncmp (pattern, bare, strcspn (pattern, "*")) == 0
          && g_pattern_match_simple (pattern, bare))
        rule = GPOINTER_TO_UINT (index->patterns->pdata[i + 1]);
    }
  /* GCC leaves the namespace off a template that it inlines with a lambda. */
  if (rule == 0 && name[0] != '<' && strchr (name, '<'))
    {
      g_autofree char *qualified = g_strconcat ("std::", brief, NULL);

      rule = GPOINTER_TO_UINT (g_hash_table_lookup (index->exact, qualified));
    }
  return rule;
}

gboolean
hl_library_rule_takes_caller (guint rule, const char *caller)
{
  return !hl_library_rules[rule].callers
         || (caller
             && g_regex_match_simple (hl_library_rules[rule].callers, caller, G_REGEX_CASELESS, 0));
}

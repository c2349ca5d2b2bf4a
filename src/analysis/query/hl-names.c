#include "analysis/query/hl-names.h"

#include <string.h>

#include "symbols/hl-demangle.h"

/* Only templates of C++ are longer. They need no pattern, and would make some slow. */
#define MAX_MATCHED_BYTES 4096

/* With an extension, or like Python's "<frozen abc>" and Node's "node:fs". */
#define FILE_PATTERN "(?<file>[^()]*\\.[A-Za-z]\\w*|[^()]*\\.so[.\\d]+|<[^>]+>|node:[\\w/]+)"

static const char names_with_files[] =
    "^(?:"
    /* py-spy and the Firefox Profiler: "fit (model.py:10)" */
    "(?<name>.*?) \\(" FILE_PATTERN "(?::\\d+)*\\)"
    /* Pyroscope: "model.py:10 - fit" */
    "|" FILE_PATTERN ":-?\\d+ - (?<name>.+)"
    /* rbspy: "fit - model.rb:10" */
    "|(?<name>.+?) - " FILE_PATTERN "(?::\\d+)?"
    /* Python's map for perf: "py::fit:/src/model.py" */
    "|py::(?<name>[^:]+):" FILE_PATTERN
    /* V8's map for perf: "JS:*fit /src/model.js:10:3" */
    "|(?:JS|LazyCompile|Function|Script|Eval):[~*^+]?(?<name>.*?) " FILE_PATTERN "(?::\\d+)+"
    /* Austin, and pprof for Node: "model.py:fit:10" */
    "|" FILE_PATTERN ":(?<name>[^:]+):\\d+"
    ")$";

/* Each is replaced in turn, until a name is a plain path of scopes. It is tried only on names that
 * hold one of its `signs`. */
static const struct
{
  const char *signs;
  const char *pattern;
  const char *replacement;
} simplifications[] = {
  /* The kind of frame in folded stacks, Java's line, and DTrace's or .NET's module */
  { "[", "_\\[[a-z0-9]\\]$", "" },
  { ":", "(?<=\\w):\\d+$", "" },
  { "`!", "^[\\w.-]+[`!](?=\\w)", "" },
  /* Methods of Python's built-in types, and of Objective-C */
  { "'", "^<method '\\w+' of '([\\w.]+)' objects>$", "\\1.method" },
  { "[", "^[-+]\\[(\\w+)\\S* .*\\]$", "\\1.method" },
  /* Java's "Lpackage/Class;.method", whose semicolon folded stacks make a colon */
  { "/;", "^L(?=[a-z]\\w*/|[\\w$]+;)", "" },
  { ";:", "(?<=[\\w$])(;\\.|;::|:\\.|:::)(?=[\\w<$])", "." },
  { "<", "\\.<(cl)?init>", ".init" },
  { "$", "\\$\\$Lambda[\\w$]*([/.](0x)?[0-9a-f]+)?(?=\\.)", "" },
  /* Go's type arguments, and its "package.(*Type).Method" */
  { "[", "(?<=\\w)\\[(?!abi:)(?:[^][]|(\\[(?:[^][]|(?1))*\\]))*\\]", "" },
  { "(", "\\.\\(\\*?(\\w+)\\)\\.", ".\\1." },
  /* The escapes that older versions of perf leave in Rust's names */
  { "$", "(^_|(?<=::)_)?\\$LT\\$", "<" },
  { "$", "\\$GT\\$", ">" },
  { "$", "\\$u20\\$", " " },
  { "$", "\\$(RF|BP|C|LP|RP|u5b|u5d)\\$|\\$u27\\$\\w+ ?", "" },
  { "<", "(?<=\\w)\\.\\.(?=\\w)", "::" },
  /* Rust's "<Type as Trait>::method", "module::<impl Trait for Type>::method" and "Type::<T>" */
  { "<", "^<&?(?:mut |dyn )?([\\w:]+).*>::(?=\\w+(::|$))", "\\1::" },
  { "<", "^.*::<impl (?:.* for )?&?(?:mut )?([\\w:]+).*>::(?=\\w+(::|$))", "\\1::" },
  { "<", "::(<(?:[^<>]|(?1))*>)", "" },
  /* Closures of Rust, C++, Python and Go, and Rust's hashes */
  { ":", "::h[0-9a-f]{16}$", "" },
  { "{", "::\\{+(impl)[^}]*\\}+", "" },
  { "{$<", "( const)?::(\\{+(closure|lambda|async)|\\$_\\d).*", "" },
  { "<", "\\.<locals>.*", "" },
  { ".", "(?<=\\w)(\\.\\w+)(\\.(func|gowrap|deferwrap)\\d+(\\.\\d+)*|-range\\d+|-fm)+$", "\\1" },
  /* PHP's "Class->method", and Ruby's "Class#method" */
  { ">#", "^([\\w\\\\:]+)(->|#)(?=\\w)", "\\1::" },
};

typedef struct
{
  GRegex *with_file;
  GRegex *simplifications[G_N_ELEMENTS (simplifications)];
  GRegex *dotted;
} Patterns;

static gpointer
compile_patterns (gpointer unused)
{
  static Patterns patterns;
  const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_OPTIMIZE | G_REGEX_DUPNAMES;

  patterns.with_file = g_regex_new (names_with_files, flags, 0, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (simplifications); i++)
    patterns.simplifications[i] = g_regex_new (simplifications[i].pattern, flags, 0, NULL);
  /* "scope.function", which is not the name of a file or a library */
  patterns.dotted = g_regex_new (
      "^[^ /[(<:][^ :]*\\.(?!(so|dll|exe|dylib|[cm]?js|ts|py|rb|php|lua|c|cc|cpp|h|hpp)$)"
      "[^ ./+\\d][^ ./+]*$",
      flags, 0, NULL);
  return &patterns;
}

static const Patterns *
get_patterns (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, compile_patterns, NULL);
}

/* Returns the length of the part at `text` that is taken as it is, brackets and spaces too. */
static gsize
measure_verbatim (const char *text, const char *name)
{
  /* Longest first. A template's arguments may follow at once. */
  static const char *const signs[] = { "<=>", "<<=", ">>=", "()", "<<", ">>",
                                       "<=",  ">=",  "->",  "<",  ">" };
  gsize length = strlen ("operator");

  if (g_str_has_prefix (text, "(anonymous namespace)"))
    return strlen ("(anonymous namespace)");
  if (!g_str_has_prefix (text, "operator") || (text > name && !strchr (": ", text[-1])))
    return 0;
  for (guint i = 0; i < G_N_ELEMENTS (signs); i++)
    if (g_str_has_prefix (text + length, signs[i]))
      return length + strlen (signs[i]);
  return length + (text[length] == ' ' ? strcspn (text + length, "(<") : 0);
}

char *
hl_shorten_name (const char *name)
{
  g_autoptr (GString) out = NULL;
  gsize start = 0;
  int depth = 0;

  /* Names of other languages use the same brackets for other things: "(program)", "<module>",
   * "main.(*T).run", "step (app.js:3)", ":(idle):0". */
  if (!strpbrk (name, "<(") || name[0] == '<' || g_str_has_prefix (name, ":(")
      || strstr (name, ".(")
      || (!strstr (name, "::") && (name[0] == '(' || strstr (name, " (") || !strchr (name, '('))))
    return g_strdup (name);

  out = g_string_new (NULL);
  for (const char *p = name; *p;)
    {
      gsize verbatim = measure_verbatim (p, name);

      if (verbatim > 0)
        {
          g_string_append_len (out, p, depth == 0 ? verbatim : 0);
          p += verbatim;
          continue;
        }

      if (g_str_has_prefix (p, "[abi:") && strchr (p, ']'))
        p = strchr (p, ']');
      else if (*p == '<' || *p == '(')
        depth++;
      else if ((*p == '>' && (p == name || p[-1] != '-')) || *p == ')')
        depth--;
      else if (depth == 0 && *p == ' ')
        {
          /* A word before the name is its return type; one after it is a qualifier. */
          const char *rest = p + strspn (p, " ");

          if (!strpbrk (rest, "(<:"))
            break;
          if (g_str_has_prefix (rest, "const::"))
            p = rest + strlen ("const") - 1;
          else if (*rest != '<')
            start = out->len;
        }
      else if (depth == 0)
        g_string_append_c (out, *p);
      p++;
    }
  return g_strdup (depth == 0 && out->len > start ? out->str + start : name);
}

char *
hl_dup_short_name (const HlProfile *profile, HlId function)
{
  const char *name = profile->functions[function].name;
  const char *module = hl_profile_get_module_name (profile, function);

  if (module && g_str_equal (name, HL_UNKNOWN_FUNCTION))
    return module[0] == '[' ? g_strdup (module) : g_strdup_printf ("[%s]", module);
  /* glibc calls its own functions by such aliases. */
  if (g_str_has_prefix (name, "__GI_"))
    name += strlen ("__GI") + strspn (name + strlen ("__GI"), "_");
  return hl_shorten_name (name);
}

char *
hl_name_split_file (const char *name, char **file)
{
  g_autoptr (GMatchInfo) match = NULL;

  if (!strpbrk (name, " :")
      || !(strchr (name, '.') || strstr (name, " (<") || strstr (name, "node:"))
      || strlen (name) > MAX_MATCHED_BYTES
      || !g_regex_match (get_patterns ()->with_file, name, 0, &match))
    return NULL;
  *file = g_match_info_fetch_named (match, "file");
  return g_match_info_fetch_named (match, "name");
}

static char *
simplify (const char *name)
{
  g_autofree char *file = NULL;
  g_autofree char *plain = hl_name_split_file (name, &file);

  if (!plain)
    plain = g_strdup (name);
  plain[hl_measure_base_symbol (plain)] = '\0';
  for (guint i = 0; i < G_N_ELEMENTS (simplifications) && strlen (plain) <= MAX_MATCHED_BYTES; i++)
    {
      char *simpler = strpbrk (plain, simplifications[i].signs)
                          ? g_regex_replace (get_patterns ()->simplifications[i], plain, -1, 0,
                                             simplifications[i].replacement, 0, NULL)
                          : NULL;

      if (simpler)
        {
          g_free (plain);
          plain = simpler;
        }
    }
  return hl_shorten_name (plain);
}

char *
hl_name_dup_class (const char *name)
{
  g_autofree char *path = simplify (name);
  /* The name of a conversion holds a type, with scopes of its own. */
  const char *end = strstr (path, "::operator ");

  if (!end)
    end = g_strrstr (path, "::");
  /* Xdebug writes "require::/src/file.php". */
  if (end && strpbrk (end, "/\\") && !g_str_has_prefix (end, "::operator"))
    return NULL;
  if (!end && strlen (path) <= MAX_MATCHED_BYTES
      && g_regex_match (get_patterns ()->dotted, path, 0, NULL))
    end = strrchr (path, '.');
  return end && end > path ? g_strndup (path, end - path) : NULL;
}

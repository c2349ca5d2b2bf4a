/* Takes names apart by regular expressions, one for each way in which a language or a profiler
 * writes them. The brackets of C++ nest too freely for that, and are scanned by hand. */

#include "analysis/query/hl-name-parts.h"

#include <string.h>

#include "symbols/elf/hl-folding.h"
#include "symbols/hl-demangle.h"

/* Longer names are not matched. Only those of C++ templates are so long; they need no pattern, and
 * would make some patterns slow. */
#define MAX_MATCHED_BYTES 4096

/* A file's name has an extension, or is like Python's "<frozen abc>" and Node's "node:fs". */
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

/* These patterns are replaced in turn, which leaves a name as a plain path of scopes. To save time,
 * a pattern is tried only on names that hold one of its `signs`. */
static const struct
{
  const char *signs;
  const char *pattern;
  const char *replacement;
} simplifications[] = {
  /* The kind of frame in folded stacks, Java's line, and DTrace's or .NET's module */
  { .signs = "[", .pattern = "_\\[[a-z0-9]\\]$", .replacement = "" },
  { .signs = ":", .pattern = "(?<=\\w):\\d+$", .replacement = "" },
  { .signs = "`!", .pattern = "^[\\w.-]+[`!](?=\\w)", .replacement = "" },
  /* Methods of Python's built-in types, and of Objective-C */
  { .signs = "'",
    .pattern = "^<method '\\w+' of '([\\w.]+)' objects>$",
    .replacement = "\\1.method" },
  { .signs = "[", .pattern = "^[-+]\\[(\\w+)\\S* .*\\]$", .replacement = "\\1.method" },
  /* Java's "Lpackage/Class;.method", whose semicolon folded stacks make a colon */
  { .signs = "/;", .pattern = "^L(?=[a-z]\\w*/|[\\w$]+;)", .replacement = "" },
  { .signs = ";:", .pattern = "(?<=[\\w$])(;\\.|;::|:\\.|:::)(?=[\\w<$])", .replacement = "." },
  { .signs = "<", .pattern = "\\.<(cl)?init>", .replacement = ".init" },
  { .signs = "$", .pattern = "\\$\\$Lambda[\\w$]*([/.](0x)?[0-9a-f]+)?(?=\\.)", .replacement = "" },
  /* Go's type arguments, and its "package.(*Type).Method" */
  { .signs = "[",
    .pattern = "(?<=\\w)\\[(?!abi:)(?:[^][]|(\\[(?:[^][]|(?1))*\\]))*\\]",
    .replacement = "" },
  { .signs = "(", .pattern = "\\.\\(\\*?(\\w+)\\)\\.", .replacement = ".\\1." },
  /* The escapes that older versions of perf leave in Rust's names */
  { .signs = "$", .pattern = "(^_|(?<=::)_)?\\$LT\\$", .replacement = "<" },
  { .signs = "$", .pattern = "\\$GT\\$", .replacement = ">" },
  { .signs = "$", .pattern = "\\$u20\\$", .replacement = " " },
  { .signs = "$", .pattern = "\\$(RF|BP|C|LP|RP|u5b|u5d)\\$|\\$u27\\$\\w+ ?", .replacement = "" },
  { .signs = "<", .pattern = "(?<=\\w)\\.\\.(?=\\w)", .replacement = "::" },
  /* Rust's "<Type as Trait>::method", "module::<impl Trait for Type>::method" and "Type::<T>" */
  { .signs = "<",
    .pattern = "^<&?(?:mut |dyn )?([\\w:]+).*>::(?=\\w+(::|$))",
    .replacement = "\\1::" },
  { .signs = "<",
    .pattern = "^.*::<impl (?:.* for )?&?(?:mut )?([\\w:]+).*>::(?=\\w+(::|$))",
    .replacement = "\\1::" },
  { .signs = "<", .pattern = "::(<(?:[^<>]|(?1))*>)", .replacement = "" },
  /* Closures of Rust, C++, Python and Go, and Rust's hashes */
  { .signs = ":", .pattern = "::h[0-9a-f]{16}$", .replacement = "" },
  { .signs = "{", .pattern = "::\\{+(impl)[^}]*\\}+", .replacement = "" },
  { .signs = "{$<",
    .pattern = "( const)?::(\\{+(closure|lambda|async)|\\$_\\d).*",
    .replacement = "" },
  { .signs = "<", .pattern = "\\.<locals>.*", .replacement = "" },
  { .signs = ".",
    .pattern = "(?<=\\w)(\\.\\w+)(\\.(func|gowrap|deferwrap)\\d+(\\.\\d+)*|-range\\d+|-fm)+$",
    .replacement = "\\1" },
  /* PHP's "Class->method", and Ruby's "Class#method" */
  { .signs = ">#", .pattern = "^([\\w\\\\:]+)(->|#)(?=\\w)", .replacement = "\\1::" },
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
  /* The longest operators come first, since a template's arguments may follow a shorter one at
   * once. */
  static const char *const signs[] = { "<=>", "<<=", ">>=", "()", "<<", ">>",
                                       "<=",  ">=",  "->",  "<",  ">" };
  gsize length = strlen ("operator");

  if (g_str_has_prefix (text, "(anonymous namespace)"))
    return strlen ("(anonymous namespace)");
  /* Java's constructors, and the initialisers of its classes. */
  if (g_str_has_prefix (text, ".<init>") || g_str_has_prefix (text, ".<clinit>"))
    return strcspn (text, ">") + 1;
  if (!g_str_has_prefix (text, "operator") || (text > name && !strchr (": ", text[-1])))
    return 0;
  for (guint i = 0; i < G_N_ELEMENTS (signs); i++)
    if (g_str_has_prefix (text + length, signs[i]))
      return length + strlen (signs[i]);
  /* As in "operator new" or "operator unsigned int". */
  if (text[length] == ' ')
    length += strcspn (text + length, "(<");
  return length;
}

/* Names of other languages use the same brackets for other things: "(program)", "<module>",
 * "main.(*T).run", "step (app.js:3)", ":(idle):0". */
static gboolean
has_cxx_brackets (const char *name)
{
  if (!strpbrk (name, "<(") || name[0] == '<' || g_str_has_prefix (name, ":(")
      || strstr (name, ".("))
    return FALSE;
  if (strstr (name, "::"))
    return TRUE;
  return name[0] != '(' && !strstr (name, " (") && strchr (name, '(');
}

static char *
shorten_one_name (const char *name)
{
  g_autoptr (GString) out = NULL;
  gsize start = 0;
  int depth = 0;

  if (!has_cxx_brackets (name))
    return g_strdup (name);

  out = g_string_new (NULL);
  for (const char *p = name; *p;)
    {
      gsize verbatim = measure_verbatim (p, name);

      if (verbatim > 0)
        {
          if (depth == 0)
            g_string_append_len (out, p, verbatim);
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
hl_shorten_name (const char *name)
{
  g_autoptr (GPtrArray) short_names = NULL;
  g_auto (GStrv) names = NULL;

  g_return_val_if_fail (name != NULL, NULL);

  if (!strstr (name, HL_FOLDED_SEPARATOR))
    return shorten_one_name (name);

  /* Folded instances of one template have one short name. */
  names = g_strsplit (name, HL_FOLDED_SEPARATOR, HL_MAX_FOLDED_NAMES + 1);
  short_names = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  for (guint i = 0; names[i]; i++)
    {
      g_autofree char *short_name = shorten_one_name (names[i]);

      if (!g_ptr_array_find_with_equal_func (short_names, short_name, g_str_equal, NULL))
        g_ptr_array_add (short_names, g_steal_pointer (&short_name));
    }
  return g_strjoinv (HL_FOLDED_SEPARATOR, (GStrv) short_names->pdata);
}

char *
hl_dup_short_name (const HlProfile *profile, HlId function)
{
  const char *name;
  const char *module;

  g_return_val_if_fail (profile != NULL && function < profile->n_functions, NULL);

  name = profile->functions[function].name;
  module = hl_profile_get_module_name (profile, function);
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

  g_return_val_if_fail (name != NULL && file != NULL, NULL);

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
  g_autofree char *path = NULL;
  const char *end;

  g_return_val_if_fail (name != NULL, NULL);

  path = simplify (name);
  /* The name of a conversion holds a type, with scopes of its own. */
  end = strstr (path, "::operator ");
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

gboolean
hl_is_python_expression (const char *name)
{
  static const char *const kinds[] = { "<lambda>",   "<genexpr>", "<listcomp>",
                                       "<dictcomp>", "<setcomp>", NULL };
  const char *kind;

  g_return_val_if_fail (name != NULL, FALSE);

  kind = strrchr (name, '<');
  return kind && g_strv_contains (kinds, kind);
}

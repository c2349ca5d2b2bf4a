/* A profile has the name and the file under which a function was defined, such as "solve" in
 * numpy/linalg/_linalg.py. People know it by where its package offers it: np.linalg.solve. */

#include "analysis/findings/python/hl-python-names.h"

#include <string.h>

#include "analysis/findings/hl-detection-private.h"

/* What comes before a module's path within its package. The last of these counts. */
#define LIBRARY_ROOT "^.*/(site-packages|dist-packages|lib-dynload|python3[.\\dt]*)/|^<frozen "
/* NumPy names the loop of a ufunc by its type, as in "DOUBLE_exp_AVX512F". */
#define UFUNC_LOOP                                                                                 \
  "^(?:BOOL|HALF|C?FLOAT|C?(?:LONG)?DOUBLE|U?(?:BYTE|SHORT|INT|LONG|LONGLONG))"                    \
  "_(?!to_|[gs]etitem|copyswap|fill|fast)([a-z][a-z0-9]*(?:_(?!avx|sse|fma)[a-z]+)*)"
/* The sampler's name for a function in an extension's table of methods, as in "ndarray.sum". GCC
 * puts a dot into the names of its clones too. */
#define METHOD "^[A-Za-z_]\\w*\\.(?!cold$|localalias$|implement_array_function$)([A-Za-z_]\\w*)$"
/* A statement that does nothing but one call. */
#define SOLE_CALL "^(?:return |[\\w., ]+= ?)?([\\w.]+)\\([\\w .,=\"]*\\)$"

/* Packages that offer their functions in subpackages, as in "scipy.linalg.solve". */
static const char *const nested_packages[] = { "numpy", "scipy", "sklearn", "skimage", NULL };
/* Folders of those that are no part of the names that people use. */
static const char *const inner_folders[] = { "core", "lib", "matrixlib", NULL };

gboolean
hl_profile_has_python (const HlProfile *profile)
{
  for (HlId f = 0; profile->shape == HL_SHAPE_STACKS && f < profile->n_functions; f++)
    if (hl_function_is_python (profile, f))
      return TRUE;
  return FALSE;
}

const char *
hl_python_get_bare_name (const HlProfile *profile, HlId function)
{
  const char *name = profile->functions[function].name;
  const char *dot = strrchr (name, '.');

  return dot && name[0] != '<' && hl_function_is_python (profile, function) ? dot + 1 : name;
}

static const char *
get_path (const HlProfile *profile, HlId function)
{
  const char *path = hl_function_is_python (profile, function)
                         ? hl_profile_get_file (profile, profile->functions[function].file)
                         : hl_profile_get_module_path (profile, function);

  return path ? path : "";
}

gboolean
hl_python_path_holds (const HlProfile *profile, HlId function, const char *text)
{
  return strstr (get_path (profile, function), text) != NULL;
}

/* What the first group of a pattern matches, or NULL. */
static char *
dup_match (const char *text, const char *pattern)
{
  return hl_statement_dup_match (&(HlStatement){ .text = (char *) text }, pattern);
}

static char *
dup_ufunc (const HlProfile *profile, HlId function)
{
  const char *name = profile->functions[function].name;

  if (!g_ascii_isupper (name[0]) || !g_ascii_isupper (name[1])
      || !hl_python_path_holds (profile, function, HL_NUMPY_CORE))
    return NULL;
  return dup_match (name, UFUNC_LOOP);
}

static gboolean
is_method (const char *name)
{
  return strchr (name, '.') && g_regex_match_simple (METHOD, name, G_REGEX_RAW, 0);
}

static gboolean
is_wrapper (const HlProfile *profile, HlId function)
{
  const char *name = hl_python_get_bare_name (profile, function);

  return strstr (profile->functions[function].name, "<locals>") || g_str_equal (name, "wrapper")
         || g_str_equal (name, "inner") || g_str_has_suffix (name, "_dispatcher")
         || hl_python_path_holds (profile, function, HL_NUMPY_STUBS)
         || hl_python_path_holds (profile, function, "/tqdm/")
         || hl_python_path_holds (profile, function, "/networkx/utils/")
         || hl_python_path_holds (profile, function, "'networkx.utils.decorators.argmap'");
}

HlCalleeKind
hl_python_classify_callee (const HlProfile *profile, HlId function)
{
  const HlFunction *code = &profile->functions[function];
  const char *module = hl_profile_get_module_name (profile, function);
  g_autofree char *ufunc = NULL;

  if (hl_function_is_python (profile, function))
    return is_wrapper (profile, function) ? HL_CALLEE_WRAPPER : HL_CALLEE_KNOWN;
  if (g_str_equal (code->name, HL_IMPORT))
    return HL_CALLEE_WRAPPER;
  if (g_str_equal (code->name, HL_GARBAGE_COLLECTOR) || g_str_equal (code->name, HL_GIL_WAIT))
    return HL_CALLEE_KNOWN;
  if (!module || hl_is_c_library (module) || profile->modules[code->module].is_kernel)
    return HL_CALLEE_INTERPRETER;
  /* Of the interpreter's own functions, the sampler leaves only the built-in ones. */
  if (hl_is_python_interpreter (module))
    return hl_is_nameless (code->name) ? HL_CALLEE_INTERPRETER : HL_CALLEE_KNOWN;
  ufunc = dup_ufunc (profile, function);
  return ufunc || is_method (code->name) ? HL_CALLEE_KNOWN : HL_CALLEE_NATIVE;
}

/* The folders and the file of a module within its library, as in "numpy", "linalg", "_linalg". */
static GStrv
split_module_path (const char *path)
{
  g_autoptr (GRegex) root = g_regex_new (LIBRARY_ROOT, G_REGEX_RAW, 0, NULL);
  g_autofree char *rest = g_regex_match (root, path, 0, NULL)
                              ? g_regex_replace_literal (root, path, -1, 0, "", 0, NULL)
                              : g_path_get_basename (path);
  char *file = strrchr (rest, '/') ? strrchr (rest, '/') : rest;

  file[strcspn (file, ".>")] = '\0';
  return g_strsplit (*rest ? rest : "?", "/", -1);
}

static char *
dup_package_name (const char *path)
{
  g_auto (GStrv) parts = split_module_path (path);

  return g_strdup (parts[0] + strspn (parts[0], "_"));
}

/* As a program has it before the name of a function: "np.linalg", "pd" or "json". */
static char *
dup_module_name (const char *path)
{
  g_auto (GStrv) parts = split_module_path (path);
  const char *package = g_str_equal (parts[0], "numpy") ? "np" : parts[0];

  if (g_str_equal (package, "pandas"))
    return g_strdup ("pd");
  if (g_strv_contains (nested_packages, parts[0]) && parts[1] && parts[2] && parts[1][0] != '_'
      && !g_strv_contains (inner_folders, parts[1]))
    return g_strconcat (package, ".", parts[1], NULL);
  return g_strdup (package);
}

/* pandas defines some of what a DataFrame does in classes that its users never meet. */
static char *
dup_pandas_method (const char *name)
{
  const char *method = strrchr (name, '.');

  /* The name does not say whether it is that of a DataFrame or of a Series. */
  if (g_str_has_prefix (name, "NDFrame.") || strstr (name, "Mixin."))
    return g_strconcat ("DataFrame/Series", method, NULL);
  return g_strdup (name);
}

/* .loc and .iloc share their functions, and so do .at and .iat. The statement says which it is. */
static char *
dup_indexers (const HlStatement *caller)
{
  static const char *const indexers[] = { "loc", "iloc", "at", "iat" };
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (indexers); i++)
    {
      g_autofree char *use = g_strconcat (".", indexers[i], "[", NULL);

      if (strstr (caller->text, use) || *caller->text == '\0')
        g_string_append_printf (names, "%s%s]", names->len > 0 ? "/" : "", use);
    }
  return g_strdup (names->len > 0 ? names->str : "pandas");
}

/* Until a module's top level runs, only the statement says which is being found and loaded. */
static char *
dup_import (const HlStatement *caller)
{
  g_autofree char *module =
      hl_statement_dup_match (caller, "^(?:import|from) (\\w+)[\\w.]*(?: |$)");

  return module ? g_strconcat ("import ", module, NULL) : g_strdup ("import");
}

static char *
dup_python_name (const HlProfile *profile, HlId function, const HlStatement *caller)
{
  const char *name = profile->functions[function].name;
  const char *path = get_path (profile, function);
  g_autofree char *module = dup_module_name (path);
  g_autofree char *imported = dup_match (name, "^<module ([^.]+).*>$");

  if (imported)
    return g_strconcat ("import ", imported, NULL);
  /* SciPy and others load a subpackage in this function, when it is first asked for. */
  if (g_str_equal (name, "__getattr__") && g_str_has_prefix (caller->text, "from "))
    return dup_import (caller);
  if (path[0] != '<' && (name[0] == '<' || strstr (name, "<locals>")))
    return dup_package_name (path);
  /* Generated code, such as a dataclass's "__create_fn__.<locals>.__eq__". */
  if (strstr (name, "<locals>"))
    return g_strdup (hl_python_get_bare_name (profile, function));
  if (g_str_has_suffix (path, "/pandas/core/indexing.py"))
    return dup_indexers (caller);
  if (strchr (name, '.'))
    return g_str_equal (module, "pd") ? dup_pandas_method (name) : g_strdup (name);
  /* Before Python 3.11, a method's name lacks its class. */
  if (g_str_equal (module, "pd") && g_str_has_suffix (path, "/core/frame.py"))
    return g_strconcat ("DataFrame.", name, NULL);
  if (g_str_equal (module, "pd") && g_str_has_suffix (path, "/core/series.py"))
    return g_strconcat ("Series.", name, NULL);
  if (g_str_has_prefix (module, "np") && g_str_has_suffix (path, "/_methods.py"))
    return g_strconcat ("ndarray.", name + strspn (name, "_"), NULL);
  return module[0] == '<' || name[0] == '<' ? g_strdup (name)
                                            : g_strconcat (module, ".", name, NULL);
}

/* The call in a statement after which a C function is named, as "math_sqrt" is after "sqrt". */
static char *
dup_spelled_call (const char *symbol, const HlStatement *caller)
{
  g_autofree char *word = dup_match (symbol, "([a-z][a-z0-9]*)(?:_impl)?(?:\\..*)?$");
  g_autofree char *pattern = NULL;

  if (!word)
    return NULL;
  pattern = g_strdup_printf ("((?:\\w+\\.)*\\b%s)\\(", word);
  return hl_statement_dup_match (caller, pattern);
}

static char *
dup_native_name (const HlProfile *profile, HlId function, const HlStatement *caller)
{
  char *name = dup_spelled_call (profile->functions[function].name, caller);

  if (!name)
    name = hl_statement_dup_match (caller, SOLE_CALL);
  /* What Numba compiles belongs to no package. */
  if (!name && hl_is_generated_code (profile, function))
    return g_strdup ("(generated code)");
  return name ? name : dup_package_name (get_path (profile, function));
}

char *
hl_python_dup_public_name (const HlProfile *profile, HlId function, const HlStatement *caller)
{
  const char *name = profile->functions[function].name;
  g_autofree char *ufunc = NULL;

  if (hl_python_path_holds (profile, function, HL_NUMPY_STUBS))
    {
      char *call = hl_statement_dup_match (caller, SOLE_CALL);

      return call ? call : g_strdup ("numpy");
    }
  if (hl_function_is_python (profile, function))
    return dup_python_name (profile, function, caller);
  switch (hl_python_classify_callee (profile, function))
    {
    case HL_CALLEE_INTERPRETER:
      return NULL;
    case HL_CALLEE_NATIVE:
      return dup_native_name (profile, function, caller);
    case HL_CALLEE_WRAPPER:
      return dup_import (caller);
    case HL_CALLEE_KNOWN:
      break;
    }
  ufunc = dup_ufunc (profile, function);
  if (ufunc)
    return g_strconcat ("np.", ufunc, NULL);
  if (g_str_has_prefix (name, "_multiarray_umath."))
    return g_strconcat ("np", strchr (name, '.'), NULL);
  /* A module such as _pickle is used through one without the underscore. */
  return g_strdup (name + (name[0] == '_' && is_method (name)));
}

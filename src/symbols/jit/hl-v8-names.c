/* A name is a tag, a colon and the rest. For a function, the rest is a mark for its tier, its name,
 * a space, its script, its line and, from Node 20 on, its column. */

#include "symbols/jit/hl-v8-names.h"

#include <string.h>

#define TOP_LEVEL "(top level)"
#define ANONYMOUS "(anonymous)"

/* The builtins that do not have the form "ClassPrototypeMethod", by how they start. */
static const struct
{
  const char *prefix;
  const char *name;
} builtins[] = {
  { "ArrayConcat", "Array.prototype.concat" },
  { "ArrayEvery", "Array.prototype.every" },
  { "ArrayFilter", "Array.prototype.filter" },
  { "ArrayForEach", "Array.prototype.forEach" },
  { "ArrayFromAsync", "Array.fromAsync" },
  { "ArrayFrom", "Array.from" },
  { "ArrayIncludes", "Array.prototype.includes" },
  { "ArrayIndexOf", "Array.prototype.indexOf" },
  { "ArrayMap", "Array.prototype.map" },
  { "ArrayReduceRight", "Array.prototype.reduceRight" },
  { "ArrayReduce", "Array.prototype.reduce" },
  { "ArrayShift", "Array.prototype.shift" },
  { "ArraySome", "Array.prototype.some" },
  { "ArrayUnshift", "Array.prototype.unshift" },
  { "JsonParse", "JSON.parse" },
  { "JsonStringify", "JSON.stringify" },
  { "NumberParseFloat", "parseFloat" },
  { "NumberParseInt", "parseInt" },
  { "ObjectAssign", "Object.assign" },
  { "ObjectCreate", "Object.create" },
  { "ObjectDefineProperty", "Object.defineProperty" },
  { "ObjectEntries", "Object.entries" },
  { "ObjectFreeze", "Object.freeze" },
  { "ObjectFromEntries", "Object.fromEntries" },
  { "ObjectKeys", "Object.keys" },
  { "ObjectValues", "Object.values" },
  { "ParseInt", "parseInt" },
  { "RunMicrotasks", "(microtasks)" },
  { "StringIndexOf", "String.prototype.indexOf" },
};

static char *
join_method (const char *owner, gsize owner_length, const char *middle, const char *method)
{
  return g_strdup_printf ("%.*s%s%c%s", (int) owner_length, owner, middle,
                          g_ascii_tolower (method[0]), method + 1);
}

/* Returns what JavaScript calls a builtin, or NULL if a program cannot call it by name. */
static char *
name_builtin (const char *text)
{
  const char *middle = strstr (text, "Prototype");
  const char *method = middle ? middle + strlen ("Prototype") : "";

  for (guint i = 0; i < G_N_ELEMENTS (builtins); i++)
    if (g_str_has_prefix (text, builtins[i].prefix))
      return g_strdup (builtins[i].name);
  if (g_str_has_prefix (text, "Math") && g_ascii_isupper (text[strlen ("Math")]))
    return join_method (text, strlen ("Math"), ".", text + strlen ("Math"));
  /* "ObjectGetPrototypeOf" and "HasInPrototypeChain" only look like methods. */
  if (!g_ascii_isupper (method[0]) || g_str_equal (method, "Of") || g_str_equal (method, "Chain")
      || middle == text)
    return NULL;
  return join_method (text, middle - text, ".prototype.", method);
}

/* Cuts ":NUMBER" from the end of a text. Returns 0 if there is none. */
static guint32
cut_number (char *text)
{
  char *colon = strrchr (text, ':');
  guint64 number;

  if (!colon || !g_ascii_string_to_unsigned (colon + 1, 10, 1, G_MAXINT32, &number, NULL))
    return 0;
  *colon = '\0';
  return number;
}

/* Returns the space between a name and its script, or NULL. A script is first seen with the empty
 * name of its top level, unless it was loaded before the dump began. */
static char *
find_separator (char *text, GHashTable *scripts)
{
  if (text[0] == ' ')
    return text;
  for (char *space = strchr (text, ' '); space; space = strchr (space + 1, ' '))
    if (g_hash_table_contains (scripts, space + 1))
      return space;
  return strstr (text, " /") ?: strrchr (text, ' ');
}

static char *
script_to_file (const char *script)
{
  /* An import may add a query to the URL of a module. */
  g_autofree char *url = g_strndup (script, strcspn (script, "?#"));
  char *path = g_str_has_prefix (url, "file:") ? g_filename_from_uri (url, NULL, NULL) : NULL;

  return path || script[0] == '\0' ? path : g_strdup (script);
}

/* Takes the mark of a tier: "~", "^", "+" or "*". Code for a running loop has an "o" before it, and
 * code for one closure a "'" after it. A function that cannot be optimised has no mark. */
static HlV8Kind
take_tier (const char **text)
{
  const char *mark = *text + (**text == 'o');

  if (*mark == '+' || *mark == '*')
    {
      *text = mark + (mark[1] == '\'' ? 2 : 1);
      return HL_V8_OPTIMIZED;
    }
  if (**text != '^' && **text != '~')
    return HL_V8_INTERPRETED;
  return *(*text)++ == '^' ? HL_V8_BASELINE : HL_V8_INTERPRETED;
}

static HlV8Name
parse_function (const char *text, GHashTable *scripts)
{
  HlV8Name self = { .kind = take_tier (&text) };
  g_autofree char *name = g_strdup (text);
  guint32 last = cut_number (name), before = cut_number (name);
  char *separator = last != 0 ? find_separator (name, scripts) : NULL;

  /* WebAssembly has no script. */
  if (!separator)
    {
      self.name = g_strdup (text[0] != '\0' ? text : ANONYMOUS);
      return self;
    }
  *separator = '\0';
  g_hash_table_add (scripts, g_strdup (separator + 1));
  self.file = script_to_file (separator + 1);
  self.line = before != 0 ? before : last;
  self.column = before != 0 ? last : 0;
  if (name[0] != '\0')
    self.name = g_steal_pointer (&name);
  else
    self.name = g_strdup (self.line == 1 && self.column <= 1 ? TOP_LEVEL : ANONYMOUS);
  return self;
}

/* The pattern follows "RegExp:", or from Node 22 on is in "RegExp.> src: 'PATTERN' flags: 'g'". */
static char *
name_regular_expression (const char *text)
{
  const char *start = strstr (text, " src: '");
  const char *end = start ? g_strrstr (start + strlen (" src: '"), "' flags: '") : NULL;

  if (!end)
    return g_strdup_printf ("RegExp /%s/", text + strlen ("RegExp:"));
  start += strlen (" src: '");
  return g_strdup_printf ("RegExp /%.*s/", (int) (end - start), start);
}

HlV8Name
hl_v8_name_parse (const char *text, GHashTable *scripts)
{
  static const char *const function_tags[] = { "JS",     "LazyCompile",         "Function", "Eval",
                                               "Script", "InterpretedFunction", NULL };
  gsize tag_length = strcspn (text, ":");
  g_autofree char *tag = g_strndup (text, tag_length);
  const char *rest = text + tag_length + (text[tag_length] == ':');
  char *name;

  if (g_strv_contains (function_tags, tag))
    return parse_function (rest, scripts);
  if (g_str_has_prefix (text, "RegExp:") || g_str_has_prefix (text, "RegExp."))
    return (HlV8Name){ .kind = HL_V8_BUILTIN, .name = name_regular_expression (text) };
  name = g_str_equal (tag, "Builtin") ? name_builtin (rest) : NULL;
  if (name)
    return (HlV8Name){ .kind = HL_V8_BUILTIN, .name = name };
  return (HlV8Name){ .kind = HL_V8_PLUMBING, .name = g_strdup (text) };
}

void
hl_v8_name_clear (HlV8Name *self)
{
  g_clear_pointer (&self->name, g_free);
  g_clear_pointer (&self->file, g_free);
}

gboolean
hl_v8_symbol_is_collector (const char *symbol)
{
  static const char *const entries[] = {
    "4Heap14CollectGarbageE",
    "18IncrementalMarking4StepE",
    "17ConcurrentMarking12JobTaskMajor3RunE",
    "17ConcurrentMarking7JobTask3RunE",
    "18ScavengerCollector7JobTask3RunE",
    "7Sweeper10SweeperJob3RunE",
    "7Sweeper15MajorSweeperJob3RunE",
    "17PageEvacuationJob3RunE",
    "19PointersUpdatingJob3RunE",
  };
  static const char scope[] = "_ZN2v88internal";

  if (!symbol || !g_str_has_prefix (symbol, scope))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (entries); i++)
    if (g_str_has_prefix (symbol + strlen (scope), entries[i]))
      return TRUE;
  return FALSE;
}

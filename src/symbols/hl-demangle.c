/* Strips suffixes, and leaves the decoding of C++ and Rust to libiberty. */

#include "symbols/hl-demangle.h"

#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "symbols/hl-outlined.h"

/* The demangler keeps its state on the stack, in proportion to the name. */
#define MAX_MANGLED_BYTES 16384

static const char *const clone_suffixes[] = {
  ".constprop.", ".isra.", ".part.",      ".cold",
  ".lto_priv.",  ".llvm.", ".localalias", ".specialized.",
};

/* Whether the rest of a symbol is a version, as in "@GLIBC_2.14" or "@@Base", but not in
 * JavaScript's "Map[@@iterator]". */
static gboolean
is_version (const char *p)
{
  if (*p != '@' || (p[1] != '@' && !g_ascii_isupper (p[1])))
    return FALSE;
  p += 2;
  while (g_ascii_isalnum (*p) || (*p && strchr ("_.+-", *p)))
    p++;
  return *p == '\0';
}

static gboolean
starts_with_clone_suffix (const char *p)
{
  for (guint i = 0; i < G_N_ELEMENTS (clone_suffixes); i++)
    if (g_str_has_prefix (p, clone_suffixes[i]) && !g_ascii_isalpha (p[strlen (clone_suffixes[i])]))
      return TRUE;
  return FALSE;
}

gsize
hl_measure_base_symbol (const char *symbol)
{
  gsize length;

  g_return_val_if_fail (symbol != NULL, 0);

  length = strcspn (symbol, ".@");
  while (symbol[length] != '\0')
    {
      if (length > 0
          && (is_version (symbol + length) || starts_with_clone_suffix (symbol + length)))
        break;
      length += 1 + strcspn (symbol + length + 1, ".@");
    }
  return length;
}

/* gfortran calls a procedure of a module "__MODULE_MOD_PROCEDURE". */
static char *
decode_fortran (const char *symbol)
{
  const char *module, *separator;

  if (!g_str_has_prefix (symbol, "__"))
    return NULL;
  module = symbol + strlen ("__");
  separator = strstr (symbol, "_MOD_");
  if (!separator || separator <= module)
    return NULL;
  return g_strdup_printf ("%.*s::%s", (int) (separator - module), module,
                          separator + strlen ("_MOD_"));
}

static char *
decode (const char *symbol, int options)
{
  char *plain = decode_fortran (symbol), *copy;

  if (plain)
    return plain;

  /* macOS adds an underscore. */
  if (g_str_has_prefix (symbol, "__Z"))
    symbol++;
  if ((!g_str_has_prefix (symbol, "_Z") && !g_str_has_prefix (symbol, "_R"))
      || strlen (symbol) > MAX_MANGLED_BYTES)
    return NULL;
  plain = cplus_demangle (symbol, DMGL_AUTO | DMGL_ANSI | options);
  copy = g_strdup (plain);
  free (plain);
  return copy;
}

/* The length of a decoded name without its parameters, and the qualifiers that follow them. */
static gsize
measure_without_parameters (const char *name)
{
  const char *last = strrchr (name, ')');
  int depth = 0;

  /* Brackets that a scope follows are not the function's, as in "(anonymous namespace)::f". */
  if (!last || strchr (last, ':') || g_str_has_suffix (name, "operator()"))
    return strlen (name);
  for (gsize i = last - name; i > 0; i--)
    {
      depth += (name[i] == ')') - (name[i] == '(');
      if (depth == 0)
        return i;
    }
  return strlen (name);
}

char *
hl_demangle_as_scope (const char *symbol)
{
  char *plain;

  g_return_val_if_fail (symbol != NULL, NULL);

  plain = decode (symbol, DMGL_NO_OPTS);
  return plain ? plain : g_strndup (symbol, measure_without_parameters (symbol));
}

static char *
decode_outlined (const char *symbol, HlOutlined outlined)
{
  g_autofree char *owner_symbol = g_strndup (symbol, outlined.owner_length);
  g_autofree char *owner = hl_demangle_as_scope (owner_symbol);

  return hl_outlined_format_name (owner, outlined.kind, outlined.number);
}

char *
hl_demangle (const char *symbol)
{
  g_autofree char *base = NULL;
  g_autofree char *plain = NULL;
  HlOutlined outlined = hl_outlined_parse (symbol);
  gboolean is_plt;
  gsize length;

  g_return_val_if_fail (symbol != NULL, NULL);

  if (outlined.kind != HL_OUTLINED_NONE)
    return decode_outlined (symbol, outlined);
  is_plt = g_str_has_suffix (symbol, "@plt");
  length = is_plt ? strlen (symbol) - strlen ("@plt") : hl_measure_base_symbol (symbol);
  if (symbol[length] == '\0')
    return decode (symbol, DMGL_PARAMS);
  base = g_strndup (symbol, length);
  plain = decode (base, DMGL_PARAMS);
  return g_strconcat (plain ? plain : base, is_plt ? "@plt" : "", NULL);
}

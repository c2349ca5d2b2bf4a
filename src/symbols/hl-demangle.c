/* Strips suffixes, and leaves the decoding of C++ and Rust to libiberty. */

#include "symbols/hl-demangle.h"

#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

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
decode (const char *symbol)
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
  plain = cplus_demangle (symbol, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
  copy = g_strdup (plain);
  free (plain);
  return copy;
}

char *
hl_demangle (const char *symbol)
{
  g_autofree char *base = NULL;
  g_autofree char *plain = NULL;
  gboolean is_plt;
  gsize length;

  g_return_val_if_fail (symbol != NULL, NULL);

  is_plt = g_str_has_suffix (symbol, "@plt");
  length = is_plt ? strlen (symbol) - strlen ("@plt") : hl_measure_base_symbol (symbol);
  if (symbol[length] == '\0')
    return decode (symbol);
  base = g_strndup (symbol, length);
  plain = decode (base);
  return g_strconcat (plain ? plain : base, is_plt ? "@plt" : "", NULL);
}

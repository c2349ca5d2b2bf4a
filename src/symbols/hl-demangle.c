#include "symbols/hl-demangle.h"

#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

/* The demangler keeps its state on the stack, in proportion to the name. */
#define MAX_MANGLED_BYTES 16384

static const char *const clone_marks[] = {
  ".constprop.", ".isra.", ".part.",      ".cold",
  ".lto_priv.",  ".llvm.", ".localalias", ".specialized.",
};

/* As in "@GLIBC_2.14" or "@@Base", but not in JavaScript's "Map[@@iterator]". */
static gboolean
is_version (const char *p)
{
  if (*p != '@' || (p[1] != '@' && !g_ascii_isupper (p[1])))
    return FALSE;
  for (p += 2; g_ascii_isalnum (*p) || (*p && strchr ("_.+-", *p));)
    p++;
  return *p == '\0';
}

gsize
hl_measure_base_symbol (const char *symbol)
{
  const char *p = symbol;

  while (*(p += strcspn (p, ".@")))
    {
      if (p > symbol && is_version (p))
        break;
      for (guint i = 0; p > symbol && i < G_N_ELEMENTS (clone_marks); i++)
        if (g_str_has_prefix (p, clone_marks[i]) && !g_ascii_isalpha (p[strlen (clone_marks[i])]))
          return p - symbol;
      p++;
    }
  return p - symbol;
}

static char *
decode_fortran (const char *symbol)
{
  const char *mark = symbol[0] == '_' && symbol[1] == '_' ? strstr (symbol, "_MOD_") : NULL;

  return mark && mark > symbol + 2
             ? g_strdup_printf ("%.*s::%s", (int) (mark - symbol - 2), symbol + 2, mark + 5)
             : NULL;
}

static char *
decode (const char *symbol)
{
  char *plain = decode_fortran (symbol), *copy;

  if (plain)
    return plain;

  symbol += g_str_has_prefix (symbol, "__Z"); /* macOS adds an underscore */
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
  gboolean is_plt = g_str_has_suffix (symbol, "@plt");
  gsize length = is_plt ? strlen (symbol) - strlen ("@plt") : hl_measure_base_symbol (symbol);
  g_autofree char *base = NULL;
  g_autofree char *plain = NULL;

  if (symbol[length] == '\0')
    return decode (symbol);
  base = g_strndup (symbol, length);
  plain = decode (base);
  return g_strconcat (plain ? plain : base, is_plt ? "@plt" : "", NULL);
}

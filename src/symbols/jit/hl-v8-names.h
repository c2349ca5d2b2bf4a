/* Takes apart the names that V8 gives to its code, such as "JS:*count /app/count.js:1:15". */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  HL_V8_INTERPRETED,
  HL_V8_BASELINE,
  HL_V8_OPTIMIZED,
  HL_V8_BUILTIN, /* a function of the language's library, or a regular expression */
  /* Does a step of the function that called it, such as a bytecode or the look-up of a property. */
  HL_V8_PLUMBING,
} HlV8Kind;

typedef struct
{
  HlV8Kind kind;
  char *name;           /* the same for all tiers of a function */
  char *file;           /* NULL if it has none */
  guint32 line, column; /* where the function starts; 0 if unknown */
} HlV8Name;

/* Both a name and a path may have spaces. So `scripts`, a set of strings that it owns, gathers the
 * paths that were seen: pass the names of a dump in order. */
HlV8Name hl_v8_name_parse (const char *text, GHashTable *scripts);
void hl_v8_name_clear (HlV8Name *self);

/* Whether a symbol of V8's own binary is one through which a thread starts to collect garbage. */
gboolean hl_v8_symbol_is_collector (const char *symbol);

G_END_DECLS

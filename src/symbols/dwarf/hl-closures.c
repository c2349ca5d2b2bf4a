/* GCC calls the body of most lambdas just "operator()", and gives it no file or line. Those are
 * found at its class, which has no name, and is a child of the function that the lambda is written
 * in. The name made of that is "main::{lambda#2}::operator()". It has a number rather than a line,
 * so that it is the same in the next version of the program.
 *
 * rustc's symbols call every closure "{{closure}}", but its entries are numbered. */

#include "symbols/dwarf/hl-closures.h"

#include <dwarf.h>
#include <string.h>

#include "symbols/hl-demangle.h"

/* Limits for damaged files, in which entries may refer to each other in a circle. */
#define MAX_REFERENCES 16
#define MAX_SCOPES 64

#define RUST_CLOSURE "{{closure}}"

struct _HlClosures
{
  GStringChunk *strings;
  /* The keys are the addresses of entries. */
  GHashTable *children; /* to a GArray of Dwarf_Die */
  GHashTable *closures; /* to an HlClosure, or to NULL */
};

HlClosures *
hl_closures_new (GStringChunk *strings)
{
  HlClosures *self = g_new0 (HlClosures, 1);

  self->strings = strings;
  self->children = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  self->closures = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  return self;
}

void
hl_closures_free (HlClosures *self)
{
  g_hash_table_unref (self->children);
  g_hash_table_unref (self->closures);
  g_free (self);
}

/* The line is the same in all units that have the closure. Where only tables of lines were asked
 * for, as with -g1, the entry is all there is to go by. */
static HlClosure *
new_closure (Dwarf_Die place, Dwarf_Die declaration)
{
  HlClosure *closure = g_new0 (HlClosure, 1);
  guint64 line = hl_die_read_number (&place, DW_AT_decl_line);

  closure->place = place;
  closure->distinction = line > 0 ? line : dwarf_dieoffset (&declaration) << 32;
  return closure;
}

/* The tree of entries */

static const GArray *
get_children (HlClosures *self, Dwarf_Die parent)
{
  GArray *children = g_hash_table_lookup (self->children, parent.addr);
  Dwarf_Die child;

  if (children)
    return children;
  children = g_array_new (FALSE, FALSE, sizeof (Dwarf_Die));
  for (int end = dwarf_child (&parent, &child); end == 0; end = dwarf_siblingof (&child, &child))
    g_array_append_val (children, child);
  g_hash_table_insert (self->children, parent.addr, children);
  return children;
}

/* Returns the child that is an entry or holds it, or NULL. */
static const Dwarf_Die *
find_child_around (const GArray *children, const Dwarf_Die *die)
{
  guint low = 0, high = children->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (children, Dwarf_Die, middle).addr <= die->addr)
        low = middle + 1;
      else
        high = middle;
    }
  return low > 0 ? &g_array_index (children, Dwarf_Die, low - 1) : NULL;
}

/* Finds the unit, namespace, class or function around an entry. Entries do not link to their
 * parents, so this descends from the unit. */
static gboolean
find_scope (HlClosures *self, Dwarf_Die die, Dwarf_Die *scope)
{
  Dwarf_Die parent;

  if (!dwarf_diecu (&die, &parent, NULL, NULL))
    return FALSE;
  *scope = parent;
  for (guint depth = 0; depth < MAX_SCOPES; depth++)
    {
      const Dwarf_Die *child = find_child_around (get_children (self, parent), &die);

      if (!child || child->addr == die.addr)
        return child != NULL;
      parent = *child;
      if (dwarf_tag (&parent) != DW_TAG_lexical_block)
        *scope = parent;
    }
  return FALSE;
}

/* Follows a call or a definition to the entry that stands in the function's own scope. */
static Dwarf_Die
find_declaration (Dwarf_Die die)
{
  for (guint i = 0; i < MAX_REFERENCES; i++)
    {
      Dwarf_Attribute link;
      Dwarf_Die target;

      if ((!dwarf_attr (&die, DW_AT_abstract_origin, &link)
           && !dwarf_attr (&die, DW_AT_specification, &link))
          || !dwarf_formref_die (&link, &target))
        break;
      die = target;
    }
  return die;
}

/* C++ */

static gboolean
is_call_operator (const char *name)
{
  return name && g_str_has_prefix (name, "operator()");
}

static gboolean
is_lambda_class (Dwarf_Die *die)
{
  int tag = dwarf_tag (die);

  /* A class that only a typedef names has a linkage name. */
  return (tag == DW_TAG_structure_type || tag == DW_TAG_class_type)
         && !dwarf_hasattr (die, DW_AT_name) && !dwarf_hasattr (die, DW_AT_linkage_name);
}

static gboolean
has_call_operator (HlClosures *self, Dwarf_Die class)
{
  const GArray *members = get_children (self, class);

  for (guint i = 0; i < members->len; i++)
    if (is_call_operator (dwarf_diename (&g_array_index (members, Dwarf_Die, i))))
      return TRUE;
  return FALSE;
}

static gboolean
is_written_before (Dwarf_Die *a, Dwarf_Die *b)
{
  static const guint keys[] = { DW_AT_decl_line, DW_AT_decl_column };

  if (hl_die_read_number (a, DW_AT_decl_file) != hl_die_read_number (b, DW_AT_decl_file))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    if (hl_die_read_number (a, keys[i]) != hl_die_read_number (b, keys[i]))
      return hl_die_read_number (a, keys[i]) < hl_die_read_number (b, keys[i]);
  return a->addr < b->addr;
}

/* Returns the number of a lambda among those of its scope, in the order of the source. */
static guint
number_lambda (HlClosures *self, Dwarf_Die *class, Dwarf_Die scope)
{
  g_autoptr (GArray) blocks = g_array_new (FALSE, FALSE, sizeof (Dwarf_Die));
  guint number = 1;

  g_array_append_val (blocks, scope);
  for (guint i = 0; i < blocks->len; i++)
    {
      const GArray *children = get_children (self, g_array_index (blocks, Dwarf_Die, i));

      for (guint j = 0; j < children->len; j++)
        {
          Dwarf_Die *child = &g_array_index (children, Dwarf_Die, j);

          if (dwarf_tag (child) == DW_TAG_lexical_block)
            g_array_append_val (blocks, *child);
          else if (is_lambda_class (child) && is_written_before (child, class)
                   && has_call_operator (self, *child))
            number++;
        }
    }
  return number;
}

/* Returns the name of a lambda's member, with those of all the scopes around it. */
static char *
name_lambda (HlClosures *self, Dwarf_Die member)
{
  GString *name = g_string_new (NULL);
  Dwarf_Die die = member, scope;

  for (guint depth = 0; depth < MAX_SCOPES && find_scope (self, die, &scope); depth++)
    {
      g_autofree char *part =
          is_lambda_class (&die)
              ? g_strdup_printf ("{lambda#%u}", number_lambda (self, &die, scope))
              : g_strdup (dwarf_diename (&die));

      /* A lambda within a lambda is "main::{lambda#1}::{lambda#1}". */
      gboolean is_implied = depth > 0 && is_call_operator (part) && is_lambda_class (&scope);

      if (part && !is_implied)
        {
          g_string_prepend (name, name->len > 0 ? "::" : "");
          g_string_prepend (name, part);
        }
      die = find_declaration (scope);
    }
  return g_string_free (name, FALSE);
}

static HlClosure *
describe_lambda (HlClosures *self, Dwarf_Die *function, Dwarf_Die declaration)
{
  gboolean has_symbol = dwarf_hasattr_integrate (function, DW_AT_linkage_name);
  gboolean has_place = dwarf_hasattr_integrate (function, DW_AT_decl_file);
  HlClosure *closure;
  Dwarf_Die class;

  if (!find_scope (self, declaration, &class) || !is_lambda_class (&class))
    return has_symbol || has_place ? NULL : new_closure (*function, declaration);
  closure = new_closure (has_place ? *function : class, declaration);
  if (!has_symbol)
    {
      g_autofree char *name = name_lambda (self, declaration);

      closure->name = g_string_chunk_insert_const (self->strings, name);
    }
  return closure;
}

/* Rust */

/* As in "{closure#0}<T>" or "{async_fn#0}". */
static gboolean
is_rust_closure (const char *name)
{
  return name && (g_str_has_prefix (name, "{closure#") || g_str_has_prefix (name, "{async_"))
         && strchr (name, '}');
}

/* A closure within a closure stands in a namespace that is named after the outer one. */
static HlClosure *
describe_rust_closure (HlClosures *self, Dwarf_Die *function, Dwarf_Die declaration)
{
  const char *symbol = hl_die_read_text (function, DW_AT_linkage_name);
  g_autofree char *plain = symbol ? hl_demangle (symbol) : NULL;
  g_autoptr (GString) name = g_string_new (plain);
  const char *mark = g_strrstr (name->str, RUST_CLOSURE);
  HlClosure *closure = new_closure (*function, declaration);
  Dwarf_Die die = declaration;

  if (!mark)
    return closure;
  do
    {
      const char *numbered = dwarf_diename (&die);
      gssize at = mark - name->str;

      if (!is_rust_closure (numbered))
        continue;
      g_string_erase (name, at, strlen (RUST_CLOSURE));
      g_string_insert_len (name, at, numbered, (gssize) strcspn (numbered, "}") + 1);
      mark = g_strrstr_len (name->str, at, RUST_CLOSURE);
    }
  while (mark && find_scope (self, die, &die));
  closure->name = g_string_chunk_insert_const (self->strings, name->str);
  return closure;
}

const HlClosure *
hl_closures_find (HlClosures *self, Dwarf_Die *function)
{
  const char *name = dwarf_diename (function);
  gboolean is_rust = is_rust_closure (name);
  Dwarf_Die declaration;
  gpointer closure;

  /* "_FUN" is what GCC calls through a pointer to a lambda. */
  if (!is_rust && !is_call_operator (name) && g_strcmp0 (name, "_FUN") != 0)
    return NULL;
  declaration = find_declaration (*function);
  if (!g_hash_table_lookup_extended (self->closures, declaration.addr, NULL, &closure))
    {
      closure = is_rust ? describe_rust_closure (self, function, declaration)
                        : describe_lambda (self, function, declaration);
      g_hash_table_insert (self->closures, declaration.addr, closure);
    }
  return closure;
}

/* Reads line by line, as make does: a rule's targets are expanded where the rule stands. */

#include "run/targets/hl-makefile.h"

#include "run/build/hl-build-compilers.h"
#include "run/targets/hl-project-files.h"

/* Variables may refer to each other in circles, or double at each step. */
#define MAX_ROUNDS 8
#define MAX_EXPANDED_BYTES (1 << 16)
/* Stands in for what cannot be worked out. */
#define UNKNOWN "\001"

#define ASSIGNMENT "^\\s*(?:(?:export|override)\\s+)*([\\w.-]+)\\s*(:*=|[+?!]=)\\s*(.*)"
#define RULE "^([^:=\\t][^:=]*)::?(?!=)([^;=]*)(?:;(.*))?$"
#define COMPILER                                                                                   \
  "(\\$[({](CC|CXX|FC|F77|F90|LD|LINK[\\w.]*|\\w+_?(CC|CXX|LD))[)}]|\\b" HL_COMPILER_PATTERN ")"

struct _HlMakefile
{
  GHashTable *values;   /* by a variable's name, not yet expanded */
  GPtrArray *variables; /* those names, in order */
  GHashTable *targets;  /* of all rules */
  GHashTable *defaults; /* the targets and prerequisites of the first rule */
  GPtrArray *programs;
};

static gboolean
replace_reference (const GMatchInfo *match, GString *text, gpointer data)
{
  const HlMakefile *self = data;
  g_autofree char *name = g_match_info_fetch (match, 1);
  const char *value = g_hash_table_lookup (self->values, name);

  /* A variable that is not set is empty, as is the suffix of programs on Linux. */
  if (!value)
    value = strpbrk (name, " :," UNKNOWN) ? UNKNOWN : "";
  g_string_append (text, text->len < MAX_EXPANDED_BYTES ? value : UNKNOWN);
  return FALSE;
}

static GStrv
expand_words (const HlMakefile *self, const char *text)
{
  g_autoptr (GRegex) reference = g_regex_new ("\\$[({]([^$(){}]*)[)}]", G_REGEX_RAW, 0, NULL);
  g_autofree char *expanded = g_strdup (text);

  for (guint i = 0; i < MAX_ROUNDS && expanded && strchr (expanded, '$'); i++)
    {
      g_autofree char *before = g_steal_pointer (&expanded);

      expanded = g_regex_replace_eval (reference, before, -1, 0, 0, replace_reference,
                                       (gpointer) self, NULL);
    }
  /* Patterns, what configure has yet to fill in, and what make would take for an option go too. */
  return hl_text_find_all (expanded, "(?<!\\S)(?!-)([^\\s$%@(){}" UNKNOWN "]+)(?!\\S)");
}

static void
assign (HlMakefile *self, const char *name, const char *sign, const char *value)
{
  const char *old = g_hash_table_lookup (self->values, name);

  if (!old)
    g_ptr_array_add (self->variables, g_strdup (name));
  else if (*sign == '?')
    return;
  g_hash_table_insert (self->values, g_strdup (name),
                       old && *sign == '+' ? g_strconcat (old, " ", value, NULL)
                                           : g_strdup (*sign == '!' ? UNKNOWN : value));
}

static void
add_all (GHashTable *set, GStrv words)
{
  for (; *words; words++)
    g_hash_table_add (set, g_strdup (*words));
}

static void
add_program (HlMakefile *self, const char *target)
{
  g_autofree char *name = g_path_get_basename (target);

  if (hl_text_matches (name, "^[^.]+(\\.(out|exe|x|bin|elf))?$")
      && !g_ptr_array_find_with_equal_func (self->programs, target, g_str_equal, NULL))
    g_ptr_array_add (self->programs, g_strdup (target));
}

static void
read_recipe (HlMakefile *self, GStrv targets, const char *line)
{
  g_autofree char *output = hl_text_find (line, "\\s-o\\s*([^\\s;&|]+)");
  g_auto (GStrv) named = NULL;

  if (!targets || !output || !hl_text_matches (line, COMPILER)
      || hl_text_matches (line, "\\s-([cES]|MM?|shared)(\\s|$)"))
    return;
  named =
      hl_text_matches (output, "^\"?\\$[({]?@") ? g_strdupv (targets) : expand_words (self, output);
  for (GStrv name = named; *name; name++)
    add_program (self, *name);
}

/* `parts` are as RULE splits the line. Returns the rule's targets. */
static GStrv
read_rule (HlMakefile *self, GStrv parts)
{
  GStrv targets = expand_words (self, parts[1]);
  g_auto (GStrv) prerequisites = expand_words (self, parts[2]);

  add_all (self->targets, targets);
  if (g_hash_table_size (self->defaults) == 0 && *targets
      && !hl_text_matches (*targets, "^\\.[^/]*$"))
    {
      g_hash_table_add (self->defaults, g_strdup (*targets));
      add_all (self->defaults, prerequisites);
    }
  /* Make's own rule links "sim: sim.o util.o". */
  for (GStrv target = targets; *target; target++)
    {
      g_autofree char *object = g_strconcat (*target, ".o", NULL);

      if (g_strv_contains ((const char *const *) prerequisites, object))
        add_program (self, *target);
    }
  if (parts[3])
    read_recipe (self, targets, parts[3]);
  return targets;
}

static void
read_lines (HlMakefile *self, GStrv lines, GStrv fixed)
{
  g_autoptr (GRegex) assignment = g_regex_new (ASSIGNMENT, G_REGEX_RAW, 0, NULL);
  g_autoptr (GRegex) rule = g_regex_new (RULE, G_REGEX_RAW, 0, NULL);
  g_auto (GStrv) targets = NULL; /* of the last rule */

  for (GStrv line = lines; *line; line++)
    {
      g_auto (GStrv) parts = NULL;

      (*line)[strcspn (*line, "#")] = '\0';
      if (**line == '\t' && targets)
        read_recipe (self, targets, *line);
      else if (g_regex_match (assignment, *line, 0, NULL))
        {
          parts = g_regex_split (assignment, *line, 0);
          if (!g_environ_getenv (fixed, parts[1]))
            assign (self, parts[1], parts[2], g_strchomp (parts[3]));
        }
      else if (g_regex_match (rule, *line, 0, NULL))
        {
          parts = g_regex_split (rule, *line, 0);
          g_strfreev (targets);
          targets = read_rule (self, parts);
        }
    }
}

HlMakefile *
hl_makefile_parse (const char *text, const char *const *overrides)
{
  HlMakefile *self = g_new (HlMakefile, 1);
  g_auto (GStrv) pieces = g_strsplit (text ? text : "", "\\\n", -1);
  g_autofree char *joined = g_strjoinv (" ", pieces);
  g_auto (GStrv) lines = g_strsplit (joined, "\n", -1);
  g_auto (GStrv) fixed = g_strdupv ((GStrv) overrides);

  *self = (HlMakefile){ .values = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
                        .variables = g_ptr_array_new_with_free_func (g_free),
                        .targets = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
                        .defaults = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
                        .programs = g_ptr_array_new_with_free_func (g_free) };
  if (fixed)
    read_lines (self, fixed, NULL);
  read_lines (self, lines, fixed);
  return self;
}

void
hl_makefile_free (HlMakefile *self)
{
  g_hash_table_unref (self->values);
  g_ptr_array_unref (self->variables);
  g_hash_table_unref (self->targets);
  g_hash_table_unref (self->defaults);
  g_ptr_array_unref (self->programs);
  g_free (self);
}

const GPtrArray *
hl_makefile_get_variables (const HlMakefile *self)
{
  return self->variables;
}

GStrv
hl_makefile_dup_words (const HlMakefile *self, const char *variable)
{
  return expand_words (self, g_hash_table_lookup (self->values, variable));
}

const GPtrArray *
hl_makefile_get_programs (const HlMakefile *self)
{
  return self->programs;
}

gboolean
hl_makefile_needs_goal (const HlMakefile *self, const char *target)
{
  return g_hash_table_contains (self->targets, target)
         && !g_hash_table_contains (self->defaults, target);
}

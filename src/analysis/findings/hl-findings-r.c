/* An R object that is grown in a loop, and so copied whole for each addition.
 *
 * The cost of c() or rbind() alone does not show that: one large call costs as much, and so do many
 * small ones. So the source of each costly line is read, and without it nothing is reported. */

#include "analysis/findings/hl-detection-private.h"

#include <string.h>

#include "analysis/code/hl-r-source.h"
#include "model/hl-profile-traits.h"
#include "symbols/hl-source-finder.h"

#define LEAST_SHARE 0.1
/* A longer statement is data, and would make the patterns slow. */
#define MAX_STATEMENT_BYTES 4096

#define NAME "[\\w.\\x80-\\xff]+"
#define NOT_AFTER_NAME "(?<![\\w.$@\\x80-\\xff])"
/* As in "x", "self$rows" and "groups[[key]]". */
#define OBJECT NOT_AFTER_NAME "(?<object>" NAME "(?:[$@]" NAME "|\\[\\[[^][]*\\]\\])*+)"
#define ASSIGN "\\s*(?<arrow><<-|<-|=)\\s*"
#define PACKAGE "(?:[\\w.]+::)?"
#define BRACKETS "(?<brackets>\\((?:[^()]++|(?&brackets))*+\\))"
/* The object is assigned the result of a call of which it is a whole argument. */
#define REBUILT_BY(functions)                                                                      \
  OBJECT ASSIGN PACKAGE "(?:" functions ")\\s*\\((?:(?:[^(),]++|" BRACKETS ")*+,)*?"               \
                        "\\s*\\k<object>\\s*[,)]"

#define ELEMENT_FUNCTIONS "c|append"
#define ROW_FUNCTIONS "rbind|rbind\\.data\\.frame|rbind\\.fill|bind_rows|add_row"
/* A data frame for each row often costs as much as adding it, and has the same remedy. */
#define ROW_MAKERS "data\\.frame|tibble"
#define COLUMN_FUNCTIONS "cbind|cbind\\.data\\.frame|bind_cols"

typedef struct
{
  HlGrowthKind kind;
  const char *statement; /* a pattern with the groups "object" and "arrow" */
  const char *frames;    /* a pattern for the functions that do the copying */
} Rule;

/* R leaves room at the end of a vector that is assigned past it, so that needs no rule. */
static const Rule rules[] = {
  { .kind = HL_GROWTH_ELEMENTS,
    .statement = REBUILT_BY (ELEMENT_FUNCTIONS),
    .frames = "^" PACKAGE "(" ELEMENT_FUNCTIONS ")$" },
  { .kind = HL_GROWTH_ROWS,
    .statement = REBUILT_BY (ROW_FUNCTIONS),
    .frames = "^" PACKAGE "(" ROW_FUNCTIONS "|" ROW_MAKERS ")$" },
  { .kind = HL_GROWTH_COLUMNS,
    .statement = REBUILT_BY (COLUMN_FUNCTIONS),
    .frames = "^" PACKAGE "(" COLUMN_FUNCTIONS ")$" },
  { .kind = HL_GROWTH_ROWS,
    .statement = OBJECT "\\[\\s*nrow\\(\\s*\\k<object>\\s*\\)\\s*\\+\\s*1L?\\s*,[^]]*\\]" ASSIGN,
    .frames = "^\\[<-|^" PACKAGE "(" ROW_MAKERS ")$" },
};

typedef struct
{
  HlDetection *detection;
  HlId *sites;       /* for each stack, the innermost location in the user's code, or HL_NONE */
  GHashTable *codes; /* by file; NULL for one that cannot be read */
} Search;

/* A statement that fits a rule. */
typedef struct
{
  const Rule *rule;
  HlId site;
  const char *code; /* of the whole file */
  HlRSpan statement;
  HlRSpan object;
  gboolean is_shared; /* the object outlives a call of the function that grows it */
} Growth;

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text, G_REGEX_RAW, 0);
}

static char *
dup_span (HlRSpan span)
{
  return g_strndup (span.start, span.end - span.start);
}

static char *
read_code (const HlCallGraph *graph, const char *path)
{
  /* Only the profile as it was loaded has the sources of a stored run. */
  const HlProfile *profile = graph->original;

  for (HlId file = 0; file < profile->n_files; file++)
    if (g_str_equal (profile->files[file], path))
      {
        g_autoptr (HlSource) source =
            hl_source_find (profile, file, graph->context ? graph->context->project_folder : NULL);
        g_auto (GStrv) lines = source && !source->is_newer ? hl_source_dup_lines (source) : NULL;

        return lines ? hl_r_source_to_code ((const char *const *) lines) : NULL;
      }
  return NULL;
}

/* Returns the code of the file of a location, or NULL. */
static const char *
find_code (Search *self, const HlLocation *at)
{
  gpointer key = GUINT_TO_POINTER (at->file);

  if (at->file == HL_NONE || at->line == 0)
    return NULL;
  if (!g_hash_table_contains (self->codes, key))
    g_hash_table_insert (
        self->codes, key,
        read_code (self->detection->graph, self->detection->profile->files[at->file]));
  return g_hash_table_lookup (self->codes, key);
}

static gboolean
match_rule (Growth *growth)
{
  const char *start = growth->statement.start;
  g_autoptr (GRegex) regex = g_regex_new (growth->rule->statement, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *arrow = NULL;
  int from, to;

  if (!g_regex_match_full (regex, start, MIN (growth->statement.end - start, MAX_STATEMENT_BYTES),
                           0, 0, &match, NULL))
    return FALSE;
  g_match_info_fetch_named_pos (match, "object", &from, &to);
  arrow = g_match_info_fetch_named (match, "arrow");
  growth->object = (HlRSpan){ .start = start + from, .end = start + to };
  growth->is_shared = g_str_equal (arrow, "<<-") || memchr (start + from, '$', to - from);
  return TRUE;
}

static gboolean
is_growth (HlRSpan statement)
{
  Growth growth = { .statement = statement };

  for (growth.rule = rules; growth.rule < rules + G_N_ELEMENTS (rules); growth.rule++)
    if (match_rule (&growth))
      return TRUE;
  return FALSE;
}

/* Whether each turn of the loop also gives the object another value. One under a condition may be
 * just its first, so only the statements of the body itself count. */
static gboolean
is_reset (const Growth *growth, HlRSpan loop)
{
  gsize length = growth->object.end - growth->object.start;
  HlRSpan statement = { .end = loop.start + strspn (loop.start, " \t\n{") };

  while ((statement.start = statement.end + strspn (statement.end, " \t\n;")) < loop.end
         && (statement.end = hl_r_source_skip_expression (statement.start)) > statement.start)
    if (strncmp (statement.start, growth->object.start, length) == 0)
      {
        g_autofree char *rest = dup_span (statement);

        if (matches ("^" ASSIGN "[^=]", rest + MIN (length, strlen (rest)))
            && !is_growth (statement))
          return TRUE;
      }
  return FALSE;
}

/* Whether a frame is that of lapply() and its kin, or of a loop in the user's code. */
static gboolean
repeats_its_calls (Search *self, const HlLocation *at)
{
  const char *name = self->detection->profile->functions[at->function].name;
  const char *code;
  HlRSpan statement, loop;
  g_autofree char *text = NULL;

  if (!hl_detection_is_users (self->detection, at->function))
    return matches ("^" PACKAGE "([lsvm]?apply|Map|map|walk)$", name);
  code = find_code (self, at);
  if (!code)
    return FALSE;
  statement = hl_r_source_find_statement (code, at->line);
  text = dup_span (statement);
  return matches ("^\\s*(for|while|repeat)\\b", text)
         || hl_r_source_find_loop (code, statement.start, &loop);
}

/* Asks the callers of the site's first stack. */
static gboolean
is_called_in_loop (Search *self, HlId site)
{
  const HlProfile *profile = self->detection->profile;
  g_autoptr (GHashTable) asked = g_hash_table_new (NULL, NULL);
  HlId stack = 0;

  while (profile->stack_location[stack] != site)
    stack++;
  while ((stack = profile->stack_parent[stack]) != HL_NONE)
    if (g_hash_table_add (asked, GUINT_TO_POINTER (profile->stack_location[stack]))
        && repeats_its_calls (self, &profile->locations[profile->stack_location[stack]]))
      return TRUE;
  return FALSE;
}

static gboolean
keeps_growing (Search *self, const Growth *growth)
{
  HlRSpan loop;

  if (hl_r_source_find_loop (growth->code, growth->object.start, &loop))
    return !is_reset (growth, loop);
  return growth->is_shared && is_called_in_loop (self, growth->site);
}

typedef enum
{
  ROLE_UNASKED,
  ROLE_OTHER,
  ROLE_COPIES,
  ROLE_IS_CALLED_IN_STATEMENT,
} Role;

static Role
find_role (const Growth *growth, const char *name)
{
  g_autofree char *escaped = g_regex_escape_string (name, -1);
  g_autofree char *call = g_strconcat (NOT_AFTER_NAME, escaped, "\\s*\\(", NULL);
  g_autofree char *statement = dup_span (growth->statement);

  if (matches (growth->rule->frames, name))
    return ROLE_COPIES;
  return matches (call, statement) ? ROLE_IS_CALLED_IN_STATEMENT : ROLE_OTHER;
}

/* Arguments are evaluated within the call, as read.csv() is in rbind(all, read.csv(path)). Their
 * cost is no part of the copying. */
static double
sum_copying (const Search *self, const Growth *growth)
{
  const HlProfile *profile = self->detection->profile;
  const gint64 *stack_self = hl_call_graph_get_private (self->detection->graph)->stack_self;
  g_autofree guint8 *roles = g_new0 (guint8, profile->n_functions);
  g_autofree guint8 *is_copying = g_new0 (guint8, profile->n_stacks);
  double sum = 0;

  for (HlId s = 0; s < profile->n_stacks; s++)
    {
      HlId f = hl_profile_get_stack_function (profile, s);
      HlId parent = profile->stack_parent[s];

      if (self->sites[s] != growth->site || profile->stack_location[s] == growth->site)
        continue;
      if (roles[f] == ROLE_UNASKED)
        roles[f] = find_role (growth, profile->functions[f].name);
      if (profile->stack_location[parent] == growth->site)
        is_copying[s] = roles[f] == ROLE_COPIES;
      else
        is_copying[s] = is_copying[parent] && roles[f] != ROLE_IS_CALLED_IN_STATEMENT;
      if (is_copying[s])
        sum += stack_self[s];
    }
  return sum;
}

static void
report (Search *self, const Growth *growth, double cost)
{
  HlDetection *detection = self->detection;
  HlFinding finding = { .type = HL_FINDING_GROWN_IN_LOOP,
                        .share = cost / detection->graph->total,
                        .place = hl_place_of_location (detection->profile, growth->site),
                        .quotation = dup_span (growth->object),
                        .growth = growth->rule->kind };

  /* R gives the body of a loop without braces the line of the loop. */
  for (const char *p = growth->statement.start; p < growth->object.start; p++)
    finding.place.line += *p == '\n';
  if (hl_detection_add (detection, finding))
    detection->explained_calls[growth->site] += cost;
}

static void
examine_site (Search *self, HlId site)
{
  const HlLocation *at = &self->detection->profile->locations[site];
  Growth growth = { .site = site, .code = find_code (self, at) };

  if (!growth.code)
    return;
  growth.statement = hl_r_source_find_statement (growth.code, at->line);
  for (growth.rule = rules; growth.rule < rules + G_N_ELEMENTS (rules); growth.rule++)
    if (match_rule (&growth) && keeps_growing (self, &growth))
      {
        double cost = sum_copying (self, &growth);

        if (cost >= LEAST_SHARE * self->detection->graph->total)
          report (self, &growth, cost);
      }
}

static void
search (HlDetection *detection)
{
  const HlProfile *profile = detection->profile;
  const gint64 *stack_self = hl_call_graph_get_private (detection->graph)->stack_self;
  g_autofree HlId *sites = g_new (HlId, profile->n_stacks);
  g_autoptr (GHashTable) codes = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GHashTable) costs = hl_sums_new ();
  Search self = { .detection = detection, .sites = sites, .codes = codes };
  HlId site;

  for (HlId s = 0; s < profile->n_stacks; s++)
    if (hl_detection_is_users (detection, hl_profile_get_stack_function (profile, s)))
      sites[s] = profile->stack_location[s];
    else
      {
        sites[s] = profile->stack_parent[s] == HL_NONE ? HL_NONE : sites[profile->stack_parent[s]];
        if (sites[s] != HL_NONE)
          hl_sums_add (costs, sites[s], stack_self[s]);
      }
  while (hl_sums_take_greatest (costs, &site) >= LEAST_SHARE * detection->graph->total
         && !g_cancellable_is_cancelled (detection->cancellable))
    examine_site (&self, site);
}

void
hl_detect_growth_in_loops (HlDetection *self)
{
  if (hl_profile_has_trait (self->profile, HL_TRAIT_RUNS_R)
      && self->profile->shape == HL_SHAPE_STACKS)
    search (self);
}

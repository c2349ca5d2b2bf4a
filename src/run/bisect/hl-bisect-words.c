/* Says what a search has come to, for the window and the command line alike. */

#include "run/bisect/hl-bisect.h"

#include <glib/gi18n.h>

/* Above this share, the rest of a slowdown is within the noise of the proofs. */
#define WHOLE_SHARE 0.75

const char *
hl_bisect_outcome_to_string (HlBisectOutcome outcome)
{
  static const char *const names[] = {
    [HL_BISECT_FOUND] = "found",
    [HL_BISECT_NOT_SLOWER] = "not-slower",
    [HL_BISECT_UNPROVEN] = "unproven",
    [HL_BISECT_DIVERGED] = "diverged",
    [HL_BISECT_HIDDEN] = "hidden",
    [HL_BISECT_SPREAD] = "spread",
    [HL_BISECT_UNCONFIRMED] = "unconfirmed",
  };

  g_return_val_if_fail (outcome < G_N_ELEMENTS (names), NULL);

  return names[outcome];
}

char *
hl_bisection_summarise (const HlBisection *self)
{
  const char *old = self->left[HL_BEFORE]->name, *new = self->left[HL_AFTER]->name;

  switch (self->outcome)
    {
    case HL_BISECT_FOUND:
      /* Translators: a commit's hash, and its subject */
      return g_strdup_printf (_ ("Commit %s made it slower: %s"), new,
                              self->left[HL_AFTER]->subject);
    case HL_BISECT_NOT_SLOWER:
      return g_strdup_printf (_ ("%s is not slower than %s."), new, old);
    case HL_BISECT_UNPROVEN:
      return g_strdup_printf (_ ("It is not proven that %s is slower than %s."), new,
                              self->commits[HL_BEFORE]->name);
    case HL_BISECT_DIVERGED:
      return g_strdup_printf (_ ("No commit made %s slower."), new);
    case HL_BISECT_HIDDEN:
      return g_strdup_printf (ngettext ("The slowdown lies in the %u commit of %s..%s.",
                                        "The slowdown lies in the %u commits of %s..%s.",
                                        self->n_suspects),
                              self->n_suspects, old, new);
    case HL_BISECT_SPREAD:
      return g_strdup_printf (_ ("The slowdown is spread over several commits of %s..%s."), old,
                              new);
    default:
      return g_strdup_printf (_ ("No commit of %s..%s could be shown to be guilty."), old, new);
    }
}

static char *
describe_guilty (const HlCommit *commit, double share)
{
  /* Translators: a commit's author, and its date */
  g_autofree char *origin = g_strdup_printf (_ ("By %s, on %s."), commit->author, commit->date);
  g_autofree char *part = g_strdup_printf (
      _ ("It accounts for about %.0f%% of the slowdown; other commits have the rest."),
      100 * share);

  return g_strjoin (" ", origin, share < WHOLE_SHARE ? part : NULL, NULL);
}

/* Returns NULL if there is nothing to add to the summary. */
static char *
explain_outcome (const HlBisection *self)
{
  const char *old = self->commits[HL_BEFORE]->name, *new = self->commits[HL_AFTER]->name;

  switch (self->outcome)
    {
    case HL_BISECT_FOUND:
      return describe_guilty (self->commits[HL_AFTER], self->share);
    case HL_BISECT_DIVERGED:
      return g_strdup_printf (_ ("It is no slower than %s, where the two revisions forked. It "
                                 "lacks a speed-up that %s has had since."),
                              old, self->left[HL_BEFORE]->name);
    case HL_BISECT_HIDDEN:
      return g_strdup (self->steps->len >= HL_BISECT_MAX_STEPS
                           ? _ ("The search gave up, as too many commits gave no verdict.")
                           : _ ("All but the last of them were skipped, or gave no verdict."));
    case HL_BISECT_SPREAD:
      return g_strdup_printf (
          _ ("Half of it is reached at %s, but only about %.0f%% lies between %s and that."), new,
          100 * self->share, old);
    case HL_BISECT_UNCONFIRMED:
      return g_strdup_printf (_ ("The search led to %s, but a new proof did not find it slower "
                                 "than %s. The slowdown may come in small steps, or the times may "
                                 "vary too much."),
                              new, old);
    default:
      return NULL;
    }
}

char *
hl_bisection_explain (const HlBisection *self)
{
  g_autofree char *grounds = explain_outcome (self);
  /* Translators: a commit's hash, and its subject */
  g_autofree char *merge = self->merge ? g_strdup_printf (_ ("It came in with the merge %s (%s)."),
                                                          self->merge->name, self->merge->subject)
                                       : NULL;

  return g_strstrip (g_strjoin (" ", grounds ? grounds : "", merge, NULL));
}

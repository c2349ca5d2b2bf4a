/* Sums library cost, and picks the line and the entries that a finding names. */

#include "analysis/findings/hl-tally.h"

/* Of the entries after the costliest, only those with more than this share are listed. */
#define LEAST_ENTRY_SHARE 0.005
/* To point to a line with a smaller part of the cost would send the user to the wrong place. */
#define LEAST_LINE_PART 0.1

HlTally
hl_tally_new (void)
{
  return (HlTally){ .by_site = hl_sums_new (), .by_entry = hl_sums_new () };
}

void
hl_tally_clear (HlTally *self)
{
  g_hash_table_unref (self->by_site);
  g_hash_table_unref (self->by_entry);
}

void
hl_tally_add (HlTally *self, HlId site, HlId entry, double cost)
{
  if (cost <= 0)
    return;
  self->total += cost;
  if (site != HL_NONE)
    hl_sums_add (self->by_site, site, cost);
  if (entry != HL_NONE)
    hl_sums_add (self->by_entry, entry, cost);
}

/* A line has a site for each of its calls. Returns the cost of the costliest line, and sets `site`
 * to one of that line's. */
static double
find_costliest_line (const HlProfile *profile, GHashTable *by_site, HlId *site)
{
  g_autoptr (GHashTable) by_first_site = hl_sums_new ();
  g_autoptr (GHashTable) first_sites =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  gpointer location, sum;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, by_site);
  while (g_hash_table_iter_next (&iter, &location, &sum))
    {
      const HlLocation *at = &profile->locations[GPOINTER_TO_UINT (location)];
      g_autofree char *line = g_strdup_printf ("%u %u %u", at->function, at->file, at->line);
      gpointer first;

      if (!g_hash_table_lookup_extended (first_sites, line, NULL, &first))
        {
          first = location;
          g_hash_table_insert (first_sites, g_steal_pointer (&line), first);
        }
      hl_sums_add (by_first_site, GPOINTER_TO_UINT (first), *(double *) sum);
    }
  return hl_sums_take_greatest (by_first_site, site);
}

/* Removes the sites of all other functions, and returns the cost of those that are left. */
static double
keep_costliest_function (const HlProfile *profile, GHashTable *by_site)
{
  g_autoptr (GHashTable) by_function = hl_sums_new ();
  gpointer site, sum;
  GHashTableIter iter;
  HlId function;
  double cost;

  g_hash_table_iter_init (&iter, by_site);
  while (g_hash_table_iter_next (&iter, &site, &sum))
    hl_sums_add (by_function, profile->locations[GPOINTER_TO_UINT (site)].function,
                 *(double *) sum);
  cost = hl_sums_take_greatest (by_function, &function);

  g_hash_table_iter_init (&iter, by_site);
  while (g_hash_table_iter_next (&iter, &site, NULL))
    if (profile->locations[GPOINTER_TO_UINT (site)].function != function)
      g_hash_table_iter_remove (&iter);
  return cost;
}

static void
take_costliest_entries (const HlDetection *self, GHashTable *by_entry, HlLibraryFacts *facts)
{
  gint64 total = self->graph->total;

  while (facts->n_entries < HL_MAX_LIBRARY_ENTRIES)
    {
      double least_cost = facts->n_entries == 0 ? 0 : LEAST_ENTRY_SHARE * total;
      HlId entry;
      double cost = hl_sums_take_greatest (by_entry, &entry);

      if (cost <= least_cost)
        return;
      facts->entries[facts->n_entries].name = g_strdup (hl_entries_get_name (self->entries, entry));
      facts->entries[facts->n_entries].share = cost / total;
      facts->n_entries++;
    }
}

HlFinding
hl_tally_to_finding (HlTally *self, const HlDetection *detection, HlFindingType type)
{
  HlFinding finding = { .type = type,
                        .share = self->total / detection->graph->total,
                        .place = HL_NOWHERE,
                        .library = { .purpose = HL_PURPOSE_NONE } };
  double function_part =
      self->goes_by_function
          ? keep_costliest_function (detection->profile, self->by_site) / self->total
          : 0;
  HlId site;
  double line_part = find_costliest_line (detection->profile, self->by_site, &site) / self->total;

  if (MAX (line_part, function_part) >= LEAST_LINE_PART)
    {
      finding.place = hl_place_of_location (detection->profile, site);
      finding.library.part_from_place = line_part;
    }
  take_costliest_entries (detection, self->by_entry, &finding.library);
  return finding;
}

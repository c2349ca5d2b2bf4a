/* Scales figures to a unit in which they have about three digits. */

#include "present/hl-present.h"

#include <glib/gi18n.h>
#include <math.h>

static const char *
mark (gboolean is_estimated)
{
  return is_estimated ? "≈" : "";
}

/* Returns the suffixes of a unit and of its multiples, ended by NULL. */
static const char *const *
get_suffixes (HlUnit unit)
{
  static const char *const times[] = { " ns", " µs", " ms", " s", NULL };
  static const char *const sizes[] = { " B", " KiB", " MiB", " GiB", " TiB", NULL };
  static const char *const counts[] = { "", " k", " M", " G", " T", " P", NULL };

  if (unit == HL_UNIT_NANOSECONDS)
    return times;
  return unit == HL_UNIT_BYTES ? sizes : counts;
}

/* The decimals that give a figure three digits once it is rounded. */
static int
count_decimals (double figure)
{
  if (fabs (figure) >= 99.95)
    return 0;
  return fabs (figure) >= 9.995 ? 1 : 2;
}

char *
hl_present_mean (double cost, HlUnit unit, gboolean is_estimated)
{
  const char *const *suffix = get_suffixes (unit);
  gboolean is_whole = cost == round (cost);
  /* A count is written out for as long as it is easy to read. */
  gboolean is_scaled = unit != HL_UNIT_COUNT || fabs (cost) >= 1e6;

  if (isnan (cost))
    return g_strdup ("");
  if (cost == 0 && unit == HL_UNIT_NANOSECONDS)
    return g_strconcat (mark (is_estimated), "0 s", NULL);

  for (; is_scaled && fabs (cost) >= 999.5 && suffix[1]; suffix++)
    {
      cost /= unit == HL_UNIT_BYTES ? 1024 : 1000;
      is_whole = FALSE;
    }
  return g_strdup_printf ("%s%'.*f%s", mark (is_estimated), is_whole ? 0 : count_decimals (cost),
                          cost, *suffix);
}

char *
hl_present_cost (gint64 cost, HlUnit unit, gboolean is_estimated)
{
  if (cost == HL_UNKNOWN)
    return g_strdup ("");
  if (unit == HL_UNIT_COUNT)
    return g_strdup_printf ("%s%'" G_GINT64_FORMAT, mark (is_estimated), cost);
  return hl_present_mean (cost, unit, is_estimated);
}

char *
hl_present_brief (gint64 cost, HlUnit unit, gboolean is_estimated)
{
  return hl_present_mean (cost == HL_UNKNOWN ? NAN : (double) cost, unit, is_estimated);
}

char *
hl_present_difference (double difference, HlUnit unit)
{
  g_autofree char *size = hl_present_mean (fabs (difference), unit, FALSE);

  if (difference < 0)
    return g_strconcat ("−", size, NULL);
  return g_strconcat (difference > 0 ? "+" : "", size, NULL);
}

char *
hl_present_share (gint64 cost, gint64 total, gboolean is_estimated)
{
  double percent;

  if (cost == HL_UNKNOWN || total == 0)
    return g_strdup ("");

  percent = 100.0 * cost / total;
  if (percent > 0 && percent < 0.05)
    /* Translators: a share too small to show, as in "<0.1%" */
    return g_strdup_printf (_ ("<%.1f%%"), 0.1);
  if (percent < 0 && percent > -0.05)
    /* Translators: a share below zero that is too small to show, as in ">-0.1%" */
    return g_strdup_printf (_ (">%.1f%%"), -0.1);
  /* Translators: a share, as in "27.0%"; %s is the sign for an estimate, or nothing */
  return g_strdup_printf (_ ("%s%.1f%%"), mark (is_estimated), percent);
}

char *
hl_present_negative_costs (gint64 magnitude, HlUnit unit)
{
  g_autofree char *amount = hl_present_cost (magnitude, unit, FALSE);

  /* Translators: a cost, such as "1.2 s" */
  return g_strdup_printf (_ ("Some costs are below zero, so shares are of %s, the sum of all costs "
                             "without their signs. Flame graphs and trees show only those above "
                             "zero."),
                          amount);
}

char *
hl_present_rough_time (gint64 time_ns)
{
  double seconds = ceil ((double) time_ns / 1e9), minutes = ceil (seconds / 60);

  if (seconds < 60)
    /* Translators: a number of seconds */
    return g_strdup_printf (_ ("%.0f s"), seconds);
  if (minutes <= 120)
    /* Translators: a number of minutes */
    return g_strdup_printf (_ ("%.0f min"), minutes);
  /* Translators: a number of hours */
  return g_strdup_printf (_ ("%.0f h"), ceil (minutes / 60));
}

void
hl_add_sentence (GString *text, const char *format, ...)
{
  va_list arguments;

  if (text->len > 0)
    g_string_append_c (text, ' ');
  va_start (arguments, format);
  g_string_append_vprintf (text, format, arguments);
  va_end (arguments);
}

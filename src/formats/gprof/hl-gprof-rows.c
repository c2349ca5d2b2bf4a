/* Tries a parser for each kind of row in turn. Figures are read from the left and decorations from
 * the right, and what remains between them is the name. */

#include "formats/gprof/hl-gprof-rows.h"

#include "formats/io/hl-scan.h"

/* Keeps sums and products of a row's figures inside 64 bits: three years, in nanoseconds. */
#define MAX_FIGURE G_GINT64_CONSTANT (100000000000000000)

/* Reads a figure that has a fraction, times ten to the `exponent`, and the blanks after it. */
static gboolean
take_decimal (const char **cursor, int exponent, gint64 *value)
{
  const char *p = *cursor;
  char mark = p[strspn (p, "0123456789")];
  gint64 tenths;

  if ((mark != '.' && mark != ',') || !hl_scan_fixed (&p, MAX (exponent, 0) + 1, &tenths)
      || !hl_is_blank (*p) || tenths / 10 > MAX_FIGURE)
    return FALSE;
  for (; exponent < 0; exponent++)
    tenths /= 10;
  *cursor = hl_skip_blanks (p);
  *value = (tenths + 5) / 10;
  return TRUE;
}

/* Reads "12", "12/40" or "12+3", and the blanks after it. */
static gboolean
take_calls (const char **cursor, HlGprofRow *row)
{
  const char *p = *cursor;
  guint64 calls, other = 0;
  char mark;

  if (!hl_scan_decimal (&p, &calls))
    return FALSE;
  mark = *p;
  if (mark == '/' || mark == '+')
    {
      p++;
      hl_scan_decimal (&p, &other);
    }
  if (!hl_is_blank (*p) || MAX (calls, other) > MAX_FIGURE)
    return FALSE;
  row->calls = (gint64) calls;
  row->all_calls = mark == '/' ? (gint64) other : HL_UNKNOWN;
  *cursor = hl_skip_blanks (p);
  return TRUE;
}

/* Takes a last word such as "[12]" off the name. */
static gint64
take_last_number (const char *name, const char **end, char open, char close)
{
  const char *start = *end > name && (*end)[-1] == close ? memrchr (name, open, *end - name) : NULL;
  const char *p = start ? start + 1 : NULL;
  gint64 number;

  if (!start || start == name || !hl_is_blank (start[-1]) || !hl_scan_fixed (&p, 0, &number)
      || p != *end - 1)
    return HL_UNKNOWN;
  *end = hl_trim_end (name, start);
  return number;
}

/* Takes "(file.c:12)" or "(file.c:12 @ 4011a6)" off the name. */
static void
take_place (const char *name, const char **end, HlGprofRow *row)
{
  const char *open = (*end)[-1] == ')' ? memrchr (name, '(', *end - name) : NULL;
  const char *colon = open ? memrchr (open, ':', *end - open) : NULL;
  const char *p = colon ? colon + 1 : NULL;
  guint64 line;

  if (!colon || open == name || open[-1] != ' ' || !hl_scan_decimal (&p, &line)
      || (*p != ')' && !g_str_has_prefix (p, " @ ")))
    return;
  row->file = open + 1;
  row->file_length = colon - row->file;
  row->line = MIN (line, G_MAXINT32);
  row->is_one_line = *p != ')';
  *end = hl_trim_end (name, open);
}

static gboolean
take_name (const char *name, const char *end, HlGprofRow *row)
{
  const char *open, *p;

  if (name >= end)
    return FALSE;
  row->index = take_last_number (name, &end, '[', ']');
  /* The BSD layout puts in round brackets the index of a function that the graph leaves out. */
  if (row->index == HL_UNKNOWN)
    row->index = take_last_number (name, &end, '(', ')');

  /* The word "cycle" is translated, so a cycle is known by its shape: <word 1>. */
  open = end[-1] == '>' ? memrchr (name, '<', end - name) : NULL;
  p = open ? open + 1 + strcspn (open + 1, " ,<>") : NULL;
  if (open && (open == name || open[-1] == ' ') && p < end && *p == ' ' && hl_is_digit (p[1]))
    {
      row->is_in_cycle = TRUE;
      row->is_whole_cycle = open == name;
      if (!row->is_whole_cycle)
        end = hl_trim_end (name, open);
    }
  take_place (name, &end, row);
  row->name = name;
  row->name_length = end - name;
  return TRUE;
}

static gboolean
parse_flat (const char *p, const char *end, HlGprofRow *row)
{
  if (!take_decimal (&p, 4, &row->percent_e4)
      || !take_decimal (&p, row->scales.cumulative, &row->cumulative)
      || !take_decimal (&p, row->scales.self, &row->own))
    return FALSE;
  if (take_calls (&p, row) && take_decimal (&p, 2, &row->per_call_e2[0]))
    take_decimal (&p, 2, &row->per_call_e2[1]);
  return take_name (p, end, row);
}

static gboolean
parse_primary (const char *p, const char *end, HlGprofRow *row)
{
  gint64 index;

  if (!hl_scan_word (&p, "[") || !hl_scan_fixed (&p, 0, &index) || *p != ']')
    return FALSE;
  p = hl_skip_blanks (p + 1);
  if (!take_decimal (&p, 4, &row->percent_e4) || !take_decimal (&p, row->scales.self, &row->own)
      || !take_decimal (&p, row->scales.children, &row->children))
    return FALSE;
  take_calls (&p, row);
  if (!take_name (p, end, row))
    return FALSE;
  row->index = index;
  return TRUE;
}

static gboolean
parse_arc (const char *p, const char *end, HlGprofRow *row)
{
  if (take_decimal (&p, row->scales.self, &row->own)
      && !take_decimal (&p, row->scales.children, &row->children))
    return FALSE;
  return take_calls (&p, row) && take_name (p, end, row) && row->index != HL_UNKNOWN;
}

static gboolean
parse_separator (const char *p, const char *end, HlGprofRow *row)
{
  return g_str_has_prefix (p, "-----");
}

HlGprofRow
hl_gprof_row_parse (const char *line, const char *end, const HlGprofScales *scales)
{
  static gboolean (*const parsers[]) (const char *p, const char *end, HlGprofRow *row) = {
    [HL_GPROF_FLAT] = parse_flat,
    [HL_GPROF_PRIMARY] = parse_primary,
    [HL_GPROF_ARC] = parse_arc,
    [HL_GPROF_SEPARATOR] = parse_separator,
  };

  /* A paste from an e-mail may be quoted with ">". */
  line += strspn (line, " \t\f>");
  for (HlGprofRowKind kind = HL_GPROF_FLAT; kind <= HL_GPROF_SEPARATOR; kind++)
    {
      HlGprofRow row = {
        .kind = kind,
        .own = HL_UNKNOWN,
        .children = HL_UNKNOWN,
        .calls = HL_UNKNOWN,
        .all_calls = HL_UNKNOWN,
        .per_call_e2 = { HL_UNKNOWN, HL_UNKNOWN },
        .scales = *scales,
      };

      if (parsers[kind](line, end, &row))
        return row;
    }
  return (HlGprofRow){ .kind = HL_GPROF_PROSE };
}

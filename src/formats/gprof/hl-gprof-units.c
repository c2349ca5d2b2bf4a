/* Splits headings into words, and recognises them by their shape: gprof translates them, and cuts
 * their words to the width of a column. */

#include "formats/gprof/hl-gprof-units.h"

#include "formats/io/hl-scan.h"

#define SECOND_EXPONENT 9
#define FRACTION_EXPONENT 6
#define MAX_WORDS 12

static const struct
{
  const char *symbol;
  const char *word;
  int exponent;
} prefixes[] = {
  { .symbol = "", .word = "", .exponent = 0 },
  { .symbol = "m", .word = "milli", .exponent = -3 },
  { .symbol = "u", .word = "micro", .exponent = -6 },
  { .symbol = "µ", .word = "micro", .exponent = -6 },
  { .symbol = "n", .word = "nano", .exponent = -9 },
  { .symbol = "p", .word = "pico", .exponent = -12 },
  { .symbol = "K", .word = "kilo", .exponent = 3 },
  { .symbol = "k", .word = "kilo", .exponent = 3 },
  { .symbol = "M", .word = "mega", .exponent = 6 },
  { .symbol = "G", .word = "giga", .exponent = 9 },
  { .symbol = "T", .word = "tera", .exponent = 12 },
};

/* The words of the flat profile's heading. */
enum
{
  PERCENT,
  CUMULATIVE,
  SELF,
  CALLS,
  SELF_PER_CALL,
  TOTAL_PER_CALL,
  NAME,
  N_FLAT_TITLES,
};

typedef struct
{
  const char *start;
  gsize length;
} Word;

/* Returns how many words the line has, or 0 if it has more than a heading can. */
static guint
split_words (const char *line, const char *end, Word *words)
{
  guint n = 0;

  for (const char *p = line + strspn (line, " \t\f>"); p < end && *p != '\r'; n++)
    {
      if (n == MAX_WORDS)
        return 0;
      words[n] = (Word){ .start = p, .length = strcspn (p, " \t\r\n") };
      p = hl_skip_blanks (p + words[n].length);
    }
  return n;
}

/* gprof cuts a word to the width of its column. */
static gboolean
abbreviates (Word word, const char *whole)
{
  return word.length > 0 && g_ascii_strncasecmp (word.start, whole, word.length) == 0;
}

static gboolean
is_word (Word word, const char *whole)
{
  return word.length == strlen (whole) && abbreviates (word, whole);
}

/* Whether the word is a prefix, short or spelled out, followed by `base` or its start. */
static gboolean
match_prefixed (Word word, const char *base, int *exponent)
{
  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    {
      const char *const spellings[] = { prefixes[i].symbol, prefixes[i].word };

      for (guint s = 0; s < G_N_ELEMENTS (spellings); s++)
        {
          gsize length = strlen (spellings[s]);

          if (length < word.length && strncmp (word.start, spellings[s], length) == 0
              && abbreviates (
                  (Word){ .start = word.start + length, .length = word.length - length }, base))
            {
              *exponent = prefixes[i].exponent;
              return TRUE;
            }
        }
    }
  return FALSE;
}

static gboolean
find_prefix (Word symbol, int *exponent)
{
  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (symbol.length == strlen (prefixes[i].symbol)
        && strncmp (symbol.start, prefixes[i].symbol, symbol.length) == 0)
      {
        *exponent = prefixes[i].exponent;
        return TRUE;
      }
  return FALSE;
}

HlGprofDimension
hl_gprof_dimension_parse (const char *word, gsize length, gboolean has_fractions)
{
  HlGprofDimension self = { .unit = HL_UNIT_COUNT };
  Word name = { .start = word, .length = MIN (length, sizeof self.name - sizeof "/1000000") };
  int exponent = 0;

  /* Small runtimes leave the name blank. */
  if (length == 0 || !g_ascii_isalpha (*word) || match_prefixed (name, "seconds", &exponent)
      || match_prefixed (name, "secs", &exponent))
    return (HlGprofDimension){ .name = "time",
                               .unit = HL_UNIT_NANOSECONDS,
                               .exponent = SECOND_EXPONENT + exponent };

  if (match_prefixed (name, "bytes", &exponent) && exponent >= 0)
    self = (HlGprofDimension){ .name = "bytes", .unit = HL_UNIT_BYTES, .exponent = exponent };
  else if (match_prefixed (name, "cycles", &exponent) && exponent >= 0)
    self = (HlGprofDimension){ .name = "cycles", .unit = HL_UNIT_COUNT, .exponent = exponent };
  else
    memcpy (self.name, name.start, name.length);

  /* Costs are whole numbers. */
  if (has_fractions && self.exponent == 0 && self.unit == HL_UNIT_COUNT)
    {
      g_strlcat (self.name, "/1000000", sizeof self.name);
      self.exponent = FRACTION_EXPONENT;
    }
  return self;
}

/* Reads "Each sample counts as 0.01 seconds." */
static gboolean
read_sentence (const char *line, const char *end, HlGprofDimension *dimension)
{
  const char *name;
  gboolean has_fractions;

  if (!hl_scan_word (&line, "Each sample counts as "))
    return FALSE;
  line = hl_skip_blanks (line);
  name = line + strspn (line, "0123456789.,e+-");
  has_fractions = *line == '0' || memchr (line, '-', name - line);
  name = hl_skip_blanks (name);
  if (end[-1] == '.')
    end--;
  if (name >= end)
    return FALSE;
  *dimension = hl_gprof_dimension_parse (name, end - name, has_fractions);
  return TRUE;
}

/* Reads the BSD layout's "granularity: … for 4.17% of 24.00 cycles". Above the call graph, the same
 * line says "seconds" whatever the dimension. */
static gboolean
read_granularity (const char *line, const char *end, HlGprofDimension *dimension)
{
  const char *name = g_strstr_len (line, end - line, "% of ");

  if (!name || !hl_scan_word (&line, "granularity:"))
    return FALSE;
  name += strspn (name, "% of");
  name += strspn (name, "0123456789., ");
  if (name >= end || g_str_has_prefix (name, "seconds")
      || !hl_scan_word (&line, " each sample hit"))
    return FALSE;
  *dimension = hl_gprof_dimension_parse (name, end - name, FALSE);
  return TRUE;
}

/* Whether the words are as in "time seconds seconds calls ms/call ms/call name", in any language.
 */
static gboolean
is_flat_heading (const Word *words, guint n_words)
{
  return n_words == N_FLAT_TITLES && !hl_is_digit (*words[CUMULATIVE].start)
         && abbreviates (words[SELF], words[CUMULATIVE].start)
         && memchr (words[SELF_PER_CALL].start, '/', words[SELF_PER_CALL].length);
}

gboolean
hl_gprof_is_flat_heading (const char *line, const char *end)
{
  Word words[MAX_WORDS];

  return is_flat_heading (words, split_words (line, end, words)) && is_word (words[NAME], "name");
}

static gboolean
read_columns (const Word *words, guint n_words, HlGprofDimension *dimension)
{
  gboolean is_translated;

  /* A dimension of two words, as in "time cache mis cache mi calls", is known by its first. */
  if (n_words == N_FLAT_TITLES + 2 && is_word (words[CALLS + 2], "calls")
      && is_word (words[NAME + 2], "name") && is_word (words[PERCENT], "time"))
    {
      *dimension =
          hl_gprof_dimension_parse (words[CUMULATIVE].start, words[CUMULATIVE].length, FALSE);
      return TRUE;
    }
  if (!is_flat_heading (words, n_words))
    return FALSE;
  /* A translation is known by the letter for its unit, as in "ms/Aufruf". */
  is_translated = !is_word (words[CALLS], "calls");
  if (is_translated
      && g_strstr_len (words[SELF_PER_CALL].start, (gssize) words[SELF_PER_CALL].length, "s/"))
    *dimension = hl_gprof_dimension_parse ("", 0, FALSE);
  else
    *dimension =
        hl_gprof_dimension_parse (words[CUMULATIVE].start, words[CUMULATIVE].length, FALSE);
  return TRUE;
}

/* Xtensa's gprof has a line of prefixes, as in "(K) (K)", below each heading. */
static gboolean
read_prefix_line (const Word *words, guint n_words, int *exponents)
{
  for (guint i = 0; i < n_words; i++)
    if (words[i].length < 3 || words[i].start[0] != '('
        || words[i].start[words[i].length - 1] != ')'
        || !find_prefix ((Word){ .start = words[i].start + 1, .length = words[i].length - 2 },
                         &exponents[i]))
      return FALSE;
  return n_words > 0;
}

HlGprofDimension
hl_gprof_dimension_find (const char *text)
{
  HlGprofDimension dimension = hl_gprof_dimension_parse ("", 0, FALSE);
  const char *line, *end;

  while ((line = hl_next_line (&text, &end)))
    {
      Word words[MAX_WORDS];
      int exponents[MAX_WORDS];
      guint n_words = split_words (line, end, words);

      if (read_sentence (line + strspn (line, "> "), end, &dimension)
          || read_granularity (line, end, &dimension) || read_columns (words, n_words, &dimension))
        break;
      if (read_prefix_line (words, n_words, exponents))
        dimension = (HlGprofDimension){ .name = "count", .unit = HL_UNIT_COUNT, .exponent = 0 };
    }
  return dimension;
}

guint
hl_gprof_dimension_intern_metric (const HlGprofDimension *self, HlBuilder *builder)
{
  return hl_builder_intern_metric (builder, self->name, NULL, self->unit);
}

HlGprofScales
hl_gprof_scales_new (const HlGprofDimension *dimension)
{
  return (HlGprofScales){
    .cumulative = dimension->exponent,
    .self = dimension->exponent,
    .children = dimension->exponent,
  };
}

/* Reads "ms/call", " c/call" or "/call": a prefix, and a letter for the dimension. */
static void
read_unit_per_call (HlGprofScales *self, const HlGprofDimension *dimension, Word word)
{
  gsize length = strcspn (word.start, "/");
  int exponent = 0;

  /* gprof writes seconds with a small letter, so this heading was put in capitals. */
  if (length == 2 && word.start[1] == 'S' && dimension->unit == HL_UNIT_NANOSECONDS)
    {
      char prefix = g_ascii_tolower (*word.start);

      self->knows_per_call = find_prefix ((Word){ .start = &prefix, .length = 1 }, &exponent);
    }
  else
    self->knows_per_call =
        length == 0 || find_prefix ((Word){ .start = word.start, .length = length - 1 }, &exponent);
  self->per_call[0] = dimension->exponent + exponent;
  self->per_call[1] = dimension->exponent + exponent;
}

static gssize
find_right_edge (const char *line, Word word)
{
  return word.start + word.length - line;
}

/* Adds each prefix of a line to the scale of its column. A column without a prefix has a gap in the
 * line, so each goes to the title that is nearest above it. Where a paste has lost its alignment,
 * they go in order. */
static void
place_prefixes (int *const *scales,
                const gssize *title_edges,
                guint n_titles,
                const char *line,
                const Word *words,
                const int *exponents,
                guint n_words)
{
  gboolean is_aligned = title_edges[0] > 0 && strstr (line, "    ");
  guint column = 0;

  for (guint i = 0; i < MIN (n_words, n_titles); i++)
    {
      gssize edge = find_right_edge (line, words[i]);

      while (is_aligned && column + n_words - i < n_titles
             && ABS (title_edges[column + 1] - edge) < ABS (title_edges[column] - edge))
        column++;
      *scales[column] += exponents[i];
      column++;
    }
}

static void
read_prefixes (HlGprofScales *self,
               const char *heading,
               const char *line,
               const Word *words,
               const int *exponents,
               guint n_words)
{
  static const guint flat_titles[] = { CUMULATIVE, SELF, SELF_PER_CALL, TOTAL_PER_CALL };
  int *const flat[] = { &self->cumulative, &self->self, &self->per_call[0], &self->per_call[1] };
  int *const graph[] = { &self->self, &self->children };
  Word titles[MAX_WORDS];
  guint n_titles = split_words (heading, heading + strlen (heading), titles);
  gssize edges[G_N_ELEMENTS (flat)] = { 0 };

  /* The heading of the call graph ends in "self children called name". */
  if (n_titles >= 4 && !is_flat_heading (titles, n_titles))
    {
      edges[0] = find_right_edge (heading, titles[n_titles - 4]);
      edges[1] = find_right_edge (heading, titles[n_titles - 3]);
      place_prefixes (graph, edges, G_N_ELEMENTS (graph), line, words, exponents, n_words);
      return;
    }
  for (guint i = 0; n_titles == N_FLAT_TITLES && i < G_N_ELEMENTS (flat); i++)
    edges[i] = find_right_edge (heading, titles[flat_titles[i]]);
  place_prefixes (flat, edges, G_N_ELEMENTS (flat), line, words, exponents, n_words);
}

void
hl_gprof_scales_read_heading (HlGprofScales *self,
                              const HlGprofDimension *dimension,
                              const char *previous,
                              const char *line)
{
  Word words[MAX_WORDS];
  int exponents[MAX_WORDS];
  guint n_words = split_words (line, line + strlen (line), words);

  if (is_flat_heading (words, n_words))
    {
      *self = hl_gprof_scales_new (dimension);
      read_unit_per_call (self, dimension, words[SELF_PER_CALL]);
    }
  else if (read_prefix_line (words, n_words, exponents))
    {
      gboolean knows_per_call = self->knows_per_call;

      *self = hl_gprof_scales_new (dimension);
      self->per_call[0] = dimension->exponent;
      self->per_call[1] = dimension->exponent;
      self->knows_per_call = knows_per_call;
      read_prefixes (self, previous, line, words, exponents, n_words);
    }
  else if (n_words >= 5 && is_word (words[0], "index"))
    *self = hl_gprof_scales_new (dimension);
}

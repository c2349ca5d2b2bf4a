/* Writes one result as aligned text, Markdown, CSV or JSON, so that a command describes it once.
 *
 * A result is a record of named facts and tables. Text and CSV show the tables alone, as a command
 * prints its own heading; Markdown shows what text does. JSON and CSV never follow the locale.
 */

#pragma once

#include <math.h>

#include "model/hl-profile.h"

G_BEGIN_DECLS

typedef enum
{
  HL_OUTPUT_TEXT,
  HL_OUTPUT_CSV,
  HL_OUTPUT_JSON,
  HL_OUTPUT_MARKDOWN,
} HlOutputFormat;

static inline gboolean
hl_output_is_for_people (HlOutputFormat format)
{
  return format == HL_OUTPUT_TEXT || format == HL_OUTPUT_MARKDOWN;
}

typedef enum
{
  HL_CELL_TEXT,    /* NULL is unknown */
  HL_CELL_NUMBER,  /* HL_UNKNOWN is unknown */
  HL_CELL_COUNT,   /* a number whose digits are grouped in text */
  HL_CELL_COST,    /* in text, with its unit and its share of the total */
  HL_CELL_BOOLEAN, /* a number that is 0, 1 or HL_UNKNOWN */
  HL_CELL_REAL,    /* NAN is unknown; text shows the cell's text instead */
} HlCellKind;

typedef struct
{
  const char *key;   /* its name in JSON and CSV */
  const char *title; /* untranslated, for text; NULL leaves the column out of text */
  HlCellKind kind;
  gboolean is_code; /* Markdown sets its texts as code */
} HlColumn;

/* The kind of its column says which members count. */
typedef struct
{
  const char *text;
  gint64 number;
  gboolean is_estimated;
  double real;
} HlCell;

typedef struct _HlTableWriter HlTableWriter;

/* Writes to standard output. Costs are in `unit`, and are shares of `total`. */
HlTableWriter *hl_table_writer_new (HlOutputFormat format, HlUnit unit, gint64 total);
/* Ends the result. */
void hl_table_writer_free (HlTableWriter *self);
HlOutputFormat hl_table_writer_get_format (const HlTableWriter *self);

/* A line of text, or a paragraph of Markdown, in which nothing is taken for markup. */
void hl_table_writer_say (HlTableWriter *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* The same, but bold in Markdown. */
void hl_table_writer_say_headline (HlTableWriter *self, const char *text);
/* A member that only JSON shows. */
void hl_table_writer_add_fact (HlTableWriter *self, const char *key, HlCellKind kind, HlCell cell);
void hl_table_writer_add_text_fact (HlTableWriter *self, const char *key, const char *text);
/* `texts` ends with NULL, or is NULL if they are unknown. */
void hl_table_writer_add_list_fact (HlTableWriter *self, const char *key, const char *const *texts);

/* Starts a table. Text puts columns of text after those of figures. CSV writes the column names
 * once, so the tables that it shows must share their columns. A table with `is_json_only` shows in
 * JSON alone.
 */
void hl_table_writer_begin (HlTableWriter *self,
                            const char *key,
                            const HlColumn *columns,
                            guint n_columns,
                            gboolean is_json_only);
/* `cells` has one for each column. */
void hl_table_writer_add_row (HlTableWriter *self, const HlCell *cells);
/* A row that ends in a table of its own, under `key`. Only JSON shows that table. */
void hl_table_writer_begin_outer_row (HlTableWriter *self, const HlCell *cells, const char *key);
void hl_table_writer_add_inner_row (HlTableWriter *self,
                                    const HlColumn *columns,
                                    guint n_columns,
                                    const HlCell *cells);
void hl_table_writer_end_outer_row (HlTableWriter *self);
/* Takes HlCounter, whose columns follow those of every later table. Such a table's rows name their
 * row among the counters' values, or HL_NONE. */
void hl_table_writer_set_counters (HlTableWriter *self, GPtrArray *counters);
void hl_table_writer_add_counted_row (HlTableWriter *self, const HlCell *cells, HlId row);
void hl_table_writer_end (HlTableWriter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlTableWriter, hl_table_writer_free)

G_END_DECLS

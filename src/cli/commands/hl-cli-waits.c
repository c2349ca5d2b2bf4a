/* The command "waits": where threads wait and for whom, and how their time is split. */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>

#include "present/hl-present.h"
#include "present/hl-query-words.h"
#include "present/hl-split-words.h"
#include "present/hl-wait-words.h"

#define DEFAULT_LIMIT 20
#define N_SPLIT_KINDS (HL_N_TIME_KINDS - HL_TIME_COMPUTING)

typedef struct
{
  const HlProfile *profile;
  const HlWaitList *waits;
  HlTableWriter *writer;
  gboolean is_text;
  guint limit;
} Listing;

/* Sets three cells. */
static void
fill_place (const HlProfile *profile, HlWaitPlace place, HlCell *cells)
{
  cells[0].text = place.function == HL_NONE ? NULL : profile->functions[place.function].name;
  cells[1].text = hl_profile_get_file (profile, place.file);
  cells[2].number = place.line != 0 ? place.line : HL_UNKNOWN;
}

static void
write_holder (const Listing *self, const HlWaitLine *line, const HlHolder *holder)
{
  static const HlColumn columns[] = {
    { .key = "function" },
    { .key = "file" },
    { .key = "line", .kind = HL_CELL_NUMBER },
    { .key = "total", .kind = HL_CELL_NUMBER },
    { .key = "description" },
    { .key = "stack" },
  };
  const HlProfile *profile = self->profile;
  g_autofree char *description = hl_holder_describe (profile, line->holder_source, holder);
  g_autoptr (GString) stack = g_string_new (NULL);
  HlCell cells[G_N_ELEMENTS (columns)] = { [3].number = holder->total, [4].text = description };

  for (HlId s = holder->stack; s != HL_NONE; s = profile->stack_parent[s])
    g_string_append_printf (stack, "%s%s", stack->len > 0 ? "\n" : "",
                            profile->functions[hl_profile_get_stack_function (profile, s)].name);
  fill_place (profile, holder->place, cells);
  cells[5].text = stack->len > 0 ? stack->str : NULL;
  hl_table_writer_add_inner_row (self->writer, columns, G_N_ELEMENTS (columns), cells);
}

/* For scripts, a wait is a row with its holders inside. */
static void
write_wait_rows (const Listing *self)
{
  static const char *const sources[] = { [HL_HOLDERS_NAMED] = "named",
                                         [HL_HOLDERS_GUESSED] = "guessed",
                                         [HL_HOLDERS_MEANWHILE] = "meanwhile" };
  static const HlColumn columns[] = {
    { .key = "kind" },
    { .key = "function" },
    { .key = "file" },
    { .key = "line", .kind = HL_CELL_NUMBER },
    { .key = "total", .kind = HL_CELL_NUMBER },
    { .key = "call" },
    { .key = "threads", .kind = HL_CELL_NUMBER },
    { .key = "holders_are" },
  };

  hl_table_writer_begin (self->writer, "waits", columns, G_N_ELEMENTS (columns), FALSE);
  for (guint i = 0; i < MIN (self->waits->lines->len, self->limit); i++)
    {
      const HlWaitLine *line = self->waits->lines->pdata[i];
      HlCell cells[G_N_ELEMENTS (columns)] = { [0].text = hl_state_get_kind (line->state),
                                               [4].number = line->total,
                                               [5].text = line->call,
                                               [6].number = line->n_threads,
                                               [7].text = sources[line->holder_source] };

      fill_place (self->profile, line->place, cells + 1);
      hl_table_writer_begin_outer_row (self->writer, cells, "holders");
      for (guint j = 0; j < MIN (line->holders->len, self->limit); j++)
        write_holder (self, line, &g_array_index (line->holders, HlHolder, j));
      hl_table_writer_end_outer_row (self->writer);
    }
  hl_table_writer_end (self->writer);
}

static void
add_text_row (const Listing *self, const char *kind, const char *text, gint64 total)
{
  g_autofree char *indented = kind ? g_strdup (text) : g_strconcat ("  ", text, NULL);
  const HlCell cells[] = { { .text = indented }, { .text = kind }, { .number = total } };

  hl_table_writer_add_row (self->writer, cells);
}

static void
write_wait_text (const Listing *self)
{
  static const HlColumn columns[] = {
    { .key = "place", .title = N_ ("Where") },
    { .key = "kind", .title = N_ ("Wait") },
    { .key = "total", .title = N_ ("Total"), .kind = HL_CELL_COST },
  };

  hl_table_writer_begin (self->writer, "waits", columns, G_N_ELEMENTS (columns), FALSE);
  for (guint i = 0; i < MIN (self->waits->lines->len, self->limit); i++)
    {
      const HlWaitLine *line = self->waits->lines->pdata[i];
      g_autofree char *place = hl_wait_line_describe (self->profile, line);

      add_text_row (self, hl_state_get_title (line->state), place, line->total);
      if (hl_wait_line_get_caveat (line))
        add_text_row (self, NULL, hl_wait_line_get_caveat (line), HL_UNKNOWN);
      for (guint j = 0; j < line->holders->len; j++)
        {
          const HlHolder *holder = &g_array_index (line->holders, HlHolder, j);
          g_autofree char *text = hl_holder_describe (self->profile, line->holder_source, holder);

          if (!hl_holder_is_minor (holder, line))
            add_text_row (self, NULL, text, holder->total);
        }
    }
  hl_table_writer_end (self->writer);
}

static void
write_mpi_calls (const Listing *self)
{
  static const HlColumn columns[] = {
    { .key = "call", .title = N_ ("MPI Call") },
    { .key = "total", .title = N_ ("Total"), .kind = HL_CELL_COST },
  };
  const GArray *calls = self->waits->mpi_calls;

  if (calls->len > 0)
    hl_table_writer_say (self->writer, "%s", "");
  hl_table_writer_begin (self->writer, "mpi_calls", columns, G_N_ELEMENTS (columns),
                         !self->is_text);
  for (guint i = 0; i < calls->len; i++)
    {
      const HlMpiCall *call = &g_array_index (calls, HlMpiCall, i);

      hl_table_writer_add_row (self->writer,
                               (HlCell[]){ { .text = call->name }, { .number = call->total } });
    }
  hl_table_writer_end (self->writer);
}

static void
write_split (const Listing *self, const HlTimeSplit *split, const HlTimeSplit *whole)
{
  const HlThread *thread = split->thread == HL_NONE ? NULL : &self->profile->threads[split->thread];
  g_autofree char *name = thread ? hl_dup_process_name (thread) : g_strdup (_ ("Working threads"));
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  HlCell cells[2 + N_SPLIT_KINDS] = { { .text = name },
                                      { .number = thread ? thread->rank : HL_UNKNOWN } };

  for (HlTimeKind kind = HL_TIME_COMPUTING; kind < HL_N_TIME_KINDS; kind++)
    {
      char *share = whole->times[kind] > 0
                        ? hl_present_share (split->times[kind], split->total, FALSE)
                        : NULL;

      g_ptr_array_add (texts, share);
      cells[2 + kind - HL_TIME_COMPUTING] =
          (HlCell){ .real = (double) split->times[kind], .text = share };
    }
  hl_table_writer_add_row (self->writer, cells);
}

static void
write_splits (const Listing *self, GArray *splits)
{
  HlColumn columns[2 + N_SPLIT_KINDS] = { { .key = "name", .title = N_ ("Time Of") },
                                          { .key = "rank", .kind = HL_CELL_NUMBER } };
  guint n_ranks = splits->len - 1;

  for (HlTimeKind kind = HL_TIME_COMPUTING; kind < HL_N_TIME_KINDS; kind++)
    columns[2 + kind - HL_TIME_COMPUTING] = (HlColumn){ .key = hl_time_kind_get_key (kind),
                                                        .title = hl_time_kind_get_title (kind),
                                                        .kind = HL_CELL_REAL };
  hl_table_writer_say (self->writer, "%s", "");
  hl_table_writer_begin (self->writer, "split", columns, G_N_ELEMENTS (columns), !self->is_text);
  /* Many ranks come busiest first, and the two ends of that list are what matters. */
  for (guint i = 0; i <= n_ranks; i++)
    if (i <= self->limit / 2 || n_ranks - i < self->limit - self->limit / 2)
      write_split (self, &g_array_index (splits, HlTimeSplit, i), (HlTimeSplit *) splits->data);
  hl_table_writer_end (self->writer);
  if (n_ranks > self->limit)
    hl_table_writer_say (self->writer, _ ("%u ranks are left out; --limit 0 lists all"),
                         n_ranks - self->limit);
}

HlExitStatus
hl_cli_waits (char **arguments)
{
  int limit = -1;
  const GOptionEntry entries[] = {
    { .long_name = "limit",
      .arg = G_OPTION_ARG_INT,
      .arg_data = &limit,
      .description = N_ ("List so many waits and ranks; 0 for all"),
      .arg_description = "N" },
    { 0 },
  };
  g_auto (HlReading) reading = { 0 };
  g_autoptr (HlWaitList) waits = NULL;
  g_autoptr (GArray) splits = NULL;
  g_autoptr (HlTableWriter) writer = NULL;
  g_autofree char *path = NULL;
  HlExitStatus status = hl_reading_start (
      &reading, arguments, _ ("Lists where threads wait, and for whom."), FALSE, entries);
  Listing listing;

  if (status != HL_EXIT_SUCCESS)
    return status;
  waits = hl_wait_list_new (reading.graph, NULL);
  splits = hl_split_time (reading.graph, NULL);
  /* Shares are of the threads' time, whatever the metric. */
  writer = hl_table_writer_new (reading.options.format, waits->unit, waits->thread_time);
  listing = (Listing){ .profile = reading.graph->profile,
                       .waits = waits,
                       .writer = writer,
                       .is_text = hl_output_is_for_people (reading.options.format) };
  if (limit < 0 && listing.is_text)
    limit = DEFAULT_LIMIT;
  listing.limit = limit > 0 ? (guint) limit : G_MAXUINT;

  hl_table_writer_add_text_fact (writer, "unit", hl_unit_to_string (waits->unit));
  hl_table_writer_add_fact (writer, "critical", HL_CELL_NUMBER,
                            (HlCell){ .number = waits->critical_ns });
  hl_table_writer_add_fact (writer, "guessed", HL_CELL_NUMBER,
                            (HlCell){ .number = waits->guessed_ns });
  path = hl_describe_critical_path (waits->critical_ns, waits->guessed_ns);
  if (path)
    hl_table_writer_say (writer, "%s", path);
  if (!listing.profile->sample_state)
    hl_cli_tell (_ ("The profile does not tell waits apart. Hotline’s sampler does."));
  else if (waits->lines->len == 0)
    hl_table_writer_say (writer, "%s", _ ("No thread was seen to wait."));

  if (listing.is_text)
    write_wait_text (&listing);
  else
    write_wait_rows (&listing);
  write_mpi_calls (&listing);
  if (splits->len > 0)
    write_splits (&listing, splits);
  return HL_EXIT_SUCCESS;
}

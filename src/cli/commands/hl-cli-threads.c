/* The command "threads": the processes and threads of a profile, and how --thread names them. */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>

#include "analysis/graph/hl-timeline.h"
#include "present/hl-present.h"
#include "present/hl-query-words.h"

HlExitStatus
hl_cli_threads (char **arguments)
{
  static const HlColumn columns[] = {
    { .key = "name", .title = N_ ("Thread") },
    { .key = "selector", .title = N_ ("For --thread") },
    { .key = "is_process", .kind = HL_CELL_BOOLEAN },
    { .key = "total", .title = N_ ("Total"), .kind = HL_CELL_COST },
    { .key = "waiting_ns", .title = N_ ("Waiting"), .kind = HL_CELL_REAL },
  };
  g_auto (HlReading) reading = { 0 };
  g_autoptr (HlTimeline) timeline = NULL;
  g_autofree char *span = NULL;
  HlExitStatus status = hl_reading_start (
      &reading, arguments, _ ("Lists the processes and threads of a profile."), FALSE, NULL);

  if (status != HL_EXIT_SUCCESS)
    return status;
  if (hl_query_has_range (reading.graph->query) || reading.graph->query->threads)
    return hl_cli_complain (HL_EXIT_USAGE,
                            _ ("“threads” lists the whole profile, and takes no filter"));

  timeline = hl_timeline_new (reading.graph, NULL);
  span = hl_present_cost (timeline->span_ns, HL_UNIT_NANOSECONDS, FALSE);
  hl_table_writer_add_fact (
      reading.writer, "span_ns", HL_CELL_NUMBER,
      (HlCell){ .number = timeline->span_ns ? timeline->span_ns : HL_UNKNOWN });
  if (timeline->span_ns > 0)
    hl_table_writer_say (reading.writer, _ ("The profile spans %s."), span);
  if (timeline->n_tracks == 0)
    hl_cli_tell (_ ("The profile does not tell threads apart."));

  hl_table_writer_begin (reading.writer, "threads", columns, G_N_ELEMENTS (columns), FALSE);
  for (const HlTrack *track = timeline->tracks; track < timeline->tracks + timeline->n_tracks;
       track++)
    {
      g_autofree char *name = hl_timeline_dup_track_name (timeline, track);
      g_autofree char *waiting = hl_present_cost (track->waiting_ns, HL_UNIT_NANOSECONDS, FALSE);
      const HlCell cells[] = {
        { .text = name },
        { .text = track->selector },
        { .number = track->is_process },
        { .number = track->total },
        { .text = waiting, .real = *waiting ? (double) track->waiting_ns : NAN },
      };

      if (!track->is_job)
        hl_table_writer_add_row (reading.writer, cells);
    }
  hl_table_writer_end (reading.writer);
  return HL_EXIT_SUCCESS;
}

/* The command "export": writes a profile in another tool's format, or as a .hotline file. */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/hl-output-file.h"
#include "cli/hl-cli-sharing.h"
#include "run/store/hl-export-run.h"

#define FORMATS "folded|pprof|callgrind|speedscope|svg|dot|hotline"

/* Whether `path` is one of the files, under whatever name. */
static gboolean
is_among (const char *path, char **files)
{
  struct stat target, file;

  if (stat (path, &target) != 0)
    return FALSE;
  for (; *files; files++)
    if (stat (*files, &file) == 0 && file.st_dev == target.st_dev && file.st_ino == target.st_ino)
      return TRUE;
  return FALSE;
}

static HlExitStatus
save_run (HlCallGraph *graph, const HlExportOptions *options, const char *output)
{
  g_auto (GStrv) files = hl_export_run_list_files (graph, options);
  g_autoptr (HlRedaction) run = NULL;
  g_autoptr (GError) error = NULL;
  GStrv included = NULL;

  if (g_str_equal (output, "-"))
    return hl_cli_complain (HL_EXIT_USAGE, _ ("A .hotline file needs a name"));
  run = hl_export_run (graph, options, output, &error);
  if (!run)
    return hl_cli_complain (HL_EXIT_FAILURE, "%s", error->message);

  hl_cli_tell ("%s", hl_export_run_describe (graph));
  if (*files && !options->with_source)
    hl_cli_tell (_ ("It holds no source files; --with-source adds them."));
  if (graph->original->record)
    included = run->sources;
  else if (options->with_source)
    included = files;
  for (GStrv path = included; path && *path; path++)
    hl_cli_tell (_ ("It holds source or machine code from %s"), *path);
  hl_cli_tell_private (run, options->with_private);
  return HL_EXIT_SUCCESS;
}

static HlExitStatus
save (const HlExporter *exporter,
      HlCallGraph *graph,
      const HlExportOptions *options,
      const char *output)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) bytes = hl_export_profile (exporter, graph, options, &error);
  g_autofree char *loss = hl_export_describe_loss (exporter, graph);

  if (bytes && g_str_equal (output, "-"))
    fwrite (g_bytes_get_data (bytes, NULL), 1, g_bytes_get_size (bytes), stdout);
  else if (!bytes || !hl_output_file_save (bytes, output, &error))
    return hl_cli_complain (HL_EXIT_FAILURE, "%s", error->message);
  hl_cli_tell ("%s", loss);
  return HL_EXIT_SUCCESS;
}

HlExitStatus
hl_cli_export (char **arguments)
{
  g_auto (HlReading) reading = { 0 };
  g_autofree char *format = NULL;
  g_autofree char *output = NULL;
  HlExportOptions options = { 0 };
  const GOptionEntry entries[] = {
    {
        .long_name = "to",
        .arg = G_OPTION_ARG_STRING,
        .arg_data = &format,
        .description = N_ ("The format to write"),
        .arg_description = FORMATS,
    },
    {
        .long_name = "output",
        .short_name = 'o',
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &output,
        .description = N_ ("The file to write, or - for standard output"),
        .arg_description = N_ ("OUT"),
    },
    {
        .long_name = "with-source",
        .arg = G_OPTION_ARG_NONE,
        .arg_data = &options.with_source,
        .description = N_ ("Put your source files and hot machine code into a .hotline file"),
    },
    { .long_name = "with-private",
      .arg = G_OPTION_ARG_NONE,
      .arg_data = &options.with_private,
      .description = HL_WITH_PRIVATE_HELP },
    G_OPTION_ENTRY_NULL,
  };
  HlExitStatus status = hl_reading_start (
      &reading, arguments, _ ("Writes a profile in another format."), FALSE, entries);

  if (status != HL_EXIT_SUCCESS)
    return status;
  if (!format || !output)
    /* Translators: a command, and a list of formats */
    return hl_cli_complain (HL_EXIT_USAGE, _ ("Usage: %s --to %s --output OUT FILE…"),
                            g_get_prgname (), FORMATS);
  if (is_among (output, reading.options.operands))
    return hl_cli_complain (HL_EXIT_USAGE, _ ("“%s” is being read; choose another --output"),
                            output);
  options.folder = reading.folder;
  if (g_str_equal (format, "hotline"))
    return save_run (reading.graph, &options, output);
  if (options.with_source)
    return hl_cli_complain (HL_EXIT_USAGE, _ ("--with-source needs --to hotline"));

  for (const HlExporter *const *exporter = hl_exporters; *exporter; exporter++)
    if (g_str_equal (format, (*exporter)->name))
      return save (*exporter, reading.graph, &options, output);
  /* Translators: a list of formats, and what was given */
  return hl_cli_complain (HL_EXIT_USAGE, _ ("--to takes %s, not “%s”"), FORMATS, format);
}

/* Calls the runner with a file for its terminal, while a thread stands in for the Stop button. */

#include "support/hl-test-runner.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "model/record/hl-record-variant.h"

#define POLL_US (10 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  char *path;
  GCancellable *cancellable;
} Watch;

HlRunConfig *
hl_test_configure (const char *const *fields)
{
  HlRunConfig *config = hl_run_config_new ();

  hl_run_config_set (config, "folder", hl_test_get_folder ());
  hl_run_config_set (config, "input", "/dev/null");
  for (; *fields; fields += 2)
    hl_run_config_set (config, fields[0], fields[1]);
  return config;
}

static gpointer
watch_for_stop (gpointer data)
{
  Watch *watch = data;
  struct stat info;

  while (!g_cancellable_is_cancelled (watch->cancellable))
    {
      if (stat (watch->path, &info) == 0 && info.st_size > 0)
        g_cancellable_cancel (watch->cancellable);
      g_usleep (POLL_US);
    }
  return NULL;
}

static HlRunResult *
run_request (HlRunRequest request)
{
  g_autofree char *terminal = hl_test_write_file ("terminal", "");
  g_autofree char *stop = hl_test_write_file ("stop", "");
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Watch watch = { .path = stop, .cancellable = cancellable };
  GThread *watcher = g_thread_new (NULL, watch_for_stop, &watch);
  HlRunResult *result;

  request.terminal_fd = open (terminal, O_RDWR | O_APPEND | O_CLOEXEC);
  result = hl_runner_run (&request, cancellable);
  g_cancellable_cancel (cancellable);
  g_thread_join (watcher);
  close (request.terminal_fd);
  return result;
}

HlRunResult *
hl_test_record_config (const HlRunConfig *config)
{
  return run_request ((HlRunRequest){ .config = config });
}

HlRunResult *
hl_test_record_fields (const char *const *fields)
{
  g_autoptr (HlRunConfig) config = hl_test_configure (fields);

  return hl_test_record_config (config);
}

HlRunResult *
hl_test_record_or_skip_fields (const char *recorder, const char *const *fields)
{
  g_autoptr (HlRunConfig) config = hl_test_configure (fields);
  g_autoptr (HlRunResult) result = NULL;

  hl_run_config_set (config, "recorder", recorder);
  result = hl_test_record_config (config);
  if (result->profile)
    return g_steal_pointer (&result);
  if (!hl_test_needs_recorder (recorder))
    return NULL;
  g_error ("The tool works here, yet Hotline recorded nothing with %s: %s\n%s", recorder,
           result->failure ? result->failure->text : "", hl_test_run ("cat terminal"));
}

static gboolean
contains (GVariant *value, const char *text)
{
  return memmem (g_variant_get_data (value), g_variant_get_size (value), text, strlen (text))
         != NULL;
}

gboolean
hl_test_record_holds (const HlRecord *record, const char *text)
{
  g_autoptr (GVariant) facts = hl_run_facts_encode (record->facts);
  g_autoptr (GVariant) data = hl_record_encode_data (record);

  return contains (facts, text) || contains (data, text);
}

/* One job works on the oldest request, and starts on the next when it is done. */

#include "app/hl-tab-queue.h"

#include "app/hl-example.h"
#include "run/build/hl-build.h"
#include "run/project/hl-configurations.h"
#include "run/project/hl-project.h"
#include "run/record/hl-recorder.h"
#include "state/hl-job.h"

typedef enum
{
  REQUEST_FILE,
  REQUEST_PROGRAM,
  REQUEST_PROCESS,
  REQUEST_CONFIGURATION,
  REQUEST_NEW_CONFIGURATION,
  REQUEST_COMMAND,
  REQUEST_EXAMPLE,
} RequestKind;

/* Each kind sets only the members that its function takes. */
typedef struct
{
  RequestKind kind;
  GFile *file;
  char *path;
  GStrv argv;
  HlProcess *process;
} Request;

struct _HlTabQueue
{
  GObject parent_instance;

  GQueue waiting; /* Request, without the one that the job has */
  HlJob job;
};

G_DEFINE_FINAL_TYPE (HlTabQueue, hl_tab_queue, G_TYPE_OBJECT)

enum
{
  PROFILE_FOUND,
  PROGRAM_FOUND,
  FAILED,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

static void start_next (HlTabQueue *self);

static void
request_free (gpointer data)
{
  Request *request = data;

  g_clear_object (&request->file);
  g_free (request->path);
  g_strfreev (request->argv);
  g_clear_pointer (&request->process, hl_process_free);
  g_free (request);
}

static gboolean
is_project (const char *path)
{
  return hl_targets_is_project_file (path) || g_file_test (path, G_FILE_TEST_IS_DIR);
}

static gboolean
is_source (const char *path)
{
  return hl_build_find_compiler (path) || hl_program_find_script_language (path);
}

gboolean
hl_tab_queue_is_to_run (GFile *file)
{
  g_autofree char *path = g_file_get_path (file);

  return path && (is_project (path) || is_source (path));
}

static HlRunConfig *
propose_for_file (GFile *file, GError **error)
{
  g_autofree char *path = g_file_get_path (file);

  if (path && is_project (path))
    {
      g_autofree char *project = hl_targets_locate_project (path, error);

      return project ? hl_configurations_open (project) : NULL;
    }
  if (path && (is_source (path) || hl_program_inspect (path)))
    return hl_project_propose (path);
  return NULL;
}

/* Returns NULL, with no error, for a file that is no program. */
static gpointer
find_config (gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;

  switch (request->kind)
    {
    case REQUEST_FILE:
      return propose_for_file (request->file, error);
    case REQUEST_PROGRAM:
      return hl_project_propose (request->path);
    case REQUEST_PROCESS:
      return hl_project_propose_for_process (request->process);
    case REQUEST_CONFIGURATION:
      return hl_project_load (request->path);
    case REQUEST_NEW_CONFIGURATION:
      return hl_configurations_make_empty (request->path);
    case REQUEST_COMMAND:
      return hl_project_propose_for_command ((const char *const *) request->argv, request->path);
    case REQUEST_EXAMPLE:
      return hl_example_prepare (error);
    default:
      g_return_val_if_reached (NULL);
    }
}

static void
announce (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlTabQueue *self = owner;
  const Request *request = input;
  g_autoptr (HlRunConfig) config = result;
  gboolean starts = request->kind == REQUEST_COMMAND || request->kind == REQUEST_EXAMPLE;

  start_next (self);
  if (error)
    g_signal_emit (self, signals[FAILED], 0, error->message);
  else if (config)
    g_signal_emit (self, signals[PROGRAM_FOUND], 0, config, starts);
  else
    g_signal_emit (self, signals[PROFILE_FOUND], 0, request->file);
}

static void
start_next (HlTabQueue *self)
{
  static const HlJobKind kind = { .work = find_config,
                                  .done = announce,
                                  .free_input = request_free,
                                  .free_result = (GDestroyNotify) hl_run_config_free };

  if (!hl_job_is_running (&self->job) && !g_queue_is_empty (&self->waiting))
    hl_job_start (&self->job, self, &kind, g_queue_pop_head (&self->waiting));
}

/* Takes the members of `request`. */
static void
add (HlTabQueue *self, Request request)
{
  g_queue_push_tail (&self->waiting, g_memdup2 (&request, sizeof request));
  start_next (self);
}

static void
hl_tab_queue_finalize (GObject *object)
{
  HlTabQueue *self = HL_TAB_QUEUE (object);

  hl_job_cancel (&self->job);
  g_queue_clear_full (&self->waiting, request_free);

  G_OBJECT_CLASS (hl_tab_queue_parent_class)->finalize (object);
}

static void
hl_tab_queue_class_init (HlTabQueueClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hl_tab_queue_finalize;
  signals[PROFILE_FOUND] = g_signal_new ("profile-found", HL_TYPE_TAB_QUEUE, G_SIGNAL_RUN_LAST, 0,
                                         NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_FILE);
  signals[PROGRAM_FOUND] =
      g_signal_new ("program-found", HL_TYPE_TAB_QUEUE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 2, G_TYPE_POINTER, G_TYPE_BOOLEAN);
  signals[FAILED] = g_signal_new ("failed", HL_TYPE_TAB_QUEUE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
hl_tab_queue_init (HlTabQueue *self)
{
}

HlTabQueue *
hl_tab_queue_new (void)
{
  return g_object_new (HL_TYPE_TAB_QUEUE, NULL);
}

void
hl_tab_queue_add_file (HlTabQueue *self, GFile *file)
{
  g_return_if_fail (HL_IS_TAB_QUEUE (self) && G_IS_FILE (file));

  add (self, (Request){ .kind = REQUEST_FILE, .file = g_object_ref (file) });
}

void
hl_tab_queue_add_program (HlTabQueue *self, const char *path)
{
  g_return_if_fail (HL_IS_TAB_QUEUE (self) && path != NULL);

  add (self, (Request){ .kind = REQUEST_PROGRAM, .path = g_strdup (path) });
}

void
hl_tab_queue_add_process (HlTabQueue *self, const HlProcess *process)
{
  g_return_if_fail (HL_IS_TAB_QUEUE (self) && process != NULL);

  add (self, (Request){ .kind = REQUEST_PROCESS, .process = hl_process_copy (process) });
}

void
hl_tab_queue_add_configuration (HlTabQueue *self, const char *folder)
{
  g_return_if_fail (HL_IS_TAB_QUEUE (self) && folder != NULL);

  add (self, (Request){ .kind = REQUEST_CONFIGURATION, .path = g_strdup (folder) });
}

void
hl_tab_queue_add_new_configuration (HlTabQueue *self, const char *folder)
{
  g_return_if_fail (HL_IS_TAB_QUEUE (self) && folder != NULL);

  add (self, (Request){ .kind = REQUEST_NEW_CONFIGURATION, .path = g_strdup (folder) });
}

void
hl_tab_queue_add_command (HlTabQueue *self, const char *const *argv, const char *folder)
{
  g_return_if_fail (HL_IS_TAB_QUEUE (self) && argv != NULL && argv[0] != NULL);

  add (self, (Request){ .kind = REQUEST_COMMAND,
                        .path = g_strdup (folder),
                        .argv = g_strdupv ((GStrv) argv) });
}

void
hl_tab_queue_add_example (HlTabQueue *self)
{
  g_return_if_fail (HL_IS_TAB_QUEUE (self));

  add (self, (Request){ .kind = REQUEST_EXAMPLE });
}

gboolean
hl_tab_queue_is_empty (HlTabQueue *self)
{
  g_return_val_if_fail (HL_IS_TAB_QUEUE (self), TRUE);

  return !hl_job_is_running (&self->job);
}

/* Gives each image a queue of places, which a pool of threads works through in batches. A binary
 * belongs to one thread at a time, so it is the images that are described side by side. */

#include "symbols/elf/hl-describer.h"

/* Waking a worker for each place would cost more than the look-up. */
#define BATCH_SIZE 256
#define MAX_WORKERS 8

/* The description of one place. */
typedef struct
{
  guint64 address;
  guint first_frame, n_frames;
} Row;

/* The work for one image, which one worker does at a time. */
typedef struct
{
  HlImage *image;
  guint n_tickets;

  /* Guarded by the describer's lock. */
  GArray *pending; /* guint64 */
  gboolean is_busy;

  /* The results, which only the worker may touch while the job is busy. */
  GArray *rows;
  GArray *frames;
} Job;

struct _HlDescriber
{
  GPtrArray *jobs; /* by the index of the image; NULL for one without places */
  GThreadPool *pool;
  GMutex lock;
  GCond became_idle;
  guint n_busy;
  int is_closing; /* atomic */
};

static GArray *
new_places (void)
{
  return g_array_new (FALSE, FALSE, sizeof (guint64));
}

static void
describe (Job *job, guint64 place)
{
  HlImage *image = job->image;
  Row row = { .first_frame = job->frames->len };

  if (hl_image_find_address (image, place, &row.address))
    hl_binary_describe (image->names, row.address, job->frames);
  else
    {
      HlFrame frame = { .symbol = image->list ? hl_symbol_list_find (image->list, place) : NULL };

      g_array_append_val (job->frames, frame);
      row.address = 0;
    }
  row.n_frames = job->frames->len - row.first_frame;
  g_array_append_val (job->rows, row);
}

static void
work (gpointer data, gpointer user_data)
{
  HlDescriber *self = user_data;
  Job *job = data;

  g_mutex_lock (&self->lock);
  while (job->pending->len > 0)
    {
      g_autoptr (GArray) places = job->pending;

      job->pending = new_places ();
      g_mutex_unlock (&self->lock);
      if (job->image->list)
        hl_symbol_list_update (job->image->list);
      for (guint i = 0; i < places->len && !g_atomic_int_get (&self->is_closing); i++)
        describe (job, g_array_index (places, guint64, i));
      g_mutex_lock (&self->lock);
    }
  job->is_busy = FALSE;
  self->n_busy--;
  g_cond_signal (&self->became_idle);
  g_mutex_unlock (&self->lock);
}

HlDescriber *
hl_describer_new (void)
{
  HlDescriber *self = g_new0 (HlDescriber, 1);

  self->jobs = g_ptr_array_new ();
  self->pool =
      g_thread_pool_new (work, self, (int) MIN (g_get_num_processors (), MAX_WORKERS), FALSE, NULL);
  g_mutex_init (&self->lock);
  g_cond_init (&self->became_idle);
  return self;
}

void
hl_describer_free (HlDescriber *self)
{
  g_atomic_int_set (&self->is_closing, TRUE);
  g_thread_pool_free (self->pool, TRUE, TRUE);
  for (guint i = 0; i < self->jobs->len; i++)
    {
      Job *job = self->jobs->pdata[i];

      if (!job)
        continue;
      g_array_unref (job->pending);
      g_array_unref (job->rows);
      g_array_unref (job->frames);
      g_free (job);
    }
  g_ptr_array_unref (self->jobs);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->became_idle);
  g_free (self);
}

/* Hands a job, which may be NULL, to a worker if it has work and no worker. The lock must be held.
 */
static void
start_locked (HlDescriber *self, Job *job)
{
  if (!job || job->is_busy || job->pending->len == 0)
    return;
  job->is_busy = TRUE;
  self->n_busy++;
  g_thread_pool_push (self->pool, job, NULL);
}

guint
hl_describer_add (HlDescriber *self, HlImage *image, guint64 place)
{
  Job *job;

  g_return_val_if_fail (self != NULL, 0);
  g_return_val_if_fail (image != NULL, 0);

  if (image->index >= self->jobs->len)
    g_ptr_array_set_size (self->jobs, (int) image->index + 1);
  job = self->jobs->pdata[image->index];
  if (!job)
    {
      hl_image_open (image);
      job = g_new0 (Job, 1);
      self->jobs->pdata[image->index] = job;
      job->image = image;
      job->pending = new_places ();
      job->rows = g_array_new (FALSE, FALSE, sizeof (Row));
      job->frames = g_array_new (FALSE, FALSE, sizeof (HlFrame));
    }

  g_mutex_lock (&self->lock);
  g_array_append_val (job->pending, place);
  /* The first look-up loads the tables, so it is the one to start early. */
  if (job->n_tickets == 0 || job->pending->len >= BATCH_SIZE)
    start_locked (self, job);
  g_mutex_unlock (&self->lock);
  return job->n_tickets++;
}

void
hl_describer_wait (HlDescriber *self)
{
  g_return_if_fail (self != NULL);

  g_mutex_lock (&self->lock);
  for (guint i = 0; i < self->jobs->len; i++)
    start_locked (self, self->jobs->pdata[i]);
  while (self->n_busy > 0)
    g_cond_wait (&self->became_idle, &self->lock);
  g_mutex_unlock (&self->lock);
}

HlDescription
hl_describer_get (HlDescriber *self, const HlImage *image, guint ticket)
{
  const Job *job = self->jobs->pdata[image->index];
  const Row *row = &g_array_index (job->rows, Row, ticket);

  return (HlDescription){
    .frames = &g_array_index (job->frames, HlFrame, row->first_frame),
    .n_frames = row->n_frames,
    .address = row->address,
  };
}

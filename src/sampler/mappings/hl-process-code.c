/* Decides when /proc/PID/maps is worth reading again. That costs as much as several samples, and
 * many processes get only one. */

#include "sampler/mappings/hl-process-code.h"

#include <elf.h>

#include "sampler/hl-procfs.h"

/* A library may take the place of another unnoticed, so the mappings are read again this often. */
#define MAPS_LIFE_NS (20 * HL_NS_PER_MS)
/* Reading mappings takes at most one part in this many of the time. */
#define MAPS_SHARE 20
/* A reading may be slow only because the sampler lost its core, so the estimate of its cost may
 * only double, plus this much. */
#define MAPS_COST_STEP_NS 20000
#define RANDOM_BYTES 16

struct _HlCodeRegistry
{
  HlFileCatalog *catalog;
  GHashTable *processes; /* HlProcessCode, by pid */
};

struct _HlProcessCode
{
  HlCodeRegistry *registry;
  int pid;
  HlMappings *mappings;
  gint64 read_ns, cost_ns;
  gboolean is_outdated; /* the mappings are known to have changed since */
  gboolean unloads_libraries;

  /* The bytes that the kernel gives each program at exec. They are read at its first fork. */
  guint64 random_address;
  guint8 random[RANDOM_BYTES];
};

HlCodeRegistry *
hl_code_registry_new (HlDeviceGuard guard)
{
  HlCodeRegistry *self = g_rc_box_new0 (HlCodeRegistry);

  self->catalog = hl_file_catalog_new (guard);
  self->processes = g_hash_table_new (NULL, NULL);
  return self;
}

static void
clear_registry (gpointer data)
{
  HlCodeRegistry *self = data;

  hl_file_catalog_free (self->catalog);
  g_hash_table_unref (self->processes);
}

void
hl_code_registry_unref (HlCodeRegistry *self)
{
  g_rc_box_release_full (self, clear_registry);
}

static void
read_random (HlProcessCode *self)
{
  guint64 address = hl_procfs_read_auxiliary (self->pid, AT_RANDOM);

  if (hl_read_memory (self->pid, address, self->random, RANDOM_BYTES) == RANDOM_BYTES)
    self->random_address = address;
}

/* The pid of a parent does not show that: either may have called exec since, and an orphan gets
 * another parent. */
static gboolean
is_fork_of (HlProcessCode *parent, int tid)
{
  guint8 random[RANDOM_BYTES];

  if (parent->random_address == 0)
    read_random (parent);
  return hl_read_memory (tid, parent->random_address, random, RANDOM_BYTES) == RANDOM_BYTES
         && memcmp (random, parent->random, RANDOM_BYTES) == 0;
}

HlProcessCode *
hl_process_code_new (HlCodeRegistry *registry, int pid, int tid, int parent_pid)
{
  HlProcessCode *parent = g_hash_table_lookup (registry->processes, GINT_TO_POINTER (parent_pid));
  HlProcessCode *self = g_new0 (HlProcessCode, 1);

  /* The names of generated code go by the pid, so mappings with such code are not shared. */
  if (parent && parent->mappings && !hl_mappings_have_generated_code (parent->mappings)
      && is_fork_of (parent, tid))
    {
      *self = *parent;
      hl_mappings_ref (self->mappings);
    }
  self->registry = g_rc_box_acquire (registry);
  self->pid = pid;
  g_hash_table_insert (registry->processes, GINT_TO_POINTER (pid), self);
  return self;
}

void
hl_process_code_free (HlProcessCode *self)
{
  if (g_hash_table_lookup (self->registry->processes, GINT_TO_POINTER (self->pid)) == self)
    g_hash_table_remove (self->registry->processes, GINT_TO_POINTER (self->pid));
  hl_code_registry_unref (self->registry);
  g_clear_pointer (&self->mappings, hl_mappings_unref);
  g_free (self);
}

HlMappings *
hl_process_code_get_mappings (HlProcessCode *self)
{
  return self->mappings;
}

gint64
hl_process_code_get_read_ns (const HlProcessCode *self)
{
  return self->read_ns;
}

/* Returns NULL when hl_mappings_read() does. */
static HlMappings *
read_mappings (HlProcessCode *self, int tid, guint64 pc)
{
  gint64 start_ns = hl_get_time_ns ();
  HlMappings *mappings = hl_mappings_read (self->registry->catalog, tid, pc, self->mappings);

  self->read_ns = hl_get_time_ns ();
  self->cost_ns = MIN (self->read_ns - start_ns, 2 * self->cost_ns + MAPS_COST_STEP_NS);
  if (mappings && self->mappings && hl_mappings_lack_file_of (mappings, self->mappings))
    self->unloads_libraries = TRUE;
  return mappings;
}

static void
take_mappings (HlProcessCode *self, HlMappings *mappings)
{
  g_clear_pointer (&self->mappings, hl_mappings_unref);
  self->mappings = mappings;
}

void
hl_process_code_check (HlProcessCode *self, int tid, guint64 pc, gboolean has_time)
{
  HlMappings *mappings;

  if (self->mappings && !self->is_outdated
      && hl_mappings_check (self->mappings, tid, pc, has_time || self->unloads_libraries))
    return;
  self->is_outdated = FALSE;
  mappings = read_mappings (self, tid, pc);
  if (mappings)
    take_mappings (self, mappings);
}

/* Whether `later` has another file at `pc` than was checked when the thread stood there. */
static gboolean
is_too_late (const HlMappings *later, const HlMappings *checked, guint64 pc)
{
  const HlImageFile *file = checked ? hl_mappings_find_file (checked, pc) : NULL;

  return file && file->kind != HL_IMAGE_FILE_INSTALLED && file != hl_mappings_find_file (later, pc);
}

gboolean
hl_process_code_refresh (HlProcessCode *self, int tid, guint64 pc, gboolean is_in_doubt)
{
  gint64 life_ns = MAX (self->cost_ns * MAPS_SHARE, is_in_doubt ? 0 : MAPS_LIFE_NS);
  g_autoptr (HlMappings) mappings = NULL;

  if (hl_get_time_ns () - self->read_ns < life_ns)
    return FALSE;
  mappings = read_mappings (self, tid, pc);
  if (!mappings)
    return FALSE;
  if (is_too_late (mappings, self->mappings, pc))
    {
      self->is_outdated = TRUE;
      return FALSE;
    }
  take_mappings (self, g_steal_pointer (&mappings));
  return TRUE;
}

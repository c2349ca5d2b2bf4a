/* Reading past the end of a mapped file raises SIGBUS. The handler puts a page of zeros there, and
 * the read is tried again. Copying each file instead would take long, since debug information is
 * large and little of it is needed. */

#include "symbols/elf/hl-mapped-elf.h"

#include <glib.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

/* The addresses of one mapped file. The handler cannot take a lock, so slots are used again, and
 * never freed. */
typedef struct Slot
{
  struct Slot *next;
  gpointer start; /* NULL if the slot is free */
  gpointer end;
} Slot;

static Slot *slots;
static GMutex slots_lock;
static struct sigaction other_action; /* for a SIGBUS that is not about one of the files */
static gsize page_bytes;
/* libelf reads the headers before it tells where the mapping is. */
static _Thread_local volatile sig_atomic_t is_opening;

static gboolean
is_guarded (guintptr address)
{
  for (Slot *slot = g_atomic_pointer_get (&slots); slot; slot = slot->next)
    {
      guintptr start = (guintptr) g_atomic_pointer_get (&slot->start);

      if (start != 0 && address >= start && address < (guintptr) g_atomic_pointer_get (&slot->end))
        return TRUE;
    }
  return is_opening;
}

static gboolean
map_zeros_at (char *address)
{
  char *page = address - (guintptr) address % page_bytes;

  return mmap (page, page_bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0)
         != MAP_FAILED;
}

static void
handle_fault (int number, siginfo_t *info, void *context)
{
  gboolean is_ours = info->si_code == BUS_ADRERR && is_guarded ((guintptr) info->si_addr);

  if (!is_ours || !map_zeros_at (info->si_addr))
    {
      sigaction (SIGBUS, &other_action, NULL);
      raise (SIGBUS);
    }
}

static gpointer
set_up (gpointer unused)
{
  struct sigaction action = { .sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO };

  elf_version (EV_CURRENT);
  page_bytes = sysconf (_SC_PAGESIZE);
  sigaction (SIGBUS, &action, &other_action);
  return NULL;
}

void
hl_elf_init (void)
{
  static GOnce once = G_ONCE_INIT;

  g_once (&once, set_up, NULL);
}

/* Changes the slot that starts at `old`, or a new one if `old` is NULL and none is free. */
static void
set_slot (gconstpointer old, gpointer start, gpointer end)
{
  Slot *slot;

  g_mutex_lock (&slots_lock);
  slot = slots;
  while (slot && slot->start != old)
    slot = slot->next;
  if (!slot && !old)
    {
      slot = g_new0 (Slot, 1);
      slot->next = slots;
      g_atomic_pointer_set (&slots, slot);
    }
  if (slot)
    {
      g_atomic_pointer_set (&slot->end, end);
      g_atomic_pointer_set (&slot->start, start);
    }
  g_mutex_unlock (&slots_lock);
}

Elf *
hl_mapped_elf_begin (int fd)
{
  char *image = NULL;
  gsize size = 0;
  Elf *elf;

  g_return_val_if_fail (fd >= 0, NULL);

  hl_elf_init ();
  is_opening = TRUE;
  elf = elf_begin (fd, ELF_C_READ_MMAP, NULL);
  /* If the file could not be mapped, ELF_C_FDREAD reads all of it. */
  if (elf_kind (elf) == ELF_K_ELF && elf_cntl (elf, ELF_C_FDREAD) == 0)
    image = elf_rawfile (elf, &size);
  is_opening = FALSE;

  if (!image)
    {
      elf_end (elf);
      return NULL;
    }
  set_slot (NULL, image, image + size);
  return elf;
}

void
hl_mapped_elf_end (Elf *elf)
{
  const char *image = elf_rawfile (elf, NULL);

  if (image)
    set_slot (image, NULL, NULL);
  elf_end (elf);
}

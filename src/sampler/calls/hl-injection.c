/* The calls are made by the stub of arch/hl-arch.h. It is written to the last bytes of the vDSO's
 * mapping, past all that is loaded, so that the program needs no new mapping. The write gives the
 * process its own copy of that page, as a debugger's breakpoint does. */

#include "sampler/calls/hl-injection.h"

#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "sampler/hl-ptrace.h"

#define WORD_BYTES sizeof (guint64)
#define STACK_ALIGNMENT 16
#define CALL_WORDS 8
#define STUB_ROOM 128

HlLanding
hl_landing_at (const HlRegisters *registers)
{
  return (HlLanding){ .pc = hl_arch_get_pc (registers), .value = hl_arch_get_result (registers) };
}

void
hl_injection_init (HlInjection *self, const HlRegisters *registers)
{
  guint64 free_address = hl_arch_get_stack_pointer (registers) - hl_arch_red_zone_bytes;

  self->registers = *registers;
  self->top = free_address - free_address % STACK_ALIGNMENT;
  self->bottom = self->top;
  self->n_calls = 0;
}

static guint8 *
get_bottom_bytes (HlInjection *self)
{
  return self->bytes + sizeof self->bytes - (self->top - self->bottom);
}

guint64
hl_injection_push_data (HlInjection *self, gconstpointer data, gsize size)
{
  gsize room = (size + STACK_ALIGNMENT - 1) / STACK_ALIGNMENT * STACK_ALIGNMENT;

  self->bottom -= room;
  g_assert (self->top - self->bottom <= sizeof self->bytes);
  memset (get_bottom_bytes (self), 0, room);
  memcpy (get_bottom_bytes (self), data, size);
  return self->bottom;
}

void
hl_injection_push_ending (HlInjection *self, const HlEnding *ending)
{
  HlLanding here = hl_landing_at (&self->registers);
  HlEnding chosen = ending ? *ending : (HlEnding){ .failed = here, .zero = here, .positive = here };
  const HlLanding *landings[] = { &chosen.failed, &chosen.zero, &chosen.positive };
  guint64 saved[HL_ARCH_N_SAVED_WORDS];
  guint64 words[G_N_ELEMENTS (landings)][3];

  for (guint i = 0; i < G_N_ELEMENTS (landings); i++)
    {
      words[i][0] = landings[i]->pc;
      words[i][1] = landings[i]->value;
      words[i][2] = landings[i]->adds_result ? G_MAXUINT64 : 0;
    }
  hl_arch_save_for_stub (&self->registers, saved);
  hl_injection_push_data (self, saved, sizeof saved);
  hl_injection_push_data (self, words, sizeof words);
}

void
hl_injection_push_query (HlInjection *self, const HlSyscall *call, guint64 result_address)
{
  guint64 words[CALL_WORDS] = { [0] = call->number, [CALL_WORDS - 1] = result_address };

  memcpy (words + 1, call->arguments, sizeof call->arguments);
  self->n_calls++;
  hl_injection_push_data (self, words, sizeof words);
}

guint64
hl_injection_push_call (HlInjection *self, const HlSyscall *call)
{
  /* A result that nobody wants goes over the call's last word, which has been read by then. */
  hl_injection_push_query (self, call, self->n_calls > 0 ? self->bottom - WORD_BYTES : 0);
  return self->bottom + WORD_BYTES;
}

/* Where the stub lies in the vDSO, which is the same in all processes; 0 if there is none. At worst
 * it covers some section headers, which nothing reads that calls into the vDSO. */
static guint64
get_stub_offset (void)
{
  const ElfW (Ehdr) *header = GSIZE_TO_POINTER (getauxval (AT_SYSINFO_EHDR));
  guint64 page_bytes = getauxval (AT_PAGESZ), file_bytes;

  if (!header)
    return 0;
  file_bytes = header->e_shoff + (guint64) header->e_shnum * header->e_shentsize;
  return (file_bytes + page_bytes - 1) / page_bytes * page_bytes - STUB_ROOM;
}

/* Returns 0 if the process has no vDSO, as Valgrind has not once it has started. */
static guint64
find_vdso (int tid)
{
  guint64 address = hl_procfs_read_auxiliary (tid, AT_SYSINFO_EHDR);
  char magic[SELFMAG] = "";

  hl_read_memory (tid, address, magic, SELFMAG);
  return memcmp (magic, ELFMAG, SELFMAG) == 0 ? address : 0;
}

/* Makes sure that the process has the stub. It may have unmapped an earlier one. */
static gboolean
install_stub (HlTracee *thread)
{
  gsize size = GPOINTER_TO_SIZE (hl_arch_stub_end) - GPOINTER_TO_SIZE (hl_arch_stub);
  HlProcess *process = thread->process;
  guint64 words[STUB_ROOM / WORD_BYTES] = { 0 };
  guint64 first_word, vdso;

  g_assert (size <= sizeof words);
  memcpy (words, hl_arch_stub, size);
  if (process->stub_address && hl_ptrace_read_word (thread->tid, process->stub_address, &first_word)
      && first_word == words[0])
    return TRUE;

  process->stub_address = 0;
  vdso = find_vdso (thread->tid);
  if (vdso == 0 || get_stub_offset () == 0)
    return FALSE;
  for (gsize i = 0; i * WORD_BYTES < size; i++)
    if (!hl_ptrace_write_word (thread->tid, vdso + get_stub_offset () + i * WORD_BYTES, words[i]))
      return FALSE;
  process->stub_address = vdso + get_stub_offset ();
  return TRUE;
}

gboolean
hl_injection_start (HlInjection *self, HlTracee *thread)
{
  HlRegisters registers = self->registers;

  if (!install_stub (thread)
      || !hl_write_memory (thread->tid, self->bottom, get_bottom_bytes (self),
                           self->top - self->bottom))
    return FALSE;
  hl_arch_jump (&registers, thread->process->stub_address, self->bottom);
  return hl_arch_write_registers (thread->tid, &registers);
}

gboolean
hl_injection_holds (const HlProcess *process, guint64 address)
{
  return process->stub_address != 0 && address - process->stub_address < STUB_ROOM;
}

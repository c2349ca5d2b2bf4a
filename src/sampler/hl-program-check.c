/* Searches the names in a program's string tables for sanitizers and for ptrace(), and looks at its
 * file for privileges. */

#include "sampler/hl-program-check.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib/gi18n.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "sampler/calls/hl-injection.h"
#include "symbols/elf/hl-mapped-elf.h"

#define WORD_BYTES sizeof (guint64)

typedef enum
{
  USES_SANITIZER = 1 << 0,
  USES_PTRACE = 1 << 1,
} Uses;

/* `names` is a series of strings, each ending in NUL. */
static Uses
search_names (const char *names, gsize size)
{
  static const char *const marks[] = { "__asan_init", "__lsan_init", "libasan.so", "liblsan.so" };
  static const char ptrace_name[] = "\0ptrace";

  for (guint i = 0; i < G_N_ELEMENTS (marks); i++)
    if (memmem (names, size, marks[i], strlen (marks[i])))
      return USES_SANITIZER;
  return memmem (names, size, ptrace_name, sizeof ptrace_name) ? USES_PTRACE : 0;
}

static Uses
find_uses (int tid)
{
  gsize length = 0;
  g_autofree char *environment = hl_procfs_read (tid, "environ", &length); /* for LD_PRELOAD */
  Uses uses = environment ? search_names (environment, length) & USES_SANITIZER : 0;
  int fd = hl_procfs_open (tid, "exe");
  Elf *elf;

  if (fd < 0)
    return uses;
  hl_elf_init ();
  elf = elf_begin (fd, ELF_C_READ_MMAP, NULL);
  for (Elf_Scn *section = elf_nextscn (elf, NULL); section; section = elf_nextscn (elf, section))
    {
      GElf_Shdr header;
      Elf_Data *data;
      Uses found;

      if (!gelf_getshdr (section, &header) || header.sh_type != SHT_STRTAB)
        continue;
      data = elf_rawdata (section, NULL);
      if (!data || !data->d_buf)
        continue;
      found = search_names (data->d_buf, data->d_size);
      /* Only a name that the dynamic linker needs is a sign that the program calls ptrace(). */
      if (found != USES_PTRACE || (header.sh_flags & SHF_ALLOC))
        uses |= found;
    }
  elf_end (elf);
  close (fd);
  return uses;
}

/* Whether starting the file would give this user privileges. */
static gboolean
is_privileged (const char *path)
{
  struct stat info;

  if (geteuid () == 0 || stat (path, &info) != 0)
    return FALSE;
  if ((info.st_mode & S_ISUID) && info.st_uid != geteuid ())
    return TRUE;
  if ((info.st_mode & S_ISGID) && (info.st_mode & S_IXGRP) && info.st_gid != getegid ())
    return TRUE;
  return getxattr (path, "security.capability", NULL, 0) > 0;
}

/* Makes a program that has not run yet start itself anew once it is let go, since the kernel has
 * withheld its privileges already. Its stack holds argc, the arguments, a NULL and the environment.
 */
static gboolean
prepare_exec (HlTracee *thread, const char *path)
{
  HlSyscall exec = { .number = SYS_execve };
  HlRegisters registers;
  HlInjection injection;
  guint64 sp, argc;

  if (!hl_arch_read_registers (thread->tid, &registers))
    return FALSE;
  sp = hl_arch_get_stack_pointer (&registers);
  if (hl_read_memory (thread->tid, sp, &argc, sizeof argc) != sizeof argc)
    return FALSE;
  hl_injection_init (&injection, &registers);
  exec.arguments[0] = hl_injection_push_data (&injection, path, strlen (path) + 1);
  exec.arguments[1] = sp + WORD_BYTES;
  exec.arguments[2] = sp + (argc + 2) * WORD_BYTES;
  hl_injection_push_ending (&injection, NULL);
  hl_injection_push_call (&injection, &exec);
  return hl_injection_start (&injection, thread);
}

static char *
build_program_link (const HlTracee *thread)
{
  return g_strdup_printf ("/proc/%d/exe", thread->tid);
}

/* Returns the number in a variable, or -1. `environment` has strings that each end in NUL. */
static gint64
find_number (const char *environment, gsize length, const char *assignment)
{
  guint64 number;

  for (const char *at = environment; at < environment + length; at += strlen (at) + 1)
    if (g_str_has_prefix (at, assignment)
        && g_ascii_string_to_unsigned (at + strlen (assignment), 10, 0, G_MAXINT, &number, NULL))
      return (gint64) number;
  return -1;
}

/* Returns -1 unless a launcher has started the process as a rank. */
static gint64
find_rank (int tid)
{
  static const char *const assignments[] = {
    "OMPI_COMM_WORLD_RANK=", "PMI_RANK=", "PMIX_RANK=", "PALS_RANKID=", "MV2_COMM_WORLD_RANK=",
  };
  gsize length = 0;
  g_autofree char *environment = hl_procfs_read (tid, "environ", &length);
  gint64 rank = -1;

  for (guint i = 0; i < G_N_ELEMENTS (assignments) && rank < 0; i++)
    rank = find_number (environment, length, assignments[i]);
  /* Slurm numbers a batch script or a shell too. */
  if (rank < 0 && find_number (environment, length, "SLURM_STEP_NUM_TASKS=") > 1)
    rank = find_number (environment, length, "SLURM_PROCID=");
  return rank;
}

/* Fills in what the process's record says of its program. */
static Uses
identify (HlTracee *thread)
{
  g_autofree char *link = build_program_link (thread);
  g_autofree char *path = g_file_read_link (link, NULL);
  Uses uses = find_uses (thread->tid);

  thread->process->program = g_intern_string (path);
  thread->process->rank = find_rank (thread->tid);
  thread->process->checks_leaks = (uses & USES_SANITIZER) != 0;
  return uses;
}

void
hl_check_attached_program (HlTracee *thread)
{
  g_return_if_fail (thread != NULL);

  identify (thread);
}

void
hl_check_new_program (HlTracee *thread, HlJournal *journal)
{
  g_autofree char *link = NULL;
  const char *path;
  Uses uses;

  g_return_if_fail (thread != NULL);
  g_return_if_fail (journal != NULL);

  link = build_program_link (thread);
  uses = identify (thread);
  path = thread->process->program;
  if (!path)
    hl_journal_add_note (journal, HL_NOTE_MISSING,
                         _ ("A program that may not be read was not recorded. If it is "
                            "set-uid, it ran without its privileges."));
  else if (!hl_arch_is_64_bit (thread->tid))
    hl_journal_add_note (journal, HL_NOTE_MISSING,
                         _ ("%s was not recorded, as it is a 32-bit program."), path);
  else if (is_privileged (link))
    {
      if (prepare_exec (thread, path))
        hl_journal_add_note (
            journal, HL_NOTE_MISSING,
            _ ("%s was not recorded, as tracing would have taken away its privileges."), path);
      else
        hl_journal_add_note (journal, HL_NOTE_MISSING,
                             _ ("%s was not recorded, and ran without its privileges."), path);
    }
  else if (uses == USES_PTRACE)
    hl_journal_add_note (journal, HL_NOTE_MISSING,
                         _ ("%s was not recorded, as it traces processes itself."), path);
  else
    return;
  thread->process->is_detaching = TRUE;
}

/* The check runs in a thread that will trace the others, and so refuses to be traced itself. */
gboolean
hl_syscall_starts_leak_check (const HlSyscall *call)
{
  return call->number == SYS_clone && (call->arguments[0] & CLONE_UNTRACED);
}

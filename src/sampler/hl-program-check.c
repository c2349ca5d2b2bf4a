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

#include "sampler/hl-ptrace.h"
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
 * withheld its privileges already. Its stack holds argc, the arguments, a NULL and the environment;
 * the path is put below those. */
static gboolean
prepare_exec (int tid, const HlRegisters *registers, const char *path)
{
  gsize n_words = strlen (path) / WORD_BYTES + 1;
  g_autofree guint64 *words = g_new0 (guint64, n_words);
  guint64 sp = hl_arch_get_stack_pointer (registers);
  guint64 path_address = sp - n_words * WORD_BYTES;
  guint64 argv = sp + WORD_BYTES;
  guint64 argc;

  if (hl_read_memory (tid, sp, &argc, sizeof argc) != sizeof argc)
    return FALSE;
  g_strlcpy ((char *) words, path, n_words * WORD_BYTES);
  for (gsize i = 0; i < n_words; i++)
    if (!hl_ptrace_write_word (tid, path_address + i * WORD_BYTES, words[i]))
      return FALSE;
  return hl_arch_inject_exec (tid, registers, path_address, argv, argv + (argc + 1) * WORD_BYTES);
}

void
hl_check_attached_program (HlTracee *thread)
{
  g_return_if_fail (thread != NULL);

  thread->process->checks_leaks = (find_uses (thread->tid) & USES_SANITIZER) != 0;
}

void
hl_check_new_program (HlTracee *thread, HlJournal *journal)
{
  g_autofree char *link = NULL;
  g_autofree char *path = NULL;
  HlRegisters registers;
  Uses uses;

  g_return_if_fail (thread != NULL);
  g_return_if_fail (journal != NULL);

  link = g_strdup_printf ("/proc/%d/exe", thread->tid);
  path = g_file_read_link (link, NULL);
  uses = find_uses (thread->tid);
  thread->process->checks_leaks = (uses & USES_SANITIZER) != 0;
  if (!hl_arch_read_registers (thread->tid, &registers))
    return;

  if (!path)
    hl_journal_add_note (journal, _ ("A program that may not be read was not recorded. If it is "
                                     "set-uid, it ran without its privileges."));
  else if (!hl_arch_is_64_bit (&registers))
    hl_journal_add_note (journal, _ ("%s was not recorded, as it is a 32-bit program."), path);
  else if (is_privileged (link))
    {
      if (prepare_exec (thread->tid, &registers, path))
        hl_journal_add_note (
            journal, _ ("%s was not recorded, as tracing would have taken away its privileges."),
            path);
      else
        hl_journal_add_note (journal, _ ("%s was not recorded, and ran without its privileges."),
                             path);
    }
  else if (uses == USES_PTRACE)
    hl_journal_add_note (journal, _ ("%s was not recorded, as it traces processes itself."), path);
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

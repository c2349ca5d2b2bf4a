/* A thread has only one tracer, and a traced program gains no privileges. So the sampler lets go of
 * debuggers and set-uid programs as they start, and of a sanitizer just before its leak check. */

#include "sampler/hl-tracer-private.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib/gi18n.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "symbols/elf/hl-mapped-elf.h"

#define USER_CODE_SEGMENT 0x33 /* of a 64-bit program */
/* mov $SYS_execve, %eax; syscall; hlt */
#define EXEC_CODE G_GUINT64_CONSTANT (0xf4050f0000003bb8)

typedef enum
{
  USES_SANITIZER = 1 << 0,
  USES_PTRACE = 1 << 1,
} Uses;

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
  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section));)
    {
      GElf_Shdr header;
      Elf_Data *data;

      /* Only a name that the dynamic linker needs is a sign that the program calls ptrace(). */
      if (gelf_getshdr (section, &header) && header.sh_type == SHT_STRTAB
          && (data = elf_rawdata (section, NULL)) && data->d_buf)
        uses |= search_names (data->d_buf, data->d_size)
                & (header.sh_flags & SHF_ALLOC ? USES_SANITIZER | USES_PTRACE : USES_SANITIZER);
    }
  elf_end (elf);
  close (fd);
  return uses;
}

static gboolean
is_privileged (const char *path)
{
  struct stat info;

  return geteuid () != 0 && stat (path, &info) == 0
         && ((info.st_mode & S_ISUID && info.st_uid != geteuid ())
             || (info.st_mode & S_ISGID && info.st_mode & S_IXGRP && info.st_gid != getegid ())
             || getxattr (path, "security.capability", NULL, 0) > 0);
}

static gboolean
poke (int tid, guint64 address, guint64 word)
{
  return ptrace (PTRACE_POKEDATA, tid, GSIZE_TO_POINTER (address), GSIZE_TO_POINTER (word)) == 0;
}

/* The kernel has withheld the privileges already. The program, which has not run yet, is made to
 * start itself anew once it is let go, with the arguments and environment on its stack. */
static gboolean
prepare_exec (int tid, HlRegisters *registers, const char *path)
{
  gsize n_words = strlen (path) / 8 + 1;
  g_autofree guint64 *words = g_new0 (guint64, n_words);
  guint64 argc;

  if (hl_read_memory (tid, registers->rsp, &argc, sizeof argc) != sizeof argc)
    return FALSE;
  registers->rdi = registers->rsp - 8 * n_words;
  registers->rsi = registers->rsp + 8;
  registers->rdx = registers->rsi + 8 * (argc + 1);
  g_strlcpy ((char *) words, path, 8 * n_words);
  for (gsize i = 0; i < n_words; i++)
    if (!poke (tid, registers->rdi + 8 * i, words[i]))
      return FALSE;
  return poke (tid, registers->rip, EXEC_CODE)
         && hl_ptrace (PTRACE_SETREGS, tid, GPOINTER_TO_SIZE (registers));
}

void
hl_tracer_inspect_program (HlTracer *self, HlTracee *thread, gboolean is_in_exec)
{
  g_autofree char *link = g_strdup_printf ("/proc/%d/exe", thread->tid);
  g_autofree char *path = g_file_read_link (link, NULL);
  HlJournal *journal = self->job->journal;
  Uses uses = find_uses (thread->tid);
  HlRegisters registers;

  thread->process->checks_leaks = (uses & USES_SANITIZER) != 0;
  if (!is_in_exec || !hl_ptrace (PTRACE_GETREGS, thread->tid, GPOINTER_TO_SIZE (&registers)))
    return;

  if (!path)
    hl_journal_post_note (journal, _ ("A program that may not be read was not recorded. If it is "
                                      "set-uid, it ran without its privileges."));
  else if (registers.cs != USER_CODE_SEGMENT)
    hl_journal_post_note (journal, _ ("%s was not recorded, as it is a 32-bit program."), path);
  else if (is_privileged (link))
    hl_journal_post_note (
        journal,
        prepare_exec (thread->tid, &registers, path)
            ? _ ("%s was not recorded, as tracing would have taken away its privileges.")
            : _ ("%s was not recorded, and ran without its privileges."),
        path);
  else if (uses == USES_PTRACE)
    hl_journal_post_note (journal, _ ("%s was not recorded, as it traces processes itself."), path);
  else
    return;
  thread->process->is_leaving = TRUE;
}

gboolean
hl_call_starts_leak_check (const HlRegisters *registers)
{
  return registers->orig_rax == SYS_clone && registers->rdi & CLONE_UNTRACED;
}

/* A variable that is set for the whole command would reach every program in it. So LD_PRELOAD is
 * written onto the stack of just that program, before its first instruction, and the library takes
 * it out again before main(). */

#include "sampler/jit/hl-jit-preload.h"

#include <elf.h>
#include <errno.h>
#include <glib/gi18n.h>
#include <stdlib.h>
#include <unistd.h>

#include "symbols/elf/hl-binary.h"

#define LIBRARY_NAME "libhotline-jit.so"
#define STACK_ALIGNMENT 16
/* The kernel leaves at least this much of the stack mapped below what it has put there. */
#define FREE_STACK_BYTES (64 << 10)

typedef struct
{
  const char *name_pattern;
  const char *symbol; /* that the program defines or needs, and a mere namesake does not */
  /* Whether it must be left alone, as the user has asked for something that conflicts. */
  gboolean (*has_conflict) (char **arguments, char **environment);
} Runtime;

/* With these the user wants V8's logs for themselves, or V8 would refuse to start: without a
 * compiler, or from a snapshot that was made with other options. */
static gboolean
names_conflicting_option (const char *text)
{
  return g_regex_match_simple ("(^|[\\s\"])--?(prof|log|perf[-_]|jitless|lite[-_]mode"
                               "|(build[-_])?snapshot|(experimental[-_]|build[-_])sea)",
                               text, G_REGEX_RAW, 0);
}

static gboolean
node_has_conflict (char **arguments, char **environment)
{
  gboolean may_be_value = FALSE;

  /* Node's own options end at the script. A word after an option may be either. */
  for (guint i = 1; arguments[0] && arguments[i] && (arguments[i][0] == '-' || may_be_value); i++)
    {
      may_be_value = arguments[i][0] == '-' && !strchr (arguments[i], '=');
      if (arguments[i][0] == '-' && names_conflicting_option (arguments[i]))
        return TRUE;
    }
  return names_conflicting_option (g_environ_getenv (environment, "NODE_OPTIONS") ?: "");
}

static gboolean
julia_has_conflict (char **arguments, char **environment)
{
  return g_environ_getenv (environment, "ENABLE_JITPROFILING") != NULL;
}

/* A program that has Node packed into it goes by another name. It may hold bytecode that V8 takes
 * only under the options with which it was made. */
static const Runtime runtimes[] = {
  { .name_pattern = "/node(js)?[-0-9.]*$",
    .symbol = "_ZN4node5StartEiPPc",
    .has_conflict = node_has_conflict },
  { .name_pattern = "/julia$", .symbol = "jl_load_repl", .has_conflict = julia_has_conflict },
};

static gboolean
has_dynamic_symbol (int tid, const char *name)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/exe", tid);
  g_autoptr (HlBinary) binary = hl_binary_open (path, NULL, NULL);

  return binary && hl_binary_uses_symbol (binary, name);
}

static gpointer
compile_names (gpointer unused)
{
  static GRegex *names[G_N_ELEMENTS (runtimes)];

  for (guint i = 0; i < G_N_ELEMENTS (runtimes); i++)
    names[i] = g_regex_new (runtimes[i].name_pattern, G_REGEX_RAW, 0, NULL);
  return names;
}

/* Every program of the command is held at its exec() while this runs. */
static const Runtime *
find_runtime (const HlTracee *thread)
{
  static GOnce once = G_ONCE_INIT;
  GRegex *const *names = g_once (&once, compile_names, NULL);
  const char *program = thread->process->program;

  for (guint i = 0; program && i < G_N_ELEMENTS (runtimes); i++)
    if (g_regex_match (names[i], program, 0, NULL)
        && has_dynamic_symbol (thread->tid, runtimes[i].symbol))
      return &runtimes[i];
  return NULL;
}

/* Reads a file of strings that each end in NUL. */
static GStrv
read_strings (int tid, const char *name)
{
  g_autoptr (GStrvBuilder) strings = g_strv_builder_new ();
  gsize length = 0;
  g_autofree char *text = hl_procfs_read (tid, name, &length);

  for (gsize at = 0; text && at < length; at += strlen (text + at) + 1)
    g_strv_builder_add (strings, text + at);
  return g_strv_builder_end (strings);
}

/* Returns NULL unless the process is sure to load the library: its linker would complain. */
static char *
find_library (int tid)
{
  /* In a Flatpak, /proc/self/exe is the linker that has started the sampler. */
  g_autofree char *sampler = realpath (program_invocation_name, NULL);
  g_autofree char *folder = g_path_get_dirname (sampler ? sampler : "");
  g_autofree char *path = g_build_filename (folder, LIBRARY_NAME, NULL);
  g_autofree char *their_path = g_strdup_printf ("/proc/%d/root%s", tid, path);
  g_autofree char *process = g_strdup_printf ("/proc/%d", tid);
  g_autofree char *their_proc = g_strdup_printf ("/proc/%d/root/proc/version", tid);
  struct stat ours, theirs, owner;

  /* LD_PRELOAD has no way to quote its separators. A static program has no linker to read it. */
  if (strpbrk (path, " :") || hl_procfs_read_auxiliary (tid, AT_BASE) == 0
      || hl_procfs_read_auxiliary (tid, AT_SECURE) != 0)
    return NULL;
  if (stat (path, &ours) != 0 || stat (their_path, &theirs) != 0
      || !hl_stat_is_same_version (&ours, &theirs))
    return NULL;
  /* The library needs /proc. */
  if (!g_file_test (their_proc, G_FILE_TEST_EXISTS))
    return NULL;
  return stat (process, &owner) == 0 && owner.st_uid == geteuid () ? g_steal_pointer (&path) : NULL;
}

/* The stack starts with argc, the arguments, a NULL, the environment, a NULL, and the auxiliary
 * vector. All of that moves down, to make room for one more pointer and for its text. */
static gboolean
add_to_environment (int tid,
                    HlRegisters *registers,
                    guint n_arguments,
                    guint n_variables,
                    const char *entry)
{
  gsize n_auxiliary_bytes = 0, entry_bytes = strlen (entry) + 1;
  g_autofree char *auxiliary = hl_procfs_read (tid, "auxv", &n_auxiliary_bytes);
  g_autoptr (GByteArray) table = g_byte_array_new ();
  gsize head_bytes = (n_arguments + n_variables + 2) * sizeof (guint64);
  guint64 sp, new_sp, tail[2] = { 0 };

  if (!auxiliary || entry_bytes > FREE_STACK_BYTES / 2)
    return FALSE;
  sp = hl_arch_get_stack_pointer (registers);
  g_byte_array_set_size (table, head_bytes);
  if (hl_read_memory (tid, sp, table->data, head_bytes) != head_bytes)
    return FALSE;

  new_sp = (sp - sizeof (guint64) - entry_bytes) / STACK_ALIGNMENT * STACK_ALIGNMENT;
  tail[0] = new_sp + head_bytes + sizeof tail + n_auxiliary_bytes;
  g_byte_array_append (table, (const guint8 *) tail, sizeof tail);
  g_byte_array_append (table, (const guint8 *) auxiliary, n_auxiliary_bytes);
  g_byte_array_append (table, (const guint8 *) entry, entry_bytes);
  if (!hl_write_memory (tid, new_sp, table->data, table->len))
    return FALSE;
  hl_arch_jump (registers, hl_arch_get_pc (registers), new_sp);
  return hl_arch_write_registers (tid, registers);
}

static gboolean
preload (int tid, HlRegisters *registers, char **arguments, char **environment)
{
  g_autofree char *library = find_library (tid);
  const char *users = g_environ_getenv (environment, "LD_PRELOAD");
  g_autofree char *entry = NULL;

  if (!library)
    return FALSE;
  /* Of two entries, the linker goes by the last. */
  entry = g_strdup_printf ("LD_PRELOAD=%s %s", users ? users : "", library);
  return add_to_environment (tid, registers, g_strv_length (arguments), g_strv_length (environment),
                             entry);
}

void
hl_jit_preload_offer (HlTracee *thread, HlRegisters *registers, HlJournal *journal)
{
  const Runtime *runtime = thread->process->is_detaching ? NULL : find_runtime (thread);
  g_auto (GStrv) arguments = NULL;
  g_auto (GStrv) environment = NULL;

  if (!runtime)
    return;
  arguments = read_strings (thread->tid, "cmdline");
  environment = read_strings (thread->tid, "environ");
  if (runtime->has_conflict (arguments, environment))
    hl_journal_add_note (journal, HL_NOTE_INFO,
                         _ ("%s was not asked to name the code that it generates, as it has "
                            "settings of its own for profiling, compiling or snapshots."),
                         thread->process->program);
  else if (!preload (thread->tid, registers, arguments, environment))
    hl_journal_add_note (journal, HL_NOTE_MISSING,
                         _ ("%s could not be asked to name the code that it generates. It must be "
                            "linked dynamically, run as the same user, and see Hotline’s files."),
                         thread->process->program);
}

/* Loaded into the user's program just before heaptrack's library, which by itself records only the
 * first program of a command: behind a wrapper, the shell. This has it record every one.
 *
 * Each program has an ID, its pid and a time, since exec() keeps the pid. It leaves these in the
 * folder of DUMP_HEAPTRACK_OUTPUT:
 *
 *   raw.ID       heaptrack's data
 *   program.ID   a link to its executable
 *   running.ID   a link that is removed at exit(), when heaptrack writes the last of its data
 *   forked.PID   a link to the ID of a parent whose child, which heaptrack ignores, ran no program
 *
 * Much of this runs inside the first malloc(), or after vfork(), so nothing here allocates.
 */

#include <alloca.h>
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define OUTPUT "DUMP_HEAPTRACK_OUTPUT"
#define PRELOAD "LD_PRELOAD"
/* Programs use low descriptors by number, as a shell's "exec 3>file" does. If one were heaptrack's,
 * its data would go into the user's file. */
#define FIRST_OWN_FD 768
/* The names of the libraries that a program needs lie near its start. */
#define HEAD_BYTES (8 << 20)

typedef int (*Open) (const char *path, int flags, ...);
typedef int (*Exec) (const char *path, char *const *argv, char *const *environment);

/* How far heaptrack has come in opening its files. */
static enum { BEFORE_OUTPUT, BEFORE_STATM, RECORDING } stage;
static pid_t owner; /* the process that has the ID, as against its forked children */
static char id[48];
/* The two variables, as "NAME=VALUE". LD_PRELOAD is cut down to this library and heaptrack's. */
static char output_entry[PATH_MAX], preload_entry[2 * PATH_MAX];
/* dlsym() is not safe in a signal handler or after vfork(), so its answers are kept. */
static Open real_open;
static Exec real_execve, real_execvpe;

/* The functions of the C library that are replaced. Their symbols are named with __asm__, as
 * headers may declare them in other ways, or rename them. */
int replace_open (const char *path, int flags, ...) __asm__("open");
int replace_open64 (const char *path, int flags, ...) __asm__("open64")
    __attribute__ ((alias ("open")));
int replace_unsetenv (const char *name) __asm__("unsetenv");
int
replace_execve (const char *path, char *const *argv, char *const *environment) __asm__("execve");
int replace_execvp (const char *file, char *const *argv) __asm__("execvp");
int replace_pipe2 (int fds[2], int flags) __asm__("pipe2");

/* The environment */

/* Returns the entry that starts with `start`, which is a name and "="; or NULL. Bash has a getenv()
 * of its own, which is not ready this early. */
static char *
find_entry (char *const *environment, const char *start)
{
  for (; environment && *environment; environment++)
    if (strncmp (*environment, start, strlen (start)) == 0)
      return *environment;
  return NULL;
}

/* Returns whether this program was started for recording. */
static bool
read_environment (void)
{
  const char *output, *preload;
  char *colon;

  if (*output_entry)
    return true;
  output = find_entry (environ, OUTPUT "=");
  preload = find_entry (environ, PRELOAD "=");
  if (!output || !strchr (output, '/') || !preload)
    return false;
  snprintf (output_entry, sizeof output_entry, "%s", output);
  snprintf (preload_entry, sizeof preload_entry, "%s", preload);
  colon = strchr (preload_entry, ':');
  if (colon)
    *strchrnul (colon + 1, ':') = '\0';
  return true;
}

/* heaptrack removes its variables just before it opens its output. They must stay, for the programs
 * that this one starts. */
int
replace_unsetenv (const char *name)
{
  int (*real) (const char *) = dlsym (RTLD_NEXT, "unsetenv");

  if (stage == BEFORE_OUTPUT && name && (strcmp (name, PRELOAD) == 0 || strcmp (name, OUTPUT) == 0))
    return 0;
  return real (name);
}

/* Maps the start of a program's file. Returns NULL if that fails, or the path is still to be
 * searched for. */
static char *
map_head (const char *path, size_t *size)
{
  char *head = MAP_FAILED;
  struct stat info;
  int fd;

  if (!strchr (path, '/'))
    return NULL;
  /* open() is replaced here, and openat() is not. */
  fd = openat (AT_FDCWD, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0)
    return NULL;
  if (fstat (fd, &info) == 0 && info.st_size > EI_NIDENT)
    {
      *size = MIN (info.st_size, HEAD_BYTES);
      head = mmap (NULL, *size, PROT_READ, MAP_PRIVATE, fd, 0);
    }
  close (fd);
  return head == MAP_FAILED ? NULL : head;
}

/* Whether heaptrack can be preloaded into a program. A sanitizer refuses to start behind other
 * libraries, and for a program of another word size the loader would complain of them. */
static bool
accepts_libraries (const char *path)
{
  size_t size = 0;
  char *head = map_head (path, &size);
  bool accepts;

  if (!head)
    return true;
  accepts = memcmp (head, ELFMAG, SELFMAG) != 0
            || (head[EI_CLASS] == (sizeof (void *) == 8 ? ELFCLASS64 : ELFCLASS32)
                && !memmem (head, size, "libasan.so", strlen ("libasan.so"))
                && !memmem (head, size, "libtsan.so", strlen ("libtsan.so")));
  munmap (head, size);
  return accepts;
}

/* Starts a program with heaptrack's variables put back, since a wrapper may clear the environment,
 * or preload libraries of its own. */
static int
exec_recorded (Exec exec, const char *path, char *const *argv, char *const *environment)
{
  const char *given = find_entry (environment, PRELOAD "=");
  const char *others = given ? given + strlen (PRELOAD "=") : "";
  char *preload = alloca (strlen (preload_entry) + strlen (others) + sizeof ":");
  size_t n = 0;
  char **entries;
  char *end;

  if (!*output_entry)
    return exec (path, argv, environment);
  if (given && strncmp (given, preload_entry, strlen (preload_entry)) == 0)
    others = given + strlen (preload_entry);
  others += strspn (others, ":");
  end = stpcpy (preload, accepts_libraries (path) ? preload_entry : PRELOAD "=");
  if (*others && end[-1] != '=')
    *end++ = ':';
  stpcpy (end, others);

  while (environment && environment[n])
    n++;
  /* There is room for the two variables, and the final NULL. */
  entries = alloca ((n + 3) * sizeof *entries);
  for (n = 0; environment && *environment; environment++)
    if (*environment != given)
      entries[n++] = *environment;
  entries[n++] = preload;
  entries[n] = NULL;
  if (!find_entry (entries, OUTPUT "="))
    entries[n++] = output_entry;
  entries[n] = NULL;
  return exec (path, argv, entries);
}

int
replace_execve (const char *path, char *const *argv, char *const *environment)
{
  return exec_recorded (real_execve ? real_execve : dlsym (RTLD_NEXT, "execve"), path, argv,
                        environment);
}

int
replace_execvp (const char *file, char *const *argv)
{
  return exec_recorded (real_execvpe ? real_execvpe : dlsym (RTLD_NEXT, "execvpe"), file, argv,
                        environ);
}

/* The files */

/* Writes "KIND.NAME", in the folder of the output, to `path`, and returns that. */
static const char *
make_path (char path[PATH_MAX], const char *kind, const char *name)
{
  const char *folder = output_entry + strlen (OUTPUT "=");

  snprintf (path, PATH_MAX, "%.*s/%s.%s", (int) (strrchr (folder, '/') - folder), folder, kind,
            name);
  return path;
}

static const char *
make_fork_path (char path[PATH_MAX])
{
  char pid[16];

  snprintf (pid, sizeof pid, "%d", getpid ());
  return make_path (path, "forked", pid);
}

/* A failure is hidden from the program, as a missing link costs the user only a warning. */
static void
leave_link (const char *target, const char *path)
{
  int old_errno = errno;

  if (symlink (target, path) != 0)
    errno = old_errno;
}

static void
announce_program (void)
{
  char path[PATH_MAX], program[PATH_MAX] = { 0 };
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  owner = getpid ();
  snprintf (id, sizeof id, "%d.%lld%09ld", owner, (long long) now.tv_sec, now.tv_nsec);
  if (readlink ("/proc/self/exe", program, sizeof program - 1) > 0)
    leave_link (program, make_path (path, "program", id));
  leave_link (id, make_path (path, "running", id));
  unlink (make_fork_path (path));
}

/* Returns a descriptor for the same file that is out of the program's way, or else `fd` itself. */
static int
move_aside (int fd)
{
  int moved = fd < 0 ? -1 : fcntl (fd, F_DUPFD_CLOEXEC, FIRST_OWN_FD);

  if (moved < 0)
    return fd;
  close (fd);
  return moved;
}

/* Whether a path is that of heaptrack's output. heaptrack has put the pid in place of the "$$" that
 * ends the variable. */
static bool
is_output (const char *path)
{
  const char *pattern = output_entry + strlen (OUTPUT "=");

  if (!read_environment ())
    return false;
  return strncmp (path, pattern, strlen (pattern) - strlen ("$$")) == 0;
}

/* heaptrack opens its output, and then the file that gives the process's size. */
int
replace_open (const char *path, int flags, ...)
{
  Open real = real_open ? real_open : dlsym (RTLD_NEXT, "open64");
  bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
  mode_t mode;
  va_list rest;

  va_start (rest, flags);
  mode = has_mode ? va_arg (rest, mode_t) : 0;
  va_end (rest);
  if (stage == BEFORE_OUTPUT && has_mode && is_output (path))
    {
      char own[PATH_MAX];

      stage = BEFORE_STATM;
      announce_program ();
      return move_aside (real (make_path (own, "raw", id), flags, mode));
    }
  if (stage == BEFORE_STATM && strcmp (path, "/proc/self/statm") == 0)
    {
      stage = RECORDING;
      return move_aside (real (path, flags, mode));
    }
  return real (path, flags, mode);
}

/* libunwind, which finds heaptrack's stacks, keeps a pipe through which it tests addresses. */
int
replace_pipe2 (int fds[2], int flags)
{
  Dl_info caller;

  if (syscall (SYS_pipe2, fds, flags) != 0)
    return -1;
  if (flags == (O_CLOEXEC | O_NONBLOCK) && dladdr (__builtin_return_address (0), &caller)
      && strstr (caller.dli_fname, "/libunwind"))
    {
      fds[0] = move_aside (fds[0]);
      fds[1] = move_aside (fds[1]);
    }
  return 0;
}

/* The life of a process */

static void
announce_fork (void)
{
  char path[PATH_MAX];

  if (*id)
    leave_link (id, make_fork_path (path));
}

__attribute__ ((constructor)) static void
start (void)
{
  real_open = dlsym (RTLD_NEXT, "open64");
  real_execve = dlsym (RTLD_NEXT, "execve");
  real_execvpe = dlsym (RTLD_NEXT, "execvpe");
  if (read_environment ())
    pthread_atfork (NULL, NULL, announce_fork);
}

__attribute__ ((destructor)) static void
finish (void)
{
  char path[PATH_MAX];

  if (getpid () == owner)
    unlink (make_path (path, "running", id));
}

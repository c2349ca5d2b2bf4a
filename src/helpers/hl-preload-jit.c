/* The sampler has this loaded into Node and Julia, and into no other program. It makes them write a
 * jitdump, without an option or a variable that they could show to a script or pass to a child.
 *
 * The dump is a file in memory: it needs no folder, and is gone when the last process closes it,
 * however that ends. The sampler finds it by its mapping.
 *
 * This is not linked to a C library, so that it loads with whichever one the program has.
 */

#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PRELOAD_PREFIX "LD_PRELOAD="
/* Where V8's log and Julia's dump are said to go. No real path starts like this. */
#define NO_FOLDER "/dev/null/hotline"

/* A record of code starts with this many bytes: its kind, its whole size, and other numbers. */
#define CODE_HEADER_BYTES 56
#define KIND_CODE 0

/* An option that this V8 lacks does not affect the others. */
static const char *const v8_options[] = {
  "--perf-prof",
  /* Otherwise all interpreted functions share one piece of code, and so one name. */
  "--interpreted-frames-native-stack",
  /* V8 also starts a log, of no use here, in the working folder. */
  ("--logfile=" NO_FOLDER),
  "--no-logfile-per-isolate",
  /* The dump tells which function was inlined only by way of that function's baseline code, which
   * a batch may put off for good. */
  "--no-baseline-batch-compilation",
  /* It never tells what the middle tier has inlined, whose time would go to the caller. */
  "--no-maglev-inlining",
};

/* v8::V8::SetFlagsFromString(), which only Node has. */
void set_v8_options (const char *text) __asm__("_ZN2v82V818SetFlagsFromStringEPKc")
    __attribute__ ((weak));

/* The functions of the C library that are replaced. Their symbols are named with __asm__, as
 * headers may declare them in other ways, or rename them. */
int replace_open (const char *path, int flags, ...) __asm__("open");
int replace_open64 (const char *path, int flags, ...) __asm__("open64")
    __attribute__ ((alias ("open")));
FILE *replace_fopen (const char *path, const char *mode) __asm__("fopen");
FILE *replace_fopen64 (const char *path, const char *mode) __asm__("fopen64")
    __attribute__ ((alias ("fopen")));
int replace_mkdir (const char *path, mode_t mode) __asm__("mkdir");
char *replace_getenv (const char *name) __asm__("getenv");
size_t replace_fwrite (const void *data, size_t size, size_t n, FILE *stream) __asm__("fwrite");

/* Looks up the C library's own function of that name, once. */
#define FIND_REAL(pointer, name)                                                                   \
  if (!(pointer))                                                                                  \
  *(void **) &(pointer) = dlsym (RTLD_NEXT, (name))

static int dump_fd = -1;

static bool
has_prefix (const char *text, const char *prefix)
{
  return strncmp (text, prefix, strlen (prefix)) == 0;
}

/* The sampler has added the last entry of that name. An earlier one is the user's. */
static void
restore_environment (void)
{
  char **added = NULL;

  for (char **entry = environ; *entry; entry++)
    if (has_prefix (*entry, PRELOAD_PREFIX))
      added = entry;
  for (; added && *added; added++)
    added[0] = added[1];
}

/* V8 complains on standard error of an option that it does not know. */
static void
set_v8_options_quietly (void)
{
  int saved_fd = dup (STDERR_FILENO);

  close (STDERR_FILENO);
  for (size_t i = 0; i < sizeof v8_options / sizeof *v8_options; i++)
    set_v8_options (v8_options[i]);
  clearerr (stderr);
  dup2 (saved_fd, STDERR_FILENO);
  close (saved_fd);
}

__attribute__ ((constructor)) static void
start (void)
{
  restore_environment ();
  if (set_v8_options)
    set_v8_options_quietly ();
}

/* Only the first file of that name is the runtime's. */
static bool
is_dump (const char *path, int flags)
{
  char v8_path[32];

  if (dump_fd >= 0 || !(flags & O_CREAT))
    return false;
  if (!set_v8_options)
    return has_prefix (path, NO_FOLDER);
  snprintf (v8_path, sizeof v8_path, "./jit-%d.dump", getpid ());
  return strcmp (path, v8_path) == 0;
}

int
replace_open (const char *path, int flags, ...)
{
  static int (*real_open) (const char *path, int flags, ...);
  bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
  va_list arguments;
  mode_t mode;

  if (is_dump (path, flags))
    {
      dump_fd = memfd_create (strrchr (path, '/') + 1, MFD_CLOEXEC);
      return dump_fd;
    }
  va_start (arguments, flags);
  mode = has_mode ? va_arg (arguments, mode_t) : 0;
  va_end (arguments);
  FIND_REAL (real_open, "open");
  return real_open (path, flags, mode);
}

/* Unless its log is a regular file, V8 writes it to standard output. So it gets one that it can
 * only read, and gives up at the first line. */
FILE *
replace_fopen (const char *path, const char *mode)
{
  static FILE *(*real_fopen) (const char *path, const char *mode);

  FIND_REAL (real_fopen, "fopen");
  if (path && has_prefix (path, NO_FOLDER))
    return real_fopen ("/proc/self/cmdline", "re");
  return real_fopen (path, mode);
}

int
replace_mkdir (const char *path, mode_t mode)
{
  static int (*real_mkdir) (const char *path, mode_t mode);

  FIND_REAL (real_mkdir, "mkdir");
  return has_prefix (path, NO_FOLDER) ? 0 : real_mkdir (path, mode);
}

/* Julia asks for these two before it opens the dump, and so before any script can. */
char *
replace_getenv (const char *name)
{
  static char *(*real_getenv) (const char *name);

  if (!set_v8_options && dump_fd < 0)
    {
      if (strcmp (name, "ENABLE_JITPROFILING") == 0)
        return (char *) "1";
      if (strcmp (name, "JITDUMPDIR") == 0)
        return (char *) NO_FOLDER;
    }
  FIND_REAL (real_getenv, "getenv");
  return real_getenv (name);
}

/* Follows what V8 writes to the dump, which it does under a lock, and with the header of a record
 * in one piece. Returns whether a record of code ends with these bytes. */
static bool
ends_code_record (const void *bytes, size_t length)
{
  static size_t n_bytes_left;
  uint32_t kind_and_size[2];

  if (n_bytes_left > 0)
    {
      n_bytes_left -= length < n_bytes_left ? length : n_bytes_left;
      return n_bytes_left == 0;
    }
  if (length != CODE_HEADER_BYTES)
    return false;
  memcpy (kind_and_size, bytes, sizeof kind_and_size);
  if (kind_and_size[0] == KIND_CODE && kind_and_size[1] > length)
    n_bytes_left = kind_and_size[1] - length;
  return false;
}

/* V8 never flushes the dump. The hottest code is compiled last, so it would have no name while the
 * program runs, nor after a signal has ended it. */
size_t
replace_fwrite (const void *data, size_t size, size_t n, FILE *stream)
{
  static size_t (*real_fwrite) (const void *data, size_t size, size_t n, FILE *stream);
  size_t n_written;

  FIND_REAL (real_fwrite, "fwrite");
  n_written = real_fwrite (data, size, n, stream);
  if (dump_fd >= 0 && fileno (stream) == dump_fd && ends_code_record (data, size * n))
    fflush (stream);
  return n_written;
}

/* Loaded into every program of a command. If that is "java", it starts it again with the options
 * for Flight Recorder. JAVA_TOOL_OPTIONS would reach every JVM too, but each announces it among the
 * program's output, and no one set of options suits all versions.
 *
 * HOTLINE_JFR_SETTINGS names the settings. HOTLINE_JFR names a folder, in which each JVM leaves a
 * file as it ends, and keeps the chunks so far under "repository" until then.
 */

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* From this version on, the announcement is a log message, which an option switches off. */
#define FIRST_QUIET_VERSION 17
#define ANNOUNCEMENT "Started recording "
#define MAX_OPTIONS 5

typedef ssize_t (*Write) (int fd, const void *data, size_t length);

static bool awaits_announcement;

ssize_t replace_write (int fd, const void *data, size_t length) __asm__("write");
const char *get_asan_options (void) __asm__("__asan_default_options");

/* AddressSanitizer would otherwise refuse to start a program that has this library before its own,
 * for fear that malloc() is replaced. */
const char *
get_asan_options (void)
{
  return "verify_asan_link_order=0";
}

/* dlsym() is not safe in a signal handler, so the constructor asks first. */
static Write
get_real_write (void)
{
  static Write real_write;

  if (!real_write)
    real_write = (Write) dlsym (RTLD_NEXT, "write");
  return real_write;
}

/* Older versions print their announcement to the program's own output, whatever the options. */
ssize_t
replace_write (int fd, const void *data, size_t length)
{
  if (awaits_announcement && fd == STDOUT_FILENO && length > strlen (ANNOUNCEMENT)
      && memcmp (data, ANNOUNCEMENT, strlen (ANNOUNCEMENT)) == 0)
    {
      awaits_announcement = false;
      return (ssize_t) length;
    }
  return get_real_write () (fd, data, length);
}

/* `java` is the path of the launcher, which ends in "/bin/java". */
static void
name_in_home (char *path, const char *java, const char *name)
{
  snprintf (path, PATH_MAX, "%.*s/../%s", (int) (strlen (java) - strlen ("/java")), java, name);
}

/* A JVM without Flight Recorder would refuse the options, and not run at all. */
static bool
has_recorder (const char *java)
{
  char path[PATH_MAX], path_in_java_8[PATH_MAX];

  name_in_home (path, java, "lib/jfr");
  name_in_home (path_in_java_8, java, "jre/lib/jfr");
  return access (path, F_OK) == 0 || access (path_in_java_8, F_OK) == 0;
}

/* Returns 0 if it is not known, and 1 for Java 8. */
static long
read_version (const char *java)
{
  static const char key[] = "JAVA_VERSION=\"";
  char path[PATH_MAX], line[256];
  long version = 0;
  FILE *file;

  name_in_home (path, java, "release");
  file = fopen (path, "re");
  if (!file)
    return 0;
  while (fgets (line, sizeof line, file))
    if (strncmp (line, key, strlen (key)) == 0)
      version = strtol (line + strlen (key), NULL, 10);
  fclose (file);
  return version;
}

static bool
has_word (char **words, const char *word)
{
  for (; *words; words++)
    if (strcmp (*words, word) == 0)
      return true;
  return false;
}

/* Returns only if Java is to go on as it was started. The user's options come last, and so win. */
static void
restart (const char *java, int argc, char **argv, const char *folder, const char *settings)
{
  bool can_be_quiet = read_version (java) >= FIRST_QUIET_VERSION;
  char recording[3 * PATH_MAX], options[2 * PATH_MAX];
  const char **words;
  int n = 0;

  /* Without "maxsize", a long run would lose its start. */
  snprintf (recording, sizeof recording,
            "-XX:StartFlightRecording=settings=\"%s\",filename=\"%s\",maxsize=0", settings, folder);
  snprintf (options, sizeof options,
            "-XX:FlightRecorderOptions=stackdepth=2048,repository=\"%s/repository\"", folder);
  if (has_word (argv, recording))
    {
      awaits_announcement = !can_be_quiet;
      return;
    }

  words = calloc (argc + MAX_OPTIONS + 1, sizeof *words);
  if (!words)
    return;
  words[n++] = argv[0];
  words[n++] = recording;
  words[n++] = options;
  /* Otherwise compiled code has lines only where it can stop for the garbage collector. */
  words[n++] = "-XX:+UnlockDiagnosticVMOptions";
  words[n++] = "-XX:+DebugNonSafepoints";
  if (can_be_quiet)
    words[n++] = "-Xlog:jfr+startup=off";
  for (int i = 1; i < argc; i++)
    words[n++] = argv[i];
  execv (java, (char **) words);
  free ((void *) words);
}

/* glibc passes the program's arguments to a constructor. */
__attribute__ ((constructor)) static void
start (int argc, char **argv)
{
  const char *folder = getenv ("HOTLINE_JFR");
  const char *settings = getenv ("HOTLINE_JFR_SETTINGS");
  char program[PATH_MAX] = "";
  const char *name;

  get_real_write ();
  if (!folder || !settings || readlink ("/proc/self/exe", program, sizeof program - 1) < 0)
    return;
  name = strrchr (program, '/');
  if (!name || strcmp (name, "/java") != 0 || !has_recorder (program))
    return;
  /* Scripts ask for "java -version", which runs no program. */
  if (argc > 2 || (argc == 2 && argv[1][0] != '-'))
    restart (program, argc, argv, folder, settings);
}

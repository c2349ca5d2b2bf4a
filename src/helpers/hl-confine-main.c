/* Usage: hotline-confine [FOLDER... -- COMMAND...]
 *
 * Runs a command that can write only under the folders. It uses Landlock, which takes neither
 * privileges nor user namespaces. Where the kernel lacks that, the command runs unconfined; without
 * arguments, the exit status says which it would be.
 */

#include <fcntl.h>
#include <linux/landlock.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXIT_NOT_STARTED 127
/* Landlock's first version forbids moving a file between folders altogether. */
#define LEAST_VERSION 2
#define TRUNCATE_VERSION 3
/* Older headers lack these two rights. */
#define ACCESS_REFER (1ULL << 13)
#define ACCESS_TRUNCATE (1ULL << 14)
#define ACCESS_TO_WRITE                                                                            \
  (LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE  \
   | LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK      \
   | LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_SYM | ACCESS_REFER)

/* Grants access to a file, or to all under a folder. A path that is missing needs no rule. */
static void
allow (int rules, const char *path, __u64 access)
{
  struct landlock_path_beneath_attr rule = { .allowed_access = access,
                                             .parent_fd = open (path, O_PATH | O_CLOEXEC) };
  struct stat info;

  if (rule.parent_fd < 0)
    return;
  if (fstat (rule.parent_fd, &info) == 0 && !S_ISDIR (info.st_mode))
    rule.allowed_access &= LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE;
  syscall (SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
  close (rule.parent_fd);
}

/* Returns 0, or -1 with errno set. */
static int
confine (long version, char **folders, int n_folders)
{
  __u64 access = ACCESS_TO_WRITE | (version >= TRUNCATE_VERSION ? ACCESS_TRUNCATE : 0);
  struct landlock_ruleset_attr handled = { .handled_access_fs = access };
  int rules = (int) syscall (SYS_landlock_create_ruleset, &handled, sizeof handled, 0);

  if (rules < 0 || prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
    return -1;
  for (int i = 0; i < n_folders; i++)
    allow (rules, folders[i], access);
  allow (rules, "/dev", access);
  /* The standard streams may be redirected to files anywhere. */
  allow (rules, "/dev/stdout", access);
  allow (rules, "/dev/stderr", access);
  return (int) syscall (SYS_landlock_restrict_self, rules, 0);
}

int
main (int argc, char **argv)
{
  long version = syscall (SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
  int end = 1; /* of the folders */

  while (end < argc && strcmp (argv[end], "--") != 0)
    end++;
  if (argc == 1)
    return version >= LEAST_VERSION ? EXIT_SUCCESS : EXIT_FAILURE;
  if (end + 1 >= argc)
    return EXIT_FAILURE;
  if (version < LEAST_VERSION || confine (version, argv + 1, end - 1) == 0)
    execvp (argv[end + 1], argv + end + 1);
  perror ("hotline-confine");
  return EXIT_NOT_STARTED;
}

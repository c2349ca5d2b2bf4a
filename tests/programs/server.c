/* Usage: server [TRAIT...]
 *        server client [REQUEST]
 * A server on the Unix socket "socket", which is slow to start. It writes its number to the file
 * "pid" once it listens, and "politely" to "ended" at SIGTERM. Its traits are:
 *
 *   daemon    it goes into the background first
 *   worker    a child of it answers the requests
 *   tidy      a thread of it works and sleeps by turns
 *   stubborn  it ignores SIGTERM
 *
 * A request is "work", "sleep", "quit" or "crash". The client fails unless it is answered. */

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

/* Ends a server that a failed test has left behind. */
#define LONGEST_LIFE_S 300

static const struct sockaddr_un address = { .sun_family = AF_UNIX, .sun_path = "socket" };
static volatile unsigned sink;

static inline __attribute__ ((always_inline)) void
spin (void)
{
  for (clock_t start = clock (); clock () - start < CLOCKS_PER_SEC / 5;)
    for (unsigned i = 0; i < 1000000; i++)
      sink += i;
}

static __attribute__ ((noinline)) void
warm_up (void)
{
  spin ();
  usleep (300000);
}

static __attribute__ ((noinline)) void
answer (void)
{
  spin ();
}

static void *
tidy (void *unused)
{
  while (usleep (5000) == 0)
    for (unsigned i = 0; i < 1000000; i++)
      sink += i;
  return NULL;
}

static int
ask (const char *request)
{
  int fd = socket (AF_UNIX, SOCK_STREAM, 0);
  char reply;

  if (connect (fd, (const struct sockaddr *) &address, sizeof address) != 0
      || write (fd, request, 1) != 1 || read (fd, &reply, 1) != 1)
    {
      fputs ("no answer\n", stderr);
      return 3;
    }
  printf ("client %d was answered\n", getpid ());
  return 0;
}

static void
serve (int listener)
{
  for (char request = 0; request != 'q';)
    {
      int fd = accept (listener, NULL, NULL);

      if (read (fd, &request, 1) != 1)
        continue;
      if (request == 'c')
        abort ();
      if (request == 's')
        sleep (1);
      answer ();
      send (fd, "", 1, MSG_NOSIGNAL);
      close (fd);
    }
}

/* The status is not 0, as with many servers that a signal ends. */
static void
end_politely (int number)
{
  int fd = open ("ended", O_WRONLY | O_CREAT, 0600);

  exit (write (fd, "politely", strlen ("politely")) > 0 ? 1 : 2);
}

static bool
has_trait (char **argv, const char *trait)
{
  while (*++argv)
    if (strcmp (*argv, trait) == 0)
      return true;
  return false;
}

int
main (int argc, char **argv)
{
  int listener = socket (AF_UNIX, SOCK_STREAM, 0);
  FILE *pid_file;

  if (argc > 1 && strcmp (argv[1], "client") == 0)
    return ask (argc > 2 ? argv[2] : "work");
  if (has_trait (argv, "daemon") && daemon (true, false) != 0)
    return 1;
  alarm (LONGEST_LIFE_S);
  setrlimit (RLIMIT_CORE, &(struct rlimit){ 0 });
  signal (SIGTERM, has_trait (argv, "stubborn") ? SIG_IGN : end_politely);
  warm_up ();

  unlink (address.sun_path);
  if (bind (listener, (const struct sockaddr *) &address, sizeof address) != 0
      || listen (listener, 1) != 0)
    return 1;
  if (has_trait (argv, "worker") && fork () == 0)
    {
      prctl (PR_SET_PDEATHSIG, SIGKILL);
      serve (listener);
      return 0;
    }
  if (has_trait (argv, "tidy"))
    pthread_create (&(pthread_t){ 0 }, NULL, tidy, NULL);
  pid_file = fopen ("pid", "w");
  fprintf (pid_file, "%d", getpid ());
  fclose (pid_file);
  while (has_trait (argv, "worker"))
    pause ();
  serve (listener);
  return 0;
}

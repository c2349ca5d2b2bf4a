/* Spends known amounts of time in known places. The first argument picks the workload. */

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* These two macros keep a function on the stack: it is not inlined, and its last call does not
 * become a jump. */
#define FRAME __attribute__ ((noipa))
#define BARRIER() __asm__ volatile("" ::: "memory")

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work_came = PTHREAD_COND_INITIALIZER;

static double
get_cpu_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

FRAME static void
burn (double ms)
{
  for (double end = get_cpu_ms () + ms; get_cpu_ms () < end;)
    for (volatile int i = 0; i < 10000; i++)
      ;
}

#define BURNER(name)                                                                               \
  FRAME void name (double ms)                                                                      \
  {                                                                                                \
    burn (ms);                                                                                     \
    BARRIER ();                                                                                    \
  }

BURNER (heavy)
BURNER (light)
BURNER (in_thread)
BURNER (in_child)
BURNER (in_library)

FRAME static void
doze (void)
{
  usleep (1500000); /* the wait */
  BARRIER ();
}

FRAME static void *
idle (void *unused)
{
  pthread_mutex_lock (&lock);
  while (pthread_cond_wait (&work_came, &lock) == 0)
    ;
  return unused;
}

FRAME static void *
contend (void *unused)
{
  pthread_mutex_lock (&lock);
  pthread_mutex_unlock (&lock);
  return unused;
}

static void *
work (void *unused)
{
  in_thread (200);
  return unused;
}

static void *
become_shell (void *command)
{
  execl ("/bin/sh", "sh", "-c", command, NULL);
  return NULL;
}

FRAME static void
descend (int depth)
{
  volatile char room[256] = { 0 };

  if (depth > 0)
    descend (depth - 1);
  else
    heavy (200);
  room[0]++;
}

static pthread_t
start (void *(*function) (void *), void *data)
{
  pthread_t thread;

  pthread_create (&thread, NULL, function, data);
  return thread;
}

/* Sends the recorder a command, as hotline.h does, and waits for its acknowledgement. */
static void
send_command (const char *text)
{
  int control = open (getenv ("HOTLINE_CONTROL") ?: "", O_WRONLY);
  int answers = open (getenv ("HOTLINE_ACKNOWLEDGEMENT") ?: "", O_RDONLY);
  char answer[5];

  if (write (control, text, strlen (text)) < 0 || read (answers, answer, sizeof answer) != 5)
    exit (1);
}

static void
run_family (const char *library)
{
  void *handle = dlopen (library, RTLD_NOW);
  void (*function) (double) = handle ? dlsym (handle, "in_library") : NULL;
  pthread_t thread = start (work, NULL);

  if (fork () == 0)
    {
      in_child (200);
      _exit (0);
    }
  if (function)
    function (200);
  pthread_join (thread, NULL);
  wait (NULL);
}

int
main (int argc, char **argv)
{
  const char *mode = argc > 1 ? argv[1] : "";
  const char *argument = argc > 2 ? argv[2] : "";

  for (int i = 0; strcmp (argument, "pool") == 0 && i < 16; i++)
    start (idle, NULL);

  if (strcmp (mode, "callers") == 0)
    for (int i = 0; i < 40; i++)
      {
        heavy (45);
        light (5);
      }
  else if (strcmp (mode, "wait") == 0)
    doze ();
  else if (strcmp (mode, "burn") == 0)
    heavy (300);
  else if (strcmp (mode, "deep") == 0)
    descend (2000);
  else if (strcmp (mode, "family") == 0)
    run_family (argument);
  else if (strcmp (mode, "exec") == 0)
    pthread_join (start (become_shell, (char *) argument), NULL);
  else if (strcmp (mode, "lock") == 0)
    {
      pthread_mutex_lock (&lock);
      start (contend, NULL);
      heavy (400);
    }
  else if (strcmp (mode, "die") == 0)
    {
      heavy (200);
      raise ((int) strtol (argument, NULL, 10));
    }
  else if (strcmp (mode, "region") == 0)
    {
      light (100);
      send_command ("enable\n");
      heavy (200);
      send_command ("disable\n");
      light (100);
    }
  else if (strcmp (mode, "until") == 0)
    while (access (argument, F_OK) != 0)
      heavy (10);
  else if (strcmp (mode, "leak") == 0)
    {
      start (idle, NULL);
      heavy (200);
      for (int i = 0; *argument && i < 100; i++)
        printf ("%p\n", malloc (100));
    }
  return 0;
}

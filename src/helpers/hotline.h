/* Switches Hotline's recording off and on, under its sampler, perf, gprof and Callgrind. It needs
 * no library, and does nothing when the program runs alone.
 *
 *   C and C++:  hotline_resume (); … hotline_pause ();
 *   Fortran:    call hotline_resume … call hotline_pause
 *
 * In Fortran, include this file after the "contains" of the program, module or procedure that makes
 * the calls, in a file that is preprocessed, such as one whose name ends in ".F90".
 *
 * A call switches all threads, and returns once that is done. Calls do not nest.
 */

#if !defined __GFORTRAN__ && !defined __FLANG && !defined __flang__ && !defined HOTLINE_FORTRAN
#ifndef HOTLINE_H
#define HOTLINE_H

#ifdef __linux__

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HOTLINE_FUNCTION_ static __inline__ __attribute__ ((unused, no_instrument_function))
#define HOTLINE_PATIENCE_MS_ 5000

/* gprof's moncontrol() is declared under another name, since some versions of the C library declare
 * it and others do not. */
extern void hotline_moncontrol_ (int is_on) __asm__("moncontrol") __attribute__ ((weak));

/* Sends an order to the sampler or perf through one FIFO, and waits for the answer on the other.
 * Opening without blocking fails if no recorder listens. */
HOTLINE_FUNCTION_ void
hotline_tell_sampler_ (const char *control, const char *acknowledgement, int is_on)
{
  const char *order = is_on ? "enable\n" : "disable\n";
  int fd = open (control, O_WRONLY | O_NONBLOCK);
  struct pollfd answer;
  char text[5];

  if (fd < 0)
    return;
  answer.fd = open (acknowledgement, O_RDONLY | O_NONBLOCK);
  answer.events = POLLIN;
  if (answer.fd >= 0 && write (fd, order, strlen (order)) > 0)
    do
      {
        int n_ready = poll (&answer, 1, HOTLINE_PATIENCE_MS_);

        if (n_ready == 0)
          break;
        if (n_ready > 0 && read (answer.fd, text, sizeof text) >= 0)
          break;
      }
    while (errno == EINTR || errno == EAGAIN);
  if (answer.fd >= 0)
    close (answer.fd);
  close (fd);
}

/* Valgrind takes a series of rotations that change nothing as a request. */
HOTLINE_FUNCTION_ void
hotline_ask_callgrind_ (unsigned long number)
{
  volatile unsigned long request[6] = { 0 };

  request[0] = number;
#if defined __x86_64__
  __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi; "
                   "xchgq %%rbx, %%rbx"
                   :
                   : "a"(request)
                   : "rdx", "cc", "memory");
#elif defined __aarch64__
  __asm__ volatile("mov x4, %0; ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; "
                   "ror x12, x12, #61; orr x10, x10, x10"
                   :
                   : "r"(request)
                   : "x3", "x4", "cc", "memory");
#else
  (void) request;
#endif
}

/* The numbers are those of Callgrind's requests to start and to stop instrumenting. */
HOTLINE_FUNCTION_ void
hotline_tell_callgrind_ (int is_on)
{
  hotline_ask_callgrind_ (is_on ? 0x43540004 : 0x43540005);
}

HOTLINE_FUNCTION_ void
hotline_switch_ (int is_on)
{
  const char *control = getenv ("HOTLINE_CONTROL");
  const char *acknowledgement = getenv ("HOTLINE_ACKNOWLEDGEMENT");
  int old_errno = errno;

  if (control && acknowledgement)
    hotline_tell_sampler_ (control, acknowledgement, is_on);
  if (getenv ("HOTLINE_GPROF") && hotline_moncontrol_)
    hotline_moncontrol_ (is_on);
  if (getenv ("HOTLINE_CALLGRIND"))
    hotline_tell_callgrind_ (is_on);
  errno = old_errno;
}

#else
#define HOTLINE_FUNCTION_ static inline
#define hotline_switch_(is_on) ((void) 0)
#endif

HOTLINE_FUNCTION_ void
hotline_pause (void)
{
  hotline_switch_ (0);
}

HOTLINE_FUNCTION_ void
hotline_resume (void)
{
  hotline_switch_ (1);
}

#endif
#else
/* Fortran cannot make Valgrind's requests, so it calls the library that Hotline preloads for that.
 * The code suits both fixed and free form, so no line can be continued or pass column 72. Hence the
 * short names: a and b are the values of variables, i and j the units of the FIFOs, s a status. */
/* clang-format off */
      subroutine hotline_pause()
        call hotline_switch(0, 'disable')
      end subroutine

      subroutine hotline_resume()
        call hotline_switch(1, 'enable')
      end subroutine

      subroutine hotline_switch(is_on, order)
        use, intrinsic :: iso_c_binding
        integer(c_int), intent(in) :: is_on
        character(*), intent(in) :: order
        interface
          function dlsym(handle, name) bind(c)
            import
            type(c_ptr), value :: handle
            character(kind=c_char) :: name(*)
            type(c_funptr) :: dlsym
          end function
          subroutine moncontrol(mode) bind(c)
            import
            integer(c_int), value :: mode
          end subroutine
        end interface
        procedure(moncontrol), pointer :: switch
        type(c_funptr) :: found
        character(4096) :: a, b
        character(5) :: answer
        integer :: i, j, s

        call get_environment_variable('HOTLINE_GPROF', a)
        if (a /= '') call moncontrol(is_on)

        call get_environment_variable('HOTLINE_CALLGRIND', a)
        if (a /= '') then
          found = dlsym(c_null_ptr, 'hotline_preloaded'//c_null_char)
          call c_f_procpointer(found, switch)
          if (c_associated(found)) call switch(is_on)
        end if

        call get_environment_variable('HOTLINE_CONTROL', a)
        call get_environment_variable('HOTLINE_ACKNOWLEDGEMENT', b)
        if (a == '' .or. b == '') return
        open(newunit=i, file=a, status='old', access='stream', iostat=s)
        if (s /= 0) return
        open(newunit=j, file=b, status='old', access='stream', iostat=s)
        if (s == 0) then
          write(i, iostat=s) order//achar(10)
          flush(i)
          read(j, iostat=s) answer
          close(j)
        end if
        close(i)
      end subroutine
        /* clang-format on */
#endif

! Works before, inside and after the part that is to be recorded, as region.c does.
module work
  real, volatile :: sink = 0
contains
  subroutine before()
    call cpu_time(start)
    do while (is_early(start))
      do i = 1, 200000; sink = sink + 1; end do
    end do
  end subroutine

  subroutine inside()
    call cpu_time(start)
    do while (is_early(start))
      do i = 1, 200000; sink = sink + 2; end do
    end do
  end subroutine

  subroutine after()
    call cpu_time(start)
    do while (is_early(start))
      do i = 1, 200000; sink = sink + 3; end do
    end do
  end subroutine

  logical function is_early(start)
    call cpu_time(time)
    is_early = time < start + 0.1
  end function
end module

program region
  use work
  call before
  call hotline_resume
  call inside
  call hotline_pause
  call after
  print '(a)', 'done'
contains
#include "hotline.h"
end program

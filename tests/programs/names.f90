! Has a procedure in a module, whose symbol gfortran decorates.
module solver
contains
  subroutine relax(x)
    real, intent(inout) :: x
    x = x / 2
  end subroutine
end module

program heat
  use solver
  real :: x = 8
  call relax(x)
  call relax(x)
end program

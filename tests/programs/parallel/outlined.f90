! OpenMP's directives in a procedure of a module, and in the main program.
module solver
contains
  subroutine relax(x)
    real, intent(inout) :: x(1000)
    !$omp parallel do ! first
    do i = 1, 1000
      x(i) = sin(x(i))
    end do
    !$omp parallel do ! second
    do i = 1, 1000
      x(i) = x(i) / 2
    end do
  end subroutine
end module

program heat
  use solver
  real :: x(1000) = 8
  call relax(x)
  !$omp parallel do ! in the program
  do i = 1, 1000
    x(i) = cos(x(i))
  end do
  print *, x(1)
end program

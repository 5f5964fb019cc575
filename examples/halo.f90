! examples/halo.f90: a pattern drifts down a periodic grid, of which each rank has a band of rows.
! A row is not contiguous in Fortran. osc takes the sections as they are.
!
!     gfortran halo.f90 $(pkg-config --cflags --libs osc-fortran) -o halo && oscrun -n 4 ./halo
program halo
  use osc
  implicit none

  integer, parameter :: rows = 8, columns = 16, steps = 21
  type(osc_team) :: world
  type(osc_win) :: win
  integer, pointer :: band(:, :) ! row 1 is a copy of the last row of the rank above
  integer :: me, ranks, step, wrong

  call osc_init(world)
  me = osc_rank(world)
  ranks = osc_size(world)
  call osc_win_allocate(world, [rows + 1, columns], band, win)
  band(2:, :) = pattern(0)

  do step = 1, steps
    call osc_fence(win)
    call osc_put(win, modulo(me + 1, ranks), band(1, :), band(rows + 1, :))
    call osc_fence(win)
    band(2:, :) = band(:rows, :)
  end do

  call osc_allreduce(world, count(band(2:, :) /= pattern(steps)), wrong, OSC_SUM)
  if (me == 0) print '(i0, a, i0, a)', wrong, " cells are wrong on ", ranks, " ranks"
  call osc_win_free(win)
  call osc_finalize(world)
  if (wrong > 0) error stop 1

contains

  ! This rank's band after so many steps.
  function pattern(shift)
    integer, intent(in) :: shift
    integer :: pattern(rows, columns), i, j

    do concurrent(i=1:rows, j=1:columns)
      pattern(i, j) = columns*modulo(me*rows + i - shift, ranks*rows) + j
    end do
  end function
end program

! test/fortran/careless.f90: one rank makes a mistake and asks for no status, which ends the job.
program careless
  use osc
  implicit none

  type(osc_team) :: world
  type(osc_win) :: win
  real, pointer :: a(:)

  call osc_init(world)
  call osc_win_allocate(world, 1, a, win)
  call osc_fence(win)
  if (osc_rank(world) == 1) call osc_put(win, 0, 0, 1)
  call osc_fence(win)
  call osc_win_free(win)
  call osc_finalize(world)
end program

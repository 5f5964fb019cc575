! fortran/allocate.inc: osc_win_allocate for pointers to ELEMENT. One of assumed rank would do,
! but gfortran then warns its callers that they read an undefined pointer.
  use osc__handles
  implicit none
  private
  public :: osc_win_allocate

  ELEMENT, parameter :: element = 0

  interface osc_win_allocate
    procedure rank1, rank2, rank3, rank4, rank5, rank6, rank7
  end interface

contains

  subroutine rank1(team, shape, array, win, status)
    ELEMENT, pointer, intent(out) :: array(:)
#include "fortran/allocate_body.inc"
  end subroutine

  subroutine rank2(team, shape, array, win, status)
    ELEMENT, pointer, intent(out) :: array(:, :)
#include "fortran/allocate_body.inc"
  end subroutine

  subroutine rank3(team, shape, array, win, status)
    ELEMENT, pointer, intent(out) :: array(:, :, :)
#include "fortran/allocate_body.inc"
  end subroutine

  subroutine rank4(team, shape, array, win, status)
    ELEMENT, pointer, intent(out) :: array(:, :, :, :)
#include "fortran/allocate_body.inc"
  end subroutine

  subroutine rank5(team, shape, array, win, status)
    ELEMENT, pointer, intent(out) :: array(:, :, :, :, :)
#include "fortran/allocate_body.inc"
  end subroutine

  subroutine rank6(team, shape, array, win, status)
    ELEMENT, pointer, intent(out) :: array(:, :, :, :, :, :)
#include "fortran/allocate_body.inc"
  end subroutine

  subroutine rank7(team, shape, array, win, status)
    ELEMENT, pointer, intent(out) :: array(:, :, :, :, :, :, :)
#include "fortran/allocate_body.inc"
  end subroutine
#undef ELEMENT

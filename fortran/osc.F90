! fortran/osc.F90: the module osc. Each procedure is its namesake in C, with arrays in place of
! addresses, counts and datatypes. Without `status`, a failure prints its cause and stops the job.
module osc__handles
  use, intrinsic :: iso_c_binding
  implicit none

  type, bind(c) :: osc_team
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(c) :: osc_win
    type(c_ptr) :: handle = c_null_ptr
    type(c_ptr) :: base = c_null_ptr
    integer(c_size_t), private :: bytes = 0, element_bytes = 0
    integer(c_int), private :: element_type = 0
  end type

  type, bind(c) :: osc_request
    type(c_ptr) :: handle = c_null_ptr
  end type

  interface
    subroutine osc__f_win_allocate(team, shape, element, dimensions, extents, win, status) &
        bind(c)
      import
      type(osc_team), intent(in) :: team
      type(*), intent(in) :: shape(..), element(..)
      integer(c_int), value :: dimensions
      integer(c_size_t), intent(out) :: extents(*)
      type(osc_win), intent(out) :: win
      integer(c_int), intent(out), optional :: status
    end subroutine
  end interface
end module

! osc_win_allocate(team, shape, array, win, status) points `array` at new zeros. A pointer cannot
! be of assumed type, so each type has a module, and their generic interfaces merge.
module osc__int8
#define ELEMENT integer(c_int8_t)
#include "fortran/allocate.inc"
end module

module osc__int16
#define ELEMENT integer(c_int16_t)
#include "fortran/allocate.inc"
end module

module osc__int32
#define ELEMENT integer(c_int32_t)
#include "fortran/allocate.inc"
end module

module osc__int64
#define ELEMENT integer(c_int64_t)
#include "fortran/allocate.inc"
end module

module osc__real32
#define ELEMENT real(c_float)
#include "fortran/allocate.inc"
end module

module osc__real64
#define ELEMENT real(c_double)
#include "fortran/allocate.inc"
end module

module osc__complex32
#define ELEMENT complex(c_float_complex)
#include "fortran/allocate.inc"
end module

module osc__complex64
#define ELEMENT complex(c_double_complex)
#include "fortran/allocate.inc"
end module

module osc
  use, intrinsic :: iso_c_binding, only: c_bool, c_double, c_int, c_int64_t
  use osc__handles, only: osc_request, osc_team, osc_win
  use osc__int8
  use osc__int16
  use osc__int32
  use osc__int64
  use osc__real32
  use osc__real64
  use osc__complex32
  use osc__complex64
  implicit none
  private :: c_bool, c_double, c_int, c_int64_t

  ! osc_status
  enum, bind(c)
    enumerator :: OSC_OK, OSC_ERR_ARG, OSC_ERR_RANK, OSC_ERR_RANGE, OSC_ERR_TYPE, OSC_ERR_OP, &
      OSC_ERR_SYNC, OSC_ERR_NO_MEMORY, OSC_ERR_LIMIT, OSC_ERR_UNSUPPORTED, OSC_ERR_TIMEOUT, &
      OSC_ERR_PEER_FAILED, OSC_ERR_TRANSPORT, OSC_ERR_BOOTSTRAP, OSC_ERR_PROTOCOL
  end enum

  ! osc_op
  enum, bind(c)
    enumerator :: OSC_SUM, OSC_PROD, OSC_MIN, OSC_MAX, OSC_MINLOC, OSC_MAXLOC, OSC_LAND, &
      OSC_LOR, OSC_LXOR, OSC_BAND, OSC_BOR, OSC_BXOR, OSC_REPLACE, OSC_NO_OP
  end enum

  ! osc_lock_kind
  enum, bind(c)
    enumerator :: OSC_LOCK_SHARED, OSC_LOCK_EXCLUSIVE
  end enum

  ! Promises, to be added up for `mode`.
  enum, bind(c)
    enumerator :: OSC_MODE_NOCHECK = 1, OSC_MODE_NOSTORE = 2, OSC_MODE_NOPUT = 4, &
      OSC_MODE_NOPRECEDE = 8, OSC_MODE_NOSUCCEED = 16
  end enum

  ! The job, and teams.
  interface
    subroutine osc_init(world, status, timeout) bind(c, name="osc__f_init")
      import
      type(osc_team), intent(out) :: world
      integer(c_int), intent(out), optional :: status
      real(c_double), intent(in), optional :: timeout
    end subroutine

    subroutine osc_finalize(world, status) bind(c, name="osc__f_finalize")
      import
      type(osc_team), intent(inout) :: world
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_abort(team, code) bind(c, name="osc__f_abort")
      import
      type(osc_team), intent(in) :: team
      integer(c_int), value :: code
    end subroutine

    pure integer(c_int) function osc_rank(team) bind(c, name="osc__f_rank")
      import
      type(osc_team), intent(in) :: team
    end function

    pure integer(c_int) function osc_size(team) bind(c, name="osc__f_size")
      import
      type(osc_team), intent(in) :: team
    end function

    logical(c_bool) function osc_rank_failed(team, rank) bind(c, name="osc__f_rank_failed")
      import
      type(osc_team), intent(in) :: team
      integer(c_int), value :: rank
    end function

    subroutine osc_progress(team, status) bind(c, name="osc__f_progress")
      import
      type(osc_team), intent(in) :: team
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_team_split(parent, color, key, team, status) bind(c, name="osc__f_team_split")
      import
      type(osc_team), intent(in) :: parent
      integer(c_int), value :: color, key
      type(osc_team), intent(out) :: team
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_team_split_host(parent, team, status) bind(c, name="osc__f_team_split_host")
      import
      type(osc_team), intent(in) :: parent
      type(osc_team), intent(out) :: team
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_team_free(team, status) bind(c, name="osc__f_team_free")
      import
      type(osc_team), intent(inout) :: team
      integer(c_int), intent(out), optional :: status
    end subroutine
  end interface

  ! Collective calls.
  interface
    subroutine osc_barrier(team, status) bind(c, name="osc__f_barrier")
      import
      type(osc_team), intent(in) :: team
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_broadcast(team, root, data, status) bind(c, name="osc__f_broadcast")
      import
      type(osc_team), intent(in) :: team
      integer(c_int), value :: root
      type(*), intent(inout), contiguous :: data(..)
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_allgather(team, mine, all, status) bind(c, name="osc__f_allgather")
      import
      type(osc_team), intent(in) :: team
      type(*), intent(in), contiguous :: mine(..)
      type(*), intent(inout), contiguous :: all(..)
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_alltoall(team, from, to, status) bind(c, name="osc__f_alltoall")
      import
      type(osc_team), intent(in) :: team
      type(*), intent(in), contiguous :: from(..)
      type(*), intent(inout), contiguous :: to(..)
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_allreduce(team, mine, result, op, status) bind(c, name="osc__f_allreduce")
      import
      type(osc_team), intent(in) :: team
      type(*), intent(in), contiguous :: mine(..)
      type(*), intent(inout), contiguous :: result(..)
      integer(c_int), value :: op
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_scan(team, mine, result, op, status) bind(c, name="osc__f_scan")
      import
      type(osc_team), intent(in) :: team
      type(*), intent(in), contiguous :: mine(..)
      type(*), intent(inout), contiguous :: result(..)
      integer(c_int), value :: op
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_exscan(team, mine, result, op, status) bind(c, name="osc__f_exscan")
      import
      type(osc_team), intent(in) :: team
      type(*), intent(in), contiguous :: mine(..)
      type(*), intent(inout), contiguous :: result(..)
      integer(c_int), value :: op
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_reduce(team, root, mine, result, op, status) bind(c, name="osc__f_reduce")
      import
      type(osc_team), intent(in) :: team
      integer(c_int), value :: root, op
      type(*), intent(in), contiguous :: mine(..)
      type(*), intent(inout), contiguous :: result(..)
      integer(c_int), intent(out), optional :: status
    end subroutine
  end interface

  ! A window over a contiguous array of any type, which has the target attribute.
  interface
    subroutine osc_win_create(team, array, win, status) bind(c, name="osc__f_win_create")
      import
      type(osc_team), intent(in) :: team
      type(*), intent(inout), target, asynchronous :: array(..)
      type(osc_win), intent(out) :: win
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_win_free(win, status) bind(c, name="osc__f_win_free")
      import
      type(osc_win), intent(inout) :: win
      integer(c_int), intent(out), optional :: status
    end subroutine
  end interface

  ! Epochs and completion.
  interface
    subroutine osc_fence(win, status, mode) bind(c, name="osc__f_fence")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), intent(out), optional :: status
      integer(c_int), intent(in), optional :: mode
    end subroutine

    subroutine osc_post(win, ranks, status, mode) bind(c, name="osc__f_post")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), intent(in), contiguous :: ranks(:)
      integer(c_int), intent(out), optional :: status
      integer(c_int), intent(in), optional :: mode
    end subroutine

    subroutine osc_start(win, ranks, status, mode) bind(c, name="osc__f_start")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), intent(in), contiguous :: ranks(:)
      integer(c_int), intent(out), optional :: status
      integer(c_int), intent(in), optional :: mode
    end subroutine

    subroutine osc_complete(win, status) bind(c, name="osc__f_complete")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_wait(win, status) bind(c, name="osc__f_wait")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), intent(out), optional :: status
    end subroutine

    logical(c_bool) function osc_test(win, status) bind(c, name="osc__f_test")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), intent(out), optional :: status
    end function

    subroutine osc_lock(win, rank, kind, status, mode) bind(c, name="osc__f_lock")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), value :: rank, kind
      integer(c_int), intent(out), optional :: status
      integer(c_int), intent(in), optional :: mode
    end subroutine

    subroutine osc_lock_all(win, status, mode) bind(c, name="osc__f_lock_all")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), intent(out), optional :: status
      integer(c_int), intent(in), optional :: mode
    end subroutine

    subroutine osc_unlock(win, rank, status) bind(c, name="osc__f_unlock")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), value :: rank
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_flush(win, rank, status) bind(c, name="osc__f_flush")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), value :: rank
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_flush_local(win, rank, status) bind(c, name="osc__f_flush_local")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), value :: rank
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_order(win, rank, status) bind(c, name="osc__f_order")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), value :: rank
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_unlock_all(win, status) bind(c, name="osc__f_unlock_all")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_flush_all(win, status) bind(c, name="osc__f_flush_all")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_flush_local_all(win, status) bind(c, name="osc__f_flush_local_all")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_sync(win, status) bind(c, name="osc__f_sync")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), intent(out), optional :: status
    end subroutine
  end interface

  ! Operations. `where` is a displacement from 0, or a section of this rank's own window array,
  ! which stands for the same section of the target's. Without `request`, `from` is free and `old`
  ! is filled on return.
  interface
    subroutine osc_put(win, rank, where, from, status, notify, request) bind(c, name="osc__f_put")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), value :: rank
      type(*), intent(in), target :: where(..)
      type(*), intent(in), target, asynchronous :: from(..)
      integer(c_int), intent(out), optional :: status
      integer(c_int), intent(in), optional :: notify
      type(osc_request), intent(out), optional :: request
    end subroutine

    subroutine osc_get(win, rank, where, to, status, notify, request) bind(c, name="osc__f_get")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), value :: rank
      type(*), intent(in), target :: where(..)
      type(*), intent(inout), target, asynchronous :: to(..)
      integer(c_int), intent(out), optional :: status
      integer(c_int), intent(in), optional :: notify
      type(osc_request), intent(out), optional :: request
    end subroutine

    subroutine osc_accumulate(win, rank, where, from, op, status, notify, request) &
        bind(c, name="osc__f_accumulate")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), value :: rank, op
      type(*), intent(in), target :: where(..)
      type(*), intent(in), target, asynchronous :: from(..)
      integer(c_int), intent(out), optional :: status
      integer(c_int), intent(in), optional :: notify
      type(osc_request), intent(out), optional :: request
    end subroutine

    subroutine osc_get_accumulate(win, rank, where, from, old, op, status, notify, request) &
        bind(c, name="osc__f_get_accumulate")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), value :: rank, op
      type(*), intent(in), target :: where(..)
      type(*), intent(in), target, asynchronous :: from(..)
      type(*), intent(inout), target, asynchronous :: old(..)
      integer(c_int), intent(out), optional :: status
      integer(c_int), intent(in), optional :: notify
      type(osc_request), intent(out), optional :: request
    end subroutine

    subroutine osc_compare_and_swap(win, rank, disp, expected, desired, old, status) &
        bind(c, name="osc__f_compare_and_swap")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), value :: rank
      type(*), intent(in) :: disp(..), expected(..), desired(..)
      type(*), intent(inout), target, asynchronous :: old(..)
      integer(c_int), intent(out), optional :: status
    end subroutine

    subroutine osc_request_wait(request, status) bind(c, name="osc__f_request_wait")
      import
      type(osc_request), intent(inout) :: request
      integer(c_int), intent(out), optional :: status
    end subroutine

    logical(c_bool) function osc_request_test(request, status) bind(c, name="osc__f_request_test")
      import
      type(osc_request), intent(inout) :: request
      integer(c_int), intent(out), optional :: status
    end function
  end interface

  interface osc_fetch_and_op
    procedure osc_get_accumulate
  end interface

  ! Notified access.
  interface
    subroutine osc_notify(win, rank, counter, status) bind(c, name="osc__f_notify")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), value :: rank, counter
      integer(c_int), intent(out), optional :: status
    end subroutine

    integer(c_int64_t) function osc_counter_value(win, counter, status) &
        bind(c, name="osc__f_counter_value")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), value :: counter
      integer(c_int), intent(out), optional :: status
    end function

    subroutine osc_counter_wait(win, counter, at_least, status, seconds) &
        bind(c, name="osc__f_counter_wait")
      import
      type(osc_win), intent(in) :: win
      integer(c_int), value :: counter
      type(*), intent(in) :: at_least(..)
      integer(c_int), intent(out), optional :: status
      real(c_double), intent(in), optional :: seconds
    end subroutine
  end interface
end module

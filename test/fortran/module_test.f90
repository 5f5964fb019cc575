! test/fortran/module_test.f90: the module osc, on any number of ranks.
program module_test
  use, intrinsic :: iso_fortran_env, only: error_unit, int8, int16, int64, real32, real64
  use osc
  implicit none

  type :: particle
    real(real64) :: mass
    integer :: label
  end type

  type(osc_team) :: world
  integer :: me, ranks, next, previous

  call osc_init(world)
  me = osc_rank(world)
  ranks = osc_size(world)
  next = modulo(me + 1, ranks)
  previous = modulo(me - 1, ranks)

  call sections_travel_between_sections
  call expressions_are_safe_to_put
  call every_kind_accumulates
  call atomics_return_their_result
  call derived_types_and_their_components_travel
  call notices_and_requests_complete
  call post_and_start_pair_up
  call collectives_take_arrays
  call mistakes_give_a_status
  call osc_finalize(world)
  call check(osc_size(world) == 0, "a finalized handle is null")

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (holds) return
    write (error_unit, '(a, i0, 2a)') "rank ", me, ": failed: ", what
    error stop 1
  end subroutine

  pure function numbered(rank) result(a)
    integer, intent(in) :: rank
    integer :: a(4, 5, 3), i

    a = reshape([(1000*rank + i, i=1, size(a))], shape(a))
  end function

  subroutine sections_travel_between_sections
    integer, pointer :: a(:, :, :)
    integer, asynchronous :: fetched(4, 5, 3)
    integer :: mine(4, 5, 3), theirs(4, 5, 3), expected(4, 5, 3)
    type(osc_win) :: win

    call osc_win_allocate(world, [4, 5, 3], a, win)
    call check(all(lbound(a) == 1) .and. all(shape(a) == [4, 5, 3]) .and. all(a == 0), "new")
    mine = numbered(me)
    theirs = numbered(previous)
    call osc_fence(win)
    call osc_put(win, next, a(4:2:-2, 2:, 3), mine(1, 2:5, 1:3:2))
    call osc_put(win, next, 1_int64, mine(2, :, 2))
    call osc_put(win, next, a(1:0, 1, 1), mine(3:1, 1, 1))
    call osc_accumulate(win, next, a(3, :, 2), mine(4, 5:1:-1, 1), OSC_SUM)
    call osc_fence(win)
    expected = 0
    expected(4:2:-2, 2:, 3) = reshape(theirs(1, 2:5, 1:3:2), [2, 4])
    expected(2:4, 1, 1) = theirs(2, 1:3, 2)
    expected(1:2, 2, 1) = theirs(2, 4:5, 2)
    expected(3, :, 2) = theirs(4, 5:1:-1, 1)
    call check(all(a == expected), "puts of sections")

    a = mine
    fetched = 0
    call osc_fence(win)
    call osc_get(win, previous, a(2:3, :, 1), fetched(1:4:3, :, 2))
    call osc_fence(win, mode=OSC_MODE_NOSUCCEED)
    expected = 0
    expected(1:4:3, :, 2) = theirs(2:3, :, 1)
    call check(all(fetched == expected), "a get into a section")
    call osc_win_free(win)
  end subroutine

  subroutine expressions_are_safe_to_put
    integer, parameter :: n = 300000
    real(real64), pointer :: a(:, :)
    real(real64), allocatable :: b(:)
    type(osc_win) :: win
    integer :: i

    call osc_win_allocate(world, [n, 4], a, win)
    allocate (b, source=[(real(i, real64), i=1, n)])
    call osc_fence(win)
    do i = 1, 4
      call osc_put(win, next, (i - 1)*n, b*i)
    end do
    call osc_fence(win)
    do i = 1, 4
      call check(all(nint(a(:, i)) == nint(b)*i), "a put of a temporary")
    end do
    call osc_win_free(win)
  end subroutine

  subroutine every_kind_accumulates
    integer(int8), pointer :: i1(:)
    integer(int16), pointer :: i2(:)
    integer(int64), pointer :: i8(:, :, :, :, :, :, :)
    real(real32), pointer :: r4(:)
    complex(real32), pointer :: c4(:)
    complex(real64), pointer :: c8(:)
    type(osc_win) :: wins(6)
    integer :: i

    call osc_win_allocate(world, 2, i1, wins(1))
    call osc_win_allocate(world, 2_int64, i2, wins(2))
    call osc_win_allocate(world, [1, 1, 1, 1, 1, 1, 1], i8, wins(3))
    call osc_win_allocate(world, 1, r4, wins(4))
    call osc_win_allocate(world, 1, c4, wins(5))
    call osc_win_allocate(world, merge(1, 0, me == 0), c8, wins(6))
    do i = 1, 6
      call osc_fence(wins(i))
    end do
    call osc_accumulate(wins(1), 0, 0, [-1_int8, 2_int8], OSC_SUM)
    call osc_accumulate(wins(2), 0, 1, int(-me - 1, int16), OSC_MIN)
    call osc_accumulate(wins(3), 0, 0, ishft(1_int64, 40 + me), OSC_BOR)
    call osc_accumulate(wins(4), 0, 0, real(me + 1), OSC_MAX)
    call osc_accumulate(wins(5), 0, 0, (1.0, 2.0), OSC_SUM)
    call osc_accumulate(wins(6), 0, 0, (3.0_real64, 4.0_real64), OSC_REPLACE)
    do i = 1, 6
      call osc_fence(wins(i))
    end do
    if (me == 0) then
      call check(all(i1 == [-ranks, 2*ranks]) .and. all(i2 == [0, -ranks]), "short integers")
      call check(sum(i8) == (2_int64**ranks - 1)*2_int64**40, "long integers")
      call check(nint(r4(1)) == ranks .and. nint(aimag(c4(1))) == 2*ranks, "single precision")
      call check(nint(abs(c8(1))) == 5, "double complex")
    else
      call check(associated(c8) .and. size(c8) == 0, "an empty window")
    end if
    do i = 1, 6
      call osc_win_free(wins(i))
    end do
  end subroutine

  subroutine atomics_return_their_result
    integer, pointer :: a(:)
    type(osc_win) :: win
    integer :: ticket, old, total

    call osc_win_allocate(world, 2, a, win)
    call osc_lock(win, 0, OSC_LOCK_SHARED)
    call osc_fetch_and_op(win, 0, 0, 1, ticket, OSC_SUM)
    call osc_compare_and_swap(win, 0, 1, 0, me + 1, old)
    call osc_allreduce(world, 2**ticket, total, OSC_SUM)
    call check(total == 2**ranks - 1, "each rank draws another ticket")
    call osc_allreduce(world, merge(1, 0, old == 0), total, OSC_SUM)
    call check(total == 1, "one rank wins the swap")
    call osc_unlock(win, 0)
    call osc_win_free(win)
  end subroutine

  subroutine derived_types_and_their_components_travel
    type(particle), target, asynchronous :: particles(3)
    integer, pointer :: labels(:)
    type(osc_win) :: win

    particles = particle(0, 0)
    call osc_win_create(world, particles, win)
    call osc_fence(win)
    call osc_put(win, next, 1, particle(2, me + 7))
    call osc_fence(win)
    call check(all(particles%label == [0, previous + 7, 0]), "a put of a derived type")
    call osc_win_free(win)

    call osc_win_allocate(world, 3, labels, win)
    labels = [1, 2, 3]*(me + 1)
    call osc_fence(win)
    call osc_get(win, next, 0, particles%label)
    call osc_fence(win)
    call check(all(particles%label == [1, 2, 3]*(next + 1)), "a get into components")
    call check(all(nint(particles%mass) == [0, 2, 0]), "the other components")
    call osc_win_free(win)
  end subroutine

  subroutine notices_and_requests_complete
    integer, pointer :: a(:)
    integer, asynchronous :: back
    type(osc_win) :: win
    type(osc_request) :: request
    integer :: status

    call osc_win_allocate(world, 1, a, win)
    call osc_lock_all(win, mode=OSC_MODE_NOCHECK)
    call osc_put(win, next, 0, me + 5, notify=3)
    call osc_counter_wait(win, 3, 1)
    call check(a(1) == previous + 5, "the data of a notice")
    call check(osc_counter_value(win, 3) == 1, "the count")
    call osc_counter_wait(win, 3, 2, status, seconds=0.0_real64)
    call check(status == OSC_ERR_TIMEOUT, "a wait with a limit")
    call osc_flush(win, next)
    call osc_get(win, next, 0, back, request=request)
    call osc_request_wait(request)
    call check(back == me + 5, "a get with a request")
    call check(logical(osc_request_test(request)), "a finished request")
    call osc_unlock_all(win)
    call osc_win_free(win)
  end subroutine

  subroutine post_and_start_pair_up
    integer, pointer :: a(:)
    type(osc_win) :: win

    call osc_win_allocate(world, 1, a, win)
    call osc_post(win, [previous])
    call osc_start(win, [next])
    call osc_put(win, next, 0, me + 9)
    call osc_complete(win)
    call osc_wait(win)
    call check(a(1) == previous + 9, "post and start")
    call osc_win_free(win)
  end subroutine

  subroutine collectives_take_arrays
    integer :: all_ranks(2, ranks), row(ranks), i, total
    character(5) :: word
    logical :: any_first
    type(osc_team) :: half

    all_ranks = -1
    call osc_allgather(world, me, all_ranks(2, :))
    call check(all(all_ranks(2, :) == [(i, i=0, ranks - 1)]), "allgather into a section")
    call check(all(all_ranks(1, :) == -1), "the rest of the array")
    word = merge("hello", "     ", me == 0)
    call osc_broadcast(world, 0, word)
    call check(word == "hello", "broadcast")
    call osc_allreduce(world, me == 0, any_first, OSC_LOR)
    call check(any_first, "allreduce of logicals")
    call osc_alltoall(world, [(10*me + i, i=0, ranks - 1)], row)
    call check(all(row == [(10*i + me, i=0, ranks - 1)]), "alltoall")
    call osc_scan(world, 2, total, OSC_PROD)
    call check(total == 2**(me + 1), "scan")
    total = 0
    call osc_exscan(world, 1, total, OSC_SUM)
    call check(total == me, "exscan")
    call osc_reduce(world, 0, me, total, OSC_MAX)
    call check(me /= 0 .or. total == ranks - 1, "reduce")
    call osc_team_split(world, modulo(me, 2), 0, half)
    call check(osc_rank(half) == me/2, "split")
    call osc_team_free(half)
  end subroutine

  subroutine mistakes_give_a_status
    real(real64), pointer :: a(:), b(:, :)
    real(real64) :: other(4)
    type(osc_win) :: win
    integer :: status

    other = 1
    call osc_win_allocate(world, merge(-1, 4, me == 0), a, win, status)
    call check(status == OSC_ERR_ARG, "one rank's bad shape")
    call osc_win_allocate(world, 4, b, win, status)
    call check(status == OSC_ERR_ARG, "too few extents")
    call osc_win_create(world, other(1:4:2), win, status)
    call check(status == OSC_ERR_ARG, "a window with gaps")
    call osc_win_allocate(world, 4, a, win, status)
    call check(status == OSC_OK, "success")
    call osc_put(win, 0, 0, other, status)
    call check(status == OSC_ERR_SYNC, "no epoch")
    call osc_fence(win)
    call osc_put(win, 0, 0, 1.0, status)
    call check(status == OSC_ERR_TYPE, "another kind")
    call osc_put(win, 0, 1, other, status)
    call check(status == OSC_ERR_RANGE, "past the end")
    call osc_put(win, ranks, 0, other, status)
    call check(status == OSC_ERR_RANK, "no such rank")
    call osc_put(win, 0, 0.0, other, status)
    call check(status == OSC_ERR_ARG, "a real displacement")
    call osc_put(win, 0, other, other, status)
    call check(status == OSC_ERR_ARG, "a section of another array")
    call osc_put(win, 0, a(1:3), other, status)
    call check(status == OSC_ERR_ARG, "a section of another size")
    call osc_accumulate(win, 0, 0, other, OSC_BXOR, status)
    call check(status == OSC_ERR_OP, "bits of a real")
    call osc_allreduce(world, other, a(1:3), OSC_SUM, status)
    call check(status == OSC_ERR_ARG, "a short result")
    call osc_fence(win)
    call check(all(nint(a) == 0), "refusals change nothing")
    call osc_win_free(win)
    call osc_put(win, 0, 0, other, status)
    call check(status == OSC_ERR_ARG, "a freed window")
  end subroutine
end program

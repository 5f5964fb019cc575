! test/bridge/programs/ring.f90: a window and three puts from Fortran, which has its own entries.
! With any argument, the puts overrun the window.
program ring
    use mpi_f08
    use, intrinsic :: iso_c_binding
    implicit none
    integer, parameter :: wide = MPI_ADDRESS_KIND
    integer :: me, ranks, key, i
    integer, asynchronous :: stamps(3)
    integer, pointer, asynchronous :: cells(:)
    type(c_ptr) :: base
    type(MPI_Win) :: win

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, me)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    call MPI_Win_allocate(12_wide, 4, MPI_INFO_NULL, MPI_COMM_WORLD, base, win)
    call MPI_Win_set_name(win, "the ring")
    call c_f_pointer(base, cells, [3])

    call expect_attribute(MPI_WIN_BASE, transfer(base, 0_wide))
    call expect_attribute(MPI_WIN_SIZE, 12_wide)
    call expect_attribute(MPI_WIN_DISP_UNIT, 4_wide)
    call MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, key, 0_wide)
    call MPI_Win_set_attr(win, key, 77_wide)
    call expect_attribute(key, 77_wide)

    stamps = [1, 2, 3] + 10 * me
    call MPI_Win_fence(0, win)
    do i = 1, 3
        call MPI_Put(stamps(i), 1, MPI_INTEGER, modulo(me + 1, ranks), &
                     int(i - 1 + command_argument_count(), wide), 1, MPI_INTEGER, win)
    end do
    call MPI_Win_fence(0, win)
    if (any(cells /= [1, 2, 3] + 10 * modulo(me - 1, ranks))) error stop "wrong data"
    call MPI_Win_free(win)
    call MPI_Finalize()
contains
    subroutine expect_attribute(which, expected)
        integer, intent(in) :: which
        integer(wide), intent(in) :: expected
        integer(wide) :: actual
        logical :: is_set

        call MPI_Win_get_attr(win, which, actual, is_set)
        if (.not. is_set .or. actual /= expected) error stop "wrong attribute"
    end subroutine
end program

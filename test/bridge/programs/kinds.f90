! test/bridge/programs/kinds.f90: arithmetic on Fortran's pairs, and on its widest kinds of number.
program kinds
    implicit none
    include 'mpif.h'
    integer, parameter :: wide = MPI_ADDRESS_KIND
    integer, parameter :: extended = selected_real_kind(18), quad = selected_real_kind(33)
    type :: cells
        sequence
        real(extended) :: long
        complex(extended) :: long_complex
        real(quad) :: longest
        complex(quad) :: longest_complex
        double precision :: double_pair(2)
        real :: pair(2)
    end type
    type(cells), asynchronous :: mine, given
    integer(wide) :: start, place
    integer :: me, long, long_complex, win, e

    call MPI_Init(e)
    call MPI_Comm_rank(MPI_COMM_WORLD, me, e)
    call MPI_Type_create_f90_real(18, MPI_UNDEFINED, long, e)
    call MPI_Type_create_f90_complex(18, MPI_UNDEFINED, long_complex, e)
    mine = cells(1, (1, 2), 1, (1, 2), [5, 9], [5, 9])
    given = cells(epsilon(mine%long), (3, 4), epsilon(mine%longest), (3, 4), [7 + me, me], [5, -me])
    call MPI_Get_address(given, start, e)
    call MPI_Win_create(mine, storage_size(mine, wide) / 8, 1, MPI_INFO_NULL, &
                        MPI_COMM_WORLD, win, e)

    call MPI_Win_fence(0, win, e)
    call MPI_Get_address(given%long, place, e)
    call MPI_Accumulate(given%long, 1, long, 0, place - start, 1, long, MPI_SUM, win, e)
    call MPI_Get_address(given%long_complex, place, e)
    call MPI_Accumulate(given%long_complex, 1, long_complex, 0, place - start, 1, long_complex, &
                        MPI_PROD, win, e)
    call MPI_Get_address(given%longest, place, e)
    call MPI_Accumulate(given%longest, 1, MPI_REAL16, 0, place - start, 1, &
                        MPI_REAL16, MPI_SUM, win, e)
    call MPI_Get_address(given%longest_complex, place, e)
    call MPI_Accumulate(given%longest_complex, 1, MPI_COMPLEX32, 0, place - start, 1, &
                        MPI_COMPLEX32, MPI_PROD, win, e)
    call MPI_Get_address(given%double_pair, place, e)
    call MPI_Accumulate(given%double_pair, 1, MPI_2DOUBLE_PRECISION, 0, place - start, 1, &
                        MPI_2DOUBLE_PRECISION, MPI_MAXLOC, win, e)
    call MPI_Get_address(given%pair, place, e)
    call MPI_Accumulate(given%pair, 1, MPI_2REAL, 0, place - start, 1, &
                        MPI_2REAL, MPI_MINLOC, win, e)
    call MPI_Win_fence(0, win, e)

    if (me == 0) then
        if (mine%long /= 1 + 2 * epsilon(mine%long)) error stop "extended sum"
        if (mine%long_complex /= (-55, 10)) error stop "extended product"
        if (mine%longest /= 1 + 2 * epsilon(mine%longest)) error stop "quadruple sum"
        if (mine%longest_complex /= (-55, 10)) error stop "quadruple product"
        if (any(mine%double_pair /= [8, 1])) error stop "largest pair"
        if (any(mine%pair /= [5, -1])) error stop "tied pair"
    end if
    call MPI_Win_free(win, e)
    call MPI_Finalize(e)
end program

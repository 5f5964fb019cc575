    ! fortran/allocate_body.inc: the same for every type and rank of `array`.
    type(osc_team), intent(in) :: team
    type(*), intent(in) :: shape(..)
    type(osc_win), intent(out) :: win
    integer(c_int), intent(out), optional :: status
    integer(c_size_t) :: extents(rank(array))

    nullify (array)
    call osc__f_win_allocate(team, shape, element, size(extents), extents, win, status)
    if (c_associated(win%handle)) call c_f_pointer(win%base, array, extents)

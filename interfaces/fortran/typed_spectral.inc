  ! The part of typed.inc that gives real values.

  ! A V = V diag(values), or with `b` or its Cholesky `factors`, A V = B V diag(values). For a part of the spectrum,
  ! give one of `lowest`, `highest`, `indices` = [first, last] and `interval` = [low, high]. `found` gets the number
  ! of values.
  subroutine eig(a, values, vectors, b, triangle, clusters, status, factors, lowest, highest, indices, interval, found)
    type(tessera_matrix), intent(inout) :: a
    SCALAR, intent(inout), contiguous, target :: values(:)
    type(tessera_matrix), intent(out), optional, target :: vectors
    type(tessera_matrix), intent(inout), optional :: b
    type(tessera_factors), intent(in), optional :: factors
    integer, intent(in), optional :: triangle, lowest, highest, indices(2)
    real(c_double), intent(in), optional :: interval(2)
    integer, allocatable, intent(out), optional :: clusters(:)
    integer, intent(out), optional :: status, found
    integer(c_int64_t), allocatable, target :: firsts(:)
    type(c_eig_options) :: options
    type(c_selection) :: part
    type(c_ptr) :: place, metric, factored
    integer(c_int64_t) :: length
    integer(c_int) :: outcome
    integer :: parts
    options = c_eig_options(given(triangle))
    call make_room(present(clusters), size(values), firsts, place)
    if (present(lowest)) part = c_selection(tessera_part_indices, count=wide(lowest))
    if (present(highest)) part = c_selection(tessera_part_highest, count=wide(highest))
    if (present(indices)) part = c_selection(tessera_part_indices, from_zero(indices(1)), wide(indices(2) - indices(1) + 1))
    if (present(interval)) part = c_selection(tessera_part_interval, low=interval(1), high=interval(2))
    parts = count([present(lowest), present(highest), present(indices), present(interval)])
    ! The other ranks must learn of a fault too, so the call is made, in a way that fails.
    if (parts > 1) part%part = -1
    metric = c_null_ptr
    factored = c_null_ptr
    if (present(b)) metric = b%handle
    if (present(factors)) factored = factors%handle
    length = size(values, kind=c_int64_t)

    ! An empty handle must not pass for an absent one.
    if (present(b) .and. .not. c_associated(metric) .or. present(factors) .and. .not. c_associated(factored)) then
      outcome = c_generalized_eig(a%handle, c_null_ptr, options, vector_of(values), place_for(vectors), place)
    else if (parts > 0 .or. present(factors)) then
      outcome = c_eig_part(a%handle, metric, factored, part, options, vector_of(values), length, place_for(vectors), place)
    else if (present(b)) then
      outcome = c_generalized_eig(a%handle, metric, options, vector_of(values), place_for(vectors), place)
    else
      outcome = c_eig(a%handle, options, vector_of(values), place_for(vectors), place)
    end if
    if (parts > 1) outcome = refusal("give only one of lowest, highest, indices and interval")
    call conclude(outcome, status)
    if (present(clusters)) clusters = int(firsts(:length)) + 1
    if (present(found)) found = int(length)
  end subroutine

  ! As many of the largest values as there is room for.
  subroutine truncated_svd(a, values, u, v, clusters, status)
    type(tessera_matrix), intent(inout) :: a
    SCALAR, intent(inout), contiguous, target :: values(:)
    type(tessera_matrix), intent(out), optional, target :: u, v
    integer, allocatable, intent(out), optional :: clusters(:)
    integer, intent(out), optional :: status
    integer(c_int64_t), allocatable, target :: firsts(:)
    type(c_ptr) :: place
    call make_room(present(clusters), size(values), firsts, place)
    call conclude(c_truncated_svd(a%handle, vector_of(values), place_for(u), place_for(v), place), status)
    if (present(clusters)) clusters = int(firsts) + 1
  end subroutine

  subroutine svd(a, values, u, v, full_u, full_v, clusters, status)
    type(tessera_matrix), intent(inout) :: a
    SCALAR, intent(inout), contiguous, target :: values(:)
    type(tessera_matrix), intent(out), optional, target :: u, v
    logical, intent(in), optional :: full_u, full_v
    integer, allocatable, intent(out), optional :: clusters(:)
    integer, intent(out), optional :: status
    integer(c_int64_t), allocatable, target :: firsts(:)
    type(c_ptr) :: place
    call make_room(present(clusters), size(values), firsts, place)
    call conclude(c_svd(a%handle, c_svd_options(flag(full_u), flag(full_v)), vector_of(values), &
                        place_for(u), place_for(v), place), status)
    if (present(clusters)) clusters = int(firsts) + 1
  end subroutine

  subroutine make_room(wanted, count, indices, place)
    logical, intent(in) :: wanted
    integer, intent(in) :: count
    integer(c_int64_t), allocatable, intent(out), target :: indices(:)
    type(c_ptr), intent(out) :: place
    allocate (indices(count), source=-1_c_int64_t)
    place = c_null_ptr
    if (wanted .and. count > 0) place = c_loc(indices)
  end subroutine

  subroutine diagonals(factors, diagonal, off_diagonal, triangle, status)
    type(tessera_factors), intent(in) :: factors
    SCALAR, intent(inout), contiguous, target :: diagonal(:), off_diagonal(:)
    integer, intent(out), optional :: triangle, status
    integer(c_int) :: side
    side = 0
    call conclude(c_factors_diagonals(factors%handle, vector_of(diagonal), vector_of(off_diagonal), side), status)
    if (present(triangle)) triangle = side
  end subroutine

! Hartree-Fock for electrons on a ring of two kinds of atoms: the ionic Hubbard model, half filled. The
! program keeps its matrices block-cyclic, as it would for ScaLAPACK, and has Tessera find the orbitals in
! each step.
program self_consistent_field
  use mpi
  use tessera
  implicit none
  integer, parameter :: dp = kind(1d0), sites = 96, block = 8
  real(dp), parameter :: ionicity = 1, repulsion = 2, mixing = 0.7_dp
  type(tessera_context) :: context
  type(tessera_layout) :: layout
  integer, allocatable :: rows(:), cols(:)
  real(dp), allocatable :: density(:, :), next(:, :)
  real(dp) :: levels(sites / 2 + 1), change, gap
  integer :: grid(2), rank, ranks, step, i, ierror

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  grid = 0
  call MPI_Dims_create(ranks, 2, grid, ierror)

  call tessera_create(context, MPI_COMM_WORLD)
  layout = tessera_block_cyclic(block, block, grid)
  call tessera_local_rows(layout, rank, sites, rows)
  call tessera_local_cols(layout, rank, sites, cols)

  ! An uneven first guess of the density matrix, of which only the diagonal matters.
  allocate (density(size(rows), size(cols)), next(size(rows), size(cols)))
  do i = 1, size(rows)
    density(i, :) = 0.5_dp + 0.1_dp * sin(real(rows(i), dp))
  end do

  do step = 1, 100
    call fill_lowest_orbitals(fock_matrix(density), levels, next)
    change = sum((next - density)**2)
    call MPI_Allreduce(MPI_IN_PLACE, change, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, ierror)
    if (sqrt(change) < 1e-8_dp) exit
    density = density + mixing * (next - density)
  end do

  gap = levels(sites / 2 + 1) - levels(sites / 2)
  if (rank == 0) print "(a, i0, 2(a, f10.8))", "after ", step, " steps the gap is ", gap, ", truly ", &
      exact_gap()
  deallocate (rows, cols, density, next)
  call tessera_destroy(context)
  call MPI_Finalize(ierror)
  if (abs(gap - exact_gap()) > 1e-7_dp) error stop 1

contains

  ! This rank's blocks: hops between neighbours, and on each site its own energy and the other spin's charge.
  function fock_matrix(density) result(fock)
    real(dp), intent(in) :: density(:, :)
    real(dp) :: fock(size(rows), size(cols))
    integer :: i, j
    do j = 1, size(cols)
      do i = 1, size(rows)
        select case (modulo(rows(i) - cols(j), sites))
        case (0)
          fock(i, j) = (-1)**rows(i) * ionicity + repulsion * density(i, j)
        case (1, sites - 1)
          fock(i, j) = -1
        case default
          fock(i, j) = 0
        end select
      end do
    end do
  end function

  subroutine fill_lowest_orbitals(fock, levels, density)
    real(dp), intent(in) :: fock(:, :)
    real(dp), intent(out) :: levels(:), density(:, :)
    type(tessera_matrix) :: f, orbitals, occupied, p
    call tessera_create(f, context, tessera_float64, sites, sites)
    call tessera_copy_in(fock, f, layout)
    call tessera_eig(f, levels, orbitals, lowest=size(levels))  ! the occupied ones, and one for the gap

    call tessera_block(orbitals, 1, 1, sites, sites / 2, occupied)
    call tessera_create(p, context, tessera_float64, sites, sites)
    call tessera_multiply(occupied, occupied, p, op_b=tessera_op_transpose)
    call tessera_copy_out(p, density, layout)

    call tessera_destroy(f)
    call tessera_destroy(orbitals)
    call tessera_destroy(occupied)
    call tessera_destroy(p)
  end subroutine

  ! Plane waves reduce the same problem to one equation, for the screened ionicity.
  real(dp) function exact_gap()
    real(dp) :: kinetic(sites), screened
    integer :: k
    kinetic = [(2 * cos(2 * acos(-1.0_dp) * k / sites), k = 1, sites)]
    screened = ionicity
    do k = 1, 200
      screened = ionicity - repulsion * sum(screened / hypot(screened, kinetic)) / (2 * sites)
    end do
    exact_gap = 2 * screened
  end function
end program self_consistent_field

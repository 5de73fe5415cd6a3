! What the manual's Fortran fragments may use without declaring it.
! With `external`, a call of an unknown subroutine is an error.
use tessera
implicit none (type, external)
type(tessera_context) :: context
type(tessera_layout) :: layout
type(tessera_matrix) :: a, vectors
integer :: comm, desc(9), nprow, npcol, n, status
double precision, allocatable :: local(:, :), w(:)

module support
  use, intrinsic :: iso_fortran_env, only: output_unit
  use tessera
  implicit none
  public

  integer, parameter :: dp = kind(1d0), n = 11, tile = 4
  type(tessera_context) :: context
  integer :: rank, ranks, device, checks = 0, failures = 0

contains

  subroutine check(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    checks = checks + 1
    if (condition) return
    failures = failures + 1
    print "(a, i0, 4a)", "rank ", rank, ": ", what, "; the last error: ", tessera_error_message()
    flush (output_unit)
  end subroutine

  subroutine check_failure(status, expected, place, words)
    integer, intent(in) :: status, expected, place
    character(*), intent(in) :: words
    call check(all([status == expected, tessera_error_index() == place, &
                    index(tessera_error_message(), words) > 0]), "a failure with '" // words // "'")
  end subroutine

  subroutine check_refusal(status, words)
    integer, intent(in) :: status
    character(*), intent(in) :: words
    call check_failure(status, tessera_error_invalid_argument, 0, words)
  end subroutine
end module support

! Handles, and the other types that a caller sees.
module tessera_types
  use, intrinsic :: iso_c_binding, only: c_double, c_null_ptr, c_ptr
  use tessera_structs
  implicit none
  public
  private :: c_double, c_null_ptr, c_ptr

  ! `handle` is the C API's pointer, for programs that use both languages.
  type :: tessera_context
    type(c_ptr) :: handle = c_null_ptr
  end type

  type :: tessera_matrix
    type(c_ptr) :: handle = c_null_ptr
  end type

  type :: tessera_factors
    type(c_ptr) :: handle = c_null_ptr
  end type

  type :: tessera_structured
    type(c_ptr) :: handle = c_null_ptr
  end type

  type :: tessera_structured_factors
    type(c_ptr) :: handle = c_null_ptr
  end type

  type :: tessera_resources
    character(:), allocatable :: host
    integer :: threads = 0
    character(256), allocatable :: gpus(:)  ! their names
  end type

  type :: tessera_trace_event
    character(:), allocatable :: name, lane
    integer :: rank = 0
    real(c_double) :: start = 0, end = 0
  end type
end module tessera_types

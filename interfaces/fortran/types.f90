! Handles, and the structs of tessera.h that a caller sees.
module tessera_types
  use, intrinsic :: iso_c_binding, only: c_bool, c_double, c_int, c_int64_t, c_null_ptr, c_ptr
  implicit none
  private

  ! `handle` is the C API's pointer, for programs that use both languages.
  type, public :: tessera_context
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: tessera_matrix
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: tessera_factors
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: tessera_structured
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: tessera_structured_factors
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: tessera_resources
    character(:), allocatable :: host
    integer :: threads = 0
    character(256), allocatable :: gpus(:)  ! their names
  end type

  type, public :: tessera_trace_event
    character(:), allocatable :: name, lane
    integer :: rank = 0
    real(c_double) :: start = 0, end = 0
  end type

  type, public, bind(c) :: tessera_statistics
    integer(c_int64_t) :: cpu_tasks = 0, cuda_tasks = 0
    integer(c_int64_t) :: messages = 0, bytes_sent = 0, bytes_sent_from_gpus = 0
    integer(c_int64_t) :: bytes_to_gpus = 0, bytes_from_gpus = 0, bytes_between_gpus = 0
    integer(c_int64_t) :: peak_host_bytes = 0, peak_gpu_bytes = 0
    integer(c_int64_t), private :: reserved(14) = 0
  end type

  type, public, bind(c) :: tessera_machine
    integer(c_int) :: device = 0, grid(2) = 0, devices_per_rank = 0
    integer(c_int64_t) :: tile = 0, gpu_memory = 0
    real(c_double) :: flops_per_second = 0, network_bytes_per_second = 0, network_latency = 0
    integer(c_int64_t), private :: reserved(8) = 0
  end type

  type, public, bind(c) :: tessera_rank_forecast
    integer(c_int64_t) :: tasks = 0
    real(c_double) :: flops = 0
    integer(c_int64_t) :: messages = 0, bytes_sent = 0, peak_bytes = 0
    integer(c_int64_t), private :: reserved(7) = 0
  end type

  type, public, bind(c) :: tessera_forecast
    integer(c_int64_t) :: peak_bytes = 0
    real(c_double) :: seconds = 0
    integer(c_int64_t) :: critical_path_tasks = 0
    real(c_double) :: critical_path_seconds = 0
    logical(c_bool) :: depends_on_data = .false., exceeds_gpu_memory = .false.
    integer(c_int64_t), private :: reserved(7) = 0
  end type

  type, public, bind(c) :: tessera_polar_report
    real(c_double) :: residual = 0, norm = 0, rcond = 0, perturbation = 0
    integer(c_int) :: iterations = 0
    integer(c_int64_t), private :: reserved(7) = 0
  end type

  type, public, bind(c) :: tessera_mixed_report
    integer(c_int) :: iterations = 0
    logical(c_bool) :: fell_back = .false.
    real(c_double) :: rcond = 0, error_bound = 0
    integer(c_int) :: method = 0
    integer(c_int64_t), private :: reserved(4) = 0
  end type

  type, public, bind(c) :: tessera_dense_report
    integer(c_int) :: method = 0
    logical(c_bool) :: singular = .false.
    real(c_double) :: rcond = 0, error_bound = 0
    integer(c_int64_t), private :: reserved(8) = 0
  end type

  type, public, bind(c) :: tessera_accuracy
    integer(c_int) :: method = 0
    logical(c_bool) :: within_tolerance = .false., singular = .false.
    real(c_double) :: error_estimate = 0, residual = 0
    integer(c_int64_t), private :: reserved(8) = 0
  end type
end module tessera_types
